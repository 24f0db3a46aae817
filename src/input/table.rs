//! Workbooks and Parquet files as CSV text.

use std::io::{self, Read};

use shardpath_formats::{SheetOptions, parquet_as_csv, past_unpack_limit, xlsx_as_csv};

use super::text::{Stream, Text};
use super::{Format, ReadOptions};

/// The CSV text of `data`, which is a workbook or else Parquet.
pub fn as_csv(mut data: Text, format: Format, compressed: bool, options: &ReadOptions) -> io::Result<Text> {
    let unpack_limit = options.unpack_limit;
    if compressed {
        // These formats are read from the end, so all of it lands on disk first.
        data.filter(|stream| Ok(Box::new(Limited { stream, read: 0, limit: unpack_limit })))?;
    }
    let data = data.into_seekable()?;
    let csv = if format == Format::Xlsx {
        xlsx_as_csv(data, SheetOptions { sheet: options.sheet.clone(), skip_rows: options.skip_lines, unpack_limit })?
    } else {
        parquet_as_csv(data, options.threads)?
    };
    Ok(Text::stream(Box::new(csv)))
}

/// A stream that fails past the limit on unpacked data.
struct Limited {
    stream: Stream,
    read: u64,
    limit: u64,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.read += length as u64;
        if self.read > self.limit { Err(past_unpack_limit(self.limit)) } else { Ok(length) }
    }
}
