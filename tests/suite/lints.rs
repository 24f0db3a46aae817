//! Each warning comes where its trap is, and not for sound rules that look alike.

use shardpath::input::Format;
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
            ("$[0-9][ not(above(int(#qty), 3)) -> fail() ]", &["int(#qty)"]),
            (r#"$[*][ and(not(#qty == "qty"), int(#qty)) ]"#, &[]),
            ("$[1*][ sum(#qty) ]", &[]),
            ("$[*][ skip(firstline()) sum(#qty) ]", &[]),
            (r#"$[*][ #kind == "sale" -> sum(#qty) sum.onmatch(#n) int(#0) ]"#, &[]),
        ],
    );
}

#[test]
fn an_edit_that_drops_the_other_lines() {
    assert_warnings(
        "dropping-edit",
        &[
            (r#"$[1*][ #x == "NA" -> replace(#x, "") ]"#, &[r#"#x == "NA""#]),
            (
                r#"$[*][ firstline() -> rename(0, "a") not(#b) -> append.nocontrib("c", 1) ]"#,
                &["firstline()", "not(#b)"],
            ),
            (r#"$[1*][ #x.nocontrib == "NA" -> replace(#x, "") last() -> append("n", 1) replace(#y, 1) ]"#, &[]),
            (r#"$[1*][ yes() -> replace(#x, "") matches() -> replace(#y, "") #x -> print("x") ]"#, &[]),
            (r#"$[1*][ #x == "NA" -> replace(#x, "") take() ]"#, &[]),
            (r#"~ logic-mode: OR ~ $[1*][ #x == "NA" -> replace(#x, "") yes() ]"#, &[]),
        ],
    );
}

#[test]
fn a_test_that_cannot_fail_the_file() {
    assert_warnings(
        "idle-test",
        &[
            ("$[1*][ integer(#id) email(#to) ]", &["email(#to)"]),
            (r#"$[1*][ not(#a) -> error("none") or(empty(#b), exact(#b, /x/)) ]"#, &["exact(#b, /x/)"]),
            (
                r#"$[1*][ line(string(#a)) in(#a, "x|y") above(#a, 1) string(#a) ]"#,
                &[r#"in(#a, "x|y")"#, "above(#a, 1)"],
            ),
            ("$[1*][ email(#to) exact(#b, /x/) gt(int(#n), 3) ]", &[]),
            (r#"$[1*][ line(email(#to), wildcard()) #state == "TX" not(url(#b)) -> fail() ]"#, &[]),
            (r#"$[1*][ in(#kind, "sale") gt(#n, 5) -> error("large") or(email(#to), error("bad")) ]"#, &[]),
            ("$[1*][ integer(#id) email(#to) counter.good.onmatch() ]", &[]),
            ("~ match-mode: require ~ $[1*][ integer(#id) email(#to) ]", &[]),
        ],
    );
    let warnings = |options| {
        let source = r#"$[1*][ line(string(#a)) in(#a, "x|y") ]"#;
        Rules::compile("rules", source, Language::CsvPath, &options).unwrap().warnings().len()
    };
    let [collecting, requiring] = [(true, false), (false, true)].map(|(collect, require_match)| CompileOptions {
        collect,
        require_match,
        ..CompileOptions::default()
    });
    assert_eq!([CompileOptions::default(), collecting, requiring].map(warnings), [1, 0, 0]);
}

#[test]
fn the_first_line_is_a_header_or_a_record() {
    let codes = |source: &str, format| {
        let rules = Rules::compile("rules", source, Language::CsvPath, &CompileOptions::default()).unwrap();
        rules.warnings_for(&[format]).iter().map(|warning| warning.code).collect::<Vec<_>>().join(" ")
    };
    assert_eq!([Format::Csv, Format::Jsonl].map(|format| codes("$[1*][ sum(#a) ]", format)), ["", "first-record"]);
    assert_eq!([Format::Csv, Format::Jsonl].map(|format| codes("$[*][ sum(#a) ]", format)), ["header-row", ""]);
    assert_eq!(codes("$[0][ #version ]\n---- CSVPATH ----\n$[1*][ sum(#a) ]", Format::Jsonl), "");
}

#[test]
fn sound_rules_have_no_warning() {
    for source in [
        r#"$[1*][ #state == "TX" gt(#quantity, 50) ]"#,
        r#"$[*][ gt(#quantity, 50) regex(#body, /ORD/) ]"#,
        r#"~ validation-mode: no-fail ~ $[1*][ not(#a) -> error("none") ]"#,
        "~ id: big  run-mode: no-run ~ $[*][ gt(int(#a), @limit) ]\n---- CSVPATH ----\n$[1*][ @limit = 3 import(\"big\") ]",
        include_str!("../../corpora/orders/orders.csvpath"),
    ] {
        let rules = Rules::compile("rules", source, Language::CsvPath, &CompileOptions::default()).unwrap();
        assert_eq!(rules.warnings(), [], "{source}");
    }
}

#[test]
fn an_unset_variable_comes_before_what_follows_from_it() {
    let source = r#"$[1*][ @never -> replace(#a, "x") ]"#;
    let rules = Rules::compile("rules", source, Language::CsvPath, &CompileOptions::default()).unwrap();
    let codes: Vec<_> = rules.warnings().iter().map(|warning| warning.code).collect();
    assert_eq!(codes, ["unset-variable", "dropping-edit"]);
}
