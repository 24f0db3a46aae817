//! A run is written out of sight, and enters the archive whole.
//!
//! It waits in `.running/KEY/run`. KEY is made from the folder that it is to have, so making `KEY` reserves that. Its
//! process holds the lock on `KEY/lock`, by which others tell a run in progress from one that was killed.
//! Where there are no locks, whoever makes that file has the key, and no run is taken for killed.

use shardpath_engine::Error;
use shardpath_storage::{FileLock, Precondition};

use super::{Archive, Run};
use crate::manifest::{ResultManifest, RunManifest};
use crate::stored::{MANIFEST, StoredFile, StoredFolder, list};
use crate::time::UtcTime;
use crate::{Location, fingerprint};

const RUNNING: &str = ".running";
const RUN: &str = "run";
const LOCK: &str = "lock";

/// A run that is being written. Unless it is published it leaves nothing.
pub struct StagedRun {
    /// The run as it will be.
    pub run: Run,
    /// Where its files are meanwhile.
    pub folder: Location,
    archive: Archive,
    awaits_listing: bool,
    _alive: Option<FileLock>,
}

/// A run that has started, and is not in the archive.
#[derive(Debug, Clone)]
pub struct Unfinished {
    /// Where its files are.
    pub folder: Location,
    /// Its manifest.json, which is empty if it has none yet.
    pub manifest: RunManifest,
    /// Whether its process is still at work.
    pub is_running: bool,
}

impl Archive {
    /// The runs that are in progress or were killed, oldest first.
    pub fn unfinished(&self) -> Result<Vec<Unfinished>, Error> {
        let mut runs = Vec::new();
        for folder in self.folder.join(RUNNING).entries()?.iter().map(|key| key.join(RUN)).filter(Location::exists) {
            let manifest = folder.join(MANIFEST).read_manifest().ok().flatten().unwrap_or_default();
            runs.push(Unfinished { is_running: is_alive(&folder.parent()), folder, manifest });
        }
        runs.sort_by(|a, b| a.manifest.time.cmp(&b.manifest.time));
        Ok(runs)
    }

    /// Reserves a folder for a run that starts now. `folders` is what its template gives.
    pub(crate) fn begin(&self, group: &str, folders: &str, now: UtcTime) -> Result<StagedRun, Error> {
        self.folder.within(&format!("{group}/{folders}"))?;
        let _lock = self.folder.lock_store()?;
        let (running, first) = (self.folder.join(RUNNING), format!("{folders}{}", now.stamp()));
        let places = std::iter::once(first.clone()).chain((0u64..).map(|number| format!("{first}_{number}")));
        for run in places.map(|place| Run::new(&self.folder, group, &place)) {
            let key = running.join(&fingerprint::of_bytes(format!("{group}/{}", run.place()).as_bytes())[..16]);
            if run.home.exists() || key.exists() {
                continue;
            }
            key.create_folders().map_err(|cause| key.unwritable(cause))?;
            let alive = key.lock_with(LOCK)?;
            if alive.is_none() && key.join(LOCK).write_if(b"", &Precondition::Absent)?.is_none() {
                continue;
            }
            let staging =
                StagedRun { run, folder: key.join(RUN), archive: self.clone(), awaits_listing: false, _alive: alive };
            // Without a lock, another run may have had this key from start to end since the look above.
            if !staging.run.home.exists() {
                staging.folder.create_folder().map_err(|cause| staging.folder.unwritable(cause))?;
                return Ok(staging);
            }
        }
        unreachable!("there are numbers enough")
    }

    /// The keys of runs that were killed. The caller holds the archive's lock.
    pub(super) fn abandoned(&self) -> Result<Vec<Location>, Error> {
        Ok(self.folder.join(RUNNING).entries()?.into_iter().filter(|key| !is_alive(key)).collect())
    }

    /// Rebuilds a list that is missing or damaged, or lacks a run that was killed when it had reached its folder. The
    /// caller holds the archive's lock.
    fn reconcile_if_need_be(&self) -> Result<(), Error> {
        let stranded: Vec<Location> = self.abandoned()?.into_iter().filter(|key| !key.join(RUN).exists()).collect();
        if !stranded.is_empty() || !self.has_sound_list()? {
            self.store(self.reconciled()?)?;
        }
        stranded.iter().try_for_each(Location::delete)
    }
}

impl StagedRun {
    /// Gives the run this manifest, syncs it, moves it to its folder, and lists the `results`, given by their manifests.
    pub fn publish(mut self, manifest: &RunManifest, results: &[ResultManifest]) -> Result<Run, Error> {
        let (home, list) = (&self.run.home, self.archive.list());
        self.folder.join(MANIFEST).put_json(manifest)?;
        self.folder.parent().sync_tree().map_err(|cause| home.unwritable(cause))?;
        let entries: Vec<_> = results.iter().map(|result| self.archive.entry(&self.run, manifest, result)).collect();

        let _lock = self.archive.folder.lock_store()?;
        self.archive.reconcile_if_need_be()?;
        let (mut draft, unchanged) = list::extended(&list, &entries)?;
        draft.sync().map_err(|cause| list.unwritable(cause))?;
        if home.exists() {
            let reason = format!("another program has made {home} during this run, which is not kept; run it again");
            return Err(Error::Conflict(reason));
        }
        home.parent().make_folder()?;
        self.folder.move_folder(home, MANIFEST).map_err(|cause| home.unwritable(cause))?;
        self.awaits_listing = true;
        home.parent().sync_names()?;
        if list.commit(draft, &unchanged)?.is_none() {
            list::append(&list, &entries)?;
        }
        self.awaits_listing = false;
        Ok(self.run.clone())
    }
}

impl Drop for StagedRun {
    fn drop(&mut self) {
        if !self.awaits_listing {
            _ = self.folder.parent().remove();
        }
    }
}

fn is_alive(key: &Location) -> bool {
    key.join(LOCK).is_locked().unwrap_or(true)
}
