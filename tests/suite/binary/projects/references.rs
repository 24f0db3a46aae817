//! References on the command line and within csvpaths.

use serde_json::json;

use super::{ALL, Folder, project};

/// The folders within `archive/g` that a selector picks.
fn picked(folder: &Folder, selector: &str) -> Vec<String> {
    let found = folder.run(&format!("resolve $g.results.{selector}")).out;
    found.lines().map(|line| line.trim_start_matches("archive/g/").to_owned()).collect()
}

#[test]
fn runs_are_picked_by_name_folder_time_and_position() {
    let runs = ["acme/2025-03-01_10-00-00", "2025-03-01_10-00-00", "2025-03-01_10-00-00_0", "acme/2025-04-02_09-00-00"];
    let folder = Folder::with(&[]);
    runs.iter().for_each(|run| folder.plant_run(run, "complete"));
    let cases: [(&str, &[usize]); 9] = [
        (runs[0], &[0]),
        (runs[1], &[1]),
        (runs[2], &[2]),
        ("2025-04-02_09-00-00", &[3]),
        (":1", &[1]),
        ("acme:all", &[0, 3]),
        ("2025-03:last", &[2]),
        ("2025-03-02:from.2025-05:to", &[3]),
        (":today", &[]),
    ];
    for (selector, places) in cases {
        assert_eq!(
            picked(&folder, selector),
            places.iter().map(|&place| runs[place]).collect::<Vec<_>>(),
            "{selector}"
        );
    }
    folder.run("resolve $g.results.:today").exits(1).tells(&["nothing fits"]);
    folder.run("resolve $g.results.:latest").exits(2).tells(&[":latest is not one of"]);
    folder.run("resolve .results.:last").exits(2).tells(&["single quotes"]);
}

#[test]
fn the_tenth_run_of_a_second_is_later_than_the_second() {
    let folder = Folder::with(&[]);
    ["2025-03-01_10-00-00_2", "2025-03-01_10-00-00_10"].iter().for_each(|run| folder.plant_run(run, "complete"));
    assert!(folder.latest("").ends_with("_10/"));
}

#[test]
fn a_run_that_only_started_is_never_the_latest() {
    let folder = Folder::with(&[]);
    folder.plant_run("2025-03-01_10-00-00", "complete");
    folder.plant_run("2025-03-02_10-00-00", "started");
    assert_eq!(picked(&folder, ":last"), ["2025-03-01_10-00-00"]);
}

#[test]
fn a_run_with_a_template_of_its_own_is_found_by_the_name_of_its_group() {
    let folder = project(&[ALL]);
    let ran = folder.run("run g orders --template a/:0/:7/:run_dir --format json").exits(0).json();
    assert!(folder.latest("").starts_with("archive/g/a/orders.csv/:7/"));
    folder.run(&format!("resolve {}", ran["runs"][0]["reference"].as_str().unwrap())).exits(0);
}

#[test]
fn a_result_is_the_input_of_another_run() {
    let folder = project(&["~ unmatched-mode: keep ~ $[*][ #qty == \"x\" ]", ALL]);
    folder.load("count", &["~ id: n ~ $[*][ @n = count_lines() ]"]);
    folder.run("run g orders").exits(0);
    for (reference, lines) in [("0", 1), ("0:data", 1), ("0:unmatched", 4), ("all", 5)] {
        folder.run(&format!("run count $g.results.:last.{reference}")).exits(0);
        let result = folder.project().archive().run("count").unwrap().result("n").unwrap();
        assert_eq!(result.variables().unwrap(), [("n".to_owned(), i64::into(lines))], "{reference}");
    }
    assert_eq!(folder.listed("count", &["file"])[2], json!(["$g.results.:last.0"]));
    folder.run("run count $g.results.:last").exits(2).tells(&["add .ID for one of: 0, all"]);
    folder.run("resolve $g.results.:last.0:unmatched").exits(0).prints(&[&folder.latest("0/unmatched.csv")]);
    folder.run("resolve $g.results.:last.all:unmatched").exits(1);
}

#[test]
fn csvpaths_read_the_latest_run_of_another_group() {
    let folder =
        project(&["~ id: a ~ $[1*][ import(\"shared\") in(#name, $lookup.headers.name) @n = $lookup.variables.n ]"]);
    folder.load("shared", &["$[*][ not(#qty == \"0\") ]"]);
    folder.load("lookup", &["$[1-2][ @n = line_number() ]"]);
    folder.run("run g orders").exits(1).tells(&["no complete run for lookup"]);
    folder.run("run lookup orders").exits(0);
    folder.run("run g orders").exits(0);
    assert_eq!(folder.result("a/data.csv"), "1,ann,5\r\n");
    assert_eq!(folder.result_json("a/vars.json"), json!({"n": 2}));
}

#[test]
fn a_column_that_collect_has_moved_is_found_by_its_header_or_refused() {
    let folder = project(&["~ id: a ~ $[*][ collect(#qty, #id) ]", "~ id: b ~ $[1*][ collect(#qty, #id) ]"]);
    folder.run("run g orders").exits(0);
    let run = folder.project().archive().run("g").unwrap();
    assert_eq!(run.result("a").unwrap().column("id").unwrap(), ["id", "1", "2", "3", "4"]);
    assert!(run.result("b").unwrap().column("id").unwrap_err().to_string().contains("must collect its header line"));
}

#[test]
fn a_csvpath_reads_the_final_results_of_those_before_it() {
    let first = "~ id: a ~ $[1*][ @n = count_scans() gt(#id, 2) ]";
    let folder = project(&[first, "~ id: b ~ $[1*][ @rows = $g.variables.n in(#id, $g.headers.id.a) ]"]);
    folder.run("run g orders").exits(0);
    assert_eq!(folder.result_json("b/vars.json"), json!({"rows": 4}));
    assert_eq!(folder.result("b/data.csv"), folder.result("a/data.csv"));
}

#[test]
fn the_earliest_variable_of_a_name_counts_when_readers_share_a_pass() {
    let second = "$[1][ @n = 2 @m = add($g.variables.n, 10) ]";
    let folder = project(&["$[1][ @n = 1 ]", second, "$[1][ @got = $g.variables.n ]", "$[1][ @got = $g.variables.m ]"]);
    folder.run("run g orders").exits(0);
    assert_eq!(
        ["2", "3"].map(|id| folder.result_json(&format!("{id}/vars.json"))["got"].as_f64()),
        [Some(1.0), Some(11.0)]
    );
}

#[test]
fn reading_writes_nothing() {
    let folder = project(&[ALL]);
    folder.run("run g orders").exits(0);
    folder.write(&folder.latest("stray/note"), "");
    let before = folder.snapshot();
    for command in
        ["files list", "paths list", "runs list", "runs show g", "runs prune --keep 0", "resolve $g.results.:last.all"]
    {
        folder.run(command).exits(0);
    }
    for reference in ["$x.files.:last", "$x.csvpaths.a", "$x.results.:last"] {
        folder.run(&format!("resolve {reference}")).exits(1);
    }
    folder.run("run x orders").exits(2);
    folder.run("files remove x").exits(2);
    assert!(before == folder.snapshot());
}
