//! What to run and what came of it, as plain data that any interface can send.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shardpath_engine::{OutputFormat, Totals};
use shardpath_report::ReportPaths;
use shardpath_storage::is_standard;

use crate::{LinePaths, Settings};

/// A run as a caller asks for it.
///
/// Relative paths start from the folder of the [host](shardpath_engine::RunContext::host). A path of `-` is standard input or output.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunSpec {
    /// The rules and the data.
    pub target: RunTarget,
    /// How they are compiled and read.
    #[serde(default)]
    pub settings: Settings,
    /// The reports to write.
    #[serde(default)]
    pub reports: ReportFiles,
}

/// What runs on what.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunTarget {
    /// A rules file on data files.
    Files(FileRun),
    /// A project's group on its named file, with the results kept in the archive.
    Project(ProjectRun),
}

/// A rules file on data files.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileRun {
    /// The rules file. Its extension tells the language, unless the settings do.
    pub rules: PathBuf,
    /// Its bytes, if it is not to be read.
    pub contents: Option<Vec<u8>>,
    /// Files, folders and glob patterns. Without any, the files that the rules name are read.
    pub data: Vec<PathBuf>,
    /// Where lines go.
    pub lines: LineTargets,
    /// Whether collected lines start with the header row, also where the rules do not collect it.
    pub header: bool,
    /// Whether the run ends with the first line that makes a file invalid.
    pub fail_fast: bool,
    /// The number of errors with which the run ends.
    pub max_errors: Option<NonZeroU64>,
}

/// Where each kind of [lines](LinePaths) goes, if it is wanted.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "as in `LinePaths`")]
pub struct LineTargets {
    pub collected: Option<LineTarget>,
    pub unmatched: Option<LineTarget>,
    pub accepted: Option<LineTarget>,
    pub rejects: Option<LineTarget>,
    #[serde(with = "crate::settings::values")]
    pub format: Option<OutputFormat>,
}

/// Where one kind of lines goes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineTarget {
    /// To this file, or for several inputs or csvpaths into this folder.
    Path(PathBuf),
    /// Only to the caller's own outputs.
    Caller,
}

impl LineTargets {
    /// Those of a quarantine alone, in these files or folders.
    pub fn quarantine(accepted: Option<PathBuf>, rejects: Option<PathBuf>, format: Option<OutputFormat>) -> Self {
        Self {
            accepted: accepted.map(LineTarget::Path),
            rejects: rejects.map(LineTarget::Path),
            format,
            ..Self::default()
        }
    }

    pub(crate) fn paths(&self) -> LinePaths<'_> {
        let [collected, unmatched, accepted, rejects] =
            [&self.collected, &self.unmatched, &self.accepted, &self.rejects].map(|target| match target {
                Some(LineTarget::Path(path)) => Some(&**path),
                Some(LineTarget::Caller) | None => None,
            });
        LinePaths { collected, unmatched, accepted, rejects, format: self.format }
    }
}

/// A group on a named file, of the project in the host's folder.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectRun {
    /// A group's name, `GROUP#ID`, or a reference to csvpaths.
    pub group: String,
    /// A named file, or a reference to files or to results. Each file that it picks gets a run.
    pub file: String,
    /// Whether no lines are kept.
    pub fast_forward: bool,
    /// Whether each line passes through all csvpaths, with their edits, before the next is read.
    pub breadth_first: bool,
    /// The template for the run's folder, in place of the group's.
    pub template: Option<String>,
    /// What to register as a version of the named file first, and to run on.
    pub add: Option<String>,
    /// The template for the folder of that version.
    pub file_template: Option<String>,
    /// Where the [accepted](LinePaths::accepted) lines go.
    pub accepted: Option<PathBuf>,
    /// Where the [rejected](LinePaths::rejects) lines go.
    pub rejects: Option<PathBuf>,
    /// The [format](LinePaths::format) of those two.
    #[serde(with = "crate::settings::values")]
    pub output_format: Option<OutputFormat>,
}

/// The reports that a run writes to files.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReportFiles {
    /// For every result and error, as JSON.
    pub json: Option<PathBuf>,
    /// The others.
    #[serde(flatten)]
    pub others: ReportPaths,
}

impl RunSpec {
    /// Has its relative paths start from `folder`.
    pub(crate) fn locate_in(&mut self, folder: &Path) {
        let ReportPaths { errors, junit, html } = &mut self.reports.others;
        let mut paths = Vec::from_iter([&mut self.reports.json, errors, junit, html].into_iter().flatten());
        match &mut self.target {
            RunTarget::Files(FileRun { rules, data, lines, .. }) => {
                paths.extend(data.iter_mut().chain([rules]));
                for target in [&mut lines.collected, &mut lines.unmatched, &mut lines.accepted, &mut lines.rejects] {
                    paths.extend(if let Some(LineTarget::Path(path)) = target { Some(path) } else { None });
                }
            }
            RunTarget::Project(ProjectRun { accepted, rejects, .. }) => {
                paths.extend(accepted.iter_mut().chain(rejects))
            }
        }
        paths.into_iter().filter(|path| !is_standard(path)).for_each(|path| *path = folder.join(&path));
    }
}

impl ReportFiles {
    /// Those that are given.
    pub fn iter(&self) -> impl Iterator<Item = &Path> {
        self.json.as_deref().into_iter().chain(self.others.iter())
    }
}

/// What came of a run. The errors and the verdict of each csvpath are in its reports.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunReport {
    /// How many files came to what.
    pub totals: Totals,
    /// Those of several files that could not be read.
    pub refusals: Vec<Refusal>,
    /// What a project has kept: one run for each file that was read.
    pub archived: Vec<ArchivedRun>,
}

/// A file that could not be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// The file, as it was named.
    pub file: String,
    /// What is wrong with it.
    pub reason: String,
}

/// A run in a project's archive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArchivedRun {
    /// The reference that finds it.
    pub reference: String,
    /// Its folder.
    pub folder: String,
    /// What a person should know besides.
    pub notices: Vec<String>,
    /// The transfers that could not be made, and why.
    pub failed_transfers: Vec<String>,
}

impl RunReport {
    /// Whether all data is valid. None if a file could not be read, or a transfer not be made.
    pub fn verdict(&self) -> Option<bool> {
        let is_whole = self.totals.refused == 0 && self.archived.iter().all(|run| run.failed_transfers.is_empty());
        is_whole.then_some(self.totals.invalid + self.totals.unread == 0)
    }
}
