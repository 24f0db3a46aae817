//! One pass over an input, for all the programs that share it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crossbeam_channel::{Receiver, Sender};
use shardpath_compiler::Unit;
use shardpath_vm::{Context, Databases, End, Guess, Headers, Interner, Outcome, Position, Scratch, ShardRun, State};

use super::cells::Cells;
use super::file_parts::file_parts;
use super::findings::findings;
use super::merge::Merge;
use super::meter::{Meter, Stage, Stopwatch};
use super::progress::Gauge;
use super::shards::{self, Shards, Totals};
use super::turn::Turn;
use super::{Finding, Kind, Output, Piece, RunOptions, Step, Verdict, file_checks};
use crate::Error;
use crate::input::Input;
use crate::lines::{ARCHIVED, Layout, Records};
use crate::split::ReadError;

/// Runs the `members` among the `units`, and fills in their verdicts.
pub(super) fn run(
    units: &[Unit],
    members: &[usize],
    input: Input,
    options: &RunOptions,
    outputs: &[&dyn Output],
    verdicts: &mut [Verdict],
) -> Result<(), Error> {
    resume(units, members, input, None, options, outputs, verdicts).map(drop)
}

/// What the lines so far have left, for a pass to go on from.
#[derive(Default)]
pub(super) struct Memory {
    pub(super) states: Vec<State>,
    /// The states' tables know keys by its numbers.
    interner: Interner,
}

/// As [`run`]. With the `memory` of earlier lines, the input is a further stretch of a file: what is amiss with the
/// whole file has been told, and the verdicts count this stretch alone.
pub(super) fn resume(
    units: &[Unit],
    members: &[usize],
    mut input: Input,
    memory: Option<Memory>,
    options: &RunOptions,
    outputs: &[&dyn Output],
    verdicts: &mut [Verdict],
) -> Result<Memory, Error> {
    let needs_document = members.iter().any(|&unit| units[unit].program.needs_document);
    let nesting_limit = units[members[0]].program.settings.nesting_limit;
    let mut layout = Layout::of(&mut input, needs_document, nesting_limit, options.read.max_record_size)?;
    layout.output = units[members[0]].reading.archived.then_some(ARCHIVED);
    let headers = file_checks::headers(&mut input, &layout, options)?;
    let mut fitted = Vec::new();
    for &unit in members {
        let (own, faults) = match file_checks::fit(&units[unit].reading, &input)? {
            Some((own, faults)) => (Some(own), faults),
            None => (None, file_checks::check(&units[unit].reading, &input, headers.as_ref(), options)?),
        };
        fitted.push(own);
        let faults = if memory.is_some() { Vec::new() } else { faults };
        let findings: Vec<Finding> = faults.iter().map(|fault| fault.finding(&units[unit].reading, &input)).collect();
        prepare(outputs, &Piece { unit, file: &input.name, findings: &findings, cells: None })
            .try_for_each(|step| step())?;
        let verdict = &mut verdicts[unit];
        (verdict.ran, verdict.valid) = (true, faults.iter().all(|fault| !fault.fails));
        verdict.error_count = count_errors(&findings);
        verdict.detected_delimiter = input.delimiter_detected.then_some(input.dialect.delimiter.into());
    }
    if options.headers_only {
        let names = headers.as_ref().map_or(&[][..], Headers::names);
        members.iter().for_each(|&unit| verdicts[unit].headers = names.to_vec());
        return Ok(Memory::default());
    }
    let members: Vec<(usize, &Unit)> =
        members.iter().zip(&fitted).map(|(&unit, own)| (unit, own.as_ref().unwrap_or(&units[unit]))).collect();
    let start = |(_, unit): &(usize, &Unit)| State::new(&unit.program, headers.clone().unwrap_or_default());
    let memory = memory.unwrap_or_else(|| Memory { states: members.iter().map(start).collect(), ..Memory::default() });
    let interner = memory.interner.clone();
    let ran = run_shards(&members, &mut input, &layout, memory, options, outputs);
    // A file that shrank explains any other fault, and voids any result.
    input.check_unchanged()?;
    let (states, tallies) = ran?;
    for (place, (&(unit, rules), state)) in members.iter().zip(&states).enumerate() {
        let verdict = &mut verdicts[unit];
        tallies.iter().for_each(|worker| worker[place].add_to(verdict));
        verdict.end = state.guess().end();
        verdict.raised = verdict.end == Some(End::Raise);
        verdict.headers = state.guess().headers().to_vec();
        for (key, value) in state.metadata(&rules.program) {
            verdict.metadata.retain(|(other, _)| *other != key);
            verdict.metadata.push((key, value));
        }
        verdict.variables = state.variables().map(|(name, value)| (name.to_owned(), value.clone())).collect();
    }
    Ok(Memory { states, interner })
}

/// Gives each member's final state, and each worker's tallies.
fn run_shards(
    members: &[(usize, &Unit)],
    input: &mut Input,
    layout: &Layout,
    Memory { states, interner }: Memory,
    options: &RunOptions,
    outputs: &[&dyn Output],
) -> Result<(Vec<State>, Vec<Vec<Tally>>), Error> {
    let needs_totals = members.iter().any(|(_, unit)| unit.program.needs_totals);
    let totals = needs_totals.then(|| shards::count(input, layout, options)).transpose()?;
    let (file, first_text_line) = (input.name.clone(), input.skipped_lines + 1);
    let file_digest = input.digest;
    let gauge = options.progress.as_deref().map(|progress| Gauge::new(progress, input));
    let shards = Shards::new(input, layout, options)?;
    let pass = Pass {
        members,
        outputs,
        file: &file,
        first_text_line,
        layout,
        totals,
        file_digest,
        batch_rows: options.batch_rows,
        meter: options.meter.as_deref(),
        interner,
        databases: Databases::default(),
        guesses: Mutex::new(states.iter().map(|state| state.guess().clone()).collect()),
        states: Turn::new(states),
        merge: Merge::new(shards.workers),
        buffers: crossbeam_channel::unbounded(),
    };
    let abandon = || {
        pass.states.abandon();
        pass.merge.abandon();
    };
    let tallies = shards.share(|| pass.work(&shards, options, gauge.as_ref()), abandon)?;
    Ok((pass.states.into_inner(), tallies))
}

/// What one worker has counted for one program. The order of adding these does not matter.
#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    lines: u64,
    scanned: u64,
    matched: u64,
    errors: u64,
    failed: bool,
    failed_all: bool,
}

impl Tally {
    fn add_to(self, verdict: &mut Verdict) {
        verdict.line_count += self.lines;
        verdict.scan_count += self.scanned;
        verdict.match_count += self.matched;
        verdict.error_count += self.errors;
        verdict.valid &= !self.failed;
        verdict.fails_group |= self.failed_all;
    }
}

/// The collected and the unmatched lines of one shard.
type Buffers = [Vec<u8>; 2];

struct Pass<'p> {
    members: &'p [(usize, &'p Unit)],
    outputs: &'p [&'p dyn Output],
    file: &'p str,
    first_text_line: u64,
    layout: &'p Layout,
    totals: Option<Totals>,
    file_digest: Option<[u8; 32]>,
    batch_rows: usize,
    meter: Option<&'p Meter>,
    interner: Interner,
    databases: Databases,
    /// The latest that is known of each member's state.
    guesses: Mutex<Vec<Guess>>,
    states: Turn<Vec<State>>,
    merge: Merge<'p>,
    /// Buffers that have been written out. Fresh ones would cost a page fault every 4 KiB.
    buffers: (Sender<Buffers>, Receiver<Buffers>),
}

impl<'p> Pass<'p> {
    fn work<'s>(
        &'s self,
        shards: &Shards<'s>,
        options: &RunOptions,
        gauge: Option<&Gauge>,
    ) -> Result<Vec<Tally>, Error> {
        let (mut records, mut scratch) =
            (Records::new(self.layout), Scratch::new(self.interner.clone(), self.databases.clone()));
        let mut tallies = vec![Tally::default(); self.members.len()];
        let mut watch = Stopwatch::start(self.meter);
        while let Some(read) = shards.next(&mut records, &mut watch) {
            options.check_cancelled()?;
            scratch.reset();
            if !self.run_shard(&records, read.err(), &scratch, &mut tallies, &mut watch)? {
                shards.close();
            }
            watch.end_shard(&records.shard);
            gauge.inspect(|gauge| gauge.add_text(records.shard.text().len()));
        }
        Ok(tallies)
    }

    /// Gives whether any member wants more lines.
    fn run_shard(
        &self,
        records: &Records,
        fault: Option<ReadError>,
        scratch: &Scratch,
        tallies: &mut [Tally],
        watch: &mut Stopwatch,
    ) -> Result<bool, Error> {
        let (shard, lines, document) = (&records.shard, records.lines(), self.layout.document.as_deref());
        let position = Position {
            line: shard.position().line,
            non_blank: shard.position().non_blank,
            last_data_line: self.totals.map_or_else(|| records.last_data_line(), |totals| totals.last_data_line),
            total_lines: self.totals.map(|totals| totals.non_blank),
            file_digest: self.file_digest,
            is_final: shard.is_final(),
        };
        let guesses = self.guesses().clone();
        let runs = self.members.iter().zip(&guesses).map(|((_, unit), guess)| {
            let context = Context {
                lines: &*lines,
                document,
                file: self.file,
                position: &position,
                scratch,
                settings: &unit.program.settings,
                first: 0,
            };
            let outcome = Outcome { outputs: self.buffers.1.try_recv().unwrap_or_default(), ..Outcome::default() };
            let mut run = ShardRun::new(&unit.program, context, self.batch_rows, outcome);
            run.profile(self.meter.and_then(Meter::profile));
            run.lead(guess);
            run
        });
        let mut runs: Vec<ShardRun> = runs.collect();
        watch.lap(Stage::Lead);

        let turn = self.states.take(shard.number(), |states| {
            watch.lap(Stage::Wait);
            runs.iter_mut().zip(&mut *states).for_each(|(run, state)| run.state(state));
            self.guesses().iter_mut().zip(&*states).for_each(|(guess, state)| guess.clone_from(state.guess()));
            watch.lap(Stage::State);
            Some((self.merge.reserve()?, states.iter().any(|state| state.guess().end().is_none())))
        });
        watch.lap(Stage::Wait);
        let Some((place, goes_on)) = turn.flatten() else { return Ok(false) };
        if let Some(fault) = fault.filter(|_| goes_on) {
            return Err(Error::refusal(self.file, fault));
        }

        let mut steps = Vec::new();
        for ((run, member), tally) in runs.into_iter().zip(self.members).zip(tallies) {
            self.finish(run.tail(), *member, records, scratch, tally, &mut steps);
        }
        watch.lap(Stage::Tail);
        self.merge.deliver(place, steps)?;
        watch.lap(Stage::Merge);
        Ok(goes_on)
    }

    fn finish(
        &self,
        outcome: Outcome,
        (unit, rules): (usize, &Unit),
        records: &Records,
        scratch: &Scratch,
        tally: &mut Tally,
        steps: &mut Vec<Step<'p>>,
    ) {
        let (flaws, lines, first_line) = (records.flaws(), records.lines(), records.shard.position().line);
        let cells = Cells { lines: &*lines, scratch, rules, first_line, headers: &outcome.headers };
        let (findings, broken) = findings(&outcome, cells, records, &flaws, self.first_text_line);
        tally.lines += outcome.lines_read as u64;
        tally.scanned += outcome.scanned;
        tally.matched += outcome.matched;
        tally.errors += count_errors(&findings);
        tally.failed |= outcome.failed || broken;
        tally.failed_all |= outcome.failed_all;
        steps.extend(prepare(self.outputs, &Piece { unit, file: self.file, findings: &findings, cells: Some(cells) }));
        for part in file_parts(&outcome.events, rules) {
            let outputs = self.outputs;
            steps.push(Box::new(move || outputs.iter().try_for_each(|output| output.write_file(unit, &part))));
        }
        let (mut lines, outputs, written) = (outcome.outputs, self.outputs, self.buffers.0.clone());
        if lines.iter().any(|lines| lines.capacity() > 0) {
            steps.push(Box::new(move || {
                outputs.iter().try_for_each(|output| output.write_lines(unit, &lines[0], &lines[1]))?;
                lines.iter_mut().for_each(Vec::clear);
                _ = written.send(lines);
                Ok(())
            }));
        }
    }

    fn guesses(&self) -> MutexGuard<'_, Vec<Guess>> {
        self.guesses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn prepare<'o>(outputs: &[&'o dyn Output], piece: &Piece) -> impl Iterator<Item = Step<'o>> {
    outputs.iter().filter(|_| !piece.findings.is_empty()).filter_map(|output| output.prepare(piece))
}

fn count_errors(findings: &[Finding]) -> u64 {
    findings.iter().filter(|finding| finding.kind == Kind::Error && finding.reported).count() as u64
}
