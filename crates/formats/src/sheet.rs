//! What is asked of a workbook, and what it gives.

use crate::CsvStream;

/// What to read of a workbook.
pub struct SheetOptions {
    /// The sheet's name; None for the first that is visible.
    pub sheet: Option<String>,
    /// How many rows to drop from the top.
    pub skip_rows: u64,
    /// How many rows that are not blank to drop from the bottom.
    pub skip_footer: u64,
    /// The most bytes that the workbook's parts, or the sheet's text, may come to.
    pub unpack_limit: u64,
    /// The most threads that may parse it.
    pub threads: usize,
}

/// A sheet that has been read.
pub struct Sheet {
    /// Its text, from cell A1 to the last row and the last column that hold a value.
    pub csv: CsvStream,
    /// Its name, if none was asked for and other sheets hold data too.
    pub chosen: Option<String>,
}
