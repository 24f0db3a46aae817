//! A running mean without rounding errors.

use num_bigint::{BigInt, Sign};
use num_traits::Zero;

use super::binary::{LEAST_EXPONENT, Truncated, decompose};

/// The exact sum of any number of floats. Adding one and taking the mean take constant time.
#[derive(Clone, Debug, Default)]
pub struct ExactSum {
    count: u64,
    /// The sum in units of `2^exponent`. Usual data never needs more than these 128 bits.
    units: i128,
    exponent: i32,
    /// The part of the sum that outgrew `units`, in units of the smallest float: under 2200 bits.
    spilled: BigInt,
    /// The sum of the infinities and NaNs, or zero.
    non_finite: f64,
}

impl ExactSum {
    /// Adds a number.
    #[inline]
    pub fn add(&mut self, number: f64) {
        self.count += 1;
        if !number.is_finite() {
            self.non_finite += number;
        } else if number != 0.0 {
            let (mantissa, exponent) = decompose(number);
            if self.add_to_units(mantissa, exponent).is_none() {
                self.spilled += self.finest_units();
                (self.units, self.exponent) = (mantissa.into(), exponent);
            }
        }
    }

    /// The mean of the numbers so far, correctly rounded; `None` before the first.
    #[inline]
    pub fn mean(&self) -> Option<f64> {
        if self.count == 0 {
            return None;
        }
        if !self.non_finite.is_finite() {
            return Some(self.non_finite);
        }
        let (negative, sum) = if self.spilled.is_zero() {
            (self.units < 0, Truncated { bits: self.units.unsigned_abs(), exponent: self.exponent, inexact: false })
        } else {
            let total = self.finest_units() + &self.spilled;
            (total.sign() == Sign::Minus, Truncated::leading(total.magnitude(), LEAST_EXPONENT))
        };
        let magnitude = sum.divide(self.count).round();
        Some(if negative { -magnitude } else { magnitude })
    }

    /// Changes nothing if the sum would not fit.
    #[inline]
    fn add_to_units(&mut self, mantissa: i64, exponent: i32) -> Option<()> {
        let finest = if self.units == 0 { exponent } else { self.exponent.min(exponent) };
        let scaled = |units: i128, from: i32| {
            let shift = from.abs_diff(finest);
            (units == 0 || shift < units.unsigned_abs().leading_zeros()).then(|| units.wrapping_shl(shift))
        };
        self.units = scaled(self.units, self.exponent)?.checked_add(scaled(mantissa.into(), exponent)?)?;
        self.exponent = finest;
        Some(())
    }

    fn finest_units(&self) -> BigInt {
        BigInt::from(self.units) << (self.exponent - LEAST_EXPONENT)
    }
}
