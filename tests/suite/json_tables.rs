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
