//! What the value functions do beyond their examples.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::{Job, run};

/// What an expression comes to on each line, in a file whose only header is `a`.
#[track_caller]
fn each(expression: &str, after: &str, cells: &str) -> Value {
    let rules = format!(r#"$[1*][ push("out", {expression}) {after} ]"#);
    run(&rules, &format!("a\n{}", cells.replace(' ', "\n"))).result(0)["variables"]["out"].take()
}

#[test]
fn an_average_by_match_replaces_the_value_of_a_line_that_did_not_match() {
    assert_eq!(each(r#"average(#a, "match")"#, "lt(#a, 9)", "1 99 3 5"), json!([1.0, 50.0, 2.0, 3.0]));
    assert_eq!(each(r#"median(#a, "match")"#, "lt(#a, 9)", "1 99 3 8"), json!([1.0, 50.0, 2.0, 3.0]));
}

#[test]
fn statistics_follow_what_rules_do_to_their_tables() {
    assert_eq!(each("average.t(#a)", "#a == 5 -> @t.1 = 12", "1 3 5 0"), json!([1.0, 2.0, 3.0, 5.0]));
    assert_eq!(each("average.t(#a)", "#a == 3 -> @t = none()", "1 3 5 7"), json!([1.0, 2.0, 5.0, 6.0]));
    assert_eq!(each("percent_unique.t(#a)", "@t.x = 2", "x y"), json!([100.0, 50.0]));
}

#[test]
fn a_deviation_follows_a_stack_that_shrinks() {
    let rules = r#"$[1*][ push("s", #a) push("out", pstdev("s")) #a == 9 -> @dealt = shuffle.s(0, 1) ]"#;
    assert_eq!(run(rules, "a\n1\n9\n3").result(0)["variables"]["out"], json!([0.0, 4.0, 1.0]));
}

#[test]
fn a_deviation_skips_blanks_and_reports_other_text() {
    let seen = run(r#"$[1*][ push("s", #a) push("out", pstdev(@s)) no() ]"#, "a,b\n1,\n,y\n3,\nx,");
    assert_eq!(seen.log, ["! line 4"]);
    assert_eq!(seen.result(0)["variables"]["out"], json!([0.0, 0.0, 1.0, null]));
}

#[test]
fn a_first_nan_does_not_hide_the_extreme() {
    assert_eq!(each("max(#a)", "", "nan 2 NaN 1"), json!([null, 2.0, 2.0, 2.0]));
}

#[test]
fn each_line_and_each_call_draws_its_own_number() {
    let seen = run(r#"$[1*][ push("a", random(1, 6)) push("b", random(1, 6)) ]"#, &"x\n".repeat(61)).result(0);
    let [a, b] = ["a", "b"].map(|name| seen["variables"][name].as_array().unwrap());
    assert_ne!(a, b);
    assert_eq!(a.iter().filter_map(Value::as_i64).collect::<BTreeSet<_>>(), (1..=6).collect());
}

#[test]
fn a_deck_has_a_limit() {
    assert_eq!(run("$[1][ shuffle(0, 99999999999) ]", "a\nx").log, ["! line 1"]);
}

#[test]
fn a_computed_pattern_may_stand_in_either_place() {
    let data = "a,b\n/^x/,xy\nxy,/^y/\nxy,/(/\nx,y\n/x/,/x/";
    assert_eq!(run("$[1*][ regex(#a, #b) ]", data).summary(), "/^x/,xy\n/x/,/x/\n! line 3\n! line 4");
}

#[test]
fn bounds_and_a_value_of_different_kinds_are_an_error() {
    assert_eq!(run("$[1*][ between(#a, 1, 9) ]", "a\n5\nfive").summary(), "5\n! line 2");
}

#[test]
fn a_spec_that_does_not_suit_the_value_is_an_error() {
    assert_eq!(run(r#"$[1*][ format(#a, #b) ]"#, "a,b\n1,.2f\n1,>3\n1").summary(), "1,>3\n! line 1\n! line 3");
}

#[test]
fn facts_can_be_asked_for_by_a_computed_key() {
    let keys = "scan_part lines_collected identity print-mode error-mode day_of_week";
    assert_eq!(each("runtime(#a)", "", keys), json!(["$data.csv[1*]", 1, null, "default", null, "Monday"]));
}

#[test]
fn spellings_for_metaphone_are_refused() {
    let refusal = Job::new("$[*][ metaphone(#a, $names.variables.spellings) ]", b"a").run().unwrap_err();
    assert!(refusal.contains("needs a project"), "{refusal}");
}

#[test]
fn only_a_none_like_nan_adds_nothing() {
    assert_eq!(each("add(#a, 1, 1)", "", "nan NaN 1"), json!([2.0, "nan", 3.0]));
    assert_eq!(each("sum(#a)", "", "1 nan 2 NaN"), json!([1.0, 1.0, 3.0, null]));
}

#[test]
fn a_missing_value_does_not_equal_the_word_none() {
    assert_eq!(run(r#"$[1*][ eq(#b, "None") ]"#, "a,b\n1\n2,None").summary(), "2,None");
}

#[test]
fn a_number_beside_a_date_is_read_as_one() {
    assert_eq!(each("gt(#a, 20240101)", "", "3/9/2023 2024-03-09"), json!([false, true]));
}

#[test]
fn an_argument_out_of_range_ends_its_component_and_no_other() {
    let seen = run(r#"$[1*][ push("out", mod(7, #a)) @last = #a ]"#, "a\n4\nx\n0");
    assert_eq!(seen.summary(), "4\n! line 2\n! line 3\n@out = [3.0, None]\n@last = '0'");
    assert_eq!(run("$[1*][ or(mod(7, #a) == 3, #b) ]", "a,b\n0,x\n0,").summary(), "0,x\n! line 2");
}

#[test]
fn versions_of_a_long_text_stay_apart() {
    let cell = "x".repeat(200);
    let rules = r#"$[*][ firstscan() -> @s = "" @old = @s @s = concat(@s, #0, ", ") push("sizes", length(@old)) ]"#;
    let seen = run(rules, &format!("{cell}\n").repeat(6));
    assert_eq!(seen.result(0)["variables"]["sizes"], json!([0, 201, 402, 603, 804, 1005]));
    assert_eq!(seen.result(0)["variables"]["s"], format!("{cell},").repeat(6));
}

#[test]
fn words_in_two_columns_compare_as_text_beside_cells_that_do_not() {
    let pairs = [
        ("apple,pear", true, false),
        ("pear,apple", false, false),
        ("pear,pear", false, true),
        ("Zoe,anna", true, false),
        ("9,10", true, false),
        ("inf,Infinity", false, true),
        ("Dec 1 2024,Apr 1 2025", true, false),
        ("Dec 2024,Apr 2025", true, false),
        ("None,none", false, false),
        ("Mayfair,Mayo", true, false),
    ];
    let data: String = pairs.iter().map(|(cells, ..)| format!("\n{cells}")).collect();
    let rules = r#"$[1*][ push("below", lt(#a, #b)) push("level", eq(#a, #b)) ]"#;
    let expected = json!({"below": pairs.map(|pair| pair.1), "level": pairs.map(|pair| pair.2)});
    assert_eq!(run(rules, &format!("a,b{data}")).result(0)["variables"], expected);
}
