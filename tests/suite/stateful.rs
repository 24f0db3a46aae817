//! Stacks, tables, duplicates, fingerprints and edits of the headers, beyond their examples.

use std::fmt::Write;

use shardpath::{CompileOptions, Language, Rules, RunOptions};

use crate::harness::{Job, run};

#[track_caller]
fn gives(rules: &str, data: &str, summary: &str) {
    assert_eq!(run(rules, data).summary(), summary);
}

fn numbers(count: usize) -> String {
    (0..count).fold("n\n".to_owned(), |mut data, number| {
        _ = writeln!(data, "{number}");
        data
    })
}

#[test]
fn a_growing_stack_is_neither_copied_nor_searched() {
    // Either would take minutes.
    let rules = r#"$[1*][
        not(in(#n, stack("s"))) not(in(#n, get("s"))) not(in(#n, @s)) index_of("s", #n) == -1
        push.distinct(@s, #n) peek("s", -1) size(@s) == count_scans()
        not(get("t", #n)) put("t", #n, 1) not(get(@t, "x")) track.u("k", #n, "collect")
    ]"#;
    let rules = Rules::compile("rules", rules, Language::CsvPath, &CompileOptions::default()).unwrap();
    let data = shardpath::input::Data::Bytes { name: "data.csv".into(), bytes: numbers(40_000).into() };
    assert_eq!(shardpath::run(&rules, Some(data), RunOptions::default(), &[]).unwrap()[0].match_count, 40_000);
}

#[test]
fn nesting_is_bounded() {
    let seen = run(r#"$[1*][ put("m", "k", get("m")) ]"#, &numbers(140));
    assert_eq!(seen.verdicts[0].error_count, 11);
    assert!(seen.report.contains("at most 128 levels"));
    gives("$[1*][ count.n(@n) ]", "a\nx\ny", "x\n! line 2\n@n = {None: 1}");
}

#[test]
fn push_reaches_a_stack_wherever_it_is_held() {
    gives(
        r#"$[1][ push("s", 1) push(@s, 2) push(stack("s"), 3) @n = "s" push(@n, 4) ]"#,
        "a\nx",
        "x\n@s = [1, 2, 3, 4]\n@n = 's'",
    );
    gives(
        r#"$[1][ track.t("k", 1, "collect") push(@t.k, 2) push(get("t", "k"), 3) ]"#,
        "a\nx",
        "x\n@t = {'k': [1, 2, 3]}",
    );
    gives("$[1][ push(@unset, 1) ]", "a\nx", "! line 1");
}

#[test]
fn values_without_an_order_are_not_sorted() {
    gives(r#"$[1][ push("s", "a", 1) sort("s") ]"#, "a\nx", "! line 1\n@s = ['a', 1]");
}

#[test]
fn a_line_is_no_duplicate_of_itself() {
    gives("$[1*][ has_dups(#a) has_dups(#a) ]", "a,b\nx,1\nx,2", "x,2");
    gives("$[1*][ count_dups.d(#a) == 2 @at = dup_lines.d(#a) ]", "a,b\nx,1\nx,2", "x,2\n@at = [1, 2]");
}

#[test]
fn after_blank_sees_lines_outside_the_scan() {
    gives("$[3+5][ after_blank() ]", "a\nx\n \ny\nz\nw", "y");
}

#[test]
fn cells_are_read_in_place_before_and_after_an_insert() {
    gives(
        r#"$[1*][ replace(#b, upper(#b)) #a.nocontrib == 1 -> insert(0, "n", #b) insert(1, "m", #b) ]"#,
        "a,b\n1,x\n1,y",
        "X,X,1,X\nY,Y,1,Y",
    );
}

#[test]
fn inserts_of_one_name_at_one_index_fill_one_column() {
    gives(
        r#"$[1*][ #a.nocontrib == 1 -> insert(0, "n", yes()) #a.nocontrib == 2 -> insert(0, "n", no()) @h = headers_stack() ]"#,
        "a\n1\n2",
        "True,1\nFalse,2\n@h = ['n', 'a']",
    );
}

#[test]
fn a_stack_is_not_created_for_a_mere_vote() {
    gives(r#"$[1][ size("s") stack("t") get("u") ]"#, "a\nx", "");
}

#[test]
fn an_unknown_column_is_an_error_only_where_it_is_written() {
    gives(r#"$[1*][ collect("b", "a") #a == 2 ]"#, "a\n1\n2", ",2\n! line 2");
}

#[test]
fn the_files_fingerprint_is_of_its_bytes_and_reaches_the_report() {
    let result = run("$[*][ file_fingerprint.sum() ]", "abc").result(0);
    assert_eq!(result["metadata"]["sum"], "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(result["metadata"]["hash_algorithm"], "sha256");
}

#[test]
fn a_closing_pass_may_have_nothing_to_do() {
    gives("$[1*][ not(last()) ]", "a\n1\n2", "1");
}

#[test]
fn import_says_that_it_needs_a_project() {
    assert!(Job::new(r#"$[*][ import("other") ]"#, b"a").run().is_err_and(|refusal| refusal.contains("project")));
}

#[test]
fn a_text_that_grows_in_place_is_trimmed_and_fails_as_any_other() {
    let rules = r#"$[1*][ firstscan.nocontrib() -> @all = "sixteen letters: " @all = concat(@all, " ", #a) no() ]"#;
    gives(rules, "a,b\nx,1\n,2\né,3\ny,4", "@all = 'sixteen letters:  x é y'");
    gives(&rules.replace("#a", "#b"), "a,b\nx,1\ny,2\nz", "! line 3\n@all = None");
}

#[test]
fn a_cycle_compares_numbers_and_dates_in_turn() {
    let rules = "$[1*][ #b.nocontrib -> @top = #b gt(#a, @top) -> @top = #a ]";
    let (dates, numbers) = ("2024-01-02,2024-01-01\n2024-01-01,\n2024-01-03,", "3000000000,1\n20,\n10000000000,");
    let rising = |lines: &str| lines.lines().step_by(2).collect::<Vec<_>>().join("\n");
    for (first, then, top) in [(dates, numbers, "10000000000"), (numbers, dates, "2024-01-03")] {
        gives(rules, &format!("a,b\n{first}\n{then}"), &format!("{}\n{}\n@top = '{top}'", rising(first), rising(then)));
    }
}

#[test]
fn checks_for_duplicates_keep_their_keys_apart() {
    let lines: Vec<String> = (0..3000).map(|n| format!("{},{}", n % 2990, (n + 5) % 2995)).collect();
    let rules = "$[1*][ has_dups.a(#a) count_dups.b(#b) == 2 ]";
    gives(rules, &format!("a,b\n{}", lines.join("\n")), &lines[2995..].join("\n"));
}

#[test]
fn long_lines_of_which_little_is_read_give_the_same_cells() {
    let line = |n: usize| format!("{},\" {n}\",{}, {}", "x".repeat(n % 700), "\"y,\"\"\",".repeat(n % 2), n % 50);
    let data = (1..=400).map(line).fold("a,n,b,c,d".to_owned(), |data, line| data + "\r\n" + &line);
    gives("$[1*][ sum.n(#n) sum.last(end()) no() ]", &data, "@n = 80200.0\n@last = 9800.0");
}

#[test]
fn texts_are_sorted_by_all_their_bytes() {
    let mut texts =
        ["abcdefgh", "b", "abcdefg", "abcdefgz", "é", "abcdefgh1", "a", "abcdefg\0", "abcdefga", "a\0", "b"];
    let data = format!("a\n{}\n", texts.join("\n"));
    texts.sort_unstable();
    for order in ["asc", "desc"] {
        let seen = run(&format!(r#"$[1*][ push("s", #a) last() -> sort("s", "{order}") ]"#), &data);
        assert_eq!(seen.result(0)["variables"]["s"], serde_json::json!(texts));
        texts.reverse();
    }
}
