//! Votes on the plain rows of a lane of text, for `#[fast_path]`. Each function gives the rows that it leaves.

use shardpath_scalar::number::BlockRead;
use shardpath_scalar::text;
use shardpath_scalar::window::{self, BLOCK};

use super::convert::{by_blocks, sample};
use crate::lift::{KernelCall, Scalar, drive};
use crate::{BATCH_ROWS, Column, Mask, Rows, Value};

/// Lengths in bytes, with a bit for each. The last bit stands for all that are longer too.
#[derive(Clone, Copy)]
pub(crate) struct LengthSet(u64);

impl LengthSet {
    const LAST: i64 = u64::BITS as i64 - 1;
    const ALL: Self = Self(u64::MAX);

    /// Some or all of those from `least` to `most`.
    pub(crate) fn within(least: i64, most: i64) -> Self {
        let from = |length: i64| if length > Self::LAST { 0 } else { u64::MAX << length.max(0) };
        Self(from(least) & if most == i64::MAX { u64::MAX } else { !from(most.min(Self::LAST - 1) + 1) })
    }

    /// Those of them at which no text of the column is none-like.
    pub(crate) fn present_in(self, column: &Column) -> Self {
        Self(if column.is_stripped { self.0 & !text::NONE_LIKE_LENGTHS } else { 0 })
    }

    /// Votes on the texts of these lengths, and so spares the cache a look at them.
    pub(crate) fn vote<'a>(self, vote: bool, column: &Column<'a>, rows: &Mask, out: &mut Column<'a>) -> Mask {
        if self.0 == 0 {
            return *rows;
        }
        vote_by_blocks(vote, column, rows, out, |cells| window::have_lengths(cells, self.0))
    }
}

/// Votes on the rows for whose text `settles` gives a bit.
#[inline(always)]
fn vote_by_blocks<'a>(
    vote: bool,
    column: &Column<'a>,
    rows: &Mask,
    out: &mut Column<'a>,
    mut settles: impl FnMut(&[&'a str; BLOCK]) -> u64,
) -> Mask {
    let read = by_blocks(column, rows, &mut [(); BATCH_ROWS], |wanted, cells, _| BlockRead {
        done: sample(wanted, cells).map_or(0, |_| settles(cells)),
        two_way: 0,
    });
    let left = *rows & !read.done;
    out.set_truths(Rows::Many(rows), &if vote { *rows & !left } else { Mask::NONE });
    left
}

/// Votes where the first operand is a stored number, or too long or too short to be none-like.
pub(crate) fn where_present<'a, const VOTE: bool>(
    rows: &Mask,
    call: &mut KernelCall<'_, 'a>,
    out: &mut Column<'a>,
) -> Mask {
    let column = call.operands.get(0);
    if let Some(numbers) = column.numbers() {
        out.set_truths(Rows::Many(rows), &if VOTE { *rows & !numbers.odd } else { Mask::NONE });
        return *rows & numbers.odd;
    }
    LengthSet::ALL.present_in(column).vote(VOTE, column, rows, out)
}

/// Compares each text, or else only its start, with one short text, which is taken apart once. Both are trimmed.
pub(crate) fn same_as_short<'a, const WHOLE: bool>(
    rows: &Mask,
    call: &mut KernelCall<'_, 'a>,
    out: &mut Column<'a>,
) -> Mask {
    let (column, other) = (call.operands.get(0), call.operands.get(1).uniform_value());
    let other = other.as_ref().and_then(|other| Some(text::strip(other.as_text()?).as_bytes()));
    let Some(other) = other.filter(|other| WHOLE || !other.is_empty()) else { return *rows };
    let texts = <&str>::lane(column).and_then(|lane| column.blocks(lane));
    let Some((texts, wanted)) = texts.zip(window::words_with_length(other)) else { return *rows };
    let is_stripped = column.is_stripped;
    drive(
        Rows::Many(&(*rows & !column.odd)),
        &Mask::NONE,
        out,
        #[inline(always)]
        |row, _| {
            let text = if is_stripped { texts.get(row) } else { text::strip(texts.get(row)) }.as_bytes();
            let words = window::words_with_length(if WHOLE { text } else { &text[..text.len().min(other.len())] });
            Ok(words.is_some_and(|[low, high]| (low ^ wanted[0]) | (high ^ wanted[1]) == 0))
        },
    );
    *rows & column.odd
}

/// Searches each text for one part, which is taken apart once.
pub(crate) fn contain_one<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let (column, part) = (call.operands.get(0), call.operands.get(1).uniform_value());
    let texts = <&str>::lane(column).and_then(|lane| column.blocks(lane));
    let Some((texts, part)) = texts.zip(part.as_ref().and_then(Value::as_text)) else { return *rows };
    let part = window::Needle::new(part);
    drive(
        Rows::Many(&(*rows & !column.odd)),
        &Mask::NONE,
        out,
        #[inline(always)]
        |row, _| Ok(part.is_in(texts.get(row))),
    );
    *rows & column.odd
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_its_short_lengths_and_no_others() {
        let bounds = [i64::MIN, -1, 0, 1, 5, 61, 62, 63, 64, 65, 1000, i64::MAX];
        for (least, most) in bounds.iter().flat_map(|&least| bounds.map(|most| (least, most))) {
            for length in 0..1100 {
                let has = LengthSet::within(least, most).0 >> length.min(LengthSet::LAST) & 1 != 0;
                let is_within = (least..=most).contains(&length);
                assert!(has == is_within || is_within && length >= LengthSet::LAST, "{length} of {least} to {most}");
            }
        }
    }
}
