//! What `unix`, `signals` and `memory` offer, for systems that are not Unix.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Does nothing: there are no signals here.
pub fn install_signal_handlers() {}

/// Nothing is owed where there are no signals.
#[derive(Debug)]
pub struct SignalDuty;

impl SignalDuty {
    pub fn remove_file(_: &Path) -> io::Result<Self> {
        Ok(Self)
    }
}

pub fn end_with(status: u8, message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(status.into())
}

/// It is not known here.
pub fn available_memory() -> Option<u64> {
    None
}

pub fn read_exact_at(file: &File, mut start: u64, mut buffer: &mut [u8]) -> io::Result<()> {
    while !buffer.is_empty() {
        let length = std::os::windows::fs::FileExt::seek_read(file, buffer, start)?;
        if length == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        (start, buffer) = (start + length as u64, &mut buffer[length..]);
    }
    Ok(())
}

/// A folder cannot be opened here.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Standard input or output as a file of its own, without the standard library's buffer.
#[cfg(windows)]
pub fn standard_file(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

#[cfg(not(windows))]
pub fn standard_file<T>(_: T) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Equal for all names of one file, hard links aside.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FileId(PathBuf);

impl FileId {
    pub fn of_path(path: &Path) -> Option<Self> {
        fs::canonicalize(path).ok().filter(|path| path.is_file()).map(Self)
    }

    pub fn of_file(_: &File) -> Option<Self> {
        None
    }
}

pub fn names_descriptor(_: &Path) -> bool {
    false
}

pub fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
    options.open(path)
}

pub fn may_stay_open(_: &File) -> bool {
    true
}

pub fn change_time(file: &Metadata) -> SystemTime {
    file.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}

pub fn attributes(_: &Metadata) -> [u64; 4] {
    [0; 4]
}

pub fn creation_options(_private: bool) -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    options
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path).map(drop)
}

pub fn copy_access(file: &File, _: &Path, model: &Metadata) {
    let _ = file.set_permissions(model.permissions());
}

pub fn check_written(_: &File) -> io::Result<()> {
    Ok(())
}
