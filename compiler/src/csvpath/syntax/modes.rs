//! The fields of the metadata that change how a csvpath runs.

use super::metadata::Metadata;
use super::{Modes, OnError, Span};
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
    let mut fields = Fields { metadata, mistakes };
    fields.check_files_mode();
    Modes {
        or: fields.choice("logic-mode", &[("AND", false), ("OR", true)], str::eq_ignore_ascii_case).unwrap_or(false),
        no_matches: fields.switch("return-mode", &[("matches", false), ("no-matches", true)]),
        no_run: fields.switch("run-mode", &[("run", false), ("no-run", true)]),
        keep_unmatched: metadata.get("unmatched-mode").is_some_and(|(value, _)| !value.contains("no-keep")),
        no_default_printer: fields
            .switch("print-mode", &[("default", false), ("no-default", true), ("separate", false)]),
        on_error: on_error(metadata.get("validation-mode").map_or("", |(value, _)| value)),
        delimiter: fields.choice("use-delimiter", &DELIMITERS, str::eq),
        quote: fields.choice("use-quotechar", &QUOTES, str::eq),
    }
}

/// The words are searched for as substrings, so what separates them does not matter.
fn on_error(words: &str) -> OnError {
    let says = |word: &str, default: bool| !words.contains(&format!("no-{word}")) && (default || words.contains(word));
    let default = OnError::default();
    OnError {
        raise: says("raise", default.raise),
        stop: says("stop", default.stop),
        fail: says("fail", default.fail),
        keep_vote: says("match", default.keep_vote),
        collect: says("collect", default.collect),
        print: says("print", default.print),
    }
}

struct Fields<'a> {
    metadata: &'a Metadata,
    mistakes: &'a mut Vec<Diagnostic>,
}

impl Fields<'_> {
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

    fn check_files_mode(&mut self) {
        let Some((value, span)) = self.metadata.get("files-mode") else { return };
        if !matches!(value, "" | "all") && !value.split(',').all(|file| RESULT_FILES.contains(&file.trim())) {
            let help = format!("write `all`, or a list with commas of: {}", RESULT_FILES.join(", "));
            self.mistakes.push(bad_value("files-mode", value, span, &[]).help(help));
        }
    }
}

fn bad_value(mode: &str, value: &str, span: Span, names: &[&str]) -> Diagnostic {
    let message = match value {
        "" => format!("`{mode}` has no value"),
        _ => format!("this is not a value of `{mode}`"),
    };
    let help = match value.split_once(char::is_whitespace) {
        Some((first, _)) if names.iter().any(|name| name.eq_ignore_ascii_case(first)) => {
            format!("a value runs to the next key; end it with a lone colon, as in `{mode}: {first} : other words`")
        }
        _ => format!("write one of: {}", names.join(", ")),
    };
    Diagnostic::error("bad-mode", message, span).help(help)
}
