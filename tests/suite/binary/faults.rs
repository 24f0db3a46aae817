//! What the system may do to a run. Earlier outputs stay as they were, and no file is left behind.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::symlink;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Child;

use super::{Ended, Folder};

const EARLIER: [(&str, &str); 2] = [("out.csv", "earlier lines"), ("report.json", "earlier report")];

/// More than the workers and any pipe hold between them, so a run cannot end while nobody reads.
fn much_data() -> String {
    format!("{},1\n", "x".repeat(1000)).repeat(4000)
}

/// A folder, and the names that it had at first.
struct Scene(Folder, Vec<String>);

impl Scene {
    fn new() -> Self {
        let folder = Folder::with(&EARLIER);
        folder.write("all", "$[*][ yes() ]");
        folder.write("prints", r#"$[*][ print("$.headers.0") ]"#);
        folder.write("data.csv", much_data());
        let names = folder.list(".");
        Self(folder, names)
    }

    /// A run that has begun to write to standard output, and waits for it to be read.
    fn stalled(&self, arguments: &str) -> Child {
        let mut command = self.0.command(&format!("{arguments} --threads 2 --shard-size 8K"));
        // SAFETY: `signal` is async-signal-safe. A test runner in the background may ignore these two.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut child = command.spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        child
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert_eq!(self.0.list("."), self.1);
        EARLIER.iter().for_each(|(name, text)| assert_eq!(self.0.read(name), *text));
    }
}

fn end_of(child: Child) -> Ended {
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_file_that_shrinks_is_refused() {
    for length in [0, 3_000_000, much_data().len() as u64 - 2] {
        let scene = Scene::new();
        let child = scene.stalled("collect prints data.csv -o out.csv --report report.json");
        File::options().write(true).open(scene.0.path("data.csv")).unwrap().set_len(length).unwrap();
        end_of(child).exits(2).tells(&["data.csv: the file shrank"]);
        scene.assert_untouched();
    }
}

#[test]
fn a_file_that_cannot_grow_is_refused() {
    let scene = Scene::new();
    for (arguments, cause) in [
        ("collect all data.csv -o out.csv --report report.json", "cannot write out.csv: File too large"),
        ("validate prints data.csv --report report.json", "File too large"),
    ] {
        let mut command = scene.0.command(arguments);
        let limit = libc::rlimit { rlim_cur: 100_000, rlim_max: 100_000 };
        // SAFETY: `setrlimit` is one system call, and is given a valid record.
        unsafe {
            command.pre_exec(move || {
                libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
                Ok(())
            })
        };
        end_of(command.spawn().unwrap()).exits(2).tells(&[cause]);
        scene.assert_untouched();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_behind_standard_output_is_refused() {
    let scene = Scene::new();
    for (arguments, cause) in [
        ("collect all data.csv --report report.json", "cannot write standard output: No space left"),
        ("collect prints data.csv -o out.csv", "cannot write the printouts: No space left"),
    ] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        end_of(scene.0.command(arguments).stdout(full).spawn().unwrap()).exits(2).tells(&[cause]);
        scene.assert_untouched();
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let scene = Scene::new();
    for arguments in ["collect all data.csv --unmatched out.csv", "collect prints data.csv -o out.csv"] {
        let mut child = scene.stalled(&format!("{arguments} --report report.json"));
        child.stdout = None;
        assert_eq!(end_of(child).exits(141).err, "");
        scene.assert_untouched();
    }
}

#[test]
fn a_closed_pipe_ends_the_run_while_the_input_stays_open() {
    let scene = Scene::new();
    let (_, closed) = io::pipe().unwrap();
    let mut child = scene.0.command("collect all - --threads 2").stdout(closed).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    // The run may end before it has read all.
    _ = input.write_all(&much_data().as_bytes()[..1 << 20]);
    assert_eq!(end_of(child).exits(141).err, "");
}

#[test]
fn a_signal_leaves_earlier_outputs() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGKILL] {
        let scene = Scene::new();
        let mut child = scene.stalled("collect prints data.csv -o out.csv --report report.json");
        // SAFETY: `kill` has no preconditions, and the child has not been waited for.
        unsafe { libc::kill(child.id().cast_signed(), signal) };
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        // Some file systems have no unnamed files, and nothing can tidy up after SIGKILL.
        let names = if signal == libc::SIGKILL { scene.0.list(".") } else { scene.1 };
        Scene(scene.0, names).assert_untouched();
    }
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let Scene(folder, _) = Scene::new();
    symlink("data.csv", folder.path("soft.csv")).unwrap();
    symlink(".", folder.path("here")).unwrap();
    fs::hard_link(folder.path("data.csv"), folder.path("hard.csv")).unwrap();
    folder.write("rooted", "$data.csv[*][ yes() ]");
    folder.write("ruleset.json", r#"{"rules": []}"#);
    for arguments in [
        "collect all data.csv -o ./data.csv",
        "collect all data.csv -o soft.csv",
        "collect all soft.csv -o data.csv",
        "collect all data.csv --unmatched hard.csv",
        "collect all data.csv -o here/data.csv",
        "collect all data.csv -o all",
        "collect rooted -o hard.csv",
        "validate all out.csv data.csv --report soft.csv",
    ] {
        folder.run(arguments).exits(2).tells(&["same file as the input"]);
    }
    folder.run("csv-sanity data.csv -e soft.csv").exits(1).tells(&["same file as the input"]);
    let data = || File::options().read(true).append(true).open(folder.path("data.csv")).unwrap();
    for command in [
        folder.command("collect all - -o data.csv").stdin(data()),
        folder.command("collect all data.csv").stdout(data()),
    ] {
        end_of(command.spawn().unwrap()).exits(2).tells(&["same file as the input"]);
    }
    assert!(folder.read("data.csv") == much_data());
}
