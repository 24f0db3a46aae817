//! Filling the tables of lookups, and looking into them. A `lookup` is a place in [`Program::lookups`](crate::Program).

use std::sync::atomic::Ordering::Relaxed;

use crate::lift::KernelCall;
use crate::lookup::{Entry, FoundCell, Hit, KeyColumns, LookupBuilder, LookupTable};
use crate::{Column, Effect, Kernel, Mask, Notation, Rows, Value};

/// `lookup keys…`: whether the table has the key.
pub static HAS_KEY: Kernel = Kernel::by_hand("has_key", Effect::Line, |call, out| {
    let (rows, mut found) = (call.rows, Mask::NONE);
    find_keys(call, |row, _| found.set(row, true));
    out.set_truths(rows, &found);
})
.giving_truths();

/// `lookup keys…`: the cell of the key's first row, or None.
pub static FOUND_CELL: Kernel = Kernel::by_hand("found_cell", Effect::Line, |call, out| {
    let mut missing = call.rows.to_mask();
    out.is_stripped = true;
    find_keys(call, |row, hit| {
        out.set(row, hit.cell().text.into());
        missing.set(row, false);
    });
    missing.each(|row| out.set(row, Value::None));
});

/// `lookup keys…`: the notation of what [`FOUND_CELL`] gives.
pub static FOUND_NOTATION: Kernel = Kernel::by_hand("found_notation", Effect::Line, |call, out| {
    let (rows, shared) = (call.rows, table_of(&call).index.shared_notation());
    if let Some(notation) = shared {
        return out.fill(rows, notation.0.into());
    }
    let mut missing = rows.to_mask();
    find_keys(call, |row, hit| {
        out.set(row, hit.cell().notation.0.into());
        missing.set(row, false);
    });
    missing.each(|row| out.set(row, Notation::LITERAL.0.into()));
})
.without_text();

/// `lookup`: how many data rows the file has, or None if there is none.
pub static ROW_COUNT: Kernel =
    Kernel::by_hand("row_count", Effect::Line, |call, out| out.fill(call.rows, table_of(&call).rows.clone()))
        .without_text();

/// `lookup`: the file's headers as a stack, or None if there is no file.
pub static HEADER_NAMES: Kernel =
    Kernel::by_hand("lookup_headers", Effect::Line, |call, out| out.fill(call.rows, table_of(&call).headers.clone()));

fn table_of<'a>(call: &KernelCall<'_, 'a>) -> &'a LookupTable {
    let lookup = call.operands.get(0).index(call.rows.first()).expect("it is a constant");
    &call.context.bindings.lookups[call.context.program][lookup]
}

#[inline(always)]
fn find_keys<'a>(mut call: KernelCall<'_, 'a>, mut found: impl FnMut(usize, Hit<'a>)) {
    let (index, mut left) = (&table_of(&call).index, call.rows.to_mask());
    call.operands.next();
    let keys = KeyColumns(call.operands);
    if let (Rows::Many(_), Some((texts, plain))) = (call.rows, keys.lane(&left)) {
        index.find_all(texts, &plain, &mut found);
        left = left & !plain;
    }
    let mut key = Vec::new();
    left.each(|row| {
        let mut find = |respelt| {
            key.clear();
            keys.write(row, respelt, call.context, &mut key).then(|| index.find(&key))?
        };
        if let Some(hit) = find(false).or_else(|| keys.has_number(row).then(|| find(true))?) {
            found(row, hit);
        }
    });
}

/// `builder rows value notation keys…`: adds the `rows` to a [`LookupBuilder`], with their values if it keeps any.
///
/// That does no harm if it is done twice or out of order, so it needs no turn. It counts as fallible so that a program
/// can keep it by logging its faults.
pub static ADD_ROWS: Kernel = Kernel { fallible: true, ..Kernel::by_hand("add_rows", Effect::Line, add_rows) };

fn add_rows<'a>(KernelCall { rows, mut operands, context, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let builder: &LookupBuilder = operands.next().object(rows.first()).expect("it is a constant");
    let (wanted, values, notations) = (operands.next(), operands.next(), operands.next());
    out.set_truths(rows, &Mask::NONE);
    let (rows, keys, has_values) =
        (rows.to_mask() & wanted.truths, KeyColumns(operands), builder.seen.len() > operands.len());
    for (column, seen) in operands.iter().chain([values]).zip(&builder.seen) {
        if !seen.load(Relaxed) && rows.iter().any(|row| !column.get(row).is_none()) {
            seen.store(true, Relaxed);
        }
    }
    let entry = |row: usize, key| {
        let cell = has_values.then(|| FoundCell {
            text: Some(values.get(row)).filter(|value| !value.is_none()).map(|value| context.text_of(&value)),
            notation: Notation::at(notations, row).unwatched(),
        });
        Entry { key, line: context.line_number(row), cell }
    };
    let (mut entries, mut left) = (Vec::with_capacity(rows.count()), rows);
    if let Some((texts, plain)) = keys.lane(&rows) {
        plain.each(|row| entries.extend((!texts[row].is_empty()).then(|| entry(row, texts[row].as_bytes()))));
        left = rows & !plain;
    }
    let (mut written, mut spans) = (Vec::new(), Vec::new());
    left.each(|row| {
        let start = written.len();
        spans.extend(keys.write(row, false, context, &mut written).then_some((row, start..written.len())));
    });
    entries.extend(spans.into_iter().map(|(row, span)| entry(row, &written[span])));
    builder.index.insert_all(&entries);
}
