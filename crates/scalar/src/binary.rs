//! Floats taken apart into a whole number and a power of two, and put together again.

use num_bigint::BigUint;

const FRACTION_BITS: i32 = 52;
/// The power of two of the smallest float.
pub(crate) const LEAST_EXPONENT: i32 = -1074;

/// A finite number as `mantissa * 2^exponent`.
#[inline]
pub(crate) fn decompose(number: f64) -> (i64, i32) {
    let (mantissa, exponent, sign) = num_traits::Float::integer_decode(number);
    let (mantissa, exponent) = (mantissa.cast_signed() * i64::from(sign), i32::from(exponent));
    // The mantissa of a subnormal number comes doubled.
    if exponent < LEAST_EXPONENT { (mantissa / 2, LEAST_EXPONENT) } else { (mantissa, exponent) }
}

/// A positive number cut to `bits * 2^exponent`, with enough known of the rest to round it correctly.
pub(crate) struct Truncated {
    pub bits: u128,
    pub exponent: i32,
    /// Whether anything was cut off. If so, `bits` must be longer than a float's mantissa.
    pub inexact: bool,
}

impl Truncated {
    /// The leading 127 bits of `number * 2^exponent`.
    pub fn leading(number: &BigUint, exponent: i32) -> Self {
        let excess = number.bits().saturating_sub(127);
        let bits = u128::try_from(number >> excess).expect("127 bits are left");
        let inexact = number.trailing_zeros().is_some_and(|zeros| zeros < excess);
        Self { bits, exponent: exponent + excess as i32, inexact }
    }

    /// The quotient of two numbers of any size, to at least 64 bits.
    pub fn quotient(dividend: &BigUint, divisor: &BigUint) -> Self {
        let shift = (divisor.bits() + 65).saturating_sub(dividend.bits());
        let dividend = dividend << shift;
        let quotient = &dividend / divisor;
        let leading = Self::leading(&quotient, -(shift as i32));
        Self { inexact: leading.inexact || quotient * divisor != dividend, ..leading }
    }

    /// The quotient, to at least 63 bits.
    #[inline]
    pub fn divide(self, divisor: u64) -> Self {
        let shift = self.bits.leading_zeros().saturating_sub(1);
        let (dividend, divisor) = (self.bits << shift, u128::from(divisor));
        let bits = dividend / divisor;
        Self { bits, exponent: self.exponent - shift as i32, inexact: self.inexact || bits * divisor != dividend }
    }

    /// The nearest float, ties to even. `bits` must be zero or longer than a float's mantissa.
    #[inline]
    pub fn round(self) -> f64 {
        let Some(highest) = self.bits.checked_ilog2() else { return 0.0 };
        let last_place = (self.exponent + highest as i32 - FRACTION_BITS).max(LEAST_EXPONENT);
        if last_place > f64::MAX_EXP {
            return f64::INFINITY;
        }
        let below_half = (last_place - self.exponent - 1) as u32;
        let halves = self.bits.unbounded_shr(below_half) as u64;
        let is_beyond_half = self.inexact | (self.bits.trailing_zeros() < below_half);
        let mantissa = (halves + (u64::from(is_beyond_half) | (halves >> 1 & 1))) >> 1;
        // The mantissa's leading bit, and any carry out of it, count up the exponent field.
        let bits = (((last_place - LEAST_EXPONENT) as u64) << FRACTION_BITS) + mantissa;
        f64::from_bits(bits.min(f64::INFINITY.to_bits()))
    }
}
