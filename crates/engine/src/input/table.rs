//! Workbooks as CSV text, and Parquet files and data frames as they are.

use std::io;

use shardpath_csv::{Dialect, Source};
use shardpath_formats::{Sheet, SheetOptions, workbook_as_csv};
use shardpath_storage::{FileWatch, past_limit, refusal};
use shardpath_vm::Encoding;

use super::text::Text;
use super::{Format, Input, ReadNeeds, ReadOptions, parquet, unpack};
use crate::frame::{Frame, batch_of};

/// Workbooks and Parquet are read from the end, so all that is `compressed` lands on disk first.
fn limit_unpacked(data: &mut Text, compressed: bool, limit: u64) -> io::Result<()> {
    if compressed { unpack::limit(data, limit) } else { Ok(()) }
}

/// The CSV text of a workbook, and the [chosen sheet](Input::chosen_sheet).
pub fn as_csv(
    mut data: Text,
    compressed: bool,
    options: &ReadOptions,
    threads: usize,
) -> io::Result<(Text, Option<String>)> {
    let ReadOptions { skip_lines: skip_rows, skip_footer, unpack_limit, .. } = *options;
    limit_unpacked(&mut data, compressed, unpack_limit)?;
    let options = SheetOptions { sheet: options.sheet.clone(), skip_rows, skip_footer, unpack_limit, threads };
    let Sheet { csv, chosen } = workbook_as_csv(data.into_seekable()?, options)?;
    Ok((Text::stream(Box::new(csv)), chosen))
}

pub fn open_parquet(mut data: Text, compressed: bool, options: &ReadOptions, needs: ReadNeeds) -> io::Result<Input> {
    limit_unpacked(&mut data, compressed, options.unpack_limit)?;
    let file = data.into_file()?;
    let (size, frame) = (file.len() as u64, parquet::frame(file)?);
    if frame.names().len() > options.max_columns {
        let limit = options.max_columns;
        return Err(past_limit(format!("it has more than {limit} columns; `--max-columns` raises this limit")));
    }
    let input = open_frame(frame, options, ReadNeeds { digest: false, ..needs })?;
    Ok(Input { format: Format::Parquet, size: Some(size), ..input })
}

/// Its `head` is line 0 alone.
pub fn open_frame(frame: Frame, options: &ReadOptions, needs: ReadNeeds) -> io::Result<Input> {
    if needs.digest {
        return Err(refusal("the rules take the fingerprint of a file, and a data frame is none"));
    }
    let (encoding, names, mut head) = (Encoding::default(), frame.names(), Vec::new());
    for (place, name) in names.iter().enumerate() {
        head.extend((place > 0).then_some(encoding.delimiter));
        encoding.write_text(name, &mut head);
    }
    encoding.end_line(0, names.len(), &mut head);
    Ok(Input {
        name: String::new(),
        format: Format::Frame,
        column_types: frame.types.clone(),
        frame_width: names.len(),
        source: Source::Batches(frame.into_lines(options.skip_footer)),
        lossy: needs.lossy,
        dialect: Dialect::default(),
        delimiter_detected: false,
        named_sheet: None,
        chosen_sheet: None,
        keys: None,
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

impl Input {
    /// Whether it is a frame that has rows, and a column of numbers at this index.
    pub(crate) fn stores_numbers(&mut self, index: usize) -> bool {
        let Source::Batches(lines) = &mut self.source else { return false };
        index < self.frame_width && lines.hold(2).get(1).is_some_and(|rows| batch_of(rows).holds_numbers(index))
    }
}
