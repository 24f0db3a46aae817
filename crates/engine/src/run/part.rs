//! What one program made of one shard.

use shardpath_csv::Dialect;
use shardpath_csv::index::Index;
use shardpath_scalar::text::redact;
use shardpath_vm::table::Misfit;
use shardpath_vm::{Encoding, End, Fault, Mark, Outcome, Program, Value};

use super::cells::ShardCells;
use super::findings::{findings, of_misfits};
use super::{Finding, Kind, Limit, Verdict};
use crate::lines::{Flaw, Records, UNCLOSED_QUOTE};

/// The results of a shard's lines, or of a piece of them, before any output has seen them.
pub(super) struct ShardResults<'a> {
    pub(super) cells: ShardCells<'a>,
    pub(super) outcome: Outcome<'a>,
    pub(super) findings: Vec<Finding<'a>>,
    /// The index in the shard of its first line.
    first: usize,
    /// The first line that makes the file invalid by its text, or by a cell that a table cannot hold.
    broken: Option<usize>,
    /// Under a tolerance, what [`error_lines`](Self::error_lines) gave before any finding was dropped.
    error_lines: (u64, bool),
    /// Whether a limit has dropped errors of a line that was read.
    is_trimmed: bool,
}

impl<'a> ShardResults<'a> {
    pub(super) fn new(
        mut outcome: Outcome<'a>,
        cells: ShardCells<'a>,
        records: &Records,
        flaws: &'a [Flaw],
        first: usize,
        first_text_line: u64,
    ) -> Self {
        let flaws = &flaws[flaws.partition_point(|flaw| flaw.line < first)..];
        let findings = findings(&outcome, cells, records, flaws, first_text_line);
        // A quote that is never closed takes in all later lines.
        let is_tolerant = cells.rules.tolerance.is_some();
        let breaks = |flaw: &&Flaw| flaw.kind == Kind::Error && (!is_tolerant || flaw.code == UNCLOSED_QUOTE);
        let broken = flaws.iter().find(breaks).map(|flaw| flaw.line);
        let misfits =
            outcome.tables.iter_mut().flatten().flat_map(|table| std::mem::take(&mut table.misfits)).collect();
        let mut results = Self {
            broken: broken.filter(|&line| line < outcome.lines_read),
            cells,
            outcome,
            findings,
            first,
            error_lines: (0, false),
            is_trimmed: false,
        };
        results.add_misfits(misfits, records, first_text_line);
        results
    }

    /// Makes errors of the cells that a table cannot hold.
    pub(super) fn add_misfits(&mut self, misfits: Vec<Misfit>, records: &Records, first_text_line: u64) {
        let first = misfits.iter().map(|misfit| misfit.line).min();
        if first.is_some() {
            self.findings.extend(of_misfits(misfits, self.cells, records, first_text_line));
            self.findings.sort_by_key(|finding| finding.line);
        }
        match self.cells.rules.tolerance {
            Some(_) => self.error_lines = self.error_lines(),
            None => self.broken = self.broken.into_iter().chain(first).min(),
        }
    }

    /// The index in the shard of a finding's line.
    pub(super) fn line_of(&self, finding: &Finding) -> usize {
        (finding.line - self.cells.first_line) as usize
    }

    /// The first line that makes the file invalid. The outcome must have a trace.
    pub(super) fn first_failure(&self) -> Option<usize> {
        let failed = self.outcome.trace.as_ref().filter(|_| self.outcome.failed);
        let failed = failed.and_then(|trace| trace.marked(Mark::Failed).position(|failed| failed));
        failed.into_iter().chain(self.broken).min()
    }

    /// What has failed around the run, if that ended it on one of these lines.
    fn outage(&self) -> Option<String> {
        let events = (self.outcome.end == Some(End::Outage)).then_some(&self.outcome.events)?;
        let outage = events.iter().find(|event| event.code == Fault::OUTAGE)?;
        Some(redact(self.cells.masked(outage.text)).into_owned())
    }

    /// Keeps the results of the first so many lines. The outcome must have a trace.
    pub(super) fn keep_lines(&mut self, lines: usize) {
        let lines = lines.max(self.first);
        if lines >= self.outcome.lines_read {
            return;
        }
        self.findings.truncate(self.findings.partition_point(|finding| self.line_of(finding) < lines));
        self.broken = self.broken.filter(|&line| line < lines);
        self.error_lines.0 = self.error_lines.0.min(self.error_lines().0);
        let dialect = written_dialect(&self.cells.rules.program, self.cells.lines.encoding());
        let mut index = Index::default();
        self.outcome.cut(lines, |text, records| {
            index.build(text, dialect);
            if records < index.records() { index.record_span(text, records).start } else { text.len() }
        });
    }

    /// Keeps the first so many of the errors that count.
    pub(super) fn keep_errors(&mut self, errors: u64) {
        self.is_trimmed = keep_errors(&mut self.findings, errors);
    }
}

/// The dialect of a program's lines, where lines are written in this encoding unless they are composed.
pub(super) fn written_dialect(program: &Program, encoding: Encoding) -> Dialect {
    match program.composes_lines() {
        true => Dialect::default(),
        false => Dialect { delimiter: encoding.delimiter, quote: encoding.quote },
    }
}

/// Whether it counts as an error in the verdict.
pub(super) fn counts(finding: &Finding) -> bool {
    finding.kind == Kind::Error && finding.reported
}

pub(super) fn count_errors(findings: &[Finding]) -> u64 {
    findings.iter().filter(|finding| counts(finding)).count() as u64
}

/// Keeps the first so many of the errors that count, and gives whether there were more.
pub(super) fn keep_errors(findings: &mut Vec<Finding>, errors: u64) -> bool {
    let mut seen = 0;
    findings.retain(|finding| {
        seen += u64::from(counts(finding));
        seen <= errors || !counts(finding)
    });
    seen > errors
}

/// What one worker has counted for one program. The order of adding these does not matter.
#[derive(Debug, Clone, Default)]
pub(super) struct WorkerCounts {
    lines: u64,
    empty_rows: u64,
    scanned: u64,
    matched: u64,
    errors: u64,
    error_lines: u64,
    failed: bool,
    failed_all: bool,
    end: Option<End>,
    is_trimmed: bool,
    outage: Option<String>,
    /// The number of the first line that the worker has collected, and its columns.
    pub(super) first_collected: Option<(u64, Value<'static>)>,
}

impl WorkerCounts {
    pub(super) fn add(&mut self, part: &ShardResults) {
        let (outcome, first) = (&part.outcome, part.first);
        let empty_rows_before = |end| part.cells.passed_over().partition_point(|&line| (line as usize) < end);
        self.lines += (outcome.lines_read - first) as u64;
        self.empty_rows += (empty_rows_before(outcome.lines_read) - empty_rows_before(first)) as u64;
        self.scanned += outcome.scanned;
        self.matched += outcome.matched;
        self.errors += count_errors(&part.findings);
        self.error_lines += part.error_lines.0;
        self.failed |= outcome.failed || part.broken.is_some() || part.error_lines.1;
        self.failed_all |= outcome.failed_all;
        self.end = self.end.or(outcome.end);
        self.is_trimmed |= part.is_trimmed;
        self.outage = self.outage.take().or_else(|| part.outage());
        if let (None, Some((line, columns))) = (&self.first_collected, &outcome.first_collected) {
            self.first_collected = Some((part.cells.first_line + *line as u64, columns.clone()));
        }
    }

    /// Adds all workers' tallies to a verdict. A limit that was `reached` spares a program that was done by then.
    pub(super) fn settle<'t>(tallies: impl Iterator<Item = &'t Self>, reached: Option<Limit>, verdict: &mut Verdict) {
        let (mut end, mut is_trimmed) = (None, false);
        for tally in tallies {
            verdict.line_count += tally.lines;
            verdict.empty_row_count += tally.empty_rows;
            verdict.scan_count += tally.scanned;
            verdict.match_count += tally.matched;
            verdict.error_count += tally.errors;
            verdict.error_line_count += tally.error_lines;
            verdict.outage = verdict.outage.take().or_else(|| tally.outage.clone());
            verdict.valid &= !tally.failed;
            verdict.fails_group |= tally.failed_all;
            (end, is_trimmed) = (end.or(tally.end), is_trimmed || tally.is_trimmed);
        }
        verdict.ended_early = reached.filter(|_| end.is_none() || is_trimmed);
        verdict.valid &= verdict.ended_early.is_none();
    }
}
