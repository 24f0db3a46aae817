//! The words of the terminal: an error, a verdict, and what a whole run comes to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write as _;

use anstyle::{AnsiColor, Style};
use shardpath_engine::{Finding, Kind, Limit, Verdict};
use shardpath_scalar::text::{counted, printable, redact};

use super::origin::ProblemOrigin;

const BAD: Style = AnsiColor::Red.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const HEADING: Style = Style::new().bold();

/// The most rules, and the most files, that one list names.
const MAX_LISTED: usize = 20;
/// The most characters of a value that are shown.
const LONGEST_VALUE: usize = 60;

/// Whether words are coloured.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Palette(pub(super) bool);

impl Palette {
    fn paint(self, style: Style, text: &str) -> String {
        if self.0 { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    pub(super) fn finding(self, finding: &Finding, file: &str) -> String {
        let severity =
            if finding.kind == Kind::Error { self.paint(BAD, "error") } else { self.paint(DOUBTFUL, "warning") };
        let place = if finding.whole_file { file.to_owned() } else { format!("{file}:{}", finding.text_line) };
        let (text, header) = (finding.text, finding.header.filter(|_| !finding.whole_file));
        let unsaid = finding.value.filter(|value| !text.contains(&format!("\"{value}\"")));
        let words = match (header, unsaid) {
            (Some(header), Some(value)) => format!("{text} ({header} is {})", quoted(&redact(value))),
            (Some(header), None) if header != finding.source => format!("{header}: {text}"),
            _ => text.to_owned(),
        };
        let words = format!("[{}] {}", finding.source, redact(&words));
        format!("{}: {severity} {}\n", self.paint(HEADING, &printable(&place)), printable(&words))
    }

    pub(super) fn refusal(self, file: &str, reason: &str) -> String {
        format!("{}: {}\n", self.paint(BAD, "error"), printable(&format!("{file}: {reason}")))
    }

    pub(super) fn verdict(self, verdict: &Verdict, in_group: bool) -> String {
        let subject = if in_group { format!("{} ({})", verdict.file, verdict.id) } else { verdict.file.clone() };
        let subject = printable(&subject);
        if !verdict.ran {
            return format!("{subject}: not run\n");
        }
        let word = match (verdict.raised, verdict.valid) {
            (true, _) => self.paint(BAD, "ENDED BY AN ERROR"),
            (_, true) => self.paint(GOOD, "valid"),
            (_, false) => self.paint(BAD, "INVALID"),
        };
        let (scanned, errors) = (counted(verdict.scan_count, "line"), counted(verdict.error_count, "error"));
        let mut facts = format!("{scanned} scanned, {} matched, {errors}", verdict.match_count);
        match (verdict.tolerated(), &verdict.tolerance) {
            (Some(tolerated), _) => _ = write!(facts, "; {tolerated}"),
            (None, Some(tolerance)) if verdict.error_line_count > 0 => {
                _ = write!(facts, " on {}; the tolerance is {tolerance}", counted(verdict.error_line_count, "line"));
            }
            (None, _) => {}
        }
        if verdict.empty_row_count > 0 {
            _ = write!(facts, "; {} passed over", counted(verdict.empty_row_count, "empty row"));
        }
        if let Some(sheet) = &verdict.chosen_sheet {
            _ = write!(facts, "; sheet {} read", printable(&format!("\"{sheet}\"")));
        }
        if let Some(delimiter) = verdict.detected_delimiter.filter(|&delimiter| delimiter != ',') {
            _ = write!(facts, "; delimiter {delimiter:?} detected");
        }
        if let Some(limit) = verdict.ended_early {
            _ = write!(facts, "; ended early by --{}", limit.name());
        }
        format!("{subject}: {word} ({facts})\n")
    }
}

fn quoted(value: &str) -> String {
    match value.char_indices().nth(LONGEST_VALUE) {
        _ if value.is_empty() => "empty".to_owned(),
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}

/// The errors or the warnings that are counted together.
pub(super) type ProblemKey = ProblemOrigin<String>;

/// How often a rule has spoken.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ErrorCount {
    pub(super) found: u64,
    pub(super) shown: u64,
    /// The line of the first, unless that is about the whole file.
    pub(super) first_line: Option<u64>,
    pub(super) files: u64,
}

/// The rules of one file, with the line where each first spoke.
pub(super) fn rules_of_file(counts: &BTreeMap<ProblemKey, ErrorCount>) -> String {
    let place = |count: &ErrorCount| match (count.first_line, count.found) {
        (None, _) => String::new(),
        (Some(line), 1) => format!(", on line {line}"),
        (Some(line), _) => format!(", from line {line} on"),
    };
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| count.first_line);
    table(counts.into_iter().map(|(rule, count)| (count.found, rule.is_warning, format!("{rule}{}", place(count)))))
}

/// Rows of a count, whether it is of warnings, and words. The most errors come first.
fn table(rows: impl Iterator<Item = (u64, bool, String)>) -> String {
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|&(count, warns, _)| (warns, Reverse(count)));
    let amount = |&(count, warns, _): &(u64, bool, String)| counted(count, if warns { "warning" } else { "error" });
    let (listed, rest) = rows.split_at(rows.len().min(MAX_LISTED));
    let digits = |count: u64| count.to_string().len();
    let most_digits = listed.iter().map(|row| digits(row.0)).max().unwrap_or(0);
    let amounts: Vec<_> = listed.iter().map(|row| " ".repeat(most_digits - digits(row.0)) + &amount(row)).collect();
    let width = amounts.iter().map(String::len).max().unwrap_or(0);
    let mut text = String::new();
    for (amount, (.., words)) in amounts.iter().zip(listed) {
        _ = writeln!(text, "  {amount:width$}  {}", printable(words));
    }
    if !rest.is_empty() {
        _ = writeln!(text, "  and {}", counted(rest.len() as u64, "more rule"));
    }
    text
}

/// What the files that are done come to.
#[derive(Debug, Default)]
pub(super) struct RunSummary {
    valid: u64,
    invalid: u64,
    refused: u64,
    unread: u64,
    /// The errors that were let through.
    tolerated: u64,
    limit: Option<Limit>,
    /// The first few files that did not pass, each with why.
    failures: Vec<String>,
    /// By program: its identity, and its rules.
    units: Vec<(String, BTreeMap<ProblemKey, ErrorCount>)>,
    /// Whether a program has failed the current file, and how many errors that has had.
    current: (bool, u64),
}

impl RunSummary {
    pub(super) fn new(units: usize) -> Self {
        Self { units: vec![Default::default(); units], ..Self::default() }
    }

    /// How many of a rule's findings have been shown for earlier files.
    pub(super) fn shown(&self, unit: usize, rule: &ProblemKey) -> u64 {
        self.units[unit].1.get(rule).map_or(0, |count| count.shown)
    }

    pub(super) fn add(&mut self, unit: usize, verdict: &Verdict, counts: BTreeMap<ProblemKey, ErrorCount>) {
        let (id, rules) = &mut self.units[unit];
        id.clone_from(&verdict.id);
        for (rule, count) in counts {
            let all = rules.entry(rule).or_default();
            (all.found, all.shown, all.files) = (all.found + count.found, all.shown + count.shown, all.files + 1);
        }
        self.tolerated += verdict.tolerated().map_or(0, |tolerated| tolerated.errors);
        self.current = (self.current.0 || !verdict.passed(), self.current.1 + verdict.error_count);
        if unit + 1 < self.units.len() {
            return;
        }
        match std::mem::take(&mut self.current) {
            _ if !verdict.ran && verdict.ended_early.is_some() => {
                (self.unread, self.limit) = (self.unread + 1, verdict.ended_early);
            }
            (false, _) => self.valid += 1,
            (true, errors) => {
                self.invalid += 1;
                let why = if errors > 0 { format!(", {}", counted(errors, "error")) } else { String::new() };
                self.list(|| format!("{}: invalid{why}", verdict.file));
            }
        }
    }

    pub(super) fn add_refusal(&mut self, file: &str, reason: &str) {
        self.refused += 1;
        self.list(|| format!("{file}: unreadable, {reason}"));
    }

    fn list(&mut self, failure: impl FnOnce() -> String) {
        self.failures.extend((self.failures.len() < MAX_LISTED).then(failure));
    }

    /// What is left to say at the end of a run. `report` names a file that has every error.
    pub(super) fn closing(&self, palette: Palette, report: Option<&str>) -> String {
        let files = self.valid + self.invalid + self.refused + self.unread;
        let mut text = if files > 1 { self.of_files(files, palette) } else { String::new() };
        let counts = self.units.iter().flat_map(|(_, rules)| rules.values());
        let (found, shown) = counts.fold((0, 0), |(found, shown), count| (found + count.found, shown + count.shown));
        if shown < found {
            let advice = report.map_or_else(
                || "For all of them give --errors FILE, or --html FILE for a page to send.".to_owned(),
                |report| format!("All of them are in {}.", printable(report)),
            );
            let has_warnings = self.units.iter().flat_map(|(_, rules)| rules.keys()).any(|rule| rule.is_warning);
            let noun = if has_warnings { "errors and warnings" } else { "errors" };
            _ = writeln!(text, "Shown: {shown} of {found} {noun}. {advice}");
        }
        text
    }

    fn of_files(&self, files: u64, palette: Palette) -> String {
        let unread = format!("not read because of --{}", self.limit.map_or("", Limit::name));
        let kinds = [
            (self.valid, "valid", GOOD),
            (self.invalid, "invalid", BAD),
            (self.refused, "unreadable", BAD),
            (self.unread, &unread, DOUBTFUL),
        ];
        let kinds = kinds.iter().filter(|(count, ..)| *count > 0);
        let kinds: Vec<_> =
            kinds.map(|(count, word, style)| palette.paint(*style, &format!("{count} {word}"))).collect();
        let tolerated = if self.tolerated > 0 {
            format!("; {} tolerated", counted(self.tolerated, "error"))
        } else {
            String::new()
        };
        let mut text =
            format!("\n{}: {}{tolerated}\n", palette.paint(HEADING, &counted(files, "file")), kinds.join(", "));
        self.failures.iter().for_each(|failure| _ = writeln!(text, "  {}", printable(failure)));
        let unlisted = self.invalid + self.refused - self.failures.len() as u64;
        if unlisted > 0 {
            _ = writeln!(text, "  and {}", counted(unlisted, "more file"));
        }
        let rules = table(self.units.iter().flat_map(|(id, rules)| {
            let owner = if self.units.len() > 1 { format!(" of {id}") } else { String::new() };
            rules.iter().map(move |(rule, count)| {
                (count.found, rule.is_warning, format!("{rule}{owner}, in {}", counted(count.files, "file")))
            })
        }));
        if !rules.is_empty() {
            _ = write!(text, "{}:\n{rules}", palette.paint(HEADING, "By rule"));
        }
        text
    }
}
