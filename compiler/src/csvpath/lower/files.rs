//! The files that rules read, and those that they hand to the run.

use shardpath_vm::{Site, SiteKind, Value};

use super::Lowering;
use crate::ir::{Id, Op};

/// A row of a table on some lines, which waits to see whether they match.
pub(super) struct PendingRow {
    site: Site,
    rows: Id,
    cells: Id,
}

impl Lowering<'_> {
    /// Notes that the rules read this file, if its name is known, so that no output takes its place.
    pub(crate) fn reads_file(&mut self, path: Id) {
        self.tables.files.extend(self.ir.known(path).and_then(Value::as_text).map(str::to_owned));
    }

    /// Hands over whole files. See [`SiteKind::File`].
    pub(crate) fn hand_over_file(&mut self, rows: Id, file: Id) {
        let rows = self.running(rows);
        self.hand_over(site(SiteKind::File, String::new(), Vec::new()), rows, file);
    }

    /// Hands over a row of a table for each of the lines that turns out to match. See [`SiteKind::Table`].
    pub(crate) fn hand_over_row(&mut self, path: String, columns: Vec<String>, rows: Id, cells: Id) {
        let rows = self.running(rows);
        self.line.table_rows.push(PendingRow { site: site(SiteKind::Table, path, columns), rows, cells });
    }

    pub(super) fn settle_tables(&mut self, matched: Id) {
        for PendingRow { site, rows, cells } in std::mem::take(&mut self.line.table_rows) {
            let rows = self.ir.and(rows, matched);
            self.hand_over(site, rows, cells);
        }
    }

    fn hand_over(&mut self, site: Site, rows: Id, text: Id) {
        if rows != Id::NO {
            let site = self.tables.site(site);
            self.ir.add(Op::Log(site), rows, &[text]);
        }
    }
}

fn site(kind: SiteKind, source: String, columns: Vec<String>) -> Site {
    Site { headers: columns.into_iter().map(Some).collect(), reported: false, shown: false, ..Site::new(kind, source) }
}
