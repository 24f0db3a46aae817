//! `validate`, `collect` and `run_tests`.

use std::io::BufWriter;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use shardpath::report::{HtmlReport, JsonReport};
use shardpath::{Error, FileRun, LineTarget, LineTargets, ReportFiles, RunOptions, RunSpec, RunTarget};
use shardpath_engine::input::DataFile;

use crate::caller::Task;
use crate::data::{data, path_of};
use crate::faults::exception;
use crate::frames::held;
use crate::lines::{Kept, Streams, Stretch};
use crate::settings::{FormatName, Keywords};
use crate::streams::{CHUNK, FileObject, Spool};

/// Where one kind of lines goes. True keeps them for the report.
#[derive(FromPyObject)]
pub(crate) enum Sink<'py> {
    Kept(bool),
    Path(PathBuf),
    Stream(Bound<'py, PyAny>),
}

impl Sink<'_> {
    fn target(&self) -> Option<LineTarget> {
        match self {
            Self::Kept(false) => None,
            Self::Path(path) => Some(LineTarget::Path(path.clone())),
            Self::Kept(true) | Self::Stream(_) => Some(LineTarget::Caller),
        }
    }
}

type Ran = (Spool, Vec<u8>, Vec<Stretch>, Vec<String>);

/// Runs the rules on each of the data, which come with their names. The rules are a path and, unless that is to be read,
/// its contents. The sinks take the collected, the unmatched, the accepted and the rejected lines. Gives the report as
/// JSON and as HTML, the lines that were kept, and the notices.
#[pyfunction]
pub(crate) fn run(
    py: Python,
    rules: (PathBuf, Option<Vec<u8>>),
    settings: Keywords,
    given: Vec<(Bound<PyAny>, String)>,
    sinks: [Sink; 4],
    options: (bool, bool, Option<NonZeroU64>, FormatName),
) -> PyResult<Ran> {
    let ((rules, contents), (header, fail_fast, max_errors, FormatName(format))) = (rules, options);
    let [collected, unmatched, accepted, rejects] = sinks.each_ref().map(Sink::target);
    // Paths alone are searched as the command searches them: a folder or a pattern stands for its files.
    let paths: Option<Vec<PathBuf>> = given.iter().map(|(given, _)| path_of(given)).collect();
    let lines = LineTargets { collected, unmatched, accepted, rejects, format };
    let run =
        FileRun { rules, contents, data: paths.clone().unwrap_or_default(), lines, header, fail_fast, max_errors };
    let columns = settings.0.show_columns.clone();
    let spec = RunSpec { target: RunTarget::Files(run), settings: settings.0, reports: ReportFiles::default() };
    let task = Task::new();
    let context = task.context(&RunOptions::default());
    let mut run = Task::new().run(py, move || spec.prepare(context, drop))?;
    let (rules, set) = (run.rules(), run.data_mut().expect("it is a run on files"));
    let is_many = given.len() > 1;
    for (given, name) in given.into_iter().filter(|_| paths.is_none()) {
        let refused = |refusal| DataFile { data: Err(refusal), relative: PathBuf::new() };
        let data = data(&given, name, &task.caller)?;
        let data = if is_many { held(py, data)? } else { data };
        set.files.push(data.map_or_else(refused, DataFile::from));
    }
    let kept = Kept::new(rules.ids().len(), [0, 1].map(|output| matches!(sinks[output], Sink::Kept(true))));
    let writers = sinks.map(|sink| match sink {
        Sink::Stream(file) => Some(BufWriter::with_capacity(CHUNK, FileObject::new(&file, &task.caller))),
        _ => None,
    });
    let formats = writers.each_ref().map(|writer| writer.as_ref().and(format)).into();
    let streams_lines = writers[..2].iter().any(Option::is_some);
    if set.is_many() && writers.iter().any(Option::is_some) || streams_lines && rules.ids().len() > 1 {
        return Err(exception(Error::Usage(
            "the lines of several files or csvpaths need a folder, not a file object".into(),
        )));
    }
    task.run(py, move || {
        let (json, html) =
            (JsonReport::new(&rules, Spool::new())?, HtmlReport::new(&rules, Vec::new()).with_columns(columns));
        let notices = rules.notices(&run.context.options);
        run.execute(&[&json, &html, &kept, &Streams(Mutex::new(writers), formats)])?;
        Ok((json.finish()?, html.finish()?, kept.take_stretches(), notices))
    })
}

/// Runs the tests of rules files and folders. Gives their outcomes as JSON.
#[pyfunction]
pub(crate) fn run_tests(py: Python, rules: Vec<PathBuf>, settings: Keywords) -> PyResult<String> {
    let task = Task::new();
    let context = task.context(&RunOptions::default());
    task.run(py, move || {
        Ok(serde_json::json!(shardpath::run_tests(&rules, &settings.0, context, |_| Ok(()))?).to_string())
    })
}
