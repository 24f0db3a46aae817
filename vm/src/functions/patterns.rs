//! Regular expressions.

use shardpath_scalar::pattern::{BacktrackLimit, Options, Pattern};

use crate::lift::Object;
use crate::{Context, Fault, Value};

impl Object for Pattern {}

impl From<BacktrackLimit> for Fault {
    fn from(limit: BacktrackLimit) -> Self {
        Self::new("limit", limit)
    }
}

kernel! {
    /// Compiles a pattern in Python's dialect that stands between slashes. If `whole`, it must match all the text.
    pub fn compile_pattern(source: &'a str, whole: bool, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        let inner = source.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        let inner = inner.ok_or_else(|| Fault::misfit(&source.into(), "a pattern between slashes"))?;
        let options = Options { whole, limits: context.settings.pattern_limits, ..Options::default() };
        Pattern::new(inner, options).map(Value::object).map_err(|error| Fault::new("pattern", error))
    }

    /// Whether the pattern matches. It never matches a missing value.
    pub fn is_match(text: Option<&'a str>, pattern: &Pattern) -> Result<bool, Fault> {
        Ok(match text {
            Some(text) => pattern.is_match(text)?,
            None => false,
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
