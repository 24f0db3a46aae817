//! Cells as values of a declared type. The cells are untrimmed text.

use shardpath_scalar::field::{FieldType, ValueRange, with_hyphens};
use shardpath_scalar::number::{self, BlockRead};
use shardpath_scalar::text;
use shardpath_scalar::window::{self, BLOCK};

use super::conditions::Bounds;
use super::convert::{by_blocks, sample};
use crate::lift::{KernelCall, Object, Verbatim, drive};
use crate::{BATCH_ROWS, Column, Context, Effect, Kernel, Mask, Rows, Value};

/// For each column, the cells that are missing values. The last list serves for all further columns too.
#[derive(Debug, Clone)]
pub struct MissingCells(pub Vec<Vec<String>>);

impl Object for FieldType {}
impl Object for ValueRange {}

kernel! {
    /// Whether the cell is of the range's type, and within its bounds.
    #[fast_path(usual_values)]
    pub fn is_in_value_range(cell: &'a str, range: &ValueRange) -> bool {
        range.has(cell)
    }

    /// The canonical text of the cell's value, or None if it is not of the type.
    pub fn value_of_cell(cell: &'a str, kind: &FieldType, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        match kind.is_canonical(cell) {
            true => Some(Verbatim(cell)),
            false => context.scratch.try_write(|value| kind.write_value(cell, value).ok_or(())).ok().map(Verbatim),
        }
    }

    /// Whether the number of the cell's items or members is within the bounds.
    pub fn has_item_count(cell: &'a str, kind: &FieldType, bounds: &Bounds) -> bool {
        kind.length(cell).is_some_and(|count| (bounds.0..=bounds.1).contains(&(count as i64)))
    }

    /// The cell without the spaces that it starts with.
    pub fn without_indent(cell: Option<&'a str>) -> Option<Verbatim<&'a str>> {
        cell.map(|cell| Verbatim(cell.trim_start_matches(' ')))
    }

    /// The cell, with hyphens in a date that is spelt as a workbook's are.
    pub fn hyphenated_date(cell: Option<&'a str>, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        cell.map(|cell| Verbatim(with_hyphens(cell).map_or(cell, |date| context.scratch.keep(&date))))
    }

    /// The value as messages quote it.
    pub fn quoted(value: &Value<'a>, context: &Context<'a>) -> Verbatim<&'a str> {
        Verbatim(context.scratch.keep(&value.brief()))
    }
}

/// Passes the short numbers and the dates of fixed width, a block at a time, and gives the other rows.
fn usual_values<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let Some(range) = call.operands.get(1).constant::<ValueRange>() else { return *rows };
    let (mut ints, mut floats) = ([0; BLOCK], [0.0; BLOCK]);
    let read = by_blocks(call.operands.get(0), rows, &mut [(); BATCH_ROWS], |wanted, cells, _| {
        let done = match (&range.kind, sample(wanted, cells)) {
            (FieldType::Integer(_), Some(sample)) if sample.len() < 16 => {
                let read = if sample.len() <= 8 { number::short_ints } else { number::long_ints }(cells, &mut ints);
                floats = ints.map(|whole| whole as f64);
                read.done & window::bits(&ints.map(|whole| whole.unsigned_abs() < 1 << f64::MANTISSA_DIGITS))
            }
            (FieldType::Number(spelling), Some(sample)) if sample.len() <= 8 => {
                spelling.quick_mark().map_or(0, |mark| number::short_floats(cells, mark, &mut floats).done)
            }
            (FieldType::Moment(kind, format), Some(sample)) => format.instants(*kind, sample, cells, &mut floats),
            _ => return BlockRead::default(),
        };
        BlockRead { done: done & window::bits(&floats.map(|value| range.surely_has(value))), two_way: 0 }
    });
    out.set_truths(Rows::Many(rows), &read.done);
    *rows & !read.done
}

/// `index`: whether the file stores that cell, which the line must have, as a number.
pub static HOLDS_NUMBER: Kernel = Kernel::by_hand("holds_number", Effect::Line, |call, out| {
    let (Context { lines, first, .. }, index) =
        (*call.context, call.operands.get(0).index(0).expect("it is a constant"));
    drive(call.rows, &Mask::NONE, out, |row, _| {
        Ok(index < lines.width(first + row) && lines.holds_number(first + row, index))
    });
})
.giving_truths();

/// `missing`: whether all cells of the line are [`MissingCells`], or stated words for missing.
pub static IS_BLANK_ROW: Kernel = Kernel::by_hand("is_blank_row", Effect::Line, |call, out| {
    let (context, MissingCells(missing)) = (call.context, call.operands.get(0).object(0).expect("it is a constant"));
    drive(call.rows, &Mask::NONE, out, |row, _| {
        let line = context.first + row;
        Ok((0..context.lines.width(line)).all(|index| {
            let cell = context.text_of(&context.lines.cell(line, index, context.scratch));
            missing[index.min(missing.len() - 1)].iter().any(|word| word == cell)
                || context.missing_words().is_some_and(|words| text::is_among(cell, words))
        }))
    });
})
.giving_truths();

/// `text`: a key for a lookup, which would trim a text and pass over an empty one. No two texts get the same.
pub static EXACT_KEY: Kernel = Kernel::by_hand("exact_key", Effect::Pure, |call, out| {
    (guard_ends::KERNEL.run)(call, out);
    out.is_stripped = true;
});

kernel! {
    fn guard_ends(key: Option<&'a str>, context: &Context<'a>) -> Option<Verbatim<&'a str>> {
        let is_plain = |key: &&str| !key.is_empty() && !key.starts_with('\0') && text::strip(key).len() == key.len();
        key.map(|key| Verbatim(Some(key).filter(is_plain).unwrap_or_else(|| context.write(|out| out.extend(["\0", key, "\0"])))))
    }
}
