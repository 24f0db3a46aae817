//! A group's definition.json: its template for runs, its transfers, and the integrations that it asks for.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use shardpath_engine::Error;

use super::Location;
use super::stored::{StoredFile, pretty, retry};

pub(super) const DEFINITION: &str = "definition.json";
const INTEGRATIONS: [&str; 3] = ["scripts", "webhooks", "destinations"];

#[derive(Debug, Default, Deserialize)]
pub(super) struct GroupDefinition {
    pub(super) template: Option<String>,
    transfers: Option<TransferSettings>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Debug, Deserialize)]
struct TransferSettings {
    /// By identity.
    path_transfers: Option<HashMap<String, TransfersByOutcome>>,
}

type TransfersByOutcome = HashMap<String, Option<Vec<DefinedTransfer>>>;

#[derive(Debug, Deserialize)]
pub(super) struct DefinedTransfer {
    pub(super) file: String,
    /// The variable that holds the path, with a `+` to append.
    pub(super) transfer_to: String,
}

impl GroupDefinition {
    /// The definition of the group in this folder.
    pub(super) fn read(home: &Location) -> Result<Self, Error> {
        let file = home.join(DEFINITION);
        let whole: Value = file.read_json()?.unwrap_or_default();
        let own = Option::deserialize(settings(&whole, home.name())).map_err(|error| file.fault(error))?;
        Ok(own.unwrap_or_default())
    }

    /// A csvpath's transfers for an outcome such as `on_complete_valid`.
    pub(super) fn transfers(&self, identity: &str, outcome: &str) -> &[DefinedTransfer] {
        let listed = || self.transfers.as_ref()?.path_transfers.as_ref()?.get(identity)?.get(outcome)?.as_deref();
        listed().unwrap_or_default()
    }

    /// The integrations that it sets up.
    pub(super) fn integrations(&self) -> impl Iterator<Item = &'static str> {
        INTEGRATIONS.into_iter().filter(|name| self.others.get(*name).is_some_and(says_anything))
    }
}

/// A group's settings in a definition, or in a file that defines several groups.
pub(super) fn settings<'v>(whole: &'v Value, group: &str) -> &'v Value {
    let config = &whole["_config"];
    config["groups"].get(group).unwrap_or(&config[group])
}

/// Changes these settings of the group in this folder, and its list of files. All else is kept.
pub(super) fn update(home: &Location, files: Option<&[String]>, changes: &Map<String, Value>) -> Result<(), Error> {
    let file = home.join(DEFINITION);
    retry(&file, || {
        let unchanged = file.unchanged()?;
        let old: Map<String, Value> = file.read_json()?.unwrap_or_default();
        let new = updated(old.clone().into(), home.name(), files, changes);
        if new.as_object() == Some(&old) { Ok(Some(())) } else { file.write_if(&pretty(&new), &unchanged) }
    })
}

fn updated(mut whole: Value, group: &str, files: Option<&[String]>, changes: &Map<String, Value>) -> Value {
    if files.is_some() || whole[group].is_null() {
        whole[group] = json!(files.unwrap_or_default());
    }
    if !changes.is_empty() {
        let mut merged = settings(&whole, group).as_object().cloned().unwrap_or_default();
        merged.extend(changes.clone());
        let mut place = &mut whole;
        for key in ["_config", "groups", group] {
            if !place.is_object() {
                *place = json!({});
            }
            place = &mut place[key];
        }
        *place = merged.into();
    }
    whole
}

/// The library writes out settings that are not in use, as nulls.
fn says_anything(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => items.iter().any(says_anything),
        Value::Object(members) => members.values().any(says_anything),
        Value::Bool(_) | Value::Number(_) => true,
    }
}
