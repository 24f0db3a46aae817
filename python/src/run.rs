//! A whole run, with its report.

use pyo3::prelude::*;
use shardpath::RunOptions;
use shardpath::report::JsonReport;

use crate::caller::Task;
use crate::data::data;
use crate::rules::Rules;
use crate::streams::Spool;

/// Runs the rules on each of the data, which come with their names. Gives the JSON report.
#[pyfunction]
pub(crate) fn run(py: Python, rules: &Rules, given: Vec<(Bound<PyAny>, String)>) -> PyResult<Spool> {
    let task = Task::new();
    let all = given.into_iter().map(|(given, name)| data(&given, name, &task.caller)).collect::<PyResult<Vec<_>>>()?;
    let options = RunOptions { progress: Some(task.progress.clone()), ..rules.options.clone() };
    let rules = rules.compiled.clone();
    task.run(py, move || {
        let report = JsonReport::new(&rules, Spool::new())?;
        let roots = all.is_empty().then_some(None);
        for data in all.into_iter().map(Some).chain(roots) {
            shardpath::run(&rules, data, &options, &[&report])?;
        }
        Ok(report.finish()?)
    })
}
