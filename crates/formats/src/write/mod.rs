//! Writes typed rows as JSON Lines, Parquet, a workbook or delimited text.
//!
//! A [`TableWriter`] has no thread and no file. Its callers lend it theirs, and it gives them bytes that depend on the
//! rows alone, not on how they were handed in.

mod delimited;
mod groups;
mod jsonl;
#[cfg(feature = "tables")]
mod parquet;
mod spelling;
#[cfg(all(test, feature = "tables"))]
mod tests;
#[cfg(feature = "tables")]
mod xlsx;
#[cfg(feature = "tables")]
mod zip;

use std::io;
use std::sync::Arc;

use shardpath_scalar::typed::{Field, RowBatch};

use self::groups::{GroupedFile, Pipeline};

/// The format of an output of lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    /// CSV with this delimiter, or else with that of the input.
    Delimited(Option<u8>),
    /// An object for each line.
    Jsonl,
    /// Parquet, with Snappy.
    Parquet,
    /// An Excel workbook of one sheet.
    Xlsx,
}

impl OutputFormat {
    /// Each under its name, which is its extension too.
    pub const NAMES: [(&str, Self); 5] = [
        ("csv", Self::Delimited(Some(b','))),
        ("tsv", Self::Delimited(Some(b'\t'))),
        ("jsonl", Self::Jsonl),
        ("parquet", Self::Parquet),
        ("xlsx", Self::Xlsx),
    ];

    /// The extension of its files.
    pub fn extension(self) -> &'static str {
        Self::NAMES.iter().find(|(_, format)| *format == self).map_or("csv", |(name, _)| name)
    }

    /// Whether its files are no text.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Parquet | Self::Xlsx)
    }

    /// Whether a column holds nothing beyond the range and the precision of its type. Other formats spell such values.
    pub fn has_fixed_types(self) -> bool {
        self == Self::Parquet
    }
}

/// One table that is being written. Rows pass through [`prepare`](Self::prepare) and [`append`](Self::append).
pub struct TableWriter(Option<Box<dyn GroupedFile>>);

impl TableWriter {
    /// A table that so many `workers` encode. Messages call it by its `subject`, such as "the rejected lines".
    pub fn new(format: OutputFormat, subject: String, workers: usize) -> io::Result<Self> {
        Ok(Self(match format {
            OutputFormat::Jsonl => None,
            OutputFormat::Delimited(delimiter) => {
                Some(Pipeline::boxed(delimited::Delimited(delimiter.unwrap_or(b',')), subject, workers))
            }
            #[cfg(feature = "tables")]
            OutputFormat::Parquet => Some(Pipeline::boxed(parquet::Parquet, subject, workers)),
            #[cfg(feature = "tables")]
            OutputFormat::Xlsx => Some(Pipeline::boxed(xlsx::Workbook, subject, workers)),
            #[cfg(not(feature = "tables"))]
            _ => return crate::absent::lacking(format.extension()),
        }))
    }

    /// Encodes rows into `out` if their format needs nothing of other rows. Workers may do so in any order.
    pub fn prepare(&self, batches: &mut Vec<RowBatch>, out: &mut Vec<u8>) {
        if self.0.is_none() {
            batches.drain(..).for_each(|batch| jsonl::write(&batch, out));
        }
    }

    /// Takes the next rows, and adds to `out` the bytes that are due.
    pub fn append(&self, batches: Vec<RowBatch>, out: &mut Vec<u8>) -> io::Result<()> {
        self.0.as_ref().map_or(Ok(()), |file| file.append(batches, out))
    }

    /// Encodes the groups of rows that wait for it. Each worker should do so often.
    pub fn encode_waiting(&self) {
        self.0.iter().for_each(|file| file.encode_waiting());
    }

    /// Adds the last bytes to `out`. A table without rows has these `fields`.
    pub fn finish(&self, fields: Arc<[Field]>, out: &mut Vec<u8>) -> io::Result<()> {
        self.0.as_ref().map_or(Ok(()), |file| file.finish(fields, out))
    }
}

fn refusal(reason: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, reason)
}
