//! What only Linux offers: files without a name, access control lists, large pipes, and a peak of memory to reset.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};

use super::unix::{c_path, check, creation_options};

/// The most that an unprivileged process may ask for, unless the administrator has changed it.
const PIPE_CAPACITY: libc::c_int = 1 << 20;

/// Lets the two ends of a pipe wait less for each other. Does nothing to any other file.
pub fn enlarge_pipe(file: &File) {
    // SAFETY: the descriptor is open, and this command takes an integer.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETPIPE_SZ, PIPE_CAPACITY) };
}

/// A file in `folder` that vanishes with the process until [`give_name`] names it, if the file system has such files.
pub fn create_unnamed(folder: &Path, private: bool) -> Option<File> {
    let file = creation_options(private).custom_flags(libc::O_TMPFILE).open(folder).ok()?;
    // Without /proc it could never be named.
    fs::symlink_metadata(descriptor_path(&file)).is_ok().then_some(file)
}

/// Reserves the disk for a part of a file, whose size stays as it is. Where that fails, the writes will tell.
///
/// Only ext4 is known to gain. On others it can cost, as on Btrfs, which does not compress what was reserved.
pub fn reserve_blocks(file: &File, part: Range<u64>) {
    let (Ok(start), Ok(length)) = (part.start.try_into(), (part.end - part.start).try_into()) else { return };
    // SAFETY: the descriptor is open, and zeros are a valid `statfs` for the call to fill.
    unsafe {
        let mut system: libc::statfs = std::mem::zeroed();
        if libc::fstatfs(file.as_raw_fd(), &raw mut system) == 0
            && system.f_type as u32 == libc::EXT4_SUPER_MAGIC as u32
        {
            libc::fallocate(file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, start, length);
        }
    }
}

/// Names a file from [`create_unnamed`]. Fails if the name is taken.
pub fn give_name(file: &File, path: &Path) -> io::Result<()> {
    let (from, to) = (CString::new(descriptor_path(file))?, c_path(path)?);
    // SAFETY: both paths end in NUL and outlive the call.
    check(unsafe { libc::linkat(libc::AT_FDCWD, from.as_ptr(), libc::AT_FDCWD, to.as_ptr(), libc::AT_SYMLINK_FOLLOW) })
}

/// Gives `file` the access control list of `model`, or none, in place of what its folder gave it. Tells whether there
/// was one, which sets the permissions too.
pub(super) fn copy_acl(file: &File, model: &Path, same_group: bool) -> io::Result<bool> {
    const POSIX: &str = "system.posix_acl_access";
    const NFS: &str = "system.nfs4_acl";
    const LONGEST_ATTRIBUTE: usize = 64 << 10;
    const OWNING_GROUP: [u8; 2] = 4u16.to_le_bytes();

    let mut list = vec![0; LONGEST_ATTRIBUTE];
    if same_group && let Ok(length) = getxattr(model, NFS, &mut list[..]) {
        fsetxattr(file, NFS, &list[..length], XattrFlags::empty())?;
        return Ok(true);
    }
    let Ok(length) = getxattr(model, POSIX, &mut list[..]) else {
        _ = fremovexattr(file, POSIX);
        return Ok(false);
    };
    // After a version of 4 bytes, each entry has a tag of 2, permissions of 2 and an id of 4.
    let entries = list[..length].get_mut(4..).unwrap_or_default().chunks_exact_mut(8);
    entries.filter(|entry| !same_group && entry[..2] == OWNING_GROUP).for_each(|entry| entry[2..4].fill(0));
    fsetxattr(file, POSIX, &list[..length], XattrFlags::empty())?;
    Ok(true)
}

fn descriptor_path(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Starts [`peak_memory`] anew, from what the process needs now.
pub fn reset_peak_memory() {
    // SAFETY: it only gives the allocator's free pages back to the system.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
    // If this fails, the peak is that of the whole process.
    _ = fs::write("/proc/self/clear_refs", "5");
}

/// The most bytes that the process has had resident.
pub fn peak_memory() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? << 10)
}

/// Asks for huge pages under a block of memory. Whole pages are named, so that its mapping stays one and can be moved.
pub fn advise_huge_pages(block: *mut u8, size: usize) {
    let before = block.addr() % 4096;
    // SAFETY: this advice changes neither contents nor access, and where it is refused nothing happens.
    unsafe { libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
}

/// Has the allocator keep what a shard frees for the next, which would otherwise fault on each page anew.
pub fn keep_freed_memory() {
    // SAFETY: these only set when the allocator asks the system for memory and gives it back.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}
