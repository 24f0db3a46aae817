//! One leaf column of a row group, decoded a batch at a time.

use std::io;

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescPtr;

use super::corrupt;
use super::value::{Embedding, Meaning, Physical};
use crate::refusal;

/// A cursor over a batch of entries. Each has two levels, and a value if it is defined all the way down.
pub struct LeafCursor {
    descriptor: ColumnDescPtr,
    meaning: Meaning,
    values: Box<dyn LeafValues>,
    levels: Levels,
    next: usize,
}

/// Either list stays empty if the schema leaves its levels no choice but 0.
#[derive(Default)]
struct Levels {
    definition: Vec<i16>,
    repetition: Vec<i16>,
}

impl LeafCursor {
    pub fn new(group: &dyn RowGroupReader, index: usize) -> io::Result<Self> {
        let descriptor = group.metadata().column(index).column_descr_ptr();
        let values = match group.get_column_reader(index).map_err(corrupt)? {
            ColumnReader::BoolColumnReader(reader) => TypedBatch::boxed(reader),
            ColumnReader::Int32ColumnReader(reader) => TypedBatch::boxed(reader),
            ColumnReader::Int64ColumnReader(reader) => TypedBatch::boxed(reader),
            ColumnReader::Int96ColumnReader(reader) => TypedBatch::boxed(reader),
            ColumnReader::FloatColumnReader(reader) => TypedBatch::boxed(reader),
            ColumnReader::DoubleColumnReader(reader) => TypedBatch::boxed(reader),
            ColumnReader::ByteArrayColumnReader(reader) => TypedBatch::boxed(reader),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => TypedBatch::boxed(reader),
        };
        Ok(Self { meaning: Meaning::of(&descriptor)?, descriptor, values, levels: Levels::default(), next: 0 })
    }

    /// Moves on to the entries of the next `rows` rows.
    pub fn decode(&mut self, rows: usize) -> io::Result<()> {
        self.levels.definition.clear();
        self.levels.repetition.clear();
        self.next = 0;
        if self.values.decode(rows, &mut self.levels).map_err(corrupt)? < rows {
            return Err(corrupt(format!("column {} has too few rows", self.descriptor.path())));
        }
        Ok(())
    }

    /// How many of the optional or repeated fields around the next entry are present.
    pub fn definition(&self) -> i16 {
        self.levels.definition.get(self.next).copied().unwrap_or(0)
    }

    /// The depth of the list that the next entry continues; 0 if it starts a row.
    pub fn repetition(&self) -> i16 {
        self.levels.repetition.get(self.next).copied().unwrap_or(0)
    }

    /// Passes an entry that has no value.
    pub fn skip(&mut self) {
        self.next += 1;
    }

    /// Appends the next entry's value.
    pub fn push(&mut self, notation: Embedding, out: &mut Vec<u8>) -> io::Result<()> {
        self.next += 1;
        self.values.push_next(self.meaning, notation, out).ok_or_else(|| {
            refusal(format!("the Parquet column {} holds a value that is invalid for its type", self.descriptor.path()))
        })
    }
}

trait LeafValues {
    /// Replaces the batch, and says how many rows it has.
    fn decode(&mut self, rows: usize, levels: &mut Levels) -> parquet::errors::Result<usize>;

    fn push_next(&mut self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()>;
}

struct TypedBatch<T: DataType> {
    reader: ColumnReaderImpl<T>,
    values: Vec<T::T>,
    next: usize,
}

impl<T: DataType<T: Physical>> TypedBatch<T> {
    fn boxed(reader: ColumnReaderImpl<T>) -> Box<dyn LeafValues> {
        Box::new(Self { reader, values: Vec::new(), next: 0 })
    }
}

impl<T: DataType<T: Physical>> LeafValues for TypedBatch<T> {
    fn decode(&mut self, rows: usize, levels: &mut Levels) -> parquet::errors::Result<usize> {
        self.values.clear();
        self.next = 0;
        let Levels { definition, repetition } = levels;
        Ok(self.reader.read_records(rows, Some(definition), Some(repetition), &mut self.values)?.0)
    }

    fn push_next(&mut self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        self.next += 1;
        self.values.get(self.next - 1)?.push(meaning, notation, out)
    }
}
