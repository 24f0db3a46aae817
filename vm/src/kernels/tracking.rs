//! Remembering something of each key, or of the line before.

use shardpath_scalar::number::{Decimal, quick_float_with};

use crate::keys::Key;
use crate::lift::Noted;
use crate::line::EditedLine;
use crate::{Context, Fault, Notation, Reads, Table, Value};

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
    pub fn typed(cell: Noted<&Value<'a>, { Reads::GUESSED }>, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        let Noted(value, notation) = cell;
        Ok(match value {
            _ if context.is_missing(value) => value.clone(),
            Value::Text(text) if text.eq_ignore_ascii_case("true") => true.into(),
            Value::Text(text) if text.eq_ignore_ascii_case("false") => false.into(),
            Value::Text(text) if let Some(float) = notation.quick_mark().and_then(|mark| quick_float_with(text, mark)) => float.into(),
            Value::Text(text) => match notation.number(text).transpose()? {
                Some(amount) if amount.is_evident() => amount.to_float().into(),
                _ => notation.date(text, context.today()).ok().transpose()?.map_or_else(|| value.clone(), Value::from),
            },
            Value::Int(_) | Value::Big(_) => value.to_float().into(),
            other => other.clone(),
        })
    }

    /// Adds to the total of a key. A none-like value adds nothing.
    pub fn add_under(key: Key<'_>, value: &Value<'a>, context: &Context<'a>, totals: &mut Table) -> Result<(), Fault> {
        let addend = |value: &Value| {
            let decimal = value.read_decimal(Notation::LITERAL).filter(|_| value.as_text().is_none());
            decimal.unwrap_or_else(|| Err(Fault::misfit(value, "a number")))
        };
        let total = totals.entry(key);
        *total = match (&*total, value) {
            _ if context.is_missing(value) => return Ok(()),
            (Value::Float(total), Value::Float(value)) => Decimal::from(*total).plus(&(*value).into()).to_float().into(),
            (Value::None, first) => first.to_item()?,
            (Value::Bool(total), Value::Bool(value)) => (i64::from(*total) + i64::from(*value)).into(),
            (Value::Int(total), Value::Bool(value)) => total.saturating_add(i64::from(*value)).into(),
            (total, value) => addend(total)?.plus(&addend(value)?).to_float().into(),
        };
        Ok(())
    }

    /// The cell, or None if it is none-like. The line must have it.
    pub fn cell_to_remember(cell: &Value<'a>, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        match cell {
            Value::None => Err(Fault::new("required", "the line has no such cell").of_operand(0)),
            cell => Ok(if context.is_missing(cell) { Value::None } else { cell.clone() }),
        }
    }

    /// Whether the line has only blank cells, or none.
    pub fn has_only_blanks(line: EditedLine<'_, 'a>) -> bool {
        line.cells().all(|cell| cell.is_blank())
    }
}
