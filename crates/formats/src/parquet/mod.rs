//! A Parquet file, of which any rows of any field can be decoded by themselves, on any thread.

mod builder;
mod column;
mod column_type;
mod flat;
mod footer;
mod general;
mod nested;
mod pages;
mod runs;
#[cfg(test)]
pub(crate) mod tests;
mod thrift;
pub mod value;

use std::fmt::Display;
use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use ::parquet::basic::{LogicalType, Type as PhysicalType};
use ::parquet::errors::ParquetError;
use ::parquet::file::metadata::{
    ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy, RowGroupMetaData,
};
use ::parquet::schema::types::{ColumnDescriptor, Type};
use shardpath_scalar::typed::ColumnType;
use shardpath_storage::FileText;

use crate::decoded::DecodedColumn;
use crate::{RowGroup, refusal};
use builder::{Keeping, Setback};
use flat::FlatChunk;
use general::{GeneralChunk, IdleCursors};
use nested::SchemaField;
use pages::{PageDirectory, PageSource};
use value::Meaning;

/// An open Parquet file. Its columns are the top-level fields, and a list, a map or a struct is JSON in one cell.
pub struct ParquetTable {
    source: Arc<PageSource>,
    metadata: ParquetMetaData,
    columns: Vec<TableColumn>,
}

struct TableColumn {
    field: SchemaField,
    /// By row group, once it has been read in parts.
    directories: Vec<OnceLock<Box<PageDirectory>>>,
    idle: IdleCursors,
}

impl ParquetTable {
    /// Reads the footer.
    pub fn open(file: FileText) -> io::Result<Self> {
        let source = Arc::new(PageSource(file));
        footer::check_depth(&source)?;
        let options = ParquetMetaDataOptions::new()
            .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
            .with_encoding_stats_policy(ParquetStatisticsPolicy::SkipAll)
            .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
        let reader = ParquetMetaDataReader::new().with_metadata_options(Some(options));
        let metadata = without_panic("its footer", || reader.parse_and_finish(&*source).map_err(undecodable))?;
        let is_sound = |group: &RowGroupMetaData| {
            group.num_rows() >= 0 && group.columns().iter().all(|chunk| chunk.num_values() >= group.num_rows())
        };
        if !metadata.row_groups().iter().all(is_sound) {
            return Err(corrupt("a row group has more rows than values"));
        }
        let columns = SchemaField::of_fields(metadata.file_metadata().schema())?.into_iter().map(|field| TableColumn {
            field,
            directories: metadata.row_groups().iter().map(|_| OnceLock::new()).collect(),
            idle: IdleCursors::default(),
        });
        Ok(Self { source, columns: columns.collect(), metadata })
    }

    /// The names of its columns.
    pub fn names(&self) -> Vec<String> {
        self.metadata.file_metadata().schema().get_fields().iter().map(|field| field.name().to_owned()).collect()
    }

    /// The types that they keep in a table that is written.
    pub fn column_types(&self) -> Vec<ColumnType> {
        column_type::column_types(self.metadata.file_metadata().schema_descr())
    }

    /// Its row groups, in order.
    pub fn row_groups(&self) -> Vec<RowGroup> {
        let size = |bytes: i64| bytes.try_into().unwrap_or(0);
        let of_group = |group: &RowGroupMetaData| RowGroup {
            rows: size(group.num_rows()),
            stored_size: group
                .columns()
                .iter()
                .map(|chunk| size(chunk.compressed_size()))
                .fold(0, usize::saturating_add),
            unpacked_size: size(group.total_byte_size()),
        };
        self.metadata.row_groups().iter().map(of_group).collect()
    }

    /// Whether a column's type is one of numbers.
    pub fn holds_numbers(&self, column: usize) -> bool {
        self.flat_leaf(column).is_some_and(|leaf| match Meaning::of(leaf) {
            Ok(Meaning::Plain) => matches!(Keeping::of(leaf, Meaning::Plain), Keeping::Wholes | Keeping::Floats),
            meaning => matches!(meaning, Ok(Meaning::Unsigned | Meaning::Decimal { .. } | Meaning::Float16)),
        })
    }

    /// Decodes some rows, which count from the start of their group.
    pub fn read(&self, group: usize, column: usize, rows: Range<usize>) -> io::Result<DecodedColumn> {
        let field = &self.metadata.file_metadata().schema().get_fields()[column];
        if let Some(kind) = self.kind_without_text(field) {
            return Err(refusal(format!(
                "the Parquet column {:?} holds {kind}, which have no text; have it cast to text or to a decimal",
                field.name()
            )));
        }
        without_panic(&format!("the column {:?}", field.name()), || match self.decode(group, column, rows) {
            Ok(decoded) => Ok(decoded),
            Err(Setback::Failure(error)) => Err(error),
            Err(Setback::Unusual) => Err(corrupt(format!("the column {:?} is not text", field.name()))),
        })
    }

    /// Tries ever more general ways.
    fn decode(&self, group: usize, column: usize, rows: Range<usize>) -> Result<DecodedColumn, Setback> {
        let (TableColumn { field, directories, idle }, metadata) =
            (&self.columns[column], self.metadata.row_group(group));
        let general = GeneralChunk { source: &self.source, group, metadata, field, idle };
        let as_texts = || general.read(rows.clone(), Keeping::Texts)?.finish(Keeping::Texts, Meaning::Text);
        let Some(leaf) = self.flat_leaf(column) else { return as_texts() };
        let (chunk, meaning) = (metadata.column(field.leaves().start), Meaning::of(leaf)?);
        let keeping = Keeping::of(leaf, meaning);
        let (all_rows, fresh) = (metadata.num_rows() as usize, OnceLock::new());
        let kept = if rows.len() == all_rows { &fresh } else { &directories[group] };
        let directory = match kept.get() {
            Some(directory) => directory,
            None => {
                let directory = PageDirectory::of(&self.source, chunk, all_rows)?;
                kept.get_or_init(|| directory.into())
            }
        };
        let flat = FlatChunk { source: &self.source, metadata: chunk, directory, meaning, keeping };
        let built = match flat.read(rows.clone()) {
            Err(Setback::Unusual) => general.read(rows.clone(), keeping),
            built => built,
        };
        match built.and_then(|built| built.finish(keeping, meaning)) {
            Err(Setback::Unusual) => as_texts(),
            decoded => decoded,
        }
    }

    /// The leaf that a column is, unless it is nested.
    fn flat_leaf(&self, column: usize) -> Option<&ColumnDescriptor> {
        let field = &self.columns[column].field;
        field.is_leaf().then(|| &*self.metadata.file_metadata().schema_descr().columns()[field.leaves().start])
    }

    /// What a field holds, if its bytes would mislead.
    fn kind_without_text(&self, field: &Type) -> Option<&'static str> {
        // Polars stores them as bare bytes, and stores nothing else so. Only its own schema tells their sign.
        let is_from_polars =
            self.metadata.file_metadata().created_by().is_some_and(|writer| writer.starts_with("Polars"));
        match (field, field.get_basic_info().logical_type_ref()) {
            (_, Some(LogicalType::Variant(_))) => Some("VARIANT values"),
            (Type::GroupType { fields, .. }, _) => fields.iter().find_map(|inner| self.kind_without_text(inner)),
            (Type::PrimitiveType { physical_type: PhysicalType::FIXED_LEN_BYTE_ARRAY, type_length: 16, .. }, None) => {
                is_from_polars.then_some("128-bit integers")
            }
            _ => None,
        }
    }
}

/// The library panics on some corrupt data.
fn without_panic<T>(part: &str, decode: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(corrupt(format!("{part} could not be decoded"))))
}

/// What the library's error means: the storage has failed, or else the data is corrupt.
fn undecodable(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => match cause.downcast::<io::Error>() {
            Ok(failure) if failure.raw_os_error().is_some() => *failure,
            Ok(cause) => corrupt(cause),
            Err(cause) => corrupt(cause),
        },
        other => corrupt(other),
    }
}

fn corrupt(cause: impl Display) -> io::Error {
    refusal(format!("the Parquet data is corrupt or cut short: {cause}"))
}
