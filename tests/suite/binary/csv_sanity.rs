//! `csv-sanity`, and rulesets under the other commands.

use super::Folder;

const MEMBERS: [(&str, &str); 2] = [
    ("ruleset.json", include_str!("../../../corpora/members/ruleset.json")),
    ("members.csv", include_str!("../../../corpora/members/members.csv")),
];
const NUMBERS: (&str, &str) =
    ("ruleset.json", r#"{"rules": [{"applicability": "Global", "transformer": {"Number": {}}}]}"#);
const ERRORS: &str = "Record Number,Field Name,Field Value,Reason\n";

#[test]
fn every_malformed_record_is_logged_under_its_number() {
    let folder = Folder::with(&[NUMBERS]);
    folder.write("in.tsv", b"a\tb\r\n\r\n1\tx\tp,q\t\r\n2\r\n\xff\t3\r\n4\t5\r\n");
    folder.run("csv-sanity in.tsv -o o.csv --error_output e.csv").exits(0);
    assert_eq!(folder.read("o.csv"), "Record Number,a,b\n2,1,\n3,2,\n5,4,5\n");
    let errors = "\
2,b,x,not a valid number
2,2,\"p,q\",found 2 header fields but record had extra field at position 2
2,3,,found 2 header fields but record had extra field at position 3
3,,,found 2 header fields but record had only 1
4,,,the record is not valid UTF-8
";
    assert_eq!(folder.read("e.csv"), [ERRORS, errors].concat());
}

#[test]
fn formulas_are_escaped_among_the_errors_and_nowhere_else() {
    let rule = r#"{"applicability": {"Fields": {"field_names": ["@b", "absent"]}}, "transformer": {"Number": {}}}"#;
    let folder = Folder::with(&[("r.json", &format!(r#"{{"rules": [{rule}]}}"#))]);
    folder.pipe("csv-sanity -r r.json -", "a,@b\n=1, =2\n-3,+4\n").exits(0).tells(&["\"absent\""]);
    assert_eq!(folder.read("output.csv"), "Record Number,a,@b\n2,=1,\n3,-3,\n");
    assert_eq!(
        folder.read("errors.csv"),
        [ERRORS, "2,'@b,' =2,not a valid number\n3,'@b,'+4,not a valid number\n"].concat()
    );
}

#[test]
fn an_empty_file_still_gives_both_headers() {
    let folder = Folder::with(&[NUMBERS, ("in.csv", "")]);
    folder.run("csv-sanity in.csv").exits(0);
    assert_eq!(folder.read("output.csv"), "Record Number\n");
    assert_eq!(folder.read("errors.csv"), [ERRORS, "0,,,the file has no data\n"].concat());
}

#[test]
fn a_run_that_cannot_be_made_exits_with_1_and_writes_nothing() {
    let folder = Folder::with(&[NUMBERS, ("in.csv", "a\n1\n"), ("bad.json", "{\"rules\": [\n{}]}")]);
    folder.run("csv-sanity").exits(1);
    folder.run("csv-sanity absent.csv").exits(1).tells(&["absent.csv"]);
    folder.run("csv-sanity in.csv -r bad.json").exits(1).tells(&["bad.json:2:1", "`applicability`"]);
    folder.run("csv-sanity in.csv -o in.csv").exits(1);
    folder.run("csv-sanity in.csv -o same.csv -e same.csv").exits(1);
    assert_eq!(folder.list("."), ["bad.json", "in.csv", "ruleset.json"]);
}

#[test]
fn the_other_commands_take_a_ruleset() {
    let folder = Folder::with(&MEMBERS);
    folder
        .run("collect ruleset.json members.csv")
        .exits(1)
        .prints(&["2,Ada Okafor,"])
        .tells(&["members.csv:4: error [email]"]);
    folder.run("check ruleset.json").exits(0);
    folder.run("explain ruleset.json").exits(0).prints(&["rewrite_date"]);
}
