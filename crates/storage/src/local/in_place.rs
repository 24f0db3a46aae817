//! What is written without a draft: pipes, devices, and files that no reader sees yet.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use shardpath_platform as platform;

use super::temporary::FileHandle;
use crate::{Precondition, StagedFile};

pub struct InPlaceFile(FileHandle);

impl InPlaceFile {
    /// A new file, which is open only during a write.
    pub fn create(path: &Path) -> io::Result<Self> {
        File::create_new(path).map(|_| Self(FileHandle::closed(path)))
    }
}

impl From<File> for InPlaceFile {
    fn from(file: File) -> Self {
        platform::enlarge_pipe(&file);
        Self(FileHandle::Open(file))
    }
}

impl Write for InPlaceFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl StagedFile for InPlaceFile {
    fn commit_if(mut self: Box<Self>, _: &Precondition) -> io::Result<bool> {
        self.finish().map(|()| true)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.0.check_written()
    }

    fn is_terminal(&self) -> bool {
        matches!(&self.0, FileHandle::Open(file) if file.is_terminal())
    }
}
