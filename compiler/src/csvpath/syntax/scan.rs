//! The scan part: which lines a csvpath reads.

use std::ops::RangeInclusive;

use super::mistake;
use crate::cursor::SourceCursor;
use crate::diagnostic::Diagnostic;

const FORMS: &str =
    "lines count from 0: `*` is all of them, `1*` all from line 1, `2-5` a range, and `1+4` lines 1 and 4";

/// Reads from just after the `[` through the `]`. The ranges are sorted and merged.
pub(super) fn parse(cursor: &mut SourceCursor) -> Result<Vec<RangeInclusive<u64>>, Diagnostic> {
    let mut ranges = Vec::new();
    if !eat(cursor, "*") {
        let mut line = number(cursor)?;
        loop {
            ranges.push(line..=line);
            if eat(cursor, "-") {
                let from = std::mem::replace(&mut line, number(cursor)?);
                ranges.push(from.min(line)..=from.max(line));
            } else if eat(cursor, "+") {
                line = number(cursor)?;
            } else if eat(cursor, "*") {
                break;
            } else if eat(cursor, "]") {
                return Ok(merged(ranges));
            } else {
                return Err(mistake("expected `+`, `-`, `*` or `]` after a line number", cursor.here()).help(FORMS));
            }
        }
    }
    if !eat(cursor, "]") {
        return Err(mistake("nothing may follow the `*` of a scan", cursor.here()).help(FORMS));
    }
    let highest = ranges.iter().map(|range| *range.end()).max().unwrap_or(0);
    ranges.push(highest..=u64::MAX);
    Ok(merged(ranges))
}

fn eat(cursor: &mut SourceCursor, sign: &str) -> bool {
    cursor.skip_space();
    cursor.eat(sign)
}

fn number(cursor: &mut SourceCursor) -> Result<u64, Diagnostic> {
    cursor.skip_space();
    let start = cursor.at();
    let digits = cursor.take_while(|c| c.is_ascii_digit());
    if digits.is_empty() {
        return Err(mistake("expected a line number in the scan part", cursor.here()).help(FORMS));
    }
    digits.parse().map_err(|_| {
        mistake("this line number is too large", start..cursor.at()).help("to scan to the end, use `*`, as in `1*`")
    })
}

fn merged(mut ranges: Vec<RangeInclusive<u64>>) -> Vec<RangeInclusive<u64>> {
    ranges.sort_by_key(|range| *range.start());
    ranges.dedup_by(|next, kept| {
        let touches = *next.start() <= kept.end().saturating_add(1);
        if touches {
            *kept = *kept.start()..=*kept.end().max(next.end());
        }
        touches
    });
    ranges
}
