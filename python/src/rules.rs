//! Compiled rules, with the options to run them with.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use shardpath::cli::Settings;
use shardpath::{CompileOptions, Language, RunOptions};

use crate::caller::Task;

#[pyclass(frozen, module = "shardpath._native")]
pub(crate) struct Rules {
    pub(crate) compiled: Arc<shardpath::Rules>,
    pub(crate) options: RunOptions,
}

#[pymethods]
impl Rules {
    /// Compiles `text` or, without any, the file `name`. `words` are options of the command.
    #[new]
    #[pyo3(signature = (name, text, words, *, collect = false, unmatched = false))]
    fn new(
        py: Python,
        name: PathBuf,
        text: Option<String>,
        words: Vec<OsString>,
        collect: bool,
        unmatched: bool,
    ) -> PyResult<Self> {
        Task::new().run(py, move || {
            let Settings { language, compile, run } = Settings::parse(words)?;
            let compile = CompileOptions { collect, unmatched, ..compile };
            let compiled = match text {
                Some(text) => {
                    let language = language.unwrap_or(Language::CsvPath);
                    shardpath::Rules::compile(&name.to_string_lossy(), &text, language, &compile)?
                }
                None => shardpath::Rules::from_file(&name, language, &compile)?,
            };
            Ok(Self { compiled: Arc::new(compiled), options: run })
        })
    }

    /// The identity of each program.
    #[getter]
    fn ids(&self) -> Vec<&str> {
        self.compiled.units().iter().map(|unit| unit.id.as_str()).collect()
    }
}
