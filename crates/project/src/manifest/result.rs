//! The manifest of one csvpath's result.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::RunIdentity;

/// A result's manifest.json.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ResultManifest {
    /// When the csvpath started.
    pub time: String,
    /// The identity of the result.
    pub uuid: Option<String>,
    /// The csvpath's identity, or else its position.
    pub instance_identity: Option<String>,
    /// Its place among the csvpaths that ran, as text.
    pub instance_index: String,
    /// The result's folder.
    pub instance_home: String,
    /// Whether the data is valid.
    pub valid: bool,
    /// Whether the csvpath got to the end of its scan.
    pub completed: bool,
    /// How many errors it had.
    pub error_count: u64,
    /// How many of those a tolerance has let through, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerated: Option<u64>,
    /// The SHA-256 of each of its files, by name.
    pub file_fingerprints: Option<Map<String, Value>>,
    /// Whether those are what `files-mode` asks for.
    pub files_expected: bool,
    /// How many files that speaks of.
    pub number_of_files_expected: usize,
    /// How many were written.
    pub number_of_files_generated: usize,
    /// The library's method that makes such a result.
    pub method: String,
    /// Whether it read what the csvpath before it collected.
    pub source_mode_preceding: bool,
    /// The file that it read, unless that was not kept.
    pub actual_data_file: Option<String>,
    /// The file that the run read.
    pub origin_data_file: String,
    /// The name of the run's folder.
    pub run: String,
    /// The name of the archive's folder.
    pub archive_name: String,
    /// Where this manifest is.
    pub manifest_path: String,
    /// The csvpath whose lines it read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preceding_instance_identity: Option<String>,
    /// What the run's manifest says too.
    #[serde(flatten)]
    pub of_run: RunIdentity,
    /// The transfers that were made, if any were due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfers: Option<Vec<TransferRecord>>,
    /// Why each of the others failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_transfers: Option<Vec<String>>,
    /// What another writer has added.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

/// A transfer that was made: the file's name, the variable, the source, the target, and `w`, or `a` if it was appended.
pub type TransferRecord = [String; 5];

impl ResultManifest {
    /// The SHA-256 of one of the result's files.
    pub fn fingerprint_of(&self, file: &str) -> Option<&str> {
        self.file_fingerprints.as_ref()?.get(file)?.as_str()
    }
}
