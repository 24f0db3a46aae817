//! `validate` and `collect` with one csvpath.

use serde_json::json;

use super::{Folder, ORDERS, STOCK, members};

#[path = "../../../corpora/orders/shape.rs"]
mod shape;

#[test]
fn the_orders_example_shows_each_error_and_a_verdict() {
    let ended = Folder::with(&ORDERS).run("validate orders.csvpath orders.csv").exits(1);
    let expected = r#"orders.csv:4: error [price] Order 1003 has the bad price 3.4O (price is "3.4O")
orders.csv:6: error [category] Order 1005 has the unknown category Gardn (category is "Gardn")
orders.csv:8: error [sku] Order 1007 has no SKU (sku is empty)
orders.csv:10: error [upc] Order 1009 has no UPC (upc is empty)
orders.csv: INVALID (10 lines scanned, 4 matched, 4 errors)
  1 error  price: Order … has the bad price …, on line 4
  1 error  category: Order … has the unknown category …, on line 6
  1 error  sku: Order … has no SKU, on line 8
  1 error  upc: Order … has no UPC, on line 10
"#;
    assert_eq!((&*ended.out, &*ended.err), ("", expected));
}

#[test]
fn collecting_the_orders_parts_the_faulty_from_the_sound() {
    let folder = Folder::with(&ORDERS);
    let faulty = folder.run("collect orders.csvpath orders.csv --unmatched sound.csv").exits(1).out;
    assert_eq!(faulty.lines().map(|line| &line[..4]).collect::<Vec<_>>(), ["1003", "1005", "1007", "1009"]);
    let ended = folder.run("fast-forward orders.csvpath sound.csv").exits(0);
    assert_eq!(ended.err, "sound.csv: valid (6 lines scanned, 0 matched, 0 errors)\n");
    assert_eq!(folder.list("."), ["orders.csv", "orders.csvpath", "sound.csv"]);
}

#[test]
fn generated_orders_have_every_fault_and_one_report_for_any_threads() {
    let generate = |seed| {
        let mut text = Vec::new();
        shape::write_orders(6000, seed, &mut text).map(|()| text).unwrap()
    };
    assert!(generate(1) == generate(1) && generate(1) != generate(2));
    let folder = Folder::with(&ORDERS);
    folder.write("many.csv", generate(1));
    let [one, three] = ["--threads 1", "--threads 3 --shard-size 8K"]
        .map(|way| folder.run(&format!("validate orders.csvpath many.csv --show-errors 1 --report - {way}")).exits(1));
    assert_eq!((&one.out, &one.err), (&three.out, &three.err));
    one.tells(&[
        "error [price]",
        "error [category]",
        "error [sku]",
        "error [upc]",
        "errors. For all of them give --errors FILE",
        "6000 lines scanned",
    ]);
}

#[test]
fn the_report_places_and_classifies_errors() {
    let rules = r#"$[1*][ @n = int(#qty) #item == "rod" -> error.rod("no rods") length(#colour) ]"#;
    let data = "Stock list\nitem,qty\n\"two\nlines\",1\n\nnut,many\nrod,2\n";
    let folder = Folder::with(&[("r", rules), ("d.csv", data)]);
    folder
        .run("validate r d.csv --skip-lines 1 --report report.json")
        .exits(1)
        .tells(&["d.csv:6: error", "d.csv:7: error [rod]"]);
    let report = folder.json("report.json");
    assert_eq!((&report["format"], &report["valid"]), (&json!(1), &json!(false)));
    assert_eq!(
        members(&report["results"][0]["errors"], &["line", "text_line", "scope", "code", "builtin", "header"]),
        json!([
            [0, 2, "file", "missing-header", true, "colour"],
            [3, 6, "line", "type", true, "qty"],
            [4, 7, "line", "rule", false, "item"],
        ])
    );
}

#[test]
fn an_unreadable_file_does_not_stop_the_others() {
    let folder = Folder::with(&[("r", "$[1*][ sum(#qty) ]"), STOCK, ("bad.csv", "qty\nx\n")]);
    folder.write("latin.csv", b"qty\nx\n\xe9\n");
    let ended = folder.run("validate r stock.csv absent.csv latin.csv bad.csv --report report.json").exits(2);
    ended.tells(&[
        "stock.csv: valid",
        "error: absent.csv: there is no such file",
        "error: latin.csv:",
        "bad.csv: INVALID",
    ]);
    let results = &folder.json("report.json")["results"];
    assert_eq!(
        members(results, &["file", "valid", "scan_count"]),
        json!([["stock.csv", true, 3], ["absent.csv", false, 0], ["latin.csv", false, 0], ["bad.csv", false, 1]])
    );
    assert_eq!([0, 1, 2, 3].map(|place| results[place]["refused"].is_string()), [false, true, true, false]);
    assert_eq!(results[3]["errors"].as_array().unwrap().len(), 1);
}

#[test]
fn printouts_give_way_to_lines_on_standard_output() {
    let folder = Folder::with(&[("r", r#"$stock.csv[1*][ gt(#qty, 9) -> print("$.headers.item") ]"#), STOCK]);
    assert_eq!(folder.run("validate r").exits(0).out, "cam\n");
    assert_eq!(folder.run("collect r -o big.csv").exits(0).out, "cam\n");
    assert_eq!(folder.read("big.csv"), "cam,12\n");
    assert_eq!(folder.pipe("collect r -", "item,qty\npin,10\n").exits(0).tells(&["pin\n"]).out, "pin,10\n");
}

#[test]
fn a_raised_error_keeps_the_lines_before_it() {
    let folder =
        Folder::with(&[("r", "~ validation-mode: raise, no-fail ~ $[1*][ int(#a) ]"), ("d.csv", "a\n1\nx\n3\n")]);
    folder.run("collect r d.csv -o out.csv").exits(1).tells(&["ENDED BY AN ERROR"]);
    assert_eq!(folder.read("out.csv"), "1\n");
}
