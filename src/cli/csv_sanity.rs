//! `csv-sanity`, which stands in for the tool of that name.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use clap::Args;
use shardpath::input::{Data, Format};
use shardpath::report::{Collected, OutputFile};
use shardpath::{CompileOptions, Error, Finding, Kind, Language, Output, OutputEvent, Piece, Rules, Step, Verdict};
use shardpath_compiler::csv_sanity::RECORD_NUMBER;
use shardpath_report::{check_name_for_lines, commit_all};
use shardpath_scalar::text::printable;
use shardpath_vm::Encoding;

use super::options::DataOptions;
use super::{ExitStatus, complain};

#[derive(Args)]
#[command(after_help = "Exit status: 0 however many cells are rejected, 1 if the run cannot be made.")]
pub(super) struct CsvSanity {
    /// The data file, or `-` for standard input
    input: PathBuf,
    /// The ruleset
    #[arg(short, long, value_name = "FILE", default_value = "ruleset.json")]
    ruleset: PathBuf,
    /// Write the cleaned records here
    #[arg(short, long, value_name = "FILE", default_value = "output.csv")]
    output: PathBuf,
    /// Write the errors here
    #[arg(short, long = "error_output", alias = "error-output", value_name = "FILE", default_value = "errors.csv")]
    error_output: PathBuf,
    #[command(flatten)]
    data: DataOptions,
}

impl CsvSanity {
    pub(super) fn run(self) -> u8 {
        match self.clean().map_err(|error| complain(&error)) {
            Ok(()) => 0,
            Err(ExitStatus::ClosedPipe) => ExitStatus::ClosedPipe as u8,
            Err(_) => 1,
        }
    }

    fn clean(self) -> Result<(), Error> {
        let options = CompileOptions { collect: true, ..CompileOptions::default() };
        let rules = Rules::from_file(&self.ruleset, Some(Language::CsvSanity), &options)?;
        [&self.output, &self.error_output].into_iter().try_for_each(|path| check_name_for_lines(path, Format::Csv))?;
        let inputs = [&*self.input, &*self.ruleset];
        let (output, mut errors) =
            (OutputFile::create(&self.output, &inputs)?, OutputFile::create(&self.error_output, &inputs)?);
        errors.check_distinct(&output)?;
        writeln!(errors, "{RECORD_NUMBER},Field Name,Field Value,Reason")?;
        let (cleaned, log) = (Collected::new(vec![[Some(output), None]]), ErrorLog(Mutex::new(errors)));
        let verdicts = shardpath::run(
            &rules,
            Some(Data::Path(self.input)),
            self.data.settings().run_options(),
            &[&cleaned, &log],
        )?;
        if verdicts.iter().all(|Verdict { headers, .. }| headers.is_empty()) {
            cleaned.write(OutputEvent::Lines {
                unit: 0,
                collected: format!("{RECORD_NUMBER}\n").as_bytes(),
                unmatched: &[],
            })?;
        }
        let errors = log.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let files = cleaned.into_writers().into_iter().flatten().flatten().chain([errors]);
        Ok(commit_all(files.collect())?)
    }
}

/// Writes errors as CSV, and warnings to standard error.
struct ErrorLog(Mutex<OutputFile>);

impl Output for ErrorLog {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let (mut errors, mut notices) = (Vec::new(), String::new());
        for finding in piece.findings {
            if finding.kind == Kind::Error {
                write_error(finding, &mut errors);
            } else {
                notices += &printable(&format!("{}:{}: warning: {}\n", piece.file, finding.text_line, finding.text));
            }
        }
        Some(Box::new(move || {
            io::stderr().write_all(notices.as_bytes())?;
            self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(&errors)
        }))
    }
}

fn write_error(finding: &Finding, out: &mut Vec<u8>) {
    out.extend(itoa::Buffer::new().format(finding.record).bytes());
    for text in [finding.header.unwrap_or_default(), finding.value.unwrap_or_default(), finding.text] {
        out.push(b',');
        // A spreadsheet would run such text as a formula. After an apostrophe it stays text.
        let is_formula = text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@']);
        let escaped = is_formula.then(|| format!("'{text}"));
        Encoding::default().write_text(escaped.as_deref().unwrap_or(text), out);
    }
    out.push(b'\n');
}
