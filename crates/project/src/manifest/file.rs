//! The manifests and the definition of named files.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::tolerantly;
use crate::Location;

/// One registration: an entry of a named file's manifest.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Version {
    /// The stored copy, as [`Project::locate`](crate::Project::locate) takes it.
    pub file: String,
    /// The SHA-256 of its bytes.
    pub fingerprint: String,
    /// The identity of the registration.
    pub uuid: String,
    /// When it was registered.
    pub time: String,
    /// The source's path, as it was given.
    pub from: String,
    /// The sheet of a workbook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    /// The reference that picks it.
    #[serde(default)]
    pub reference: String,
    /// The entry's other fields, as its writer has left them.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

impl Version {
    /// The name that it is a version of.
    pub fn name(&self) -> &str {
        self.reference.trim_start_matches('$').split('.').next().unwrap_or_default()
    }

    /// The folder of the stored copy.
    pub(crate) fn folder(&self) -> &str {
        self.file.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

/// The [`Version::details`] that are written.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct VersionDetails {
    #[serde(rename = "type")]
    pub extension: String,
    pub file_home: String,
    pub file_name: String,
    pub template: String,
    pub manifest_path: String,
    pub username: Option<String>,
    pub hostname: Option<String>,
}

impl From<VersionDetails> for Map<String, Value> {
    fn from(details: VersionDetails) -> Self {
        serde_json::to_value(details).and_then(Self::deserialize).expect("it is an object")
    }
}

/// An entry of the manifest of the whole store.
#[derive(Serialize)]
pub(crate) struct FileStoreEntry<'e> {
    fingerprint: &'e str,
    uuid: &'e str,
    time: &'e str,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<&'e str>,
    reference: &'e str,
    #[serde(rename = "type")]
    extension: String,
    file_home: String,
    file_name: String,
    template: String,
    username: Option<String>,
    hostname: Option<String>,
    file_path: &'e str,
    origin_path: &'e str,
    file_manifest: String,
    named_file_name: &'e str,
    name_home: &'e Location,
    manifest_path: &'e Location,
}

impl<'e> FileStoreEntry<'e> {
    /// What the store's `manifest` says of a version of the name whose folder is `home`.
    pub(crate) fn new(version: &'e Version, home: &'e Location, manifest: &'e Location) -> Self {
        let details: VersionDetails = tolerantly(version.details.clone().into());
        Self {
            fingerprint: &version.fingerprint,
            uuid: &version.uuid,
            time: &version.time,
            mark: version.mark.as_deref(),
            reference: &version.reference,
            extension: details.extension,
            file_home: details.file_home,
            file_name: details.file_name,
            template: details.template,
            username: details.username,
            hostname: details.hostname,
            file_path: &version.file,
            origin_path: &version.from,
            file_manifest: details.manifest_path,
            named_file_name: home.name(),
            name_home: home,
            manifest_path: manifest,
        }
    }
}

/// What is read of a named file's definition.json.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct FileDefinition {
    pub template: Option<String>,
    pub on_arrival: OnArrival,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct OnArrival {
    pub named_paths_group: Option<String>,
}
