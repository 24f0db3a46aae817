//! One table in each format that calamine reads. The files are made here, by their specifications.

use std::io::{Cursor, Write};

use super::xlsx::tests::{RELATIONS, archive, options, read};
use super::*;

/// The format codes of styles 1 to 5, and a number in each of them and in style 0.
const CODES: [&str; 5] = ["00000", "dd.mm.yyyy", "hh:mm:ss.000", "[h]:mm", "yyyy-mm-dd hh:mm"];
const NUMBERS: [f64; 6] = [0.1 + 0.2, 1850.0, 45351.75, 0.500_002_893_518_5, 1.25, 45351.75];
const TABLE: &str = "\n\"7.125\",,,,,\n0.3,01850,2024/02/29,12:00:00.250,30:00:00,2024/02/29 18:00:00\n";

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn compound_file(stream: &str, bytes: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream).unwrap().write_all(bytes).unwrap();
    file.flush().unwrap();
    file.into_inner().into_inner()
}

fn xls_record(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    [words(&[kind, parts.concat().len() as u16]), parts.concat()].concat()
}

/// The sheet `Old` is hidden, and `New` has the table and any `further` records.
fn xls(further_globals: &[u8], further_cells: &[u8]) -> Vec<u8> {
    let string = |text: &str| [&words(&[text.len() as u16])[..], &[1], &utf16(text)].concat();
    let whole = |kind, records: &[u8]| {
        [&xls_record(0x809, &[&words(&[0x600, kind]), &[0; 12]])[..], records, &xls_record(0xA, &[])].concat()
    };
    let label = |text| xls_record(0x204, &[&words(&[1, 0, 0]), &string(text)]);
    let number = |(style, number): (u16, f64)| xls_record(0x203, &[&words(&[2, style, style]), &number.to_le_bytes()]);
    let cells = [label("7.125"), (0..).zip(NUMBERS).flat_map(number).collect(), further_cells.into()].concat();
    let sheets = [whole(0x10, &label("old")), whole(0x10, &cells)];
    let globals = |start: usize| {
        let codes = (164..).zip(CODES).flat_map(|(id, code)| xls_record(0x41E, &[&words(&[id]), &string(code)]));
        let styles = [0, 164, 165, 166, 167, 168].map(|id| xls_record(0xE0, &[&words(&[0, id]), &[0; 16]]));
        let entry =
            |start: usize, state, name: &[u8]| xls_record(0x85, &[&numbers(&[start as u32]), &[state, 0, 3, 0], name]);
        let entries = [entry(start, 1, b"Old"), entry(start + sheets[0].len(), 0, b"New")];
        whole(5, &[further_globals.into(), codes.collect(), styles.concat(), entries.concat()].concat())
    };
    compound_file("Workbook", &[globals(globals(0).len()), sheets.concat()].concat())
}

fn xlsb() -> Vec<u8> {
    let record = |kind: u16, parts: &[&[u8]]| {
        let kind = if kind < 128 { vec![kind as u8] } else { vec![kind as u8 | 0x80, (kind >> 7) as u8] };
        [kind, vec![parts.concat().len() as u8], parts.concat()].concat()
    };
    let string = |text: &str| [numbers(&[text.len() as u32]), utf16(text)].concat();
    let row = |row| record(0, &[&numbers(&[row]), &[0; 13]]);
    let label = |text| [row(1), record(6, &[&numbers(&[0, 0]), &string(text)])].concat();
    let sheet = |cells: &[u8]| {
        [&record(129, &[])[..], &record(148, &[&[0; 16]]), &record(145, &[]), cells, &record(146, &[])].concat()
    };
    // Every other cell leaves its column out.
    let number = |(style, number): (u32, f64)| match style % 2 {
        0 => record(5, &[&numbers(&[style, style]), &number.to_le_bytes()]),
        _ => record(16, &[&numbers(&[style]), &number.to_le_bytes()]),
    };
    let cells = [label("7.125"), row(2), (0..).zip(NUMBERS).flat_map(number).collect()].concat();
    let entry = |state, name| record(156, &[&numbers(&[state, 1]), &string(name), &string(name)]);
    let book = [record(131, &[]), entry(1, "Old"), entry(0, "New"), record(144, &[]), record(132, &[])].concat();
    let style = |id| record(47, &[&words(&[0, id]), &[0; 12]]);
    let styles = [
        record(615, &[&numbers(&[5])]),
        (164..).zip(CODES).flat_map(|(id, code)| record(44, &[&words(&[id]), &string(code)])).collect(),
        [record(626, &[&numbers(&[1])]), style(165), record(617, &[&numbers(&[6])])].concat(),
        [0, 164, 165, 166, 167, 168].map(style).concat(),
    ];
    let link = |id| format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/worksheet" Target="worksheets/{id}.bin"/>"#);
    let links = format!("<Relationships>{}{}</Relationships>", link("Old"), link("New"));
    archive(&[
        ("[Content_Types].xml", b"<Types/>".to_vec()),
        ("xl/workbook.bin", book),
        ("xl/_rels/workbook.bin.rels", links.into()),
        ("xl/styles.bin", styles.concat()),
        ("xl/worksheets/Old.bin", sheet(&label("old"))),
        ("xl/worksheets/New.bin", sheet(&cells)),
    ])
}

/// The date takes its style from its column, and the code its format from a named style.
fn ods(further_rows: &str) -> Vec<u8> {
    let named = r#"<s><number:number-style style:name="N1"><number:number number:decimal-places="0"
        number:min-integer-digits="5"/></number:number-style><number:number-style style:name="N6"><number:number
        number:decimal-places="0" number:min-integer-digits="9"><number:embedded-text number:position="4">-</number:embedded-text>
        <number:embedded-text number:position="6">-</number:embedded-text></number:number></number:number-style>
        <style:style style:name="Code" style:family="table-cell" style:data-style-name="N1"/></s>"#;
    let styles = [2, 3, 4, 5, 6]
        .map(|n| format!(r#"<style:style style:name="c{n}" style:family="table-cell" style:data-style-name="N{n}"/>"#));
    let text = |text| format!(r#"<table:table-row/><table:table-row>{}</table:table-row>"#, ods_text(text));
    let cell = |style, kind, attribute, value| {
        format!(r#"<table:table-cell {style} office:value-type="{kind}" office:{attribute}="{value}"/>"#)
    };
    let cells = [
        cell("", "float", "value", "0.30000000000000004"),
        cell(r#"table:style-name="c1""#, "float", "value", "1850"),
        cell("", "date", "date-value", "2024-02-29T18:00:00"),
        cell(r#"table:style-name="c3""#, "time", "time-value", "PT36H00M00.25S"),
        cell(r#"table:style-name="c4""#, "time", "time-value", "P1DT6H"),
        cell(r#"table:style-name="c5""#, "date", "date-value", "2024-02-29T18:00:00"),
    ];
    let content = format!(
        r#"<d><number:date-style style:name="N2"><number:day/><number:text>.</number:text><number:month/></number:date-style>
        <number:time-style style:name="N3"><number:hours/><number:seconds number:decimal-places="3"/></number:time-style>
        <number:time-style style:name="N4" number:truncate-on-overflow="false"><number:hours/></number:time-style>
        <number:date-style style:name="N5"><number:year/><number:minutes/></number:date-style>
        <style:style style:name="c1" style:family="table-cell" style:parent-style-name="Code"/>{}
        <style:style style:name="t" style:family="table"><style:table-properties table:display="false"/></style:style>
        <table:table table:name="Old" table:style-name="t">{}</table:table><table:table table:name="New">
        <table:table-column table:number-columns-repeated="2"/><table:table-column table:default-cell-style-name="c2"/>
        {}<table:table-row>{}<table:table-cell table:number-columns-repeated="16000"/></table:table-row>{further_rows}
        </table:table></d>"#,
        styles.concat(),
        text("old"),
        text("7.125"),
        cells.concat()
    );
    archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<m/>"),
        ("styles.xml", named),
        ("content.xml", &content),
    ])
}

fn ods_text(text: &str) -> String {
    format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
}

fn all() -> [Vec<u8>; 3] {
    [xls(&[], &[]), xlsb(), ods("")]
}

#[test]
fn every_format_follows_the_rules_for_workbooks() {
    for bytes in all() {
        let sheet = workbook_as_csv(Box::new(Cursor::new(bytes.clone())), options()).unwrap();
        assert_eq!((&*io::read_to_string(sheet.csv).unwrap(), sheet.chosen.as_deref()), (TABLE, Some("New")));
        assert_eq!(read(bytes.clone(), |options| options.sheet = Some("old".into())).unwrap(), "\nold\n");
        assert_eq!(
            read(bytes.clone(), |options| (options.skip_rows, options.skip_footer) = (1, 1)).unwrap(),
            "\"7.125\"\n"
        );
        assert!(read(bytes, |options| options.unpack_limit = 200).unwrap_err().contains("--max-unpacked-size"));
    }
}

#[test]
fn a_damaged_workbook_is_refused() {
    for bytes in all() {
        for length in [8, 100, bytes.len() / 2] {
            assert!(read(bytes[..length].into(), |_| {}).unwrap_err().starts_with("this binary file"));
        }
    }
    for mut bytes in [xlsb(), ods("")] {
        let digit = bytes.windows(3).rposition(|found| found == b"7.1" || found == b"7\0.").unwrap();
        bytes[digit] = b'8';
        assert!(read(bytes, |_| {}).unwrap_err().contains("checksum"));
    }
}

#[test]
fn xls_has_runs_of_numbers_and_its_own_refusals() {
    let run = xls_record(
        0xBD,
        &[&words(&[3, 1, 1]), &numbers(&[7 << 2 | 2]), &words(&[2]), &numbers(&[61 << 2 | 2]), &words(&[2])],
    );
    assert_eq!(read(xls(&[], &run), |_| {}).unwrap(), format!("{TABLE},00007,1900/03/01,,,\n"));
    let far = xls_record(0x203, &[&words(&[65_535, 255, 0]), &[0; 8]]);
    for (bytes, words) in [
        (xls(&[], &far), "--max-unpacked-size"),
        (xls(&xls_record(0x2F, &[&[0; 6]]), &[]), "password-protected"),
        (compound_file("EncryptedPackage", b"x"), "password-protected"),
        (compound_file("WordDocument", b"x"), "no workbook"),
    ] {
        assert!(read(bytes, |_| {}).unwrap_err().contains(words), "{words}");
    }
}

#[test]
fn ods_has_repeats_and_formulas() {
    let with = |row: &str, cells: &str| read(ods(&format!("<table:table-row {row}>{cells}</table:table-row>")), |_| {});
    let masked =
        r#"<table:table-cell table:style-name="c6" table:number-columns-repeated="2" office:value="12345678"/>"#;
    let twice = "012-34-5678,012-34-5678,,,,\n".repeat(2);
    assert_eq!(with(r#"table:number-rows-repeated="2""#, masked).unwrap(), format!("{TABLE}{twice}"));
    assert!(
        with(r#"table:number-rows-repeated="900000""#, &ods_text("x")).unwrap_err().contains("--max-unpacked-size")
    );
    assert!(with(r#"table:number-rows-repeated="2000000""#, &ods_text("x")).unwrap_err().contains("over 1048576 rows"));
    let formula =
        |inside| format!(r#"<table:table-cell/><table:table-cell table:formula="of:=A1">{inside}</table:table-cell>"#);
    assert!(with("", &formula("")).unwrap_err().contains(r#"cell B4 of the sheet "New" has no stored result"#));
    assert_eq!(with("", &formula("<text:p/>")).unwrap(), TABLE);
}
