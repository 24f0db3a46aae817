//! The fields that say where a file's table is, and the names of headers in quotes.

use std::num::NonZeroU64;
use std::sync::Arc;

use shardpath::frame::Frame;
use shardpath::input::Data;
use shardpath::ranges::{RangeReader, RangedFile};
use shardpath::{CompileOptions, Language, Rules, RunOptions};

use crate::harness::{Job, run};

fn compile(source: &str) -> Rules {
    Rules::compile("rules", source, Language::CsvPath, &CompileOptions::default()).unwrap()
}

#[test]
fn a_field_wins_over_its_option() {
    let rules = "~ use-encoding: cp1252 use-skip-lines: 0 use-skip-footer: 1 ~
        $[1*][ last.nocontrib() -> print(\"$.headers.Größe of $.csvpath.total_lines\") ]";
    let mut job = Job::new(rules, b"Gr\xf6\xdfe,n\n1,a\n2,b\n\"Summe,3\n");
    let read = &mut job.options.read;
    (read.encoding, read.skip_lines, read.skip_footer) = (Some("utf-16".into()), 2, 3);
    assert_eq!(job.run().unwrap().summary(), "1,a\n2,b\n> 2 of 3");
}

#[test]
fn a_bad_value_refuses_the_rules() {
    for (field, words) in [
        ("use-encoding: klingon", "the name of an encoding"),
        ("use-encoding: latin1 as the bank sends it", "`use-encoding: latin1 : other words`"),
        ("use-sheet: Q1 sales\nChecks the totals.", "`use-sheet: Q1 sales : other words`"),
        ("use-sheet:", "`use-sheet` has no value"),
        ("use-skip-lines: -1", "a number of lines"),
        ("use-skip-footer: two", "a number of lines"),
    ] {
        let message = Job::new(&format!("~ {field} ~ $[*][ yes() ]"), b"a\n").run().unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_near_miss_is_warned_of_and_prose_is_not() {
    let warned = |comment: &str| {
        let warnings = compile(&format!("~ {comment} ~ $[1*][ integer(#a) ]")).warnings();
        warnings.into_iter().filter(|warning| warning.code == "unknown-field").find_map(|warning| warning.help)
    };
    for (comment, field) in [
        ("name: our orders encoding: latin1", "use-encoding"),
        ("use_encoding: latin1", "use-encoding"),
        ("use-encodng: latin1", "use-encoding"),
        ("id: a sheet: Q1 sales", "use-sheet"),
        ("skip-lines: 2", "use-skip-lines"),
        ("use-skip-rows: 2", "use-skip-lines"),
        ("Checks orders.\nfooter: 1", "use-skip-footer"),
        ("decimal-mark: comma", "use-decimal-mark"),
        ("use-decimal: comma", "use-decimal-mark"),
        ("date-order: dmy", "use-date-order"),
        ("missing: NA", "use-missing"),
        ("missing: n/a|not known", "use-missing"),
    ] {
        assert_eq!(warned(comment), Some(format!("write `{field}`")), "{comment}");
    }
    for comment in [
        "use-encoding: latin1 use-sheet: A use-missing: NA match-mode: require",
        "Checks the balance sheet: assets",
        "sheet: the one that finance sends every month",
        "missing: ids are errors",
        "A note on encoding: the bank may change it",
        "use-case: billing user: kim",
        "encoding: latin1 use-encoding: latin1",
    ] {
        assert_eq!(warned(comment), None, "{comment}");
    }
}

#[test]
fn a_quoted_header_may_hold_any_character() {
    let rules = r#"$[1*][ gt(#"Weight (kg) €", 1) @a = #"net, in $ ~ [1]" print("$.headers.'Weight (kg) €'!") ]"#;
    assert_eq!(run(rules, "Weight (kg) €,\"net, in $ ~ [1]\"\n2,3\n").summary(), "2,3\n> 2!\n@a = '3'");
}

#[test]
fn every_language_sees_the_file_without_its_footer() {
    for (language, rules) in
        [(Language::CsvSchema, "version 1.2\nid: positiveInteger"), (Language::CsvSanity, r#"{"rules": []}"#)]
    {
        let mut job = Job { language, ..Job::new(rules, b"id\n1\n2\nTotal,\xff,3\n") };
        job.options.read.skip_footer = 1;
        let verdict = &job.run().unwrap().verdicts[0];
        assert_eq!((verdict.valid, verdict.scan_count), (true, 2));
    }
}

#[test]
fn the_footer_of_a_frame_may_span_batches() {
    let batch = |ids: &[&str]| Box::new(vec![Vec::from_iter(ids.iter().map(|&id| id.to_owned()))]) as _;
    let frame = Frame::new(vec!["id".into()], vec![batch(&["1", "2", "total"]), batch(&["end"])]);
    let rules = compile("~ use-skip-footer: 2 ~ $[1*][ integer(#id) last.nocontrib() -> @last = #id ]");
    let data = Data::Frame { name: "frame".into(), frame };
    let verdict = &shardpath::run(&rules, Some(data), RunOptions::default(), &[]).unwrap()[0];
    assert_eq!((verdict.valid, verdict.scan_count, &*verdict.variables[0].1.to_string()), (true, 2, "2"));
}

#[test]
fn byte_ranges_end_before_the_footer() {
    let rules = compile("~ use-skip-lines: 1 use-skip-footer: 2 ~ $[1*][ integer(#id) ]");
    let table = format!("Title\nid,n\n{}", "1,a\n".repeat(100));
    let data = format!("{table}\"Total\nof all\",1\n\"end\n{}\x1a", ",\n".repeat(100_000)).into_bytes();
    let store = RangeReader::remote("a.csv", Arc::new(data));
    let file = RangedFile::open(&rules, store, RunOptions::default()).unwrap();
    assert_eq!(file.cuts(NonZeroU64::new(50).unwrap()).unwrap().last().unwrap().end, table.len() as u64);
}
