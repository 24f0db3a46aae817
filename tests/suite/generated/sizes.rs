//! Long programs compile to code in proportion to their length.

use shardpath::{CompileOptions, Language, Rules};
use shardpath_engine::Compiled;

/// The instructions for a csvpath in which `part` stands `count` times between `ends`, with its number for `N`.
fn instructions(ends: [&str; 2], part: &str, count: usize) -> usize {
    let parts: String = (0..count).map(|number| part.replace('N', &number.to_string())).collect();
    let source = format!("$[1*][ {}{parts}{} ]", ends[0], ends[1]);
    let options = CompileOptions { collect: true, ..Default::default() };
    let rules = Rules::compile("rules", &source, Language::CsvPath, &options).unwrap_or_else(|error| panic!("{error}"));
    let plan = &rules.units()[0].program.steady;
    plan.prepare.len() + plan.sequential.len() + plan.finish.len()
}

#[track_caller]
fn assert_linear(ends: [&str; 2], part: &str, count: usize) {
    let [short, long] = [count / 4, count].map(|count| instructions(ends, part, count));
    assert!(long < short * 5, "{count} of `{part}` take {long} instructions, and a quarter of them {short}");
}

#[test]
fn many_components() {
    assert_linear(["", ""], "gt(#cN, N) -> @vN = add(#cN, 1) ", 2000);
}

#[test]
fn one_cell_under_many_conditions() {
    assert_linear(["", ""], r#"#kind == "kN" -> gt(#qty, N) "#, 2000);
}

#[test]
fn a_wide_schema() {
    assert_linear(["line(", "wildcard())"], "integer.notnone(#cN), blank(), ", 1000);
}

#[test]
fn many_replaced_columns() {
    assert_linear(["", ""], "replace(#cN, upper(#cN)) ", 1000);
}

#[test]
fn many_look_aheads() {
    assert_linear(["", ""], r#"#cN push.onmatch("sN", #cN) "#, 50);
}
