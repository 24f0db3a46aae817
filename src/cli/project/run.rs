//! `run`.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use shardpath::project::RunOutcome;
use shardpath::{ArchivedRun, Error, OutputFormat, ProjectRun, RunContext, RunSpec, RunTarget};
use shardpath_storage::OutputError;

use super::answer::AnswerOptions;
use super::{ExitStatus, notify, runs, tell};
use crate::cli::options::{DataOptions, RuleOptions, named};
use crate::cli::reports::ReportOptions;
use crate::cli::run::ShowOptions;

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if the data is valid, 1 if it is not, 2 if there is no verdict or a transfer failed."
)]
// A group has the language that it was loaded in.
#[command(mut_args = |option| if option.get_id() == "language" { option.hide(true) } else { option })]
pub(in crate::cli) struct RunCommand {
    /// A group's name, GROUP#ID, or a reference to csvpaths
    group: String,
    /// A named file, or a reference to files or results; each file that it picks gets a run
    file: String,
    /// Keep verdicts, errors, printouts and variables, but no lines
    #[arg(long)]
    fast_forward: bool,
    /// Pass each line through all csvpaths, with their edits, before the next
    #[arg(long)]
    breadth_first: bool,
    /// The folders to keep the run in, such as :year/:month/:run_dir [default: the group's]
    #[arg(long, value_name = "T")]
    template: Option<String>,
    /// First register this as a version of FILE, and run on it
    #[arg(long, value_name = "PATH")]
    add: Option<String>,
    /// The folders to keep that version in, such as invoices/:filename
    #[arg(long, value_name = "T", requires = "add")]
    file_template: Option<String>,
    /// Write the lines that were checked and had no error here; a folder for several versions
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    /// Write all other lines here, each with its reasons; a folder for several versions
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// The format of those lines [default: the one that each output's extension says]
    #[arg(long, value_name = "NAME", value_parser = named::<OutputFormat>())]
    output_format: Option<OutputFormat>,
    #[command(flatten)]
    answer: AnswerOptions,
    #[command(flatten)]
    showing: ShowOptions,
    #[command(flatten)]
    reports: ReportOptions,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    reading: DataOptions,
}

impl RunCommand {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let Self { group, file, fast_forward, breadth_first, template, add, file_template, answer, showing, .. } = self;
        let (accepted, rejects, output_format) = (self.accepted, self.rejects, self.output_format);
        let run = ProjectRun {
            group,
            file,
            fast_forward,
            breadth_first,
            template,
            add,
            file_template,
            accepted,
            rejects,
            output_format,
        };
        let settings = self.reports.add_to(self.rules.settings(&self.reading));
        let reports = self.reports.files(showing.report.clone());
        let mut run =
            RunSpec { target: RunTarget::Project(run), settings, reports }.prepare(RunContext::default(), notify)?;
        if answer.is_json() && run.takes_standard_output() {
            let cause = io::Error::other("only one output can go to standard output");
            return Err(OutputError::of(Path::new("-"), cause).into());
        }
        let (terminal, mut runs) = (showing.watch(&mut run, answer.is_json())?, Vec::new());
        let report = run.execute_with(&[&terminal], |outcome| {
            runs.extend(answer.is_json().then(|| described(outcome)).transpose()?);
            Ok(())
        })?;
        terminal.finish(Some("each result's errors.json"))?;
        if answer.is_json() {
            answer.list("runs", &runs, &[])?;
        }
        let status = ExitStatus::of(&report);
        for ArchivedRun { reference, folder, notices, failed_transfers } in report.archived {
            if !showing.quiet {
                tell(&format!("{reference} is in {folder}"));
            }
            notify(notices);
            failed_transfers.iter().for_each(|failure| tell(&format!("error: {failure}")));
        }
        Ok(status)
    }
}

fn described(outcome: &RunOutcome) -> Result<Value, Error> {
    let mut described = runs::with_results(&outcome.run)?;
    described["failed_transfers"] = json!(outcome.failed_transfers);
    Ok(described)
}
