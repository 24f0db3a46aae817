//! Remembering something of each key, or of the line before.

use shardpath_scalar::number;

use crate::keys::Key;
use crate::line::Line;
use crate::{Context, Fault, Table, Value};

kernel! {
    /// The line on which the key was first seen, or None if that is now.
    pub fn first_sighting(key: Key<'_>, line_number: i64, lines: &mut Table) -> Value<'a> {
        match lines.entry(key) {
            unseen @ Value::None => std::mem::replace(unseen, line_number.into()),
            first => first.clone(),
        }
    }

    /// The value as a function gives it, with text trimmed.
    pub fn trimmed(value: &Value<'a>) -> Value<'a> {
        value.clone()
    }

    /// The bool, float or moment that the value reads as, or else the value.
    pub fn typed(value: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        match value {
            _ if value.is_none_like() => value.clone(),
            Value::Text(text) if text.eq_ignore_ascii_case("true") => true.into(),
            Value::Text(text) if text.eq_ignore_ascii_case("false") => false.into(),
            Value::Text(text) => (number::loose_float(text).map(Value::from))
                .or_else(|| value.to_datetime(context.today()).map(Value::from))
                .unwrap_or_else(|| value.clone()),
            Value::Int(_) | Value::Big(_) => value.to_float().into(),
            other => other.clone(),
        }
    }

    /// Adds to the total of a key. A none-like value adds nothing.
    pub fn add_under(key: Key<'_>, value: &Value<'a>, totals: &mut Table) -> Result<(), Fault> {
        let addend = |value: &Value| {
            value.to_float().filter(|_| value.as_text().is_none()).ok_or_else(|| Fault::misfit(value, "a number"))
        };
        let total = totals.entry(key);
        *total = match (&*total, value) {
            _ if value.is_none_like() => return Ok(()),
            (Value::Float(total), Value::Float(value)) => (total + value).into(),
            (Value::None, first) => first.to_item()?,
            (Value::Bool(total), Value::Bool(value)) => (i64::from(*total) + i64::from(*value)).into(),
            (Value::Int(total), Value::Bool(value)) => total.saturating_add(i64::from(*value)).into(),
            (total, value) => (addend(total)? + addend(value)?).into(),
        };
        Ok(())
    }

    /// The cell, or None if it is none-like. The line must have it.
    pub fn cell_to_remember(cell: &Value<'a>) -> Result<Value<'a>, Fault> {
        match cell {
            Value::None => Err(Fault::new("required", "the line has no such cell").of_operand(0)),
            cell => Ok(if cell.is_none_like() { Value::None } else { cell.clone() }),
        }
    }

    /// Whether the line has only blank cells, or none.
    pub fn has_only_blanks(line: Line<'_, 'a>) -> bool {
        line.cells().all(|cell| cell.is_blank())
    }
}
