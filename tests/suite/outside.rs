//! The functions that reach outside: databases, templates and Parquet tables.

use crate::harness::{Seen, run, run_among};

const PARTS: (&str, &str) = (
    "parts.db",
    "CREATE TABLE parts (code TEXT, bin INTEGER); INSERT INTO parts VALUES ('A1', 10), ('B2', 20), (NULL, 30);
     CREATE TABLE old (code TEXT); INSERT INTO old VALUES ('Z9');",
);

/// `DB` in the rules stands for the database's URL.
fn ask(rules: &str, data: &str) -> Seen {
    run_among(&rules.replace("DB", r#""sqlite:///parts.db""#), &[("data.csv", data), PARTS]).unwrap()
}

fn first_error(seen: &Seen) -> String {
    seen.result(0)["errors"][0]["message"].as_str().unwrap().to_owned()
}

#[test]
fn each_line_may_ask_another_table() {
    let seen = ask(r#"$[1*][ sql_in(#a, #t, "code", DB) ]"#, "t,a\nparts,A1\nold,A1\nnone,A1\nold,Z9\nparts\nold");
    assert_eq!(seen.summary(), "parts,A1\nold,Z9\nparts\n! line 3");
    assert_eq!(first_error(&seen), "SQLite: no such table: none");
}

#[test]
fn a_cached_column_is_compared_by_type() {
    let rules =
        r#"$[1*][ @c = yes() sql_in(int(#a), "parts", "bin", DB, @c) not(sql_in(#a, "parts", "bin", DB, @c)) ]"#;
    assert_eq!(ask(rules, "a\n10\n15").summary(), "10\n@c = True");
}

#[test]
fn a_clause_binds_stacks_and_may_be_computed() {
    let rules = r#"$[1*][ push("s", #a) @w = "code in @s" @n = select("bin", "parts", @w, DB) ]"#;
    assert!(ask(rules, "a\nA1\nB2").summary().contains("@n = [10, 20]"));
    let unset = ask(r#"$[1*][ select("bin", "parts", "code = @k", DB) ]"#, "a\nA1");
    assert_eq!(
        (unset.summary(), first_error(&unset)),
        ("! line 1".into(), "@k has no value for the `where` clause".into())
    );
}

#[test]
fn a_password_is_in_no_report_and_a_bad_url_gives_no_verdict() {
    let rules = r#"~ note: "mssql://kit:hunter2@db.invalid/x" ~
        $[1*][ @db = "mysql://kit:hunter2@db.invalid/x" print("$.variables.db") add(@db, 1) ]"#;
    let seen = run(rules, "a\n1");
    let refusal = run_among(&rules.replace("add(@db, 1)", r#"sql_in(#a, "t", "c", @db)"#), &[("data.csv", "a\n1")]);
    assert!(refusal.unwrap_err().ends_with("`mysql` databases are not supported, only SQLite and PostgreSQL"));
    assert_eq!(seen.verdicts[0].error_count, 1);
    assert!(!seen.report.contains("hunter2"), "{}", seen.report);
}

#[test]
fn a_server_is_asked_by_every_way_of_running() {
    let Ok(url) = std::env::var("SHARDPATH_TEST_POSTGRES") else { return };
    let rules =
        format!(r#"$[1*][ sql_in(#a, "pg_type", "typname", "{url}") select("oid", "pg_type", "oid = 16", "{url}") ]"#);
    assert_eq!(run(&rules, "a\nint4\nnothing\ntext").summary(), "int4\ntext");
}

fn render(template: &str, call: &str) -> Seen {
    let rules = format!("~ id: me ~ $[1*][ tally(#a) push(\"days\", date(#d)) {call} ]");
    run_among(&rules, &[("data.csv", "a,d\n<x>,2024-03-09\n../y,2024-03-10"), ("t.j2", template)]).unwrap()
}

#[test]
fn a_template_sees_the_run_as_it_stands() {
    let template = "{{ local.headers.a }} {{ local.metadata.id }} {{ local.csvpath.line_number.me }}/\
                    {{ local.csvpath.total_lines }} {{ local.variables.tally_a }} {{ local.variables.days[-1] }}\
                    {% for key, count in local.variables.tally_a.items() %} {{ key }}={{ count }}{% endfor %}";
    let expected = "==> out.txt <==\n../y me 2/3 {'<x>': 1, '../y': 1} 2024-03-10 <x>=1 ../y=1";
    assert_eq!(render(template, r#"jinja("t.j2", "out.txt")"#).files, [expected]);
}

#[test]
fn a_cell_stays_text_in_a_page_and_cannot_lead_out_of_the_folder() {
    let seen = render("<b>{{ local.headers.a }}</b>", r#"jinja("t.j2", concat(#a, ".html"))"#);
    assert_eq!(
        (&seen.files[..], &seen.log[..]),
        (&["==> <x>.html <==\n<b>&lt;x&gt;</b>".to_owned()][..], &["! line 2".to_owned()][..])
    );
}

#[test]
fn a_template_that_fails_on_a_line_is_one_error_and_makes_no_file() {
    let seen = render("\n{{ a.b }}", r#"last.nocontrib() -> jinja("t.j2", "out.txt")"#);
    assert_eq!((seen.files.len(), seen.log.len()), (0, 1));
    assert!(first_error(&seen).contains("line 2: undefined"), "{}", seen.report);
}

#[test]
fn a_template_that_cannot_be_loaded_gives_no_verdict() {
    for (template, problem) in [("{% if %}", "line 1: syntax error"), (&" ".repeat(2 << 20), "at most 1048576 bytes")] {
        let refusal = run_among(r#"$[1][ jinja("t.j2", "out.txt") ]"#, &[("data.csv", "a\n1"), ("t.j2", template)]);
        assert!(refusal.unwrap_err().contains(problem));
    }
}

#[test]
fn a_table_holds_the_matched_lines_with_their_types() {
    let rules = r#"$[1*][
        parquet.t(string(#s), integer(#i), decimal(#d), boolean(#b), date(#day), datetime(#at)) not(#s == "out")
    ]"#;
    let data = "s,i,d,b,day,at\né,\"1,200\",$5,0,12/31/1969,2024-01-02T03:04:05+01:00\nout,1,,,,\nz,,,,,\nx,99999999999999999999,,,,\ny,-7.0,1e-3,TRUE,,";
    let seen = run(rules, data);
    let table = "s,i,d,b,day,at\né,1200,5.0,false,1969-12-31,2024-01-02 02:04:05\nz,,,,,\ny,-7,0.001,true,,";
    assert_eq!(seen.files, [format!("==> parquet/t.parquet <==\n{table}")]);
    assert_eq!(
        (&seen.log[..], seen.result(0)["errors"][0]["header"].as_str()),
        (&["! line 4".to_owned()][..], Some("i"))
    );
}

#[test]
fn a_table_needs_a_name_and_columns_of_its_own() {
    for rules in
        ["parquet.t(wildcard())", "parquet.t(string(#a)) parquet.t(string(#a))", "parquet.t(string.a(#b), string(#a))"]
    {
        assert!(
            run_among(&format!("$[1*][ {rules} ]"), &[("data.csv", "a\n1")])
                .is_err_and(|refusal| refusal.contains("error[arguments]"))
        );
    }
}
