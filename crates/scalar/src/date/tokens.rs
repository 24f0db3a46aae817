//! Splits a free-form date into numbers, known words and punctuation.

use smallvec::SmallVec;

use super::names::{MONTHS, SHORT, WEEKDAYS};
use super::{leading_digits, value_of};

/// No date has more tokens; the bound keeps them off the heap.
const MAX_TOKENS: usize = 64;

pub(super) type Tokens<'t> = SmallVec<[Token<'t>; MAX_TOKENS]>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'t> {
    Number(Number<'t>),
    Word(Word, &'t [u8]),
    /// A punctuation mark, or a space for any white space.
    Mark(u8),
    End,
}

/// Digits, and those after a decimal point or comma.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Number<'t> {
    pub whole: &'t [u8],
    pub fraction: &'t [u8],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    /// From 1.
    Month(u8),
    Weekday,
    Meridiem {
        afternoon: bool,
    },
    /// 0 for hours, 1 for minutes, 2 for seconds.
    Unit(u8),
    /// A word such as `at` or `th`, which means nothing.
    Filler,
    /// Any other word that is written like the name of a time zone.
    Zone,
}

impl<'t> Number<'t> {
    pub fn value(self) -> u32 {
        value_of(self.whole)
    }

    /// The digits, if there is no fraction.
    pub fn integer(self) -> Option<&'t [u8]> {
        self.fraction.is_empty().then_some(self.whole)
    }

    /// The number of characters.
    pub fn width(self) -> usize {
        self.whole.len() + self.fraction.len() + usize::from(!self.fraction.is_empty())
    }

    pub fn has_fraction(self) -> bool {
        self.fraction.iter().any(|&digit| digit != b'0')
    }

    /// The whole sixtieths in the fraction, unless it is zero.
    pub fn sixtieths(self) -> Option<u32> {
        let carried = self.fraction.iter().rev().fold(0, |carry, digit| (u32::from(digit - b'0') * 60 + carry) / 10);
        self.has_fraction().then_some(carried)
    }
}

impl<'t> Token<'t> {
    pub fn number(self) -> Option<Number<'t>> {
        if let Token::Number(number) = self { Some(number) } else { None }
    }

    pub fn integer(self) -> Option<&'t [u8]> {
        self.number()?.integer()
    }

    pub fn unit(self) -> Option<u8> {
        if let Token::Word(Word::Unit(unit), _) = self { Some(unit) } else { None }
    }

    pub fn meridiem(self) -> Option<bool> {
        if let Token::Word(Word::Meridiem { afternoon }, _) = self { Some(afternoon) } else { None }
    }

    /// Whether it may stand anywhere and mean nothing. `m` is the end of `p.m.`.
    pub fn is_filler(self) -> bool {
        matches!(
            self,
            Token::Mark(b' ' | b'.' | b',' | b';' | b'-' | b'/' | b'\'')
                | Token::Word(Word::Filler, _)
                | Token::Word(_, b"m" | b"M")
        )
    }
}

pub(super) fn looks_like_zone(word: &[u8]) -> bool {
    word == b"z" || (word.len() <= 5 && word.iter().all(u8::is_ascii_uppercase))
}

/// The known word that `text` begins with, and its letters.
#[inline]
pub(super) fn leading_word(text: &[u8]) -> (Option<Word>, &[u8]) {
    // One more than the longest name, so that a longer word matches none.
    let length = text.iter().take(10).take_while(|byte| byte.is_ascii_alphabetic()).count();
    (known_word(&text[..length]), &text[..length])
}

#[inline]
fn known_word(word: &[u8]) -> Option<Word> {
    let key = [0, 1, 2].map(|index| word.get(index).map_or(b' ', |letter| letter | 0x20));
    let month = |number: u8| (Word::Month(number), MONTHS[usize::from(number) - 1]);
    let weekday = |number: u8| (Word::Weekday, WEEKDAYS[usize::from(number)]);
    let (meaning, name) = match &key {
        b"a  " | b"am " => return Some(Word::Meridiem { afternoon: false }),
        b"p  " | b"pm " => return Some(Word::Meridiem { afternoon: true }),
        b"h  " => return Some(Word::Unit(0)),
        b"m  " => return Some(Word::Unit(1)),
        b"s  " => return Some(Word::Unit(2)),
        b"t  " | b"at " | b"on " | b"of " | b"ad " | b"st " | b"nd " | b"rd " | b"th " => return Some(Word::Filler),
        b"and" => (Word::Filler, "and"),
        b"hou" => (Word::Unit(0), "hours"),
        b"min" => (Word::Unit(1), "minutes"),
        b"sec" => (Word::Unit(2), "seconds"),
        b"jan" => month(1),
        b"feb" => month(2),
        b"mar" => month(3),
        b"apr" => month(4),
        b"may" => month(5),
        b"jun" => month(6),
        b"jul" => month(7),
        b"aug" => month(8),
        b"sep" => month(9),
        b"oct" => month(10),
        b"nov" => month(11),
        b"dec" => month(12),
        b"mon" => weekday(0),
        b"tue" => weekday(1),
        b"wed" => weekday(2),
        b"thu" => weekday(3),
        b"fri" => weekday(4),
        b"sat" => weekday(5),
        b"sun" => weekday(6),
        _ => return None,
    };
    let is_usual_short_form = match meaning {
        Word::Unit(_) => word.len() == name.len() - 1,
        Word::Month(9) => word.len() <= "sept".len(),
        _ => word.len() == SHORT,
    };
    let begins_name = name.as_bytes().get(..word.len())?.eq_ignore_ascii_case(word);
    (begins_name && (is_usual_short_form || word.len() == name.len())).then_some(meaning)
}

/// Fills `tokens` from ASCII text. `None` at the first thing that no date holds.
pub(super) fn split<'t>(mut text: &'t [u8], tokens: &mut Tokens<'t>) -> Option<()> {
    // In a dotted run such as `Mar.9.2024`, no point is a decimal point.
    let mut in_dotted_run = false;
    while let Some(&first) = text.first() {
        let (token, length) = match first {
            b'0'..=b'9' => {
                let number = leading_number(text, in_dotted_run)?;
                (Token::Number(number), number.width())
            }
            b'a'..=b'z' | b'A'..=b'Z' => {
                let (meaning, word) = leading_word(text);
                let meaning = meaning.or_else(|| looks_like_zone(word).then_some(Word::Zone))?;
                (Token::Word(meaning, word), word.len())
            }
            b' ' | b'\t'..=b'\r' | 0x1c..=0x1f => (Token::Mark(b' '), 1),
            b'.' | b',' | b';' | b'-' | b'/' | b'\'' | b':' | b'+' | b'(' | b')' => (Token::Mark(first), 1),
            _ => return None,
        };
        in_dotted_run =
            first == b'.' && (in_dotted_run || matches!(tokens.last(), Some(Token::Number(_) | Token::Word(..))));
        // A fourth space in a row changes nothing.
        if !matches!(
            (token, tokens.as_slice()),
            (Token::Mark(b' '), [.., Token::Mark(b' '), Token::Mark(b' '), Token::Mark(b' ')])
        ) {
            (tokens.len() < MAX_TOKENS).then(|| tokens.push(token))?;
        }
        text = &text[length..];
    }
    Some(())
}

fn leading_number(text: &[u8], in_dotted_run: bool) -> Option<Number<'_>> {
    let (whole, rest) = text.split_at(leading_digits(text));
    let integer = Number { whole, fraction: &[] };
    let (point, rest) = match rest {
        [b'.', rest @ ..] if !in_dotted_run => (b'.', rest),
        [b',', rest @ ..] if !in_dotted_run && whole.len() >= 2 => (b',', rest),
        _ => return Some(integer),
    };
    let (fraction, rest) = rest.split_at(leading_digits(rest));
    let Some(after_dot) = rest.strip_prefix(b".") else { return Some(Number { whole, fraction }) };
    // `12,5.3` is neither a number nor a dotted run.
    let more = leading_digits(after_dot);
    (point == b'.' || more == 0 || after_dot.get(more) == Some(&b'.')).then_some(integer)
}
