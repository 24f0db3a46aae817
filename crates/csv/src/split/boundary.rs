//! Finds where records start without reading all the text before them.
//!
//! Under Python's rules, what a run of quotes does depends only on its length and the byte before it:
//!
//! - an even run changes nothing;
//! - an odd run after a delimiter or a line break opens quotes if they are closed, and closes them if they are open;
//! - any other odd run either closes quotes or is plain text, so what follows it is outside them.
//!
//! Most closing quotes are of the last kind, so a walk backwards soon knows the state for certain.

use memchr::{memchr, memchr2, memchr3, memrchr};

use crate::Dialect;

/// What is known of the first byte of a text.
#[derive(Clone, Copy, PartialEq)]
pub enum ScanOrigin {
    /// It starts a record, and so every answer is exact.
    RecordStart,
    /// Nothing, and so an answer is a guess.
    Unknown,
}

/// The offsets, `from` or later, that directly follow a record's line end.
///
/// More may follow `text`, so a CR as its last byte ends nothing yet.
pub fn record_starts(text: &[u8], origin: ScanOrigin, from: usize, dialect: Dialect) -> impl Iterator<Item = usize> {
    let from = from.saturating_sub(1);
    let first_break = memchr2(b'\n', b'\r', &text[from..]).map(|found| from + found);
    let mut inside = first_break.is_some_and(|at| is_quoted(text, origin, at, dialect));
    let mut at = first_break.unwrap_or(text.len());
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            at += if inside { memchr(dialect.quote, rest) } else { memchr3(dialect.quote, b'\n', b'\r', rest) }?;
            if text[at] == dialect.quote {
                let run = text[at..].iter().take_while(|&&byte| byte == dialect.quote).count();
                if run % 2 == 1 {
                    inside = !inside && ends_cell(text[at - 1], dialect);
                }
                at += run;
            } else {
                at += 1;
                if text[at - 1] == b'\n' || *text.get(at)? != b'\n' {
                    return Some(at);
                }
            }
        }
    })
}

/// The length of the whole records at the start of `text`, which starts with a record.
pub fn whole_records(text: &[u8], dialect: Dialect) -> usize {
    const USUAL_RECORD: usize = 2048;
    let last_start = |from| record_starts(text, ScanOrigin::RecordStart, from, dialect).last();
    text.len().checked_sub(USUAL_RECORD).and_then(last_start).or_else(|| last_start(0)).unwrap_or(0)
}

/// Whether the line break at `at` is inside quotes.
fn is_quoted(text: &[u8], origin: ScanOrigin, mut at: usize, dialect: Dialect) -> bool {
    let mut flipped = false;
    while let Some(last) = memrchr(dialect.quote, &text[..at]) {
        let run = text[..=last].iter().rev().take_while(|&&byte| byte == dialect.quote).count();
        at = last + 1 - run;
        if run % 2 == 0 {
            continue;
        }
        let starts_cell = if at == 0 { origin == ScanOrigin::RecordStart } else { ends_cell(text[at - 1], dialect) };
        if !starts_cell {
            break;
        }
        flipped = !flipped;
        // In well-formed text, a quote between the start of a cell and more text opens.
        if origin == ScanOrigin::Unknown && !ends_cell(text[last + 1], dialect) {
            break;
        }
    }
    flipped
}

fn ends_cell(byte: u8, dialect: Dialect) -> bool {
    byte == dialect.delimiter || byte == b'\n' || byte == b'\r'
}
