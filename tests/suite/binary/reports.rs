//! `--errors` and `--junit`, and what all reports have in common.

use insta::assert_snapshot;
use quick_xml::events::Event;
use serde_json::{Value, json};

use super::{Folder, ORDERS, STOCK, in_every_way, members};

pub(super) const TYPES: (&str, &str) = ("types.csvpath", "$[1*][ line(string.notnone(#item), integer(#qty, 10)) ]");
const GROUP: (&str, &str) = (
    "group.csvpath",
    r#"~ id: big ~ $[1*][ gt(int(#qty), 5) -> error.big("$.headers.qty is many") ]
---- CSVPATH ----
~ id: total ~ $[1*][ sum(#qty) last() -> print("$.variables.sum in all") last() -> stop_all() ]
---- CSVPATH ----
~ id: never ~ $[1*][ error("void") ]"#,
);
const REPORTS: &str = "--errors errors.csv --junit junit.xml --html page.html";
const FILES: [&str; 3] = ["errors.csv", "junit.xml", "page.html"];

fn json_lines(text: &str) -> Value {
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

/// The names of the elements of a document, which must be well formed.
fn elements(xml: &str) -> Vec<String> {
    let is_allowed = |c| matches!(c, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
    assert!(xml.chars().all(is_allowed) && !xml.contains("]]>"), "{xml}");
    quick_xml::escape::unescape(xml).unwrap();
    let (mut reader, mut names) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(element) => {
                element.attributes().for_each(|attribute| drop(attribute.unwrap()));
                names.push(element.name().as_ref().to_owned());
            }
            Event::Eof => return names,
            _ => {}
        }
    }
}

#[test]
fn reports_on_a_csvpath() {
    let folder = Folder::with(&ORDERS);
    in_every_way(&folder, &format!("validate orders.csvpath orders.csv {REPORTS}"), &FILES).exits(1);
    assert_snapshot!(folder.read("errors.csv") + "\n" + &folder.read("junit.xml"));
}

#[test]
fn reports_on_a_schema() {
    let schema = "version 1.2\nitem: length(3) and not(\"rod\") @warning\nqty: range(1, 10) not(\"7\")\n";
    let folder = Folder::with(&[STOCK, ("stock.csvs", schema)]);
    in_every_way(&folder, &format!("validate stock.csvs stock.csv {REPORTS}"), &FILES).exits(1);
    assert_snapshot!(folder.read("errors.csv") + "\n" + &folder.read("junit.xml"));
    assert!(folder.read("page.html").contains("<mark>12</mark>"));
}

#[test]
fn reports_on_a_ruleset() {
    let folder = Folder::with(&[
        ("ruleset.json", include_str!("../../../corpora/members/ruleset.json")),
        ("members.csv", include_str!("../../../corpora/members/members.csv")),
    ]);
    in_every_way(&folder, &format!("collect ruleset.json members.csv {REPORTS}"), &FILES);
    assert_snapshot!(folder.read("errors.csv") + "\n" + &folder.read("junit.xml"));
    assert!(folder.read("page.html").contains("<mark>"));
}

#[test]
fn reports_on_a_group_and_several_files() {
    let folder = Folder::with(&[GROUP, STOCK, ("few.csv", "item,qty\nnut,1\n")]);
    in_every_way(&folder, &format!("validate group.csvpath stock.csv lost.csv few.csv {REPORTS}"), &FILES).exits(2);
    assert_snapshot!(folder.read("errors.csv") + "\n" + &folder.read("junit.xml"));
}

#[test]
fn a_run_in_a_project_names_the_group_and_the_source() {
    let folder = Folder::with(&[TYPES, STOCK]);
    for step in ["init", "paths add checks types.csvpath", "files add acme stock.csv"] {
        folder.run(step).exits(0);
    }
    folder.run(&format!("run checks acme {REPORTS}")).exits(1);
    assert!(folder.read("junit.xml").contains(r#"<testcase classname="checks" name="stock.csv">"#));
    assert!(folder.read("page.html").contains("<h1>stock.csv is not valid</h1>"));

    folder.write("stock.csv", "item,qty\nnut,1\n");
    folder.run("files add acme stock.csv").exits(0);
    folder.run("run checks $acme.files.:all --junit -").exits(1).prints(&[r#"tests="2""#, r#"name="stock.csv ("#]);
}

#[test]
fn the_list_has_the_errors_of_the_json_report() {
    let folder = Folder::with(&ORDERS);
    folder.run("validate orders.csvpath orders.csv --errors errors.JSONL --report report.json").exits(1);
    let keys = ["line", "text_line", "scope", "severity", "code", "source", "header", "message"];
    let listed = members(&json_lines(&folder.read("errors.JSONL")), &keys);
    assert_eq!(listed, members(&folder.json("report.json")["results"][0]["errors"], &keys));
}

#[test]
fn a_spreadsheet_runs_nothing_from_the_list() {
    let cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "＝1", "-1.5", "a=b"];
    let data = cells.iter().fold("a\n".to_owned(), |data, cell| data + cell + "\n");
    let folder = Folder::with(&[("r.csvpath", "~ id: -A1 ~ $[1*][ error(\"$.headers.a\") ]"), ("=data.csv", &data)]);
    let list = folder.run("validate r.csvpath =data.csv --errors -").exits(1).out;
    let rows: Vec<Vec<&str>> = list.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(rows[0][..2], ["'=data.csv", "'-A1"]);
    let messages: Vec<&str> = rows.iter().map(|row| row[10]).collect();
    assert_eq!(messages, ["'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "'＝1", "-1.5", "a=b"]);

    folder.run("validate r.csvpath =data.csv --errors exact.jsonl").exits(1);
    assert_eq!(members(&json_lines(&folder.read("exact.jsonl")), &["message"]), json!(cells.map(|cell| [cell])));
}

#[test]
fn junit_is_well_formed_whatever_the_data_holds() {
    let rules = "~ id: a<b ~ $[1*][ error(\"$.headers.0\") print(\"$.headers.0\") ]";
    let data = "a\n</failure><x>\n]]>&amp\n\"\0\u{1b}\r\u{b}\u{fffe}\u{ffff}\"\"'\"\n";
    let folder = Folder::with(&[("r&.csvpath", rules), ("a&'b.csv", data)]);
    folder.run("validate r&.csvpath a&'b.csv --junit junit.xml").exits(1);
    assert_eq!(elements(&folder.read("junit.xml")), ["testsuites", "testsuite", "testcase", "failure", "system-out"]);
}

#[test]
fn no_report_has_the_password_of_a_url() {
    let folder = Folder::with(&[TYPES, ("stock.csv", "item,qty\nftp://kit:hunter2@host,ftp://kit:hunter2@host\n")]);
    folder.run(&format!("validate types.csvpath stock.csv {REPORTS}")).exits(1);
    for report in FILES.map(|name| folder.read(name)) {
        assert!(report.contains("kit:*******@host") && !report.contains("hunter2"), "{report}");
    }
}

#[test]
fn every_report_says_that_a_limit_ended_the_run() {
    let bad = "item,qty\nnut,x\ncam,y\nrod,z\n";
    let folder = Folder::with(&[TYPES, ("a.csv", bad), ("b.csv", bad)]);
    in_every_way(&folder, &format!("validate types.csvpath a.csv b.csv --max-errors 2 {REPORTS}"), &FILES).exits(1);
    assert_snapshot!(folder.read("errors.csv") + "\n" + &folder.read("junit.xml"));
    let page = folder.read("page.html");
    assert!(page.contains("ended by --max-errors") && page.contains("1 file was not checked"), "{page}");
}

#[test]
fn a_file_that_fails_without_an_error_is_explained() {
    let folder = Folder::with(&[("r.csvpath", "$[1*][ fail() ]"), STOCK]);
    folder.run(&format!("validate r.csvpath stock.csv {REPORTS}")).exits(1);
    assert!(
        FILES[1..].iter().all(|name| folder.read(name).contains("a rule failed the file without reporting an error"))
    );
}

#[test]
fn only_the_list_grows_with_the_errors() {
    let rules = "$[1*][ integer(#qty) print(\"line $.csvpath.line_number\") push(\"all\", #qty) ]";
    let data = "item,qty\n".to_owned() + &format!("nut,{}\n", "x".repeat(100)).repeat(5000);
    let folder = Folder::with(&[("r.csvpath", rules), ("stock.csv", &data)]);
    let read = |way: &str| {
        folder.run(&format!("validate r.csvpath stock.csv {REPORTS} {way}")).exits(1);
        FILES.map(|name| folder.read(name))
    };
    let [list, junit, page] = read("--threads 1");
    assert_eq!(list.lines().count(), 5001);
    assert!(junit.len() < 3000 && junit.contains("line 30\n(4950 printouts left out)\nline 4981\n"), "{junit}");
    assert!(page.len() < 32_000 && page.contains("the first 5 of 5,000 errors"), "{page}");
    assert!(read("--threads 3 --shard-size 5000") == [list, junit, page]);
}

#[test]
fn reports_that_cannot_be_written_are_refused_and_leave_nothing() {
    let folder = Folder::with(&[TYPES, STOCK]);
    for (options, reason) in [
        ("--errors errors.json", "must end in .csv or .jsonl"),
        ("--errors stock.csv", "same file as the input"),
        ("--junit out --html out", "same file as the output"),
        ("--errors - --html -", "only one output"),
        ("--junit junit.xml --html lost/page.html", "cannot write lost/page.html"),
    ] {
        folder.run(&format!("validate types.csvpath stock.csv {options}")).exits(2).tells(&[reason]);
    }
    folder.run(&format!("validate types.csvpath lost.csv {REPORTS}")).exits(2);
    assert_eq!(folder.list("."), ["stock.csv", "types.csvpath"]);
}
