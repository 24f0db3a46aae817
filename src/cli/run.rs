//! `validate` and `collect`.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use clap::Args;
use shardpath::report::{Terminal, TerminalOptions};
use shardpath::{
    Error, FileRun, LineTarget, LineTargets, OutputFormat, PreparedRun, ReportFiles, Review, RunContext, RunSpec,
    RunTarget, Settings,
};

use super::cluster::ClusterOptions;
use super::options::{DataOptions, RuleOptions, named};
use super::project::notify;
use super::reports::ReportOptions;
use super::{ExitStatus, uses_colour};

const STANDARD: &str = "-";

#[derive(Args)]
pub(super) struct Validate {
    #[command(flatten)]
    pub(super) common: Common,
    #[command(flatten)]
    pub(super) cluster: ClusterOptions,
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
pub(super) struct Common {
    /// The rules file
    #[arg(value_name = "RULES")]
    rules_file: PathBuf,
    /// Data files, folders and glob patterns, or `-` for standard input [default: the file that the rules name]
    data: Vec<PathBuf>,
    /// Write the lines that were checked and had no error here; a folder for several data files
    #[arg(long, value_name = "FILE")]
    pub(super) accepted: Option<PathBuf>,
    /// Write all other lines here, each with its reasons; a folder for several data files
    #[arg(long, value_name = "FILE")]
    pub(super) rejects: Option<PathBuf>,
    /// The format of all lines that are written [default: the one that each output's extension says]
    #[arg(long, value_name = "NAME", value_parser = named::<OutputFormat>())]
    output_format: Option<OutputFormat>,
    /// End the run at the first line that makes a file invalid, or the first file that cannot be read
    #[arg(long)]
    fail_fast: bool,
    /// End the run at this many errors
    #[arg(long, value_name = "N")]
    max_errors: Option<NonZeroU64>,
    #[command(flatten)]
    pub(super) showing: ShowOptions,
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
    pub(super) show_errors: u64,
    /// Write every result and error to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
}

impl ShowOptions {
    /// Shows the warnings about the rules, and gives the terminal that is to show the run. `has_answer` is whether the
    /// command itself writes to standard output.
    pub(super) fn watch(&self, run: &mut PreparedRun, has_answer: bool) -> Result<Terminal, Error> {
        let (rules, colour) = (run.rules(), uses_colour());
        if !self.quiet {
            let review = Review::before_run(&rules, run.names(), &run.context.options);
            io::stderr().write_all(review.render_first(colour).as_bytes())?;
        }
        let output_is_taken = has_answer || run.takes_standard_output();
        let options = TerminalOptions { most_shown: self.show_errors, quiet: self.quiet, colour, output_is_taken };
        let terminal = Terminal::standard(rules.ids().len(), options, || run.size())?.with_aliases(run.aliases());
        run.context.progress = terminal.progress();
        Ok(terminal)
    }
}

impl Validate {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        self.cluster.check_absent()?;
        self.common.run(self.common.file_run())
    }
}

impl Collect {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let mut run = FileRun { header: self.header, ..self.common.file_run() };
        run.lines.collected = Some(LineTarget::Path(self.output.unwrap_or(STANDARD.into())));
        run.lines.unmatched = self.unmatched.map(LineTarget::Path);
        self.common.run(run)
    }
}

impl Common {
    pub(super) fn file_run(&self) -> FileRun {
        FileRun {
            rules: self.rules_file.clone(),
            data: self.data.clone(),
            lines: LineTargets::quarantine(self.accepted.clone(), self.rejects.clone(), self.output_format),
            fail_fast: self.fail_fast,
            max_errors: self.max_errors,
            ..FileRun::default()
        }
    }

    pub(super) fn settings(&self) -> Settings {
        self.reports.add_to(self.rules.settings(&self.reading))
    }

    pub(super) fn report_files(&self) -> ReportFiles {
        self.reports.files(self.showing.report.clone())
    }

    fn run(&self, run: FileRun) -> Result<ExitStatus, Error> {
        let reports = self.report_files();
        let kept = reports.others.errors.iter().chain(&reports.json).find(|&path| path != STANDARD).cloned();
        let spec = RunSpec { target: RunTarget::Files(run), settings: self.settings(), reports };
        let mut run = spec.prepare(RunContext::default(), if self.showing.quiet { drop } else { notify })?;
        let terminal = self.showing.watch(&mut run, false)?;
        let report = run.execute(&[&terminal])?;
        terminal.finish(kept.as_deref().map(Path::to_string_lossy).as_deref())?;
        Ok(ExitStatus::of(&report))
    }
}
