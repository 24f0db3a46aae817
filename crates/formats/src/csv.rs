//! Writing cells and rows.

use std::cell::RefCell;

use jiff::SignedDuration;

use jiff::civil::date;
use shardpath_scalar::number::write_float;

pub const SECONDS_A_DAY: i64 = 86_400;

/// Appends a cell, in quotes if it needs them.
pub fn push_text(out: &mut Vec<u8>, text: &[u8]) {
    // Without an early exit this vectorises.
    if !text.iter().fold(false, |special, byte| special | matches!(byte, b',' | b'"' | b'\n' | b'\r')) {
        return out.extend_from_slice(text);
    }
    push_quoted(out, text);
}

/// Appends a cell that is held as text, in quotes also if it could pass for one that is held as a number.
#[inline]
pub fn push_text_cell(out: &mut Vec<u8>, text: &[u8]) {
    if may_be_fraction(text) { push_quoted(out, text) } else { push_text(out, text) }
}

/// Whether text has digits and a point, and no letter but that of an exponent. A comma is quoted anyway.
#[inline]
pub fn may_be_fraction(text: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() && !byte.eq_ignore_ascii_case(&b'e');
    !text.iter().any(is_letter) && text.contains(&b'.') && text.iter().any(u8::is_ascii_digit)
}

fn push_quoted(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for piece in text.split_inclusive(|&byte| byte == b'"') {
        out.extend_from_slice(piece);
        if piece.ends_with(b"\"") {
            out.push(b'"');
        }
    }
    out.push(b'"');
}

/// Ends the row that began at `start`. One empty cell is quoted, or it would be a blank line.
pub fn end_row(out: &mut Vec<u8>, start: usize) {
    if out.len() == start {
        out.extend_from_slice(b"\"\"");
    }
    out.push(b'\n');
}

pub fn push_integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Appends a float as Python writes it.
pub fn push_float(out: &mut Vec<u8>, value: f64) {
    thread_local!(static DIGITS: RefCell<String> = const { RefCell::new(String::new()) });
    DIGITS.with_borrow_mut(|digits| {
        digits.clear();
        write_float(value, digits);
        out.extend_from_slice(digits.as_bytes());
    });
}

/// Appends the last `N` digits of `value`.
pub fn push_digits<const N: usize>(out: &mut Vec<u8>, mut value: u32) {
    let mut digits = [0; N];
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (value % 10) as u8;
        value /= 10;
    }
    out.extend_from_slice(&digits);
}

/// Appends the year, month and day that come `days` after 1970-01-01.
pub fn push_date(out: &mut Vec<u8>, days: i64, separator: u8) {
    // The calendar repeats, which brings years of any length within the library's reach.
    const DAYS_IN_400_YEARS: i64 = 146_097;
    let day = date(1970, 1, 1) + SignedDuration::from_secs(days.rem_euclid(DAYS_IN_400_YEARS) * SECONDS_A_DAY);
    match i64::from(day.year()) + 400 * days.div_euclid(DAYS_IN_400_YEARS) {
        year @ 0..=9999 => push_digits::<4>(out, year as u32),
        year => push_integer(out, year),
    }
    for part in [day.month(), day.day()] {
        out.push(separator);
        push_digits::<2>(out, part.unsigned_abs().into());
    }
}

/// Appends `HH:MM:SS`. The hours may be more than a day's.
pub fn push_clock(out: &mut Vec<u8>, seconds: u64) {
    if seconds < 10 * 3600 {
        out.push(b'0');
    }
    push_integer(out, seconds / 3600);
    for part in [seconds / 60 % 60, seconds % 60] {
        out.push(b':');
        push_digits::<2>(out, part as u32);
    }
}
