//! Named groups of csvpaths.

use serde_json::{Value, json};

use super::{ALL, Folder, SEPARATOR, members, project};

fn named(id: &str) -> String {
    format!("~ id: {id} ~ $[*][ yes() ]")
}

fn ids(folder: &Folder, group: &str) -> Value {
    folder.run(&format!("paths show {group} --format json")).exits(0).json()["group"]["ids"].clone()
}

#[test]
fn loading_replaces_or_appends() {
    let folder = Folder::with(&[("a.csvpath", &named("a")), ("b.csvpath", &format!("\u{feff}{}\r\n", named("b")))]);
    for command in
        ["paths add g b.csvpath", "paths add g a.csvpath", "paths add g a.csvpath", "paths add g b.csvpath --append"]
    {
        folder.run(command).exits(0);
    }
    let text = format!("\n{SEPARATOR}\n{}\n{SEPARATOR}\n{}", named("a"), named("b"));
    assert_eq!(folder.read("inputs/named_paths/g/group.csvpaths"), text);
    let entries = members(&folder.json("inputs/named_paths/g/manifest.json"), &["named_paths_identities"]);
    assert_eq!(entries, json!([[["b"]], [["a"]], [["a", "b"]]]));
    folder.run("paths list").exits(0).prints(&["g     a, b"]);
    folder.run("paths remove g").exits(0);
    folder.run("paths show g").exits(2).tells(&["there is no group named \"g\""]);
}

#[test]
fn a_folder_of_rules_loads_in_the_order_of_its_names() {
    let folder = Folder::with(&[("rules/README.md", "")]);
    ["m", "z", "a", "q", "c"].iter().for_each(|id| folder.write(&format!("rules/{id}.csvpath"), named(id)));
    folder.run("paths add g rules").exits(0);
    assert_eq!(ids(&folder, "g"), json!(["a", "c", "m", "q", "z"]));
    folder.run("paths add rules").exits(0);
    assert_eq!(folder.project().paths().names().unwrap(), ["a", "c", "g", "m", "q", "z"]);
}

#[test]
fn json_loads_groups_with_their_templates() {
    let folder = project(&[ALL]);
    ["a", "b"].iter().for_each(|id| folder.write(&format!("{id}.csvpath"), named(id)));
    let groups =
        json!({"g": ["b.csvpath", "a.csvpath"], "h": ["a.csvpath"], "_config": {"g": {"template": "x/:run_dir"}}});
    folder.write("groups.json", format!("\u{feff}{groups}"));
    folder.run("paths add groups.json").exits(0);
    assert_eq!([ids(&folder, "g"), ids(&folder, "h")], [json!(["b", "a"]), json!(["a"])]);
    folder.run("run g orders").exits(0).tells(&["archive/g/x/"]);
    folder.run("paths add other groups.json").exits(2).tells(&["no list of rules files"]);
}

#[test]
fn rules_with_a_syntax_error_are_neither_loaded_nor_run() {
    let folder = project(&[ALL]);
    folder.write("bad.csvpath", "$[1][ yes( ]");
    folder.run("paths add g bad.csvpath").exits(2).tells(&["bad.csvpath:1"]);
    assert_eq!(ids(&folder, "g"), json!(["all"]));
    for rules in ["$[1][ yes( ]", "$[1][ nonesuch() ]", "$[1][ import(\"g\") ]"] {
        folder.write("inputs/named_paths/g/group.csvpaths", rules);
        folder.run("run g orders").exits(2).tells(&["group.csvpaths:1"]);
        folder.run("run g orders --breadth-first").exits(2);
    }
    assert!(!folder.path("archive").exists());
}

#[test]
fn an_identity_that_is_the_position_of_another_csvpath_is_refused() {
    let csvpaths = ["$[*][ yes() ]", "~ id: 0 ~ $[*][ yes() ]"];
    let folder = project(&csvpaths[..1]);
    folder.write("again.csvpath", csvpaths[1]);
    folder.run("paths add g again.csvpath --append").exits(2).tells(&["two csvpaths have the identity \"0\""]);
    folder.write("inputs/named_paths/g/group.csvpaths", csvpaths.join(SEPARATOR));
    folder.run("run g orders").exits(2).tells(&["the identity `0` too"]);
    assert!(!folder.path("archive").exists());
}

#[test]
fn a_hand_edit_runs_and_gains_an_entry() {
    let folder = project(&[ALL]);
    folder.write("inputs/named_paths/g/group.csvpaths", named("edited"));
    (0..2).for_each(|_| _ = folder.run("run g orders").exits(0));
    let entries = folder.json("inputs/named_paths/g/manifest.json");
    assert_eq!(members(&entries, &["named_paths_identities"]), json!([[["all"]], [["edited"]]]));
    assert_eq!(folder.result_json("edited/manifest.json")["named_paths_uuid"], entries[1]["uuid"]);
}

#[test]
fn a_reference_picks_csvpaths_by_identity_or_position() {
    let folder = project(&[&named("a"), &named("b"), "$[*][ yes() ]"]);
    for (reference, picked) in [
        ("g#b", json!(["b"])),
        ("g#2", json!(["2"])),
        ("$g.csvpaths.:1", json!(["b"])),
        ("$g.csvpaths.b:from", json!(["b", "2"])),
        ("g#b:to", json!(["a", "b"])),
        ("$g.csvpaths.0:from", json!(["a", "b", "2"])),
    ] {
        assert_eq!(ids(&folder, reference), picked, "{reference}");
    }
    folder.run("resolve $g.csvpaths.b").exits(0).prints(&[&named("b")]);
}

#[test]
fn a_range_to_an_unknown_identity_is_an_error() {
    project(&[ALL]).run("run $g.csvpaths.nobody:to orders").exits(2).tells(&["\"nobody\" is none of", "all"]);
}

#[test]
fn one_csvpath_of_a_group_runs_under_the_name_of_the_group() {
    let folder = project(&[&named("a"), &named("b"), "$[*][ yes() ]"]);
    folder.run("run g#b:from orders").exits(0);
    assert_eq!(folder.list(&folder.latest("")), ["1", "b", "manifest.json"]);
    assert_eq!(folder.project().archive().groups().unwrap(), ["g"]);
    assert_eq!(folder.list("inputs/named_paths"), [".lock", "g", "manifest.json"]);
}
