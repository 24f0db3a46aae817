//! Settles how a file writes its numbers and dates before its shards run, and below later header rows as they come.

use std::sync::Arc;

use shardpath_csv::Stored;
use shardpath_csv::split::Shard;
use shardpath_vm::{Headers, LaterRecords, Lines, Notations, Program, Sightings, Value};

use super::RunContext;
use crate::input::{Input, ReadOptions};
use crate::lines::{Layout, first_records, header_record, records_from};

/// What one program takes a file's notations to be, and what its lines have shown of them.
pub(super) struct WatchedNotations {
    pub(super) notations: Arc<Notations>,
    pub(super) sightings: Sightings,
}

/// One for each program. Those that state the same share their notations.
pub(super) fn settle(
    programs: &[&Program],
    input: &mut Input,
    layout: &Layout,
    headers: &Headers,
    context: &RunContext,
) -> Vec<WatchedNotations> {
    let needs_them = |program: &&Program| program.needs_notations || context.heritage.is_some();
    let each = |first: Option<&dyn Lines>| {
        let mut settled: Vec<Arc<Notations>> = Vec::new();
        let of_program = |program: &&Program| {
            let mut notations = Notations::stated(program.statements.clone(), context.bindings.now().civil.date());
            let notations = match first.filter(|_| needs_them(program)) {
                None => Arc::new(notations),
                Some(_) if let Some(same) = settled.iter().find(|other| *other.statements() == program.statements) => {
                    same.clone()
                }
                Some(lines) => {
                    notations.heritage = context.heritage.unwrap_or_default();
                    notations.settle(lines, headers);
                    settled.push_mut(Arc::new(notations)).clone()
                }
            };
            WatchedNotations { notations, sightings: Sightings::default() }
        };
        programs.iter().map(of_program).collect()
    };
    let are_numbers = |columns: &Vec<Value>, input: &mut Input| {
        columns.iter().all(|column| match *column {
            Value::Int(index) => index.try_into().is_ok_and(|index| input.stores_numbers(index)),
            ref name => {
                name.as_text().and_then(|name| headers.find(name)).is_some_and(|index| input.stores_numbers(index))
            }
        })
    };
    let reads_no_text = |program: &&Program| program.noted_columns.as_ref().is_some_and(|all| are_numbers(all, input));
    // Stored numbers have no notation, and the first rows of a frame's other columns may be whole pages to unpack.
    let is_moot = layout.is_frame() && context.heritage.is_none() && programs.iter().all(reads_no_text);
    match programs.iter().any(needs_them) {
        true if is_moot => header_record(input, layout, &context.options.read, |lines| each(Some(lines))),
        true => first_records(input, layout, &context.options.read, |lines| each(Some(lines))),
        false => each(None),
    }
}

/// The whole text of an input, as one of its shards sees it.
pub(super) struct Onward<'o> {
    pub(super) text: Stored<'o>,
    pub(super) shard: &'o Shard<'o>,
    pub(super) layout: &'o Layout,
    pub(super) options: &'o ReadOptions,
}

impl LaterRecords for Onward<'_> {
    fn start_after(&self, line: usize) -> usize {
        let (own, index) = (self.shard.text().as_bytes(), self.shard.index());
        let within = if line + 1 < index.records() { index.record_span(own, line + 1).start } else { own.len() };
        self.shard.position().byte as usize + within
    }

    fn show(&self, start: usize, look: &mut dyn FnMut(&dyn Lines)) {
        records_from(self.text, start, self.layout, self.options, look);
    }
}
