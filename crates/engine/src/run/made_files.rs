//! Gathers what a shard's events hand over for files.

use std::collections::{BTreeMap, HashSet};
use std::io;

use shardpath_compiler::{TableSpec, Unit};
use shardpath_scalar::row::ValueType;
use shardpath_vm::{LoggedEvent, SiteKind};

use super::Output;
use crate::OutputEvent;

/// A part of a file that the rules make.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FilePart {
    /// Where the rules want the file.
    pub path: String,
    /// What goes into it.
    pub content: Content,
}

/// What a [`FilePart`] holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    /// The whole file, in place of any earlier one.
    Whole {
        /// Its text.
        text: String,
        /// The file that it was made from.
        source: String,
    },
    /// The next rows of a table. Every table ends with a part that has none.
    Rows {
        /// The names of the columns.
        columns: Vec<String>,
        /// Their types.
        kinds: Vec<ValueType>,
        /// The rows, in the form of [`shardpath_scalar::row`].
        cells: String,
    },
}

/// One part for each file that the events are about.
pub(super) fn file_parts(events: &[LoggedEvent], unit: &Unit) -> Vec<FilePart> {
    let sites = &unit.program.sites;
    let of_kind = |kind| events.iter().filter(move |event| sites[event.site].kind == kind);
    let mut later = HashSet::new();
    let last_wholes = of_kind(SiteKind::File).rev().filter_map(|event| {
        let (path, rest) = event.text.split_once('\0').filter(|(path, _)| later.insert(*path))?;
        let (source, text) = rest.split_once('\0')?;
        Some(FilePart { path: path.into(), content: Content::Whole { text: text.into(), source: source.into() } })
    });
    let mut parts: Vec<FilePart> = last_wholes.collect();
    parts.reverse();
    let mut rows = BTreeMap::<&str, String>::new();
    of_kind(SiteKind::Table).for_each(|event| rows.entry(&sites[event.site].source).or_default().push_str(event.text));
    parts.extend(unit.tables.iter().filter_map(|table| Some(rows_of(table, rows.remove(&*table.path)?))));
    parts
}

/// Hands over every table once more, so that one without rows is made too.
pub(super) fn end_tables(units: &[Unit], outputs: &[&dyn Output]) -> io::Result<()> {
    for (place, unit) in units.iter().enumerate().filter(|(_, unit)| unit.runs) {
        for part in unit.tables.iter().map(|table| rows_of(table, String::new())) {
            OutputEvent::File { unit: place, part: &part }.send(outputs)?;
        }
    }
    Ok(())
}

fn rows_of(table: &TableSpec, cells: String) -> FilePart {
    let TableSpec { path, columns, kinds } = table.clone();
    FilePart { path, content: Content::Rows { columns, kinds, cells } }
}
