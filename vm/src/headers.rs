//! The names of a file's columns.

use std::collections::HashMap;
use std::sync::Arc;

use shardpath_scalar::text;

use crate::notation::Section;

/// What the names of a header row lose.
const DELIMITERS: [char; 5] = [';', ',', '|', '\t', '`'];

/// Column names, with their lookup.
#[derive(Debug, Clone, Default)]
pub struct Headers {
    names: Vec<String>,
    exact: HashMap<String, usize, foldhash::fast::RandomState>,
    /// By name in lower case. Several spellings of one such name give None.
    caseless: HashMap<String, Option<usize>, foldhash::fast::RandomState>,
    /// For each column, the call that inserts it into every line, if one does.
    inserters: Vec<Option<i64>>,
    /// What `append` and `rename` have done, in order.
    changes: Vec<Change>,
    /// The lines that they head, unless those are the file's first.
    section: Option<Arc<Section>>,
}

/// What one call has done to one column.
#[derive(Debug, Clone)]
struct Change {
    site: i64,
    column: usize,
    /// None if the call added the column.
    former_name: Option<String>,
}

impl Headers {
    /// Headers with exactly these names.
    pub fn new(names: Vec<String>) -> Self {
        let mut headers = Self::default();
        for (index, name) in names.iter().enumerate() {
            headers.exact.entry(name.clone()).or_insert(index);
            let first = headers.caseless.entry(name.to_lowercase()).or_insert(Some(index));
            first.take_if(|first| names[*first] != *name);
        }
        Self { inserters: vec![None; names.len()], names, ..headers }
    }

    /// A copy with one more column.
    pub(crate) fn inserting(&self, index: usize, name: &str, inserter: Option<i64>) -> Self {
        let (mut names, mut inserters, mut changes) =
            (self.names.clone(), self.inserters.clone(), self.changes.clone());
        names.insert(index, name.to_owned());
        inserters.insert(index, inserter);
        changes.iter_mut().for_each(|change| change.column += usize::from(change.column >= index));
        Self { inserters, changes, section: self.section.clone(), ..Self::new(names) }
    }

    /// A copy with a column at the end, which the call at `site` adds.
    pub(crate) fn appending(&self, name: &str, site: i64) -> Self {
        let mut headers = self.inserting(self.names.len(), name, None);
        headers.changes.push(Change { site, column: self.names.len(), former_name: None });
        headers
    }

    /// A copy without a column.
    pub(crate) fn removing(&self, index: usize) -> Self {
        let (mut names, mut inserters, mut changes) =
            (self.names.clone(), self.inserters.clone(), self.changes.clone());
        names.remove(index);
        inserters.remove(index);
        changes.retain(|change| change.column != index);
        changes.iter_mut().for_each(|change| change.column -= usize::from(change.column > index));
        Self { inserters, changes, section: self.section.clone(), ..Self::new(names) }
    }

    /// A copy with the names that the call at `site` gives the columns from `start` on.
    pub(crate) fn renaming(&self, start: usize, new: &[&str], site: i64) -> Self {
        let (mut names, mut changes) = (self.names.clone(), self.changes.clone());
        for (column, &new) in (start..).zip(new) {
            let former_name = Some(std::mem::replace(&mut names[column], new.to_owned()));
            // Calls may rename a column on every line, so only the first change of each is kept.
            if !changes.iter().any(|change| (change.site, change.column) == (site, column)) {
                changes.push(Change { site, column, former_name });
            }
        }
        Self { inserters: self.inserters.clone(), changes, section: self.section.clone(), ..Self::new(names) }
    }

    /// These headers before the calls at these sites appended or renamed any, unless none has.
    pub(crate) fn before(&self, sites: &[i64]) -> Option<Self> {
        let undone = || self.changes.iter().rev().filter(|change| sites.contains(&change.site));
        undone().next()?;
        let mut names: Vec<Option<&String>> = self.names.iter().map(Some).collect();
        undone().for_each(|change| names[change.column] = change.former_name.as_ref());
        Some(Self::new(names.into_iter().flatten().cloned().collect()))
    }

    /// A copy that heads other lines.
    pub(crate) fn beginning(&self, section: Arc<Section>) -> Self {
        Self { section: Some(section), ..self.clone() }
    }

    pub(crate) fn section(&self) -> Option<&Section> {
        self.section.as_deref()
    }

    /// The column that a call has inserted.
    pub(crate) fn inserted_by(&self, inserter: i64) -> Option<usize> {
        self.inserters.iter().position(|&other| other == Some(inserter))
    }

    /// Whether `insert` has put this column into the line.
    pub(crate) fn is_inserted(&self, index: usize) -> bool {
        self.inserters.get(index).is_some_and(Option::is_some)
    }

    /// The name that a cell of a header row gives: trimmed, and without characters that could be delimiters.
    pub fn clean(cell: &str) -> String {
        text::strip(cell).replace(DELIMITERS, "")
    }

    /// The names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The names of the cells that a line has before any is inserted.
    pub fn of_input(&self) -> impl Iterator<Item = &str> {
        self.names.iter().zip(&self.inserters).filter(|(_, inserter)| inserter.is_none()).map(|(name, _)| name.as_str())
    }

    /// As [`find`](Self::find), among those cells.
    pub fn find_in_input(&self, name: &str) -> Option<usize> {
        let index = self.find(name).filter(|&index| self.inserters[index].is_none())?;
        Some(index - self.inserters[..index].iter().flatten().count())
    }

    /// The first column of exactly this name.
    pub fn find_exactly(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    /// The first column of this name, or else of the only name that differs from it by letter case alone. The name may
    /// have the characters that a header's has [lost](Self::clean).
    pub fn find(&self, name: &str) -> Option<usize> {
        let find = |name: &str| self.find_exactly(name).or_else(|| *self.caseless.get(&name.to_lowercase())?);
        find(name).or_else(|| name.contains(DELIMITERS).then(|| find(&Self::clean(name)))?)
    }
}

impl crate::lift::Object for Headers {}
