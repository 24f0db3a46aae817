//! Typed values as text.

use shardpath_scalar::date::iso;
use shardpath_scalar::typed::ColumnType;
use shardpath_scalar::window;

/// Appends the value of a number in a column of this type: as JSON has it, or as ISO 8601 has a date or a time.
#[inline(always)]
pub(super) fn push_value(kind: ColumnType, number: i64, places: u8, out: &mut Vec<u8>) {
    match kind {
        ColumnType::Boolean => window::push(if number == 0 { b"false" } else { b"true" }, out),
        ColumnType::Float { .. } => out.extend_from_slice(zmij::Buffer::new().format(float_of(number)).as_bytes()),
        ColumnType::Date => iso::write_day(number, out),
        ColumnType::Time(tick) => iso::write_clock(number, tick, out),
        ColumnType::Timestamp { tick, .. } => {
            iso::write_day(number.div_euclid(tick.per_day()), out);
            out.push(b'T');
            iso::write_clock(number.rem_euclid(tick.per_day()), tick, out);
        }
        _ if places == 0 => push_integer(number, out),
        _ => push_decimal(number, places.into(), out),
    }
}

#[inline(always)]
pub(super) fn float_of(bits: i64) -> f64 {
    f64::from_bits(bits.cast_unsigned())
}

#[inline(always)]
pub(super) fn push_integer(number: impl itoa::Integer, out: &mut Vec<u8>) {
    window::push(itoa::Buffer::new().format(number).as_bytes(), out);
}

#[inline]
fn push_decimal(units: i64, places: usize, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(units.unsigned_abs()).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    out.extend((units < 0).then_some(b'-'));
    window::push(if whole.is_empty() { b"0" } else { whole }, out);
    out.push(b'.');
    out.extend(std::iter::repeat_n(b'0', places - fraction.len()));
    window::push(fraction, out);
}
