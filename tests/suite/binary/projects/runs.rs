//! What a run leaves in the archive, and what it refuses.

use serde_json::json;
use sha2::{Digest, Sha256};
use shardpath::project::RunRequest;

use super::{ALL, ORDERS, members, project};

const TYPES: &str = "~ id: types owner: me unmatched-mode: keep ~ $[1*][ integer(#qty) @last = #name print(\"$.headers.id\", \"ids\") ]";

#[test]
fn a_run_keeps_lines_errors_variables_and_printouts() {
    let folder = project(&[TYPES, ALL]);
    folder.run("run g orders").exits(1).tells(&["(types): INVALID", "$g.results.20"]);
    assert_eq!(folder.result("types/data.csv"), "1,ann,5\r\n2,bob,0\r\n3,\"c,y\",7\r\n");
    assert_eq!(folder.result("types/unmatched.csv"), "id,name,qty\r\n4,dee,x\r\n");
    assert_eq!(folder.result_json("types/vars.json"), json!({"last": "dee"}));
    let errors = members(&folder.result_json("types/errors.json"), &["line_count", "identity", "header"]);
    assert_eq!(errors, json!([[4, "types", "qty"]]));
    assert!(folder.result("types/printouts.txt").starts_with("---- PRINTOUT: ids\n1\n2\n3\n"));
    assert_eq!(
        folder.list(&folder.latest("all")),
        ["data.csv", "errors.json", "manifest.json", "meta.json", "vars.json"]
    );

    let run = json!([folder.result_json("manifest.json")]);
    assert_eq!(
        members(&run, &["status", "all_valid", "all_completed", "error_count"]),
        json!([["complete", false, true, 1]])
    );
    assert_eq!(members(&folder.json("archive/manifest.json"), &["identity"]), json!([["types"], ["all"]]));
    let shown = folder.run("runs show g --format json").exits(0).json();
    let results = members(&shown["run"]["results"], &["id", "valid", "scanned", "matched"]);
    assert_eq!(results, json!([["types", false, 4, 3], ["all", true, 5, 5]]));
}

#[test]
fn every_file_has_its_true_fingerprint_whatever_the_shards() {
    let folder = project(&[TYPES]);
    folder.write("many.csv", "id,name,qty\n".to_owned() + &"1,ann,5\n4,dee,x\n".repeat(2000));
    folder.run("run g orders --add many.csv --threads 4 --shard-size 999 --quiet").exits(1);
    let claimed = folder.result_json("types/manifest.json")["file_fingerprints"].as_object().unwrap().clone();
    assert_eq!(claimed.len(), 6);
    for (name, fingerprint) in claimed {
        let digest = Sha256::digest(folder.result(&format!("types/{name}")));
        assert_eq!(fingerprint, digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), "{name}");
    }
    let lines: Vec<_> = (1..=2000).map(|n| [2 * n]).collect();
    assert_eq!(members(&folder.result_json("types/errors.json"), &["line_count"]), json!(lines));
}

#[test]
fn a_fast_forward_keeps_no_lines() {
    let folder = project(&[TYPES]);
    folder.run("run g orders --fast-forward").exits(1);
    let files = ["errors.json", "manifest.json", "meta.json", "printouts.txt", "vars.json"];
    assert_eq!(folder.list(&folder.latest("types")), files);
    folder.run("run g $g.results.:last.types").exits(2).tells(&["has no data.csv"]);
}

#[test]
fn a_program_reads_a_run_back() {
    let folder = project(&[TYPES]);
    let project = folder.project();
    let request = RunRequest { extra_data: Some(json!({"ticket": 7})), ..RunRequest::new("g", "orders") };
    let job = project.prepare(request).unwrap();
    let outcome = job.run(&job.inputs()[0], &[]).unwrap();
    let run = project.archive().run(&outcome.run.reference()).unwrap();
    assert_eq!((run.is_valid().unwrap(), run.extra_data().unwrap()), (false, Some(json!({"ticket": 7}))));
    let result = run.result("types").unwrap();
    assert_eq!((result.is_valid(), result.error_count(), result.errors().unwrap().len()), (false, 1, 1));
    assert_eq!(result.variables().unwrap(), [("last".to_owned(), "dee".into())]);
    assert!(result.metadata().unwrap().contains(&("owner".into(), "me".into())));
    assert_eq!(result.column("name").unwrap(), ["ann", "bob", "c,y"]);
    assert_eq!(result.unmatched().unwrap().last().unwrap().unwrap(), ["4", "dee", "x"]);
}

#[test]
fn lines_with_line_breaks_are_read_back_whole() {
    let folder = project(&[ALL]);
    folder.write("notes.csv", "\"a\nb\",\"say \"\"c\"\"\r\nd\"\n".repeat(5000));
    folder.run("run g orders --add notes.csv").exits(0);
    let lines = folder.project().archive().run("g").unwrap().result("all").unwrap().lines().unwrap();
    assert_eq!(lines.map(Result::unwrap).collect::<Vec<_>>(), vec![["a\nb", "say \"c\"\r\nd"]; 5000]);
}

#[test]
fn a_group_that_never_ran_is_not_valid() {
    let folder = project(&["~ run-mode: no-run ~ $[*][ yes() ]"]);
    folder.run("runs show g").exits(2).tells(&["no complete run for g"]);
    assert!(folder.project().archive().run("g").is_err());
    folder.run("run g orders").exits(2).tells(&["no csvpath of g would run"]);
}

#[test]
fn each_file_of_a_reference_has_its_own_run_and_a_say_in_the_verdict() {
    let folder = project(&[TYPES]);
    folder.write("good.csv", "id,name,qty\n1,ann,5\n");
    let bad = folder.stored();
    folder.run("files add orders good.csv").exits(0);
    let runs = folder.run("run g $orders.files.:all --format json --report report.json").exits(1).json();
    assert_eq!(members(&runs["runs"], &["file_path", "valid"]), json!([[bad, false], [folder.stored(), true]]));
    assert_eq!(members(&folder.json("report.json")["results"], &["valid"]), json!([[false], [true]]));
}

#[test]
fn a_changed_stored_file_is_refused_however_it_is_named() {
    let folder = project(&[ALL]);
    folder.run("run g orders").exits(0);
    folder.write(&folder.stored(), ORDERS.replace("ann", "eve"));
    folder.write(&folder.latest("all/data.csv"), "id\r\n");
    for file in ["$g.results.:last.all", "orders", "$orders.files.:last", "$orders.files.:all --threads 1"] {
        let ended = folder.run(&format!("run g {file}")).exits(2).tells(&["has changed since it was stored"]);
        assert!(!ended.err.contains("valid"), "{}", ended.err);
    }
    assert_eq!(folder.listed("g", &["valid"]), json!([[true], [false], [false], [false], [false]]));
    assert!(folder.list("archive/.running").is_empty());
}

#[test]
fn one_unreadable_file_does_not_stop_the_others() {
    let folder = project(&[ALL]);
    folder.write("latin.csv", b"name\nZo\xeb\n");
    folder.run("files add orders latin.csv").exits(0);
    folder.run("files add orders orders.csv").exits(0);
    folder.run("run g $orders.files.:all").exits(2).tells(&["UTF-8"]);
    assert_eq!(folder.listed("g", &["valid"]), json!([[true], [false], [true]]));
    folder.run("run g $orders.files.:1 --encoding windows-1252").exits(0);
    assert_eq!(folder.result("all/data.csv"), "name\r\nZoë\r\n");
}

#[test]
fn a_path_in_place_of_a_name_is_explained() {
    project(&[ALL]).run("run g orders.csv").exits(2).tells(&["--add orders.csv"]);
}

#[test]
fn reports_cover_every_pass_and_keep_off_the_store() {
    let folder = project(&[ALL, "~ id: b source-mode: preceding ~ $[1*][ integer(#qty) ]"]);
    let ended =
        folder.run("run g orders --quiet --errors errors.jsonl --junit j.xml --html p.html --report r.json").exits(1);
    assert_eq!(ended.err, "");
    let results = members(&folder.json("r.json")["results"], &["id", "valid", "file"]);
    assert_eq!(results, json!([["all", true, folder.stored()], ["b", false, folder.latest("all/data.csv")]]));
    assert_eq!(folder.read("errors.jsonl").lines().count(), 1);
    assert!(folder.read("j.xml").contains("<failure") && folder.read("p.html").contains("qty"));
    folder.run(&format!("run g orders --report {}", folder.stored())).exits(2).tells(&["same file as the input"]);
    folder.run("run g orders --report - --format json").exits(2).tells(&["standard output"]);
}

#[test]
fn a_csvpath_is_completed_unless_it_was_stopped() {
    let ends = ["$[*][ yes() ]", "$[1-2][ yes() ]", "$[1-99][ yes() ]", "$[*][ #id == \"2\" -> stop() ]"];
    let folder = project(&[&ends[..], &["~ validation-mode: raise, no-fail ~ $[*][ integer(#qty) ]"]].concat());
    folder.run("run g orders").exits(1);
    let manifests = (0..5).map(|id| folder.result_json(&format!("{id}/manifest.json"))).collect();
    let expected = json!([[true, true], [true, true], [true, true], [false, true], [false, false]]);
    assert_eq!(members(&manifests, &["completed", "valid"]), expected);
}

#[test]
fn the_terminal_names_a_stored_file_by_its_source() {
    let ended = project(&["$[1*][ integer(#qty) ]"]).run("run g orders").exits(1);
    assert!(ended.err.starts_with("orders.csv:") && !ended.err.contains("named_files"), "{}", ended.err);
}
