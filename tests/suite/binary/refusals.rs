//! Runs that give no verdict: status 2, a message with the cause, and earlier outputs as they were.

use super::{Folder, STOCK};

#[track_caller]
fn assert_refused(arguments: &str, causes: &[&str]) {
    let earlier = [("out.csv", "earlier lines"), ("report.json", "earlier report"), STOCK];
    let folder = Folder::with(&earlier);
    folder.write("good", "$[*][ yes() ]");
    folder.write("bad", "$[*][\n  lenght(#item) ]");
    folder.write("late.csv", [b"a,b\n".repeat(5000), b"\xff\n".to_vec()].concat());
    let before = folder.list(".");
    assert_eq!(folder.run(arguments).exits(2).tells(causes).out, "");
    assert_eq!(folder.list("."), before);
    earlier.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
}

#[test]
fn rules_that_do_not_compile() {
    assert_refused(
        "collect bad stock.csv -o out.csv --report report.json",
        &["bad:2:3", "^^^^^^", "did you mean `length`?"],
    );
    assert_refused("validate absent stock.csv --report report.json", &["absent: No such file"]);
    assert_refused("explain bad", &["bad:2:3"]);
    assert_refused("bench good bad stock.csv", &["bad:2:3"]);
}

#[test]
fn data_that_cannot_be_read() {
    assert_refused("collect good absent.csv -o out.csv --report report.json", &["absent.csv: there is no such file"]);
    assert_refused("collect good . -o out.csv", &["directory"]);
    assert_refused("collect good -o out.csv", &["no data is given"]);
    assert_refused(
        "collect good late.csv -o out.csv --report report.json --shard-size 1K",
        &["line 5001", "--encoding"],
    );
    for command in ["check", "explain", "bench"] {
        assert_refused(&format!("{command} good absent.csv"), &["absent.csv: there is no such file"]);
    }
}

#[test]
fn outputs_that_cannot_be_written() {
    assert_refused("collect good stock.csv -o absent/out.csv --report report.json", &["cannot write absent/out.csv"]);
    assert_refused(
        "collect good stock.csv -o out.csv --report absent/report.json",
        &["cannot write absent/report.json"],
    );
    assert_refused("collect good stock.csv -o stock.csv", &["same file as the input stock.csv"]);
    assert_refused("collect good stock.csv -o out.csv --report out.csv", &["same file as the output"]);
    assert_refused("collect good stock.csv --report -", &["only one output"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk() {
    assert_refused("collect good stock.csv -o out.csv --report /dev/full", &["cannot write /dev/full: No space left"]);
}

#[test]
fn a_cluster_needs_the_python_package() {
    assert_refused("validate good stock.csv --scheduler tcp://127.0.0.1:8786", &["pip install 'shardpath[dask]'"]);
}
