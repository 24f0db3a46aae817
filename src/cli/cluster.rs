//! `validate --scheduler`. The Python package runs it, since the cluster is Dask's.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Command, FromArgMatches};
use shardpath::report::ReportPaths;
use shardpath::{Error, OutputFormat, Settings};
use shardpath_runner::settings::{ByteSize, SettingValue};

use super::run::Validate;

#[derive(Args)]
#[command(next_help_heading = "On a Dask cluster")]
pub(super) struct ClusterOptions {
    /// Run on the workers of this scheduler, such as tcp://10.0.0.1:8786; needs `pip install 'shardpath[dask]'`
    #[arg(long, value_name = "ADDRESS")]
    scheduler: Option<String>,
    /// Split larger files into ranges of this size, where the rules allow it
    #[arg(long, value_name = "BYTES", value_parser = ByteSize::parse, default_value = "256M", requires = "scheduler")]
    blocksize: ByteSize,
}

impl ClusterOptions {
    /// Fails if a cluster is asked for, as the Python package would have taken the command.
    pub(super) fn check_absent(&self) -> Result<(), Error> {
        let need = "--scheduler needs the command that comes with the Python package: pip install 'shardpath[dask]'";
        self.scheduler.as_ref().map_or(Ok(()), |_| Err(Error::Usage(need.into())))
    }
}

/// What `validate --scheduler` is asked to do.
#[derive(Debug, Clone)]
pub struct ClusterCommand {
    /// The scheduler's address.
    pub scheduler: String,
    /// The bytes in a range.
    pub blocksize: usize,
    /// The rules file, and then the data.
    pub paths: Vec<PathBuf>,
    /// Where the report goes.
    pub report: Option<PathBuf>,
    /// Where the other reports go.
    pub other_reports: ReportPaths,
    /// Where the accepted and the rejected lines go.
    pub quarantine: [Option<PathBuf>; 2],
    /// Their format, whatever their names say.
    pub output_format: Option<OutputFormat>,
    /// How many errors of each rule are shown.
    pub show_errors: u64,
    /// Whether only printouts are shown.
    pub quiet: bool,
    /// The settings about the rules and the data.
    pub settings: Settings,
}

impl ClusterCommand {
    /// Reads the words after `validate`. As in [`main`](super::main), `--help` or a misspelt option ends the process.
    pub fn parse(words: Vec<OsString>) -> Result<Self, Error> {
        let matches =
            Validate::augment_args(Command::new("shardpath validate").no_binary_name(true)).get_matches_from(words);
        let Validate { common, cluster } = Validate::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        let (run, reports) = (common.file_run(), common.report_files());
        let local_options = [("fail-fast", run.fail_fast), ("max-errors", run.max_errors.is_some())];
        if let Some((name, _)) = local_options.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Error::Usage(format!("--{name} does not work with --scheduler")));
        }
        Ok(Self {
            scheduler: cluster.scheduler.ok_or_else(|| Error::Usage("no --scheduler is given".into()))?,
            blocksize: cluster.blocksize.0,
            paths: [vec![run.rules], run.data].concat(),
            report: reports.json,
            other_reports: reports.others,
            quarantine: [common.accepted.clone(), common.rejects.clone()],
            output_format: run.lines.format,
            show_errors: common.showing.show_errors,
            quiet: common.showing.quiet,
            settings: common.settings(),
        })
    }
}
