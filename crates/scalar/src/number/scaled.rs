//! Decimals of up to 15 digits, as whole numbers of their last place.
//!
//! Each such decimal is the shortest spelling of its nearest float, so the two can stand in for each other.

use fearless_simd::{Level, dispatch};

use super::POWERS_OF_TEN;
use super::rounding::shortest_decimal;
use crate::window::{self, BLOCK};

/// Adding a whole number of up to 51 bits to the bits of this float adds it to the float, which has no room for a
/// fraction. That converts and rounds without instructions that SSE2 and AVX2 lack.
const MAGIC: f64 = (3u64 << 51) as f64;

/// `units / 10^places`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scaled {
    /// Less than [`LIMIT`](Self::LIMIT) in size.
    pub units: i64,
    /// At most [`MAX_PLACES`](Self::MAX_PLACES).
    pub places: u8,
}

impl Scaled {
    /// The least number of 16 digits.
    pub const LIMIT: i64 = 10i64.pow(15);
    /// The most decimal places.
    pub const MAX_PLACES: u8 = 15;

    /// The number, if it is within the limits.
    #[inline(always)]
    pub fn new(units: i64, places: u8) -> Option<Self> {
        (units.unsigned_abs() < Self::LIMIT as u64 && places <= Self::MAX_PLACES).then_some(Self { units, places })
    }

    /// The shortest digits of a float, if they are within the limits.
    pub fn shortest(number: f64) -> Option<Self> {
        let (units, exponent) = number.is_finite().then(|| shortest_decimal(number))?;
        match u8::try_from(-exponent) {
            Ok(places) => Self::new(units, places),
            Err(_) => Self::of_float(number, 0),
        }
    }

    /// The shortest digits of a float, if they fit into so many places.
    #[inline(always)]
    pub fn of_float(number: f64, places: u8) -> Option<Self> {
        let (units, fits) = units_of(number, power(places));
        fits.then_some(Self { units, places })
    }

    /// The nearest float.
    #[inline(always)]
    pub fn to_float(self) -> f64 {
        self.units as f64 / power(self.places)
    }

    /// Its units at so many places, if it fits into them.
    #[inline(always)]
    pub fn units_at(self, places: u8) -> Option<i64> {
        let more = places.checked_sub(self.places)?;
        Some(Self::new(self.units.checked_mul(power(more) as i64)?, places)?.units)
    }
}

#[inline(always)]
pub(super) fn power(places: u8) -> f64 {
    POWERS_OF_TEN[usize::from(places & 15)]
}

#[inline(always)]
fn units_of(number: f64, power: f64) -> (i64, bool) {
    let units = number * power + MAGIC - MAGIC;
    (as_whole(units), is_short(units) & (units / power == number))
}

#[inline(always)]
fn is_short(units: f64) -> bool {
    units.abs() < Scaled::LIMIT as f64
}

#[inline(always)]
fn as_whole(units: f64) -> i64 {
    (units + MAGIC).to_bits().wrapping_sub(MAGIC.to_bits()).cast_signed()
}

#[inline(always)]
fn as_float(units: i64) -> f64 {
    f64::from_bits(MAGIC.to_bits().wrapping_add_signed(units)) - MAGIC
}

/// Fills `out` with what `convert` gives for each place, in vectors, and gives a bit for each result that is sound.
#[inline(always)]
fn each<T>(out: &mut [T; BLOCK], convert: impl Fn(usize) -> (T, bool)) -> u64 {
    dispatch!(Level::new(), _ => {
        let mut sound = [false; BLOCK];
        for at in 0..BLOCK {
            (out[at], sound[at]) = convert(at);
        }
        window::bits(&sound)
    })
}

/// A block of numbers that have one number of places. What is past the limits gives no sound result.
#[derive(Debug, Clone, Copy)]
pub struct ScaledBlock<'b> {
    /// As in [`Scaled`].
    pub units: &'b [i64; BLOCK],
    /// As in [`Scaled`].
    pub places: u8,
}

/// Each function gives a bit for each result that is exact. The others mean nothing.
impl ScaledBlock<'_> {
    /// The units of floats at so many places.
    pub fn of_floats(floats: &[f64; BLOCK], places: u8, out: &mut [i64; BLOCK]) -> u64 {
        let power = power(places);
        each(
            out,
            #[inline(always)]
            |at| units_of(floats[at], power),
        )
    }

    /// The units of whole numbers, at no places.
    pub fn of_ints(ints: &[i64; BLOCK], out: &mut [i64; BLOCK]) -> u64 {
        each(
            out,
            #[inline(always)]
            |at| (ints[at], (1 - Scaled::LIMIT..Scaled::LIMIT).contains(&ints[at])),
        )
    }

    /// The nearest floats.
    pub fn to_floats(self, out: &mut [f64; BLOCK]) {
        let power = power(self.places);
        each(
            out,
            #[inline(always)]
            |at| (as_float(self.units[at]) / power, true),
        );
    }

    /// The sums with the other's numbers times `sign`, at the greater number of places.
    pub fn add(self, other: Self, sign: f64, out: &mut [i64; BLOCK]) -> u64 {
        let ([own_factor, factor], others) = (self.factors(other), other.units);
        each(
            out,
            #[inline(always)]
            |at| {
                let (a, b) = (as_float(self.units[at]) * own_factor, as_float(others[at]) * (factor * sign));
                (as_whole(a + b), is_short(a) & is_short(b) & is_short(a + b))
            },
        )
    }

    /// The products, at the sum of the places. A negative zero is none of them.
    pub fn multiply(self, other: Self, out: &mut [i64; BLOCK]) -> u64 {
        each(
            out,
            #[inline(always)]
            |at| {
                let product = as_float(self.units[at]) * as_float(other.units[at]);
                (as_whole(product), is_short(product) & (product.to_bits() != (-0f64).to_bits()))
            },
        )
    }

    /// The floats nearest to the quotients.
    pub fn divide(self, other: Self, out: &mut [f64; BLOCK]) -> u64 {
        let [own_factor, factor] = self.factors(other);
        each(
            out,
            #[inline(always)]
            |at| {
                let (a, b) = (as_float(self.units[at]) * own_factor, as_float(other.units[at]) * factor);
                (a / b, is_short(a) & is_short(b) & (b != 0.0))
            },
        )
    }

    /// What brings the units of each to the greater number of places.
    fn factors(self, other: Self) -> [f64; 2] {
        [self, other].map(|block| power(self.places.max(other.places) - block.places))
    }
}

/// A bit for each float that is finite, and no negative zero.
pub fn ordinary_floats(floats: &[f64; BLOCK]) -> u64 {
    each(
        &mut [(); BLOCK],
        #[inline(always)]
        |at| ((), (floats[at].abs() < f64::INFINITY) & (floats[at].to_bits() != (-0f64).to_bits())),
    )
}

/// Converts whole numbers to floats, and gives whether none was too large for that.
pub fn whole_floats(ints: &[i64], floats: &mut [f64]) -> bool {
    dispatch!(Level::new(), _ => {
        let mut changed = 0;
        for (float, &whole) in floats.iter_mut().zip(ints) {
            *float = as_float(whole);
            changed |= MAGIC.to_bits().wrapping_add_signed(whole) ^ MAGIC.to_bits();
        }
        // A number that is too large has changed the exponent.
        changed >> 52 == 0
    })
}

/// The [remainders](super::modulo) of whole numbers. It gives a bit for each that is one.
pub fn whole_remainders(dividends: &[f64; BLOCK], divisors: &[f64; BLOCK], out: &mut [f64; BLOCK]) -> u64 {
    let is_whole = |number: f64| is_short(number) & (number + MAGIC - MAGIC == number);
    each(
        out,
        #[inline(always)]
        |at| {
            let (dividend, divisor) = (dividends[at], divisors[at]);
            // The quotient is the nearest, so what is left may have either sign.
            let left = dividend - (dividend / divisor + MAGIC - MAGIC) * divisor;
            let remainder = if left * divisor < 0.0 { left + divisor } else { left };
            let remainder = if left == 0.0 { 0f64.copysign(dividend) } else { remainder };
            (remainder, is_whole(dividend) & is_whole(divisor) & (divisor != 0.0))
        },
    )
}
