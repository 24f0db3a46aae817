//! Bytes that must wait for their place in an output.

use std::io::{self, Seek, Write};

use shardpath_storage::SpooledFile;

/// What a spool holds in memory before it moves to a temporary file.
pub(super) const IN_MEMORY: usize = 256 << 10;

#[derive(Debug, Default)]
pub(super) struct Spool(Option<SpooledFile>);

impl Spool {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Writes all that it holds to `out`, and is empty again.
    pub(super) fn drain_into(&mut self, out: &mut impl Write) -> io::Result<()> {
        let Some(mut held) = self.0.take() else { return Ok(()) };
        held.rewind()?;
        io::copy(&mut io::BufReader::with_capacity(IN_MEMORY, held), out).map(drop)
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.get_or_insert_with(|| SpooledFile::new(IN_MEMORY)).write(bytes).map_err(|cause| {
            let folder = std::env::temp_dir();
            io::Error::other(format!("cannot write a temporary file in {}: {cause}", folder.display()))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
