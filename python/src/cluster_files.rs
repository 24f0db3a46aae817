//! What the client and the tasks of a run on a cluster do with files, in any storage.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use shardpath::input::DataSet;
use shardpath::ranges::{decode, encode};
use shardpath::report::ReportPaths;
use shardpath::{Error, LineTargets, OutputFormat};
use shardpath_engine::input::DataFile;
use shardpath_report::format_for_lines;
use shardpath_runner::cluster::{self, ClusterOutputs, SharedOutputs};
use shardpath_storage::{FileInfo, Location};

use crate::caller::Task;
use crate::cluster::for_task;
use crate::faults::exception;
use crate::fsspec::{DaskLocation, reached_if_given};
use crate::rules::Rules;
use crate::settings::FormatName;

/// The name of each file, with what is wrong if it could not be looked for and its path below the folder that was
/// searched, and whether there could have been several.
type FoundFiles = (Vec<((String, Option<String>), PathBuf)>, bool);

/// A `File` of `shardpath.dask`.
#[derive(FromPyObject)]
pub(crate) struct File<'py> {
    location: DaskLocation<'py>,
    refusal: Option<String>,
    relative: PathBuf,
}

/// A `SharedOutputs` of `shardpath.dask`.
#[derive(FromPyObject)]
pub(crate) struct SharedPaths {
    accepted: Option<PathBuf>,
    rejects: Option<PathBuf>,
    errors: Option<PathBuf>,
    junit: Option<PathBuf>,
    html: Option<PathBuf>,
}

impl SharedPaths {
    /// Those of a `Job`.
    pub(crate) fn of(job: &Bound<PyAny>) -> PyResult<SharedOutputs> {
        let FormatName(format) = job.getattr("output_format")?.extract()?;
        Ok(job.getattr("shared")?.extract::<Self>()?.into_outputs(format))
    }

    fn into_outputs(self, format: Option<OutputFormat>) -> SharedOutputs {
        let Self { accepted, rejects, errors, junit, html } = self;
        SharedOutputs {
            quarantine: LineTargets::quarantine(accepted, rejects, format),
            reports: ReportPaths { errors, junit, html },
        }
    }
}

fn work_at<T: Send + 'static>(
    py: Python,
    place: &DaskLocation,
    work: impl FnOnce(Location) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let task = Task::new();
    let place = place.reached_by(&task.caller)?;
    task.run(py, || work(place))
}

/// The files that a place stands for.
#[pyfunction]
pub(crate) fn find_files(py: Python, place: DaskLocation, rules: PathBuf) -> PyResult<FoundFiles> {
    work_at(py, &place, |place| {
        let found = DataSet::find_at([place], Some(&rules.into()));
        Ok((found.names().zip(found.files.iter().map(|file| file.relative.clone())).collect(), found.is_many()))
    })
}

/// Refuses outputs that a run may not write. `data` has its files, and whether there could have been several. Gives the
/// paths of the two folders of each program's lines.
#[pyfunction]
pub(crate) fn check_outputs(
    py: Python,
    rules: &Rules,
    data: (Vec<File>, bool),
    report: Option<DaskLocation>,
    lines: [Option<DaskLocation>; 2],
    format: FormatName,
    shared: SharedPaths,
) -> PyResult<Vec<[Option<String>; 2]>> {
    let ((files, is_many), task) = (data, Task::new());
    let (rules, context) = for_task(rules, &task, NonZeroUsize::MIN);
    let found = files.into_iter().filter(|file| file.refusal.is_none()).map(|File { location, relative, .. }| {
        Ok(DataFile { data: Ok(location.reached_by(&task.caller)?.into()), relative })
    });
    let data = DataSet::of(found.collect::<PyResult<_>>()?, is_many);
    let [report, matched, unmatched] = [&report, &lines[0], &lines[1]].map(|it| reached_if_given(it, &task.caller));
    let outputs = ClusterOutputs {
        report: report?,
        lines: [matched?, unmatched?],
        format: format.0,
        shared: shared.into_outputs(format.0),
    };
    let folders = task.run(py, move || outputs.check(&Arc::unwrap_or_clone(rules).bind(&context)?, &data, &context))?;
    let path = |folder: Option<Location>| Some(folder?.path().to_string_lossy().into_owned());
    Ok(folders.into_iter().map(|pair| pair.map(path)).collect())
}

/// The name of the format of the lines that go to a folder, unless they are CSV as the input has it.
#[pyfunction]
pub(crate) fn format_of_lines(folder: PathBuf, chosen: FormatName) -> Option<&'static str> {
    format_for_lines(&folder, chosen.0)
        .filter(|&format| format != OutputFormat::Delimited(None))
        .map(OutputFormat::extension)
}

/// The paths of the files that the rules look into.
#[pyfunction]
pub(crate) fn looked_up(py: Python, rules: &Rules) -> PyResult<Vec<String>> {
    let task = Task::new();
    let (rules, context) = for_task(rules, &task, NonZeroUsize::MIN);
    task.run(py, move || {
        Ok(Arc::unwrap_or_clone(rules).bind(&context)?.looked_up(&context).iter().map(Location::full_name).collect())
    })
}

/// Gives the name of the folder that it has made in `folder`.
#[pyfunction]
pub(crate) fn create_draft_folder(py: Python, folder: DaskLocation) -> PyResult<String> {
    work_at(py, &folder, |folder| Ok(cluster::create_draft_folder(&folder)?.name().to_owned()))
}

/// It may fail unnoticed, since a task that is being cancelled may still be writing there.
#[pyfunction]
pub(crate) fn remove_draft_folder(py: Python, folder: DaskLocation) -> PyResult<()> {
    work_at(py, &folder, |folder| Ok(folder.remove())).map(drop)
}

/// Moves a draft to its name, unless an earlier attempt has.
#[pyfunction]
pub(crate) fn publish_draft(py: Python, draft: DaskLocation, target: DaskLocation) -> PyResult<()> {
    let task = Task::new();
    let (draft, target) = (draft.reached_by(&task.caller)?, target.reached_by(&task.caller)?);
    task.run(py, move || Ok(cluster::publish_draft(&draft, &target)?))
}

/// The size and the version of a file that tasks are about to read.
#[pyfunction]
pub(crate) fn version_of(py: Python, file: DaskLocation) -> PyResult<(u64, Vec<u8>)> {
    let info = work_at(py, &file, |file| Ok(file.info_before_reading()))??;
    Ok((info.size, encode(&info)))
}

/// Whether the file has the same content as when it had this version.
#[pyfunction]
pub(crate) fn is_unchanged(py: Python, file: DaskLocation, version: &[u8]) -> PyResult<bool> {
    let now: io::Result<FileInfo> = work_at(py, &file, |file| Ok(file.info()))?;
    Ok(decode::<FileInfo>(version).map_err(exception)?.check(&now?).is_ok())
}
