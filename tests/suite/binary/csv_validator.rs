//! `csv-validator`, and CSV Schema under the other commands.

use super::Folder;

macro_rules! example {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../corpora/archive/", $name)))),*]
    };
}

const ARCHIVE: [(&str, &str); 6] =
    example!("letters.csvs", "letters.csv", "content/001.txt", "content/002.txt", "content/003.txt", "content/004.txt");

fn folder(rules: &str, data: &str) -> Folder {
    Folder::with(&[("s.csvs", &format!("version 1.2\n{rules}")), ("d.csv", data)])
}

#[test]
fn a_path_may_be_given_in_each_form() {
    for option in ["-p:file:///T:=.", "--path:file:///T:=.", "--file-threads 1 --path file:///T:=."] {
        let ended = Folder::with(&ARCHIVE).run(&format!("csv-validator {option} letters.csv letters.csvs")).exits(3);
        ended.prints(&[r#"("./content/005.txt" is not found)"#]);
    }
}

#[test]
fn rows_count_from_one_without_the_header_or_blank_lines() {
    let ended =
        folder("@totalColumns 2\na: (notEmpty length(2))\nb:\n", "\na,b\n\n,1\nxx\n").run("csv-validator d.csv s.csvs");
    let expected = "\
Error:   notEmpty fails for row: 1, column: a, value: \"\"
Error:   length(2) fails for row: 1, column: a, value: \"\"
Error:   Expected @totalColumns of 2 and found 1 on line 2
Error:   Missing value at line: 2, column: b
FAIL
";
    assert_eq!(ended.exits(3).out, expected);
}

#[test]
fn each_outcome_has_its_status() {
    let folder = folder("a: is(\"x\") @warning\n", "a\ny\n");
    folder.write("bad.csvs", "version 1.2\na: notempty\n");
    folder.run("csv-validator d.csv s.csvs").exits(0).prints(&["Warning: is(\"x\") fails", "\nPASS\n"]);
    folder.run("csv-validator -t --show-progress --max-chars-per-cell 9 -c true d.csv s.csvs").exits(0);
    folder.run("csv-validator --help").exits(0);
    folder.run("csv-validator d.csv").exits(1);
    folder.run("csv-validator absent.csv s.csvs").exits(1).prints(&["absent.csv"]);
    assert!(
        !folder
            .run("csv-validator d.csv bad.csvs")
            .exits(2)
            .prints(&["bad.csvs:2:4", "`notEmpty`"])
            .out
            .contains("FAIL")
    );
}

#[test]
fn failing_fast_stops_at_the_first_error_and_not_at_a_warning() {
    let ended = folder("a: empty @warning\nb: empty length(0)\n", "a,b\n1,\n,2\n3,3\n")
        .run("csv-validator -f true d.csv s.csvs");
    let starts: Vec<&str> = ended.out.lines().map(|line| line.split(", ").next().unwrap()).collect();
    assert_eq!(starts, ["Warning: empty fails for row: 1", "Error:   empty fails for row: 2", "FAIL"]);
}

#[test]
fn bad_utf8_is_invalid_data_unless_it_is_let_through_or_explained() {
    let folder = folder("a: length(4)\n", "");
    folder.write("d.csv", b"a\ngood\ncaf\xe9\n");
    folder.run("csv-validator d.csv s.csvs").exits(3).prints(&["not UTF-8 in row: 2"]);
    folder.run("csv-validator --disable-utf8-validation d.csv s.csvs").exits(0);
    folder.write("s.csvs", b"version 1.2\na: any(\"good\", \"caf\xe9\")\n");
    folder.run("csv-validator -x windows-1252 d.csv s.csvs").exits(1).prints(&["-y"]);
    folder.run("csv-validator -x windows-1252 -y windows-1252 d.csv s.csvs").exits(0);
}

#[test]
fn file_checks_can_be_skipped() {
    let folder = folder("a: fileExists checksum(file($a), \"MD5\") integrityCheck(\"excludeFolder\")\n", "a\nabsent\n");
    folder.run("csv-validator d.csv s.csvs").exits(3);
    folder.run("csv-validator --skip-file-checks d.csv s.csvs").exits(0);
}

#[test]
fn wildcards_are_the_only_special_characters_of_a_name() {
    let folder = folder("p:\nn: fileCount(file(\"in\", $p))\n", "p,n\n[1]*,1\n**.t,2\n*/*.t,1\n**/*.t,3\n?*,0\n");
    ["in/[1].t", "in/1.t", "in/sub/2.t"].iter().for_each(|name| folder.write(name, ""));
    folder.run("csv-validator d.csv s.csvs").exits(0);
}

#[test]
fn without_a_top_folder_the_root_is_what_all_rows_share() {
    let folder = folder("p: integrityCheck(\"\", \"\", \"excludeFolder\")\n", "p\nin/a/1\n./in/b//2\n");
    ["in/a/1", "in/b/2", "in/RECYCLER/3"].iter().for_each(|name| folder.write(name, ""));
    folder.run("csv-validator d.csv s.csvs").exits(0);
    folder.write("in/c/4", "");
    folder.run("csv-validator d.csv s.csvs").exits(3).prints(&["(not listed: \"in/c/4\")"]);
}

#[test]
fn the_other_commands_take_a_schema_by_its_extension_or_by_name() {
    let folder = folder("a: unique\nb: notEmpty\n", "b,a\nx,1\ny,1\n");
    folder.run("validate s.csvs d.csv").exits(1).tells(&["--any-order"]);
    folder.write("rules.txt", folder.read("s.csvs"));
    let ended = folder.run("collect rules.txt d.csv --language csv-schema --any-order --unmatched bad.csv").exits(1);
    assert_eq!(
        [ended.tells(&["d.csv:3: error [a] unique fails"]).out, folder.read("bad.csv")],
        ["b,a\nx,1\n", "b,a\ny,1\n"]
    );
    folder.run("check s.csvs").exits(0);
    folder.run("explain s.csvs").exits(0).prints(&["first_sighting"]);
}
