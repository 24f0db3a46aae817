//! Schemas, repeated names, the closing pass, required matches, and how often a bad cell is told of.

use shardpath::report::{HtmlReport, JsonReport, Terminal};
use shardpath::{CompileOptions, Language, Output, OutputEvent, Rules};

use crate::harness::run;

/// Each error as `line header: message`.
#[track_caller]
fn errors(rules: &str, data: &str) -> Vec<String> {
    let errors = run(rules, data).result(0)["errors"].take();
    let words = |error: &serde_json::Value| {
        let (header, message) = (error["header"].as_str().unwrap_or("-"), error["message"].as_str().unwrap());
        format!("{} {header}: {message}", error["line"])
    };
    errors.as_array().unwrap().iter().filter(|error| error["severity"] == "error").map(words).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_line_needs_a_cell_for_each_place() {
    let data = "a,b,c\n1,2,3\n1,2,\n1,2\n1";
    let short =
        [r#"3 -: the line ends before "c", with 2 of 3 cells"#, r#"4 -: the line ends before "b", with 1 of 3 cells"#];
    for schema in ["integer(#a), blank(), integer(#c)", "integer(#a), wildcard(2)", "wildcard(), integer(#c)"] {
        assert_eq!(errors(&format!("$[1*][ line({schema}) ]"), data), short, "{schema}");
    }
    let open = errors("$[1*][ line(integer(#a), blank(), wildcard()) ]", data);
    assert_eq!(open, [r#"4 -: the line ends before "b", with 1 of 2 cells"#]);
}

#[test]
fn nameless_headers_at_the_end_may_only_have_blanks() {
    let found = errors("$[1*][ line(integer(#A)) ]", "a,, \n1,,\n2\n3, \n4,,x\n");
    assert_eq!(found, [r#"4 -: "x" stands beyond the last header"#]);
    assert_eq!(
        errors("$[1*][ line(integer(#a)) ]", "a,,b\n1,,\n"),
        [r#"1 -: header 2 is "b", but the schema ends before it"#]
    );
}

#[test]
fn each_type_checks_its_own_place() {
    let (x, y) = (r#"1 n: "x" is not a whole number"#, r#"1 n: "y" is not a whole number"#);
    for header in ["id,n,n", "id,N,N"] {
        let errors = |schema| errors(&format!("$[1*][ line({schema}) ]"), &format!("{header}\n1,x,y\n"));
        assert_eq!(errors("blank(), integer(#n), integer(#n)"), [x, y]);
        assert_eq!(errors("wildcard(), integer(#n), integer(#n)"), [x, y]);
        assert_eq!(errors("wildcard(2), integer(#n)"), [y]);
        assert_eq!(errors("blank(), string(#n), wildcard(), integer(#n)"), [y]);
    }
    assert_eq!(errors(r#"$[1*][ line(string(#n), boolean("n"), none()) ]"#, "n,n,n\nx,true,\n"), NONE);
    assert_eq!(errors("$[1*][ line(integer(#n), string(#N)) ]", "n,N\n1,x\n"), NONE);
}

#[test]
fn a_schema_sees_the_edits_before_it_and_none_after() {
    for rules in [
        r#"line(integer(#a), string(#b)) rename(#a, "id")"#,
        r#"line(integer(#a), string(#b)) rename(0, "b") rename(1, "a")"#,
        r#"line(integer(#a), string(#b)) insert(0, "n", #b) append("m", 1) rename(#b, "c")"#,
        r#"rename(0, "x") line(integer(#x), string(#b)) rename(0, "y") line(integer(#y), string(#b))"#,
        r#"firstscan.nocontrib() -> rename(#a, "x") append("m", 1) line(integer(#x), blank(), integer(#m)) append("n", 2)"#,
        r#"insert(1, "n", #b) line(integer(#a), string(#n), string(#b)) -> append("ok", 1)"#,
    ] {
        let rules = format!("$[1*][ {rules} ]");
        assert_eq!(
            errors(&rules, "a,b\n1,p\n2,q\nx,r\n4,s\n").iter().find(|error| !error.starts_with('3')),
            None,
            "{rules}"
        );
        assert!(errors(&rules, "a,b\n1,p\nx,r\n")[0].ends_with(r#""x" is not a whole number"#), "{rules}");
    }
}

#[test]
fn a_repeated_name_is_one_error_where_it_is_read() {
    let data = "n,id,n\n1,2,3\n4,5,6\n";
    for rule in ["int(#n) gt(#N, 0)", r#"print("$.headers.n")"#, r#"replace("n", 1)"#, r#"#n collect(#n)"#] {
        let found = errors(&format!("$[1*][ {rule} ]"), data);
        assert!(found.len() == 1 && found[0].starts_with("0 n: ") && found[0].contains("indexes 0 and 2"), "{found:?}");
    }
    for rule in ["collect(#n)", r#"remove("n")"#] {
        let result = run(&format!("$[1*][ {rule} ]"), data).result(0);
        assert!(result["valid"] == true && result["errors"][0]["code"] == "repeated-header", "{result}");
    }
    assert_eq!(errors(r#"$[1*][ rename(2, "m") gt(#m, #n) ]"#, data), NONE);
    let reset = errors("$[1*][ firstscan.nocontrib() -> reset_headers(skip()) int(#n) ]", &format!("Stock\n{data}"));
    assert!(reset.len() == 1 && reset[0].starts_with("1 ") && reset[0].contains("indexes 0 and 2"), "{reset:?}");
}

#[test]
fn a_string_names_a_header_that_may_be_missing() {
    assert!(errors(r#"$[1*][ none("note") ]"#, "notes\nx\n")[0].starts_with("0 note: the file has no header"));
    assert_eq!(errors(r#"$[1*][ none(#note) none("3") #paid -> boolean("paid") ]"#, "notes\nx\n"), NONE);
}

#[test]
fn checks_of_the_end_run_where_no_line_was_scanned() {
    let rules = r#"$[1*][ counter.n() and.nocontrib(last(), lt(@n, 2)) -> error("only $.variables.n") ]"#;
    assert_eq!(errors(rules, "a\n"), ["0 -: only 0"]);
    assert_eq!(errors(rules, "a\n\n\n"), ["2 -: only 0"]);
    assert_eq!(errors(rules, "a\n1\n\n"), ["1 -: only 1"]);
    assert_eq!(errors(rules, "a\n1\n2\n\n"), NONE);
    assert_eq!(errors(r#"$[1*][ skip() and(last(), yes()) -> error("end") ]"#, "a\n1\n\n"), NONE);
}

#[test]
fn a_required_match_blames_the_first_no() {
    let required = |mode: &str, rules: &str| {
        errors(&format!("~ match-mode: require {mode} ~ $[1*][ {rules} ]"), "a,b\n1,2\nx,1\n3,1\n")
    };
    assert_eq!(required("", "integer(#a)"), [r#"2 a: "x" is not a whole number"#]);
    assert_eq!(
        required("", r#"@n.onmatch = 1 skip(#a == "x") lt(#a,  #b) #b == 2 replace(#a, 0)"#),
        [r#"3 -: the line does not match lt(#a, #b): a is "3", b is "1""#]
    );
    assert_eq!(required("", "integer(#a) take(#a == 3) #b == 2").len(), 1);
    assert_eq!(required("logic-mode: OR", "@n = 1 #a == 1 #a == 3"), [r#"2 a: "x" does not match #a == 1"#]);
    assert_eq!(required("", r#"stop(#a == "x") #b == 2"#), NONE);
    assert_eq!(required("validation-mode: raise", "#b == 2").len(), 1);
}

#[test]
fn one_bad_cell_is_one_error_of_each_rule() {
    let count = |rules: &str| errors(&format!("$[1*][ {rules} ]"), "a,b,c\nx,2,y\n").len();
    for rule in [
        "gt(add(int(#a), 1), 3)",
        "add.notnone(int(#a), #b)",
        "substring(#c, int(#a))",
        "or(integer(#a), decimal(#A), boolean(#0))",
        "or(line(integer(#a), wildcard()), gt(float(#a), 1))",
        "not(integer(#a)) -> sum(#a)",
    ] {
        assert_eq!(count(rule), 1, "{rule}");
    }
    for rule in ["int(#a) float(#a)", "add(int(#a), #c)", r#"not(integer(#a)) -> error("bad")"#] {
        assert_eq!(count(rule), 2, "{rule}");
    }
}

#[test]
fn blanks_are_no_repeats() {
    for kind in ["string", "integer", "email", "blank", "date"] {
        let rules = format!("$[1*][ line(blank(), {kind}.distinct(#b)) ]");
        assert_eq!(errors(&rules, "a,b\n1,\n2, \n3,\n"), NONE, "{kind}");
    }
}

#[test]
fn reports_count_the_empty_rows_and_name_the_sheet() {
    let mut verdict = run("$[1*][ yes() ]", "a\n1\n").verdicts.remove(0);
    (verdict.empty_row_count, verdict.chosen_sheet) = (2, Some("<Q1>".into()));
    let rules = Rules::compile("rules", "$[1*][ yes() ]", Language::CsvPath, &CompileOptions::default()).unwrap();
    let messages = tempfile::NamedTempFile::new().unwrap();
    let terminal = Terminal::new(1, Box::new(std::io::sink()), false, Box::new(messages.reopen().unwrap()), 10);
    let (json, page) = (JsonReport::new(&rules, Vec::new()).unwrap(), HtmlReport::new(&rules, Vec::new()));
    [&terminal as &dyn Output, &json, &page]
        .iter()
        .for_each(|output| output.write(OutputEvent::Verdict { unit: 0, verdict: &verdict }).unwrap());

    let told = std::fs::read_to_string(messages).unwrap();
    assert!(told.ends_with("0 errors; 2 empty rows passed over; sheet \"<Q1>\" read)\n"), "{told}");
    let result = &serde_json::from_slice::<serde_json::Value>(&json.finish().unwrap()).unwrap()["results"][0];
    assert_eq!((&result["empty_row_count"], &result["sheet"]), (&2.into(), &"<Q1>".into()));
    let page = String::from_utf8(page.finish().unwrap()).unwrap();
    assert!(page.contains("; sheet “&lt;Q1&gt;” read; 2 empty rows passed over</p>"), "{page}");
}
