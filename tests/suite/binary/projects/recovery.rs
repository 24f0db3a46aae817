//! Nights that fail, pruning that is interrupted, and a list of runs that is lost.

use std::fs;

use serde_json::json;

use super::{ALL, Folder, members, project};

const LIST: &str = "archive/manifest.json";

/// Their folders sort otherwise than they ran.
fn with_three_runs() -> Folder {
    let folder = project(&[ALL, "$[1][ yes() ]"]);
    for template in ["z/:run_dir", ":run_dir", "a/b/:run_dir"] {
        folder.run(&format!("run g orders --template {template}")).exits(0);
    }
    folder
}

#[test]
fn a_missing_or_damaged_list_is_read_past_and_rebuilt() {
    let folder = with_three_runs();
    let (whole, runs) = (folder.read(LIST), folder.listed("g", &["reference"]));
    for damage in [None, Some(""), Some(&whole[..whole.len() / 2]), Some(&whole.replacen(':', "", 1)), Some("[1]")] {
        damage.map_or_else(|| fs::remove_file(folder.path(LIST)).unwrap(), |text| folder.write(LIST, text));
        let before = folder.snapshot();
        assert_eq!(folder.listed("g", &["reference"]), runs);
        assert!(folder.snapshot() == before);
        folder.run("runs rebuild").exits(0).tells(&["runs listed: 3"]);
        assert_eq!(folder.read(LIST), whole);
    }
    folder.write(LIST, whole.replacen(':', "", 1));
    folder.run("run g orders").exits(0);
    assert!(folder.read(LIST).starts_with(whole.trim_end_matches("\n]")));
    assert_eq!(folder.json(LIST).as_array().unwrap().len(), 8);
}

#[test]
fn a_second_prune_finishes_an_interrupted_one() {
    let folder = with_three_runs();
    let first = folder.project().archive().runs(None).unwrap().remove(0);
    fs::rename(first.home.path(), folder.path("archive/.removed")).unwrap();
    assert_eq!(folder.listed("g", &["group"]), json!([["g"], ["g"]]));
    folder.run("runs prune --keep 2 --yes").exits(0);
    assert!(!folder.path("archive/.removed").exists() && !folder.path("archive/g/z").exists());
    assert_eq!(folder.json(LIST).as_array().unwrap().len(), 4);
}

#[test]
fn pruning_finds_runs_that_the_list_has_lost_but_spares_those_put_aside() {
    let folder = with_three_runs();
    let latest = folder.latest("");
    fs::rename(folder.path("archive/g/z"), folder.path("archive/g/kept")).unwrap();
    folder.write(LIST, json!(folder.json(LIST).as_array().unwrap()[4..]).to_string());
    folder.run("runs prune --keep 1 --yes").exits(0).tells(&["deleted: 1 complete"]);
    assert_eq!((folder.list("archive/g"), folder.latest("")), (vec!["a".into(), "kept".into()], latest));
}

#[test]
fn a_night_without_a_verdict_is_a_failed_run() {
    let rules = "~ id: a transfer-mode: data > out ~ $[*][ @out = \"load.csv\" collect_original() ]";
    let folder =
        project(&[rules, "~ run-mode: no-run ~ $[*][ yes() ]", "~ id: b source-mode: preceding ~ $[*][ yes() ]"]);
    folder.write("latin.csv", b"name\nZo\xeb\n");
    folder.load("h", &["$[1][ @v = $g.variables.out ]"]);
    for (file, reason) in [("latin.csv", "UTF-8"), ("missing.csv", "missing.csv: there is no such file")] {
        folder.run("run g orders --add orders.csv").exits(0);
        let load = folder.read("transfers/load.csv");
        folder.run(&format!("run g orders --add {file}")).exits(2).tells(&[reason]);
        let last = folder.listed("$g.results.:last", &["valid", "failure"]);
        assert!(last[0][0] == false && last[0][1].as_str().unwrap().contains(reason), "{last}");
        folder.run("runs list").prints(&["FAILURE", reason]);
        let shown = folder.run("runs show g --format json").json();
        assert_eq!(members(&shown["run"]["results"], &["id", "valid"]), json!([["a", false], ["b", false]]));
        assert_eq!(
            members(&folder.result_json("b/errors.json"), &["code", "message"]),
            json!([["no-verdict", last[0][1]]])
        );
        folder.run("resolve $g.results.:last.a:data").exits(1);
        assert_eq!(folder.read("transfers/load.csv"), load);
    }
    folder.run("run g orders --add orders.csv").exits(0);
    folder.run("run g orders --add missing.csv").exits(2);
    folder.run("files add orders orders.csv").exits(0);
    assert!(folder.run("run h orders").tells(&["the latest run of g failed"]).status != 0);
}

#[test]
fn lines_that_an_error_cut_short_are_not_transferred() {
    for mode in ["raise", "stop", "stop, no-fail"] {
        let first = format!(
            "~ id: a validation-mode: {mode} unmatched-mode: keep transfer-mode: data > d, unmatched > u+, errors > e, source > s ~
             $[1*][ @d = \"data\" @u = \"unmatched\" @e = \"errors\" @s = \"source\" integer(#qty) ]"
        );
        let next = "~ id: b source-mode: preceding transfer-mode: data > d, source > d ~ $[*][ @d = \"next\" ]";
        let apart = "~ id: c transfer-mode: data > d ~ $[*][ @d = \"whole\" ]";
        let folder = project(&[&first, next, apart]);
        folder.write("bad.csv", "qty\n1\n2\nx\n4\n");
        folder.write("transfers/data", "earlier");
        folder.run("run g orders --add bad.csv").tells(&["`data > d` of a is not made, because an error ended"]);
        assert_eq!(folder.list("transfers"), ["data", "errors", "source", "whole"]);
        assert_eq!(folder.read("transfers/data"), "earlier");
    }
}

#[test]
fn the_nightly_recipe_keeps_the_load_file_after_an_invalid_night() {
    let page = include_str!("../../../../docs/projects.md");
    let block = |name: &str| page.split("```").find_map(|part| part.split_once(' ')?.1.strip_prefix(name)).unwrap();
    let folder = Folder::with(&[("rules", block("invoices.csvpaths\n"))]);
    folder.run("paths add invoices rules").exits(0);
    let definition = "inputs/named_paths/invoices/definition.json";
    folder.write(definition, block(definition));
    for (lines, status) in [("1,Ada,10.50\n", 0), ("2,Per,tbc\n3,Mei,7.25\n", 1)] {
        folder.write("night.csv", format!("invoice,customer,amount\n{lines}"));
        folder.run("run invoices acme --add night.csv").exits(status);
        assert_eq!(folder.read("transfers/acme/invoices.csv"), "1,Ada,10.50\r\n");
    }
}
