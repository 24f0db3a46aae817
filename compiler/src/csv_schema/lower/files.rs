//! The checks of the files that cells name.

use shardpath_vm::Kernel;
use shardpath_vm::kernels::conditions::{IS_PRESENT, is_empty_text};
use shardpath_vm::kernels::disk::{LISTED_PATH, LISTED_ROOT, MISSING_FILE, WRONG_DIGEST, WRONG_FILE_COUNT, unlisted};

use super::{Detail, SchemaLowering};
use crate::csv_schema::syntax::{Algorithm, File, Span, TextArgument};
use crate::ir::Id;

impl SchemaLowering<'_> {
    pub(super) fn file_exists(&mut self, base: Option<&TextArgument>, cell: Id, rows: Id) -> (Id, Detail) {
        let operands = [self.disk, self.text_or(base, "", rows), cell];
        self.unless_objected(&MISSING_FILE, &operands, rows)
    }

    pub(super) fn checksum(&mut self, file: &File, algorithm: Algorithm, cell: Id, rows: Id) -> (Id, Detail) {
        let ([base, name], algorithm) = (self.file(file, rows), self.draft.object(algorithm));
        self.unless_objected(&WRONG_DIGEST, &[self.disk, base, name, cell, algorithm], rows)
    }

    pub(super) fn file_count(&mut self, file: &File, cell: Id, rows: Id) -> (Id, Detail) {
        let [base, name] = self.file(file, rows);
        self.unless_objected(&WRONG_FILE_COUNT, &[self.disk, base, name, cell], rows)
    }

    /// What goes unlisted is reported on the last row, whether or not that row gets as far as this check.
    pub(super) fn integrity(
        &mut self,
        [base, top]: [Option<&TextArgument>; 2],
        with_folders: bool,
        cell: Id,
        rows: Id,
        span: Span,
    ) -> (Id, Detail) {
        let (base, top) = (self.text_or(base, "", rows), self.text_or(top, "content", rows));
        let root = self.draft.ir.call(&LISTED_ROOT, rows, &[self.disk, base, cell, top]);
        let lists = self.draft.holding(&IS_PRESENT, rows, &[root]);
        let path = self.draft.ir.call(&LISTED_PATH, lists, &[self.disk, base, cell]);
        let shares_root =
            [base, top].iter().fold(lists, |rows, &text| self.draft.holding(&is_empty_text::KERNEL, rows, &[text]));
        let last = self.draft.ir.and(self.draft.data, self.is_last);
        let noted = self.draft.ir.or(lists, last);
        let strays =
            self.remembering(&unlisted::KERNEL, noted, &[lists, path, root, shares_root, last, with_folders.into()]);
        let incomplete = self.draft.holding(&IS_PRESENT, last, &[strays]);
        self.report(span, incomplete, Detail::Reason("not listed: ", strays));
        if !self.column().warning {
            self.draft.fatal = self.draft.ir.or(self.draft.fatal, incomplete);
        }
        (lists, Detail::Reason("the path leads through no existing folder named ", top))
    }

    fn file(&mut self, file: &File, rows: Id) -> [Id; 2] {
        [self.text_or(file.base.as_ref(), "", rows), self.text(&file.name, rows)]
    }

    /// Calls a kernel that gives None where the check holds, and the reason elsewhere.
    fn unless_objected(&mut self, kernel: &'static Kernel, operands: &[Id], rows: Id) -> (Id, Detail) {
        let reason = self.draft.ir.call(kernel, rows, operands);
        let failing = self.draft.holding(&IS_PRESENT, rows, &[reason]);
        (self.draft.ir.and_not(rows, failing), Detail::Reason("", reason))
    }
}
