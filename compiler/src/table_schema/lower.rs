//! From a table's schema to the IR: the checks of a whole row, and those of each field.

use std::sync::Arc;

use shardpath_scalar::field::{Bound, FieldType, TextFormat, ValueRange};
use shardpath_vm::kernels::conditions::{self as is, Bounds, Choices};
use shardpath_vm::kernels::fields::{
    HOLDS_NUMBER, IS_BLANK_ROW, MissingCells, has_item_count, is_in_value_range, quoted, value_of_cell, without_indent,
};
use shardpath_vm::kernels::instances::check_cell;
use shardpath_vm::kernels::position::IN_SCAN;
use shardpath_vm::{EmptyRows, Kernel, Obstacle, ObstacleKind, Scan, SiteKind, Value};

use super::columns::declaration;
use super::field::{Constraint, Field, Test};
use super::header::Layout;
use super::schema::ForeignKey;
use super::types::noun;
use super::{Table, TableRules};
use crate::diagnostic::Diagnostic;
use crate::ir::Id;
use crate::specialize::{MessagePart, ProgramDraft};
use crate::{Options, Reading, Unit};

pub(super) fn lower(rules: &TableRules, layout: &Layout, reading: Reading) -> Result<Unit, Vec<Diagnostic>> {
    let (table, mut options) = (&rules.tables[rules.place], rules.options.clone());
    // A blank line is an error, and so must be seen.
    options.settings.scans_blank_lines = !table.dialect.skips_blank_rows && !layout.is_keyed;
    let mut lowering = TableLowering::new(table, layout, &options);
    lowering.draft.ir.needs_bindings |= rules.needs_bindings && options.bindings.is_pending();
    let rows = lowering.filled_rows();
    let cells = lowering.fields(rows);
    lowering.draft.ir.span = 0..0;
    lowering.draft.refuse_extra_cells(rows, layout.columns.len());
    lowering.keys(&rules.tables, &cells);
    let mut spans = match &table.schema {
        Some(schema) => Vec::from_iter(schema.fields.iter().map(|field| field.span.clone()).chain(schema.key_spans())),
        None => vec![table.span.clone()],
    };
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| later.end <= earlier.end);
    let mut unit = lowering.draft.finish_checked([lowering.header, Id::NONE], spans, reading, &options)?;
    let mut foreign_keys = table.schema.iter().flat_map(|schema| &schema.foreign_keys);
    if let Some(ForeignKey { key, .. }) = foreign_keys.find(|key| key.target.is_some()) {
        let program = Arc::get_mut(&mut unit.program).expect("it has just been made");
        program.merges = Err(Obstacle { cause: ObstacleKind::WholeFile, origin: key.span.clone() });
    }
    Ok(unit)
}

pub(super) struct TableLowering<'t> {
    pub(super) draft: ProgramDraft,
    pub(super) table: &'t Table,
    pub(super) layout: &'t Layout,
    header: Id,
    /// Whether the run has words for missing, which are read as empty cells.
    empties_words: bool,
}

/// The cells of one field.
#[derive(Clone, Copy)]
pub(super) struct FieldCells<'t> {
    pub(super) field: &'t Field,
    pub(super) text: Id,
    index: usize,
    /// The rows on which the cell has a value of the field's type.
    pub(super) valued: Id,
}

impl<'t> TableLowering<'t> {
    /// Leaves the comments out of the data.
    pub(super) fn new(table: &'t Table, layout: &'t Layout, options: &Options) -> Self {
        let (mut draft, dialect) = (ProgramDraft::from_line(layout.first_line, options), &table.dialect);
        let (header, dropped) = (draft.header_row(), dialect.file.skip_lines.unwrap_or(0));
        if !dialect.comment_rows.is_empty() {
            let lines = dialect.comment_rows.iter().filter_map(|row| row.checked_sub(dropped + 1));
            let scan = draft.object(Scan(lines.map(|line| line..=line).collect(), EmptyRows::Scanned));
            let comments = draft.ir.call(&IN_SCAN, Id::YES, &[scan]);
            draft.data = draft.ir.and_not(draft.data, comments);
        }
        if let Some(start) = &dialect.comment {
            let (rows, operands) = (draft.having(0), [draft.cell(0), draft.ir.text(start)]);
            let comments = draft.holding(&is::has_prefix::KERNEL, rows, &operands);
            draft.data = draft.ir.and_not(draft.data, comments);
        }
        Self { draft, table, layout, header, empties_words: options.conventions.missing.is_some() }
    }

    /// The cells that are missing values, where the schema names these.
    fn missing(&self, named: &[String]) -> Vec<String> {
        let is_empty_missing = self.empties_words || self.layout.is_typed;
        let mut words = Vec::from_iter(
            named.iter().chain(&self.table.dialect.null).cloned().chain(is_empty_missing.then(String::new)),
        );
        words.sort();
        words.dedup();
        words
    }

    fn cell(&mut self, index: usize) -> Id {
        let cell = self.draft.cell(index);
        match self.table.dialect.skips_initial_space {
            true => self.draft.ir.call(&without_indent::KERNEL, self.draft.data, &[cell]),
            false => cell,
        }
    }

    /// Those of the rows on which a cell is none of the `missing`.
    fn present(&mut self, cell: Id, missing: &[String], rows: Id) -> Id {
        match missing {
            [] => rows,
            [only] if only.is_empty() => self.draft.holding(&is::has_text::KERNEL, rows, &[cell]),
            words => {
                let words = self.draft.object(choices(words));
                let absent = self.draft.holding(&is::is_one_of::KERNEL, rows, &[cell, words]);
                self.draft.ir.and_not(rows, absent)
            }
        }
    }

    /// The rows that have a value. The others are errors, unless the dialect has them passed over.
    fn filled_rows(&mut self) -> Id {
        if self.layout.is_keyed {
            return self.draft.data;
        }
        let mut missing = vec![self.missing(&[String::new()]); self.layout.columns.len() + 1];
        self.bound_fields().for_each(|(field, index)| missing[index] = self.missing(&field.missing));
        let (first, having) = (self.cell(0), self.draft.having(0));
        let filled = self.present(first, &missing[0], having);
        let doubtful = self.draft.ir.and_not(self.draft.data, filled);
        let missing = self.draft.object(MissingCells(missing));
        let blank = self.draft.holding(&IS_BLANK_ROW, doubtful, &[missing]);
        let rows = self.draft.ir.and_not(self.draft.data, blank);
        match self.table.dialect.skips_blank_rows {
            true => self.draft.data = rows,
            false => {
                self.draft.complain(SiteKind::Fault, "blank-row", blank, None, &[MessagePart::Gist("the row is blank")])
            }
        }
        rows
    }

    fn bound_fields(&self) -> impl Iterator<Item = (&'t Field, usize)> + use<'t> {
        let fields = self.table.schema.iter().flat_map(|schema| &schema.fields);
        fields.zip(&self.layout.places).filter_map(|(field, place)| Some((field, (*place)?)))
    }

    /// Checks each column, and gives the cells of each field that has one.
    fn fields(&mut self, rows: Id) -> Vec<Option<FieldCells<'t>>> {
        let (layout, mut is_bound) = (self.layout, vec![false; self.layout.columns.len()]);
        let mut bound = self.bound_fields().map(|(field, index)| {
            is_bound[index] = true;
            self.field(field, index, rows)
        });
        let cells = layout.places.iter().map(|place| place.and_then(|_| bound.next())).collect();
        for (index, name) in self.layout.columns.iter().enumerate().filter(|&(index, _)| !is_bound[index]) {
            self.draft.require_cell(rows, index, name);
        }
        cells
    }

    /// The cells of a field, of which all that are not missing count as valued.
    fn read(&mut self, field: &'t Field, index: usize, rows: Id) -> FieldCells<'t> {
        let text = self.cell(index);
        FieldCells { field, text, index, valued: self.present(text, &self.missing(&field.missing), rows) }
    }

    /// The cells of a field, without a check of any.
    pub(super) fn typed_cells(&mut self, field: &'t Field, index: usize) -> FieldCells<'t> {
        let rows = self.draft.having(index);
        let cells = self.read(field, index, rows);
        FieldCells { valued: self.within(cells, Vec::new(), cells.valued), ..cells }
    }

    fn field(&mut self, field: &'t Field, index: usize, rows: Id) -> FieldCells<'t> {
        self.draft.ir.span = field.span.clone();
        let rows = self.draft.require_cell(rows, index, &field.name);
        self.draft.declare(index, declaration(&field.kind, self.missing(&field.missing), self.layout.is_typed));
        let mut cells = self.read(field, index, rows);
        if field.is_required {
            let (absent, parts) =
                (self.draft.ir.and_not(rows, cells.valued), [MessagePart::Text("a value is required")]);
            self.draft.complain(SiteKind::Fault, "required", absent, Some((&field.name, cells.text)), &parts);
        }
        // One test passes the usual cell. Only the others are asked what is wrong with them.
        let bounds = field
            .constraints
            .iter()
            .filter_map(|it| if let Test::Bound(bound) = &it.test { Some(bound.clone()) } else { None });
        let within = self.within(cells, bounds.collect(), cells.valued);
        let outside = self.draft.ir.and_not(cells.valued, within);
        let has_bounds = field.constraints.iter().any(|constraint| matches!(constraint.test, Test::Bound(_)));
        let out_of_range = if has_bounds { self.within(cells, Vec::new(), outside) } else { Id::NO };
        let misfits = self.draft.ir.and_not(outside, out_of_range);
        self.refuse(cells, "type", misfits, &format!("is not {}", noun(&field.kind)));
        cells.valued = self.draft.ir.and_not(cells.valued, misfits);
        field.constraints.iter().for_each(|constraint| self.constraint(cells, constraint, out_of_range));
        cells
    }

    fn constraint(&mut self, cells: FieldCells, Constraint { test, failure, span }: &Constraint, out_of_range: Id) {
        self.draft.ir.span = span.clone();
        let FieldCells { field, text, valued, .. } = cells;
        let (code, kernel, operands): (_, &'static Kernel, _) = match test {
            Test::Bound(bound) => {
                let within = self.within(cells, vec![bound.clone()], out_of_range);
                let failing = self.draft.ir.and_not(out_of_range, within);
                return self.refuse(cells, "range", failing, failure);
            }
            Test::Length(Bounds(0, i64::MAX)) => return,
            Test::Length(bounds) if matches!(field.kind, FieldType::Text(_)) => {
                ("length", &is::has_length::KERNEL, vec![text, self.draft.object(*bounds)])
            }
            Test::Length(bounds) => (
                "length",
                &has_item_count::KERNEL,
                vec![text, self.draft.object(field.kind.clone()), self.draft.object(*bounds)],
            ),
            Test::Choices(choices) => {
                ("enum", &is::is_one_of::KERNEL, vec![self.value(cells), self.draft.ir.constant(choices.clone())])
            }
            Test::Pattern(pattern) => return self.pattern(cells, pattern.clone(), failure),
            Test::JsonSchema(validator) => {
                let operands = [text, self.draft.ir.constant(validator.clone()), self.draft.ir.text(&field.name)];
                let checked = self.draft.ir.call(&check_cell::KERNEL, valued, &operands);
                return self.draft.log_failures(&field.name, valued, checked);
            }
        };
        let passing = self.draft.holding(kernel, valued, &operands);
        let failing = self.draft.ir.and_not(valued, passing);
        self.refuse(cells, code, failing, failure);
    }

    fn pattern(&mut self, cells: FieldCells, pattern: Value<'static>, failure: &str) {
        let operands = [cells.text, self.draft.ir.constant(pattern)];
        let matches = self.draft.ir.call(&is::fits_pattern::KERNEL, cells.valued, &operands);
        let (failing, faults) = (self.draft.ir.and_not(cells.valued, matches), self.draft.ir.faults(matches));
        let (undecided, mismatched) = (self.draft.ir.and(failing, faults), self.draft.ir.and_not(failing, faults));
        self.refuse(cells, "pattern", mismatched, failure);
        self.refuse(
            cells,
            "limit",
            undecided,
            "needs more backtracking for its pattern than --max-backtracking allows",
        );
    }

    /// Those of the rows on which the cell is of its type, and within the bounds.
    fn within(&mut self, cells: FieldCells, bounds: Vec<Bound>, rows: Id) -> Id {
        if matches!(cells.field.kind, FieldType::Text(TextFormat::Any)) {
            return rows;
        }
        let range = self.of_type(cells, |kind| ValueRange::new(kind, bounds.clone()));
        self.draft.holding(&is_in_value_range::KERNEL, rows, &[cells.text, range])
    }

    /// The canonical text of each value.
    pub(super) fn value(&mut self, cells: FieldCells) -> Id {
        if let FieldType::Text(_) = cells.field.kind {
            return cells.text;
        }
        let kind = self.of_type(cells, |kind| kind);
        self.draft.ir.call(&value_of_cell::KERNEL, cells.valued, &[cells.text, kind])
    }

    /// What `prepare` makes of the type of the cells. A value that the file stores as such has no spelling of its own.
    fn of_type<T: Send + Sync + 'static>(&mut self, cells: FieldCells, prepare: impl Fn(FieldType) -> T) -> Id {
        let object = |draft: &mut ProgramDraft, kind| draft.object(prepare(kind));
        let kind = cells.field.kind.clone();
        match &kind {
            _ if !self.layout.is_typed => object(&mut self.draft, kind),
            // JSON has no dates.
            FieldType::Moment(..) if self.layout.is_keyed => object(&mut self.draft, kind),
            FieldType::Number(spelling) if spelling.decimal != "." => {
                let (rows, index) = (self.draft.data, self.draft.ir.constant(cells.index));
                let stored = self.draft.ir.call(&HOLDS_NUMBER, rows, &[index]);
                let [standard, own] = [kind.in_standard_spelling(), kind].map(|kind| object(&mut self.draft, kind));
                self.draft.ir.select(rows, stored, standard, own)
            }
            _ => object(&mut self.draft, kind.or_as_stored()),
        }
    }

    /// Says on these rows what the cell is, or does.
    pub(super) fn refuse(
        &mut self,
        FieldCells { field, text, .. }: FieldCells,
        code: &'static str,
        rows: Id,
        failure: &str,
    ) {
        let value = MessagePart::Value(self.draft.ir.call(&quoted::KERNEL, rows, &[text]));
        let (verb, gist) = failure.strip_prefix("is ").map_or((" ", failure), |gist| (" is ", gist));
        let parts = [value, MessagePart::Text(verb), MessagePart::Gist(gist)];
        self.draft.complain(SiteKind::Fault, code, rows, Some((&field.name, text)), &parts);
    }
}

fn choices(words: &[String]) -> Choices {
    words.iter().map(String::as_str).collect()
}
