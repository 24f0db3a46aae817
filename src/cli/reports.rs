//! The options that ask for reports, which every command that runs rules takes.

use std::path::PathBuf;

use clap::Args;
use shardpath::report::ReportPaths;
use shardpath::{ReportFiles, Settings};

#[derive(Args)]
pub(super) struct ReportOptions {
    /// Write every error to this file, one a line: .csv for a spreadsheet, or .jsonl
    #[arg(long, value_name = "FILE")]
    errors: Option<PathBuf>,
    /// Write each file's verdict and first errors to this file, as JUnit XML for a CI system
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a page to send to the data's owner: verdicts, errors by column, and example rows
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show these columns in the page's example rows, besides those that a rule reads; `*` is all
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "html")]
    show_columns: Vec<String>,
}

impl ReportOptions {
    /// The settings, with what these options add to them.
    pub(super) fn add_to(&self, settings: Settings) -> Settings {
        Settings { show_columns: self.show_columns.iter().map(|name| name.trim().to_owned()).collect(), ..settings }
    }

    pub(super) fn files(&self, json: Option<PathBuf>) -> ReportFiles {
        let others = ReportPaths { errors: self.errors.clone(), junit: self.junit.clone(), html: self.html.clone() };
        ReportFiles { json, others }
    }
}
