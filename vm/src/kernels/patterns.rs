//! Regular expressions.

use shardpath_scalar::pattern::{BacktrackLimit, Pattern, PatternOptions};

use crate::lift::Object;
use crate::{Context, Fault, Headers, Value};

impl Object for Pattern {}

impl From<BacktrackLimit> for Fault {
    fn from(limit: BacktrackLimit) -> Self {
        Self::new("limit", limit)
    }
}

kernel! {
    /// Compiles a pattern in Python's dialect that stands between slashes. If `whole`, it must match all the text.
    pub fn compile_pattern(source: &'a str, whole: bool, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        context.scratch.prepared.get(if whole { "whole pattern" } else { "pattern" }, source, || {
            let inner = between_slashes(source);
            let inner = inner.ok_or_else(|| Fault::misfit(&source.into(), "a pattern between slashes").of_operand(0))?;
            let options = PatternOptions { whole, limits: context.settings.pattern_limits, ..PatternOptions::default() };
            Pattern::new(inner, options).map(Value::object).map_err(|error| Fault::new("pattern", error).of_operand(0))
        })
    }

    /// Whether the value is text between slashes.
    pub fn is_pattern(value: &Value<'a>) -> bool {
        value.as_text().and_then(between_slashes).is_some()
    }

    /// Whether the pattern matches the name of every header.
    pub fn all_names_match(headers: &Headers, pattern: &Pattern) -> Result<bool, Fault> {
        Ok(headers.names().iter().try_fold(true, |all, name| pattern.is_match(name).map(|found| all && found))?)
    }

    /// Whether the pattern matches, or None for a missing value.
    pub fn is_match(text: Option<&'a str>, pattern: &Pattern) -> Result<Option<bool>, Fault> {
        Ok(match text {
            Some(text) => Some(pattern.is_match(text)?),
            None => None,
        })
    }

    /// A group of the pattern's first match, or None.
    pub fn match_group(text: Option<&'a str>, pattern: &Pattern, group: i64) -> Result<Option<&'a str>, Fault> {
        Ok(match (text, usize::try_from(group)) {
            (Some(text), Ok(group)) => pattern.group(text, group)?,
            _ => None,
        })
    }
}

fn between_slashes(source: &str) -> Option<&str> {
    source.strip_prefix('/')?.strip_suffix('/')
}
