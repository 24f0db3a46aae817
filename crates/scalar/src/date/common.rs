//! The usual forms of dates, which are read without a search.

use fearless_simd::Level;

use super::guess::{Guessed, offset_of};
use super::layout::{FixedWidth, instants};
use super::tokens::{Word, leading_word};
use super::{DateTime, leading_digits, microseconds_of, value_of};
use crate::notation::{Clue, DateOrder};
use crate::number::BlockRead;
use crate::window::BLOCK;

const ISO_DATE: FixedWidth = FixedWidth::new("%Y-%m-%d").unwrap();
const ISO_WITH_T: FixedWidth = FixedWidth::new("%Y-%m-%dT%H:%M:%S").unwrap();
const ISO_WITH_SPACE: FixedWidth = FixedWidth::new("%Y-%m-%d %H:%M:%S").unwrap();
const MONTH_FIRST: FixedWidth = FixedWidth::new("%m/%d/%Y").unwrap();
const DAY_FIRST: FixedWidth = FixedWidth::new("%d/%m/%Y").unwrap();
const DOTTED: FixedWidth = FixedWidth::new("%d.%m.%Y").unwrap();

/// What [`guess_in`](super::guess_in) gives for most texts in the form of ISO 8601, or with slashes or dots in this
/// `order`. None of those is a number too.
///
/// `finish` is compiled for each form, so what a form leaves out costs it nothing.
#[inline(always)]
pub fn common_form<T>(text: &[u8], order: Option<DateOrder>, finish: impl Fn(Guessed) -> T) -> Option<T> {
    let plain = |moment| finish(Guessed { moment, clue: Clue::Plain, order: None });
    let ordered = |moment: DateTime, order| {
        let clue = match moment.civil.day() {
            13.. => Clue::Unmistakable(order),
            day if day == moment.civil.month() => Clue::Plain,
            _ => Clue::TwoWay,
        };
        finish(Guessed { moment, clue, order: (clue != Clue::Plain).then_some(order) })
    };
    match (text, order) {
        ([_, _, _, _, b'-', _, _, _, _, _], _) => ISO_DATE.parse(text).map(plain),
        ([_, b'/', ..] | [_, _, b'/', ..], Some(DateOrder::DayFirst)) => {
            DAY_FIRST.parse(text).map(|moment| ordered(moment, DateOrder::DayFirst))
        }
        ([_, b'/', ..] | [_, _, b'/', ..], Some(DateOrder::MonthFirst) | None) => {
            MONTH_FIRST.parse(text).map(|moment| ordered(moment, DateOrder::MonthFirst))
        }
        ([_, b'.', ..] | [_, _, b'.', ..], Some(DateOrder::DayFirst) | None) => {
            DOTTED.parse(text).map(|moment| ordered(moment, DateOrder::DayFirst))
        }
        _ => iso_timestamp(text).map(plain),
    }
}

/// The [instants](DateTime::instant) of most of the cells that have the same [common form](common_form) as `sample`.
pub fn common_instants(
    sample: &str,
    order: Option<DateOrder>,
    cells: &[&str; BLOCK],
    out: &mut [f64; BLOCK],
) -> BlockRead {
    let (layout, is_ordered) = match (sample.as_bytes(), sample.len(), order) {
        ([_, _, _, _, b'-', ..], 10, _) => (ISO_DATE, false),
        ([_, _, b'/', ..], 10, Some(DateOrder::DayFirst)) => (DAY_FIRST, true),
        ([_, _, b'/', ..], 10, Some(DateOrder::MonthFirst) | None) => (MONTH_FIRST, true),
        ([_, _, b'.', ..], 10, Some(DateOrder::DayFirst) | None) => (DOTTED, true),
        (text, 19, _) => (if text[10] == b'T' { ISO_WITH_T } else { ISO_WITH_SPACE }, false),
        _ => return BlockRead::default(),
    };
    let done = instants_in(&layout, cells, out);
    BlockRead { done, two_way: if is_ordered { done } else { 0 } }
}

/// As [`instants`], which is compiled for each common form, and once for all others.
pub(super) fn instants_in(layout: &FixedWidth, cells: &[&str; BLOCK], out: &mut [f64; BLOCK]) -> u64 {
    match *layout {
        ISO_DATE => instants(Level::new(), || ISO_DATE, cells, out),
        DAY_FIRST => instants(Level::new(), || DAY_FIRST, cells, out),
        MONTH_FIRST => instants(Level::new(), || MONTH_FIRST, cells, out),
        DOTTED => instants(Level::new(), || DOTTED, cells, out),
        ISO_WITH_T => instants(Level::new(), || ISO_WITH_T, cells, out),
        ISO_WITH_SPACE => instants(Level::new(), || ISO_WITH_SPACE, cells, out),
        _ => instants(Level::new(), || *layout, cells, out),
    }
}

/// The two numbers that could be a date's day and month in either order, and the order that its separator suggests.
/// It is far quicker than reading the date, and does not tell whether there is one.
#[inline]
pub fn day_and_month(text: &str) -> Option<([u32; 2], DateOrder)> {
    let bytes = text.as_bytes();
    let start = bytes.iter().position(u8::is_ascii_digit)?;
    // A weekday may stand before them, but no other word.
    if start > 0 && !matches!(leading_word(text.trim_start().as_bytes()), (Some(Word::Weekday), _) | (_, [])) {
        return None;
    }
    let (first, rest) = bytes[start..].split_at(leading_digits(&bytes[start..]));
    let gap = rest.iter().take_while(|byte| matches!(byte, b'/' | b'.' | b'-' | b' ' | b',')).count();
    let second = &rest[gap..][..leading_digits(&rest[gap..])];
    let usual = if rest.first() == Some(&b'.') { DateOrder::DayFirst } else { DateOrder::MonthFirst };
    match (first.len(), second.len()) {
        (1 | 2, 1 | 2) if gap + second.len() < rest.len() => Some(([first, second].map(value_of), usual)),
        (6, _) => Some(([&first[..2], &first[2..4]].map(value_of), DateOrder::MonthFirst)),
        _ => None,
    }
}

fn iso_timestamp(text: &[u8]) -> Option<DateTime> {
    let (head, mut rest) = text.split_at_checked("2024-03-09T07:05:00".len())?;
    let mut civil = if head[10] == b'T' { ISO_WITH_T.parse(head) } else { ISO_WITH_SPACE.parse(head) }?.civil;
    if let [b'.', fraction @ ..] = rest {
        let (digits, after) = fraction.split_at(leading_digits(fraction));
        let microsecond = (!digits.is_empty()).then(|| microseconds_of(digits))?;
        let time = jiff::civil::Time::new(civil.hour(), civil.minute(), civil.second(), microsecond as i32 * 1000);
        (civil, rest) = (civil.date().to_datetime(time.ok()?), after);
    }
    let offset = match *rest {
        [] => None,
        [b'Z'] => Some(0),
        [sign @ (b'+' | b'-'), h0, h1, b':', m0, m1] if leading_digits(&[h0, h1, m0, m1]) == 4 => {
            Some(offset_of(sign == b'-', &[h0, h1], &[m0, m1])?)
        }
        _ => return None,
    };
    DateTime::checked(civil, offset)
}
