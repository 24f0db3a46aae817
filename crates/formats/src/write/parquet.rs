//! Rows as Parquet. Each column of a row group is encoded into a buffer of its own, and the file is spliced from those.

use std::io;
use std::sync::Arc;

use ::parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use ::parquet::column::writer::{ColumnCloseResult, ColumnWriter, ColumnWriterImpl, get_column_writer};
use ::parquet::data_type::{ByteArray, DataType};
use ::parquet::errors::Result;
use ::parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use ::parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use ::parquet::schema::types::{SchemaDescriptor, Type, TypePtr};
use bytes::Bytes;
use shardpath_scalar::typed::{ColumnType, Field, PlainDecimal, Tick, TypedCell};

use super::groups::{GroupFormat, RowGroup};
use super::spelling::float_of;

/// The cells are handed to the encoder so many at a time.
const CHUNK_CELLS: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Parquet;

impl GroupFormat for Parquet {
    const NAME: &str = "Parquet";
    const GROUP_ROWS: usize = 1 << 17;
    const GROUP_SIZE: usize = 32 << 20;

    type File = SerializedFileWriter<Vec<u8>>;
    type Encoded = Vec<(Bytes, ColumnCloseResult)>;

    fn start(self, fields: &[Field], _: &mut Vec<u8>) -> io::Result<Self::File> {
        Ok(SerializedFileWriter::new(Vec::new(), schema(fields)?, properties())?)
    }

    fn encode(self, group: &RowGroup) -> io::Result<Self::Encoded> {
        let (fields, properties) = (&group.batches[0].fields, properties());
        let schema = SchemaDescriptor::new(schema(fields)?);
        let chunks = fields.iter().enumerate().map(|(place, field)| {
            let mut sink = TrackedWrite::new(Vec::new());
            let pages = Box::new(SerializedPageWriter::new(&mut sink));
            let mut writer = get_column_writer(schema.column(place), properties.clone(), pages);
            let cells = group.batches.iter().flat_map(|batch| batch.columns[place].iter());
            let text =
                Bytes::from(Vec::from_iter(group.batches.iter().map(|batch| batch.columns[place].text())).concat());
            write_column(field.kind, cells, text, &mut writer)?;
            let closed = writer.close()?;
            Ok((sink.into_inner()?.into(), closed))
        });
        Ok(chunks.collect::<Result<_>>()?)
    }

    fn append(file: &mut Self::File, chunks: Self::Encoded, out: &mut Vec<u8>) -> io::Result<()> {
        let mut group = file.next_row_group()?;
        chunks.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))?;
        group.close()?;
        out.append(file.inner_mut());
        Ok(())
    }

    fn end(file: Self::File, out: &mut Vec<u8>) -> io::Result<()> {
        out.append(&mut file.into_inner()?);
        Ok(())
    }
}

/// An index of pages would be held until the end of the file.
fn properties() -> WriterPropertiesPtr {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    properties.set_statistics_enabled(EnabledStatistics::Chunk).set_offset_index_disabled(true).build().into()
}

fn write_column<'t>(
    kind: ColumnType,
    cells: impl Iterator<Item = TypedCell<'t>>,
    mut text: Bytes,
    writer: &mut ColumnWriter,
) -> Result<()> {
    let scale = if let ColumnType::Decimal { scale, .. } = kind { scale } else { 0 };
    let units = |cell| match cell {
        TypedCell::Number(units, places) => i128::from(units) * 10i128.pow((scale - places).into()),
        TypedCell::Text(digits) => {
            PlainDecimal::parse(digits).and_then(|number| number.units_at(scale.into())).expect("it fits")
        }
        TypedCell::Null => 0,
    };
    match writer {
        ColumnWriter::BoolColumnWriter(out) => write_values(cells, out, |cell| units(cell) != 0),
        ColumnWriter::Int32ColumnWriter(out) => write_values(cells, out, |cell| units(cell) as i32),
        ColumnWriter::Int64ColumnWriter(out) => write_values(cells, out, |cell| units(cell) as i64),
        ColumnWriter::FloatColumnWriter(out) => write_values(cells, out, |cell| float_of(units(cell) as i64) as f32),
        ColumnWriter::DoubleColumnWriter(out) => write_values(cells, out, |cell| float_of(units(cell) as i64)),
        ColumnWriter::FixedLenByteArrayColumnWriter(out) => {
            write_values(cells, out, |cell| ByteArray::from(units(cell).to_be_bytes().to_vec()).into())
        }
        ColumnWriter::ByteArrayColumnWriter(out) => write_values(cells, out, |cell| {
            text.split_to(if let TypedCell::Text(own) = cell { own.len() } else { 0 }).into()
        }),
        ColumnWriter::Int96ColumnWriter(_) => unreachable!("no column has this type"),
    }
}

fn write_values<'t, T: DataType>(
    mut cells: impl Iterator<Item = TypedCell<'t>>,
    out: &mut ColumnWriterImpl<T>,
    mut convert: impl FnMut(TypedCell<'t>) -> T::T,
) -> Result<()> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    loop {
        levels.clear();
        values.clear();
        for cell in cells.by_ref().take(CHUNK_CELLS) {
            levels.push(i16::from(cell != TypedCell::Null));
            values.extend((cell != TypedCell::Null).then(|| convert(cell)));
        }
        if levels.is_empty() {
            return Ok(());
        }
        out.write_batch(&values, Some(&levels), None)?;
    }
}

fn schema(fields: &[Field]) -> Result<TypePtr> {
    let columns = fields.iter().map(|field| column(field).map(Arc::new)).collect::<Result<_>>()?;
    Ok(Type::group_type_builder("schema").with_fields(columns).build()?.into())
}

fn column(Field { name, kind }: &Field) -> Result<Type> {
    let unit = |tick| match tick {
        Tick::Millisecond => TimeUnit::MILLIS,
        Tick::Microsecond => TimeUnit::MICROS,
        Tick::Nanosecond => TimeUnit::NANOS,
    };
    let logical = match *kind {
        ColumnType::Boolean | ColumnType::Float { .. } | ColumnType::Integer { bits: 32 | 64, signed: true } => None,
        ColumnType::Text => Some(LogicalType::String),
        ColumnType::Json => Some(LogicalType::Json),
        ColumnType::Integer { bits, signed } => Some(LogicalType::integer(bits as i8, signed)),
        ColumnType::Decimal { precision, scale } => Some(LogicalType::decimal(scale.into(), precision.into())),
        ColumnType::Date => Some(LogicalType::Date),
        ColumnType::Time(tick) => Some(LogicalType::time(false, unit(tick))),
        ColumnType::Timestamp { tick, utc } => Some(LogicalType::timestamp(utc, unit(tick))),
    };
    let mut column = Type::primitive_type_builder(name, physical(*kind));
    if let ColumnType::Decimal { precision, scale } = *kind {
        column = column.with_precision(precision.into()).with_scale(scale.into());
    }
    if physical(*kind) == Physical::FIXED_LEN_BYTE_ARRAY {
        column = column.with_length(size_of::<i128>() as i32);
    }
    column.with_repetition(Repetition::OPTIONAL).with_logical_type(logical).build()
}

fn physical(kind: ColumnType) -> Physical {
    match kind {
        ColumnType::Text | ColumnType::Json => Physical::BYTE_ARRAY,
        ColumnType::Boolean => Physical::BOOLEAN,
        ColumnType::Float { bits: 32 } => Physical::FLOAT,
        ColumnType::Float { .. } => Physical::DOUBLE,
        ColumnType::Integer { bits: ..=32, .. }
        | ColumnType::Decimal { precision: ..=9, .. }
        | ColumnType::Date
        | ColumnType::Time(Tick::Millisecond) => Physical::INT32,
        ColumnType::Decimal { precision: 19.., .. } => Physical::FIXED_LEN_BYTE_ARRAY,
        _ => Physical::INT64,
    }
}
