//! Values from and as JSON.

use shardpath_scalar::json::Json;
use shardpath_scalar::number::Integer;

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
}
