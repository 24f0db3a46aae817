//! What can be said of a whole file only after its last line.

use shardpath_compiler::{Remark, Unit};
use shardpath_vm::State;

use super::Memory;
use crate::Error;
use crate::run::budget::errors_left;
use crate::run::part::{count_errors, keep_errors};
use crate::run::workers::prepare;
use crate::run::{Finding, Kind, Output, Piece, RunOptions, Verdict};

/// Tells what is amiss with a file whose lines have all been counted in the `verdicts`, and have left this `memory`.
/// An error among it counts like any other, and makes the file invalid.
pub(in crate::run) fn check(
    units: &[Unit],
    members: &[usize],
    memory: &Memory,
    options: &RunOptions,
    outputs: &[&dyn Output],
    verdicts: &mut [Verdict],
) -> Result<(), Error> {
    let Some(text_line) = memory.first_text_line else { return Ok(()) };
    for (&unit, state) in members.iter().zip(&memory.states) {
        // After a limit, the state is that of some later line.
        if verdicts[unit].ended_early.is_some() {
            continue;
        }
        let remarks = remarks(&units[unit], state, &verdicts[unit]);
        let findings = remarks.iter().map(|Remark { code, message, fails }| Finding {
            kind: if *fails { Kind::Error } else { Kind::Warning },
            text_line,
            ..Finding::of_file(&units[unit].reading, code, message)
        });
        let mut findings: Vec<Finding> = findings.collect();
        keep_errors(&mut findings, errors_left(options, verdicts));
        prepare(outputs, &Piece { unit, file: &verdicts[unit].file, findings: &findings, cells: None })
            .try_for_each(|step| step())?;
        verdicts[unit].valid &= remarks.iter().all(|remark| !remark.fails);
        verdicts[unit].error_count += count_errors(&findings);
    }
    Ok(())
}

fn remarks(rules: &Unit, _state: &State, verdict: &Verdict) -> Vec<Remark> {
    Vec::from_iter(nothing_scanned(rules, verdict))
}

/// Rules that fit themselves to the header have their own say on a file without rows.
fn nothing_scanned(rules: &Unit, verdict: &Verdict) -> Option<Remark> {
    (verdict.scan_count == 0 && rules.reading.fit.is_none()).then(|| Remark {
        code: "nothing-scanned",
        message: "no line was scanned: the file has no data on the lines that the rules look at".into(),
        fails: false,
    })
}
