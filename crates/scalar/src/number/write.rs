//! Numbers as Python prints them.

use super::rounding::shortest_decimal;

/// Appends the number's digits.
#[inline]
pub fn write_int(number: i64, out: &mut String) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// Appends Python's `repr()` of the number: its shortest digits, with a point or an exponent.
pub fn write_float(number: f64, out: &mut String) {
    if number.is_nan() {
        return out.push_str("nan");
    }
    if (1e-4..1e16).contains(&number.abs()) || number == 0.0 || number.is_infinite() {
        return out.push_str(zmij::Buffer::new().format(number));
    }
    let (coefficient, exponent) = shortest_decimal(number);
    let mut buffer = itoa::Buffer::new();
    let (first, rest) = buffer.format(coefficient).split_at(if number < 0.0 { 2 } else { 1 });
    out.push_str(first);
    if !rest.is_empty() {
        out.extend([".", rest]);
    }
    write_exponent(exponent + rest.len() as i32, out);
}

/// Appends `e`, a sign and at least two digits.
pub(crate) fn write_exponent(exponent: i32, out: &mut String) {
    out.push_str(if exponent < 0 { "e-" } else { "e+" });
    if exponent.abs() < 10 {
        out.push('0');
    }
    write_int(exponent.abs().into(), out);
}
