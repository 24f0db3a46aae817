//! Values from and as JSON.

use std::fmt::Write;

use shardpath_scalar::field::write_json_string;
use shardpath_scalar::json::Json;
use shardpath_scalar::number::Integer;

use super::text::write_between;
use crate::{List, Table, Value};

impl Value<'_> {
    /// An array becomes a stack, an object a table, and null None.
    #[inline]
    pub fn from_json(json: &Json) -> Value<'static> {
        match json {
            Json::Null => Value::None,
            Json::Bool(truth) => Value::Bool(*truth),
            Json::Int(whole) => whole.clone().into(),
            Json::Float(number) => Value::Float(*number),
            Json::Text(text) => text.as_ref().to_owned().into(),
            Json::List(items) => items.iter().map(Self::from_json).collect::<List>().into(),
            Json::Map(members) => {
                let mut table = Table::default();
                members.iter().for_each(|(key, value)| table.insert(&key.as_ref().into(), Self::from_json(value)));
                table.into()
            }
        }
    }

    /// The value as JSON, unless it nests more than `room` deep. What JSON has no form for becomes text.
    pub fn to_json(&self, room: usize) -> Option<Json<'_>> {
        let inner = room.checked_sub(1);
        Some(match self {
            Self::None => Json::Null,
            Self::Bool(truth) => Json::Bool(*truth),
            Self::Int(whole) => Json::Int(Integer::Small(*whole)),
            Self::Big(whole) => Json::Int(Integer::Big(whole.as_ref().clone())),
            Self::Float(number) => Json::Float(*number),
            Self::Text(text) => Json::Text(text.as_ref().into()),
            Self::List(list) => {
                Json::List(list.items().iter().map(|item| item.to_json(inner?)).collect::<Option<_>>()?)
            }
            Self::Table(table) => {
                let members = table.iter().map(|(key, value)| {
                    let key = if let Value::Text(text) = key { text } else { key.to_string().into() };
                    Some((key, value.to_json(inner?)?))
                });
                Json::Map(members.collect::<Option<_>>()?)
            }
            other => Json::Text(other.to_string().into()),
        })
    }

    /// Appends the value as JSON text. What JSON has no form for becomes a string.
    pub(crate) fn write_json(&self, out: &mut String) {
        match self {
            Self::None => out.push_str("null"),
            Self::Bool(truth) => _ = write!(out, "{truth}"),
            Self::Int(_) | Self::Big(_) => self.write(out),
            Self::Float(float) if float.is_finite() => self.write(out),
            Self::List(list) => write_between('[', list.items(), ']', out, Value::write_json),
            Self::Table(table) => write_between('{', table.iter(), '}', out, |(key, value), out| {
                write_json_string(&key.to_string(), out);
                out.push_str(": ");
                value.write_json(out);
            }),
            other => write_json_string(&other.to_string(), out),
        }
    }
}
