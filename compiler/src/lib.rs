//! Compiles rules to bytecode for the column VM.
//!
//! A front end lowers its language to one IR, and one planner turns that into a [`Program`]. Nothing here reads data.

pub mod analysis;
mod checked_rows;
pub mod csv_sanity;
pub mod csv_schema;
pub mod csvpath;
mod cursor;
mod descriptor;
mod detection;
pub mod diagnostic;
mod ir;
mod json_schema;
pub mod lookups;
mod plan;
mod rule_parts;
mod specialize;
mod table_schema;

use std::path::PathBuf;
use std::sync::Arc;

use shardpath_scalar::notation::Conventions;
use shardpath_scalar::tolerance::Tolerance;
use shardpath_scalar::typed::ColumnType;
use shardpath_vm::kernels::instances::check_record;
use shardpath_vm::table::ColumnRules;
use shardpath_vm::{Bindings, Program, ProgramSettings, Secrets};

use self::csvpath::group::GroupOptions;
use self::diagnostic::{Diagnostic, Span};
pub use self::plan::Ordered;
pub use self::specialize::{HeaderRow, Remark, Specialize};

/// A language of rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// One csvpath, or several between `---- CSVPATH ----` lines.
    CsvPath,
    /// CSV Schema 1.0 to 1.2.
    CsvSchema,
    /// A ruleset of csv-sanity, in JSON or YAML.
    CsvSanity,
    /// A Table Schema of Frictionless, or a data package or a resource that has some, in JSON or YAML.
    TableSchema,
    /// A JSON Schema of one row, in JSON or YAML.
    JsonSchema,
}

impl Language {
    /// All of them, under their names in options and in a project's groups.
    pub const NAMES: [(&'static str, Self); 5] = [
        ("csvpath", Self::CsvPath),
        ("csv-schema", Self::CsvSchema),
        ("csv-sanity", Self::CsvSanity),
        ("table-schema", Self::TableSchema),
        ("json-schema", Self::JsonSchema),
    ];
}

/// How rules are compiled.
#[derive(Debug, Clone)]
pub struct Options {
    /// The limits of the run, and how it takes lines.
    pub settings: ProgramSettings,
    /// What the run starts with. While they are [pending](Bindings::pending), no other run's results are asked for
    /// either, and a program that depends on any of this [says so](Program::needs_bindings).
    pub bindings: Bindings,
    /// The folder of the rules file, from which the files start that a data package or a JSON Schema names.
    pub folder: PathBuf,
    /// How deep the rules may nest.
    pub nesting_limit: usize,
    /// Whether the program writes the lines that it returns.
    pub collect: bool,
    /// Whether the program writes the lines that it does not return.
    pub unmatched: bool,
    /// Whether the program marks the lines that it evaluates, and logs all that fails one, reported or not.
    pub quarantine: bool,
    /// If false, the program runs a row at a time, as it is written. That is slow, and what every plan must equal.
    pub planned: bool,
    /// What is stated about the cells, for the csvpaths that do not state it themselves.
    pub conventions: Conventions,
    /// Whether it is an error for a line that a csvpath evaluates not to match.
    pub require_match: bool,
    /// How many lines may have errors, for the rules that do not state it themselves.
    pub tolerance: Option<Tolerance>,
    /// How a CSV Schema is applied.
    pub schema: csv_schema::SchemaOptions,
    /// How csvpaths are compiled as a group.
    pub group: GroupOptions,
}

/// One program of a rules file, with what a run must know about it.
#[derive(Debug, Clone)]
pub struct Unit {
    /// Its identity, or else its place in the file, from 0.
    pub id: String,
    /// Its place in the file, from 0.
    pub place: usize,
    /// The fields of its comments.
    pub metadata: Vec<(String, String)>,
    /// The data file that it names.
    pub root: Option<String>,
    /// Whether it is to run at all.
    pub runs: bool,
    /// Whether it asks for its unmatched lines to be kept.
    pub keeps_unmatched: bool,
    /// Whether it was compiled for a [quarantine](Options::quarantine).
    pub quarantines: bool,
    /// Whether it was compiled for a run in which each line passes through all csvpaths.
    pub breadth_first: bool,
    /// How many lines may have errors. The program then logs all errors, and does not mark the lines of those that may
    /// be tolerated as failed.
    pub tolerance: Option<Tolerance>,
    /// The tables that it writes.
    pub tables: Vec<TableSpec>,
    /// What it makes of the columns of its lines, where those are written as a table.
    pub columns: Arc<ColumnRules>,
    /// The places of its top-level rules.
    pub rules: Vec<Span>,
    /// What it asks of the way its data is read.
    pub reading: Reading,
    /// What no report on the rules of its file may show.
    pub secrets: Arc<Secrets>,
    /// Its bytecode.
    pub program: Arc<Program>,
    /// Its work that cannot run in parallel.
    pub ordered: Vec<Ordered>,
}

impl Unit {
    /// Whether it takes each line of JSONL whole, and so must see an empty object too.
    pub fn checks_records(&self) -> bool {
        let mut kernels = self.program.plans().flat_map(|plan| &plan.kernels);
        self.reading.checks_records || kernels.any(|&kernel| std::ptr::eq(kernel, &check_record::KERNEL))
    }
}

/// A table that rules write.
#[derive(Debug, Clone)]
pub struct TableSpec {
    /// Where the rules want it.
    pub path: String,
    /// The names of its columns.
    pub columns: Vec<String>,
    /// Their types.
    pub kinds: Vec<ColumnType>,
}

/// What rules ask of the way their data is read.
#[derive(Debug, Clone)]
pub struct Reading {
    /// The delimiter, if the rules set it.
    pub delimiter: Option<u8>,
    /// The quote character, if the rules set it.
    pub quote: Option<u8>,
    /// What the rules say of where the table is in the file, and of its encoding.
    pub file: FileSettings,
    /// If there are any, the delimiter is not detected: it is the first of these that the header has, or else the last.
    pub usual_delimiters: &'static [u8],
    /// Whether the rules deal with text that is not UTF-8, which is otherwise refused.
    pub lossy: bool,
    /// Whether the rules take each line of JSONL as the value that it is, and need no columns for its keys.
    pub checks_records: bool,
    /// What gives the program for a file, if that depends on its header.
    pub specializer: Option<Arc<dyn Specialize>>,
    /// The headers that the rules read by name.
    pub named_headers: Vec<String>,
    /// The headers that the file must have.
    pub required_headers: Vec<String>,
    /// The names that `collect()` gives, and that must be keys of some record if lines have their own.
    pub collected_headers: Vec<String>,
    /// The names that are read outside `line()`, each with whether a repeat of it in the file is an error, and not
    /// just a warning.
    pub unique_headers: Vec<(String, bool)>,
    /// Whether a row whose cells are all blank is scanned, and not taken for a blank line.
    pub scans_empty_rows: bool,
    /// What becomes of errors about the file itself.
    pub file_errors: FileErrors,
    /// Whether lines are written with commas, CRLF and no needless quotes, and not as the input has them.
    pub archived: bool,
}

/// The settings that decide which text a file gives. Each that is stated wins over the run's option.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileSettings {
    /// The name of the text's encoding.
    pub encoding: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// How many lines of text, or rows of a sheet, to drop.
    pub skip_lines: Option<u64>,
    /// How many lines that are not blank to drop at the end.
    pub skip_footer: Option<u64>,
}

/// What becomes of errors about the file itself.
#[derive(Debug, Clone, Copy)]
pub struct FileErrors {
    /// Whether a missing header makes the file invalid.
    pub missing_header_fails: bool,
    /// Whether they go into the report.
    pub reported: bool,
    /// Whether they go to the terminal.
    pub shown: bool,
}

/// The warnings about a rules file that compiled to `units`.
pub fn lint(source: &str, language: Language, nesting_limit: usize, units: &[Unit]) -> Vec<Diagnostic> {
    match language {
        Language::CsvPath => csvpath::lint::lint(source, nesting_limit, units),
        Language::TableSchema => table_schema::analyze(source, nesting_limit, units[0].program.settings.pattern_limits),
        Language::JsonSchema => json_schema::analyze(source, nesting_limit),
        Language::CsvSchema | Language::CsvSanity => Vec::new(),
    }
}

/// Compiles a rules file.
///
/// # Errors
/// The mistakes in the rules, and then those in each file that they import.
pub fn compile(source: &str, language: Language, options: &Options) -> Result<Vec<Unit>, Vec<Diagnostic>> {
    match language {
        Language::CsvPath => csvpath::compile(source, options),
        Language::CsvSanity => Ok(vec![csv_sanity::compile(source, options)?]),
        Language::CsvSchema => Ok(vec![csv_schema::compile(source, options)?]),
        Language::TableSchema => table_schema::compile(source, options),
        Language::JsonSchema => Ok(vec![json_schema::compile(source, options)?]),
    }
}
