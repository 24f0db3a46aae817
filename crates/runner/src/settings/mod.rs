//! What a person may state about compiling rules and reading data, under the names that all interfaces share.

pub(crate) mod values;

use std::num::{NonZeroU32, NonZeroUsize};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use shardpath_compiler::Language;
use shardpath_engine::input::{Format, ReadOptions};
use shardpath_engine::{CompileOptions, RunOptions};
use shardpath_scalar::date::DateTime;
use shardpath_scalar::notation::{Conventions, DateOrder, DecimalMark, missing_words};
use shardpath_scalar::tolerance::Tolerance;

pub use self::values::{ByteSize, Character, Depth, NamedValue, SettingValue};

/// The settings of a run. What is left out is found out, or has its usual value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The language of the rules, whatever their file's extension.
    #[serde(with = "values")]
    pub language: Option<Language>,
    /// Whether it is an error for a line not to match.
    pub require_match: bool,
    /// How many of the scanned lines may have errors in a valid file.
    #[serde(with = "values")]
    pub tolerate: Option<Tolerance>,
    /// The [earlier delivery](RunOptions::previous) of the data.
    #[serde(with = "values")]
    pub previous: Option<String>,
    /// The columns that a page shows in example rows besides those that their rules read.
    pub show_columns: Vec<String>,
    /// What stands before the fraction of a number.
    #[serde(with = "values")]
    pub decimal_mark: Option<DecimalMark>,
    /// The order of day and month in a date without a format.
    #[serde(with = "values")]
    pub date_order: Option<DateOrder>,
    /// The cells that count as empty, with `|` between them.
    #[serde(with = "values")]
    pub missing: Option<String>,
    /// The time that the rules see.
    #[serde(with = "values")]
    pub now: Option<DateTime>,
    /// What makes random values repeatable.
    #[serde(with = "values")]
    pub seed: Option<u64>,
    /// How deep rules, JSON and XML may nest.
    #[serde(with = "values")]
    pub max_nesting: Option<Depth>,
    /// The most memory for one compiled regular expression.
    #[serde(with = "values")]
    pub max_regex_size: Option<ByteSize>,
    /// The most backtracking steps for one search.
    #[serde(with = "values")]
    pub max_backtracking: Option<usize>,
    /// Whether a CSV Schema's columns are bound by name.
    pub any_order: bool,
    /// In the paths that a CSV Schema checks: what is replaced, and with what.
    pub path: Vec<(String, String)>,
    /// The most files that a CSV Schema checks at once.
    #[serde(with = "values")]
    pub file_threads: Option<NonZeroUsize>,
    /// What separates cells.
    #[serde(with = "values")]
    pub delimiter: Option<Character>,
    /// What quotes a cell.
    #[serde(with = "values")]
    pub quotechar: Option<Character>,
    /// The name of the text's encoding.
    #[serde(with = "values")]
    pub encoding: Option<String>,
    /// How many lines above the header are dropped.
    #[serde(with = "values")]
    pub skip_lines: Option<u64>,
    /// How many lines at the end are dropped, blank ones aside.
    #[serde(with = "values")]
    pub skip_footer: Option<u64>,
    /// The sheet of a workbook.
    #[serde(with = "values")]
    pub sheet: Option<String>,
    /// The format of text whose name does not tell it.
    #[serde(with = "values")]
    pub input_format: Option<Format>,
    /// Whether the data may lack headers that the rules read.
    pub allow_missing_headers: bool,
    /// The most bytes in one record.
    #[serde(with = "values")]
    pub max_record_size: Option<ByteSize>,
    /// The most cells in one record.
    #[serde(with = "values")]
    pub max_columns: Option<NonZeroU32>,
    /// The most bytes that a workbook may unpack to.
    #[serde(with = "values")]
    pub max_unpacked_size: Option<ByteSize>,
    /// The most memory that the run may take.
    #[serde(with = "values")]
    pub memory_limit: Option<ByteSize>,
    /// The number of workers.
    #[serde(with = "values")]
    pub threads: Option<NonZeroUsize>,
    /// The bytes that a worker takes at a time.
    #[serde(with = "values")]
    pub shard_size: Option<ByteSize>,
}

/// Why settings cannot be read.
#[derive(Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum SettingError {
    /// No setting has this name, but one may have a `similar` one.
    Unknown { name: String, similar: Option<String> },
    /// The setting of this name cannot have this value, for this reason.
    Invalid { name: String, value: Value, reason: String },
}

impl Settings {
    /// Reads settings by their names. Unlike plain deserializing, it tells which of them is wrong.
    pub fn from_named(named: Map<String, Value>) -> Result<Self, SettingError> {
        Self::deserialize(&named).map_err(|_| {
            let refusal = |(name, value): (String, Value)| {
                Some((Self::deserialize(json!({ &name: &value })).err()?, name, value))
            };
            let (reason, name, value) = named.into_iter().find_map(refusal).expect("one of them is wrong");
            let known: Map<String, Value> = Map::deserialize(json!(Self::default())).expect("settings are an object");
            match known.contains_key(&name) {
                true => SettingError::Invalid { name, value, reason: reason.to_string() },
                false => {
                    let near = known.keys().filter(|other| strsim::osa_distance(other, &name) <= 2);
                    SettingError::Unknown {
                        similar: near.min_by_key(|other| strsim::osa_distance(other, &name)).cloned(),
                        name,
                    }
                }
            }
        })
    }

    /// What they say about numbers, dates and missing values.
    pub fn conventions(&self) -> Conventions {
        let Self { decimal_mark, date_order, .. } = *self;
        Conventions { decimal_mark, date_order, missing: self.missing.as_deref().map(missing_words) }
    }

    /// What they say about compiling.
    pub fn compile_options(&self) -> CompileOptions {
        let mut options = CompileOptions {
            conventions: self.conventions(),
            require_match: self.require_match,
            tolerance: self.tolerate,
            ..CompileOptions::default()
        };
        let limits = &mut options.pattern_limits;
        limits.size = self.max_regex_size.map_or(limits.size, |size| size.0);
        limits.backtrack_steps = self.max_backtracking.unwrap_or(limits.backtrack_steps);
        options.nesting_limit = self.max_nesting.map_or(options.nesting_limit, |depth| depth.0);
        options.schema.any_order = self.any_order;
        (options.schema.disk.substitutions, options.schema.disk.threads) = (self.path.clone(), self.file_threads);
        options
    }

    /// What they say about running.
    pub fn run_options(&self) -> RunOptions {
        let usual = RunOptions::default();
        let read = ReadOptions {
            delimiter: self.delimiter.map(|character| character.0),
            quote: self.quotechar.map(|character| character.0),
            encoding: self.encoding.clone(),
            skip_lines: self.skip_lines.unwrap_or_default(),
            skip_footer: self.skip_footer.unwrap_or_default(),
            sheet: self.sheet.clone(),
            format: self.input_format,
            unpack_limit: self.max_unpacked_size.map_or(usual.read.unpack_limit, |size| size.0 as u64),
            max_record_size: self.max_record_size.map_or(usual.read.max_record_size, |size| size.0),
            max_columns: self.max_columns.map_or(usual.read.max_columns, |count| count.get() as usize),
            ..ReadOptions::default()
        };
        RunOptions {
            read,
            previous: self.previous.clone(),
            now: self.now,
            seed: self.seed,
            allow_missing_headers: self.allow_missing_headers,
            threads: self.threads,
            shard_size: self.shard_size.map_or(usual.shard_size, |size| size.0),
            memory_limit: self.memory_limit.map(|size| size.0),
            ..usual
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(named: Value) -> Result<Settings, SettingError> {
        Settings::from_named(Map::deserialize(named).unwrap())
    }

    #[test]
    fn settings_survive_being_sent() {
        let settings = read(json!({
            "language": "csv-schema", "delimiter": "tab", "now": "2025-03-01T12:00:00.5+01:00", "seed": u64::MAX,
            "shard_size": "4K", "threads": 3, "date_order": "dmy", "path": [["a", "b"]], "any_order": true,
        }));
        let settings = settings.unwrap();
        assert_eq!((settings.run_options().shard_size, settings.run_options().read.delimiter), (4096, Some(b'\t')));
        assert_eq!(read(json!(settings)), Ok(settings));
    }

    #[test]
    fn the_wrong_setting_is_named() {
        let unknown = SettingError::Unknown { name: "delimter".into(), similar: Some("delimiter".into()) };
        assert_eq!(read(json!({ "threads": 2, "delimter": ";" })), Err(unknown));
        let reason = "give one of point, comma".to_owned();
        let invalid = SettingError::Invalid { name: "decimal_mark".into(), value: "dot".into(), reason };
        assert_eq!(read(json!({ "threads": 2, "decimal_mark": "dot" })), Err(invalid));
    }
}
