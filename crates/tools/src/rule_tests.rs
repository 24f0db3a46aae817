//! Runs each csvpath on the file in its `test-data` field, and compares what comes of it with what its fields expect.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;
use shardpath_compiler::Language;
use shardpath_compiler::csvpath::group::{Chosen, Outline};
use shardpath_engine::input::Data;
use shardpath_engine::{
    CompileOptions, Error, Kind, Output, Piece, Rules, RunContext, Step, Verdict, decode, lock, outline, unlock,
};
use shardpath_scalar::text::{counted, nearest, printable, redact};
use shardpath_storage::Location;

const DATA: &str = "test-data";
const PREVIOUS: &str = "test-previous";
const DELIMITER: &str = "test-delimiter";
const QUOTE: &str = "test-quotechar";
const VERDICT: &str = "test-verdict";
const ERROR_LINES: &str = "test-error-lines";
const FIELDS: [&str; 6] = [DATA, PREVIOUS, DELIMITER, QUOTE, VERDICT, ERROR_LINES];

/// The names that FlightPath has for delimiters and quotes, with those of `use-delimiter` and `use-quotechar`.
const CHARACTERS: [(&[&str], u8); 13] = [
    (&["comma"], b','),
    (&["pipe", "bar"], b'|'),
    (&["semi", "semicolon", "semi-colon"], b';'),
    (&["colon"], b':'),
    (&["tab"], b'\t'),
    (&["space"], b' '),
    (&["hash"], b'#'),
    (&["percent"], b'%'),
    (&["star", "asterisk"], b'*'),
    (&["at"], b'@'),
    (&["quote", "quotes"], b'"'),
    (&["single", "single-quote", "single-quotes", "singlequote", "singlequotes"], b'\''),
    (&["tick"], b'`'),
];

/// The most lines that one difference names.
const MAX_LISTED: usize = 10;

/// What came of the test of one csvpath.
#[derive(Debug, Clone, Serialize)]
pub struct TestOutcome {
    /// The rules file.
    pub rules: String,
    /// The csvpath's identity, or else its place.
    pub id: String,
    /// Its `test-data`.
    pub data: String,
    /// Whether the data is valid. None if there is no verdict.
    pub valid: Option<bool>,
    /// How many errors there were.
    pub errors: u64,
    /// How that differs from what is expected, or why there is no verdict. The test has passed if there is nothing.
    pub failures: Vec<String>,
}

impl Display for TestOutcome {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { rules, id, data, valid, errors, failures } = self;
        let word = if failures.is_empty() { "ok" } else { "FAILED" };
        let found =
            valid.map_or("no verdict".into(), |valid| format!("{}, {}", word_for(valid), counted(*errors, "error")));
        writeln!(out, "{word:6}  {}", printable(&format!("{rules}#{id} on {data}: {found}")))?;
        failures.iter().try_for_each(|failure| writeln!(out, "{:8}{}", "", printable(failure)))
    }
}

/// Tests each csvpath of a rules file that has a `test-data` field and is to run.
///
/// # Errors
/// Rules that cannot be read, or that do not compile.
pub fn test_rules(path: &Path, options: &CompileOptions, context: &RunContext) -> Result<Vec<TestOutcome>, Error> {
    let name = path.display().to_string();
    let source = decode(&Rules::read(context.host.locate(path)?)?, &name)?;
    let mut outcomes = Vec::new();
    for (place, outline) in outline(&name, &source, options)?.iter().enumerate() {
        let fields = TestFields { outline, folder: path.parent().unwrap_or(Path::new("")), context };
        if outline.modes.no_run || !fields.are_given() {
            continue;
        }
        let mut alone = options.clone();
        alone.group.members = Some(vec![Chosen { place, position: place }]);
        let rules = Rules::compile(&name, &source, Language::CsvPath, &alone)?;
        let (valid, errors, failures) = match fields.run(&rules) {
            Ok((verdict, differences)) => (Some(verdict.passed()), verdict.error_count, differences),
            Err(error @ (Error::Rules(_) | Error::Cancelled | Error::Internal(_))) => return Err(error),
            Err(error) => (None, 0, vec![redact(&error.to_string()).into_owned()]),
        };
        let (id, data) = (rules.ids().collect(), fields.get(DATA).unwrap_or("no data").to_owned());
        outcomes.push(TestOutcome { rules: name.clone(), id, data, valid, errors, failures });
    }
    Ok(outcomes)
}

/// The `test-` fields of one csvpath.
struct TestFields<'t> {
    outline: &'t Outline,
    /// That of the rules file.
    folder: &'t Path,
    context: &'t RunContext,
}

impl TestFields<'_> {
    fn are_given(&self) -> bool {
        self.get(DATA).is_some() || self.get(VERDICT).is_some() || self.get(ERROR_LINES).is_some()
    }

    /// A value ends with its line, so that prose may follow it.
    fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.outline.metadata.iter().find(|(own, _)| own == key)?;
        value.lines().next().map(str::trim).filter(|value| !value.is_empty())
    }

    fn parsed<T>(&self, key: &str, help: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, Error> {
        let refusal = |value| Error::Usage(format!("{value:?} is not a value of `{key}`: write {help}"));
        self.get(key).map(|value| parse(value).ok_or_else(|| refusal(value))).transpose()
    }

    /// A path starts from the rules file or, as in FlightPath, from the working folder.
    fn path(&self, key: &str) -> Option<PathBuf> {
        let written = Path::new(self.get(key)?);
        let is_there = |path: &Path| {
            let located = self.context.host.locate(path).map(Location::from);
            located.is_ok_and(|file| file.split_sheet().0.exists())
        };
        let beside = self.folder.join(written);
        Some(if !is_there(&beside) && is_there(written) { written.to_owned() } else { beside })
    }

    /// Gives the verdict, and how that differs from what is expected.
    fn run(&self, rules: &Rules) -> Result<(Verdict, Vec<String>), Error> {
        let keys = self.outline.metadata.iter().map(|(key, _)| key.as_str());
        if let Some(key) = keys.filter(|key| key.starts_with("test-")).find(|key| !FIELDS.contains(key)) {
            let hint = nearest(key, FIELDS).map_or(FIELDS.join(", "), str::to_owned);
            return Err(Error::Usage(format!("`{key}` is no field of a test; write {hint}")));
        }
        let data = self.path(DATA).ok_or_else(|| Error::Usage(format!("`{DATA}` names no file")))?;
        let delimiter = self.parsed(DELIMITER, "a character, or a name such as pipe", character)?;
        let quote = self.parsed(QUOTE, "a character, or a name such as single-quote", character)?;
        let is_valid = |word: &str| [true, false].into_iter().find(|&valid| word.eq_ignore_ascii_case(word_for(valid)));
        let valid = self.parsed(VERDICT, "valid or invalid", is_valid)?;
        let lines = self.parsed(ERROR_LINES, "none, or lines such as 3, 7-9", line_ranges)?;
        let context = self.context.with(|options| {
            (options.read.delimiter, options.read.quote) =
                (delimiter.or(options.read.delimiter), quote.or(options.read.quote));
            options.previous = self.path(PREVIOUS).map(|path| path.display().to_string()).or(options.previous.take());
        });
        let found = ErrorLines::default();
        let verdict = shardpath_engine::run(rules, Some(Data::Path(data)), context, &[&found])?.remove(0);

        let mut differences = Vec::new();
        if let Some(valid) = valid.filter(|&valid| valid != verdict.passed()) {
            differences.push(format!("the data should be {}", word_for(valid)));
        }
        if let Some(expected) = lines {
            let found = unlock(found.0);
            let unexpected = found.iter().copied().filter(|line| !expected.iter().any(|range| range.contains(line)));
            differences.extend(listed(unexpected).map(|lines| format!("there should be no error on {lines}")));
            let missing = expected.iter().cloned().flatten().filter(|line| !found.contains(line));
            differences.extend(listed(missing).map(|lines| format!("there should be an error on {lines}")));
        }
        Ok((verdict, differences))
    }
}

fn word_for(valid: bool) -> &'static str {
    if valid { "valid" } else { "invalid" }
}

fn character(name: &str) -> Option<u8> {
    let named = CHARACTERS.iter().find(|(names, _)| names.contains(&name.to_lowercase().as_str()));
    named.map(|&(_, byte)| byte).or(if let &[byte] = name.as_bytes() { Some(byte) } else { None })
}

fn line_ranges(text: &str) -> Option<Vec<RangeInclusive<u64>>> {
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        Some(first.parse().ok()?..=last.parse().ok()?).filter(|range| !range.is_empty())
    };
    let items = text.split([',', ' ']).filter(|item| !item.is_empty() && !text.eq_ignore_ascii_case("none"));
    items.map(range).collect()
}

/// Such as `lines 3, 7`, unless there are none.
fn listed(lines: impl Iterator<Item = u64>) -> Option<String> {
    let mut lines = Vec::from_iter(lines.take(MAX_LISTED + 1).map(|line| line.to_string()));
    lines.get_mut(MAX_LISTED).into_iter().for_each(|last| *last = "and more".into());
    (!lines.is_empty()).then(|| format!("line{} {}", if lines.len() > 1 { "s" } else { "" }, lines.join(", ")))
}

/// The lines with errors, as an editor numbers them.
#[derive(Default)]
struct ErrorLines(Mutex<BTreeSet<u64>>);

impl Output for ErrorLines {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let errors =
            piece.findings.iter().filter(|finding| finding.kind == Kind::Error && (finding.reported || finding.shown));
        let lines = Vec::from_iter(errors.map(|error| error.text_line));
        Some(Box::new(move || {
            lock(&self.0).extend(lines);
            Ok(())
        }))
    }

    fn reads_values(&self) -> bool {
        false
    }
}
