//! Groups of csvpaths, among the other groups and the results of a project.

mod archived;
mod breadth_first;
mod generated;
mod imports;
mod references;

use std::sync::Arc;

use shardpath::{CompileOptions, GroupOptions, OnError, Resolver, SourceFile, Value};
use shardpath_compiler::csvpath::group::Chosen;
use shardpath_compiler::csvpath::syntax::Transfer;
use shardpath_vm::{List, Table};

use crate::harness::{Job, Seen};

const ORDERS: &str = "id,name,qty\n1,ann,5\n2,bob,0\n3,\"c,y\",7\n4,dee,x\n5,eve,9\n";

/// A project with some groups, of which only `codes` has run.
#[derive(Debug)]
struct Project(Vec<(&'static str, String)>);

impl Project {
    fn results<T>(group: &str, results: T) -> Result<T, String> {
        if group == "codes" { Ok(results) } else { Err(format!("`{group}` has never run")) }
    }
}

impl Resolver for Project {
    fn csvpaths(&self, group: &str) -> Result<SourceFile, String> {
        let (_, text) = self.0.iter().find(|(name, _)| *name == group).ok_or(format!("there is no group `{group}`"))?;
        Ok(SourceFile { name: format!("{group}.csvpaths"), text: text.clone() })
    }

    fn variables(&self, group: &str) -> Result<Vec<(String, Value<'static>)>, String> {
        let mut labels = Table::default();
        labels.insert(&"3".into(), "three".into());
        labels.insert(&7i64.into(), "seven".into());
        labels.insert(&"PP".into(), "Bob".into());
        let variables: [(&str, Value); 6] = [
            ("known", List::from_iter(["1", "3"]).into()),
            ("label", labels.into()),
            ("n", 2i64.into()),
            ("n", 99i64.into()),
            ("off", false.into()),
            ("nothing", Value::None),
        ];
        Self::results(group, variables.map(|(name, value)| (name.to_owned(), value)).into())
    }

    fn metadata(&self, group: &str) -> Result<Vec<(String, String)>, String> {
        Self::results(group, vec![("owner".into(), "Ada".into())])
    }

    fn header_values(&self, group: &str, header: &str, id: Option<&str>) -> Result<Vec<String>, String> {
        match (header, id) {
            ("code", None) => Self::results(group, (0..100).map(|code| (code * 2).to_string()).collect()),
            ("code", Some("odd")) => Self::results(group, vec!["5".into()]),
            _ => Err(format!("`{group}` has no header `{header}`")),
        }
    }
}

fn text(csvpaths: &[&str]) -> String {
    csvpaths.join("\n---- CSVPATH ----\n")
}

/// The options of the group `g`, in a project with these other groups.
fn in_project(groups: &[(&'static str, &[&str])]) -> GroupOptions {
    let project = Project(groups.iter().map(|(name, csvpaths)| (*name, text(csvpaths))).collect());
    GroupOptions { name: Some("g".into()), resolver: Some(Arc::new(project)), ..GroupOptions::default() }
}

#[track_caller]
fn run_on(csvpaths: &[&str], data: &str, group: GroupOptions) -> Result<Seen, String> {
    Job { group, ..Job::new(&text(csvpaths), data.as_bytes()) }.run()
}

#[track_caller]
fn run(csvpaths: &[&str], group: GroupOptions) -> Seen {
    run_on(csvpaths, ORDERS, group).unwrap_or_else(|refusal| panic!("{refusal}"))
}

#[track_caller]
fn refused(csvpaths: &[&str], group: GroupOptions, words: &[&str]) {
    let refusal = run_on(csvpaths, ORDERS, group).expect_err("the rules are refused");
    assert!(words.iter().all(|word| refusal.contains(word)), "{refusal}");
}

#[test]
fn w1_a_syntax_error_or_an_unknown_function_refuses_the_whole_group() {
    refused(&["$[*][ yes() ]", "$[1][ yes( ]"], in_project(&[]), &["rules:3:"]);
    refused(&["$[*][ yes() ]", "$[1][ yess() ]"], in_project(&[]), &["no function `yess`"]);
}

#[test]
fn w5_use_delimiter_splits_the_header_too() {
    let seen = run_on(&["~ use-delimiter: pipe ~ $[1*][ @b = #b ]"], "a|b\n1,5|2\n", in_project(&[])).unwrap();
    assert_eq!(seen.summary(), "1,5|2\n@b = '2'");
}

#[test]
fn w5_an_archives_lines_have_commas_whatever_the_csvpath_says() {
    let group = GroupOptions { reads_archive: true, ..in_project(&[]) };
    let seen = run(&["~ use-delimiter: pipe use-quotechar: tick ~ $[3][ @name = #name ]"], group);
    assert_eq!(seen.summary(), "3,\"c,y\",7\n@name = 'c,y'");
}

#[test]
fn w9_two_csvpaths_cannot_share_an_identity() {
    let twins = ["~ id: a ~ $[*][ yes() ]", "~ name: a ~ $[*][ no() ]"];
    let seen = run(&twins, in_project(&[]));
    assert_eq!(seen.verdicts.iter().map(|verdict| &verdict.id).collect::<Vec<_>>(), ["a", "a_2"]);
    assert!(seen.warnings[0].contains("the identity `a` too"));
}

#[test]
fn w10_serial_fail_all_leaves_none_valid() {
    let seen = run(&["$[*][ yes() ]", "$[2][ fail_all() ]", "$[*][ yes() ]"], in_project(&[]));
    assert!(seen.verdicts.iter().all(|verdict| verdict.ran && !verdict.valid));
}

#[test]
fn w10_skip_as_the_last_component_skips_its_own_line() {
    for skip in ["skip", "skip_all"] {
        assert_eq!(run(&[&format!("$[1-3][ {skip}(#id == 2) ]")], in_project(&[])).summary(), "1,ann,5\n3,\"c,y\",7");
    }
}

#[test]
fn w16_a_parquet_column_is_named_by_its_header_and_leaves_no_variable() {
    let seen = run(
        &["$[1-2][ parquet.p(integer(#id), string.who(#name), wildcard()) no.nocontrib() -> no() ]"],
        in_project(&[]),
    );
    assert_eq!(seen.files.join("\n"), "==> parquet/p.parquet <==\nid,who\n1,ann\n2,bob");
    assert_eq!(seen.verdicts[0].variables, []);
}

#[test]
fn chosen_csvpaths_are_named_by_their_positions_and_the_others_are_not_compiled() {
    let csvpaths = ["$[*][ unknown() ]", "$[1][ yes() ]", "~ id: 0 ~ $[2][ yes() ]"];
    let chosen = |pairs: &[(usize, usize)]| GroupOptions {
        members: Some(pairs.iter().map(|&(place, position)| Chosen { place, position }).collect()),
        ..in_project(&[])
    };
    let seen = run(&csvpaths, chosen(&[(1, 4), (2, 5)]));
    assert_eq!(seen.verdicts.iter().map(|verdict| &verdict.id).collect::<Vec<_>>(), ["4", "0"]);
    assert_eq!(seen.lines[0][0], "1,ann,5\n");
    refused(&csvpaths, chosen(&[(1, 0), (2, 1)]), &["the identity `0` too"]);
    refused(&csvpaths, chosen(&[(3, 0)]), &["there is no csvpath 3"]);
}

#[test]
fn the_validation_mode_overrides_the_projects_policy() {
    let group = GroupOptions { on_error: OnError::of_policy("stop, collect"), ..in_project(&[]) };
    let seen = run(&["$[1*][ int(#qty) ]", "~ validation-mode: no-stop, fail ~ $[1*][ int(#qty) ]"], group);
    let ends = seen.verdicts.iter().map(|verdict| (verdict.valid, verdict.scan_count, verdict.error_count));
    assert_eq!(ends.collect::<Vec<_>>(), [(true, 4, 1), (false, 5, 1)]);
}

#[test]
fn an_outline_has_the_modes_and_looks_through_imports() {
    let group = in_project(&[("library", &["$[*][ collect_original() stop_all() in(#id, $far.headers.id) ]"])]);
    let csvpaths = [
        r#"~ id: a source-mode: preceding print-mode: separate files-mode: data, errors
             transfer-mode: data > good, errors > log+ ~ $[1*][ import("library") print("$near.variables.n") ]"#,
        r#"$[2][ jinja("t", "f", "other") import($library.csvpaths.0) ]"#,
    ];
    let outlines =
        shardpath_engine::outline("g", &text(&csvpaths), &CompileOptions { group, ..Default::default() }).unwrap();
    let [a, b] = &outlines[..] else { panic!("{outlines:?}") };
    let groups = [a, b].map(|outline| outline.refers_to.iter().map(|(group, _)| group).collect::<Vec<_>>());
    assert_eq!(groups, [["far", "near"], ["far", "other"]]);
    assert!(a.collects_original && a.stops_all && a.modes.preceding && a.modes.separate_printouts);
    assert_eq!(
        (&*a.text, &*b.scan_part, &a.modes.files[..]),
        (csvpaths[0], "[2]", &["data".into(), "errors".into()][..])
    );
    let transfer =
        |source: &str, variable: &str, append| Transfer { source: source.into(), variable: variable.into(), append };
    assert_eq!(a.modes.transfers, [transfer("data", "good", false), transfer("errors", "log", true)]);
    refused(&["~ transfer-mode: data ~ $[*][ yes() ]"], in_project(&[]), &["FILE > VARIABLE"]);
}
