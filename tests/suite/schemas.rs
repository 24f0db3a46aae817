//! What the conformance cases leave open about CSV Schema.

use shardpath::Language;

use crate::harness::{Job, Seen};

fn run(rules: &str, data: &[u8]) -> Result<Seen, String> {
    Job { language: Language::CsvSchema, ..Job::new(&format!("version 1.2\n{rules}"), data) }.run()
}

fn messages(rules: &str, data: &[u8]) -> Vec<String> {
    let errors = run(rules, data).unwrap().result(0)["errors"].take();
    errors.as_array().unwrap().iter().map(|error| error["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_header_mismatch_names_each_kind_of_fault() {
    let expected = "the header does not match the schema; missing: \"name\" (is it \"nmae\"?); extra: \"nmae\", \"id\"; \
                    out of order: \"age\" is column 4, not 3, \"town\" is column 3, not 4";
    assert_eq!(messages("id: empty\nname:\nage:\ntown:\n", b"id,nmae,town,age,id\n1,2,3,4,5\n"), [expected]);
}

#[test]
fn bad_utf8_is_an_error_of_its_row_and_later_rows_are_checked() {
    let data = [&b"a\n"[..], &b"1\n\"\xff\n\xfe\"\n".repeat(100), b"x"].concat();
    let found = messages("a: not(\"x\")\n", &data);
    assert_eq!(found.len(), 101);
    assert!(found[99].ends_with("not UTF-8 in row: 200") && found[100].contains("row: 201"), "{found:?}");
}

#[test]
fn a_header_above_many_blank_lines_may_still_have_data() {
    let header = ["a", &"\n".repeat(300)].concat();
    assert_eq!(messages("a:\n", header.as_bytes()).len(), 1);
    assert_eq!(messages("a:\n", [&header, "1"].concat().as_bytes()).len(), 0);
}

#[test]
fn a_search_that_gives_up_is_an_error_even_in_a_test() {
    let found = messages("a: if(regex(\"(a*)*\\1b\"), notEmpty)\n", ["a\n", &"a".repeat(60)].concat().as_bytes());
    assert!(found[0].contains("--max-backtracking"), "{found:?}");
}

#[test]
fn a_key_with_a_missing_cell_fails_and_is_not_remembered() {
    let seen = run("a: unique($b)\nb:\n", b"a,b\n1\n1,\n1,\n").unwrap();
    assert_eq!(seen.log, ["! line 1", "! line 1", "! line 3"]);
}

#[test]
fn mistakes_in_patterns_bounds_and_separators_show_their_place() {
    for (rules, place) in
        [("a: regex(\"ab)\")", "2:13"), ("a: xTime(09:00:00,25:00:00)", "2:19"), ("@separator '§'\na:", "2:")]
    {
        let refusal = run(rules, b"a\n").unwrap_err();
        assert!(refusal.contains(&format!("rules:{place}")), "{refusal}");
    }
}

#[test]
fn data_without_fixed_columns_is_refused() {
    let job = Job::new("version 1.2\n@noHeader\na: notEmpty\n", b"{\"a\": 1}\n");
    let refusal = |name, data: &'static [u8]| {
        Job { language: Language::CsvSchema, name, data, ..Job::new(job.rules, b"") }.run().unwrap_err()
    };
    assert!(refusal("data.json", job.data).contains("these rules need rows"));
    assert!(refusal("data.jsonl", b"[1]\n").contains("no JSON objects"));
}
