//! What the name of an output says of its format. No output may be in another.

use std::io;
use std::path::{Path, PathBuf};

use shardpath_engine::OutputFormat;
use shardpath_engine::input::Format;
use shardpath_storage::{Location, OutputError};

/// The extensions that make an output compressed.
pub const COMPRESSED: [&str; 4] = ["gz", "zst", "bz2", "xz"];

/// What a name can say.
#[derive(Clone, Copy, PartialEq)]
enum NamedFormat {
    /// A format of text, which suits contents of these formats.
    Text(&'static str, &'static [Format]),
    /// A binary format of tables or documents.
    Binary(&'static str),
    /// An archive, or a compression that outputs do not have.
    Packed(&'static str),
}

const NAMES: &[(&[&str], NamedFormat)] = &[
    (&["jsonl", "ndjson", "jsonlines"], NamedFormat::Text("JSON Lines", &[Format::Jsonl])),
    (&["json"], NamedFormat::Text("JSON", &[Format::Json, Format::Jsonl])),
    (&["xml"], NamedFormat::Text("XML", &[Format::Xml])),
    (&["parquet", "pq"], NamedFormat::Binary("Parquet")),
    (&["xlsx", "xlsm", "xlsb", "xls"], NamedFormat::Binary("an Excel workbook")),
    (&["ods"], NamedFormat::Binary("an OpenDocument spreadsheet")),
    (&["arrow", "feather"], NamedFormat::Binary("Arrow")),
    (&["avro"], NamedFormat::Binary("Avro")),
    (&["orc"], NamedFormat::Binary("ORC")),
    (&["sqlite", "sqlite3"], NamedFormat::Binary("an SQLite database")),
    (&["pdf"], NamedFormat::Binary("PDF")),
    (&["zip"], NamedFormat::Packed("a zip archive")),
    (&["tar", "tgz"], NamedFormat::Packed("a tar archive")),
    (&["7z"], NamedFormat::Packed("a 7z archive")),
    (&["rar"], NamedFormat::Packed("a RAR archive")),
    (&["lzma"], NamedFormat::Packed("LZMA")),
    (&["lz4"], NamedFormat::Packed("LZ4")),
    (&["gzip"], NamedFormat::Packed("gzip")),
    (&["zstd"], NamedFormat::Packed("zstd")),
    (&["bzip2"], NamedFormat::Packed("bzip2")),
];

impl NamedFormat {
    /// What a name says, under a compression that outputs have.
    fn by(file: &Location) -> Option<Self> {
        let unpacked = unpacked(file.path());
        NAMES.iter().find(|(extensions, _)| extension_among(&unpacked, extensions).is_some()).map(|&(_, named)| named)
    }

    fn refusal(self, output: &Location, otherwise: &str) -> OutputError {
        let reason = match self {
            Self::Text(name, _) | Self::Binary(name) => format!("its name says {name}, but {otherwise}"),
            Self::Packed(name) => {
                format!("its name says {name}; to compress an output, end it in .gz, .zst, .bz2 or .xz")
            }
        };
        OutputError::of(output, io::Error::new(io::ErrorKind::InvalidInput, reason))
    }
}

/// The one of these extensions that the path has, in any letter case.
pub fn extension_among<'e>(path: &Path, extensions: &[&'e str]) -> Option<&'e str> {
    let own = path.extension()?;
    extensions.iter().copied().find(|extension| own.eq_ignore_ascii_case(extension))
}

/// The path without the extension of a compression that outputs have.
pub fn unpacked(path: &Path) -> PathBuf {
    extension_among(path, &COMPRESSED).map_or(path.to_owned(), |_| path.with_extension(""))
}

/// The format of the lines that go to a file or a folder: the `chosen` one, or else the one that its name says. Many
/// delimiters go by the name of CSV, so that leaves the input's.
pub fn format_for_lines(output: &Path, chosen: Option<OutputFormat>) -> Option<OutputFormat> {
    let extension = unpacked(output).extension().map(|extension| extension.to_string_lossy().to_lowercase());
    chosen.or_else(|| match &*extension? {
        "csv" => Some(OutputFormat::Delimited(None)),
        "ndjson" | "jsonlines" => Some(OutputFormat::Jsonl),
        "pq" => Some(OutputFormat::Parquet),
        other => OutputFormat::NAMES.into_iter().find(|&(name, _)| name == other).map(|(_, format)| format),
    })
}

/// Fails if the name says an archive, or a compression that outputs do not have.
pub fn check_name_for_compression(output: impl Into<Location>) -> Result<(), OutputError> {
    let output = output.into();
    let packed = NamedFormat::by(&output).filter(|named| matches!(named, NamedFormat::Packed(_)));
    packed.map_or(Ok(()), |named| Err(named.refusal(&output, "")))
}

/// Fails if the name of a file or folder says another format than that of the lines which are to go there.
pub fn check_name_for_lines(output: impl Into<Location>, lines: Format) -> Result<(), OutputError> {
    let output = output.into();
    let otherwise = match lines {
        Format::Jsonl => "these lines are written as JSON Lines; end it in .jsonl",
        _ => "these lines are written as CSV; end it in .csv",
    };
    match NamedFormat::by(&output) {
        Some(NamedFormat::Text(_, suited)) if suited.contains(&lines) => Ok(()),
        named => named.map_or(Ok(()), |named| Err(named.refusal(&output, otherwise))),
    }
}

/// Fails if the name says a format that is no text.
pub fn check_name_for_text(output: impl Into<Location>) -> Result<(), OutputError> {
    let output = output.into();
    match NamedFormat::by(&output) {
        None | Some(NamedFormat::Text(..)) => Ok(()),
        Some(named) => Err(named.refusal(&output, "this output is text; give it another extension")),
    }
}

/// Fails if the name of a copy says a format or a compression that the name of its original does not.
pub fn check_name_for_copy(copy: &Location, original: &Location) -> Result<(), OutputError> {
    // Printouts are in whatever format of text the rules give them.
    let is_free_text = extension_among(original.path(), &["txt"]).is_some();
    let differs = |named: &NamedFormat| {
        NamedFormat::by(original) != Some(*named) && !(is_free_text && matches!(named, NamedFormat::Text(..)))
    };
    let compression =
        extension_among(copy.path(), &COMPRESSED).filter(|&own| extension_among(original.path(), &[own]).is_none());
    let Some(NamedFormat::Text(name, _) | NamedFormat::Binary(name) | NamedFormat::Packed(name)) =
        NamedFormat::by(copy).filter(differs).or(compression.map(NamedFormat::Packed))
    else {
        return Ok(());
    };
    let original = original.name();
    Err(NamedFormat::Binary(name)
        .refusal(copy, &format!("it is a plain copy of {original}; give it that file's extension")))
}
