//! A run of whole records, indexed and checked.

use std::borrow::Cow;
use std::ops::{Add, Range};

use serde::{Deserialize, Serialize};

use super::error::RecordFault;
use super::{DEFAULT_SHARD_SIZE, SplitSettings, width};
use crate::index::{Index, RecordContent};
use crate::{BatchRows, Dialect};

/// How far a text may be longer than two shards, and still be indexed before its cells are counted.
const INDEXED_UNSEEN: usize = 1 << 20;

/// What comes before a shard.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// Records, blank ones included.
    pub line: u64,
    /// Records that are not blank.
    pub non_blank: u64,
    /// Those of them that have only blank cells, if such are sought.
    pub empty_rows: u64,
    /// Line breaks, those inside quotes included.
    pub text_line: u64,
    /// Bytes of the source.
    pub byte: u64,
}

impl Add for Position {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self {
            line: self.line + more.line,
            non_blank: self.non_blank + more.non_blank,
            empty_rows: self.empty_rows + more.empty_rows,
            text_line: self.text_line + more.text_line,
            byte: self.byte + more.byte,
        }
    }
}

/// A run of whole records. A worker keeps one and has it refilled. Only its number is reliable before it is confirmed.
#[derive(Debug, Default)]
pub struct Shard<'s> {
    pub(super) number: u64,
    pub(super) position: Position,
    pub(super) ending: Ending,
    /// The part of a stored text that the content is, if that was guessed and may be right.
    pub(super) guess: Option<Range<usize>>,
    /// What it holds in place of text, if the source is a data frame.
    pub(super) rows: Option<BatchRows>,
    bytes: Cow<'s, [u8]>,
    /// Those of `bytes` that are its records, and valid UTF-8.
    checked: Range<usize>,
    /// How many bytes of the source those stand for.
    pub(super) covered: usize,
    /// It changes whenever the records do.
    version: u64,
    index: Index,
}

/// What comes after a shard.
#[derive(Debug, Default)]
pub(super) struct Ending {
    /// What the shard holds, and what the rest of the text does, as far as it holds no more than that.
    pub contents: (RecordContent, RecordContent),
    pub is_final: bool,
    pub fault: Option<RecordFault>,
}

impl From<RecordFault> for Ending {
    fn from(fault: RecordFault) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }
}

impl<'s> Shard<'s> {
    /// Those of the records of `text` that come before the first faulty one.
    pub fn of_text(
        text: &'s [u8],
        dialect: Dialect,
        seeks_empty_rows: bool,
        lossy: bool,
        [record_limit, column_limit]: [usize; 2],
    ) -> Self {
        let (mut shard, settings) = (Self::default(), SplitSettings::new(dialect, DEFAULT_SHARD_SIZE, record_limit, 1));
        let settings = SplitSettings { column_limit, lossy, seeks_empty_rows, ..settings };
        shard.load(text.into(), 0..text.len(), Ending::default(), &settings);
        shard
    }

    /// Its place among the shards, from 0.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Its records, with their line ends. There are none if an earlier record covers the shard's range.
    #[inline]
    pub fn text(&self) -> &str {
        // SAFETY: `checked` is empty unless `load` found those bytes to be valid UTF-8, or made them so. They are a copy
        // or borrowed, so no other process can change them.
        unsafe { str::from_utf8_unchecked(&self.bytes[self.checked.clone()]) }
    }

    /// A number that changes whenever its text does.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The index of its text.
    #[inline]
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// How many records it has, blank ones included.
    pub fn records(&self) -> usize {
        self.rows().map_or(self.index.records(), |batch| batch.rows.len())
    }

    /// Its rows, if it is of a table in batches.
    pub fn rows(&self) -> Option<&BatchRows> {
        self.rows.as_ref()
    }

    /// What comes before it.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Whether it holds the input's last non-blank record.
    pub fn holds_last_data(&self) -> bool {
        self.ending.contents.0 > RecordContent::Blank && self.ending.contents.1 == RecordContent::Blank
    }

    /// Whether it holds the input's last record that is neither blank nor an [empty row](Index::empty_rows).
    pub fn holds_last_filled(&self) -> bool {
        match self.index.seeks_empty_rows() {
            true => self.ending.contents.0 == RecordContent::Data && self.ending.contents.1 < RecordContent::Data,
            false => self.holds_last_data(),
        }
    }

    /// Whether it holds the input's last record, blank or not.
    pub fn is_final(&self) -> bool {
        self.ending.is_final
    }

    /// Where the next shard starts.
    pub fn position_after(&self) -> Position {
        let records = self.records() as u64;
        self.position
            + Position {
                line: records,
                non_blank: records - self.index.blank_records().len() as u64,
                empty_rows: self.index.empty_rows().len() as u64,
                text_line: if self.rows.is_some() { records } else { self.index.line_breaks() as u64 },
                byte: self.covered as u64,
            }
    }

    /// Drops its records, and has the next ones indexed as would have suited what was read of these.
    pub fn adapt_index(&mut self) {
        self.checked = 0..0;
        self.index.adapt();
    }

    /// Leaves the shard without records, and returns the bytes that it had.
    pub(super) fn empty(&mut self) -> Cow<'s, [u8]> {
        (self.checked, self.covered, self.version) = (0..0, 0, self.version + 1);
        (self.guess, self.rows) = (None, None);
        self.ending = Ending::default();
        self.index.clear();
        std::mem::take(&mut self.bytes)
    }

    /// Indexes and checks a `part` of `all` these bytes, and keeps the records before the first faulty one. Returns
    /// whether the part ends outside quotes.
    pub(super) fn load(
        &mut self,
        all: Cow<'s, [u8]>,
        part: Range<usize>,
        ending: Ending,
        settings: &SplitSettings,
    ) -> bool {
        let bytes = &all[part.clone()];
        self.empty();
        self.ending = ending;
        self.index.seek_empty_rows(settings.seeks_empty_rows);
        let mut sound = bytes.len();
        if let Some((record_start, fault)) = fault_before_indexing(bytes, settings) {
            (sound, self.ending) = (record_start, fault.into());
        }
        self.index.build(&bytes[..sound], settings.dialect);
        let ends_outside_quotes = !self.index.has_unclosed_quote();
        if let Some((record_start, fault)) = first_fault(&bytes[..sound], &self.index, settings) {
            sound = record_start;
            self.ending = fault.into();
            self.index.build(&bytes[..sound], settings.dialect);
        }
        (self.bytes, self.checked, self.covered) = match settings.lossy && !self.index.is_utf8() {
            false => (all, part.start..part.start + sound, sound),
            true => {
                let Some(lossy_text) = self.index.build_lossy(&bytes[..sound], settings.dialect) else {
                    self.empty();
                    self.ending = RecordFault::RecordTooLong.into();
                    return ends_outside_quotes;
                };
                let length = lossy_text.len();
                (Cow::Owned(lossy_text.into_bytes()), 0..length, sound)
            }
        };
        ends_outside_quotes
    }
}

/// Where the first record starts that has too many cells, if one is long enough to make the index large.
fn fault_before_indexing(text: &[u8], settings: &SplitSettings) -> Option<(usize, RecordFault)> {
    let is_long = text.len().saturating_sub(INDEXED_UNSEEN) / 2 > settings.shard_size;
    let record = is_long.then(|| width::first_too_wide(text, settings.dialect, settings.column_limit))??;
    let length = record.len() - text[record.clone()].iter().rev().take_while(|byte| b"\n\r".contains(byte)).count();
    Some((
        record.start,
        if length > settings.record_limit { RecordFault::RecordTooLong } else { RecordFault::TooManyCells },
    ))
}

/// Where the first record starts that is too long, too wide or not UTF-8. Length comes first, as the rest may be unread.
fn first_fault(text: &[u8], index: &Index, settings: &SplitSettings) -> Option<(usize, RecordFault)> {
    let SplitSettings { dialect, record_limit, column_limit, lossy, .. } = *settings;
    let invalid_at = if index.is_utf8() || lossy { None } else { first_invalid_byte(text) };
    if invalid_at.is_none() && text.len() <= record_limit && !width::has_too_wide(index, column_limit) {
        return None;
    }
    (0..index.records()).map(|record| index.record_span(text, record)).find_map(|span| {
        if span.len() > record_limit {
            return Some((span.start, RecordFault::RecordTooLong));
        }
        if width::is_too_wide(&text[span.clone()], dialect, column_limit) {
            return Some((span.start, RecordFault::TooManyCells));
        }
        let invalid_at = invalid_at.filter(|&at| at < span.end)?;
        let line_breaks_into_record = count_line_breaks(&text[span.start..invalid_at]);
        Some((span.start, RecordFault::InvalidUtf8 { line_breaks_into_record }))
    })
}

fn first_invalid_byte(text: &[u8]) -> Option<usize> {
    str::from_utf8(text).err().map(|error| error.valid_up_to())
}

fn count_line_breaks(text: &[u8]) -> u64 {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n")).count() as u64
}
