//! A run from its inputs to the files that it leaves.

use std::path::Path;

use shardpath_engine::input::DataSet;
use shardpath_engine::{Compiled, Error, Output, Rules, RunContext, Totals, run_all};
use shardpath_report::{Files, OutputFile};
use shardpath_storage::{Claims, Location, NewFolders};

use crate::LinePaths;
use crate::line_files::LineFiles;

/// Writes the lines of a run, and the files that its rules make. No output lands on an input or on another output.
///
/// Nothing appears before [`commit`](Self::commit), but for the lines of each of many inputs.
pub struct Job<'r> {
    rules: &'r Rules,
    lines: LineFiles,
    made: Files,
    /// Dropped last, when the files that were not committed are gone.
    _folders: NewFolders,
}

impl<'r> Job<'r> {
    /// Prepares a run on `data`. `reports` are the paths of the outputs that the caller creates.
    ///
    /// # Errors
    /// Outputs that cannot be written, or whose names collide.
    pub fn new(rules: &'r Rules, data: &DataSet, lines: LinePaths, reports: &[&Path]) -> Result<Self, Error> {
        Self::in_context(rules, data, lines, reports, &RunContext::default())
    }

    /// As [`new`](Self::new), for a run whose `context` says where the files of lookups are, and the earlier file.
    pub fn in_context(
        rules: &'r Rules,
        data: &DataSet,
        lines: LinePaths,
        reports: &[&Path],
        context: &RunContext,
    ) -> Result<Self, Error> {
        let inputs = data.locations().chain(rules.looked_up(context));
        let (mut claims, mut folders) = (claim_inputs(rules, data.files.len(), inputs)?, NewFolders::default());
        let lines = LineFiles::new(rules.units(), data, lines, &mut claims, &mut folders)?;
        reports.iter().try_for_each(|report| claims.claim(*report))?;
        Ok(Self { rules, lines, made: Files::with_claims(Path::new(""), claims), _folders: folders })
    }

    /// As [`run_all`], on the data that the job was made for. Outputs whose names say another format than their
    /// lines have are refused first.
    pub fn run(&self, data: DataSet, context: impl Into<RunContext>, outputs: &[&dyn Output]) -> Result<Totals, Error> {
        let context = context.into();
        let roots = self.rules.units().iter().filter_map(|unit| unit.root.clone().filter(|_| data.files.is_empty()));
        for name in data.names().map(|(name, _)| name).chain(roots) {
            self.lines.check_names(context.options.read.format_of(&name))?;
        }
        let folder = context.host.folder();
        let paths = data.locations().filter_map(|file| Some(folder.join(file.local_path()?)));
        self.made
            .start_from(folder, paths.chain(named_inputs(self.rules, data.files.len()).map(|name| folder.join(name))));
        run_all(self.rules, data, context, &[&[&self.lines as &dyn Output, &self.made], outputs].concat())
    }

    /// Puts the job's files, and the caller's `reports`, under their names.
    pub fn commit(self, reports: Vec<OutputFile>) -> Result<(), Error> {
        let mut files = self.lines.into_files()?;
        files.extend(reports);
        Ok(self.made.commit(files)?)
    }
}

/// The files that a run reads besides so many data files: the rules, and what they name.
fn named_inputs(rules: &Rules, file_count: usize) -> impl Iterator<Item = &str> {
    let roots = rules.units().iter().filter_map(move |unit| unit.root.as_ref().filter(|_| file_count == 0));
    roots.chain(rules.units().iter().flat_map(|unit| &unit.program.files)).map(String::as_str).chain([rules.name()])
}

/// What keeps outputs off all that a run on so many files reads. `files` are those of them that lie somewhere.
///
/// # Errors
/// Rules that write a table, which each of several files would write anew.
pub(crate) fn claim_inputs(
    rules: &Rules,
    file_count: usize,
    files: impl IntoIterator<Item = Location>,
) -> Result<Claims, Error> {
    if file_count > 1 && rules.writes_tables() {
        return Err(Error::Usage("the rules write a Parquet file, so they take one data file at a time".into()));
    }
    let mut claims = Claims::default();
    claims.add_inputs(files);
    claims.add_inputs(named_inputs(rules, file_count));
    Ok(claims)
}
