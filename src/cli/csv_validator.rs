//! `csv-validator`, which stands in for the National Archives' command.

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::{ArgAction, Args};
use encoding_rs::Encoding;
use shardpath::input::{Data, ReadOptions};
use shardpath::{
    CompileOptions, DiskOptions, Error, Kind, Language, Output, Piece, Rules, RunOptions, SchemaOptions, Step, Verdict,
};
use shardpath_scalar::text::printable;

use super::ExitStatus;
use super::options::substitution;

#[derive(Args)]
#[command(after_help = "Exit status: 0 if the data is valid, 1 for bad arguments or an unreadable file, \
                        2 for a schema error, 3 if the data is invalid.")]
pub(super) struct CsvValidator {
    /// The data file
    data: PathBuf,
    /// The schema
    schema: PathBuf,
    /// Stop at the first error
    #[arg(short, long, value_name = "true|false", action = ArgAction::Set, default_value_t = false)]
    fail_fast: bool,
    /// In paths, replace FROM with TO; may be repeated, and written -p:FROM=TO
    #[arg(short, long = "path", value_name = "FROM=TO", value_parser = substitution)]
    paths: Vec<(String, String)>,
    /// Demand the exact letter case on file systems that ignore it
    #[arg(short, long, value_name = "true|false", action = ArgAction::Set, default_value_t = false)]
    case_sensitive_paths: bool,
    /// The encoding of the data [default: UTF-8]
    #[arg(short = 'x', long, value_name = "NAME")]
    csv_encoding: Option<String>,
    /// The encoding of the schema
    #[arg(short = 'y', long, value_name = "NAME", value_parser = encoding, default_value = "UTF-8")]
    csv_schema_encoding: &'static Encoding,
    /// Let bytes that are not UTF-8 pass
    #[arg(long)]
    disable_utf8_validation: bool,
    /// Let fileExists, checksum and integrityCheck pass
    #[arg(long)]
    skip_file_checks: bool,
    /// Bind columns by name, not by position
    #[arg(long)]
    any_order: bool,
    /// The most files that are checked at once [default: one for each core]
    #[arg(long, value_name = "N")]
    file_threads: Option<NonZeroUsize>,
    /// Has no effect: a cell may have any size
    #[arg(long = "max-chars-per-cell", value_name = "N")]
    _max_chars_per_cell: Option<u64>,
    /// Has no effect
    #[arg(long = "show-progress")]
    _show_progress: bool,
    /// Has no effect
    #[arg(short = 't', long = "trace-parser")]
    _trace_parser: bool,
}

/// Turns `-p:FROM=TO` and `--path:FROM=TO` into the usual form.
pub(super) fn respell(word: OsString) -> OsString {
    let pair = word.to_str().and_then(|word| word.strip_prefix("-p:").or(word.strip_prefix("--path:")));
    pair.map(|pair| format!("--path={pair}").into()).unwrap_or(word)
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("give a name such as UTF-8 or windows-1252")
}

impl CsvValidator {
    pub(super) fn run(self) -> u8 {
        let (last_words, status) = match self.validate() {
            Ok(true) => ("PASS".to_owned(), 0),
            Ok(false) => ("FAIL".to_owned(), 3),
            Err(Error::Rules(mistakes)) => (mistakes.to_string(), 2),
            Err(error) => (printable(&format!("Error:   {error}")).into_owned(), 1),
        };
        match writeln!(io::stdout(), "{last_words}") {
            Ok(()) => status,
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => ExitStatus::ClosedPipe as u8,
            Err(_) => 1,
        }
    }

    fn validate(self) -> Result<bool, Error> {
        let name = self.schema.display().to_string();
        let bytes = Rules::read(&self.schema)?;
        let (source, encoding, is_garbled) = self.csv_schema_encoding.decode(&bytes);
        if is_garbled {
            return Err(Error::Usage(format!("{name} is not valid {}; name its encoding with -y", encoding.name())));
        }
        let schema = SchemaOptions {
            any_order: self.any_order,
            fail_fast: self.fail_fast,
            allow_invalid_utf8: self.disable_utf8_validation,
            skip_file_checks: self.skip_file_checks,
            disk: DiskOptions {
                substitutions: self.paths,
                exact_case: self.case_sensitive_paths,
                threads: self.file_threads,
            },
        };
        let rules =
            Rules::compile(&name, &source, Language::CsvSchema, &CompileOptions { schema, ..Default::default() })?;
        let read = ReadOptions { encoding: self.csv_encoding, ..ReadOptions::default() };
        let failures =
            Failures { fail_fast: self.fail_fast, to_terminal: io::stdout().is_terminal(), is_done: false.into() };
        let options = RunOptions { read, ..RunOptions::default() };
        Ok(shardpath::run(&rules, Some(Data::Path(self.data)), &options, &[&failures])?.iter().all(Verdict::passed))
    }
}

/// Prints a line for each error and warning.
struct Failures {
    fail_fast: bool,
    to_terminal: bool,
    is_done: AtomicBool,
}

impl Output for Failures {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let last = piece.findings.iter().position(|finding| self.fail_fast && finding.kind == Kind::Error);
        let mut lines = String::new();
        for finding in &piece.findings[..last.map_or(piece.findings.len(), |last| last + 1)] {
            lines += if finding.kind == Kind::Error { "Error:   " } else { "Warning: " };
            lines += &if self.to_terminal { printable(finding.text) } else { finding.text.into() };
            if finding.source == "file" && !finding.whole_file && finding.header.is_none() {
                lines += &format!(" (line {} of the text)", finding.text_line);
            }
            lines.push('\n');
        }
        Some(Box::new(move || match self.is_done.fetch_or(last.is_some(), Relaxed) {
            true => Ok(()),
            false => io::stdout().write_all(lines.as_bytes()),
        }))
    }
}
