//! Opening a path: reading what is there whole, in parts or as a stream.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use shardpath_platform as platform;
use shardpath_storage::{FileText, FileWatch, is_standard};

use super::text::{Stream, Text};

/// A smaller file is read at once, and not once for each step that looks at it.
const SMALL_FILE: u64 = 256 << 10;

const SPOOL_BUFFER_SIZE: usize = 1 << 20;

/// The bytes at `path`, in the cheapest form that they allow.
pub fn open(path: &Path, name: &str) -> io::Result<(Text, FileWatch)> {
    let opened = if is_standard(path) {
        platform::standard_file(io::stdin())
    } else {
        platform::open(path, File::options().read(true))
    };
    let file = opened.map_err(|error| match error.kind() {
        ErrorKind::NotFound => io::Error::new(error.kind(), "there is no such file"),
        kind => io::Error::new(kind, format!("cannot open it: {error}")),
    })?;
    let metadata = file.metadata()?;
    let length = metadata.len();
    if metadata.is_dir() {
        return Err(io::Error::new(ErrorKind::IsADirectory, "this is a directory, not a data file"));
    }
    if !metadata.is_file() {
        platform::enlarge_pipe(&file);
        return Ok((Text::stream(Box::new(file)), FileWatch::default()));
    }
    let mut file = Arc::new(file);
    let watch = FileWatch::new(name, path, file.clone(), &metadata);
    // Another program may already have read a part of standard input.
    if is_standard(path) && file.stream_position()? > 0 {
        return Ok((Text::stream(Box::new(file)), watch));
    }
    // Files that are made up as they are read claim to be empty.
    if (1..SMALL_FILE).contains(&length) {
        // One call mostly reads it all, whereas `read_to_end` starts small.
        let mut bytes = vec![0; length as usize];
        let read = file.read(&mut bytes)?;
        bytes.truncate(read);
        file.take(length - read as u64).read_to_end(&mut bytes)?;
        return Ok((Text::memory(bytes), watch));
    }
    let text = if length > 0 { Text::file(FileText::new(file, length as usize)) } else { Text::stream(Box::new(file)) };
    Ok((text, watch))
}

/// Copies a stream to a temporary file that has no name.
pub fn spool(mut stream: Stream) -> io::Result<File> {
    let explain = |error: io::Error| match error.kind() {
        ErrorKind::InvalidData => error,
        kind => {
            let folder = tempfile::env::temp_dir();
            io::Error::new(kind, format!("cannot copy it to a temporary file in {}: {error}", folder.display()))
        }
    };
    let mut copy = BufWriter::with_capacity(SPOOL_BUFFER_SIZE, tempfile::tempfile().map_err(explain)?);
    io::copy(&mut stream, &mut copy).map_err(explain)?;
    copy.into_inner().map_err(|error| explain(error.into_error()))
}
