//! Writes lines that are made of columns alone: with commas and LF, and quoted only where they must be.

use std::borrow::Cow;

use super::Encoding;
use crate::column::Lane;
use crate::lift::Operands;
use crate::{BATCH_ROWS, Column, Context, Mask, Value};

/// Writes a line for each row, with a cell for each of the `columns`. None is an empty cell.
pub(crate) fn compose<'a>(columns: Operands<'_, 'a>, rows: &Mask, context: &Context<'a>, out: &mut Vec<u8>) {
    let lanes: Vec<Cow<[&str]>> = columns.iter().map(|column| texts(column, rows, context)).collect();
    let lanes: Vec<&[&str]> = lanes.iter().map(|lane| &**lane).collect();

    let (encoding, mut lines) = (Encoding::default(), std::mem::take(out));
    rows.each(|row| {
        for lane in &lanes {
            encoding.write_text(lane[row], &mut lines);
            lines.push(encoding.delimiter);
        }
        lines.pop();
        lines.push(b'\n');
    });
    *out = lines;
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
