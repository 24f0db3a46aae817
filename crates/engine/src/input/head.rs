//! The first records of a text, and what they say about its dialect.

use std::io;

use shardpath_csv::Dialect;
use shardpath_csv::index::{Index, RecordContent, records};
use shardpath_csv::split::{RecordEnd, RecordExtent, ScanOrigin, delimiters_of_record, is_too_wide, record_starts};
use shardpath_scalar::text::strip;
use shardpath_storage::{past_limit, refusal};

use super::text::Text;
use super::{Format, Input, ReadNeeds, ReadOptions, delimiter};

/// How many records are wanted after the first that is neither blank nor an empty row.
const FOLLOWING_RECORDS: usize = 100;

const FIRST_SAMPLE_SIZE: usize = 16 << 10;

/// Past this, only that record is waited for.
const LARGE_SAMPLE_SIZE: usize = 1 << 20;

/// A CRLF and the byte after it, which shows that a record has ended.
const PAST_A_RECORD: usize = 3;

/// See [`Input`](super::Input) for the fields.
pub struct Head {
    pub text: String,
    pub lines_above: u64,
    pub dialect: Dialect,
    pub delimiter_detected: bool,
    pub line_end: &'static str,
}

impl Head {
    /// Of text that is not a table.
    pub fn of_document(text: &mut Text) -> io::Result<Self> {
        let text = lossy_text(text.peek(FIRST_SAMPLE_SIZE)?);
        Ok(Self { text, lines_above: 0, dialect: Dialect::default(), delimiter_detected: false, line_end: "\n" })
    }

    /// Of delimited text, whose delimiter is detected unless it is `given`.
    pub fn of_records(
        text: &mut Text,
        given: Option<u8>,
        quote: u8,
        options: &ReadOptions,
        needs: ReadNeeds,
    ) -> io::Result<Self> {
        let (&ReadOptions { max_record_size, max_columns, .. }, usual) = (options, needs.usual_delimiters);
        let largest_size = max_record_size.clamp(LARGE_SAMPLE_SIZE, Index::MAX_TEXT - PAST_A_RECORD) + PAST_A_RECORD;
        let mut index = Index::default();
        let (passed, lines_above) = many_blank_lines(text, max_record_size.max(LARGE_SAMPLE_SIZE))?;
        let blank_line_end = (passed > 0).then_some(line_end_at(text.peek(2)?));
        let (mut size, mut unclosed_end, mut start) = (FIRST_SAMPLE_SIZE, usize::MAX, Vec::new());
        loop {
            let wanted = size.min(unclosed_end);
            let start = if passed == 0 { text.peek(wanted)? } else { read_past(text, passed, wanted, &mut start)? };
            let blank = start.iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
            let sample = HeadSample { text: &start[blank..], is_all: start.len() < size };
            let dialect = checked(given.unwrap_or_else(|| delimiter::detect(sample, usual, quote, &mut index)), quote)?;
            // While the first record is unfinished, the delimiter is not certain. A large sample is taken at its word.
            let above = dialect.length_before(RecordContent::Data, start);
            let is_wide = [blank, above].iter().any(|&first| is_too_wide(&start[first..], dialect, max_columns));
            let sample = HeadSample { text: &start[above..], ..sample };
            if is_wide && (sample.is_all || size >= LARGE_SAMPLE_SIZE) {
                return Err(past_limit(format!(
                    "the first record has more than {max_columns} cells; --max-columns raises this limit"
                )));
            }
            let records = sample.index(dialect, &mut index);
            let is_enough = records > FOLLOWING_RECORDS || records > 0 && size >= LARGE_SAMPLE_SIZE;
            if sample.is_all || is_enough && !is_wide {
                let kept = records.min(1 + FOLLOWING_RECORDS);
                let end = if kept < index.records() {
                    above + index.record_span(sample.text, kept).start
                } else {
                    start.len()
                };
                let first_end = match above > 0 || records == 0 {
                    true => memchr::memchr2(b'\n', b'\r', &start[..above]).unwrap_or(0),
                    false => index.record_span(sample.text, 0).end,
                };
                return Ok(Self {
                    text: lossy_text(&start[..end]),
                    lines_above,
                    dialect,
                    delimiter_detected: given.is_none(),
                    line_end: blank_line_end.unwrap_or(line_end_at(&start[first_end..])),
                });
            }
            let mut extent = RecordExtent::Whole(0);
            if size == LARGE_SAMPLE_SIZE {
                let mut end = RecordEnd::new(dialect, max_record_size);
                text.show(passed + above, |piece| end.read(piece))?;
                extent = end.finish(true);
            }
            if let RecordExtent::Unclosed { kept, .. } = extent {
                unclosed_end = above + kept;
            } else if size == largest_size || extent == RecordExtent::TooLong {
                return Err(refusal(format!(
                    "the first record does not end within {max_record_size} bytes; look there for a quote that is \
                     never closed, or raise the limit with --max-record-size"
                )));
            }
            size = size.saturating_mul(2).min(largest_size);
        }
    }
}

/// The bytes and the number of the blank lines that start a text, unless there are few.
fn many_blank_lines(text: &mut Text, limit: usize) -> io::Result<(usize, u64)> {
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    if text.peek(FIRST_SAMPLE_SIZE)?.iter().take_while(|byte| is_break(byte)).count() < FIRST_SAMPLE_SIZE {
        return Ok((0, 0));
    }
    let (mut length, mut lines, mut last) = (0, 0, 0);
    text.show(0, |piece| {
        for &byte in piece.iter().take_while(|byte| is_break(byte)) {
            (length, lines, last) = (length + 1, lines + u64::from([last, byte] != *b"\r\n"), byte);
        }
        length > limit || !piece.iter().all(is_break)
    })?;
    if length > limit {
        return Err(past_limit(format!(
            "it starts with over {limit} bytes of blank lines; --max-record-size raises this limit"
        )));
    }
    Ok((length, lines))
}

/// As [`Text::peek`], after so many `passed` bytes.
fn read_past<'r>(text: &mut Text, passed: usize, length: usize, read: &'r mut Vec<u8>) -> io::Result<&'r [u8]> {
    read.clear();
    text.show(passed, |piece| {
        read.extend_from_slice(&piece[..piece.len().min(length - read.len())]);
        read.len() == length
    })?;
    Ok(read)
}

impl Input {
    /// The number of the header row, and the [`head`](Self::head) from there on. It is the first line that is not
    /// blank and, if it must be `filled`, no empty row.
    pub fn header(&self, filled: bool) -> Option<(u64, &str)> {
        let least = if filled && self.has_written_rows() { RecordContent::Data } else { RecordContent::EmptyRow };
        let (head, dialect) = (self.head.as_bytes(), self.dialect);
        let above = dialect.length_before(least, head);
        let line = record_starts(&head[..head.len().min(above + 1)], ScanOrigin::RecordStart, 0, dialect).count();
        (dialect.content(&head[above..]) >= least).then(|| (self.lines_above_head + line as u64, &self.head[above..]))
    }

    /// Whether a row of blank cells may count as a blank line. In a file of one column, it is a missing value.
    pub(crate) fn may_have_empty_rows(&self) -> bool {
        let Dialect { delimiter, quote } = self.dialect;
        let is_split = |text: &str| delimiters_of_record(text.as_bytes(), &[delimiter], quote).next().is_some();
        // A line of one cell may also be the title of a wider table.
        let is_mostly_split = |text| {
            let rows = records(text, self.dialect).filter(|cells| cells.iter().any(|cell| !strip(cell).is_empty()));
            rows.map(|cells| if cells.len() > 1 { 1 } else { -1 }).sum::<i64>() > 0
        };
        self.has_written_rows()
            && match self.header(true) {
                Some((_, text)) => is_split(text) || is_mostly_split(text),
                None => self.head.as_bytes().contains(&delimiter),
            }
    }

    /// Parquet and frames have no rows but those of their data, even if all cells are null.
    pub fn has_written_rows(&self) -> bool {
        matches!(self.format, Format::Csv | Format::Xlsx)
    }
}

/// Text from the start of a record on.
#[derive(Clone, Copy)]
pub struct HeadSample<'a> {
    pub text: &'a [u8],
    /// Whether the input ends where the sample does.
    pub is_all: bool,
}

impl HeadSample<'_> {
    /// Builds `index`, and says how many of its records are sure to be whole.
    pub fn index(self, dialect: Dialect, index: &mut Index) -> usize {
        index.build(self.text, dialect);
        index.records().saturating_sub(usize::from(!self.is_all))
    }
}

/// With U+FFFD for invalid bytes. Checking first is many times faster than a lossy conversion.
fn lossy_text(bytes: &[u8]) -> String {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned)
}

fn checked(delimiter: u8, quote: u8) -> io::Result<Dialect> {
    let usable = |byte: u8| byte.is_ascii() && !matches!(byte, b'\n' | b'\r');
    if usable(delimiter) && usable(quote) && delimiter != quote {
        return Ok(Dialect { delimiter, quote });
    }
    Err(refusal(format!(
        "the delimiter ({}) and the quote character ({}) must be two different ASCII characters, and no line end",
        delimiter.escape_ascii(),
        quote.escape_ascii()
    )))
}

fn line_end_at(text: &[u8]) -> &'static str {
    match text {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        _ => "\n",
    }
}
