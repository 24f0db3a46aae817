//! `bench`. No test here depends on how long anything takes.

use serde_json::{Value, json};

use super::{Folder, members};

const LINES: usize = 500;

fn folder() -> Folder {
    let data = "item,qty\n".to_owned() + &"nut,4\n".repeat(LINES - 1);
    let stateful = "$[1*][\n  yes()\n  @x = add(@x, #qty)\n]";
    Folder::with(&[("plain", "$[1*][ #item ]"), ("stateful", stateful), ("d.csv", &data)])
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn rules_files_stand_side_by_side() {
    let ended = folder().run("bench plain stateful d.csv --runs 1 --warm-up 0 --collect --with-report").exits(0);
    let row = |label: &str| {
        ended.out.lines().find_map(|line| Some(line.strip_prefix(label)?.split_whitespace().collect::<Vec<_>>()))
    };
    assert_eq!(row("     ").unwrap(), ["plain", "stateful"]);
    assert_eq!(row("lines read").unwrap(), ["500", "500"]);
    ended.prints(&[
        "MB/s",
        "shard latency, p99",
        "peak memory",
        "on 64 cores",
        "reading alone",
        "line 3: @x = add(@x, #qty)",
    ]);
}

#[test]
fn the_figures_agree_with_each_other() {
    let document =
        folder().run("bench stateful d.csv --runs 3 --threads 2 --shard-size 512 --format json").exits(0).json();
    assert_eq!(
        members(&document["results"], &["rules", "threads", "lines", "bytes"]),
        json!([["stateful", 2, LINES, 3003]])
    );
    let result = &document["results"][0];
    let is_near = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-6;
    assert!(is_near(number(&result["lines_per_second"]["median"]), LINES as f64 / number(&result["seconds"][1])));
    assert!(is_near(number(&result["mb_per_second"]["min"]), 0.003003 / number(&result["seconds"][2])));
    let latencies = ["p50", "p90", "p99", "p100"].map(|percentile| number(&result["shard_seconds"][percentile]));
    assert!(latencies[0] > 0.0 && latencies.is_sorted());
    assert_eq!(result["peak_memory_bytes"].as_u64() > Some(1 << 20), cfg!(target_os = "linux"));

    let serial: f64 = ["place", "state", "merge"].iter().map(|stage| number(&result["serial_share"][stage])).sum();
    assert!(0.0 < serial && serial < 1.0 && is_near(number(&result["speed_up"]["16"]), 16.0 / (1.0 + 15.0 * serial)));
    let costs = &result["costs"];
    assert_eq!(members(&costs["rules"], &["line", "rule"]), json!([[3, "@x = add(@x, #qty)"], [2, "yes()"]]));
    let parts = [&costs["reading"], &costs["rules"][0]["cost"], &costs["rules"][1]["cost"], &costs["other"]];
    assert!(is_near(parts.iter().map(|part| number(&part["share"])).sum(), 1.0));
}

#[test]
fn a_baseline_fails_only_a_regression() {
    let folder = folder();
    let mut baseline = folder.run("bench plain d.csv --runs 1 --format json").exits(0).json();
    for (speed, tolerance, status, word) in
        [(1e-9, 0, 0, "no regression"), (1e9, 50, 1, "REGRESSION"), (1e9, 100, 0, "no regression")]
    {
        baseline["results"][0]["mb_per_second"]["median"] = json!(speed);
        folder.write("base.json", baseline.to_string());
        folder
            .run(&format!("bench plain d.csv --runs 1 --baseline base.json --tolerance {tolerance}"))
            .exits(status)
            .tells(&[word]);
    }
    folder.run("bench stateful d.csv --baseline base.json").exits(2).tells(&["no result for \"stateful\""]);
    folder.run("bench plain d.csv --baseline d.csv").exits(2).tells(&["d.csv: a baseline must be"]);
}

#[test]
fn a_stream_is_refused_and_an_empty_file_measured() {
    let folder = folder();
    folder.run("bench plain -").exits(2).tells(&["needs a file"]);
    folder.write("empty.csv", "");
    assert!(!folder.run("bench plain empty.csv --runs 1").exits(0).out.contains("NaN"));
}
