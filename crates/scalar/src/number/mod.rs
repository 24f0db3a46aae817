//! Reading and writing numbers, and exact arithmetic on their decimal digits.

mod amount;
mod decimal;
mod exact;
mod plain;
mod quick;
mod rounding;
mod scaled;
mod short;
mod write;

pub use amount::{Amount, mark_clue};
pub use decimal::Decimal;
pub use exact::{DecimalRange, compare_decimals, is_digits};
use num_bigint::BigInt;
use num_traits::FromPrimitive;
pub(crate) use plain::is_digit;
pub use plain::{plain_float, plain_int};
pub use quick::{
    other_usual_decimal, other_usual_float, quick_float, quick_float_with, quick_int, quick_money, quick_scaled,
    usual_float,
};
pub(crate) use rounding::rounded_units;
pub use rounding::{modulo, round, round_binary};
pub use scaled::{Scaled, ScaledBlock, ordinary_floats, whole_floats, whole_remainders};
pub use short::{BlockRead, long_ints, short_floats, short_ints, short_units};
pub(crate) use write::write_exponent;
pub use write::{write_float, write_int};

/// A whole number of any size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    /// A number that fits in 64 bits.
    Small(i64),
    /// A number that does not.
    Big(BigInt),
}

impl From<BigInt> for Integer {
    fn from(number: BigInt) -> Self {
        i64::try_from(&number).map_or(Self::Big(number), Self::Small)
    }
}

/// The number cut towards zero, if it is finite.
#[inline]
pub fn truncate(number: f64) -> Option<Integer> {
    if number.abs() < i64::MAX as f64 {
        Some(Integer::Small(number as i64))
    } else {
        BigInt::from_f64(number).map(Integer::from)
    }
}

/// The powers of ten that a float holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

#[cfg(test)]
mod tests;
