//! `--max-errors` and `--fail-fast`.

use std::io::Write;

use serde_json::json;

use super::{Folder, STOCK, in_every_way, members};

/// Every seventh line has a bad quantity, and some cells span lines.
fn stock(lines: usize) -> String {
    let line = |number| match (number % 7, number % 3) {
        (0, _) => format!("i{};x\n", number % 20),
        (_, 0) => format!("\"i;\n{}\";{number}\n", number % 20),
        _ => format!("i{};{number}\n", number % 20),
    };
    "item;qty\n".to_owned() + &(1..=lines).map(line).collect::<String>()
}

#[test]
fn a_limited_run_equals_that_of_the_file_up_to_its_last_error() {
    let csvpath = r#"$[1*][ @n = count_lines() print("$.variables.n") not(has_dups(#item)) int(#qty) ]"#;
    let folder = Folder::with(&[
        ("r", csvpath),
        ("r.csvs", "version 1.2\nitem: notEmpty\nqty: positiveInteger"),
        (
            "r.json",
            r#"{"rules": [{"applicability": {"Fields": {"field_names": ["qty"]}}, "transformer": {"Number": {}}}]}"#,
        ),
        ("all.csv", &stock(60)),
        ("start.csv", &stock(21)),
    ]);
    for rules in ["r", "r.csvs", "r.json"] {
        let command = |data| format!("collect {rules} {data} --delimiter ; -o out --unmatched rest --report -");
        let limited = in_every_way(&folder, &command("all.csv --max-errors 3"), &["out", "rest"]).exits(1);
        let (limited, lines) =
            (limited.tells(&["ended early by --max-errors"]).json(), folder.read("out") + &folder.read("rest"));
        let whole = folder.run(&command("start.csv")).json();
        let keys = ["errors", "printouts", "scan_count", "match_count", "headers"];
        assert_eq!(members(&limited["results"], &keys), members(&whole["results"], &keys));
        assert_eq!(lines, folder.read("out") + &folder.read("rest"));
        assert_eq!(members(&limited["results"], &["ended_early", "variables"]), json!([["max-errors", {}]]));
    }
}

#[test]
fn exactly_so_many_errors_are_given_across_csvpaths_and_files() {
    let rules = "$[0][ @top = #0 ]\n---- CSVPATH ----\n$[1*][ int(#a) int(#b) ]\n---- CSVPATH ----\n$[1*][ int(#b) ]";
    let bad = "a,b\nx,y\n1,2\nx,y\n";
    let folder = Folder::with(&[("r", rules), ("in/1.csv", bad), ("in/2.csv", bad), ("in/3.csv", bad)]);
    for (most, errors) in [(1, [1, 0, 0, 0]), (5, [4, 1, 0, 0]), (6, [4, 2, 0, 0]), (9, [4, 2, 2, 1])] {
        let ended = in_every_way(&folder, &format!("validate r in --report - --max-errors {most}"), &[]).exits(1);
        let results = &ended.tells(&["not read because of --max-errors"]).json()["results"];
        assert_eq!([1, 2, 4, 5].map(|place| results[place]["errors"].as_array().unwrap().len()), errors);
        let facts = members(results, &["ran", "valid", "ended_early", "variables"]);
        assert_eq!(
            [&facts[0], &facts[8]],
            [&json!([true, true, null, {"top": "a"}]), &json!([false, false, "max-errors", {}])]
        );
    }
}

#[test]
fn errors_about_the_whole_file_count_too() {
    let folder = Folder::with(&[("r", "$[1*][ length(#a) length(#b) length(#c) ]"), STOCK]);
    let result = &folder.run("validate r stock.csv --max-errors 2 --report -").exits(1).json()["results"][0];
    assert_eq!((members(&result["errors"], &["header"]), &result["scan_count"]), (json!([["a"], ["b"]]), &json!(0)));
}

#[test]
fn a_limit_that_is_not_reached_changes_nothing() {
    let rules = "~ validation-mode: no-fail ~ $[1*][ sum(#qty) ]";
    let folder = Folder::with(&[("r", rules), ("d.csv", &stock(20))]);
    let [free, limited] = ["", " --max-errors 3 --fail-fast"]
        .map(|limit| folder.run(&format!("validate r d.csv --report -{limit}")).exits(0));
    assert_eq!((free.out, free.err), (limited.out, limited.err));
}

#[test]
fn failing_fast_ends_at_the_first_invalid_line_or_unreadable_file() {
    let folder = Folder::with(&[("r", "$[1*][ gt(#qty, 9) -> fail() ]"), STOCK, ("good.csv", "qty\n1\n")]);
    let expected = "\
good.csv: valid (1 line scanned, 0 matched, 0 errors)
stock.csv: INVALID (2 lines scanned, 1 matched, 0 errors; ended early by --fail-fast)

3 files: 1 valid, 1 invalid, 1 not read because of --fail-fast
  stock.csv: invalid
";
    assert_eq!(
        in_every_way(&folder, "validate r good.csv stock.csv absent.csv --fail-fast", &[]).exits(1).err,
        expected
    );
    folder.run("collect r absent.csv good.csv --fail-fast -o out").exits(2).tells(&["1 unreadable, 1 not read"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn the_rest_of_the_data_is_not_read() {
    let folder = Folder::with(&[("r", "$[1*][ int(#0) ]")]);
    folder.write("d.csv", b"a\nx\n\xff\n");
    in_every_way(&folder, "validate r d.csv --fail-fast", &[]).exits(1);

    let mut child = folder.command("validate r - --max-errors 5 --quiet").spawn().unwrap();
    let mut endless = child.stdin.take().unwrap();
    while endless.write_all("x\n".repeat(1000).as_bytes()).is_ok() {}
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
