//! What the client of a cluster refuses before any task runs.

use std::io;

use shardpath_engine::input::{DataSet, Format};
use shardpath_engine::{Compiled, Error, OutputFormat, Rules, RunContext};
use shardpath_report::{
    COMPRESSED, ReportPaths, Reports, check_name_for_compression, check_name_for_lines, check_name_for_text,
    extension_among, format_for_lines,
};
use shardpath_storage::{Claims, FileKind, Location, NewFolders, OutputError, is_standard, unless_missing};

use crate::LineTargets;
use crate::job::claim_inputs;
use crate::line_files::{LineFiles, can_name};

/// Where the workers are to write.
#[derive(Debug, Clone, Default)]
pub struct ClusterOutputs {
    /// The JSON report.
    pub report: Option<Location>,
    /// The folders of the matched and of the unmatched lines.
    pub lines: [Option<Location>; 2],
    /// The format of the lines, whatever the names of their folders say.
    pub format: Option<OutputFormat>,
    /// What a worker writes as one machine would.
    pub shared: SharedOutputs,
}

/// The outputs that a task writes under their own names, on a disk that all machines share. That is done in one step,
/// and to the same bytes each time, so the task may be repeated.
#[derive(Debug, Clone, Default)]
pub struct SharedOutputs {
    /// The accepted and the rejected lines.
    pub quarantine: LineTargets,
    /// The reports but for the JSON one.
    pub reports: ReportPaths,
}

impl ClusterOutputs {
    /// Checks that a run on this `data` may write them. Gives the two folders of each program's lines.
    pub fn check(
        &self,
        rules: &Rules,
        data: &DataSet,
        context: &RunContext,
    ) -> Result<Vec<[Option<Location>; 2]>, Error> {
        let mut claims = claim_inputs(rules, data.files.len(), data.locations().chain(rules.looked_up(context)))?;
        self.shared.check(rules, data, &mut claims)?;
        self.report.as_ref().map(|report| check_report(report, &mut claims)).transpose()?;
        if let [Some(matched), Some(unmatched)] = &self.lines
            && matched == unmatched
            && matched.output_place() == unmatched.output_place()
        {
            return Err(Error::Usage("the matched and the unmatched lines need a folder each".into()));
        }
        self.lines.iter().flatten().try_for_each(|folder| check_folder(folder, self.format))?;
        let [matched, unmatched] = &self.lines;
        let folders = rules.units().iter().map(|unit| {
            let of_program = |folder: &Location| match &*unit.id {
                _ if rules.units().len() == 1 => Ok(folder.clone()),
                id if can_name(id, FileKind::Folder) => Ok(folder.join(id)),
                id => Err(Error::Usage(format!("the identity {id:?} cannot name a folder in {}", folder.full_name()))),
            };
            Ok([matched.as_ref().map(of_program).transpose()?, unmatched.as_ref().map(of_program).transpose()?])
        });
        folders.collect()
    }
}

impl SharedOutputs {
    /// Begins each of them, and leaves nothing.
    fn check(&self, rules: &Rules, data: &DataSet, claims: &mut Claims) -> Result<(), Error> {
        let (lines, mut folders) = (self.quarantine.paths(), NewFolders::default());
        if lines.iter().chain(self.reports.iter()).any(is_standard) {
            return Err(Error::Usage("on a cluster, lines and reports go to files, and not to standard output".into()));
        }
        LineFiles::new(rules.units(), data, lines, claims, &mut folders)?;
        self.reports.iter().try_for_each(|report| claims.claim(report))?;
        Reports::create(&self.reports, rules, &[]).map(drop)
    }
}

fn check_report(report: &Location, claims: &mut Claims) -> Result<(), Error> {
    claims.check(report)?;
    check_name_for_text(report)?;
    if extension_among(report.path(), &COMPRESSED).is_some() {
        return Err(Error::Usage("a cluster does not compress its report; give a name that ends in .json".into()));
    }
    if report.exists() && !report.is_file() {
        return Err(refusal(report, "on a cluster, the report must go to a regular file"));
    }
    // An object store has no empty folders.
    if report.local_path().is_some() && !report.parent().is_folder() {
        return Err(refusal(report, "its folder does not exist"));
    }
    Ok(())
}

/// Parts of an earlier run could not be told from the new ones.
fn check_folder(folder: &Location, format: Option<OutputFormat>) -> Result<(), Error> {
    match format_for_lines(folder.path(), format) {
        Some(_) => check_name_for_compression(folder)?,
        None => check_name_for_lines(folder, Format::Csv)?,
    }
    let unusable = |cause| OutputError::of(folder, cause);
    match unless_missing(folder.info()).map_err(unusable)? {
        Some(there) if there.kind != FileKind::Folder || !folder.list().map_err(unusable)?.is_empty() => {
            Err(refusal(folder, "the lines need a folder that is new or empty"))
        }
        _ => Ok(()),
    }
}

fn refusal(output: &Location, reason: &str) -> Error {
    OutputError::of(output, io::Error::new(io::ErrorKind::InvalidInput, reason)).into()
}
