//! Letting a file pass with a few bad lines.
//!
//! Under a tolerance, a program does not fail the file for an error of one line. Such lines are counted, and the count
//! is judged at the end, so it adds up over shards and ranges in any order.

use std::fmt::{self, Display, Formatter};

use shardpath_compiler::Unit;
use shardpath_scalar::text::counted;

use super::cells::has_header_row;
use super::part::ShardResults;
use super::{Finding, Kind, Verdict};

/// What a tolerance has let through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tolerated {
    /// The errors, as far as the rules want them reported.
    pub errors: u64,
    /// The lines that have them.
    pub lines: u64,
}

impl Display for Tolerated {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{} on {} tolerated", counted(self.errors, "error"), counted(self.lines, "line"))
    }
}

impl Verdict {
    /// The errors in spite of which the data has passed, if there are any.
    pub fn tolerated(&self) -> Option<Tolerated> {
        (self.passed() && self.error_line_count > 0)
            .then_some(Tolerated { errors: self.error_count, lines: self.error_line_count })
    }
}

impl ShardResults<'_> {
    /// How many lines have errors, and whether one of those cannot be tolerated although the program has not failed it.
    pub(super) fn error_lines(&self) -> (u64, bool) {
        let (rules, outcome) = (self.cells.rules, &self.outcome);
        let errors = || self.findings.iter().filter(|finding| finding.kind == Kind::Error);
        let mut latest = None;
        let lines = errors().filter(|error| latest.replace(error.line) != Some(error.line)).count();
        let has_header_row = has_header_row(rules) && !self.cells.lines.has_own_headers();
        // All lines after it go unchecked.
        let ends_the_run = |error: &Finding| {
            outcome.end.is_some()
                && self.line_of(error) + 1 == outcome.lines_read
                && rules.program.scans().all(|scan| scan.highest(None) != Some(error.line))
        };
        (lines as u64, errors().any(|error| has_header_row && error.record == 1 || ends_the_run(error)))
    }
}

/// Makes the data invalid for each program that has found more bad lines than it allows.
pub(super) fn judge(units: &[Unit], verdicts: &mut [Verdict]) {
    for (unit, verdict) in units.iter().zip(verdicts) {
        verdict.valid &= unit.tolerance.is_none_or(|most| most.allows(verdict.error_line_count, verdict.scan_count));
    }
}
