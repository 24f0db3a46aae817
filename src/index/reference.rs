//! The definition of the format: a state machine that takes a byte at a time. Tests hold the fast code to it.

use fearless_simd::{Level, Simd};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Index, Summary};
use crate::source::Dialect;

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Unquoted,
    Quoted,
    AfterClosingQuote,
}

/// All that an [`Index`] tells.
#[derive(Debug, Default, PartialEq)]
pub struct Layout {
    separators: Vec<u32>,
    record_ends: Vec<u32>,
    blank_records: Vec<u32>,
    stray_quotes: Vec<u32>,
    summary: Summary,
}

impl From<&Index> for Layout {
    fn from(index: &Index) -> Self {
        Self {
            separators: index.separators().to_vec(),
            record_ends: index.record_ends().to_vec(),
            blank_records: index.blank_records().to_vec(),
            stray_quotes: index.stray_quotes().to_vec(),
            summary: index.summary,
        }
    }
}

#[derive(Debug, Default)]
pub struct Record {
    pub start: usize,
    /// Without the line end.
    pub len: usize,
    pub line_breaks_before: u64,
    /// Empty for a blank record.
    pub cells: Vec<Vec<u8>>,
}

#[derive(Default)]
pub struct Reading {
    pub layout: Layout,
    pub records: Vec<Record>,
    record: Record,
    cell: Vec<u8>,
    line_breaks: u64,
}

impl Reading {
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
        let next = Record { start: at + 1, line_breaks_before: self.line_breaks, ..Record::default() };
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

pub fn read(text: &[u8], Dialect { delimiter, quote }: Dialect) -> Reading {
    let mut reading = Reading::default();
    reading.layout.separators.push(u32::MAX);
    reading.layout.record_ends.push(0);
    let mut summary = Summary { non_ascii: !text.is_ascii(), quotes: text.contains(&quote), ..Summary::default() };
    summary.returns = text.contains(&b'\r');
    let is_padded = |cell: &[u8]| cell.first().into_iter().chain(cell.last()).any(|byte| !(0x21..0x80).contains(byte));
    summary.cells_need_work =
        summary.quotes || text.split(|&byte| [delimiter, b'\r', b'\n'].contains(&byte)).any(is_padded);
    let mut state = State::CellStart;
    for (at, &byte) in text.iter().enumerate() {
        let starts_crlf = text[at..].starts_with(b"\r\n");
        let breaks_line = matches!(byte, b'\n' | b'\r') && !starts_crlf;
        reading.line_breaks += u64::from(breaks_line);
        state = match state {
            State::Quoted if byte == quote => State::AfterClosingQuote,
            State::Quoted => {
                summary.quoted_line_breaks += u32::from(breaks_line);
                reading.cell.push(byte);
                State::Quoted
            }
            _ if starts_crlf => continue,
            _ if breaks_line => {
                reading.end_record(at);
                state = State::CellStart;
                continue;
            }
            _ if byte == delimiter => {
                reading.end_cell(at);
                State::CellStart
            }
            State::CellStart if byte == quote => State::Quoted,
            State::AfterClosingQuote => {
                summary.irregular_quoting = true;
                if byte != quote {
                    reading.note_text_after_closing_quote();
                }
                reading.cell.push(byte);
                if byte == quote { State::Quoted } else { State::Unquoted }
            }
            State::CellStart | State::Unquoted => {
                reading.cell.push(byte);
                State::Unquoted
            }
        };
        reading.record.len += 1;
    }
    summary.invalid_utf8 = str::from_utf8(text).is_err();
    summary.unclosed_quote = state == State::Quoted;
    summary.missing_line_end = reading.record.len > 0;
    if summary.missing_line_end {
        reading.end_record(text.len());
    }
    reading.layout.summary = summary;
    reading
}

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(best.as_avx2().map(Simd::level));
        levels.extend(best.as_sse4_2().map(Simd::level));
    }
    levels.push(Level::baseline());
    levels
}

/// Panics unless the index agrees with the definition, with every instruction set of this machine.
pub fn check(index: &mut Index, text: &[u8], dialect: Dialect) {
    let expected = read(text, dialect).layout;
    for level in levels() {
        index.build_at(level, text, dialect);
        assert_eq!(Layout::from(&*index), expected, "{level:?} on {}", text.escape_ascii());
    }
}

/// Runs of the characters that matter, in texts that range from all structure to mostly words.
pub fn awkward_text(max_pieces: usize) -> impl Strategy<Value = String> {
    const PIECES: [&str; 16] = [
        ",",
        "\n",
        "a",
        "\"",
        "\r\n",
        "\r",
        "\"\"",
        "é",
        ",\"",
        "\",",
        "\"\n",
        "\0",
        ",\"b\",",
        "some words",
        ",,,,,,,,,,,,,,,,,,,,,,,,",
        "a cell that is long enough to fill a whole block of sixty-four bytes",
    ];
    (2..=PIECES.len())
        .prop_flat_map(move |kinds| prop::collection::vec(prop::sample::select(&PIECES[..kinds]), 0..max_pieces))
        .prop_map(|pieces| pieces.concat())
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
