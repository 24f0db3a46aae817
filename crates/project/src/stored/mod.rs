//! The files and folders of a project, and the ways of changing them that survive a crash and other writers.
//!
//! A writer holds its store's lock, where there are locks, and commits only if the file is still as it was read.

mod file;
mod folder;
pub(crate) mod list;

use shardpath_engine::Error;

pub(crate) use self::file::{StoredFile, pretty};
pub(crate) use self::folder::StoredFolder;
use crate::Location;

pub(crate) const MANIFEST: &str = "manifest.json";

/// A try is only lost to another writer's commit, so this many writers at once all get through.
const MAX_TRIES: usize = 256;

/// Repeats a change of `file` until it gives a result. It gives None if another writer was first.
pub(crate) fn retry<T>(file: &Location, mut change: impl FnMut() -> Result<Option<T>, Error>) -> Result<T, Error> {
    let result = (0..MAX_TRIES).find_map(|_| change().transpose());
    result.unwrap_or_else(|| Err(Error::Conflict(format!("{file} keeps being changed by another program"))))
}

#[cfg(test)]
mod tests {
    use shardpath_engine::ErrorKind;

    use super::*;

    #[test]
    fn a_change_that_always_comes_second_is_a_conflict() {
        let error = retry::<()>(&"list.json".into(), || Ok(None)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Conflict);
    }
}
