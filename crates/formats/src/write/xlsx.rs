//! Rows as the one sheet of a workbook. Its strings stand in their cells, so nothing is held for the end.

use std::io::{self, Write};

use shardpath_scalar::typed::{ColumnType, Field, PlainDecimal, Tick, TypedCell};
use shardpath_scalar::window;

use super::groups::{GroupFormat, RowGroup};
use super::refusal;
use super::spelling::{float_of, push_integer, push_value};
use super::zip::{Deflated, ZipStream};

const MAX_ROWS: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
/// In units of UTF-16.
const MAX_CELL_LENGTH: usize = 32_767;
/// Excel makes zeros of the digits after these.
const MAX_DIGITS: usize = 15;

/// Excel's number for 1970-01-01, and for 1900-03-01, before which spreadsheets disagree on the calendar.
const DAY_OF_1970: i64 = 25_569;
const FIRST_SOUND_DAY: i64 = 61;

const XML: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// How a cell is shown. Its number is its place among the styles of the workbook.
#[derive(Clone, Copy)]
enum Style {
    General,
    Header,
    /// What is typed into such a cell stays text too.
    Text,
    /// The general format shows twelve digits with an exponent.
    Integer,
    Date,
    Time,
    TimeWithFraction,
    Timestamp,
    TimestampWithFraction,
}

/// By [`Style`].
const FORMAT_CODES: [&str; 9] = [
    "General",
    "@",
    "@",
    "0",
    "yyyy\\-mm\\-dd",
    "hh:mm:ss",
    "hh:mm:ss.000",
    "yyyy\\-mm\\-dd\\ hh:mm:ss",
    "yyyy\\-mm\\-dd\\ hh:mm:ss.000",
];

#[derive(Clone, Copy)]
pub(super) struct Workbook;

impl GroupFormat for Workbook {
    const NAME: &str = "a workbook";
    const GROUP_ROWS: usize = 1 << 14;
    const GROUP_SIZE: usize = 1 << 20;

    type File = ZipStream;
    type Encoded = Deflated;

    fn start(self, fields: &[Field], out: &mut Vec<u8>) -> io::Result<ZipStream> {
        if fields.len() > MAX_COLUMNS {
            return Err(refusal(format!("there are {} columns, and a sheet holds 16,384", fields.len())));
        }
        let (mut zip, mut sheet) = (ZipStream::default(), sheet_start(fields).into_bytes());
        let names = fields.iter().map(|field| (field, TypedCell::Text(&field.name)));
        push_row(1, &Vec::from_iter(names), Style::Header, &mut sheet)?;
        let parts = fixed_parts().map(|(name, text)| (name, [XML, &text].concat().into_bytes()));
        for (name, text) in parts.into_iter().chain([("xl/worksheets/sheet1.xml", sheet)]) {
            zip.start_file(name, out)?;
            zip.append(Deflated::of(&text)?, out)?;
        }
        Ok(zip)
    }

    fn encode(self, group: &RowGroup) -> io::Result<Deflated> {
        let mut xml = Vec::new();
        group.each_row(|row, cells| push_row(row + 2, cells, Style::Text, &mut xml))?;
        Deflated::of(&xml)
    }

    fn append(zip: &mut ZipStream, rows: Deflated, out: &mut Vec<u8>) -> io::Result<()> {
        zip.append(rows, out)
    }

    fn end(mut zip: ZipStream, out: &mut Vec<u8>) -> io::Result<()> {
        zip.append(Deflated::of(b"</sheetData></worksheet>")?, out)?;
        zip.finish(out)
    }
}

/// The parts besides the sheet, under their names.
fn fixed_parts() -> [(&'static str, String); 5] {
    let content = |part: &str, kind: &str| {
        let kind = format!("application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml");
        format!(r#"<Override PartName="/xl/{part}.xml" ContentType="{kind}"/>"#)
    };
    let contents =
        [content("workbook", "sheet.main"), content("worksheets/sheet1", "worksheet"), content("styles", "styles")];
    let types = format!(
        r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="{}"/>{}</Types>"#,
        "application/vnd.openxmlformats-package.relationships+xml",
        contents.concat()
    );
    let kinds = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let relationships = |targets: &[(&str, &str)]| {
        let each = targets.iter().zip(1..).map(|((kind, target), id)| {
            format!(r#"<Relationship Id="rId{id}" Type="{kinds}/{kind}" Target="{target}"/>"#)
        });
        format!(
            r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{}</Relationships>"#,
            String::from_iter(each)
        )
    };
    let workbook = format!(
        r#"<workbook xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{kinds}">{}</workbook>"#,
        r#"<bookViews><workbookView/></bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>"#
    );
    [
        ("[Content_Types].xml", types),
        ("_rels/.rels", relationships(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml", workbook),
        (
            "xl/_rels/workbook.xml.rels",
            relationships(&[("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")]),
        ),
        ("xl/styles.xml", styles()),
    ]
}

fn styles() -> String {
    const FIRST_OWN_FORMAT: usize = 164;
    let (mut formats, mut styles) = (Vec::new(), String::new());
    for (style, code) in FORMAT_CODES.into_iter().enumerate() {
        let built_in = [("General", 0), ("0", 1), ("@", 49)].into_iter().find(|&(other, _)| other == code);
        let id = built_in.map_or(FIRST_OWN_FORMAT + style, |(_, id)| id);
        formats.extend(built_in.is_none().then(|| format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#)));
        let font = usize::from(style == Style::Header as usize);
        styles += &format!(
            r#"<xf numFmtId="{id}" fontId="{font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>"#
        );
    }
    let font = r#"<sz val="11"/><name val="Calibri"/>"#;
    [
        &format!(r#"<styleSheet xmlns="{SCHEMAS}/spreadsheetml/2006/main">"#),
        &format!(r#"<numFmts count="{}">{}</numFmts>"#, formats.len(), formats.concat()),
        &format!(r#"<fonts count="2"><font>{font}</font><font><b/>{font}</font></fonts>"#),
        r#"<fills count="2"><fill><patternFill patternType="none"/></fill>"#,
        r#"<fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>"#,
        r#"<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>"#,
        &format!(r#"<cellXfs count="{}">{styles}</cellXfs>"#, FORMAT_CODES.len()),
        r#"<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"#,
    ]
    .concat()
}

/// The header row stays in view, and no column is so narrow that it shows `###`.
fn sheet_start(fields: &[Field]) -> String {
    let columns = fields.iter().zip(1..).map(|(field, number)| {
        let least = if let ColumnType::Timestamp { .. } = field.kind { 24 } else { 17 };
        let width = (field.name.chars().count() + 2).clamp(least, 50);
        format!(r#"<col min="{number}" max="{number}" width="{width}" customWidth="1"/>"#)
    });
    [
        XML,
        &format!(r#"<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><sheetViews><sheetView workbookViewId="0">"#),
        r#"<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>"#,
        &if fields.is_empty() { String::new() } else { format!("<cols>{}</cols>", String::from_iter(columns)) },
        "<sheetData>",
    ]
    .concat()
}

/// Appends the row that has this number, from 1.
fn push_row(number: usize, cells: &[(&Field, TypedCell)], text_style: Style, out: &mut Vec<u8>) -> io::Result<()> {
    if number > MAX_ROWS {
        return Err(refusal(
            "a sheet holds 1,048,575 rows below its header, and there are more; write Parquet or CSV".into(),
        ));
    }
    let mut digits = itoa::Buffer::new();
    let row = digits.format(number).as_bytes();
    [b"<row r=\"", row, b"\">"].iter().for_each(|part| window::push(part, out));
    for (place, &(field, cell)) in cells.iter().enumerate() {
        // The last cell is always there, so that a reader which streams rows finds them all equally long.
        if cell == TypedCell::Null && place + 1 < cells.len() {
            continue;
        }
        out.extend_from_slice(b"<c r=\"");
        push_column_letters(place, out);
        window::push(row, out);
        match cell {
            TypedCell::Null => out.extend_from_slice(b"\"/>"),
            TypedCell::Number(value, places) => push_number(field.kind, value, places, out),
            TypedCell::Text(text) if text.len() > MAX_CELL_LENGTH && text.encode_utf16().count() > MAX_CELL_LENGTH => {
                let (name, length) = (shardpath_scalar::text::prefix(&field.name, 80), text.encode_utf16().count());
                return Err(refusal(format!(
                    "{name:?} has {length} characters in row {number}, and a cell holds 32,767"
                )));
            }
            TypedCell::Text(text) => push_string(text_style, out, |out| push_escaped(text, out)),
        }
    }
    out.extend_from_slice(b"</row>");
    Ok(())
}

fn push_column_letters(place: usize, out: &mut Vec<u8>) {
    if place >= 26 {
        push_column_letters(place / 26 - 1, out);
    }
    out.push(b'A' + (place % 26) as u8);
}

/// Appends the rest of a cell after its address. What a spreadsheet would round, or cannot show, is spelt as text.
fn push_number(kind: ColumnType, number: i64, places: u8, out: &mut Vec<u8>) {
    let spell = |out: &mut Vec<u8>| push_value(kind, number, places, out);
    let has_few_digits = || {
        number.unsigned_abs() < 10u64.pow(MAX_DIGITS as u32)
            || places > 0 && PlainDecimal::of_units(number, places).significant_digits() <= MAX_DIGITS
    };
    match kind {
        ColumnType::Boolean => _ = write!(out, "\" t=\"b\"><v>{number}</v></c>"),
        ColumnType::Float { .. } if float_of(number).is_finite() => push_numeric(Style::General, out, spell),
        ColumnType::Integer { .. } | ColumnType::Decimal { .. } if has_few_digits() => {
            push_numeric(if places == 0 { Style::Integer } else { Style::General }, out, spell)
        }
        ColumnType::Date if number + DAY_OF_1970 >= FIRST_SOUND_DAY => {
            push_numeric(Style::Date, out, |out| push_integer(number + DAY_OF_1970, out))
        }
        _ if let Some((style, days)) = serial_time(kind, number) => {
            push_numeric(style, out, |out| out.extend_from_slice(zmij::Buffer::new().format(days).as_bytes()))
        }
        _ => push_string(Style::Text, out, spell),
    }
}

/// A time as Excel's number of days, if it is whole milliseconds.
fn serial_time(kind: ColumnType, ticks: i64) -> Option<(Style, f64)> {
    let (tick, first_day, least_day, styles) = match kind {
        ColumnType::Time(tick) => (tick, 0, 0, [Style::Time, Style::TimeWithFraction]),
        ColumnType::Timestamp { tick, .. } => {
            (tick, DAY_OF_1970, FIRST_SOUND_DAY, [Style::Timestamp, Style::TimestampWithFraction])
        }
        _ => return None,
    };
    let (per_millisecond, per_day) = (tick.per_second() / 1000, Tick::Millisecond.per_day());
    let milliseconds = ticks / per_millisecond + first_day * per_day;
    (ticks % per_millisecond == 0 && milliseconds >= least_day * per_day)
        .then(|| (styles[usize::from(milliseconds % 1000 != 0)], milliseconds as f64 / per_day as f64))
}

fn push_numeric(style: Style, out: &mut Vec<u8>, value: impl FnOnce(&mut Vec<u8>)) {
    push_style(style, out);
    out.extend_from_slice(b"><v>");
    value(out);
    out.extend_from_slice(b"</v></c>");
}

/// A cell of this type is never a formula, whatever it starts with.
fn push_string(style: Style, out: &mut Vec<u8>, text: impl FnOnce(&mut Vec<u8>)) {
    push_style(style, out);
    out.extend_from_slice(b" t=\"inlineStr\"><is><t xml:space=\"preserve\">");
    text(out);
    out.extend_from_slice(b"</t></is></c>");
}

fn push_style(style: Style, out: &mut Vec<u8>) {
    out.extend_from_slice(&[b'"', b' ', b's', b'=', b'"', b'0' + style as u8, b'"']);
}

/// What XML cannot hold is spelt `_x0001_`, and so is the start of a text that looks like such a spelling.
fn push_escaped(text: &str, out: &mut Vec<u8>) {
    if window::is_plain_ascii(text.as_bytes(), *b"<>&_") {
        return window::push(text.as_bytes(), out);
    }
    let looks_escaped =
        |rest: &[u8]| matches!(rest, [b'_', b'x', code @ .., b'_'] if code.iter().all(u8::is_ascii_hexdigit));
    for (at, character) in text.char_indices() {
        match character {
            '<' => out.extend_from_slice(b"&lt;"),
            '>' => out.extend_from_slice(b"&gt;"),
            '&' => out.extend_from_slice(b"&amp;"),
            '\r' => out.extend_from_slice(b"&#13;"),
            '_' if text.as_bytes().get(at..at + 7).is_some_and(looks_escaped) => out.extend_from_slice(b"_x005F_"),
            '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}' => {
                _ = write!(out, "_x{:04X}_", u32::from(character))
            }
            _ => out.extend_from_slice(&text.as_bytes()[at..at + character.len_utf8()]),
        }
    }
}
