//! Decimals of any length, compared without rounding.

use std::cmp::Ordering;

use super::quick_float;

/// A decimal, as the digits of its text.
#[derive(Debug, Clone, Copy)]
struct Digits<'t> {
    /// -1, 0 or 1.
    sign: i8,
    /// The power of ten of the place before the first digit that is not zero.
    magnitude: i64,
    /// From that digit on, before and after the point.
    digits: [&'t str; 2],
}

impl<'t> Digits<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent = i64::from(exponent.parse::<i32>().ok()?);
        let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if !(is_digits(whole) || whole.is_empty() && !fraction.is_empty())
            || !(fraction.is_empty() || is_digits(fraction))
        {
            return None;
        }
        let whole = whole.trim_start_matches('0');
        let kept = if whole.is_empty() { fraction.trim_start_matches('0') } else { fraction };
        let sign = i8::from(whole.len() + kept.len() > 0) * if text.starts_with('-') { -1 } else { 1 };
        let magnitude = exponent + whole.len() as i64 - (fraction.len() - kept.len()) as i64;
        Some(Self { sign, magnitude, digits: [whole, kept] })
    }

    fn compare(self, other: Self) -> Ordering {
        if self.sign != other.sign || self.sign == 0 {
            return self.sign.cmp(&other.sign);
        }
        let length = |[whole, fraction]: [&str; 2]| whole.len() + fraction.len();
        let longest = length(self.digits).max(length(other.digits));
        let padded = |[whole, fraction]: [&'t str; 2]| {
            whole.bytes().chain(fraction.bytes()).chain(std::iter::repeat(b'0')).take(longest)
        };
        let size = self.magnitude.cmp(&other.magnitude).then_with(|| padded(self.digits).cmp(padded(other.digits)));
        if self.sign < 0 { size.reverse() } else { size }
    }
}

/// Whether the text is one or more ASCII digits.
#[inline(always)]
pub fn is_digits(text: &str) -> bool {
    super::quick::is_short_whole(text.as_bytes())
        .unwrap_or_else(|| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The order of two decimals, each with an optional sign, point and exponent. None if either is no such number.
pub fn compare_decimals(left: &str, right: &str) -> Option<Ordering> {
    Some(Digits::parse(left)?.compare(Digits::parse(right)?))
}

/// The decimals between two bounds, which are included.
#[derive(Debug, Clone)]
pub struct DecimalRange {
    bounds: [Option<String>; 2],
    rounded: [f64; 2],
    /// Numbers of up to 15 digits round to different floats, so with such bounds even a tie of floats is exact.
    is_short: bool,
}

impl DecimalRange {
    /// A bound of None is open. With a bound that is no decimal, the range is empty.
    pub fn new(min: Option<&str>, max: Option<&str>) -> Self {
        let nearest = |bound: &str| Digits::parse(bound).and(bound.parse().ok()).unwrap_or(f64::NAN);
        let round = |bound: Option<&str>, open| bound.map_or(open, nearest);
        Self {
            bounds: [min, max].map(|bound| bound.map(str::to_owned)),
            rounded: [round(min, f64::NEG_INFINITY), round(max, f64::INFINITY)],
            is_short: [min, max].into_iter().flatten().all(|bound| quick_float(bound).is_some()),
        }
    }

    /// Whether the text is a decimal within the bounds.
    #[inline(always)]
    pub fn contains(&self, text: &str) -> bool {
        let [min, max] = self.rounded;
        match quick_float(text) {
            Some(number) if self.is_short || (number != min && number != max) => (min <= number) & (number <= max),
            _ => self.contains_exactly(text),
        }
    }

    #[inline(never)]
    fn contains_exactly(&self, text: &str) -> bool {
        let Some(number) = Digits::parse(text) else { return false };
        self.bounds.iter().zip([Ordering::Less, Ordering::Greater]).all(|(bound, outside)| {
            bound
                .as_deref()
                .is_none_or(|bound| Digits::parse(bound).is_some_and(|bound| number.compare(bound) != outside))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_sort_by_value_however_they_are_written() {
        let rising: [&[&str]; 7] = [
            &["-1e3", "-1000.0"],
            &["-0.5", "-.50", "-5E-1"],
            &["0", "-0", "+.0", "0e9"],
            &["0.05", "5e-2", "00.050"],
            &["5", "5.", "+5", "0.5e+1"],
            &["9007199254740992"],
            &["9007199254740993", "9007199254740993.000"],
        ];
        let ranked =
            || rising.iter().enumerate().flat_map(|(rank, equals)| equals.iter().map(move |text| (rank, text)));
        for ((a, left), (b, right)) in ranked().flat_map(|left| ranked().map(move |right| (left, right))) {
            assert_eq!(compare_decimals(left, right), Some(a.cmp(&b)), "{left} and {right}");
            assert_eq!(DecimalRange::new(Some(right), None).contains(left), a >= b, "{left} from {right}");
            assert_eq!(DecimalRange::new(None, Some(right)).contains(left), a <= b, "{left} up to {right}");
        }
    }

    #[test]
    fn a_long_bound_is_not_rounded() {
        assert!(!DecimalRange::new(Some("0.10000000000000000001"), None).contains("0.1"));
    }

    #[test]
    fn other_text_is_no_decimal() {
        for text in ["", ".", "-", "e1", "1e", "1e99999999999", " 1", "1.2.3", "--1", "NaN", "٣"] {
            assert_eq!(compare_decimals(text, "0"), None, "{text}");
        }
    }
}
