//! What a caller chooses for a run.

use std::num::{NonZeroU64, NonZeroUsize};

use serde::{Deserialize, Serialize};
use shardpath_csv::split::DEFAULT_SHARD_SIZE;
use shardpath_scalar::date::DateTime;
use shardpath_vm::{BATCH_ROWS, Value};

use super::ranges::wire;
use crate::input::ReadOptions;

/// How a run reads its data and shares out the work. How it is shared out never changes a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct RunOptions {
    /// How the data is read. What the rules say of that comes first.
    pub read: ReadOptions,
    /// Whether the data may lack headers that the rules read.
    pub allow_missing_headers: bool,
    /// The number of workers, or None for its share of the [engine](crate::Engine). No more than 1,024 are started.
    pub threads: Option<NonZeroUsize>,
    /// The bytes that a worker takes at a time, or fewer where lines are very short. Shards hold whole records.
    pub shard_size: usize,
    /// The most bytes that the run may allocate, which takes our allocator. Without one, that of the
    /// [engine](crate::EngineOptions::memory_limit) holds.
    pub memory_limit: Option<usize>,
    /// The most lines that one instruction runs over.
    pub batch_rows: usize,
    /// Whether the run ends before the first line, with the headers and the errors about the whole file.
    pub headers_only: bool,
    /// Whether collected lines start with the header row, also where the rules do not collect it.
    pub header: bool,
    /// Whether the run [ends](super::Verdict::ended_early) with the first line that makes the data invalid.
    pub fail_fast: bool,
    /// The number of errors with which the run [ends](super::Verdict::ended_early).
    pub max_errors: Option<NonZeroU64>,
    /// The earlier delivery of the data, which the rules may ask about: a path or, in a project, a named file or a
    /// reference. An empty name says that there is none.
    pub previous: Option<String>,
    /// The time that the rules see, in place of that at which the run starts.
    #[serde(with = "moment")]
    pub now: Option<DateTime>,
    /// What makes randomness repeatable.
    pub seed: Option<u64>,
    /// The variables that each program starts with.
    #[serde(with = "wire::variables")]
    pub variables: Vec<(String, Value<'static>)>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            read: ReadOptions::default(),
            allow_missing_headers: false,
            threads: None,
            shard_size: DEFAULT_SHARD_SIZE,
            memory_limit: None,
            batch_rows: BATCH_ROWS,
            headers_only: false,
            header: false,
            fail_fast: false,
            max_errors: None,
            previous: None,
            now: None,
            seed: None,
            variables: Vec::new(),
        }
    }
}

/// A time as text, such as `2025-03-01 12:00:00+00:00`.
mod moment {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use shardpath_scalar::date::{self, Date, DateTime};
    use shardpath_vm::Value;

    pub(super) fn serialize<S: Serializer>(moment: &Option<DateTime>, out: S) -> Result<S::Ok, S::Error> {
        moment.map(|moment| Value::from(moment).to_string()).serialize(out)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<DateTime>, D::Error> {
        let read = |text: String| {
            date::guess(&text, Date::ZERO).ok_or_else(|| Error::custom(format!("{text:?} is not a time")))
        };
        Option::deserialize(input)?.map(read).transpose()
    }
}
