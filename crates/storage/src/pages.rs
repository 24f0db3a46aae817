//! Writes a new file in the way that costs the kernel least.
//!
//! A write that covers an aligned stretch gets one large page of the cache, where a ragged one gets many small ones.
//! Into blocks that are reserved, it also needs no accounting for each. Together that takes a third of the time.

use std::io::{self, Write};

use shardpath_platform as platform;

use super::temporary::Handle;

const STRETCH: usize = 256 << 10;
/// The most that is reserved beyond what is written.
const MAX_AHEAD: u64 = 16 << 20;

/// A writer of a new file, in aligned stretches.
pub struct Pages {
    file: Handle,
    /// Less than what completes the current stretch.
    held: Vec<u8>,
    written: u64,
    reserved: u64,
}

impl Pages {
    /// The file must be empty, and nothing else may write to it.
    /// At the start of an empty file.
    pub fn new(file: Handle) -> Self {
        Self { file, held: Vec::new(), written: 0, reserved: 0 }
    }

    /// Writes the rest, and frees what was reserved beyond it.
    /// Writes the rest, and frees what was reserved beyond it.
    pub fn finish(mut self) -> io::Result<Handle> {
        self.flush()?;
        if self.reserved > self.written {
            self.file.with(|file| file.set_len(self.written))?;
        }
        Ok(self.file)
    }

    /// Writes what is held, and then `more`.
    fn put(&mut self, more: &[u8]) -> io::Result<()> {
        let end = self.written + (self.held.len() + more.len()) as u64;
        self.file.with(|file| {
            // ext4 starts writing a file out when it is renamed over another, unless all its blocks were reserved.
            if end > self.reserved && end >= STRETCH as u64 {
                self.reserved = end + end.min(MAX_AHEAD);
                platform::reserve_blocks(file, self.written..self.reserved);
            }
            file.write_all(&self.held)?;
            file.write_all(more)
        })?;
        self.held.clear();
        self.written = end;
        Ok(())
    }
}

impl Write for Pages {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = STRETCH - (self.written as usize + self.held.len()) % STRETCH;
        let Some((completing, rest)) = bytes.split_at_checked(room) else {
            self.held.extend_from_slice(bytes);
            return Ok(bytes.len());
        };
        let (whole, rest) = rest.split_at(rest.len() / STRETCH * STRETCH);
        self.held.extend_from_slice(completing);
        self.put(whole)?;
        self.held.extend_from_slice(rest);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.put(&[])
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek};

    use super::*;

    #[test]
    fn keeps_every_byte_in_order_and_no_room_beyond_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut pages, mut expected) = (Pages::new(Handle::Open(tempfile::tempfile().unwrap())), Vec::new());
        for length in [0, 1, STRETCH - 1, STRETCH, 7, 3 * STRETCH + 5, STRETCH / 3, STRETCH, 11] {
            let start = expected.len();
            expected.resize(start + length, 0);
            random.fill(&mut expected[start..]);
            pages.write_all(&expected[start..]).unwrap();
            if length == 7 {
                pages.flush().unwrap();
            }
        }
        let (mut file, mut found) = (pages.finish().unwrap(), Vec::new());
        file.rewind().unwrap();
        file.read_to_end(&mut found).unwrap();
        assert!(found == expected);
        #[cfg(target_os = "linux")]
        {
            let blocks = std::os::unix::fs::MetadataExt::blocks(&file.with(|file| file.metadata()).unwrap());
            assert!(blocks * 512 < (expected.len() + STRETCH) as u64, "{blocks}");
        }
    }
}
