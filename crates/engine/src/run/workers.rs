//! What the workers of a pass do with each shard.

mod paced;
mod pieces;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crossbeam_channel::{Receiver, Sender};
use shardpath_compiler::Unit;
use shardpath_csv::Stored;
use shardpath_csv::split::ReadError;
use shardpath_scalar::typed::RowBatch;
use shardpath_vm::{
    Aggregates, Bindings, Context, Databases, FilePosition, Guess, Interner, Notations, Program, Scratch, State,
};

use super::budget::Budget;
use super::encoders::{EncoderPair, Encoders};
use super::findings::TextLines;
use super::gauge::Gauge;
use super::header_row::CollectedHeader;
use super::made_files::MadeFiles;
use super::meter::{Meter, Stage, Stopwatch};
use super::notations::{Onward, WatchedNotations};
use super::part::{ShardResults, WorkerCounts};
use super::pass::Memory;
use super::quarantine::Quarantine;
use super::reorder::ReorderBuffer;
use super::sequencer::Sequencer;
use super::shards::{self, LineTotals, Shards};
use super::walk::Pacer;
use super::{Limit, Output, Piece, RunContext, Step, total_row};
use crate::input::{Input, ReadOptions};
use crate::lines::{Flaw, Layout, Records};
use crate::{Error, OutputEvent};

/// What the options ask of a pass beyond running its programs.
pub(super) struct Extras<'p> {
    pub(super) budget: Option<Budget>,
    /// What makes the whole file invalid, if anything does.
    pub(super) file_fault: Option<String>,
    /// By member.
    pub(super) header_rows: &'p [Option<CollectedHeader<'p>>],
    pub(super) made: &'p [MadeFiles<'p>],
    pub(super) encoders: &'p Encoders,
}

pub(super) struct PassResults {
    /// By member.
    pub(super) states: Vec<State>,
    /// By program.
    pub(super) watched: Vec<WatchedNotations>,
    /// By worker and member.
    pub(super) tallies: Vec<Vec<WorkerCounts>>,
    pub(super) reached: Option<Limit>,
}

pub(super) fn run_shards(
    members: &[(usize, &Unit)],
    input: &mut Input,
    layout: &Layout,
    Memory { states, interner, watched, .. }: Memory,
    Extras { budget, file_fault, header_rows, made, encoders }: Extras,
    context: &RunContext,
    outputs: &[&dyn Output],
) -> Result<PassResults, Error> {
    let needs_totals = members.iter().any(|(_, unit)| unit.program.needs_totals);
    let totals = needs_totals.then(|| shards::count(input, layout, context)).transpose()?;
    let (file, first_text_line) = (input.name.clone(), input.skipped_lines + 1);
    let file_digest = input.digest;
    let (rules, width) = (members[0].1, states[0].guess().headers().len());
    let quarantine = rules.quarantines.then(|| Quarantine::new(rules, input, width, file_fault)).transpose()?;
    let gauge = context.progress.as_deref().map(|progress| Gauge::new(progress, input));
    let shards = Shards::new(input, layout, context)?;
    let room = pieces::room(context, layout, shards.workers);
    static PASSES: AtomicU64 = AtomicU64::new(0);
    let pass = Pass {
        number: PASSES.fetch_add(1, Relaxed),
        members,
        outputs,
        file: &file,
        first_text_line,
        layout,
        totals,
        file_digest,
        text: shards.whole_text().filter(|_| layout.has_header_line()),
        read: &context.options.read,
        bindings: &context.bindings,
        notations: watched.iter().map(|watched| watched.notations.clone()).collect(),
        watched: Mutex::new(watched),
        batch_rows: pieces::batch_rows(programs(members), context, room),
        room,
        meter: context.meter.as_deref(),
        pacer: context.pacer.as_deref(),
        interner,
        databases: Databases::default(),
        guesses: Mutex::new(states.iter().map(|state| state.guess().clone()).collect()),
        aggregates: programs(members).zip(&states).map(|(program, state)| Aggregates::new(program, state)).collect(),
        states: Sequencer::new(states),
        budget: budget.map(Sequencer::new),
        quarantine,
        header_rows,
        made,
        encoders,
        fault: OnceLock::new(),
        reorder: ReorderBuffer::new(shards.workers),
        buffers: crossbeam_channel::unbounded(),
    };
    let abandon = || {
        pass.states.abandon();
        pass.budget.iter().for_each(Sequencer::abandon);
        pass.reorder.abandon();
    };
    let is_first = AtomicBool::new(true);
    let work = || {
        if is_first.swap(false, Relaxed) {
            context.side_task.iter().for_each(|task| task());
        }
        pass.work(&shards, context, gauge.as_ref())
    };
    let tallies = shards.share(work, abandon)?;
    if let Some(fault) = pass.fault.into_inner() {
        return Err(fault.of_input(&file).into());
    }
    let reached = pass.budget.and_then(|budget| budget.into_inner().reached);
    let (mut states, mut watch) = (pass.states.into_inner(), Stopwatch::start(pass.meter));
    for (aggregates, state) in pass.aggregates.iter().zip(&mut states) {
        aggregates.iter().for_each(|aggregates| aggregates.settle(state));
    }
    watch.lap(Stage::Merge);
    let states = states.into_iter().zip(programs(members));
    let watched = pass.watched.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(PassResults {
        watched,
        states: states.flat_map(|(state, program)| state.into_members(program)).collect(),
        tallies,
        reached,
    })
}

/// The programs of the members. Neighbours in a breadth-first run may share one.
pub(super) fn programs<'u>(members: &[(usize, &'u Unit)]) -> impl Iterator<Item = &'u Program> {
    members.chunk_by(|(_, a), (_, b)| Arc::ptr_eq(&a.program, &b.program)).map(|sharing| &*sharing[0].1.program)
}

/// The collected and the unmatched lines of one shard, or the accepted and the rejected ones.
type Buffers = [Vec<u8>; 2];

struct Pass<'p> {
    number: u64,
    members: &'p [(usize, &'p Unit)],
    outputs: &'p [&'p dyn Output],
    file: &'p str,
    first_text_line: u64,
    layout: &'p Layout,
    totals: Option<LineTotals>,
    file_digest: Option<[u8; 32]>,
    /// All of the input's text, if it is at hand.
    text: Option<Stored<'p>>,
    read: &'p ReadOptions,
    bindings: &'p Bindings,
    /// By program, as are those that follow.
    notations: Vec<Arc<Notations>>,
    watched: Mutex<Vec<WatchedNotations>>,
    aggregates: Vec<Option<Aggregates>>,
    batch_rows: usize,
    /// About the most bytes of results that a worker holds.
    room: usize,
    meter: Option<&'p Meter>,
    pacer: Option<&'p Pacer>,
    interner: Interner,
    databases: Databases,
    /// The latest that is known of each program's state.
    guesses: Mutex<Vec<Guess>>,
    states: Sequencer<Vec<State>>,
    budget: Option<Sequencer<Budget>>,
    quarantine: Option<Quarantine>,
    header_rows: &'p [Option<CollectedHeader<'p>>],
    made: &'p [MadeFiles<'p>],
    encoders: &'p Encoders,
    /// What kept the input from being read to its end.
    fault: OnceLock<ReadError>,
    reorder: ReorderBuffer<'p>,
    /// Buffers that have been written out. Fresh ones would cost a page fault every 4 KiB.
    buffers: (Sender<Buffers>, Receiver<Buffers>),
}

impl<'p> Pass<'p> {
    fn work<'s>(
        &'s self,
        shards: &Shards<'s>,
        context: &RunContext,
        gauge: Option<&Gauge>,
    ) -> Result<Vec<WorkerCounts>, Error> {
        let mut records = Records::new(self.layout);
        // The second is for the later pieces of a shard.
        let mut scratches = [(); 2].map(|()| Scratch::new(self.interner.clone(), self.databases.clone()));
        let mut tallies = vec![WorkerCounts::default(); self.members.len()];
        let mut watch = Stopwatch::start(self.meter);
        while let Some(read) = shards.next(&mut records, &mut watch) {
            context.check_cancelled()?;
            scratches.iter_mut().for_each(Scratch::reset);
            if !self.run_shard(&records, read.err(), &mut scratches, &mut tallies, &mut watch)? {
                shards.close();
            }
            for (program, scratch) in
                (0..self.notations.len()).flat_map(|program| scratches.each_ref().map(|scratch| (program, scratch)))
            {
                let text_line =
                    |line: u64| TextLines::new(&records).before((line - records.shard.position().line) as usize);
                scratch.sightings(program).locate(|line| self.first_text_line + text_line(line));
            }
            self.encode_waiting();
            watch.lap(Stage::Finish);
            shardpath_memory::ask(0);
            watch.end_shard(&records);
            gauge.inspect(|gauge| gauge.add_text(records.size()));
        }
        self.aggregates.iter().flatten().for_each(Aggregates::flush);
        watch.lap(Stage::Finish);
        for (program, all) in self.watched.lock().unwrap_or_else(PoisonError::into_inner).iter_mut().enumerate() {
            scratches.iter().for_each(|scratch| all.sightings.extend(std::mem::take(&mut *scratch.sightings(program))));
        }
        Ok(tallies)
    }

    /// Gives whether any member wants more lines.
    fn run_shard(
        &self,
        records: &Records,
        fault: Option<ReadError>,
        [scratch, spare]: &mut [Scratch; 2],
        tallies: &mut [WorkerCounts],
        watch: &mut Stopwatch<'p>,
    ) -> Result<bool, Error> {
        let (shard, lines, document) = (&records.shard, records.lines(), self.layout.document.as_deref());
        let LineTotals { last_data_line, last_filled_line, .. } = self.totals.unwrap_or_else(|| records.totals());
        let position = FilePosition {
            line: shard.position().line,
            non_blank: shard.position().non_blank,
            last_data_line,
            total_lines: self.totals.map(|totals| totals.non_blank),
            empty_rows: shard.position().empty_rows,
            last_filled_line,
            total_filled_lines: self.totals.map(|totals| totals.non_blank - totals.empty_rows),
            file_digest: self.file_digest,
            is_final: shard.is_final(),
        };
        let settings = &self.members[0].1.program.settings;
        let onward = self.text.map(|text| Onward { text, shard, layout: self.layout, options: self.read });
        let context = Context {
            lines: &*lines,
            document,
            file: self.file,
            position: &position,
            scratch,
            settings,
            bindings: self.bindings,
            notations: &self.notations[0],
            later_records: onward.as_ref().map(|onward| onward as _),
            aggregates: None,
            program: 0,
            first: 0,
        };
        if let Some(pacer) = self.pacer {
            let goes_on = self.run_paced(pacer, records, context, &mut tallies[0])?;
            return fault.filter(|_| goes_on).map_or(Ok(goes_on), |fault| Err(fault.of_input(self.file).into()));
        }
        let goes_on = self.run_lines(records, context, spare, tallies, watch)?;
        if let Some(fault) = fault.filter(|_| goes_on) {
            // The lines before it are still written, so that what the outputs get does not depend on the shards.
            _ = self.fault.set(fault);
        }
        Ok(goes_on)
    }

    /// What is wrong with a shard's lines, whatever the rules make of them.
    fn flaws<'r>(&self, records: &'r Records, context: &Context) -> Cow<'r, [Flaw]> {
        let (mut flaws, position) = (records.flaws(), context.position);
        let last =
            position.last_filled_line.filter(|_| self.layout.has_written_rows() && records.shard.holds_last_filled());
        let rules = self.members.iter().map(|&(_, unit)| unit);
        if let Some(flaw) = last
            .and_then(|last| total_row::warning(context.lines, last.checked_sub(position.line)? as usize, last, rules))
        {
            flaws.to_mut().push(flaw);
            flaws.to_mut().sort_by_key(|flaw| flaw.line);
        }
        flaws
    }

    /// Sorts the lines, and drops the findings that were logged for nothing else.
    fn quarantine(
        &self,
        parts: &mut [ShardResults],
        records: &Records,
        piece: Range<usize>,
        accepted: Vec<RowBatch>,
    ) -> Option<Step<'p>> {
        let (quarantine, encoders) = (self.quarantine.as_ref()?, &self.encoders.quarantine);
        let (mut lines, mut rows) = (self.buffers.1.try_recv().unwrap_or_default(), [accepted, Vec::new()]);
        quarantine.sort(parts, records, piece, encoders, &mut lines, &mut rows);
        parts.iter_mut().for_each(|part| part.findings.retain(|finding| finding.reported || finding.shown));
        Some(self.write(lines, rows, encoders, |[accepted, rejected]| OutputEvent::Quarantine { accepted, rejected }))
    }

    fn finish(&self, mut part: ShardResults, member: usize, steps: &mut Vec<Step<'p>>) {
        let ((unit, _), outputs) = (self.members[member], self.outputs);
        if outputs.iter().any(|output| output.reads_values()) {
            part.findings.iter_mut().for_each(|finding| finding.value = part.cells.value_of(finding));
        }
        steps.extend(prepare(
            outputs,
            &Piece { unit, file: self.file, findings: &part.findings, cells: Some(part.cells), records: &[] },
        ));
        self.made[member].prepare(&part.outcome.events, outputs, steps);
        steps.extend(self.header_rows[member].as_ref().and_then(|row| row.before(&part, unit, outputs)));
        let (lines, passed_on) = (part.outcome.outputs, part.outcome.passed_on);
        if !passed_on.is_empty() {
            steps.push(Box::new(move || OutputEvent::PassedOn { lines: &passed_on }.send(outputs)));
        }
        let rows = part.outcome.tables.map(|table| table.map_or_else(Vec::new, |table| table.batches));
        if lines.iter().any(|lines| lines.capacity() > 0) || rows.iter().any(|rows| !rows.is_empty()) {
            steps.push(self.write(lines, rows, &self.encoders.members[member], move |[collected, unmatched]| {
                OutputEvent::Lines { unit, collected, unmatched }
            }));
        }
    }

    /// The step that hands lines to each output, and then their buffers to the next shard. Those of a table are `rows`.
    fn write(
        &self,
        mut lines: Buffers,
        mut rows: [Vec<RowBatch>; 2],
        encoders: &'p EncoderPair,
        event: impl Fn(&Buffers) -> OutputEvent + Send + 'p,
    ) -> Step<'p> {
        let (outputs, written) = (self.outputs, self.buffers.0.clone());
        encoders.iter().zip(&mut lines).zip(&mut rows).for_each(|((encoder, text), rows)| encoder.prepare(text, rows));
        Box::new(move || {
            for ((encoder, bytes), rows) in encoders.iter().zip(&mut lines).zip(rows) {
                encoder.writer().map(|writer| writer.append(rows, bytes)).transpose()?;
            }
            event(&lines).send(outputs)?;
            lines.iter_mut().for_each(Vec::clear);
            _ = written.send(lines);
            Ok(())
        })
    }

    /// Encodes the groups of rows that the steps so far have completed.
    fn encode_waiting(&self) {
        self.encoders.encode_waiting();
        self.made.iter().for_each(MadeFiles::encode_waiting);
    }

    fn guesses(&self) -> MutexGuard<'_, Vec<Guess>> {
        self.guesses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn prepare<'o>(outputs: &[&'o dyn Output], piece: &Piece) -> impl Iterator<Item = Step<'o>> {
    outputs.iter().filter(|_| !piece.findings.is_empty()).filter_map(|output| output.prepare(piece))
}
