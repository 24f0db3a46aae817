//! The commands that look at rules without running them.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use shardpath::input::Data;
use shardpath::output::OutputFile;
use shardpath::{CompileOptions, Error};

use super::Status;
use super::options::{DataOptions, RuleOptions};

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
    pub(super) fn run(self) -> Result<Status, Error> {
        let wanted = CompileOptions { collect: self.collect, ..CompileOptions::default() };
        let rules = self.rule_options.compile(&self.rules, wanted)?;
        show(&shardpath::explain(&rules, self.data.map(Data::Path), &self.data_options.resolve())?)?;
        Ok(Status::Valid)
    }
}

/// Writes a command's answer to standard output.
pub(super) fn show(text: &str) -> Result<(), Error> {
    let mut out = OutputFile::create(Path::new("-"), &[])?;
    out.write_all(text.as_bytes())?;
    Ok(out.finish()?.commit()?)
}
