//! Reading local files.
//!
//! Nothing keeps another process from writing a file that is open, so a stamp tells afterwards whether one has.

use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shardpath_platform::{self as platform, FileId};

use super::{FileStamp, is_standard};
use crate::{OpenFile, Snapshot, changed};

pub fn open(path: &Path) -> io::Result<OpenFile> {
    let file = match is_standard(path) {
        true => platform::standard_file(io::stdin())?,
        false => platform::open(path, File::options().read(true))?,
    };
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(ErrorKind::IsADirectory.into());
    }
    if !metadata.is_file() {
        platform::enlarge_pipe(&file);
        return Ok(OpenFile { stream: Box::new(file), text: None, is_partly_read: false });
    }
    let (mut file, stamp) = (Arc::new(file), FileStamp::of(&metadata));
    stamp.wait_out_tick();
    let is_partly_read = is_standard(path) && file.stream_position()? > 0;
    let content = PrivateFile { file: file.clone(), size: metadata.len() };
    let snapshot: Arc<dyn Snapshot> = Arc::new(StampedFile { content, path: path.to_owned(), stamp });
    Ok(OpenFile { stream: Box::new(file), text: Some(snapshot.into()), is_partly_read })
}

/// A file that is taken not to change.
pub struct PrivateFile {
    pub file: Arc<File>,
    pub size: u64,
}

impl Snapshot for PrivateFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        let read = platform::read_exact_at(&self.file, start, buffer);
        read.map_err(|error| if error.kind() == ErrorKind::UnexpectedEof { changed("shrank") } else { error })
    }
}

struct StampedFile {
    content: PrivateFile,
    path: PathBuf,
    stamp: FileStamp,
}

impl Snapshot for StampedFile {
    fn size(&self) -> u64 {
        self.content.size
    }

    fn read_at(&self, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.content.read_at(start, buffer)
    }

    fn check_unchanged(&self) -> io::Result<()> {
        let file = &self.content.file;
        // Standard input has no name to go by.
        let was_renamed = || !is_standard(&self.path) && FileId::of_path(&self.path) != FileId::of_file(file);
        self.stamp.check(&FileStamp::of(&file.metadata()?), was_renamed)
    }
}
