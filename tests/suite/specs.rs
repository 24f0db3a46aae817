//! Runs that are asked for as plain data.

use std::fs;

use serde_json::{Value, json};
use shardpath::project::Project;
use shardpath::{Error, ErrorKind, LocalHost, RunContext, RunReport, RunSpec};
use tempfile::TempDir;

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("in")).unwrap();
    let files: [(&str, &[u8]); 4] = [
        ("stock.csvpath", b"$[1*][ gt(int(#qty), 5) ]"),
        ("in/a.csv", b"item;qty\nnut;4\ncam;12\n"),
        ("in/b.csv", b"item;qty\n\xff;1\n"),
        ("in/c.csv", b"item;qty\npin;many\n"),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

/// The spec and the report are both sent as JSON on the way.
fn execute(folder: &TempDir, spec: Value) -> Result<RunReport, Error> {
    let spec: RunSpec = serde_json::from_value(spec).unwrap();
    let spec: RunSpec = serde_json::from_value(json!(spec)).unwrap();
    let report = spec.execute(RunContext::default().on(LocalHost::new(folder.path(), [])))?;
    Ok(serde_json::from_value(json!(report)).unwrap())
}

#[test]
fn a_spec_reads_and_writes_in_the_folder_of_its_host() {
    let folder = folder();
    let run = json!({ "rules": "stock.csvpath", "data": ["in"], "lines": { "collected": { "path": "out" } } });
    let spec =
        json!({ "target": { "files": run }, "settings": { "delimiter": ";" }, "reports": { "errors": "errors.csv" } });
    let report = execute(&folder, spec).unwrap();
    assert_eq!((report.totals.valid, report.totals.invalid, report.verdict()), (1, 1, None));
    assert!(report.refusals[0].file.ends_with("b.csv") && report.refusals[0].reason.contains("UTF-8"), "{report:?}");
    assert_eq!(fs::read_to_string(folder.path().join("out/a.csv")).unwrap(), "cam;12\n");
    assert!(fs::read_to_string(folder.path().join("errors.csv")).unwrap().contains("many"));
}

#[test]
fn a_project_goes_on_after_a_version_that_cannot_be_read() {
    let folder = folder();
    let project = Project::init(folder.path()).unwrap();
    project.paths().add_file("checks", "stock.csvpath", &Default::default()).unwrap();
    ["in/a.csv", "in/b.csv", "in/c.csv"].iter().for_each(|file| _ = project.files().add("stock", file, None).unwrap());
    let report =
        execute(&folder, json!({ "target": { "project": { "group": "checks", "file": "$stock.files.:all" } } }))
            .unwrap();
    assert_eq!(
        (report.totals.valid, report.totals.invalid, report.refusals.len(), report.archived.len()),
        (1, 1, 1, 2)
    );
}

#[test]
fn errors_have_kinds_that_a_caller_can_act_on() {
    let folder = folder();
    let kind = |rules: &str, data: &str, settings: Value| {
        let spec = json!({ "target": { "files": { "rules": rules, "data": [data] } }, "settings": settings });
        execute(&folder, spec).unwrap_err().kind()
    };
    assert_eq!(kind("stock.csvpath", "absent.csv", json!({})), ErrorKind::NotFound);
    assert_eq!(kind("in/a.csv", "in/a.csv", json!({})), ErrorKind::BadRequest);
    assert_eq!(kind("stock.csvpath", "in/b.csv", json!({})), ErrorKind::BadData);
    assert_eq!(kind("stock.csvpath", "in/a.csv", json!({ "max_columns": 1 })), ErrorKind::Limit);
    assert_eq!(kind("stock.csvpath", "in/c.csv", json!({ "max_record_size": 4 })), ErrorKind::Limit);
    fs::write(folder.path().join("wide.csv"), "item,qty\n1,2\n1,2,3\n").unwrap();
    assert_eq!(kind("stock.csvpath", "wide.csv", json!({ "max_columns": 2 })), ErrorKind::Limit);
}
