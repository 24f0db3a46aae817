//! The fields of the metadata that change how a csvpath runs.

use shardpath_scalar::notation::{Conventions, DateOrder, DecimalMark, missing_words};
use shardpath_scalar::text::encoding_named;

use super::metadata::Metadata;
use super::{Modes, OnError, Span, Transfer};
use crate::FileSettings;
use crate::diagnostic::Diagnostic;

const DELIMITERS: [(&str, u8); 7] =
    [("comma", b','), ("pipe", b'|'), ("bar", b'|'), ("semi", b';'), ("colon", b':'), ("tab", b'\t'), ("space", b' ')];
const QUOTES: [(&str, u8); 6] = [
    ("quote", b'"'),
    ("quotes", b'"'),
    ("single", b'\''),
    ("single-quote", b'\''),
    ("singlequote", b'\''),
    ("tick", b'`'),
];
const RESULT_FILES: [&str; 7] = ["data", "no-data", "unmatched", "printouts", "vars", "errors", "meta"];

/// Reads the modes. A value that is refused goes to `mistakes`, and leaves its mode at the default.
pub(super) fn read(metadata: &Metadata, mistakes: &mut Vec<Diagnostic>) -> Modes {
    let mut fields = ModeReader { metadata, mistakes };
    let is = |mode, wanted| metadata.get(mode).is_some_and(|(value, _)| value == wanted);
    Modes {
        or: fields.choice("logic-mode", &[("AND", false), ("OR", true)], str::eq_ignore_ascii_case).unwrap_or(false),
        no_matches: fields.switch("return-mode", &[("matches", false), ("no-matches", true)]),
        no_run: fields.switch("run-mode", &[("run", false), ("no-run", true)]),
        keep_unmatched: metadata.get("unmatched-mode").is_some_and(|(value, _)| !value.contains("no-keep")),
        no_default_printer: fields
            .switch("print-mode", &[("default", false), ("no-default", true), ("separate", false)]),
        separate_printouts: is("print-mode", "separate"),
        preceding: is("source-mode", "preceding"),
        files: fields.files(),
        transfers: fields.transfers(),
        on_error: OnError::default().with(metadata.get("validation-mode").map_or("", |(value, _)| value)),
        delimiter: fields.choice("use-delimiter", &DELIMITERS, str::eq),
        quote: fields.choice("use-quotechar", &QUOTES, str::eq),
        file: FileSettings {
            encoding: fields.parsed("use-encoding", "write the name of an encoding, such as windows-1252", |name| {
                Some(encoding_named(name)?.name().to_owned())
            }),
            sheet: fields.parsed("use-sheet", "write the name of a sheet", |name| {
                (!name.is_empty() && !name.contains(['\n', '\r'])).then(|| name.to_owned())
            }),
            skip_lines: fields.count("use-skip-lines"),
            skip_footer: fields.count("use-skip-footer"),
        },
        conventions: Conventions {
            decimal_mark: fields.choice("use-decimal-mark", &DecimalMark::NAMES, str::eq_ignore_ascii_case),
            date_order: fields.choice("use-date-order", &DateOrder::NAMES, str::eq_ignore_ascii_case),
            missing: metadata
                .has("use-missing")
                .then(|| missing_words(metadata.get("use-missing").unwrap_or_default().0)),
        },
        require_match: fields.switch("match-mode", &[("require", true)]),
        tolerance: fields.parsed("use-tolerance", "write a number of lines or a share, such as 10 or 0.1%", |amount| {
            amount.parse().ok()
        }),
    }
}

impl OnError {
    /// What a project's policy, such as `collect, fail, print`, makes of an error.
    pub fn of_policy(words: &str) -> Self {
        Self { raise: false, stop: false, fail: false, keep_vote: false, collect: false, print: false }.with(words)
    }

    /// This, as a validation mode changes it. The words are found as substrings, whatever separates them.
    pub(crate) fn with(self, words: &str) -> Self {
        let says =
            |word: &str, default: bool| !words.contains(&format!("no-{word}")) && (default || words.contains(word));
        Self {
            raise: says("raise", self.raise),
            stop: says("stop", self.stop),
            fail: says("fail", self.fail),
            keep_vote: says("match", self.keep_vote),
            collect: says("collect", self.collect),
            print: says("print", self.print),
        }
    }
}

struct ModeReader<'a> {
    metadata: &'a Metadata,
    mistakes: &'a mut Vec<Diagnostic>,
}

impl<'a> ModeReader<'a> {
    fn choice<T: Copy>(&mut self, mode: &str, choices: &[(&str, T)], same: fn(&str, &str) -> bool) -> Option<T> {
        let (value, span) = self.metadata.get(mode)?;
        let chosen = choices.iter().find(|(name, _)| same(name, value));
        if chosen.is_none() {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.mistakes.push(bad_value(mode, value, span, &names));
        }
        chosen.map(|&(_, meaning)| meaning)
    }

    fn switch(&mut self, mode: &str, choices: &[(&str, bool)]) -> bool {
        self.choice(mode, choices, str::eq).unwrap_or(false)
    }

    fn count(&mut self, mode: &str) -> Option<u64> {
        self.parsed(mode, "write a number of lines, such as 2", |count| count.parse().ok())
    }

    fn parsed<T>(&mut self, mode: &str, help: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
        let (value, span) = self.metadata.stated(mode)?;
        let parsed = parse(value);
        if parsed.is_none() {
            let starts = [value.lines().next(), value.split_whitespace().next()];
            self.mistakes.push(
                match starts.into_iter().flatten().map(str::trim).find(|start| parse(start).is_some()) {
                    Some(start) => bad_value(mode, value, span, &[]).help(lone_colon(mode, start)),
                    None => bad_value(mode, value, span, &[]).help(help),
                },
            );
        }
        parsed
    }

    fn files(&mut self) -> Vec<String> {
        let Some((value, span)) = self.list("files-mode") else { return Vec::new() };
        let files: Vec<String> = value.split(',').map(|file| file.trim().to_owned()).collect();
        if value != "all" && !files.iter().all(|file| RESULT_FILES.contains(&file.as_str())) {
            let help = format!("write `all`, or a list with commas of: {}", RESULT_FILES.join(", "));
            self.mistakes.push(bad_value("files-mode", value, span, &[]).help(help));
        }
        files
    }

    fn transfers(&mut self) -> Vec<Transfer> {
        let Some((value, span)) = self.list("transfer-mode") else { return Vec::new() };
        value.split(',').map(transfer).collect::<Option<_>>().unwrap_or_else(|| {
            let help = "write `FILE > VARIABLE`, or several with commas, as in `data > good, errors > log+`";
            self.mistakes.push(bad_value("transfer-mode", value, span, &[]).help(help));
            Vec::new()
        })
    }

    /// The value of a mode that lists things, unless it lists none.
    fn list(&self, mode: &str) -> Option<(&'a str, Span)> {
        self.metadata.get(mode).filter(|(value, _)| !value.is_empty())
    }
}

fn transfer(text: &str) -> Option<Transfer> {
    let (source, target) = text.split_once('>').map(|(source, target)| (source.trim(), target.trim()))?;
    let variable = target.strip_suffix('+').unwrap_or(target).trim_end();
    let is_name = |name: &str| !name.is_empty() && !name.contains(|c: char| c == '>' || c.is_whitespace());
    (is_name(source) && is_name(variable)).then(|| Transfer {
        source: source.to_owned(),
        variable: variable.to_owned(),
        append: target.ends_with('+'),
    })
}

fn bad_value(mode: &str, value: &str, span: Span, names: &[&str]) -> Diagnostic {
    let message = match value {
        "" => format!("`{mode}` has no value"),
        _ => format!("this is not a value of `{mode}`"),
    };
    let help = match value.split_once(char::is_whitespace) {
        Some((first, _)) if names.iter().any(|name| name.eq_ignore_ascii_case(first)) => lone_colon(mode, first),
        _ => format!("write one of: {}", names.join(", ")),
    };
    Diagnostic::error("bad-mode", message, span).help(help)
}

fn lone_colon(mode: &str, value: &str) -> String {
    format!("a value runs to the next key; end it with a lone colon, as in `{mode}: {value} : other words`")
}
