//! Gathers what a shard's events hand over for files.

use std::collections::{BTreeMap, HashSet};

use shardpath_compiler::Unit;
use shardpath_vm::{Event, SiteKind};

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
    /// The next rows of a table.
    Rows {
        /// The names of the columns.
        columns: Vec<String>,
        /// The rows, in the form of [`shardpath_scalar::row`].
        cells: String,
    },
}

/// One part for each file that the events are about.
pub(super) fn file_parts(events: &[Event], unit: &Unit) -> Vec<FilePart> {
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
    let mut tables = BTreeMap::new();
    for event in of_kind(SiteKind::Table) {
        let site = &sites[event.site];
        tables.entry(&site.source).or_insert((site, String::new())).1.push_str(event.text);
    }
    parts.extend(tables.into_values().map(|(site, cells)| {
        let columns = site.headers.iter().flatten().cloned().collect();
        FilePart { path: site.source.clone(), content: Content::Rows { columns, cells } }
    }));
    parts
}
