//! The options that several commands share.

use std::num::NonZeroUsize;
use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use shardpath::input::{Format, ReadOptions};
use shardpath::{CompileOptions, Error, Language, Rules, RunOptions};
use shardpath_engine::MAX_NESTING;
use shardpath_scalar::date::{self, Date, DateTime};
use shardpath_scalar::notation::{Conventions, DateOrder, DecimalMark, missing_words};

const READING: &str = "Reading the data";

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub(super) struct RuleOptions {
    /// The language of the rules, whatever their file's extension
    #[arg(long, value_name = "NAME")]
    language: Option<LanguageName>,
    /// Make it an error for a line not to match
    #[arg(long)]
    require_match: bool,
    #[command(flatten)]
    notation: NotationOptions,
    /// The time that the rules see, such as 2025-03-01T12:00:00Z
    #[arg(long, value_name = "TIME", value_parser = moment)]
    now: Option<DateTime>,
    /// Make random values repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How deep rules, JSON and XML may nest
    #[arg(long, value_name = "N", default_value_t = CompileOptions::default().nesting_limit as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_NESTING as i64))]
    max_nesting: u16,
    /// The most memory for one compiled regular expression
    #[arg(long, value_name = "BYTES", value_parser = size, default_value_t = CompileOptions::default().pattern_limits.size)]
    max_regex_size: usize,
    /// The most backtracking steps for one search
    #[arg(long, value_name = "N", default_value_t = CompileOptions::default().pattern_limits.backtrack_steps)]
    max_backtracking: usize,
    /// Bind a CSV Schema's columns by name, not by position
    #[arg(long)]
    any_order: bool,
    /// In the paths that a CSV Schema checks, replace FROM with TO; may be repeated
    #[arg(long = "path", value_name = "FROM=TO", value_parser = substitution)]
    paths: Vec<(String, String)>,
    /// The most files that a CSV Schema checks at once [default: one for each core]
    #[arg(long, value_name = "N")]
    file_threads: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LanguageName {
    Csvpath,
    CsvSchema,
    CsvSanity,
}

impl RuleOptions {
    /// Compiles a rules file, and binds it for all runs of the command. `base` says which lines runs give.
    pub(super) fn compile(&self, path: &Path, base: CompileOptions) -> Result<Rules, Error> {
        Ok(Rules::from_file(path, self.language(), &self.resolve(base))?
            .bind(self.with_clock_and_seed(RunOptions::default()))?)
    }

    pub(super) fn with_clock_and_seed(&self, base: RunOptions) -> RunOptions {
        RunOptions { now: self.now, seed: self.seed, ..base }
    }

    pub(super) fn resolve(&self, base: CompileOptions) -> CompileOptions {
        let mut options = CompileOptions { nesting_limit: self.max_nesting.into(), ..base };
        (options.pattern_limits.size, options.pattern_limits.backtrack_steps) =
            (self.max_regex_size, self.max_backtracking);
        options.conventions = self.notation.resolve();
        options.require_match = self.require_match;
        options.schema.any_order = self.any_order;
        (options.schema.disk.substitutions, options.schema.disk.threads) = (self.paths.clone(), self.file_threads);
        options
    }

    pub(super) fn language(&self) -> Option<Language> {
        self.language.map(|name| match name {
            LanguageName::Csvpath => Language::CsvPath,
            LanguageName::CsvSchema => Language::CsvSchema,
            LanguageName::CsvSanity => Language::CsvSanity,
        })
    }
}

#[derive(Args)]
pub(super) struct NotationOptions {
    /// What stands before the fraction of a number [default: that of its column]
    #[arg(long, value_name = "MARK", value_parser = named(DecimalMark::NAMES), help_heading = READING)]
    decimal_mark: Option<DecimalMark>,
    /// The order of day and month in a date without a format [default: that of its column]
    #[arg(long, value_name = "ORDER", value_parser = named(DateOrder::NAMES), help_heading = READING)]
    date_order: Option<DateOrder>,
    /// Cells that count as empty, such as 'NA|N/A' [default: none|nan]
    #[arg(long, value_name = "WORDS", help_heading = READING)]
    missing: Option<String>,
}

impl NotationOptions {
    pub(super) fn resolve(&self) -> Conventions {
        let Self { decimal_mark, date_order, .. } = *self;
        Conventions { decimal_mark, date_order, missing: self.missing.as_deref().map(missing_words) }
    }
}

#[derive(Args)]
#[command(next_help_heading = READING)]
pub(super) struct DataOptions {
    /// What separates cells: one character, or `tab` [default: detected]
    #[arg(long, value_name = "C", value_parser = character)]
    delimiter: Option<u8>,
    /// What quotes a cell [default: "]
    #[arg(long, value_name = "C", value_parser = character)]
    quotechar: Option<u8>,
    /// The encoding of the text, such as windows-1252 [default: UTF-8, or that of a byte order mark]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Drop this many lines above the header
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip_lines: u64,
    /// Drop this many lines, blank ones aside, at the end
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip_footer: u64,
    /// The sheet of a workbook [default: the first visible one]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The format of text whose name does not tell it
    #[arg(long, value_name = "NAME")]
    input_format: Option<FormatName>,
    /// Accept data that lacks headers which the rules read
    #[arg(long)]
    allow_missing_headers: bool,
    /// The most bytes in one record
    #[arg(long, value_name = "BYTES", value_parser = size, default_value_t = ReadOptions::default().max_record_size)]
    max_record_size: usize,
    /// The most cells in one record
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().max_columns as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_columns: u32,
    /// The most bytes that a workbook may unpack to
    #[arg(long, value_name = "BYTES", value_parser = size, default_value_t = ReadOptions::default().unpack_limit as usize)]
    max_unpacked_size: usize,
    /// The most memory that the run may take [default: four fifths of what the process may have]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<usize>,
    /// The number of workers [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Speed")]
    threads: Option<NonZeroUsize>,
    /// The bytes that a worker takes at a time, or fewer where lines are very short
    #[arg(long, value_name = "BYTES", value_parser = size, default_value_t = RunOptions::default().shard_size, help_heading = "Speed")]
    shard_size: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Csv,
    Jsonl,
    Json,
    Xml,
}

impl DataOptions {
    pub(super) fn resolve(&self) -> RunOptions {
        let read = ReadOptions {
            delimiter: self.delimiter,
            quote: self.quotechar,
            encoding: self.encoding.clone(),
            skip_lines: self.skip_lines,
            skip_footer: self.skip_footer,
            sheet: self.sheet.clone(),
            format: self.input_format.map(|name| match name {
                FormatName::Csv => Format::Csv,
                FormatName::Jsonl => Format::Jsonl,
                FormatName::Json => Format::Json,
                FormatName::Xml => Format::Xml,
            }),
            unpack_limit: self.max_unpacked_size as u64,
            max_record_size: self.max_record_size,
            max_columns: self.max_columns as usize,
            ..ReadOptions::default()
        };
        let Self { allow_missing_headers, threads, shard_size, memory_limit, .. } = *self;
        RunOptions { read, allow_missing_headers, threads, shard_size, memory_limit, ..RunOptions::default() }
    }
}

pub(super) fn substitution(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(from, _)| !from.is_empty());
    pair.map(|(from, to)| (from.to_owned(), to.to_owned())).ok_or("give FROM=TO, such as file:///T:/scans=/mnt/scans")
}

/// Parses one of these names.
fn named<T: Copy + Send + Sync + 'static>(names: [(&'static str, T); 2]) -> impl TypedValueParser<Value = T> {
    let meaning = move |given: String| names.iter().find(|(name, _)| *name == given).map(|pair| pair.1);
    PossibleValuesParser::new(names.map(|(name, _)| name))
        .map(move |given| meaning(given).expect("it is one of the names"))
}

fn character(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !matches!(byte, b'\n' | b'\r') => Ok(byte),
        _ => Err("give one ASCII character that is no line end, or `tab`"),
    }
}

/// A number of bytes, with an optional `K`, `M` or `G` for powers of 1024.
pub(super) fn size(text: &str) -> Result<usize, &'static str> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let shift = match text[digits.len()..].to_ascii_uppercase().trim_end_matches("IB").trim_end_matches('B') {
        "" => Some(0),
        "K" => Some(10),
        "M" => Some(20),
        "G" => Some(30),
        _ => None,
    };
    let bytes = shift.and_then(|shift| digits.trim().parse::<usize>().ok()?.checked_mul(1 << shift));
    bytes.filter(|&bytes| bytes > 0).ok_or("give a number of bytes above 0, such as 4096, 512K or 1G")
}

fn moment(text: &str) -> Result<DateTime, &'static str> {
    let is_whole_date = text.get(..10).is_some_and(|day| day.parse::<Date>().is_ok());
    let moment = date::guess(text, Date::ZERO).filter(|_| is_whole_date);
    moment.and_then(|moment| DateTime::from_instant(moment.instant())).ok_or("give a time such as 2025-03-01T12:00:00Z")
}
