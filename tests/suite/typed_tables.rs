//! The columns, the types and the values of lines that are written as a table.

use shardpath::{Language, OutputFormat};

use crate::harness::{Job, Seen};

#[track_caller]
fn written(format: OutputFormat, rules: &str, data: &str) -> Seen {
    let name = if data.starts_with(['{', '[']) { "data.jsonl" } else { "data.csv" };
    let language = match rules.as_bytes()[0] {
        b'v' => Language::CsvSchema,
        b'{' => Language::CsvSanity,
        _ => Language::CsvPath,
    };
    Job { format: Some(format), name, language, ..Job::new(rules, data.as_bytes()) }.run().unwrap()
}

/// The collected lines, with `'` for `"`, and the errors.
#[track_caller]
fn jsonl(rules: &str, data: &str) -> String {
    written(OutputFormat::Jsonl, rules, data).summary().replace('"', "'")
}

#[track_caller]
fn parquet(rules: &str, data: &str) -> String {
    written(OutputFormat::Parquet, rules, data).summary()
}

#[test]
fn a_column_has_the_type_that_the_rules_test() {
    let data =
        "zip,n,price,ok,day,at,note\n00601,007,\"$1,200.50\",TRUE,9 Mar 2024,2024-03-09 19:05, 5 \n, ,,,,, \n1,,,,,,";
    let typed = "{'zip':'00601','n':7,'price':1200.50,'ok':true,'day':'2024-03-09','at':'2024-03-09T19:05:00','note':' 5 '}\n\
        {'zip':'1','n':null,'price':null,'ok':null,'day':null,'at':null,'note':null}";
    let types = "string(#zip), integer(#n), decimal(#price), boolean(#ok), date(#day), datetime(#at)";
    for rules in [format!("line({types}, blank())"), types.replace(',', ""), format!("and({types}) integer(#zip)")] {
        assert_eq!(jsonl(&format!("$[1*][ {rules} ]"), data), typed);
    }
}

#[test]
fn a_type_that_some_lines_are_spared_gives_none() {
    for (test, value) in [
        ("or(empty(#v), integer(#v))", "1"),
        ("not.nocontrib(integer(#v)) -> fail()", "1"),
        ("or(integer(#v), #v == \"x\")", "'1'"),
        ("#k.nocontrib == \"n\" -> integer(#v)", "'1'"),
        ("and.nocontrib(#k == \"n\", not(integer(#v))) -> fail()", "'1'"),
        ("#k.nocontrib == \"x\" -> take() integer(#v)", "'1'"),
    ] {
        assert_eq!(jsonl(&format!("$[1*][ {test} ]"), "k,v\nn,1"), format!("{{'k':'n','v':{value}}}"), "{test}");
    }
}

#[test]
fn cells_are_read_as_the_rules_read_them() {
    let rules = r#"~ use-missing: NA ~ $[1*][ decimal(#a) date(#b) date(#c, "%y%m%d") append("copy", #a) ]"#;
    assert_eq!(
        jsonl(rules, "a;b;c;d\n7.000;11/03/2026;260311;NA\n12,5;13/03/2026;NA;x\nNA;;;y"),
        "{'a':7000,'b':'2026-03-11','c':'2026-03-11','d':'NA','copy':7000}\n\
         {'a':12.5,'b':'2026-03-13','c':null,'d':'x','copy':12.5}\n\
         {'a':null,'b':null,'c':null,'d':'y','copy':null}"
    );
}

#[test]
fn an_edit_gives_its_type() {
    let rules = r#"$[1*][ @n = length(#s) replace(#q, int(#q)) append("total", multiply(#q, 0.1)) insert(0, "n", @n)
        append("big", gt(#q, 5)) append("day", date(#s, "%Y%m%d")) append("text", concat(#q, "")) ]"#;
    let line = "{'n':8,'q':3,'s':'20240309','total':0.3,'big':false,'day':'2024-03-09','text':'3'}";
    assert_eq!(jsonl(rules, "q,s\n03,20240309"), format!("{line}\n@n = 8"));
    assert_eq!(jsonl(r#"$[1*][ integer(#q) replace(#q, concat("x", #q)) ]"#, "q\n3"), "{'q':'x3'}");
    assert_eq!(parquet("$[1*][ replace(#q, divide(#q, 4)) decimal(#q) ]", "q\n3"), "q\n0.750000000");
}

#[test]
fn an_edit_of_some_lines_keeps_its_column() {
    let rules = r#"$[1*][ integer(#a) empty.nocontrib(#a) -> replace(#a, "0") #b.nocontrib == "x" -> replace(#b, 1)
        #a.nocontrib == 2 -> append("two", yes()) append("last", line_number()) ]"#;
    assert_eq!(parquet(rules, "a,b\n,x\n2,y\n3"), "a,b,two,last\n0,1,,1\n2,y,true,2\n3,,,3");
}

#[test]
fn the_rules_choose_and_name_the_columns() {
    let data = "a,b,\"c, d\",a,\n1,2,3,4,5";
    assert_eq!(jsonl("$[*][ yes() ]", data), "{'a':'1','b':'2','c, d':'3','a_2':'4','column_5':'5'}");
    assert_eq!(jsonl(r#"$[1*][ rename(#b, "id") integer(#id) collect("id", "0") ]"#, data), "{'id':2,'a':'1'}");
    assert_eq!(
        jsonl("$[1*][ line(string(#a), wildcard(2), integer(#a), wildcard()) remove(1, 2, 4) ]", data),
        "{'a':'1','a_2':4}"
    );
    assert_eq!(parquet(r#"$[1*][ collect("b", "a") rename("b", "id") ]"#, "a,b\n1,2\n3,4"), "id,a\n2,1\n4,3");
    let from_stack = r#"$[1*][ firstscan.nocontrib() -> push("n", "x") rename(@n) integer(#x) ]"#;
    assert_eq!(parquet(from_stack, "a,b\n01,2\n03,4"), "x,b\n1,2\n3,4\n@n = ['x']");
    assert_eq!(parquet(r#"$[1*][ rename(#a, "id") append("n", 1) ]"#, "a,b\n").lines().next(), Some("id,b,n"));
}

#[test]
fn a_later_header_row_names_the_columns() {
    let rules = r#"$[1*][ #0.nocontrib == "item" -> reset_headers(skip()) integer(#qty) ]"#;
    let data = "Stock\nitem,qty\nnut,04\nitem,qty\ncam,2\n";
    let mut job = Job { format: Some(OutputFormat::Parquet), ..Job::new(rules, data.as_bytes()) };
    assert_eq!(job.run().unwrap().lines[0][0], "item,qty\nnut,4\ncam,2\n");
    job.data = b"Stock\nitem,qty\nnut,4\nitem,size,qty\ncam,L,2\n";
    assert!(job.run().unwrap_err().contains("as Parquet: the headers change after row 1"));
}

#[test]
fn a_value_that_does_not_fit_is_an_error_and_its_line_is_unmatched() {
    let first = "1,0.5,2024-01-01,2024-01-01 00:00:00\n".repeat(1000);
    let rules = "$[1*][ integer(#n) decimal(#x) date(#day) datetime(#at) ]";
    for (line, words) in [
        ("9223372036854775808,,,", "is too large for its column in the output, which holds whole numbers of 64 bits"),
        (",0.0000000001,,", "has too many decimal places for its column in the output, which holds DECIMAL(38, 9)"),
        (",1e29,,", "is too large"),
        (",,2024-01-01 10:00,", "has a time of day"),
        (",,,2024-01-01 10:00+02:00", "has a time zone"),
        (",,,2024-01-01 10:00:00.0000001", "has too many decimal places"),
        ("1,,,,more", "the output has no column for"),
    ] {
        let seen = written(OutputFormat::Parquet, rules, &format!("n,x,day,at\n{first}{line}\n1,0.1000000000000,,"));
        assert!(!seen.verdicts[0].valid && seen.log == ["! line 1001"], "{line}");
        assert!(seen.report.contains(words), "{}", seen.report);
        assert_eq!(seen.lines[0].each_ref().map(|lines| lines.lines().count()), [1002, 2], "{line}");
    }
}

#[test]
fn the_first_records_give_the_scale_and_the_zone() {
    let (rules, data) =
        ("$[1*][ decimal(#x) datetime(#at) ]", "x,at\n1.5,2024-01-01T10:00+02:00\n-1e-12,\n12345678901234567890.25,");
    let fixed = "x,at\n1.500000000000,2024-01-01 08:00:00+00:00\n-0.000000000001,\n12345678901234567890.250000000000,";
    assert_eq!(parquet(rules, data), fixed);
    let spelt = "{'x':1.5,'at':'2024-01-01T10:00:00+02:00'}\n{'x':-0.000000000001,'at':null}\n{'x':12345678901234567890.25,'at':null}";
    assert_eq!(jsonl(rules, data), spelt);
}

#[test]
fn unmatched_lines_are_text() {
    let seen = written(OutputFormat::Jsonl, "$[1*][ integer(#n) gt(#n, 1) ]", "n\n01\nx\n2");
    assert_eq!(seen.lines[0], ["{\"n\":2}\n", "{\"n\":\"01\"}\n{\"n\":\"x\"}\n"]);
    assert_eq!(jsonl("~ return-mode: no-matches ~ $[1*][ integer(#n) ]", "n\n1\nx"), "{'n':'x'}\n! line 2");
}

#[test]
fn json_keeps_its_values() {
    let data = r#"{"id": 1, "x": 2.50, "tags": ["a"], "s": "é\n", "n": "07"}
        {"s": "", "x": 3, "id": 2, "ok": true}"#;
    assert_eq!(
        jsonl(r#"$[*][ integer(#n) #id.nocontrib == 2 -> replace(#x, "a\b") ]"#, data),
        r"{'id':1,'x':2.50,'tags':['a'],'s':'é\n','n':7,'ok':null}
{'id':2,'x':'a\\b','tags':null,'s':'','n':null,'ok':true}"
    );
    assert_eq!(parquet("$[*][ remove(#s) ]", data), "id,x,tags,n,ok\n1,2.5,\"[\"\"a\"\"]\",07,\n2,3.0,,,true");
    assert_eq!(
        jsonl("$[*][ yes() ]", "[1, \"a\"]\n[2]"),
        "{'column_1':1,'column_2':'a'}\n{'column_1':2,'column_2':null}"
    );
    let late = written(
        OutputFormat::Parquet,
        "$[*][ yes() ]",
        &("{\"id\": 1}\n".repeat(1000) + "{\"id\": \"007\"}\n{\"id\": 1.5}"),
    );
    assert_eq!(late.log, ["! line 1000", "! line 1001"]);
}

#[test]
fn a_schema_and_a_ruleset_give_types() {
    let schema = "version 1.2\nid: positiveInteger range(1, 9)\nx: range(0, *) or empty\nuk: ukDate @optional\nat: xDateTimeTz\n\
        time: xTime\ndoubt: positiveInteger @warning\nmixed: xDate or is(\"never\")";
    let data = "id,x,uk,at,time,doubt,mixed\n01,1e2,09/03/2024,2024-03-09T19:05:00.250Z,18:00:00,1,2024-03-09";
    let typed = "{'id':1,'x':100,'uk':'2024-03-09','at':'2024-03-09T19:05:00.250+00:00','time':'18:00:00','doubt':'1','mixed':'2024-03-09'}";
    assert_eq!(jsonl(schema, data), typed);
    assert_eq!(jsonl("version 1.2\n@noHeader\nn: positiveInteger\n", "5\n"), "{'n':5}");
    let ruleset = r#"{"rules": [{"applicability": "Global", "transformer": {"Trim": {}}}]}"#;
    assert_eq!(jsonl(ruleset, "a,b\n 01 ,\n"), "{'Record Number':2,'a':'01','b':null}");
}
