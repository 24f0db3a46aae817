//! Rounding floats, and their remainders.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, Zero};

use super::quick::long_fraction;
use super::{Decimal, POWERS_OF_TEN};
use crate::notation::DecimalMark;

/// The significant digits that Python's decimal arithmetic keeps.
const DECIMAL_PRECISION: u32 = 28;

/// Whole numbers below this have at most 15 digits, all of which survive a trip through a float.
const EXACT_DIGITS: f64 = 1e15;

/// The number's shortest digits to `places` decimal places, as a spreadsheet rounds: a tie goes away from zero.
/// Negative places round to tens, hundreds and so on. A result beyond the largest float is infinite.
#[inline]
pub fn round(number: f64, places: i64) -> f64 {
    let scaled = || {
        let (size, power) = (number.abs(), exact_power(places).filter(|_| places >= 0)?);
        let below = Some(size * power).filter(|&units| units < EXACT_DIGITS / 10.0)? as i64 as f64;
        // The tie has at most 15 digits, so the number's digits reach it just if the number reaches its float.
        Some((below + f64::from(size >= (below + 0.5) / power)) / power)
    };
    scaled().unwrap_or_else(|| Decimal::from(number).rounded(places).to_float()).copysign(number)
}

/// Python's `round()`: the exact binary value to `places` decimal places, ties to even. Negative places round to
/// tens, hundreds and so on. A result beyond the largest float is infinite.
#[inline]
pub fn round_binary(number: f64, places: i64) -> f64 {
    round_quickly(number, places).unwrap_or_else(|| round_by_digits(number, places)).copysign(number)
}

#[inline]
fn round_quickly(number: f64, places: i64) -> Option<f64> {
    let (units, power) = (rounded_units(number, places)?, exact_power(places)?);
    Some(if places < 0 { units * power } else { units / power })
}

#[inline]
fn exact_power(places: i64) -> Option<f64> {
    POWERS_OF_TEN.get(usize::try_from(places.unsigned_abs()).ok()?).copied()
}

/// The number in units of its last decimal place, rounded as by [`round_binary`], if that takes at most 15 digits.
#[inline]
pub(crate) fn rounded_units(number: f64, places: i64) -> Option<f64> {
    let power = exact_power(places)?;
    let scaled = if places < 0 { number / power } else { number * power };
    let mut whole = nearest_whole(scaled)?;
    // Scaling rounds, and so can land on a half, but never cross one. Its exact error settles an apparent tie.
    if (scaled - whole).abs() == 0.5 {
        let error = if places < 0 { (-scaled).mul_add(power, number) } else { number.mul_add(power, -scaled) };
        if error != 0.0 {
            whole = scaled + 0.5f64.copysign(error);
        }
    }
    Some(whole)
}

/// Rounds with ties to even, if the result is below [`EXACT_DIGITS`].
#[inline]
fn nearest_whole(number: f64) -> Option<f64> {
    // Floats of this size have no fraction. `round_ties_even` is a library call on processors without SSE4.1.
    const SHIFT: f64 = (3u64 << 51) as f64;
    (number.abs() < EXACT_DIGITS - 1.0).then_some(number + SHIFT - SHIFT)
}

fn round_by_digits(number: f64, places: i64) -> f64 {
    match places {
        _ if !number.is_finite() => number,
        324.. => number,
        0.. => format!("{number:.*}", places as usize).parse().expect("a printed float is a float"),
        ..-308 => 0.0,
        _ => {
            // A number that gets here with a fraction is far below half the unit.
            let whole = BigInt::from_f64(number).expect("the number is finite");
            to_float(&drop_digits(&whole, -places as u32), -places as i32)
        }
    }
}

/// The remainder of the operands' shortest decimal forms, so that 1.15 is a multiple of 0.05; `None` for a zero divisor.
///
/// It has the divisor's sign, except that a zero has the dividend's. If the quotient has more than 28 digits or an
/// operand is not finite, it is Python's `%` on the floats.
#[inline]
pub fn modulo(dividend: f64, divisor: f64) -> Option<f64> {
    (divisor != 0.0).then(|| {
        modulo_in_units(dividend, divisor, 1.0)
            .or_else(|| modulo_in_units(dividend, divisor, 1e6))
            .or_else(|| modulo_by_digits(dividend, divisor))
            .unwrap_or_else(|| binary_modulo(dividend, divisor))
    })
}

/// The remainder, if both operands become short whole numbers when multiplied by `scale`.
#[inline]
fn modulo_in_units(dividend: f64, divisor: f64, scale: f64) -> Option<f64> {
    let units = |number: f64| nearest_whole(number * scale).filter(|units| units / scale == number);
    let (dividend_units, divisor_units) = (units(dividend)? as i64, units(divisor)? as i64);
    let remainder = dividend_units % divisor_units;
    let wraps = (remainder != 0) & (remainder ^ divisor_units < 0);
    let remainder = remainder + if wraps { divisor_units } else { 0 };
    Some((remainder as f64 / scale).copysign(if wraps { divisor } else { dividend }))
}

fn modulo_by_digits(dividend: f64, divisor: f64) -> Option<f64> {
    if !(dividend.is_finite() && divisor.is_finite()) {
        return None;
    }
    let operands = [dividend, divisor].map(shortest_decimal);
    let exponent = operands[0].1.min(operands[1].1);
    let [left, right] = operands.map(|(coefficient, own)| coefficient * power_of_ten(own.abs_diff(exponent)));
    if (&left / &right).abs() >= power_of_ten(DECIMAL_PRECISION) {
        return None;
    }
    let remainder = left % &right;
    if remainder.is_zero() || remainder.sign() == right.sign() {
        return Some(to_float(&remainder, exponent).copysign(dividend));
    }
    let wrapped = remainder + right;
    let excess = (wrapped.magnitude().to_string().len() as u32).saturating_sub(DECIMAL_PRECISION);
    Some(to_float(&drop_digits(&wrapped, excess), exponent + excess as i32))
}

fn binary_modulo(dividend: f64, divisor: f64) -> f64 {
    let remainder = dividend % divisor;
    if remainder != 0.0 && (remainder < 0.0) != (divisor < 0.0) {
        remainder + divisor
    } else {
        remainder.copysign(divisor)
    }
}

/// The coefficient, without trailing zeros, and the power of ten of the shortest decimal that reads as a finite number.
pub(super) fn shortest_decimal(number: f64) -> (i64, i32) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(number.abs());
    if let Some((units, places)) = long_fraction(text.as_bytes(), DecimalMark::Point).filter(|_| !text.ends_with('0')) {
        return (if number < 0.0 { -units } else { units } as i64, -places);
    }
    let (mut coefficient, mut exponent, mut step) = (0, 0, 0);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'.' => step = 1,
            b'e' => {
                exponent += text[at + 1..].parse::<i32>().expect("an exponent is a small number");
                break;
            }
            digit => (coefficient, exponent) = (coefficient * 10 + i64::from(digit - b'0'), exponent - step),
        }
    }
    while coefficient != 0 && coefficient % 10 == 0 {
        coefficient /= 10;
        exponent += 1;
    }
    (if number < 0.0 { -coefficient } else { coefficient }, exponent)
}

pub(super) fn power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

/// The number without its last `count` digits, rounded with ties to even.
fn drop_digits(number: &BigInt, count: u32) -> BigInt {
    let unit = power_of_ten(count);
    let (kept, twice_dropped) = (number / &unit, (number % &unit).abs() * 2);
    if twice_dropped > unit || (twice_dropped == unit && kept.bit(0)) { kept + number.signum() } else { kept }
}

fn to_float(coefficient: &BigInt, exponent: i32) -> f64 {
    format!("{coefficient}e{exponent}").parse().expect("digits and an exponent are a float")
}
