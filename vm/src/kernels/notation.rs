//! The notation that goes with each text, and the watch on what cells show of theirs.

use std::sync::Arc;

use crate::lift::{KernelCall, Rest};
use crate::line::{CellSource, EditedLines};
use crate::members::each_headers;
use crate::notation::{HeaderSection, Reads, SoughtKinds};
use crate::state::Variable;
use crate::{CellIndex, Column, Context, Effect, Headers, Kernel, Mask, Notation, Notations, Rows, Value};

/// `value reads`: stands for the value's notation, until the compiler has traced where the value comes from.
pub static NOTATION_OF: Kernel =
    Kernel::by_hand("notation_of", Effect::Line, |_, _| unreachable!("the planner replaces it"));

/// The notation of text that is no cell.
pub static COMPUTED_NOTATION: Kernel = Kernel::by_hand("computed_notation", Effect::Line, |call, out| {
    out.fill(call.rows, call.context.notations.computed.0.into());
});

/// Whether the line is the file's header row, or above it.
pub static ON_HEADER_ROW: Kernel =
    Kernel::by_hand("on_header_row", Effect::Line, |KernelCall { rows, context, .. }, out| {
        let end = context.notations.header_line.map_or(0, |line| (line + 1).saturating_sub(context.line_number(0)));
        out.set_truths(rows, &Mask::below(end as usize));
    });

/// `headers`: the same, as those of the lines below this one, whose notations are settled afresh.
pub static BEGIN_SECTION: Kernel = Kernel::by_hand("begin_section", Effect::Line, |call, out| {
    let (headers, context) = (call.operands.get(0), call.context);
    call.rows.each(|row| match headers.object::<Headers>(row).zip(context.later_records) {
        Some((headers, records)) => {
            let section = HeaderSection::new(context.line_number(row), records.start_after(context.first + row));
            out.set(row, Value::object(headers.beginning(Arc::new(section))));
        }
        None => out.set(row, headers.get(row)),
    });
});

/// `line… index headers cell`: the notation of the cell that [`CELL`](super::cells::CELL) gives. In place of its
/// value, each edit of the line has the notation of that. The headers are those that the line starts with.
pub static CELL_NOTATION: Kernel = Kernel::by_hand("cell_notation", Effect::Line, cell_notation);

fn cell_notation<'a>(KernelCall { rows, mut operands, context, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let edits = EditedLines::take(&mut operands, context);
    let (index, headers, cells) = (operands.next(), operands.next(), operands.next());
    let place_of = |row| if let Value::Int(index) = index.get(row) { Some(CellIndex::of_index(index)) } else { None };
    let of_input = |row, index: usize, rows: Rows| {
        let headers = headers.get(row);
        match context.lines.has_own_headers() {
            true => match each_headers(&headers).next().and_then(|headers| headers.names().get(index)) {
                Some(key) => context.notations.of_key(key),
                None => context.notations.of_key(&index.to_string()),
            },
            false => settled(&headers, cells, rows, context).of_index(index),
        }
    };
    let is_number = |row, index| {
        index < context.lines.width(context.first + row) && context.lines.holds_number(context.first + row, index)
    };
    if let (Rows::Many(all), true) = (rows, index.is_uniform() && headers.is_uniform()) {
        let Some(place) = place_of(0) else { return out.fill(rows, Value::None) };
        if let Some(index) = edits.common_input_index(all, place) {
            let notation = of_input(0, index, rows);
            let mut numbers = Mask::NONE;
            if context.lines.is_by_column() {
                numbers = if is_number(0, index) { *all } else { Mask::NONE };
            } else if context.lines.may_hold_numbers() {
                all.each(|row| numbers.set(row, is_number(row, index)));
            }
            return match (numbers.is_empty(), numbers == *all) {
                (true, _) => out.fill(rows, notation.0.into()),
                (_, true) => out.fill(rows, notation.of_number().0.into()),
                _ => all
                    .each(|row| out.set(row, if numbers.has(row) { notation.of_number() } else { notation }.0.into())),
            };
        }
    }
    rows.each(|row| {
        let line = edits.line(row);
        let notation = match place_of(row).and_then(|place| place.index(line.width())).map(|index| line.origin(index)) {
            Some(CellSource::Input(index)) if is_number(row, index) => of_input(row, index, Rows::One(row)).of_number(),
            Some(CellSource::Input(index)) => of_input(row, index, Rows::One(row)),
            Some(CellSource::Edit(number)) => Notation::at(edits.value(number), row),
            None => Notation::LITERAL,
        };
        out.set(row, notation.0.into());
    });
    // Readers have their quick ways only for rows of one notation.
    if let Rows::Many(all) = rows {
        let filled = *all & !cells.odd;
        let only = out.get(filled.first().unwrap_or(rows.first()));
        if out.is_always(&only, &filled) && (*all & cells.odd).iter().all(|row| cells.get(row).as_text().is_none()) {
            out.reset();
            out.fill(rows, only);
        }
    }
}

/// The notations under the latest header row. Until some of the `cells` need them, any will do.
fn settled<'c>(headers: &'c Value, cells: &Column, rows: Rows, context: &'c Context) -> &'c Notations {
    let sections = each_headers(headers).filter_map(|headers| Some((headers, headers.section()?)));
    let Some(((headers, section), records)) =
        sections.max_by_key(|(_, section)| section.header_line).zip(context.later_records)
    else {
        return context.notations;
    };
    section.settled().unwrap_or_else(|| {
        let mut is_needed = false;
        rows.each(|row| is_needed = is_needed || cells.get(row).as_text().is_some_and(Notation::bears_on));
        if is_needed { section.settle(context.notations, headers, records) } else { context.notations }
    })
}

kernel! {
    /// Keeps the notation of a collection's items, as it gains values. Each is followed by its own notation.
    pub fn gain_notation(values: Rest<'_, 'a>, items: &mut Variable) -> () {
        let (mut notation, mut values) = (Notation::of_value(items.value()).of_items(), values.iter());
        while let Some((value, own)) = values.next().zip(values.next()) {
            notation = notation.gaining(&value, Notation::of_value(&own));
        }
        items.set(&notation.0.into());
    }
}

/// `value notation reads reader`: the texts that may be worth a [`Sighting`](crate::Sighting), as the only values of a
/// column. What the reader has found out about them is not looked at again.
pub static SUSPECTS: Kernel = Kernel::by_hand("suspects", Effect::Line, suspects);

fn suspects<'a>(KernelCall { rows, mut operands, context, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let (values, notations, reads, reader) = (operands.next(), operands.next(), operands.next(), operands.next());
    let wanted_on = |row| wanted(Notation::at(notations, row), reads, row, context);
    let mut look_at = |row, wanted: SoughtKinds| match values.get(row) {
        Value::Text(text) if wanted.may_be(&text) => out.set_odd(row, Value::Text(text)),
        _ => {}
    };
    let (Rows::Many(rows), true) = (rows, notations.is_uniform()) else {
        let mut latest: Option<(Notation, SoughtKinds)> = None;
        return rows.each(|row| {
            latest = latest.filter(|&(notation, _)| notation == Notation::at(notations, row));
            look_at(row, latest.get_or_insert_with(|| (Notation::at(notations, row), wanted_on(row))).1);
        });
    };
    let wanted = wanted_on(0);
    let mut left = if values.has_texts() && values.numbers().is_none() { *rows } else { *rows & values.odd };
    if let Some(read) = &reader.read {
        left = left & if wanted.has_two_way(read.is_dates) { !read.done | read.two_way } else { !read.done };
    }
    if !wanted.is_nothing() {
        left.each(|row| look_at(row, wanted));
    }
}

fn wanted(notation: Notation, reads: &Column, row: usize, context: &Context) -> SoughtKinds {
    let reads = Reads(reads.index(0).expect("it is a constant") as u8);
    context.scratch.sightings(context.program).wanted(notation, reads, context.line_number(row))
}

/// Keeps a sighting of each of these rows' [`SUSPECTS`] that is the first of its kind.
pub(crate) fn watch(rows: &Mask, [suspects, notations, reads]: [&Column; 3], context: &Context) {
    let mut latest: Option<(Notation, SoughtKinds)> = None;
    (*rows & suspects.odd).each(|row| {
        let (notation, suspect) = (Notation::at(notations, row), suspects.get(row));
        latest = latest.filter(|&(other, _)| other == notation);
        let (_, wanted) = latest.get_or_insert_with(|| (notation, wanted(notation, reads, row, context)));
        if let Some(text) = suspect.as_text().filter(|text| wanted.may_be(text)) {
            context.scratch.sightings(context.program).extend(wanted.take(
                text,
                context.line_number(row),
                context.today(),
            ));
        }
    });
}
