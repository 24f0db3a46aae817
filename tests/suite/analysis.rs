//! Analysis of the corpus's rules: whole, cut short, and with a token left out.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;
use shardpath::{CompileOptions, Language, Rules};
use shardpath_compiler::analysis::{Analysis, SyntaxTree, analyze};
use shardpath_compiler::csvpath::syntax::{Expr, ExprKind};
use shardpath_compiler::diagnostic::{Diagnostic, Severity};

/// Compiling is slow, so one in this many of the damaged texts is compiled too.
const COMPILED: usize = 100;

static CORPUS: LazyLock<BTreeMap<String, Language>> = LazyLock::new(|| {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/cases")).unwrap();
    let files =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "jsonl"));
    let rules = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let language =
            Language::of_extension(case["rules_ext"].as_str().unwrap_or_default()).unwrap_or(Language::CsvSanity);
        (case["rules"].as_str().unwrap().to_owned(), language)
    };
    files.flat_map(|path| Vec::from_iter(fs::read_to_string(path).unwrap().lines().map(rules))).collect()
});

/// Analyses a text, and checks that every span is a place in it.
fn analyzed(source: &str, language: Language) -> Analysis {
    let CompileOptions { nesting_limit, pattern_limits, .. } = CompileOptions::default();
    let analysis = analyze("rules", source, language, nesting_limit, pattern_limits);
    let mut spans = Vec::from_iter(analysis.diagnostics.iter().map(|diagnostic| &diagnostic.span));
    match &analysis.tree {
        SyntaxTree::CsvPath(paths) => {
            spans.extend(paths.iter().flat_map(|path| [&path.span, &path.scan_span, &path.match_span]));
            for component in paths.iter().flat_map(|path| &path.components) {
                spans.extend(component.damage.iter().chain([&component.span]));
                component.condition.iter().chain([&component.action]).for_each(|root| add_spans(root, &mut spans));
            }
        }
        SyntaxTree::CsvSchema(schema) => {
            spans.extend(schema.columns.iter().flat_map(|column| [&column.span, &column.name.span]));
            spans.extend(schema.columns.iter().flat_map(|column| &column.rule).map(|expr| &expr.span));
        }
        SyntaxTree::Descriptor => {}
    }
    assert!(spans.into_iter().all(|span| source.get(span.clone()).is_some()), "{source}\n{analysis:#?}");
    analysis
}

fn add_spans<'e>(expr: &'e Expr, spans: &mut Vec<&'e Range<usize>>) {
    spans.push(&expr.span);
    match &expr.kind {
        ExprKind::Call(_, arguments) => arguments.iter().for_each(|argument| add_spans(argument, spans)),
        ExprKind::Equality(left, right) => [left, right].into_iter().for_each(|side| add_spans(side, spans)),
        ExprKind::Assignment(_, right) => add_spans(right, spans),
        _ => {}
    }
}

fn errors(analysis: &Analysis) -> Vec<&Diagnostic> {
    analysis.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).collect()
}

/// The places of the components, or of the columns.
fn places(analysis: &Analysis) -> Vec<Range<usize>> {
    match &analysis.tree {
        SyntaxTree::CsvPath(paths) => {
            paths.iter().flat_map(|path| &path.components).map(|it| it.span.clone()).collect()
        }
        SyntaxTree::CsvSchema(schema) => schema.columns.iter().map(|column| column.span.clone()).collect(),
        SyntaxTree::Descriptor => Vec::new(),
    }
}

/// Rules that compile have no error, and a mistake of syntax that keeps them from it is found at the same place.
fn assert_agrees_with_compiling(analysis: &Analysis, language: Language) {
    let (source, errors) = (&analysis.file.text, errors(analysis));
    match Rules::compile("rules", source, language, &CompileOptions::default()) {
        Ok(_) => assert!(errors.is_empty(), "{source}\n{errors:#?}"),
        Err(refusal) => {
            for mistake in refusal.mistakes.iter().filter(|mistake| mistake.code == "syntax") {
                let is_found =
                    errors.iter().any(|error| (&error.span, &error.message) == (&mistake.span, &mistake.message));
                assert!(is_found, "{source}\n{mistake:#?}");
            }
        }
    }
}

/// The corpus's rules that have no error, with each component on a line of its own.
fn sound_rules() -> impl Iterator<Item = (Analysis, Language)> {
    CORPUS.iter().filter_map(|(source, &language)| {
        let (analysis, mut lines) = (analyzed(source, language), source.clone());
        if language == Language::CsvPath {
            places(&analysis).iter().rev().for_each(|place| lines.insert(place.start, '\n'));
        }
        errors(&analysis).is_empty().then(|| (analyzed(&lines, language), language))
    })
}

/// Words, and each other character that is not white space.
fn tokens(source: &str) -> Vec<Range<usize>> {
    let mut tokens: Vec<Range<usize>> = Vec::new();
    for (at, c) in source.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        match tokens.last_mut() {
            Some(word) if c.is_alphanumeric() && source[..at].ends_with(char::is_alphanumeric) => {
                word.end += c.len_utf8()
            }
            _ => tokens.push(at..at + c.len_utf8()),
        }
    }
    tokens
}

#[test]
fn whole_rules_have_the_errors_that_compiling_finds() {
    for (source, &language) in CORPUS.iter() {
        assert_agrees_with_compiling(&analyzed(source, language), language);
    }
}

#[test]
fn a_prefix_keeps_the_components_before_its_end() {
    let mut random = fastrand::Rng::with_seed(1);
    for (whole, language) in sound_rules() {
        let (source, places_of_whole) = (&whole.file.text, places(&whole));
        for (end, _) in source.char_indices() {
            let prefix = analyzed(&source[..end], language);
            let kept = places(&prefix);
            let lost = places_of_whole
                .iter()
                .find(|place| place.end < end && source[place.end..end].contains('\n') && !kept.contains(place));
            assert_eq!(lost, None, "{}", &source[..end]);
            if random.usize(..COMPILED) == 0 {
                assert_agrees_with_compiling(&prefix, language);
            }
        }
    }
}

#[test]
fn a_missing_token_is_one_mistake_and_spares_the_other_lines() {
    let mut random = fastrand::Rng::with_seed(1);
    for (whole, language) in sound_rules() {
        let (source, places_of_whole) = (&whole.file.text, places(&whole));
        // A comment that loses its `*/` ends soundly at the next one.
        let ends_comment =
            |token: &Range<usize>| source[token.start..].starts_with("*/") || source[..token.end].ends_with("*/");
        for token in tokens(source).into_iter().filter(|token| !ends_comment(token)) {
            let text = [&source[..token.start], &" ".repeat(token.len()), &source[token.end..]].concat();
            let damaged = analyzed(&text, language);
            let kept = places(&damaged);
            let between =
                |place: &Range<usize>| source.get(place.end..token.start).or(source.get(token.end..place.start));
            let mut others =
                places_of_whole.iter().filter(|place| between(place).is_some_and(|text| text.contains('\n')));
            let lost = others.find(|place| !kept.contains(place));
            let errors = errors(&damaged);
            // Without a mistake of syntax, the text may just mean something else.
            assert!(lost.is_none() || errors.iter().all(|error| error.code != "syntax"), "{text}\n{lost:?}");
            // What is left of a name, or of the text of a string, may be an unknown name too.
            assert!(
                errors.iter().filter(|error| !error.code.starts_with("unknown-")).count() <= 1,
                "{text}\n{errors:#?}"
            );
            if random.usize(..COMPILED) == 0 {
                assert_agrees_with_compiling(&damaged, language);
            }
        }
    }
}
