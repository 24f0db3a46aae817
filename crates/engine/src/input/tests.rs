use std::fs::{self, File};
use std::io::{Cursor, Write};

use super::*;

/// Gives a few bytes at a time, so that every step meets its input in pieces.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(1 + self.0.position() as usize % 61);
        self.0.read(&mut buffer[..length])
    }
}

#[derive(Debug, PartialEq)]
struct Reading {
    text: String,
    head: String,
    format: Format,
    delimiter: char,
    detected: bool,
    line_end: &'static str,
    skipped_lines: u64,
}

fn text_of(source: Source) -> io::Result<String> {
    match source {
        Source::File(text) => text_of(Source::Stream(Box::new(text))),
        Source::Memory(bytes) => Ok(String::from_utf8_lossy(&bytes).into()),
        Source::Stream(mut stream) => {
            let mut bytes = Vec::new();
            stream.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into())
        }
        Source::Batches(_) => unreachable!("a frame has no text"),
    }
}

/// Reads the bytes from memory, a file and a stream, which must agree.
fn open(data: Data, options: &ReadOptions) -> Result<Input, InputError> {
    super::open(data, &shardpath_host::LocalHost::of_process(), options, ReadNeeds::default())
}

fn read_as(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reading, String> {
    let bytes = bytes.as_ref();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let [from_memory, from_file, from_stream] = [
        Data::Bytes { name: name.into(), bytes: bytes.into() },
        Data::Path(folder.path().join(name)),
        Data::Reader { name: name.into(), reader: Box::new(Trickle(Cursor::new(bytes.into()))) },
    ]
    .map(|data| {
        let input = open(data, options).map_err(|error| error.cause.to_string())?;
        Ok(Reading {
            text: text_of(input.source).map_err(|error| error.to_string())?,
            head: input.head,
            format: input.format,
            delimiter: input.dialect.delimiter.into(),
            detected: input.delimiter_detected,
            line_end: input.line_end,
            skipped_lines: input.skipped_lines,
        })
    });
    assert!(from_memory == from_file && from_file == from_stream, "the ways of reading disagree");
    from_memory
}

fn read(bytes: impl AsRef<[u8]>) -> Reading {
    read_with(bytes, |_| {}).unwrap()
}

fn read_with(bytes: impl AsRef<[u8]>, change: impl FnOnce(&mut ReadOptions)) -> Result<Reading, String> {
    let mut options = ReadOptions::default();
    change(&mut options);
    read_as("data.csv", bytes, &options)
}

fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let message = read_with(bytes, |_| {}).unwrap_err();
    assert!(message.contains(words), "{message}");
}

/// Too large to be read at once.
fn large_table() -> String {
    "1234567,some text that fills the line,89\n".repeat(7000)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn large_plain_files_stay_in_place_and_are_watched() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "\u{feff}sep=,\r\n{}\x1a", large_table()).unwrap();
    let input = open(Data::Path(file.path().into()), &ReadOptions::default()).unwrap();
    let Source::File(text) = &input.source else { unreachable!() };
    assert!(text_of(Source::File(text.clone())).unwrap() == large_table());
    assert_eq!(input.size, Some(large_table().len() as u64));
    input.check_unchanged().unwrap();
    file.write_all(b"more").unwrap();
    assert!(input.check_unchanged().unwrap_err().to_string().contains("changed"));
    File::create(&file).unwrap();
    assert!(input.check_unchanged().unwrap_err().to_string().contains("shrank"));
    assert!(text_of(input.source).unwrap_err().to_string().contains("shrank"));
}

#[test]
fn a_spooled_stream_is_a_file() {
    let reader = Box::new(Cursor::new(large_table()));
    let mut input = open(Data::Reader { name: "pipe".into(), reader }, &ReadOptions::default()).unwrap();
    assert_eq!(input.size, None);
    input.spool().unwrap();
    assert!(matches!(input.source, Source::File(..)));
    assert!(text_of(input.source).unwrap() == large_table());
}

#[test]
fn paths_that_cannot_be_read_are_explained() {
    let folder = tempfile::tempdir().unwrap();
    let opened = |name| open(Data::Path(folder.path().join(name)), &ReadOptions::default());
    let message = |name| opened(name).err().unwrap().to_string();
    fs::write(folder.path().join("a#1.csv"), "a").unwrap();
    assert!(message("gone.csv").ends_with("gone.csv: there is no such file"));
    assert!(message(".").contains("is a directory"));
    assert!(message("a#1.csv#x#y").contains("not a workbook, so it has no sheet \"x#y\""));
    assert_eq!(opened("a#1.csv").unwrap().head, "a");
}

#[test]
fn every_member_is_unpacked_and_damage_names_the_format() {
    for (name, pack) in [("gzip", gzip as fn(&[u8]) -> Vec<u8>), ("zstd", zstd), ("bzip2", bzip2)] {
        let packed = [pack(b""), pack(b"a;b\n1;"), pack(b"2\n\x1a")].concat();
        assert_eq!(read(&packed), read("a;b\n1;2\n"));
        assert_refused(&packed[..packed.len() - 3], &format!("{name} data is cut short"));
        assert_refused([&packed[..], b"trailing rubbish"].concat(), &format!("{name} data is corrupt"));
    }
    assert!(read(gzip(&zstd(large_table().as_bytes()))).text == large_table());
    assert_refused(gzip(&gzip(&gzip(&gzip(b"a")))), "compressed more than");
}

#[test]
fn text_that_begins_like_another_format_is_text() {
    for text in ["BZh,qty\n1,2\n", "BZh91,qty\n1,2\n", "PAR1,PAR2\n1,PAR1", "PK,id\n", "a\0b,c\n", ""] {
        assert_eq!(read(text).text, text);
    }
}

#[test]
fn binary_data_is_refused() {
    assert_refused(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary");
    assert_refused(b"PK\x03\x04\x14\0\0\0", "xlsx");
    assert_refused(b"PAR1\x15\x04\x15", "Parquet");
    assert_refused(b"\xff\xfe\0\0a\0\0\0", "UTF-32");
    // The sample ends inside a character.
    let text = format!("\0{}", "é".repeat(5000));
    assert!(read(&text).text == text);
    let packed = gzip(&[b"PAR1\x15".as_slice(), &[0; 100]].concat());
    assert!(read_with(packed, |options| options.unpack_limit = 50).unwrap_err().contains("--max-unpacked-size"));
}

#[test]
fn documents_go_by_extension_and_are_left_alone() {
    let text = "sep=;\r\n{\"a\": 1}";
    for (name, format) in [("a.JSONL.gz", Format::Jsonl), ("a.b.json", Format::Json), ("a.xml.zst", Format::Xml)] {
        let reading = read_as(name, gzip(text.as_bytes()), &ReadOptions::default()).unwrap();
        assert_eq!((reading.format, &*reading.text, reading.delimiter, reading.line_end), (format, text, ',', "\n"));
    }
    assert_eq!(read_as("json", text, &ReadOptions::default()).unwrap().format, Format::Csv);
    assert_eq!(read_with(text, |options| options.format = Some(Format::Json)).unwrap().format, Format::Json);
}

#[test]
fn marks_and_names_choose_the_encoding() {
    let text = format!("id\ttown\r\n{}\u{feff}", "1\tŁódź 🚲\r\n".repeat(12_000));
    let marked = format!("\u{feff}{text}\x1a");
    for bytes in [marked.clone().into(), utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes)] {
        assert!(read(bytes).text == text);
    }
    let named = |bytes: &[u8], name: &str| read_with(bytes, |options| options.encoding = Some(name.into()));
    assert_eq!(named(b"\x805 caf\xe9", "Latin-1").unwrap().text, "€5 café");
    assert_eq!(named("\u{feff}é".as_bytes(), "utf-8-sig").unwrap().text, "é");
    assert_eq!(named("é".as_bytes(), "windows_1252").unwrap().text, "Ã©");
    assert_eq!(named(b"\xfe\xff\0\xe9", "utf-16").unwrap().text, "é");
    assert_eq!(named(b"\xe9\0", "utf-16-le").unwrap().text, "é");
    assert!(named(b"a", "klingon").unwrap_err().contains("--encoding \"klingon\""));
}

#[test]
fn malformed_text_is_refused_with_its_line() {
    let good = utf16(&format!("\u{feff}{}", "a\r\nb\rc\n".repeat(10_000)), u16::to_le_bytes);
    for bad in [&b"\0\xd8a\0"[..], b"a"] {
        assert_refused([&good, bad].concat(), "line 30001 is not valid UTF-16LE");
    }
}

#[test]
fn only_a_final_ctrl_z_is_dropped() {
    for start in [String::new(), "a\x1a\x1a\n".repeat(10_000)] {
        for (end, kept) in [("\x1a", ""), ("1\x1a\x1a", "1\x1a"), ("\x1a\n", "\x1a\n")] {
            assert!(read(format!("{start}{end}")).text == format!("{start}{kept}"), "{end:?}");
        }
    }
}

#[test]
fn skipped_lines_ignore_quotes() {
    let skipping = |text: &str, count| {
        let reading = read_with(text, |options| options.skip_lines = count).unwrap();
        (reading.text, reading.skipped_lines, reading.delimiter)
    };
    assert_eq!(skipping("\"title\r\n\rx\na;b\n", 3), ("a;b\n".into(), 3, ';'));
    assert_eq!(skipping(&format!("{}\r\na", "x".repeat(40_959)), 1), ("a".into(), 1, ','));
    assert_eq!(skipping("a\nb", u64::MAX), (String::new(), 1, ','));
    assert_eq!(skipping("title\nsep=|\na,b", 1), ("a,b".into(), 2, '|'));
    assert_eq!(skipping("sep=|\ntitle\na,b", 2), ("a,b".into(), 2, '|'));
}

#[test]
fn a_sep_line_yields_only_to_the_option() {
    let named = read("\"SEP=;\"\r\na,b\n");
    assert_eq!((&*named.text, named.delimiter, named.detected, named.line_end), ("a,b\n", ';', false, "\n"));
    let given = read_with("sep=§\na|b", |options| options.delimiter = Some(b'|')).unwrap();
    assert_eq!((&*given.text, given.delimiter, given.detected), ("a|b", '|', false));
    assert_eq!(read("sep=;;\n").text, "sep=;;\n");
    assert_refused("sep=§\n", "ASCII");
    assert_refused("sep=\"\n", "two different");
}

#[test]
fn the_delimiter_is_detected() {
    for (text, delimiter) in [
        ("", ','),
        ("route\nA|B\nC|D\n", ','),
        ("\r\n\nitem;price\ntea;3,50\n", ';'),
        ("\"a\";\"b,c\"\n\"1\";\"2,5\"\n", ';'),
        ("\"two\nlines\"\tb\n", '\t'),
        ("name, full|qty\nPat|1\nLee|2\n", '|'),
        ("a;b,c\n1;2,3\n", ','),
        ("a|b;c\n1|2;3", ';'),
    ] {
        let reading = read(text);
        assert_eq!((reading.delimiter, reading.detected), (delimiter, true), "{text:?}");
    }
    assert_eq!(read(format!("a;b,c\n{}{}", "1;2\n".repeat(99), "1,2\n".repeat(200))).delimiter, ';');
}

#[test]
fn the_line_end_is_that_of_the_first_record() {
    for (text, end) in [("a", "\n"), ("\"a\nb\"\r\nc\n", "\r\n"), ("a\rb\r\n", "\r"), ("\r\na\n", "\r\n")] {
        assert_eq!(read(text).line_end, end, "{text:?}");
    }
}

#[test]
fn the_head_is_whole_records() {
    let header = format!("\n\n\"{}\";b\r\n", "long\n".repeat(10_000));
    assert!(read(format!("{header}{}", "é;2\r\n".repeat(5000))).head == format!("{header}{}", "é;2\r\n".repeat(100)));
    let endless = "x".repeat(1 << 20);
    let limited = |text: String| {
        read_with(text, |options| {
            *options = ReadOptions { delimiter: Some(b','), max_record_size: 99, ..options.clone() }
        })
    };
    assert_eq!(limited(format!("a\nb\n{endless}")).unwrap().head, "a\nb\n");
    assert!(limited(format!("\"a\nb\n{endless}")).unwrap_err().contains("--max-record-size"));
}

fn without_footer(text: impl AsRef<[u8]>, lines: u64) -> Reading {
    read_with(text, |options| options.skip_footer = lines).unwrap()
}

#[test]
fn a_footer_is_the_last_lines_that_are_not_blank() {
    for (kept, footer, lines) in [
        ("a,b\n1,2\n", &b"Total,2"[..], 1),
        ("a;b\r\n1;2\r\n\r\n", b"Total;2\r\n;\r\nend\r\n \r\n\"\";\"\"\r\n\x1a", 2),
        ("a,b\r1,2\r", b"end\r", 1),
        ("a,b\n1,2\n", b"\"Note:\n\nsay \"\"hi\"\"\",\"and\nmore\n\"\n", 1),
        ("a,b\n1,\"x\ny\"\n", b"\"never closed\nend\n", 2),
        ("a,b\n1,\"x\n\"\n", b"pipes of 5\"\n", 1),
        ("a,b\n1,2\n", b"\"stray\n\"Total\",\"2\"\n", 2),
        ("a,b\n1,\"open\n2,3\n", b"end\n", 1),
        ("a,b\n1,2\n", b"Gr\xf6\xdfe\n", 1),
        ("", b"a,b\n1,2\n", u64::MAX),
    ] {
        let reading = without_footer([kept.as_bytes(), footer].concat(), lines);
        assert_eq!((&*reading.text, &*reading.head), (kept, kept), "{}", footer.escape_ascii());
    }
    let options = ReadOptions { skip_footer: 1, ..ReadOptions::default() };
    assert_eq!(read_as("a.jsonl", "{\"a\": \"1\"}\n{\"n\": \"\"}\n{}\n", &options).unwrap().text, "{\"a\": \"1\"}\n");
}

#[test]
fn a_footer_is_found_alike_in_long_streams_and_maps() {
    let table = "1234567,\"some text\nthat fills the line\",89\n".repeat(60_000);
    for (footer, lines) in [("\"a\nb\"\nend".to_owned(), 2), (",,\n".repeat(200_000), 0), (table.clone(), 60_000)] {
        let text = format!("{table}end\n{footer}");
        assert!(without_footer(&text, lines + 1).text == table, "{lines}");
    }
    assert!(without_footer(gzip(format!("{table}end").as_bytes()), 1).text == table);

    let mut file = tempfile::NamedTempFile::new().unwrap();
    writeln!(file, "{table}end").unwrap();
    let options = ReadOptions { skip_footer: 1, max_record_size: 1000, ..ReadOptions::default() };
    let input = open(Data::Path(file.path().into()), &options).unwrap();
    assert!(matches!(input.source, Source::File(text) if text.len() == table.len()));

    let endless = Data::Reader { name: "pipe".into(), reader: Box::new(Cursor::new(table).chain(io::repeat(b'x'))) };
    let message = text_of(open(endless, &options).unwrap().source).unwrap_err().to_string();
    assert!(message.contains("--max-record-size"), "{message}");
}

#[test]
fn zeros_may_pad_the_members_of_gzip() {
    assert_eq!(read([gzip(b"a\n"), vec![0; 3], gzip(b"1\n"), vec![0; 200_000]].concat()).text, "a\n1\n");
    assert_refused([gzip(b"a\n"), vec![0; 9], b"trailing rubbish".into()].concat(), "gzip data is corrupt");
}

#[test]
fn what_is_known_to_be_no_table_is_named() {
    let mut tar = [b"a.csv".as_slice(), &[0; 507], b"a,b\n1,2\n"].concat();
    let sum = tar[..512].iter().map(|&byte| u32::from(byte)).sum::<u32>() + 8 * 32;
    tar[148..156].copy_from_slice(format!("{sum:06o}\0 ").as_bytes());
    assert_refused(&tar, "a tar archive; unpack it");
    assert_refused(gzip(&tar), "a tar archive");
    assert_refused("%PDF-1.4\n1 0 obj\n", "a PDF document");
    assert_refused("SQLite format 3\0", "an SQLite database");
    assert_refused(b"\x04\x22\x4d\x18\0", "compressed with LZ4");
    assert_refused(b"GIF89a\x01\0\x01\0\x80", "a GIF image");
    assert_refused("\n<!DOCTYPE html>\n<p>Sign in</p>", "an HTML page");
    assert_eq!(read_with("<html>", |options| options.format = Some(Format::Csv)).unwrap().text, "<html>");
    for text in ["ORCID,name\n", "RIFF,bars\n", "GIF89a\n"] {
        assert_eq!(read(text).text, text);
    }
}

#[test]
fn the_code_pages_of_east_asia_are_encodings() {
    for (name, bytes, text) in [
        ("cp932", b"\x87\x40", "①"),
        ("CP936", b"\xd6\xd0", "中"),
        ("cp949", b"\x8c\x63", "똠"),
        ("cp950", b"\xa4\xa4", "中"),
    ] {
        assert_eq!(read_with(bytes, |options| options.encoding = Some(name.into())).unwrap().text, text);
    }
}

#[test]
fn an_xml_declaration_names_the_encoding() {
    let declaring = |name: &str| format!("<?xml version='1.0' encoding = '{name}'?><a>");
    let read = |bytes: Vec<u8>, encoding: Option<&str>| {
        let options = ReadOptions { encoding: encoding.map(String::from), ..ReadOptions::default() };
        read_as("a.xml", bytes, &options).map(|reading| reading.text.chars().last().unwrap())
    };
    assert_eq!(read([declaring("ISO-8859-2").as_bytes(), b"\xb3"].concat(), None), Ok('ł'));
    assert_eq!(read(utf16(&(declaring("UTF-16") + "ł"), u16::to_be_bytes), None), Ok('ł'));
    assert_eq!(read((declaring("utf-16") + "ł").into(), None), Ok('ł'));
    assert_eq!(read(format!("\u{feff}{}ł", declaring("latin1")).into(), None), Ok('ł'));
    assert_eq!(read((declaring("klingon") + "ł").into(), Some("utf-8")), Ok('ł'));
    assert_eq!(read_as("a.xml", declaring("latin1"), &ReadOptions::default()).unwrap().text, declaring("UTF-8"));
    assert!(read(declaring("klingon").into(), None).unwrap_err().contains("names the encoding \"klingon\""));
}
