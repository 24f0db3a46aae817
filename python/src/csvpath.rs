//! The runs of `CsvPath`: whole ones on all cores, and walks.

use std::io;
use std::sync::{Arc, Mutex};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use shardpath::{
    Error, Event, Kind, Notice, Output, OutputEvent, Piece, PreparedRun, RunOptions, Step, Value, Verdict, WalkStatus,
};
use shardpath_csv::Dialect;
use shardpath_engine::{Compiled, lock};
use shardpath_vm::State;

use crate::caller::{Caller, PATIENCE, Task};
use crate::faults::exception;
use crate::lines::add_rows;
use crate::rules::Rules;
use crate::values::{from_python, to_python};

type Counts = (bool, u64, u64, bool);
type Fields = Vec<(String, String)>;
/// The counts, whether an error ended the run, the headers, the metadata and the variables.
type Summary<'py> = (Counts, bool, Option<Vec<String>>, Fields, Bound<'py, PyDict>);

/// How a run stands that has no verdict.
const UNFINISHED: Counts = (false, 0, 0, false);

fn counts(WalkStatus { valid, scan_count, match_count, stopped }: WalkStatus) -> Counts {
    (valid, scan_count, match_count, stopped)
}

fn notice<'py>(py: Python<'py>, notice: &Notice) -> PyResult<Bound<'py, PyAny>> {
    let Notice { kind, line, text_line, code, source, header, text, reported, shown } = notice;
    let kind = match kind {
        Kind::Error => "error",
        Kind::Warning => "warning",
        Kind::Printout => "printout",
    };
    (kind, line, text_line, code, source, header, text, reported, shown).into_bound_py_any(py)
}

fn dict<'py, 'v>(
    py: Python<'py>,
    variables: impl Iterator<Item = (&'v str, &'v Value<'static>)>,
) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    variables.into_iter().try_for_each(|(name, value)| dict.set_item(name, to_python(py, value)?))?;
    Ok(dict)
}

fn summary<'py>(py: Python<'py>, verdict: &Verdict) -> PyResult<Summary<'py>> {
    let counts = (verdict.valid, verdict.scan_count, verdict.match_count, verdict.stopped());
    let variables = dict(py, verdict.variables.iter().map(|(name, value)| (name.as_str(), value)))?;
    Ok((counts, verdict.raised, verdict.ran.then(|| verdict.headers.clone()), verdict.metadata.clone(), variables))
}

fn with_variables(options: RunOptions, variables: &Bound<PyDict>) -> PyResult<RunOptions> {
    let variables = variables.copy()?.into_iter().map(|(name, value)| Ok((name.extract()?, from_python(&value)?)));
    Ok(RunOptions { variables: variables.collect::<PyResult<_>>()?, ..options })
}

/// Calls a function with each finding, and adds the collected and the unmatched lines to two lists.
struct Listener {
    caller: Caller,
    tell: Arc<Py<PyAny>>,
    lines: Arc<[Py<PyList>; 2]>,
    verdict: Mutex<Option<Verdict>>,
}

impl Output for Listener {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let (notices, tell): (Vec<Notice>, _) = (piece.findings.iter().map(Notice::from).collect(), self.tell.clone());
        let tell_all = move |py: Python| notices.iter().try_for_each(|it| tell.call1(py, (notice(py, it)?,)).map(drop));
        Some(Box::new(|| self.caller.ask(tell_all)))
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Lines { collected, unmatched, .. } => {
                let (texts, lists) = ([collected, unmatched].map(<[u8]>::to_vec), self.lines.clone());
                // `Rules::of_csvpath` has lines written in this dialect, whatever the input's.
                let Dialect { delimiter, quote } = Dialect::default();
                self.caller.ask(move |py| {
                    let mut pairs = lists.iter().zip(&texts);
                    pairs.try_for_each(|(list, text)| add_rows(list.bind(py), text, delimiter, quote, true).map(drop))
                })
            }
            OutputEvent::Verdict { verdict, .. } => {
                *lock(&self.verdict) = Some(verdict.clone());
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// Runs one csvpath to its end, from these variables on.
#[pyfunction]
pub(crate) fn run_csvpath<'py>(
    rules: &Rules,
    variables: &Bound<'py, PyDict>,
    tell: Py<PyAny>,
    lines: [Py<PyList>; 2],
) -> PyResult<Summary<'py>> {
    let task = Task::new();
    let (options, rules) = (task.context(&with_variables(rules.options.clone(), variables)?), rules.compiled.clone());
    let listener =
        Listener { caller: task.caller.clone(), tell: tell.into(), lines: lines.into(), verdict: Mutex::default() };
    let verdict = task.run(variables.py(), move || {
        PreparedRun::of_rules(rules, None, options).execute(&[&listener])?;
        Ok(lock(&listener.verdict).take().expect("a run that ends well has concluded"))
    })?;
    summary(variables.py(), &verdict)
}

/// The headers of the file that a csvpath names.
#[pyfunction]
pub(crate) fn headers(py: Python, rules: &Rules) -> PyResult<Vec<String>> {
    let task = Task::new();
    let options =
        task.context(&RunOptions { headers_only: true, allow_missing_headers: true, ..rules.options.clone() });
    let rules = rules.compiled.clone();
    task.run(py, move || Ok(shardpath::run(&rules, None, &options, &[])?.remove(0).headers))
}

/// An iterator of lines, as lists, and of findings, as tuples.
#[pyclass(module = "shardpath._native")]
pub(crate) struct Walk {
    /// None once it is closed.
    walk: Option<shardpath::Walk>,
    rules: Arc<shardpath::Rules>,
    unmatched: Option<Py<PyList>>,
    verdict: Option<Verdict>,
}

impl Walk {
    /// Lends the state, which may have to catch up with the caller first. There is none around the first and the last event.
    fn state<T>(&mut self, py: Python, work: impl FnOnce(&mut State) -> T) -> Option<T> {
        let walk = self.walk.as_mut()?;
        if walk.is_ahead() {
            py.detach(|| walk.state(|_| ()));
        }
        walk.state(work)
    }
}

#[pymethods]
impl Walk {
    /// `unmatched` gets the lines that the csvpath keeps as such.
    #[new]
    fn new(rules: &Rules, variables: &Bound<PyDict>, unmatched: Option<Py<PyList>>) -> PyResult<Self> {
        let (options, rules) = (with_variables(rules.options.clone(), variables)?, rules.compiled.clone());
        let walk = shardpath::Walk::start(rules.clone(), None, options).map_err(exception)?;
        Ok(Self { walk: Some(walk), rules, unmatched, verdict: None })
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let walk = self.walk.as_mut().ok_or_else(|| exception(Error::Cancelled))?;
        loop {
            while !walk.is_ready() {
                py.detach(|| walk.wait(PATIENCE));
                py.check_signals()?;
            }
            match walk.advance().map_err(exception)? {
                Event::Line(line) => return Ok(Some(PyList::new(py, line.cells())?.into_any())),
                Event::Notice(found) => return notice(py, found).map(Some),
                Event::Unmatched(line) => {
                    self.unmatched.iter().try_for_each(|all| all.bind(py).append(PyList::new(py, line.cells())?))?;
                }
                Event::End(verdict) => {
                    self.verdict = Some(verdict.clone());
                    return Ok(None);
                }
            }
        }
    }

    /// Ends the walk where it is.
    fn close<'py>(&mut self, py: Python<'py>) -> PyResult<Summary<'py>> {
        let summary = match self.verdict.take() {
            Some(verdict) => summary(py, &verdict),
            None => {
                let variables = self.state(py, |state| dict(py, state.variables())).transpose()?;
                let variables = variables.unwrap_or_else(|| PyDict::new(py));
                Ok((self.status(), false, self.headers(), self.metadata(py), variables))
            }
        };
        self.walk = None;
        summary
    }

    fn status(&self) -> Counts {
        self.walk.as_ref().and_then(|walk| walk.status()).map_or(UNFINISHED, counts)
    }

    fn headers(&self) -> Option<Vec<String>> {
        self.walk.as_ref()?.headers().map(<[String]>::to_vec)
    }

    /// The fields that the run has added.
    fn metadata(&mut self, py: Python) -> Fields {
        let rules = self.rules.clone();
        let program = &rules.units()[0].program;
        program.metadata.and_then(|_| self.state(py, |state| state.metadata(program))).unwrap_or_default()
    }

    fn names(&mut self, py: Python) -> Vec<String> {
        self.state(py, |state| state.variables().map(|(name, _)| name.to_owned()).collect()).unwrap_or_default()
    }

    fn get<'py>(&mut self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let value = self.state(py, |state| state.variable(name).map(|value| to_python(py, value)));
        value.flatten().unwrap_or_else(|| Err(PyKeyError::new_err(name.to_owned())))
    }

    fn set(&mut self, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let new = from_python(value)?;
        self.state(value.py(), |state| *state.variable_mut(name) = Some(new));
        Ok(())
    }

    fn delete(&mut self, py: Python, name: &str) -> PyResult<()> {
        let old = self.state(py, |state| state.variable_mut(name).take());
        old.flatten().map(drop).ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }

    fn get_tracked<'py>(&mut self, name: &str, key: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, key) = (key.py(), from_python(key)?);
        let get = |state: &mut State| match state.variable(name)? {
            Value::Table(table) => Some(to_python(py, table.get(&key)?)),
            _ => None,
        };
        self.state(py, get).flatten().transpose()
    }

    fn set_tracked(&mut self, name: &str, key: &Bound<PyAny>, value: &Bound<PyAny>) -> PyResult<()> {
        let (py, key, value) = (key.py(), from_python(key)?, from_python(value)?);
        let set = self.state(py, |state| state.set_tracked(name, &key, &value)).transpose();
        set.map(drop).map_err(|fault| PyTypeError::new_err(format!("@{name}: {}", fault.message())))
    }
}
