//! Numbers as people write them: with a decimal point or comma, groups of digits, a currency sign, any kind of minus.

use std::fmt;

use smallvec::SmallVec;
use unicode_general_category::{GeneralCategory, get_general_category};

use super::plain::{Spelling, ascii_digit, spelled_int};
use super::{Decimal, Integer, truncate};
use crate::notation::{Clue, DecimalMark};
use crate::text::strip;

const MINUS_SIGN: char = '\u{2212}';

/// A text that has been read as a number.
#[derive(Debug, Clone)]
pub struct Amount {
    /// In ASCII, with a point and without groups.
    plain: Spelling,
    /// What its spelling says about the decimal mark.
    pub clue: Clue<DecimalMark>,
    /// Whether addresses, versions or telephone numbers are written in its form too.
    is_unusual: bool,
    has_currency: bool,
}

impl Amount {
    /// Reads `-$1,200.50`, `1.234,5 €` or `(30.00)`. `mark` decides a two-way text, such as `7.000`, and no other.
    pub fn read(text: &str, mark: DecimalMark) -> Option<Self> {
        // Only `inf` and `nan` start with a letter.
        if matches!(text.as_bytes().first()? | 0x20, b'a'..=b'h' | b'j'..=b'm' | b'o'..=b'z') {
            return None;
        }
        let mut amount = Self { plain: Spelling::new(), clue: Clue::Plain, is_unusual: false, has_currency: false };
        let body = amount.take_signs(strip(text))?;
        if body.starts_with(|first: char| first.is_ascii_alphabetic()) {
            amount.plain.extend_from_slice(body.as_bytes());
            return (!amount.is_unusual && fast_float2::parse::<f64, _>(body).is_ok()).then_some(amount);
        }
        let (mantissa, exponent) =
            body.split_at(body.bytes().position(|byte| byte | 0x20 == b'e').unwrap_or(body.len()));
        amount.take_mantissa(mantissa, exponent.is_empty().then_some(mark))?;
        amount.take_exponent(exponent)?;
        Some(amount)
    }

    /// The nearest float.
    pub fn to_float(&self) -> f64 {
        fast_float2::parse(&self.plain).expect("it is spelt as a float")
    }

    /// Its exact value.
    pub fn to_decimal(&self) -> Decimal {
        Decimal::parse(self.plain()).expect("it is spelt as a float")
    }

    /// The whole number that it is, at any size. One with a decimal mark is read as a float and cut towards zero, so
    /// `1.5e3` is 1500 while `1e3` is nothing.
    pub fn to_integer(&self) -> Option<Integer> {
        if self.has_mark() { truncate(self.to_float()) } else { spelled_int(&self.plain) }
    }

    /// Its spelling in ASCII, with a point and without groups or a currency sign.
    pub fn plain(&self) -> &str {
        str::from_utf8(&self.plain).expect("it is ASCII")
    }

    /// Whether it has a decimal point or comma.
    pub fn has_mark(&self) -> bool {
        self.plain.contains(&b'.')
    }

    /// Whether it has an exponent.
    pub fn has_exponent(&self) -> bool {
        self.plain.contains(&b'e')
    }

    /// Whether it is a number even where nothing says that it should be one. `555 123 456` and `(555)` are not.
    pub fn is_evident(&self) -> bool {
        !self.is_unusual || self.has_mark() || self.has_currency
    }

    /// Takes one sign and one currency sign, in any order and at either end, and gives what is left.
    fn take_signs<'t>(&mut self, mut text: &'t str) -> Option<&'t str> {
        let mut has_sign = false;
        loop {
            if let Some(rest) = text.strip_prefix(is_currency).map(str::trim_start) {
                text = rest;
            } else if let Some(rest) = text.strip_suffix(is_currency).map(str::trim_end) {
                text = rest;
            } else {
                let usual = text.strip_prefix(['-', '+']);
                let bracketed = || Some(strip(text.strip_prefix('(')?.strip_suffix(')')?));
                let other =
                    || text.strip_prefix(MINUS_SIGN).or(text.strip_suffix(['-', MINUS_SIGN])).or_else(bracketed);
                let Some(rest) = usual.or_else(other) else { return Some(text) };
                if std::mem::replace(&mut has_sign, true) {
                    return None;
                }
                self.plain.extend((!text.starts_with('+')).then_some(b'-'));
                (self.is_unusual, text) = (usual.is_none(), rest);
                continue;
            }
            if std::mem::replace(&mut self.has_currency, true) {
                return None;
            }
        }
    }

    /// Without a `mark`, an exponent follows, and so the digits have no groups.
    fn take_mantissa(&mut self, text: &str, mark: Option<DecimalMark>) -> Option<()> {
        let start = self.plain.len();
        // The separators, and the numbers of digits around them.
        let (mut separators, mut runs) = (SmallVec::<[u8; 8]>::new(), SmallVec::<[usize; 8]>::from_elem(0, 1));
        for character in text.chars() {
            if let Some(digit) = ascii_digit(character) {
                self.plain.push(digit);
                *runs.last_mut()? += 1;
            } else {
                separators.push(separator(character)?);
                runs.push(0);
            }
        }
        let may_have_groups = mark.is_some() && *self.plain.get(start)? != b'0';
        let Some((&last, earlier)) = separators.split_last() else { return (runs[0] > 0).then_some(()) };
        let (own_mark, places) = (DecimalMark::spelt(last), runs[runs.len() - 1]);
        let is_two_way = own_mark.is_some() && may_have_groups && matches!(runs[..], [1..=3, 3]);
        let has_fraction = own_mark.is_some() && !earlier.contains(&last) && (!is_two_way || own_mark == mark);
        let (separators, runs) =
            if has_fraction { (earlier, &runs[..runs.len() - 1]) } else { (&separators[..], &runs[..]) };
        if let [between, others @ ..] = separators {
            let is_indian =
                *between == b',' && matches!(runs, [1..=2, middle @ .., 3] if middle.iter().all(|&run| run == 2));
            let in_threes = (1..=3).contains(&runs[0]) && runs[1..].iter().all(|&run| run == 3);
            (may_have_groups && (in_threes || is_indian) && others.iter().all(|other| other == between))
                .then_some(())?;
            self.is_unusual |= !in_threes || *between != b',' && !is_two_way;
        }
        if has_fraction {
            (self.plain.len() > start && (places > 0 || last == b'.')).then_some(())?;
            self.plain.insert(self.plain.len() - places, b'.');
        }
        self.clue = match own_mark {
            None => Clue::Plain,
            Some(_) if is_two_way => Clue::TwoWay,
            Some(own) => Clue::Unmistakable(if has_fraction { own } else { own.other() }),
        };
        Some(())
    }

    fn take_exponent(&mut self, text: &str) -> Option<()> {
        let Some(signed) = text.get(1..) else { return Some(()) };
        let digits = signed.strip_prefix(['-', '+']).unwrap_or(signed);
        self.plain.push(b'e');
        self.plain.extend(signed.starts_with('-').then_some(b'-'));
        for digit in digits.chars() {
            self.plain.push(ascii_digit(digit)?);
        }
        (!digits.is_empty()).then_some(())
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let plain = self.plain();
        // `7.000` would be two-way again.
        out.write_str(if self.clue == Clue::TwoWay && self.has_mark() {
            plain.trim_end_matches('0').trim_end_matches('.')
        } else {
            plain
        })
    }
}

/// What the text says about the decimal mark, if it is a number. It is quick on most that say nothing.
#[inline]
pub fn mark_clue(text: &str) -> Clue<DecimalMark> {
    match text.bytes().any(|byte| matches!(byte, b'.' | b',')) {
        true => Amount::read(text, DecimalMark::Point).map_or(Clue::Plain, |amount| amount.clue),
        false => Clue::Plain,
    }
}

fn is_currency(character: char) -> bool {
    character == '$' || !character.is_ascii() && get_general_category(character) == GeneralCategory::CurrencySymbol
}

/// The ASCII character that stands for a separator of this kind.
fn separator(character: char) -> Option<u8> {
    match character {
        '.' | ',' => Some(character as u8),
        ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}' => Some(b' '),
        '\'' | '’' => Some(b'\''),
        _ => None,
    }
}
