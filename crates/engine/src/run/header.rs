//! The header of a table, and what is made of it. Files that start alike share one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use shardpath_compiler::{HeaderRow, Remark, Specialize, Unit};
use shardpath_csv::Dialect;
use shardpath_csv::index::{Index, records};
use shardpath_vm::Headers;

use crate::input::{Format, Input};
use crate::lock;

/// A program for one header, and what is amiss with that header.
type SpecializedUnit = (Arc<Unit>, Vec<Remark>);

/// Some rules, and their program for one header unless that would be too large.
type Specialization = (Arc<dyn Specialize>, Option<SpecializedUnit>);

/// How many different headers are kept.
const MAX_HEADERS: usize = 64;

/// The recent headers of one run, the latest first.
#[derive(Default)]
pub(super) struct HeaderCache(Mutex<VecDeque<Arc<CachedHeader>>>);

impl HeaderCache {
    /// The input's header, which is only read if no recent file had the same.
    pub(super) fn of(&self, input: &Input) -> Arc<CachedHeader> {
        let mut known = lock(&self.0);
        known.iter().find(|header| header.is_that_of(input)).cloned().unwrap_or_else(|| {
            known.truncate(MAX_HEADERS - 1);
            known.push_front(Arc::new(CachedHeader::of(input)));
            known[0].clone()
        })
    }
}

#[derive(Debug)]
pub(super) struct CachedHeader {
    dialect: Dialect,
    format: Format,
    lines_above: u64,
    /// The text up to the first byte of the first filled row's line end or, if there is none, all of it.
    text: String,
    has_line_end: bool,
    /// The first line that is not blank. Rules that fit themselves to it take it even if it is an empty row.
    row: Option<HeaderRow>,
    pub(super) specialized_names: Option<Arc<Headers>>,
    /// None if there is no data.
    pub(super) names: Option<Arc<Headers>>,
    /// What each of the rules that have met it were compiled to.
    specialized: Mutex<Vec<Specialization>>,
}

impl CachedHeader {
    pub(super) fn of(input: &Input) -> Self {
        let (head, dialect, filled) = (&input.head, input.dialect, input.header(true));
        let is_typed = input.format != Format::Csv;
        let row_of =
            |(line, text)| Some(HeaderRow { line: Some(line), cells: records(text, dialect).next()?, is_typed });
        let names = |row: Option<&HeaderRow>| row.map(|row| Arc::new(names_of(&row.cells)));
        let of_keys =
            input.keys.as_ref().map(|keys| HeaderRow { line: None, cells: keys.headers.names().to_vec(), is_typed });
        let (row, mut index) = (of_keys.or_else(|| input.header(false).and_then(row_of)), Index::default());
        let end = filled.map_or(head.len(), |(_, text)| {
            index.build(text.as_bytes(), dialect);
            head.len() - text.len() + index.record_span(text.as_bytes(), 0).end
        });
        let specialized_names = names(row.as_ref());
        Self {
            dialect,
            format: input.format,
            lines_above: input.lines_above_head,
            text: head[..head.len().min(end + 1)].to_owned(),
            has_line_end: end < head.len(),
            names: match filled == input.header(false) {
                true => specialized_names.clone(),
                // A column of missing values is data, although nothing names it.
                false if filled.is_none() && !input.may_have_empty_rows() => Some(Arc::default()),
                false => names(filled.and_then(row_of).as_ref()),
            },
            specialized_names,
            row,
            specialized: Mutex::default(),
        }
    }

    pub(super) fn is_that_of(&self, input: &Input) -> bool {
        let head = &input.head;
        (self.dialect, self.format, self.lines_above) == (input.dialect, input.format, input.lines_above_head)
            && input
                .keys
                .as_ref()
                .is_none_or(|keys| self.row.as_ref().is_some_and(|row| row.cells == keys.headers.names()))
            && if self.has_line_end { head.starts_with(&self.text) } else { *head == self.text }
    }

    /// Compiles the rules for it, once. None if the program would be too large.
    pub(super) fn specialize(&self, rules: Arc<dyn Specialize>) -> Option<SpecializedUnit> {
        let mut known = lock(&self.specialized);
        if let Some((_, specialized)) = known.iter().find(|(other, _)| Arc::ptr_eq(other, &rules)) {
            return specialized.clone();
        }
        let specialized =
            rules.clone().specialize(self.row.as_ref()).ok().map(|(unit, remarks)| (Arc::new(unit), remarks));
        known.push((rules, specialized.clone()));
        specialized
    }
}

pub(super) fn names_of(cells: &[String]) -> Headers {
    Headers::new(cells.iter().map(|cell| Headers::clean(cell)).collect())
}
