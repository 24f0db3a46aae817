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
}

/// Which comes first in a date such as `11/03/2026`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// 11 March.
    DayFirst,
    /// 3 November.
    MonthFirst,
}

impl DateOrder {
    /// Both, under their names in options and fields.
    pub const NAMES: [(&'static str, Self); 2] = [("dmy", Self::DayFirst), ("mdy", Self::MonthFirst)];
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
