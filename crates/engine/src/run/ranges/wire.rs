//! The bytes that pass between machines. They last for one run, so only the same version reads them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shardpath_scalar::date::DateTime;
use shardpath_vm::{End, List, Table, Value};

use crate::Error;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A survey, a block, a part or verdicts, as bytes.
pub fn encode(item: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(&(VERSION, item)).expect("all that is sent has a known length")
}

/// What was [`encode`]d.
pub fn decode<'b, T: Deserialize<'b>>(bytes: &'b [u8]) -> Result<T, Error> {
    match postcard::take_from_bytes::<&str>(bytes).map_err(damaged)? {
        (VERSION, item) => postcard::from_bytes(item).map_err(damaged),
        (other, _) => Err(Error::Usage(format!("one machine has shardpath {other:?} and another {VERSION:?}"))),
    }
}

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::Usage(format!("the results of a task are damaged: {cause}"))
}

/// A value that can be sent.
#[derive(Debug, Clone)]
pub(super) struct Portable(pub Value<'static>);

#[derive(Serialize, Deserialize)]
enum WireValue {
    None,
    Bool(bool),
    Int(i64),
    Big(String),
    Float(f64),
    Text(String),
    Date(String),
    DateTime(String, Option<i32>),
    List(Vec<Portable>),
    Table(Vec<(Portable, Portable)>),
}

impl Serialize for Portable {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let portable = |value: &Value| Self(value.to_static());
        match &self.0 {
            Value::None | Value::Object(_) => WireValue::None,
            Value::Bool(truth) => WireValue::Bool(*truth),
            Value::Int(number) => WireValue::Int(*number),
            Value::Big(number) => WireValue::Big(number.to_string()),
            Value::Float(number) => WireValue::Float(*number),
            Value::Text(text) => WireValue::Text(text.to_string()),
            Value::Date(date) => WireValue::Date(date.to_string()),
            Value::DateTime(moment) => WireValue::DateTime(moment.civil.to_string(), moment.offset),
            Value::List(list) => WireValue::List(list.items().iter().map(portable).collect()),
            Value::Table(table) => {
                WireValue::Table(table.iter().map(|(key, value)| (portable(&key), portable(value))).collect())
            }
        }
        .serialize(out)
    }
}

impl<'de> Deserialize<'de> for Portable {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(match WireValue::deserialize(from)? {
            WireValue::None => Value::None,
            WireValue::Bool(truth) => truth.into(),
            WireValue::Int(number) => number.into(),
            WireValue::Big(digits) => Value::Big(Arc::new(digits.parse().map_err(D::Error::custom)?)),
            WireValue::Float(number) => number.into(),
            WireValue::Text(text) => text.into(),
            WireValue::Date(date) => Value::Date(date.parse().map_err(D::Error::custom)?),
            WireValue::DateTime(civil, offset) => {
                DateTime { civil: civil.parse().map_err(D::Error::custom)?, offset }.into()
            }
            WireValue::List(items) => items.into_iter().map(|item| item.0).collect::<List>().into(),
            WireValue::Table(entries) => {
                let mut table = Table::default();
                entries.into_iter().for_each(|(key, value)| table.insert(&key.0, value.0));
                table.into()
            }
        }))
    }
}

/// For a verdict's variables.
pub(in crate::run) mod variables {
    use super::*;

    type Variables = Vec<(String, Value<'static>)>;

    pub fn serialize<S: Serializer>(variables: &Variables, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(variables.iter().map(|(name, value)| (name, Portable(value.clone()))))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Variables, D::Error> {
        Ok(Vec::<(String, Portable)>::deserialize(from)?.into_iter().map(|(name, value)| (name, value.0)).collect())
    }
}

/// For what a block has seen of notations.
pub(super) mod sightings {
    use shardpath_vm::{Notation, Sighting, Sightings};

    use super::*;

    pub fn serialize<S: Serializer>(sightings: &Sightings, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(
            sightings
                .clone()
                .into_iter()
                .map(|cell| (cell.notation.0, cell.shows, cell.line, cell.text_line, cell.text)),
        )
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Sightings, D::Error> {
        let mut sightings = Sightings::default();
        let cell = |(notation, shows, line, text_line, text)| Sighting {
            notation: Notation(notation),
            shows,
            line,
            text_line,
            text,
        };
        sightings.extend(Vec::deserialize(from)?.into_iter().map(cell));
        Ok(sightings)
    }
}

/// For how a run ended.
pub(in crate::run) mod end {
    use super::*;

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "End")]
    enum WireValue {
        Stop,
        StopAll,
        Raise,
        Outage,
    }

    #[derive(Serialize, Deserialize)]
    struct Portable(#[serde(with = "WireValue")] End);

    pub fn serialize<S: Serializer>(end: &Option<End>, out: S) -> Result<S::Ok, S::Error> {
        end.map(Portable).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<End>, D::Error> {
        Ok(Option::<Portable>::deserialize(from)?.map(|end| end.0))
    }
}

/// Reads an error's code. The program has a few dozen, and each is kept for good when it is first read.
pub(in crate::run) fn code<'de, D: Deserializer<'de>>(from: D) -> Result<&'static str, D::Error> {
    static KNOWN: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let (code, mut known) = (<&str>::deserialize(from)?, KNOWN.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(known.get(code).copied().unwrap_or_else(|| {
        let kept: &str = code.to_owned().leak();
        known.insert(kept);
        kept
    }))
}
