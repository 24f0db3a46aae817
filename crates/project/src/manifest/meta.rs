//! A result's meta.json.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::tolerant_member;

/// What a csvpath said of itself, and how it ran.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ResultMeta {
    /// The group, as it was asked for.
    pub paths_name: String,
    /// The data, as it was asked for.
    pub file_name: String,
    /// When the run started.
    pub run_time: String,
    /// The csvpath's place among those that ran, as text.
    pub run_index: String,
    /// Its identity, or else its position.
    pub identity: String,
    /// The fields of its comments.
    pub metadata: Map<String, Value>,
    /// Its state at the end.
    #[serde(deserialize_with = "tolerant_member")]
    pub runtime_data: RuntimeData,
}

/// A csvpath's state at its end.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs, reason = "the library's names for these say what they are")]
pub struct RuntimeData {
    pub identity: String,
    /// The file that it read.
    pub file_name: String,
    pub scan_part: String,
    pub match_part: String,
    pub delimiter: char,
    pub quotechar: char,
    pub headers: Vec<String>,
    pub valid: bool,
    pub stopped: bool,
    /// None if it stopped.
    pub total_lines: Option<u64>,
    pub count_lines: u64,
    /// Of the last line that was read.
    pub line_number: Option<u64>,
    pub count_scans: Option<u64>,
    pub count_matches: Option<u64>,
    /// -1 in a fast-forward.
    pub lines_collected: i64,
    pub errors_count: u64,
    /// In milliseconds.
    pub lines_time: f64,
    pub last_line_time: Option<f64>,
    pub named_paths_name: String,
    pub named_file_name: String,
    pub run_index: String,
    pub run_dir: String,
    pub run_dir_name: String,
    pub run_reference: String,
    /// When the csvpath started. The next fields are parts of that.
    pub run_started_at: String,
    pub year: i16,
    pub month: i8,
    pub month_of_year: String,
    pub day: i8,
    pub day_of_week: String,
    pub hour: i8,
    pub hour_of_day: String,
    pub minute: i8,
    pub second: i8,
    #[serde(flatten)]
    pub modes: ModeSettings,
}

/// The modes of a csvpath, as its comments spell them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[expect(missing_docs, reason = "each is the mode of its name")]
pub struct ModeSettings {
    pub unmatched_mode: Option<String>,
    pub validation_mode: Option<String>,
    pub source_mode: Option<String>,
    pub print_mode: Option<String>,
    pub run_mode: Option<String>,
    pub logic_mode: Option<String>,
    pub explain_mode: Option<String>,
    pub return_mode: Option<String>,
}
