//! What a project does for a nightly feed: lookups, the night before, summaries, and groups in every language.

use serde_json::json;

use super::{ALL, Folder, ORDERS, members, project};

const FRESH: &str = r#"~ id: fresh ~ $[1*][ in(#id, lookup(previous(), "id")) -> error.again("again") ]"#;

impl Folder {
    /// Runs `g` on a new delivery of `feed`, and gives the name under which its previous file came.
    #[track_caller]
    fn night(&self, name: &str, ids: &str, status: i32) -> Option<String> {
        self.write(name, format!("id\n{}\n", ids.replace(' ', "\n")));
        self.run(&format!("run g feed --add {name}")).exits(status);
        let previous = self.project().archive().run("g").unwrap().manifest().unwrap().previous?;
        previous.file.rsplit('/').nth(1).map(str::to_owned)
    }
}

#[test]
fn the_previous_file_is_the_last_earlier_one_that_was_valid() {
    let folder = project(&[FRESH, ALL]);
    assert_eq!(folder.night("mon.csv", "1 2", 0), None);
    assert_eq!(folder.night("mon.csv", "1 2", 0), None);
    assert_eq!(folder.night("tue.csv", "2 3", 1).unwrap(), "mon.csv");
    folder.run("run g#all feed").exits(0);
    assert_eq!(folder.night("wed.csv", "3 4", 0).unwrap(), "mon.csv");
    assert_eq!(folder.night("thu.csv", "3 4", 1).unwrap(), "wed.csv");
    assert_eq!(folder.night("wed.csv", "3 4", 0).unwrap(), "mon.csv");
    folder.run("run g $feed.files.:first").exits(0).tells(&["notice: there is no previous file"]);
    folder.run("run g feed --previous $feed.files.:1").exits(1);
    folder.run("run g feed --previous thu.csv").exits(1);
    folder.run("run g feed --previous=").exits(0).tells(&["notice: there is no previous file"]);
}

#[test]
fn a_later_pass_reads_the_previous_file_as_it_came() {
    let later = FRESH.replace("id: fresh", "id: fresh source-mode: preceding");
    let folder = project(&[ALL, &later]);
    for (text, status) in [("Title\nid|n\n1|1\n", 0), ("Title\nid|n\n1|2\n", 1)] {
        folder.write("feed.csv", text);
        folder.run("run g feed --add feed.csv --skip-lines 1").exits(status);
    }
}

#[test]
fn a_run_records_the_versions_that_it_looked_into() {
    let folder = project(&[ALL]);
    let known = r#"in(#id, lookup("people", "id")) in(#id, lookup("ids.csv", "id")) in(#id, lookup("$people.files.:first", "id"))"#;
    folder.write("rules/g.csvpath", format!("~ id: known ~ $[1*][ {known} ]"));
    folder.write("rules/ids.csv", "id\n1\n2\n3\n");
    folder.run("paths add g rules/g.csvpath").exits(0);
    folder.run("run g orders").exits(2).tells(&["cannot use the file of a lookup"]);
    assert!(folder.listed("g", &["failure"])[0][0].is_string());

    let add = |ids: &str| {
        folder.write("people.csv", ids);
        folder.project().files().add("people", "people.csv", None).unwrap()
    };
    let [first, second] = ["id\n2\n3\n4\n", "id\n1\n2\n4\n"].map(add);
    folder.run("run g orders").exits(0);
    assert_eq!(folder.result("known/data.csv"), "2,bob,0\r\n");
    assert_eq!(
        members(&folder.result_json("manifest.json")["lookups"], &["name", "reference", "file"]),
        json!([
            ["$people.files.:first", first.reference, first.file],
            ["ids.csv", null, "rules/ids.csv"],
            ["people", second.reference, second.file]
        ])
    );
    folder.run("run g orders --errors rules/ids.csv").exits(2).tells(&["the same file as the input"]);
    folder.run("collect rules/g.csvpath orders.csv").exits(0).prints(&["2,bob,0\n"]);
    folder.write(&second.file, "id\n3\n");
    folder.run("run g orders").exits(2).tells(&["it has changed since it was stored"]);
}

#[test]
fn loose_rules_reach_the_project_that_they_are_run_in() {
    let folder = project(&["~ id: low ~ $[1*][ @most = 5 #name == \"bob\" ]"]);
    folder.run("run g orders").exits(0);
    folder.write("loose.csvpath", r#"$[1*][ import("g#low") lt(#qty, $g.variables.most) ]"#);
    folder.run("check loose.csvpath orders.csv").exits(0);
    folder.run("explain loose.csvpath").exits(0);
    assert_eq!(folder.run("collect loose.csvpath orders.csv").exits(0).out, "2,bob,0\n");
}

#[test]
fn a_summary_is_the_same_from_stored_digests_and_from_errors() {
    let folder = project(&["~ id: n use-tolerance: 1 ~ $[1*][ int(#id) ]"]);
    for (name, ids, status) in [("a.csv", "1 2", 0), ("b.csv", "x 2", 0), ("c.csv", "x y 3", 1)] {
        folder.night(name, ids, status);
    }
    folder.run("run g feed --add gone.csv").exits(2);
    let summary = folder.run("runs summary g --format json").exits(0).json();
    assert_eq!(
        members(&summary["runs"], &["rows", "valid", "errors", "tolerated"]),
        json!([[2, true, 0, 0], [2, true, 1, 1], [3, false, 2, 0], [0, null, 0, 0]])
    );
    assert_eq!(
        members(&summary["rules"], &["id", "source", "header", "counts", "trend"]),
        json!([["n", "int[0]", "id", [0, 1, 2, null], "rising"]])
    );
    let homes = Vec::from_iter(folder.project().archive().runs(None).unwrap().into_iter().take(3).map(|run| run.home));
    for file in homes.iter().map(|home| format!("{home}/manifest.json")) {
        let mut manifest = folder.json(&file);
        manifest.as_object_mut().unwrap().remove("digest").unwrap();
        folder.write(&file, manifest.to_string());
    }
    folder.write(&format!("{}/n/errors.json", homes[1]), r#"[{"line_count": 1, "source": "int[0]", "message": "x"}]"#);
    assert_eq!(folder.run("runs summary g --format json").json(), summary);
    homes.iter().for_each(|home| folder.write(&format!("{home}/n/errors.json"), "not read again"));
    assert_eq!(folder.run("runs summary g --since 1h --format json").json(), summary);

    folder.plant_run("2020-01-01_00-00-00", "complete");
    let count = |options: &str| {
        folder.run(&format!("runs summary g --format json{options}")).json()["runs"].as_array().unwrap().len()
    };
    assert_eq!([count(""), count(" --since 7d")], [5, 4]);
    folder.run("runs summary unknown").exits(2).tells(&["no complete run for unknown"]);
}

#[test]
fn a_schema_and_a_ruleset_are_groups() {
    let folder = project(&[ALL]);
    let schema = "version 1.2\nid:\nname:\nqty: positiveInteger\n";
    folder.write("g.csvs", schema);
    folder.run("paths add g.csvs").exits(0);
    folder.run("run g orders --rejects bad.csv").exits(1).tells(&["positiveInteger fails for row: 4"]);
    assert!(folder.read("bad.csv").contains("4,dee,x,5,") && folder.result_json("0/errors.json")[0]["header"] == "qty");
    assert_eq!(folder.run("paths show g").out, schema);
    folder.run("run g orders --tolerate 1").exits(0);
    folder.run("validate inputs/named_paths/g/group.csvpaths orders.csv").exits(1).tells(&["takes shardpath to run"]);

    folder.write("more.csvpath", "$[*][ import(\"g\") ]");
    folder.run("paths add g more.csvpath --append").exits(2).tells(&["only csvpaths can share a group"]);
    folder.run("check more.csvpath").exits(2).tells(&["are no csvpaths"]);
    folder.write("broken.txt", "version 1.2\nid: unknown(");
    folder.run("paths add g broken.txt --language csv-schema").exits(2).tells(&["broken.txt:2"]);

    folder.write("clean.json", r#"{"rules": [{"applicability": "Global", "transformer": {"Capitalize": {}}}]}"#);
    folder.run("paths add g clean.json").exits(0);
    folder.run("run g orders").exits(0);
    assert!(folder.result("0/data.csv").contains("Ann"));
    folder.load("g", &[ALL]);
    assert_eq!(folder.run("paths show g").out.trim(), ALL);
}

#[test]
fn a_run_quarantines_as_validate_does() {
    let rules = "~ id: n ~ $[1*][ int(#qty) ]\n---- CSVPATH ----\n~ run-mode: no-run ~ $[*][ no() ]";
    let folder = project(&[rules]);
    folder.write("r.csvpath", rules);
    folder.write("orders.csv", ORDERS.replace(',', ";"));
    folder.run("validate r.csvpath orders.csv --accepted good.csv --rejects bad.csv").exits(1);
    folder.run("run g orders --add orders.csv --accepted load.csv --rejects back.csv").exits(1);
    assert_eq!(
        ["load.csv", "back.csv"].map(|name| folder.read(name)),
        ["good.csv", "bad.csv"].map(|name| folder.read(name))
    );
    folder.run("run g $orders.files.:all --accepted all").exits(1);
    assert_eq!(folder.list("all"), ["0-orders.csv", "1-orders.csv"]);
    assert_eq!(folder.read("all/1-orders.csv"), folder.read("good.csv"));
    folder.run(&format!("run g orders --accepted {}", folder.stored())).exits(2).tells(&["the same file as the input"]);
    folder.load("g", &[ALL, "~ source-mode: preceding ~ $[*][ yes() ]"]);
    folder.run("run g orders --accepted load.csv").exits(2).tells(&["must read the file in one pass"]);
}

#[test]
fn csvpaths_with_one_identity_get_a_folder_each() {
    let folder = project(&[ALL, "~ id: all ~ $[2][ yes() ]", "~ id: all_2 ~ $[1][ yes() ]"]);
    folder.run("run g orders").exits(0).tells(&["so this one goes by `all_3`"]);
    assert_eq!([folder.result("all_3/data.csv"), folder.result("all_2/data.csv")], ["2,bob,0\r\n", "1,ann,5\r\n"]);
    assert_eq!(folder.result_json("all_3/meta.json")["metadata"]["id"], "all_3");
    folder.run("run g#all_3 orders").exits(0).tells(&["1 line scanned"]);
}
