//! Numbers of a few bytes, a block of cells at a time.
//!
//! Each cell becomes a word or two, and the same steps run on vectors of those.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, i16x32, i64x8, mask64x8, u8x64, u16x32, u64x8};

use super::Scaled;
use crate::notation::DecimalMark;
use crate::window::{self, BLOCK};

const ONES: u64 = u64::MAX / 0xFF;
const LANES: usize = 8;
/// Below this, adding a whole number to the bits of this float adds it to the float.
const LARGE: f64 = (1u64 << 52) as f64;

/// Which cells of a block have been read, with a bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BlockRead {
    /// Those that have been read.
    pub done: u64,
    /// Of those, at least all that are [two-way](crate::notation::Clue::TwoWay).
    pub two_way: u64,
}

/// Reads cells of up to eight bytes that are digits with perhaps a minus and this mark.
pub fn short_floats(cells: &[&str; BLOCK], mark: DecimalMark, floats: &mut [f64; BLOCK]) -> BlockRead {
    floats_at(Level::new(), cells, mark, floats)
}

/// Reads the same cells as their [units](Scaled::units) at so many places, if they fit into those.
pub fn short_units(cells: &[&str; BLOCK], mark: DecimalMark, places: u8, units: &mut [i64; BLOCK]) -> BlockRead {
    units_at(Level::new(), cells, mark, places, units)
}

/// Reads cells of up to eight bytes that are digits with perhaps a minus.
pub fn short_ints(cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> BlockRead {
    ints_at(Level::new(), cells, ints)
}

/// The same for cells of nine to sixteen bytes, with at least nine digits.
pub fn long_ints(cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> BlockRead {
    long_ints_at(Level::new(), cells, ints)
}

/// The numbers of a vector, which of them are right, and a bit for each that may be two-way.
type LaneResults<S, T> = ([T; LANES], mask64x8<S>, u64);

/// For each cell a word, and how many of its bytes count.
struct CellWords<'w>(&'w [u64], &'w [i64]);

/// Lends `work` the words that `split` makes of the cells, and a further one of each.
#[inline(always)]
fn with_words<R>(
    cells: &[&str; BLOCK],
    split: impl Fn(&[u8]) -> (u64, i64, u64),
    work: impl FnOnce(CellWords, &[u64]) -> R,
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
    work(CellWords(words, lengths), tails)
}

#[inline(always)]
fn one_word(cell: &[u8]) -> (u64, i64, u64) {
    (window::first_word(cell), cell.len() as i64, 0)
}

impl CellWords<'_> {
    /// `convert` is given the place of a vector's first cell.
    #[inline(always)]
    fn read<S: Simd, T>(
        &self,
        simd: S,
        numbers: &mut [T; BLOCK],
        convert: impl Fn(usize, Short<S>) -> LaneResults<S, T>,
    ) -> BlockRead {
        let mut read = BlockRead::default();
        for (at, numbers) in (0..).step_by(LANES).zip(numbers.as_chunks_mut().0) {
            let (are_numbers, two_way);
            let (words, lengths) = (&self.0[..BLOCK][at..][..LANES], &self.1[..BLOCK][at..][..LANES]);
            (*numbers, are_numbers, two_way) =
                convert(at, Short::new(u64x8::from_slice(simd, words), i64x8::from_slice(simd, lengths)));
            read.done |= are_numbers.to_bitmask() << at;
            read.two_way |= two_way << at;
        }
        read
    }
}

fn floats_at(level: Level, cells: &[&str; BLOCK], mark: DecimalMark, floats: &mut [f64; BLOCK]) -> BlockRead {
    with_words(
        cells,
        one_word,
        |words, _| dispatch!(level, simd => words.read(simd, floats, #[inline(always)] |_, short| short.floats(mark))),
    )
}

fn units_at(level: Level, cells: &[&str; BLOCK], mark: DecimalMark, places: u8, units: &mut [i64; BLOCK]) -> BlockRead {
    let power = super::scaled::power(places);
    with_words(
        cells,
        one_word,
        |words, _| dispatch!(level, simd => words.read(simd, units, #[inline(always)] |_, short| short.units(mark, power))),
    )
}

fn ints_at(level: Level, cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> BlockRead {
    with_words(
        cells,
        one_word,
        |words, _| dispatch!(level, simd => words.read(simd, ints, #[inline(always)] |_, short| short.ints(value(short.bytes)))),
    )
}

fn long_ints_at(level: Level, cells: &[&str; BLOCK], ints: &mut [i64; BLOCK]) -> BlockRead {
    let two_words = |cell: &[u8]| match cell.first_chunk().zip(cell.last_chunk()) {
        Some((&head, &tail)) => (u64::from_le_bytes(head), cell.len() as i64 - 8, u64::from_le_bytes(tail)),
        None => (0, 0, 0),
    };
    with_words(cells, two_words, |words, tails| {
        dispatch!(level, simd => words.read(simd, ints, #[inline(always)] |at, short| {
            let tail = u64x8::from_slice(simd, &tails[at..][..LANES]) ^ (ONES * 0x30);
            let (ints, fits, _) = short.ints((value(short.bytes) & u64::from(u32::MAX)) * 100_000_000 + value(tail));
            (ints, fits & marks(tail).simd_eq(0), 0)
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
    fn ints(self, magnitude: u64x8<S>) -> LaneResults<S, i64> {
        (self.signed(magnitude), self.length.simd_gt(0) & self.marks.simd_eq(0), 0)
    }

    #[inline(always)]
    fn signed(self, magnitude: u64x8<S>) -> [i64; LANES] {
        let magnitude: i64x8<S> = magnitude.bitcast();
        self.minus.select(-magnitude, magnitude).into()
    }

    #[inline(always)]
    fn floats(self, mark: DecimalMark) -> LaneResults<S, f64> {
        // Most columns have a mark in all their cells or in none, so this branch is predicted.
        let (magnitude, fits, two_way) = if self.marks.simd_eq(0).all_true() {
            (exactly(value(self.bytes)), self.length.simd_gt(0), 0)
        } else {
            let (digits, power, fits) = self.fraction(mark);
            // Both operands are exact, so the quotient is the nearest float.
            (digits / power, fits, self.two_way())
        };
        (self.minus.select(-magnitude, magnitude).into(), fits, two_way)
    }

    #[inline(always)]
    fn units(self, mark: DecimalMark, wanted: f64) -> LaneResults<S, i64> {
        let (units, fits, two_way) = if self.marks.simd_eq(0).all_true() {
            (exactly(value(self.bytes)) * wanted, self.length.simd_gt(0), 0)
        } else {
            let (digits, power, fits) = self.fraction(mark);
            (digits * (f64x8::splat(power.simd, wanted) / power), fits & power.simd_le(wanted), self.two_way())
        };
        let magnitude = (units + LARGE).bitcast::<u64x8<S>>() ^ LARGE.to_bits();
        (self.signed(magnitude), fits & units.simd_lt(Scaled::LIMIT as f64), two_way)
    }

    /// The value of the digits without the mark, the power of ten of their last place, and which cells are numbers.
    #[inline(always)]
    fn fraction(self, mark: DecimalMark) -> (f64x8<S>, f64x8<S>, mask64x8<S>) {
        const LAST: u64 = 1 << 56;
        let Self { bytes, marks, length, .. } = self;
        let (is_whole, before, place) = (marks.simd_eq(0), marks - 1, (marks << 8) - marks);
        let misplaced = marks & (before | LAST) | (bytes ^ (ONES * u64::from(mark.byte() ^ b'0'))) & place;
        let digits = is_whole.select(bytes, (bytes & before) << 8 | bytes & !(before | place));
        let power = is_whole.select(marks | LAST, marks);
        (exactly(value(digits)), exactly(value(power)), misplaced.simd_eq(0) & length.simd_gt(0))
    }

    /// The cells with three digits after the mark, and from 1 to 999 before it.
    #[inline(always)]
    fn two_way(self) -> u64 {
        let has_three_places = (self.marks | self.bytes << 56).simd_eq(1 << 32);
        (has_three_places & !(self.bytes << 32).simd_eq(0)).to_bitmask()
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

/// Small whole numbers as floats.
#[inline(always)]
fn exactly<S: Simd>(whole: u64x8<S>) -> f64x8<S> {
    (whole | LARGE.to_bits()).bitcast::<f64x8<S>>() - LARGE
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::notation::Clue;
    use crate::number::mark_clue;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_standard_library(cells in [r"-?[0-9]{0,6}\.?[0-9]{0,4}|[-+.0-9/:é\x00]{0,9}"; 16], places in 0..=Scaled::MAX_PLACES) {
            let cells: [&str; BLOCK] = std::array::from_fn(|at| cells[at % 16].as_str());
            for level in [Level::new(), Level::baseline()] {
                let (mut floats, mut ints, mut units) = ([0.0; BLOCK], [0; BLOCK], [0; BLOCK]);
                let read = floats_at(level, &cells, DecimalMark::Point, &mut floats);
                let are_ints = ints_at(level, &cells, &mut ints).done;
                let are_units = units_at(level, &cells, DecimalMark::Point, places, &mut units).done;
                for (at, cell) in cells.iter().enumerate() {
                    let short = if cell.len() <= 8 && !cell.starts_with('+') && !cell.ends_with('.') { cell } else { "" };
                    let float = (read.done >> at & 1 == 1).then_some(floats[at]);
                    prop_assert_eq!(float.map(f64::to_bits), short.parse().ok().map(f64::to_bits), "{}", cell);
                    prop_assert_eq!((are_ints >> at & 1 == 1).then_some(ints[at]), short.parse().ok(), "{}", cell);
                    let has_room = cell.split_once('.').is_none_or(|(_, fraction)| fraction.len() <= places.into());
                    let scaled = float.filter(|_| has_room).and_then(|float| Scaled::of_float(float, places));
                    prop_assert_eq!((are_units >> at & 1 == 1).then_some(units[at]), scaled.map(|it| it.units), "{}", cell);
                    prop_assert!(float.is_none() || mark_clue(cell) != Clue::TwoWay || read.two_way >> at & 1 == 1, "{}", cell);
                }
                let with_commas = cells.map(|cell| cell.replace('.', ","));
                let mut same = [0.0; BLOCK];
                prop_assert_eq!(floats_at(level, &with_commas.each_ref().map(String::as_str), DecimalMark::Comma, &mut same), read);
                prop_assert!((0..BLOCK).all(|at| read.done >> at & 1 == 0 || same[at] == floats[at]));
            }
        }

        #[test]
        fn long_ones_agree_too(cells in [r"-?[0-9]{6,18}|[0-9]{0,9}[-+./:é ][0-9]{0,9}"; 16]) {
            let cells: [&str; BLOCK] = std::array::from_fn(|at| cells[at % 16].as_str());
            for level in [Level::new(), Level::baseline()] {
                let mut ints = [0; BLOCK];
                let are_ints = long_ints_at(level, &cells, &mut ints).done;
                for (at, cell) in cells.iter().enumerate() {
                    let fits = cell.len() <= 16 && cell.trim_start_matches('-').len() > 8 && !cell.starts_with('+');
                    let int = (are_ints >> at & 1 == 1).then_some(ints[at]);
                    prop_assert_eq!(int, cell.parse().ok().filter(|_| fits), "{}", cell);
                }
            }
        }
    }
}
