//! The front end for csv-sanity's rulesets.

mod lower;
pub(crate) mod ruleset;

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;
use shardpath_scalar::text::nearest;

use self::ruleset::CleaningRule;
use crate::diagnostic::Diagnostic;
use crate::{HeaderRow, Options, Reading, Remark, Specialize, Unit};

/// The name of the column that the cleaned lines gain.
pub const RECORD_NUMBER: &str = "Record Number";

/// A ruleset that has been parsed.
#[derive(Debug)]
struct ParsedRuleset {
    /// In the order in which they run.
    rules: Vec<CleaningRule>,
    options: Options,
}

/// Compiles a ruleset, for a file that has the fields which it names and one more.
pub(crate) fn compile(source: &str, options: &Options) -> Result<Unit, Vec<Diagnostic>> {
    let mut rules = ruleset::parse(source, options.nesting_limit, options.settings.pattern_limits)?;
    rules.sort_by_key(|rule| rule.priority);
    let parsed = ParsedRuleset { rules, options: options.clone() };
    let cells = parsed.named_fields().into_iter().chain(["(any other field)"]).map(str::to_owned).collect();
    Ok(Arc::new(parsed).specialize(Some(&HeaderRow::assumed(cells)))?.0)
}

impl ParsedRuleset {
    fn named_fields(&self) -> IndexSet<&str> {
        self.rules.iter().flat_map(|rule| rule.fields.iter().flatten()).map(String::as_str).collect()
    }

    fn unknown_fields(&self, header: &HeaderRow) -> Vec<Remark> {
        let names = || header.cells.iter().map(String::as_str);
        let known: HashSet<&str> = names().collect();
        let remark = |name| {
            let hint = nearest(name, names()).map(|near| format!("; the nearest is {near:?}")).unwrap_or_default();
            let message = format!("the ruleset names the field {name:?}, which the file lacks{hint}");
            Remark { code: "missing-header", header: None, message, fails: false }
        };
        self.named_fields().into_iter().filter(|name| !known.contains(name)).map(remark).collect()
    }
}

impl Specialize for ParsedRuleset {
    fn specialize(self: Arc<Self>, header: Option<&HeaderRow>) -> Result<(Unit, Vec<Remark>), Vec<Diagnostic>> {
        let no_data = || vec![Remark::error("no-data", "the file has no data")];
        let header = header.filter(|header| !header.cells.is_empty());
        let remarks = header.map_or_else(no_data, |header| self.unknown_fields(header));
        let mut reading = Reading::specialized(self.clone(), None, b"\t,");
        reading.required_headers.extend(self.named_fields().into_iter().map(str::to_owned));
        Ok((lower::lower(&self, header.unwrap_or(&HeaderRow::assumed(Vec::new())), reading)?, remarks))
    }
}
