//! The usual forms of numbers, read eight digits at a time.
//!
//! Lengths, signs and the place of the point vary from cell to cell, so none of them steers a loop. A word of digits
//! holds one digit's value in each byte, with the last digit highest and zeros before the first.

use super::POWERS_OF_TEN;
use crate::text::word::{self, HIGH_BITS, repeated};

const ZEROS: u64 = repeated(b'0');

/// The value of `-?digits` with up to 16 digits. Any other text gives `None`, though it may be a number.
#[inline(always)]
pub fn quick_int(text: &str) -> Option<i64> {
    let (negative, bytes) = split_sign(text)?;
    let magnitude = match bytes.len() {
        1..=8 => whole(one_word(bytes))?,
        9..=16 => long_whole(two_words(bytes)?)?,
        _ => return None,
    };
    Some(if negative { -magnitude } else { magnitude })
}

/// The value of `-?digits[.digits]` with up to 15 digits. Any other text gives `None`, though it may be a number.
#[inline(always)]
pub fn quick_float(text: &str) -> Option<f64> {
    let (negative, bytes) = split_sign(text)?;
    // Most columns have a point in all their cells or in none, so a branch on it is predicted and saves the division.
    let magnitude = match bytes.len() {
        1..=8 => {
            let digits = one_word(bytes);
            match whole(digits) {
                Some(number) => number as f64,
                None => pointed(digits).and_then(|(digits, point)| scaled(bytes, digits, places_after(point)))?,
            }
        }
        9..=16 => {
            let words = two_words(bytes)?;
            match long_whole(words) {
                Some(number) => (bytes.len() <= 15).then_some(number as f64)?,
                None => match (pointed(words.0)?, pointed(words.1)?) {
                    ((head, 0), (tail, point)) => scaled(bytes, head * 10_000_000 + tail, places_after(point))?,
                    ((head, point), (tail, 0)) => scaled(bytes, head * 100_000_000 + tail, places_after(point) + 8)?,
                    _ => return None,
                },
            }
        }
        _ => return None,
    };
    Some(f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63))
}

/// Whether one to sixteen bytes are all digits. Any other number of bytes gives `None`.
#[inline(always)]
pub(super) fn is_short_whole(bytes: &[u8]) -> Option<bool> {
    match bytes.len() {
        1..=8 => Some(non_digits(one_word(bytes)) == 0),
        9..=16 => two_words(bytes).map(|(head, tail)| non_digits(head) | non_digits(tail) == 0),
        _ => None,
    }
}

/// Puts the point back, if it had digits on both sides. The operands are exact, so the quotient is correctly rounded.
#[inline(always)]
fn scaled(bytes: &[u8], digits: i64, places: usize) -> Option<f64> {
    (1..bytes.len() - 1).contains(&places).then(|| digits as f64 / POWERS_OF_TEN[places])
}

#[inline(always)]
fn split_sign(text: &str) -> Option<(bool, &[u8])> {
    let negative = *text.as_bytes().first()? == b'-';
    Some((negative, &text.as_bytes()[usize::from(negative)..]))
}

/// The first `length` bytes of a word of text, as a word of digits.
#[inline(always)]
fn aligned(text: u64, length: usize) -> u64 {
    (text ^ ZEROS) << (8 * (8 - length))
}

/// One to eight bytes as a word of digits.
#[inline(always)]
fn one_word(bytes: &[u8]) -> u64 {
    let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) else {
        return aligned(word::load(bytes), bytes.len());
    };
    let digits = |four| u64::from(u32::from_le_bytes(four) ^ ZEROS as u32);
    digits(first) << (8 * (8 - bytes.len())) | digits(last) << 32
}

/// Nine to sixteen bytes as two words of digits.
#[inline(always)]
fn two_words(bytes: &[u8]) -> Option<(u64, u64)> {
    word::ends(bytes).map(|(first, last)| (aligned(first, bytes.len() - 8), last ^ ZEROS))
}

/// The high bit of each byte above 9. A byte that is not ASCII may also mark the next one.
#[inline(always)]
fn non_digits(digits: u64) -> u64 {
    (digits.wrapping_add(repeated(0x80 - 10)) | digits) & HIGH_BITS
}

/// Joins digits into pairs, pairs into fours, and the two fours.
#[inline(always)]
fn value(digits: u64) -> i64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32).cast_signed()
}

#[inline(always)]
fn whole(digits: u64) -> Option<i64> {
    (non_digits(digits) == 0).then(|| value(digits))
}

#[inline(always)]
fn long_whole((head, tail): (u64, u64)) -> Option<i64> {
    (non_digits(head) | non_digits(tail) == 0).then(|| value(head) * 100_000_000 + value(tail))
}

/// The value of the digits around at most one point, and the lowest bit of the point's byte (or 0).
#[inline(always)]
fn pointed(digits: u64) -> Option<(i64, u64)> {
    let marks = non_digits(digits) >> 7;
    let point = marks & marks.wrapping_neg();
    let digits = digits ^ (point * u64::from(b'.' ^ b'0'));
    if digits & (marks * 0xff) != 0 {
        return None;
    }
    let before = digits & point.saturating_sub(1);
    Some((value(digits ^ before | before << 8), point))
}

#[inline(always)]
fn places_after(point: u64) -> usize {
    point.leading_zeros() as usize / 8 % 8
}
