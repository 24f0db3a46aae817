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
        1..=8 => whole(aligned(word::load(bytes), bytes.len()))?,
        9..=16 => {
            let (head, tail) = two_words(bytes)?;
            whole(head)? * 100_000_000 + whole(tail)?
        }
        _ => return None,
    };
    Some(if negative { -magnitude } else { magnitude })
}

/// The value of `-?digits[.digits]` with up to 15 digits. Any other text gives `None`, though it may be a number.
#[inline(always)]
pub fn quick_float(text: &str) -> Option<f64> {
    let (negative, bytes) = split_sign(text)?;
    if !(bytes.first()?.is_ascii_digit() & bytes.last()?.is_ascii_digit()) {
        return None;
    }
    let (digits, places) = match bytes.len() {
        ..=8 => {
            let (digits, point) = pointed(aligned(word::load(bytes), bytes.len()))?;
            (digits, places_after(point))
        }
        9..=16 => {
            let (head, tail) = two_words(bytes)?;
            let ((head, head_point), (tail, tail_point)) = (pointed(head)?, pointed(tail)?);
            match (head_point, tail_point) {
                (0, 0) if bytes.len() == 16 => return None,
                (0, _) => {
                    (head * if tail_point == 0 { 100_000_000 } else { 10_000_000 } + tail, places_after(tail_point))
                }
                (_, 0) => (head * 100_000_000 + tail, places_after(head_point) + 8),
                _ => return None,
            }
        }
        _ => return None,
    };
    // Both operands are exact, so the quotient is correctly rounded.
    let magnitude = digits as f64 / POWERS_OF_TEN[places];
    Some(f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63))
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
