//! Dropping the last lines of a text.
//!
//! A footer is found from the end. So that costs the same for any size of file, and nothing that a footer holds, such
//! as a quote that is never closed, can take lines of data with it.

use std::io::{self, Read};
use std::ops::Range;

use memchr::{memchr, memrchr, memrchr2};
use shardpath_csv::Dialect;
use shardpath_csv::index::RecordContent;
use shardpath_csv::split::{ScanOrigin, record_starts};
use shardpath_storage::{ByteStream, past_limit, refusal};

use super::Format;
use super::text::Text;

/// How far before a line break the quote that encloses it is looked for.
const LOOK_BACK: usize = 256 << 10;
/// What a stream holds back before its last lines so far, which later ones may turn out to continue.
const MARGIN: usize = 2 * LOOK_BACK;
/// How much of the end of a file is read at first. Each read may be a request over a network.
const FIRST_TAIL: u64 = 128 << 10;
/// The least that is read from a stream at a time.
const CHUNK_SIZE: usize = 1 << 20;

/// The last lines of a text that are not blank, and the blank ones among and after them.
#[derive(Clone, Copy)]
pub(crate) struct Footer {
    lines: u64,
    dialect: Dialect,
}

/// The end of a text.
#[derive(Clone, Copy)]
struct Tail<'t> {
    bytes: &'t [u8],
    is_whole: bool,
}

/// The answer depends on what stands before a [`Tail`].
struct TooShort;

impl Footer {
    pub(crate) fn new(lines: u64, format: Format, dialect: Dialect) -> Self {
        Self { lines, dialect: if format.is_table() { dialect } else { Dialect::JSON_LINES } }
    }

    /// Where it starts in a part of a file. Only as much of the end is `read` as that takes.
    pub(crate) fn start_of<B: AsRef<[u8]>, E>(
        self,
        text: Range<u64>,
        read: impl Fn(Range<u64>) -> Result<B, E>,
    ) -> Result<u64, E> {
        let mut length = 0;
        loop {
            let from = text.end.saturating_sub(length).max(text.start);
            if let Some(start) = self.start_in(read(from..text.end)?.as_ref(), from == text.start) {
                return Ok(from + start as u64);
            }
            length = length.saturating_mul(4).max(FIRST_TAIL);
        }
    }

    /// Where it starts in the `tail` of a text, which `is_whole` if nothing stands before it. None if it takes more of
    /// the text to tell.
    fn start_in(self, tail: &[u8], is_whole: bool) -> Option<usize> {
        let (tail, mut start, mut left) = (Tail { bytes: tail, is_whole }, tail.len(), self.lines);
        while left > 0 && (start > 0 || !is_whole) {
            let line = &tail.bytes[..start];
            let end = line.strip_suffix(b"\n").unwrap_or(line);
            let end = end.strip_suffix(b"\r").unwrap_or(end).len();
            start = self.record_start(tail, end).ok()?;
            left -= u64::from(!self.is_blank(&tail.bytes[start..end]));
        }
        Some(start)
    }

    /// Drops it. A stream may hold back about `size_limit` bytes for that.
    pub(super) fn drop_from(self, text: &mut Text, size_limit: usize) -> io::Result<()> {
        if let Some(whole) = text.whole() {
            let start =
                self.start_of(0..whole.len() as u64, |part| whole.read(part.start as usize..part.end as usize))?;
            text.truncate(start as usize);
            return Ok(());
        }
        text.cut_short(|stream| {
            let stream = Some(stream);
            Box::new(WithoutFooter { stream, footer: self, size_limit, held: Vec::new(), given: 0, free: 0 })
        })
    }

    /// Where the record starts that ends at `end`.
    fn record_start(self, tail: Tail, mut end: usize) -> Result<usize, TooShort> {
        loop {
            let start = match memrchr2(b'\n', b'\r', &tail.bytes[..end]) {
                Some(line_break) => line_break + 1,
                None if tail.is_whole => return Ok(0),
                None => return Err(TooShort),
            };
            match self.opening_quote(tail, start, end)? {
                Some(quote) => end = quote,
                None => return Ok(start),
            }
        }
    }

    /// The opening quote of the cell that runs on into the line at `start` and closes before `end`, if there is one.
    fn opening_quote(self, tail: Tail, start: usize, end: usize) -> Result<Option<usize>, TooShort> {
        if !self.may_close_cell(&tail.bytes[start..end]) {
            return Ok(None);
        }
        let (from, origin) = match start.checked_sub(LOOK_BACK) {
            Some(from) => (from, ScanOrigin::Unknown),
            None if tail.is_whole => (0, ScanOrigin::RecordStart),
            None => return Err(TooShort),
        };
        let mut before = &tail.bytes[from..start];
        if record_starts(&tail.bytes[from..end], origin, before.len(), self.dialect).next() == Some(before.len()) {
            return Ok(None);
        }
        while let Some(last) = memrchr(self.dialect.quote, before) {
            let run = self.run_of_quotes(before[..=last].iter().rev());
            before = &before[..last + 1 - run];
            if run % 2 == 1 {
                return Ok(Some(from + before.len()));
            }
        }
        Ok(None)
    }

    /// Whether the first quote of a line that is not doubled stands at the end of a cell.
    fn may_close_cell(self, mut line: &[u8]) -> bool {
        while let Some(first) = memchr(self.dialect.quote, line) {
            let run = self.run_of_quotes(line[first..].iter());
            line = &line[first + run..];
            if run % 2 == 1 {
                return line.first().is_none_or(|&next| next == self.dialect.delimiter);
            }
        }
        false
    }

    fn run_of_quotes<'b>(self, bytes: impl Iterator<Item = &'b u8>) -> usize {
        bytes.take_while(|&&byte| byte == self.dialect.quote).count()
    }

    fn is_blank(self, record: &[u8]) -> bool {
        self.dialect.content(record) != RecordContent::Data
    }
}

struct WithoutFooter {
    /// None once it has ended.
    stream: Option<ByteStream>,
    footer: Footer,
    size_limit: usize,
    held: Vec<u8>,
    /// How much of `held` has been read, and how much is sure to be no part of the footer.
    given: usize,
    free: usize,
}

impl WithoutFooter {
    fn read_ahead(&mut self, mut stream: ByteStream) -> io::Result<()> {
        let is_whole = self.given == 0;
        self.held.drain(..self.given);
        (self.given, self.free) = (0, 0);
        while self.free == 0 {
            if self.held.len() > self.size_limit.saturating_add(MARGIN + CHUNK_SIZE) {
                return Err(past_limit(format!(
                    "a record, or the footer with the blank lines after it, is longer than {} bytes; \
                     --max-record-size raises this limit",
                    self.size_limit
                )));
            }
            let wanted = self.held.len().max(CHUNK_SIZE);
            let has_ended = stream.by_ref().take(wanted as u64).read_to_end(&mut self.held)? < wanted;
            if has_ended {
                let too_long = || refusal("the footer has a record that spans too many lines to be found in a stream");
                self.free = self.footer.start_in(&self.held, is_whole).ok_or_else(too_long)?;
                return Ok(());
            }
            // The unfinished line may yet be a blank one.
            let whole_lines = &self.held[..memrchr2(b'\n', b'\r', &self.held).unwrap_or(0)];
            self.free = self.footer.start_in(whole_lines, is_whole).unwrap_or(0).saturating_sub(MARGIN);
        }
        self.stream = Some(stream);
        Ok(())
    }
}

impl Read for WithoutFooter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(stream) = self.stream.take_if(|_| self.given == self.free) {
            self.read_ahead(stream)?;
        }
        let length = (&self.held[self.given..self.free]).read(buffer)?;
        self.given += length;
        Ok(length)
    }
}
