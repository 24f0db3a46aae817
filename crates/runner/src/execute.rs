//! The one way from a prepared run to committed files: create the outputs, run, finish them, and commit.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use shardpath_engine::{Compiled, Error, Output, OutputEvent, Rules, RunContext, Totals, lock, unlock};
use shardpath_project::{GroupJob, RunOutcome};
use shardpath_report::{Aliases, JsonReport, OutputFile, Reports, commit_all};
use shardpath_storage::NewFolders;

use crate::line_files::LineFiles;
use crate::prepare::RunWork;
use crate::{ArchivedRun, Job, PreparedRun, Refusal, ReportFiles, RunReport, RunSpec};

impl RunSpec {
    /// Prepares the run, and executes it with no outputs but its own.
    pub fn execute(self, context: RunContext) -> Result<RunReport, Error> {
        self.prepare(context, drop)?.execute(&[])
    }
}

impl PreparedRun {
    /// Makes the run, whose results also go to the caller's `outputs`.
    ///
    /// Of several inputs, one that cannot be read is [refused](RunReport::refusals), and the others still run.
    ///
    /// # Errors
    /// Outputs that cannot be written, a single input that cannot be read, an outage, and a run past its memory limit.
    /// No report then appears.
    pub fn execute(self, outputs: &[&dyn Output]) -> Result<RunReport, Error> {
        self.execute_with(outputs, |_| Ok(()))
    }

    /// As [`execute`](Self::execute), and shows each run of a project to `on_archived` as soon as it is kept.
    pub fn execute_with(
        self,
        outputs: &[&dyn Output],
        on_archived: impl FnMut(&RunOutcome) -> Result<(), Error>,
    ) -> Result<RunReport, Error> {
        let (rules, aliases) = (self.rules(), self.aliases());
        let Self { work, reports, shown_columns, context } = self;
        let paths = Vec::from_iter(reports.iter());
        match work {
            RunWork::Files { data, lines, .. } => {
                let job = Job::in_context(&rules, &data, lines.paths(), &paths, &context)?;
                let writers = ReportWriters::create(&reports, &rules, aliases, shown_columns)?;
                let totals = job.run(data, &context, &writers.before(outputs))?;
                let (files, refusals) = writers.finish()?;
                context.check_cancelled()?;
                job.commit(files).map(|()| RunReport { totals, refusals, archived: Vec::new() })
            }
            RunWork::Group { job, lines } => {
                let (mut claims, mut folders) = (job.claims()?, NewFolders::default());
                let lines = LineFiles::new(rules.units(), &job.data_set(), lines.paths(), &mut claims, &mut folders)?;
                for input in job.inputs() {
                    lines.check_names(context.options.read.format_of(input.file.as_str()))?;
                }
                paths.into_iter().try_for_each(|report| claims.claim(report))?;
                let writers = ReportWriters::create(&reports, &rules, aliases, shown_columns)?;
                let (totals, archived) =
                    run_group(*job, context, &writers.before(&[&[&lines as _], outputs].concat()), on_archived)?;
                let (mut files, refusals) = writers.finish()?;
                files.extend(lines.into_files()?);
                Ok(commit_all(files).map(|()| RunReport { totals, refusals, archived })?)
            }
        }
    }
}

fn run_group(
    mut job: GroupJob,
    context: RunContext,
    outputs: &[&dyn Output],
    mut on_archived: impl FnMut(&RunOutcome) -> Result<(), Error>,
) -> Result<(Totals, Vec<ArchivedRun>), Error> {
    job.run_in(context);
    let (mut totals, mut archived) = (Totals::default(), Vec::new());
    for input in job.inputs() {
        match job.run(input, outputs) {
            Ok(outcome) => {
                on_archived(&outcome)?;
                let RunOutcome { run, verdicts, notices, failed_transfers } = outcome;
                totals.add(&verdicts);
                archived.push(ArchivedRun {
                    reference: run.reference(),
                    folder: run.home.to_string(),
                    notices,
                    failed_transfers,
                });
            }
            Err(Error::Input(refusal)) if job.inputs().len() > 1 => totals.refuse(&refusal, outputs)?,
            Err(error) => return Err(error),
        }
    }
    Ok((totals, archived))
}

/// The outputs behind a run's reports, and behind what it returns.
struct ReportWriters<'r> {
    json: Option<JsonReport<'r, OutputFile>>,
    others: Reports<'r>,
    refusals: Refusals,
}

impl<'r> ReportWriters<'r> {
    fn create(files: &ReportFiles, rules: &'r Rules, aliases: Aliases, columns: Vec<String>) -> Result<Self, Error> {
        let create = |path: &Path| JsonReport::new(rules, OutputFile::create(path, &[])?);
        let json = files.json.as_deref().map(create).transpose()?;
        Ok(Self {
            json,
            others: Reports::create(&files.others, rules, &[])?.with_aliases(aliases).with_columns(columns),
            refusals: Refusals::default(),
        })
    }

    fn before<'o>(&'o self, others: &[&'o dyn Output]) -> Vec<&'o dyn Output> {
        let own = self.json.iter().map(|json| json as _).chain([&self.others as _, &self.refusals as _]);
        own.chain(others.iter().copied()).collect()
    }

    fn finish(self) -> io::Result<(Vec<OutputFile>, Vec<Refusal>)> {
        let json = self.json.map(JsonReport::finish).transpose()?;
        Ok((json.into_iter().chain(self.others.finish()?).collect(), unlock(self.refusals.0)))
    }
}

#[derive(Default)]
struct Refusals(Mutex<Vec<Refusal>>);

impl Output for Refusals {
    fn write(&self, event: OutputEvent) -> io::Result<()> {
        if let OutputEvent::Refusal { file, reason } = event {
            lock(&self.0).push(Refusal { file: file.to_owned(), reason: reason.to_owned() });
        }
        Ok(())
    }

    fn reads_values(&self) -> bool {
        false
    }
}
