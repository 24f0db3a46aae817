//! Decides which of a free-form date's numbers are the year, the month and the day.

use super::tokens::Number;
use super::{Date, date_of, value_of};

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

    /// The date, with what is missing taken from `today`, and whether the day was given.
    pub fn resolve(&self, today: Date) -> Option<(Date, bool)> {
        let (mut year, mut month, mut day) = (None, None, None);
        for (role, value) in self.order().bytes().zip(self.values) {
            match role {
                b'y' if self.year_at.is_none() => year = Some(nearest_year(value, today)),
                b'y' => year = Some(value),
                b'm' => month = Some(value),
                _ => day = Some(value),
            }
        }
        let year = year.unwrap_or(today.year().unsigned_abs().into());
        let month = month.unwrap_or(today.month().unsigned_abs().into());
        let usual_day = || Some(today.day().min(date_of(year, month, 1)?.days_in_month()).unsigned_abs().into());
        Some((date_of(year, month, day.or_else(usual_day)?)?, day.is_some()))
    }

    /// The role of each number. One above 31 can only be a year, and one above 12 no month.
    fn order(&self) -> &'static str {
        match (&self.values[..self.len], self.year_at, self.month_at) {
            ([], ..) => "",
            ([_], _, Some(_)) => "m",
            ([(32..)], ..) | ([_], Some(_), _) => "y",
            ([_], ..) => "d",

            ([_, _], Some(_), Some(0)) | ([_, (32..)], _, Some(0)) => "my",
            ([_, _], Some(_), Some(_)) | ([(32..), _], ..) => "ym",
            ([_, _], _, Some(1)) => "dm",
            ([_, (32..)], ..) => "my",
            ([_, _], ..) => "md",

            (_, Some(1), Some(0)) | ([_, (32..), _], None, Some(0)) => "myd",
            (_, _, Some(0)) => "mdy",
            (_, Some(1), Some(2)) | ([_, (32..), _], None, Some(2)) => "dym",
            (_, _, Some(2)) => "ydm",
            (_, Some(2), Some(_)) => "dmy",
            ([(32..), ..], ..) | (_, Some(0), _) => "ymd",
            ([(13..), ..], ..) | (_, _, Some(_)) => "dmy",
            _ => "mdy",
        }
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
