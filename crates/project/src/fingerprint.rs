//! SHA-256 in hexadecimal, of whole files and of bytes on their way to one.

use std::io::{self, BufReader, Read, Write};

use sha2::{Digest, Sha256};
use shardpath_engine::Error;

use super::Location;
use super::stored::StoredFile;

/// Small enough to be still in the cache when it is hashed.
const BUFFER_SIZE: usize = 256 << 10;

/// Hashes what passes through it.
pub(super) struct HashingWriter<W> {
    out: W,
    hasher: Sha256,
}

impl<W: Write> HashingWriter<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, hasher: Sha256::new() }
    }

    pub(super) fn finish(mut self) -> io::Result<(String, W)> {
        self.out.flush()?;
        Ok((hex(&self.hasher.finalize()), self.out))
    }
}

impl<W: Write> Write for HashingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&written| self.hasher.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub(super) fn of_bytes(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub(super) fn of_file(file: &Location) -> Result<String, Error> {
    copy(file.reader()?, io::sink()).map_err(|cause| file.unreadable(cause))
}

/// Copies, and gives the fingerprint of what was copied.
pub(super) fn copy(from: impl Read, to: impl Write) -> io::Result<String> {
    let mut hashed = HashingWriter::new(to);
    pour(from, &mut hashed)?;
    Ok(hashed.finish()?.0)
}

pub(super) fn pour(from: impl Read, to: &mut HashingWriter<impl Write>) -> io::Result<()> {
    io::copy(&mut BufReader::with_capacity(BUFFER_SIZE, from), to).map(drop)
}

fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
