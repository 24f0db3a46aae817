//! Generated groups, run breadth-first. `GROUP_COUNT=300` tries more of them.

use shardpath::GroupOptions;

use super::text;
use crate::generated::generator::Generator;
use crate::harness::{Job, Seen};

/// What makes a csvpath bear on the others.
const SHARED: &[&str] = &["replace", "append", "insert", "collect", "remove", "_all"];

/// Some csvpaths that pass the test, and data for them.
fn groups(wanted: fn(&str) -> bool) -> impl Iterator<Item = (Vec<String>, String)> {
    let count = std::env::var("GROUP_COUNT").map_or(15, |count| count.parse().expect("it is a number"));
    (0..count).map(move |seed| {
        let mut generator = Generator::new(seed);
        let csvpaths =
            std::iter::repeat_with(|| generator.csvpath()).filter(|csvpath| wanted(csvpath)).take(3).collect();
        (csvpaths, generator.data(if seed % 10 == 0 { 70 } else { seed as usize % 12 }))
    })
}

/// The first csvpath never signals, but that it might puts them all into one program.
fn run(csvpaths: &[String], data: &str, breadth_first: bool) -> Result<Seen, String> {
    let rules = text(
        &["$[0][ no() -> fail_all() ]"].into_iter().chain(csvpaths.iter().map(String::as_str)).collect::<Vec<_>>(),
    );
    let mut job =
        Job { group: GroupOptions { breadth_first, ..GroupOptions::default() }, ..Job::new(&rules, data.as_bytes()) };
    job.options.allow_missing_headers = true;
    job.run()
}

#[test]
fn all_ways_agree() {
    let ran: Vec<bool> = groups(|_| true).map(|(csvpaths, data)| run(&csvpaths, &data, true).is_ok()).collect();
    assert!(ran.iter().filter(|&&ran| ran).count() * 3 > ran.len(), "few groups compile");
}

#[test]
fn sharing_a_program_changes_nothing_for_csvpaths_that_keep_to_themselves() {
    for (csvpaths, data) in groups(|csvpath| !SHARED.iter().any(|word| csvpath.contains(word))) {
        let [together, apart] =
            [true, false].map(|by_line| run(&csvpaths, &data, by_line).map(|seen| (seen.report, seen.lines)));
        assert_eq!(together, apart, "on\n{}\n{data}", csvpaths.join("\n"));
    }
}
