//! Lines in the format that the name of their output says. The Python package's tests read these with other programs.

use std::fs;

use super::{Folder, STOCK, in_every_way};

const ALL: (&str, &str) = ("all", "$[*][ yes() ]");
const TYPED: (&str, &str) = ("typed", "$[1*][ line(string(#item), integer(#qty)) replace(#item, upper(#item)) ]");
const MIXED: (&str, &str) = ("mixed.csv", "item,qty\nnut,04\ncam,x\n\nrod,9223372036854775808\nbar,1,\"a,b\"\npin,\n");

#[test]
fn every_kind_of_lines_takes_every_format() {
    let folder = Folder::with(&[ALL, TYPED, MIXED]);
    for format in ["parquet", "xlsx", "jsonl", "tsv"] {
        let files = ["o", "u", "a", "r"].map(|kind| format!("{kind}.{format}"));
        let [collected, unmatched, accepted, rejects] = files.each_ref().map(String::as_str);
        let outputs = format!("-o {collected} --unmatched {unmatched} --accepted {accepted} --rejects {rejects}");
        in_every_way(
            &folder,
            &format!("collect typed mixed.csv {outputs}"),
            &[collected, unmatched, accepted, rejects],
        )
        .exits(1);
    }
    let shown = |name: &str| folder.run(&format!("collect all {name}")).exits(0).out;
    assert_eq!([shown("o.parquet"), shown("a.parquet")], ["item,qty\nNUT,4\nPIN,\n", "item,qty\nnut,4\npin,\n"]);
    assert_eq!(shown("u.parquet"), "item,qty\nCAM,x\nROD,9223372036854775808\nBAR,1\n");
    assert_eq!(shown("o.xlsx"), "item,qty\nNUT,4\nROD,9223372036854775808\nPIN,\n");
    let rejected = shown("r.parquet");
    for words in ["item,qty,reject_line,reject_reasons\ncam,x,3,", "808,5,\"[output] qty: ", r#"header: [""a,b""]"#] {
        assert!(rejected.contains(words), "{rejected}");
    }
    assert_eq!(folder.read("a.tsv"), "item\tqty\nnut\t04\nrod\t9223372036854775808\npin\t\n");
    assert!(folder.read("r.jsonl").starts_with(r#"{"item":"cam","qty":"x","reject_line":3,"reject_reasons":"[line"#));
}

#[test]
fn an_accepted_line_that_does_not_fit_is_rejected_within_the_limit_on_errors() {
    let folder = Folder::with(&[ALL, TYPED, MIXED]);
    let run = "validate typed mixed.csv --accepted a.parquet --rejects r.csv --max-errors 2";
    in_every_way(&folder, run, &["a.parquet", "r.csv"]).exits(1).tells(&["is too large"]);
    assert_eq!(folder.run("collect all a.parquet").out, "item,qty\nnut,4\n");
    assert!(folder.read("r.csv").ends_with("pin,,7,not checked: the run ended before this line\n"));
}

#[test]
fn each_csvpath_of_a_group_types_its_accepted_columns() {
    let rules = "$[1*][ integer(#a) ]\n---- CSVPATH ----\n~ use-decimal-mark: comma ~ $[1*][ decimal(#b) ]\n---- CSVPATH ----\n\
        $[2][ date(#c) ]\n---- CSVPATH ----\n$[1*][ replace(#d, length(#d)) integer(#d) ]";
    let folder = Folder::with(&[("group", rules), ("d.csv", "a,b,c,d\n1,7.000,x,y\n")]);
    let accepted = folder.run("validate group d.csv --accepted - --output-format jsonl").exits(0).out;
    assert_eq!(accepted, "{\"a\":1,\"b\":7000,\"c\":\"x\",\"d\":\"y\"}\n");
}

#[test]
fn the_option_serves_standard_output_and_folders() {
    let group = "~ id: x ~ $[1*][ yes() ]\n---- CSVPATH ----\n~ id: y ~ $[1*][ no() ]";
    let folder = Folder::with(&[
        ALL,
        TYPED,
        STOCK,
        ("group", group),
        ("in/a.csv", STOCK.1),
        ("in/b.2024", "item;qty\n'a\tb';1\n"),
    ]);
    assert!(
        folder
            .run("collect typed stock.csv --output-format jsonl")
            .exits(0)
            .out
            .starts_with("{\"item\":\"NUT\",\"qty\":4}\n")
    );
    let tabs = folder.run("collect typed in/b.2024 --header --output-format tsv --quotechar '").exits(0).out;
    assert_eq!(tabs, "item\tqty\n\"A\tB\"\t1\n");
    assert_eq!(folder.run("collect all in/b.2024 --output-format csv").exits(0).out, "item,qty\n'a\tb',1\n");
    folder.run("collect typed in -o out --output-format parquet --rejects bad").exits(0);
    assert_eq!([folder.list("out"), folder.list("bad")], [["a.parquet", "b.2024.parquet"]; 2]);
    assert_eq!(folder.run("collect all out/a.parquet").out, "item,qty\nNUT,4\nCAM,12\nROD,7\n");
    folder.run("collect group stock.csv -o both.xlsx").exits(0);
    assert_eq!(folder.list("both.xlsx"), ["x.xlsx", "y.xlsx"]);
    folder.run("collect typed stock.csv -o o.jsonl.gz").exits(0);
    assert_eq!(folder.run("collect all o.jsonl.gz").out, "NUT,4\nCAM,12\nROD,7\n");
}

#[test]
fn the_quarantine_of_jsonl_becomes_a_table() {
    let events = "{\"id\": 1, \"to\": \"a,b\"}\n{\"id\": \"x\"}\n{\"to\": true}\n";
    let folder = Folder::with(&[("rules", "$[*][ integer(#id) ]"), ("events.jsonl", events), ("doc.json", "{}")]);
    in_every_way(&folder, "validate rules events.jsonl --accepted a.csv --rejects r.tsv", &["a.csv", "r.tsv"]).exits(1);
    assert_eq!(folder.read("a.csv"), "id,to\n1,\"a,b\"\n,true\n");
    assert!(folder.read("r.tsv").starts_with("record\treject_line\treject_reasons\n\"{\"\"id\"\": \"\"x\"\"}\"\t2\t"));
    folder.run("collect rules doc.json -o doc.parquet").exits(2).tells(&["it is one document"]);
}

#[test]
fn what_a_sheet_cannot_hold_is_refused_and_leaves_nothing() {
    let folder = Folder::with(&[ALL, ("o.xlsx", "yesterday")]);
    for (data, words) in [
        (
            format!("a,b\n1,2\n1,{}\n", "😀".repeat(16_384)),
            "\"b\" has 32768 characters in row 3, and a cell holds 32,767",
        ),
        (format!("{}\n", "a,".repeat(16_384)), "there are 16385 columns"),
    ] {
        folder.write("d.csv", data);
        folder
            .run("collect all d.csv -o o.xlsx --accepted a.csv")
            .exits(2)
            .tells(&["the collected lines of d.csv", words]);
        assert_eq!(folder.list(""), ["all", "d.csv", "o.xlsx"]);
        assert_eq!(fs::read(folder.path("o.xlsx")).unwrap(), b"yesterday");
    }
}
