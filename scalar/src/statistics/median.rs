//! A running median.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// The median of a growing set of floats. Adding one takes logarithmic time, and the median constant time.
#[derive(Clone, Debug, Default)]
pub struct RunningMedian {
    /// The smaller half, and the middle number if the count is odd.
    lower: BinaryHeap<Ordered>,
    upper: BinaryHeap<Reverse<Ordered>>,
    has_nan: bool,
}

impl RunningMedian {
    /// Adds a number.
    pub fn add(&mut self, number: f64) {
        self.has_nan |= number.is_nan();
        // The number enters by the half that must not grow, and that half hands over its innermost one.
        if self.lower.len() == self.upper.len() {
            self.lower.push(exchange(&mut self.upper, Reverse(Ordered(number))).0);
        } else {
            self.upper.push(Reverse(exchange(&mut self.lower, Ordered(number))));
        }
    }

    /// The middle number, or the mean of the middle two; `None` before the first number. A NaN has no place in the
    /// order, so after one the median is NaN.
    pub fn median(&self) -> Option<f64> {
        let below = self.lower.peek()?.0;
        Some(match self.upper.peek() {
            _ if self.has_nan => f64::NAN,
            Some(Reverse(above)) if self.upper.len() == self.lower.len() => (below + above.0) / 2.0,
            _ => below,
        })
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
struct Ordered(f64);

impl Ord for Ordered {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Ordered {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ordered {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ordered {}
