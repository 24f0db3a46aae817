//! The totals of a run, the list of its files, and the choice of those that get a section.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use minijinja::{Value, context};
use shardpath_engine::Limit;

use super::FileSection;
use super::section::{heading, origin, section};
use crate::origin::ProblemOrigin;
use crate::status::Status;

/// The most that are listed, and the most that get a section: of the results that fail, and of the others.
const FAILURES: PageBudget = PageBudget { rows: 500, sections: 12 };
const OTHERS: PageBudget = PageBudget { rows: 100, sections: 8 };
const MAX_PROBLEMS: usize = 20;

#[derive(Clone, Copy)]
struct PageBudget {
    rows: usize,
    sections: usize,
}

#[derive(Debug, Default)]
pub(super) struct Overview {
    failures: Listing,
    others: Listing,
    totals: PageTotals,
    /// What the programs so far have made of the current file.
    current: PageTotals,
    /// By program and origin.
    problems: BTreeMap<(usize, ProblemOrigin<String>), StatusCounts>,
    limit: Option<Limit>,
}

#[derive(Debug, Default)]
struct Listing {
    count: usize,
    rows: Vec<Value>,
    sections: Vec<Value>,
    /// How many results have something to show, and no section.
    unshown: usize,
}

#[derive(Debug, Default, Clone, Copy)]
struct PageTotals {
    files: u64,
    /// The files that do not pass, and of those the ones that cannot be read.
    failed: u64,
    refused: u64,
    unchecked: u64,
    lines: u64,
    errors: u64,
    tolerated: u64,
    warnings: u64,
}

/// One problem in all files.
#[derive(Debug)]
struct StatusCounts {
    id: Option<String>,
    message: String,
    count: u64,
    files: u64,
}

impl Overview {
    pub(super) fn add(&mut self, outcome: &FileSection, ends_file: bool) {
        let FileSection { unit, verdict, status, digest, .. } = *outcome;
        let (listing, room) =
            if status.is_failure() { (&mut self.failures, FAILURES) } else { (&mut self.others, OTHERS) };
        listing.add(outcome, room);
        for problem in &digest.problems {
            let new = || StatusCounts {
                id: outcome.id.clone(),
                message: problem.examples[0].message.clone(),
                count: 0,
                files: 0,
            };
            let tally = self.problems.entry((unit, problem.origin.clone())).or_insert_with(new);
            tally.count += problem.count;
            tally.files += 1;
        }
        self.limit = self.limit.or(verdict.ended_early);
        self.totals.errors += digest.errors;
        self.totals.tolerated += verdict.tolerated().map_or(0, |tolerated| tolerated.errors);
        self.totals.warnings += digest.warnings;

        let file = &mut self.current;
        file.failed |= u64::from(status.is_failure());
        file.refused |= u64::from(status == Status::Refused);
        file.unchecked |= u64::from(matches!(status, Status::NotReached(_)));
        file.lines = file.lines.max(outcome.lines());
        if ends_file {
            let file = std::mem::take(file);
            self.totals.files += 1;
            self.totals.failed += file.failed;
            self.totals.refused += file.refused;
            self.totals.unchecked += file.unchecked & !file.failed;
            self.totals.lines += file.lines;
        }
    }

    pub(super) fn into_value(self) -> Value {
        let PageTotals { files, failed, refused, unchecked, lines, errors, tolerated, warnings } = self.totals;
        let mut problems = Vec::from_iter(self.problems);
        problems.sort_by_key(|((_, origin), tally)| (origin.is_warning, Reverse(tally.count)));
        let problem = |((_, of), tally): ((usize, ProblemOrigin<String>), StatusCounts)| {
            let StatusCounts { id, message, count, files } = tally;
            context! { id, message, count, files, ..origin(&of) }
        };
        let [failures, others] = [self.failures, self.others];
        context! {
            totals => context! { files, failed, refused, unchecked, lines, errors, tolerated, warnings },
            limit => self.limit.map(Limit::name),
            more_problems => problems.len().saturating_sub(MAX_PROBLEMS),
            problems => Value::from_iter(problems.into_iter().take(MAX_PROBLEMS).map(problem)),
            results => failures.count + others.count,
            unlisted => context! {
                failures => failures.count - failures.rows.len(),
                others => others.count - others.rows.len(),
            },
            unshown => failures.unshown + others.unshown,
            rows => Value::from_iter(failures.rows.into_iter().chain(others.rows)),
            sections => Value::from_iter(failures.sections.into_iter().chain(others.sections)),
        }
    }
}

impl Listing {
    fn add(&mut self, outcome: &FileSection, room: PageBudget) {
        let FileSection { verdict, digest, status, .. } = *outcome;
        let has_details =
            !(digest.problems.is_empty() && digest.printouts().0.is_empty() && verdict.variables.is_empty());
        let has_room = self.sections.len() < room.sections;
        let kind = if status.is_failure() { "failure" } else { "result" };
        let anchor = (has_details && has_room).then(|| format!("{kind}-{}", self.sections.len() + 1));
        self.count += 1;
        self.unshown += usize::from(has_details && !has_room);
        self.sections.extend(anchor.as_deref().map(|anchor| section(outcome, anchor)));
        if self.rows.len() < room.rows {
            let first = digest.problems.first().map(|first| {
                context! { message => first.examples[0].message.as_str(), ..origin(&first.origin) }
            });
            self.rows.push(context! { anchor, first, ..heading(outcome) });
        }
    }
}
