//! Opening a file: reading what is there whole, in parts or as a stream.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read};

use shardpath_storage::{ByteStream, FileWatch, Location, OpenFile};

use super::text::Text;

/// A smaller file that fits a shard is read at once, and not once for each step that looks at it.
const SMALL_FILE: usize = 256 << 10;

const SPOOL_BUFFER_SIZE: usize = 1 << 20;

/// The bytes of a file, in the cheapest form that they allow.
pub fn open(file: &Location, name: &str, shard_size: usize) -> io::Result<(Text, FileWatch)> {
    let opened = file.open().map_err(|error| match error.kind() {
        ErrorKind::NotFound => io::Error::new(error.kind(), "there is no such file"),
        ErrorKind::IsADirectory => io::Error::new(error.kind(), "this is a directory, not a data file"),
        kind => io::Error::new(kind, format!("cannot open it: {error}")),
    })?;
    let watch = FileWatch::new(name, &opened);
    let OpenFile { mut stream, text, is_partly_read } = opened;
    // Files that are made up as they are read claim to be empty.
    let text = match text.filter(|text| !text.is_empty() && !is_partly_read) {
        None => Text::stream(stream),
        Some(text) if text.len() >= SMALL_FILE.min(shard_size) => Text::file(text),
        Some(text) => {
            // One call mostly reads it all, whereas `read_to_end` starts small.
            let mut bytes = vec![0; text.len()];
            let read = stream.read(&mut bytes)?;
            bytes.truncate(read);
            stream.take((text.len() - read) as u64).read_to_end(&mut bytes)?;
            Text::memory(bytes)
        }
    };
    Ok((text, watch))
}

/// Copies a stream to a temporary file that has no name.
pub fn spool(mut stream: ByteStream) -> io::Result<File> {
    let explain = |error: io::Error| match error.kind() {
        ErrorKind::InvalidData | ErrorKind::ResourceBusy => error,
        ErrorKind::FileTooLarge if error.raw_os_error().is_none() => error,
        kind => {
            let folder = tempfile::env::temp_dir();
            io::Error::new(kind, format!("cannot copy it to a temporary file in {}: {error}", folder.display()))
        }
    };
    let mut copy = BufWriter::with_capacity(SPOOL_BUFFER_SIZE, tempfile::tempfile().map_err(explain)?);
    io::copy(&mut stream, &mut copy).map_err(explain)?;
    copy.into_inner().map_err(|error| explain(error.into_error()))
}
