//! The steps of a run on a cluster. Each is one call of the library, with bytes for what passes between them.

use std::io::{self, BufReader, BufWriter, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use shardpath::ranges::{Block, Journal, Part, RandomAccess, RangedFile, Store, Unsplit, decode, encode, replay};
use shardpath::report::{Collected, JsonReport, Terminal};
use shardpath::{Error, LocalHost, Output, OutputEvent, PreparedRun, RunContext, RunOptions, Verdict};
use shardpath_engine::Compiled;
use shardpath_report::VerdictList;

use crate::caller::{Caller, Task};
use crate::data::data;
use crate::faults::exception;
use crate::rules::Rules;
use crate::streams::{CHUNK, FileObject};

/// For each program, whether what a task wrote for it counts.
type Counts = Vec<bool>;

type Merged = (Vec<u8>, Vec<Option<Counts>>, Vec<u8>);

/// A path, or a size and a function that gives the bytes from one offset to another.
#[derive(FromPyObject)]
enum Bytes {
    Local(PathBuf),
    Remote(u64, Py<PyAny>),
}

struct Fetch(Arc<Py<PyAny>>, Caller);

impl RandomAccess for Fetch {
    fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let fetch = self.0.clone();
        let bytes: PyBackedBytes =
            self.1.ask(move |py| Ok(fetch.call1(py, (range.start, range.end))?.extract(py)?))?;
        Ok(bytes.to_vec())
    }
}

/// Where a task writes: its `journal`, and its `lines`, which are a pair of files or None for each program.
struct Sinks {
    journal: Journal<BufWriter<FileObject>>,
    lines: Collected<BufWriter<FileObject>>,
}

impl Sinks {
    fn of(sinks: &Bound<PyAny>, caller: &Caller) -> PyResult<Self> {
        let writer = |file: Bound<PyAny>| BufWriter::with_capacity(CHUNK, FileObject::new(&file, caller));
        let lines: Vec<[Option<Bound<PyAny>>; 2]> = sinks.getattr("lines")?.extract()?;
        let lines = lines.into_iter().map(|pair| pair.map(|file| file.map(writer))).collect();
        Ok(Self { journal: Journal::new(writer(sinks.getattr("journal")?)), lines: Collected::new(lines) })
    }

    fn fill<T>(self, work: impl FnOnce(&[&dyn Output]) -> Result<T, Error>) -> Result<T, Error> {
        let result = work(&[&self.journal, &self.lines]);
        let lines = self.lines.into_writers().into_iter().flatten().flatten();
        lines.chain([self.journal.into_writer()]).try_for_each(|mut writer| writer.flush())?;
        result
    }
}

/// A file, with the rules that are to run on its ranges.
#[pyclass(frozen, module = "shardpath._native")]
pub(crate) struct Ranges {
    rules: Py<Rules>,
    name: String,
    bytes: Bytes,
}

impl Ranges {
    /// Opens the file, and does a step. Gives None if the file must run in one piece.
    fn step<T: Send + 'static>(
        &self,
        py: Python,
        task: Task,
        work: impl FnOnce(&RangedFile) -> Result<T, Unsplit> + Send + 'static,
    ) -> PyResult<Option<T>> {
        let (rules, options) = for_task(self.rules.get(), &task, NonZeroUsize::MIN);
        let store = match &self.bytes {
            Bytes::Local(path) => Store::local(&self.name, path).map_err(exception)?,
            Bytes::Remote(size, fetch) => {
                Store::remote(&self.name, *size, Arc::new(Fetch(Arc::new(fetch.clone_ref(py)), task.caller.clone())))
            }
        };
        task.run(py, move || match RangedFile::open(&rules, store, &options).and_then(|file| work(&file)) {
            Ok(result) => Ok(Some(result)),
            Err(Unsplit::Unreadable(error)) => Err(error),
            Err(_) => Ok(None),
        })
    }

    /// A step after one that has found that the file can be split.
    fn further_step<T: Send + 'static>(
        &self,
        py: Python,
        task: Task,
        work: impl FnOnce(&RangedFile) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let differs = || exception(Error::Usage(format!("{} is not the same file on every worker", self.name)));
        self.step(py, task, |file| Ok(work(file)?))?.ok_or_else(differs)
    }
}

#[pymethods]
impl Ranges {
    #[new]
    fn new(rules: Py<Rules>, name: String, bytes: Bytes) -> Self {
        Self { rules, name, bytes }
    }

    fn cuts(&self, py: Python, size: NonZeroU64) -> PyResult<Option<Vec<(u64, u64)>>> {
        self.step(py, Task::new(), move |file| {
            Ok(file.cuts(size)?.into_iter().map(|cut| (cut.start, cut.end)).collect())
        })
    }

    fn survey(&self, py: Python, start: u64, end: u64) -> PyResult<Vec<u8>> {
        self.further_step(py, Task::new(), move |file| Ok(encode(&file.survey(start..end)?)))
    }

    fn place(&self, py: Python, surveys: Vec<PyBackedBytes>) -> PyResult<Option<Vec<Vec<u8>>>> {
        self.step(py, Task::new(), move |file| {
            let surveys = surveys.iter().map(|survey| decode(survey)).collect::<Result<Vec<_>, _>>()?;
            Ok(file.place(surveys)?.iter().map(encode).collect())
        })
    }

    fn run_ahead(&self, py: Python, block: PyBackedBytes, sinks: &Bound<PyAny>) -> PyResult<Vec<u8>> {
        let task = Task::new();
        let sinks = Sinks::of(sinks, &task.caller)?;
        self.further_step(py, task, move |file| {
            Ok(encode(&sinks.fill(|outputs| file.run_ahead(&decode(&block)?, outputs))?))
        })
    }

    /// Gives the verdicts and, for each block, which programs' results count. That is None for a block that had to be
    /// run here, into what `open_sinks` gave for its number. Last comes the journal of what only the whole file shows.
    fn merge(&self, py: Python, parts: Vec<(PyBackedBytes, PyBackedBytes)>, open_sinks: Py<PyAny>) -> PyResult<Merged> {
        let task = Task::new();
        let (caller, open_sinks) = (task.caller.clone(), Arc::new(open_sinks));
        self.further_step(py, task, move |file| {
            let (mut merging, mut counted) = (file.merging(), Vec::new());
            for (number, (block, part)) in parts.iter().enumerate() {
                let (block, part): (Block, Option<Part>) = (decode(block)?, decode(part)?);
                let counts = merging.merge(&block, part.as_ref());
                if counts.is_none() {
                    let (open, own) = (open_sinks.clone(), caller.clone());
                    let sinks = caller.ask(move |py| Sinks::of(&open.bind(py).call1((number,))?, &own))?;
                    sinks.fill(|outputs| merging.run(&block, outputs))?;
                }
                counted.push(counts);
            }
            let journal = Journal::new(Vec::new());
            Ok((encode(&merging.finish(&[&journal])?), counted, journal.into_writer()))
        })
    }
}

/// A task has so many `threads`, unless the options say otherwise.
fn for_task(rules: &Rules, task: &Task, threads: NonZeroUsize) -> (Arc<shardpath::Rules>, RunContext) {
    let threads = rules.options.threads.or(Some(threads));
    (rules.compiled.clone(), task.context(&RunOptions { threads, ..rules.options.clone() }))
}

/// Runs a file in one piece, and gives the verdicts. `folder` is the one that relative paths start from.
#[pyfunction]
pub(crate) fn run_whole(
    py: Python,
    rules: &Rules,
    given: &Bound<PyAny>,
    name: String,
    sinks: &Bound<PyAny>,
    folder: PathBuf,
    threads: NonZeroUsize,
) -> PyResult<Vec<u8>> {
    let task = Task::new();
    let (data, sinks) = (data(given, name, &task.caller)?.map_err(exception)?, Sinks::of(sinks, &task.caller)?);
    let (rules, options) = for_task(rules, &task, threads);
    let options = options.on(LocalHost::of_process().in_folder(&folder));
    task.run(py, move || {
        let (run, verdicts) = (PreparedRun::of_rules(rules, Some(data), options), VerdictList::default());
        sinks.fill(|outputs| run.execute(&[outputs, &[&verdicts]].concat()))?;
        Ok(encode(&verdicts.take()))
    })
}

/// The results of one file.
#[derive(FromPyObject)]
pub(crate) struct Outcome {
    name: String,
    verdicts: Verdicts,
    /// Functions that each open a journal, with the programs for which it counts.
    journals: Vec<(Py<PyAny>, Counts)>,
}

#[derive(FromPyObject)]
enum Verdicts {
    Given(PyBackedBytes),
    Refusal(String),
}

/// What the command shows, and where that goes.
#[derive(FromPyObject)]
pub(crate) struct Screen<'py> {
    printouts: Bound<'py, PyAny>,
    messages: Bound<'py, PyAny>,
    most_shown: u64,
    guards_printouts: bool,
    report_name: Option<String>,
}

/// Writes the files' results, in order, as one report and as the command shows them. Gives whether all passed.
#[pyfunction]
pub(crate) fn publish(
    py: Python,
    rules: &Rules,
    outcomes: Vec<Outcome>,
    report: Option<Bound<PyAny>>,
    screen: Option<Screen>,
) -> PyResult<bool> {
    let (task, options, rules) = (Task::new(), rules.options.clone(), rules.compiled.clone());
    let caller = task.caller.clone();
    let report = report.map(|file| BufWriter::with_capacity(CHUNK, FileObject::new(&file, &caller)));
    let terminal = screen.map(|Screen { printouts, messages, most_shown, guards_printouts, report_name }| {
        let [printouts, messages] = [printouts, messages].map(|file| Box::new(FileObject::new(&file, &caller)));
        (Terminal::new(rules.units().len(), printouts, guards_printouts, messages, most_shown), report_name)
    });
    task.run(py, move || {
        // What was stored or sent has lost its secrets, so the report must know them.
        let rules = Arc::unwrap_or_clone(rules).bind(options)?;
        let report = report.map(|file| JsonReport::new(&rules, file)).transpose()?;
        let shown = terminal.iter().map(|(terminal, _)| terminal as _);
        let outputs: Vec<&dyn Output> = report.iter().map(|report| report as _).chain(shown).collect();
        let mut all_passed = true;
        for outcome in outcomes {
            all_passed &= outcome.tell(&outputs, &caller)?;
        }
        report.map(|report| report.finish()?.flush()).transpose()?;
        terminal.map(|(terminal, report_name)| terminal.finish(report_name.as_deref())).transpose()?;
        Ok(all_passed)
    })
}

impl Outcome {
    /// Gives whether the file passed.
    fn tell(self, outputs: &[&dyn Output], caller: &Caller) -> Result<bool, Error> {
        for (open, counts) in self.journals {
            let own = caller.clone();
            let journal = caller.ask(move |py| Ok(FileObject::new(&open.bind(py).call0()?, &own)))?;
            replay(BufReader::new(journal), &counts, outputs)?;
        }
        let verdicts: Vec<Verdict> = match self.verdicts {
            Verdicts::Given(bytes) => decode(&bytes)?,
            Verdicts::Refusal(reason) => {
                OutputEvent::Refusal { file: &self.name, reason: &reason }.send(outputs)?;
                return Ok(false);
            }
        };
        shardpath_engine::conclude(&verdicts, outputs)?;
        Ok(verdicts.iter().all(Verdict::passed))
    }
}
