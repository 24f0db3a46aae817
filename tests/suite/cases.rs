//! The conformance cases of `corpora/cases`, whose README describes them.
//!
//! `CASES=PATH` runs another file or folder of cases, and `ONLY=TEXT` those whose id holds the text.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, panic};

use base64::Engine;
use serde_json::{Value, json};
use shardpath::{Language, LocalHost, RunOptions, Settings};
use shardpath_csv::Dialect;

use crate::harness::{Job, Seen};

#[test]
fn every_case_holds() {
    let root =
        env::var_os("CASES").map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/cases"), PathBuf::from);
    let files =
        fs::read_dir(&root).map_or_else(|_| vec![root], |folder| folder.map(|file| file.unwrap().path()).collect());
    let texts = files
        .iter()
        .filter(|file| file.extension().is_some_and(|extension| extension == "jsonl"))
        .map(fs::read_to_string);
    let texts: Vec<String> = texts.collect::<Result<_, _>>().unwrap();
    let only = env::var("ONLY").unwrap_or_default();
    let cases = texts.iter().flat_map(|text| text.lines()).map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases: Vec<Value> = cases.filter(|case| text(&case["id"]).contains(&only)).collect();
    let failures: Vec<String> = (cases.iter())
        .filter_map(|case| {
            let found = panic::catch_unwind(|| differences(case)).unwrap_or_else(|_| vec!["it panicked".into()]);
            (!found.is_empty()).then(|| format!("{}\n  {}\n  {}", case["id"], case["rules"], found.join("\n  ")))
        })
        .collect();
    assert!(
        !cases.is_empty() && failures.is_empty(),
        "{}\n{} of {} failed",
        failures.join("\n"),
        failures.len(),
        cases.len()
    );
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn content(stored: &Value) -> Vec<u8> {
    match stored.as_str() {
        Some(text) => text.into(),
        None => base64::prelude::BASE64_STANDARD.decode(text(&stored["base64"])).unwrap(),
    }
}

/// The case's arguments, which are options of the command.
fn settings(case: &Value) -> Settings {
    let (usual, mut named) = (json!(Settings::default()), serde_json::Map::new());
    let mut words = case["args"].as_array().into_iter().flatten().map(text);
    while let Some(word) = words.next() {
        let name = word.trim_start_matches('-').replace('-', "_");
        match &usual[&name] {
            Value::Bool(_) => _ = named.insert(name, true.into()),
            Value::Array(_) => {
                let pairs = named.entry(name).or_insert(json!([])).as_array_mut().unwrap();
                pairs.push(json!(words.next().unwrap().split_once('=')));
            }
            _ => _ = named.insert(name, words.next().into()),
        }
    }
    Settings::from_named(named).unwrap()
}

fn differences(case: &Value) -> Vec<String> {
    let (data, name) = (content(&case["data"]), format!("data.{}", case["ext"].as_str().unwrap_or("csv")));
    let settings = settings(case);
    let (compile, options) = (settings.compile_options(), settings.run_options());
    let language = Language::of_extension(text(&case["rules_ext"])).unwrap_or(Language::CsvSanity);
    let folder = tempfile::tempdir().unwrap();
    let job = Job {
        format: None,
        rules: text(&case["rules"]),
        language,
        name: &name,
        data: &data,
        options,
        conventions: compile.conventions,
        require_match: compile.require_match,
        schema: compile.schema,
        group: Default::default(),
        host: LocalHost::of_process().in_folder(folder.path()),
    };
    fs::write(folder.path().join(&name), &data).unwrap();
    for (path, stored) in case["files"].as_object().into_iter().flatten() {
        fs::create_dir_all(folder.path().join(path.rsplit_once('/').map_or(".", |(folder, _)| folder))).unwrap();
        if !path.ends_with('/') {
            fs::write(folder.path().join(path), content(stored)).unwrap();
        }
    }
    let (seen, messages) = match job.run() {
        Ok(seen) => (observe(&seen, case, &job.options), places(&seen) + &seen.report + &seen.warnings.concat()),
        Err(refusal) => (json!({ "refused": true }), refusal),
    };
    let mut expected = json!({ "refused": false, "raised": false });
    expected.as_object_mut().unwrap().extend(case["expect"].as_object().unwrap().clone());
    let differs = |(key, wanted): (&String, &Value)| match key.as_str() {
        "refused" if seen[key] != *wanted => Some(format!("refused: wanted {wanted}: {messages:.400}")),
        "stderr_has" => (wanted.as_array().unwrap().iter())
            .find(|word| !messages.to_lowercase().contains(&text(word).to_lowercase()))
            .map(|word| format!("no message has {word}")),
        _ if seen["refused"] == true || same(&seen[key], wanted) => None,
        _ => Some(format!("{key}: wanted {wanted}, got {}", seen[key])),
    };
    expected.as_object().unwrap().iter().filter_map(differs).collect()
}

/// Where the errors are, as the terminal shows it.
fn places(seen: &Seen) -> String {
    let result = seen.result(0);
    let errors = result["errors"].as_array().unwrap().iter();
    errors.map(|error| format!("{}:{}\n", seen.verdicts[0].file, error["text_line"])).collect()
}

/// Equality that does not tell `1` from `1.0`.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(x), Value::Number(y)) if x.is_f64() || y.is_f64() => x.as_f64() == y.as_f64(),
        (Value::Array(x), Value::Array(y)) => x.len() == y.len() && x.iter().zip(y).all(|(x, y)| same(x, y)),
        (Value::Object(x), Value::Object(y)) => {
            x.len() == y.len() && x.iter().all(|(key, x)| y.get(key).is_some_and(|y| same(x, y)))
        }
        _ => a == b,
    }
}

/// The results in the terms of a case's `expect`.
fn observe(seen: &Seen, case: &Value, options: &RunOptions) -> Value {
    let mut result = seen.result(0);
    let all = result["errors"].as_array().unwrap().clone();
    let of = |severity: &'static str| all.iter().filter(move |error| error["severity"] == severity);
    let lines = |severity| of(severity).map(|error| error["line"].as_u64()).collect::<BTreeSet<_>>();
    let cells = of("error").filter_map(|error| Some((error["line"].as_u64(), error["header"].as_str()?)));
    let own = of("error").filter(|error| error["builtin"] == false);
    let character = |key: &str, given: Option<u8>, usual| text(&case[key]).bytes().next().or(given).unwrap_or(usual);
    let dialect = Dialect {
        delimiter: character("output_delimiter", options.read.delimiter, b','),
        quote: character("output_quotechar", options.read.quote, b'"'),
    };
    let records = |output: usize| shardpath_csv::index::records(&seen.lines[0][output], dialect);
    let derived = json!({
        "refused": false,
        "error_lines": lines("error"),
        "warning_lines": lines("warning"),
        "error_cells": cells.collect::<BTreeSet<_>>(),
        "own_errors": own.map(|error| json!([error["line"], error["source"], error["message"]])).collect::<Vec<_>>(),
        "lines": records(0).collect::<Vec<_>>(),
        "unmatched": records(1).filter(|cells| !cells.is_empty()).collect::<Vec<_>>(),
    });
    result.as_object_mut().unwrap().extend(derived.as_object().unwrap().clone());
    result
}
