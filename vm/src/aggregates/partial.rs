//! What some lines have added under one key.

use shardpath_scalar::number::{Decimal, Scaled};

/// An exact sum, and the first line that added to it. A table may have millions, so it is packed into 16 bytes.
#[derive(Debug, Default)]
pub(super) enum Partial {
    #[default]
    Empty,
    Short {
        places: u8,
        first_line: Line,
        units: i64,
    },
    Long(Box<(u64, Decimal)>),
}

const _: () = assert!(size_of::<Partial>() == 16);

/// The number of a line, in 48 bits.
#[derive(Debug, Clone, Copy)]
#[repr(C, packed(2))]
pub(super) struct Line(u16, u32);

impl Line {
    #[inline(always)]
    fn new(number: u64) -> Self {
        Self((number >> 32) as u16, number as u32)
    }

    #[inline(always)]
    fn number(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.1)
    }
}

impl Partial {
    #[inline(always)]
    pub(super) fn first_line(&self) -> Option<u64> {
        match self {
            Self::Empty => None,
            Self::Short { first_line, .. } => Some(first_line.number()),
            Self::Long(long) => Some(long.0),
        }
    }

    #[inline]
    pub(super) fn sum(&self) -> Decimal {
        match *self {
            Self::Empty => Decimal::default(),
            Self::Short { units, places, .. } => Decimal::new(units.into(), places.into()),
            Self::Long(ref long) => long.1.clone(),
        }
    }

    /// Adds the amount of a later line, if it has as many places as the sum and nothing overflows. Gives whether it did.
    #[inline(always)]
    pub(super) fn add_later(&mut self, amount: Scaled) -> bool {
        match self {
            Self::Short { units, places, .. } if *places == amount.places => {
                units.checked_add(amount.units).map(|sum| *units = sum).is_some()
            }
            _ => false,
        }
    }

    #[inline(always)]
    pub(super) fn add_short(&mut self, line: u64, amount: Scaled) {
        if let Self::Empty = self {
            *self = Self::Short { places: amount.places, first_line: Line::new(line), units: amount.units };
        } else if !(self.first_line() <= Some(line) && self.add_later(amount)) {
            self.add(line, &amount.into());
        }
    }

    #[inline(never)]
    pub(super) fn add(&mut self, line: u64, amount: &Decimal) {
        let (line, sum) = (self.first_line().map_or(line, |first| first.min(line)), self.sum().plus(amount));
        match (sum.to_scaled(), self) {
            (_, Self::Long(long)) => **long = (line, sum),
            (Some(Scaled { units, places }), this) => {
                *this = Self::Short { places, first_line: Line::new(line), units }
            }
            (None, this) => *this = Self::Long(Box::new((line, sum))),
        }
    }

    #[inline(always)]
    pub(super) fn merge(&mut self, other: &Self) {
        match *other {
            Self::Short { units, places, first_line } if let Some(amount) = Scaled::new(units, places) => {
                self.add_short(first_line.number(), amount);
            }
            _ => other.first_line().into_iter().for_each(|line| self.add(line, &other.sum())),
        }
    }
}
