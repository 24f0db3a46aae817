//! References to the results of other runs.

use shardpath::GroupOptions;

use shardpath::LocalHost;

use super::{ORDERS, in_project, refused, run};
use crate::harness::{Job, folder_with};

#[track_caller]
fn summary(csvpath: &str) -> String {
    run(&[csvpath], in_project(&[])).summary()
}

#[test]
fn a_variable_is_that_of_the_earliest_csvpath() {
    assert_eq!(
        summary("$[1*][ in(#id, $codes.variables.known) @n = $codes.variables.n ]"),
        "1,ann,5\n3,\"c,y\",7\n@n = 2"
    );
}

#[test]
fn a_key_is_looked_up_however_it_was_typed() {
    let csvpath =
        "$[1][ @a = $codes.variables.label.3 @b = $codes.variables.label.7 @c = $codes.variables.label.8 no() ]";
    assert_eq!(summary(csvpath), "@a = 'three'\n@b = 'seven'\n@c = None");
}

#[test]
fn a_reference_votes_as_a_variable_does() {
    assert_eq!([summary("$[1][ $codes.variables.off ]"), summary("$[1][ $codes.variables.nothing ]")], ["1,ann,5", ""]);
}

#[test]
fn a_header_gives_its_column() {
    assert_eq!(summary("$[1*][ in(#id, $codes.headers.code, $codes.headers.code.odd) ]"), "2,bob,0\n4,dee,x\n5,eve,9");
    assert_eq!(summary("$[1][ @n = size($codes.headers.code) no() ]"), "@n = 100");
}

#[test]
fn what_the_project_lacks_is_an_error_on_each_line() {
    for (reference, message) in [
        ("$never.variables.n", "`never` has never run"),
        ("$codes.variables.m", "have no variable `m`"),
        ("$codes.headers.cost", "no header `cost`"),
    ] {
        let seen = run(&[&format!("$[1-2][ @x = {reference} ]")], in_project(&[]));
        assert_eq!(seen.summary(), "! line 1\n! line 2\n@x = None");
        assert!(!seen.verdicts[0].valid && seen.report.contains(message), "{}", seen.report);
    }
    assert_eq!(summary(r#"$[1][ print("$never.variables.n") ]"#), "! line 1");
}

#[test]
fn printed_text_refers_to_variables_metadata_and_headers() {
    let text = "$codes.variables.n $codes.variables.label.3 $codes.variables.known.length $codes.variables.other \
        $codes.metadata.owner $codes.headers.code.odd";
    assert_eq!(summary(&format!(r#"$[1][ print("{text}") no() ]"#)), "> 2 three 2 other Ada ['5']");
}

#[test]
fn a_template_sees_the_runs_that_it_is_given() {
    let folder =
        folder_with(&[("t.j2", "{{ codes.metadata.owner }} {{ codes.variables.known[1] }} {{ local.headers.name }}")]);
    let (group, host) = (in_project(&[]), LocalHost::new(folder.path(), []));
    let seen =
        Job { group, host, ..Job::new(r#"$[1][ jinja("t.j2", "note.txt", "codes") no() ]"#, ORDERS.as_bytes()) }.run();
    assert_eq!(seen.unwrap().summary(), "==> note.txt <==\nAda 3 ann");
}

#[test]
fn metaphone_looks_up_a_spelling() {
    assert_eq!(summary(r#"$[1-2][ push("s", metaphone(#name, $codes.variables.label)) no() ]"#), "@s = [None, 'Bob']");
}

#[test]
fn a_reference_that_can_mean_nothing_is_refused() {
    for csvpath in ["$[*][ @x = $codes.metadata.owner ]", "$[*][ $codes ]", "$[*][ $codes.variables.a.b.c ]"] {
        refused(&[csvpath], in_project(&[]), &["not a reference to a variable or a header"]);
    }
    refused(&[r#"$[*][ print("$codes.csvpath.valid") ]"#], in_project(&[]), &["cannot be printed"]);
    refused(&[r#"$[*][ jinja("t", "f", #name) ]"#], in_project(&[]), &["in quotes"]);
    for csvpath in
        ["$[*][ $codes.variables.n ]", r#"$[*][ print("$codes.variables.n") ]"#, r#"$[*][ jinja("t", "f", "codes") ]"#]
    {
        refused(&[csvpath], GroupOptions::default(), &["needs a project"]);
    }
}
