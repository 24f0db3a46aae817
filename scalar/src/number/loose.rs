//! Amounts: numbers with a currency sign, thousands separators or a decimal comma.

use std::borrow::Cow;

use super::plain::{is_digit, spell, spelled_int};
use super::{Integer, plain_float, quick_float, quick_int, truncate};
use crate::text::{char_count, strip};

const CURRENCY_SIGNS: [char; 3] = ['$', '€', '£'];

/// The value of a plain number or of an amount such as `-$1,200.50` or `1.234,5 €`. Blank text has none.
#[inline]
pub fn loose_float(text: &str) -> Option<f64> {
    quick_float(text).or_else(|| Amount::read(text)?.float())
}

/// As [`loose_float`], but exact at any size. Text with a point or a decimal comma is read as a float and cut
/// towards zero; other text must be whole, so `1.5e3` is 1500 while `1e3` is nothing.
#[inline]
pub fn loose_int(text: &str) -> Option<Integer> {
    quick_int(text).map(Integer::Small).or_else(|| any_amount_as_int(text))
}

/// The stripped text of a number or an amount in the form that [`plain_float`] reads.
pub fn without_separators(text: &str) -> Option<Cow<'_, str>> {
    if quick_float(text).is_some() {
        return Some(text.into());
    }
    let amount = Amount::read(text)?;
    let plain = match amount {
        Amount { negated: false, commas: Commas::Absent, body } => Cow::Borrowed(body),
        _ => amount.plain_characters().collect(),
    };
    amount.float().map(|_| plain)
}

fn any_amount_as_int(text: &str) -> Option<Integer> {
    if let Some(number) = quick_float(text) {
        return truncate(number);
    }
    let spelling = spell(Amount::read(text)?.plain_characters())?;
    if spelling.contains(&b'.') { truncate(fast_float2::parse(spelling).ok()?) } else { spelled_int(&spelling) }
}

/// A text whose currency sign and commas, if it has any, are in their places.
struct Amount<'a> {
    /// Whether a minus stands before the currency sign.
    negated: bool,
    /// The text without the currency sign and that minus.
    body: &'a str,
    commas: Commas,
}

#[derive(Clone, Copy)]
enum Commas {
    Absent,
    Thousands,
    Decimal,
}

impl<'a> Amount<'a> {
    fn read(text: &'a str) -> Option<Self> {
        // Only `inf` and `nan` start with a letter.
        if matches!(text.as_bytes().first()? | 0x20, b'a'..=b'h' | b'j'..=b'm' | b'o'..=b'z') {
            return None;
        }
        let text = strip(text);
        let (negated, body) = match text.strip_prefix('-').and_then(|rest| rest.strip_prefix(CURRENCY_SIGNS)) {
            Some(body) => (true, body),
            None => (false, text.strip_prefix(CURRENCY_SIGNS).or(text.strip_suffix(CURRENCY_SIGNS)).unwrap_or(text)),
        };
        let body = strip(body);
        let unsigned = body.strip_prefix(['+', '-']).unwrap_or(body);
        if negated && unsigned.len() < body.len() {
            return None;
        }
        Some(Self { negated, body, commas: Commas::of(unsigned)? })
    }

    fn plain_characters(&self) -> impl Iterator<Item = char> {
        let body = self.body.chars().filter_map(|character| match (self.commas, character) {
            (Commas::Thousands, ',') | (Commas::Decimal, '.') => None,
            (Commas::Decimal, ',') => Some('.'),
            _ => Some(character),
        });
        self.negated.then_some('-').into_iter().chain(body)
    }

    fn float(&self) -> Option<f64> {
        match self.commas {
            Commas::Absent if self.negated => plain_float(self.body).map(|number| -number),
            Commas::Absent => plain_float(self.body),
            _ => fast_float2::parse(spell(self.plain_characters())?).ok(),
        }
    }
}

impl Commas {
    /// What the commas of a number without a sign stand for, or `None` if one is out of place.
    fn of(number: &str) -> Option<Self> {
        let Some((before, after)) = split_at_first(number, b',') else { return Some(Self::Absent) };
        let (whole, fraction) = split_at_first(number, b'.').unwrap_or((number, ""));
        if is_grouped(whole, ',') && all_digits(fraction) {
            return Some(Self::Thousands);
        }
        let is_fraction = all_digits(after) && !matches!(char_count(after), 0 | 3);
        (is_fraction && (all_digits(before) || is_grouped(before, '.'))).then_some(Self::Decimal)
    }
}

/// As `split_once`, whose search is slow to start on a few bytes.
fn split_at_first(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

fn all_digits(text: &str) -> bool {
    text.chars().all(is_digit)
}

/// Whether the text is digits in groups of three, after a first group of up to three that does not start with 0.
fn is_grouped(text: &str, separator: char) -> bool {
    let mut length = 0;
    let in_place = text.chars().rev().all(|character| {
        length += 1;
        if length % 4 == 0 { character == separator } else { is_digit(character) }
    });
    in_place && length % 4 != 0 && !text.starts_with('0')
}
