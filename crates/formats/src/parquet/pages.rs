//! Where the pages of a column lie, and reading them.

use std::io::{self, BufReader, Seek};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use shardpath_storage::{FileCursor, FileText};

use super::footer::TAIL_SIZE;
use super::thrift::Thrift;
use super::{corrupt, undecodable};

/// Only headers are read without knowing their length.
const HEADER_BUFFER_SIZE: usize = 1 << 10;

/// A file, as the library reads it.
pub struct PageSource(pub FileText);

impl PageSource {
    pub fn reader_at(&self, start: u64) -> BufReader<FileCursor> {
        let rest = self.0.part(start.min(self.len()) as usize..self.0.len());
        BufReader::with_capacity(HEADER_BUFFER_SIZE, rest.into_cursor())
    }

    /// The pages in some bytes of a column's chunk.
    pub fn pages(
        self: &Arc<Self>,
        chunk: &ColumnChunkMetaData,
        bytes: Range<u64>,
    ) -> io::Result<SerializedPageReader<Self>> {
        let part = ColumnChunkMetaData::builder(chunk.column_descr_ptr())
            .set_compression(chunk.compression())
            .set_data_page_offset(bytes.start as i64)
            .set_total_compressed_size((bytes.end - bytes.start) as i64);
        part.build().and_then(|part| SerializedPageReader::new(self.clone(), &part, 0, None)).map_err(undecodable)
    }
}

impl Length for PageSource {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }
}

impl ChunkReader for PageSource {
    type T = BufReader<FileCursor>;

    /// Only the header of a page, and the file's tail, are read in this way. A few bytes may unpack to gigabytes, so
    /// the memory is asked for first.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut reader = self.reader_at(start);
        if self.len().saturating_sub(start) > TAIL_SIZE {
            let header = PageHeader::read(&mut reader).unwrap_or_default();
            shardpath_memory::ask_if_large(header.unpacked_size as usize);
            let passed = reader.stream_position()?;
            reader.seek_relative(-(passed as i64))?;
        }
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if length as u64 > self.len().saturating_sub(start) {
            return Err(ParquetError::EOF(format!("{length} bytes at offset {start} lie past the end")));
        }
        shardpath_memory::ask_if_large(length);
        let mut bytes = vec![0; length];
        self.0.copy(start as usize, &mut bytes)?;
        Ok(bytes.into())
    }
}

/// The numbers of the format's `PageType`.
const DATA_PAGE: u32 = 0;
const DICTIONARY_PAGE: u32 = 2;
const DATA_PAGE_V2: u32 = 3;
/// Those of its `Encoding`: `PLAIN_DICTIONARY` and `RLE_DICTIONARY`.
const KEY_ENCODINGS: [u32; 2] = [2, 8];

#[derive(Default)]
struct PageHeader {
    kind: u32,
    unpacked_size: u32,
    size: u32,
    /// Of a data page, nulls included.
    values: u32,
    encoding: u32,
}

impl PageHeader {
    fn read(reader: &mut BufReader<FileCursor>) -> Option<Self> {
        let mut header = Self::default();
        Thrift(reader).fields(|fields, id, kind| match id {
            1 => fields.count().map(|kind| header.kind = kind),
            2 => fields.count().map(|size| header.unpacked_size = size),
            3 => fields.count().map(|size| header.size = size),
            // The two versions of a data page.
            5 | 8 => fields.fields(|page, inner, kind| match (id, inner) {
                (_, 1) => page.count().map(|values| header.values = values),
                (5, 2) | (8, 4) => page.count().map(|encoding| header.encoding = encoding),
                _ => page.skip(kind, 0),
            }),
            _ => fields.skip(kind, 0),
        })?;
        Some(header)
    }
}

/// The pages of one chunk of a column that has one value, or a null, for each row.
#[derive(Default)]
pub struct PageDirectory {
    pub dictionary: Option<Range<u64>>,
    pages: Vec<DataPage>,
}

pub struct DataPage {
    pub bytes: Range<u64>,
    pub rows: Range<usize>,
    pub has_keys: bool,
}

impl PageDirectory {
    /// Walks the headers of a chunk of so many rows.
    pub fn of(source: &PageSource, chunk: &ColumnChunkMetaData, rows: usize) -> io::Result<Self> {
        let ((mut start, length), mut directory, mut row) = (chunk.byte_range(), Self::default(), 0);
        let end = start.saturating_add(length);
        while row < rows {
            let mut reader = source.reader_at(start);
            let header = PageHeader::read(&mut reader).filter(|_| start < end);
            let header = header.ok_or_else(|| corrupt(format!("column {} has too few rows", chunk.column_path())))?;
            let bytes = start..start + reader.stream_position()? + u64::from(header.size);
            start = bytes.end;
            match header.kind {
                DICTIONARY_PAGE => directory.dictionary = Some(bytes),
                DATA_PAGE | DATA_PAGE_V2 => {
                    let (rows, has_keys) =
                        (row..row + header.values as usize, KEY_ENCODINGS.contains(&header.encoding));
                    row = rows.end;
                    directory.pages.push(DataPage { bytes, rows, has_keys });
                }
                _ => {}
            }
        }
        Ok(directory)
    }

    /// The pages that hold any of these rows.
    pub fn pages_of(&self, rows: &Range<usize>) -> &[DataPage] {
        let from_first = &self.pages[self.pages.partition_point(|page| page.rows.end <= rows.start)..];
        &from_first[..from_first.partition_point(|page| page.rows.start < rows.end)]
    }
}
