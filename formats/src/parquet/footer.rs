//! Refusing a schema that nests too deeply, before the library recurses into it and overflows the stack.
//!
//! The footer is a struct in Thrift's compact encoding. Its schema is a flat list, in which each element says how many
//! children follow it.

use std::io::{self, BufRead, Read};

use parquet::file::reader::{ChunkReader, Length};

use crate::refusal;
use crate::shared::SharedData;

const MAX_DEPTH: usize = 100;

/// The footer's length and the closing `PAR1`.
const TAIL_SIZE: u64 = 8;

const SCHEMA_FIELD: u64 = 2;
const CHILDREN_FIELD: u64 = 5;

/// Fails if the schema is too deep. Any other fault is left for the library to word.
pub fn check_depth(data: &SharedData) -> io::Result<()> {
    let mut open_groups = Vec::new();
    walk_schema(data, &mut open_groups);
    if open_groups.len() > MAX_DEPTH {
        return Err(refusal(format!("the Parquet schema nests more than {MAX_DEPTH} deep")));
    }
    Ok(())
}

/// Keeps the children still to come of each open group, and stops when those groups are too many.
fn walk_schema(data: &SharedData, open_groups: &mut Vec<u64>) -> Option<()> {
    let tail = data.len().checked_sub(TAIL_SIZE)?;
    let length = u32::from_le_bytes(data.get_bytes(tail, 4).ok()?[..].try_into().ok()?);
    let mut footer = Thrift(data.get_read(tail.checked_sub(length.into())?).ok()?);
    footer.fields(|footer, id, kind| {
        if id != SCHEMA_FIELD {
            return footer.skip(kind, 0);
        }
        for _ in 0..footer.list()?.0 {
            let mut children = 0;
            footer.fields(|element, id, kind| match id {
                CHILDREN_FIELD => element.varint().map(|zigzag| children = zigzag / 2),
                _ => element.skip(kind, 0),
            })?;
            while open_groups.pop_if(|left| *left == 0).is_some() {}
            if let Some(left) = open_groups.last_mut() {
                *left -= 1;
            }
            open_groups.extend((children > 0).then_some(children));
            (open_groups.len() <= MAX_DEPTH).then_some(())?;
        }
        Some(())
    })
}

/// Each method gives None for data that is malformed.
struct Thrift<R>(R);

impl<R: BufRead> Thrift<R> {
    /// Calls `read` with the id and the type of each field of a struct.
    fn fields(&mut self, mut read: impl FnMut(&mut Self, u64, u8) -> Option<()>) -> Option<()> {
        let mut id = 0;
        while let header @ 1.. = self.byte()? {
            id = if header >> 4 == 0 { self.varint()? / 2 } else { id + u64::from(header >> 4) };
            read(self, id, header & 15)?;
        }
        Some(())
    }

    /// The length of a list and the type of its items.
    fn list(&mut self) -> Option<(u64, u8)> {
        let header = self.byte()?;
        Some((if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() }, header & 15))
    }

    fn skip(&mut self, kind: u8, depth: usize) -> Option<()> {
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

    fn varint(&mut self) -> Option<u64> {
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
        self.0.by_ref().bytes().next()?.ok()
    }
}
