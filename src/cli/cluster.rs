//! `validate --scheduler`. The Python package runs it, since the cluster is Dask's.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{Args, Command};
use shardpath::Error;

use super::options::{DataOptions, RuleOptions, size};
use super::run::Validate;

/// The options of `validate` that a cluster takes, beside those about the rules and the data.
const TAKEN: [&str; 5] = ["scheduler", "blocksize", "report", "show-errors", "quiet"];

#[derive(Args)]
#[command(next_help_heading = "On a Dask cluster")]
pub(super) struct ClusterOptions {
    /// Run on the workers of this scheduler, such as tcp://10.0.0.1:8786; needs `pip install 'shardpath[dask]'`
    #[arg(long, value_name = "ADDRESS")]
    scheduler: Option<String>,
    /// Split larger files into ranges of this size, where the rules allow it
    #[arg(long, value_name = "BYTES", value_parser = size, default_value = "256M", requires = "scheduler")]
    blocksize: usize,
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
    /// How many errors of each rule are shown.
    pub show_errors: u64,
    /// Whether only printouts are shown.
    pub quiet: bool,
    /// The options that were given about the rules and the data, for [`Settings`](super::Settings).
    pub settings: Vec<OsString>,
}

impl ClusterCommand {
    /// Reads the words after `validate`. As in [`main`](super::main), `--help` or a misspelt option ends the process.
    pub fn parse(words: Vec<OsString>) -> Result<Self, Error> {
        let mut command = Validate::augment_args(Command::new("shardpath validate").no_binary_name(true));
        let matches = command.try_get_matches_from_mut(words).unwrap_or_else(|error| error.exit());
        let passed_on = DataOptions::augment_args(RuleOptions::augment_args(Command::new("settings")));
        let (mut paths, mut settings) = (Vec::new(), Vec::new());
        for arg in command.get_arguments() {
            let id = arg.get_id().as_str();
            if !matches.try_contains_id(id).unwrap_or(false)
                || matches.value_source(id) != Some(ValueSource::CommandLine)
            {
                continue;
            }
            let values = matches.get_raw(id).into_iter().flatten();
            match arg.get_long() {
                None => paths.extend(values.map(PathBuf::from)),
                Some(name) if TAKEN.contains(&name) => {}
                Some(name) if passed_on.get_arguments().all(|other| other.get_id() != id) => {
                    return Err(Error::Usage(format!("--{name} does not work with --scheduler")));
                }
                Some(name) if !arg.get_action().takes_values() => settings.push(format!("--{name}").into()),
                Some(name) => {
                    settings.extend(values.map(|value| [format!("--{name}=").as_ref(), value].into_iter().collect()))
                }
            }
        }
        let scheduler = matches.get_one("scheduler").cloned();
        Ok(Self {
            scheduler: scheduler.ok_or_else(|| Error::Usage("no --scheduler is given".into()))?,
            blocksize: matches.get_one("blocksize").copied().unwrap_or_default(),
            paths,
            report: matches.get_one("report").cloned(),
            show_errors: matches.get_one("show_errors").copied().unwrap_or_default(),
            quiet: matches.get_flag("quiet"),
            settings,
        })
    }
}
