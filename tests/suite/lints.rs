//! Each warning comes where its trap is, and not for sound rules that look alike.

use shardpath::{CompileOptions, Language, Rules};

/// Each csvpath, and the texts at which it has the warning.
#[track_caller]
fn assert_warnings(code: &str, cases: &[(&str, &[&str])]) {
    for &(source, expected) in cases {
        let rules = Rules::compile("rules", source, Language::CsvPath, &CompileOptions::default()).unwrap();
        let warnings = rules.warnings().into_iter().filter(|warning| warning.code == code);
        let places = warnings.inspect(|warning| assert!(warning.help.is_some())).map(|warning| &source[warning.span]);
        assert_eq!(places.collect::<Vec<_>>(), expected, "{source}");
    }
}

#[test]
fn a_bool_that_votes_without_asbool() {
    assert_warnings(
        "bool-vote",
        &[
            ("$[1*][ @ok = gt(#a, #b) @ok ]", &["@ok"]),
            (r#"$[1*][ @ok = in(#a, "x|y") not(@ok) -> fail() ]"#, &["@ok"]),
            ("$[1*][ @is.big = no() @is.big -> fail() @is.small ]", &["@is.big"]),
            ("$[1*][ @ok = gt(#a, #b) @ok.asbool @ok == yes() ]", &[]),
            ("$[1*][ #a -> @seen = yes() @seen ]", &[]),
            ("$[1*][ @found = regex(#a, /x/) @found ]", &[]),
        ],
    );
}

#[test]
fn a_variable_that_is_never_set() {
    assert_warnings(
        "unset-variable",
        &[
            ("$[1*][ @total = #a gt(@totl, 1) @totl ]", &["@totl"]),
            ("$[1*][ @table.key ]", &["@table.key"]),
            (r#"$[1*][ print("$.variables.n") ]"#, &[r#""$.variables.n""#]),
            (r#"$[1*][ sum(#a) tally(#b) counter.n() push("s", #a) @sum @tally_b @n @s ]"#, &[]),
            ("$[1*][ @before @before = #a no() -> @never = 1 @never ]", &[]),
            ("$[1*][ push(#name, 1) @any ]", &[]),
        ],
    );
}

#[test]
fn an_unknown_qualifier() {
    assert_warnings(
        "unknown-qualifier",
        &[
            (r#"$[1*][ print.onmach("x") @a.onMatch = 1 @b.Once = 1 ]"#, &["onmach", "onMatch", "Once"]),
            ("$[1*][ #unit.price sum.total.rounded(#a) ]", &["price", "rounded"]),
            ("$[1*][ sum.week(#a) @n.match = 1 @n.temp = 2 count.district(#b) counter.increases.onmatch() ]", &[]),
        ],
    );
}

#[test]
fn a_header_row_in_a_numeric_test() {
    assert_warnings(
        "header-row",
        &[
            ("$[*][ sum(#qty) int(#n) ]", &["sum(#qty)"]),
            ("$[0-9][ not(above(#qty, 3)) -> fail() ]", &["above(#qty, 3)"]),
            ("$[1*][ sum(#qty) ]", &[]),
            ("$[*][ skip(firstline()) sum(#qty) ]", &[]),
            (r#"$[*][ #kind == "sale" -> sum(#qty) sum.onmatch(#n) int(#0) ]"#, &[]),
        ],
    );
}

#[test]
fn a_comparison_that_may_be_of_text() {
    assert_warnings(
        "text-comparison",
        &[
            ("$[1*][ gt(#a, 3) lt(#a, 9) le(1.5, #b) ]", &["gt(#a, 3)", "le(1.5, #b)"]),
            (r#"$[1*][ gt(float(#a), 3) gt(#b, 3) integer(#B) gt(#c, 3) exact(#c, /\d+/) gt(#d, "m") ]"#, &[]),
        ],
    );
}

#[test]
fn rules_that_never_fail_the_file() {
    assert_warnings(
        "never-fails",
        &[
            (r#"$[1*][ #state == "TX" ]"#, &["$[1*]"]),
            (r#"~ validation-mode: no-fail ~ $[1*][ not(#a) -> error("none") ]"#, &["$[1*]"]),
            (r#"$[1*][ not(#a) -> error("none") ]"#, &[]),
            ("$[1*][ last() -> fail() ]", &[]),
            ("~ validation-mode: no-fail, raise ~ $[1*][ int(#a) ]", &[]),
            (r#"~ validation-mode: no-fail ~ $[1*][ replace(#a, "x") ]"#, &[]),
            ("$[1*][ yes() ]\n---- CSVPATH ----\n$[1*][ not(#a) -> fail() ]", &[]),
        ],
    );
}
