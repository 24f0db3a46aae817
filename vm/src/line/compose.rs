//! Writes lines that are made of columns alone: with commas and LF, and quoted only where they must be.

use std::borrow::Cow;

use super::Encoding;
use crate::lift::Operands;
use crate::{Column, Context, Mask, Value};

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
    let lane = column.text_of_each_row();
    let others = if lane.is_some() { *rows & column.odd } else { *rows };
    let mut texts =
        lane.map_or_else(|| vec![""; rows.last().map_or(0, |last| last + 1)].into(), |lane| Cow::from(&lane[..]));
    others.each(|row| {
        texts.to_mut()[row] = match column.get(row) {
            Value::None => "",
            value => context.text_of(&value),
        };
    });
    texts
}
