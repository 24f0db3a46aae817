//! Many data files in one run.

use serde_json::json;

use super::{Folder, STOCK, in_every_way, members};

const RULES: (&str, &str) = ("r", r#"$[1*][ int(#qty) not.nocontrib(#item) -> error.item("No item") ]"#);
const SCHEMA: (&str, &str) = ("r.csvs", "version 1.2\nitem: notEmpty\nqty: positiveInteger");
const RULESET: (&str, &str) = (
    "r.json",
    r#"{"rules": [{"applicability": {"Fields": {"field_names": ["qty"]}}, "transformer": {"Number": {}}}]}"#,
);

fn night() -> Folder {
    let folder = Folder::with(&[
        RULES,
        SCHEMA,
        RULESET,
        ("in/a.csv", STOCK.1),
        ("in/b.csv", "item,qty\nnut,x\n,2\ncam,y\nrod,z\n"),
        ("in/late/d.csv", "item,qty\npin,1\nhub,w\nbar,v\n"),
        ("in/.hidden.csv", ""),
        ("in/.cache/e.csv", ""),
    ]);
    folder.write("in/c.csv", b"item,qty\n\xe9,1\n");
    folder
}

#[test]
fn the_summary_tells_which_files_failed_and_why() {
    let expected = r#"in/a.csv: valid (3 lines scanned, 3 matched, 0 errors)
in/b.csv:2: error [int[0]] qty: "x" is not a whole number
in/b.csv:3: error [item] No item (item is empty)
in/b.csv:4: error [int[0]] qty: "y" is not a whole number
in/b.csv: INVALID (4 lines scanned, 0 matched, 4 errors)
  3 errors  qty: not a whole number [int[0]], from line 2 on
  1 error   item: No item, on line 3
error: in/c.csv: REASON
in/late/d.csv:3: error [int[0]] qty: "w" is not a whole number
in/late/d.csv: INVALID (3 lines scanned, 1 matched, 2 errors)
  2 errors  qty: not a whole number [int[0]], from line 3 on

4 files: 1 valid, 2 invalid, 1 unreadable
  in/b.csv: invalid, 4 errors
  in/c.csv: unreadable, REASON
  in/late/d.csv: invalid, 2 errors
By rule:
  5 errors  qty: not a whole number [int[0]], in 2 files
  1 error   item: No item, in 1 file
Shown: 4 of 6 errors. All of them are in report.json.
"#;
    let folder = night();
    let told = folder.run("validate r in --show-errors 2 --report report.json").exits(2).err;
    assert_eq!(told.replace(folder.json("report.json")["results"][2]["refused"].as_str().unwrap(), "REASON"), expected);
    assert_eq!(folder.run("validate r in/a.csv in/b.csv --quiet").exits(1).err, "");
    assert_eq!(folder.run("validate r in -q").exits(2).err.lines().count(), 1);
}

#[test]
fn folders_and_patterns_give_their_files_in_order() {
    let folder = night();
    folder.write("odd/[a].csv", STOCK.1);
    folder.write("odd/r", RULES.1);
    for (data, files) in [
        ("in/late in/a.csv", "in/late/d.csv in/a.csv"),
        ("in/", "in/a.csv in/b.csv in/c.csv in/late/d.csv"),
        ("in/*.csv", "in/a.csv in/b.csv in/c.csv"),
        ("**/[ad].csv", "in/a.csv in/late/d.csv"),
        ("i?/l*", "in/late/d.csv"),
        ("in/.*.csv", "in/.hidden.csv"),
        ("odd/[a].csv", "odd/[a].csv"),
        ("odd", "odd/[a].csv"),
    ] {
        let report = folder.run(&format!("validate odd/r {data} --report -")).json();
        let files: Vec<_> = files.split(' ').map(|file| [file]).collect();
        assert_eq!(members(&report["results"], &["file"]), json!(files), "{data}");
    }
}

#[test]
fn finding_nothing_is_no_success() {
    let folder = night();
    std::fs::create_dir(folder.path("empty")).unwrap();
    let ended = folder.run("validate r empty in/*.tsv in/[.csv in/a.csv").exits(2);
    ended.tells(&[
        "empty: this folder has no files",
        "*.tsv: no file matches",
        "as a pattern it is wrong",
        "a.csv: valid",
    ]);
    assert_eq!(folder.run("validate r empty --report -").exits(2).json()["valid"], false);
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_a_broken_one_is_refused() {
    let folder = Folder::with(&[RULES, STOCK, ("in/a.csv", STOCK.1)]);
    for (link, target) in [("in/b.csv", "../stock.csv"), ("in/c.csv", "gone"), ("in/loop", ".")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    folder.run("validate r in").exits(2).tells(&["3 files: 2 valid, 1 unreadable", "in/c.csv: cannot open it"]);
    folder.run("validate r in/[ab].csv").exits(0);
}

#[test]
fn small_and_large_files_give_what_each_gives_alone() {
    let folder = Folder::with(&[RULES, SCHEMA, RULESET]);
    let names: Vec<String> = (0..12).map(|number| format!("in/{number:02}.csv")).collect();
    for (number, name) in names.iter().enumerate() {
        let header = if number % 5 == 4 { "qty,item\n" } else { "item,qty\n" };
        folder.write(name, header.to_owned() + &format!("nut,{number}\ncam,x\n").repeat([1, 2, 40][number % 3]));
    }
    for (rules, _) in [RULES, SCHEMA, RULESET] {
        let together = in_every_way(&folder, &format!("collect {rules} in -o out --report -"), &["out/02.csv"]).json();
        for (place, name) in names.iter().enumerate().step_by(2) {
            let alone = folder.run(&format!("collect {rules} {name} -o alone.csv --report -")).json();
            assert_eq!(together["results"][place], alone["results"][0]);
            assert_eq!(folder.read(&name.replace("in/", "out/")), folder.read("alone.csv"));
        }
    }
}

#[test]
fn a_small_file_with_large_results_waits_for_its_turn() {
    let rules = format!(r#"$[1*][ print("{}") ]"#, "x".repeat(9999));
    let folder = Folder::with(&[("r", &rules), ("a.csv", &"1\n".repeat(1001)), ("b.csv", "1\n1\n")]);
    assert_eq!(folder.run("validate r b.csv a.csv b.csv").exits(0).out.len(), 1002 * 10_000);
}

#[test]
fn collected_lines_go_to_a_folder_under_the_names_of_their_files() {
    let folder = night();
    folder.write("in/e.jsonl", "{\"item\": \"x\", \"qty\": 1}\n{\"item\": \"y\", \"qty\": 2}\n");
    folder.run("collect r in -o out --unmatched rest --header").exits(2);
    assert_eq!(folder.list("out"), ["a.csv", "b.csv", "e.jsonl.csv", "late"]);
    assert_eq!([folder.read("out/a.csv"), folder.read("out/b.csv")], [STOCK.1, "item,qty\n"]);
    assert_eq!(folder.read("rest/late/d.csv"), "item,qty\nhub,w\nbar,v\n");

    folder.write("two", "~ id: all ~ $[*][ yes() ]\n---- CSVPATH ----\n~ id: top ~ $[0][ yes() ]");
    folder.run("collect two in/a.csv in/b.csv -o each").exits(0);
    assert_eq!([folder.read("each/all/a.csv"), folder.read("each/top/b.csv")], [STOCK.1, "item,qty\n"]);
}

#[test]
fn names_that_collide_are_refused_before_anything_is_written() {
    let folder = Folder::with(&[RULES, ("mon/a.csv", STOCK.1), ("tue/a.csv", STOCK.1), ("tue/b.csv", STOCK.1)]);
    for (arguments, reason) in [
        ("mon tue -o out", "both mon/a.csv and tue/a.csv would go to out/a.csv"),
        ("tue -o tue", "the same file as the input tue/a.csv"),
        ("tue -o out --rejects out", "the same file as the output"),
        ("tue -o out --report out/b.csv", "the same file as the output"),
        ("tue", "give -o FOLDER"),
    ] {
        folder.run(&format!("collect r {arguments}")).exits(2).tells(&[reason]);
        assert_eq!(folder.list("."), ["mon", "r", "tue"]);
    }
    folder.run("collect r */a.csv -o out").exits(0);
    assert_eq!(folder.list("out"), ["mon", "tue"]);
}

#[test]
fn what_comes_before_a_fault_does_not_depend_on_the_shards() {
    let folder = Folder::with(&[RULES, STOCK]);
    folder.write("bad.csv", [b"item,qty\n", "nut,x\n".repeat(30).as_bytes(), b"\xff,1\n"].concat());
    let report = in_every_way(&folder, "validate r bad.csv stock.csv --report -", &[]).exits(2).json();
    assert_eq!(report["results"][0]["errors"].as_array().unwrap().len(), 30);
}
