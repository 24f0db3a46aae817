//! A zip archive that is written in one go, from pieces that were deflated apart.
//!
//! The `zip` crate deflates each file itself, on one thread.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use super::refusal;

/// Deflating is most of the work even at this level.
const LEVEL: u32 = 2;

/// The version of the format, the flag that sizes follow the data, deflate, and midnight of 1980-01-01.
const FILE_TRAITS: [u16; 5] = [20, 1 << 3, 8, 0, 1 << 5 | 1];
const EMPTY_FINAL_BLOCK: [u8; 2] = [3, 0];

/// A piece of a file, in blocks that end on a byte and refer to no others.
pub(super) struct Deflated {
    bytes: Vec<u8>,
    crc: Crc,
}

impl Deflated {
    pub(super) fn of(text: &[u8]) -> io::Result<Self> {
        let (mut encoder, mut crc) = (DeflateEncoder::new(Vec::new(), Compression::new(LEVEL)), Crc::new());
        crc.update(text);
        encoder.write_all(text)?;
        Ok(Self { bytes: encoder.flush_finish()?, crc })
    }
}

#[derive(Default)]
pub(super) struct ZipStream {
    written: u64,
    /// The last is open.
    files: Vec<Entry>,
}

struct Entry {
    name: &'static str,
    offset: u32,
    crc: Crc,
    packed_size: u32,
}

impl ZipStream {
    /// Ends the open file, and starts another.
    pub(super) fn start_file(&mut self, name: &'static str, out: &mut Vec<u8>) -> io::Result<()> {
        self.end_file(out)?;
        self.files.push(Entry { name, offset: within_limit(self.written)?, crc: Crc::new(), packed_size: 0 });
        let lengths = shorts(&[name.len() as u16, 0]);
        self.put(&[b"PK\x03\x04", &shorts(&FILE_TRAITS), &longs(&[0; 3]), &lengths, name.as_bytes()], out);
        Ok(())
    }

    pub(super) fn append(&mut self, Deflated { bytes, crc }: Deflated, out: &mut Vec<u8>) -> io::Result<()> {
        let file = self.files.last_mut().expect("a file is open");
        within_limit(u64::from(file.crc.amount()) + u64::from(crc.amount()))?;
        file.packed_size = within_limit(u64::from(file.packed_size) + bytes.len() as u64)?;
        file.crc.combine(&crc);
        self.put(&[&bytes], out);
        Ok(())
    }

    pub(super) fn finish(mut self, out: &mut Vec<u8>) -> io::Result<()> {
        self.end_file(out)?;
        let (files, start) = (std::mem::take(&mut self.files), within_limit(self.written)?);
        for file in &files {
            let traits = shorts(&[&FILE_TRAITS[..1], &FILE_TRAITS].concat());
            let (lengths, place) = (shorts(&[file.name.len() as u16, 0, 0, 0, 0]), longs(&[0, file.offset]));
            self.put(&[b"PK\x01\x02", &traits, &file.sizes(), &lengths, &place, file.name.as_bytes()], out);
        }
        let (count, size) = (files.len() as u16, within_limit(self.written)? - start);
        self.put(&[b"PK\x05\x06", &shorts(&[0, 0, count, count]), &longs(&[size, start]), &shorts(&[0])], out);
        Ok(())
    }

    fn end_file(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if !self.files.is_empty() {
            self.append(Deflated { bytes: EMPTY_FINAL_BLOCK.into(), crc: Crc::new() }, out)?;
            self.put(&[b"PK\x07\x08", &self.files[self.files.len() - 1].sizes()], out);
        }
        Ok(())
    }

    fn put(&mut self, parts: &[&[u8]], out: &mut Vec<u8>) {
        parts.iter().for_each(|part| out.extend_from_slice(part));
        self.written += parts.iter().map(|part| part.len() as u64).sum::<u64>();
    }
}

impl Entry {
    fn sizes(&self) -> Vec<u8> {
        longs(&[self.crc.sum(), self.packed_size, self.crc.amount()])
    }
}

/// The greatest number says that the size is elsewhere.
fn within_limit(size: u64) -> io::Result<u32> {
    let size = u32::try_from(size).ok().filter(|&size| size < u32::MAX);
    size.ok_or_else(|| refusal("it would unpack to more than 4 GiB; write Parquet or CSV".into()))
}

fn shorts(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn longs(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}
