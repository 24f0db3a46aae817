//! `validate` and `collect`.

use std::io::BufWriter;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use pyo3::prelude::*;
use shardpath::input::{Data, DataSet};
use shardpath::report::{HtmlReport, JsonReport, LinePaths};
use shardpath::{Error, Job, RunOptions};
use shardpath_engine::Compiled;

use crate::caller::Task;
use crate::data::data;
use crate::lines::{Kept, Streams, Stretch};
use crate::rules::Rules;
use crate::streams::{CHUNK, FileObject, Spool};

/// Where one kind of lines goes. True keeps them for the report.
#[derive(FromPyObject)]
pub(crate) enum Sink<'py> {
    Kept(bool),
    Path(PathBuf),
    Stream(Bound<'py, PyAny>),
}

/// Runs the rules on each of the data, which come with their names. The sinks take the collected, the unmatched, the
/// accepted and the rejected lines. Gives the report as JSON and as HTML, and the lines that were kept.
#[pyfunction]
pub(crate) fn run(
    py: Python,
    rules: &Rules,
    given: Vec<(Bound<PyAny>, String)>,
    sinks: [Sink; 4],
    header: bool,
    fail_fast: bool,
    max_errors: Option<NonZeroU64>,
) -> PyResult<(Spool, Vec<u8>, Vec<Stretch>)> {
    let task = Task::new();
    let all = given.into_iter().map(|(given, name)| data(&given, name, &task.caller)).collect::<PyResult<Vec<_>>>()?;
    let options = task.context(&RunOptions { header, fail_fast, max_errors, ..rules.options.clone() });
    let rules = rules.compiled.clone();
    let kept = Kept::new(rules.units().len(), [0, 1].map(|output| matches!(sinks[output], Sink::Kept(true))));
    let paths = sinks.each_ref().map(|sink| if let Sink::Path(path) = sink { Some(path.clone()) } else { None });
    let writers = sinks.map(|sink| match sink {
        Sink::Stream(file) => Some(BufWriter::with_capacity(CHUNK, FileObject::new(&file, &task.caller))),
        _ => None,
    });
    task.run(py, move || {
        let data = data_set(all, Path::new(rules.name()));
        let streams_lines = writers[..2].iter().any(Option::is_some);
        if data.is_many() && writers.iter().any(Option::is_some) || streams_lines && rules.units().len() > 1 {
            return Err(Error::Usage("the lines of several files or csvpaths need a folder, not a file object".into()));
        }
        let [collected, unmatched, accepted, rejects] = paths.each_ref().map(Option::as_deref);
        let job = Job::new(&rules, &data, LinePaths { collected, unmatched, accepted, rejects }, &[])?;
        let (json, html) = (JsonReport::new(&rules, Spool::new())?, HtmlReport::new(&rules, Vec::new()));
        job.run(data, &options, &[&json, &html, &kept, &Streams(Mutex::new(writers))])?;
        let reports = (json.finish()?, html.finish()?, kept.take_stretches());
        job.commit(Vec::new())?;
        Ok(reports)
    })
}

/// Paths alone are searched as the command searches them: a folder or a pattern stands for its files.
fn data_set(all: Vec<Data>, rules: &Path) -> DataSet {
    let paths = all.iter().map(|data| if let Data::Path(path) = data { Some(path.clone()) } else { None });
    paths.collect::<Option<Vec<_>>>().map_or_else(|| all.into(), |paths| DataSet::find(&paths, Some(rules)))
}
