//! Validates and cleans tabular files of many gigabytes.
//!
//! Compile [`Rules`] once, then [`run`] them on any number of files. A run gives a [`Verdict`] for each csvpath, and
//! streams errors, printouts and collected lines to its [`Output`]s, in line order and in bounded memory.
//!
//! ```
//! use shardpath::input::Data;
//! use shardpath::{CompileOptions, Language, Rules, RunOptions};
//!
//! let source = "$[1*][ sum(#qty) gt(#qty, 10) -> fail() ]";
//! let rules = Rules::compile("stock.csvpath", source, Language::CsvPath, &CompileOptions::default())?;
//! let data = Data::Bytes { name: "stock.csv".into(), bytes: b"item,qty\nnut,4\ncam,12\n".to_vec() };
//! let verdicts = shardpath::run(&rules, Some(data), &RunOptions::default(), &[])?;
//!
//! assert!(!verdicts[0].valid);
//! assert_eq!(verdicts[0].variables, [("sum".to_owned(), 16.0.into())]);
//! # Ok::<(), shardpath::Error>(())
//! ```
//!
//! | to | start at |
//! | --- | --- |
//! | check folders and many files | [`run_all`] |
//! | write lines and [reports](report) to files | [`Job`] |
//! | take lines one at a time | [`Walk`] |
//! | keep named files, groups of rules and an archive of runs | [`project`] |
//! | draft rules for a file | [`sample()`] and [`infer()`] |

// The command uses the library by its public name, as any other program would.
extern crate self as shardpath;

pub mod bench;
mod check;
pub mod cli;
mod error;
mod explain;
pub mod frame;
pub mod index;
mod infer;
pub mod input;
mod job;
mod lines;
pub mod output;
mod places;
pub mod platform;
pub mod project;
pub mod report;
mod rules;
mod run;
mod sample;
mod snippet;
pub mod source;
pub mod split;
mod title;

pub use check::{Review, check};
pub use error::Error;
pub use explain::explain;
pub use infer::{Inferred, infer, infer_with};
pub use job::Job;
pub use rules::{CompileOptions, Rules, RulesError, outline};
pub use run::ranges;
pub use run::{Content, FilePart, Limit, Progress, Totals, run_all};
pub use run::{Event, Line, Notice, Walk, WalkStatus};
pub use run::{Finding, Kind, Meter, Output, Piece, Readings, RunOptions, Stage, Step, Verdict, run};
pub use sample::{Choice, Sample, sample};
pub use shardpath_compiler::csv_sanity::RECORD_NUMBER;
pub use shardpath_compiler::csv_schema::{DiskOptions, SchemaOptions};
pub use shardpath_compiler::csvpath::group::{Agreement, Chosen, GroupOptions, GroupText, Outline, Resolver};
pub use shardpath_compiler::csvpath::reference;
pub use shardpath_compiler::csvpath::syntax::{Modes, OnError, Transfer};
pub use shardpath_compiler::{Language, Unit};
pub use shardpath_scalar::notation::{Conventions, DateOrder, DecimalMark};
pub use shardpath_vm::Value;
