//! Decides which of a free-form date's numbers are the year, the month and the day.

use super::tokens::Number;
use super::{Date, date_of, value_of};
use crate::notation::{Clue, DateOrder};

/// Up to three numbers in the order written, and the places of those whose role is evident.
#[derive(Default)]
pub(super) struct Parts {
    values: [u32; 3],
    len: usize,
    year_at: Option<usize>,
    month_at: Option<usize>,
}

impl Parts {
    pub fn len(&self) -> usize {
        self.len
    }

    fn push(&mut self, value: u32) -> Option<()> {
        *self.values.get_mut(self.len)? = value;
        self.len += 1;
        Some(())
    }

    pub fn push_year(&mut self, year: u32) -> Option<()> {
        self.year_at.replace(self.len).is_none().then(|| self.push(year))?
    }

    pub fn push_month(&mut self, month: u8) -> Option<()> {
        self.month_at.replace(self.len).is_none().then(|| self.push(month.into()))?
    }

    /// Between separators, three digits or more make a year, even `0024`.
    pub fn push_digits(&mut self, digits: &[u8]) -> Option<()> {
        if digits.len() > 2 { self.push_year(value_of(digits)) } else { self.push(value_of(digits)) }
    }

    /// Elsewhere, only a value above 100 does.
    pub fn push_number(&mut self, number: Number) -> Option<()> {
        if exceeds(number, 100) { self.push_year(number.value()) } else { self.push(number.value()) }
    }

    /// A number that a word follows directly, as in `9th`, must be fit to be the day.
    pub fn push_day(&mut self, number: Number) -> Option<()> {
        const LEAP_YEAR: u32 = 2000;
        let days = match self.month_at {
            Some(at) => {
                // The calendar repeats every 400 years.
                let year = LEAP_YEAR + self.year_at.map_or(0, |at| self.values[at] % 400);
                date_of(year, self.values[at], 1)?.days_in_month().unsigned_abs().into()
            }
            None => 31,
        };
        (number.value() >= 1 && !exceeds(number, days)).then(|| self.push(number.value()))?
    }

    /// The date that three numbers make, what they say about their order, and the one that they were read in.
    pub fn date(&self, usual: DateOrder, today: Date) -> Option<(Date, Clue<DateOrder>, Option<DateOrder>)> {
        use DateOrder::{DayFirst, MonthFirst, YearFirst};
        let [a, b, c] = self.values;
        let ordered = |order, clue| (if order == DayFirst { [c, b, a] } else { [c, a, b] }, clue, Some(order));
        let plain = |parts| (parts, Clue::Plain, None);
        // A number above 31 can only be a year, and one above 12 no month.
        let ([year, month, day], clue, order) = match (self.values, self.year_at, self.month_at) {
            (_, Some(1), Some(0)) | ([_, (32..), _], None, Some(0)) => plain([b, a, c]),
            (_, _, Some(0)) => plain([c, a, b]),
            (_, Some(1), Some(2)) | ([_, (32..), _], None, Some(2)) => plain([b, c, a]),
            (_, _, Some(2)) => plain([a, c, b]),
            (_, Some(2), Some(_)) => plain([c, b, a]),
            ([(32..), ..], ..) | (_, Some(0), _) => plain([a, b, c]),
            (_, None, None) if usual == YearFirst => plain([a, b, c]),
            (_, _, Some(_)) => plain([c, b, a]),
            ([(13..), ..], ..) => ordered(DayFirst, Clue::Unmistakable(DayFirst)),
            ([_, (13..), _], ..) => ordered(MonthFirst, Clue::Unmistakable(MonthFirst)),
            _ if a == b => plain([c, a, b]),
            _ => ordered(if usual == DayFirst { DayFirst } else { MonthFirst }, Clue::TwoWay),
        };
        let year = if self.year_at.is_none() { nearest_year(year, today) } else { year };
        Some((date_of(year, month, day)?, clue, order))
    }

    /// The first day of the month that two numbers make, if one is plainly a year.
    pub fn month(&self) -> Option<Date> {
        let year_at = self.year_at.filter(|&at| self.len == 2 && self.values[at] >= 1000)?;
        date_of(self.values[year_at], self.values[1 - year_at], 1)
    }
}

fn exceeds(number: Number, limit: u32) -> bool {
    (number.value(), number.has_fraction()) > (limit, false)
}

/// Puts a two-digit year no more than 50 years back, and fewer than 50 ahead.
pub(super) fn nearest_year(year: u32, today: Date) -> u32 {
    let earliest = u32::from(today.year().unsigned_abs()).saturating_sub(50);
    if year < 100 { earliest + (year + 100 - earliest % 100) % 100 } else { year }
}
