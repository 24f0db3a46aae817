//! Reading a format spec.

use super::{FormatError, LARGEST_SIZE};
use crate::number::{Integer, is_digit, plain_int};

/// A parsed `[[fill]align][sign][z][#][0][width][,|_][.precision][type]`. The default is the empty spec.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spec {
    pub(super) fill: Option<char>,
    pub(super) align: Option<Align>,
    pub(super) sign: Option<char>,
    /// `z`: a negative number that rounds to zero loses its sign.
    pub(super) unsigned_zero: bool,
    /// `#`: a prefix for the base, or a point even without a fraction.
    pub(super) alternate: bool,
    /// `0`: zeros are the default fill, and for a number they follow the sign.
    pub(super) zero_padded: bool,
    pub(super) width: usize,
    pub(super) separator: Option<char>,
    pub(super) precision: Option<usize>,
    pub(super) kind: Option<char>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Align {
    Left,
    Right,
    Centre,
    AfterSign,
}

impl Align {
    fn from_symbol(symbol: char) -> Option<Self> {
        match symbol {
            '<' => Some(Self::Left),
            '>' => Some(Self::Right),
            '^' => Some(Self::Centre),
            '=' => Some(Self::AfterSign),
            _ => None,
        }
    }
}

impl Spec {
    /// Reads a spec. Whether it suits a value shows when the value is written.
    ///
    /// # Errors
    /// If no value could take the spec, or its width or precision is above 10,000.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        let invalid = || FormatError::InvalidSpec(text.to_owned());
        let mut rest = SpecReader(text);
        let has_fill = text.chars().nth(1).and_then(Align::from_symbol).is_some();
        let spec = Self {
            fill: rest.take(|_| has_fill),
            align: rest.one_of("<>^=").and_then(Align::from_symbol),
            sign: rest.one_of("+- "),
            unsigned_zero: rest.one_of("z").is_some(),
            alternate: rest.one_of("#").is_some(),
            zero_padded: !has_fill && rest.one_of("0").is_some(),
            width: rest.size()?.unwrap_or(0),
            separator: rest.one_of(",_"),
            precision: rest.one_of(".").map(|_| rest.size()?.ok_or_else(invalid)).transpose()?,
            kind: rest.one_of("sbcdoxXneEfFgG%"),
        };
        let separator_suits = !matches!(
            (spec.separator, spec.kind),
            (Some(_), Some('s' | 'c' | 'n')) | (Some(','), Some('b' | 'o' | 'x' | 'X'))
        );
        if rest.0.is_empty() && separator_suits { Ok(spec) } else { Err(invalid()) }
    }
}

/// The unread part of a spec.
struct SpecReader<'a>(&'a str);

impl SpecReader<'_> {
    fn take(&mut self, is_wanted: impl FnOnce(char) -> bool) -> Option<char> {
        let next = self.0.chars().next().filter(|&next| is_wanted(next))?;
        self.0 = &self.0[next.len_utf8()..];
        Some(next)
    }

    fn one_of(&mut self, choices: &str) -> Option<char> {
        self.take(|next| choices.contains(next))
    }

    fn size(&mut self) -> Result<Option<usize>, FormatError> {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.find(|next| !is_digit(next)).unwrap_or(self.0.len()));
        match plain_int(digits) {
            _ if digits.is_empty() => Ok(None),
            Some(Integer::Small(size)) if size <= LARGEST_SIZE as i64 => Ok(Some(size as usize)),
            _ => Err(FormatError::TooLarge),
        }
    }
}
