//! Lookups, tolerances, the columns of the page and `test`, from the command.

use std::io::Write;

use super::{Folder, in_every_way, members};

const KNOWN: &str = r#"$[1*][ not(in(#customer, lookup("customers.csv", "id"))) -> error("unknown") ]"#;
const CUSTOMERS: &str = "id\nc1\nZoë\n";
const ORDERS: &str = "customer,qty\nc1,1\nc9,2\nZoë,3\n";

#[test]
fn a_lookup_starts_from_the_rules_and_no_output_takes_its_place() {
    let folder = Folder::with(&[
        ("rules/known.csvpath", KNOWN),
        ("rules/customers.csv", CUSTOMERS),
        ("a.csv", ORDERS),
        ("b.csv", ORDERS),
    ]);
    in_every_way(&folder, "validate rules/known.csvpath a.csv b.csv", &[])
        .exits(1)
        .tells(&["2 errors  customer: unknown"]);
    folder
        .run("validate rules/known.csvpath a.csv --accepted rules/customers.csv")
        .exits(2)
        .tells(&["the same file as the input"]);
    folder.write("old.csvpath", "$[1*][ previous_rows() ]");
    folder
        .run("validate old.csvpath a.csv --previous b.csv --rejects b.csv")
        .exits(2)
        .tells(&["the same file as the input"]);
    assert_eq!([folder.read("rules/customers.csv"), folder.read("b.csv")], [CUSTOMERS, ORDERS]);
    folder.run("validate old.csvpath a.csv").exits(0).tells(&["notice: there is no previous file"]);

    folder.write("rules/customers.csv", "key\n1\n");
    let ended = folder.run("validate rules/known.csvpath a.csv b.csv --report report.json").exits(2);
    assert!(ended.err.matches("has no header \"id\"").count() == 1 && !folder.path("report.json").exists());
    folder.run("check rules/known.csvpath a.csv").exits(2).tells(&["has no header \"id\""]);
    folder.run("check rules/known.csvpath").exits(0);
}

#[test]
fn a_lookup_reads_other_formats_and_encodings() {
    let folder = Folder::with(&[("orders.csv", ORDERS), ("customers.csv", CUSTOMERS)]);
    folder.write("table.csvpath", "$[1*][ parquet.customers(string.id(#id)) ]");
    folder.run("validate table.csvpath customers.csv").exits(0);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(CUSTOMERS.as_bytes()).unwrap();
    folder.write("customers.csv.gz", packed.finish().unwrap());
    folder.write("titled.csv", "Customers\n\nid;name;city\nc1;a;b\nZoë;a;b\n");
    let table = walkdir::WalkDir::new(folder.path(""))
        .into_iter()
        .flatten()
        .find(|file| file.file_name() == "customers.parquet");
    for file in [table.unwrap().path().to_str().unwrap(), "customers.csv.gz", "titled.csv"] {
        folder.write("known.csvpath", KNOWN.replace("customers.csv", &file.replace('\\', "/")));
        folder.run("validate known.csvpath orders.csv").exits(1).tells(&["orders.csv:3:", "1 error)"]);
    }
    folder.write("known.csvpath", KNOWN);
    folder.write("orders.csv", b"customer\nZo\xeb\n");
    for customers in [CUSTOMERS.as_bytes(), b"id\nZo\xeb\n"] {
        folder.write("customers.csv", customers);
        folder.run("validate known.csvpath orders.csv --encoding windows-1252").exits(0);
    }
}

#[test]
fn every_report_says_what_was_tolerated_in_every_language() {
    let ruleset =
        r#"{"rules": [{"applicability": {"Fields": {"field_names": ["qty"]}}, "transformer": {"Number": {}}}]}"#;
    let rules = [
        ("r.csvpath", "$[1*][ int(#qty) ]"),
        ("r.csvs", "version 1.2\nitem:\nqty: positiveInteger"),
        ("r.json", ruleset),
    ];
    let folder = Folder::with(&rules);
    folder.write("data.csv", "item,qty\nnut,1\ncam,x\nrod,3\npin,4\n");
    let files = ["report.json", "errors.csv", "junit.xml", "page.html", "bad.csv"];
    for (name, _) in rules {
        let command = format!(
            "validate {name} data.csv --report report.json --errors errors.csv --junit junit.xml --html page.html --rejects bad.csv"
        );
        let words = "1 error on 1 line tolerated";
        in_every_way(&folder, &format!("{command} --tolerate 25%"), &files).exits(0).tells(&[words]);
        assert!(files[1..4].iter().all(|file| folder.read(file).contains(words)), "{name}");
        assert_eq!(
            members(&folder.json("report.json")["results"], &["valid", "tolerated"]),
            serde_json::json!([[true, 1]])
        );
        assert!(folder.read("bad.csv").contains("cam,x"));
        folder.run(&format!("{command} --tolerate 24%")).exits(1).tells(&["1 error on 1 line; the tolerance is 24%"]);
    }
    folder.run("validate r.csvpath data.csv data.csv --tolerate 1").exits(0).tells(&["2 valid; 2 errors tolerated"]);
    folder.run("validate r.csvpath data.csv --tolerate 0.5").exits(2).tells(&["such as 0.1%"]);
    folder.write("data.csv", "item,qty\n");
    folder.run("validate r.csvs data.csv --tolerate 9").exits(1);
}

#[test]
fn a_page_shows_only_the_columns_that_a_rule_reads() {
    let cells = ["Mabel", "measles", "1111", "2222", "9999"];
    let folder = Folder::with(&[("bills.csv", &format!("name,diagnosis,fee,tax,total\n{}\n", cells.join(",")))]);
    let shown = |name: &str, rules: &str, more: &str| {
        folder.write(name, rules);
        folder.run(&format!("validate {name} bills.csv --html page.html{more}")).exits(1);
        let page = folder.read("page.html");
        cells.into_iter().filter(|cell| page.contains(&format!(">{cell}<"))).collect::<Vec<_>>().join(" ")
    };
    let sum = r#"$[1*][ @due.tmp = add(#fee, #tax) neq(@due, #total) -> error("wrong total") ]"#;
    assert_eq!(shown("r.csvpath", sum, ""), "1111 2222 9999");
    assert_eq!(shown("r.csvpath", sum, " --show-columns NAME,fee"), "Mabel 1111 2222 9999");
    assert_eq!(shown("r.csvpath", sum, " --show-columns *"), cells.join(" "));
    let types = "$[1*][ line(string(#name), string(#diagnosis), integer(#fee, 9), wildcard()) ]";
    assert_eq!(shown("r.csvpath", types, ""), "1111");
    assert_eq!(shown("r.csvpath", "$[1*][ line(string(#name), string(#diagnosis)) ]", ""), "");
    assert_eq!(shown("r.csvs", "version 1.2\nname:\ndiagnosis:\nfee:\ntax:\ntotal: is($fee)", ""), "1111 9999");
}

#[test]
fn tests_compare_the_verdict_and_the_lines() {
    let folder = Folder::with(&[
        ("rules/bad.csv", "a;b\n1;'x;y'\nx;2\ny;3\n"),
        ("examples/good.csv", "a\n1\n"),
        ("rules/notes.txt", "$"),
    ]);
    let test = |fields: &str| {
        let others = "---- CSVPATH ----\n~ test-data: examples/good.csv\n It passes. ~ $[1*][ int(#a) ]\n---- CSVPATH ----\n$[*][ fail() ]";
        folder
            .write("rules/r.csvpaths", format!("~ id: r {fields} ~ $[1*][ line(integer(#a), string(#b)) ]\n{others}"));
        folder.run("test rules")
    };
    let data = "test-data: bad.csv test-delimiter: semi-colon test-quotechar: single-quote";
    test(data).exits(0).prints(&[
        "r.csvpaths#r on bad.csv: invalid, 2 errors",
        "#1 on examples/good.csv: valid",
        "2 tests, 0 failed",
    ]);
    test(&format!("{data} test-verdict: invalid test-error-lines: 3-4")).exits(0);
    test(&format!("{data} test-verdict: valid")).exits(1).prints(&["FAILED", "the data should be valid"]);
    test(&format!("{data} test-error-lines: 2, 3")).exits(1).prints(&["no error on line 4", "an error on line 2"]);
    test(&format!("{data} test-error-lines: none")).exits(1).prints(&["no error on lines 3, 4"]);
    assert_eq!(folder.run("test rules/r.csvpaths --format json").exits(1).json()["failed"], 1);
    test(&format!("{data} test-verdikt: valid")).exits(2).prints(&["write test-verdict"]);
    test(&format!("{data} test-verdict: fine")).exits(2).prints(&["write valid or invalid"]);
    test("test-data: gone.csv").exits(2).prints(&["no verdict", "2 tests, 1 failed"]);
    test("test-verdict: valid").exits(2).prints(&["`test-data` names no file"]);
    folder.run("test examples").exits(2).tells(&["there is nothing to test"]);
}
