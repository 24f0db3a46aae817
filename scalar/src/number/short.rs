//! Numbers of up to eight bytes, a block of cells at a time.
//!
//! Each cell becomes one word, and the same steps run on all the words, so the compiler makes vectors of them.

use fearless_simd::Level;

use crate::window::{self, BLOCK};

const ONES: u64 = u64::MAX / 0xFF;

/// Reads the cells that are digits with perhaps a minus and a point, and gives one bit for each of those.
pub fn short_floats(cells: &[&str; BLOCK], floats: &mut [f64; BLOCK]) -> u64 {
    read(Level::new(), cells, floats, Short::float)
}

/// Reads the cells that are digits with perhaps a minus, and gives one bit for each of those.
pub fn short_ints(cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> u64 {
    read(Level::new(), cells, ints, Short::int)
}

fn read<T>(level: Level, cells: &[&str; BLOCK], numbers: &mut [T; BLOCK], convert: impl Fn(Short) -> (T, bool)) -> u64 {
    let (mut words, mut lengths) = ([0; BLOCK], [0; BLOCK]);
    for (at, cell) in cells.iter().enumerate() {
        (words[at], lengths[at]) = (window::first_word(cell.as_bytes()), cell.len() as u64);
    }
    fearless_simd::dispatch!(level, _ => {
        let mut done = 0;
        for (at, number) in numbers.iter_mut().enumerate() {
            let is_number;
            (*number, is_number) = convert(Short::new(words[at], lengths[at]));
            done |= u64::from(is_number) << at;
        }
        done
    })
}

/// A cell in one word.
#[derive(Clone, Copy)]
struct Short {
    /// One if it starts with a minus.
    minus: u64,
    /// The digits' values, with the last digit in the last byte and zeros before the first.
    bytes: u64,
    /// A one in each byte that is no digit.
    marks: u64,
    /// Whether it fits, and has more than a minus and a mark.
    is_whole_cell: bool,
}

impl Short {
    #[inline(always)]
    fn new(word: u64, length: u64) -> Self {
        let minus = u64::from(word & 0xFF == u64::from(b'-'));
        let bytes = ((word ^ (ONES * 0x30)) & !(minus * 0xFF)) << (length.wrapping_mul(8).wrapping_neg() % 64);
        let marks = ((bytes & (ONES * 0x7F)).wrapping_add(ONES * 0x76) | bytes) >> 7 & ONES;
        Self { minus, bytes, marks, is_whole_cell: (length <= 8) & (length > minus + u64::from(marks != 0)) }
    }

    #[inline(always)]
    fn int(self) -> (i64, bool) {
        let magnitude = i64::from(value(self.bytes));
        (if self.minus == 1 { -magnitude } else { magnitude }, self.is_whole_cell & (self.marks == 0))
    }

    #[inline(always)]
    fn float(self) -> (f64, bool) {
        let Self { minus, bytes, marks, is_whole_cell } = self;
        let (before, point) = (marks.wrapping_sub(1), (marks << 8).wrapping_sub(marks));
        let is_one_point = (marks & before) | ((bytes ^ (ONES * u64::from(b'.' ^ b'0'))) & point) == 0;
        let (digits, scale) =
            if marks == 0 { (bytes, 1 << 56) } else { ((bytes & before) << 8 | bytes & !(before | point), marks) };
        // Both operands are exact, so the quotient is the nearest float.
        let magnitude = f64::from(value(digits)) / f64::from(value(scale));
        (f64::from_bits(magnitude.to_bits() | minus << 63), is_whole_cell & is_one_point)
    }
}

#[inline(always)]
fn value(digits: u64) -> i32 {
    let four = |digits: u32| {
        let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF;
        pairs.wrapping_mul(100 << 16 | 1) >> 16
    };
    (four(digits as u32) * 10_000 + four((digits >> 32) as u32)).cast_signed()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_standard_library(cells in [r"-?[0-9]{0,6}\.?[0-9]{0,4}|[-+.0-9/:é\x00]{0,9}"; 16]) {
            let cells: [&str; BLOCK] = std::array::from_fn(|at| cells[at % 16].as_str());
            for level in [Level::new(), Level::baseline()] {
                let (mut floats, mut ints) = ([0.0; BLOCK], [0; BLOCK]);
                let are_floats = read(level, &cells, &mut floats, Short::float);
                let are_ints = read(level, &cells, &mut ints, Short::int);
                for (at, cell) in cells.iter().enumerate() {
                    let short = if cell.len() <= 8 && !cell.starts_with('+') { cell } else { "" };
                    let float = (are_floats >> at & 1 == 1).then_some(floats[at].to_bits());
                    prop_assert_eq!(float, short.parse().ok().map(f64::to_bits), "{}", cell);
                    prop_assert_eq!((are_ints >> at & 1 == 1).then_some(ints[at]), short.parse().ok(), "{}", cell);
                }
            }
        }
    }
}
