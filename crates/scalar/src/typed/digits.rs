//! Decimals of any length, as their digits.

use std::fmt::{self, Display, Formatter};

/// A greater exponent would make a huge number of a short text.
const MAX_EXPONENT: u32 = 400;

/// A decimal without an exponent or leading zeros. It keeps the places that it was written with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlainDecimal {
    is_negative: bool,
    /// It is empty below 1.
    whole: String,
    fraction: String,
}

impl PlainDecimal {
    /// Reads ASCII digits with perhaps a sign, a point and an exponent.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent = exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() <= MAX_EXPONENT)?;
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let mut digits = Some([whole, fraction].concat()).filter(|digits| crate::number::is_digits(digits))?;
        let point = whole.len() as isize + exponent as isize;
        digits.insert_str(0, &"0".repeat(point.min(0).unsigned_abs()));
        let point = point.max(0).unsigned_abs();
        digits.push_str(&"0".repeat(point.saturating_sub(digits.len())));
        let (whole, fraction) = digits.split_at(point);
        Some(Self {
            is_negative: text.starts_with('-') && digits.bytes().any(|digit| digit != b'0'),
            whole: whole.trim_start_matches('0').to_owned(),
            fraction: fraction.to_owned(),
        })
    }

    /// The number of so many units of the last of so many places.
    pub fn of_units(units: i64, places: u8) -> Self {
        Self::parse(&format!("{units}e-{places}")).expect("it is a number")
    }

    /// How many digits stand before the point.
    pub fn whole_digits(&self) -> usize {
        self.whole.len()
    }

    /// How many digits follow the point.
    pub fn places(&self) -> usize {
        self.fraction.len()
    }

    /// How many digits it has, without the zeros at either end.
    pub fn significant_digits(&self) -> usize {
        [&*self.whole, &self.fraction].concat().trim_matches('0').len()
    }

    /// The same number with at most so many places, unless that would drop a digit other than zero.
    pub fn within(mut self, places: usize) -> Option<Self> {
        let dropped = self.fraction.split_off(places.min(self.places()));
        dropped.bytes().all(|digit| digit == b'0').then_some(self)
    }

    /// Its units at so many places, which are no fewer than it has, if 128 bits hold them.
    pub fn units_at(&self, places: usize) -> Option<i128> {
        let zeros = std::iter::repeat_n(b'0', places.checked_sub(self.places())?);
        let mut digits = self.whole.bytes().chain(self.fraction.bytes()).chain(zeros);
        let size = digits.try_fold(0i128, |units, digit| units.checked_mul(10)?.checked_add((digit - b'0').into()))?;
        Some(if self.is_negative { -size } else { size })
    }
}

impl Display for PlainDecimal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let sign = if self.is_negative { "-" } else { "" };
        let point = if self.fraction.is_empty() { "" } else { "." };
        write!(out, "{sign}{:0>1}{point}{}", self.whole, self.fraction)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exponents_and_zeros_are_worked_in() {
        let spelt = |text| PlainDecimal::parse(text).map(|number| number.to_string());
        for (text, plain) in [
            ("007.50", "7.50"),
            ("-.5", "-0.5"),
            ("+5.", "5"),
            ("-0.00", "0.00"),
            ("1.5e3", "1500"),
            ("1.25E1", "12.5"),
            ("-12e-4", "-0.0012"),
        ] {
            assert_eq!(spelt(text).as_deref(), Some(plain));
        }
        assert!(["", ".", "-", "1e", "1e999", "1.2.3", "nan", "--1"].into_iter().all(|text| spelt(text).is_none()));
    }

    #[test]
    fn only_zeros_are_dropped() {
        let number = PlainDecimal::of_units(-12_500, 4);
        assert_eq!(number.clone().within(2).and_then(|short| short.units_at(3)), Some(-1250));
        assert_eq!((number.significant_digits(), number.within(1)), (3, None));
    }
}
