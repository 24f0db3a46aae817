//! config.ini, and the integrations that it may ask for.

use super::{ALL, Folder, ORDERS, project};
use crate::binary::Ended;

const CONFIG: &str = "config/config.ini";

#[test]
fn init_makes_a_project_and_keeps_one_that_is_there() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("init").exits(0).err, "made config/config.ini\n");
    assert_eq!(folder.list(""), ["archive", "config", "inputs"]);
    folder.write(CONFIG, "[results]\narchive = records\n");
    folder.run("init").exits(0).tells(&["kept"]);
    assert!(folder.path("records").is_dir());
}

#[test]
fn the_file_is_read_as_people_write_it() {
    let text = "\u{feff}; ours\r\n[results]\r\nArchive : kept here/ \r\ntransfers =\r\n\r\n[extensions]\r\ncsv_files = csv,\r\n  # no\r\n  txt\r\n\
                [other]\r\nurl = https://example.com/#a;b\r\npath = C:\\new\r\n";
    let project = Folder::with(&[(CONFIG, text)]).project();
    let config = project.config();
    assert_eq!([&config.archive, &config.transfers, &config.files], ["kept here", "transfers", "inputs/named_files"]);
    assert_eq!(config.get("extensions", "csv_files").unwrap().split_whitespace().collect::<Vec<_>>(), ["csv,", "txt"]);
    assert_eq!(["url", "path"].map(|key| config.get("other", key).unwrap()), ["https://example.com/#a;b", "C:\\new"]);
    Folder::with(&[(CONFIG, "[results]\narchive\ntransfers = t\n")])
        .run("runs list")
        .exits(2)
        .tells(&["config.ini: line 2"]);
}

#[test]
fn old_line_ends_are_read_and_a_quoted_folder_is_refused() {
    assert_eq!(Folder::with(&[(CONFIG, "# ours\r[results]\rarchive = kept\r")]).project().config().archive, "kept");
    Folder::with(&[(CONFIG, "[results]\narchive = \"kept\"\n")]).run("init").exits(2).tells(&["is in quotes"]);
}

#[test]
fn values_come_from_the_environment() {
    let folder = Folder::with(&[("other.ini", "[inputs]\nfiles = STORE\ncsvpaths = {STORE}/rules\n")]);
    let init = |variables: &[(&str, &str)]| -> Ended {
        let mut command = folder.command("init");
        command.env("CSVPATH_CONFIG_PATH", "other.ini").envs(variables.iter().copied()).output().unwrap().into()
    };
    init(&[]).exits(2).tells(&["{STORE}/rules, and that variable is not set"]);
    init(&[("STORE", "lake")]).exits(0);
    assert_eq!(folder.list("lake"), ["rules"]);
}

#[test]
fn a_copied_project_obeys_its_own_configuration() {
    let (original, copy) = (Folder::with(&[]), project(&[ALL]));
    let config =
        |archive| format!("[config]\npath = {}\n[results]\narchive = {archive}\n", original.path(CONFIG).display());
    original.write(CONFIG, config("theirs"));
    copy.write(CONFIG, config("ours"));
    copy.run("run g orders").exits(0).tells(&["is in ours/g/", "which is not read"]);
    assert_eq!(original.list(""), ["config"]);
    assert_eq!(original.run("init").err, "kept config/config.ini\n");
}

#[test]
fn errors_follow_the_policy_and_the_pattern() {
    let folder = project(&["~ id: a ~ $[1*][ integer.n(#qty) ]"]);
    folder.write(
        CONFIG,
        "[errors]\ncsvpath = print, collect\npattern = {file}|{paths}|{instance}|{line}|{chain}|{x}|{message}\n",
    );
    folder.run("run g orders").exits(0);
    let error = &folder.result_json("a/errors.json")[0];
    let printed = format!("orders|g|a|4|n|{{x}}|{}", error["message"].as_str().unwrap());
    assert_eq!(error["expanded_message"], printed);
    assert_eq!(folder.result("a/printouts.txt"), format!("---- PRINTOUT: default\n{printed}\n"));
    folder.write(CONFIG, "[errors]\nuse_format = bare\n");
    folder.run("run g orders").exits(1);
    assert_eq!(folder.result_json("a/errors.json")[0]["expanded_message"], error["message"]);
}

#[test]
fn a_changed_file_may_be_allowed_and_is_then_noted() {
    let folder = project(&[ALL]);
    folder.write(CONFIG, "[inputs]\non_unmatched_file_fingerprints = continue\n");
    folder.write(&folder.stored(), ORDERS.to_uppercase());
    folder.run("run g orders").exits(0).tells(&["notice: ", "has changed"]);
    let manifest = folder.result_json("manifest.json");
    assert_ne!(manifest["named_file_fingerprint"], manifest["named_file_fingerprint_on_file"]);
}

#[test]
fn integrations_are_named_in_notices() {
    let folder = project(&[ALL]);
    folder.write(CONFIG, "[listeners]\ngroups = default, activation, slack\n[functions]\nimports = mine.txt\n");
    folder.write("inputs/named_files/orders/definition.json", r#"{"on_arrival": {"named_paths_group": "g"}}"#);
    let definition = r#"{"_config": {"groups": {"g": {"scripts": {"on_complete_all": "a.sh"}, "webhooks": {"on_complete_all": null}}}}}"#;
    folder.write("inputs/named_paths/g/definition.json", definition);
    folder.run("files add orders orders.csv").exits(0).tells(&["`slack`", "on_arrival"]);
    let ran = folder.run("run g orders --quiet --add orders.csv").exits(0).tells(&[
        "`slack`",
        "mine.txt",
        "has scripts",
        "on_arrival",
    ]);
    assert!(!ran.err.contains("webhooks"));
}

#[test]
fn storage_that_is_no_folder_is_refused() {
    let folder = project(&[ALL]);
    folder.run("files add orders s3://bucket/a.csv").exits(2).tells(&["cannot fetch from s3://"]);
    folder.write(CONFIG, "[inputs]\nallow_local_files = False\n");
    folder.run("files add orders orders.csv").exits(2).tells(&["allow_local_files"]);
    folder.write(CONFIG, "[results]\narchive = s3://bucket/archive\n");
    folder.run("run g orders").exits(2).tells(&["[results] archive is in s3:// storage"]);
}
