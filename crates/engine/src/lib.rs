//! Runs compiled rules on inputs: one through the shards, many on one pool, by byte ranges, or a line at a time.
//!
//! It knows what no rule means, and writes no output: results stream to an [`Output`].

mod engine;
mod error;
pub mod frame;
pub mod input;
mod lines;
pub mod places;
mod progress;
mod rules;
mod run;
mod snippet;

pub use engine::{Engine, EngineOptions, STACK_SIZE, lock, unlock};
pub use error::{Error, ErrorKind};
pub use lines::{FIRST_RECORDS, Spelling};
pub use progress::Progress;
pub use rules::{
    CompileOptions, Compiled, FileResolver, MAX_NESTING, Rules, RulesError, decode, language_of, outline, render,
};
pub use run::{Content, FilePart, Limit, LineFormats, LookupTables, Tolerated, Totals, run_all};
pub use run::{
    Finding, Kind, Meter, Output, OutputEvent, Piece, Readings, RunContext, RunOptions, Stage, Step, Verdict, conclude,
    run,
};
pub use run::{RecordScan, ShardRecords, looks_like_totals, ranges, walk};
pub use shardpath_formats::OutputFormat;
