//! How a file writes its numbers, its dates and its missing values.

/// What stands before the fraction of a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum DecimalMark {
    /// `1,234.5`
    #[default]
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    /// Both, under their names in options and fields.
    pub const NAMES: [(&'static str, Self); 2] = [("point", Self::Point), ("comma", Self::Comma)];

    /// Its character.
    #[inline(always)]
    pub fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }

    pub(crate) fn spelt(byte: u8) -> Option<Self> {
        [Self::Point, Self::Comma].into_iter().find(|mark| mark.byte() == byte)
    }

    /// The one that it is not.
    #[must_use]
    pub fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// Which comes first in a date such as `11/03/2026`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// 11 March.
    DayFirst,
    /// 3 November.
    MonthFirst,
    /// `11/03/26` is in 2011. Only a format states this order.
    YearFirst,
}

impl DateOrder {
    /// Those that options and fields can state, under their names.
    pub const NAMES: [(&'static str, Self); 2] = [("dmy", Self::DayFirst), ("mdy", Self::MonthFirst)];

    /// The order of a `strptime` format, if it has day and month as numbers, and no long year before them.
    pub fn of_format(format: &str) -> Option<Self> {
        let (day, month) = (format.find("%d")?, format.find("%m")?);
        let is_first = |code| format.find(code).is_some_and(|year| year < day.min(month));
        match (is_first("%Y"), is_first("%y")) {
            (false, false) => Some(if day < month { Self::DayFirst } else { Self::MonthFirst }),
            (_, is_short) => (is_short && month < day).then_some(Self::YearFirst),
        }
    }
}

/// What the spelling of a number says about its [`DecimalMark`], or that of a date about its [`DateOrder`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clue<T> {
    /// It is written alike in each, as `12` and `9 March 2026` are.
    Plain,
    /// It can only be read in this one, as `12,5` and `13/03/2026` can.
    Unmistakable(T),
    /// It has a different value in each, as `7.000` and `11/03/2026` have.
    TwoWay,
}

/// What is stated about the cells of a file. What is not stated is found out, or has its usual value.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Conventions {
    /// The notation of numbers.
    pub decimal_mark: Option<DecimalMark>,
    /// The order of dates without a format.
    pub date_order: Option<DateOrder>,
    /// The cells that count as empty, in any letter case, in place of `none` and `nan`.
    pub missing: Option<Vec<String>>,
}

impl Conventions {
    /// These, and where they state nothing, the others.
    #[must_use]
    pub fn or(self, others: &Self) -> Self {
        Self {
            decimal_mark: self.decimal_mark.or(others.decimal_mark),
            date_order: self.date_order.or(others.date_order),
            missing: self.missing.or_else(|| others.missing.clone()),
        }
    }
}

/// The words of a list such as `NA|N/A`.
pub fn missing_words(list: &str) -> Vec<String> {
    list.split('|').map(crate::text::strip).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
