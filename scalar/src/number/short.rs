//! Numbers of a few bytes, a block of cells at a time.
//!
//! Each cell becomes a word or two, and the same steps run on vectors of those. Each function here gives one bit for
//! each cell that it has read.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, i16x32, i64x8, mask64x8, u8x64, u16x32, u64x8};

use crate::window::{self, BLOCK};

const ONES: u64 = u64::MAX / 0xFF;
const LANES: usize = 8;

/// Reads cells of up to eight bytes that are digits with perhaps a minus and a point.
pub fn short_floats(cells: &[&str; BLOCK], floats: &mut [f64; BLOCK]) -> u64 {
    floats_at(Level::new(), cells, floats)
}

/// Reads cells of up to eight bytes that are digits with perhaps a minus.
pub fn short_ints(cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> u64 {
    ints_at(Level::new(), cells, ints)
}

/// The same for cells of nine to sixteen bytes, with at least nine digits.
pub fn long_ints(cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> u64 {
    long_ints_at(Level::new(), cells, ints)
}

/// For each cell a word, and how many of its bytes count.
struct Words<'w>(&'w [u64], &'w [i64]);

/// Lends `work` the words that `split` makes of the cells, and a further one of each.
#[inline(always)]
fn with_words<R>(
    cells: &[&str; BLOCK],
    split: impl Fn(&[u8]) -> (u64, i64, u64),
    work: impl FnOnce(Words, &[u64]) -> R,
) -> R {
    // Clearing them first would take a tenth of the time.
    let (mut words, mut lengths, mut tails) =
        ([MaybeUninit::uninit(); BLOCK], [MaybeUninit::uninit(); BLOCK], [MaybeUninit::uninit(); BLOCK]);
    for (at, cell) in cells.iter().enumerate() {
        let (word, length, tail) = split(cell.as_bytes());
        _ = (words[at].write(word), lengths[at].write(length), tails[at].write(tail));
    }
    // SAFETY: the loop has written them all.
    let (words, lengths, tails) =
        unsafe { (words.assume_init_ref(), lengths.assume_init_ref(), tails.assume_init_ref()) };
    work(Words(words, lengths), tails)
}

#[inline(always)]
fn one_word(cell: &[u8]) -> (u64, i64, u64) {
    (window::first_word(cell), cell.len() as i64, 0)
}

impl Words<'_> {
    /// `convert` is given the place of a vector's first cell.
    #[inline(always)]
    fn read<S: Simd, T>(
        &self,
        simd: S,
        numbers: &mut [T; BLOCK],
        convert: impl Fn(usize, Short<S>) -> ([T; LANES], mask64x8<S>),
    ) -> u64 {
        let mut done = 0;
        for (at, numbers) in (0..).step_by(LANES).zip(numbers.as_chunks_mut().0) {
            let are_numbers;
            let (words, lengths) = (&self.0[..BLOCK][at..][..LANES], &self.1[..BLOCK][at..][..LANES]);
            (*numbers, are_numbers) =
                convert(at, Short::new(u64x8::from_slice(simd, words), i64x8::from_slice(simd, lengths)));
            done |= are_numbers.to_bitmask() << at;
        }
        done
    }
}

fn floats_at(level: Level, cells: &[&str; BLOCK], floats: &mut [f64; BLOCK]) -> u64 {
    with_words(
        cells,
        one_word,
        |words, _| dispatch!(level, simd => words.read(simd, floats, #[inline(always)] |_, short| short.floats())),
    )
}

fn ints_at(level: Level, cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> u64 {
    with_words(
        cells,
        one_word,
        |words, _| dispatch!(level, simd => words.read(simd, ints, #[inline(always)] |_, short| short.ints(value(short.bytes)))),
    )
}

fn long_ints_at(level: Level, cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> u64 {
    let two_words = |cell: &[u8]| match cell.first_chunk().zip(cell.last_chunk()) {
        Some((&head, &tail)) => (u64::from_le_bytes(head), cell.len() as i64 - 8, u64::from_le_bytes(tail)),
        None => (0, 0, 0),
    };
    with_words(cells, two_words, |words, tails| {
        dispatch!(level, simd => words.read(simd, ints, #[inline(always)] |at, short| {
            let tail = u64x8::from_slice(simd, &tails[at..][..LANES]) ^ (ONES * 0x30);
            let (ints, fits) = short.ints((value(short.bytes) & u64::from(u32::MAX)) * 100_000_000 + value(tail));
            (ints, fits & marks(tail).simd_eq(0))
        }))
    })
}

/// Cells of one word each.
#[derive(Clone, Copy)]
struct Short<S: Simd> {
    minus: mask64x8<S>,
    /// The digits' values, with the last digit in the last byte and zeros before the first.
    bytes: u64x8<S>,
    marks: u64x8<S>,
    /// How many bytes follow the sign, or less than one if the cell does not fit.
    length: i64x8<S>,
}

impl<S: Simd> Short<S> {
    #[inline(always)]
    fn new(words: u64x8<S>, lengths: i64x8<S>) -> Self {
        let minus = (words & 0xFF).simd_eq(u64::from(b'-'));
        let (digits, unused) = (words ^ (ONES * 0x30), (-lengths << 3).bitcast::<u64x8<S>>() & 63);
        let bytes = minus.select(digits & !0xFF, digits) << unused;
        let length = lengths.simd_gt(8).select(i64x8::splat(lengths.simd, 0), minus.select(lengths - 1, lengths));
        Self { minus, bytes, marks: marks(bytes), length }
    }

    #[inline(always)]
    fn ints(self, magnitude: u64x8<S>) -> ([i64; LANES], mask64x8<S>) {
        let magnitude: i64x8<S> = magnitude.bitcast();
        (self.minus.select(-magnitude, magnitude).into(), self.length.simd_gt(0) & self.marks.simd_eq(0))
    }

    #[inline(always)]
    fn floats(self) -> ([f64; LANES], mask64x8<S>) {
        let Self { minus, bytes, marks, length } = self;
        let is_whole = marks.simd_eq(0);
        // Most columns have a point in all their cells or in none, so this branch is predicted.
        let (magnitude, fits) = if is_whole.all_true() {
            (exactly(value(bytes)), length.simd_gt(0))
        } else {
            let (before, point) = (marks - 1, (marks << 8) - marks);
            let is_one_point = ((marks & before) | ((bytes ^ (ONES * u64::from(b'.' ^ b'0'))) & point)).simd_eq(0);
            let digits = is_whole.select(bytes, (bytes & before) << 8 | bytes & !(before | point));
            let scale = is_whole.select(marks | 1 << 56, marks);
            // Both operands are exact, so the quotient is the nearest float.
            let quotient = exactly(value(digits)) / exactly(value(scale));
            (quotient, is_one_point & is_whole.select(length, length - 1).simd_gt(0))
        };
        (minus.select(-magnitude, magnitude).into(), fits)
    }
}

/// A one in each byte that is no digit's value.
#[inline(always)]
fn marks<S: Simd>(bytes: u64x8<S>) -> u64x8<S> {
    bytes.bitcast::<u8x64<S>>().saturating_add(0x80 - 10).bitcast::<u64x8<S>>() >> 7 & ONES
}

/// Joins digits into pairs, pairs into fours, and the two fours.
#[inline(always)]
fn value<S: Simd>(digits: u64x8<S>) -> u64x8<S> {
    let dot = |words: u64x8<S>, weights: u64| -> u64x8<S> {
        let weights: i16x32<S> = u64x8::splat(words.simd, weights).bitcast();
        words.bitcast::<i16x32<S>>().pairwise_dot_product(weights).bitcast()
    };
    let pairs = (digits.bitcast::<u16x32<S>>() * (10 << 8 | 1)) >> 8;
    let fours = dot(pairs.bitcast(), (1 << 16 | 100) * (1 << 32 | 1));
    dot(fours | fours >> 16, 1 << 16 | 10_000)
}

/// Small whole numbers as floats. Below 2^52, adding them to its bits adds them to it.
#[inline(always)]
fn exactly<S: Simd>(whole: u64x8<S>) -> f64x8<S> {
    const LARGE: f64 = (1u64 << 52) as f64;
    (whole | LARGE.to_bits()).bitcast::<f64x8<S>>() - LARGE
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
                let are_floats = floats_at(level, &cells, &mut floats);
                let are_ints = ints_at(level, &cells, &mut ints);
                for (at, cell) in cells.iter().enumerate() {
                    let short = if cell.len() <= 8 && !cell.starts_with('+') { cell } else { "" };
                    let float = (are_floats >> at & 1 == 1).then_some(floats[at].to_bits());
                    prop_assert_eq!(float, short.parse().ok().map(f64::to_bits), "{}", cell);
                    prop_assert_eq!((are_ints >> at & 1 == 1).then_some(ints[at]), short.parse().ok(), "{}", cell);
                }
            }
        }

        #[test]
        fn long_ones_agree_too(cells in [r"-?[0-9]{6,18}|[0-9]{0,9}[-+./:é ][0-9]{0,9}"; 16]) {
            let cells: [&str; BLOCK] = std::array::from_fn(|at| cells[at % 16].as_str());
            for level in [Level::new(), Level::baseline()] {
                let mut ints = [0; BLOCK];
                let are_ints = long_ints_at(level, &cells, &mut ints);
                for (at, cell) in cells.iter().enumerate() {
                    let fits = cell.len() <= 16 && cell.trim_start_matches('-').len() > 8 && !cell.starts_with('+');
                    let int = (are_ints >> at & 1 == 1).then_some(ints[at]);
                    prop_assert_eq!(int, cell.parse().ok().filter(|_| fits), "{}", cell);
                }
            }
        }
    }
}
