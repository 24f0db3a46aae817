//! The definition of the format: a state machine that takes a byte at a time. Tests hold the fast code to it.

use shardpath_scalar::text::strip;

use super::{Index, TextFeatures, Variant};
use crate::Dialect;

#[derive(Clone, Copy, PartialEq)]
enum ReferenceState {
    CellStart,
    Unquoted,
    Quoted,
    AfterClosingQuote,
}

/// All that an [`Index`] tells.
#[derive(Debug, Default, PartialEq)]
pub struct ExpectedIndex {
    separators: Vec<u32>,
    record_ends: Vec<u32>,
    blank_records: Vec<u32>,
    pub empty_rows: Vec<u32>,
    stray_quotes: Vec<u32>,
    summary: TextFeatures,
}

impl From<&Index> for ExpectedIndex {
    fn from(index: &Index) -> Self {
        Self {
            separators: index.bitmap().map_or_else(|| index.separators().to_vec(), |bitmap| picked(index, bitmap)),
            record_ends: index.record_ends().to_vec(),
            blank_records: index.blank_records().to_vec(),
            empty_rows: index.empty_rows().to_vec(),
            stray_quotes: index.stray_quotes().to_vec(),
            summary: index.summary,
        }
    }
}

/// The list of separators, if every way of picking them gives the same.
fn picked(index: &Index, bitmap: &super::Bitmap) -> Vec<u32> {
    let ends = index.record_ends();
    let all: Vec<u32> = (0..=ends[index.records()]).map(|place| bitmap.separator(place)).collect();
    let mut batch = [[0; 2]];
    for (record, ends) in ends.windows(2).enumerate() {
        let own = &all[ends[0] as usize..=ends[1] as usize];
        let last = own.len() - 1;
        for (start, end) in (0..last).flat_map(|cell| [(cell, cell + 1), (cell / 2, cell + 1), (cell, last)]) {
            assert_eq!(index.around(record, start..end), [own[start], own[end]]);
        }
        bitmap.pick(index.record_ends(), record, last as u32 / 2, &mut batch);
        assert_eq!(batch[0], own[last / 2..][..2]);
        assert_eq!(index.end_before(record + 1), own[last]);
    }
    all
}

#[derive(Debug, Default)]
#[cfg_attr(not(test), expect(dead_code, reason = "the tests of the splitter read the rest"))]
pub struct ReferenceRecord {
    pub start: usize,
    /// Without the line end.
    pub len: usize,
    pub line_breaks_before: u64,
    /// Empty for a blank record.
    pub cells: Vec<Vec<u8>>,
}

#[derive(Default)]
pub struct ReferenceReading {
    pub layout: ExpectedIndex,
    pub records: Vec<ReferenceRecord>,
    record: ReferenceRecord,
    cell: Vec<u8>,
    line_breaks: u64,
}

impl ReferenceReading {
    fn end_cell(&mut self, at: usize) {
        self.layout.separators.push(at as u32);
        self.record.cells.push(std::mem::take(&mut self.cell));
    }

    fn end_record(&mut self, at: usize) {
        self.end_cell(at);
        self.layout.record_ends.push(self.layout.separators.len() as u32 - 1);
        if self.record.len == 0 {
            self.layout.blank_records.push(self.records.len() as u32);
            self.record.cells.clear();
        }
        let next =
            ReferenceRecord { start: at + 1, line_breaks_before: self.line_breaks, ..ReferenceRecord::default() };
        self.records.push(std::mem::replace(&mut self.record, next));
    }

    fn note_text_after_closing_quote(&mut self) {
        let record = self.records.len() as u32;
        let spans_lines = self.cell.contains(&b'\n') || self.cell.contains(&b'\r');
        if spans_lines && !self.layout.stray_quotes.contains(&record) {
            self.layout.stray_quotes.push(record);
        }
    }
}

pub fn read(text: &[u8], Dialect { delimiter, quote }: Dialect) -> ReferenceReading {
    let mut reading = ReferenceReading::default();
    reading.layout.separators.push(u32::MAX);
    reading.layout.record_ends.push(0);
    let mut summary =
        TextFeatures { non_ascii: !text.is_ascii(), quotes: text.contains(&quote), ..TextFeatures::default() };
    summary.returns = text.contains(&b'\r');
    let mut state = ReferenceState::CellStart;
    for (at, &byte) in text.iter().enumerate() {
        let starts_crlf = text[at..].starts_with(b"\r\n");
        let breaks_line = matches!(byte, b'\n' | b'\r') && !starts_crlf;
        reading.line_breaks += u64::from(breaks_line);
        state = match state {
            ReferenceState::Quoted if byte == quote => ReferenceState::AfterClosingQuote,
            ReferenceState::Quoted => {
                summary.quoted_line_breaks += u32::from(breaks_line);
                reading.cell.push(byte);
                ReferenceState::Quoted
            }
            _ if starts_crlf => continue,
            _ if breaks_line => {
                reading.end_record(at);
                state = ReferenceState::CellStart;
                continue;
            }
            _ if byte == delimiter => {
                reading.end_cell(at);
                ReferenceState::CellStart
            }
            ReferenceState::CellStart if byte == quote => ReferenceState::Quoted,
            ReferenceState::AfterClosingQuote => {
                summary.irregular_quoting = true;
                if byte != quote {
                    reading.note_text_after_closing_quote();
                }
                reading.cell.push(byte);
                if byte == quote { ReferenceState::Quoted } else { ReferenceState::Unquoted }
            }
            ReferenceState::CellStart | ReferenceState::Unquoted => {
                reading.cell.push(byte);
                ReferenceState::Unquoted
            }
        };
        reading.record.len += 1;
    }
    summary.invalid_utf8 = str::from_utf8(text).is_err();
    summary.unclosed_quote = state == ReferenceState::Quoted;
    summary.missing_line_end = reading.record.len > 0;
    if summary.missing_line_end {
        reading.end_record(text.len());
    }
    let is_blank = |cell: &Vec<u8>| str::from_utf8(cell).is_ok_and(|cell| strip(cell).is_empty());
    let closed = reading.records[..reading.records.len() - usize::from(summary.unclosed_quote)].iter().zip(0..);
    let empty = closed.filter(|(record, _)| record.len > 0 && record.cells.iter().all(is_blank));
    reading.layout.empty_rows = empty.map(|(_, number)| number).collect();
    reading.layout.summary = summary;
    reading
}

/// Panics unless the index agrees with the definition, with every instruction set of this machine.
pub fn check(index: &mut Index, text: &[u8], dialect: Dialect) {
    let expected = read(text, dialect).layout;
    for variant in Variant::all() {
        index.seek_empty_rows(true);
        index.build_as(variant, text, dialect);
        assert_eq!(ExpectedIndex::from(&*index), expected, "{} on {}", variant.name, text.escape_ascii());
        check_bare_cells(index, &expected, text, dialect.quote);
    }
}

fn check_bare_cells(index: &Index, layout: &ExpectedIndex, text: &[u8], quote: u8) {
    for ends in layout.record_ends.windows(2) {
        let own = &layout.separators[ends[0] as usize..=ends[1] as usize];
        for (column, pair) in own.windows(2).enumerate() {
            let cell = &text[pair[0].wrapping_add(1) as usize..pair[1] as usize];
            let has_plain_ends = cell.first().into_iter().chain(cell.last()).all(|byte| (0x21..0x80).contains(byte));
            let is_bare = has_plain_ends && cell.first() != Some(&quote);
            assert!(is_bare || !index.is_bare(column, column + 2 == own.len()), "{}", text.escape_ascii());
        }
    }
}
