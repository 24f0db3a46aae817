//! What the name of an output says of its format. No output may be in another.

use std::io;
use std::path::Path;

use shardpath_engine::input::Format;
use shardpath_storage::{Location, OutputError};

/// The extensions that make an output compressed.
pub const COMPRESSED: [&str; 3] = ["gz", "zst", "bz2"];

/// What a name can say.
#[derive(Clone, Copy, PartialEq)]
enum Named {
    /// A format of text, which suits contents of these formats.
    Text(&'static str, &'static [Format]),
    /// A binary format of tables or documents.
    Binary(&'static str),
    /// An archive, or a compression that outputs do not have.
    Packed(&'static str),
}

const NAMES: &[(&[&str], Named)] = &[
    (&["jsonl", "ndjson", "jsonlines"], Named::Text("JSON Lines", &[Format::Jsonl])),
    (&["json"], Named::Text("JSON", &[Format::Json, Format::Jsonl])),
    (&["xml"], Named::Text("XML", &[Format::Xml])),
    (&["parquet", "pq"], Named::Binary("Parquet")),
    (&["xlsx", "xlsm", "xlsb", "xls"], Named::Binary("an Excel workbook")),
    (&["ods"], Named::Binary("an OpenDocument spreadsheet")),
    (&["arrow", "feather"], Named::Binary("Arrow")),
    (&["avro"], Named::Binary("Avro")),
    (&["orc"], Named::Binary("ORC")),
    (&["sqlite", "sqlite3"], Named::Binary("an SQLite database")),
    (&["pdf"], Named::Binary("PDF")),
    (&["zip"], Named::Packed("a zip archive")),
    (&["tar", "tgz"], Named::Packed("a tar archive")),
    (&["7z"], Named::Packed("a 7z archive")),
    (&["rar"], Named::Packed("a RAR archive")),
    (&["xz", "lzma"], Named::Packed("xz")),
    (&["lz4"], Named::Packed("LZ4")),
    (&["gzip"], Named::Packed("gzip")),
    (&["zstd"], Named::Packed("zstd")),
    (&["bzip2"], Named::Packed("bzip2")),
];

impl Named {
    /// What a name says, under a compression that outputs have.
    fn by(file: &Location) -> Option<Self> {
        let path = file.path();
        let unpacked = extension_among(path, &COMPRESSED).map_or(path.to_owned(), |_| path.with_extension(""));
        NAMES.iter().find(|(extensions, _)| extension_among(&unpacked, extensions).is_some()).map(|&(_, named)| named)
    }

    fn refusal(self, output: &Location, otherwise: &str) -> OutputError {
        let reason = match self {
            Self::Text(name, _) | Self::Binary(name) => format!("its name says {name}, but {otherwise}"),
            Self::Packed(name) => format!("its name says {name}; to compress an output, end it in .gz, .zst or .bz2"),
        };
        OutputError::of(output, io::Error::new(io::ErrorKind::InvalidInput, reason))
    }
}

/// The one of these extensions that the path has, in any letter case.
pub fn extension_among<'e>(path: &Path, extensions: &[&'e str]) -> Option<&'e str> {
    let own = path.extension()?;
    extensions.iter().copied().find(|extension| own.eq_ignore_ascii_case(extension))
}

/// Fails if the name of a file or folder says another format than that of the lines which are to go there.
pub fn check_name_for_lines(output: impl Into<Location>, lines: Format) -> Result<(), OutputError> {
    let output = output.into();
    let otherwise = match lines {
        Format::Jsonl => "these lines are written as JSON Lines; end it in .jsonl",
        _ => "these lines are written as CSV; end it in .csv",
    };
    match Named::by(&output) {
        Some(Named::Text(_, suited)) if suited.contains(&lines) => Ok(()),
        named => named.map_or(Ok(()), |named| Err(named.refusal(&output, otherwise))),
    }
}

/// Fails if the name says a format that is no text.
pub fn check_name_for_text(output: impl Into<Location>) -> Result<(), OutputError> {
    let output = output.into();
    match Named::by(&output) {
        None | Some(Named::Text(..)) => Ok(()),
        Some(named) => Err(named.refusal(&output, "this output is text; give it another extension")),
    }
}

/// Fails if the name of a copy says a format or a compression that the name of its original does not.
pub fn check_name_for_copy(copy: &Location, original: &Location) -> Result<(), OutputError> {
    // Printouts are in whatever format of text the rules give them.
    let is_free_text = extension_among(original.path(), &["txt"]).is_some();
    let differs =
        |named: &Named| Named::by(original) != Some(*named) && !(is_free_text && matches!(named, Named::Text(..)));
    let compression =
        extension_among(copy.path(), &COMPRESSED).filter(|&own| extension_among(original.path(), &[own]).is_none());
    let Some(Named::Text(name, _) | Named::Binary(name) | Named::Packed(name)) =
        Named::by(copy).filter(differs).or(compression.map(Named::Packed))
    else {
        return Ok(());
    };
    let original = original.name();
    Err(Named::Binary(name).refusal(copy, &format!("it is a plain copy of {original}; give it that file's extension")))
}
