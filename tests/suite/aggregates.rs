//! Tables that all workers add to at once come out as a line-by-line run leaves them.

use std::fmt::Write;
use std::num::NonZeroUsize;

use shardpath::input::Data;
use shardpath::{CompileOptions, Language, Rules, RunOptions, Value};
use shardpath_engine::Compiled;

use crate::harness::{Job, run};

fn compile(source: &str, planned: bool) -> Rules {
    Rules::compile("rules", source, Language::CsvPath, &CompileOptions { planned, ..CompileOptions::default() })
        .unwrap()
}

#[test]
fn only_tables_that_no_line_reads_are_added_to_in_parallel() {
    for (components, count) in [
        ("tally(#a, #b) subtotal(#a, #b) count.c(#a)", 5),
        (r#"tally.onmatch(#a) gt(#b, 1) last.nocontrib() -> print("$.variables.tally_a")"#, 1),
        ("count.c(#a) == 2 tally(#a)", 1),
        (r#"tally(#a) print("$.variables.tally_a")"#, 0),
        ("tally(#a) firstscan() -> @tally_a.x = 1", 0),
        ("tally(#a) put(#a, 1)", 0),
    ] {
        let rules = compile(&format!("$[1*][ {components} ]"), true);
        assert_eq!(rules.units()[0].program.aggregates.len(), count, "{components}");
    }
}

#[test]
fn keys_stand_in_the_order_and_the_form_of_their_first_lines() {
    let rules = "$[1*][ #kind == \"f\" -> @k = float(#n) #kind == \"i\" -> @k = int(#n) subtotal.by(@k, #n) no() ]";
    let seen = run(rules, "kind,n\nf,2\ni,1\ni,2\nf,1\n").summary();
    assert!(seen.contains("@by = {2.0: 4.0, 1: 2.0}"), "{seen}");
}

#[test]
fn a_table_that_the_caller_has_set_is_added_to_or_fails_as_in_order() {
    let run_with = |value: Value<'static>| {
        let mut job = Job::new("$[1*][ tally(#a) ]", b"a\nx\ny\nx\n");
        job.options.variables = vec![("tally_a".into(), value)];
        job.run().unwrap().result(0)
    };
    let table = |value: Value<'static>| {
        let mut table = shardpath_vm::Table::default();
        table.insert(&"y".into(), value);
        Value::from(table)
    };
    assert_eq!(run_with(table(5i64.into()))["variables"]["tally_a"], serde_json::json!({"y": 6, "x": 2}));
    assert_eq!(run_with(table("many".into()))["errors"].as_array().unwrap().len(), 1);
    assert_eq!(run_with(5i64.into())["errors"].as_array().unwrap().len(), 3);
}

/// There are more keys than a worker keeps for itself: first each once, and then in runs.
#[test]
fn large_tables_equal_those_of_a_run_in_order() {
    let mut data = "key,n,amount\n".to_owned();
    for line in 0..170_000u64 {
        let key = if line < 150_000 { line * 7919 % 140_009 } else { line / 5 };
        let amount =
            ["1.25", "-3", "0.1234567890123456789", "900000000000000.5"][[0, 0, 1, 0, 2, 0, 3][line as usize % 7]];
        _ = writeln!(data, "{key:0width$},{key},{amount}", width = key as usize % 20);
    }
    let source = r#"$[1*][
        tally(#key) subtotal.by(#key, #amount) count.numbers(int(#n))
        last() -> @found = get("by", "7919")
    ]"#;
    let variables = |source: &str, planned, threads| {
        let options = RunOptions { threads: NonZeroUsize::new(threads), shard_size: 1 << 16, ..RunOptions::default() };
        let data = Data::Bytes { name: "data.csv".into(), bytes: data.clone().into_bytes() };
        let verdicts = shardpath::run(&compile(source, planned), Some(data), &options, &[]).unwrap();
        verdicts[0].variables.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>()
    };
    let wanted = variables(source, false, 1);
    assert_eq!(wanted.len(), 4);
    assert!(variables(source, true, 1) == wanted);
    assert!(variables(&source.replace("last() ->", "no() ->"), true, 2)[..] == wanted[..3]);
}

#[test]
fn an_average_keeps_its_table_only_if_the_rules_read_it() {
    let data = "a\n1\n\n2\n";
    assert_eq!(
        run("$[1*][ @mean = average(#a) @middle = median(#a) no() ]", data).summary(),
        "@mean = 1.5\n@middle = 1.5"
    );
    let read = run("$[1*][ average.all(#a) @n = size(@all) no() ]", data).summary();
    assert_eq!(read, "@all = {'1': '1', '3': '2'}\n@n = 2");
    assert!(
        compile("$[1*][ average(#a) ]", true).units()[0]
            .program
            .steady
            .kernels
            .iter()
            .any(|kernel| kernel.name == "mean_so_far")
    );
}
