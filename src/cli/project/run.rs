//! `run`.

use std::path::Path;

use clap::Args;
use serde_json::{Value, json};
use shardpath::project::{GroupJob, Project, RunOutcome, RunRequest};
use shardpath::report::{Aliases, JsonReport, OutputFile, Reports};
use shardpath::{CompileOptions, Error, Output, OutputEvent};
use shardpath_engine::Compiled;

use super::answer::Answer;
use super::{ExitStatus, notify, open_to_add, runs, tell};
use crate::cli::options::{DataOptions, RuleOptions};
use crate::cli::reports::ReportOptions;
use crate::cli::run::ShowOptions;

/// Options for rules that a group cannot hold.
const OF_OTHER_LANGUAGES: [&str; 4] = ["language", "any_order", "paths", "file_threads"];

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if the data is valid, 1 if it is not, 2 if there is no verdict or a transfer failed."
)]
#[command(mut_args = |option| if OF_OTHER_LANGUAGES.contains(&option.get_id().as_str()) { option.hide(true) } else { option })]
pub(in crate::cli) struct Run {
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
    #[command(flatten)]
    answer: Answer,
    #[command(flatten)]
    showing: ShowOptions,
    #[command(flatten)]
    reports: ReportOptions,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    reading: DataOptions,
}

impl Run {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let mut job = self.prepare(&open_to_add()?)?;
        notify(job.notices());
        let further = self.reports.paths();
        let answer = self.answer.is_json().then_some(Path::new("-"));
        let paths: Vec<&Path> =
            self.showing.report.as_deref().into_iter().chain(further.iter()).chain(answer).collect();
        let files = job.inputs().iter();
        let titles = files.map(|input| (input.file.full_name(), input.title(job.inputs().len() > 1)));
        let aliases: Aliases = titles.chain([(job.rules().name().to_owned(), self.group.clone())]).collect();
        let data = job.inputs().iter().map(|input| input.file.full_name());
        self.showing.warn(job.rules(), data, &self.reading.resolve())?;
        let terminal =
            self.showing.terminal(job.rules().units().len(), &paths, || job.size())?.with_aliases(aliases.clone());
        let mut context = shardpath::RunContext::default();
        context.progress = terminal.progress();
        job.run_in(context);
        job.check_outputs(paths.iter().copied())?;
        let report = self.showing.report.as_deref().map(|path| OutputFile::create(path, &[])).transpose()?;
        let report = report.map(|file| JsonReport::new(job.rules(), file)).transpose()?;
        let reports = Reports::create(&further, job.rules(), &[])?.with_aliases(aliases);
        let outputs: Vec<&dyn Output> =
            report.iter().map(|report| report as _).chain([&reports as _, &terminal as _]).collect();

        let (mut status, mut outcomes) = (ExitStatus::Valid, Vec::new());
        for input in job.inputs() {
            match job.run(input, &outputs) {
                Ok(outcome) => outcomes.push(outcome),
                Err(Error::Input(refusal)) if job.inputs().len() > 1 => {
                    OutputEvent::Refusal { file: &refusal.name, reason: &refusal.cause.to_string() }.send(&outputs)?;
                    status = ExitStatus::NoVerdict;
                }
                Err(error) => return Err(error),
            }
        }
        let files = report.map(JsonReport::finish).transpose()?.into_iter().chain(reports.finish()?);
        let finished = files.map(OutputFile::finish).collect::<Result<Vec<_>, _>>()?;
        finished.into_iter().try_for_each(|file| file.commit())?;
        terminal.finish(Some("each result's errors.json"))?;
        if self.answer.is_json() {
            self.answer.list("runs", &outcomes.iter().map(described).collect::<Result<Vec<_>, _>>()?, &[])?;
        }
        Ok(outcomes.into_iter().map(|outcome| self.conclude(outcome)).fold(status, ExitStatus::max))
    }

    fn prepare(&self, project: &Project) -> Result<GroupJob, Error> {
        let mut request = RunRequest {
            collect: !self.fast_forward,
            breadth_first: self.breadth_first,
            template: self.template.clone(),
            compile: self.rules.resolve(CompileOptions::default()),
            run: self.rules.with_clock_and_seed(self.reading.resolve()),
            ..RunRequest::new(&self.group, &self.file)
        };
        let add = |path| project.add_for(&request, path, self.file_template.as_deref());
        request.version = self.add.as_deref().map(add).transpose()?;
        notify(project.files().notices(request.version.as_slice())?);
        project.prepare(request)
    }

    fn conclude(&self, outcome: RunOutcome) -> ExitStatus {
        let status = if outcome.passed() { ExitStatus::Valid } else { ExitStatus::Invalid };
        if !self.showing.quiet {
            tell(&format!("{} is in {}", outcome.run.reference(), outcome.run.home));
        }
        notify(outcome.notices);
        outcome.failed_transfers.iter().for_each(|failure| tell(&format!("error: {failure}")));
        if outcome.failed_transfers.is_empty() { status } else { ExitStatus::NoVerdict }
    }
}

fn described(outcome: &RunOutcome) -> Result<Value, Error> {
    let mut described = runs::with_results(&outcome.run)?;
    described["failed_transfers"] = json!(outcome.failed_transfers);
    Ok(described)
}
