//! Temporary files, of which a run may need more than a process can keep open.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use shardpath_platform as platform;
use shardpath_platform::SignalDuty;
use tempfile::TempPath;

/// A name that is removed when this is dropped, or when a signal ends the process.
#[derive(Debug)]
pub struct TemporaryName {
    pub path: TempPath,
    _on_signal: SignalDuty,
}

impl TemporaryName {
    pub fn make<T>(folder: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let made = tempfile::Builder::new().prefix(".shardpath-").suffix(".tmp").make_in(folder, |path| {
            let on_signal = SignalDuty::remove_file(path)?;
            Ok((create(path)?, on_signal))
        })?;
        let ((created, _on_signal), path) = made.into_parts();
        Ok((created, Self { path, _on_signal }))
    }
}

pub fn create_named(folder: &Path, private: bool) -> io::Result<(File, TemporaryName)> {
    TemporaryName::make(folder, |path| platform::creation_options(private).create_new(true).open(path))
}

/// A file that is open, or is opened anew for each use.
#[derive(Debug)]
pub enum FileHandle {
    /// It stays open.
    Open(File),
    /// It is opened at `path`, and goes on from `position`.
    Closed { path: PathBuf, position: u64 },
}

impl FileHandle {
    /// At the start of a file that exists.
    pub fn closed(path: &Path) -> Self {
        Self::Closed { path: path.to_owned(), position: 0 }
    }

    /// Reports the failed writes that a file system has held back.
    pub fn check_written(&self) -> io::Result<()> {
        match self {
            Self::Open(file) => platform::check_written(file),
            // Each use has done that.
            Self::Closed { .. } => Ok(()),
        }
    }

    /// Lends the open file.
    pub fn with<T>(&mut self, work: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        match self {
            Self::Open(file) => work(file),
            Self::Closed { path, position } => {
                let mut file = File::options().read(true).write(true).open(path)?;
                file.seek(SeekFrom::Start(*position))?;
                let done = work(&mut file)?;
                *position = file.stream_position()?;
                platform::check_written(&file).map(|()| done)
            }
        }
    }
}

impl Read for FileHandle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with(|file| file.read(buffer))
    }
}

impl Write for FileHandle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for FileHandle {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.with(|file| file.seek(to))
    }
}
