//! Maps each of Arrow's types to the value that Parquet stores for it, which then has its text.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, GenericListArray, GenericListViewArray, OffsetSizeTrait, downcast_dictionary_array, downcast_run_array,
};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::{DataType, Field, TimeUnit};
use shardpath_formats::value::{Embedding, Meaning, Physical, make_json_key, push_json_string};

const MILLIS_A_DAY: i64 = 86_400_000;

/// Appends the value of a row.
pub type CellWriter = Box<dyn Fn(usize, Embedding, &mut Vec<u8>) + Send + Sync>;

/// None for a type that Parquet has no place for.
pub fn of(field: &Field, array: &dyn Array) -> Option<CellWriter> {
    let write = of_present(field, array)?;
    let nulls = match array.data_type() {
        // This is how the null type is imported.
        DataType::Struct(fields) if fields.is_empty() => Some(NullBuffer::new_null(array.len())),
        _ => array.logical_nulls(),
    };
    Some(Box::new(move |row, notation, out| match nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
        true => out.extend_from_slice(if notation == Embedding::Json { b"null" } else { b"" }),
        false => write(row, notation, out),
    }))
}

fn of_present(field: &Field, array: &dyn Array) -> Option<CellWriter> {
    use Meaning::{Date, Plain, Unsigned};
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    let per_second = |unit: &TimeUnit| 1000i64.pow(*unit as u32);
    let is_uuid = field.extension_type_name() == Some("arrow.uuid");
    Some(match array.data_type() {
        DataType::Null => Box::new(|_, _, _| ()),
        DataType::Boolean => {
            let array = array.as_boolean().clone();
            Box::new(move |row, notation, out| _ = array.value(row).push(Plain, notation, out))
        }
        DataType::Int8 => whole::<Int8Type>(array, Plain),
        DataType::Int16 => whole::<Int16Type>(array, Plain),
        DataType::Int32 => whole::<Int32Type>(array, Plain),
        DataType::Int64 => whole::<Int64Type>(array, Plain),
        DataType::UInt8 => whole::<UInt8Type>(array, Plain),
        DataType::UInt16 => whole::<UInt16Type>(array, Plain),
        DataType::UInt32 => whole::<UInt32Type>(array, Plain),
        DataType::UInt64 => stored::<UInt64Type, _>(array, Unsigned, u64::cast_signed),
        DataType::Float16 => stored::<Float16Type, _>(array, Plain, |half| half.to_f32()),
        DataType::Float32 => stored::<Float32Type, _>(array, Plain, |float| float),
        DataType::Float64 => stored::<Float64Type, _>(array, Plain, |float| float),
        DataType::Date32 => whole::<Date32Type>(array, Date),
        DataType::Date64 => stored::<Date64Type, _>(array, Date, |millis| millis.div_euclid(MILLIS_A_DAY)),
        DataType::Time32(unit) | DataType::Time64(unit) => {
            let meaning = Meaning::Time { per_second: per_second(unit) };
            match unit {
                Second => whole::<Time32SecondType>(array, meaning),
                Millisecond => whole::<Time32MillisecondType>(array, meaning),
                Microsecond => whole::<Time64MicrosecondType>(array, meaning),
                Nanosecond => whole::<Time64NanosecondType>(array, meaning),
            }
        }
        DataType::Timestamp(unit, zone) => {
            let meaning = Meaning::Timestamp { per_second: per_second(unit), utc: zone.is_some() };
            match unit {
                Second => whole::<TimestampSecondType>(array, meaning),
                Millisecond => whole::<TimestampMillisecondType>(array, meaning),
                Microsecond => whole::<TimestampMicrosecondType>(array, meaning),
                Nanosecond => whole::<TimestampNanosecondType>(array, meaning),
            }
        }
        DataType::Duration(Second) => whole::<DurationSecondType>(array, Plain),
        DataType::Duration(Millisecond) => whole::<DurationMillisecondType>(array, Plain),
        DataType::Duration(Microsecond) => whole::<DurationMicrosecondType>(array, Plain),
        DataType::Duration(Nanosecond) => whole::<DurationNanosecondType>(array, Plain),
        DataType::Decimal32(_, scale) => whole::<Decimal32Type>(array, decimal(*scale)?),
        DataType::Decimal64(_, scale) => whole::<Decimal64Type>(array, decimal(*scale)?),
        DataType::Decimal128(_, scale) => stored::<Decimal128Type, _>(array, decimal(*scale)?, i128::to_be_bytes),
        DataType::Decimal256(_, scale) => {
            stored::<Decimal256Type, _>(array, decimal(*scale)?, |wide| wide.to_be_bytes())
        }
        DataType::Utf8 => bytes(array.as_string::<i32>(), Plain, |array, row| array.value(row).as_bytes()),
        DataType::LargeUtf8 => bytes(array.as_string::<i64>(), Plain, |array, row| array.value(row).as_bytes()),
        DataType::Utf8View => bytes(array.as_string_view(), Plain, |array, row| array.value(row).as_bytes()),
        DataType::Binary => bytes(array.as_binary::<i32>(), Plain, |array, row| array.value(row)),
        DataType::LargeBinary => bytes(array.as_binary::<i64>(), Plain, |array, row| array.value(row)),
        DataType::BinaryView => bytes(array.as_binary_view(), Plain, |array, row| array.value(row)),
        DataType::FixedSizeBinary(_) => {
            bytes(array.as_fixed_size_binary(), if is_uuid { Meaning::Uuid } else { Plain }, |array, row| {
                array.value(row)
            })
        }
        DataType::List(item) => list(item, array.as_list::<i32>())?,
        DataType::LargeList(item) => list(item, array.as_list::<i64>())?,
        DataType::ListView(item) => list_view(item, array.as_list_view::<i32>())?,
        DataType::LargeListView(item) => list_view(item, array.as_list_view::<i64>())?,
        &DataType::FixedSizeList(ref item, length) => {
            let length = usize::try_from(length).ok()?;
            items(b"[]", of(item, array.as_fixed_size_list().values())?, move |row| row * length..(row + 1) * length)
        }
        DataType::Struct(fields) => {
            let members = fields.iter().zip(array.as_struct().columns());
            object(
                members
                    .map(|(field, column)| Some((field.name().clone(), of(field, column)?)))
                    .collect::<Option<_>>()?,
            )
        }
        DataType::Map(..) => map(array)?,
        _ => encoded(field, array)?,
    })
}

/// A dictionary, or runs.
fn encoded(field: &Field, array: &dyn Array) -> Option<CellWriter> {
    downcast_dictionary_array! {
        array => {
            let (keys, value) = (array.keys().clone(), of(field, array.values())?);
            Some(Box::new(move |row, notation, out| value(keys.value(row).as_usize(), notation, out)))
        },
        _ => downcast_run_array! {
            array => {
                let (runs, value) = (array.clone(), of(field, array.values())?);
                Some(Box::new(move |row, notation, out| value(runs.get_physical_index(row), notation, out)))
            },
            _ => None,
        },
    }
}

fn decimal(scale: i8) -> Option<Meaning> {
    Some(Meaning::Decimal { scale: scale.try_into().ok()? })
}

fn whole<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array, meaning: Meaning) -> CellWriter {
    stored::<T, i64>(array, meaning, Into::into)
}

/// A value that cannot have its meaning, such as a time below zero, is written as it is stored.
fn stored<T: ArrowPrimitiveType, V: Physical + 'static>(
    array: &dyn Array,
    meaning: Meaning,
    store: fn(T::Native) -> V,
) -> CellWriter {
    let array = array.as_primitive::<T>().clone();
    Box::new(move |row, notation, out| {
        let (value, start) = (store(array.value(row)), out.len());
        if value.push(meaning, notation, out).is_none() {
            out.truncate(start);
            value.push(Meaning::Plain, notation, out);
        }
    })
}

fn bytes<A: Array + Clone + 'static>(array: &A, meaning: Meaning, value: fn(&A, usize) -> &[u8]) -> CellWriter {
    let array = array.clone();
    Box::new(move |row, notation, out| _ = value(&array, row).push(meaning, notation, out))
}

fn list<O: OffsetSizeTrait>(item: &Field, array: &GenericListArray<O>) -> Option<CellWriter> {
    let offsets = array.offsets().clone();
    Some(items(b"[]", of(item, array.values())?, move |row| offsets[row].as_usize()..offsets[row + 1].as_usize()))
}

fn list_view<O: OffsetSizeTrait>(item: &Field, array: &GenericListViewArray<O>) -> Option<CellWriter> {
    let (offsets, sizes) = (array.offsets().clone(), array.sizes().clone());
    Some(items(b"[]", of(item, array.values())?, move |row| {
        offsets[row].as_usize()..(offsets[row] + sizes[row]).as_usize()
    }))
}

fn map(array: &dyn Array) -> Option<CellWriter> {
    let (array, fields) = (array.as_map(), array.as_map().entries().fields());
    let (key, value) = (of(&fields[0], array.keys())?, of(&fields[1], array.values())?);
    let entry = Box::new(move |row, notation, out: &mut Vec<u8>| {
        let start = out.len();
        key(row, notation, out);
        make_json_key(out, start);
        value(row, notation, out);
    });
    let offsets = array.offsets().clone();
    Some(items(b"{}", entry, move |row| offsets[row] as usize..offsets[row + 1] as usize))
}

fn object(members: Vec<(String, CellWriter)>) -> CellWriter {
    Box::new(move |row, _, out| {
        push_each(b"{}", &members, out, |(name, value), out| {
            push_json_string(out, name);
            out.push(b':');
            value(row, Embedding::Json, out);
        });
    })
}

/// `range` gives a row's items.
fn items(
    brackets: &'static [u8; 2],
    item: CellWriter,
    range: impl Fn(usize) -> Range<usize> + Send + Sync + 'static,
) -> CellWriter {
    Box::new(move |row, _, out| push_each(brackets, range(row), out, |index, out| item(index, Embedding::Json, out)))
}

fn push_each<T>(
    [open, close]: &[u8; 2],
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    push: impl Fn(T, &mut Vec<u8>),
) {
    out.push(*open);
    for (place, item) in items.into_iter().enumerate() {
        out.extend((place > 0).then_some(b','));
        push(item, out);
    }
    out.push(*close);
}
