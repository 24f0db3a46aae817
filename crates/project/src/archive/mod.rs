//! The archive: a folder for each run, and one list of them all.

mod lines;
mod listing;
pub(super) mod printouts;
mod prune;
mod result;
mod run;
mod staging;

use std::collections::BTreeSet;
use std::time::Duration;

pub use self::lines::ResultLines;
pub use self::prune::Retention;
pub use self::result::RunResult;
pub(super) use self::result::{DATA, ERRORS, META, UNMATCHED, VARIABLES, column, file_named};
pub use self::run::Run;
pub(super) use self::staging::StagedRun;
pub use self::staging::Unfinished;
use super::manifest::{RunManifest, RunStatus};
use super::reference::{RESULTS, Reference};
use super::selector::{ReferenceSelector, spelt};
use super::time::{UtcTime, is_period, stamp_of_run};
use super::{Location, Project, Resolved};
use shardpath_engine::Error;

/// A project's runs. Only complete ones count, in the order of the archive's list.
#[derive(Clone)]
pub struct Archive {
    folder: Location,
    /// The two stores, which the list names.
    files_root: String,
    paths_root: String,
}

/// The parts of a reference to results.
struct ResultsReference<'t> {
    group: &'t str,
    selector: ReferenceSelector,
    identity: Option<String>,
    file: Option<&'static str>,
}

impl<'t> ResultsReference<'t> {
    fn parse(text: &'t str) -> Result<Self, Error> {
        let reference = Reference::parse(text, RESULTS)?;
        let Some(whole) = reference.selector else {
            return Ok(Self { group: reference.name, selector: ReferenceSelector::last(), identity: None, file: None });
        };
        let files = [(":data", DATA), (":unmatched", UNMATCHED)];
        let file = files.into_iter().find_map(|(word, file)| Some((whole.strip_suffix(word)?, Some(file))));
        let (whole, file) = file.unwrap_or((whole, None));
        // After a dot comes the identity, unless it is a further period, which has words of its own.
        let goes_on = |part: &&str| part.split_once(':').is_some_and(|(head, _)| head.is_empty() || is_period(head));
        let mut parts = whole.split('.').peekable();
        let runs: Vec<&str> = parts.next().into_iter().chain(std::iter::from_fn(|| parts.next_if(goes_on))).collect();
        let identity = Some(parts.collect::<Vec<_>>().join(".")).filter(|identity| !identity.is_empty());
        let selector = ReferenceSelector::parse(&runs.join(".")).map_err(|reason| reference.mistake(reason))?;
        Ok(Self { group: reference.name, selector, identity, file })
    }
}

impl Archive {
    pub(super) fn new(project: &Project) -> Self {
        let config = &project.config;
        Self {
            folder: project.locate(&config.archive),
            files_root: config.files.clone(),
            paths_root: config.csvpaths.clone(),
        }
    }

    /// The groups that have run, sorted.
    pub fn groups(&self) -> Result<Vec<String>, Error> {
        let mut groups = BTreeSet::new();
        for run in self.listed()? {
            if !groups.contains(&run.group) && run.is_complete() {
                groups.insert(run.group);
            }
        }
        Ok(groups.into_iter().collect())
    }

    /// Every run, or every run of one group, oldest first.
    pub fn runs(&self, group: Option<&str>) -> Result<Vec<Run>, Error> {
        let mut runs = self.listed()?;
        runs.retain(|run| run.counts_for(group));
        Ok(runs)
    }

    /// The complete runs of a group with their manifests, oldest first: all, or those that started within an `age`.
    pub(crate) fn manifests(&self, group: &str, age: Option<Duration>) -> Result<Vec<(Run, RunManifest)>, Error> {
        let since = age.map(|age| UtcTime::ago(age).stamp()).unwrap_or_default();
        let runs = self.listed()?.into_iter().filter(|run| run.group == group && run.stamp() >= since.as_str());
        let manifests = runs.filter_map(|run| run.manifest().ok().map(|manifest| (run, manifest)));
        Ok(manifests.filter(|(_, manifest)| manifest.status == RunStatus::Complete).collect())
    }

    /// The latest run of a group, or the runs that a reference picks, oldest first.
    pub fn find(&self, name_or_reference: &str) -> Result<Vec<Run>, Error> {
        self.select(&ResultsReference::parse(name_or_reference)?)
    }

    /// The first that [`find`](Self::find) gives. It is an error if there is none.
    pub fn run(&self, name_or_reference: &str) -> Result<Run, Error> {
        self.find(name_or_reference)?.into_iter().next().ok_or_else(|| self.no_run(name_or_reference))
    }

    /// The runs, or with `.ID`, `:data` or `:unmatched` the results, that a group's name or a reference picks.
    pub fn resolve(&self, name_or_reference: &str) -> Result<Resolved, Error> {
        let wanted = ResultsReference::parse(name_or_reference)?;
        let runs = self.select(&wanted)?;
        if wanted.identity.is_none() && wanted.file.is_none() {
            return Ok(Resolved::Runs(runs));
        }
        let results = runs.iter().map(|run| {
            let result = run.one_result(wanted.identity.as_deref())?;
            let file = wanted.file.map(|file| result.home.join(file));
            Ok((result, file))
        });
        results.collect::<Result<_, _>>().map(Resolved::Results)
    }

    pub(crate) fn no_run(&self, name_or_reference: &str) -> Error {
        Error::NotFound(format!("{} holds no complete run for {name_or_reference}", self.folder))
    }

    fn select(&self, ResultsReference { group, selector, .. }: &ResultsReference) -> Result<Vec<Run>, Error> {
        let mut runs = self.listed()?;
        runs.retain(|run| run.group == *group);
        let names_one = |name: &&str| name.rsplit('/').next().and_then(stamp_of_run).is_some();
        if let Some(name) = selector.only_name().filter(names_one) {
            let whole_path = runs.iter().find(|run| spelt(run.place()) == name);
            let run = whole_path.or_else(|| runs.iter().find(|run| run.home.name() == name));
            return Ok(run.filter(|run| run.is_complete()).cloned().into_iter().collect());
        }
        Ok(selector.pick(runs.into_iter().filter(|run| selector.admits(run.place(), run.stamp()) && run.is_complete())))
    }
}
