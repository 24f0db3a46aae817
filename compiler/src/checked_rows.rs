//! What Table Schema and JSON Schema do alike with whole rows.

use shardpath_vm::kernels::complaints::EXTRA_CELLS;
use shardpath_vm::kernels::position::NOT_BLANK;
use shardpath_vm::table::{ColumnRef, ColumnStep, Declaration};
use shardpath_vm::{Site, SiteKind};

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Id, Op};
use crate::specialize::{MessagePart, ProgramDraft};
use crate::{Options, Reading, Remark, Unit};

impl Remark {
    /// An error about one column of the header.
    pub(crate) fn of_header(code: &'static str, header: &str, message: String) -> Self {
        Self { header: Some(header.to_owned()), ..Self::error(code, message) }
    }
}

impl ProgramDraft {
    /// Gives a column its type in a table that is written.
    pub(crate) fn declare(&mut self, index: usize, declaration: Declaration) {
        self.columns.push(ColumnStep::Declare(ColumnRef::Index(index as i64), declaration));
    }

    /// Reports each cell that these rows have past so many.
    pub(crate) fn refuse_extra_cells(&mut self, rows: Id, width: usize) {
        let (long, width) = (self.having(width), self.ir.constant(width));
        let long = self.ir.and(rows, long);
        let extras = self.ir.call(&EXTRA_CELLS, long, &[width]);
        self.log(Site::new(SiteKind::Fault, "extra-field".into()), long, extras);
    }

    /// Those of the rows that have the cell of a column. The others get an error.
    pub(crate) fn require_cell(&mut self, rows: Id, index: usize, name: &str) -> Id {
        let having = self.having(index);
        let short = self.ir.and_not(rows, having);
        let parts = [MessagePart::Text("the row ends before this column")];
        self.complain(SiteKind::Fault, "missing-field", short, Some((name, Id::NONE)), &parts);
        self.ir.and(rows, having)
    }

    /// Reports the faults of a call that has some just where it is not `True`.
    pub(crate) fn log_failures(&mut self, source: &str, rows: Id, call: Id) {
        let failing = self.ir.and_not(rows, call);
        self.log(Site::new(SiteKind::Fault, source.to_owned()), failing, call);
    }

    /// As [`finish`](Self::finish), where the rows without errors match, and are collected under the header.
    /// `columns` are those to write, or None for all.
    pub(crate) fn finish_checked(
        mut self,
        [header, columns]: [Id; 2],
        rules: Vec<Span>,
        reading: Reading,
        options: &Options,
    ) -> Result<Unit, Vec<Diagnostic>> {
        self.ir.span = 0..0;
        let (sound, broken) = (self.ir.and_not(self.data, self.failed), self.ir.and(self.data, self.failed));
        // A blank line may be an error, but has no cells to write.
        let not_blank = self.ir.call(&NOT_BLANK, Id::YES, &[]);
        let broken = self.ir.and(broken, not_blank);
        for (output, wanted, lines) in [(0, options.collect, sound), (1, options.unmatched, broken)] {
            let (lines, no_edits) = (self.ir.or(header, lines), self.ir.constant(0usize));
            self.ir.add(Op::Write(output), if wanted { lines } else { Id::NO }, &[columns, no_edits]);
        }
        self.finish(sound, rules, reading, options)
    }

    /// The line above the data that is not blank.
    pub(crate) fn header_row(&mut self) -> Id {
        let not_blank = self.ir.call(&NOT_BLANK, Id::YES, &[]);
        self.ir.and_not(not_blank, self.data)
    }
}
