//! Reads the files that rules look into: each once, on all cores, and before the first line of the data.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use shardpath_compiler::Unit;
use shardpath_vm::{Heritage, Lookup, LookupBuilder, LookupFile, LookupTable, NotationRemark, Statements};

use super::{Kind, Output, Piece, RunContext, RunOptions, Step, run_programs};
use crate::input::{Data, ReadOptions};
use crate::lines::UNCLOSED_QUOTE;
use crate::{Compiled, Error, Rules, lock, unlock};

/// The tables that have been read for one rules file. Runs that share them see the same content of each file.
#[derive(Debug, Default)]
pub struct LookupTables {
    /// By a program's place in the rules file, and what it asks.
    tables: Mutex<HashMap<(usize, Lookup), Arc<LookupTable>>>,
}

/// The lookups that one pass over a file serves.
struct LookupPass<'r> {
    file: &'r LookupFile,
    /// One of the programs that ask. All would have the file read alike.
    unit: &'r Unit,
    lookups: Vec<&'r Lookup>,
    /// The place of each program that asks, and that of its lookup among the `lookups`.
    askers: Vec<(usize, usize)>,
}

impl LookupTables {
    /// Reads what the rules look into, unless that has been read. A run does this by itself.
    ///
    /// # Errors
    /// An [outage](Error::Outage) for a file that cannot be read, or that lacks a column.
    pub fn load(&self, rules: &Rules, context: &RunContext) -> Result<(), Error> {
        if rules.lookups().next().is_none() {
            return Ok(());
        }
        let context = context.clone().start()?;
        let (rules, mut tables) = (rules.bound(&context)?, lock(&self.tables));
        let mut passes: Vec<LookupPass> = Vec::new();
        for (unit, lookup) in
            rules.lookups().filter(|&(unit, lookup)| !tables.contains_key(&(unit.place, lookup.clone())))
        {
            let shared = passes.iter().position(|pass| pass.serves(unit, lookup, &context.options.read));
            let pass = match shared {
                Some(shared) => &mut passes[shared],
                None => {
                    passes.push_mut(LookupPass { file: &lookup.file, unit, lookups: Vec::new(), askers: Vec::new() })
                }
            };
            let place = pass.lookups.iter().position(|&other| other == lookup).unwrap_or(pass.lookups.len());
            pass.lookups.extend((place == pass.lookups.len()).then_some(lookup));
            pass.askers.push((unit.place, place));
        }
        for pass in passes {
            let read = pass.run(&rules, &context)?;
            tables.extend(pass.askers.iter().map(|&(unit, at)| ((unit, pass.lookups[at].clone()), read[at].clone())));
        }
        Ok(())
    }

    pub(super) fn insert(&self, unit: &Unit, lookup: &Lookup, table: Arc<LookupTable>) {
        lock(&self.tables).insert((unit.place, lookup.clone()), table);
    }
}

impl RunContext {
    /// That of a run which only fills tables, from data that is read in this way.
    pub(super) fn for_filling(&self, read: ReadOptions) -> Self {
        let RunOptions { threads, shard_size, memory_limit, batch_rows, headers_only, .. } = self.options;
        let options =
            RunOptions { read, threads, shard_size, memory_limit, batch_rows, headers_only, ..<_>::default() };
        let progress = self.progress.as_ref().map(|progress| progress.uncounted().into());
        Self { options, progress, heritage: None, meter: None, side_task: None, pacer: None, ..self.clone() }
    }

    pub(super) fn load_lookups(&self, rules: &Rules) -> Result<(), Error> {
        self.lookups.as_ref().map_or(Ok(()), |tables| tables.load(rules, self))
    }

    /// The same, with the tables that the programs of a pass look into.
    pub(super) fn with_tables(&self, members: &[(usize, &Unit)]) -> Self {
        let programs = members.chunk_by(|(_, a), (_, b)| Arc::ptr_eq(&a.program, &b.program));
        let mut context = self.clone();
        context.bindings.set_lookups(programs.map(|sharing| self.tables_of(sharing[0].1)).collect());
        context
    }

    /// The table of each of a program's lookups, which must have been loaded.
    pub(super) fn tables_of(&self, unit: &Unit) -> Vec<Arc<LookupTable>> {
        let table = |lookup: &Lookup| {
            let loaded = self.lookups.as_ref().expect("the run has started");
            lock(&loaded.tables)[&(unit.place, lookup.clone())].clone()
        };
        unit.program.lookups.iter().map(table).collect()
    }
}

impl LookupPass<'_> {
    fn serves(&self, unit: &Unit, lookup: &Lookup, read: &ReadOptions) -> bool {
        let (own, other) = (&self.unit.program.statements, &unit.program.statements);
        *self.file == lookup.file
            && match self.file {
                LookupFile::Named(_) => own.conventions == other.conventions,
                LookupFile::Previous | LookupFile::DataOf(_) => {
                    own == other && read.difference(self.unit, unit).is_none()
                }
            }
    }

    /// Gives the table of each lookup.
    fn run(&self, rules: &Rules, context: &RunContext) -> Result<Vec<Arc<LookupTable>>, Error> {
        let read = |options: ReadOptions| match rules.find(self.file, context)? {
            Some(data) => self.read(rules, data, options, context),
            None => Ok(self.lookups.iter().map(|_| Arc::default()).collect()),
        };
        let of_data = context.options.read.under(&self.unit.reading);
        let (role, tables) = match self.file {
            LookupFile::Previous | LookupFile::DataOf(_) => ("the previous file", read(of_data)),
            LookupFile::Named(_) => {
                let ReadOptions { unpack_limit, max_record_size, max_columns, encoding, .. } = of_data;
                let own =
                    ReadOptions { unpack_limit, max_record_size, max_columns, drops_title: true, ..<_>::default() };
                // Text that is valid UTF-8 is hardly ever meant otherwise, whatever the encoding of the data.
                let tables = read(own.clone()).or_else(|error| match error {
                    Error::Input(_) if encoding.is_some() => read(ReadOptions { encoding, ..own }),
                    error => Err(error),
                });
                ("the file of a lookup", tables)
            }
        };
        tables.map_err(|error| match error {
            Error::Input(_) | Error::NotFound(_) | Error::Usage(_) => {
                Error::Outage(rules.secrets().mask(&format!("cannot use {role}: {error}")).into_owned())
            }
            other => other,
        })
    }

    fn read(
        &self,
        rules: &Rules,
        data: Data,
        read: ReadOptions,
        context: &RunContext,
    ) -> Result<Vec<Arc<LookupTable>>, Error> {
        let (mut statements, mut heritage) = (self.unit.program.statements.clone(), None);
        if let LookupFile::Named(_) = self.file {
            // What is stated is about the data. Another file follows it only where its own cells do not tell.
            heritage = Some(Heritage::stated(&statements.conventions));
            let missing = statements.conventions.missing;
            statements = Statements::default();
            statements.conventions.missing = missing;
        }
        let builders =
            Vec::from_iter(self.lookups.iter().map(|&lookup| (lookup, Arc::new(LookupBuilder::new(lookup)))));
        let filling = rules.filling(&builders, statements)?;
        let context = RunContext { heritage, ..context.for_filling(read) };
        let (name, remarks) =
            (data.name(), Remarks { kept: Mutex::default(), is_previous: *self.file == LookupFile::Previous });
        let verdict = run_programs(&filling, Some(data), &context, &[&remarks])?.remove(0);

        let (errors, mut doubts): (Vec<_>, _) = unlock(remarks.kept).into_iter().partition(|remark| remark.is_error);
        let unseen = builders.iter().find_map(|(lookup, builder)| builder.unseen(lookup));
        let unseen = unseen.filter(|_| verdict.scan_count > 0).map(|column| format!("no row has a column {column:?}"));
        if let Some(reason) = errors.into_iter().next().map(|error| error.message).or(unseen) {
            return Err(Error::refusal(&name, reason));
        }
        doubts.iter_mut().for_each(|doubt| doubt.message = format!("in {name}, {}", doubt.message));
        let tables = builders.iter().map(|(lookup, builder)| {
            let is_own = |doubt: &&NotationRemark| {
                lookup.reads.is_some()
                    && doubt
                        .header
                        .as_ref()
                        .zip(lookup.value.as_ref())
                        .is_none_or(|(header, value)| header.eq_ignore_ascii_case(value))
            };
            builder.finish(verdict.scan_count, &verdict.headers, doubts.iter().filter(is_own).cloned().collect()).into()
        });
        Ok(tables.collect())
    }
}

/// Keeps the first error of a lookup's file, and the doubts about its notations.
struct Remarks {
    kept: Mutex<Vec<NotationRemark>>,
    /// A line of JSON that cannot be read is then passed over, as it may have been tolerated in its time.
    is_previous: bool,
}

impl Output for Remarks {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let mut errors = piece.findings.iter().filter(|finding| finding.kind == Kind::Error);
        let error = errors.find(|error| !self.is_previous || error.whole_file || error.code == UNCLOSED_QUOTE);
        let doubts = piece.findings.iter().filter(|finding| finding.code == "guessed-notation");
        let remarks = Vec::from_iter(error.into_iter().chain(doubts).map(|finding| NotationRemark {
            is_error: finding.kind == Kind::Error,
            header: finding.header.map(str::to_owned),
            message: match finding.whole_file {
                true => finding.text.to_owned(),
                false => format!("line {}: {}", finding.text_line, finding.text),
            },
        }));
        Some(Box::new(move || {
            let mut kept = lock(&self.kept);
            if !kept.iter().any(|remark| remark.is_error) {
                kept.extend(remarks);
            }
            Ok(())
        }))
    }

    fn reads_values(&self) -> bool {
        false
    }
}
