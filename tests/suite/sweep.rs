//! No function escapes the sweep in `benches/`.

#[test]
fn every_function_has_a_row() {
    let (index, rows) = (shardpath::reference::index(), include_str!("../../benches/sweep/functions.toml"));
    let names: Vec<&str> = index.lines().filter_map(|line| line.strip_prefix("  ")?.split('(').next()).collect();
    let has_row = |name: &str| rows.lines().any(|row| row.starts_with(&format!("{name} = ")));
    assert!(names.len() > 150);
    assert_eq!(names.into_iter().filter(|name| !has_row(name)).collect::<Vec<_>>(), [""; 0]);
}
