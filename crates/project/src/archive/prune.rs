//! Deletes old runs.

use std::collections::HashMap;
use std::time::Duration;

use shardpath_engine::Error;

use super::{Archive, Run};
use crate::stored::{MANIFEST, StoredFolder};
use crate::time::UtcTime;

/// Which runs are to stay. A run stays if either limit says so, and all stay if there is none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Retention {
    /// Those that started no longer ago than this.
    pub age: Option<Duration>,
    /// So many of each group's latest.
    pub count: Option<usize>,
}

impl Archive {
    /// The runs, of one group or of all, that are not to stay, oldest first. Those that the list has lost count.
    pub fn expired(&self, group: Option<&str>, Retention { age, count }: Retention) -> Result<Vec<Run>, Error> {
        let (oldest, mut later) = (age.map(|age| UtcTime::ago(age).stamp()), HashMap::<String, usize>::new());
        let (mut runs, mut expired) = (self.runs_of(&self.reconciled()?), Vec::new());
        runs.retain(|run| run.counts_for(group));
        for run in runs.into_iter().rev().filter(|_| age.is_some() || count.is_some()) {
            let later = later.entry(run.group.clone()).or_default();
            if count.is_none_or(|count| *later >= count) && oldest.as_deref().is_none_or(|oldest| run.stamp() < oldest)
            {
                expired.push(run);
            }
            *later += 1;
        }
        expired.reverse();
        Ok(expired)
    }

    /// Deletes these runs, and whatever killed runs and an interrupted deletion have left. Gives what a person should
    /// know besides.
    ///
    /// Nothing is written before the room is freed. So the list may for a while name runs that are gone, which readers
    /// pass over, but it never lacks one that is there.
    pub fn delete(&self, runs: &[Run]) -> Result<Vec<String>, Error> {
        runs.iter().try_for_each(|run| self.folder.within(&format!("{}/{}", run.group, run.place())).map(drop))?;
        let _lock = self.folder.lock_store()?;
        self.folder.empty_bin()?;
        for run in runs {
            self.folder.bin(&run.home, MANIFEST)?;
            self.remove_empty_folders_above(run);
        }
        self.abandoned()?.iter().try_for_each(|key| self.folder.bin(key, MANIFEST).map(drop))?;
        let reconciled = self.reconciled()?;
        reconciled.gone.iter().for_each(|run| self.remove_empty_folders_above(run));
        let notice = |error| format!("{error}; `shardpath runs rebuild` brings it up to date once it can be written");
        Ok(self.store(reconciled).err().map(notice).into_iter().collect())
    }

    fn remove_empty_folders_above(&self, run: &Run) {
        run.home.ancestors().skip(1).take_while(|folder| *folder != self.folder).for_each(|it| it.remove_if_empty());
    }
}
