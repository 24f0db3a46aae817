//! `validate` and `collect`.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use clap::Args;
use shardpath::input::DataSet;
use shardpath::report::{JsonReport, LinePaths, OutputFile, Reports, Terminal, TerminalOptions};
use shardpath::{CompileOptions, Error, Job, Output, Review, Rules, RunOptions, Totals};
use shardpath_engine::Compiled;

use super::cluster::ClusterOptions;
use super::options::{DataOptions, RuleOptions};
use super::reports::ReportOptions;
use super::{ExitStatus, uses_colour};

const STANDARD: &str = "-";

#[derive(Args)]
pub(super) struct Validate {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    cluster: ClusterOptions,
}

#[derive(Args)]
pub(super) struct Collect {
    /// Write the matched lines here; a folder for several data files or csvpaths [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the other lines here; a folder for several data files or csvpaths
    #[arg(long, value_name = "FILE")]
    unmatched: Option<PathBuf>,
    /// Start the matched lines with the header row, even if the scan skips it
    #[arg(long)]
    header: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    /// The rules file
    #[arg(value_name = "RULES")]
    rules_file: PathBuf,
    /// Data files, folders and glob patterns, or `-` for standard input [default: the file that the rules name]
    data: Vec<PathBuf>,
    /// Write the lines that were checked and had no error here; a folder for several data files
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    /// Write all other lines here, each with its reasons; a folder for several data files
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// End the run at the first line that makes a file invalid, or the first file that cannot be read
    #[arg(long)]
    fail_fast: bool,
    /// End the run at this many errors
    #[arg(long, value_name = "N")]
    max_errors: Option<NonZeroU64>,
    #[command(flatten)]
    showing: ShowOptions,
    #[command(flatten)]
    reports: ReportOptions,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    reading: DataOptions,
}

/// What is shown of a run, and what is kept of it.
#[derive(Args)]
pub(super) struct ShowOptions {
    /// Show no progress, warnings, errors or summary; the exit status gives the verdict
    #[arg(short, long)]
    pub(super) quiet: bool,
    /// Show this many errors of each rule, and after that its first in each file
    #[arg(long, value_name = "N", default_value_t = 10)]
    show_errors: u64,
    /// Write every result and error to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
}

impl ShowOptions {
    /// Shows the warnings about running the rules on the data of these names.
    pub(super) fn warn(
        &self,
        rules: &Rules,
        data: impl Iterator<Item = String>,
        options: &RunOptions,
    ) -> io::Result<()> {
        if self.quiet {
            return Ok(());
        }
        io::stderr().write_all(Review::before_run(rules, data, options).render_first(uses_colour()).as_bytes())
    }

    /// The terminal for so many programs, beside outputs at these paths. `size` gives the bytes of the data.
    pub(super) fn terminal(
        &self,
        units: usize,
        outputs: &[&Path],
        size: impl FnOnce() -> Option<u64>,
    ) -> Result<Terminal, Error> {
        let output_is_taken = outputs.contains(&Path::new(STANDARD));
        let options =
            TerminalOptions { most_shown: self.show_errors, quiet: self.quiet, colour: uses_colour(), output_is_taken };
        Ok(Terminal::standard(units, options, size)?)
    }
}

impl Validate {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        self.cluster.check_absent()?;
        self.common.run(LinePaths::default(), false)
    }
}

impl Collect {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let collected = self.output.as_deref().or(Some(Path::new(STANDARD)));
        self.common
            .run(LinePaths { collected, unmatched: self.unmatched.as_deref(), ..LinePaths::default() }, self.header)
    }
}

impl Common {
    fn run(&self, lines: LinePaths, header: bool) -> Result<ExitStatus, Error> {
        let lines = LinePaths { accepted: self.accepted.as_deref(), rejects: self.rejects.as_deref(), ..lines };
        let rules = self.rules.compile(&self.rules_file, lines.wanted(CompileOptions::default()))?;
        let data = DataSet::find(&self.data, Some(&self.rules_file));
        let further = self.reports.paths();
        let report_paths: Vec<&Path> = self.showing.report.as_deref().into_iter().chain(further.iter()).collect();
        let job = Job::new(&rules, &data, lines, &report_paths)?;
        let report = self.showing.report.as_deref().map(|path| OutputFile::create(path, &[])).transpose()?;
        let report = report.map(|file| JsonReport::new(&rules, file)).transpose()?;
        let reports = Reports::create(&further, &rules, &[])?;
        let paths: Vec<&Path> = lines.iter().chain(report_paths.iter().copied()).collect();
        let reading = self.reading.resolve();
        self.showing.warn(&rules, data.names().map(|(name, _)| name), &reading)?;
        let terminal = self.showing.terminal(rules.units().len(), &paths, || job.size(&data))?;

        let Self { fail_fast, max_errors, .. } = *self;
        let mut options = shardpath::RunContext::from(RunOptions { header, fail_fast, max_errors, ..reading });
        options.progress = terminal.progress();
        let outputs: Vec<&dyn Output> =
            report.iter().map(|report| report as _).chain([&reports as _, &terminal as _]).collect();
        let totals = job.run(data, &options, &outputs)?;
        job.commit(report.map(JsonReport::finish).transpose()?.into_iter().chain(reports.finish()?).collect())?;
        let kept = further.errors.iter().chain(&self.showing.report).find(|&path| path != STANDARD);
        terminal.finish(kept.map(|path| path.to_string_lossy()).as_deref())?;
        Ok(match totals {
            Totals { refused: 1.., .. } => ExitStatus::NoVerdict,
            Totals { invalid: 0, unread: 0, .. } => ExitStatus::Valid,
            _ => ExitStatus::Invalid,
        })
    }
}
