//! JSON5, which adds comments, trailing commas, bare keys, single quotes and more ways to write a number.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use shardpath_scalar::json::{Json, merge_repeats, parse};
use shardpath_scalar::number;

use crate::Error;

thread_local! {
    /// How much deeper the text being parsed may nest, or None once it has gone too deep. The parser checks that
    /// nothing follows a value only for a type that needs no seed, so this cannot be an argument.
    static ROOM: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Parses one value of JSON5.
pub fn parse_lenient(text: &str, nesting_limit: usize) -> Result<Json<'_>, Error> {
    // Most of it is plain JSON, which is parsed much faster as such.
    parse(text, nesting_limit).or_else(|_| {
        ROOM.set(Some(nesting_limit));
        json5::from_str(text).map(|Lenient(value)| value).map_err(|error| match ROOM.get() {
            Some(_) => Error::new("json", format_args!("not JSON: {error}")),
            None => Error::too_deep("JSON", nesting_limit),
        })
    })
}

struct Lenient<'t>(Json<'t>);

impl<'t> Deserialize<'t> for Lenient<'t> {
    fn deserialize<D: Deserializer<'t>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(JsonVisitor).map(Self)
    }
}

struct JsonVisitor;

fn nested<T, E: de::Error>(build: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let room = ROOM.get();
    ROOM.set(room.and_then(|room| room.checked_sub(1)));
    ROOM.get().ok_or_else(|| E::custom("too deep"))?;
    build().inspect(|_| ROOM.set(room))
}

fn whole(number: impl ToString) -> Json<'static> {
    number::plain_int(&number.to_string()).map_or(Json::Null, Json::Int)
}

macro_rules! visit {
    ($($method:ident($value:ident: $type:ty) => $json:expr;)*) => {$(
        fn $method<E>(self, $value: $type) -> Result<Json<'t>, E> {
            Ok($json)
        }
    )*};
}

impl<'t> Visitor<'t> for JsonVisitor {
    type Value = Json<'t>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    visit! {
        visit_bool(truth: bool) => Json::Bool(truth);
        visit_i64(number: i64) => whole(number);
        visit_u64(number: u64) => whole(number);
        visit_i128(number: i128) => whole(number);
        visit_u128(number: u128) => whole(number);
        visit_f64(number: f64) => Json::Float(number);
        visit_borrowed_str(text: &'t str) => Json::Text(text.into());
        visit_str(text: &str) => Json::Text(text.to_owned().into());
    }

    fn visit_unit<E>(self) -> Result<Json<'t>, E> {
        Ok(Json::Null)
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut items: A) -> Result<Json<'t>, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        nested(|| items.map(|item| item.map(|Lenient(value)| value)).collect()).map(Json::List)
    }

    fn visit_map<A: MapAccess<'t>>(self, mut members: A) -> Result<Json<'t>, A::Error> {
        let next = || members.next_entry::<Cow<str>, Lenient>().transpose();
        let members = std::iter::from_fn(next).map(|member| member.map(|(key, Lenient(value))| (key, value)));
        nested(|| members.collect()).map(|members| Json::Map(merge_repeats(members)))
    }
}
