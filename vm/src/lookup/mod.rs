//! Tables that rules look into, each made from another file before the first line runs.
//!
//! A program only lists its [`Lookup`]s. For each, the run has a program of its own fill a [`LookupBuilder`] from the
//! file, and lends the [`LookupTable`] to the kernels through its [`Bindings`](crate::Bindings).

mod index;
mod key;
mod numerals;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use self::index::{Entry, FoundCell, Hit};
use self::index::{KeyIndex, SharedIndex};
pub(crate) use self::key::KeyColumns;
use crate::{List, NotationRemark, Reads, Value};

/// The file that a [`Lookup`] reads.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum LookupFile {
    /// One that the rules name.
    Named(String),
    /// The earlier delivery of the data, if the run has one.
    Previous,
    /// The data of the program at this place in the rules file, which may be the one that asks. Its front end reads the
    /// keys.
    DataOf(usize),
}

/// What a program asks of another file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Lookup {
    /// The file.
    pub file: LookupFile,
    /// The columns whose cells together are the key of a row. Without any, only the file's facts are asked for.
    pub keys: Vec<String>,
    /// The column whose cell is kept for the first row of each key.
    pub value: Option<String>,
    /// What the program may read those cells as, if their notation matters.
    pub reads: Option<Reads>,
}

/// A table that all workers fill at once. Neither the order of rows nor a row that comes twice changes it.
#[derive(Debug, Default)]
pub struct LookupBuilder {
    pub(crate) index: SharedIndex,
    /// For each key column and then for that of the values, whether some row has it.
    pub(crate) seen: Vec<AtomicBool>,
}

impl LookupBuilder {
    /// An empty one.
    pub fn new(lookup: &Lookup) -> Self {
        Self { index: SharedIndex::default(), seen: lookup.columns().map(|_| AtomicBool::new(false)).collect() }
    }

    /// The first column that no row has had.
    pub fn unseen<'l>(&self, lookup: &'l Lookup) -> Option<&'l String> {
        lookup.columns().zip(&self.seen).find_map(|(name, seen)| (!seen.load(Relaxed)).then_some(name))
    }

    /// Empties it into the table of a file with so many data rows.
    pub fn finish(&self, rows: u64, headers: &[String], remarks: Vec<NotationRemark>) -> LookupTable {
        let headers = headers.iter().cloned().collect::<List>().into();
        LookupTable { index: self.index.take(), rows: Value::Int(rows as i64), headers, remarks }
    }
}

impl Lookup {
    /// All columns that it reads.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.keys.iter().chain(&self.value)
    }
}

/// What a [`Lookup`] has found in its file. The default is that of no file: it has no key, and its facts are None.
#[derive(Debug, Default)]
pub struct LookupTable {
    pub(crate) index: KeyIndex,
    pub(crate) rows: Value<'static>,
    pub(crate) headers: Value<'static>,
    /// The doubts about the notation of its values.
    pub remarks: Vec<NotationRemark>,
}
