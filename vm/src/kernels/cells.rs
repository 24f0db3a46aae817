//! Reading cells and headers.

use shardpath_scalar::text;

use crate::column::Lane;
use crate::kernels::headers::HeaderArg;
use crate::lift::KernelCall;
use crate::line::EditedLines;
use crate::{CellIndex, Column, Context, Effect, Fault, Headers, Kernel, List, Rows, Value};

/// `line… index`: a cell, trimmed, or None if the line lacks it. An index below zero counts from the end, from -1.
/// A stated word for missing is read as empty.
pub static CELL: Kernel = Kernel::by_hand("cell", Effect::Line, |call, out| read_cell(call, true, true, out));

/// As [`CELL`], but as it stands.
pub static RAW_CELL: Kernel = Kernel::by_hand("raw_cell", Effect::Line, |call, out| read_cell(call, false, false, out));

/// As [`CELL`], but untrimmed.
pub static PADDED_CELL: Kernel =
    Kernel::by_hand("padded_cell", Effect::Line, |call, out| read_cell(call, false, true, out));

fn read_cell<'a>(
    KernelCall { rows, mut operands, context, .. }: KernelCall<'_, 'a>,
    trim: bool,
    empties_words: bool,
    out: &mut Column<'a>,
) {
    let edits = EditedLines::take(&mut operands, context);
    let index = operands.next();
    let words = context.missing_words().filter(|words| empties_words && !words.is_empty());
    if let (Rows::Many(rows), Some(Value::Int(index)), None) = (rows, index.uniform_value(), words)
        && let Some(cells) = edits.stored_cells(rows, CellIndex::of_index(index))
    {
        return out.read_cells(cells, context.first, rows, trim, context.scratch);
    }
    out.is_stripped = trim;
    let mut read = |rows: Rows| match index.get(rows.first()) {
        Value::Int(index) => edits.read(rows, CellIndex::of_index(index), trim, out),
        _ => out.fill(rows, Value::None),
    };
    if index.is_uniform() {
        read(rows)
    } else {
        rows.each(|row| read(Rows::One(row)))
    }
    if let Some(words) = words.filter(|_| !out.is_uniform()) {
        empty_words(words, rows, context, out);
    }
}

/// Makes the cells that are among the words empty.
fn empty_words<'a>(words: &[String], rows: Rows, context: &Context<'a>, out: &mut Column<'a>) {
    let bit = |text: &str| 1u64 << text.len().min(63);
    // In another letter case, other letters may have another length.
    let lengths = words.iter().fold(0, |lengths, word| lengths | if word.is_ascii() { bit(word) } else { u64::MAX });
    rows.each(|row| {
        if out.lane == Lane::Text && !out.odd.has(row) {
            let cell = &mut out.texts[row];
            if lengths & bit(cell) != 0 && text::is_among(cell, words) {
                *cell = "";
            }
        } else if let cell @ (Value::Text(_) | Value::Int(_) | Value::Float(_)) = out.get(row)
            && text::is_among(context.text_of(&cell), words)
        {
            out.set_odd(row, "".into());
        }
    });
}

/// `earlier rows inserts index value`: one more edit than the `earlier` ones, if those are such a call. It stands for
/// the operands of a line with many edits, and is never run: it becomes a constant [`EditList`](crate::EditList).
pub static EDITS: Kernel =
    Kernel::by_hand("edits", Effect::Line, |_, _| unreachable!("it is a constant")).without_text();

/// `line…`: how many cells the line has.
pub static WIDTH: Kernel =
    Kernel::by_hand("width", Effect::Line, |KernelCall { rows, mut operands, context, .. }, out| {
        let edits = EditedLines::take(&mut operands, context);
        match if let Rows::Many(rows) = rows { edits.common_width(rows) } else { None } {
            Some(width) => out.fill(rows, width.into()),
            None => rows.each(|row| out.set(row, edits.line(row).width().into())),
        }
    })
    .without_text();

kernel! {
    /// The index of a header, letter case aside, or None.
    pub fn find_header(headers: &Headers, name: &Value<'a>) -> Option<usize> {
        headers.find(name.as_text()?)
    }

    /// The index of a header that is given by name or index, and must exist. Index -1 is the last.
    pub fn need_header(headers: &Headers, header: &Value<'a>) -> Result<usize, Fault> {
        match HeaderArg::read(header)? {
            HeaderArg::Index(index @ 0..) => usize::try_from(index).ok(),
            HeaderArg::Index(from_end) => usize::try_from(from_end + headers.names().len() as i64).ok(),
            HeaderArg::Name(name) => headers.find(name),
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
pub static DELIMITER: Kernel = Kernel::by_hand("delimiter", Effect::Line, |KernelCall { rows, context, .. }, out| {
    out.fill(rows, context.write(|text| text.push(context.lines.input_encoding().delimiter.into())).into());
});

/// The input's quote character, as text.
pub static QUOTE: Kernel = Kernel::by_hand("quote", Effect::Line, |KernelCall { rows, context, .. }, out| {
    out.fill(rows, context.write(|text| text.push(context.lines.input_encoding().quote.into())).into());
});
