//! How an output takes its place, and what it may be.

use std::io::{Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use rustix::fs::{XattrFlags, getxattr, inotify, setxattr};

use super::{Ended, Folder, STOCK};

const ALL: (&str, &str) = ("all", "$[*][ yes() ]");
const ACCESS: &str = "system.posix_acl_access";

#[test]
fn a_watcher_sees_a_new_and_a_replaced_output_moved_in() {
    let folder = Folder::with(&[ALL, STOCK]);
    let watcher = inotify::init(inotify::CreateFlags::NONBLOCK | inotify::CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&watcher, folder.path(""), inotify::WatchFlags::ALL_EVENTS).unwrap();
    (0..2).for_each(|_| _ = folder.run("collect all stock.csv -o out.csv").exits(0));
    let (mut buffer, mut seen) = ([MaybeUninit::uninit(); 4096], Vec::new());
    let mut events = inotify::Reader::new(&watcher, &mut buffer);
    while let Ok(event) = events.next() {
        seen.extend((event.file_name() == Some(c"out.csv")).then(|| event.events()));
    }
    assert_eq!(seen, [inotify::ReadFlags::MOVED_TO; 2]);
}

/// The owner may read and write, and this user may read.
fn list_for(user: u32) -> Vec<u8> {
    let entries = [(1u16, 6u16, u32::MAX), (2, 4, user), (4, 0, u32::MAX), (16, 4, u32::MAX), (32, 0, u32::MAX)];
    let entry = |(tag, rights, id): (u16, u16, u32)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    };
    [2u32.to_le_bytes().to_vec(), entries.map(entry).concat()].concat()
}

#[test]
fn a_replaced_file_keeps_its_access_control_list_or_its_lack_of_one() {
    let folder = Folder::with(&[ALL, STOCK, ("listed.csv", ""), ("plain.csv", "")]);
    setxattr(folder.path("listed.csv"), ACCESS, &list_for(1234), XattrFlags::empty()).unwrap();
    setxattr(folder.path(""), "system.posix_acl_default", &list_for(5678), XattrFlags::empty()).unwrap();
    folder.run("collect all stock.csv -o listed.csv --unmatched plain.csv --accepted new.csv").exits(0);
    let list_of = |name| {
        let mut list = [0; 256];
        getxattr(folder.path(name), ACCESS, &mut list[..]).ok().map(|length| list[..length].to_vec())
    };
    assert_eq!(["listed.csv", "plain.csv", "new.csv"].map(list_of), [Some(list_for(1234)), None, Some(list_for(5678))]);
    assert_eq!(folder.read("listed.csv"), STOCK.1);
}

#[test]
fn standard_input_and_output_may_be_sockets() {
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    ours.write_all(STOCK.1.as_bytes()).and_then(|()| ours.shutdown(Shutdown::Write)).unwrap();
    let (folder, theirs) = (Folder::with(&[ALL]), OwnedFd::from(theirs));
    let mut command = folder.command("collect all /dev/stdin -o /dev/stdout");
    Ended::from(command.stdin(theirs.try_clone().unwrap()).stdout(theirs).output().unwrap()).exits(0);
    let mut lines = vec![0; STOCK.1.len()];
    ours.read_exact(&mut lines).unwrap();
    assert_eq!(lines, STOCK.1.as_bytes());
}
