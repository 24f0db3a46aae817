//! `runs list` and `runs prune`.

use serde_json::json;

use super::{ALL, Folder, members, project};

/// A project with two old runs and one of now.
fn with_history() -> Folder {
    let folder = project(&[ALL]);
    ["old/2020-01-01_00-00-00", "2021-01-01_00-00-00"].iter().for_each(|run| folder.plant_run(run, "complete"));
    folder.run("run g orders").exits(0);
    folder
}

#[test]
fn runs_are_listed_by_group_or_reference() {
    let folder = with_history();
    folder.load("h", &["$[*][ fail() ]"]);
    folder.run("run h orders").exits(1);
    assert_eq!(folder.listed("h", &["group", "valid", "file"]), json!([["h", false, "orders"]]));
    assert_eq!(folder.listed("$g.results.2021-:after", &["group"]), json!([["g"], ["g"]]));
    assert_eq!(folder.run("runs list").exits(0).out.lines().count(), 5);
}

#[test]
fn pruning_shows_what_would_go_and_needs_yes() {
    let folder = with_history();
    let doomed = |limits: &str| folder.run(&format!("runs prune {limits}")).exits(0).out.matches("$g.results.").count();
    let limits =
        ["--older-than 90d", "--keep 2", "--keep 2 --older-than 1h", "--keep 0 --older-than 9999w", "h --keep 0"];
    assert_eq!(limits.map(doomed), [2, 1, 1, 0, 0]);
    folder.run("runs prune --yes").exits(2).tells(&["--older-than"]);
    assert_eq!(folder.list("archive/g").len(), 3);

    folder.run("runs prune --older-than 90d --yes").exits(0).tells(&["runs deleted: 2 complete"]);
    assert_eq!(folder.list("archive/g").len(), 1);
    assert_eq!(members(&folder.json("archive/manifest.json"), &["identity"]), json!([["all"]]));
}
