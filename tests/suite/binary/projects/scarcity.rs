//! Work with few descriptors, and on a full disk.

use std::process::Command;

use super::{ALL, Folder, SEPARATOR, project};
use crate::binary::Ended;

fn run_limited(folder: &Folder, limit: &str, arguments: &str) -> Ended {
    let script = format!("ulimit {limit} && exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_shardpath")]).current_dir(folder.path(""));
    shell.output().unwrap().into()
}

fn group(size: usize, rules: &str) -> Vec<String> {
    (0..size)
        .map(|n| format!("~ id: p{n} unmatched-mode: keep ~ $[1*][ {} ]", rules.replace('N', &n.to_string())))
        .collect()
}

#[test]
fn a_group_may_have_more_csvpaths_than_open_files() {
    let group = group(100, "integer(#qty)");
    let folder = project(&group.iter().map(String::as_str).collect::<Vec<_>>());
    run_limited(&folder, "-n 64", "run g orders -q").exits(1);
    assert_eq!(folder.result("p99/unmatched.csv"), "id,name,qty\r\n4,dee,x\r\n");

    folder.write("group", group.join(SEPARATOR));
    run_limited(&folder, "-n 64", "collect group orders.csv -q -o good --unmatched bad").exits(1);
    assert_eq!([folder.list("good").len(), folder.list("bad").len()], [100; 2]);
    assert_eq!(folder.read("good/p99.csv"), "1,ann,5\n2,bob,0\n3,\"c,y\",7\n");
}

#[test]
fn long_printouts_lines_and_tables_need_no_descriptor_each() {
    let group = group(48, "print(\"$.headers.0\") parquet.tN(string.a(#a), string.b(#b))");
    let folder = project(&group.iter().map(String::as_str).collect::<Vec<_>>());
    let lines: String = (0..9).map(|n| format!("{},b\n", n.to_string().repeat(32 << 10))).collect();
    folder.write("long.csv", format!("a,b\n{lines}"));
    folder.write("group", group.join(SEPARATOR));
    let printed = lines.replace(",b", "");

    let ended = run_limited(&folder, "-n 48", "run g orders --add long.csv --shard-size 64K").exits(0);
    assert!(ended.out == printed.repeat(48));
    assert!(folder.result("p47/printouts.txt") == format!("---- PRINTOUT: default\n{printed}"));
    assert!(folder.result("p47/data.csv") == lines.replace('\n', "\r\n"));
    run_limited(&folder, "-n 48", "collect group long.csv -q -o lines --shard-size 64K").exits(0);
    assert!(folder.read("lines/p47.csv") == lines);
    let names: Vec<String> = folder.snapshot().into_keys().collect();
    assert_eq!(names.iter().filter(|name| name.ends_with(".parquet")).count(), 2 * 48);
    assert!(!names.iter().any(|name| name.ends_with(".tmp")));
}

#[test]
fn pruning_frees_a_disk_that_takes_no_byte() {
    let folder = project(&[ALL]);
    (0..3).for_each(|_| _ = folder.run("run g orders").exits(0));
    let latest = folder.latest("");
    run_limited(&folder, "-f 0", "runs prune --keep 1 --yes").exits(0).tells(&["runs rebuild", "deleted: 2 complete"]);
    assert_eq!((folder.list("archive/g").len(), folder.latest("")), (1, latest));
    assert_eq!(folder.listed("g", &["group"]).as_array().unwrap().len(), 1);
}
