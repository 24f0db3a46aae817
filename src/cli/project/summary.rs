//! `runs summary`.

use serde_json::{Value, json};
use shardpath::Error;
use shardpath::project::{RuleName, RuleTrend, RunSummary, Summary};

use super::answer::{AnswerOptions, columns};
use super::runs::telling;

const OF_RUNS: [&str; 8] = ["time", "file", "rows", "valid", "errors", "tolerated", "by rule", "failure"];
const OF_RULES: [&str; 4] = ["rule", "total", "trend", "latest runs"];

/// The most rules that the line of a run names, and the most runs that the line of a rule has counts for.
const MAX_RULES: usize = 4;
const MAX_COUNTS: usize = 14;

pub(super) fn show(summary: &Summary, answer: &AnswerOptions) -> Result<(), Error> {
    answer.members(summary, || {
        let has_several = summary.rules.iter().any(|rule| rule.name.id != summary.rules[0].name.id);
        let runs = Vec::from_iter(summary.runs.iter().map(|run| of_run(run, has_several)));
        let rules = Vec::from_iter(summary.rules.iter().map(|rule| of_rule(rule, has_several)));
        let gap = if rules.is_empty() { "" } else { "\n" };
        columns(&runs, &telling(&OF_RUNS, &runs)) + gap + &columns(&rules, &OF_RULES)
    })
}

fn of_run(run: &RunSummary, names_csvpaths: bool) -> Value {
    let mut rules = Vec::from_iter(&run.digest.rules);
    rules.sort_by_key(|rule| (rule.name.warning, u64::MAX - rule.count));
    let named =
        rules.iter().take(MAX_RULES).map(|rule| format!("{} {}", rule.count, title(&rule.name, names_csvpaths)));
    let more = (rules.len() > MAX_RULES).then(|| format!("and {} more", rules.len() - MAX_RULES));
    json!({
        "time": run.time,
        "file": run.delivery,
        "rows": run.valid.and(Some(run.digest.rows)),
        "valid": run.valid,
        "errors": run.valid.and(Some(run.errors)),
        "tolerated": run.tolerated,
        "by rule": Vec::from_iter(named.chain(more)),
        "failure": run.failure,
    })
}

fn of_rule(RuleTrend { name, counts, total, trend }: &RuleTrend, names_csvpaths: bool) -> Value {
    let latest = &counts[counts.len().saturating_sub(MAX_COUNTS)..];
    json!({ "rule": title(name, names_csvpaths), "total": total, "trend": trend, "latest runs": latest })
}

/// Such as `qty [integer[0]]`, as the terminal names a rule.
fn title(RuleName { id, source, header, warning }: &RuleName, names_csvpaths: bool) -> String {
    let column = header.iter().filter(|&header| header != source).map(|header| format!("{header} "));
    let owner = names_csvpaths.then(|| format!(" of {id}"));
    column.chain([format!("[{source}]")]).chain(owner).chain(warning.then(|| " (warning)".into())).collect()
}
