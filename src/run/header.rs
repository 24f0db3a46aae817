//! The header of a table, and what is made of it. Files that start alike share one.

use std::sync::{Arc, OnceLock};

use shardpath_compiler::{Fit, HeaderRow, Remark, Unit};
use shardpath_vm::Headers;

use crate::index::{Index, records};
use crate::input::Input;
use crate::source::Dialect;

/// A program for one header, and what is amiss with that header.
type Fitted = (Arc<Unit>, Vec<Remark>);

#[derive(Debug)]
pub(super) struct Header {
    dialect: Dialect,
    /// The text up to the first byte of the row's line end or, if there is none, all of it.
    text: String,
    has_line_end: bool,
    row: Option<HeaderRow>,
    /// None if there is no data.
    pub(super) names: Option<Arc<Headers>>,
    /// Of one [`Rules`](crate::Rules), at most one program depends on the header.
    fitted: OnceLock<Option<Fitted>>,
}

impl Header {
    pub(super) fn of(&Input { ref head, dialect, .. }: &Input) -> Self {
        let row = records(head, dialect).zip(0..).find(|(cells, _)| !cells.is_empty());
        let row = row.map(|(cells, line)| HeaderRow { line, cells });
        let mut index = Index::default();
        index.build(head.as_bytes(), dialect);
        let end = row.as_ref().map_or(head.len(), |row| index.record_span(head.as_bytes(), row.line as usize).end);
        Self {
            dialect,
            text: head[..head.len().min(end + 1)].to_owned(),
            has_line_end: end < head.len(),
            names: row.as_ref().map(|row| Arc::new(names_of(&row.cells))),
            row,
            fitted: OnceLock::new(),
        }
    }

    pub(super) fn is_that_of(&self, input: &Input) -> bool {
        let head = &input.head;
        self.dialect == input.dialect
            && if self.has_line_end { head.starts_with(&self.text) } else { *head == self.text }
    }

    /// Compiles the rules for it, once. None if the program would be too large.
    pub(super) fn fit(&self, rules: Arc<dyn Fit>) -> Option<Fitted> {
        let fit = || rules.fit(self.row.as_ref()).ok().map(|(unit, remarks)| (Arc::new(unit), remarks));
        self.fitted.get_or_init(fit).clone()
    }
}

pub(super) fn names_of(cells: &[String]) -> Headers {
    Headers::new(cells.iter().map(|cell| Headers::clean(cell)).collect())
}
