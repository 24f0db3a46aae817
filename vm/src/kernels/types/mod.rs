//! The types: whether a value is a number, a date, an address and so on.
//!
//! Each type is one kernel that tests everything at once, `notnone` and bounds included. A good cell takes a short
//! path, and all else a cold one that also words the error. The value is always the first operand.

pub mod dates;
pub mod layout;
pub mod numbers;
pub mod texts;

use std::fmt::Display;

use shardpath_scalar::date::DateTime;
use shardpath_scalar::{address, text};

use crate::lift::{Flagged, Unwatched};
use crate::{Context, Fault, Value};

/// Whether a value fits, perhaps with an error. A missing value that is required gives None.
type TypeCheck = Result<Flagged<bool>, Fault>;

const FITS: TypeCheck = Ok(Flagged(true, None));

kernel! {
    /// The first of these that the text is: `decimal` (with a point or a decimal comma), `integer`, `boolean`,
    /// `datetime` (not at midnight), `date`, `none`, `url`, `email` or else `string`.
    pub fn datatype(value: Unwatched<&'a str>, context: &Context<'a>) -> &'a str {
        let (value, notation) = (text::strip(value.0), value.1);
        numbers::type_name(value, notation).unwrap_or_else(|| match value {
            _ if texts::is_truth_word(value) => "boolean",
            _ if context.is_missing(&value.into()) => "none",
            _ if let Ok(Ok(moment)) = notation.date(value, context.today()) => {
                if moment.civil == DateTime::from(moment.civil.date()).civil { "date" } else { "datetime" }
            }
            _ if address::is_url(value) => "url",
            _ if address::is_email(value) => "email",
            _ => "string",
        })
    }

    /// Fails where the value `repeats`.
    pub fn is_new_value(value: &Value<'a>, repeats: bool) -> Result<bool, Fault> {
        if repeats {
            let message = format_args!("{} is on an earlier line too", value.brief());
            return Err(Fault::new("duplicate", message).of_operand(0));
        }
        Ok(true)
    }
}

/// The stripped text, unless it is blank. Under `notnone`, nothing none-like is let through.
#[inline(always)]
fn filled<'t>(value: Option<&'t str>, notnone: bool, context: &Context) -> Result<Option<&'t str>, Fault> {
    if notnone && value.is_none_or(|value| context.is_missing(&value.into())) {
        return Err(Fault::required(&value.into()).of_operand(0));
    }
    Ok(value.map(text::strip).filter(|value| !value.is_empty()))
}

/// The error whose message is the value, the `problem` and its `detail`. The problem alone is its gist.
#[cold]
fn fault(code: &'static str, value: Option<&str>, problem: &'static str, detail: impl Display) -> Fault {
    let fault = Fault::new(code, format_args!("{} {problem}{detail}", Value::from(value).brief()));
    fault.in_short(problem.trim_start_matches("is ")).of_operand(0)
}

/// A no with an error.
#[cold]
fn misfit(code: &'static str, value: &str, problem: &'static str, detail: impl Display) -> TypeCheck {
    Ok(Flagged(false, Some(fault(code, Some(value), problem, detail))))
}

#[cold]
fn crossed_bounds(most: impl Display, least: impl Display) -> Fault {
    Fault::new("bounds", format_args!("the maximum, {most}, is below the minimum, {least}: the maximum comes first"))
}
