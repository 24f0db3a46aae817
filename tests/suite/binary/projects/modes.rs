//! The modes and the functions that concern a whole run.

use serde_json::json;

use super::{ALL, ORDERS, members, project};

const NUMERIC: &str = "~ id: a ~ $[*][ not(#qty == \"x\") ]";
const PRECEDING: &str = "~ id: b source-mode: preceding ~ $[1*][ push(\"seen\", #name) ]";

fn seen() -> serde_json::Value {
    json!({"seen": ["ann", "bob", "c,y"]})
}

#[test]
fn preceding_reads_the_collected_lines_in_a_fast_forward_too() {
    let folder = project(&[NUMERIC, PRECEDING]);
    for (options, keeps_lines) in [("", true), (" --fast-forward", false)] {
        folder.run(&format!("run g orders{options}")).exits(0);
        assert_eq!(folder.result_json("b/vars.json"), seen());
        assert_eq!(folder.path(&folder.latest("a/data.csv")).exists(), keeps_lines);
    }
}

#[test]
fn preceding_never_reads_the_original_in_place_of_its_predecessor() {
    let folder = project(&[NUMERIC, PRECEDING]);
    folder.run("run $g.csvpaths.b:from orders").exits(2).tells(&["that is not in this run"]);
    folder.run("run g orders --breadth-first").exits(2).tells(&["preceding"]);
    folder.run("run g orders").exits(0);
    folder.run("run $g.csvpaths.b:from $g.results.:last.a").exits(0);
    assert_eq!(folder.result_json("b/vars.json"), seen());
}

#[test]
fn preceding_reads_commas_whatever_the_delimiter_of_the_input() {
    let piped = [NUMERIC, PRECEDING].map(|csvpath| csvpath.replace("~ $", "use-delimiter: pipe ~ $"));
    for (csvpaths, options) in [([&*piped[0], &piped[1]], ""), ([NUMERIC, PRECEDING], " --delimiter |")] {
        let folder = project(&csvpaths);
        folder.write("piped.csv", "Orders\nid|name|qty\n1|ann|5\n2|bob|0\n3|c,y|7\n4|dee|x\n");
        folder.run(&format!("run g orders --add piped.csv --skip-lines 1{options}")).exits(0);
        assert_eq!(folder.result_json("b/vars.json"), seen());
    }
}

#[test]
fn preceding_goes_by_the_notation_of_the_original() {
    let second = r#"~ id: b source-mode: preceding ~ $[1*][ sum.total(#n) @month = month(date(#d)) ]"#;
    for (edit, total) in [("", 7000.0), (r#"#k.nocontrib == "a" -> replace(#n, divide(#n, 8000))"#, 0.875)] {
        let folder = project(&[&format!(r#"~ id: a ~ $[*][ not(#k == "c") {edit} ]"#), second]);
        folder.write("german.csv", "k;n;d\na;7.000;11/03/2026\nc;1,5;13/03/2026\n");
        folder.run("run g german --add german.csv").exits(0).tells(&["--date-order"]);
        assert_eq!(folder.result_json("b/vars.json"), json!({"total": total, "month": "03"}));
    }
}

#[test]
fn preceding_on_no_lines_finds_nothing_wrong() {
    let folder = project(&["$[*][ no() ]", PRECEDING]);
    folder.run("run g orders").exits(0);
    assert_eq!(folder.result("b/data.csv"), "");
}

#[test]
fn fail_all_fails_the_csvpaths_of_every_pass() {
    let folder = project(&[NUMERIC, "~ source-mode: preceding ~ $[1][ fail_all() ]", ALL]);
    folder.run("run g orders").exits(1);
    let shown = folder.run("runs show g --format json").json();
    assert_eq!(members(&shown["run"]["results"], &["valid"]), json!([[false], [false], [false]]));
}

#[test]
fn stop_all_keeps_later_csvpaths_from_running() {
    for stopper in ["~ id: s ~ $[1][ stop_all() ]", "~ id: s source-mode: preceding ~ $[1][ stop_all() ]"] {
        let folder = project(&[NUMERIC, stopper, "$[*][ print(\"late\") fail_all() ]", PRECEDING]);
        assert_eq!(folder.run("run g orders").exits(0).out, "");
        assert_eq!(folder.list(&folder.latest("")), ["a", "manifest.json", "s"]);
    }
}

#[test]
fn stop_all_holds_back_a_csvpath_that_was_waiting_for_a_later_pass() {
    let reader = "$[1][ $g.variables.n ]";
    let folder = project(&["$[1][ @n = 1 ]", reader, "$[1][ stop_all() ]", reader]);
    folder.run("run g orders").exits(0);
    assert_eq!(folder.list(&folder.latest("")), ["0", "1", "2", "manifest.json"]);
}

#[test]
fn a_run_with_an_idle_csvpath_in_the_middle_can_be_read() {
    let folder = project(&[ALL, "~ run-mode: no-run ~ $[*][ fail() ]", "$[2][ yes() ]"]);
    for options in ["", " --breadth-first"] {
        folder.run(&format!("run g orders{options}")).exits(0);
        let results = folder.project().archive().run("g").unwrap().results().unwrap();
        assert_eq!(
            results.iter().map(|result| (&*result.id, result.index)).collect::<Vec<_>>(),
            [("all", 0), ("2", 1)]
        );
    }
}

#[test]
fn a_breadth_first_run_keeps_unmatched_lines_tables_and_the_original() {
    let folder = project(&[
        "~ id: a unmatched-mode: keep ~ $[1-3][ parquet.p(integer(#id), string(#name), wildcard()) collect_original() ]",
        ALL,
    ]);
    for options in ["", " --breadth-first"] {
        folder.run(&format!("run g orders{options}")).exits(0);
        assert_eq!(folder.result("a/unmatched.csv"), "id,name,qty\r\n");
        assert_eq!(folder.result("a/original.csv"), ORDERS);
        folder.run(&format!("sample {}", folder.latest("a/p.parquet"))).exits(0).prints(&["1,ann"]);
    }
}

#[test]
fn a_table_is_named_by_its_headers_and_stays_out_of_the_variables() {
    let folder = project(&["~ id: a ~ $[1-3][ parquet.p(integer(#id), string.who(#name), wildcard()) ]"]);
    folder.run("run g orders --fast-forward").exits(0);
    assert!(folder.run(&format!("sample {}", folder.latest("a/p.parquet"))).out.starts_with("id,who"));
    assert_eq!(folder.result("a/vars.json"), "{}");
}

#[test]
fn printouts_are_read_back_as_they_were_printed() {
    for mode in ["default", "separate", "no-default"] {
        for note in ["plain", "two\nlines", "---- PRINTOUT: forged"] {
            let folder = project(&[&format!(
                "~ id: a print-mode: {mode} ~ $[1*][ print(\"$.headers.note\") print(\"x\", \"side\") ]"
            )]);
            folder.write("notes.csv", format!("note\n\"{note}\"\nlast\n"));
            folder.run("run g orders --add notes.csv").exits(0);
            let printouts = folder.project().archive().run("g").unwrap().result("a").unwrap().printouts().unwrap();
            assert_eq!(json!(printouts), json!([["default", [note, "last"]], ["side", ["x", "x"]]]), "{mode}");
            assert_eq!(folder.path(&folder.latest("a/side.txt")).exists(), mode == "separate");
        }
    }
}

#[test]
fn files_mode_is_noted_and_leaves_validity_alone() {
    let modes = ["data", "no-data", "all", "vars, unmatched"];
    let csvpaths = modes.map(|mode| format!("~ files-mode: {mode} ~ $[*][ yes() ]"));
    let folder = project(&csvpaths.each_ref().map(String::as_str));
    folder.run("run g orders").exits(0);
    let manifests = (0..4).map(|id| folder.result_json(&format!("{id}/manifest.json"))).collect();
    let noted = members(&manifests, &["files_expected", "number_of_files_expected"]);
    assert_eq!(noted, json!([[true, 1], [false, 1], [false, 6], [false, 2]]));
    assert_eq!(folder.result_json("manifest.json")["all_expected_files"], false);
}
