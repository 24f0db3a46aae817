//! Compiled rules, with the options to run them with.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use shardpath::project::Project;
use shardpath::{CompileOptions, Error, Host, Language, LocalHost, LookupTables, RunOptions};
use shardpath_engine::Compiled;

use crate::caller::Task;
use crate::settings::Keywords;

#[pyclass(frozen, module = "shardpath._native")]
pub(crate) struct Rules {
    pub(crate) compiled: Arc<shardpath::Rules>,
    pub(crate) options: RunOptions,
    pub(crate) cluster: ClusterRun,
}

/// What the tasks of one run on a cluster share within a worker.
#[derive(Clone, Default)]
pub(crate) struct ClusterRun {
    /// The client's working folder.
    pub(crate) folder: PathBuf,
    pub(crate) lookups: Arc<LookupTables>,
    pub(crate) shown_columns: Vec<String>,
}

impl ClusterRun {
    pub(crate) fn host(&self) -> Arc<dyn Host> {
        Arc::new(LocalHost::of_process().in_folder(&self.folder))
    }
}

impl Rules {
    fn compile(
        py: Python,
        Keywords(settings): Keywords,
        compile: impl FnOnce(Option<Language>, CompileOptions, &RunOptions) -> Result<shardpath::Rules, Error>
        + Send
        + 'static,
    ) -> PyResult<Self> {
        Task::new().run(py, move || {
            let options = settings.run_options();
            let compiled = Arc::new(compile(settings.language, settings.compile_options(), &options)?);
            Ok(Self {
                compiled,
                options,
                cluster: ClusterRun { shown_columns: settings.show_columns, ..<_>::default() },
            })
        })
    }
}

#[pymethods]
impl Rules {
    /// Compiles `contents` or, without any, the file `name`, for a run on a cluster whose client works in `folder`.
    /// `lines` are whether it gives the matched lines, the unmatched ones, and a quarantine.
    #[new]
    #[pyo3(signature = (name, contents, settings, *, lines = [false; 3], folder = PathBuf::new()))]
    fn new(
        py: Python,
        name: PathBuf,
        contents: Option<Vec<u8>>,
        settings: Keywords,
        lines: [bool; 3],
        folder: PathBuf,
    ) -> PyResult<Self> {
        let ([collect, unmatched, quarantine], cluster) = (lines, ClusterRun { folder, ..<_>::default() });
        let host = cluster.host();
        let mut rules = Self::compile(py, settings, move |language, options, _| {
            let options =
                Project::options_near(&name, &host, CompileOptions { collect, unmatched, quarantine, ..options });
            match contents {
                Some(bytes) => shardpath::Rules::from_bytes(&name, &bytes, language, &options),
                None => shardpath::Rules::from_file(&name, language, &options),
            }
        })?;
        rules.cluster.folder = cluster.folder;
        Ok(rules)
    }

    /// Compiles and binds a csvpath as `CsvPath` runs it: with the lines, matched or not, that the Python library keeps.
    #[staticmethod]
    #[pyo3(signature = (text, settings, *, collect, skip_blank_lines))]
    fn of_csvpath(
        py: Python,
        text: String,
        settings: Keywords,
        collect: bool,
        skip_blank_lines: bool,
    ) -> PyResult<Self> {
        Self::compile(py, settings, move |_, options, run| {
            let mut options = CompileOptions { collect, scans_blank_lines: !skip_blank_lines, ..options };
            options.group.archived = true;
            Ok(shardpath::Rules::compile("csvpath", &text, Language::CsvPath, &options)?.bind(run)?)
        })
    }

    /// The identity of each program.
    #[getter]
    fn ids(&self) -> Vec<&str> {
        self.compiled.ids().collect()
    }

    /// The fields of the first program's comments.
    #[getter]
    fn metadata(&self) -> Vec<(String, String)> {
        self.compiled.units().first().map(|unit| unit.metadata.clone()).unwrap_or_default()
    }

    /// The file that the first program names.
    #[getter]
    fn root(&self) -> Option<&str> {
        self.compiled.units().first()?.root.as_deref()
    }

    /// What the command shows before it runs the rules on the data of these names.
    fn warnings(&self, data: Vec<String>) -> String {
        shardpath::Review::before_run(&self.compiled, data, &self.options).render_first(false)
    }

    /// What a person should know about a run of them.
    #[getter]
    fn notices(&self) -> Vec<String> {
        self.compiled.notices(&self.options)
    }

    /// Shows a message at the first program's rule of this name.
    fn snippet(&self, source: &str, message: &str) -> Option<String> {
        self.compiled.snippet(0, source, message)
    }
}
