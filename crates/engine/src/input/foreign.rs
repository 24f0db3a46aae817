//! Files that are known not to be tables which can be read.

use encoding_rs::UTF_8;

use super::encoding::is_binary;

const UNPACK: &str = "unpack it first";
const RECOMPRESS: &str = "unpack it first, or compress it with gzip, zstd, bzip2 or xz";
const EXPORT: &str = "export its table as CSV";
const CONVERT: &str = "convert it to Parquet or CSV";
const NO_TABLE: &str = "it holds no table";

/// The first bytes of each kind of file, what it is called, and what to do about it.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"%PDF-", "a PDF document", EXPORT),
    (b"7z\xbc\xaf\x27\x1c", "a 7z archive", UNPACK),
    (b"Rar!\x1a\x07", "a RAR archive", UNPACK),
    (b"PK\x05\x06", "an empty zip archive", NO_TABLE),
    (b"\x04\x22\x4d\x18", "compressed with LZ4", RECOMPRESS),
    (b"\xff\x06\0\0sNaPpY", "compressed with Snappy", RECOMPRESS),
    (b"\x1f\x9d", "compressed with Unix compress", RECOMPRESS),
    (b"SQLite format 3\0", "an SQLite database", EXPORT),
    (b"ARROW1\0\0", "an Arrow or Feather file", CONVERT),
    (b"Obj\x01", "an Avro file", CONVERT),
    (b"\x89HDF\r\n\x1a\n", "an HDF5 file", CONVERT),
    (b"\x89PNG\r\n\x1a\n", "a PNG image", NO_TABLE),
    (b"\xff\xd8\xff", "a JPEG image", NO_TABLE),
    (b"II*\0", "a TIFF image", NO_TABLE),
    (b"MM\0*", "a TIFF image", NO_TABLE),
];

/// As [`SIGNATURES`], for those that could also start a text.
const WEAK_SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"GIF8", "a GIF image", NO_TABLE),
    (b"RIFF", "an image, a sound or a film", NO_TABLE),
    (b"ORC", "an ORC file", CONVERT),
    (b"$FL2", "an SPSS file", EXPORT),
];

/// Why binary data with this start cannot be read, if its kind is known.
pub fn binary_refusal(start: &[u8]) -> Option<String> {
    let find = |signatures: &[(&[u8], &'static str, &'static str)]| {
        signatures.iter().find(|(bytes, ..)| start.starts_with(bytes)).map(|&(_, kind, advice)| (kind, advice))
    };
    let tar = is_tar(start).then_some(("a tar archive", UNPACK));
    let (kind, advice) = tar.or(find(SIGNATURES)).or(find(WEAK_SIGNATURES).filter(|_| is_binary(start, UTF_8)))?;
    Some(format!("this binary file is {kind}; {advice}"))
}

/// Why text with this start is no CSV, if its kind is known. A failed download, or an export, may be a web page.
pub fn markup_refusal(start: &[u8]) -> Option<String> {
    let start = start.trim_ascii_start();
    let opens = |with: &str| start.get(..with.len()).is_some_and(|own| own.eq_ignore_ascii_case(with.as_bytes()));
    let kind = match () {
        _ if ["<!doctype html", "<html>", "<html "].into_iter().any(opens) => "an HTML page",
        _ if opens(r"{\rtf1") => "an RTF document",
        _ => return None,
    };
    Some(format!("this is {kind}, not CSV; {EXPORT}, or give --input-format csv to read it as lines of text"))
}

/// Old archives have no signature, but every header holds the sum of its bytes, in which its own place is spaces.
fn is_tar(start: &[u8]) -> bool {
    let Some(header) = start.first_chunk::<512>().filter(|header| header.contains(&0)) else { return false };
    let sum = |bytes: &[u8]| bytes.iter().copied().map(u32::from).sum::<u32>();
    let stated = &header[148..156];
    let digits = str::from_utf8(stated).unwrap_or_default().trim_matches([' ', '\0']);
    u32::from_str_radix(digits, 8) == Ok(sum(header) - sum(stated) + sum(&[b' '; 8]))
}
