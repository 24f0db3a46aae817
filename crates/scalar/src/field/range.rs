//! The values of a type between some bounds.

use std::cmp::Ordering;

use super::FieldType;
use crate::number::compare_decimals;

/// A least or a greatest value.
#[derive(Debug, Clone)]
pub struct Bound {
    /// Its canonical text.
    pub value: String,
    /// On which side of it values must lie.
    pub side: Ordering,
    /// Whether it is itself outside.
    pub is_exclusive: bool,
}

impl Bound {
    fn admits(&self, value: &str) -> bool {
        let rank = |value| match value {
            "INF" => Some(1),
            "-INF" => Some(-1),
            "NaN" => None,
            _ => Some(0),
        };
        let order = match (rank(value), rank(&self.value)) {
            (Some(0), Some(0)) => compare_decimals(value, &self.value),
            (own, other) => own.zip(other).map(|(own, other)| own.cmp(&other)),
        };
        order.is_some_and(|order| order == self.side || order.is_eq() && !self.is_exclusive)
    }

    /// The outermost float that is sure to be inside.
    fn inner_float(&self) -> f64 {
        let nearest: f64 = self.value.parse().unwrap_or(f64::NAN);
        // Decimals of up to 15 digits round to different floats.
        let is_short =
            self.value.trim_matches(['-', '0', '.']).len() <= 15 && (nearest.is_normal() || self.value == "0");
        match self.side {
            _ if is_short && !self.is_exclusive => nearest,
            Ordering::Less => nearest.next_down(),
            _ => nearest.next_up(),
        }
    }
}

/// The cells of a type whose values lie within all of some bounds.
#[derive(Debug, Clone)]
pub struct ValueRange {
    /// The type.
    pub kind: FieldType,
    bounds: Vec<Bound>,
    floats: [f64; 2],
}

impl ValueRange {
    /// Without bounds it has all cells of the type.
    pub fn new(kind: FieldType, bounds: Vec<Bound>) -> Self {
        let mut floats = [f64::NEG_INFINITY, f64::INFINITY];
        for bound in &bounds {
            let (end, inner) = (&mut floats[usize::from(bound.side.is_lt())], bound.inner_float());
            if inner.is_nan() || inner.partial_cmp(end) == Some(bound.side) {
                *end = inner;
            }
        }
        Self { kind, bounds, floats }
    }

    /// Whether a [quick value](FieldType::quick_value) is sure to be within the bounds.
    #[inline(always)]
    pub fn surely_has(&self, value: f64) -> bool {
        (self.floats[0] <= value) & (value <= self.floats[1])
    }

    /// Whether the cell is of the type, and within the bounds.
    #[inline(always)]
    pub fn has(&self, cell: &str) -> bool {
        self.kind.quick_value(cell).is_some_and(|value| self.surely_has(value)) || self.has_exactly(cell)
    }

    #[inline(never)]
    fn has_exactly(&self, cell: &str) -> bool {
        match self.bounds.is_empty() {
            true => self.kind.fits(cell),
            false => self.kind.value(cell).is_some_and(|value| self.bounds.iter().all(|bound| bound.admits(&value))),
        }
    }
}
