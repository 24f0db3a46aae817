//! JSONL, JSON and XML, and the guards around them.

use std::io::{ErrorKind, Write};
use std::net::TcpListener;

use crate::harness::{Job, Seen, run_among};

fn jsonl(rules: &str, data: &str) -> String {
    Job { name: "data.jsonl", ..Job::new(rules, data.as_bytes()) }.run().unwrap().summary()
}

#[track_caller]
fn assert_error(seen: Result<Seen, String>, cause: &str) {
    let seen = seen.unwrap();
    assert!(!seen.verdicts[0].valid && seen.report.contains(cause), "{}", seen.report);
}

#[track_caller]
fn assert_refused(seen: Result<Seen, String>, cause: &str) {
    let refusal = seen.unwrap_err();
    assert!(refusal.contains("cannot use the schema") && refusal.contains(cause), "{refusal}");
}

#[test]
fn jsonl_cells_follow_each_line() {
    let data = [
        r#"{"a": 1, "b": "x,\"y"}"#,
        r#"{"a": 2.50, "b": [1, {"c": null}]}"#,
        r#"{"b": true, "a": 0, "\u0061": 3}"#,
        r#"{"b": null, "a": 0, "\u0061": 4}"#,
        r#""alone""#,
        r#"{"A": 5}"#,
    ];
    let lines = [r#"1,"x,""y","#, r#"2.5,"[1, {""c"": null}]","#, "3,True,", "4,,", "alone", ",,5"];
    let seen = jsonl(r#"$[*][ push("a", #a) ]"#, &data.join("\r\n"));
    assert_eq!(seen, lines.join("\n") + "\n@a = [1, 2.5, 3, 4, None, 5]");
}

#[test]
fn a_quote_does_not_join_jsonl_lines() {
    assert_eq!(jsonl("$[*][ yes() ]", "\"open\n[\"a,\",\"b\"]\n{\"a\":1,\"b\n[2]"), "\"a,\",b\n2\n! line 0\n! line 2");
}

#[test]
fn a_line_that_starts_like_the_one_before_is_still_checked() {
    let data = "{\"a\":1}\n{\"a\":1}}\n{\"a\":01}\n{\"a\":\"\\x\"}\n{\"a\": 2}\n{\"a\":3";
    assert_eq!(jsonl("$[*][ yes() ]", data), "1\n2\n! line 1\n! line 2\n! line 3\n! line 5");
}

#[test]
fn empty_containers_count_as_blank() {
    let rules = r#"$[*][ push("n", count_lines()) last.nocontrib() -> @last = #0 ]"#;
    let data = format!("{{}}\n[1]\n [ ] \n\n[2]\n{}", "{}\n[]\n \n".repeat(50));
    assert_eq!(jsonl(rules, &data), "1\n2\n@n = [1, 2]\n@last = '2'");
    assert_eq!(jsonl("$[*][ @n = total_lines() no() ]", &data), "@n = 2");
    assert_eq!(jsonl(rules, "[1]\n[[]]\n[]"), "1\n[]\n@n = [1, 2]\n@last = '[]'");
}

#[test]
fn last_fires_when_the_file_is_cut_short() {
    assert_eq!(jsonl(r#"$[*][ last.nocontrib() -> print("end") ]"#, "[1]\n[2"), "1\n! line 1\n> end");
}

#[test]
fn jsonl_has_data_only_if_some_line_does() {
    let blanks = "{}\n".repeat(6000);
    assert_eq!(jsonl("$[*][ yes() ]", &blanks), "! line 0");
    assert_eq!(jsonl("$[*][ yes() ]", &(blanks + "[1]")), "1");
}

#[test]
fn a_compressed_document_is_one_line() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(b"{\n\"a\": 1\n}\n").unwrap();
    let data = encoder.finish().unwrap();
    let seen = Job { name: "data.json.gz", ..Job::new(r#"$[*][ @a = jsonpath("a") ]"#, &data) }.run();
    assert_eq!(seen.unwrap().summary(), "\"{\n\"\"a\"\": 1\n}\"\n@a = 1");
}

#[test]
fn a_document_past_the_size_limit_is_refused() {
    let mut job = Job { name: "data.xml", ..Job::new(r#"$[0][ xpath("/a") ]"#, b"<a>\n<b/>\n<b/>\n</a>") };
    job.options.read.max_record_size = 10;
    assert!(job.run().unwrap_err().contains("--max-record-size"));
}

#[test]
fn a_bad_constant_path_refuses_the_rules() {
    for (call, cause) in [(r#"jsonpath(#0, "$.a + 1")"#, "arithmetic"), (r#"xpath(#0, "//a[")"#, "XPath")] {
        assert!(Job::new(&format!("$[*][ {call} ]"), b"a").run().unwrap_err().contains(cause));
    }
}

#[test]
fn deep_nesting_names_its_option() {
    let (json, xml) = ("[".repeat(20_000), "<a>".repeat(20_000));
    assert!(run_among("$[*][ yes() ]", &[("data.json", &json)]).unwrap_err().contains("--max-nesting"));
    for (rules, name, data) in [
        ("$[*][ yes() ]", "data.jsonl", &json),
        (r#"$[*][ jsonpath(#0, "a") ]"#, "data.csv", &json),
        (r#"$[*][ xpath("/a") ]"#, "data.xml", &xml),
    ] {
        assert_error(run_among(rules, &[(name, data)]), "--max-nesting");
    }
}

#[test]
fn entities_neither_blow_up_nor_read_files() {
    let rules = r#"$[0][ @a = xpath("/a") ]"#;
    let doubling: String = (1..40).map(|n| format!("<!ENTITY e{n} '&e{0};&e{0};'>", n - 1)).collect();
    let bomb = format!("<!DOCTYPE a [<!ENTITY e0 'a few words of text'>{doubling}]><a>&e39;</a>");
    assert_error(run_among(rules, &[("data.xml", &bomb)]), "expansion");
    for doctype in ["[<!ENTITY e SYSTEM 'other.txt'>]", "SYSTEM 'other.dtd'"] {
        let data = format!("<!DOCTYPE a {doctype}><a>&e;</a>");
        let files = [("data.xml", data.as_str()), ("other.txt", "private"), ("other.dtd", "<!ENTITY e 'private'>")];
        let seen = run_among(rules, &files).unwrap();
        assert!(!seen.verdicts[0].valid && !seen.report.contains("private"), "{}", seen.report);
    }
}

fn json_schema_that_refers_to(target: &str) -> Result<Seen, String> {
    let (schema, part) = (format!(r#"{{"$ref": "{target}"}}"#), r#"{"type": "integer"}"#);
    let files = [("data.json", "1"), ("in/main.json", &schema), ("in/sub/a b.json", part), ("out.json", part)];
    run_among(r#"$[*][ jsonschema("in/main.json") ]"#, &files)
}

fn xsd_that_includes(target: &str) -> Result<Seen, String> {
    let wrap = |content: &str| format!("<schema xmlns='http://www.w3.org/2001/XMLSchema'>{content}</schema>");
    let (schema, part) = (wrap(&format!("<include schemaLocation='{target}'/>")), wrap("<element name='a'/>"));
    let files = [("data.xml", "<a/>"), ("in/main.xsd", &schema), ("in/sub/a.xsd", &part), ("out.xsd", &part)];
    run_among(r#"$[*][ xsd("in/main.xsd") ]"#, &files)
}

#[test]
fn a_schema_reads_only_its_own_folder() {
    assert_eq!(json_schema_that_refers_to("sub/a%20b.json").unwrap().summary(), "1");
    for outside in ["../out.json", "sub/..%2F..%2Fout.json"] {
        assert_refused(json_schema_that_refers_to(outside), "own folder");
    }
    assert_eq!(xsd_that_includes("sub/a.xsd").unwrap().summary(), "<a/>");
    assert_refused(xsd_that_includes("../out.xsd"), "own folder");
}

#[test]
fn an_include_that_is_absent_spoils_the_schema() {
    assert_refused(xsd_that_includes("sub/absent.xsd"), "sub/absent.xsd");
}

#[test]
fn nothing_reaches_a_network() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/part", listener.local_addr().unwrap());
    assert_refused(json_schema_that_refers_to(&url), "own folder");
    assert_refused(xsd_that_includes(&url), "not allowed");
    let data = format!("<!DOCTYPE a SYSTEM '{url}'><a/>");
    assert!(run_among(r#"$[*][ xpath("/a") ]"#, &[("data.xml", &data)]).unwrap().verdicts[0].valid);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
