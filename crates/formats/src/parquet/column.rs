//! One leaf column of a row group, decoded a batch at a time.

use std::io;

use parquet::column::page::PageReader;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::schema::types::ColumnDescPtr;

use super::value::{Embedding, Meaning, Physical};
use super::{corrupt, undecodable};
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
    pub fn new(descriptor: ColumnDescPtr, pages: impl PageReader + 'static) -> io::Result<Self> {
        let values = match get_column_reader(descriptor.clone(), Box::new(pages)) {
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
        let decoded = self.values.decode(rows, &mut self.levels);
        self.expect_rows(decoded, rows)
    }

    /// Passes so many rows that follow those that have been decoded.
    pub fn pass_rows(&mut self, rows: usize) -> io::Result<()> {
        let passed = self.values.pass(rows);
        self.expect_rows(passed, rows)
    }

    fn expect_rows(&self, found: parquet::errors::Result<usize>, rows: usize) -> io::Result<()> {
        match found.map_err(undecodable)? < rows {
            true => Err(corrupt(format!("column {} has too few rows", self.descriptor.path()))),
            false => Ok(()),
        }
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

    /// The [bits](Physical::bits) of the next entry's value.
    pub fn bits(&mut self) -> Option<i64> {
        self.next += 1;
        self.values.next()?.bits(self.meaning)
    }

    /// Appends the next entry's value.
    pub fn push(&mut self, notation: Embedding, out: &mut Vec<u8>) -> io::Result<()> {
        self.next += 1;
        self.values.next().and_then(|value| value.push(self.meaning, notation, out)).ok_or_else(|| {
            refusal(format!("the Parquet column {} holds a value that is invalid for its type", self.descriptor.path()))
        })
    }
}

trait LeafValues: Send {
    /// Replaces the batch, and says how many rows it has.
    fn decode(&mut self, rows: usize, levels: &mut Levels) -> parquet::errors::Result<usize>;

    /// Passes rows, and says how many there were.
    fn pass(&mut self, rows: usize) -> parquet::errors::Result<usize>;

    fn next(&mut self) -> Option<&dyn Physical>;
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

    fn pass(&mut self, rows: usize) -> parquet::errors::Result<usize> {
        self.reader.skip_records(rows)
    }

    fn next(&mut self) -> Option<&dyn Physical> {
        self.next += 1;
        Some(self.values.get(self.next - 1)?)
    }
}
