//! A failure of the surroundings gives no verdict, and nor do rules that check nothing.

use super::{Folder, in_every_way};

const ASK: &str = r#"sql_in(#a, "parts", "code", "sqlite:///parts.db")"#;

fn folder(rules: &str) -> Folder {
    Folder::with(&[("r.csvpath", &rules.replace("ASK", ASK)), ("d.csv", "a\n1\n2\n3\n4\n5\n6\n")])
}

fn database(folder: &Folder) -> rusqlite::Connection {
    let database = rusqlite::Connection::open(folder.path("parts.db")).unwrap();
    database.execute_batch("CREATE TABLE parts (code TEXT); INSERT INTO parts VALUES ('1')").unwrap();
    database
}

#[test]
fn what_is_missing_gives_no_verdict_in_any_mode_and_no_output() {
    for (rules, reason) in [
        ("$[1*][ ASK ]", "cannot open the database parts.db"),
        ("~ validation-mode: no-fail no-print no-collect ~ $[1*][ or(ASK, yes()) ]", "cannot open the database"),
        ("$[1*][ counter.n() == 5 -> @known = ASK ]", "cannot open the database"),
        ("$[1*][ yes() ]\n---- CSVPATH ----\n$[3][ ASK ]", "cannot open the database"),
        (r#"$[1*][ select.all("code", "parts", "", "sqlite:///parts.db") ]"#, "cannot open the database"),
        (r#"$[1*][ @db = env("NO_SUCH_URL") sql_in(#a, "parts", "code", @db) ]"#, "URL of the database has no value"),
        (r#"$[1*][ last() -> jinja("t.j2", "out.txt") ]"#, "cannot read the template t.j2"),
        (r#"$[*][ xsd("s.xsd") ]"#, "cannot use the schema s.xsd"),
        (r#"$[*][ jsonschema("s.json") ]"#, "cannot use the schema s.json"),
    ] {
        let folder = folder(rules);
        let ended = in_every_way(&folder, "validate r.csvpath d.csv --rejects bad.csv --report r.json", &[]);
        assert!(!ended.exits(2).tells(&["error: no verdict on d.csv", reason]).err.contains("invalid"), "{rules}");
        assert_eq!(folder.list(""), ["d.csv", "r.csvpath"]);
    }
}

#[test]
fn a_call_that_no_line_reaches_needs_nothing() {
    for (rules, options, status) in [
        ("$[1*][ #a == 9 -> @known = ASK ]", "", 0),
        ("$[1*][ counter.n() == 3 -> stop() #a == 5 -> @known = ASK ]", "", 0),
        ("$[1*][ #a == 6 -> stop_all() ]\n---- CSVPATH ----\n$[1*][ ASK ]", "", 0),
        ("$[1*][ #a == 2 -> fail() #a == 3 -> @known = ASK ]", " --fail-fast", 1),
    ] {
        in_every_way(&folder(rules), &format!("validate r.csvpath d.csv{options}"), &[]).exits(status);
    }
}

#[test]
fn lines_before_an_outage_are_told_and_none_after() {
    let folder = folder(r#"$[1*][ #a == 3 -> @known = ASK not(#a == 3) -> print("$.headers.a") ]"#);
    assert_eq!(in_every_way(&folder, "validate r.csvpath d.csv", &[]).exits(2).out, "1\n2\n");
}

#[test]
fn a_database_that_is_damaged_or_lacks_the_table_is_no_fault_of_the_data() {
    let folder = folder("$[1*][ ASK ]");
    for (content, reason) in [("x".repeat(4096), "file is not a database"), (String::new(), "no such table: parts")] {
        folder.write("parts.db", content);
        in_every_way(&folder, "validate r.csvpath d.csv", &[]).exits(2).tells(&[reason]);
    }
}

#[test]
fn a_value_that_fails_a_query_is_an_error_on_its_line() {
    let folder =
        folder(r#"$[1*][ @a = #a select("code", "parts", "json(iif(@a = '4', '{', 1))", "sqlite:///parts.db") ]"#);
    database(&folder);
    in_every_way(&folder, "validate r.csvpath d.csv --rejects bad.csv", &["bad.csv"]).exits(1);
    assert!(matches!(folder.read("bad.csv").lines().collect::<Vec<_>>()[..], [_, row] if row.starts_with("4,")));
}

#[test]
fn a_locked_database_gives_no_verdict() {
    let folder = folder("$[1*][ ASK ]");
    let owner = database(&folder);
    owner.execute_batch("BEGIN EXCLUSIVE").unwrap();
    folder.run("validate r.csvpath d.csv").exits(2).tells(&["database is locked"]);
}

#[test]
fn an_outage_ends_a_run_on_many_files_and_one_in_a_project() {
    let folder = folder("$[1*][ yes() ]\n---- CSVPATH ----\n$[1*][ ASK ]");
    folder.write("e.csv", "a\n1\n");
    folder.run("validate r.csvpath d.csv e.csv").exits(2).tells(&["no verdict on d.csv"]);
    for command in ["init", "files add f d.csv", "paths add g r.csvpath"] {
        folder.run(command).exits(0);
    }
    for run in ["run g f", "run g f --breadth-first"] {
        folder.run(run).exits(2).tells(&["cannot open the database"]);
    }
}

#[test]
fn rules_of_which_none_runs_give_no_verdict() {
    let folder = folder("~ run-mode: no-run ~ $[1*][ yes() ]");
    folder.run("validate r.csvpath d.csv --report r.json").exits(2).tells(&["no csvpath of r.csvpath would run"]);
    assert_eq!(folder.list(""), ["d.csv", "r.csvpath"]);
    folder.run("check r.csvpath d.csv").exits(0);
}

#[test]
fn data_in_the_place_of_the_rules_is_refused_by_its_size() {
    let folder = folder("");
    std::fs::File::create(folder.path("huge.csv")).unwrap().set_len(1 << 40).unwrap();
    folder.run("validate huge.csv r.csvpath").exits(2).tells(&["huge.csv", "at most 8 MiB"]);
}
