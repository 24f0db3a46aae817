//! `use-tolerance` and `warn()`, in every way of running.

use crate::harness::{Job, run};

/// Of its ten rows, two have errors: three in all.
const DATA: &str = "a,b\n1,1\nx,y\n3,3\n4,4\n5,5\n6,z\n7,7\n8,8\n9,9\n10,10\n";
const CHECKS: &str = "int(#a) int(#b)";

#[track_caller]
fn passes(fields: &str, components: &str, data: &str) -> bool {
    run(&format!("~ {fields} ~ $[1*][ {components} ]"), data).verdicts[0].passed()
}

#[test]
fn lines_are_counted_and_not_errors() {
    for (tolerance, is_valid) in [("2", true), ("1", false), ("20%", true), ("19.99%", false), ("0", false)] {
        let result = run(&format!("~ use-tolerance: {tolerance} ~ $[1*][ {CHECKS} ]"), DATA).result(0);
        assert_eq!((&result["valid"], &result["error_line_count"]), (&is_valid.into(), &2.into()), "{tolerance}");
        assert_eq!(result["tolerated"], if is_valid { 3 } else { 0 });
    }
}

#[test]
fn errors_that_nobody_sees_count_too() {
    assert!(!passes("use-tolerance: 1 validation-mode: no-collect, no-print", CHECKS, DATA));
    assert!(passes("use-tolerance: 2 validation-mode: no-collect, no-print", CHECKS, DATA));
    assert!(passes("use-tolerance: 0 validation-mode: no-fail", CHECKS, DATA));
}

#[test]
fn what_is_about_the_whole_file_is_never_tolerated() {
    let all = "use-tolerance: 100%";
    for components in [
        "#a == 3 -> fail()",
        "int(#c)",
        r#"last() -> error("short")"#,
        r#"and(last(), yes()) -> error("short")"#,
        r#"firstscan() -> error("wrong headers")"#,
        r#"gt(#a, 0) -> error.once("all are wrong")"#,
        r#"#a == 3 -> error("enough", stop())"#,
    ] {
        assert!(!passes(all, components, DATA), "{components}");
    }
    assert!(passes(all, r#"not(last()) -> error("each")"#, DATA));
    assert!(!passes(all, r#"last() -> error("short")"#, "a\n1\n\n"));
    assert!(!passes(all, CHECKS, "a,b\n1,\"2\n3,4\n"));
    assert!(!run(r#"~ use-tolerance: 9 ~ $[0][ error("wrong headers") ]"#, DATA).verdicts[0].valid);
    assert!(run("~ use-tolerance: 1 ~ $[1-2][ int(#a) ]", DATA).verdicts[0].valid);
    for mode in ["stop", "raise"] {
        assert!(!passes(&format!("{all} validation-mode: {mode}"), CHECKS, DATA), "{mode}");
    }
}

#[test]
fn a_line_that_is_not_json_is_one_bad_line() {
    let data = b"{\"a\": 1}\n{\"a\": \n{\"a\": \"x\"}\n";
    for (tolerance, is_valid) in [(1, false), (2, true)] {
        let rules = format!("~ use-tolerance: {tolerance} ~ $[*][ int(#a) ]");
        assert_eq!(Job { name: "data.jsonl", ..Job::new(&rules, data) }.run().unwrap().verdicts[0].valid, is_valid);
    }
}

#[test]
fn a_warning_changes_nothing_else() {
    let rules =
        r#"~ validation-mode: stop, raise ~ $[1*][ #a.nocontrib == 3 -> warn.odd("$.headers.b is odd") valid() ]"#;
    let result = run(rules, DATA).result(0);
    assert_eq!((&result["valid"], &result["match_count"]), (&true.into(), &10.into()));
    let [warning] = &result["errors"].as_array().unwrap()[..] else { panic!("{result}") };
    let fields = ["severity", "source", "message"].map(|field| warning[field].as_str().unwrap());
    assert_eq!((fields, &warning["builtin"]), (["warning", "odd", "3 is odd"], &false.into()));
}
