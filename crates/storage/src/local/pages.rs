//! Writes a new file in the way that costs the kernel least.
//!
//! A write that covers an aligned stretch gets one large page of the cache, where a ragged one gets many small ones.
//! Into blocks that are reserved, it also needs no accounting for each. Together that takes a third of the time.

use std::io::{self, Write};

use shardpath_platform as platform;

use super::temporary::FileHandle;

const STRETCH: usize = 256 << 10;
/// The most that is reserved beyond what is written.
const MAX_AHEAD: u64 = 16 << 20;

/// Writes to an empty file, which nothing else writes to, in aligned stretches.
#[derive(Default)]
pub struct PagedWriter {
    /// Less than what completes the current stretch.
    held: Vec<u8>,
    written: u64,
    reserved: u64,
}

impl PagedWriter {
    pub fn write(&mut self, file: &mut FileHandle, bytes: &[u8]) -> io::Result<()> {
        let room = STRETCH - (self.written as usize + self.held.len()) % STRETCH;
        let Some((completing, rest)) = bytes.split_at_checked(room) else {
            self.held.extend_from_slice(bytes);
            return Ok(());
        };
        let (whole, rest) = rest.split_at(rest.len() / STRETCH * STRETCH);
        self.held.extend_from_slice(completing);
        self.put(file, whole)?;
        self.held.extend_from_slice(rest);
        Ok(())
    }

    pub fn flush(&mut self, file: &mut FileHandle) -> io::Result<()> {
        self.put(file, &[])
    }

    /// Writes the rest, and frees what was reserved beyond it.
    pub fn finish(mut self, file: &mut FileHandle) -> io::Result<()> {
        self.flush(file)?;
        if self.reserved > self.written { file.with(|file| file.set_len(self.written)) } else { Ok(()) }
    }

    /// Writes what is held, and then `more`.
    fn put(&mut self, file: &mut FileHandle, more: &[u8]) -> io::Result<()> {
        let end = self.written + (self.held.len() + more.len()) as u64;
        file.with(|file| {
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

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek};

    use super::*;

    #[test]
    fn keeps_every_byte_in_order_and_no_room_beyond_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut file = FileHandle::Open(tempfile::tempfile().unwrap());
        let (mut pages, mut expected) = (PagedWriter::default(), Vec::new());
        for length in [0, 1, STRETCH - 1, STRETCH, 7, 3 * STRETCH + 5, STRETCH / 3, STRETCH, 11] {
            let start = expected.len();
            expected.resize(start + length, 0);
            random.fill(&mut expected[start..]);
            pages.write(&mut file, &expected[start..]).unwrap();
            if length == 7 {
                pages.flush(&mut file).unwrap();
            }
        }
        pages.finish(&mut file).unwrap();
        let mut found = Vec::new();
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
