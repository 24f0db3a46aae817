use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::*;

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

fn archive(parts: &[(&str, String)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The sheet `First` holds `rows`. Styles 1 to 4 are a date, a time, both, and elapsed time.
fn workbook(rows: &str, from_1904: bool) -> Vec<u8> {
    let relation =
        |id, kind, target| format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#);
    let relations = |inside: String| format!("<Relationships>{inside}</Relationships>");
    let sheet = |rows| format!(r#"<worksheet><dimension ref="A1:Z99"/><sheetData>{rows}</sheetData></worksheet>"#);
    let book = format!(
        r#"<workbook xmlns:r="{RELATIONS}"><workbookPr date1904="{}"/><sheets><sheet name="First" r:id="a"/>
           <sheet name="Second" r:id="b"/></sheets></workbook>"#,
        u8::from(from_1904)
    );
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs>
        <xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="20"/><xf numFmtId="22"/><xf numFmtId="164"/>
        </cellXfs></styleSheet>"#;
    let sheets = relation("a", "worksheet", "worksheets/a.xml") + &relation("b", "worksheet", "worksheets/b.xml");
    archive(&[
        ("[Content_Types].xml", "<Types/>".into()),
        ("_rels/.rels", relations(relation("a", "officeDocument", "xl/workbook.xml"))),
        ("xl/_rels/workbook.xml.rels", relations(sheets)),
        ("xl/workbook.xml", book),
        ("xl/styles.xml", styles.into()),
        ("xl/sharedStrings.xml", "<sst><si><t>5\" pipe, bent</t></si></sst>".into()),
        ("xl/worksheets/a.xml", sheet(rows)),
        ("xl/worksheets/b.xml", sheet(r#"<row><c r="A2"><v>2</v></c></row>"#)),
    ])
}

fn read(bytes: Vec<u8>, change: impl FnOnce(&mut SheetOptions)) -> Result<String, String> {
    let mut options = SheetOptions { sheet: None, skip_rows: 0, unpack_limit: 1 << 20 };
    change(&mut options);
    xlsx_as_csv(Box::new(Cursor::new(bytes)), options).and_then(io::read_to_string).map_err(|error| error.to_string())
}

fn row(cells: &[(&str, &str)], from_1904: bool) -> String {
    let cells: String = cells.iter().map(|(attributes, value)| format!("<c {attributes}><v>{value}</v></c>")).collect();
    read(workbook(&format!("<row>{cells}</row>"), from_1904), |_| {}).unwrap()
}

#[test]
fn cells_are_written_as_python_does() {
    let numbers = ["-3", "2.50", "1.1000000000000001", "1E-7", "1E+22"].map(|number| ("", number));
    assert_eq!(row(&numbers, false), "-3,2.5,1.1,1e-07,1e+22\n");
    let others = [(r#"t="b""#, "1"), (r#"t="e""#, "#N/A"), (r#"t="s""#, "0"), (r#"t="str""#, "a\nb")];
    assert_eq!(row(&others, false), "True,#N/A,\"5\"\" pipe, bent\",\"a\nb\"\n");
}

#[test]
fn dates_follow_the_format_and_the_date_system() {
    let styles = [r#"s="1""#, r#"s="2""#, r#"s="3""#];
    let shown = "2024/02/29,18:00:00,2024/02/29 18:00:00\n";
    assert_eq!(row(&styles.map(|style| (style, "45351.75")), false), shown);
    assert_eq!(row(&styles.map(|style| (style, "43889.75")), true), shown);
    let edges = [(styles[2], "45351.9999999"), (styles[0], "1E+300"), (r#"s="4""#, "1.25")];
    assert_eq!(row(&edges, false), "2024/03/01 00:00:00,1e+300,30:00:00\n");
}

#[test]
fn rows_are_as_wide_as_the_widest_value() {
    let rows = r#"<row><c r="B2"><v>1</v></c></row><row><c r="A4"><v>2</v></c><c r="C4"><v>3</v></c></row>
        <row><c r="F9" s="1"/></row>"#;
    assert_eq!(read(workbook(rows, false), |_| {}).unwrap(), ",,\n,1,\n,,\n2,,3\n");
    assert_eq!(read(workbook(rows, false), |options| options.skip_rows = 2).unwrap(), ",,\n2,,3\n");
    assert_eq!(read(workbook("", false), |_| {}).unwrap(), "");
}

#[test]
fn a_sheet_is_chosen_by_name() {
    let sheet = |name: &str| read(workbook("", false), |options| options.sheet = Some(name.into()));
    assert_eq!(sheet("second").unwrap(), "\"\"\n2\n");
    assert!(sheet("Third").unwrap_err().ends_with(r#"its sheets are ["First", "Second"]"#));
}

#[test]
fn bad_workbooks_are_refused() {
    let one_cell = |at: &str| format!(r#"<row><c r="{at}"><v>1</v></c></row>"#);
    let mut altered = workbook(&(one_cell("A1") + "</sheetData>" + &" ".repeat(1 << 16)), false);
    let digit = altered.windows(5).position(|bytes| bytes == b"1</v>").unwrap();
    altered[digit] = b'7';
    for (bytes, words) in [
        (altered, "checksum"),
        (workbook(&" ".repeat(1 << 20), false), "--max-unpacked-size"),
        (workbook(&one_cell("XFD1048576"), false), "--max-unpacked-size"),
        (workbook(&(one_cell("A2") + &one_cell("A1")), false), "out of order"),
        (workbook("<row><c><v>", false), "xlsx"),
        (workbook("", false)[..500].into(), "xlsx"),
        (archive(&[("orders.csv", "a,b".into())]), "binary zip archive"),
    ] {
        let message = read(bytes, |_| {}).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}
