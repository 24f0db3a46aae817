//! Standard deviations, correctly rounded.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};

use crate::binary::{Truncated, decompose};

/// What the deviation of a growing set of floats depends on. Its size does not grow with theirs.
#[derive(Clone, Debug, Default)]
pub struct Moments {
    count: usize,
    /// The sum of the numbers and of their squares, with the numbers counted in units of `2^exponent`.
    sum: BigInt,
    squares: BigUint,
    exponent: i32,
    has_non_finite: bool,
}

impl Moments {
    /// Adds numbers.
    pub fn extend(&mut self, numbers: &[f64]) {
        self.count += numbers.len();
        self.has_non_finite |= !numbers.iter().all(|number| number.is_finite());
        let (sum, squares, exponent) = moments(numbers);
        let finest = self.exponent.min(exponent);
        let (own_shift, shift) = (self.exponent - finest, exponent - finest);
        self.sum = (&self.sum << own_shift) + (sum << shift);
        self.squares = (&self.squares << (2 * own_shift)) + (squares << (2 * shift));
        self.exponent = finest;
    }

    /// The sample standard deviation: `None` for fewer than two numbers, and NaN if one is not finite.
    pub fn stdev(&self) -> Option<f64> {
        self.deviation(self.count.checked_sub(1)?)
    }

    /// The population standard deviation: `None` for no numbers, and NaN if one is not finite.
    pub fn pstdev(&self) -> Option<f64> {
        self.deviation(self.count)
    }

    fn deviation(&self, degrees_of_freedom: usize) -> Option<f64> {
        /// Bits added below the point, which keep the root longer than a mantissa for any count of numbers.
        const EXTRA_BITS: i32 = 128;

        if degrees_of_freedom == 0 {
            return None;
        }
        if self.has_non_finite {
            return Some(f64::NAN);
        }
        let dividend = (&self.squares * self.count - self.sum.magnitude().pow(2)) << (2 * EXTRA_BITS);
        let divisor = BigUint::from(self.count) * degrees_of_freedom;
        let root = (&dividend / &divisor).sqrt();
        let mut truncated = Truncated::leading(&root, self.exponent - EXTRA_BITS);
        truncated.inexact |= root.pow(2) * divisor != dividend;
        Some(truncated.round())
    }
}

/// The `sum`, `squares` and `exponent` of these numbers alone.
fn moments(numbers: &[f64]) -> (BigInt, BigUint, i32) {
    /// So many squares of 106 bits add up within 128.
    const CHUNK: usize = 1 << 22;

    let decomposed = |chunk| <[f64]>::iter(chunk).filter(|&&number| number != 0.0).map(|&number| decompose(number));
    let finest = decomposed(numbers).map(|(_, exponent)| exponent).min().unwrap_or(0);
    let (mut sum, mut squares) = (BigInt::ZERO, BigUint::ZERO);
    for chunk in numbers.chunks(CHUNK) {
        let mut by_exponent = BTreeMap::<i32, (i128, u128)>::new();
        for (mantissa, exponent) in decomposed(chunk) {
            let totals = by_exponent.entry(exponent).or_default();
            totals.0 += i128::from(mantissa);
            totals.1 += u128::from(mantissa.unsigned_abs()).pow(2);
        }
        for (exponent, totals) in by_exponent {
            sum += BigInt::from(totals.0) << (exponent - finest);
            squares += BigUint::from(totals.1) << (2 * (exponent - finest));
        }
    }
    (sum, squares, finest)
}
