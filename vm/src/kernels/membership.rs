//! Whether a value is among others.

use std::cmp::Ordering;

use shardpath_scalar::{number, text};

use crate::Value;
use crate::kernels::conditions::Choices;
use crate::lift::{Object, Rest};

/// The literals that a value may be among, split at `|`.
#[derive(Debug, Default)]
pub(crate) struct Literals {
    texts: Choices,
    numbers: Vec<f64>,
}

impl Object for Literals {}

kernel! {
    /// Prepares literals for [`is_choice`](is_choice::KERNEL).
    pub fn choices(literals: Rest<'_, 'a>) -> Value<'a> {
        let literals: Vec<String> = literals.iter().map(|literal| literal.to_string()).collect();
        let parts = literals.iter().flat_map(|literal| literal.split('|')).map(text::strip);
        let mut numbers: Vec<f64> =
            parts.clone().filter_map(number::plain_float).filter(|number| !number.is_nan()).collect();
        numbers.sort_by(f64::total_cmp);
        Value::object(Literals { texts: parts.collect(), numbers })
    }

    /// Whether the value is one of the literals. Text is compared as text, and a number by its value.
    pub fn is_choice(value: &Value<'a>, choices: &Literals) -> bool {
        match value {
            Value::Text(text) => choices.texts.has(text),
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
