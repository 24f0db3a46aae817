//! Looks rules over without running them.

use std::sync::{Mutex, PoisonError};

use serde_json::json;
use shardpath_compiler::Unit;
use shardpath_compiler::diagnostic::{Diagnostic, Severity, Span, position};
use shardpath_engine::input::{Data, Format, format_by_name};
use shardpath_engine::{Compiled, Error, Kind, Output, Piece, Rules, RulesError, RunContext, RunOptions, Step, render};
use shardpath_scalar::text::{counted, printable};

/// The version of the JSON document's layout.
const FORMAT: u32 = 1;
/// More warnings than these would push a run's own words off the screen.
const MAX_BEFORE_RUN: usize = 10;

/// The errors and warnings about a rules file.
#[derive(Debug)]
pub struct Review {
    /// The name of the rules file.
    pub name: String,
    /// Its text.
    pub text: String,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
}

/// Warns of the traps in compiled rules. With data, what its headers alone show to be wrong is an error.
///
/// # Errors
/// Data that cannot be read.
pub fn check(rules: &Rules, data: Option<Data>, context: impl Into<RunContext>) -> Result<Review, Error> {
    let context = context.into().with(|options| options.headers_only = true);
    let rules = &rules.clone().bind(&context)?;
    let errors = HeaderErrors { rules, found: Mutex::default() };
    let mut review = Review::before_run(rules, data.iter().map(Data::name), &context.options);
    data.map(|data| shardpath_engine::run(rules, Some(data), context, &[&errors])).transpose()?;
    review.diagnostics.splice(..0, errors.found.into_inner().unwrap_or_else(PoisonError::into_inner));
    review.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    Ok(review)
}

/// Turns a run's errors about the whole file into diagnostics.
struct HeaderErrors<'r> {
    rules: &'r Rules,
    found: Mutex<Vec<Diagnostic>>,
}

impl Output for HeaderErrors<'_> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let unit = &self.rules.units()[piece.unit];
        self.found.lock().unwrap_or_else(PoisonError::into_inner).extend(piece.findings.iter().map(|finding| {
            let span = finding.header.and_then(|header| mention(header, unit, self.rules.source()));
            let span = span.or_else(|| unit.rules.first().map(|rule| rule.start..rule.start)).unwrap_or(0..0);
            let diagnostic = if finding.kind == Kind::Error { Diagnostic::error } else { Diagnostic::warning };
            diagnostic(finding.code, format!("{}: {}", piece.file, finding.text), span)
        }));
        None
    }
}

/// Where the rules name a header: after a `#` if they do so, and else as a word.
fn mention(header: &str, unit: &Unit, source: &str) -> Option<Span> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let starts =
        unit.rules.iter().flat_map(|rule| source[rule.clone()].match_indices(header).map(|(at, _)| rule.start + at));
    let words =
        starts.filter(|&at| !source[..at].ends_with(is_word) && !source[at + header.len()..].starts_with(is_word));
    let start = words.min_by_key(|&at| !source[..at].trim_end_matches('"').ends_with('#'))?;
    Some(start..start + header.len())
}

impl From<RulesError> for Review {
    fn from(RulesError { name, text, mistakes }: RulesError) -> Self {
        Self { name, text, diagnostics: mistakes }
    }
}

impl Review {
    /// The warnings about running the rules on the data of these names or, without any, on the files that they name.
    /// No data is read.
    pub fn before_run(rules: &Rules, data: impl IntoIterator<Item = String>, options: &RunOptions) -> Self {
        let mut names = Vec::from_iter(data);
        if names.is_empty() {
            names.extend(rules.units().iter().map(|unit| unit.root.clone().unwrap_or_default()));
        }
        let formats: Vec<Format> =
            names.iter().map(|name| options.read.format.unwrap_or_else(|| format_by_name(name))).collect();
        Self {
            name: rules.name().to_owned(),
            text: rules.source().to_owned(),
            diagnostics: rules.warnings_for(&formats),
        }
    }

    /// How many errors there are.
    pub fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
    }

    /// How many warnings there are.
    pub fn warnings(&self) -> usize {
        self.diagnostics.len() - self.errors()
    }

    /// Each diagnostic with a snippet of the text, and then their numbers.
    pub fn render(&self, colour: bool) -> String {
        let (errors, warnings) = (counted(self.errors() as u64, "error"), counted(self.warnings() as u64, "warning"));
        self.snippets(colour).chain([format!("{}: {errors}, {warnings}\n", printable(&self.name))]).collect()
    }

    /// The first few diagnostics, to be shown ahead of a run. It is empty if there are none.
    pub fn render_first(&self, colour: bool) -> String {
        let rest = self.diagnostics.len().saturating_sub(MAX_BEFORE_RUN) as u64;
        let more = (rest > 0).then(|| format!("`shardpath check` shows {}\n\n", counted(rest, "more warning")));
        self.snippets(colour).take(MAX_BEFORE_RUN).chain(more).collect()
    }

    fn snippets(&self, colour: bool) -> impl Iterator<Item = String> {
        self.diagnostics.iter().map(move |diagnostic| render(diagnostic, &self.text, &self.name, colour) + "\n\n")
    }

    /// One document for editors. Lines and columns count from 1, columns in characters, and an end is exclusive.
    pub fn to_json(&self) -> String {
        let place = |byte| {
            let (line, column) = position(&self.text, byte);
            json!({ "line": line, "column": column, "byte": byte })
        };
        let diagnostics = self.diagnostics.iter().map(|Diagnostic { severity, code, message, span, help, .. }| {
            let severity = if *severity == Severity::Error { "error" } else { "warning" };
            let (start, end) = (place(span.start), place(span.end));
            json!({ "severity": severity, "code": code, "message": message, "help": help, "start": start, "end": end })
        });
        let document = json!({
            "format": FORMAT,
            "file": self.name,
            "errors": self.errors(),
            "warnings": self.warnings(),
            "diagnostics": diagnostics.collect::<Vec<_>>(),
        });
        format!("{document:#}\n")
    }
}
