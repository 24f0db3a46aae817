//! Workbooks and Parquet files as CSV text, and data frames as they are.

use std::io::{self, Read};

use shardpath_csv::{Dialect, Source};
use shardpath_formats::{Sheet, SheetOptions, parquet_as_csv, past_unpack_limit, xlsx_as_csv};
use shardpath_scalar::typed::ColumnType;
use shardpath_storage::{ByteStream, FileWatch, refusal};
use shardpath_vm::Encoding;

use super::text::Text;
use super::{Format, Input, ReadNeeds, ReadOptions};
use crate::frame::Frame;

/// The CSV text of `data`, which is a workbook or else Parquet, the [chosen sheet](Input::chosen_sheet) and the types.
pub fn as_csv(
    mut data: Text,
    format: Format,
    compressed: bool,
    options: &ReadOptions,
    threads: usize,
) -> io::Result<(Text, Option<String>, Vec<ColumnType>)> {
    let ReadOptions { skip_lines: skip_rows, skip_footer, unpack_limit, .. } = *options;
    if compressed {
        // These formats are read from the end, so all of it lands on disk first.
        data.filter(|stream| Ok(Box::new(LimitedReader { stream, read: 0, limit: unpack_limit })))?;
    }
    let data = data.into_seekable()?;
    let mut types = Vec::new();
    let Sheet { csv, chosen } = if format == Format::Xlsx {
        xlsx_as_csv(data, SheetOptions { sheet: options.sheet.clone(), skip_rows, skip_footer, unpack_limit })?
    } else {
        let csv;
        (csv, types) = parquet_as_csv(data, threads)?;
        Sheet { csv, chosen: None }
    };
    Ok((Text::stream(Box::new(csv)), chosen, types))
}

/// Its `head` is line 0 alone.
pub fn open_frame(frame: Frame, options: &ReadOptions, needs: ReadNeeds) -> io::Result<Input> {
    if needs.digest {
        return Err(refusal("the rules take the fingerprint of a file, and a data frame is none"));
    }
    let frame = if options.skip_footer > 0 { frame.without_last(options.skip_footer) } else { frame };
    let (encoding, names, mut head) = (Encoding::default(), frame.names(), Vec::new());
    for (place, name) in names.iter().enumerate() {
        head.extend((place > 0).then_some(encoding.delimiter));
        encoding.write_text(name, &mut head);
    }
    encoding.end_line(0, names.len(), &mut head);
    Ok(Input {
        name: String::new(),
        format: Format::Frame,
        source: Source::Batches(frame.batches().iter().map(|batch| batch.rows).collect()),
        column_types: frame.types.clone(),
        frame: Some(frame),
        lossy: needs.lossy,
        dialect: Dialect::default(),
        delimiter_detected: false,
        chosen_sheet: None,
        line_end: encoding.line_end,
        skipped_lines: 0,
        title_lines: 0,
        head: String::from_utf8_lossy(&head).into_owned(),
        lines_above_head: 0,
        size: None,
        digest: None,
        watch: FileWatch::default(),
        offset: None,
        stretch: None,
        start: None,
    })
}

/// A stream that fails past the limit on unpacked data.
struct LimitedReader {
    stream: ByteStream,
    read: u64,
    limit: u64,
}

impl Read for LimitedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.read += length as u64;
        if self.read > self.limit { Err(past_unpack_limit(self.limit)) } else { Ok(length) }
    }
}
