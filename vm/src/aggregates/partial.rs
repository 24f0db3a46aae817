//! What some lines have added under one key.

use shardpath_scalar::number::{Decimal, Scaled};

/// The first line of a key that no line has had.
const NO_LINE: u64 = u64::MAX;

#[derive(Debug)]
pub(super) struct Partial {
    first_line: u64,
    pub(super) sum: ExactSum,
}

/// Half the size of a [`Decimal`], as a table may have millions.
#[derive(Debug)]
pub(super) enum ExactSum {
    Short { units: i64, places: u8 },
    Long(Box<Decimal>),
}

impl Default for Partial {
    #[inline(always)]
    fn default() -> Self {
        Self { first_line: NO_LINE, sum: ExactSum::Short { units: 0, places: 0 } }
    }
}

impl Partial {
    #[inline(always)]
    pub(super) fn first_line(&self) -> Option<u64> {
        Some(self.first_line).filter(|&line| line != NO_LINE)
    }

    /// Notes a line that has the key, and gives whether it is the earliest so far.
    #[inline(always)]
    pub(super) fn meet(&mut self, line: u64) -> bool {
        self.first_line = self.first_line.min(line);
        self.first_line == line
    }

    #[inline(always)]
    pub(super) fn add(&mut self, line: u64, amount: Scaled) {
        if self.first_line == NO_LINE {
            self.sum = ExactSum::Short { units: amount.units, places: amount.places };
        } else if !self.sum.add_short(amount) {
            self.sum.add(&amount.into());
        }
        self.meet(line);
    }

    #[inline(always)]
    pub(super) fn merge(&mut self, other: &Self) {
        match other.sum {
            ExactSum::Short { units, places } if let Some(amount) = Scaled::new(units, places) => {
                self.add(other.first_line, amount);
            }
            _ => {
                self.meet(other.first_line);
                self.sum.add(&other.sum.to_decimal());
            }
        }
    }
}

impl ExactSum {
    /// Adds an amount of as many places as the sum, unless that overflows. Gives whether it did.
    #[inline(always)]
    pub(super) fn add_short(&mut self, amount: Scaled) -> bool {
        match self {
            Self::Short { units, places } if *places == amount.places => {
                units.checked_add(amount.units).map(|sum| *units = sum).is_some()
            }
            _ => false,
        }
    }

    #[inline(never)]
    pub(super) fn add(&mut self, amount: &Decimal) {
        if let Self::Long(sum) = self {
            **sum = sum.plus(amount);
            return;
        }
        let sum = self.to_decimal().plus(amount);
        *self = match sum.to_scaled() {
            Some(Scaled { units, places }) => Self::Short { units, places },
            None => Self::Long(Box::new(sum)),
        };
    }

    #[inline]
    pub(super) fn to_decimal(&self) -> Decimal {
        match *self {
            Self::Short { units, places } => Decimal::new(units.into(), places.into()),
            Self::Long(ref sum) => Decimal::clone(sum),
        }
    }
}
