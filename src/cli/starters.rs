//! `sample` and `infer`, which give a first file and first rules to work on.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use shardpath::input::Data;
use shardpath::report::OutputFile;
use shardpath::{Choice, Error, Language};
use shardpath_report::check_name_for_lines;
use shardpath_scalar::text::printable;

use super::ExitStatus;
use super::options::{DataOptions, NotationOptions};

#[derive(Args)]
pub(super) struct SampleCommand {
    /// The data file, or `-` for standard input
    data: PathBuf,
    /// How many lines to take, beside the header
    #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
    lines: u64,
    /// Take them from anywhere in the file, all being equally likely
    #[arg(long)]
    random: bool,
    /// Make the random choice repeatable
    #[arg(long, value_name = "N", requires = "random")]
    seed: Option<u64>,
    /// Write the lines here
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    data_options: DataOptions,
}

impl SampleCommand {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let options = self.data_options.settings().run_options();
        check_name_for_lines(&self.output, options.read.format_of(&self.data.to_string_lossy()))?;
        let mut out = OutputFile::create(&self.output, &[&self.data])?;
        let choice = if self.random { Choice::Random { seed: self.seed } } else { Choice::First };
        let sample = shardpath::sample(Data::Path(self.data.clone()), self.lines, choice, &options)?;
        sample.write(&mut out)?;
        conclude(out, &self.data, sample.warning)
    }
}

#[derive(Args)]
pub(super) struct Infer {
    /// The data file, or `-` for standard input
    data: PathBuf,
    /// The language of the rules [default: csv-schema for an output named *.csvs, table-schema for *.json, and else csvpath]
    #[arg(long, value_name = "NAME")]
    language: Option<LanguageName>,
    /// Write the rules here
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    notation: NotationOptions,
    #[command(flatten)]
    data_options: DataOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum LanguageName {
    Csvpath,
    CsvSchema,
    TableSchema,
}

impl Infer {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        let mut out = OutputFile::create(&self.output, &[&self.data])?;
        let language = match self.language {
            Some(LanguageName::Csvpath) => Language::CsvPath,
            Some(LanguageName::CsvSchema) => Language::CsvSchema,
            Some(LanguageName::TableSchema) => Language::TableSchema,
            None => Language::of_extension(&self.output.extension().unwrap_or_default().to_string_lossy())
                .unwrap_or(Language::TableSchema),
        };
        let settings = self.notation.settings(&self.data_options);
        let inferred = shardpath::infer_with(
            Data::Path(self.data.clone()),
            language,
            settings.run_options(),
            &settings.conventions(),
        )?;
        out.write_all(inferred.rules.as_bytes())?;
        conclude(out, &self.data, inferred.warnings)
    }
}

fn conclude(out: OutputFile, data: &Path, warnings: impl IntoIterator<Item = String>) -> Result<ExitStatus, Error> {
    out.finish()?.commit()?;
    for warning in warnings {
        writeln!(io::stderr(), "{}", printable(&format!("warning: {}: {warning}", data.display())))?;
    }
    Ok(ExitStatus::Valid)
}
