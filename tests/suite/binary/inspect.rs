//! `check`, `explain` and `functions`.

use serde_json::json;

use super::{Folder, ORDERS, STOCK, members};

#[test]
fn check_finds_nothing_in_the_orders_example() {
    let ended = Folder::with(&ORDERS).run("check orders.csvpath orders.csv --deny-warnings").exits(0);
    assert_eq!(ended.err, "orders.csvpath: 0 errors, 0 warnings\n");
}

#[test]
fn check_tells_all_errors_at_once() {
    let folder = Folder::with(&[("r", "$[1*][\n  regex(#a, /(/)\n  lenght(#é)\n  upper()\n]")]);
    folder.run("check r").exits(2).tells(&["r:2:13", "r:3:3", "r:4:3", "r: 3 errors, 0 warnings"]);
    let review = folder.run("check r --format json").exits(2).json();
    assert_eq!((&review["errors"], &review["file"]), (&json!(3), &json!("r")));
    let expected = json!({
        "severity": "error",
        "code": "unknown-function",
        "message": "there is no function `lenght`",
        "help": "did you mean `length`?",
        "start": { "line": 3, "column": 3, "byte": 26 },
        "end": { "line": 3, "column": 9, "byte": 32 },
    });
    assert_eq!(review["diagnostics"][1], expected);
}

#[test]
fn check_points_at_the_headers_that_the_data_lacks() {
    let folder = Folder::with(&[("r", r#"$[1*][ push("qtty", #item) sum(#qtty) ]"#), STOCK]);
    folder.run("check r").exits(0);
    folder.run("check r stock.csv").exits(1).tells(&["error[missing-header]", "the nearest is \"qty\"", "r:1:33"]);
    folder.run("check r stock.csv --allow-missing-headers").exits(0);
}

#[test]
fn warnings_fail_a_check_only_on_request() {
    let folder = Folder::with(&[("r", "$[1*][ integer(#qty) email(#mail) ]")]);
    folder.run("check r").exits(0).tells(&[
        "warning[idle-test]",
        "^^^^^^^^^^^",
        "help: to make it an error",
        "1 warning\n",
    ]);
    let review = folder.run("check r --deny-warnings --format json").exits(1).json();
    assert_eq!(members(&review["diagnostics"], &["severity", "code"]), json!([["warning", "idle-test"]]));
}

#[test]
fn explain_gives_each_rule_its_pace_and_the_cause() {
    let rules = "$[1*][\n  #item == \"cam\"\n  sum(#1)\n  @x = multiply(@x, #QTY)\n  print(\"$.headers.size\")\n]";
    Folder::with(&[("r", rules), STOCK]).run("explain r stock.csv").exits(0).prints(&[
        "Columns read, of the 2 in stock.csv\n  item: index 0\n  QTY: index 1\n  size: not in the data\n  index 1: qty\n",
        "line 2    in parallel      #item == \"cam\"\n",
        "line 3    in order         sum(#1)\n",
        "line 4    a row at a time  @x = multiply(@x, #QTY)\n",
        "because @sum lasts from line to line\n    line 3    sum(#1)\n",
        "because each line needs @x as the line before left it\n    line 4    @x = multiply(@x, #QTY)\n",
        "Bytecode for every line: ",
        "  cycle   ",
        "| call    store/1 @x",
    ]);
}

#[test]
fn scans_and_tables_that_no_line_reads_need_no_cycle() {
    let rules = "$[1*][\n  @n = add(@n, #1)\n  @a.onchange = #0\n  @b.latch = #0\n  @c.increase = #1\n  tally(#0)\n]";
    Folder::with(&[("r", rules)]).run("explain r").exits(0).prints(&[
        "line 2    in order ",
        "line 3    in order ",
        "line 4    in order ",
        "line 5    in order ",
        "line 6    in parallel ",
    ]);
}

#[test]
fn explain_names_the_rules_that_a_cycle_draws_in() {
    let rules = "$[1*][\n  stop(gt(sum(#qty), 5))\n  append(\"x\", 1)\n]";
    Folder::with(&[("r", rules)]).run("explain r").exits(0).prints(&[
        "where the run ends or the headers change depends on @sum, and no write is undone\n    line 1    $[1*]\n    line 2    stop(gt(sum(#qty), 5))\n",
        "With that work, because it both uses its results and feeds it\n    line 3    append(",
    ]);
}

#[test]
fn explain_needs_no_data() {
    let ended = Folder::with(&ORDERS).run("explain orders.csvpath --collect").exits(0);
    ended.prints(&[
        "program orders",
        "  category\n",
        "No line depends on another",
        "sequential, in order: empty",
        "write   collected",
    ]);
}

#[test]
fn a_csv_schema_is_checked_explained_and_measured_too() {
    let schema = "version 1.1\nitem: unique\nqty: range(0, 99)\n";
    let folder = Folder::with(&[("s.csvs", schema), STOCK, ("other.csv", "itme,qty\n")]);
    folder.run("check s.csvs stock.csv").exits(0);
    folder.run("check s.csvs other.csv").exits(1).tells(&["other.csv", "\"item\""]);
    folder.run("explain s.csvs stock.csv").exits(0).prints(&[
        "index 1: qty",
        "in order         item:",
        "in parallel      qty:",
    ]);
    folder
        .run("bench s.csvs stock.csv --runs 1")
        .exits(0)
        .prints(&["line 2: item: unique", "line 3: qty: range(0, 99)"]);
}

#[test]
fn jsonl_has_no_header_row_to_warn_of_or_to_lack_a_column() {
    let folder = Folder::with(&[("r", "$[*][ sum(#qty) ]"), STOCK, ("d.jsonl", "{\"qty\": 1}\n")]);
    folder.run("check r stock.csv").tells(&["warning[header-row]"]);
    folder.run("check r d.jsonl --deny-warnings").exits(0);
    folder.run("explain r d.jsonl").exits(0).prints(&["Columns read\n  qty\n"]);
}

#[test]
fn functions_are_listed_and_described() {
    let folder = Folder::with(&[]);
    folder.run("functions").exits(0).prints(&["Comparison\n", "  gte(a, b)  (also ge)\n"]);
    folder.run("functions ge").exits(0).prints(&[
        "ge(a, b)\n",
        "Other names: gte.",
        "- `a`: a value",
        "rules  $[1*][ gte(",
    ]);
    folder.run("functions lenght").exits(2).tells(&["there is no function `lenght`; did you mean `length`?"]);
}

#[test]
fn the_page_of_functions_is_current() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/functions.md")).unwrap();
    let is_current = Folder::with(&[]).run("functions --markdown").exits(0).out == page;
    assert!(is_current, "the page is stale; run: cargo run -q -- functions --markdown > docs/functions.md");
}
