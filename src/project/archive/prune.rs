//! Deletes old runs.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{Archive, Entry, Run, staging};
use crate::Error;
use crate::project::location::MANIFEST;
use crate::project::moment::Moment;

/// Which runs are to stay. A run stays if either limit says so, and all stay if there is none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Retention {
    /// Those that started no longer ago than this.
    pub age: Option<Duration>,
    /// So many of each group's latest.
    pub count: Option<usize>,
}

impl Archive {
    /// The runs, of one group or of all, that are not to stay, oldest first.
    pub fn expired(&self, group: Option<&str>, Retention { age, count }: Retention) -> Result<Vec<Run>, Error> {
        let (oldest, mut later) = (age.map(|age| Moment::ago(age).stamp()), HashMap::<String, usize>::new());
        let mut expired = Vec::new();
        for run in self.runs(group)?.into_iter().rev().filter(|_| age.is_some() || count.is_some()) {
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

    /// Deletes these runs, and whatever killed runs have left. They leave the list first, so it never names a run
    /// that is gone.
    pub fn delete(&self, runs: &[Run]) -> Result<(), Error> {
        runs.iter().try_for_each(|run| self.folder.within(&format!("{}/{}", run.group, run.place())).map(drop))?;
        let _lock = self.folder.lock()?;
        staging::sweep(&self.folder)?;
        if runs.is_empty() {
            return Ok(());
        }
        let (list, homes) =
            (self.folder.join(MANIFEST), runs.iter().map(|run| run.home.as_str()).collect::<HashSet<_>>());
        let mut entries: Vec<Value> = list.read_json()?.unwrap_or_default();
        let run_of = |entry: &Value| self.run_of(&Entry::deserialize(entry).ok()?);
        entries.retain(|entry| run_of(entry).is_none_or(|run| !homes.contains(run.home.as_str())));
        list.write_json(&entries)?;
        for run in runs {
            self.folder.bin(&run.home)?;
            for folder in run.home.path().ancestors().skip(1).take_while(|folder| *folder != self.folder.path()) {
                // This fails, as it should, for one that is not empty.
                _ = fs::remove_dir(folder);
            }
        }
        Ok(())
    }
}
