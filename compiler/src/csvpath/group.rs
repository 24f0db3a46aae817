//! What a project and the compiler tell each other about a group of csvpaths.

use std::fmt::Debug;
use std::sync::Arc;

use shardpath_vm::Value;

use super::runs;
use super::syntax::{CsvPath, Modes, OnError};
use crate::diagnostic::SourceFile;

/// How the csvpaths of a rules file are compiled as a group. The default suits a standalone file.
#[derive(Debug, Clone, Default)]
pub struct GroupOptions {
    /// The name by which the csvpaths import and refer to their own group.
    pub name: Option<String>,
    /// The project that holds other groups and their results.
    pub resolver: Option<Arc<dyn Resolver>>,
    /// The csvpaths to compile, in this order, or None for all.
    pub members: Option<Vec<Chosen>>,
    /// What an error does where `validation-mode` does not say.
    pub on_error: OnError,
    /// Whether each line passes through all csvpaths in order, with its edits and the `_all` signals. If not, the
    /// results are those of running one csvpath after the other.
    pub breadth_first: bool,
    /// In a breadth-first run, the lines to give besides those of each csvpath: as the last one leaves them.
    pub passes_on: Option<Agreement>,
    /// Whether every csvpath acts as under `return-mode: no-matches`.
    pub no_matches: bool,
    /// Whether lines are written as an archive keeps them: with commas, CRLF and no needless quotes. When collecting,
    /// csvpaths with `unmatched-mode: keep` then also give their unmatched lines, blank ones included.
    pub archived: bool,
    /// Whether the data is lines of an archive, so that `use-delimiter` and `use-quotechar` do not apply.
    pub reads_archive: bool,
}

/// Which of the csvpaths that a line reaches must return it, for the group to pass it on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    /// At least one.
    Any,
    /// All of them.
    All,
}

/// One csvpath of a group that is chosen for a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Chosen {
    /// Its place in the text, from 0.
    pub place: usize,
    /// Its position in the run, which names it if it has no identity.
    pub position: usize,
}

/// What csvpaths may ask of their project. Texts are asked for when compiling, and results when a run starts.
///
/// Results are those of a group's latest run or, for the running group, of this run so far. An `Err` is the message
/// for the user.
pub trait Resolver: Debug + Send + Sync {
    /// The csvpaths of a group.
    fn csvpaths(&self, group: &str) -> Result<SourceFile, String>;

    /// The variables of a group's results, in order. Of several with one name, the first counts.
    fn variables(&self, group: &str) -> Result<Vec<(String, Value<'static>)>, String>;

    /// The metadata of a group's results, in order. Of several fields with one key, the first counts.
    fn metadata(&self, group: &str) -> Result<Vec<(String, String)>, String>;

    /// The trimmed cells under a header, in the lines that the result `id`, or the group's only one, has collected.
    fn header_values(&self, group: &str, header: &str, id: Option<&str>) -> Result<Vec<String>, String>;

    /// What answers for one run that starts now, if that is not this resolver itself. It may keep to the runs that it
    /// first sees, so that all its answers agree.
    fn for_run(&self) -> Option<Arc<dyn Resolver>> {
        None
    }
}

/// What is known of a csvpath before it is compiled. What it imports counts as its own.
#[derive(Debug, Clone)]
pub struct Outline {
    /// The value of its `id` or `name` field.
    pub identity: Option<String>,
    /// Its text, with its outer comments.
    pub text: String,
    /// The fields of those comments.
    pub metadata: Vec<(String, String)>,
    /// Its scan, such as `[1*]`.
    pub scan_part: String,
    /// Its components, in their brackets.
    pub match_part: String,
    /// The settings that its metadata makes.
    pub modes: Modes,
    /// The groups whose results it reads, each with the variable if that is all that is read.
    pub refers_to: Vec<(String, Option<String>)>,
    /// Whether it calls `collect_original()`.
    pub collects_original: bool,
    /// Whether it may write cells of its own into the lines.
    pub writes_cells: bool,
    /// Whether it calls `stop_all()`.
    pub stops_all: bool,
}

impl Outline {
    pub(super) fn of(path: &CsvPath, source: &str) -> Self {
        Self {
            identity: path.identity.clone(),
            text: source[path.span.clone()].to_owned(),
            metadata: path.metadata.clone(),
            scan_part: path.scan_part(source).to_owned(),
            match_part: source[path.match_span.clone()].to_owned(),
            modes: path.modes.clone(),
            refers_to: runs::results_read_by(path),
            collects_original: path.calls(&["collect_original"]),
            writes_cells: path.calls(&["replace", "append", "insert", "import"]),
            stops_all: path.calls(&["stop_all"]),
        }
    }
}
