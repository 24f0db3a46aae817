use std::time::{Duration, Instant};

use super::*;
use crate::csvpath::syntax::DEFAULT_NESTING_LIMIT;

fn analyzed(source: &str, language: Language) -> Analysis {
    analyze("rules", source, language, DEFAULT_NESTING_LIMIT, pattern::PatternLimits::default())
}

fn codes(source: &str) -> Vec<&'static str> {
    analyzed(source, Language::CsvPath).diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn calls_are_checked_in_the_sound_parts_of_broken_text() {
    assert_eq!(codes("$[*][\n lenght(#a)\n gt(#qty,\n not()\n]"), ["unknown-function", "syntax", "arguments"]);
    assert_eq!(codes("$[*][ and(not(), #a > 1) ]"), ["arguments", "syntax"]);
    assert_eq!(codes("$[*][ lenght(#a, "), ["unknown-function", "syntax"]);
}

#[test]
fn arguments_that_are_in_doubt_are_not_counted() {
    for source in ["$[*][ gt(#qty, ", "$[*][ and(not(yes(), no()) ]", "$[*][ and(yes()), no()) ]"] {
        assert_eq!(codes(source), ["syntax"], "{source}");
    }
}

#[test]
fn traps_are_shown_outside_broken_components() {
    assert_eq!(codes("$[*][\n int(#a)\n #b.x > 1\n #c.x\n]"), ["header-row", "syntax", "unknown-qualifier"]);
}

#[test]
fn nothing_is_imported() {
    assert_eq!(codes(r#"$[*][ import("nowhere") ]"#), [""; 0]);
}

#[test]
fn a_diagnostic_knows_its_file() {
    for language in
        [Language::CsvPath, Language::CsvSchema, Language::CsvSanity, Language::TableSchema, Language::JsonSchema]
    {
        let Analysis { file, diagnostics, .. } = analyzed("\n ]", language);
        assert_eq!(diagnostics[0].file, Some(file));
        assert!(diagnostics[0].render("", "", false).contains("rules:2:2"));
    }
}

/// Each text takes a fraction of a second, and would take minutes if every mistake cost a pass over the rest.
#[test]
fn time_is_linear_however_many_mistakes_there_are() {
    let csvpath = ["not(", "not(\n", "not(#a\n#b\n", ")", "#a, ", "x ", "\"\nx", "not(#a > 1,", "]$[*][", "~\nx "];
    let schema = ["(", "x ", "is(\"", "regex(\"", "\nb: is(\"x", "\n/* b:", "\n/*\nb:", "\nprose", "uri or uri and "];
    for (language, starts, pieces) in [
        (Language::CsvPath, ["$[*][", "$[*"], &csvpath[..]),
        (Language::CsvSchema, ["version 1.2\na: ", "/*\na: "], &schema[..]),
    ] {
        for (start, piece) in starts.iter().flat_map(|start| pieces.iter().map(move |piece| (start, piece))) {
            let began = Instant::now();
            assert!(!analyzed(&format!("{start}{}", piece.repeat(20_000)), language).diagnostics.is_empty());
            assert!(began.elapsed() < Duration::from_secs(20), "{start}{piece}");
        }
    }
}
