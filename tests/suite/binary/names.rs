//! A file is what its name says, and yesterday's never stays.

use super::{Folder, STOCK};

const ALL: (&str, &str) = ("all", "$[*][ yes() ]");

#[test]
fn a_name_that_says_another_format_is_refused() {
    let folder = Folder::with(&[ALL, STOCK, ("events.jsonl", "{\"a\": 1}\n")]);
    for (command, words) in [
        ("collect all stock.csv -o out.avro", "says Avro, but these lines are written as CSV"),
        ("collect all stock.csv --unmatched out.XLS", "says an Excel workbook"),
        ("collect all events.jsonl -o out.json", "says JSON"),
        ("collect all stock.csv -o out.zip --output-format xlsx", "says a zip archive"),
        ("validate all stock.csv --rejects out.csv.lz4", "end it in .gz, .zst, .bz2 or .xz"),
        ("validate all stock.csv --report out.zip", "says a zip archive"),
        ("sample stock.csv -o out.ndjson", "says JSON Lines"),
        ("infer stock.csv -o out.xlsx", "says an Excel workbook"),
    ] {
        folder.run(command).exits(2).tells(&[words]);
    }
    assert_eq!(folder.list(""), ["all", "events.jsonl", "stock.csv"]);
    for command in ["validate all events.jsonl --accepted", "sample events.jsonl -o"] {
        folder.run(&format!("{command} out.jsonl")).exits(0);
        assert_eq!(folder.read("out.jsonl"), "{\"a\": 1}\n");
    }
}

#[test]
fn a_transfer_keeps_its_format() {
    let rules = r#"~ transfer-mode: data > a, data > b, data > c, errors > d ~
        $[*][ @a = "a.parquet" @b = "b.csv.gz" @c = "c.txt" @d = "d.json" ]"#;
    let folder = Folder::with(&[STOCK, ("rules.csvpath", rules)]);
    folder.run("init").exits(0);
    folder.run("paths add g rules.csvpath").exits(0);
    folder
        .run("run g stock --add stock.csv")
        .exits(2)
        .tells(&["says Parquet, but it is a plain copy of data.csv", "says gz"]);
    assert_eq!(folder.list("transfers"), ["c.txt", "d.json"]);
}

#[test]
fn a_table_without_rows_replaces_the_last() {
    let table = |test: &str| format!("$[1*][ {test} parquet.t(string(#item), integer(#qty)) ]");
    let folder = Folder::with(&[ALL, STOCK]);
    for (test, lines) in [("gt(#qty, 9)", "cam,12\n"), ("gt(#qty, 99)", ""), ("yes()", &STOCK.1[9..]), ("no()", "")] {
        folder.write("rules", table(test));
        folder.run("validate rules stock.csv").exits(0);
        assert_eq!(folder.run("collect all parquet/t.parquet").exits(0).out, format!("item,qty\n{lines}"));
    }
    folder.write("rules", table("yes()"));
    folder.run("validate rules stock.csv").exits(0);
    assert_eq!(folder.run("collect all parquet/t.parquet --skip-footer 2").exits(0).out, "item,qty\nnut,4\n");
}

#[test]
fn what_spark_leaves_in_a_folder_is_passed_over() {
    let files = ["out/part-0.csv", "out/_day=1/part-1.csv", "out/_temporary/part-2.csv"].map(|name| (name, STOCK.1));
    let folder = Folder::with(&[&files[..], &[ALL, ("out/_SUCCESS", "")]].concat());
    folder.run("collect all out -o lines").exits(0);
    assert_eq!(folder.list("lines"), ["_day=1", "part-0.csv"]);
    folder.run("validate all out/_temporary").exits(0);
}
