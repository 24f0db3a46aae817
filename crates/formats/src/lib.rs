//! Reads xlsx workbooks and Parquet files as CSV text: UTF-8, with commas, double quotes and LF. Writes Parquet too.
//!
//! Text that could pass for a number with a point or a comma is in quotes, and a number never is. So a reader can tell
//! `7.125` that someone typed from the number, which has no notation.
//!
//! These formats have heavy dependencies, which a crate of their own keeps out of the engine's rebuilds.

mod compression;
mod csv;
mod parquet;
mod shared;
mod stream;
mod xlsx;

use std::io::{self, ErrorKind, Read, Seek};

pub use compression::{Compression, Compressor};
pub use parquet::{ParquetWriter, parquet_as_csv, value};
pub use stream::CsvStream;
pub use xlsx::{Sheet, SheetOptions, xlsx_as_csv};

/// Data that can be read in any order, as both formats need.
pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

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
