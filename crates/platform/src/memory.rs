//! How much memory the process may have, on Unix.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

/// The most bytes that the process may have mapped, unless there is no limit.
fn address_space_limit() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the pointer is to a local.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
    (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as _)
}

/// The least of the limits of its cgroups, that of its address space, and the machine's memory.
pub fn available_memory() -> Option<u64> {
    static GIVEN: OnceLock<Option<u64>> = OnceLock::new();
    let given = GIVEN.get_or_init(|| {
        // SAFETY: `sysconf` has no preconditions.
        let [pages, size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
        let machine = u64::try_from(pages).ok().map(|pages| pages * size as u64);
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        machine.into_iter().chain(cgroup_limit(&groups, Path::new("/sys/fs/cgroup"))).min()
    });
    given.iter().copied().chain(address_space_limit()).min()
}

/// The least limit of these groups and those above them. In a container, only the topmost may be there.
fn cgroup_limit(groups: &str, root: &Path) -> Option<u64> {
    let of_group = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => (root.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse::<u64>().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(of_group).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_of_a_group_and_those_above_it_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in
            [("a/b/memory.max", "max\n"), ("a/memory.max", "700\n"), ("memory/memory.limit_in_bytes", "900\n")]
        {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), limit).unwrap();
        }
        assert_eq!(cgroup_limit("0::/a/b\n", root.path()), Some(700));
        assert_eq!(cgroup_limit("5:cpu:/a\n4:memory:/docker/1\n", root.path()), Some(900));
        assert_eq!(cgroup_limit("0::/\n", root.path()), None);
    }
}
