//! The archive's list, which has an entry for each result of each run.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Location;

/// An entry as it is written.
#[derive(Serialize)]
pub(crate) struct ArchiveEntry<'e> {
    pub time: Option<String>,
    pub run_uuid: Option<&'e str>,
    pub run_home: &'e Location,
    pub identity: Option<&'e str>,
    /// Of the result.
    pub uuid: Option<&'e str>,
    pub named_paths_name: &'e str,
    pub named_file_name: Option<&'e str>,
    pub manifest_path: Location,
    pub archive_name: &'e str,
    pub archive_path: &'e Location,
    pub named_files_root: &'e str,
    pub named_paths_root: &'e str,
    pub template: Option<&'e str>,
}

/// All that is read of an entry: where its run is.
#[derive(Deserialize)]
pub(crate) struct ListedPlace {
    pub run_home: String,
    pub archive_path: Option<String>,
}

/// An entry that is to be written again as it is, whoever has made it.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct StoredEntry {
    #[serde(skip)]
    pub place: ListedPlace,
    json: Value,
}

impl StoredEntry {
    /// None unless it says where a run is.
    pub(crate) fn read(json: Value) -> Option<Self> {
        Some(Self { place: ListedPlace::deserialize(&json).ok()?, json })
    }
}

impl From<ArchiveEntry<'_>> for StoredEntry {
    fn from(entry: ArchiveEntry) -> Self {
        serde_json::to_value(entry).ok().and_then(Self::read).expect("it is an object with a run_home")
    }
}
