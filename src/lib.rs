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
//! | run as the command does, from plain data | [`RunSpec`] |
//! | share threads and memory among runs | [`Engine`] and [`RunContext`] |
//! | check folders and many files | [`run_all`] |
//! | write lines and [reports](report) to files | [`Job`] |
//! | take lines one at a time | [`Walk`] |
//! | keep named files, groups of rules and an archive of runs | [`project`] |
//! | draft rules for a file | [`sample()`] and [`infer()`] |

// The command uses the library by its public name, as any other program would.
extern crate self as shardpath;

mod cli;

pub use cli::{ClusterCommand, main};
pub use shardpath_compiler::Language;
pub use shardpath_compiler::csv_schema::{DiskOptions, SchemaOptions};
pub use shardpath_compiler::csvpath::group::{Agreement, GroupOptions, Resolver};
pub use shardpath_compiler::csvpath::reference;
pub use shardpath_compiler::csvpath::syntax::OnError;
pub use shardpath_compiler::diagnostic::SourceFile;
pub use shardpath_engine::walk::{Event, Line, Notice, WalkStatus};
pub use shardpath_engine::{CompileOptions, Error, ErrorKind, Rules, RulesError};
pub use shardpath_engine::{Content, FilePart, Finding, Kind, Limit, Output, OutputEvent, Piece, Step, Verdict};
pub use shardpath_engine::{Engine, EngineOptions, Progress, RunContext, RunOptions, Totals, frame, ranges, run};
pub use shardpath_engine::{FileResolver, LineFormats, LookupTables, OutputFormat, Tolerated};
pub use shardpath_host::LocalHost;
pub use shardpath_platform::{ALLOCATOR, Allocator};
pub use shardpath_runner::{ArchivedRun, PreparedRun, Refusal, RunReport, Settings, run_tests, settings};
pub use shardpath_runner::{FileRun, LineTarget, LineTargets, ProjectRun, ReportFiles, RunSpec, RunTarget};
pub use shardpath_scalar::notation::{Conventions, DateOrder, DecimalMark};
pub use shardpath_scalar::tolerance::Tolerance;
pub use shardpath_tools::{Choice, Inferred, Review, Sample, TestOutcome, bench, check, explain, infer_with};
pub use shardpath_vm::{Host, Value};

/// ```
/// use shardpath::input::DataSet;
/// use shardpath::{CompileOptions, Language, Rules, RunOptions};
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("monday.csv"), "item,qty\nnut,4\n")?;
/// std::fs::write(folder.path().join("tuesday.csv"), "item,qty\ncam,many\n")?;
///
/// let rules = Rules::compile("stock.csvpath", "$[1*][ int(#qty) ]", Language::CsvPath, &CompileOptions::default())?;
/// let data = DataSet::find(&[folder.path().join("*.csv")], None);
/// let totals = shardpath::run_all(&rules, data, &RunOptions::default(), &[])?;
/// assert_eq!((totals.valid, totals.invalid), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use shardpath_engine::run_all;

/// ```
/// use shardpath::input::{Data, DataSet};
/// use shardpath::report::{LinePaths, ReportPaths, Reports};
/// use shardpath::{CompileOptions, Job, Language, Rules, RunOptions};
///
/// let rules = Rules::compile("stock.csvpath", "$[1*][ int(#qty) ]", Language::CsvPath, &CompileOptions::default())?;
/// let data = DataSet::from(vec![Data::Bytes { name: "stock.csv".into(), bytes: b"item,qty\ncam,many\n".to_vec() }]);
/// let folder = tempfile::tempdir()?;
/// let errors = folder.path().join("errors.csv");
/// let paths = ReportPaths { errors: Some(errors.clone()), html: Some(folder.path().join("stock.html")), junit: None };
///
/// let job = Job::new(&rules, &data, LinePaths::default(), &Vec::from_iter(paths.iter()))?;
/// let reports = Reports::create(&paths, &rules, &[])?;
/// job.run(data, &RunOptions::default(), &[&reports])?;
/// assert!(!errors.exists());
///
/// job.commit(reports.finish()?)?;
/// assert!(std::fs::read_to_string(errors)?.contains("is not a whole number"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use shardpath_runner::Job;

/// ```
/// use shardpath::input::Data;
/// use shardpath::{CompileOptions, Event, Language, Rules, RunOptions, Walk};
///
/// let options = CompileOptions { collect: true, ..CompileOptions::default() };
/// let rules = Rules::compile("stock.csvpath", "$[1*][ gt(#qty, @least) ]", Language::CsvPath, &options)?;
/// let data = Data::Bytes { name: "stock.csv".into(), bytes: b"item,qty\nnut,4\ncam,3\npin,9\n".to_vec() };
/// let options = RunOptions { variables: vec![("least".into(), 0i64.into())], ..RunOptions::default() };
///
/// let (mut walk, mut records) = (Walk::start(rules.into(), Some(data), options)?, Vec::new());
/// while let Event::Line(line) = walk.advance()? {
///     let cells: Vec<String> = line.cells().map(String::from).collect();
///     walk.state(|state| *state.variable_mut("least") = Some(cells[1].clone().into()));
///     records.push(cells.join(" "));
/// }
/// assert_eq!(records, ["nut 4", "pin 9"]);
/// # Ok::<(), shardpath::Error>(())
/// ```
pub use shardpath_runner::Walk;

/// ```
/// use shardpath::project::{Project, RunRequest};
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("stock.csv"), "item,qty\nnut,4\ncam,12\n")?;
/// let project = Project::init(folder.path())?;
/// project.files().add("stock", "stock.csv", None)?;
/// project.paths().add_texts("checks", &["~ id: low ~ $[1*][ lt(#qty, 10) ]"], &Default::default())?;
///
/// let job = project.prepare(RunRequest::new("checks", "stock"))?;
/// assert!(job.run(&job.inputs()[0], &[])?.passed());
///
/// let low = project.archive().run("checks")?.result("low")?;
/// assert_eq!(low.lines()?.collect::<Result<Vec<_>, _>>()?, [["nut", "4"]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use shardpath_project as project;

/// ```
/// use shardpath::{Choice, RunOptions, input::Data};
///
/// let data = Data::Bytes { name: "stock.csv".into(), bytes: b"item,qty\n\"nut\nM4\",4\ncam,12\n".to_vec() };
/// let sample = shardpath::sample(data, 1, Choice::First, &RunOptions::default())?;
/// assert_eq!(sample.records, ["item,qty", "\"nut\nM4\",4"]);
/// # Ok::<(), shardpath::Error>(())
/// ```
pub use shardpath_tools::sample;

/// ```
/// use shardpath::{Language, RunOptions, input::Data};
///
/// let data = Data::Bytes { name: "stock.csv".into(), bytes: b"item,qty\nnut,4\ncam,\n".to_vec() };
/// let inferred = shardpath::infer(data, Language::CsvPath, &RunOptions::default())?;
/// assert!(inferred.rules.contains("string.notnone(#item)") && inferred.rules.contains("integer(#qty)"));
/// # Ok::<(), shardpath::Error>(())
/// ```
pub use shardpath_tools::infer;

/// Where data comes from, and how it is read.
pub mod input {
    pub use shardpath_engine::input::{Data, DataSet, Format, ReadOptions};
    pub use shardpath_storage::InputError;
}

/// The outputs that a run can stream to: collected lines, the files that rules make, the reports and the terminal.
pub mod report {
    pub use shardpath_report::{
        Aliases, Collected, Files, OutputFile, ReportPaths, Reports, Terminal, TerminalOptions,
    };
    pub use shardpath_report::{ErrorList, HtmlReport, JsonReport, JunitReport, ListFormat, VerdictList};
    pub use shardpath_runner::LinePaths;
}
