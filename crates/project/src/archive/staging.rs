//! A run is written out of sight, and enters the archive whole.
//!
//! It waits in `.running/KEY/run`. KEY is made from the folder that it is to have, so making `KEY` reserves that. Its
//! process holds the lock on `KEY/lock`, by which others tell a run in progress from one that was killed.

use std::fs::{self, File};
use std::io;

use rayon::ThreadPoolBuilder;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use serde_json::Value;
use shardpath_engine::Error;
use shardpath_platform::sync_folder;
use walkdir::{DirEntry, WalkDir};

use super::{Archive, Run};
use crate::location::{Lock, MANIFEST};
use crate::moment::Moment;
use crate::{Location, fingerprint, list, refuse};

const RUNNING: &str = ".running";
const RUN: &str = "run";
const LOCK: &str = "lock";
const SYNCS_AT_ONCE: usize = 8;

/// A run that is being written. Unless it is published it leaves nothing.
pub struct Staging {
    /// The run as it will be.
    pub run: Run,
    /// Where its files are meanwhile.
    pub folder: Location,
    archive: Archive,
    awaits_listing: bool,
    _alive: Lock,
}

/// A run that has started, and is not in the archive.
#[derive(Debug, Clone)]
pub struct Unfinished {
    /// Where its files are.
    pub folder: Location,
    /// Its manifest.json, or null if it has none yet.
    pub manifest: Value,
    /// Whether its process is still at work.
    pub is_running: bool,
}

impl Archive {
    /// The runs that are in progress or were killed, oldest first.
    pub fn unfinished(&self) -> Result<Vec<Unfinished>, Error> {
        let mut runs = Vec::new();
        for folder in self.folder.join(RUNNING).entries()?.iter().map(|key| key.join(RUN)).filter(Location::exists) {
            let manifest = folder.join(MANIFEST).read_json().ok().flatten().unwrap_or_default();
            runs.push(Unfinished { is_running: is_alive(&folder.parent()), folder, manifest });
        }
        runs.sort_by(|a, b| a.manifest["time"].as_str().cmp(&b.manifest["time"].as_str()));
        Ok(runs)
    }

    /// Reserves a folder for a run that starts now. `folders` is what its template gives.
    pub(crate) fn begin(&self, group: &str, folders: &str, now: Moment) -> Result<Staging, Error> {
        self.folder.within(&format!("{group}/{folders}"))?;
        let _lock = self.folder.lock()?;
        let (running, first) = (self.folder.join(RUNNING), format!("{folders}{}", now.stamp()));
        let places = std::iter::once(first.clone()).chain((0u64..).map(|number| format!("{first}_{number}")));
        let key_of =
            |run: &Run| running.join(&fingerprint::of_bytes(format!("{group}/{}", run.place()).as_bytes())[..16]);
        let mut runs = places.map(|place| Run::new(&self.folder, group, &place));
        let run = runs.find(|run| !run.home.exists() && !key_of(run).exists()).expect("there are numbers enough");
        let (key, folder) = (key_of(&run), key_of(&run).join(RUN));
        fs::create_dir_all(key.path()).map_err(|cause| key.unwritable(cause))?;
        let _alive = key.join(LOCK).lock_file()?;
        fs::create_dir(folder.path()).map_err(|cause| folder.unwritable(cause))?;
        Ok(Staging { run, folder, archive: self.clone(), awaits_listing: false, _alive })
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
            self.store(&self.reconciled()?)?;
        }
        stranded.iter().try_for_each(Location::remove)
    }
}

impl Staging {
    /// Gives the run this manifest, syncs it, moves it to its folder, and lists the `results`, given by their manifests.
    pub fn publish(mut self, manifest: &Value, results: &[Value]) -> Result<Run, Error> {
        let (home, list) = (&self.run.home, self.archive.list());
        self.folder.join(MANIFEST).put_json(manifest)?;
        sync_tree(&self.folder.parent()).map_err(|cause| home.unwritable(cause))?;
        let entries: Vec<Value> =
            results.iter().map(|result| self.archive.entry(&self.run, manifest, result)).collect();

        let _lock = self.archive.folder.lock()?;
        self.archive.reconcile_if_need_be()?;
        let (file, draft) = list::extended(&list, &entries)?;
        file.sync_all().map_err(|cause| list.unwritable(cause))?;
        if home.exists() {
            return refuse(format!("another program has made {home} during this run, which is not kept; run it again"));
        }
        home.parent().make_folder()?;
        fs::rename(self.folder.path(), home.path()).map_err(|cause| home.unwritable(cause))?;
        self.awaits_listing = true;
        home.parent().sync_folder()?;
        list.commit(&file, draft)?;
        self.awaits_listing = false;
        Ok(self.run.clone())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if !self.awaits_listing {
            _ = self.folder.parent().remove();
        }
    }
}

fn is_alive(key: &Location) -> bool {
    File::open(key.join(LOCK).path()).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

/// Syncs side by side, so that the file system can commit many files at once. The threads are this call's own,
/// because a global pool would not survive the `fork` of a program that embeds this.
fn sync_tree(folder: &Location) -> io::Result<()> {
    let entries: Vec<_> = WalkDir::new(folder.path()).into_iter().collect::<Result<_, _>>()?;
    let sync = |entry: &DirEntry| match entry.file_type().is_dir() {
        true => sync_folder(entry.path()),
        false => File::options().write(true).open(entry.path())?.sync_all(),
    };
    let pool = ThreadPoolBuilder::new().num_threads(SYNCS_AT_ONCE).build().map_err(io::Error::other)?;
    pool.install(|| entries.par_iter().try_for_each(sync))
}
