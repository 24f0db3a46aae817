//! What the client of a cluster asks of the engine.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use shardpath::Verdict;
use shardpath::input::{DataSet, Format};
use shardpath::ranges::decode;
use shardpath_engine::Compiled;
use shardpath_report::{check_name_for_lines, check_name_for_text};

use crate::faults::exception;
use crate::rules::Rules;

/// The words of `validate --scheduler`, parsed.
#[pyclass(frozen, get_all, module = "shardpath._native")]
pub(crate) struct ClusterCommand {
    scheduler: String,
    blocksize: usize,
    paths: Vec<OsString>,
    report: Option<OsString>,
    show_errors: u64,
    quiet: bool,
    /// As JSON.
    settings: String,
}

#[pymethods]
impl ClusterCommand {
    #[new]
    fn new(words: Vec<OsString>) -> PyResult<Self> {
        let shardpath::ClusterCommand { scheduler, blocksize, paths, report, show_errors, quiet, settings } =
            shardpath::ClusterCommand::parse(words).map_err(exception)?;
        let (paths, report) = (paths.into_iter().map(Into::into).collect(), report.map(Into::into));
        let settings = serde_json::json!(settings).to_string();
        Ok(Self { scheduler, blocksize, paths, report, show_errors, quiet, settings })
    }
}

/// The name and the text of the rules, whether they write a Parquet file, and the files that they read.
#[pyfunction]
pub(crate) fn describe(rules: &Rules) -> (&str, &str, bool, Vec<&str>) {
    let rules = &rules.compiled;
    (rules.name(), rules.source(), rules.writes_tables(), assets(rules).collect())
}

pub(crate) fn assets(rules: &shardpath::Rules) -> impl Iterator<Item = &str> {
    rules.units().iter().flat_map(|unit| &unit.program.files).map(String::as_str)
}

/// The files that a path stands for, each with what is wrong if it could not be looked for.
#[pyfunction]
pub(crate) fn find_files(py: Python, path: PathBuf, rules: PathBuf) -> Vec<(String, Option<String>)> {
    py.detach(|| DataSet::find(&[path], Some(&rules)).names().collect())
}

/// Refuses a name that says another format than CSV, if it is for lines, or else than text.
#[pyfunction]
pub(crate) fn check_output_name(path: PathBuf, is_for_lines: bool) -> PyResult<()> {
    let checked = if is_for_lines { check_name_for_lines(&path, Format::Csv) } else { check_name_for_text(&path) };
    checked.map_err(exception)
}

/// For each of the verdicts, whether its program ran.
#[pyfunction]
pub(crate) fn programs_run(verdicts: PyBackedBytes) -> PyResult<Vec<bool>> {
    Ok(decode::<Vec<Verdict>>(&verdicts).map_err(exception)?.iter().map(|verdict| verdict.ran).collect())
}
