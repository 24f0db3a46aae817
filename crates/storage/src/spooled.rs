//! Bytes that wait in memory while they are few, and then in a temporary file.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use shardpath_platform as platform;

use crate::Location;
use crate::local::temporary::{FileHandle, TemporaryName, create_named};

/// A temporary file that starts in memory. There may be more of these than a process can have open files.
#[derive(Debug)]
pub struct SpooledFile(SpoolState);

#[derive(Debug)]
enum SpoolState {
    Memory { bytes: Cursor<Vec<u8>>, limit: usize, folder: PathBuf },
    Disk { file: FileHandle, _name: Option<TemporaryName> },
}

trait Medium: Read + Write + Seek {}
impl<T: Read + Write + Seek> Medium for T {}

impl SpooledFile {
    /// Past `limit` bytes it moves to the system's folder for temporary files.
    pub fn new(limit: usize) -> Self {
        Self::new_in(limit, &tempfile::env::temp_dir())
    }

    /// Past `limit` bytes it moves to this folder, if that is on the local disk.
    pub fn near(limit: usize, folder: &Location) -> Self {
        folder.local_path().map_or_else(|| Self::new(limit), |folder| Self::new_in(limit, folder))
    }

    fn new_in(limit: usize, folder: &Path) -> Self {
        Self(SpoolState::Memory { bytes: Cursor::default(), limit, folder: folder.to_owned() })
    }

    fn medium(&mut self) -> &mut dyn Medium {
        match &mut self.0 {
            SpoolState::Memory { bytes, .. } => bytes,
            SpoolState::Disk { file, .. } => file,
        }
    }
}

fn on_disk(bytes: &Cursor<Vec<u8>>, folder: &Path) -> io::Result<SpoolState> {
    let (mut file, _name) = match tempfile::tempfile_in(folder)? {
        unnamed if platform::may_stay_open(&unnamed) => (FileHandle::Open(unnamed), None),
        _ => create_named(folder, true).map(|(_, name)| (FileHandle::closed(&name.path), Some(name)))?,
    };
    file.write_all(bytes.get_ref())?;
    file.seek(SeekFrom::Start(bytes.position()))?;
    Ok(SpoolState::Disk { file, _name })
}

impl Read for SpooledFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.medium().read(buffer)
    }
}

impl Write for SpooledFile {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if let SpoolState::Memory { bytes, limit, folder } = &self.0
            && bytes.position() as usize + more.len() > *limit
        {
            self.0 = on_disk(bytes, folder)?;
        }
        self.medium().write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for SpooledFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.medium().seek(to)
    }
}
