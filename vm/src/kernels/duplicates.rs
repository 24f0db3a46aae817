//! Finding keys that came before.

use shardpath_scalar::number;
use smallvec::SmallVec;

use super::values::combine_texts;
use crate::keys::{ByNumber, KeyNumber};
use crate::lift::{KernelCall, Rest, Verbatim};
use crate::line::EditedLine;
use crate::{Column, Context, List, Mask, Value};

/// How often a key has been seen. Several calls on one line count once.
#[derive(Default)]
pub(crate) struct Occurrences {
    lines: i64,
    latest_line: i64,
}

kernel! {
    /// Whether the key came before.
    pub fn is_repeat(key: KeyNumber, seen: &mut ByNumber<bool>) -> bool {
        std::mem::replace(seen.entry(key), true)
    }

    /// How many earlier lines had the key.
    pub fn count_earlier(key: KeyNumber, line_number: i64, seen: &mut ByNumber<Occurrences>) -> i64 {
        let sightings = seen.entry(key);
        sightings.lines += i64::from(sightings.lines == 0 || sightings.latest_line != line_number);
        sightings.latest_line = line_number;
        sightings.lines - 1
    }

    /// Notes that this line has the key. If they are `wanted` it gives all such lines, or none if this is the first.
    pub fn lines_of_key(key: KeyNumber, line_number: i64, wanted: bool, seen: &mut ByNumber<SmallVec<[i64; 2]>>) -> Option<List> {
        let lines = seen.entry(key);
        if lines.last() != Some(&line_number) {
            lines.push(line_number);
        }
        wanted.then(|| lines.iter().copied().filter(|_| lines.len() > 1).collect())
    }

    /// One key for several values.
    #[fast_path(keys_of_texts)]
    pub fn key_of_values(context: &Context<'a>, parts: Rest<'_, 'a>) -> Verbatim<&'a str> {
        compound_key(parts.iter(), context)
    }

    /// One key for all cells of the line, untrimmed.
    pub fn key_of_line(line: EditedLine<'_, 'a>, context: &Context<'a>) -> Verbatim<&'a str> {
        compound_key(line.texts().map(Value::from), context)
    }
}

/// The length of a shorter part is one character.
const LONG_PART: usize = 0x7F;

/// Makes the [`compound_key`] of the rows where that is short, and gives the other rows.
fn keys_of_texts<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let arena = &call.context.scratch.arena;
    combine_texts(rows, call, out, |lanes, row| {
        let length: usize = lanes.iter().map(|lane| lane.get(row).len() + 1).sum();
        let mut key = arena.joiner(Some(length).filter(|&length| length <= LONG_PART)?)?;
        for part in lanes.iter().map(|lane| *lane.get(row)) {
            key.push(part);
            key.push_ascii(part.len() as u8);
        }
        Some(key.finish())
    })
}

/// Each part is followed by its length, so that `ab`,`c` differs from `a`,`bc`.
#[inline(always)]
fn compound_key<'a>(parts: impl Iterator<Item = Value<'a>>, context: &Context<'a>) -> Verbatim<&'a str> {
    Verbatim(context.write(|key| {
        for part in parts {
            let start = key.len();
            part.write(key);
            match key.len() - start {
                length @ ..LONG_PART => key.push(char::from(length as u8)),
                length => {
                    key.push('\x7F');
                    number::write_int(length as i64, key);
                    key.push('\x7F');
                }
            }
        }
    }))
}
