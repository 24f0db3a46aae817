//! Quick bounds on a standard deviation, which mostly settle it to the places that are wanted.

/// Sums of a growing set of floats, taken from the first so that a large mean costs no accuracy.
#[derive(Clone, Debug, Default)]
pub struct Estimate {
    count: usize,
    origin: f64,
    sum: Compensated,
    squares: Compensated,
}

impl Estimate {
    /// Adds a number.
    pub fn add(&mut self, number: f64) {
        if self.count == 0 {
            self.origin = number;
        }
        self.count += 1;
        self.sum.add(number - self.origin);
        self.squares.add((number - self.origin).powi(2));
    }

    /// Two floats between which the deviation lies, as the whole `population` or as a sample, if any are known.
    pub fn bounds(&self, population: bool) -> Option<[f64; 2]> {
        /// Each of a dozen roundings costs at most 1.2e-16 of the sum of squares.
        const RELATIVE_ERROR: f64 = 1e-14;

        let degrees_of_freedom = self.count.checked_sub(usize::from(!population)).filter(|&degrees| degrees > 0)?;
        let (sum, squares) = (self.sum.total(), self.squares.total());
        let spread = squares - sum * (sum / self.count as f64);
        // Squares that underflow are lost whole.
        let error = squares * RELATIVE_ERROR + f64::MIN_POSITIVE * self.count as f64;
        let bounds = [spread - error, spread + error];
        bounds[1].is_finite().then(|| bounds.map(|spread| (spread.max(0.0) / degrees_of_freedom as f64).sqrt()))
    }
}

/// A sum that keeps what its additions round away.
#[derive(Clone, Copy, Debug, Default)]
struct Compensated {
    sum: f64,
    lost: f64,
}

impl Compensated {
    fn add(&mut self, number: f64) {
        let sum = self.sum + number;
        let taken = sum - self.sum;
        let lost = self.lost + ((self.sum - (sum - taken)) + (number - taken));
        self.sum = sum + lost;
        self.lost = lost - (self.sum - sum);
    }

    fn total(self) -> f64 {
        self.sum + self.lost
    }
}
