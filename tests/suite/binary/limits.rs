//! Each limit gives a refusal that names its option, and the option raises it.

use super::inputs::workbook;
use super::{Folder, STOCK};

const ALL: (&str, &str) = ("all", "$[*][ yes() ]");

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

#[test]
fn record_size() {
    let folder = Folder::with(&[ALL, ("data.json", &format!("{:?}", "x".repeat(2000)))]);
    folder.write("data.csv", format!("a,b\n1,\"{}", "open\n".repeat(400)));
    folder.run("validate all data.csv --max-record-size 1K").exits(2).tells(&["line 2", "quote", "--max-record-size"]);
    folder.run("validate all data.csv --max-record-size 2K").exits(1).tells(&["never closed"]);
    folder.run("validate all data.json --max-record-size 1K").exits(2).tells(&["--max-record-size"]);
    folder.run("validate all data.json --max-record-size 2K").exits(0);
    folder.run("validate all data.csv --max-record-size 3G").exits(2).tells(&["--max-record-size"]);
}

#[test]
fn columns() {
    let folder = Folder::with(&[ALL]);
    let late = "a,b,c\n\"1,2,3,4\",5\n\n1,2,3,4\n";
    for shard_size in [1, 7, 4096] {
        let run = |most| folder.pipe(&format!("collect all - --shard-size {shard_size} --max-columns {most}"), late);
        run(2).exits(2).tells(&["the first record has more than 2 cells", "--max-columns"]);
        run(3).exits(2).tells(&["line 4 has more than 3 cells", "--max-columns"]);
        run(4).exits(0);
    }
    let commas = ",".repeat(2 << 20);
    folder.pipe("validate all -", &commas).exits(2).tells(&["first record has more than 100000 cells"]);
    folder
        .pipe("validate all -", &format!("a\n1\n{commas}\n2\n"))
        .exits(2)
        .tells(&["line 3 has more than 100000 cells"]);
    folder.pipe("validate all - --input-format xml --max-columns 2", "<a>1,2,3</a>").exits(0);
}

#[test]
fn nesting_in_rules() {
    let folder = Folder::with(&[STOCK]);
    let rules = |depth| {
        [
            ("calls", format!("$[*][ {} ]", nested("not(", "#item", ")", depth))),
            ("values", format!("$[*][ @a = {} ]", nested("upper(", "#item", ")", depth))),
            ("groups.csvs", format!("version 1.2\nitem: {}\nqty:", nested("(", "notEmpty", ")", depth))),
            ("tests.csvs", format!("version 1.2\nitem: {}\nqty:", nested("if(notEmpty, ", "notEmpty", ")", depth))),
        ]
    };
    for ((name, deepest), (_, absurd)) in rules(498).into_iter().zip(rules(50_000)) {
        folder.write(name, deepest);
        folder.run(&format!("validate {name} stock.csv")).exits(2).tells(&["--max-nesting"]);
        folder.run(&format!("validate {name} stock.csv --max-nesting 500")).exits(0);
        folder.write(name, absurd);
        folder.run(&format!("validate {name} stock.csv --max-nesting 500")).exits(2).tells(&["--max-nesting"]);
    }
    folder.write("rules.json", nested("[", "", "]", 50_000));
    folder.run("validate rules.json stock.csv").exits(2).tells(&["nest"]);
    folder.run("validate calls stock.csv --max-nesting 501").exits(2).tells(&["--max-nesting", "500"]);
}

#[test]
fn nesting_in_json_and_xml() {
    let folder = Folder::with(&[
        ("lines", r#"$[*][ @last = #a print("$.headers.a") @deep = jsonpath(#a, "$..b") ]"#),
        ("whole", r#"$[*][ @deep = jsonpath("$..b") jsonschema("schema.json") ]"#),
        ("schema.json", r##"{"additionalProperties": {"$ref": "#"}}"##),
        ("tree", r#"$[*][ @deep = xpath("//b") xsd("schema.xsd") ]"#),
        (
            "schema.xsd",
            r#"<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="a" type="anyType"/></schema>"#,
        ),
    ]);
    for (depth, options, passes) in
        [(499, "", false), (499, " --max-nesting 500", true), (50_000, " --max-nesting 500", false)]
    {
        let json = nested(r#"{"a":"#, r#"{"b":7}"#, "}", depth);
        folder.write("data.jsonl", format!("{json}\n").repeat(8));
        folder.write("data.json", json);
        folder.write("data.xml", nested("<a>", "<b>7</b>", "</a>", depth));
        for (arguments, refused) in [("lines data.jsonl", 1), ("whole data.json", 2), ("tree data.xml", 1)] {
            let ended =
                folder.run(&format!("collect {arguments} --threads 4 --shard-size 1K --report out.json{options}"));
            if passes {
                ended.exits(0);
                assert!(folder.read("out.json").replace(' ', "").contains(r#""deep":"#));
            } else {
                ended.exits(refused).tells(&["--max-nesting"]);
            }
        }
    }
}

#[test]
fn regular_expressions() {
    let folder = Folder::with(&[
        STOCK,
        ("large", "$[*][ regex(#item, /[a-z]{300}/) ]"),
        ("absurd", "$[*][ regex(#item, /((a{1000}){1000}){1000}/) ]"),
        ("large.csvs", "version 1.2\nitem: regex(\"[a-z]{1,300}\")\nqty:"),
        ("large.json", r#"{"rules": [{"applicability": "Global", "transformer": {"None": {"regex": "[a-z]{300}"}}}]}"#),
        ("slow", r"$[*][ regex(#0, /(a|aa)+\1b/) ]"),
        ("slow.csvs", "version 1.2\n@noHeader\nword: regex(\"(a|aa)+\\1b|a+\")"),
    ]);
    for rules in ["large", "large.csvs", "large.json"] {
        folder.run(&format!("validate {rules} stock.csv --max-regex-size 1K")).exits(2).tells(&["--max-regex-size"]);
        folder.run(&format!("validate {rules} stock.csv")).exits(0);
    }
    folder.run("validate absurd stock.csv").exits(2).tells(&["--max-regex-size"]);
    for rules in ["slow", "slow.csvs"] {
        let run = |steps| folder.pipe(&format!("validate {rules} - --max-backtracking {steps}"), &"a".repeat(14));
        run(100).exits(1).tells(&["--max-backtracking"]);
        run(100_000).exits(0);
    }
}

#[test]
fn what_a_workbook_unpacks_to() {
    let folder = Folder::with(&[ALL]);
    folder.write("book.xlsx", workbook(&[("Stock", &"nut\n".repeat(200))]));
    folder.run("validate all book.xlsx --max-unpacked-size 4K").exits(2).tells(&["--max-unpacked-size"]);
    folder.run("validate all book.xlsx --max-unpacked-size 16K").exits(0);
}

#[test]
fn absurd_numbers_of_threads_and_sizes_of_shards_change_nothing() {
    let lines = format!("{}\n", "x".repeat(999)).repeat(40);
    let folder = Folder::with(&[ALL, ("data.csv", &lines)]);
    // Compressed data is a stream, whose number of shards is not known.
    folder.run("collect all data.csv -o data.csv.gz").exits(0);
    for data in ["data.csv", "data.csv.gz"] {
        for option in ["--threads", "--shard-size"] {
            assert!(folder.run(&format!("collect all {data} {option} {}", usize::MAX)).exits(0).out == lines);
        }
    }
    for option in ["--threads", "--shard-size", "--max-columns"] {
        folder.run(&format!("collect all data.csv {option} 0")).exits(2).tells(&[option]);
    }
}
