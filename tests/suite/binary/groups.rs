//! Rules files of several csvpaths.

use serde_json::json;

use super::{Folder, STOCK, members};

fn group(csvpaths: &[&str]) -> Folder {
    Folder::with(&[("r", &csvpaths.join("\n---- CSVPATH ----\n")), STOCK])
}

#[test]
fn they_share_one_pass_and_print_as_if_run_in_turn() {
    let folder = group(&[r#"~ id: items ~ $[1*][ print("$.headers.item") ]"#, r#"$[1-2][ print("$.headers.qty") ]"#]);
    // Standard input can only be read once.
    let ended = folder.pipe("validate r - --shard-size 1 --threads 2", STOCK.1).exits(0);
    assert_eq!(ended.out, "nut\ncam\nrod\n4\n12\n");
    assert_eq!(
        ended.err,
        "- (items): valid (3 lines scanned, 3 matched, 0 errors)\n- (1): valid (2 lines scanned, 2 matched, 0 errors)\n"
    );
}

#[test]
fn each_has_its_file_in_the_output_folder() {
    let folder = group(&["~ id: big ~ $[1*][ gt(#qty, 9) ]", "~ id: loud ~ $[1][ replace(#item, upper(#item)) ]"]);
    folder.run("collect r stock.csv -o out/matched --unmatched rest").exits(0);
    assert_eq!(folder.list("out/matched"), ["big.csv", "loud.csv"]);
    assert_eq!([folder.read("out/matched/big.csv"), folder.read("out/matched/loud.csv")], ["cam,12\n", "NUT,4\n"]);
    assert_eq!(folder.read("rest/big.csv"), "item,qty\nnut,4\nrod,7\n");
    folder.run("collect r stock.csv").exits(2).tells(&["-o FOLDER"]);
    folder.run("collect r stock.csv -o rest --unmatched rest").exits(2).tells(&["same file"]);
    folder.run("collect r stock.csv -o r").exits(2).tells(&["cannot write in r: "]);
}

#[test]
fn an_identity_cannot_lead_out_of_the_folder() {
    let folder = group(&["~ id: first ~ $[*][ yes() ]", "~ id: ../up ~ $[*][ yes() ]"]);
    folder.run("collect r stock.csv -o out").exits(2).tells(&["\"../up\""]);
    assert_eq!(folder.list("."), ["r", "stock.csv"]);
}

#[test]
fn a_run_without_a_verdict_leaves_no_folder() {
    let folder = group(&["$[*][ yes() ]", "$[*][ no() ]"]);
    folder.run("collect r absent.csv -o new/out").exits(2).tells(&["absent.csv"]);
    assert_eq!(folder.list("."), ["r", "stock.csv"]);
}

#[test]
fn fail_fails_one_and_fail_all_every_one() {
    for (function, valid) in [("fail", [true, false, true]), ("fail_all", [false; 3])] {
        let folder = group(&["$[*][ yes() ]", &format!("$[1*][ gt(#qty, 9) -> {function}() ]"), "$[*][ yes() ]"]);
        let report = folder.run("validate r stock.csv --report -").exits(1).json();
        assert_eq!(members(&report["results"], &["valid"]), json!(valid.map(|valid| [valid])));
    }
}

#[test]
fn stop_all_keeps_the_later_ones_from_running() {
    let folder = group(&[
        "$[1*][ yes() ]",
        "$[1*][ stop_all(#qty == 12) ]",
        r#"$[1*][ print("late") error("late") fail_all() ]"#,
    ]);
    let ended =
        folder.run("collect r stock.csv -o out --report report.json").exits(0).tells(&["stock.csv (2): not run"]);
    assert!(!ended.out.contains("late") && !ended.err.contains("late"), "{ended:?}");
    assert_eq!(folder.list("out"), ["0.csv", "1.csv"]);
    assert_eq!(
        members(&folder.json("report.json")["results"], &["ran", "valid", "scan_count", "errors", "printouts"]),
        json!([[true, true, 3, [], {}], [true, true, 2, [], {}], [false, true, 0, [], {}]])
    );
}

#[test]
fn each_reads_with_its_own_delimiter() {
    let folder = group(&["~ use-delimiter: comma ~ $[1*][ @b = #1 ]", "~ use-delimiter: pipe ~ $[1*][ @b = #1 ]"]);
    folder.write("d.csv", "a,b|c\n1,2|3\n");
    let report = folder.run("validate r d.csv --report -").exits(0).json();
    assert_eq!(members(&report["results"], &["variables"]), json!([[{ "b": "2|3" }], [{ "b": "3" }]]));
    folder.pipe("validate r -", "a,b|c\n").exits(2).tells(&["need a file, not a stream"]);
}

#[test]
fn one_that_is_set_not_to_run_has_no_results() {
    let folder =
        group(&["~ id: off run-mode: no-run ~ $[*][ fail() ]", r#"~ id: on ~ $[1][ print("$.headers.item") ]"#]);
    let ended = folder.run("collect r stock.csv -o out").exits(0).tells(&["(off): not run", "(on): valid"]);
    assert_eq!((&*ended.out, folder.list("out")), ("nut\n", vec!["on.csv".to_owned()]));
}

#[test]
fn one_imports_another_of_its_file() {
    let big = "~ id: big run-mode: no-run ~ $[*][ gt(#qty, 9) ]";
    let folder = group(&[big, r#"~ id: loud ~ $[1*][ import("big") replace(#item, upper(#item)) ]"#]);
    folder.run("collect r stock.csv -o out").exits(0);
    assert_eq!(folder.read("out/loud.csv"), "CAM,12\n");
    let folder = group(&[big, r#"$[1*][ import("bigg") ]"#]);
    folder.run("validate r stock.csv").exits(2).tells(&["r:3:15", "did you mean `big`?"]);
}
