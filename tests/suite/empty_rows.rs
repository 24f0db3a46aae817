//! Rows whose cells are all blank, as spreadsheets export them.

use shardpath::input::Data;
use shardpath::{Choice, GroupOptions, Language, RunOptions};

use crate::harness::{Job, Seen, run};

const EMPTY_ROWS: [&str; 8] = [",", ",,,", "   ", "\"\",\"\"", "\t,\t", "\u{a0},\u{2003}", "\" \",\"\n\"", "\"\""];

/// It shows all that depends on which lines are blank.
const COUNTS: &str = r#"push("counts", count_lines()) push("shares", percent("line")) @total = total_lines()
    error.nocontrib("here") last.nocontrib() -> @last = line_number()"#;

fn counts(seen: &Seen, unit: usize) -> String {
    let variables = seen.verdicts[unit].variables.iter().filter(|(name, _)| name != "shares");
    variables.map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join("; ")
}

#[test]
fn they_are_blank_lines_wherever_they_stand() {
    let mut rng = fastrand::Rng::with_seed(15);
    let programs = [
        format!("$[*][ {COUNTS} ]"),
        "$[1*][ counter.n() #id == 2 last.nocontrib() -> @last = line_number() ]".into(),
        r#"$[20*][ last() -> print("$.csvpath.line_number") ]"#.into(),
    ];
    for _ in 0..12 {
        let mut lines = vec![Some("id,name"), Some("1,"), Some(",x"), Some("\"2\",\",\"")];
        (0..rng.usize(1..8)).for_each(|_| lines.insert(rng.usize(..=lines.len()), None));
        let end = ["\n", "\r\n"][rng.usize(..2)];
        let mut empty_row = || EMPTY_ROWS[rng.usize(..EMPTY_ROWS.len() - 2)];
        let padded: String = lines.iter().map(|line| line.unwrap_or_else(&mut empty_row).to_owned() + end).collect();
        let plain: String = lines.iter().map(|line| line.unwrap_or_default().to_owned() + end).collect();
        for rules in &programs {
            let (seen, expected) = (run(rules, &padded), run(rules, &plain));
            assert_eq!((seen.summary(), &seen.lines), (expected.summary(), &expected.lines), "{padded:?}");
            assert_eq!(seen.result(0)["errors"], expected.result(0)["errors"]);
            assert_eq!(seen.verdicts[0].empty_row_count as usize, lines.len() - 4);
        }
    }
}

#[test]
fn thousands_at_the_end_leave_the_last_line_where_it_is() {
    for row in EMPTY_ROWS {
        let data = format!("id,name\n1,a\n2,b\n{}{row}", format!("{row}\r\n").repeat(2500));
        let seen = run("$[1*][ last.nocontrib() -> @last = #id ]", &data);
        assert_eq!((seen.summary().as_str(), seen.verdicts[0].empty_row_count), ("1,a\n2,b\n@last = '2'", 2501));
    }
}

#[test]
fn only_those_that_the_run_reaches_are_counted() {
    let data = "id,name\n,\n1,a\n,\n,\n2,b\n,\n3,c\n";
    assert_eq!(run("$[1*][ stop(#id == 2) ]", data).verdicts[0].empty_row_count, 3);
    let options = RunOptions { max_errors: 1.try_into().ok(), ..RunOptions::default() };
    let limited = Job { options, ..Job::new(r#"$[1*][ error("bad") ]"#, data.as_bytes()) }.run().unwrap();
    assert_eq!(limited.verdicts[0].empty_row_count, 1);
}

#[test]
fn in_one_column_they_are_missing_values_but_not_under_a_title() {
    let seen = run("$[2*][ not(#name) ]", " \nname\n\"\"\nAda\n  \n");
    assert_eq!((seen.summary().as_str(), seen.verdicts[0].empty_row_count), ("\"\"\n  ", 0));
    assert_eq!(seen.verdicts[0].headers, ["name"]);
    assert_eq!(run("$[2*][ yes() ]", "Stock\nitem,qty\n,\nnut,4\n,\n").summary(), "nut,4");
}

#[test]
fn csvpaths_that_ask_about_whole_lines_scan_them_beside_those_that_do_not() {
    let group = [format!("$[1*][ {COUNTS} collect(0) ]"), format!("$[1*][ {COUNTS} count_headers_in_line() ]")];
    let rules = group.join("\n---- CSVPATH ----\n");
    for breadth_first in [false, true] {
        let group = GroupOptions { breadth_first, ..GroupOptions::default() };
        let seen = Job { group, ..Job::new(&rules, b"id,name\n1,a\n,\n2,b\n,\n\n") }.run().unwrap();
        assert_eq!(counts(&seen, 0), "counts [2, 3]; total 3; last 3");
        assert_eq!(counts(&seen, 1), "counts [2, 3, 4, 5]; total 5; last 4");
        assert_eq!([0, 1].map(|unit| seen.verdicts[unit].empty_row_count), [2, 0]);
    }
}

#[test]
fn they_are_never_the_header() {
    for rules in ["$[3*][ #qty == 4 ]", "$[3*][ #qty == 4 all() ]"] {
        let options = RunOptions { header: true, ..RunOptions::default() };
        let seen = Job { options, ..Job::new(rules, b"  \r\n;;\r\nitem;qty\r\nnut;4\r\n") }.run().unwrap();
        assert_eq!(seen.lines[0][0], "item;qty\r\nnut;4\r\n");
    }
    assert_eq!(run("$[*][ yes() ]", ",,\n,,\n").result(0)["errors"][0]["code"], "no-data");
}

#[test]
fn samples_and_inferred_rules_pass_over_them() {
    let data = |text: &str| Data::Bytes { name: "data.csv".into(), bytes: text.into() };
    for shard_size in [1, 1000] {
        let options = RunOptions { shard_size, ..RunOptions::default() };
        let sample = |text| shardpath::sample(data(text), 2, Choice::First, &options).unwrap();
        let table = sample(",\nitem,qty\n,\nnut,4\n ,\ncam,2\nrod,1\n");
        assert_eq!((table.records.join(" ").as_str(), table.warning), ("item,qty nut,4 cam,2", None));
        assert_eq!(sample("\"\"\nitem\n\"\"\nnut\ncam\n").records, ["item", "\"\"", "nut"]);
    }
    let text = ",\nitem,qty\n,\nnut,4\n";
    let rules = shardpath::infer(data(text), Language::CsvPath, RunOptions::default()).unwrap().rules;
    assert!(rules.contains("$[2*]") && rules.contains("integer.notnone(#qty)"), "{rules}");
    assert_eq!(run(&rules, text).summary(), "nut,4");
}

#[test]
fn a_schema_keeps_its_own_rules_for_them() {
    let schema = "version 1.2\nid: notEmpty\nname:";
    let job = |data: &'static str| Job { language: Language::CsvSchema, ..Job::new(schema, data.as_bytes()) }.run();
    assert_eq!(job("id,name\n1,a\n,\n").unwrap().log, ["! line 2"]);
    assert!(!job(",\nid,name\n1,a\n").unwrap().verdicts[0].valid);
}

#[test]
fn a_run_that_scans_no_line_says_so() {
    let warnings = |rules, data| run(rules, data).report.matches("\"nothing-scanned\"").count();
    assert_eq!(warnings("$[1*][ yes() ]", "id,name\n,\n"), 1);
    assert_eq!(warnings("$[5][ yes() ]", "id,name\n1,a\n"), 1);
    assert_eq!(warnings("$[1*][ no() ]", "id,name\n1,a\n"), 0);
    assert_eq!(warnings("$[1*][ yes() ]", "\n"), 0);
}

fn warnings(rules: &str, data: &str) -> String {
    run(rules, data).result(0)["errors"].to_string()
}

#[test]
fn a_header_that_they_push_into_the_scan_is_named_as_the_cause() {
    assert!(warnings("$[1*][ integer(#n) ]", ",\n\nid,n\n1,2\n").contains("--skip-lines 2"));
    for (rules, data) in
        [("$[1*][ yes() ]", "id,n\n,\n1,2\n"), ("$[*][ yes() ]", "\nid,n\n1,2\n"), ("$[2*][ yes() ]", "\nid,n\n1,2\n")]
    {
        assert!(!warnings(rules, data).contains("--skip-lines"), "{rules}");
    }
}

#[test]
fn a_row_of_totals_is_not_added_up_in_silence() {
    let data = "id,note,n\n1,a,2\n2,b,3\nTotal:,,5\n,,\n";
    for adds in ["sum(#n)", "subtotal(#note, #n)", "@mean = average(#n)"] {
        assert!(warnings(&format!("$[1*][ {adds} ]"), data).contains("--skip-footer 1"), "{adds}");
    }
    let aware = [
        "$[1*][ #n ]",
        "$[1-2][ sum(#n) ]",
        "$[1*][ not(last()) sum.onmatch(#n) ]",
        "$[1*][ not(#id == \"Total:\") sum.onmatch(#n) ]",
    ];
    for rules in aware {
        assert!(!warnings(rules, data).contains("--skip-footer"), "{rules}");
    }
    assert!(!warnings("$[1*][ sum(#n) ]", "firm,town,n\nShell,London,2\nTotal,Paris,3\n").contains("--skip-footer"));
}
