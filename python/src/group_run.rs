//! The runs of `CsvPaths`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use shardpath::project::{RunOutcome, RunRequest};
use shardpath::{Agreement, Error, Kind, LineTargets, Notice, Output, OutputEvent, Piece, PreparedRun, Refusal, Step};

use crate::caller::{Caller, Task};
use crate::lines::{Kept, Stretch};
use crate::project::Project;
use crate::settings::FormatName;
use crate::streams::Spool;

/// The fields of `_csvpaths._Request`.
#[derive(FromPyObject)]
pub(crate) struct Request {
    group: String,
    file: String,
    collect: bool,
    by_line: bool,
    template: Option<String>,
    /// As JSON.
    extra_data: Option<String>,
    if_all_agree: bool,
    no_matches: bool,
    /// Whether the caller is to get lines that the archive does not have.
    gives_lines: bool,
    accepted: Option<PathBuf>,
    rejects: Option<PathBuf>,
    output_format: FormatName,
}

/// The reference and the folder of a run, its notices, and the transfers that failed.
type ArchivedFields = (String, String, Vec<String>, Vec<String>);

/// Tells a `_console.Console` what the rules want shown, and keeps the lines that the group passes on.
struct GroupListener {
    caller: Caller,
    console: Option<Arc<Py<PyAny>>>,
    ids: Vec<String>,
    passed_on: Spool,
}

impl Output for GroupListener {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let (console, unit, id) = (self.console.clone()?, piece.unit, self.ids[piece.unit].clone());
        let shown = piece.findings.iter().filter(|finding| finding.shown).map(Notice::from);
        let shown: Vec<_> = shown.map(|it| (it.kind == Kind::Printout, it.line, it.source, it.text)).collect();
        Some(Box::new(move || self.caller.ask(move |py| console.call_method1(py, "show", (unit, id, shown)).map(drop))))
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::PassedOn { lines } => self.passed_on.clone().write_all(lines),
            OutputEvent::Verdict { unit, verdict } => {
                let (Some(console), ran) = (self.console.clone(), verdict.ran) else { return Ok(()) };
                self.caller.ask(move |py| console.call_method1(py, "conclude", (unit, ran)).map(drop))
            }
            _ => Ok(()),
        }
    }
}

/// Runs a group on each file that the request names, and calls `note` after each run.
/// Gives the lines of each csvpath, and those that the group passed on.
#[pyfunction]
pub(crate) fn run_group(
    py: Python,
    project: &Project,
    asked: Request,
    console: Option<Py<PyAny>>,
    note: Py<PyAny>,
) -> PyResult<(Vec<Stretch>, Spool)> {
    let task = Task::new();
    let (caller, context, note) = (task.caller.clone(), task.context(&project.run), Arc::new(note));
    let mut request = RunRequest::new(asked.group, asked.file);
    (request.compile, request.run) = (project.compile.clone(), project.run.clone());
    (request.collect, request.breadth_first, request.template) = (asked.collect, asked.by_line, asked.template);
    let (agreement, keeps_each) =
        (if asked.if_all_agree { Agreement::All } else { Agreement::Any }, asked.gives_lines && !asked.by_line);
    request.compile.collect = keeps_each;
    request.compile.quarantine = asked.accepted.is_some() || asked.rejects.is_some();
    request.compile.group.passes_on = asked.gives_lines.then_some(agreement);
    request.compile.group.no_matches = asked.no_matches;
    let project = project.project.clone();
    task.run(py, move || {
        let extra_data = asked.extra_data.map(|text| text.parse()).transpose();
        request.extra_data = extra_data.map_err(|error| Error::Usage(format!("extra_data is not JSON: {error}")))?;
        let job = project.prepare(request)?;
        // Of the warnings about the rules, this one says where results are.
        let renamed = job.rules().warnings().into_iter().filter(|warning| warning.code == "identity");
        let general =
            [project.config().notices(), job.notices(), renamed.map(|warning| warning.message).collect()].concat();
        let ids = Vec::from_iter(job.rules().ids().map(String::from));
        let kept = Kept::new(ids.len(), [keeps_each, false]);
        let listener = GroupListener { caller, console: console.map(Arc::new), ids, passed_on: Spool::new() };
        let run = PreparedRun::of_group(job, context).with_lines(LineTargets::quarantine(
            asked.accepted,
            asked.rejects,
            asked.output_format.0,
        ));
        let report = run.execute_with(&[&listener, &kept], |outcome| {
            let (RunOutcome { run, notices, failed_transfers, .. }, note) = (outcome, note.clone());
            let ran: ArchivedFields =
                (run.reference(), run.home.to_string(), [&general[..], notices].concat(), failed_transfers.clone());
            Ok(listener.caller.ask(move |py| note.call1(py, ran).map(drop))?)
        })?;
        match report.refusals.first() {
            Some(Refusal { file, reason }) => Err(Error::refusal(file, &**reason)),
            None => Ok((kept.take_stretches(), listener.passed_on)),
        }
    })
}
