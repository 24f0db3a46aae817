//! Generated csvpaths give one answer in every way of running them.
//!
//! `PROGRAMS=5000 SEED=7` tries more of them, and others. Each has its own seed, counted up from `SEED`.

pub mod generator;
mod sizes;
mod typed;

use std::{env, panic};

use shardpath::OutputFormat;

use self::generator::Generator;
use crate::harness::Job;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |number| number.parse().expect("the setting is a number"))
}

/// Whether the rules compile and run, or None if two ways differ or one panics.
fn runs(rules: &str, data: &str, format: Option<OutputFormat>) -> Option<bool> {
    let mut job = Job { format, ..Job::new(rules, data.as_bytes()) };
    job.options.allow_missing_headers = true;
    panic::catch_unwind(panic::AssertUnwindSafe(|| job.run().is_ok())).ok()
}

/// Drops ever shorter stretches of lines, as long as the fault stays.
fn shrink(text: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    for length in [512, 64, 8, 1] {
        for start in (1..lines.len()).step_by(length).rev() {
            let fewer = [&lines[..start], lines.get(start + length..).unwrap_or_default()].concat();
            if lines.len() / length < 40 && fails(&fewer.concat()) {
                lines = fewer;
            }
        }
    }
    lines.concat()
}

#[test]
fn all_ways_agree_on_generated_programs() {
    compare_ways(setting("PROGRAMS", 200), |_| None);
}

#[test]
fn all_ways_agree_on_the_tables_of_generated_programs() {
    compare_ways(setting("PROGRAMS", 100), |seed| {
        Some([OutputFormat::Jsonl, OutputFormat::Parquet][seed as usize % 2])
    });
}

fn compare_ways(count: u64, format_for: impl Fn(u64) -> Option<OutputFormat>) {
    let first = setting("SEED", 0);
    let (mut ran, mut faults) = (0, Vec::new());
    for seed in first..first + count {
        let mut generator = Generator::new(seed);
        // A batch has 1,024 lines, and a word of a mask 64.
        let lines = match seed % 50 {
            0 => 1100,
            1..=4 => 70,
            other => other as usize % 12,
        };
        let (rules, data) = (generator.csvpath(), generator.data(lines));
        let runs = |rules: &str, data: &str| runs(rules, data, format_for(seed));
        if let Some(compiled) = runs(&rules, &data) {
            ran += u64::from(compiled);
        } else {
            let rules = shrink(&rules, |rules| runs(rules, &data).is_none());
            let data = shrink(&data, |data| runs(&rules, data).is_none());
            faults.push(format!("SEED={seed} PROGRAMS=1\n{rules}\n{data:.1000}"));
        }
    }
    assert!(faults.is_empty(), "{} programs show a fault:\n{}", faults.len(), faults.join("\n"));
    assert!(ran >= count * 4 / 5, "only {ran} of {count} programs compile");
}
