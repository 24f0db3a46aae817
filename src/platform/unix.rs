//! Files on Unix.

use std::ffi::CString;
use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::fd::{AsFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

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

/// Gives a private `file` the owner, group and permissions of `model`, as far as this process and the file system can.
pub fn copy_access(file: &File, model: &Metadata) {
    let same_group =
        fchown(file, Some(model.uid()), Some(model.gid())).or_else(|_| fchown(file, None, Some(model.gid()))).is_ok();
    // What one group was allowed must not pass to another.
    let mode = model.mode() & if same_group { 0o777 } else { 0o707 };
    let _ = file.set_permissions(Permissions::from_mode(mode));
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
