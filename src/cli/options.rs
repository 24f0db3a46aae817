//! The options that several commands share.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shardpath::input::{Format, ReadOptions};
use shardpath::project::Project;
use shardpath::{CompileOptions, Error, Language, Rules, RunContext, RunOptions, Settings, Tolerance};
use shardpath_runner::settings::{ByteSize, Character, Depth, NamedValue, SettingValue};
use shardpath_scalar::date::DateTime;
use shardpath_scalar::notation::{DateOrder, DecimalMark};

const READING: &str = "Reading the data";

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub(super) struct RuleOptions {
    /// The language of the rules, whatever their file's extension
    #[arg(long, value_name = "NAME", value_parser = named::<Language>())]
    language: Option<Language>,
    /// Make it an error for a line not to match
    #[arg(long)]
    require_match: bool,
    /// Keep a file valid while at most so many lines have errors, such as 10 or 0.1%
    #[arg(long, value_name = "LINES", value_parser = Tolerance::parse)]
    tolerate: Option<Tolerance>,
    /// The earlier delivery, for previous() [default: in a project's run, the last version that was valid]
    #[arg(long, value_name = "FILE")]
    previous: Option<String>,
    #[command(flatten)]
    notation: NotationOptions,
    /// The time that the rules see, such as 2025-03-01T12:00:00Z
    #[arg(long, value_name = "TIME", value_parser = DateTime::parse)]
    now: Option<DateTime>,
    /// Make random values repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How deep rules, JSON and XML may nest
    #[arg(long, value_name = "N", value_parser = Depth::parse)]
    #[arg(default_value_t = Depth(CompileOptions::default().nesting_limit))]
    max_nesting: Depth,
    /// The most memory for one compiled regular expression
    #[arg(long, value_name = "BYTES", value_parser = ByteSize::parse)]
    #[arg(default_value_t = ByteSize(CompileOptions::default().pattern_limits.size))]
    max_regex_size: ByteSize,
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

impl RuleOptions {
    /// The settings that these options and those about the `data` make.
    pub(super) fn settings(&self, data: &DataOptions) -> Settings {
        Settings {
            language: self.language,
            require_match: self.require_match,
            tolerate: self.tolerate,
            previous: self.previous.clone(),
            now: self.now,
            seed: self.seed,
            max_nesting: Some(self.max_nesting),
            max_regex_size: Some(self.max_regex_size),
            max_backtracking: Some(self.max_backtracking),
            any_order: self.any_order,
            path: self.paths.clone(),
            file_threads: self.file_threads,
            ..self.notation.settings(data)
        }
    }
}

/// Compiles a rules file, and binds it for all runs of the command. With `collect`, runs give the lines that it returns.
pub(super) fn compile(path: &Path, settings: &Settings, collect: bool) -> Result<Rules, Error> {
    let context = RunContext::from(settings.run_options());
    let options = Project::options_near(path, &context.host, CompileOptions { collect, ..settings.compile_options() });
    Ok(Rules::from_file(path, settings.language, &options)?.bind(context)?)
}

#[derive(Args)]
pub(super) struct NotationOptions {
    /// What stands before the fraction of a number [default: that of its column]
    #[arg(long, value_name = "MARK", value_parser = named::<DecimalMark>(), help_heading = READING)]
    decimal_mark: Option<DecimalMark>,
    /// The order of day and month in a date without a format [default: that of its column]
    #[arg(long, value_name = "ORDER", value_parser = named::<DateOrder>(), help_heading = READING)]
    date_order: Option<DateOrder>,
    /// Cells that count as empty, such as 'NA|N/A' [default: none|nan]
    #[arg(long, value_name = "WORDS", help_heading = READING)]
    missing: Option<String>,
}

impl NotationOptions {
    pub(super) fn settings(&self, data: &DataOptions) -> Settings {
        let Self { decimal_mark, date_order, .. } = *self;
        Settings { decimal_mark, date_order, missing: self.missing.clone(), ..data.settings() }
    }
}

#[derive(Args)]
#[command(next_help_heading = READING)]
pub(super) struct DataOptions {
    /// What separates cells: one character, or `tab` [default: detected]
    #[arg(long, value_name = "C", value_parser = Character::parse)]
    delimiter: Option<Character>,
    /// What quotes a cell [default: "]
    #[arg(long, value_name = "C", value_parser = Character::parse)]
    quotechar: Option<Character>,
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
    #[arg(long, value_name = "NAME", value_parser = named::<Format>())]
    input_format: Option<Format>,
    /// Accept data that lacks headers which the rules read
    #[arg(long)]
    allow_missing_headers: bool,
    /// The most bytes in one record
    #[arg(long, value_name = "BYTES", value_parser = ByteSize::parse)]
    #[arg(default_value_t = ByteSize(ReadOptions::default().max_record_size))]
    max_record_size: ByteSize,
    /// The most cells in one record
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().max_columns as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_columns: u32,
    /// The most bytes that a workbook may unpack to
    #[arg(long, value_name = "BYTES", value_parser = ByteSize::parse)]
    #[arg(default_value_t = ByteSize(ReadOptions::default().unpack_limit as usize))]
    max_unpacked_size: ByteSize,
    /// The most memory that the run may take [default: four fifths of what the process may have]
    #[arg(long, value_name = "SIZE", value_parser = ByteSize::parse)]
    memory_limit: Option<ByteSize>,
    /// The number of workers [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Speed")]
    threads: Option<NonZeroUsize>,
    /// The bytes that a worker takes at a time, or fewer where lines are very short
    #[arg(long, value_name = "BYTES", value_parser = ByteSize::parse, help_heading = "Speed")]
    #[arg(default_value_t = ByteSize(RunOptions::default().shard_size))]
    shard_size: ByteSize,
}

impl DataOptions {
    pub(super) fn settings(&self) -> Settings {
        Settings {
            delimiter: self.delimiter,
            quotechar: self.quotechar,
            encoding: self.encoding.clone(),
            skip_lines: Some(self.skip_lines),
            skip_footer: Some(self.skip_footer),
            sheet: self.sheet.clone(),
            input_format: self.input_format,
            allow_missing_headers: self.allow_missing_headers,
            max_record_size: Some(self.max_record_size),
            max_columns: NonZeroU32::new(self.max_columns),
            max_unpacked_size: Some(self.max_unpacked_size),
            memory_limit: self.memory_limit,
            threads: self.threads,
            shard_size: Some(self.shard_size),
            ..Settings::default()
        }
    }
}

pub(super) fn substitution(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(from, _)| !from.is_empty());
    pair.map(|(from, to)| (from.to_owned(), to.to_owned())).ok_or("give FROM=TO, such as file:///T:/scans=/mnt/scans")
}

/// Parses a name, and has the help list them all.
pub(super) fn named<T: NamedValue + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::CHOICES.iter().map(|(name, _)| *name)).try_map(|name| T::parse(&name))
}
