//! The reports that any run can be asked for, as one output.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shardpath_engine::input::{Format, format_by_name};
use shardpath_engine::{Error, Output, OutputEvent, Piece, Rules, Step};

use super::{Aliases, ErrorList, HtmlReport, JunitReport, ListFormat};
use crate::output_file::OutputFile;

/// Where reports go. `-` is standard output.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ReportPaths {
    /// For an [`ErrorList`]. It is JSONL if it is named so, and else CSV.
    pub errors: Option<PathBuf>,
    /// For a [`JunitReport`].
    pub junit: Option<PathBuf>,
    /// For an [`HtmlReport`].
    pub html: Option<PathBuf>,
}

impl ReportPaths {
    /// Those that are given.
    pub fn iter(&self) -> impl Iterator<Item = &Path> {
        [&self.errors, &self.junit, &self.html].into_iter().filter_map(Option::as_deref)
    }
}

/// Writes the reports that were asked for. With none, it costs nothing.
pub struct Reports<'r> {
    errors: Option<ErrorList<'r, OutputFile>>,
    junit: Option<JunitReport<'r, OutputFile>>,
    html: Option<HtmlReport<'r, OutputFile>>,
}

impl<'r> Reports<'r> {
    /// Begins reports on runs of these rules. None may take the place of one of the `inputs`.
    pub fn create(paths: &ReportPaths, rules: &'r Rules, inputs: &[&Path]) -> Result<Self, Error> {
        let create = |path: &Option<PathBuf>| path.as_deref().map(|path| OutputFile::create(path, inputs)).transpose();
        let errors = paths.errors.as_deref().map(list_format).transpose()?.zip(create(&paths.errors)?);
        Ok(Self {
            errors: errors.map(|(format, file)| ErrorList::new(rules, format, file)).transpose()?,
            junit: create(&paths.junit)?.map(|file| JunitReport::new(rules, file)),
            html: create(&paths.html)?.map(|file| HtmlReport::new(rules, file)),
        })
    }

    /// Has the page and the JUnit report show these names in place of paths. The list of errors keeps the paths.
    pub fn with_aliases(self, aliases: Aliases) -> Self {
        let junit = self.junit.map(|report| report.with_aliases(aliases.clone()));
        Self { junit, html: self.html.map(|report| report.with_aliases(aliases)), ..self }
    }

    /// Has the page [show these columns](HtmlReport::with_columns) too.
    pub fn with_columns(self, names: Vec<String>) -> Self {
        Self { html: self.html.map(|report| report.with_columns(names)), ..self }
    }

    /// Ends the reports, and gives their files, to be committed with the run's others.
    pub fn finish(self) -> io::Result<Vec<OutputFile>> {
        let (junit, html) = (self.junit.map(JunitReport::finish), self.html.map(HtmlReport::finish));
        self.errors.map(|list| Ok(list.finish())).into_iter().chain(junit).chain(html).collect()
    }

    fn each(&self) -> impl Iterator<Item = &dyn Output> {
        let Self { errors, junit, html } = self;
        let all: [Option<&dyn Output>; 3] =
            [errors.as_ref().map(|it| it as _), junit.as_ref().map(|it| it as _), html.as_ref().map(|it| it as _)];
        all.into_iter().flatten()
    }
}

impl Output for Reports<'_> {
    fn reads_values(&self) -> bool {
        self.each().any(Output::reads_values)
    }

    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let steps: Vec<Step> = self.each().filter_map(|report| report.prepare(piece)).collect();
        (!steps.is_empty()).then(|| -> Step { Box::new(|| steps.into_iter().try_for_each(|step| step())) })
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        self.each().try_for_each(|report| report.write(event))
    }
}

fn list_format(path: &Path) -> Result<ListFormat, Error> {
    match format_by_name(&path.to_string_lossy()) {
        Format::Jsonl => Ok(ListFormat::Jsonl),
        Format::Csv if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("xlsx")) => Ok(ListFormat::Csv),
        _ => Err(Error::Usage(format!(
            "the list of errors is CSV or JSONL, so {} must end in .csv or .jsonl",
            path.display()
        ))),
    }
}
