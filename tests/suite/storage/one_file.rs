//! A file on disk under any name, whatever folder the rules run in.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use shardpath_storage::{FileInfo, FolderEntry, LocalDisk, Location, OpenFile, StagedFile, Storage, WriteMode};
use tempfile::NamedTempFile;

pub fn one_file(name: &str, bytes: &[u8]) -> Location {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    Location::new(Arc::new(OneFile(file)), name)
}

#[derive(Debug)]
struct OneFile(NamedTempFile);

impl Storage for OneFile {
    fn full_name(&self, path: &Path) -> String {
        LocalDisk.full_name(path)
    }

    fn info(&self, _: &Path) -> io::Result<FileInfo> {
        LocalDisk.info(self.0.path())
    }

    fn open(&self, _: &Path) -> io::Result<OpenFile> {
        LocalDisk.open(self.0.path())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<FolderEntry>> {
        Err(ErrorKind::NotADirectory.into())
    }

    fn stage(&self, _: &Path, _: WriteMode) -> io::Result<Box<dyn StagedFile>> {
        Err(ErrorKind::ReadOnlyFilesystem.into())
    }

    fn remove(&self, _: &Path) -> io::Result<()> {
        Err(ErrorKind::ReadOnlyFilesystem.into())
    }
}
