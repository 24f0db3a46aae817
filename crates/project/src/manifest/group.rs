//! The manifests of groups, which have an entry for each change of a group's text.

use serde::{Deserialize, Serialize};

use crate::Location;

/// What both manifests say of a change.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GroupLoad {
    pub named_paths_name: String,
    pub named_paths_home: String,
    pub group_file_path: String,
    pub fingerprint: String,
    pub time: String,
    pub uuid: Option<String>,
    pub username: Option<String>,
    pub hostname: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_path: Option<String>,
}

/// An entry of a group's own manifest.
#[derive(Serialize)]
pub(crate) struct GroupEntry<'e> {
    #[serde(flatten)]
    pub load: &'e GroupLoad,
    pub archive_name: &'e str,
    pub named_paths: Vec<&'e str>,
    pub named_paths_identities: Vec<String>,
    pub named_paths_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<&'e str>,
    pub manifest_path: &'e Location,
}

/// An entry of the manifest of the whole store.
#[derive(Serialize)]
pub(crate) struct GroupStoreEntry<'e> {
    #[serde(flatten)]
    pub load: &'e GroupLoad,
    pub paths_manifest: &'e Location,
    pub manifest_path: &'e Location,
}
