//! The line and its headers, as the rules have edited them so far.

use std::collections::{BTreeSet, HashMap};

use shardpath_vm::align::{WRITTEN_COLUMNS, check_keys};
use shardpath_vm::kernels::cells::{CELL, WIDTH, find_header};
use shardpath_vm::kernels::counting::count_up;
use shardpath_vm::kernels::editing::{archived_size, check_columns, without_inserted};
use shardpath_vm::kernels::tracking::has_only_blanks;
use shardpath_vm::{Kernel, Mark, Site, SiteKind, Target, Value};

use super::edits::NamedColumn;
use super::{Call, Lowering};
use crate::csvpath::syntax::{Component, CsvPath};
use crate::csvpath::walk::header_index;
use crate::ir::{Id, Op};

/// For the place of each call of `insert`, that of the first with the same index and name. They fill one column.
pub(super) fn insert_sites(path: &CsvPath, source: &str) -> HashMap<usize, usize> {
    let mut first_sites = HashMap::new();
    let sites = path.expressions().filter_map(|expr| {
        let (_, args) = expr.call_of(&["insert"])?;
        let column = [0, 1].map(|place| &source[args[place].span.clone()]);
        Some((expr.span.start, *first_sites.entry(column).or_insert(expr.span.start)))
    });
    sites.collect()
}

impl Lowering<'_> {
    pub(crate) fn headers(&mut self) -> Id {
        self.line.headers.unwrap_or_else(|| self.starting_headers(self.member))
    }

    /// The headers that fit the line's cells: without those of the `insert` calls that have yet to run on it.
    pub(crate) fn line_headers(&mut self) -> Id {
        let (mut headers, evaluated) = (self.headers(), self.line.flow.evaluated);
        for site in self.insert_sites.values().copied().collect::<BTreeSet<usize>>() {
            let (done, site) = (self.line.insertions.get(&site).copied().unwrap_or(Id::NO), self.ir.constant(site));
            let without = self.ir.call(&without_inserted::KERNEL, evaluated, &[headers, site]);
            headers = self.ir.select(evaluated, done, headers, without);
        }
        headers
    }

    /// The constant that stands for the column of a call of `insert`.
    pub(crate) fn insert_site(&mut self, call: Call) -> Id {
        self.ir.constant(self.insert_sites[&call.expr.span.start])
    }

    /// Notes that a call of `insert` has run.
    pub(crate) fn note_insertion(&mut self, call: Call) {
        let done = self.line.insertions.entry(self.insert_sites[&call.expr.span.start]).or_insert(Id::NO);
        *done = self.ir.or(*done, call.rows);
    }

    /// Carries from each line to the next, scanned or not, whether it is blank.
    pub(super) fn watch_blanks(&mut self) {
        if self.path.calls(&["after_blank"]) {
            let (blank, follows, line) = (self.hidden("blank"), self.hidden("follows blank"), self.line_operands());
            let before = self.ir.load(blank, Id::YES, Id::NO);
            self.ir.store(follows, Id::YES, before);
            let is_blank = self.ir.call(&has_only_blanks::KERNEL, Id::YES, &line);
            self.ir.store(blank, Id::YES, is_blank);
        }
    }

    /// Whether the file's previous line is blank.
    pub(crate) fn follows_blank(&mut self, rows: Id) -> Id {
        let follows = self.hidden("follows blank");
        self.ir.load(follows, rows, Id::NO)
    }

    /// Changes the headers, for the rest of the line and for all later lines.
    pub(crate) fn set_headers(&mut self, rows: Id, headers: Id) {
        let old = self.headers();
        self.line.headers = Some(self.ir.select(self.line.flow.evaluated, rows, headers, old));
    }

    pub(super) fn settle_headers(&mut self) {
        match self.line.headers {
            Some(headers) if self.is_joint() => self.leave_headers(self.member, self.line.flow.evaluated, headers),
            Some(headers) => _ = self.ir.add(Op::Settle, self.line.flow.evaluated, &[headers]),
            None => {}
        }
    }

    /// The index of the header that has this name or number, or None.
    pub(crate) fn column(&mut self, name: &str) -> Id {
        if let Some(index) = header_index(name) {
            return self.ir.constant(index);
        }
        let (headers, name) = (self.line_headers(), self.ir.text(name));
        self.ir.call(&find_header::KERNEL, self.line.flow.evaluated, &[headers, name])
    }

    /// The trimmed cell under a header.
    pub(crate) fn cell(&mut self, header: &str, rows: Id) -> Id {
        let index = self.column(header);
        self.cell_under(header, index, rows)
    }

    /// The same, where the header is known to be at an index.
    pub(crate) fn cell_under(&mut self, header: &str, index: Id, rows: Id) -> Id {
        let mut operands = match self.named(header) {
            Some(column) => self.line.edits.of_column(&column, &mut self.ir),
            None => self.line_operands(),
        };
        operands.push(index);
        let cell = self.ir.call(&CELL, rows, &operands);
        self.ir.name_column(cell, header.to_owned());
        cell
    }

    fn named(&mut self, header: &str) -> Option<NamedColumn> {
        let is_surely_a_name = header.starts_with(char::is_alphabetic) && !header.ends_with(char::is_whitespace);
        is_surely_a_name.then(|| (self.line_headers(), header.to_lowercase()))
    }

    /// Calls `CELL` or `RAW_CELL`.
    pub(crate) fn cell_at(&mut self, kernel: &'static Kernel, index: Id, rows: Id) -> Id {
        let mut operands = self.line_operands();
        operands.push(index);
        self.ir.call(kernel, rows, &operands)
    }

    /// How many cells the line has.
    pub(crate) fn width(&mut self, rows: Id) -> Id {
        let operands = self.line.edits.of_width(&mut self.ir);
        self.ir.call(&WIDTH, rows, &operands)
    }

    /// Replaces the cell at an index that the rows have, which is that of `header`.
    pub(crate) fn replace_cell(&mut self, call: Call, rows: Id, header: Id, index: Id, value: Id) {
        let name = self.ir.known(header).and_then(Value::as_text).map(str::to_owned);
        let column = name.and_then(|name| self.named(&name));
        self.line.edits.add([rows, Id::NO, index, value], call.expr.span.start, column);
    }

    /// Inserts a cell at an index that is at most the rows' width.
    pub(crate) fn insert_cell(&mut self, call: Call, rows: Id, index: Id, value: Id) {
        self.line.edits.add([rows, Id::YES, index, value], call.expr.span.start, None);
        self.leave_new_column(rows, index);
    }

    /// The operands of a kernel's `EditedLine` parameter.
    pub(super) fn line_operands(&mut self) -> Vec<Id> {
        self.line.edits.of_line(&mut self.ir)
    }

    /// The indexes of the cells that are written, as a stack, or None for all.
    pub(crate) fn kept_columns(&mut self, rows: Id) -> Id {
        let own = self.path.calls(&["collect", "remove"]).then(|| self.hidden("kept columns"));
        let own = own.map_or(Id::NONE, |columns| self.ir.load(columns, rows, Id::NONE));
        self.among_columns_left(own, rows)
    }

    /// Chooses the cells that are written, from now on.
    pub(crate) fn keep_columns(&mut self, rows: Id, indexes: Id) {
        let columns = self.hidden("kept columns");
        self.tables.kept_columns = Some(columns);
        self.ir.store(columns, rows, indexes);
    }

    /// Reports the returned lines that lack a column which `collect()` has chosen. They stay matches.
    pub(super) fn check_columns(&mut self, returned: Id) {
        let Some(collect) = self.path.expressions().find(|expr| expr.call_of(&["collect"]).is_some()) else { return };
        let within = |rule: &Component| rule.span.contains(&collect.span.start);
        self.line.flow.component = self.path.components.iter().position(within).unwrap_or(0);
        let columns = self.kept_columns(returned);
        self.inside(collect, |this| this.run(&check_columns::KERNEL, returned, &[columns]));
    }

    /// Adds up what the returned lines take in the archive, if the rules ask.
    pub(super) fn count_bytes(&mut self, returned: Id) {
        let group = &self.options.group;
        if group.archived && group.resolver.is_some() && group.name.is_some() && self.path.calls(&["count_bytes"]) {
            let (columns, bytes) = (self.kept_columns(returned), Target::Fixed(self.hidden("bytes")));
            let columns = self.written_columns(returned, columns);
            let size = self.run(&archived_size::KERNEL, returned, &[columns]);
            self.ir.apply(&count_up::KERNEL, bytes, returned, &[size], &[]);
        }
    }

    pub(super) fn write_lines(&mut self, output: u8, rows: Id) {
        let columns = self.kept_columns(rows);
        self.write_columns(output, rows, columns);
    }

    pub(super) fn write_columns(&mut self, output: u8, rows: Id, columns: Id) {
        let columns = self.written_columns(rows, columns);
        let operands = [vec![columns], self.line_operands()].concat();
        self.ir.add(Op::Write(output), rows, &operands);
        self.check_keys(rows, columns);
    }

    /// The `kept` columns or, for a line that names its own cells, those cells in the columns of the file's table.
    fn written_columns(&mut self, rows: Id, kept: Id) -> Id {
        let (read, evaluated) = (self.starting_headers(self.member), self.line.flow.evaluated);
        let headers = self.line.headers.map_or(read, |edited| self.ir.select(rows, evaluated, edited, read));
        let operands = [self.line_operands(), vec![headers, kept]].concat();
        self.ir.call(&WRITTEN_COLUMNS, rows, &operands)
    }

    /// Reports the lines of which a key is not written. No rule has caused that, and none learns of it.
    fn check_keys(&mut self, rows: Id, columns: Id) {
        let (checked, on_error) = (self.ir.call(&check_keys::KERNEL, rows, &[columns]), self.path.modes.on_error);
        let faults = self.ir.faults(checked);
        let rows = self.ir.and(rows, faults);
        let site =
            Site { reported: on_error.collect, shown: on_error.print, ..Site::new(SiteKind::Fault, "file".into()) };
        let site = self.tables.site(site);
        self.ir.add(Op::Log(site), rows, &[checked]);
        self.ir.add(
            Op::Mark(Mark::Failed),
            if on_error.fail && self.path.modes.tolerance.is_none() { rows } else { Id::NO },
            &[],
        );
    }
}
