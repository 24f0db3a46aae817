//! What a run tells people: warnings before it starts, rules by their words, and why a line was rejected.

use super::{Folder, STOCK, in_every_way};

#[test]
fn every_run_starts_with_the_warnings_unless_it_is_quiet() {
    let rules = r#"$[1*][ #item == "nut" -> replace(#item, "bolt") ]"#;
    let folder = Folder::with(&[STOCK, ("r.csvpath", rules), ("stock.jsonl", "{\"item\": 1}\n{\"item\": 2}\n")]);
    folder.run("paths add g r.csvpath").exits(0);
    for command in ["validate r.csvpath", "collect r.csvpath", "run g stock --add"] {
        let told = folder.run(&format!("{command} stock.csv")).exits(0).err;
        assert!(told.starts_with("warning[dropping-edit]") && !told.contains("first record"), "{told}");
        folder.run(&format!("{command} stock.jsonl")).exits(0).tells(&["nocontrib", "first record"]);
        assert_eq!(folder.run(&format!("{command} stock.csv --quiet")).exits(0).err, "");
    }
    folder.pipe("validate r.csvpath - --input-format jsonl", "{}\n{}\n").tells(&["first record"]);
    folder.run("check r.csvpath stock.jsonl").exits(0).tells(&["first record", "2 warnings"]);
}

#[test]
fn a_rule_is_shown_by_its_column_and_its_words() {
    let rules =
        r#"$[1*][ line(string(#item, 3), integer(#qty, 10, 5)) #item == "rod" -> error("no $.headers.item, please") ]"#;
    let folder = Folder::with(&[("r.csvpath", rules), ("d.csv", "item,qty\nnut,4\ncam,12\nrod,1\nbolt,x\n")]);
    let arguments = "validate r.csvpath d.csv --junit j.xml --html p.html";
    let told = in_every_way(&folder, arguments, &["j.xml", "p.html"]).exits(1).err;
    let summary = "  2 errors  qty: below the minimum [line[0].integer[1]], from line 2 on
  1 error   qty: above the maximum [line[0].integer[1]], on line 3
  1 error   item: no …, please [error[1]], on line 4
  1 error   qty: not a whole number [line[0].integer[1]], on line 5
  1 error   item: too long [line[0].string[0]], on line 5
";
    assert!(told.ends_with(summary), "{told}");
    for report in ["j.xml", "p.html"].map(|name| folder.read(name)) {
        assert!(report.contains("qty: below the minimum") && report.contains("qty: above the maximum"), "{report}");
    }
}

#[test]
fn each_cell_of_a_repeated_name_is_listed_with_its_own_value() {
    let folder =
        Folder::with(&[("r.csvpath", "$[1*][ line(wildcard(2), integer(#n)) ]"), ("d.csv", "id,n,n\n1,2,x\n")]);
    folder.run("validate r.csvpath d.csv --errors -").exits(1).prints(&[",n,x,"]);
}

#[test]
fn a_line_that_every_csvpath_skips_is_rejected() {
    let one = r#"$[1*][ take(#item == "nut") skip() ]"#;
    let two = format!("{one}\n---- CSVPATH ----\n$[1*][ skip(#item == \"rod\") ]");
    let folder = Folder::with(&[STOCK, ("one.csvpath", one), ("two.csvpath", &two)]);
    for (rules, accepted) in [("one", "item,qty\nnut,4\n"), ("two", "item,qty\nnut,4\ncam,12\n")] {
        let arguments = format!("validate {rules}.csvpath stock.csv --accepted good.csv --rejects bad.csv");
        in_every_way(&folder, &arguments, &["good.csv", "bad.csv"]).exits(0);
        assert_eq!(folder.read("good.csv"), accepted);
        assert!(folder.read("bad.csv").ends_with("rod,7,4,not checked: the rules end this line with skip()\n"));
    }
}
