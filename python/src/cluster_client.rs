//! What the client of a cluster asks of the engine.

use std::ffi::OsString;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use shardpath::ranges::decode;
use shardpath::report::ReportPaths;
use shardpath::{OutputFormat, Verdict};

use crate::faults::exception;
use crate::rules::Rules;

/// The words of `validate --scheduler`, parsed.
#[pyclass(frozen, get_all, module = "shardpath._native")]
pub(crate) struct ClusterCommand {
    scheduler: String,
    blocksize: usize,
    paths: Vec<OsString>,
    report: Option<OsString>,
    /// The accepted and the rejected lines, the list of errors, the JUnit report and the page.
    shared: [Option<OsString>; 5],
    output_format: Option<&'static str>,
    show_errors: u64,
    quiet: bool,
    /// As JSON.
    settings: String,
}

#[pymethods]
impl ClusterCommand {
    #[new]
    fn new(words: Vec<OsString>) -> PyResult<Self> {
        let command = shardpath::ClusterCommand::parse(words).map_err(exception)?;
        let shardpath::ClusterCommand { scheduler, blocksize, paths, report, show_errors, quiet, settings, .. } =
            command;
        let ([accepted, rejects], ReportPaths { errors, junit, html }) = (command.quarantine, command.other_reports);
        let shared = [accepted, rejects, errors, junit, html].map(|path| path.map(Into::into));
        let (paths, report) = (paths.into_iter().map(Into::into).collect(), report.map(Into::into));
        let settings = serde_json::json!(settings).to_string();
        let output_format = command.output_format.map(OutputFormat::extension);
        Ok(Self { scheduler, blocksize, paths, report, shared, output_format, show_errors, quiet, settings })
    }
}

/// The name and the text of the rules.
#[pyfunction]
pub(crate) fn describe(rules: &Rules) -> (&str, &str) {
    (rules.compiled.name(), rules.compiled.source())
}

/// For each of the verdicts, whether its program ran.
#[pyfunction]
pub(crate) fn programs_run(verdicts: PyBackedBytes) -> PyResult<Vec<bool>> {
    Ok(decode::<Vec<Verdict>>(&verdicts).map_err(exception)?.iter().map(|verdict| verdict.ran).collect())
}
