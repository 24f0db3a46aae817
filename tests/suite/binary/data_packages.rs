//! Table Schemas, data packages and JSON Schemas as files, among the files that they name.

use serde_json::{Value, json};

use super::Folder;
use crate::table_schemas::listed;

const STAFF: &str = "
fields:
  - {name: id, type: integer}
  - {name: boss, type: integer}
foreignKeys:
  - {fields: boss, reference: {resource: '', fields: id}}
";

/// The errors of each result.
#[track_caller]
fn errors(folder: &Folder, arguments: &str) -> Vec<Vec<String>> {
    let ended = folder.run(&format!("validate {arguments} --report report.json"));
    assert!(ended.status < 2, "{ended:?}");
    folder.json("report.json")["results"].as_array().unwrap().iter().map(|result| listed(&result["errors"])).collect()
}

#[track_caller]
fn refusal(folder: &Folder, arguments: &str) -> String {
    let ended = folder.run(arguments);
    assert_eq!(ended.status, 2, "{ended:?}");
    ended.err
}

fn package(resources: Value) -> String {
    json!({"name": "shop", "resources": resources}).to_string()
}

#[test]
fn the_content_tells_the_language() {
    let folder = Folder::with(&[
        ("n.csv", "n\nx\n"),
        ("table.yml", "fields: [{name: n, type: integer}]"),
        ("row.json", r#"{"properties": {"n": {"type": "integer"}}}"#),
        ("clean.yaml", "rules: [{applicability: Global, transformer: Number}]"),
        ("rules.txt", r#"{"required": ["m"]}"#),
        ("other.json", r#"{"columns": []}"#),
    ]);
    assert_eq!(errors(&folder, "table.yml n.csv"), [["1 type n"]]);
    assert_eq!(errors(&folder, "row.json n.csv"), [["1 type n"]]);
    assert_eq!(errors(&folder, "clean.yaml n.csv"), [["1 rejected n"]]);
    assert_eq!(errors(&folder, "rules.txt n.csv --language json-schema"), [["0 missing-header m"]]);
    let message = refusal(&folder, "validate other.json n.csv");
    assert!(
        ["csvpath", "CSV Schema", "Table Schema", "JSON Schema", "csv-sanity"]
            .iter()
            .all(|name| message.contains(name))
    );
}

#[test]
fn a_foreign_key_may_refer_to_any_row_of_its_own_file() {
    let folder =
        Folder::with(&[("staff.yaml", STAFF), ("a.csv", "id,boss\n1,03\n2,4\n3,\n"), ("b.csv", "id,boss\n4,4\n5,1\n")]);
    assert_eq!(errors(&folder, "staff.yaml a.csv b.csv"), [["2 foreign-key boss"], ["2 foreign-key boss"]]);
    let piped = folder.pipe("validate staff.yaml -", "id,boss\n1,1\n");
    assert!(piped.status == 2 && piped.err.contains("foreign key"), "{piped:?}");
}

#[test]
fn a_package_checks_each_resource_in_its_dialect_and_the_keys_between_them() {
    let key = json!({"fields": ["shop", "day"], "reference": {"resource": "shops", "fields": ["name", "opened"]}});
    let resources = json!([
        {"name": "sales", "path": "data/sales.csv", "dialect": {"commentChar": "#", "skipInitialSpace": true, "headerRows": [2]},
         "schema": {"fields": [{"name": "shop"}, {"name": "day", "type": "date"}], "foreignKeys": [key]}},
        {"name": "shops", "path": "shops.txt", "encoding": "windows-1252", "schema": "shops.yaml",
         "dialect": {"delimiter": "|", "quoteChar": "'", "header": false, "nullSequence": "NULL"}},
        {"name": "notes", "path": "notes.csv"},
        {"name": "logo", "path": "logo.png"},
    ]);
    let folder = Folder::with(&[
        ("p/datapackage.json", &package(resources)),
        ("p/shops.yaml", "fields: [{name: name}, {name: opened, type: date, format: '%d.%m.%Y'}]"),
        (
            "p/data/sales.csv",
            "Sales\nshop, day\nMalmö|C, 2024-02-01\n# checked\nCork, 2024-02-01\nCork ,2024-03-01\nCork,\n",
        ),
        ("p/notes.csv", "a,b\n1\n"),
    ]);
    folder.write("p/shops.txt", b"'Malm\xf6|C'|1.2.2024\nCork|01.03.2024\nLeeds|NULL\nPorto|x\n");
    let expected: [&[&str]; 3] =
        [&["3 foreign-key shop", "4 foreign-key shop"], &["3 type opened"], &["1 missing-field b"]];
    assert_eq!(errors(&folder, "p/datapackage.json"), expected);
    assert!(refusal(&folder, "validate p/datapackage.json p/notes.csv").contains("names its own files"));
    folder.write("p/shops.yaml", "fields: [{name: name, type: txt}]");
    assert!(refusal(&folder, "validate p/datapackage.json").contains("shops.yaml:1:29"));
}

#[test]
fn a_key_into_a_table_that_is_not_at_hand_is_said_to_be_unchecked() {
    let folder = Folder::with(&[("staff.yaml", &STAFF.replace("''", "people")), ("a.csv", "id,boss\n1,2\n")]);
    let ended = folder.run("validate staff.yaml a.csv");
    assert!(ended.status == 0 && [ended.out, ended.err].concat().contains("\"people\" is not checked"));
}

#[test]
fn a_hash_is_said_to_be_unchecked() {
    let folder =
        Folder::with(&[("datapackage.json", &package(json!([{"path": "a.csv", "hash": "00"}]))), ("a.csv", "a\n1\n")]);
    let ended = folder.run("validate datapackage.json");
    assert!(ended.status == 0 && [ended.out, ended.err].concat().contains("`hash` and `bytes` are not compared"));
}

#[test]
fn the_paths_of_a_package_stay_below_its_folder() {
    let folder =
        Folder::with(&[("outside.csv", "a\n1\n"), ("outside.json", r#"{"fields": []}"#), ("p/in.csv", "a\n1\n")]);
    let outside = folder.0.path().join("outside.csv");
    let mut resources = vec![
        json!({"path": "../outside.csv"}),
        json!({"path": outside}),
        json!({"path": "in.csv", "schema": "../outside.json"}),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.0.path().join("p/link.csv")).unwrap();
        resources.push(json!({"path": "link.csv"}));
    }
    for resource in resources {
        folder.write("p/datapackage.json", package(json!([resource])));
        assert!(refusal(&folder, "validate p/datapackage.json").contains("folder"), "{resource}");
    }
}

#[test]
fn a_json_schema_takes_its_types_from_the_files_beside_it() {
    let folder = Folder::with(&[
        ("s/row.json", r#"{"properties": {"n": {"$ref": "parts/common.json#/$defs/count"}}}"#),
        ("s/parts/common.json", r#"{"$defs": {"count": {"type": "integer", "minimum": 1}}}"#),
        ("s/up.json", r#"{"properties": {"n": {"$ref": "../outside.json"}}}"#),
        ("outside.json", "{}"),
        ("n.csv", "n\n1\n0\n"),
    ]);
    assert_eq!(errors(&folder, "s/row.json n.csv"), [["2 range n"]]);
    assert!(refusal(&folder, "validate s/up.json n.csv").contains("own folder"));
}

#[test]
fn data_passes_the_table_schema_that_is_inferred_from_it() {
    let data = "id;zip;day;price;paid\n1;01850;31.01.2024;1,5;true\n2;90210;01.02.2024;NA;false\n";
    let folder = Folder::with(&[("a.csv", data)]);
    assert_eq!(folder.run("infer a.csv -o schema.json").status, 0);
    let schema = folder.json("schema.json");
    let types =
        Vec::from_iter(schema["fields"].as_array().unwrap().iter().map(|field| field["type"].as_str().unwrap()));
    assert_eq!(types, ["integer", "string", "date", "number", "boolean"]);
    assert_eq!(errors(&folder, "schema.json a.csv"), [[""; 0]]);
}

#[test]
fn collected_rows_have_the_types_of_the_schema() {
    let folder = Folder::with(&[
        ("a.csv", "n,day,paid,zip\n007,31.01.2024,true,01850\nx,,,\n"),
        (
            "table.yaml",
            "fields: [{name: n, type: integer}, {name: day, type: date, format: '%d.%m.%Y'}, {name: paid, type: boolean}, {name: zip}]",
        ),
        ("row.yaml", "properties: {n: {type: integer}, paid: {type: boolean}, zip: {type: string}}"),
    ]);
    for (rules, day) in [("table.yaml", "2024-01-31"), ("row.yaml", "31.01.2024")] {
        assert_eq!(folder.run(&format!("collect {rules} a.csv -o out.jsonl")).status, 1);
        assert_eq!(folder.json("out.jsonl"), json!({"n": 7, "day": day, "paid": true, "zip": "01850"}));
    }
}

#[test]
fn stored_dates_and_numbers_need_no_spelling() {
    let schema = "fields: [{name: day, type: date, format: '%d.%m.%Y'}, {name: price, type: number, decimalChar: ','}]";
    let folder = Folder::with(&[
        ("a.csv", "day;price\n31.01.2024;1,5\n"),
        ("table.yaml", schema),
        ("row.yaml", "properties: {day: {type: string, format: date}, price: {type: number}}"),
    ]);
    for stored in ["a.xlsx", "a.parquet"] {
        assert_eq!(folder.run(&format!("collect table.yaml a.csv -o {stored}")).status, 0);
        assert_eq!(folder.run(&format!("validate row.yaml {stored}")).status, 0, "{stored}");
        assert_eq!(folder.run(&format!("collect table.yaml {stored} -o out.jsonl")).status, 0, "{stored}");
        assert_eq!(folder.json("out.jsonl"), json!({"day": "2024-01-31", "price": 1.5}));
    }
}
