//! The archive's list of runs. It holds nothing that the runs' folders do not, so it can be made anew from them.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde_json::Value;
use shardpath_engine::Error;
use shardpath_storage::{FileKind, Links, Precondition, segments, unless_missing};

use super::{Archive, Run};
use crate::Location;
use crate::manifest::{ArchiveEntry, ListedPlace, ResultManifest, RunManifest, RunStatus, StoredEntry};
use crate::stored::{MANIFEST, StoredFile, StoredFolder, pretty, retry};
use crate::time::{UtcTime, stamp_of_run};

/// The list as the folders would have it.
pub(super) struct ReconciledList {
    entries: Vec<StoredEntry>,
    /// Whether the stored list is otherwise.
    differs: bool,
    /// What holds while the stored list is the one that was read.
    unchanged: Precondition,
    /// The runs that the stored list names, and that are not there.
    pub(super) gone: Vec<Run>,
}

impl Archive {
    /// Makes the list agree with the runs' folders, and gives how many runs it then has.
    pub fn rebuild(&self) -> Result<usize, Error> {
        let _lock = self.folder.lock_store()?;
        self.store(self.reconciled()?).map(|reconciled| self.runs_of(&reconciled).len())
    }

    pub(super) fn list(&self) -> Location {
        self.folder.join(MANIFEST)
    }

    /// The runs in the list, complete or not. Unless the list is missing or damaged, none is opened.
    pub(super) fn listed(&self) -> Result<Vec<Run>, Error> {
        match self.read_list()? {
            Some(places) => Ok(self.runs_in(places.iter())),
            None => Ok(self.runs_of(&self.reconciled()?)),
        }
    }

    pub(super) fn has_sound_list(&self) -> Result<bool, Error> {
        Ok(self.read_list::<ListedPlace>()?.is_some())
    }

    /// Entries that hold are kept as they are, and in their order unless there are runs to add.
    pub(super) fn reconciled(&self) -> Result<ReconciledList, Error> {
        let unchanged = self.list().unchanged()?;
        let stored: Option<Vec<Value>> = self.read_list()?;
        let stored_count = stored.as_ref().map(Vec::len).or((unchanged == Precondition::Absent).then_some(0));
        let (mut entries, mut gone, mut known) = (Vec::new(), Vec::new(), HashSet::new());
        for entry in stored.into_iter().flatten().filter_map(StoredEntry::read) {
            match self.run_of(&entry.place) {
                Some(run) if matches!(unless_missing(run.home.info()), Ok(None)) => gone.push(run),
                run => {
                    known.extend(run.map(|run| run.home.to_string()));
                    entries.push(entry);
                }
            }
        }
        let kept = entries.len();
        let unlisted = self.folders_of_runs().into_iter().filter(|run| !known.contains(run.home.as_str()));
        entries.extend(unlisted.filter_map(|run| self.entries_of(&run)).flatten());
        if entries.len() > kept {
            entries.sort_by_cached_key(|entry| self.run_of(&entry.place).as_ref().map(end_of));
        }
        Ok(ReconciledList { differs: entries.len() > kept || stored_count != Some(kept), unchanged, entries, gone })
    }

    /// Gives what it has stored, which is made anew if the list has changed meanwhile. The caller holds the archive's
    /// lock.
    pub(super) fn store(&self, reconciled: ReconciledList) -> Result<ReconciledList, Error> {
        let (list, mut first) = (self.list(), Some(reconciled));
        retry(&list, || match first.take().map_or_else(|| self.reconciled(), Ok)? {
            same if !same.differs => Ok(Some(same)),
            new => Ok(list.write_if(&pretty(&new.entries), &new.unchanged)?.map(|()| new)),
        })
    }

    pub(super) fn runs_of(&self, reconciled: &ReconciledList) -> Vec<Run> {
        self.runs_in(reconciled.entries.iter().map(|entry| &entry.place))
    }

    /// What the list says of a result, given its manifest and that of its run.
    pub(super) fn entry(&self, run: &Run, of_run: &RunManifest, of_result: &ResultManifest) -> StoredEntry {
        StoredEntry::from(ArchiveEntry {
            time: of_run.time.as_deref().and_then(UtcTime::parse).map(UtcTime::spaced),
            run_uuid: of_run.identity.run_uuid.as_deref(),
            run_home: &run.home,
            identity: of_result.instance_identity.as_deref(),
            uuid: of_result.uuid.as_deref(),
            named_paths_name: of_run.named_paths_name.as_deref().unwrap_or(&run.group),
            named_file_name: of_run.identity.named_file_name.as_deref(),
            manifest_path: self.list(),
            archive_name: self.folder.name(),
            archive_path: &self.folder,
            named_files_root: &self.files_root,
            named_paths_root: &self.paths_root,
            template: of_run.template.as_deref(),
        })
    }

    /// None if the run is not complete, or is a copy that somebody has put aside.
    fn entries_of(&self, run: &Run) -> Option<Vec<StoredEntry>> {
        let manifest = run.manifest().ok().filter(|manifest| manifest.status == RunStatus::Complete)?;
        let own_place = format!("/{}/{}", run.group, run.place());
        manifest.identity.run_home.as_ref().is_none_or(|home| home.ends_with(&own_place)).then_some(())?;
        let mut results: Vec<_> = run.results().into_iter().flatten().map(|result| result.manifest).collect();
        // A run whose results cannot be read is a run all the same.
        results.resize_with(results.len().max(1), ResultManifest::default);
        Some(results.iter().map(|result| self.entry(run, &manifest, result)).collect())
    }

    fn folders_of_runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        self.folder.walk(Links::Keep, &mut |relative, kind| {
            if !matches!(kind, Ok(FileKind::Folder)) || self.folder.join(relative).name().starts_with('.') {
                return false;
            }
            let run = self.run_at(&Vec::from_iter(segments(&relative.to_string_lossy())).join("/"));
            let run = run.filter(|run| run.home.join(MANIFEST).exists());
            run.map(|run| runs.push(run)).is_none()
        });
        runs
    }

    /// None if the list is missing or damaged.
    fn read_list<T: DeserializeOwned>(&self) -> Result<Option<Vec<T>>, Error> {
        Ok(self.list().read_bytes()?.and_then(|bytes| serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).ok()))
    }

    fn runs_in<'p>(&self, places: impl Iterator<Item = &'p ListedPlace>) -> Vec<Run> {
        let mut seen = HashSet::new();
        places.filter(|place| seen.insert(&place.run_home)).filter_map(|place| self.run_of(place)).collect()
    }

    /// A run is looked for in this archive, wherever the archive was when the run was made.
    fn run_of(&self, entry: &ListedPlace) -> Option<Run> {
        let mut roots = entry.archive_path.as_deref().into_iter().chain([self.folder.as_str()]);
        self.run_at(roots.find_map(|root| entry.run_home.strip_prefix(root.trim_end_matches('/'))?.strip_prefix('/'))?)
    }

    fn run_at(&self, path: &str) -> Option<Run> {
        let (group, place) = path.split_once('/')?;
        let is_a_run = place.rsplit('/').next().and_then(stamp_of_run).is_some();
        (is_a_run && path.split('/').all(|folder| !matches!(folder, "" | "..")))
            .then(|| Run::new(&self.folder, group, place))
    }
}

/// When a run finished, as far as that is known, in a spelling that sorts.
fn end_of(run: &Run) -> String {
    let end = run.manifest().ok().and_then(|manifest| UtcTime::parse(&manifest.time_completed?));
    end.map_or_else(|| run.stamp().to_owned(), |end| end.stamp() + &end.format("%.6f"))
}
