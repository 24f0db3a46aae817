//! Whether a value is among others.

use std::cmp::Ordering;

use shardpath_scalar::{number, text};

use crate::Value;
use crate::keys::{KeySet, hash};
use crate::lift::{Object, Rest};

/// The literals of an `in()`, split at `|`.
#[derive(Debug, Default)]
pub(crate) struct Choices {
    texts: KeySet,
    numbers: Vec<f64>,
}

impl Object for Choices {}

kernel! {
    /// Prepares literals for [`is_choice`](is_choice::KERNEL).
    pub fn choices(literals: Rest<'_, 'a>) -> Value<'a> {
        let mut choices = Choices::default();
        for literal in literals.iter() {
            for part in literal.to_string().split('|').map(text::strip) {
                choices.texts.insert(hash(part.as_bytes()), part.as_bytes());
                choices.numbers.extend(number::plain_float(part).filter(|number| !number.is_nan()));
            }
        }
        choices.numbers.sort_by(f64::total_cmp);
        Value::object(choices)
    }

    /// Whether the value is one of the literals. Text is compared as text, and a number by its value.
    pub fn is_choice(value: &Value<'a>, choices: &Choices) -> bool {
        match value {
            Value::Text(text) => choices.texts.find(hash(text.as_bytes()), text.as_bytes()).is_some(),
            Value::Int(_) | Value::Big(_) | Value::Float(_) => {
                let order = |&choice: &f64| Value::Float(choice).compare_numbers(value).unwrap_or(Ordering::Less);
                choices.numbers.binary_search_by(order).is_ok()
            }
            _ => false,
        }
    }

    /// Whether the value is `other`, an item of it, or a key of it.
    pub fn is_within(value: &Value<'a>, other: &Value<'a>) -> bool {
        match other {
            Value::List(list) => list.position(value).is_some(),
            Value::Table(table) => table.get(value).is_some(),
            other => value == other,
        }
    }
}
