//! Finds the cell of each column of a table in a batch of lines, and reads it.

use shardpath_scalar::text;
use shardpath_scalar::typed::{ColumnType, RowBatch, TypedCell, TypedColumn};

use super::layout::{ColumnId, TableColumn, TableLayout};
use super::read::NumberLanes;
use super::{Misfit, TablePlan};
use crate::lift::Operands;
use crate::line::{CellSource, EditedLines};
use crate::{BATCH_ROWS, CellIndex, Column, Context, Fault, Headers, Mask, Notation, Notations, Rows, Value};

/// The cells of a batch's lines.
#[derive(Clone, Copy)]
pub(super) enum LineCells<'c, 'a> {
    /// As they came.
    Input,
    Edited(EditedLines<'c, 'a>),
    /// One operand for each column.
    Composed(Operands<'c, 'a>),
}

/// Where one column's cells are, on each of some sets of rows.
type Sources = Vec<(CellSource, Mask)>;

/// Some cells of a column, which are all read in one way.
struct Stretch<'c, 'a> {
    cells: &'c Column<'a>,
    rows: Mask,
    notation: Notation,
    is_edit: bool,
}

struct Gatherer<'g, 'c, 'a> {
    plan: &'g TablePlan,
    layout: &'g TableLayout,
    cells: LineCells<'c, 'a>,
    headers: Option<&'g Headers>,
    context: &'g Context<'a>,
    misfits: &'g mut Vec<Misfit>,
}

/// A row for each of the `rows`. A misfit is null in it.
pub(super) fn rows<'a>(
    plan: &TablePlan,
    layout: &TableLayout,
    cells: LineCells<'_, 'a>,
    rows: &Mask,
    headers: Option<&Headers>,
    context: &Context<'a>,
    misfits: &mut Vec<Misfit>,
) -> RowBatch {
    let mut gatherer = Gatherer { plan, layout, cells, headers, context, misfits };
    let (sources, mut input) = (gatherer.sources(rows), context.scratch.columns.take());
    let mut lanes = NumberLanes { numbers: [0; BATCH_ROWS], places: [0; BATCH_ROWS] };
    let columns =
        layout.columns.iter().map(|column| gatherer.column(column, &sources[column.id], rows, &mut input, &mut lanes));
    let batch = RowBatch { fields: layout.fields.clone(), columns: columns.collect() };
    context.scratch.columns.put_back(std::iter::once(input));
    batch
}

impl<'c, 'a> Gatherer<'_, 'c, 'a> {
    /// By the id of a column.
    fn sources(&mut self, rows: &Mask) -> Vec<Sources> {
        let mut sources = vec![Sources::new(); self.layout.ids];
        if let LineCells::Composed(_) = self.cells {
            let columns = self.layout.columns.iter().enumerate();
            columns.for_each(|(place, column)| sources[column.id].push((CellSource::Edit(place), *rows)));
            return sources;
        }
        let mut left = *rows;
        while let Some(model) = left.first() {
            let alike = self.like(model, &left);
            left = left & !alike;
            for (id, source) in self.cells_of(model) {
                let own = id.map(|id| &mut sources[id]).filter(|own| own.iter().all(|(_, rows)| !rows.has(model)));
                match own {
                    Some(own) => match own.iter_mut().find(|(other, _)| *other == source) {
                        Some((_, rows)) => *rows = *rows | alike,
                        None => own.push((source, alike)),
                    },
                    None if self.layout.is_chosen => {}
                    None => self.refuse_homeless(source, &alike),
                }
            }
        }
        sources
    }

    /// Those of the rows whose cells are where the `model` has its own.
    fn like(&self, model: usize, rows: &Mask) -> Mask {
        let Context { lines, first, .. } = *self.context;
        let mut alike = *rows;
        if let LineCells::Edited(edits) = self.cells {
            alike = edits.edited_like(model, &alike);
        }
        if lines.common_width(first, &alike).is_none() {
            alike = alike.filter(|row| lines.width(first + row) == lines.width(first + model));
        }
        let keys = |row| lines.keys(first + row).map(std::ptr::from_ref);
        if lines.has_own_headers() { alike.filter(|row| keys(row) == keys(model)) } else { alike }
    }

    /// Each cell of a line, with its column if it has one.
    fn cells_of(&self, row: usize) -> Vec<(Option<ColumnId>, CellSource)> {
        let (lines, line, layout) = (self.context.lines, self.context.first + row, self.layout);
        let of_input = |index: usize| match lines.keys(line) {
            Some(keys) => layout.keys.get(&keys.names()[index]).copied(),
            None => (index < layout.width && layout.keys.is_empty()).then_some(index),
        };
        let LineCells::Edited(edits) = self.cells else {
            return (0..lines.width(line)).map(|index| (of_input(index), CellSource::Input(index))).collect();
        };
        let cells = edits.line(row).histories().into_iter().map(|[first, last]| match first {
            CellSource::Input(index) => (of_input(index), last),
            CellSource::Edit(number) => (layout.added.get(&self.plan.edit_sites[number]).copied(), last),
        });
        let mut cells = Vec::from_iter(cells);
        // The rules report a key that has no column.
        cells.retain(|(id, _)| id.is_some() || lines.keys(line).is_none() || layout.keys.is_empty());
        // A key has the first claim to its column.
        cells.sort_by_key(|(_, source)| matches!(source, CellSource::Edit(_)));
        cells
    }

    fn refuse_homeless(&mut self, source: CellSource, rows: &Mask) {
        let Context { lines, first, scratch, .. } = *self.context;
        for (row, line) in rows.iter().map(|row| (row, first + row)) {
            let (value, key) = match source {
                CellSource::Input(index) => {
                    (lines.cell(line, index, scratch), lines.keys(line).map(|keys| &keys.names()[index]))
                }
                CellSource::Edit(number) => (self.edit(number).get(row), None),
            };
            let fault = match key.map(|key| Value::from(key.as_str()).brief()) {
                _ if value.is_blank() => continue,
                Some(key) => {
                    let message =
                        format_args!("there is no column for the key {key}; the first 1,000 records give the columns");
                    Fault::new("unknown-key", message)
                }
                None => Fault::new("width", format_args!("the output has no column for {}", value.brief()))
                    .in_short("too many cells"),
            };
            self.misfits.push(Misfit { line, header: None, index: None, fault });
        }
    }

    fn edit(&self, number: usize) -> &'c Column<'a> {
        match self.cells {
            LineCells::Edited(edits) => edits.value(number),
            LineCells::Composed(operands) => operands.get(number),
            LineCells::Input => unreachable!("it has no edits"),
        }
    }

    fn notations(&self, column: &TableColumn) -> &Notations {
        let first = self.plan.rules.get(column.rules).map_or(self.context.notations, |(_, notations)| notations);
        match self.headers.and_then(|headers| Some((headers, headers.section()?))).zip(self.context.later_records) {
            Some(((headers, section), records)) if column.is_typed => section.settle(first, headers, records),
            _ => first,
        }
    }

    /// The notation in which a column of the table reads the cells of one of the input.
    fn notation(&self, column: &TableColumn, input: ColumnId) -> Notation {
        match self.plan.input.names.get(input).filter(|_| self.plan.input.has_keys) {
            Some(key) if key.is_empty() => self.notations(column).of_key(&input.to_string()),
            Some(key) => self.notations(column).of_key(key),
            None => self.notations(column).of_index(input),
        }
    }

    /// Reads the cells that come from the input into `out`, and gives their rows and those that are numbers there.
    fn read_input(&self, column: &TableColumn, sources: &Sources, out: &mut Column<'a>) -> [Mask; 2] {
        let (Context { lines, first, scratch, .. }, kind) = (*self.context, column.reader.kind);
        let [mut all, mut numbers] = [Mask::NONE; 2];
        out.reset();
        for &(source, rows) in sources {
            let CellSource::Input(index) = source else { continue };
            all = all | rows;
            if lines.may_hold_numbers() && column.is_typed && kind.is_numeric() {
                numbers = numbers | rows.filter(|row| lines.holds_number(first + row, index));
            }
            if !lines.has_own_headers() {
                lines.read(
                    first,
                    Rows::Many(&rows),
                    CellIndex::FromStart(index),
                    kind != ColumnType::Text,
                    scratch,
                    out,
                );
                continue;
            }
            // Only rules make a number or a truth of a string.
            let reads_strings = kind == ColumnType::Text || column.is_typed && kind != ColumnType::Json;
            rows.each(|row| match lines.json(first + row, index) {
                Some("null") => out.set(row, "".into()),
                Some("\"\"") if kind != ColumnType::Json => out.set(row, "".into()),
                Some(token) if !(reads_strings && token.starts_with('"')) => out.set(row, token.into()),
                _ => out.set(row, lines.cell(first + row, index, scratch)),
            });
        }
        [all, numbers]
    }

    fn column(
        &mut self,
        column: &TableColumn,
        sources: &Sources,
        rows: &Mask,
        input: &mut Column<'a>,
        lanes: &mut NumberLanes,
    ) -> TypedColumn {
        let [from_input, numbers] = self.read_input(column, sources, input);
        if let Some(field) = &column.reader.field {
            field.standardize(input, [from_input, numbers], self.context);
        }
        let of_input = [(from_input & !numbers, self.notation(column, column.id)), (numbers, Notation::LITERAL)];
        let mut stretches =
            Vec::from(of_input.map(|(rows, notation)| Stretch { cells: input, rows, notation, is_edit: false }));
        for &(source, rows) in sources {
            let CellSource::Edit(number) = source else { continue };
            let copied = self.plan.edit_sites.get(number).and_then(|site| self.layout.copied.get(site));
            let notation = copied.map_or(Notation::LITERAL, |&id| self.notation(column, id));
            let is_edit = matches!(self.cells, LineCells::Edited(_));
            stretches.push(Stretch { cells: self.edit(number), rows, notation, is_edit });
        }
        if let Some(words) = self.notations(column).statements.conventions.missing.as_ref().filter(|_| column.is_typed)
        {
            for Stretch { cells, rows, .. } in &mut stretches {
                *rows = rows.filter(|row| {
                    !cells.get(row).as_text().is_some_and(|cell| text::is_among(text::strip(cell), words))
                });
            }
        }
        stretches.retain(|stretch| !stretch.rows.is_empty());
        match &stretches[..] {
            [only]
                if column.reader.kind == ColumnType::Text
                    && let Some((texts, own)) = only.texts()
                    && own == *rows =>
            {
                text_column(texts, rows)
            }
            _ => self.read(column, sources, &stretches, rows, lanes),
        }
    }

    fn read(
        &mut self,
        column: &TableColumn,
        sources: &Sources,
        stretches: &[Stretch<'_, 'a>],
        rows: &Mask,
        lanes: &mut NumberLanes,
    ) -> TypedColumn {
        let (reader, context, mut done) = (&column.reader, self.context, Mask::NONE);
        for (stretch, (texts, rows)) in stretches.iter().filter_map(|stretch| Some((stretch, stretch.texts()?))) {
            done = done | reader.read_usual(texts, &rows, stretch.notation, lanes);
        }
        let mut other = |row| {
            let Some(&Stretch { cells, notation, is_edit, .. }) =
                stretches.iter().find(|stretch| stretch.rows.has(row))
            else {
                return TypedCell::Null;
            };
            let value = cells.get(row);
            if reader.kind == ColumnType::Json && !is_edit && !value.is_blank() {
                return TypedCell::Text(context.text_of(&value));
            }
            reader.read(&value, notation, is_edit, context).unwrap_or_else(|fault| {
                let index = sources.iter().find_map(|&(source, rows)| match source {
                    CellSource::Input(index) if rows.has(row) => Some(index),
                    _ => None,
                });
                self.misfits.push(Misfit {
                    line: context.first + row,
                    header: Some(column.header.clone()),
                    index,
                    fault,
                });
                TypedCell::Null
            })
        };
        let mut out = TypedColumn::with_capacity(rows.count(), 0);
        rows.each(
            #[inline(always)]
            |row| match done.has(row) {
                true => out.push(TypedCell::Number(lanes.numbers[row % BATCH_ROWS], lanes.places[row % BATCH_ROWS])),
                false => out.push(other(row)),
            },
        );
        out
    }
}

impl<'c, 'a> Stretch<'c, 'a> {
    /// Its lane of text, and its rows that lie there.
    fn texts(&self) -> Option<(&'c [&'a str; BATCH_ROWS], Mask)> {
        Some((self.cells.text_of_each_row()?, self.rows & !self.cells.odd))
    }
}

fn text_column(texts: &[&str; BATCH_ROWS], rows: &Mask) -> TypedColumn {
    let mut size = 0;
    rows.each(|row| size += texts[row % BATCH_ROWS].len());
    let mut out = TypedColumn::with_capacity(rows.count(), size);
    rows.each(
        #[inline(always)]
        |row| {
            let cell = texts[row % BATCH_ROWS];
            let is_filled = cell
                .as_bytes()
                .first()
                .is_some_and(|&first| first.cast_signed() > 0x20 || !text::strip(cell).is_empty());
            out.push(if is_filled { TypedCell::Text(cell) } else { TypedCell::Null });
        },
    );
    out
}
