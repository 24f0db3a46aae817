use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::*;
use crate::workbook_as_csv;

pub const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

pub fn archive(parts: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        zip.write_all(text.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The sheet `First` holds `rows`. Styles 1 to 4 are a date, a time, both, and elapsed time.
fn workbook(rows: &str, from_1904: bool) -> Vec<u8> {
    workbook_of(rows, from_1904, "visible", r#"<row><c r="A2"><v>2</v></c></row>"#)
}

/// Styles 5 to 9 are five zeros, a mask, a time with milliseconds, a built-in id with a code of its own, and a Thai date.
fn workbook_of(rows: &str, from_1904: bool, state: &str, second_rows: &str) -> Vec<u8> {
    let relation =
        |id, kind, target| format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#);
    let relations = |inside: String| format!("<Relationships>{inside}</Relationships>");
    let sheet = |rows| format!(r#"<worksheet><dimension ref="A1:Z99"/><sheetData>{rows}</sheetData></worksheet>"#);
    let book = format!(
        r#"<workbook xmlns:r="{RELATIONS}"><workbookPr date1904="{}"/><sheets><sheet name="First" state="{state}" r:id="a"/>
           <sheet name="Second " r:id="b"/></sheets></workbook>"#,
        u8::from(from_1904)
    );
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/>
        <numFmt numFmtId="165" formatCode="00000"/><numFmt numFmtId="166" formatCode="000\-00\-0000"/>
        <numFmt numFmtId="167" formatCode="hh:mm:ss.000"/><numFmt numFmtId="30" formatCode="h:mm"/></numFmts><cellXfs>
        <xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="20"/><xf numFmtId="22"/><xf numFmtId="164"/>
        <xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="167"/><xf numFmtId="30"/><xf numFmtId="71"/>
        </cellXfs></styleSheet>"#;
    let sheets = relation("a", "worksheet", "worksheets/a.xml") + &relation("b", "worksheet", "worksheets/b.xml");
    archive(&[
        ("[Content_Types].xml", "<Types/>".to_owned()),
        ("_rels/.rels", relations(relation("a", "officeDocument", "xl/workbook.xml"))),
        ("xl/_rels/workbook.xml.rels", relations(sheets)),
        ("xl/workbook.xml", book),
        ("xl/styles.xml", styles.into()),
        ("xl/sharedStrings.xml", "<sst><si><t>5\" pipe, bent</t></si></sst>".into()),
        ("xl/worksheets/a.xml", sheet(rows)),
        ("xl/worksheets/b.xml", sheet(second_rows)),
    ])
}

pub fn options() -> SheetOptions {
    SheetOptions { sheet: None, skip_rows: 0, skip_footer: 0, unpack_limit: 1 << 20, threads: 2 }
}

pub fn read(bytes: Vec<u8>, change: impl FnOnce(&mut SheetOptions)) -> Result<String, String> {
    let mut options = options();
    change(&mut options);
    workbook_as_csv(Box::new(Cursor::new(bytes)), options)
        .and_then(|sheet| io::read_to_string(sheet.csv))
        .map_err(|error| error.to_string())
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
    assert_eq!(read(workbook(rows, false), |_| {}).unwrap(), "\n,1,\n,,\n2,,3\n");
    assert_eq!(read(workbook(rows, false), |options| options.skip_rows = 2).unwrap(), "\n2,,3\n");
    assert_eq!(read(workbook("", false), |_| {}).unwrap(), "");
}

#[test]
fn a_sheet_is_chosen_by_name() {
    let sheet = |name: &str| read(workbook("", false), |options| options.sheet = Some(name.into()));
    assert_eq!(sheet("second").unwrap(), "\n2\n");
    assert!(sheet("Third").unwrap_err().ends_with(r#"its sheets are ["First", "Second "]"#));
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
        (archive(&[("META-INF/manifest.xml", String::new())]), "ODS"),
    ] {
        let message = read(bytes, |_| {}).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn numbers_have_fifteen_digits_and_codes_their_zeros() {
    let numbers =
        ["3.3000000000000003", "0.30000000000000004", "1234567890123456", "9876543210987654", "0.9999999999999999"];
    assert_eq!(row(&numbers.map(|number| ("", number)), false), "3.3,0.3,1234567890123460,9876543210987650,1\n");
    let codes = ["1850", "0", "-7", "1234567", "12.5"].map(|number| (r#"s="5""#, number));
    assert_eq!(row(&codes, false), "01850,00000,-00007,1234567,00012.5\n");
    assert_eq!(row(&[(r#"s="6""#, "12345678")], false), "012-34-5678\n");
}

#[test]
fn text_that_could_pass_for_a_number_is_quoted() {
    let texts = ["7.125", "(30.00)", "1.5 €", "12", "v1.2", "..."].map(|text| (r#"t="str""#, text));
    assert_eq!(row(&texts, false), "\"7.125\",\"(30.00)\",\"1.5 €\",12,v1.2,...\n");
}

#[test]
fn every_kind_of_date_has_one_spelling() {
    let serials =
        [("7", "0.5000028935185"), ("7", "0.5"), ("8", "45351.75"), ("9", "45351"), ("1", "1"), ("4", "-0.25")];
    let shown = serials.map(|(style, days)| row(&[(&format!(r#"s="{style}""#), days)], false)).concat();
    assert_eq!(shown, "12:00:00.250\n12:00:00.000\n18:00:00\n2024/02/29\n1900/01/01\n-06:00:00\n");
    for (style, text, shown) in [
        (1, "2024-02-29T18:00:00", "2024/02/29"),
        (3, "2024-02-29", "2024/02/29 00:00:00"),
        (7, "18:00:00.25", "18:00:00.250"),
        (0, "2024-02-29T18:00:00.250Z", "2024/02/29 18:00:00.250"),
        (0, "2024-02-29", "2024/02/29"),
        (0, "soon", "soon"),
    ] {
        assert_eq!(row(&[(&format!(r#"t="d" s="{style}""#), text)], false).trim_end(), shown);
    }
}

#[test]
fn the_first_visible_sheet_is_read_and_named_among_others() {
    let (one, two, none) = ("<row><c><v>1</v></c></row>", "<row><c><v>2</v></c></row>", r#"<row><c s="1"/></row>"#);
    for (state, second, sheet, text, chosen) in [
        ("hidden", two, None, "2\n", Some("Second ")),
        ("visible", two, None, "1\n", Some("First")),
        ("visible", none, None, "1\n", None),
        ("veryHidden", two, Some("first".into()), "1\n", None),
    ] {
        let options = SheetOptions { sheet, ..options() };
        let read = workbook_as_csv(Box::new(Cursor::new(workbook_of(one, false, state, second))), options).unwrap();
        assert_eq!((&*io::read_to_string(read.csv).unwrap(), read.chosen.as_deref()), (text, chosen));
    }
}

#[test]
fn a_formula_needs_a_result_unless_its_row_is_dropped() {
    let rows = r#"<row><c r="AB1"><f>TODAY()</f></c></row>
        <row><c r="A2"><f>1+1</f><v>2</v></c><c r="B2" t="str"><f>""</f><v></v></c><c r="C2" s="1"/></row>
        <row><c r="B4"><f>SUM(A2)</f><v/></c></row><row><c r="F5" t="str"><v>end</v></c></row>
        <row><c r="A7" t="str"><v> </v></c></row>"#;
    let dropping = |skip_rows, skip_footer| {
        read(workbook(rows, false), |options| (options.skip_rows, options.skip_footer) = (skip_rows, skip_footer))
    };
    assert!(dropping(0, 2).unwrap_err().contains(r#"formula in cell AB1 of the sheet "First" has no stored result"#));
    assert!(dropping(1, 1).unwrap_err().contains("cell B4"));
    assert_eq!(dropping(1, 2).unwrap(), "2,\n");
    assert_eq!(dropping(1, 9).unwrap(), "");
}

#[test]
fn text_is_read_however_xml_writes_it() {
    let inline = |inside| {
        read(workbook(&format!(r#"<x:row><x:c t='inlineStr'><x:is>{inside}</x:is></x:c></x:row>"#), false), |_| {})
    };
    for (inside, text) in [
        ("<t> a &amp; &#233; </t>", "a & é"),
        (r#"<r><rPr><b/></rPr><t xml:space="preserve">a </t></r><r><t>b</t></r><rPh><t>c</t></rPh>"#, "a b"),
        ("<t>a<!-- b --><![CDATA[<c>]]></t>", "a<c>"),
        ("<t>a_x0009_b_x005F_x0041__xD83D__xDE00__x</t>", "a\tb_x0041_😀_x"),
    ] {
        assert_eq!(inline(inside).unwrap(), format!("{text}\n"));
    }
    assert!(inline("<t>&what;</t>").unwrap_err().contains("&what; stands for nothing"));
    let bad_index = read(workbook(r#"<row><c r="B3" t="s"><v>1</v></c></row>"#, false), |_| {});
    assert!(bad_index.unwrap_err().contains(r#""1" in cell B3 is no index of a shared string"#));
}

#[test]
fn the_usual_cells_read_as_they_do_in_any_other_spelling() {
    let cells = r#"<row><c r="A1" s="5"><v>18</v></c><c r="B1" s="0" t="s"><v>0</v></c><c r="C1" s="1"/><c><v>4</v></c>
        </row><row><c r="B2" t="n"><v>-1.5E-3</v></c><c r="C2"><v></v></c><c r="D2" t="str"><v>1.5</v></c></row>"#;
    for cells in [cells.to_owned(), cells.replace('"', "'")] {
        assert_eq!(
            read(workbook(&cells, false), |_| {}).unwrap(),
            "00018,\"5\"\" pipe, bent\",,4\n,-0.0015,,\"1.5\"\n"
        );
    }
}

#[test]
fn a_long_sheet_is_the_same_on_any_threads() {
    let (mut rows, mut table) = (String::new(), String::new());
    for row in 1..20_000 {
        // Only some rows say where they are, and what looks like the start of one may be text.
        let number = if row / 3000 % 2 == 0 { format!(r#" r="{row}""#) } else { String::new() };
        let tag = r#"<row r='1'>"#;
        rows +=
            &format!(r#"<row{number}><c><v>{row}</v></c><!--{tag}--><c t="str"><v><![CDATA[{tag}]]></v></c></row>"#);
        table += &format!("{row},{tag}\n");
    }
    for threads in [1, 2, 5] {
        let read = read(workbook(&rows, false), |options| (options.threads, options.unpack_limit) = (threads, 1 << 30));
        assert!(read.unwrap() == table, "{threads}");
    }
}
