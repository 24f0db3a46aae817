//! What a run keeps for summaries, so that its errors need not be read again.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Formatter};
use std::io::BufReader;
use std::sync::Mutex;

use serde::de::{Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use shardpath_engine::{Error, Kind, Output, Piece, Step, Verdict, lock, unlock};
use shardpath_scalar::text::redact;
use shardpath_vm::Secrets;

use crate::archive::ERRORS;
use crate::stored::StoredFile;
use crate::{Run, RunResult};

/// Where a digest is added to a run whose manifest has none. The Python library passes over it.
const DIGEST: &str = "digest.json";

/// A run's rows, and its errors by rule.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RunDigest {
    /// The most lines that any csvpath scanned.
    pub rows: u64,
    /// What each rule found, in the order of their names.
    pub rules: Vec<RuleCount>,
}

/// What tells a rule from the others of its group.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RuleName {
    /// The identity of its csvpath.
    pub id: String,
    /// Its name in reports.
    pub source: String,
    /// The column that its findings are about.
    pub header: Option<String>,
    /// Whether those are warnings, and not errors.
    pub warning: bool,
}

/// How often a rule has spoken in one run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RuleCount {
    /// The rule.
    #[serde(flatten)]
    pub name: RuleName,
    /// Its errors, or its warnings.
    pub count: u64,
}

impl RunDigest {
    fn new(rows: u64, counts: impl IntoIterator<Item = (RuleName, u64)>) -> Self {
        let mut sorted = BTreeMap::new();
        counts.into_iter().for_each(|(name, count)| *sorted.entry(name).or_default() += count);
        Self { rows, rules: sorted.into_iter().map(|(name, count)| RuleCount { name, count }).collect() }
    }
}

/// A rule's source and header, and whether it warns.
type RuleOfUnit = (String, Option<String>, bool);

/// Counts the findings of a run as they come, by csvpath and rule.
#[derive(Default)]
pub(crate) struct RuleCounter(Mutex<HashMap<(usize, RuleOfUnit), u64>>);

impl RuleCounter {
    pub(crate) fn into_digest(self, verdicts: &[Verdict], secrets: &Secrets) -> RunDigest {
        let rows = verdicts.iter().map(|verdict| verdict.scan_count).max().unwrap_or_default();
        let counts = unlock(self.0).into_iter().filter(|((unit, _), _)| verdicts[*unit].ran);
        RunDigest::new(
            rows,
            counts.map(|((unit, (source, header, warning)), count)| {
                let header = header.map(|header| redact(&secrets.mask(&header)).into_owned());
                (RuleName { id: verdicts[unit].id.clone(), source, header, warning }, count)
            }),
        )
    }
}

impl Output for RuleCounter {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let mut counts = BTreeMap::<_, u64>::new();
        for finding in piece.findings.iter().filter(|finding| finding.reported && finding.kind != Kind::Printout) {
            *counts.entry((finding.source, finding.header, finding.kind == Kind::Warning)).or_default() += 1;
        }
        let owned = |((source, header, warning), count): ((&str, Option<&str>, bool), u64)| {
            ((piece.unit, (source.to_owned(), header.map(str::to_owned), warning)), count)
        };
        let counts = Vec::from_iter(counts.into_iter().map(owned));
        Some(Box::new(move || {
            let mut all = lock(&self.0);
            counts.into_iter().for_each(|(rule, count)| *all.entry(rule).or_default() += count);
            Ok(())
        }))
    }

    fn reads_values(&self) -> bool {
        false
    }
}

impl Run {
    /// The digest of a run whose manifest has none. It is made from the results once and, if possible, kept.
    pub(super) fn late_digest(&self) -> Result<RunDigest, Error> {
        let file = self.home.join(DIGEST);
        if let Ok(Some(digest)) = file.read_json() {
            return Ok(digest);
        }
        let (mut rows, mut counts) = (0, Vec::new());
        for result in self.results()? {
            rows = rows.max(result.meta()?.runtime_data.count_scans.unwrap_or_default());
            counts.extend(count_errors(&result)?.into_iter().map(|(StoredError { source, header }, count)| {
                (RuleName { id: result.id.clone(), source: source.unwrap_or_default(), header, warning: false }, count)
            }));
        }
        let digest = RunDigest::new(rows, counts);
        // An archive that may only be read has summaries too.
        _ = file.put_json(&digest);
        Ok(digest)
    }
}

/// What is read of an item of errors.json. The Python library names no header.
#[derive(PartialEq, Eq, Hash, Deserialize)]
struct StoredError {
    source: Option<String>,
    header: Option<String>,
}

/// The file may be larger than memory, so it is read an item at a time.
fn count_errors(result: &RunResult) -> Result<HashMap<StoredError, u64>, Error> {
    let file = result.home.join(ERRORS);
    if !file.exists() {
        return Ok(HashMap::new());
    }
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(file.reader()?));
    json.deserialize_seq(Counting).map_err(|error| file.fault(format!("it is not a list of errors: {error}")))
}

struct Counting;

impl<'de> Visitor<'de> for Counting {
    type Value = HashMap<StoredError, u64>;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut errors: S) -> Result<Self::Value, S::Error> {
        let mut counts = HashMap::new();
        while let Some(error) = errors.next_element()? {
            *counts.entry(error).or_default() += 1;
        }
        Ok(counts)
    }
}
