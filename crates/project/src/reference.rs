//! References, `$NAME.TYPE.SELECTOR`, and what they lead to.

use shardpath_engine::Error;

use super::names::check_name;
use super::{GroupMember, Location, Project, Run, RunResult, Version, refuse};

pub(super) const FILES: &str = "files";
pub(super) const CSVPATHS: &str = "csvpaths";
pub(super) const RESULTS: &str = "results";

/// A reference, or a plain name.
pub(super) struct Reference<'t> {
    text: &'t str,
    pub(super) name: &'t str,
    /// None for a plain name.
    pub(super) selector: Option<&'t str>,
}

impl<'t> Reference<'t> {
    /// Reads a reference of this type, or a plain name. `NAME#SELECTOR` is short for a reference to csvpaths.
    pub(super) fn parse(text: &'t str, wanted: &str) -> Result<Self, Error> {
        let (name, selector) = match (parts(text), text.split_once('#')) {
            (Some([name, kind, selector]), _) if kind == wanted && !selector.is_empty() => (name, Some(selector)),
            _ if text.starts_with('$') => {
                return refuse(format!("{text} is not a reference of the form $NAME.{wanted}.SELECTOR"));
            }
            (_, Some((name, selector))) if wanted == CSVPATHS => (name, Some(selector)),
            _ => (text, None),
        };
        check_name(if wanted == FILES { "file" } else { "group" }, name)?;
        Ok(Self { text, name, selector })
    }

    /// The error for a selector that is malformed.
    pub(super) fn mistake(&self, reason: String) -> Error {
        Error::Usage(self.explain(&reason))
    }

    /// The error for one that picks nothing.
    pub(super) fn dead_end(&self, reason: String) -> Error {
        Error::NotFound(self.explain(&reason))
    }

    fn explain(&self, reason: &str) -> String {
        format!("in the reference {}, {reason}", self.text)
    }
}

fn parts(text: &str) -> Option<[&str; 3]> {
    let (name, rest) = text.strip_prefix('$')?.split_once('.')?;
    let (kind, selector) = rest.split_once('.').unwrap_or((rest, ""));
    Some([name, kind, selector])
}

/// The type of a reference, if this is one.
pub(super) fn kind(text: &str) -> Option<&str> {
    parts(text).map(|[_, kind, _]| kind)
}

/// What a reference picks, oldest first.
#[derive(Debug)]
pub enum Resolved {
    /// Versions of a named file.
    Versions(Vec<Version>),
    /// Csvpaths of a group.
    Csvpaths(Vec<GroupMember>),
    /// Whole runs.
    Runs(Vec<Run>),
    /// One result of each run, with the file of it that `:data` or `:unmatched` names.
    Results(Vec<(RunResult, Option<Location>)>),
}

impl Project {
    /// Follows a reference of any type. It is no error if nothing is found.
    pub fn resolve(&self, reference: &str) -> Result<Resolved, Error> {
        match kind(reference) {
            Some(FILES) => self.files().find(reference).map(Resolved::Versions),
            Some(RESULTS) => self.archive().resolve(reference),
            None if !reference.contains('#') => refuse(format!(
                "{reference:?} is no reference such as $acme.files.:last; in a shell, put it in single quotes"
            )),
            Some(CSVPATHS) | None => {
                Ok(Resolved::Csvpaths(self.paths().find(reference)?.map(|group| group.members).unwrap_or_default()))
            }
            Some(other) => refuse(format!("a reference is to {FILES}, {CSVPATHS} or {RESULTS}, and not to {other:?}")),
        }
    }
}
