//! Lines as the typed rows of a table, for outputs such as Parquet.
//!
//! A front end says what its rules make of columns, as [`ColumnRules`]. A [`TablePlan`] applies those to the headers
//! and the first records of one input, so that all shards and ranges have the same columns. [`TableRows`] then takes
//! lines in place of their text.

mod declared;
mod gather;
mod layout;
mod plan;
mod read;
mod rules;
mod samples;

use std::sync::Arc;

use shardpath_scalar::typed::RowBatch;

pub use self::declared::FieldSpelling;
use self::gather::LineCells;
pub use self::plan::{InputColumns, LineKind, TablePlan, unique_names};
pub use self::rules::{ColumnRef, ColumnRules, ColumnStep, Declaration, EditValue, Spelling};
pub use self::samples::Samples;
use crate::interpreter::BatchFrame;
use crate::lift::Operands;
use crate::line::EditedLines;
use crate::members::own_headers;
use crate::{Context, EVENT_SIZE, Fault, Headers, Instruction, Mask, Outcome, Value};

/// The rows that some lines have made.
#[derive(Debug)]
pub struct TableRows {
    plan: Arc<TablePlan>,
    /// In line order.
    pub batches: Vec<RowBatch>,
    /// The cells that the table cannot hold.
    pub misfits: Vec<Misfit>,
    /// About how many bytes both take.
    pub(crate) held: usize,
}

/// A cell that a table cannot hold.
#[derive(Debug)]
pub struct Misfit {
    /// The index of its line in the shard.
    pub line: usize,
    /// The name of its column, if it has one.
    pub header: Option<String>,
    /// Its index in the input, unless the rules have put it there.
    pub index: Option<usize>,
    /// What is wrong.
    pub fault: Fault,
}

/// What became of the rows that were added to a table. Header rows are in neither.
#[derive(Debug, Clone, Copy, Default)]
struct AddedRows {
    written: Mask,
    /// Those that are left out for a misfit.
    refused: Mask,
}

impl TableRows {
    /// None yet.
    pub fn new(plan: Arc<TablePlan>) -> Self {
        Self { plan, batches: Vec::new(), misfits: Vec::new(), held: 0 }
    }

    /// Adds some lines of a batch as the input has them. One with a misfit is left out.
    pub fn add_unedited(&mut self, rows: &Mask, context: &Context) {
        self.add(LineCells::Input, rows, &Value::None, context);
    }

    /// Adds lines that have these `headers`.
    fn add<'a>(&mut self, cells: LineCells<'_, 'a>, rows: &Mask, headers: &Value, context: &Context<'a>) -> AddedRows {
        let headers = headers.as_object::<Headers>();
        let layout = self.plan.layout(headers);
        let rows = self.plan.without_header_rows(rows, &layout, context);
        if rows.is_empty() {
            return AddedRows::default();
        }
        let earlier = self.misfits.len();
        let mut batch = gather::rows(&self.plan, &layout, cells, &rows, headers, context, &mut self.misfits);
        let mut refused = Mask::NONE;
        if self.misfits.len() > earlier && self.plan.kind != LineKind::Unmatched {
            self.misfits[earlier..].iter().for_each(|misfit| refused.set(misfit.line - context.first, true));
            let is_kept = Vec::from_iter(rows.iter().map(|row| !refused.has(row)));
            batch = batch.filter(|row| is_kept[row]);
        }
        self.held += batch.size() + (self.misfits.len() - earlier) * EVENT_SIZE;
        self.batches.push(batch);
        AddedRows { written: rows & !refused, refused }
    }
}

/// Carries out an instruction that writes lines to an output which is a table, and gives whether it was one. The rows
/// of the unmatched lines gain those that the table of the collected ones has refused.
pub(crate) fn take_lines<'c, 'a>(
    instruction: Instruction,
    rows: &mut Mask,
    mut operands: Operands<'c, 'a>,
    frame: &BatchFrame,
    member: usize,
    context: &'c Context<'a>,
    outcome: &mut Outcome<'a>,
) -> bool {
    let output = match instruction {
        Instruction::Write { output, .. } => usize::from(output),
        Instruction::Compose(_) => 0,
        _ => return false,
    };
    let refused = std::mem::take(&mut outcome.refused);
    if output == 1 {
        *rows = *rows | refused;
    }
    let Some(Some(table)) = outcome.tables.get_mut(output) else { return false };
    let cells = match instruction {
        Instruction::Compose(_) => LineCells::Composed(operands),
        _ => {
            // The table has its own list of the columns to keep.
            operands.next();
            LineCells::Edited(EditedLines::take(&mut operands, context))
        }
    };
    // Only the last line of a batch may change the headers.
    let before = Mask::below(frame.lines.len() - usize::from(frame.new_headers.is_some()));
    for (rows, headers) in [(*rows & before, Some(&frame.headers)), (*rows & !before, frame.new_headers.as_ref())] {
        let Some(headers) = headers.filter(|_| !rows.is_empty()) else { continue };
        let AddedRows { written, refused } = table.add(cells, &rows, own_headers(headers, member), context);
        outcome.trace.iter_mut().for_each(|trace| trace.write(output, context.first, &written));
        outcome.refused = outcome.refused | refused;
    }
    true
}
