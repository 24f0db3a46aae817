//! The files that rules make, and the secrets that they hold.

use super::{Folder, STOCK};

const TABLE: &str = "$[1*][ parquet.stock(string(#item), integer(#qty)) ]";

#[test]
fn a_table_and_a_page_appear_under_their_names() {
    let pages = r#"$[1*][ jinja("t.j2", concat("pages/", #item, ".txt")) jinja("t.j2", "last.txt") ]"#;
    let folder = Folder::with(&[
        STOCK,
        ("table", TABLE),
        ("pages.csvpath", pages),
        ("all", "$[*][ yes() ]"),
        ("t.j2", "{{ local.headers.qty }}"),
    ]);
    assert_eq!(folder.run("validate table stock.csv").status, 0);
    assert_eq!(folder.run("collect all parquet/stock.parquet").out, STOCK.1);
    assert_eq!(folder.run("validate pages.csvpath stock.csv").status, 0);
    assert_eq!(["pages/nut.txt", "pages/cam.txt", "last.txt"].map(|name| folder.read(name)), ["4", "12", "7"]);
}

#[test]
fn a_run_without_a_verdict_leaves_nothing() {
    let rules = r#"$[1*][ parquet.stock(string(#item), integer(#qty)) jinja("t.j2", "out.txt") ]"#;
    let folder = Folder::with(&[("rules", rules), ("t.j2", "x")]);
    folder.write("bad.csv", [b"item,qty\n", "nut,4\n".repeat(1000).as_bytes(), b"\xff,1\n"].concat());
    assert_eq!(folder.run("validate rules bad.csv --encoding utf-8 --shard-size 1K").status, 2);
    assert!(folder.run("validate rules bad.csv bad.csv").err.contains("one data file at a time"));
    assert_eq!(folder.list(""), ["bad.csv", "rules", "t.j2"]);
}

#[test]
fn no_input_and_no_other_output_is_written_over() {
    for (call, arguments) in [
        (r#"jinja("t.j2", "stock.csv")"#, ""),
        (r#"jinja(concat("t", ".j2"), "./t.j2")"#, ""),
        (r#"jinja("t.j2", "out.json")"#, " --report out.json"),
        (r#"jinja("t.j2", "out.txt")"#, " --report t.j2"),
        (r#"sql_in(#item, "t", "c", "sqlite:///t.j2")"#, " --report t.j2"),
    ] {
        let folder = Folder::with(&[STOCK, ("rules", &format!("$[1*][ {call} ]")), ("t.j2", "{{ 1 }}")]);
        let ended = folder.run(&format!("validate rules stock.csv{arguments}"));
        assert!(ended.status == 2 && ended.err.contains("is the same file as"), "{call}: {ended:?}");
        assert_eq!([folder.read("stock.csv"), folder.read("t.j2")], [STOCK.1, "{{ 1 }}"]);
        assert_eq!(folder.list("").len(), 3);
    }
}

#[test]
fn no_snippet_or_listing_shows_a_password() {
    let rules =
        |call: &str, scheme: &str| format!(r#"$[1*][ {call}(#a, "t", "c", "{scheme}://k:hunter2@db.invalid/x") ]"#);
    let [good, refused, misspelt] =
        [rules("sql_in", "postgres"), rules("sql_in", "mysql"), rules("sql_inn", "postgres")];
    let folder = Folder::with(&[STOCK, ("good", &good), ("refused", &refused), ("misspelt", &misspelt)]);
    for command in ["explain good", "check refused", "check misspelt", "validate refused stock.csv"] {
        let ended = format!("{:?}", folder.run(command));
        assert!(ended.contains("k:*******@") && !ended.contains("hunter"), "{ended}");
    }
}
