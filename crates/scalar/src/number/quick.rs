//! The usual forms of numbers, read in one window.
//!
//! Lengths, signs and the place of the point vary from cell to cell, so none of them steers a branch. A window of
//! digits holds one digit's value in each byte, with the last digit last and zeros before the first.

use fearless_simd::prelude::*;
use fearless_simd::{i16x8, u16x8, u64x2};

use super::{Decimal, POWERS_OF_TEN, Scaled};
use crate::baseline::BASELINE;
use crate::notation::DecimalMark;
use crate::window::{self, WIDTH, Window};

/// The value of `-?digits` with up to 16 digits. Any other text gives `None`, though it may be a number.
#[inline(always)]
pub fn quick_int(text: &str) -> Option<i64> {
    let (negative, bytes) = split_sign(text)?;
    let digits = digits_of(bytes);
    let magnitude = (non_digits(digits) == 0).then(|| value(digits))?;
    Some(if negative { -magnitude } else { magnitude })
}

/// The value of `-?digits[.digits]` with up to 15 digits. Any other text gives `None`, though it may be a number.
#[inline(always)]
pub fn quick_float(text: &str) -> Option<f64> {
    quick_float_with(text, DecimalMark::Point)
}

/// As [`quick_float`], with this mark in place of the point.
#[inline(always)]
pub fn quick_float_with(text: &str, mark: DecimalMark) -> Option<f64> {
    let (negative, bytes) = split_sign(text)?;
    // Both operands of the division are exact.
    let magnitude = unsigned(bytes, mark, |whole| whole as f64, |units, places| units as f64 / POWERS_OF_TEN[places])?;
    Some(f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63))
}

/// As [`quick_float_with`], but exact.
#[inline(always)]
pub fn quick_scaled(text: &str, mark: DecimalMark) -> Option<Scaled> {
    let (negative, bytes) = split_sign(text)?;
    let scaled = |units: i64, places| Scaled { units: if negative { -units } else { units }, places: places as u8 };
    unsigned(bytes, mark, |whole| scaled(whole, 0), scaled)
}

/// What `whole` makes of digits, or `fraction` of digits around a mark and the number of places.
#[inline(always)]
fn unsigned<T>(
    bytes: &[u8],
    mark: DecimalMark,
    whole: impl Fn(i64) -> T,
    fraction: impl Fn(i64, usize) -> T,
) -> Option<T> {
    let digits = digits_of(bytes);
    // Most columns have a mark in all their cells or in none, so a branch on it is predicted and saves a division.
    match non_digits(digits) {
        0 => (bytes.len() < WIDTH).then(|| whole(value(digits))),
        marks => {
            let places = (marks as u16).leading_zeros() as usize % WIDTH;
            let is_one_mark = (marks == window::places(digits, mark.byte() ^ b'0')) & (marks & (marks - 1) == 0);
            if !(is_one_mark & (places > 0) & (places + 1 < bytes.len())) {
                return None;
            }
            Some(fraction(value(without(digits, places)), places))
        }
    }
}

/// Drops the byte that so many follow. The digits before it move up into its place.
#[inline(always)]
fn without(digits: Window, following: usize) -> Window {
    let after = window::last(following);
    let moved: Window = (u128::from_le_bytes(digits.to_array()) << 8).to_le_bytes().simd_into(BASELINE);
    digits & after | moved & !after
}

/// The value of money as it is mostly written, with up to 15 digits: `-$1,200.50` or, if the mark is the comma,
/// `1.200,50 €`. It is the size and whether there is a minus. No such text contradicts the mark.
#[inline]
pub fn quick_money(text: &str, mark: DecimalMark) -> Option<(Scaled, bool)> {
    /// The bytes that 3, 7, 11 and 15 follow.
    const BETWEEN_GROUPS: u32 = 0x1111;
    let negative = text.starts_with('-');
    let bytes = match text.as_bytes()[usize::from(negative)..] {
        [b'0'..=b'9', .., b'0'..=b'9'] => &text.as_bytes()[usize::from(negative)..],
        // Each cell of a column of words comes here.
        [first, ..] if first.is_ascii_alphabetic() => return None,
        _ => without_currency(&text[usize::from(negative)..])?.as_bytes(),
    };
    let digits = (1..=WIDTH).contains(&bytes.len()).then(|| digits_of(bytes))?;
    let [marks, commas] = [mark, mark.other()].map(|mark| window::places(digits, mark.byte() ^ b'0'));
    let places = if marks == 0 { 0 } else { (marks as u16).leading_zeros() as usize };
    let whole = bytes.len() - places - usize::from(marks != 0);
    let in_threes = BETWEEN_GROUPS >> (bytes.len() - whole) & u32::MAX << (WIDTH - bytes.len());
    let is_grouped = commas == 0 || commas == in_threes && whole % 4 != 0 && bytes[0] != b'0';
    let is_one_mark = marks == 0 || marks & (marks - 1) == 0 && places > 0;
    let mut others = Some(non_digits(digits)).filter(|&others| others == marks | commas)?;
    let mut digits = (is_grouped && is_one_mark && whole > 0).then_some(digits)?;
    while others != 0 {
        digits = without(digits, WIDTH - 1 - others.trailing_zeros() as usize);
        others &= others - 1;
    }
    Some((Scaled::new(value(digits), places as u8)?, negative))
}

fn without_currency(text: &str) -> Option<&str> {
    let before = |sign| text.strip_prefix(sign).map(str::trim_ascii_start);
    let after = |sign| text.strip_suffix(sign).map(|rest: &str| rest.trim_end_matches([' ', '\u{a0}']));
    ["$", "€", "£"].into_iter().find_map(|sign| before(sign).or_else(|| after(sign)))
}

/// The value of a fraction of 16 or more digits, as programs print their floats. It is the size and whether there is a
/// minus.
#[inline]
fn quick_long_fraction(text: &str, mark: DecimalMark) -> Option<(Decimal, bool)> {
    let negative = text.starts_with('-');
    let (units, places) = long_fraction(&text.as_bytes()[usize::from(negative)..], mark)?;
    Some((Decimal::new(units, places), negative))
}

/// The units and the places of such a fraction without a sign.
#[inline(always)]
pub(super) fn long_fraction(bytes: &[u8], mark: DecimalMark) -> Option<(i128, i32)> {
    let bytes = Some(bytes).filter(|bytes| bytes.len() > WIDTH)?;
    let (whole, fraction) = bytes.split_at(bytes[..WIDTH].iter().position(|&byte| byte == mark.byte())?);
    let (first, rest) = fraction[1..].split_at((fraction.len() - 1).min(WIDTH));
    let append = |units: i128, bytes: &[u8]| {
        let digits = Some(bytes).filter(|bytes| !bytes.is_empty()).map(digits_of)?;
        (non_digits(digits) == 0)
            .then(|| units * i128::from(POWERS_OF_TEN[bytes.len()] as i64) + i128::from(value(digits)))
    };
    let units = append(append(0, whole)?, first)?;
    let units = match rest.len() {
        0 => units,
        1..=6 => append(units, rest)?,
        _ => return None,
    };
    Some((units, fraction.len() as i32 - 1))
}

/// The float of a text that [`quick_money`] reads, or of a long fraction.
#[inline(never)]
pub fn other_usual_float(text: &str, mark: DecimalMark) -> Option<f64> {
    let money = || quick_money(text, mark).map(|(size, negative)| (size.to_float(), negative));
    let (size, negative) =
        quick_long_fraction(text, mark).map(|(size, negative)| (size.to_float(), negative)).or_else(money)?;
    Some(if negative { -size } else { size })
}

/// The exact value of the same texts.
#[inline]
pub fn other_usual_decimal(text: &str, mark: DecimalMark) -> Option<Decimal> {
    let money = || quick_money(text, mark).map(|(size, negative)| (size.into(), negative));
    let (size, negative) = quick_long_fraction(text, mark).or_else(money)?;
    Some(if negative { size.negated() } else { size })
}

/// The value of a text in any of the forms that are quick to read.
#[inline(always)]
pub fn usual_float(text: &str, mark: DecimalMark) -> Option<f64> {
    quick_float_with(text, mark).or_else(|| other_usual_float(text, mark))
}

/// Whether one to sixteen bytes are all digits. Any other number of bytes gives `None`.
#[inline(always)]
pub(super) fn is_short_whole(bytes: &[u8]) -> Option<bool> {
    (1..=WIDTH).contains(&bytes.len()).then(|| non_digits(digits_of(bytes)) == 0)
}

/// Whether there is a minus, and the rest if that is one to sixteen bytes.
#[inline(always)]
fn split_sign(text: &str) -> Option<(bool, &[u8])> {
    let negative = *text.as_bytes().first()? == b'-';
    let rest = &text.as_bytes()[usize::from(negative)..];
    (1..=WIDTH).contains(&rest.len()).then_some((negative, rest))
}

#[inline(always)]
fn digits_of(bytes: &[u8]) -> Window {
    (window::tail(bytes) ^ b'0') & window::last(bytes.len())
}

/// One bit for each byte above 9.
#[inline(always)]
fn non_digits(digits: Window) -> u32 {
    window::high_bits(digits.saturating_add(0x80 - 10))
}

/// Joins digits into pairs, pairs into fours, fours into eights, and the two eights.
#[inline(always)]
fn value(digits: Window) -> i64 {
    const { assert!(cfg!(target_endian = "little"), "the first digit of a pair must be its low byte") };
    let pairs: i16x8<_> = ((digits.bitcast::<u16x8<_>>() * (10 << 8 | 1)) >> 8).bitcast();
    let fours = pairs.pairwise_dot_product([100, 1, 100, 1, 100, 1, 100, 1]);
    let eights = fours.saturating_narrow(fours).pairwise_dot_product([10_000, 1, 10_000, 1, 0, 0, 0, 0]);
    let eights = eights.bitcast::<u64x2<_>>()[0];
    i64::from(eights as u32) * 100_000_000 + (eights >> 32) as i64
}
