//! As much of Thrift's compact encoding as it takes to look at what the library is about to read.

use std::io::{BufRead, Read};

const MAX_DEPTH: usize = 100;

/// Each method gives None for data that is malformed.
pub struct Thrift<R>(pub R);

impl<R: BufRead> Thrift<R> {
    /// Calls `read` with the id and the type of each field of a struct.
    pub fn fields(&mut self, mut read: impl FnMut(&mut Self, u64, u8) -> Option<()>) -> Option<()> {
        let mut id = 0;
        while let header @ 1.. = self.byte()? {
            id = if header >> 4 == 0 { self.varint()? / 2 } else { id + u64::from(header >> 4) };
            read(self, id, header & 15)?;
        }
        Some(())
    }

    /// The length of a list and the type of its items.
    pub fn list(&mut self) -> Option<(u64, u8)> {
        let header = self.byte()?;
        Some((if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() }, header & 15))
    }

    pub fn skip(&mut self, kind: u8, depth: usize) -> Option<()> {
        match kind {
            _ if depth > MAX_DEPTH => None,
            // A boolean field's value is its type.
            1 | 2 => Some(()),
            3 => self.byte().map(drop),
            4..=6 => self.varint().map(drop),
            7 => self.skip_bytes(8),
            8 => self.varint().and_then(|length| self.skip_bytes(length)),
            9 | 10 => {
                let (length, kind) = self.list()?;
                // In a list a boolean takes a byte.
                (0..length).try_for_each(|_| self.skip(kind.max(3), depth + 1))
            }
            12 => self.fields(|fields, _, kind| fields.skip(kind, depth + 1)),
            _ => None,
        }
    }

    fn skip_bytes(&mut self, length: u64) -> Option<()> {
        let mut bytes = self.0.by_ref().take(length);
        while let available @ 1.. = bytes.fill_buf().ok()?.len() {
            bytes.consume(available);
        }
        Some(())
    }

    /// A signed number that must not be below zero.
    pub fn count(&mut self) -> Option<u32> {
        self.varint().filter(|zigzag| zigzag % 2 == 0).and_then(|zigzag| u32::try_from(zigzag / 2).ok())
    }

    pub fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    fn byte(&mut self) -> Option<u8> {
        let byte = *self.0.fill_buf().ok()?.first()?;
        self.0.consume(1);
        Some(byte)
    }
}
