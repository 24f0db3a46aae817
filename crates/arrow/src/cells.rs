//! An array as the cells of a column. The usual types have loops of their own.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float64Type};
use arrow_array::{
    Array, ArrayAccessor, ArrayRef, ArrowPrimitiveType, PrimitiveArray, downcast_dictionary_array,
    downcast_integer_array,
};
use arrow_buffer::ArrowNativeType;
use arrow_schema::{DataType, Field};
use shardpath_engine::frame::{Cells, Keyed, NULL_KEY, NumberType, printed};
use shardpath_formats::value::Embedding;
use shardpath_scalar::number::write_float;
use shardpath_vm::Scratch;

use crate::writers::{self, CellWriter};

/// None for a type that has no text.
pub fn of(field: &Field, array: &ArrayRef) -> Option<Box<dyn Cells>> {
    let array = array.as_ref();
    downcast_dictionary_array! {
        array => {
            u32::try_from(array.values().len()).ok()?;
            let keys = array.keys().iter().map(|key| key.map_or(NULL_KEY, |key| key.as_usize() as u32));
            picked(field, array.values(), Some(keys.collect()))
        },
        _ => picked(field, array, None),
    }
}

/// The values of an array, or those that the `keys` pick.
fn picked(field: &Field, array: &dyn Array, keys: Option<Vec<u32>>) -> Option<Box<dyn Cells>> {
    fn boxed(values: impl Cells + 'static, size: usize, keys: Option<Vec<u32>>) -> Box<dyn Cells> {
        match keys {
            Some(keys) => Box::new(Keyed::new(keys, values, size)),
            None => Box::new(values),
        }
    }
    let size = array.len();
    Some(downcast_integer_array! {
        array => boxed(Integers(array.clone()), size, keys),
        DataType::Float64 => boxed(Floats(array.as_primitive().clone()), size, keys),
        &DataType::Decimal128(_, places @ 0..) => {
            let write = Written(writers::of(field, array)?);
            boxed(Decimals { units: array.as_primitive().clone(), places: places.cast_unsigned(), write }, size, keys)
        }
        DataType::Utf8 => boxed(Strings(array.as_string::<i32>().clone()), size, keys),
        DataType::LargeUtf8 => boxed(Strings(array.as_string::<i64>().clone()), size, keys),
        DataType::Utf8View => boxed(Strings(array.as_string_view().clone()), size, keys),
        _ => boxed(Written(writers::of(field, array)?), size, keys),
    })
}

/// Text that is read where it stands.
struct Strings<A>(A);

impl<A: Array> Cells for Strings<A>
where
    for<'a> &'a A: ArrayAccessor<Item = &'a str>,
{
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, _: &'a Scratch) -> &'a str {
        if self.0.is_null(row) { "" } else { ArrayAccessor::value(&&self.0, row) }
    }
}

/// A row's value, unless it is null.
#[inline(always)]
fn value<T: ArrowPrimitiveType>(array: &PrimitiveArray<T>, row: usize) -> Option<T::Native> {
    array.is_valid(row).then(|| array.value(row))
}

struct Integers<T: ArrowPrimitiveType>(PrimitiveArray<T>);

impl<T: ArrowPrimitiveType<Native: itoa::Integer + TryInto<i64>>> Cells for Integers<T> {
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        value(&self.0, row).map_or("", |whole| scratch.keep(itoa::Buffer::new().format(whole)))
    }

    fn number_type(&self) -> Option<NumberType> {
        Some(NumberType::Int)
    }

    #[inline(always)]
    fn number(&self, row: usize) -> Option<i64> {
        value(&self.0, row)?.try_into().ok()
    }
}

struct Floats(PrimitiveArray<Float64Type>);

impl Cells for Floats {
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        value(&self.0, row).map_or("", |float| scratch.write(|text| write_float(float, text)))
    }

    fn number_type(&self) -> Option<NumberType> {
        Some(NumberType::Float)
    }

    #[inline(always)]
    fn number(&self, row: usize) -> Option<i64> {
        Some(value(&self.0, row)?.to_bits().cast_signed())
    }
}

struct Decimals {
    units: PrimitiveArray<Decimal128Type>,
    places: u8,
    write: Written,
}

impl Cells for Decimals {
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        self.write.text(row, scratch)
    }

    fn number_type(&self) -> Option<NumberType> {
        Some(NumberType::Decimal { places: self.places })
    }

    #[inline(always)]
    fn number(&self, row: usize) -> Option<i64> {
        value(&self.units, row)?.try_into().ok()
    }
}

struct Written(CellWriter);

impl Cells for Written {
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        printed(scratch, |text| self.0(row, Embedding::Bare, text))
    }
}
