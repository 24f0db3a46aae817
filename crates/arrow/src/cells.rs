//! An array as the cells of a column. The usual types have loops of their own.

use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowDictionaryKeyType, ArrowPrimitiveType, Float64Type};
use arrow_array::{
    Array, ArrayAccessor, ArrayRef, Float64Array, PrimitiveArray, downcast_dictionary_array, downcast_integer_array,
};
use arrow_schema::{DataType, Field};
use shardpath_engine::frame::Cells;
use shardpath_formats::value::Embedding;
use shardpath_scalar::number::write_float;
use shardpath_vm::Scratch;

use crate::writers::{self, CellWriter};

/// None for a type that has no text.
pub fn of(field: &Field, array: &ArrayRef) -> Option<Box<dyn Cells>> {
    let array = array.as_ref();
    Some(downcast_integer_array! {
        array => Box::new(Integers(array.clone())),
        DataType::Float64 => Box::new(Floats(array.as_primitive::<Float64Type>().clone())),
        DataType::Utf8 => Box::new(Strings(array.as_string::<i32>().clone())),
        DataType::LargeUtf8 => Box::new(Strings(array.as_string::<i64>().clone())),
        DataType::Utf8View => Box::new(Strings(array.as_string_view().clone())),
        _ => downcast_dictionary_array! {
            array => Box::new(Categories { keys: array.keys().clone(), values: of(field, array.values())? }),
            _ => Box::new(Written { write: writers::of(field, array)?, holds_numbers: array.data_type().is_numeric() }),
        },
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

struct Integers<T: ArrowPrimitiveType>(PrimitiveArray<T>);

impl<T: ArrowPrimitiveType<Native: itoa::Integer>> Cells for Integers<T> {
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        if self.0.is_null(row) { "" } else { scratch.keep(itoa::Buffer::new().format(self.0.value(row))) }
    }
}

struct Floats(Float64Array);

impl Cells for Floats {
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        if self.0.is_null(row) { "" } else { scratch.write(|text| write_float(self.0.value(row), text)) }
    }

    fn holds_numbers(&self) -> bool {
        true
    }
}

struct Categories<K: ArrowDictionaryKeyType> {
    keys: PrimitiveArray<K>,
    values: Box<dyn Cells>,
}

impl<K: ArrowDictionaryKeyType> Cells for Categories<K> {
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        writers::key(&self.keys, row).map_or("", |key| self.values.text(key, scratch))
    }

    fn holds_numbers(&self) -> bool {
        self.values.holds_numbers()
    }
}

struct Written {
    write: CellWriter,
    holds_numbers: bool,
}

impl Cells for Written {
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        scratch.write(|text| {
            let mut bytes = std::mem::take(text).into_bytes();
            (self.write)(row, Embedding::Bare, &mut bytes);
            *text = String::from_utf8(bytes).expect("writers give UTF-8");
        })
    }

    fn holds_numbers(&self) -> bool {
        self.holds_numbers
    }
}
