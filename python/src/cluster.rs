//! The steps of a run on a cluster. Each is one call of the library, with bytes for what passes between them.

use std::io::{BufReader, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use shardpath::ranges::{Block, Journal, Part, RangeReader, RangedFile, Unsplit, decode, encode, replay};
use shardpath::report::{JsonReport, Reports, Terminal};
use shardpath::{Error, Output, OutputEvent, PreparedRun, Refusal, RunContext, RunOptions, Verdict};
use shardpath_engine::Compiled;
use shardpath_engine::input::{DataFile, DataSet};
use shardpath_report::{VerdictList, commit_all};

use crate::caller::{Caller, Task};
use crate::cluster_drafts::{DraftFolders, DraftValue, SMALL_JOURNAL, SharedDraft, TaskFiles};
use crate::cluster_files::SharedPaths;
use crate::data::data;
use crate::faults::exception;
use crate::fsspec::{DaskLocation, reached_if_given};
use crate::rules::Rules;
use crate::streams::FileObject;

/// For each program, whether what a task wrote for it counts.
type Counts = Vec<bool>;

/// What stands for a block: the results of its own task, for these programs, or those of a run in its place.
#[derive(IntoPyObject)]
enum MergedBlock {
    Counted(Counts),
    Redone(TaskFiles),
}

/// The verdicts, the blocks, and the journal of what only the whole file shows.
type MergedFile = (Vec<u8>, Vec<MergedBlock>, Vec<u8>);

/// A file, with the rules that are to run on its ranges.
#[pyclass(frozen, module = "shardpath._native")]
pub(crate) struct Ranges {
    rules: Py<Rules>,
    name: String,
    /// A [`DaskLocation`].
    file: Py<PyAny>,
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
        let (name, file) = (self.name.clone(), self.file.extract::<DaskLocation>(py)?.reached_by(&task.caller)?);
        task.run(py, move || {
            match RangedFile::open(&rules, RangeReader::open(&name, file)?, &options).and_then(|file| work(&file)) {
                Ok(result) => Ok(Some(result)),
                Err(Unsplit::Unreadable(error)) => Err(error),
                Err(_) => Ok(None),
            }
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
    fn new(rules: Py<Rules>, name: String, file: Py<PyAny>) -> Self {
        Self { rules, name, file }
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

    fn run_ahead(&self, py: Python, block: PyBackedBytes, job: &Bound<PyAny>) -> PyResult<(Vec<u8>, TaskFiles)> {
        let (task, programs) = (Task::new(), self.rules.get().compiled.units().len());
        let drafts = DraftFolders::of(job, &task.caller)?;
        self.further_step(py, task, move |file| {
            let block = decode(&block)?;
            let (part, written) = drafts.fill(programs, |outputs| file.run_ahead(&block, outputs))?;
            Ok((encode(&part?), written))
        })
    }

    fn merge(
        &self,
        py: Python,
        parts: Vec<(PyBackedBytes, PyBackedBytes)>,
        job: &Bound<PyAny>,
    ) -> PyResult<MergedFile> {
        let (task, programs) = (Task::new(), self.rules.get().compiled.units().len());
        let drafts = DraftFolders::of(job, &task.caller)?;
        self.further_step(py, task, move |file| {
            let (mut merging, mut blocks) = (file.merging(), Vec::new());
            for (block, part) in &parts {
                let (block, part): (Block, Option<Part>) = (decode(block)?, decode(part)?);
                blocks.push(match merging.merge(&block, part.as_ref()) {
                    Some(counts) => MergedBlock::Counted(counts),
                    None => {
                        let (ran, written) = drafts.fill(programs, |outputs| merging.run(&block, outputs))?;
                        ran.map(|()| MergedBlock::Redone(written))?
                    }
                });
            }
            let journal = Journal::new(Vec::new());
            Ok((encode(&merging.finish(&[&journal])?), blocks, journal.into_writer()))
        })
    }
}

/// A task has so many `threads`, unless the options say otherwise.
pub(crate) fn for_task(rules: &Rules, task: &Task, threads: NonZeroUsize) -> (Arc<shardpath::Rules>, RunContext) {
    let threads = rules.options.threads.or(Some(threads));
    let mut context = task.context(&RunOptions { threads, ..rules.options.clone() });
    (context.host, context.lookups) = (rules.cluster.host(), Some(rules.cluster.lookups.clone()));
    (rules.compiled.clone(), context)
}

/// Reads the files that the rules look into, unless this worker has.
#[pyfunction]
pub(crate) fn load_lookups(py: Python, rules: &Rules, threads: NonZeroUsize) -> PyResult<()> {
    let (task, tables) = (Task::new(), rules.cluster.lookups.clone());
    let (rules, context) = for_task(rules, &task, threads);
    task.run(py, move || tables.load(&rules, &context))
}

/// Runs a file in one piece. Gives the verdicts or else the exception, with what has been written in either case.
#[pyfunction]
pub(crate) fn run_whole<'py>(
    py: Python<'py>,
    rules: &Rules,
    given: &Bound<PyAny>,
    name: String,
    relative: PathBuf,
    job: &Bound<PyAny>,
    threads: NonZeroUsize,
) -> PyResult<(Bound<'py, PyAny>, TaskFiles)> {
    let task = Task::new();
    let (data, drafts) = (data(given, name, &task.caller)?.map_err(exception)?, DraftFolders::of(job, &task.caller)?);
    let (rules, options) = for_task(rules, &task, threads);
    let lines = SharedPaths::of(job)?.quarantine;
    // The lines of one among many files go into a folder.
    let is_many = rules.units()[0].quarantines && job.getattr("has_many_files")?.extract()?;
    let data = DataSet::of(vec![DataFile { data: Ok(data), relative }], is_many);
    let (verdicts, written) = task.run(py, move || {
        drafts.fill(rules.units().len(), |outputs| {
            let (mut run, verdicts) =
                (PreparedRun::of_rules(rules, None, options).with_lines(lines), VerdictList::default());
            *run.data_mut().expect("it is a run on files") = data;
            match run.execute(&[outputs, &[&verdicts]].concat())?.refusals.pop() {
                Some(Refusal { file, reason }) => Err(Error::refusal(&file, reason)),
                None => Ok(encode(&verdicts.take())),
            }
        })
    })?;
    let verdicts = verdicts.map_or_else(|error| exception(error).into_bound_py_any(py), |it| it.into_bound_py_any(py));
    Ok((verdicts?, written))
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

/// How the command shows a run.
#[derive(FromPyObject)]
pub(crate) struct Screen {
    most_shown: u64,
    guards_printouts: bool,
    report_name: Option<String>,
}

/// Writes the files' results, in order, as the reports and as the command shows them. Gives whether all passed, and the
/// drafts of the report, the printouts and the messages. The command has a report only if it has a folder for it.
#[pyfunction]
pub(crate) fn publish(
    py: Python,
    rules: &Rules,
    outcomes: Vec<Outcome>,
    job: &Bound<PyAny>,
    report_folder: Option<DaskLocation>,
    screen: Option<Screen>,
) -> PyResult<(bool, DraftValue, DraftValue, DraftValue)> {
    let (task, paths, columns) = (Task::new(), SharedPaths::of(job)?.reports, rules.cluster.shown_columns.clone());
    let (rules, options) = for_task(rules, &task, NonZeroUsize::MIN);
    let caller = task.caller.clone();
    let document = SharedDraft::new(reached_if_given(&report_folder, &caller)?.as_ref(), 0);
    let printouts = SharedDraft::new(DraftFolders::of(job, &caller)?.journals.as_ref(), SMALL_JOURNAL);
    let messages = SharedDraft::new(None, 0);
    let report = (report_folder.is_some() || screen.is_none()).then(|| document.writer());
    let terminal = screen.map(|Screen { most_shown, guards_printouts, report_name }| {
        let [printouts, messages] = [&printouts, &messages].map(|draft| Box::new(draft.clone()));
        (Terminal::new(rules.units().len(), printouts, guards_printouts, messages, most_shown), report_name)
    });
    task.run(py, move || {
        // What was stored or sent has lost its secrets, so the report must know them.
        let rules = Arc::unwrap_or_clone(rules).bind(options)?;
        let report = report.map(|file| JsonReport::new(&rules, file)).transpose()?;
        let others = Reports::create(&paths, &rules, &[])?.with_columns(columns);
        let shown = terminal.iter().map(|(terminal, _)| terminal as _).chain([&others as _]);
        let outputs: Vec<&dyn Output> = report.iter().map(|report| report as _).chain(shown).collect();
        let mut all_passed = true;
        for outcome in outcomes {
            all_passed &= outcome.tell(&outputs, &caller)?;
        }
        report.map(|report| report.finish()?.flush()).transpose()?;
        commit_all(others.finish()?)?;
        terminal.map(|(terminal, report_name)| terminal.finish(report_name.as_deref())).transpose()?;
        Ok((all_passed, document.close()?, printouts.close()?, messages.close()?))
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
