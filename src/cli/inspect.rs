//! The commands that look at rules without running them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use shardpath::input::Data;
use shardpath::report::OutputFile;
use shardpath::{Error, Review, reference};

use super::options::{DataOptions, RuleOptions, compile};
use super::{ExitStatus, uses_colour};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum AnswerFormat {
    Text,
    Json,
}

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if there is no error, 1 if the data does not suit the rules, 2 if they do not compile."
)]
pub(super) struct CheckCommand {
    /// The rules file
    rules: PathBuf,
    /// A data file, whose headers are checked against the rules
    data: Option<PathBuf>,
    /// How the errors and warnings are written
    #[arg(long, value_name = "NAME", default_value = "text")]
    format: AnswerFormat,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    rule_options: RuleOptions,
    #[command(flatten)]
    data_options: DataOptions,
}

impl CheckCommand {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let settings = self.rule_options.settings(&self.data_options);
        let (review, status) = match compile(&self.rules, &settings, false) {
            Ok(rules) => {
                let review = shardpath::check(&rules, self.data.map(Data::Path), settings.run_options())?;
                let fails = review.errors() > 0 || self.deny_warnings && review.warnings() > 0;
                (review, if fails { ExitStatus::Invalid } else { ExitStatus::Valid })
            }
            Err(Error::Rules(mistakes)) => (Review::from(mistakes), ExitStatus::NoVerdict),
            Err(error) => return Err(error),
        };
        match self.format {
            AnswerFormat::Text => io::stderr().write_all(review.render(uses_colour()).as_bytes())?,
            AnswerFormat::Json => show(review.to_json())?,
        }
        Ok(status)
    }
}

#[derive(Args)]
pub(super) struct Functions {
    /// The function to describe
    name: Option<String>,
    /// Write the whole reference, as a Markdown page
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

impl Functions {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        show(match self.name {
            Some(name) => reference::entry(&name).map_err(Error::Usage)?,
            None if self.markdown => reference::page(),
            None => reference::index(),
        })?;
        Ok(ExitStatus::Valid)
    }
}

#[derive(Args)]
pub(super) struct Explain {
    /// The rules file
    rules: PathBuf,
    /// A data file, of which only the headers are read
    data: Option<PathBuf>,
    /// Explain the program that `collect` runs, which also writes lines
    #[arg(long)]
    collect: bool,
    #[command(flatten)]
    rule_options: RuleOptions,
    #[command(flatten)]
    data_options: DataOptions,
}

impl Explain {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let settings = self.rule_options.settings(&self.data_options);
        let rules = compile(&self.rules, &settings, self.collect)?;
        show(shardpath::explain(&rules, self.data.map(Data::Path), settings.run_options())?)?;
        Ok(ExitStatus::Valid)
    }
}

/// Writes a command's answer to standard output.
pub(super) fn show(text: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut out = OutputFile::create(Path::new("-"), &[])?;
    out.write_all(text.as_ref())?;
    Ok(out.finish()?.commit()?)
}
