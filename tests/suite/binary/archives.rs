//! A zip archive stands for the files in it.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::inputs::workbook;
use super::{Folder, STOCK};

const RULES: (&str, &str) = ("rules", "$[1*][ gt(#qty, 5) ]");

pub(super) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn two_tables() -> Vec<u8> {
    let book = workbook(&[("Old", "qty\n1"), ("New", "qty\n9")]);
    zip(&[
        ("west/stock.csv", STOCK.1.as_bytes()),
        ("west/", b""),
        ("book.xlsx", &book),
        ("__MACOSX/._book.xlsx", b"\0\xff"),
    ])
}

#[test]
fn one_table_is_read_as_if_it_stood_alone() {
    let folder = Folder::with(&[RULES, ("all", "$[*][ yes() ]")]);
    folder.write("in.zip", zip(&[(".DS_Store", b"\0\xff"), ("stock.csv", STOCK.1.as_bytes())]));
    assert_eq!(folder.run("collect rules in.zip").exits(0).tells(&["in.zip: valid"]).out, "cam,12\nrod,7\n");
    folder.write("events.zip", zip(&[("events.jsonl", b"{\"a\": 1}\n")]));
    folder.run("validate all events.zip --accepted out.jsonl").exits(0);
    assert_eq!(folder.read("out.jsonl"), "{\"a\": 1}\n");
    folder.write("book.zip", zip(&[("book.xlsx", &workbook(&[("Old", "qty\n1"), ("New", "qty\n9")]))]));
    for data in ["book.zip#New", "book.zip --sheet New", "book.zip#book.xlsx#New", "book.zip#book.xlsx --sheet New"] {
        assert_eq!(folder.run(&format!("collect rules {data}")).exits(0).out, "9\n");
    }
    folder.run("infer book.zip#book.xlsx#New").exits(0).prints(&["use-sheet: New"]);
}

#[test]
fn several_tables_are_several_files() {
    let folder = Folder::with(&[RULES]);
    folder.write("drop/all.zip", two_tables());
    for data in ["drop/all.zip", "drop"] {
        folder
            .run(&format!("collect rules {data} -o out"))
            .exits(0)
            .tells(&["all.zip#book.xlsx", "all.zip#west/stock.csv"]);
        assert_eq!(folder.list("out/all"), ["book.xlsx.csv", "west"]);
        assert_eq!(folder.read("out/all/west/stock.csv"), "cam,12\nrod,7\n");
    }
    assert_eq!(folder.run("collect rules drop/all.zip#west/stock.csv").exits(0).out, "cam,12\nrod,7\n");
    folder
        .run("collect rules drop/all.zip#east.csv")
        .exits(2)
        .tells(&[r#"no file "east.csv"; it has ["book.xlsx", "west/stock.csv"]"#]);
    folder.run("infer drop/all.zip").exits(2).tells(&["holds several files", "as in #book.xlsx"]);
    folder.run("collect rules drop/all.zip#west/stock.csv -o drop/all.zip").exits(2);
}

#[test]
fn the_name_of_a_file_does_not_lead_its_output_out_of_the_folder() {
    let folder = Folder::with(&[RULES]);
    folder.write("all.zip", zip(&[("../../up.csv", STOCK.1.as_bytes()), ("/top.csv", STOCK.1.as_bytes())]));
    folder.run("collect rules all.zip -o out/deep").exits(0);
    assert_eq!(folder.list("out/deep/all"), ["top.csv", "up.csv"]);
}

#[test]
fn a_project_takes_an_archive_or_one_of_its_files() {
    let folder = Folder::with(&[("big.csvpath", RULES.1)]);
    folder.write("all.zip", two_tables());
    for command in ["init", "paths add big big.csvpath", "files add stock all.zip#west/stock.csv"] {
        folder.run(command).exits(0);
    }
    folder.run("run big stock").exits(0).tells(&["3 lines scanned, 2 matched"]);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let (folder, sound) = (Folder::with(&[RULES]), zip(&[("stock.csv", STOCK.1.as_bytes())]));
    let directory = sound.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    let altered = |offset: usize, byte: u8| {
        let mut bytes = sound.clone();
        bytes[directory + offset] ^= byte;
        bytes
    };
    let nested = (0..3).fold(sound.clone(), |inner, _| zip(&[("inner.zip", &inner)]));
    for (bytes, words) in [
        (sound[..sound.len() - 30].to_vec(), "cut short or corrupt"),
        (altered(8, 1), "protected by a password"),
        (altered(10, 8 ^ 98), "packed with PPMd"),
        (altered(16, 1), r#"the checksum of "stock.csv" is wrong"#),
        (altered(24, 16), r#"the size of "stock.csv" is wrong"#),
        (zip(&[("empty/", b"")]), "holds no data file"),
        (zip(&[("word/document.xml", b""), ("[Content_Types].xml", b"")]), "a Word document"),
        (nested, "more than 3 times over"),
        (zip(&[("book.xlsx", &workbook(&[("A", &"1\n".repeat(9000))]))]), "--max-unpacked-size"),
    ] {
        folder.write("in.zip", bytes);
        folder.run("validate rules in.zip --max-unpacked-size 64K").exits(2).tells(&[words]);
    }
}
