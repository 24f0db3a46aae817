//! Every form of data gives the result of the plain file, or a message that names the cause.

use std::fs;
use std::io::{self, Cursor, Read, Write};

use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use zip::write::SimpleFileOptions;

use super::archives::zip;
use super::{Ended, Folder};

const RULES: (&str, &str) =
    ("rules", "$[1*][ gt(#qty, 1) last.nocontrib() -> print(\"$.csvpath.count_lines lines\") ]");
const ROWS: i64 = 6000;

/// A table that is longer than what is read on opening.
fn table() -> String {
    (0..ROWS).fold("qty\n".to_owned(), |text, qty| text + &format!("{qty}\n"))
}

#[track_caller]
fn assert_is_the_table(ended: Ended) {
    let ended = ended.exits(0).tells(&["6001 lines\n", "6000 lines scanned, 5998 matched"]);
    assert!(ended.out == table()["qty\n0\n1\n".len()..]);
}

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn compressed(format: &str, bytes: &[u8]) -> Vec<u8> {
    match format {
        "gzip" => all_of(flate2::read::GzEncoder::new(bytes, flate2::Compression::fast())),
        "zstd" => zstd::encode_all(bytes, 1).unwrap(),
        _ => all_of(bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast())),
    }
}

/// A workbook of sheets with these names and one column each.
pub(super) fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        zip.start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let link = |id: &str, kind| format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{id}.xml"/>"#);
    let (mut listed, mut links) = (String::new(), String::new());
    for (name, cells) in sheets {
        let rows: String = cells.lines().map(|cell| format!(r#"<row><c t="str"><v>{cell}</v></c></row>"#)).collect();
        add(&format!("xl/{name}.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
        listed += &format!(r#"<sheet name="{name}" r:id="{name}"/>"#);
        links += &link(name, "worksheet");
    }
    add("[Content_Types].xml", "<Types/>".into());
    add("_rels/.rels", format!("<Relationships>{}</Relationships>", link("xl/workbook", "officeDocument")));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#));
    zip.finish().unwrap().into_inner()
}

/// The first rows of the table, in row groups of a thousand.
fn parquet(rows: i64) -> Vec<u8> {
    let schema = parse_message_type("message table { required binary qty (UTF8); }").unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    for values in Vec::from_iter((0..rows).map(|qty| ByteArray::from(&*qty.to_string()))).chunks(1000) {
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(values, None, None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

fn through_a_pipe(folder: &Folder, arguments: &str, bytes: &[u8]) -> Ended {
    let mut child = folder.command(arguments).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(bytes));
        child.wait_with_output().unwrap().into()
    })
}

#[test]
fn each_form_is_known_by_its_content_in_a_file_and_in_a_pipe() {
    let (folder, table) = (Folder::with(&[RULES]), table());
    let (start, rest) = table.as_bytes().split_at(1001);
    let in_two_members =
        ["gzip", "zstd", "bzip2"].map(|format| [start, rest].map(|part| compressed(format, part)).concat());
    let others = [
        workbook(&[("Stock", &table)]),
        parquet(ROWS),
        compressed("zstd", &parquet(ROWS)),
        table.clone().into(),
        zip(&[("a.csv", table.as_bytes())]),
    ];
    for bytes in in_two_members.into_iter().chain(others) {
        folder.write("data.csv", &bytes);
        assert_is_the_table(folder.run("collect rules data.csv --threads 3 --shard-size 4K"));
        assert_is_the_table(through_a_pipe(&folder, "collect rules - --threads 3 --shard-size 4K", &bytes));
    }
}

#[test]
#[cfg(unix)]
fn a_named_pipe_is_read() {
    let folder = Folder::with(&[RULES]);
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    let pipe = folder.path("pipe");
    std::thread::spawn(move || fs::write(pipe, table()));
    assert_is_the_table(folder.run("collect rules pipe"));
}

#[test]
fn data_that_is_cut_short_is_refused() {
    let folder = Folder::with(&[RULES, ("out.csv", "earlier")]);
    let streams = ["gzip", "zstd", "bzip2"].map(|format| (format, compressed(format, table().as_bytes())));
    for (format, bytes) in streams.into_iter().chain([("xlsx", workbook(&[("A", "qty")])), ("Parquet", parquet(9))]) {
        folder.write("data", &bytes[..bytes.len() - 30]);
        folder.run("collect rules data -o out.csv").exits(2).tells(&[format]);
        assert_eq!(folder.read("out.csv"), "earlier");
    }
}

#[test]
fn a_damaged_page_gives_one_line_of_refusal() {
    const SIZE_OF_FIRST_PAGE: usize = 9;
    let (folder, mut bytes) = (Folder::with(&[RULES]), parquet(3));
    bytes[SIZE_OF_FIRST_PAGE] = 0;
    folder.write("data", bytes);
    let refusal = "error: data: the Parquet data is corrupt or cut short: column \"qty\" has too few rows\n";
    assert_eq!(folder.run("validate rules data").exits(2).err, refusal);
}

#[test]
fn an_output_is_compressed_as_its_name_says() {
    let folder = Folder::with(&[("data.csv", &table()), ("rules", "$[*][ #0 == \"qty\" ]")]);
    folder.run("collect rules data.csv -o head.csv.gz --unmatched rest.csv.zst").exits(0);
    let open = |name| fs::File::open(folder.path(name)).unwrap();
    let both =
        flate2::read::GzDecoder::new(open("head.csv.gz")).chain(zstd::Decoder::new(open("rest.csv.zst")).unwrap());
    assert!(io::read_to_string(both).unwrap() == table());
    folder.run("collect rules data.csv -o head.csv.bz2").exits(0);
    assert_eq!(all_of(bzip2::read::BzDecoder::new(open("head.csv.bz2"))), b"qty\n");
    folder.run("collect rules data.csv -o head.csv --unmatched rest.csv.xz").exits(0);
    assert!(fs::read(folder.path("rest.csv.xz")).unwrap().starts_with(b"\xfd7zXZ"));
    assert!(folder.run("sample rest.csv.xz -n 9000").exits(0).out == table()["qty\n".len()..]);
}

#[test]
fn rules_are_unicode() {
    let folder = Folder::with(&[("data.csv", "Malmö\nOslo\n")]);
    let rules = "\u{feff}$[*][\r\n#0 == \"Malmö\" ]";
    folder.write("wide", Vec::from_iter(rules.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(folder.run("collect wide data.csv").exits(0).out, "Malmö\n");
    folder.write("latin", b"$[*][\r\n#0 == \"Malm\xf6\" ]");
    folder.run("collect latin data.csv").exits(2).tells(&["latin: line 2 is not valid UTF-8"]);
}

#[test]
fn a_sheet_is_chosen_by_name() {
    let folder = Folder::with(&[("all", "$[*][ yes() ]"), ("rooted", "$book.xlsx#Stock[*][ yes() ]")]);
    folder.write("book.xlsx", workbook(&[("Notes", "note"), ("Stock", "qty\n4")]));
    assert_eq!(folder.run("collect all book.xlsx").exits(0).out, "note\n");
    for arguments in ["all book.xlsx#stock", "all book.xlsx --sheet Stock", "rooted"] {
        assert_eq!(folder.run(&format!("collect {arguments}")).exits(0).out, "qty\n4\n");
    }
    folder
        .run("collect all book.xlsx#Sales")
        .exits(2)
        .tells(&[r#"no sheet "Sales"; its sheets are ["Notes", "Stock"]"#]);
}

#[test]
fn a_header_that_is_elsewhere_is_pointed_out() {
    let ruleset =
        r#"{"rules": [{"applicability": {"Fields": {"field_names": ["qty"]}}, "transformer": {"Trim": {}}}]}"#;
    let folder = Folder::with(&[("rules.csvs", "version 1.2\nitem:\nqty:"), ("rules.json", ruleset)]);
    for (data, advice) in [
        ("item;qty\nnut;4\n", &["separated by ';'", "--delimiter"][..]),
        ("Stock\r\n\r\nitem,qty\r\nnut,4\r\n", &["line 3 looks like the header row", "--skip-lines 2"]),
        ("Stock\nitem|qty\nnut|4\n", &["--skip-lines 1", "separated by '|'"]),
    ] {
        for rules in ["rules.csvs", "rules.json"] {
            folder.pipe(&format!("validate {rules} -"), data).tells(advice);
        }
    }
}
