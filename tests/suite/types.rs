//! The types and `line()`: what their errors say, and the corners that the cases leave out.

use std::collections::HashSet;

use crate::harness::run;

/// Each error as `line header: message`.
fn errors(rules: &str, data: &str) -> Vec<String> {
    let result = run(rules, data).result(0);
    let errors = result["errors"].as_array().expect("errors are listed").iter().map(|error| {
        let text = |key: &str| error[key].as_str().unwrap_or("-");
        format!("{} {}: {}", error["line"], text("header"), text("message"))
    });
    errors.collect()
}

#[test]
fn each_misfit_gives_one_error_that_names_its_column() {
    let rules = r#"$[1*][ line(
        string.notnone.distinct(#s, 3, 2), integer.notnone(#i, 9, 1), decimal.strict(#d), date(#t, "%Y-%m-%d"), email(#e)
    ) ]"#;
    let data = "s,i,d,t,e\nab,1,1.0,2024-02-29,\n,,1,2023-02-29,kit\nabcd,10,inf,,\nabcd,0.5,x,,,more\nab,0,,,\n";
    let expected = [
        "2 s: a value is required",
        "2 i: a value is required",
        r#"2 d: "1" has no decimal separator, which `strict` requires"#,
        r#"2 t: "2023-02-29" is not a date in the format %Y-%m-%d"#,
        r#"2 e: "kit" is not an email address"#,
        r#"3 s: "abcd" has a length of 4, above the maximum of 3"#,
        r#"3 i: "10" is above the maximum of 9"#,
        r#"3 d: "inf" is not a finite number"#,
        r#"4 -: "more" stands beyond the last header"#,
        r#"4 s: "abcd" has a length of 4, above the maximum of 3"#,
        r#"4 i: "0.5" is not a whole number"#,
        r#"4 d: "x" is not a number"#,
        r#"5 s: "ab" is on an earlier line too"#,
        r#"5 i: "0" is below the minimum of 1"#,
    ];
    assert_eq!(errors(rules, data), expected);
}

#[test]
fn wrong_headers_give_one_error_that_says_where() {
    for (types, message) in [
        ("string(#b), string(#a), blank()", r#"header 0 is "a", but the schema has "b""#),
        ("string(#a), wildcard(1)", r#"header 2 is "c", but the schema ends before it"#),
        ("wildcard(3), string(#c)", r#"the headers end where the schema has "c""#),
        ("string(#a), wildcard(4)", "the schema has 5 columns, not 3"),
        ("string(upper(#a)), wildcard()", "each type of a schema must name a header"),
        ("wildcard(-1)", r#"a wildcard takes a number of columns, or "*""#),
    ] {
        assert_eq!(errors(&format!("$[1*][ line({types}) ]"), "a,b,c\n1,2,3"), [format!("1 -: {message}")]);
    }
}

#[test]
fn lengths_count_characters_of_any_width() {
    assert_eq!(run("$[1*][ string(#a, 2, 2) ]", "a\n😀\n😀😀\n😀😀😀\né\néé\nabc").summary(), "😀😀\néé");
}

#[test]
fn long_numbers_keep_their_fractions_and_meet_exact_bounds() {
    let data = "a\n9007199254740993.0\n9007199254740992.5\n9007199254740992\n9007199254740994";
    let seen = run("$[1*][ integer(#a, 9007199254740993, 9007199254740993) ]", data);
    assert_eq!(seen.summary(), "9007199254740993.0\n! line 2\n! line 3\n! line 4");
}

#[test]
fn a_bad_format_is_one_error() {
    assert_eq!(errors(r#"$[1*][ date(#a, "%Q") ]"#, "a\n2024").len(), 1);
}

#[test]
fn a_repeat_does_not_satisfy_or() {
    assert_eq!(run("$[1*][ or(string.distinct(#a), no()) ]", "a\nx\nx").summary(), "x\n! line 2");
}

#[test]
fn a_bare_column_follows_the_header_before_it() {
    let seen = run("$[1*][ line(wildcard(), string(#c), blank(), none()) ]", "a,b,c,d,e\n1,1,1,1,\n1,1,1,,1");
    assert_eq!(seen.summary(), "1,1,1,1,\n! line 2");
}

#[test]
fn new_uuids_differ_by_line_and_call() {
    let seen = run("$[*][ replace(0, uuid()) replace(1, uuid()) ]", &"a,b\n".repeat(50)).summary();
    let uuids: HashSet<&str> = seen.split([',', '\n']).collect();
    assert_eq!(uuids.len(), 100);
    assert!(uuids.iter().all(|uuid| uuid.len() == 36 && &uuid[14..15] == "4" && "89ab".contains(&uuid[19..20])));
}
