//! Reads Parquet by column, and workbooks as CSV text: UTF-8, with commas, double quotes and LF. Writes tables too.
//!
//! Text that could pass for a number with a point or a comma is in quotes, and a number never is. So a reader can tell
//! `7.125` that someone typed from the number, which has no notation.
//!
//! These two formats have heavy dependencies, and are the feature `tables`. Compression and zip archives are always there.

#[cfg(not(feature = "tables"))]
mod absent;
mod archive;
mod compression;
#[cfg(feature = "tables")]
mod csv;
pub mod decoded;
mod lanes;
#[cfg(feature = "tables")]
mod parquet;
mod shared;
mod sheet;
#[cfg(feature = "tables")]
mod stream;
#[cfg(feature = "tables")]
mod workbook;
mod write;

use std::io::{self, ErrorKind, Read, Seek};

#[cfg(not(feature = "tables"))]
pub use absent::{CsvStream, ParquetTable, workbook_as_csv};
pub use archive::Archive;
pub use compression::{Compression, Compressor};
#[cfg(feature = "tables")]
pub use parquet::{ParquetTable, value};
pub use sheet::{Sheet, SheetOptions};
#[cfg(feature = "tables")]
pub use stream::CsvStream;
#[cfg(feature = "tables")]
pub use workbook::workbook_as_csv;
pub use write::{OutputFormat, TableWriter};

/// The first bytes of Microsoft's compound files, of which `.xls` is one.
pub const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Data that can be read in any order, as both formats need.
pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// The size of a part of a Parquet file.
#[derive(Debug, Clone, Copy)]
pub struct RowGroup {
    /// Its rows.
    pub rows: usize,
    /// Its bytes in the file.
    pub stored_size: usize,
    /// Its bytes without compression, as the file states them.
    pub unpacked_size: usize,
}

/// The refusal of data that unpacks to more than `limit` bytes.
pub fn past_unpack_limit(limit: u64) -> io::Error {
    io::Error::new(
        ErrorKind::FileTooLarge,
        format!("it unpacks to more than {limit} bytes; --max-unpacked-size raises this limit"),
    )
}

fn refusal(message: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message)
}
