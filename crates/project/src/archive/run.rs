//! One run in the archive.

use serde_json::Value;
use shardpath_engine::Error;

use super::{META, RunResult};
use crate::Location;
use crate::manifest::{RunManifest, RunStatus};
use crate::selector::spelt;
use crate::stored::{MANIFEST, StoredFile, StoredFolder};
use crate::time::stamp_of_run;

/// A run of a group on one file.
#[derive(Debug, Clone)]
pub struct Run {
    /// The group's name.
    pub group: String,
    /// The run's folder.
    pub home: Location,
    /// The path of that folder within the group's.
    place: String,
}

impl Run {
    pub(super) fn new(archive: &Location, group: &str, place: &str) -> Self {
        Self { group: group.to_owned(), home: archive.join(group).join(place), place: place.to_owned() }
    }

    /// The reference that picks this run and no other.
    pub fn reference(&self) -> String {
        format!("${}.results.{}", self.group, spelt(&self.place))
    }

    /// Its manifest.json.
    pub fn manifest(&self) -> Result<RunManifest, Error> {
        self.home.join(MANIFEST).expect_manifest()
    }

    /// Whether all its results are valid.
    pub fn is_valid(&self) -> Result<bool, Error> {
        Ok(self.manifest()?.all_valid == Some(true))
    }

    /// Why it has no verdict, if it failed. Its results are then not valid, and hold only that.
    pub fn failure(&self) -> Result<Option<String>, Error> {
        Ok(self.manifest()?.failure)
    }

    /// What the caller had kept with it.
    pub fn extra_data(&self) -> Result<Option<Value>, Error> {
        self.home.join("_extra_data/extra.json").read_json()
    }

    /// A result for each csvpath that ran, in the order of the group.
    pub fn results(&self) -> Result<Vec<RunResult>, Error> {
        let homes = self.home.entries()?.into_iter().filter(|home| home.join(META).exists());
        let mut results: Vec<RunResult> = homes.map(|home| RunResult::read(self, home)).collect::<Result<_, _>>()?;
        results.sort_by_key(|result| result.index);
        Ok(results)
    }

    /// The result of the csvpath with this identity.
    pub fn result(&self, identity: &str) -> Result<RunResult, Error> {
        self.one_result(Some(identity))
    }

    /// The identity may be left out if there is only one result.
    pub(crate) fn one_result(&self, identity: Option<&str>) -> Result<RunResult, Error> {
        let mut results = self.results()?;
        let only = (results.len() == 1).then_some(0);
        if let Some(place) = identity.map_or(only, |id| results.iter().position(|result| result.id == id)) {
            return Ok(results.swap_remove(place));
        }
        let known = results.iter().map(|result| result.id.as_str()).collect::<Vec<_>>().join(", ");
        let run = self.reference();
        Err(match identity {
            Some(id) => Error::NotFound(format!("the run {run} has no result {id:?}, only: {known}")),
            None => Error::Usage(format!("the run {run} has several results; add .ID for one of: {known}")),
        })
    }

    pub(super) fn place(&self) -> &str {
        &self.place
    }

    /// When it started.
    pub(super) fn stamp(&self) -> &str {
        stamp_of_run(self.home.name()).unwrap_or_default()
    }

    /// Whether it is complete, and of this group if one is given.
    pub(super) fn counts_for(&self, group: Option<&str>) -> bool {
        group.is_none_or(|group| self.group == group) && self.is_complete()
    }

    /// The Python library lists a run as it starts, and leaves it so if it is killed.
    pub(super) fn is_complete(&self) -> bool {
        self.manifest().is_ok_and(|manifest| manifest.status == RunStatus::Complete)
    }
}
