//! Csvpaths that read one file in different ways, and what a workbook's text must not show.

use shardpath::project::Project;

use super::Folder;
use super::inputs::workbook;

const REPORT: (&str, &str) = ("report.csv", "Stock\nitem,qty\nnut,4\ncam,12\nTotal,16\n");

fn group(first: &str, second: &str) -> String {
    format!("~ id: a {first} ~ $[1*][ yes() ]\n---- CSVPATH ----\n~ id: b {second} ~ $[1*][ yes() ]")
}

#[test]
fn csvpaths_that_differ_get_a_pass_each_or_are_refused() {
    let folder = Folder::with(&[REPORT, ("rules.csvpath", &group("use-skip-footer: 1", ""))]);
    folder.run("collect rules.csvpath report.csv --skip-lines 1 -o out").exits(0);
    assert_eq!([folder.read("out/a.csv"), folder.read("out/b.csv")], ["nut,4\ncam,12\n", "nut,4\ncam,12\nTotal,16\n"]);
    folder.run("init").exits(0);
    folder.run("paths add g rules.csvpath").exits(0);
    for way in ["run g stock --add report.csv --breadth-first", "validate rules.csvpath report.csv --rejects bad.csv"] {
        let command = format!("{way} --skip-lines 1");
        folder.run(&command).exits(2).tells(&["a and b have different footers (use-skip-footer)"]);
        folder.run(&format!("{command} --skip-footer 1 --encoding utf8")).exits(0);
    }
    folder.pipe("validate rules.csvpath -", REPORT.1).exits(2).tells(&["different footers", "need a file"]);
}

#[test]
fn lines_that_were_collected_are_not_cut_again() {
    let fields = "use-skip-lines: 1 use-skip-footer: 1";
    let rules = group(fields, &format!("{fields} source-mode: preceding")).replace("[1*]", "[*]");
    let folder = Folder::with(&[REPORT, ("rules.csvpath", &rules)]);
    folder.run("init").exits(0);
    folder.run("paths add g rules.csvpath").exits(0);
    for data in ["stock --add report.csv", "$g.results.:last.a"] {
        folder.run(&format!("run g {data}")).exits(0);
        let run = Project::open(folder.path("")).unwrap().archive().run("g").unwrap().home;
        assert_eq!(folder.read(&format!("{run}/b/data.csv")), "item,qty\r\nnut,4\r\ncam,12\r\n");
    }
}

#[test]
fn each_csvpath_may_name_its_sheet() {
    let folder = Folder::with(&[("rules", &group("use-sheet: costs", "use-sheet: Q1 (final)"))]);
    folder.write("book.xlsx", workbook(&[("Q1 (final)", "n\n1"), ("Costs", "n\n2")]));
    folder.run("collect rules book.xlsx --sheet Costs -o out").exits(0);
    assert_eq!([folder.read("out/a.csv"), folder.read("out/b.csv")], ["2\n", "1\n"]);
}

#[test]
fn a_sheet_keeps_its_rows_and_gains_no_quotes() {
    let folder =
        Folder::with(&[("rules", "$[1*][ not(#0 == \"x\") -> take() error(\"no\") ]"), ("all", "$[1*][ yes() ]")]);
    folder.write("book.xlsx", workbook(&[("A", "1.5\n7.125\ntwo&#10;lines\nx")]));
    let lines = "1.5\n7.125\n\"two\nlines\"\nx\n";
    assert_eq!(folder.run("collect all book.xlsx --header").exits(0).out, lines);
    assert_eq!(folder.run("sample book.xlsx").exits(0).out, lines);
    folder.run("validate rules book.xlsx --rejects bad.csv").exits(1).tells(&["book.xlsx:4"]);
    assert!(folder.read("bad.csv").contains("\nx,4,"));
}

#[test]
fn a_sample_has_no_footer() {
    let sample = Folder::with(&[REPORT]).run("sample report.csv --skip-lines 1 --skip-footer 1").exits(0);
    assert_eq!(sample.out, "item,qty\nnut,4\ncam,12\n");
}
