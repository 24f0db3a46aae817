//! Python's `float()` and `int()`.

use num_bigint::BigInt;
use smallvec::SmallVec;
use unicode_general_category::{GeneralCategory, get_general_category};

use super::{Integer, quick_float, quick_int};

/// Python's limit on the digits of an `int`, whose conversion takes quadratic time.
pub(super) const MAX_DIGITS: usize = 4300;

/// The ASCII spelling of a number, on the stack unless it is very long.
pub(super) type Spelling = SmallVec<[u8; 64]>;

/// The text as Python's `float()` reads it: with padding, a sign, an exponent, underscores, any script's digits,
/// `inf` or `nan`.
#[inline]
pub fn plain_float(text: &str) -> Option<f64> {
    quick_float(text).or_else(|| any_float(text))
}

/// The text as Python's `int()` reads it: with padding, a sign, underscores and up to 4300 digits of any script.
#[inline]
pub fn plain_int(text: &str) -> Option<Integer> {
    quick_int(text).map(Integer::Small).or_else(|| any_int(text))
}

fn any_float(text: &str) -> Option<f64> {
    // Unlike `strip()`, the conversions take only Unicode's own white space for padding.
    let text = text.trim();
    match fast_float2::parse_partial(text) {
        Ok((number, length)) if length == text.len() => Some(number),
        _ => fast_float2::parse(spell(text.chars())?).ok(),
    }
}

fn any_int(text: &str) -> Option<Integer> {
    spelled_int(&spell(text.trim().chars())?)
}

pub(super) fn spelled_int(spelling: &[u8]) -> Option<Integer> {
    let ([b'+' | b'-', digits @ ..] | digits) = spelling;
    if digits.len() > MAX_DIGITS || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let text = str::from_utf8(spelling).ok()?;
    text.parse().map(Integer::Small).ok().or_else(|| text.parse::<BigInt>().ok().map(Integer::from))
}

/// Turns digits into ASCII and drops the underscores between them. Stops at anything that no finite number holds.
fn spell(characters: impl Iterator<Item = char>) -> Option<Spelling> {
    let mut spelling = Spelling::new();
    let mut previous = None;
    for character in characters {
        let byte = match (previous, character) {
            (Some(b'_'), _) => ascii_digit(character)?,
            (Some(b'0'..=b'9'), '_') | (None | Some(b'e' | b'E'), '+' | '-') | (_, '.') | (Some(_), 'e' | 'E') => {
                character as u8
            }
            _ => ascii_digit(character)?,
        };
        if byte != b'_' {
            spelling.push(byte);
        }
        previous = Some(byte);
    }
    (previous? != b'_').then_some(spelling)
}

/// Whether the character is a decimal digit of any script.
pub(crate) fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
        || (!character.is_ascii() && get_general_category(character) == GeneralCategory::DecimalNumber)
}

#[inline]
pub(super) fn ascii_digit(character: char) -> Option<u8> {
    if character.is_ascii() {
        return character.is_ascii_digit().then_some(character as u8);
    }
    // Unicode keeps each script's digits together, from zero to nine.
    let run = ('\0'..=character).rev().take_while(|&earlier| is_digit(earlier)).count();
    Some(b'0' + (run.checked_sub(1)? % 10) as u8)
}
