//! Refusing a schema that nests too deeply, before the library recurses into it and overflows the stack.
//!
//! The footer is a struct in Thrift's compact encoding. Its schema is a flat list, in which each element says how many
//! children follow it.

use std::io;

use parquet::file::reader::{ChunkReader, Length};

use super::pages::PageSource;
use super::thrift::Thrift;
use crate::refusal;

const MAX_DEPTH: usize = 100;

/// The footer's length and the closing `PAR1`.
pub const TAIL_SIZE: u64 = 8;

const SCHEMA_FIELD: u64 = 2;
const CHILDREN_FIELD: u64 = 5;

/// Fails if the schema is too deep. Any other fault is left for the library to word.
pub fn check_depth(data: &PageSource) -> io::Result<()> {
    let mut open_groups = Vec::new();
    walk_schema(data, &mut open_groups);
    if open_groups.len() > MAX_DEPTH {
        return Err(refusal(format!("the Parquet schema nests more than {MAX_DEPTH} deep")));
    }
    Ok(())
}

/// Keeps the children still to come of each open group, and stops when those groups are too many.
fn walk_schema(data: &PageSource, open_groups: &mut Vec<u64>) -> Option<()> {
    let tail = data.len().checked_sub(TAIL_SIZE)?;
    let length = u32::from_le_bytes(data.get_bytes(tail, 4).ok()?[..].try_into().ok()?);
    let mut footer = Thrift(data.reader_at(tail.checked_sub(length.into())?));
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
        // The rest is of no interest.
        None
    })
}
