//! The stores and the archive of the project in the working folder, for the managers of `CsvPaths`.

use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use shardpath::project::{self, FolderOptions, Group, LoadOptions, Resolved, RunResult, Version, parse_age};
use shardpath::{CompileOptions, Error, RunOptions};
use shardpath_engine::lock;

use crate::caller::Task;
use crate::faults::exception;
use crate::rules::Rules;
use crate::settings::Keywords;
use crate::values::to_python;

#[pyclass(frozen, module = "shardpath._native")]
pub(crate) struct Project {
    pub(crate) project: project::Project,
    pub(crate) compile: CompileOptions,
    pub(crate) run: RunOptions,
}

/// The references of some versions, and the notices about their arrival.
type Arrived = (Vec<String>, Vec<String>);

impl Project {
    /// Copying a file or waiting for a lock may take long, so all is done without the interpreter lock.
    fn work<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&project::Project) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let project = self.project.clone().with_process_variables();
        Task::new().run(py, move || work(&project))
    }
}

fn arrived(project: &project::Project, versions: Vec<Version>) -> Result<Arrived, Error> {
    let notices = project.files().notices(&versions)?;
    Ok((versions.into_iter().map(|version| version.reference).collect(), notices))
}

#[pymethods]
impl Project {
    #[new]
    fn new(py: Python, settings: Keywords, skip_blank_lines: bool) -> PyResult<Self> {
        Task::new().run(py, move || {
            let (compile, run) = (settings.0.compile_options(), settings.0.run_options());
            let compile = CompileOptions { scans_blank_lines: !skip_blank_lines, ..compile };
            Ok(Self { project: project::Project::init("")?, compile, run })
        })
    }

    /// The file of the settings, and the folders of the named files, the groups, the runs and the transfers.
    fn places(&self) -> [&str; 5] {
        let config = self.project.config();
        [config.file.as_str(), &config.files, &config.csvpaths, &config.archive, &config.transfers]
    }

    fn setting(&self, section: &str, key: &str) -> Option<String> {
        self.project.config().get(section, key)
    }

    /// Registers a file, or the files of a folder.
    fn add_files(
        &self,
        py: Python,
        path: String,
        name: Option<String>,
        template: Option<String>,
        recurse: bool,
        pattern: Option<String>,
    ) -> PyResult<Arrived> {
        self.work(py, move |project| {
            let (name, template, pattern) = (name.as_deref(), template.as_deref(), pattern.as_deref());
            let options = FolderOptions { name, template, shallow: !recurse, pattern };
            arrived(project, project.files().add_any(&path, &options)?)
        })
    }

    fn find_files(&self, py: Python, name: String) -> PyResult<Vec<String>> {
        let path = |Version { file, mark, .. }| mark.map_or(file.clone(), |sheet| format!("{file}#{sheet}"));
        self.work(py, move |project| Ok(project.files().find(&name)?.into_iter().map(path).collect()))
    }

    fn remove_file(&self, py: Python, name: String) -> PyResult<bool> {
        self.work(py, move |project| project.files().remove(&name))
    }

    fn file_names(&self, py: Python) -> PyResult<Vec<String>> {
        self.work(py, |project| project.files().names())
    }

    /// Loads `sources`, which are the texts of csvpaths, or else the one path of a `file`, a `folder` or a `json` file.
    fn add_paths(
        &self,
        py: Python,
        kind: String,
        sources: Vec<String>,
        name: Option<String>,
        template: Option<String>,
        append: bool,
    ) -> PyResult<Vec<String>> {
        self.work(py, move |project| {
            let (paths, name) = (project.paths(), name.as_deref());
            let options = LoadOptions { append, template: template.as_deref() };
            let groups = match (&*kind, &sources[..]) {
                ("file", [path]) => vec![paths.add_file(name.unwrap_or_default(), path, &options)?],
                ("folder", [path]) => paths.add_folder(name, path, &options)?,
                ("json", [path]) => paths.add_json(name, path, &options)?,
                _ => vec![paths.add_texts(name.unwrap_or_default(), &sources, &options)?],
            };
            Ok(groups.iter().map(Group::reference).collect())
        })
    }

    fn find_paths(&self, py: Python, name: String) -> PyResult<Option<Vec<String>>> {
        let texts = |group: Group| match group.foreign {
            Some(rules) => vec![rules.text],
            None => group.members.into_iter().map(|member| member.text).collect(),
        };
        self.work(py, move |project| Ok(project.paths().find(&name)?.map(texts)))
    }

    fn remove_paths(&self, py: Python, name: String) -> PyResult<bool> {
        self.work(py, move |project| project.paths().remove(&name))
    }

    fn paths_names(&self, py: Python) -> PyResult<Vec<String>> {
        self.work(py, |project| project.paths().names())
    }

    fn set_template(&self, py: Python, name: String, template: String) -> PyResult<()> {
        self.work(py, move |project| project.paths().set_template(&name, &template))
    }

    /// The results of each run that a name or a reference picks, and whether it names one csvpath's.
    fn find_results(&self, py: Python, name: String) -> PyResult<(Vec<Vec<Record>>, bool)> {
        self.work(py, move |project| match project.archive().resolve(&name)? {
            Resolved::Results(results) => {
                Ok((results.into_iter().map(|(result, _)| vec![Record(result)]).collect(), true))
            }
            Resolved::Runs(runs) => {
                let results = runs.iter().map(|run| Ok(run.results()?.into_iter().map(Record).collect()));
                Ok((results.collect::<Result<_, Error>>()?, false))
            }
            Resolved::Versions(_) | Resolved::Csvpaths(_) => unreachable!("an archive holds only runs"),
        })
    }

    fn runs(&self, py: Python, group: String) -> PyResult<Vec<String>> {
        self.work(py, move |project| {
            Ok(project.archive().runs(Some(&group))?.iter().map(project::Run::reference).collect())
        })
    }

    /// As JSON.
    fn summary(&self, py: Python, group: String, since: Option<String>) -> PyResult<String> {
        self.work(py, move |project| {
            let age = since.map(|since| {
                parse_age(&since).map_err(|help| Error::Usage(format!("invalid value {since:?} for --since: {help}")))
            });
            Ok(serde_json::json!(project.summary(&group, age.transpose()?)?).to_string())
        })
    }

    fn groups_run(&self, py: Python) -> PyResult<Vec<String>> {
        self.work(py, |project| project.archive().groups())
    }

    /// As [`Rules::of_csvpath`], with the project's groups, results, error policy and named files.
    fn compile(&self, py: Python, text: String, collect: bool) -> PyResult<Rules> {
        let (mut options, run) = (CompileOptions { collect, ..self.compile.clone() }, self.run.clone());
        options.group.archived = true;
        self.work(py, move |project| {
            Ok(Rules {
                compiled: project.compile("csvpath", &text, options)?.bind(&run)?.into(),
                options: run,
                cluster: <_>::default(),
            })
        })
    }
}

/// The result of one csvpath in the archive.
#[pyclass(frozen, module = "shardpath._native")]
pub(crate) struct Record(RunResult);

#[pymethods]
impl Record {
    #[getter]
    fn id(&self) -> &str {
        &self.0.id
    }

    /// The folders of its run and of itself.
    #[getter]
    fn folders(&self) -> [&str; 2] {
        [self.0.run.home.as_str(), self.0.home.as_str()]
    }

    fn variables<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let variables = PyDict::new(py);
        for (name, value) in py.detach(|| self.0.variables()).map_err(exception)? {
            variables.set_item(name, to_python(py, &value)?)?;
        }
        Ok(variables)
    }

    fn printouts(&self, py: Python) -> PyResult<Vec<(String, Vec<String>)>> {
        py.detach(|| self.0.printouts()).map_err(exception)
    }

    fn lines(&self, unmatched: bool) -> PyResult<RecordedLines> {
        if unmatched { self.0.unmatched() } else { self.0.lines() }
            .map(|lines| RecordedLines(lines.into()))
            .map_err(exception)
    }
}

/// An iterator of lines, as lists.
#[pyclass(module = "shardpath._native")]
pub(crate) struct RecordedLines(Mutex<project::ResultLines>);

#[pymethods]
impl RecordedLines {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&mut self) -> PyResult<Option<Vec<String>>> {
        lock(&self.0).next().transpose().map_err(exception)
    }
}
