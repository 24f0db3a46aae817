//! The first records of a text, and what they say about its dialect.

use std::io;

use super::text::Text;
use super::{ReadOptions, delimiter, refusal};
use crate::index::Index;
use crate::source::Dialect;
use crate::split::is_too_wide;

/// How many records are wanted after the first non-blank one.
const FOLLOWING_RECORDS: usize = 100;

const FIRST_SAMPLE_SIZE: usize = 16 << 10;

/// Past this, only the first non-blank record is waited for.
const LARGE_SAMPLE_SIZE: usize = 1 << 20;

/// A CRLF and the byte after it, which shows that a record has ended.
const PAST_A_RECORD: usize = 3;

/// See [`Input`](super::Input) for the fields.
pub struct Head {
    pub text: String,
    pub dialect: Dialect,
    pub delimiter_detected: bool,
    pub line_end: &'static str,
}

impl Head {
    /// Of text that is not a table.
    pub fn of_document(text: &mut Text) -> io::Result<Self> {
        let text = mended(text.peek(FIRST_SAMPLE_SIZE)?);
        Ok(Self { text, dialect: Dialect::default(), delimiter_detected: false, line_end: "\n" })
    }

    /// Of delimited text, whose delimiter is detected unless it is `given`.
    pub fn of_records(text: &mut Text, given: Option<u8>, quote: u8, options: &ReadOptions) -> io::Result<Self> {
        let ReadOptions { usual_delimiters: usual, max_record_size, max_columns, .. } = *options;
        let largest_size = max_record_size.clamp(LARGE_SAMPLE_SIZE, Index::MAX_TEXT - PAST_A_RECORD) + PAST_A_RECORD;
        let mut index = Index::default();
        let mut size = FIRST_SAMPLE_SIZE;
        loop {
            let start = text.peek(size)?;
            let blank = start.iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
            let sample = Sample { text: &start[blank..], is_all: start.len() < size };
            let dialect = checked(given.unwrap_or_else(|| delimiter::detect(sample, usual, quote, &mut index)), quote)?;
            // While the first record is unfinished, the delimiter is not certain. A large sample is taken at its word.
            let is_wide = is_too_wide(sample.text, dialect, max_columns);
            if is_wide && (sample.is_all || size >= LARGE_SAMPLE_SIZE) {
                return Err(refusal(format!(
                    "the first record has more than {max_columns} cells; --max-columns raises this limit"
                )));
            }
            let records = sample.index(dialect, &mut index);
            let is_enough = records > FOLLOWING_RECORDS || records > 0 && size >= LARGE_SAMPLE_SIZE;
            if sample.is_all || is_enough && !is_wide {
                let kept = records.min(1 + FOLLOWING_RECORDS);
                let end = if kept < index.records() {
                    blank + index.record_span(sample.text, kept).start
                } else {
                    start.len()
                };
                let first_end = if blank > 0 || records == 0 { 0 } else { index.record_span(sample.text, 0).end };
                return Ok(Self {
                    text: mended(&start[..end]),
                    dialect,
                    delimiter_detected: given.is_none(),
                    line_end: line_end_at(&start[first_end..]),
                });
            }
            if size == largest_size {
                return Err(refusal(format!(
                    "the first record does not end within {max_record_size} bytes; look there for a quote that is \
                     never closed, or raise the limit with --max-record-size"
                )));
            }
            size = size.saturating_mul(2).min(largest_size);
        }
    }
}

/// Text from the first non-blank record on.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub text: &'a [u8],
    /// Whether the input ends where the sample does.
    pub is_all: bool,
}

impl Sample<'_> {
    /// Builds `index`, and says how many of its records are sure to be whole.
    pub fn index(self, dialect: Dialect, index: &mut Index) -> usize {
        index.build(self.text, dialect);
        index.records().saturating_sub(usize::from(!self.is_all))
    }
}

/// With U+FFFD for invalid bytes. Checking first is many times faster than mending what is sound.
fn mended(bytes: &[u8]) -> String {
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
