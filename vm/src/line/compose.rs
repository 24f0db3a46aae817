//! Writes lines that are made of columns alone: with commas and LF, and quoted only where they must be.

use std::borrow::Cow;

use super::Encoding;
use crate::column::Lane;
use crate::lift::Operands;
use crate::{BATCH_ROWS, Column, Context, Mask, Value};

/// How much of the output is made ready at a time.
const ROOM: usize = 32 << 10;

/// Writes a line for each row, with a cell for each of the `columns`. None is an empty cell.
pub(crate) fn compose<'a>(columns: Operands<'_, 'a>, rows: &Mask, context: &Context<'a>, out: &mut Vec<u8>) {
    let lanes: Vec<Cow<[&str]>> = columns.iter().map(|column| texts(column, rows, context)).collect();
    let lanes: Vec<&[&str]> = lanes.iter().map(|lane| &**lane).collect();
    let (mut end, mut quoted) = (out.len(), Vec::new());
    rows.each(|row| {
        for lane in &lanes {
            let cell = lane[row];
            let mut length = cell.len();
            if !copy_plain(cell.as_bytes(), room(out, end, length)) {
                quoted.clear();
                Encoding::default().write_text(cell, &mut quoted);
                length = quoted.len();
                room(out, end, length).copy_from_slice(&quoted);
            }
            out[end + length] = b',';
            end += length + 1;
        }
        out[end - 1] = b'\n';
    });
    out.truncate(end);
}

/// The column as text, up to the last of the rows.
fn texts<'c, 'a>(column: &'c Column<'a>, rows: &Mask, context: &Context<'a>) -> Cow<'c, [&'a str]> {
    let is_lane = column.lane == Lane::Text && !column.is_uniform() && column.texts.len() == BATCH_ROWS;
    let others = if is_lane { *rows & column.odd } else { *rows };
    let mut texts =
        if is_lane { Cow::from(&column.texts[..]) } else { vec![""; rows.last().map_or(0, |last| last + 1)].into() };
    others.each(|row| {
        texts.to_mut()[row] = match column.get(row) {
            Value::None => "",
            value => context.text_of(&value),
        };
    });
    texts
}

/// The `length` bytes from `start` on. There is a byte after them too.
#[inline(always)]
fn room(out: &mut Vec<u8>, start: usize, length: usize) -> &mut [u8] {
    if out.len() <= start + length {
        grow(out, start + length);
    }
    &mut out[start..start + length]
}

#[cold]
fn grow(out: &mut Vec<u8>, needed: usize) {
    out.resize(needed + ROOM, 0);
}

/// Copies a cell, and gives whether it needs no quotes. Pieces that overlap take the place of a loop over the bytes.
#[inline(always)]
fn copy_plain(cell: &[u8], room: &mut [u8]) -> bool {
    let length = cell.len();
    match length {
        0 => true,
        1..4 => is_plain([0, length / 2, length - 1].map(|at| copy::<1>(cell, room, at)).as_flattened()),
        4..=16 => is_plain([0, 4, 8, 12].map(|at| copy::<4>(cell, room, at.min(length - 4))).as_flattened()),
        _ => (0..length).step_by(16).all(|at| is_plain(&copy::<16>(cell, room, at.min(length - 16)))),
    }
}

#[inline(always)]
fn copy<const N: usize>(cell: &[u8], room: &mut [u8], at: usize) -> [u8; N] {
    let piece = *cell[at..].first_chunk().expect("the piece is within the cell");
    room[at..at + N].copy_from_slice(&piece);
    piece
}

#[inline(always)]
fn is_plain(bytes: &[u8]) -> bool {
    !Encoding::default().needs_quotes(bytes)
}

#[cfg(test)]
mod tests {
    use super::copy_plain;

    #[test]
    fn every_byte_is_copied_and_looked_at() {
        for length in 0..50 {
            let (cell, mut room): (Vec<u8>, _) = ((b'0'..).take(length).collect(), vec![0; length]);
            assert!(copy_plain(&cell, &mut room) && room == cell);
            for (place, special) in (0..length).zip(b",\"\r\n".iter().cycle()) {
                let mut cell = cell.clone();
                cell[place] = *special;
                assert!(!copy_plain(&cell, &mut room), "{place} of {length}");
            }
        }
    }
}
