//! What can be said of a whole file only after its last line.

use std::sync::Arc;

use shardpath_compiler::Unit;
use shardpath_vm::NotationRemark;

use super::Memory;
use crate::Error;
use crate::run::budget::errors_left;
use crate::run::part::{count_errors, keep_errors};
use crate::run::workers::prepare;
use crate::run::{Finding, Kind, Output, Piece, RunContext, Verdict};

const NOTHING_SCANNED: &str = "no line was scanned: the file has no data on the lines that the rules look at";

/// Tells what is amiss with a file whose lines have all been counted in the `verdicts`, and have left this `memory`.
/// An error among it counts like any other, and makes the file invalid.
pub(in crate::run) fn check(
    units: &[Unit],
    members: &[usize],
    memory: &Memory,
    context: &RunContext,
    outputs: &[&dyn Output],
    verdicts: &mut [Verdict],
) -> Result<(), Error> {
    let Some(text_line) = memory.first_text_line else { return Ok(()) };
    let programs = members.chunk_by(|&a, &b| Arc::ptr_eq(&units[a].program, &units[b].program));
    for (&unit, watched) in
        programs.zip(&memory.watched).flat_map(|(units, watched)| units.iter().map(move |unit| (unit, watched)))
    {
        verdicts[unit].heritage = watched.notations.heritage;
        // After a limit, some later lines may have been seen.
        if verdicts[unit].ended_early.is_some() {
            continue;
        }
        let (reading, remarks) = (&units[unit].reading, watched.sightings.remarks(&watched.notations));
        let of_file = |kind, code, message| Finding { kind, text_line, ..Finding::of_file(reading, code, message) };
        let of_notations = remarks.iter().map(|NotationRemark { is_error, header, message }| Finding {
            header: header.as_deref(),
            ..match is_error {
                true => of_file(Kind::Error, "mixed-notation", message),
                false => of_file(Kind::Warning, "guessed-notation", message),
            }
        });
        // Rules that fit themselves to the header have their own say on a file without rows.
        let is_unscanned = verdicts[unit].scan_count == 0 && reading.specializer.is_none();
        let tables = context.tables_of(&units[unit]);
        let doubts = tables.iter().flat_map(|table| &table.remarks);
        let of_lookups = doubts.map(|doubt| of_file(Kind::Warning, "guessed-notation", &doubt.message));
        let findings = of_notations
            .chain(of_lookups)
            .chain(is_unscanned.then(|| of_file(Kind::Warning, "nothing-scanned", NOTHING_SCANNED)));
        let mut findings: Vec<Finding> = findings.collect();
        keep_errors(&mut findings, errors_left(&context.options, verdicts));
        prepare(outputs, &Piece::new(unit, &verdicts[unit].file, &findings)).try_for_each(|step| step())?;
        verdicts[unit].valid &= remarks.iter().all(|remark| !remark.is_error);
        verdicts[unit].error_count += count_errors(&findings);
    }
    Ok(())
}
