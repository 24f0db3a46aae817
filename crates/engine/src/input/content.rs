//! Telling formats apart.

use std::path::Path;

use shardpath_formats::COMPOUND_FILE_SIGNATURE;

use super::Format;

/// How much of a file decides what it is.
pub const SAMPLE_SIZE: usize = 8 << 10;

const COMPRESSION_SUFFIXES: [&str; 8] = ["gz", "gzip", "zst", "zstd", "bz2", "bzip2", "xz", "zip"];

/// What the first bytes of uncompressed data say.
pub enum Container {
    /// A zip archive, which may be a workbook.
    Zip,
    /// Microsoft's older container, which may be one too.
    CompoundFile,
    Parquet,
    Other,
}

impl Container {
    pub fn of(sample: &[u8]) -> Self {
        match sample {
            [b'P', b'K', 3, 4, _version, 0, ..] => Self::Zip,
            _ if sample.starts_with(COMPOUND_FILE_SIGNATURE) => Self::CompoundFile,
            // `PAR1` could be text. Pages and the footer open with Thrift's mark of an integer in field 1.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Self::Parquet,
            [b'P', b'A', b'R', b'1', ..] if super::encoding::is_binary(sample, encoding_rs::UTF_8) => Self::Parquet,
            _ => Self::Other,
        }
    }
}

/// The text format that a name implies, under any compression suffixes.
pub fn format_by_name(name: &str) -> Format {
    let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let (_, extensions) = name.split_once('.').unwrap_or_default();
    match extensions.rsplit('.').find(|extension| !COMPRESSION_SUFFIXES.contains(extension)) {
        Some("jsonl" | "ndjson" | "jsonlines") => Format::Jsonl,
        Some("json") => Format::Json,
        Some("xml") => Format::Xml,
        _ => Format::Csv,
    }
}
