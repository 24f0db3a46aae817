//! What the conformance cases leave open about csv-sanity's rulesets.

use shardpath::Language;

use crate::harness::{Job, Seen};

fn run(rules: &str, data: &str) -> Result<Seen, String> {
    Job { language: Language::CsvSanity, ..Job::new(rules, data.as_bytes()) }.run()
}

fn global(transformer: &str) -> String {
    format!("{{\"rules\": [{{\"applicability\": \"Global\", \"transformer\":\n{transformer}}}]}}")
}

#[test]
fn cells_are_quoted_only_where_they_must_be() {
    let seen =
        run(&global(r#"{"Trim": {}}"#), "a;b,\"c\"\r\n\" x \",\"1\r2\"\r\n5\" pipe,\"a long cell, with a comma\"\r\n")
            .unwrap();
    assert_eq!(seen.lines[0][0], "Record Number,a;b,c\n2,x,\"1\r2\"\n3,\"5\"\" pipe\",\"a long cell, with a comma\"\n");
}

#[test]
fn short_rejected_and_blank_records_mix_in_a_long_file() {
    let records = ["1,2\n", "x,3\n", "4\n", "\n", "5,6,7\n"];
    let seen = run(&global(r#"{"Number": {}}"#), &["a,b\n", &records.concat().repeat(300)].concat()).unwrap();
    assert!(seen.lines[0][0].ends_with("1198,1,2\n1199,,3\n1200,4,\n1201,5,6\n"));
    assert_eq!(seen.verdicts[0].error_count, 900);
}

#[test]
fn mistakes_show_their_place() {
    for (transformer, words) in [
        (r#"{"Trimm": {}}"#, ["rules:2:2", "did you mean `Trim`?"]),
        (r#"{"None": {"regex": "("}}"#, ["rules:2:20", "unclosed group"]),
        (r#"{"RegexMatch": {"regex": "a"}}"#, ["rules:2:16", "`negate`"]),
        (r#"{"Date": {"input_formats": ["%Q"], "output_format": ""}}"#, ["rules:2:29", "`%Q`"]),
        (r#"{"Trim" {}}"#, ["rules:2:9", "not JSON"]),
    ] {
        let refusal = run(&["\u{feff}", &global(transformer)].concat(), "a\n").unwrap_err();
        assert!(words.iter().all(|word| refusal.contains(word)), "{refusal}");
    }
}

#[test]
fn deep_json_is_refused() {
    assert!(run(&"[".repeat(100_000), "a\n").unwrap_err().contains("nesting"));
}
