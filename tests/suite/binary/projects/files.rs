//! Named files.

use serde_json::json;

use super::{ALL, Folder, ORDERS, members, project};

/// The SHA-256 of `abc`.
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn sources(folder: &Folder, name: &str) -> serde_json::Value {
    members(&folder.run(&format!("files show {name} --format json")).exits(0).json()["versions"], &["from"])
}

#[test]
fn a_version_is_a_byte_copy_under_its_fingerprint() {
    let folder = Folder::with(&[("in/march/my.data.csv.gz", "abc")]);
    let added = folder.run("files add acme in/march/my.data.csv.gz --template invoices/:1/:filename").exits(0);
    assert_eq!(added.out, format!("$acme.files.{ABC}\n"));
    let stored = format!("inputs/named_files/acme/invoices/march/my.data.csv.gz/{ABC}.data.csv.gz");
    assert_eq!(folder.read(&stored), "abc");
    let of_name = members(&folder.json("inputs/named_files/acme/manifest.json"), &["file", "from", "fingerprint"]);
    let of_store =
        members(&folder.json("inputs/named_files/manifest.json"), &["file_path", "origin_path", "fingerprint"]);
    assert_eq!([of_name, of_store], [0, 1].map(|_| json!([[stored, "in/march/my.data.csv.gz", ABC]])));
    folder.run("files list").exits(0).prints(&["NAME  VERSIONS", "acme  1"]);
}

#[test]
fn content_that_comes_back_is_current_again() {
    let folder = Folder::with(&[]);
    for content in ["abc", "abc", "other", "abc"] {
        folder.write("a.csv", content);
        folder.run("files add acme a.csv").exits(0);
    }
    assert_eq!(sources(&folder, "acme").as_array().unwrap().len(), 3);
    folder.run("resolve $acme.files.:last").exits(0).prints(&[ABC]);
}

#[test]
fn registering_a_missing_path_is_an_error() {
    let folder = Folder::with(&[]);
    folder.run("files add acme gone.csv").exits(2).tells(&["gone.csv: there is no such file"]);
    assert!(folder.list("").is_empty());
}

#[test]
fn a_folder_is_registered_in_order_and_only_once() {
    let folder = Folder::with(&[("in/b.CSV", "b"), ("in/a.csv", "a"), ("in/sub/c.tsv", "c"), ("in/notes.md", "")]);
    folder.write("in/.hidden.csv", "");
    folder.run("files add acme in").exits(0);
    folder.write("in/a.csv", "changed");
    folder.run("files add acme in/").exits(0);
    assert_eq!(sources(&folder, "acme"), json!([["in/a.csv"], ["in/b.CSV"], ["in/sub/c.tsv"], ["in/a.csv"]]));
    folder.run("files add in").exits(0);
    assert_eq!(folder.project().files().names().unwrap(), ["a", "acme", "b", "c"]);
}

#[test]
fn a_name_takes_its_template_from_its_definition() {
    let folder = project(&[ALL]);
    folder.write("inputs/named_files/orders/definition.json", r#"{"template": "kept/:filename"}"#);
    folder.run("files add orders orders.csv").exits(0);
    assert_eq!(folder.read(&folder.stored()), ORDERS);
    assert!(folder.stored().contains("/orders/kept/orders.csv/"));
}

#[test]
fn a_source_cannot_take_the_place_of_the_manifest() {
    let folder = Folder::with(&[("manifest.json", "[1]")]);
    folder.run("files add acme manifest.json").exits(2).tells(&["give a template"]);
    folder.run("files add acme manifest.json --template data/:filename").exits(0);
}

#[test]
fn the_sheet_of_a_workbook_is_remembered() {
    let folder = project(&[ALL]);
    folder.write("book.xlsx", crate::binary::inputs::workbook(&[("first", "1"), ("second", "2")]));
    folder.run("files add book book.xlsx#second").exits(0);
    folder.run("run g book").exits(0);
    assert_eq!(folder.result("all/data.csv"), "2\r\n");
}

#[test]
fn removing_takes_all_versions() {
    let folder = project(&[ALL]);
    folder.run("files remove orders").exits(0);
    assert_eq!(folder.list("inputs/named_files"), [".lock", "manifest.json"]);
    for command in ["files remove orders", "files show orders", "run g orders"] {
        folder.run(command).exits(2).tells(&["there is no file named \"orders\""]);
    }
}
