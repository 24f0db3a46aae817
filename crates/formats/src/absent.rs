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
pub fn workbook_as_csv(_: Box<dyn Seekable>, _: SheetOptions) -> io::Result<Sheet> {
    lacking("a workbook")
}

/// There is none.
pub enum ParquetTable {}

#[expect(missing_docs, reason = "as with the feature")]
impl ParquetTable {
    pub fn open(_: shardpath_storage::FileText) -> io::Result<Self> {
        lacking("Parquet")
    }

    pub fn names(&self) -> Vec<String> {
        match *self {}
    }

    pub fn column_types(&self) -> Vec<ColumnType> {
        match *self {}
    }

    pub fn row_groups(&self) -> Vec<crate::RowGroup> {
        match *self {}
    }

    pub fn holds_numbers(&self, _: usize) -> bool {
        match *self {}
    }

    pub fn read(&self, _: usize, _: usize, _: std::ops::Range<usize>) -> io::Result<crate::decoded::DecodedColumn> {
        match *self {}
    }
}
