//! What stands in for workbooks and Parquet in a build without them.

use std::io::{self, ErrorKind};

use shardpath_scalar::typed::ColumnType;

use crate::{Seekable, Sheet, SheetOptions};

/// There is none.
pub type CsvStream = io::Empty;

pub(crate) fn lacking<T>(format: &str) -> io::Result<T> {
    Err(io::Error::new(ErrorKind::Unsupported, format!("{format} needs the feature `tables`, which this build lacks")))
}

/// Refuses the workbook.
pub fn xlsx_as_csv(_: Box<dyn Seekable>, _: SheetOptions) -> io::Result<Sheet> {
    lacking("a workbook")
}

/// Refuses the file.
pub fn parquet_as_csv(_: Box<dyn Seekable>, _: usize) -> io::Result<(CsvStream, Vec<ColumnType>)> {
    lacking("Parquet")
}
