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
}

impl Headers {
    /// Headers with exactly these names.
    pub fn new(names: Vec<String>) -> Self {
        let mut headers = Self::default();
        for (index, name) in names.iter().enumerate() {
            headers.exact.entry(name.clone()).or_insert(index);
            headers.caseless.entry(name.to_lowercase()).and_modify(|only| *only = None).or_insert(Some(index));
        }
        Self { names, ..headers }
    }

    /// The name that a cell of a header row gives: trimmed, and without characters that could be delimiters.
    pub fn clean(cell: &str) -> String {
        text::strip(cell).replace([';', ',', '|', '\t', '`'], "")
    }

    /// The names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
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
