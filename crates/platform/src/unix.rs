//! Files on Unix.

use std::ffi::CString;
use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, IntoRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Standard input or output as a file of its own, without the standard library's buffer.
pub fn standard_file(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// Equal for all names of one file or pipe. Terminals, sockets and other devices have none: they may be both read and
/// written.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FileId(u64, u64);

impl FileId {
    /// Of what `path` leads to.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::new(&fs::metadata(path).ok()?)
    }

    /// Of an open file.
    pub fn of_file(file: &File) -> Option<Self> {
        Self::new(&file.metadata().ok()?)
    }

    fn new(metadata: &Metadata) -> Option<Self> {
        (metadata.is_file() || metadata.file_type().is_fifo()).then(|| Self(metadata.dev(), metadata.ino()))
    }
}

/// Whether `path` stands for a descriptor that is already open, as `/dev/fd/3` does.
pub fn names_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc") && path.parent().is_some_and(|up| up.ends_with("fd"))
}

/// Opens `path`. A socket cannot be opened, so one of this process's, as `/dev/stdout` may be, is duplicated.
pub fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
    options.open(path).or_else(|error| {
        let socket = own_socket(path).ok_or(error)?;
        // SAFETY: this command takes an integer, and fails on a descriptor that is not open.
        let copy = unsafe { libc::fcntl(socket, libc::F_DUPFD_CLOEXEC, 0) };
        // SAFETY: the copy is open, and nothing else owns it.
        check(copy).map(|()| unsafe { File::from_raw_fd(copy) })
    })
}

fn own_socket(path: &Path) -> Option<RawFd> {
    let target = super::follow_links(path);
    let number = ["/dev/fd", "/proc/self/fd"].into_iter().find_map(|folder| target.strip_prefix(folder).ok())?;
    number.to_str()?.parse().ok().filter(|_| fs::metadata(path).is_ok_and(|it| it.file_type().is_socket()))
}

/// Whether keeping a file open that has just been opened leaves half of the descriptors that the process may have.
pub fn may_stay_open(file: &File) -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a local.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) };
    // A new descriptor has the lowest free number.
    (file.as_raw_fd() as libc::rlim_t) < limit.rlim_cur / 2
}

/// Fills `buffer` from `start` on. Several threads may do so at once.
pub fn read_exact_at(file: &File, start: u64, buffer: &mut [u8]) -> io::Result<()> {
    file.read_exact_at(buffer, start)
}

/// When a file's content, names or attributes last changed.
pub fn change_time(file: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}

/// What can change of a file without a write.
pub fn attributes(file: &Metadata) -> [u64; 4] {
    [file.mode().into(), file.uid().into(), file.gid().into(), file.nlink()]
}

/// Options for writing a new file: for its owner alone if `private`, otherwise as the umask says.
pub fn creation_options(private: bool) -> OpenOptions {
    let mut options = File::options();
    options.write(true).mode(if private { 0o600 } else { 0o666 });
    options
}

/// Fails unless this process may write to the file.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let path = c_path(path)?;
    // SAFETY: the path ends in NUL and outlives the call.
    check(unsafe { libc::access(path.as_ptr(), libc::W_OK) })
}

/// Gives a private `file` the owner, group, permissions and access control list of the `model` at `path`, as far as
/// this process and the file system can.
pub fn copy_access(file: &File, path: &Path, model: &Metadata) {
    let same_group =
        fchown(file, Some(model.uid()), Some(model.gid())).or_else(|_| fchown(file, None, Some(model.gid()))).is_ok();
    let kept = match super::copy_acl(file, path, same_group) {
        Ok(true) => return,
        Ok(false) if same_group => 0o777,
        // What one group was allowed, or the mask of a list, must not pass to another group.
        _ => 0o707,
    };
    let _ = file.set_permissions(Permissions::from_mode(model.mode() & kept));
}

/// Reports the failed writes that network file systems hold back until a file is closed.
pub fn check_written(file: &File) -> io::Result<()> {
    let copy = file.try_clone()?.into_raw_fd();
    // SAFETY: nothing else owns this descriptor.
    check(unsafe { libc::close(copy) })
}

/// Puts the names in a folder on disk.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

pub(super) fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

pub(super) fn check(status: libc::c_int) -> io::Result<()> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
