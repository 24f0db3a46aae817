//! One pass over an input, for all the programs that share it: from the checks of the whole file to the verdicts.

pub(super) mod final_checks;

use std::sync::Arc;

use shardpath_compiler::Unit;
use shardpath_vm::align::{Aligned, WRITTEN_COLUMNS};
use shardpath_vm::{End, Headers, Interner, Program, State, Value};

use super::budget::{Budget, errors_left};
use super::encoders::{Encoders, LineFormats};
use super::header_row::{CollectedHeader, line_headers};
use super::made_files::MadeFiles;
use super::notations::{self, WatchedNotations};
use super::part::{WorkerCounts, count_errors, keep_errors, written_dialect};
use super::workers::{Extras, PassResults, prepare, programs, run_shards};
use super::{Finding, Output, Piece, RunContext, Verdict, file_checks, keys};
use crate::Error;
use crate::input::{Format, Input};
use crate::lines::{ARCHIVED, Layout, Spelling};

/// Runs the `members` among the `units`, and fills in their verdicts.
pub(super) fn run(
    units: &[Unit],
    members: &[usize],
    input: Input,
    context: &RunContext,
    outputs: &[&dyn Output],
    verdicts: &mut [Verdict],
) -> Result<(), Error> {
    let memory = resume(units, members, input, None, context, outputs, verdicts)?;
    final_checks::check(units, members, &memory, context, outputs, verdicts)
}

/// What the lines so far have left, for a pass to go on from.
#[derive(Default)]
pub(super) struct Memory {
    pub(super) states: Vec<State>,
    /// The states' tables know keys by its numbers.
    pub(super) interner: Interner,
    /// By program.
    pub(super) watched: Vec<WatchedNotations>,
    /// The line on which an editor shows line 0, unless the file has no data.
    first_text_line: Option<u64>,
}

/// As [`run`]. With the `memory` of earlier lines, the input is a further stretch of a file: what is amiss with the
/// whole file has been told, and the verdicts count this stretch alone.
pub(super) fn resume(
    units: &[Unit],
    members: &[usize],
    mut input: Input,
    memory: Option<Memory>,
    context: &RunContext,
    outputs: &[&dyn Output],
    verdicts: &mut [Verdict],
) -> Result<Memory, Error> {
    let needs_document = members.iter().any(|&unit| units[unit].program.needs_document);
    let nesting_limit = units[members[0]].program.settings.nesting_limit;
    let mut layout = Layout::of(&mut input, needs_document, nesting_limit, context.options.read.max_record_size)?;
    layout.output = units[members[0]].reading.archived.then_some(ARCHIVED).or(layout.output);
    layout.seeks_empty_rows &= members.iter().any(|&unit| units[unit].reading.specializer.is_none());
    layout.keeps_empty_records = members.iter().any(|&unit| units[unit].checks_records());
    let reading = &units[members[0]].reading;
    if input.format == Format::Jsonl && reading.specializer.is_some() && !reading.checks_records {
        let keys = keys::with_named(&reading.required_headers, &mut input, &layout, context)?;
        keys::check_objects(&keys, &input)?;
        layout.read_by_key(&mut input, keys, Spelling::Written);
    }
    let headers = match reading.specializer {
        Some(_) if input.format != Format::Jsonl || input.keys.is_some() => {
            context.headers.of(&input).specialized_names.clone()
        }
        _ => file_checks::headers(&mut input, &layout, context)?,
    };
    let (mut specialized, mut file_fault) = (Vec::new(), None);
    for &unit in members {
        let (own, mut faults) = match file_checks::specialize(&units[unit].reading, &input, headers.is_some(), context)?
        {
            Some((own, faults)) => (Some(own), faults),
            None => (None, file_checks::check(&units[unit], &input, headers.as_deref(), context)?),
        };
        specialized.push(own);
        if headers.is_some() && memory.is_none() {
            faults.extend(file_checks::check_collected_keys(&units[unit].reading, &mut input, &layout, context)?);
        }
        file_fault = file_fault.or_else(|| faults.iter().find(|fault| fault.fails).map(|fault| fault.message.clone()));
        let faults = if memory.is_some() { Vec::new() } else { faults };
        let mut findings: Vec<Finding> =
            faults.iter().map(|fault| fault.finding(&units[unit].reading, &input)).collect();
        keep_errors(&mut findings, errors_left(&context.options, verdicts));
        prepare(outputs, &Piece::new(unit, &input.name, &findings)).try_for_each(|step| step())?;
        let verdict = &mut verdicts[unit];
        (verdict.ran, verdict.valid) = (true, faults.iter().all(|fault| !fault.fails));
        verdict.error_count = count_errors(&findings);
        verdict.chosen_sheet.clone_from(&input.chosen_sheet);
        verdict.detected_delimiter = input.delimiter_detected.then_some(input.dialect.delimiter.into());
    }
    if context.options.headers_only {
        let names = headers.as_deref().map_or(&[][..], Headers::names);
        members.iter().for_each(|&unit| verdicts[unit].headers = names.to_vec());
        return Ok(Memory::default());
    }
    let members: Vec<(usize, &Unit)> =
        members.iter().zip(&specialized).map(|(&unit, own)| (unit, own.as_deref().unwrap_or(&units[unit]))).collect();
    layout.keeps_lines =
        members[0].1.quarantines || programs(&members).any(|program| writes_lines(program) || program.composes_lines());
    if programs(&members).any(writes_lines) {
        layout.settle_table(&mut input, &context.options.read);
    }
    let budget = Budget::left(&context.options, verdicts);
    let start = |program| {
        let mut state = State::new(program, headers.clone().unwrap_or_default());
        context.options.variables.iter().for_each(|(name, value)| *state.variable_mut(name) = Some(value.clone()));
        state
    };
    if layout.has_header_line() && !layout.is_frame() && programs(&members).any(|program| program.needs_later_records) {
        input.spool()?;
    }
    let memory = memory.unwrap_or_else(|| {
        let (programs, headers) = (Vec::from_iter(programs(&members)), headers.clone().unwrap_or_default());
        let watched = notations::settle(&programs, &mut input, &layout, &headers, context);
        Memory { states: programs.into_iter().map(start).collect(), watched, ..Memory::default() }
    });
    let interner = memory.interner.clone();
    let sharing = members.chunk_by(|(_, a), (_, b)| Arc::ptr_eq(&a.program, &b.program)).zip(&memory.watched);
    let noted =
        sharing.flat_map(|(sharing, watched)| sharing.iter().map(|&(_, unit)| (unit, watched.notations.clone())));
    let encoders = Encoders::new(LineFormats::of(outputs), &Vec::from_iter(noted), &mut input, &mut layout, context)?;
    let made = members.iter().map(|&(unit, rules)| MadeFiles::new(unit, rules, context.threads()));
    let made = made.collect::<Result<Vec<_>, _>>()?;
    let wants_row = |unit: &Unit| {
        context.options.header
            && unit.reading.specializer.is_none()
            && (layout.has_header_line() || layout.table.is_some())
    };
    let rows = members.iter().zip(&encoders.members);
    let rows = Vec::from_iter(
        rows.map(|((_, unit), [encoder, _])| wants_row(unit).then(|| CollectedHeader::of(&input, encoder))?),
    );
    if let Some(table) =
        input.keys.as_ref().filter(|_| context.options.header && !members[0].1.program.composes_lines())
    {
        let write =
            |row: CollectedHeader| row.write(&row.encode(table.headers.names(), &Value::None), members[0].0, outputs);
        CollectedHeader::of(&input, &encoders.members[0][0]).map(write).transpose()?;
    }
    let extras = Extras { budget, file_fault, header_rows: &rows, encoders: &encoders, made: &made };
    let context = &context.with_tables(&members);
    let ran = run_shards(&members, &mut input, &layout, memory, extras, context, outputs);
    // A file that shrank explains any other fault, and voids any result.
    input.check_unchanged()?;
    let PassResults { states, watched, tallies, reached } = ran?;
    encoders.finish_quarantine(outputs)?;
    for (place, (&(unit, rules), state)) in members.iter().zip(&states).enumerate() {
        let verdict = &mut verdicts[unit];
        let tallies = tallies.iter().map(|worker| &worker[place]);
        WorkerCounts::settle(tallies.clone(), reached, verdict);
        verdict.dialect = written_dialect(&rules.program, layout.written());
        // After a limit, the state is that of some later line.
        let (names, columns) = match verdict.ended_early {
            Some(_) => (headers.as_deref().map_or(&[][..], Headers::names), &Value::None),
            None => (state.guess().headers(), state.kept_columns(&rules.program)),
        };
        // Of JSONL, the first collected line tells what the rules make of the table's columns.
        let first = tallies.filter_map(|tally| tally.first_collected.clone()).min_by_key(|&(line, _)| line);
        let aligned = |table| first.map_or_else(|| Value::object(Aligned::of_table(table, columns)), |first| first.1);
        let columns = &layout.table.as_ref().map_or_else(|| columns.clone(), aligned);
        rows[place].iter().try_for_each(|row| row.write(&row.encode(names, columns), unit, outputs))?;
        let last_headers = state.guess().current().filter(|_| verdict.ended_early.is_none());
        encoders.finish_member(place, unit, last_headers, outputs)?;
        made[place].finish(outputs)?;
        verdict.headers = names.to_vec();
        verdict.line_headers = line_headers(&rules.program, names, columns);
        if verdict.ended_early.is_some() {
            continue;
        }
        verdict.end = state.guess().end();
        verdict.raised = verdict.end == Some(End::Raise);
        for (key, value) in state.metadata(&rules.program) {
            verdict.metadata.retain(|(other, _)| *other != key);
            verdict.metadata.push((key, value));
        }
        verdict.variables = state.variables().map(|(name, value)| (name.to_owned(), value.clone())).collect();
    }
    Ok(Memory { states, interner, watched, first_text_line: headers.map(|_| input.skipped_lines + 1) })
}

fn writes_lines(program: &Program) -> bool {
    program.plans().flat_map(|plan| &plan.kernels).any(|&kernel| std::ptr::eq(kernel, &WRITTEN_COLUMNS))
}
