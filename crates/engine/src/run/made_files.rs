//! Gathers what a shard's events hand over for files.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use shardpath_compiler::Unit;
use shardpath_formats::{OutputFormat, TableWriter};
use shardpath_scalar::typed::{Field, RowBatch, row};
use shardpath_vm::{LoggedEvent, SiteKind};

use super::{Output, Step};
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
    /// The next bytes of a table, in Parquet.
    Table(Vec<u8>),
}

/// The files that one program makes in one pass.
pub(super) struct MadeFiles<'p> {
    unit: usize,
    rules: &'p Unit,
    /// One for each of the rules' tables.
    tables: Vec<(Arc<[Field]>, TableWriter)>,
}

impl<'p> MadeFiles<'p> {
    /// For the `rules` at the place `unit`, which so many `workers` run.
    pub(super) fn new(unit: usize, rules: &'p Unit, workers: usize) -> io::Result<Self> {
        let tables = rules.tables.iter().map(|table| {
            let fields = table.columns.iter().zip(&table.kinds).map(|(name, &kind)| Field { name: name.clone(), kind });
            Ok((fields.collect(), TableWriter::new(OutputFormat::Parquet, table.path.clone(), workers)?))
        });
        Ok(Self { unit, rules, tables: tables.collect::<io::Result<_>>()? })
    }

    /// Adds a step for each file that the events are about.
    pub(super) fn prepare<'o>(&'o self, events: &[LoggedEvent], outputs: &'o [&dyn Output], steps: &mut Vec<Step<'o>>) {
        let (unit, sites) = (self.unit, &self.rules.program.sites);
        let of_kind = |kind| events.iter().filter(move |event| sites[event.site].kind == kind);
        let mut later = HashSet::new();
        let last_wholes = of_kind(SiteKind::File).rev().filter_map(|event| {
            let (path, rest) = event.text.split_once('\0').filter(|(path, _)| later.insert(*path))?;
            let (source, text) = rest.split_once('\0')?;
            Some(FilePart { path: path.into(), content: Content::Whole { text: text.into(), source: source.into() } })
        });
        for part in Vec::from_iter(last_wholes).into_iter().rev() {
            steps.push(Box::new(move || OutputEvent::File { unit, part: &part }.send(outputs)));
        }
        for (table, (fields, writer)) in self.rules.tables.iter().zip(&self.tables) {
            let mut batch = RowBatch::new(fields.clone());
            let rows = of_kind(SiteKind::Table).filter(|event| sites[event.site].source == table.path);
            rows.for_each(|event| row::read(event.text, &mut batch));
            steps.push(Box::new(move || self.send(&table.path, outputs, |out| writer.append(vec![batch], out))));
        }
    }

    /// Does the encoding that waits for a worker.
    pub(super) fn encode_waiting(&self) {
        self.tables.iter().for_each(|(_, writer)| writer.encode_waiting());
    }

    /// Ends every table, so that one without rows is made too.
    pub(super) fn finish(&self, outputs: &[&dyn Output]) -> io::Result<()> {
        let mut tables = self.rules.tables.iter().zip(&self.tables);
        tables.try_for_each(|(table, (fields, writer))| {
            self.send(&table.path, outputs, |out| writer.finish(fields.clone(), out))
        })
    }

    fn send(
        &self,
        path: &str,
        outputs: &[&dyn Output],
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        let outputs = if bytes.is_empty() { &[] } else { outputs };
        OutputEvent::File { unit: self.unit, part: &FilePart { path: path.into(), content: Content::Table(bytes) } }
            .send(outputs)
    }
}
