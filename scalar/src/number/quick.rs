//! The usual forms of numbers, read in one window.
//!
//! Lengths, signs and the place of the point vary from cell to cell, so none of them steers a branch. A window of
//! digits holds one digit's value in each byte, with the last digit last and zeros before the first.

use bytemuck::cast;
use wide::{i16x8, u8x16, u16x8};

use super::{POWERS_OF_TEN, Scaled};
use crate::notation::DecimalMark;
use crate::window::{self, WIDTH};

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
            // The digits before the mark move up into its place.
            let (after, moved): (_, u8x16) = (window::last(places), cast(cast::<_, u128>(digits) << 8));
            Some(fraction(value(digits & after | moved & !after), places))
        }
    }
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
fn digits_of(bytes: &[u8]) -> u8x16 {
    (window::tail(bytes) ^ u8x16::splat(b'0')) & window::last(bytes.len())
}

/// One bit for each byte above 9.
#[inline(always)]
fn non_digits(digits: u8x16) -> u32 {
    digits.saturating_add(u8x16::splat(0x80 - 10)).to_bitmask()
}

/// Joins digits into pairs, pairs into fours, fours into eights, and the two eights.
#[inline(always)]
fn value(digits: u8x16) -> i64 {
    const { assert!(cfg!(target_endian = "little"), "the first digit of a pair must be its low byte") };
    let pairs: i16x8 = cast((cast::<_, u16x8>(digits) * u16x8::splat(10 << 8 | 1)) >> 8);
    let fours = pairs.dot(i16x8::from_array([100, 1, 100, 1, 100, 1, 100, 1]));
    let fours = i16x8::from_i32x8_saturate(cast([fours; 2]));
    let [eights, _]: [u64; 2] = cast(fours.dot(i16x8::from_array([10_000, 1, 10_000, 1, 0, 0, 0, 0])));
    i64::from(eights as u32) * 100_000_000 + (eights >> 32) as i64
}
