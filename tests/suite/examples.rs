//! Every function's example gives what it says.

use std::collections::HashSet;

use shardpath_compiler::csvpath::registry::{self, Example};

use crate::harness::run_among;

#[test]
fn each_example_holds() {
    let mut wrong = Vec::new();
    for entry in registry::entries() {
        let Example(rules, _, gives) = entry.example;
        let name = entry.names[0];
        assert!([".", "("].iter().any(|after| rules.contains(&format!("{name}{after}"))), "{name} has no example");
        let seen = run_among(rules, &entry.example.files()).map(|seen| seen.summary());
        if seen.as_deref() != Ok(gives) {
            wrong.push(format!("{name}: {rules}\n  wanted {gives:?}\n  got    {seen:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_name_is_declared_twice() {
    let mut seen = HashSet::new();
    let repeats: Vec<_> =
        registry::entries().flat_map(|entry| entry.names).filter(|name| !seen.insert(*name)).collect();
    assert_eq!(repeats, [] as [&&str; 0]);
}
