//! The JSON that a project keeps, with the Python library's keys. Fields stand in the order in which they are written.
//!
//! Other writers leave fields out, and give some another type: the library has `""` for a verdict that is not yet
//! known. Such a field is read as its default.

mod archive;
mod file;
mod group;
mod meta;
mod result;
mod run;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

pub(crate) use self::archive::{ArchiveEntry, ListedPlace, StoredEntry};
pub use self::file::Version;
pub(crate) use self::file::{FileDefinition, FileStoreEntry, VersionDetails};
pub(crate) use self::group::{GroupEntry, GroupLoad, GroupStoreEntry};
pub use self::meta::{ModeSettings, ResultMeta, RuntimeData};
pub use self::result::{ResultManifest, TransferRecord};
pub use self::run::{FileRead, RunIdentity, RunManifest, RunStatus};

/// Reads an object whose fields all have defaults, without the members that do not fit it.
pub(crate) fn tolerantly<T: DeserializeOwned + Default>(json: Value) -> T {
    T::deserialize(&json).unwrap_or_else(|_| {
        let Value::Object(mut members) = json else { return T::default() };
        members.retain(|key, value| T::deserialize(Map::from_iter([(key.clone(), value.clone())])).is_ok());
        T::deserialize(members).unwrap_or_default()
    })
}

/// The same, for an object within another.
fn tolerant_member<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(json: D) -> Result<T, D::Error> {
    Value::deserialize(json).map(tolerantly)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_of_another_type_spoils_no_other() {
        let result: ResultManifest =
            tolerantly(json!({"valid": "", "instance_index": "2", "serial": 1, "run_uuid": "u"}));
        assert_eq!((result.valid, &*result.instance_index, result.of_run.run_uuid), (false, "2", Some("u".into())));
        let meta: ResultMeta = tolerantly(json!({"runtime_data": {"delimiter": "||", "count_scans": 3}}));
        assert_eq!(meta.runtime_data.count_scans, Some(3));
        assert_eq!(tolerantly::<RunManifest>(json!("text")).status, RunStatus::Started);
    }

    #[test]
    fn a_manifest_that_is_written_again_keeps_unknown_fields() {
        let result: ResultManifest = tolerantly(json!({"theirs": [1], "run_home": "archive/g/r"}));
        assert_eq!(Value::from(result.others.clone()), json!({"theirs": [1]}));
        let written = json!(result);
        assert_eq!((&written["theirs"], &written["run_home"]), (&json!([1]), &json!("archive/g/r")));
    }
}
