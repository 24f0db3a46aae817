//! Exact arithmetic on decimals of any size, with one rounding to a float at the end.

use std::borrow::Cow;
use std::fmt;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::plain::MAX_DIGITS;
use super::rounding::{power_of_ten, shortest_decimal};
use super::{Integer, POWERS_OF_TEN, Scaled};
use crate::binary::Truncated;

/// `units / 10^places`, or an infinity or NaN.
#[derive(Debug, Clone)]
pub struct Decimal(Representation);

#[derive(Debug, Clone)]
enum Representation {
    Small { units: i128, places: i32 },
    Big { units: Box<BigInt>, places: i32 },
    NotFinite(f64),
}

use Representation::{Big, NotFinite, Small};

/// All that fit into 128 bits.
static WHOLE_POWERS: [i128; 39] = {
    let (mut powers, mut exponent) = ([1; 39], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

impl Default for Decimal {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl Decimal {
    /// `units / 10^places`.
    #[inline(always)]
    pub const fn new(units: i128, places: i32) -> Self {
        Self(Small { units, places })
    }

    fn big(units: BigInt, places: i32) -> Self {
        i128::try_from(&units)
            .map_or_else(|_| Self(Big { units: units.into(), places }), |units| Self::new(units, places))
    }

    /// Reads a float's spelling in ASCII. With thousands of digits, or an exponent that takes it out of the range of
    /// floats, it counts as its float, so that a short text cannot make a huge number.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let unsigned = whole.strip_prefix(['-', '+']).unwrap_or(whole);
        let (digits, count) = (|| unsigned.bytes().chain(fraction.bytes()), unsigned.len() + fraction.len());
        let exponent = exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() <= 400);
        let Some(exponent) =
            exponent.filter(|_| (1..=MAX_DIGITS).contains(&count) && digits().all(|digit| digit.is_ascii_digit()))
        else {
            return fast_float2::parse::<f64, _>(text).ok().map(Self::from);
        };
        let places = fraction.len() as i32 - exponent;
        let magnitude = match count < WHOLE_POWERS.len() {
            true => Self::new(digits().fold(0, |units, digit| units * 10 + i128::from(digit - b'0')), places),
            false => Self::big(BigInt::parse_bytes(&digits().collect::<Vec<_>>(), 10)?, places),
        };
        Some(if whole.starts_with('-') { magnitude.negated() } else { magnitude })
    }

    /// The same number, if it has few enough digits as it stands.
    #[inline]
    pub fn to_scaled(&self) -> Option<Scaled> {
        let Small { units, places } = self.0 else { return None };
        Scaled::new(units.try_into().ok()?, places.try_into().ok()?)
    }

    /// The nearest float.
    #[inline]
    pub fn to_float(&self) -> f64 {
        match self.0 {
            Small { units, places: places @ 0..=22 } if units.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => {
                units as i64 as f64 / POWERS_OF_TEN[places as usize]
            }
            _ => self.over(&Self::new(1, 0)),
        }
    }

    /// Whether it is 0.
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small { units: 0, .. })
    }

    /// Whether it is NaN.
    pub fn is_nan(&self) -> bool {
        matches!(self.0, NotFinite(number) if number.is_nan())
    }

    /// -1 if it is below 0, and else 1.
    pub fn sign(&self) -> f64 {
        let is_negative = match &self.0 {
            Small { units, .. } => *units < 0,
            Big { units, .. } => units.is_negative(),
            NotFinite(number) => *number < 0.0,
        };
        if is_negative { -1.0 } else { 1.0 }
    }

    /// The number with the other sign.
    #[must_use]
    #[inline]
    pub fn negated(&self) -> Self {
        match self.0 {
            Small { units, places } if units != i128::MIN => Self::new(-units, places),
            _ => self.times(&Self::new(-1, 0)),
        }
    }

    /// The sum.
    #[must_use]
    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        #[inline(never)]
        fn at_any_size(a: &Decimal, b: &Decimal) -> Decimal {
            match a.big_units_with(b) {
                Some(([a, b], places)) => Decimal::big(a + b, places),
                None => Decimal(NotFinite(a.stand_in() + b.stand_in())),
            }
        }
        let sum = self.small_units_with(other).and_then(|([a, b], places)| Some(Self::new(a.checked_add(b)?, places)));
        sum.unwrap_or_else(|| at_any_size(self, other))
    }

    /// The product.
    #[must_use]
    pub fn times(&self, other: &Self) -> Self {
        if let (&Small { units: a, places }, &Small { units: b, places: more }) = (&self.0, &other.0)
            && let Some(units) = a.checked_mul(b)
        {
            return Self::new(units, places + more);
        }
        match self.parts().zip(other.parts()) {
            Some(((a, places), (b, more))) => Self::big(&*a * &*b, places + more),
            None => Self(NotFinite(self.stand_in() * other.stand_in())),
        }
    }

    /// The float nearest to the quotient. The divisor must not be 0.
    #[inline(never)]
    pub fn over(&self, divisor: &Self) -> f64 {
        let magnitude = self.small_quotient(divisor).or_else(|| {
            let ([a, b], _) = self.big_units_with(divisor)?;
            Some(Truncated::quotient(a.magnitude(), b.magnitude()))
        });
        magnitude
            .map_or_else(|| self.stand_in() / divisor.stand_in(), |size| size.round() * self.sign() * divisor.sign())
    }

    /// The number with at most so many places. A tie goes away from zero.
    #[must_use]
    pub fn rounded(&self, places: i64) -> Self {
        let Some((units, own)) = self.parts().filter(|&(_, own)| places < own.into()) else { return self.clone() };
        // A number has fewer digits than bits.
        let dropped = i64::from(own).abs_diff(places).min(units.bits() + 1) as u32;
        let unit = power_of_ten(dropped);
        Self::big((&*units * 2 + &unit * units.signum()) / (unit * 2), own - dropped as i32)
    }

    /// Of a power of ten, only the power of five needs dividing by.
    fn small_quotient(&self, divisor: &Self) -> Option<Truncated> {
        let (&Small { units: a, places }, &Small { units: b, places: others }) = (&self.0, &divisor.0) else {
            return None;
        };
        let (fives, exponent) =
            (WHOLE_POWERS.get(places.abs_diff(others) as usize)? >> places.abs_diff(others), others - places);
        let (a, b) = if exponent > 0 { (a.checked_mul(fives)?, b) } else { (a, b.checked_mul(fives)?) };
        Some(Truncated { bits: a.unsigned_abs(), exponent, inexact: false }.divide(b.unsigned_abs().try_into().ok()?))
    }

    /// The units of both, at the greater number of places.
    #[inline(always)]
    fn small_units_with(&self, other: &Self) -> Option<([i128; 2], i32)> {
        let (&Small { units: a, places }, &Small { units: b, places: others }) = (&self.0, &other.0) else {
            return None;
        };
        let raised = |units: i128| units.checked_mul(*WHOLE_POWERS.get(places.abs_diff(others) as usize)?);
        Some(match places.cmp(&others) {
            std::cmp::Ordering::Equal => ([a, b], places),
            std::cmp::Ordering::Less => ([raised(a)?, b], others),
            std::cmp::Ordering::Greater => ([a, raised(b)?], places),
        })
    }

    /// The same at any size, if both are finite.
    fn big_units_with(&self, other: &Self) -> Option<([BigInt; 2], i32)> {
        let both = [self.parts()?, other.parts()?];
        let places = both[0].1.max(both[1].1);
        Some((both.map(|(units, own)| &*units * power_of_ten(places.abs_diff(own))), places))
    }

    fn parts(&self) -> Option<(Cow<'_, BigInt>, i32)> {
        match &self.0 {
            Small { units, places } => Some((Cow::Owned((*units).into()), *places)),
            Big { units, places } => Some((Cow::Borrowed(units), *places)),
            NotFinite(_) => None,
        }
    }

    /// A float that acts like it beside an infinity or NaN.
    fn stand_in(&self) -> f64 {
        match self.0 {
            NotFinite(number) => number,
            _ if self.is_zero() => 0.0,
            _ => self.sign(),
        }
    }
}

impl From<f64> for Decimal {
    /// Its shortest digits.
    #[inline]
    fn from(number: f64) -> Self {
        #[inline(never)]
        fn by_digits(number: f64) -> Decimal {
            if !number.is_finite() {
                return Decimal(NotFinite(number));
            }
            let (units, exponent) = shortest_decimal(number);
            Decimal::new(units.into(), -exponent)
        }
        let short = Scaled::of_float(number, 2).or_else(|| Scaled::of_float(number, 6));
        short.map_or_else(|| by_digits(number), Self::from)
    }
}

impl From<Scaled> for Decimal {
    #[inline(always)]
    fn from(Scaled { units, places }: Scaled) -> Self {
        Self::new(units.into(), places.into())
    }
}

impl From<Integer> for Decimal {
    fn from(number: Integer) -> Self {
        match number {
            Integer::Small(units) => Self::new(units.into(), 0),
            Integer::Big(units) => Self::big(units, 0),
        }
    }
}

/// It reads back, by [`FromStr`](std::str::FromStr), at any size.
impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.parts() {
            Some((units, _)) if units.is_zero() => out.write_str("0e0"),
            Some((units, places)) => write!(out, "{units}e{}", -places),
            None => write!(out, "{}", self.stand_in()),
        }
    }
}

impl std::str::FromStr for Decimal {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let exact = |(units, exponent): (&str, &str)| {
            Some(Self::big(units.parse().ok()?, exponent.parse::<i32>().ok()?.checked_neg()?))
        };
        text.split_once('e').map_or_else(|| Self::parse(text), exact).ok_or(())
    }
}
