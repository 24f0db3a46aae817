//! Reading cells and headers.

use crate::functions::headers::Wanted;
use crate::lift::Call;
use crate::line::Edits;
use crate::{Column, Effect, Fault, Headers, Kernel, List, Place, Rows, Value};

/// `line… index`: a cell, trimmed, or None if the line lacks it. An index below zero counts from the end, from -1.
pub static CELL: Kernel = Kernel::by_hand("cell", Effect::Line, |call, out| read_cell(call, true, out));

/// As [`CELL`], but untrimmed.
pub static RAW_CELL: Kernel = Kernel::by_hand("raw_cell", Effect::Line, |call, out| read_cell(call, false, out));

fn read_cell<'a>(Call { rows, mut operands, context, .. }: Call<'_, 'a>, trim: bool, out: &mut Column<'a>) {
    let edits = Edits::take(&mut operands, context);
    let index = operands.next();
    out.is_stripped = trim;
    let mut read = |rows: Rows| match index.get(rows.first()) {
        Value::Int(index @ 0..) => edits.read(rows, Place::FromStart(index as usize), trim, out),
        Value::Int(index) => edits.read(rows, Place::FromEnd(!index as usize), trim, out),
        _ => out.fill(rows, Value::None),
    };
    if index.is_uniform() { read(rows) } else { rows.each(|row| read(Rows::One(row))) }
}

/// `line…`: how many cells the line has.
pub static WIDTH: Kernel = Kernel::by_hand("width", Effect::Line, |Call { rows, mut operands, context, .. }, out| {
    let edits = Edits::take(&mut operands, context);
    match if let Rows::Many(rows) = rows { edits.common_width(rows) } else { None } {
        Some(width) => out.fill(rows, width.into()),
        None => rows.each(|row| out.set(row, edits.line(row).width().into())),
    }
});

kernel! {
    /// The index of a header, letter case aside, or None.
    pub fn find_header(headers: &Headers, name: &Value<'a>) -> Option<usize> {
        headers.find(name.as_text()?)
    }

    /// The index of a header that is given by name or index, and must exist. Index -1 is the last.
    pub fn need_header(headers: &Headers, header: &Value<'a>) -> Result<usize, Fault> {
        match Wanted::read(header)? {
            Wanted::Index(index @ 0..) => usize::try_from(index).ok(),
            Wanted::Index(from_end) => usize::try_from(from_end + headers.names().len() as i64).ok(),
            Wanted::Name(name) => headers.find(name),
        }
        .ok_or_else(|| Fault::new("header", format_args!("there is no header {}", header.brief())))
    }

    /// Whether a line of `width` cells has one at `index`.
    pub fn has_cell(index: &Value<'a>, width: &Value<'a>) -> bool {
        matches!((index, width), (Value::Int(index), Value::Int(width)) if index < width)
    }

    /// The names of the headers, as a stack.
    pub fn header_names(headers: &Headers) -> List {
        headers.names().iter().cloned().collect()
    }
}

/// The input's delimiter, as text.
pub static DELIMITER: Kernel = Kernel::by_hand("delimiter", Effect::Line, |Call { rows, context, .. }, out| {
    out.fill(rows, context.write(|text| text.push(context.lines.input_encoding().delimiter.into())).into());
});

/// The input's quote character, as text.
pub static QUOTE: Kernel = Kernel::by_hand("quote", Effect::Line, |Call { rows, context, .. }, out| {
    out.fill(rows, context.write(|text| text.push(context.lines.input_encoding().quote.into())).into());
});
