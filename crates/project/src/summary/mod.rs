//! How a feed has fared: the rows, the verdict and the errors of each run of a group, and the trend of each rule.

mod digest;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::Serialize;
use shardpath_engine::Error;
use shardpath_storage::segments;

pub(crate) use self::digest::RuleCounter;
pub use self::digest::{RuleCount, RuleName, RunDigest};
use crate::manifest::RunManifest;
use crate::names::check_name;
use crate::{Project, Run};

/// By how much a rule's share of the rows must change for a trend.
const NOTABLE: f64 = 1.1;

/// The runs of a group, and its rules across them.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// Oldest first.
    pub runs: Vec<RunSummary>,
    /// Each rule that has found anything. Errors come first, and the most first.
    pub rules: Vec<RuleTrend>,
}

/// One run.
#[derive(Debug, Serialize)]
pub struct RunSummary {
    /// The reference that picks it.
    pub reference: String,
    /// When it started.
    pub time: Option<String>,
    /// The data, as it was asked for.
    pub file: Option<String>,
    /// The name under which that version arrived.
    pub delivery: Option<String>,
    /// Whether the data was valid. None if there was no verdict.
    pub valid: Option<bool>,
    /// Why there was none.
    pub failure: Option<String>,
    /// The errors of all rules.
    pub errors: u64,
    /// Those of them that a tolerance let through.
    pub tolerated: u64,
    /// Its rows, and what each rule found.
    #[serde(flatten)]
    pub digest: RunDigest,
}

/// One rule across the runs.
#[derive(Debug, Serialize)]
pub struct RuleTrend {
    /// The rule.
    #[serde(flatten)]
    pub name: RuleName,
    /// What it found in each run, or None where there was no verdict.
    pub counts: Vec<Option<u64>>,
    /// Their sum.
    pub total: u64,
    /// None if fewer than two runs had a verdict.
    pub trend: Option<Trend>,
}

/// How a rule's findings for each row in the later half of the runs compare with those in the earlier half.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    /// There are over a tenth more.
    Rising,
    /// There are about as many.
    Steady,
    /// There were over a tenth more.
    Falling,
}

impl Project {
    /// Sums up a group's runs: all, or those that started within an `age`.
    pub fn summary(&self, group: &str, age: Option<Duration>) -> Result<Summary, Error> {
        check_name("group", group)?;
        let (archive, mut runs) = (self.archive(), Vec::new());
        for (run, manifest) in archive.manifests(group, age)? {
            runs.push(RunSummary::of(&run, manifest)?);
        }
        if runs.is_empty() && self.paths().find(group)?.is_none() && archive.find(group)?.is_empty() {
            return Err(archive.no_run(group));
        }
        supply_headers(&mut runs);
        let nothing: Vec<Option<u64>> = runs.iter().map(|run| run.valid.and(Some(0))).collect();
        let mut counts = BTreeMap::new();
        for (place, run) in runs.iter().enumerate() {
            for RuleCount { name, count } in &run.digest.rules {
                *counts.entry(name).or_insert_with(|| nothing.clone())[place].get_or_insert(0) += count;
            }
        }
        let rule = |(name, counts): (&RuleName, Vec<Option<u64>>)| RuleTrend {
            name: name.clone(),
            total: counts.iter().flatten().sum(),
            trend: Trend::of(
                counts.iter().zip(&runs).filter_map(|(count, run)| Some([(*count)?, run.digest.rows])).collect(),
            ),
            counts,
        };
        let mut rules = Vec::from_iter(counts.into_iter().map(rule));
        rules.sort_by_key(|rule| (rule.name.warning, Reverse(rule.total)));
        Ok(Summary { runs, rules })
    }
}

impl RunSummary {
    fn of(run: &Run, manifest: RunManifest) -> Result<Self, Error> {
        let has_verdict = manifest.failure.is_none();
        let digest = match manifest.digest {
            None if has_verdict => run.late_digest()?,
            digest => digest.unwrap_or_default(),
        };
        Ok(Self {
            reference: run.reference(),
            time: manifest.time,
            file: manifest.identity.named_file_name,
            // A version is stored in a folder of that name.
            delivery: manifest.named_file_path.and_then(|path| segments(&path).nth_back(1).map(str::to_owned)),
            valid: has_verdict.then_some(manifest.all_valid == Some(true)),
            failure: manifest.failure,
            errors: digest.rules.iter().filter(|rule| !rule.name.warning).map(|rule| rule.count).sum(),
            tolerated: manifest.tolerated.unwrap_or_default(),
            digest,
        })
    }
}

/// The Python library's errors name no column. They get the one that the same rule has in other runs, if it has only one.
fn supply_headers(runs: &mut [RunSummary]) {
    let rule_of = |name: &RuleName| (name.id.clone(), name.source.clone());
    let mut headers: HashMap<_, Option<String>> = HashMap::new();
    for name in
        runs.iter().flat_map(|run| &run.digest.rules).map(|rule| &rule.name).filter(|name| name.header.is_some())
    {
        headers
            .entry(rule_of(name))
            .or_insert_with(|| name.header.clone())
            .take_if(|own| Some(&*own) != name.header.as_ref());
    }
    for run in runs.iter_mut().filter(|run| run.digest.rules.iter().all(|rule| rule.name.header.is_none())) {
        // The errors about a whole file share one name, whatever they are about.
        for RuleCount { name, .. } in run.digest.rules.iter_mut().filter(|rule| rule.name.source != "file") {
            name.header = headers.get(&rule_of(name)).cloned().flatten();
        }
    }
}

impl Trend {
    /// From the findings and the rows of each run. Of an odd number of runs, the middle one counts for the earlier half.
    fn of(runs: Vec<[u64; 2]>) -> Option<Self> {
        let share = |runs: &[[u64; 2]]| {
            let [count, rows] = [0, 1].map(|field| runs.iter().map(|run| run[field] as f64).sum::<f64>());
            count / rows.max(1.0)
        };
        let (earlier, later) = runs.split_at(runs.len().div_ceil(2));
        (!later.is_empty()).then(|| match [share(earlier), share(later)] {
            [earlier, later] if later > earlier * NOTABLE => Self::Rising,
            [earlier, later] if earlier > later * NOTABLE => Self::Falling,
            _ => Self::Steady,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trend_is_that_of_the_share_of_rows() {
        assert_eq!(Trend::of(vec![[1, 100], [1, 100], [3, 100]]), Some(Trend::Rising));
        assert_eq!(Trend::of(vec![[1, 100], [10, 1000]]), Some(Trend::Steady));
        assert_eq!(Trend::of(vec![[0, 100], [9, 100], [0, 100]]), Some(Trend::Falling));
        assert_eq!(Trend::of(vec![[0, 0], [1, 0]]), Some(Trend::Rising));
        assert_eq!(Trend::of(vec![[5, 100]]), None);
    }
}
