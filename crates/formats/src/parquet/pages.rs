//! Asking for the memory of each page, before the library unpacks it. A few bytes may unpack to gigabytes.

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

use super::footer::TAIL_SIZE;
use super::thrift::Thrift;
use crate::shared::SharedData;

const UNPACKED_SIZE_FIELD: u64 = 2;

pub struct PageSource(pub SharedData);

impl Length for PageSource {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for PageSource {
    type T = <SharedData as ChunkReader>::T;

    /// Only the header of a page, and the file's tail, are read in this way.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        if self.len().saturating_sub(start) > TAIL_SIZE {
            let mut size = None;
            Thrift(self.0.get_read(start)?).fields(|header, id, kind| {
                if id != UNPACKED_SIZE_FIELD {
                    return header.skip(kind, 0);
                }
                size =
                    header.varint().filter(|zigzag| zigzag % 2 == 0).and_then(|zigzag| i32::try_from(zigzag / 2).ok());
                None
            });
            shardpath_memory::ask_if_large(size.unwrap_or(0) as usize);
        }
        self.0.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.0.get_bytes(start, length)
    }
}
