//! Transfers of result files.

use serde_json::json;

use super::{ORDERS, project};

#[test]
fn a_transfer_is_a_byte_copy_and_may_append() {
    let rules = "~ id: a transfer-mode: data > v, data > w+, source > s ~ $[1][ @v = \"x/y.csv\" @w = \"log\" @s = \"./in.txt\" ]";
    let folder = project(&[rules]);
    (0..2).for_each(|_| _ = folder.run("run g orders").exits(0));
    let copies = ["x/y.csv", "log", "in.txt"].map(|name| folder.read(&format!("transfers/{name}")));
    assert_eq!(copies, ["1,ann,5\r\n", "1,ann,5\r\n1,ann,5\r\n", ORDERS]);
    let noted = json!(["data.csv", "w", folder.latest("a/data.csv"), "transfers/log", "a"]);
    assert_eq!(folder.result_json("a/manifest.json")["transfers"][1], noted);
}

#[test]
fn a_missing_file_or_an_unset_variable_is_told_and_spares_the_rest() {
    let folder = project(&["~ id: a transfer-mode: data > v, vars > unset, meta > v ~ $[1][ @v = \"out\" ]"]);
    folder
        .run("run g orders --fast-forward --quiet")
        .exits(2)
        .tells(&["data.csv: there is no such file", "unset is not set"]);
    assert_eq!(folder.read("transfers/out"), folder.result("a/meta.json"));
    assert_eq!(folder.result_json("a/manifest.json")["failed_transfers"].as_array().unwrap().len(), 2);
    assert_eq!(folder.listed("g", &["valid"]), json!([[true]]));
}

#[test]
fn having_no_unmatched_lines_to_transfer_is_only_a_notice() {
    let folder = project(&["~ unmatched-mode: keep transfer-mode: unmatched > v ~ $[*][ @v = \"out\" ]"]);
    folder.run("run g orders").exits(0).tells(&["notice: the transfer `unmatched > v` of 0 is not made"]);
}

#[test]
fn each_transfer_for_the_outcome_is_made_once() {
    let outcomes = ["all", "valid", "invalid", "error"];
    let listed = outcomes
        .map(|name| (format!("on_complete_{name}"), json!([{"file": "data", "transfer_to": format!("{name}+")}])));
    let by_identity = json!({"a": serde_json::Map::from_iter(listed)});
    let definition = json!({"_config": {"groups": {"g": {"transfers": {"path_transfers": by_identity}}}}});
    let names = outcomes.map(|name| format!("@{name} = \"{name}\"")).join(" ");
    let cases: [(&str, i32, &[&str]); 3] = [
        ("yes()", 0, &["all", "valid"]),
        ("fail()", 1, &["all", "invalid"]),
        ("error(\"bad\") fail()", 1, &["all", "error", "invalid"]),
    ];
    for (rule, status, made) in cases {
        let folder = project(&[&format!("~ id: a ~ $[1][ {names} {rule} ]")]);
        folder.write("inputs/named_paths/g/definition.json", definition.to_string());
        folder.run("run g orders").exits(status);
        assert_eq!(folder.list("transfers"), made);
        assert_eq!(folder.read("transfers/all"), folder.result("a/data.csv"));
    }
}
