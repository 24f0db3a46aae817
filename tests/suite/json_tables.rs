//! JSONL that is collected as a table.

use std::io::Cursor;
use std::num::NonZeroUsize;

use shardpath::input::Data;
use shardpath::report::{Collected, JsonReport};
use shardpath::{CompileOptions, GroupOptions, Language, Rules, RunOptions};

use crate::harness::{Job, Seen};

const LEDGER: &str = r#"{"credit": 10, "debit": 0}
{"debit": 1, "credit": 25}
{"debit": 40}
{"note": "a,b", "credit": 7, "debit": 2}
"#;

#[track_caller]
fn collect(rules: &str, data: &str) -> Seen {
    let options = RunOptions { header: true, ..RunOptions::default() };
    Job { name: "data.jsonl", options, ..Job::new(rules, data.as_bytes()) }.run().unwrap()
}

#[track_caller]
fn table(components: &str) -> String {
    let seen = collect(&format!("$[*][ {components} ]"), LEDGER);
    assert_eq!(seen.log, [""; 0], "{components}");
    assert_eq!(seen.verdicts[0].line_headers.as_ref().unwrap().join(","), seen.lines[0][0].lines().next().unwrap());
    seen.lines[0][0].replace('\n', " ")
}

#[test]
fn cells_stand_under_their_keys() {
    assert_eq!(table("yes()"), r#"credit,debit,note 10,0, 25,1, ,40, 7,2,"a,b" "#);
    assert_eq!(table("no()"), "credit,debit,note ");
    let [collected, unmatched] = collect("$[1*][ #credit == 25 ]", LEDGER).lines.remove(0);
    assert_eq!((&*collected, &*unmatched), ("credit,debit,note\n25,1,\n", "10,0,\n,40,\n7,2,\"a,b\"\n"));
}

#[test]
fn columns_are_chosen_by_name() {
    assert_eq!(table(r#"collect("debit", "credit")"#), "debit,credit 0,10 1,25 40, 2,7 ");
    assert_eq!(table("firstscan.nocontrib() -> collect(#credit)"), r#"credit 10 25 "" 7 "#);
    assert_eq!(table("collect(#debit) no()"), "debit ");
    assert_eq!(table("remove(#note)"), "credit,debit 10,0 25,1 ,40 7,2 ");
    assert_eq!(table("remove(0, 2)"), "debit 0 1 40 2 ");
}

#[test]
fn edits_keep_them_there() {
    assert_eq!(table("replace(#debit, line_number()) remove(#note)"), "credit,debit 10,0 25,1 ,2 7,3 ");
    assert_eq!(table(r#"append("n", line_number()) remove(#note)"#), "credit,debit,n 10,0,0 25,1,1 ,40,2 7,2,3 ");
    assert_eq!(table(r#"insert(1, "n", line_number()) remove(#note)"#), "credit,n,debit 10,0,0 25,1,1 ,2,40 7,3,2 ");
    assert_eq!(table(r#"rename(#debit, "out") remove(#note)"#), "credit,out 10,0 25,1 ,40 7,2 ");
    assert_eq!(table(r#"collect(#debit) rename(#debit, "out")"#), "out 0 1 40 2 ");
    assert_eq!(
        table(r#"not.nocontrib(#note) -> append("note", "-")"#),
        r#"credit,debit,note 10,0,- 25,1,- ,40,- 7,2,"a,b" "#
    );
}

#[test]
fn arrays_stay_in_their_order() {
    let arrays = "[\"a\", 1]\n[2]\n7\n";
    assert_eq!(collect("$[*][ yes() ]", arrays).lines[0][0], "a,1\n2\n7\n");
    assert_eq!(collect("$[*][ remove(0) append(\"n\", 0) ]", arrays).lines[0][0], "1,0\n0\n0\n");
}

#[test]
fn later_csvpaths_of_a_breadth_first_run_keep_what_is_left() {
    let rules = ["$[*][ remove(#note) ]", "$[*][ remove(#credit) ]"].join("\n---- CSVPATH ----\n");
    let group = GroupOptions { breadth_first: true, ..GroupOptions::default() };
    let seen = Job { name: "data.jsonl", group, ..Job::new(&rules, LEDGER.as_bytes()) }.run().unwrap();
    assert_eq!([&seen.lines[0][0], &seen.lines[1][0]], ["10,0\n25,1\n,40\n7,2\n", "0\n1\n40\n2\n"]);
}

/// The 1,000th record has a second key, and the next has a third.
pub fn with_late_keys() -> String {
    "{\"id\": 1}\n\n".repeat(999) + "{\"last\": 2, \"id\": 3}\n{\"late\": 4, \"id\": 5}\n"
}

#[test]
fn a_key_after_the_first_thousand_records_is_an_error_where_it_would_be_lost() {
    let run = |components: &str, collect, shard_size| {
        let compile = CompileOptions { collect, ..CompileOptions::default() };
        let rules = Rules::compile("rules", &format!("$[*][ {components} ]"), Language::CsvPath, &compile).unwrap();
        let data = Data::Reader { name: "data.jsonl".into(), reader: Box::new(Cursor::new(with_late_keys())) };
        let options = RunOptions { shard_size, threads: NonZeroUsize::new(2), ..RunOptions::default() };
        let (lines, report) =
            (Collected::new(vec![[Some(Vec::new()), None]]), JsonReport::new(&rules, Vec::new()).unwrap());
        let valid = shardpath::run(&rules, Some(data), &options, &[&lines, &report]).unwrap()[0].valid;
        let report: serde_json::Value = serde_json::from_slice(&report.finish().unwrap()).unwrap();
        let lines = String::from_utf8(lines.into_writers().remove(0)[0].take().unwrap()).unwrap();
        (valid, report["results"][0]["errors"].clone(), lines.lines().skip(998).collect::<Vec<_>>().join(" "))
    };
    for shard_size in [100, 1 << 20] {
        let (valid, errors, lines) = run("yes()", true, shard_size);
        assert_eq!((valid, lines.as_str(), errors.as_array().unwrap().len()), (false, "1, 3,2 5,", 1));
        assert_eq!((&errors[0]["line"], &errors[0]["code"]), (&1999.into(), &"unknown-key".into()));
        assert!(errors[0]["message"].as_str().unwrap().contains("late"), "{errors}");
    }
    let sound = |lines: &str| (true, serde_json::json!([]), lines.to_owned());
    assert_eq!(run("yes()", false, 100), sound(""));
    assert_eq!(run("#id == 1", true, 100), sound("1,"));
    assert_eq!(run("collect(#id, #late)", true, 100), sound("1, 3, 5,4"));
    assert_eq!(run("remove(#late)", true, 100), sound("1, 3,2 5,"));
}

#[track_caller]
fn by_key(language: Language, rules: &str, data: &str) -> Seen {
    let options = RunOptions { header: true, ..RunOptions::default() };
    Job { language, name: "data.jsonl", options, ..Job::new(rules, data.as_bytes()) }.run().unwrap()
}

/// Each error as its line, its code and its header.
fn errors(seen: &Seen) -> Vec<String> {
    let brief =
        |error: &serde_json::Value| format!("{} {} {}", error["line"], error["code"], error["header"]).replace('"', "");
    seen.result(0)["errors"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_name_in_collect_that_no_record_has_is_an_error() {
    let mistyped = collect(r#"$[*][ collect("credit", "debti") ]"#, LEDGER);
    assert_eq!(errors(&mistyped), ["0 missing-header debti"]);
    assert!(!mistyped.verdicts[0].valid && mistyped.report.contains(r#"the nearest is \"debit\""#));
    let late = "{\"a\": 1}\n".repeat(1500) + "{\"Late\": 2}\n";
    assert_eq!(errors(&collect(r#"$[*][ collect("a", "late") ]"#, &late)), [""; 0]);
    for components in [r#"append("b", 1) rename("a", "c") collect("b", "c")"#, r#"not(#b) collect(#a, #b)"#] {
        assert_eq!(errors(&collect(&format!("$[*][ {components} ]"), "{\"a\": 1}\n")), [""; 0], "{components}");
    }
    let options = RunOptions { allow_missing_headers: true, ..RunOptions::default() };
    let job = Job { name: "data.jsonl", options, ..Job::new(r#"$[0][ collect("a", "b") ]"#, late.as_bytes()) };
    assert!(job.run().unwrap().verdicts[0].valid);
}

#[test]
fn a_schema_finds_its_columns_by_key() {
    let schema = "version 1.2\nnote: length(*,3)\ndebit: range(0,9)\ncredit: positiveInteger\n";
    let seen = by_key(Language::CsvSchema, schema, &format!("{LEDGER}\n{{}}\n[1]\n{{\n"));
    let errors = errors(&seen);
    let places = Vec::from_iter(
        errors.iter().map(|error| (error.split(' ').next().unwrap(), error.rsplit(' ').next().unwrap())),
    );
    assert_eq!(
        places,
        [("2", "debit"), ("2", "credit"), ("5", "debit"), ("5", "credit"), ("6", "null"), ("7", "null")]
    );
    assert_eq!(seen.lines[0][0], "credit,debit,note\n10,0,\n25,1,\n7,2,\"a,b\"\n");
    let written = "version 1.2\na: is(\"true\")\nb: is(\"2.50\")\nc: empty\nd: is(\"[1, 2]\")\n";
    assert!(
        by_key(Language::CsvSchema, written, r#"{"d": [1, 2], "c": null, "b": 2.50, "a": true}"#).verdicts[0].valid
    );
    let mistyped = by_key(Language::CsvSchema, "version 1.2\ncredit:\ndebti:\nnote:\n", LEDGER);
    assert!(mistyped.report.contains(r#"the keys do not match the schema; missing: \"debti\" (is it \"debit\"?)"#));
}

#[test]
fn a_late_key_is_a_column_only_if_the_rules_name_it() {
    let data = "{\"a\": 1}\n".repeat(1500) + "{\"b\": 2}\n{\"c\": 3}\n";
    assert_eq!(errors(&by_key(Language::CsvSchema, "version 1.2\nb:\na:\n", &data)), ["1501 unknown-key null"]);
}

#[test]
fn no_records_are_no_data_unless_the_schema_permits_that() {
    for (schema, is_valid) in [("version 1.2\na:\n", false), ("version 1.2\n@permitEmpty\na:\n", true)] {
        assert_eq!(by_key(Language::CsvSchema, schema, "\n").verdicts[0].valid, is_valid);
    }
}

#[test]
fn a_ruleset_cleans_the_table() {
    let rules =
        r#"{"rules": [{"applicability": {"Fields": {"field_names": ["note"]}}, "transformer": {"Capitalize": {}}}]}"#;
    let seen = by_key(Language::CsvSanity, rules, "\n{\"id\": 1.50}\n{\"note\": \"ann lee\", \"id\": 2}\n");
    assert_eq!(seen.lines[0][0].lines().collect::<Vec<_>>(), ["Record Number,id,note", "1,1.50,", "2,2,Ann Lee"]);
}

#[test]
fn inferred_rules_pass_their_records_and_fail_others() {
    let record = |n: usize| match n {
        150 => format!(r#"{{"late": true, "mail": "a@b.org", "qty": {n}, "day": 20250101, "7": "x"}}"#),
        _ => format!(
            r#"{{"qty": {n}, "price": {n}.125, "mail": "a@b.org", "tags": [{n}], "day": 20250102, "any": {}}}"#,
            ["1", "\"a\""][n % 2]
        ),
    };
    let data: String = (0..160).map(|n| record(n) + "\n").collect();
    let infer = |text: &str, language| {
        shardpath::infer(Data::Bytes { name: "data.jsonl".into(), bytes: text.into() }, language, RunOptions::default())
    };
    for language in [Language::CsvPath, Language::CsvSchema] {
        let rules = infer(&data, language).unwrap().rules;
        assert!(rules.contains("160 rows") && rules.contains("late"), "{rules}");
        assert_eq!(errors(&by_key(language, &rules, &data)), [""; 0], "{rules}");
        for (right, wrong) in [("\"qty\": 0,", "\"qty\": \"many\","), ("\"mail\": \"a@b.org\",", "")] {
            assert!(!by_key(language, &rules, &data.replacen(right, wrong, 1)).verdicts[0].valid, "{wrong} {rules}");
        }
        assert!(infer(&("{\"a\": 1}\n".repeat(1500) + "{\"late\": 2}"), language).unwrap().rules.contains("late"));
        assert!(infer("{\"a\": 1}\n\n{\"a\"\n", language).unwrap_err().to_string().contains("line 3: not JSON"));
    }
}
