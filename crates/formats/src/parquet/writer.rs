//! Writes a Parquet file, one row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use ::parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use ::parquet::column::writer::ColumnWriter;
use ::parquet::data_type::ByteArray;
use ::parquet::errors::Result;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::types::Type;
use bytes::Bytes;
use shardpath_scalar::row::{self, RowValue, ValueType};

/// About how much memory the cells of a row group take before it is written.
const GROUP_BYTES: usize = 32 << 20;

/// The cells are handed to the encoder so many at a time.
const CHUNK_CELLS: usize = 4096;

/// A table being written. Its bytes depend on its rows alone, not on how they are handed in.
pub struct ParquetWriter {
    file: SerializedFileWriter<Vec<u8>>,
    columns: Vec<PendingColumn>,
    held_bytes: usize,
    group_bytes: usize,
}

/// The cells of one column in the row group to come.
#[derive(Default)]
struct PendingColumn {
    /// For each row, 1 if it has a value and 0 if it is null.
    levels: Vec<i16>,
    numbers: Vec<i64>,
    text: Vec<u8>,
}

impl ParquetWriter {
    /// Starts a table with columns of these names and kinds.
    pub fn new(names: &[String], kinds: &[ValueType]) -> io::Result<Self> {
        let fields = names.iter().zip(kinds).map(|(name, &kind)| field(name, kind).map(Arc::new));
        let schema = Type::group_type_builder("schema").with_fields(fields.collect::<Result<_>>()?).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into())?;
        let columns = names.iter().map(|_| PendingColumn::default()).collect();
        Ok(Self { file, columns, held_bytes: 0, group_bytes: GROUP_BYTES })
    }

    /// Takes whole rows, in the form of [`row`], and writes any row groups that they complete.
    pub fn write(&mut self, rows: &str, out: &mut dyn Write) -> io::Result<()> {
        let width = self.columns.len();
        for (column, RowValue { number, text, .. }) in (0..width).cycle().zip(row::cells(rows)) {
            let held = &mut self.columns[column];
            held.levels.push(number.is_some().into());
            held.numbers.extend(number);
            held.text.extend_from_slice(text.as_bytes());
            self.held_bytes += size_of::<i16>() + size_of::<i64>() + text.len();
            if column + 1 == width && self.held_bytes >= self.group_bytes {
                self.write_group()?;
                out.write_all(&std::mem::take(self.file.inner_mut()))?;
            }
        }
        Ok(())
    }

    /// Writes the last row group and the footer.
    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.held_bytes > 0 {
            self.write_group()?;
        }
        out.write_all(&self.file.into_inner()?)
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for held in &mut self.columns {
            let mut column = group.next_column()?.expect("the schema has a field for each column");
            std::mem::take(held).write(column.untyped())?;
            column.close()?;
        }
        self.held_bytes = 0;
        group.close().map(drop)
    }
}

impl PendingColumn {
    fn write(self, column: &mut ColumnWriter) -> Result<()> {
        fn each<T>(numbers: &[i64], convert: impl FnMut(i64) -> T) -> Vec<T> {
            numbers.iter().copied().map(convert).collect()
        }
        let (mut rest, mut text) = (&self.numbers[..], Bytes::from(self.text));
        for levels in self.levels.chunks(CHUNK_CELLS) {
            let numbers;
            (numbers, rest) = rest.split_at(levels.iter().filter(|&&level| level > 0).count());
            let levels = Some(levels);
            match column {
                ColumnWriter::Int64ColumnWriter(out) => out.write_batch(numbers, levels, None),
                ColumnWriter::Int32ColumnWriter(out) => {
                    out.write_batch(&each(numbers, |days| days as i32), levels, None)
                }
                ColumnWriter::BoolColumnWriter(out) => out.write_batch(&each(numbers, |bit| bit != 0), levels, None),
                ColumnWriter::DoubleColumnWriter(out) => {
                    out.write_batch(&each(numbers, |bits| f64::from_bits(bits.cast_unsigned())), levels, None)
                }
                ColumnWriter::ByteArrayColumnWriter(out) => out.write_batch(
                    &each(numbers, |length| ByteArray::from(text.split_to(length as usize))),
                    levels,
                    None,
                ),
                _ => unreachable!("no kind has another physical type"),
            }?;
        }
        Ok(())
    }
}

fn field(name: &str, kind: ValueType) -> Result<Type> {
    let (physical, logical) = match kind {
        ValueType::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        ValueType::Int => (Physical::INT64, None),
        ValueType::Float => (Physical::DOUBLE, None),
        ValueType::Bool => (Physical::BOOLEAN, None),
        ValueType::Date => (Physical::INT32, Some(LogicalType::Date)),
        ValueType::Moment => (Physical::INT64, Some(LogicalType::timestamp(false, TimeUnit::MICROS))),
    };
    Type::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical)
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_leave_by_the_group_and_read_back_in_order() {
        let (mut rows, mut expected) = (String::new(), "n,t\n".to_owned());
        for number in 0..10_000i64 {
            let (text, whole) = (format!("é{number}i"), Some(number).filter(|number| number % 3 > 0));
            RowValue { kind: ValueType::Int, number: whole, text: "" }.write(&mut rows);
            RowValue { kind: ValueType::Text, number: Some(text.len() as i64), text: &text }.write(&mut rows);
            expected += &format!("{},{text}\n", whole.map(|whole| whole.to_string()).unwrap_or_default());
        }
        let mut writer = ParquetWriter {
            group_bytes: 150_000,
            ..ParquetWriter::new(&["n".into(), "t".into()], &[ValueType::Int, ValueType::Text]).unwrap()
        };
        let mut file = Vec::new();
        writer.write(&rows, &mut file).unwrap();
        assert!(!file.is_empty() && writer.held_bytes < 150_000);
        writer.finish(&mut file).unwrap();
        assert_eq!(crate::parquet::tests::read(file, 999).unwrap(), expected);
    }
}
