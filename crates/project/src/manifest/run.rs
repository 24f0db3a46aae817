//! The manifest of a run.

use serde::{Deserialize, Serialize};

use crate::RunDigest;

/// A run's manifest.json. From `time_completed` on, its fields are there only once the run is complete.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunManifest {
    /// The version of what shardpath adds to the library's layout.
    pub shardpath_format: Option<u32>,
    /// How far it is.
    pub status: RunStatus,
    /// When it started.
    pub time: Option<String>,
    /// Its identity.
    pub uuid: String,
    /// The library's method that makes such a run.
    pub method: String,
    /// The template for its folder.
    pub template: Option<String>,
    /// The group, as it was asked for.
    pub named_paths_name: Option<String>,
    /// The SHA-256 of the group's text.
    pub named_paths_fingerprint: String,
    /// The registration that its data goes back to.
    pub named_file_uuid: Option<String>,
    /// The file that it read.
    pub named_file_path: Option<String>,
    /// The SHA-256 of that file when it was stored.
    pub named_file_fingerprint_on_file: Option<String>,
    /// Null, as the library has it.
    pub named_file_size: Option<u64>,
    /// Null, as the library has it.
    pub named_file_last_change: Option<String>,
    /// The machine that made it.
    pub hostname: Option<String>,
    /// The user who made it.
    pub username: Option<String>,
    /// Null, as the library has it.
    pub ip_address: Option<String>,
    /// Where this manifest is.
    pub manifest_path: String,
    /// What its results' manifests say too.
    #[serde(flatten)]
    pub identity: RunIdentity,
    /// When it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_completed: Option<String>,
    /// The SHA-256 of the file as it was read. It is written as null if the run failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub named_file_fingerprint: Option<Option<String>>,
    /// Whether all results are valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_valid: Option<bool>,
    /// Whether no csvpath ended early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_completed: Option<bool>,
    /// Whether each result has the files that its `files-mode` asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_expected_files: Option<bool>,
    /// The errors of all results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_count: Option<u64>,
    /// Why it has no verdict, if it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The errors that a tolerance has let through, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerated: Option<u64>,
    /// The files that its rules looked into.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<FileRead>,
    /// The earlier file that its rules compared the data with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<FileRead>,
    /// What summaries need of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<RunDigest>,
}

/// A file that a run has read besides its data.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FileRead {
    /// What the rules or the caller named it by.
    pub name: String,
    /// Where it was.
    pub file: String,
    /// The SHA-256 that it had.
    pub fingerprint: String,
    /// The reference to that version, if it is one of a named file.
    pub reference: Option<String>,
}

/// How far a run is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunStatus {
    /// It is at work, or was killed.
    #[default]
    Started,
    /// It has all its results.
    Complete,
}

/// What the manifests of a run and of its results have in common.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunIdentity {
    /// The identity of the run.
    pub run_uuid: Option<String>,
    /// Its folder.
    pub run_home: Option<String>,
    /// Whether its csvpaths ran one after the other, and not breadth first.
    pub serial: bool,
    /// The name of its group.
    pub named_results_name: Option<String>,
    /// The identity of that group's text.
    pub named_paths_uuid: String,
    /// The data, as it was asked for.
    pub named_file_name: Option<String>,
}
