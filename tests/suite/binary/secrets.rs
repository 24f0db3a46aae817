//! Passwords and the secrets of `env()` reach no report, message or archive.

use super::{Ended, Folder};

const TOKEN: &str = "DUMMY-0123456789-0123456789-0123456789-0123456789-0123456789-0123456789-0123456789";
const RULES: &str = r#"~ id: a ~ $[1*][
    @lit = "postgresql://kit:DUMMY1@db.invalid/parts" @db = env("DB") @token = env("API_TOKEN") @plain = env("REGION")
    push("all", concat("Bearer ", env(concat("API_", "TOKEN")))) track.by(@token, @db)
    print("$.variables.db $.variables.all") error("bad: $.variables.token") int(@token) int(#b)
]"#;
const REPORTS: &str = "--report out/r.json --html out/r.html --junit out/r.xml --errors out/e.csv";

fn folder() -> Folder {
    Folder::with(&[("r.csvpath", RULES), ("d.csv", "a,b\n1,2\n"), ("out/keep", "")])
}

fn run(folder: &Folder, arguments: &str) -> Ended {
    let variables = [("DB", "postgresql://kit:DUMMY2@db.invalid/parts"), ("API_TOKEN", TOKEN), ("REGION", "north")];
    folder.command(arguments).env_clear().envs(variables).output().unwrap().into()
}

#[track_caller]
fn assert_clean(folder: &Folder, within: &str, least: usize) {
    let entries = walkdir::WalkDir::new(folder.path(within)).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = entries.filter(|path| path.is_file()).collect();
    assert!(files.len() >= least, "{files:?}");
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        assert!(!text.contains("DUMMY"), "{}: {text}", file.display());
    }
}

#[test]
fn reports_and_messages_are_masked_and_printouts_are_not() {
    let folder = folder();
    folder.write("d.csv", format!("a,b\n1,{TOKEN}\n"));
    let ended = run(&folder, &format!("validate r.csvpath d.csv {REPORTS}")).exits(1).prints(&["DUMMY2", TOKEN]);
    assert!(!ended.tells(&["bad: ***env:API_TOKEN***"]).err.contains("DUMMY"));
    assert_clean(&folder, "out", 5);
    let variables = &folder.json("out/r.json")["results"][0]["variables"];
    assert_eq!([&variables["all"][0], &variables["plain"]], ["Bearer ***env:API_TOKEN***", "north"]);
    assert!(!run(&folder, "explain r.csvpath").exits(0).out.contains("DUMMY"));
}

#[test]
fn reasons_and_refusals_are_masked() {
    let folder = folder();
    run(&folder, "validate r.csvpath d.csv --rejects out/bad.csv").exits(1);
    assert_clean(&folder, "out", 2);
    folder.write("r.csvpath", r#"$[1*][ @db = concat("sqlite:///", env("API_TOKEN")) sql_in(#a, "t", "c", @db) ]"#);
    run(&folder, "validate r.csvpath d.csv").exits(2).tells(&["the database ***env:API_TOKEN***"]);
}

fn archived() -> Folder {
    let folder = folder();
    for command in ["init", "files add f d.csv", "paths add g r.csvpath"] {
        folder.run(command).exits(0);
    }
    run(&folder, &format!("run g f {REPORTS}")).exits(1);
    folder
}

#[test]
fn the_archive_is_masked() {
    let folder = archived();
    run(&folder, "run g f --breadth-first").exits(1);
    assert_clean(&folder, "archive", 12);
    assert_clean(&folder, "out", 5);
}

#[test]
fn a_reference_to_a_masked_value_is_an_error() {
    let folder = archived();
    folder.write("plain.j2", "{{ g.variables.plain }}");
    folder.write("token.j2", "{{ g.variables.token }}");
    for (rule, status) in [
        ("@x = $g.variables.plain", 0),
        ("@x = $g.variables.token", 1),
        ("@x = $g.variables.lit", 1),
        ("@x = $g.variables.all", 1),
        (r#"print("at $g.variables.db")"#, 1),
        (r#"jinja("plain.j2", "o.txt", "g")"#, 0),
        (r#"jinja("token.j2", "o.txt", "g")"#, 1),
    ] {
        folder.write("h.csvpath", format!("$[1*][ {rule} ]"));
        folder.run("paths add h h.csvpath").exits(0);
        assert_eq!(folder.run("run h f").exits(status).err.contains("holds a secret"), status == 1, "{rule}");
    }
}
