//! Conditions on untrimmed text. None of them holds for a missing value.

use std::num::NonZero;

use shardpath_scalar::date::fixed;
use shardpath_scalar::number::{self, DecimalRange};
use shardpath_scalar::pattern::Pattern;
use shardpath_scalar::{address, text, window};

pub use crate::keys::Choices;
use crate::keys::{ByNumber, KeyNumber, same};
use crate::lift::Object;
use crate::state::Variable;
use crate::{Effect, Fault, Kernel, Value};

/// The least and the most that a length or an instant may be.
#[derive(Debug, Clone, Copy)]
pub struct Bounds(pub i64, pub i64);

impl Bounds {
    #[inline(always)]
    fn admit(self, number: Option<i64>) -> bool {
        number.is_some_and(|number| (self.0 <= number) & (number <= self.1))
    }
}

impl Object for Choices {}
impl Object for Bounds {}
impl Object for DecimalRange {}

/// `value`: whether it is not None.
pub static IS_PRESENT: Kernel = Kernel::by_hand("is_present", Effect::Pure, |mut call, out| {
    let values = call.operands.next();
    let mut present = !values.odd;
    match call.rows {
        crate::Rows::One(row) => present.set(row, !values.get(row).is_none()),
        crate::Rows::Many(rows) => (*rows & values.odd).each(|row| present.set(row, !values.get(row).is_none())),
    }
    out.set_truths(call.rows, &present);
});

kernel! {
    /// Whether two texts are the same.
    pub fn is_text(text: &'a str, other: &'a str) -> bool {
        same(text.as_bytes(), other.as_bytes())
    }

    /// Whether two texts differ.
    pub fn is_other_text(text: &'a str, other: &'a str) -> bool {
        !is_text(text, other)
    }

    /// Whether the text is among the choices.
    pub fn is_one_of(text: &'a str, choices: &Choices) -> bool {
        choices.has(text)
    }

    /// Whether the text occurs in `whole`.
    pub fn is_part_of(text: &'a str, whole: &'a str) -> bool {
        whole.contains(text)
    }

    /// Whether the text starts with `prefix`.
    pub fn has_prefix(text: &'a str, prefix: &'a str) -> bool {
        window::starts_with(text.as_bytes(), prefix.as_bytes())
    }

    /// Whether the text ends with `suffix`.
    pub fn has_suffix(text: &'a str, suffix: &'a str) -> bool {
        text.len().checked_sub(suffix.len()).is_some_and(|start| same(&text.as_bytes()[start..], suffix.as_bytes()))
    }

    /// Whether the text has no characters.
    pub fn is_empty_text(text: &'a str) -> bool {
        text.is_empty()
    }

    /// Whether the text has a character.
    pub fn has_text(text: &'a str) -> bool {
        !text.is_empty()
    }

    /// Whether the text has a character above U+0020.
    pub fn has_ink(text: &'a str) -> bool {
        text.bytes().any(|byte| byte > b' ')
    }

    /// Whether the pattern matches.
    pub fn fits_pattern(text: &'a str, pattern: &Pattern) -> Result<bool, Fault> {
        Ok(pattern.is_match(text)?)
    }

    /// Whether the number of code points is within the bounds.
    pub fn has_length(text: &'a str, bounds: &Bounds) -> bool {
        // A code point takes one to four bytes, which mostly settles it without counting.
        let (least, most) = (text.len().div_ceil(4) as i64, text.len() as i64);
        (bounds.0 <= least) & (most <= bounds.1) || bounds.admit(Some(text::char_count(text) as i64))
    }

    /// Whether the text is a decimal in the range.
    pub fn is_in_range(text: &'a str, range: &DecimalRange) -> bool {
        range.contains(text)
    }

    /// Whether the text is one or more digits.
    pub fn is_digits(text: &'a str) -> bool {
        number::is_digits(text)
    }

    /// Whether the text has no symbols, and no letters but upper-case ones.
    pub fn is_upper_case(text: &'a str) -> bool {
        text::is_upper_case(text)
    }

    /// Whether the text has no symbols, and no letters but lower-case ones.
    pub fn is_lower_case(text: &'a str) -> bool {
        text::is_lower_case(text)
    }

    /// Whether the text is a random UUID in lower case.
    pub fn is_uuid4(text: &'a str) -> bool {
        text::is_uuid4(text)
    }

    /// Whether the text is a URI or a relative reference.
    pub fn is_uri(text: &'a str) -> bool {
        address::is_uri(text)
    }

    /// Whether the text is a date of XML Schema within the bounds.
    pub fn is_xsd_date(text: &'a str, bounds: &Bounds) -> bool {
        bounds.admit(fixed::xsd_date(text))
    }

    /// Whether the text is a time of XML Schema within the bounds.
    pub fn is_xsd_time(text: &'a str, bounds: &Bounds) -> bool {
        bounds.admit(fixed::xsd_time(text))
    }

    /// Whether the text is a date and time of XML Schema within the bounds.
    pub fn is_xsd_date_time(text: &'a str, bounds: &Bounds) -> bool {
        bounds.admit(fixed::xsd_date_time(text, false))
    }

    /// Whether the text is a date, time and zone of XML Schema within the bounds.
    pub fn is_xsd_zoned_time(text: &'a str, bounds: &Bounds) -> bool {
        bounds.admit(fixed::xsd_date_time(text, true))
    }

    /// Whether the text is `DD/MM/YYYY` within the bounds.
    pub fn is_uk_date(text: &'a str, bounds: &Bounds) -> bool {
        bounds.admit(fixed::uk_date(text))
    }

    /// Whether the parts make a day within the bounds.
    pub fn make_date(year: &'a str, month: &'a str, day: &'a str, bounds: &Bounds) -> bool {
        bounds.admit(fixed::date_of_parts(year, month, day))
    }

    /// Whether the text is `day/month/year`, with parts that may be illegible or missing.
    pub fn is_partial_uk_date(text: &'a str) -> bool {
        let parts = text.split_once('/').and_then(|(day, rest)| Some((day, rest.split_once('/')?)));
        parts.is_some_and(|(day, (month, year))| fixed::is_partial_date(year, month, day, false))
    }

    /// Whether the parts, which may be illegible or missing, could make a date.
    pub fn make_partial_date(year: &'a str, month: &'a str, day: &'a str) -> bool {
        fixed::is_partial_date(year, month, day, true)
    }

    /// Whether two whole numbers are equal.
    pub fn is_same_count(count: i64, other: i64) -> bool {
        count == other
    }

    /// The `count` that came with the key when it was first seen.
    pub fn first_sighting(key: KeyNumber, count: i64, seen: &mut ByNumber<Option<NonZero<i64>>>) -> Option<i64> {
        let first = seen.entry(key);
        *first = first.or(NonZero::new(count + 1));
        first.map(|first| first.get() - 1)
    }

    /// Whether the text is the first that this call sees, or equals the one before.
    pub fn repeats_last(text: &'a str, last: &mut Variable) -> bool {
        let repeats = last.value().as_text().map(|last| same(last.as_bytes(), text.as_bytes()));
        if repeats != Some(true) {
            last.set(&Value::from(text));
        }
        repeats != Some(false)
    }
}
