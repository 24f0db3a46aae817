//! Ending a run at its first failure, or after so many errors.
//!
//! Errors are found in the finish phase, so shards run whole, as they always do. They then take turns at the budget,
//! and what lies past the line that exhausts it is dropped. Only the variables cannot be wound back, and are not given.

use super::part::{ShardResults, count_errors, counts};
use super::{Limit, RunOptions, Verdict};

/// What may still go wrong before a run ends.
#[derive(Debug)]
pub(super) struct Budget {
    errors: u64,
    fails_fast: bool,
    pub(super) reached: Option<Limit>,
}

impl Budget {
    /// What the `verdicts` so far have left of it, or None if the run has no limit.
    pub(super) fn left(options: &RunOptions, verdicts: &[Verdict]) -> Option<Self> {
        let errors = errors_left(options, verdicts);
        let has_failed = options.fail_fast && verdicts.iter().any(|verdict| !verdict.passed());
        let reached = (errors == 0).then_some(Limit::MaxErrors).or(has_failed.then_some(Limit::FailFast));
        (options.fail_fast || options.max_errors.is_some()).then_some(Self {
            errors,
            fails_fast: options.fail_fast,
            reached,
        })
    }

    /// Cuts the parts of the next shard down to the lines that the run reaches. Gives how many errors each may keep, if
    /// the last of those lines has too many.
    pub(super) fn spend(&mut self, parts: &mut [ShardResults]) -> Option<Vec<u64>> {
        if self.reached.is_some() {
            parts.iter_mut().for_each(|part| part.keep_lines(0));
            return None;
        }
        if let Some(line) = parts.iter().filter(|_| self.fails_fast).filter_map(ShardResults::first_failure).min() {
            parts.iter_mut().for_each(|part| part.keep_lines(line + 1));
            self.reached = Some(Limit::FailFast);
        }
        let errors: u64 = parts.iter().map(|part| count_errors(&part.findings)).sum();
        if errors < self.errors {
            self.errors -= errors;
            return None;
        }
        let mut places = Vec::new();
        for (member, part) in parts.iter().enumerate() {
            let errors = part.findings.iter().filter(|finding| counts(finding));
            places.extend(errors.map(|finding| (part.line_of(finding), member)));
        }
        places.sort_unstable();
        places.truncate(self.errors as usize);
        let &(last_line, _) = places.last()?;
        parts.iter_mut().for_each(|part| part.keep_lines(last_line + 1));
        self.reached = Some(Limit::MaxErrors);
        let mut kept = vec![0; parts.len()];
        places.iter().for_each(|&(_, member)| kept[member] += 1);
        Some(kept)
    }
}

/// How many errors may follow those of the `verdicts`.
pub(super) fn errors_left(options: &RunOptions, verdicts: &[Verdict]) -> u64 {
    let spent = verdicts.iter().map(|verdict| verdict.error_count).sum();
    options.max_errors.map_or(u64::MAX, |most| most.get().saturating_sub(spent))
}
