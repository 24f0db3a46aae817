//! Says in words how rules run, and lists their bytecode.

mod columns;
mod pace;
mod ranges;

use std::fmt::{self, Formatter};

use shardpath_compiler::Unit;
use shardpath_engine::input::Data;
use shardpath_engine::places::Places;
use shardpath_engine::{Compiled, Error, Rules, RunContext};
use shardpath_scalar::text::printable;
use shardpath_vm::{Instruction, Phase, Plan};

/// For each program of the rules: the columns that it reads, which of its rules run in parallel and why the others do
/// not, whether a cluster can split its files, and its bytecode. Of the data only the headers are read, for the
/// columns' indexes.
///
/// # Errors
/// Data that cannot be read.
pub fn explain(rules: &Rules, data: Option<Data>, context: impl Into<RunContext>) -> Result<String, Error> {
    let context = context.into().with(|options| (options.headers_only, options.allow_missing_headers) = (true, true));
    let rules = &rules.clone().bind(&context)?;
    let verdicts =
        data.map(|data| shardpath_engine::run(rules, Some(data), context, &[])).transpose()?.unwrap_or_default();
    let places = Places::new(rules.source());
    let text = fmt::from_fn(|out| {
        for (place, unit) in rules.units().iter().enumerate() {
            let gap = if place > 0 { "\n" } else { "" };
            let idle = if unit.runs { "" } else { ", which is set not to run" };
            writeln!(out, "{gap}{}: program {}{idle}", rules.name(), unit.id)?;
            columns::write(unit, verdicts.get(place).filter(|verdict| !verdict.headers.is_empty()), out)?;
            pace::write(unit, &places, out)?;
            ranges::write(unit, &places, out)?;
            write_bytecode(unit, &places, out)?;
        }
        Ok(())
    });
    Ok(printable(&rules.secrets().mask(&text.to_string())).into_owned())
}

fn write_bytecode(unit: &Unit, places: &Places, out: &mut Formatter) -> fmt::Result {
    let program = &unit.program;
    let plans = [
        (
            if program.edge.is_some() { "the lines between the first and the last" } else { "every line" },
            Some(&program.steady),
        ),
        ("the first and the last scanned line", program.edge.as_ref()),
        ("a final line that is blank or not scanned", program.closing.as_ref()),
    ];
    for (lines, plan) in plans.into_iter().filter_map(|(lines, plan)| Some((lines, plan?))) {
        let Plan { slots, kept, constants, .. } = plan;
        let (size, constants) = (plan.size(), constants.len());
        writeln!(
            out,
            "\nBytecode for {lines}: {size} bytes; {slots} slots ({constants} constant, {kept} kept between phases)"
        )?;
        Phase::ALL.into_iter().try_for_each(|phase| write_phase(unit, plan, phase, places, out))?;
    }
    Ok(())
}

fn write_phase(unit: &Unit, plan: &Plan, phase: Phase, places: &Places, out: &mut Formatter) -> fmt::Result {
    let title = match phase {
        Phase::Prepare => "prepare, in parallel",
        Phase::Sequential => "sequential, in order",
        Phase::Finish => "finish, in parallel",
    };
    let code = plan.code(phase);
    if code.is_empty() {
        return writeln!(out, "  {title}: empty");
    }
    writeln!(out, "  {title}: {} instructions, {} bytes", code.len(), size_of_val(code))?;
    let mut latest = None;
    for (address, listed) in plan.disassemble(&unit.program, phase).enumerate() {
        let line = format!("{address:>6}  {}{listed}", if listed.in_cycle { "| " } else { "" });
        let works = !matches!(listed.instruction, Instruction::Push(_) | Instruction::Pop | Instruction::Cycle(_));
        let origin = &listed.origin;
        if works && !origin.is_empty() && latest.replace(origin.clone()).as_ref() != Some(origin) {
            writeln!(out, "{line:<50} ; line {}: {}", places.line(origin), places.excerpt(origin))?;
        } else {
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}
