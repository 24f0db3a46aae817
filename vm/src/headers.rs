//! The names of a file's columns.

use std::collections::HashMap;

use shardpath_scalar::text;

/// Column names, with their lookup.
#[derive(Debug, Clone, Default)]
pub struct Headers {
    names: Vec<String>,
    exact: HashMap<String, usize, foldhash::fast::RandomState>,
    /// By name in lower case. Several columns of one such name give None.
    caseless: HashMap<String, Option<usize>, foldhash::fast::RandomState>,
    /// For each column, the call that inserts it into every line, if one does.
    inserters: Vec<Option<i64>>,
}

impl Headers {
    /// Headers with exactly these names.
    pub fn new(names: Vec<String>) -> Self {
        let mut headers = Self::default();
        for (index, name) in names.iter().enumerate() {
            headers.exact.entry(name.clone()).or_insert(index);
            headers.caseless.entry(name.to_lowercase()).and_modify(|only| *only = None).or_insert(Some(index));
        }
        Self { inserters: vec![None; names.len()], names, ..headers }
    }

    /// A copy with one more column.
    pub(crate) fn inserting(&self, index: usize, name: &str, inserter: Option<i64>) -> Self {
        let (mut names, mut inserters) = (self.names.clone(), self.inserters.clone());
        names.insert(index, name.to_owned());
        inserters.insert(index, inserter);
        Self { inserters, ..Self::new(names) }
    }

    /// A copy without a column.
    pub(crate) fn removing(&self, index: usize) -> Self {
        let (mut names, mut inserters) = (self.names.clone(), self.inserters.clone());
        names.remove(index);
        inserters.remove(index);
        Self { inserters, ..Self::new(names) }
    }

    /// A copy with other names for the columns from `start` on.
    pub(crate) fn renaming(&self, start: usize, new: &[&str]) -> Self {
        let mut names = self.names.clone();
        names[start..].iter_mut().zip(new).for_each(|(name, &new)| new.clone_into(name));
        Self { inserters: self.inserters.clone(), ..Self::new(names) }
    }

    /// The column that a call has inserted.
    pub(crate) fn inserted_by(&self, inserter: i64) -> Option<usize> {
        self.inserters.iter().position(|&other| other == Some(inserter))
    }

    /// The name that a cell of a header row gives: trimmed, and without characters that could be delimiters.
    pub fn clean(cell: &str) -> String {
        text::strip(cell).replace([';', ',', '|', '\t', '`'], "")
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

    /// The first column of this name, or else the only one that differs from it by letter case alone.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_exactly(name).or_else(|| *self.caseless.get(&name.to_lowercase())?)
    }
}

impl crate::lift::Object for Headers {}
