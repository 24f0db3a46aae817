//! `sample` and `infer`.

use insta::assert_snapshot;

use super::inputs::workbook;
use super::{Folder, ORDERS, STOCK};

const BOOKINGS: &str = "\
id,Guest name,arrives,booked,nights,price ($),paid,room,contact,note
1,Ann,03/04/2025,2025-01-31T09:00:00Z,2,120.50,true,single,ann@example.com,
2,Bo,04/04/2025,2025-02-01T10:30:00Z,,80,false,double,bo@example.com,late
3,Cy,05/04/2025,2025-02-01T11:00:00Z,1,99.90,true,single,cy@example.com,
4,Di,06/04/2025,2025-02-02T08:15:00Z,7,610,true,double,di@example,
5,Ed,07/04/2025,2025-02-03T23:59:59Z,3,240,FALSE,single,ed@example.com,cot
";

#[test]
fn sample_gives_the_header_and_the_first_lines_as_they_stand() {
    let folder = Folder::with(&[("notes.csv", "\u{feff}id;note\r\n\r\n1;\"a\r\nb\"\r\n2; c \r\n3;d")]);
    assert_eq!(folder.run("sample notes.csv -n 2").exits(0).out, "id;note\r\n1;\"a\r\nb\"\r\n2; c \r\n");
    assert_eq!(folder.run("sample notes.csv -n 0 --random").exits(0).out, "id;note\r\n");
    folder.run("sample notes.csv -o all.csv.gz").exits(0);
    assert!(folder.run("sample all.csv.gz --random").exits(0).out.ends_with("2; c \r\n3;d\r\n"));
    folder.run("sample notes.csv -o notes.csv").exits(2).tells(&["same file as the input"]);
}

#[test]
fn sample_repeats_itself_with_a_seed() {
    let folder = Folder::with(&ORDERS);
    let from_file = folder.run("sample orders.csv -n 3 --random --seed 7").exits(0).out;
    assert_eq!(folder.pipe("sample - -n 3 --random --seed 7 --shard-size 1", ORDERS[1].1).out, from_file);
    assert_snapshot!(from_file);
    folder.run("sample orders.csv --seed 7").exits(2).tells(&["--random"]);
}

#[test]
fn sample_keeps_jsonl_as_it_is_and_refuses_a_document() {
    let folder = Folder::with(&[("log.jsonl", "{\"a\": \"x,\\\"\"}\nbroken\n{\"a\": 3}\n"), ("one.json", "[1]")]);
    assert_eq!(folder.run("sample log.jsonl -n 2").exits(0).out, "{\"a\": \"x,\\\"\"}\nbroken\n");
    folder.run("sample one.json").exits(2).tells(&["one.json: it is one document"]);
}

#[test]
fn both_read_a_sheet_of_a_workbook() {
    let folder = Folder::with(&[]);
    folder.write("book.xlsx", workbook(&[("Notes", "note"), ("Stock", "qty\n4\n12")]));
    assert_eq!(folder.run("sample book.xlsx#Stock -n 1").exits(0).out, "qty\n4\n");
    folder.run("infer book.xlsx --sheet Stock").exits(0).prints(&["integer.notnone(#qty)"]);
}

#[test]
fn a_title_is_pointed_out_where_no_field_can_drop_it() {
    let folder = Folder::with(&[("titled.csv", "Stock list\n\nitem;qty\nnut;4\ncam;12\n")]);
    for command in ["sample", "infer --language csv-schema"] {
        folder.run(&format!("{command} titled.csv")).exits(0).tells(&["line 3 looks more like it", "--skip-lines 2"]);
    }
    let schema = folder.run("infer titled.csv --skip-lines 2 --language csv-schema").exits(0);
    assert_eq!(schema.prints(&["qty: positiveInteger", "Run them with the same --skip-lines."]).err, "");
}

#[test]
fn infer_writes_the_settings_that_a_file_shows() {
    let report = "Bericht, März\n\nArtikel;PLZ;Preis (€);Menge;Tag;Land\nA;01850;1.234,50;7.000;13.03.2026;NA\n\
                  B;20095;NA;12;01.04.2026;DE\nC;04109;2,00;-;NULL;DE\nSumme;;1.236,50;;;\n3 rows exported\n";
    let folder = Folder::with(&[("report.csv", report)]);
    let told = folder.run("infer report.csv -o report.csvpath").exits(0).err;
    assert_snapshot!(format!("{told}\n{}", folder.read("report.csvpath")));
    assert_eq!(
        folder.pipe("infer -", report).out.replace("standard input", "report.csv"),
        folder.read("report.csvpath")
    );
    folder.run("check report.csvpath report.csv --deny-warnings").exits(0);
    assert!(!folder.run("validate report.csvpath report.csv").exits(0).err.contains("warning"));
    folder.pipe("validate report.csvpath -", &report.replace("01850", "1850")).exits(1).tells(&["not a valid code"]);
}

#[test]
fn infer_writes_its_options_as_fields() {
    let folder = Folder::with(&[]);
    folder.write("old.csv", b"name:kg:day\nM\xfcller:2,375:01/02/2026\nLi:-999:\nend:of:it\n");
    let options =
        "--encoding cp1252 --delimiter : --skip-footer 1 --decimal-mark comma --date-order dmy --missing=-999";
    assert_eq!(folder.run(&format!("infer old.csv {options} -o old.csvpath")).exits(0).err, "");
    let rules = folder.read("old.csvpath");
    for part in ["use-encoding: cp1252", "use-missing: -999", "decimal(#kg)", r#"date(#day, "%d/%m/%Y")"#] {
        assert!(rules.contains(part), "{rules}");
    }
    folder.run("validate old.csvpath old.csv").exits(0).tells(&["2 lines scanned"]);
    folder.pipe("infer - --delimiter ^ --missing a:b", "a^b\n1^2\n").prints(&["the same --delimiter and --missing."]);
}

#[test]
fn infer_names_the_sheet_if_there_are_several() {
    let folder = Folder::with(&[]);
    folder.write("book.xlsx", workbook(&[("Notes", "note"), ("Stock", "qty\n4\n12")]));
    folder.run("infer book.xlsx").exits(0).prints(&["~ use-sheet: Notes ~"]);
    folder.run("infer book.xlsx#Stock -o stock.csvpath").exits(0);
    folder.run("validate stock.csvpath book.xlsx").exits(0).tells(&["2 lines scanned"]);
}

#[test]
fn a_schema_needs_its_words_for_missing_again() {
    let folder = Folder::with(&[("stock.csv", "item,qty\nnut,4\ncam,n/a\n")]);
    let schema = folder.run("infer stock.csv --missing N/A --language csv-schema").exits(0);
    folder.write("stock.csvs", &schema.prints(&["qty: positiveInteger @optional", "the same --missing."]).out);
    folder.run("validate stock.csvs stock.csv --missing N/A").exits(0);
    folder.run("validate stock.csvs stock.csv").exits(1);
}

#[test]
fn infer_writes_a_csvpath_that_the_file_passes() {
    let folder = Folder::with(&[("bookings.csv", BOOKINGS)]);
    let told = folder.run("infer bookings.csv -o bookings.csvpath").exits(0).err;
    assert_snapshot!(format!("{told}\n{}", folder.read("bookings.csvpath")));
    folder.run("check bookings.csvpath bookings.csv --deny-warnings").exits(0);
    folder.run("validate bookings.csvpath bookings.csv").exits(0);
    let suite = BOOKINGS.replacen("double", "suite", 1);
    folder.pipe("validate bookings.csvpath -", &suite).exits(1).tells(&["suite is not a known value"]);
}

#[test]
fn infer_writes_a_schema_that_the_file_passes() {
    let folder = Folder::with(&[("bookings.csv", BOOKINGS)]);
    folder.run("infer bookings.csv -o bookings.csvs").exits(0);
    assert_eq!(folder.run("infer bookings.csv --language csv-schema").out, folder.read("bookings.csvs"));
    assert_snapshot!(folder.read("bookings.csvs"));
    folder.run("validate bookings.csvs bookings.csv").exits(0);
}

#[test]
fn infer_tells_of_ragged_and_empty_rows() {
    let folder = Folder::with(&[("stock.csv", "item,qty\nnut,4\n  \n,\ncam\nrod,7,new\n")]);
    let told = ["line 5 has fewer cells", "line 6 has more cells"];
    folder.run("infer stock.csv -o stock.csvpath").exits(0).tells(&told);
    folder.run("validate stock.csvpath stock.csv").exits(0);
    folder.pipe("infer -", "item\nnut\n  \n\"\"\n").exits(0).tells(&["2 rows of empty cells"]);
    folder.pipe("infer -", "1,2025-03-09\n2,2025-03-10\n").exits(0).tells(&["it looks like data"]);
}

#[test]
fn a_file_name_sets_no_mode() {
    let folder = Folder::with(&[("~validation-mode:no-fail~.csv", STOCK.1)]);
    folder.run("infer ~validation-mode:no-fail~.csv -o stock.csvpath").exits(0);
    folder.pipe("validate stock.csvpath -", "item,qty\nnut,many\n").exits(1);
}

#[test]
fn infer_says_why_there_are_no_rules() {
    let folder = Folder::with(&[]);
    for (options, data, reason) in [
        ("", "\n\n", "the file has no data"),
        ("", "a,b\n\"1\n2\",2\n3,\"4\n", "a quote opens on line 4 and is never closed"),
        (" --input-format jsonl", "[1]\n", "no JSON objects"),
        (" --language csv-schema", "a,b\n1,2\n3\n", "line 3 has fewer cells than the header"),
    ] {
        assert_eq!(folder.pipe(&format!("infer -{options}"), data).exits(2).tells(&[reason]).out, "");
    }
}
