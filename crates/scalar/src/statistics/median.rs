//! A running median.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// The median of a growing set of floats. Adding one takes logarithmic time, and the median constant time.
#[derive(Clone, Debug, Default)]
pub struct RunningMedian {
    /// The halves below and above the middle, which are of one size.
    lower: BinaryHeap<TotalFloat>,
    upper: BinaryHeap<Reverse<TotalFloat>>,
    /// There is one if the count is odd.
    middle: Option<TotalFloat>,
    has_nan: bool,
}

impl RunningMedian {
    /// Adds a number.
    pub fn add(&mut self, number: f64) {
        self.has_nan |= number.is_nan();
        let number = TotalFloat(number);
        match self.middle.take() {
            Some(middle) => {
                self.lower.push(middle.min(number));
                self.upper.push(Reverse(middle.max(number)));
            }
            None => self.middle = Some(exchange(&mut self.upper, Reverse(exchange(&mut self.lower, number))).0),
        }
    }

    /// The middle number, or the mean of the middle two; `None` before the first number. A NaN has no place in the
    /// order, so after one the median is NaN.
    pub fn median(&self) -> Option<f64> {
        let middle_two = || Some((self.lower.peek()?.0 + self.upper.peek()?.0.0) / 2.0);
        if self.has_nan { Some(f64::NAN) } else { self.middle.map(|middle| middle.0).or_else(middle_two) }
    }

    /// What the median would be with one more number.
    pub fn median_with(&self, number: f64) -> f64 {
        if self.has_nan || number.is_nan() {
            return f64::NAN;
        }
        let inner = match (self.lower.peek(), self.upper.peek()) {
            (Some(&below), Some(&Reverse(above))) => TotalFloat(number).clamp(below, above).0,
            _ => number,
        };
        self.middle.map_or(inner, |middle| (middle.0 + inner) / 2.0)
    }
}

/// Pushes the item and pops the greatest, with at most one pass through the heap.
fn exchange<T: Ord>(heap: &mut BinaryHeap<T>, item: T) -> T {
    match heap.peek_mut() {
        Some(mut greatest) if *greatest > item => std::mem::replace(&mut greatest, item),
        _ => item,
    }
}

#[derive(Clone, Copy, Debug)]
struct TotalFloat(f64);

impl Ord for TotalFloat {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for TotalFloat {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for TotalFloat {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for TotalFloat {}
