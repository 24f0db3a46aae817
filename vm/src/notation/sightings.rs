//! The first cells of each column that were two-way, or that contradicted its reading.

use std::collections::BTreeMap;
use std::collections::btree_map::IntoValues;

use shardpath_scalar::date::{self, Date};
use shardpath_scalar::notation::{Clue, DateOrder, DecimalMark};
use shardpath_scalar::number::{self, Amount};

use super::*;

/// What a cell showed, as a bit: one for each reading of each kind of cell.
pub(super) mod shows {
    /// Each is followed by the bit for a comma, or for the month first.
    pub const TWO_WAY_NUMBER: u16 = 1;
    pub const UNMISTAKABLE_NUMBER: u16 = 1 << 2;
    pub const TWO_WAY_DATE: u16 = 1 << 4;
    pub const UNMISTAKABLE_DATE: u16 = 1 << 6;
    /// A two-way date whose value was used.
    pub const USED_DATE: u16 = 1 << 8;
}

use shows::*;

pub(super) fn with_mark(kind: u16, mark: DecimalMark) -> u16 {
    kind << u8::from(mark == DecimalMark::Comma)
}

pub(super) fn with_order(kind: u16, order: DateOrder) -> u16 {
    kind << u8::from(order == DateOrder::MonthFirst)
}

/// A cell that the rules have read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    /// That of its column.
    pub notation: Notation,
    /// What it showed.
    pub shows: u16,
    /// The number of the line on which it was read.
    pub line: u64,
    /// The line on which an editor shows that, or 0 until the caller has [told](Sightings::locate).
    pub text_line: u64,
    /// The cell.
    pub text: String,
}

/// The first [`Sighting`] of each kind, for one program. Those of different lines merge in any order.
#[derive(Debug, Clone, Default)]
pub struct Sightings {
    pub(super) first: BTreeMap<(Notation, u16), Sighting>,
    unlocated: Vec<(Notation, u16)>,
}

impl Sightings {
    /// Keeps it, unless one of its kind comes before it.
    fn add(&mut self, sighting: Sighting) {
        let key = (sighting.notation, sighting.shows);
        if self.first.get(&key).is_none_or(|first| (sighting.line, &sighting.text) < (first.line, &first.text)) {
            self.unlocated.extend((sighting.text_line == 0).then_some(key));
            self.first.insert(key, sighting);
        }
    }

    /// Gives the new ones their [`text_line`](Sighting::text_line).
    pub fn locate(&mut self, mut text_line_of: impl FnMut(u64) -> u64) {
        for key in self.unlocated.drain(..) {
            self.first.entry(key).and_modify(|sighting| sighting.text_line = text_line_of(sighting.line));
        }
    }

    /// What a cell must show to be worth keeping, if it is on this line or a later one.
    pub(crate) fn wanted(&self, notation: Notation, reads: Reads, line: u64) -> SoughtKinds {
        let mut kinds = 0;
        if reads.has(Reads::NUMBER) && notation.has(MARK_WATCHED | MARK_DOUBTED) {
            kinds |= with_mark(TWO_WAY_NUMBER, notation.mark());
            kinds |=
                if notation.has(MARK_WATCHED) { with_mark(UNMISTAKABLE_NUMBER, notation.mark().other()) } else { 0 };
        }
        for [order, other] in
            [[DateOrder::DayFirst, DateOrder::MonthFirst], [DateOrder::MonthFirst, DateOrder::DayFirst]]
        {
            if reads.has(Reads::CHECKED_DATE) && notation.order().is_none_or(|own| own == order) {
                let is_watched = notation.has(ORDER_WATCHED);
                kinds |=
                    if is_watched { with_order(TWO_WAY_DATE, order) | with_order(UNMISTAKABLE_DATE, other) } else { 0 };
                kinds |= if notation.has(ORDER_DOUBTED) && reads.has(Reads::DATE) {
                    with_order(USED_DATE, order)
                } else {
                    0
                };
            }
        }
        let seen = self.first.range((notation, 0)..=(notation, u16::MAX)).filter(|(_, first)| first.line < line);
        SoughtKinds { kinds: seen.fold(kinds, |kinds, (&(_, shows), _)| kinds & !shows), notation, reads }
    }
}

impl IntoIterator for Sightings {
    type Item = Sighting;
    type IntoIter = IntoValues<(Notation, u16), Sighting>;

    fn into_iter(self) -> Self::IntoIter {
        self.first.into_values()
    }
}

impl Extend<Sighting> for Sightings {
    fn extend<I: IntoIterator<Item = Sighting>>(&mut self, sightings: I) {
        sightings.into_iter().for_each(|sighting| self.add(sighting));
    }
}

/// What is still to be looked for among the cells of a column.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SoughtKinds {
    kinds: u16,
    notation: Notation,
    reads: Reads,
}

impl SoughtKinds {
    const NUMBERS: u16 = TWO_WAY_DATE - 1;

    pub(crate) fn is_nothing(self) -> bool {
        self.kinds == 0
    }

    /// Whether a cell that has been read by the block, as a date or else as a number, can be wanted as two-way.
    pub(crate) fn has_two_way(self, is_date: bool) -> bool {
        self.kinds & if is_date { !Self::NUMBERS & !self.contrary_dates() } else { TWO_WAY_NUMBER * 3 } != 0
    }

    /// Where the order is settled, no block holds a date that contradicts it.
    fn contrary_dates(self) -> u16 {
        if self.notation.order().is_some() { UNMISTAKABLE_DATE * 3 } else { 0 }
    }

    /// A quick test that every wanted text passes.
    #[inline]
    pub(crate) fn may_be(self, text: &str) -> bool {
        self.kinds & Self::NUMBERS != 0 && self.kinds & possible_as_number(text) != 0
            || self.kinds & !Self::NUMBERS != 0 && self.kinds & self.possible_as_date(text) != 0
    }

    #[inline]
    fn possible_as_date(self, text: &str) -> u16 {
        match date::day_and_month(text) {
            None => 0,
            Some(([(13..), _], _)) => with_order(UNMISTAKABLE_DATE, DateOrder::DayFirst),
            Some(([_, (13..)], _)) => with_order(UNMISTAKABLE_DATE, DateOrder::MonthFirst),
            Some(([a, b], _)) if a == b => 0,
            Some((_, usual)) => with_order(TWO_WAY_DATE | USED_DATE, self.notation.order().unwrap_or(usual)),
        }
    }

    /// A sighting for each wanted thing that a text shows, which is then wanted no more.
    pub(crate) fn take(&mut self, text: &str, line: u64, today: Date) -> impl Iterator<Item = Sighting> {
        let notation = self.notation;
        let amount = Amount::read(text, notation.mark()).filter(|_| self.reads.has(Reads::NUMBER));
        let shown = match amount.filter(|amount| amount.is_evident() || !self.reads.has(Reads::GUESSED)) {
            Some(Amount { clue: Clue::TwoWay, .. }) => with_mark(TWO_WAY_NUMBER, notation.mark()),
            Some(Amount { clue: Clue::Unmistakable(mark), .. }) => with_mark(UNMISTAKABLE_NUMBER, mark),
            Some(_) => 0,
            None => match date::guess_in(text, notation.order(), today).map(|date| (date.clue, date.order)) {
                Ok((Clue::TwoWay, Some(order))) => with_order(TWO_WAY_DATE | USED_DATE, order),
                Ok((Clue::Unmistakable(order), _)) => with_order(UNMISTAKABLE_DATE, order),
                _ => 0,
            },
        } & self.kinds;
        self.kinds &= !shown;
        let each = (0..u16::BITS).map(|bit| 1 << bit).filter(move |shows| shown & shows != 0);
        each.map(move |shows| Sighting { notation, shows, line, text_line: 0, text: text.to_owned() })
    }
}

/// What a text shows if it is a number, or a little more, to judge by its points and commas alone.
#[inline]
fn possible_as_number(text: &str) -> u16 {
    let bytes = text.as_bytes();
    let Some(last) = memchr::memrchr2(b'.', b',', bytes) else { return 0 };
    let mark = if bytes[last] == b',' { DecimalMark::Comma } else { DecimalMark::Point };
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let has_three_after = !is_digit(last + 4) && (1..=3).all(|step| is_digit(last + step));
    // Digits of other scripts are not counted here.
    let ends_a_group = has_three_after && !(1..=4).all(|step| is_digit(last.wrapping_sub(step)))
        || bytes.get(last + 1).is_some_and(|byte| !byte.is_ascii());
    if ends_a_group { (TWO_WAY_NUMBER | UNMISTAKABLE_NUMBER) * 3 } else { with_mark(UNMISTAKABLE_NUMBER, mark) }
}

pub(super) fn is_two_way_number(text: &str) -> bool {
    possible_as_number(text) & TWO_WAY_NUMBER != 0 && number::mark_clue(text) == Clue::TwoWay
}

pub(super) fn is_two_way_date(text: &str) -> bool {
    // Every year has the days up to the twelfth, so the century does not matter.
    const ANY_DAY: Date = Date::constant(2000, 1, 1);
    date::day_and_month(text).is_some_and(|([a, b], _)| a.max(b) <= 12)
        && date::guess_in(text, None, ANY_DAY).is_ok_and(|date| date.clue == Clue::TwoWay)
}
