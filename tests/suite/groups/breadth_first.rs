//! Runs in which each line passes through all csvpaths in order.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use shardpath::input::Data;
use shardpath::{Agreement, CompileOptions, GroupOptions, Language, Output, OutputEvent, Rules, RunOptions};
use shardpath_engine::Compiled;

use super::{ORDERS, in_project, refused, run, run_on, text};
use crate::harness::Seen;

/// A csvpath that notes the lines that it evaluates.
const WATCH: &str = r#"$[*][ push("seen", line_number()) ]"#;

fn by_line() -> GroupOptions {
    GroupOptions { breadth_first: true, ..in_project(&[]) }
}

/// A csvpath that calls something on the line with this id, and then watches.
fn signal(id: u32, call: &str) -> String {
    format!(r#"$[*][ #id.nocontrib == {id} -> {call} push("seen", line_number()) ]"#)
}

/// The printed form of a variable in each csvpath.
fn each(seen: &Seen, name: &str) -> Vec<String> {
    let values = seen.verdicts.iter().map(|verdict| verdict.variables.iter().find(|(own, _)| own == name));
    values.map(|found| found.map_or(String::new(), |(_, value)| value.to_string())).collect()
}

fn collected(seen: &Seen) -> Vec<&str> {
    seen.lines.iter().map(|[collected, _]| collected.as_str()).collect()
}

#[test]
fn later_csvpaths_see_the_edits_of_earlier_ones() {
    let last = "$[1-2][ @last = #name ]";
    let csvpaths = [last, "$[2][ replace(#name, upper(#name)) ]", last];
    let seen = run(&csvpaths, by_line());
    assert_eq!(collected(&seen), ["1,ann,5\n2,bob,0\n", "2,BOB,0\n", "1,ann,5\n2,BOB,0\n"]);
    assert_eq!(each(&seen, "last"), ["bob", "", "BOB"]);
    assert_eq!(each(&run(&csvpaths, in_project(&[])), "last"), ["bob", "", "bob"]);
}

#[test]
fn new_columns_have_their_names_later_on_but_other_changes_to_the_headers_stay_private() {
    let seen = run(
        &[
            "$[1-2][ replace(#qty, 1) @name = #name ]",
            r#"$[0-2][ insert(0, "n", line_number()) append("big", upper(#1), yes()) rename(#qty, "count") ]"#,
            r#"$[1-2][ @name = concat(#n, #name, #big) ]"#,
        ],
        by_line(),
    );
    assert_eq!(each(&seen, "name"), ["bob", "", "2bob2"]);
    let headers: Vec<String> = seen.verdicts.iter().map(|verdict| verdict.headers.join(",")).collect();
    assert_eq!(headers, ["id,name,qty", "n,id,name,count,big", "n,id,name,qty,big"]);
    assert!(seen.verdicts[2].valid);
}

#[test]
fn later_csvpaths_write_what_is_left_of_a_returned_line() {
    let narrows = "$[1-2][ remove(#id) #id == 1 ]";
    let seen = run(&[narrows, "$[1-2][ yes() ]"], by_line());
    assert_eq!(collected(&seen), ["ann,5\n", "ann,5\n2,bob,0\n"]);
    let seen =
        run(&[narrows, r#"$[1-2][ append("x", "y") ]"#, "$[1-2][ remove(#qty) ]", "$[1][ collect(#id) ]"], by_line());
    assert_eq!(collected(&seen)[1..], ["ann,5,y\n2,bob,0,y\n", "ann,y\n2,bob,y\n", "1\n"]);
}

#[test]
fn skip_all_keeps_the_line_from_later_csvpaths() {
    let first = "$[1*][ firstscan.nocontrib() -> @seen = line_number() ]";
    let seen = run(&[WATCH, &signal(1, "skip_all()"), WATCH, first], by_line());
    assert_eq!(each(&seen, "seen"), ["[0, 1, 2, 3, 4, 5]", "[0, 2, 3, 4, 5]", "[0, 2, 3, 4, 5]", "2"]);
    assert_eq!(seen.verdicts.iter().map(|verdict| verdict.scan_count).collect::<Vec<_>>(), [6, 6, 5, 4]);
    assert_eq!([&seen.lines[1][1], &seen.lines[2][1]], ["1,ann,5\n", ""]);
}

#[test]
fn advance_all_starts_with_this_line_for_later_csvpaths() {
    let seen = run(&[WATCH, &signal(1, "advance_all(2)"), WATCH, &WATCH.replace('*', "2*")], by_line());
    assert_eq!(each(&seen, "seen"), ["[0, 1, 2, 3, 4, 5]", "[0, 1, 4, 5]", "[0, 3, 4, 5]", "[4, 5]"]);
}

#[test]
fn stop_all_comes_after_the_line_for_earlier_csvpaths_and_before_it_for_later_ones() {
    let seen = run(&[WATCH, &signal(2, "stop_all()"), WATCH], by_line());
    assert_eq!(each(&seen, "seen"), ["[0, 1, 2]", "[0, 1]", "[0, 1]"]);
    assert!(seen.verdicts.iter().all(|verdict| verdict.ran && verdict.valid));
}

#[test]
fn fail_all_is_seen_by_the_next_csvpath_to_look() {
    let look = r#"$[1-3][ push("valid", valid()) ]"#;
    let seen = run(&[look, &signal(2, "fail_all()"), look], by_line());
    assert_eq!(each(&seen, "valid"), ["[True, True, False]", "", "[True, False, False]"]);
    assert!(seen.verdicts.iter().all(|verdict| !verdict.valid));
}

#[test]
fn each_csvpath_has_its_own_end_errors_and_verdict() {
    let seen = run(
        &[
            "$[1*][ replace(#name, 0) stop(#id == 2) ]",
            "~ validation-mode: raise ~ $[1*][ int(#qty) ]",
            r#"$[1*][ counter.n() last.nocontrib() -> print("$.variables.n") ]"#,
            "$[2-3][ counter.n() last.nocontrib() -> fail() ]",
        ],
        by_line(),
    );
    let ends = seen.verdicts.iter().map(|end| (end.scan_count, end.line_count, end.error_count, end.valid, end.raised));
    let wanted = [(2, 3, 0, true, false), (4, 5, 1, false, true), (5, 6, 0, true, false), (2, 4, 0, false, false)];
    assert_eq!(ends.collect::<Vec<_>>(), wanted);
    assert_eq!(each(&seen, "n"), ["", "", "5", "2"]);
    assert_eq!(seen.result(2)["printouts"]["default"], serde_json::json!(["5"]));
}

#[test]
fn the_run_reads_no_further_once_all_have_ended() {
    let seen =
        run_on(&["$[1][ replace(#a, 0) ]", "$[*][ stop(#a == 2) ]"], "a\n1\n2\n\"never closed", by_line()).unwrap();
    assert!(seen.verdicts.iter().all(|verdict| verdict.valid));
}

#[test]
fn computed_names_belong_to_their_csvpath() {
    let seen = run(
        &["$[1-2][ put(#name, 1) replace(#qty, 0) ]", "$[2-3][ put(#name, 2) @any = any(variables(), 1) ]"],
        by_line(),
    );
    assert_eq!([each(&seen, "ann"), each(&seen, "bob"), each(&seen, "any")], [["1", ""], ["1", "2"], ["", "False"]]);
}

#[test]
fn a_reference_to_the_running_group_keeps_a_plain_value_and_follows_a_stack() {
    let seen = run(
        &[
            r#"~ owner: Ada ~ $[1*][ @n = line_number() push("ids", #id) track.names(#id, #name) ]"#,
            r#"$[2-3][ @n = $g.variables.n @ids = size($g.variables.ids) @third = $g.variables.names.3
                       print("$g.variables.n $g.metadata.owner") ]"#,
            "$[0-1][ @n = $g.variables.n ]",
        ],
        by_line(),
    );
    assert_eq!([&each(&seen, "n")[1], &each(&seen, "ids")[1], &each(&seen, "third")[1]], ["2", "3", "c,y"]);
    assert_eq!(seen.result(1)["printouts"]["default"], serde_json::json!(["2 Ada", "3 Ada"]));
    assert_eq!((seen.verdicts[2].error_count, &*each(&seen, "n")[2]), (1, "1"));
    refused(&[WATCH, "$[*][ in(#id, $g.headers.id) ]"], by_line(), &["no results while it runs breadth-first"]);
}

#[test]
fn the_group_passes_on_what_any_or_all_return_as_the_last_leaves_it() {
    #[derive(Default)]
    struct Passed(Mutex<Vec<u8>>);
    impl Output for Passed {
        fn write(&self, event: OutputEvent) -> io::Result<()> {
            match event {
                OutputEvent::PassedOn { lines } => self.0.lock().unwrap().write_all(lines),
                _ => Ok(()),
            }
        }
    }
    let passed = |csvpaths: &[&str], agreement, no_matches| {
        let options = CompileOptions {
            group: GroupOptions { passes_on: Some(agreement), no_matches, ..by_line() },
            ..Default::default()
        };
        let rules = Rules::compile("g", &text(csvpaths), Language::CsvPath, &options).unwrap();
        let (data, passed) = (Data::Bytes { name: "d.csv".into(), bytes: ORDERS.into() }, Passed::default());
        shardpath::run(&rules, Some(data), &RunOptions { shard_size: 8, ..Default::default() }, &[&passed]).unwrap();
        String::from_utf8(passed.0.into_inner().unwrap()).unwrap()
    };
    let csvpaths = ["$[1-2][ yes() ]", "$[2-4][ replace(#name, 0) not(#id == 4) ]"];
    assert_eq!(passed(&csvpaths, Agreement::Any, false), "1,ann,5\n2,0,0\n3,0,7\n");
    assert_eq!(passed(&csvpaths, Agreement::All, false), "2,0,0\n3,0,7\n");
    assert_eq!(passed(&csvpaths[1..], Agreement::All, true), "4,0,x\n");
}

#[test]
fn only_csvpaths_that_bear_on_each_other_share_a_program() {
    let options = CompileOptions { group: by_line(), ..Default::default() };
    let csvpaths = text(&[WATCH, WATCH, "$[*][ replace(#id, 0) ]", WATCH]);
    let rules = Rules::compile("g", &csvpaths, Language::CsvPath, &options).unwrap();
    let shared = rules.units().windows(2).map(|pair| Arc::ptr_eq(&pair[0].program, &pair[1].program));
    assert_eq!(shared.collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn edits_alone_leave_no_ordered_work() {
    let options = CompileOptions { group: by_line(), collect: true, ..Default::default() };
    let csvpaths = text(&["$[1*][ skip_all(empty(#id)) replace(#name, upper(#name)) ]", "$[*][ integer(#qty) #name ]"]);
    let rules = Rules::compile("g", &csvpaths, Language::CsvPath, &options).unwrap();
    assert_eq!(rules.units()[0].program.steady.sequential, []);
}

#[test]
fn csvpaths_that_share_lines_cannot_read_them_differently() {
    let edits = "~ use-delimiter: pipe ~ $[1*][ replace(#a, 0) ]";
    assert_eq!(collected(&run_on(&[edits, "$[1*][ #b ]"], "a|b\n1,5|2\n", by_line()).unwrap()), ["0|2\n", "0|2\n"]);
    refused(&[edits, "~ use-delimiter: tab ~ $[*][ yes() ]"], by_line(), &["another delimiter"]);
}

#[test]
fn w1_a_syntax_error_refuses_the_run() {
    refused(&["$[1][ yes( ]", WATCH], by_line(), &["rules:1:"]);
}

#[test]
fn w6_preceding_is_refused_rather_than_dropped() {
    refused(&[WATCH, "~ source-mode: preceding ~ $[*][ yes() ]"], by_line(), &["needs a serial run"]);
}

#[test]
fn w7_unmatched_lines_and_tables_are_kept() {
    let csvpaths = [
        "$[1-2][ parquet.p(integer(#id), wildcard()) replace(#qty, 1) ]",
        "~ unmatched-mode: keep ~ $[1-2][ #id == 2 ]",
    ];
    let seen = run(&csvpaths, GroupOptions { archived: true, ..by_line() });
    assert_eq!(seen.lines[1], ["2,bob,1\r\n", "id,name,qty\r\n1,ann,1\r\n"]);
    assert_eq!(seen.files.join("\n"), "==> parquet/p.parquet <==\nid\n1\n2");
}

#[test]
fn w10_a_signal_whose_condition_fails_reaches_nobody() {
    for call in ["stop_all(#id == 99)", "skip_all(#id == 99)"] {
        assert_eq!(each(&run(&[&format!("$[*][ {call} ]"), WATCH], by_line()), "seen")[1], "[0, 1, 2, 3, 4, 5]");
    }
}

#[test]
fn w10_skip_all_as_the_last_component_skips_its_own_line() {
    assert_eq!(each(&run(&["$[*][ skip_all(#id == 2) ]", WATCH], by_line()), "seen")[1], "[0, 1, 3, 4, 5]");
}

#[test]
fn w13_a_csvpath_that_is_set_not_to_run_is_passed_by() {
    let off = "~ run-mode: no-run ~ $[*][ stop_all() fail_all() ]";
    let seen = run(&["$[1][ replace(#name, 0) ]", off, "$[1][ yes() ]"], by_line());
    assert_eq!(collected(&seen), ["1,0,5\n", "", "1,0,5\n"]);
    let ends = seen.verdicts.iter().map(|verdict| (&*verdict.id, verdict.ran, verdict.valid));
    assert_eq!(ends.collect::<Vec<_>>(), [("0", true, true), ("1", false, true), ("2", true, true)]);
}

#[test]
fn w13_stop_all_may_come_on_line_0() {
    let seen = run(&[WATCH, "$[*][ stop_all() ]", WATCH], by_line());
    assert_eq!(each(&seen, "seen"), ["[0]", "", ""]);
    assert_eq!(
        seen.verdicts.iter().map(|end| (end.ran, end.scan_count)).collect::<Vec<_>>(),
        [(true, 1), (true, 1), (true, 0)]
    );
}
