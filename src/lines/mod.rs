//! A shard's records as the VM reads them.

mod csv;

pub(crate) use csv::CsvLines;
