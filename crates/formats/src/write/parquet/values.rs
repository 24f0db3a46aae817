//! The values of a column, as Parquet stores them.

use std::hash::Hash;

use parquet::basic::Type as Physical;
use parquet::data_type::ByteArray;
use parquet::file::statistics::Statistics;
use shardpath_scalar::typed::{ColumnType, PlainDecimal, TypedCell, TypedColumn};
use shardpath_scalar::window;

use super::hybrid;
use crate::write::spelling::float_of;

/// Longer bounds would swell the footer.
const LONGEST_BOUND: usize = 128;

/// A text, or a number of any type as its units or its bits. Values are ordered as their column's are, floats aside.
pub(super) trait StoredValue: Copy + Ord + Hash {
    /// Appends values in the plain encoding.
    fn write_plain(values: &[Self], physical: Physical, out: &mut Vec<u8>);

    /// `bounds` are the least and the greatest value.
    fn statistics(bounds: Option<[Self; 2]>, nulls: u64, physical: Physical) -> Statistics;
}

impl StoredValue for &[u8] {
    fn write_plain(texts: &[Self], _: Physical, out: &mut Vec<u8>) {
        for text in texts {
            out.extend_from_slice(&(text.len() as u32).to_le_bytes());
            window::push(text, out);
        }
    }

    fn statistics(bounds: Option<[Self; 2]>, nulls: u64, _: Physical) -> Statistics {
        let bounds = bounds.filter(|bounds| bounds.iter().all(|bound| bound.len() <= LONGEST_BOUND));
        let [least, most] = [0, 1].map(|end| bounds.map(|bounds| ByteArray::from(bounds[end].to_vec())));
        Statistics::byte_array(least, most, None, Some(nulls), false)
    }
}

impl StoredValue for i128 {
    fn write_plain(numbers: &[Self], physical: Physical, out: &mut Vec<u8>) {
        let all = numbers.iter();
        match physical {
            Physical::BOOLEAN => hybrid::pack(&Vec::from_iter(all.map(|&number| number != 0)), 1, out),
            Physical::INT32 => out.extend(all.flat_map(|&number| (number as i32).to_le_bytes())),
            Physical::FLOAT => out.extend(all.flat_map(|&bits| (float_of(bits as i64) as f32).to_le_bytes())),
            Physical::FIXED_LEN_BYTE_ARRAY => out.extend(all.flat_map(|number| number.to_be_bytes())),
            _ => out.extend(all.flat_map(|&number| (number as i64).to_le_bytes())),
        }
    }

    fn statistics(bounds: Option<[Self; 2]>, nulls: u64, physical: Physical) -> Statistics {
        fn both<T>(bounds: Option<[i128; 2]>, stored: impl Fn(i128) -> T) -> (Option<T>, Option<T>) {
            bounds.map(|[least, most]| (stored(least), stored(most))).unzip()
        }
        macro_rules! statistics {
            ($kind:ident, $stored:expr) => {{
                let (least, most) = both(bounds, $stored);
                Statistics::$kind(least, most, None, Some(nulls), false)
            }};
        }
        match physical {
            Physical::BOOLEAN => statistics!(boolean, |number| number != 0),
            Physical::INT32 => statistics!(int32, |number| number as i32),
            Physical::INT64 => statistics!(int64, |number| number as i64),
            // Readers disagree on the place of NaN and of the zeros, so floats get no bounds.
            Physical::FLOAT => Statistics::float(None, None, None, Some(nulls), false),
            Physical::DOUBLE => Statistics::double(None, None, None, Some(nulls), false),
            _ => statistics!(fixed_len_byte_array, |number| ByteArray::from(number.to_be_bytes().to_vec()).into()),
        }
    }
}

/// Lists for each cell whether it is `present`, and the values of those that are.
#[inline(always)]
fn list<'c, T>(
    columns: impl Iterator<Item = &'c TypedColumn>,
    present: &mut Vec<bool>,
    values: &mut Vec<T>,
    value_of: impl Fn(TypedCell<'c>) -> Option<T>,
) {
    present.clear();
    values.clear();
    for column in columns {
        present.extend(column.iter().map(|cell| value_of(cell).map(|value| values.push(value)).is_some()));
    }
}

pub(super) fn texts<'c>(
    columns: impl Iterator<Item = &'c TypedColumn>,
    present: &mut Vec<bool>,
    texts: &mut Vec<&'c [u8]>,
) {
    list(columns, present, texts, |cell| if let TypedCell::Text(text) = cell { Some(text.as_bytes()) } else { None });
}

pub(super) fn numbers<'c>(
    columns: impl Iterator<Item = &'c TypedColumn>,
    kind: ColumnType,
    present: &mut Vec<bool>,
    numbers: &mut Vec<i128>,
) {
    #[cold]
    fn units_of(digits: &str, scale: u8) -> i128 {
        PlainDecimal::parse(digits).and_then(|number| number.units_at(scale.into())).expect("it fits its column")
    }
    let scale = if let ColumnType::Decimal { scale, .. } = kind { scale } else { 0 };
    let factors = Vec::from_iter((0..=scale).map(|places| 10i128.pow((scale - places).into())));
    list(columns, present, numbers, |cell| match cell {
        TypedCell::Null => None,
        TypedCell::Number(units, places) => Some(i128::from(units) * factors[usize::from(places)]),
        TypedCell::Text(digits) => Some(units_of(digits, scale)),
    });
}
