//! The separators of a text as one bit for each byte, from which those of a few cells are picked.
//!
//! It serves CPUs with AVX2 alone. AVX-512 lists all separators about as fast, and others cannot select a bit at once.

use std::ops::Range;

use fearless_simd::Level;

use super::masks::{BLOCK, Masks, positions, rank};
use super::offsets::Offsets;

/// How many blocks after that of a record's start are searched at once.
const NEAR: usize = 8;

#[derive(Debug)]
pub struct Bitmap {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    level: Level,
    /// One for each block, and two more.
    words: Vec<u64>,
    /// For each block and for the end, how many separators come before it. `NEAR` entries that no number reaches follow.
    counts: Vec<u32>,
    /// `u32::MAX`, then the offset of each record's end.
    line_ends: Offsets,
}

impl Bitmap {
    /// None if the CPU would not gain.
    pub(super) fn new(level: Level) -> Option<Self> {
        // AMD's, which alone have SSE4a, select slowly up to the first that has VAES.
        #[cfg(target_arch = "x86_64")]
        let gains =
            matches!(level, Level::Avx2(_)) && (is_x86_feature_detected!("vaes") || !is_x86_feature_detected!("sse4a"));
        #[cfg(not(target_arch = "x86_64"))]
        let gains = false;
        gains.then(|| Self { level, words: Vec::new(), counts: vec![0], line_ends: Offsets::starting_with(u32::MAX) })
    }

    pub(super) fn restart(&mut self) {
        self.words.clear();
        self.counts.truncate(1);
        self.line_ends.restart();
    }

    /// How many separators have been appended.
    #[inline(always)]
    pub(super) fn count(&self) -> u32 {
        self.counts.last().copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn line_ends(&self) -> &[u32] {
        self.line_ends.as_slice()
    }

    /// Appends the separators and record ends of the stretch at `start`.
    #[inline(always)]
    pub(super) fn append(&mut self, start: usize, masks: &Masks, record_ends: &mut Offsets) {
        let (blocks, before, count) = (masks.blocks().end, masks.separators_before(self.count()), masks.record_count());
        self.words.extend_from_slice(masks.separators.of_blocks(blocks));
        self.counts.extend_from_slice(&before[1..=blocks]);
        let mut entries = record_ends.extend(count).iter_mut().zip(self.line_ends.extend(count));
        for block in positions(masks.blocks_with(&masks.record_ends, u64::MAX)) {
            for (at, (place, offset)) in positions(masks.record_ends[block]).zip(&mut entries) {
                *place = before[block] + rank(masks.separators[block], 1 << at) + 1;
                *offset = (start + block * BLOCK + at) as u32;
            }
        }
    }

    /// `last_end` is the length of a text whose last record has no line end.
    pub(super) fn finish(&mut self, last_end: Option<u32>) {
        self.words.extend([0; 2]);
        self.counts.extend([u32::MAX; NEAR + 1]);
        if let Some(end) = last_end {
            self.words[end as usize / BLOCK] |= 1 << (end as usize % BLOCK);
            self.counts[end as usize / BLOCK + 1] = u32::MAX;
            self.line_ends.push(end);
        }
    }

    /// The separator at this place of their list.
    pub(super) fn separator(&self, place: u32) -> u32 {
        let Some(number) = place.checked_sub(1) else { return u32::MAX };
        self.picker().select_in(self.counts.partition_point(|&count| count <= number) - 1, number)
    }

    /// As [`Index::around`](super::Index::around).
    pub(super) fn around(&self, record_ends: &[u32], record: usize, cells: Range<usize>) -> [u32; 2] {
        let (line_ends, first) = (&self.line_ends()[record..], record_ends[record]);
        let (is_to_end, picker) = (first + cells.end as u32 == record_ends[record + 1], self.picker());
        assert!(cells.end <= (record_ends[record + 1] - first) as usize, "the record has these cells");
        if is_to_end && cells.start == 0 {
            return [line_ends[0], line_ends[1]];
        }
        self.with_features(
            #[inline(always)]
            || {
                let after = picker.before(line_ends[0], first, cells.start);
                [
                    after,
                    if cells.len() == 1 {
                        picker.next(after, first + cells.start as u32)
                    } else {
                        picker.before(line_ends[0], first, cells.end)
                    },
                ]
            },
        )
    }

    /// Writes the separators around one cell of each record from `first` on. They must all have it.
    pub fn pick(&self, record_ends: &[u32], first: usize, cell: u32, around: &mut [[u32; 2]]) {
        let (line_ends, record_ends, picker) = (&self.line_ends()[first..], &record_ends[first..], self.picker());
        // Each step waits for the one before. In loops of their own, those of many records overlap.
        self.with_features(
            #[inline(always)]
            move || {
                if cell == 0 {
                    around.iter_mut().zip(line_ends).for_each(|([after, _], &line_end)| *after = line_end);
                } else {
                    for ((pair, &line_end), &first) in around.iter_mut().zip(line_ends).zip(record_ends) {
                        let number = first + cell - 1;
                        *pair = [picker.block_of(line_end, number) as u32, number];
                    }
                    for [place, number] in around.iter_mut() {
                        *place = picker.select_in(*place as usize, *number);
                    }
                }
                for ([after, before], &first) in around.iter_mut().zip(record_ends) {
                    *before = picker.next(*after, first + cell);
                }
            },
        );
    }

    #[inline(always)]
    fn picker(&self) -> Picker<'_> {
        Picker { words: &self.words, counts: &self.counts }
    }

    /// Runs work with the CPU's instructions for bits, if it is inlined.
    #[inline(always)]
    fn with_features<R>(&self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if let Level::Avx2(avx2) = self.level {
            return fearless_simd::Simd::vectorize(avx2, work);
        }
        work()
    }
}

/// What picking needs of a bitmap, copied so that it can stay in registers. A separator's number is how many come
/// before it.
#[derive(Clone, Copy)]
struct Picker<'b> {
    words: &'b [u64],
    counts: &'b [u32],
}

impl Picker<'_> {
    /// The separator before a cell of the record that follows `line_end`, and whose own are numbered from `first`.
    #[inline(always)]
    fn before(self, line_end: u32, first: u32, cell: usize) -> u32 {
        if cell == 0 { line_end } else { self.select(line_end, first + cell as u32 - 1) }
    }

    /// The separator that follows the offset `after`, and has this number.
    #[inline(always)]
    fn next(self, after: u32, number: u32) -> u32 {
        let start = after.wrapping_add(1) as usize;
        let bytes = &bytemuck::cast_slice::<_, u8>(self.words)[start / 8..start / 8 + 8];
        match u64::from_le_bytes(bytes.try_into().expect("they are eight")) >> (start % 8) {
            0 => self.select(after, number),
            ahead => start as u32 + ahead.trailing_zeros(),
        }
    }

    /// The separator of this number, which is somewhere after the offset `after`.
    #[inline(always)]
    fn select(self, after: u32, number: u32) -> u32 {
        self.select_in(self.block_of(after, number), number)
    }

    #[inline(always)]
    fn block_of(self, after: u32, number: u32) -> usize {
        let block = after.wrapping_add(1) as usize / BLOCK;
        let near = &self.counts[block + 1..block + 1 + NEAR];
        let passed = near.iter().map(|&count| u32::from(count <= number)).sum::<u32>() as usize;
        if passed < NEAR { block + passed } else { far(self.counts, block + NEAR, number) }
    }

    #[inline(always)]
    fn select_in(self, block: usize, number: u32) -> u32 {
        let (word, rank) = (self.words[block], (number - self.counts[block]) % 64);
        // SAFETY: there is a bitmap only at the level of AVX2, which includes BMI2.
        #[cfg(target_arch = "x86_64")]
        let from_it = unsafe { std::arch::x86_64::_pdep_u64(1 << rank, word) };
        #[cfg(not(target_arch = "x86_64"))]
        let from_it = (0..rank).fold(word, |word, _| word & word.wrapping_sub(1));
        (block * BLOCK) as u32 + from_it.trailing_zeros()
    }
}

/// The block of a separator that is in `block` or later. The time grows with the logarithm of the distance.
#[cold]
#[inline(never)]
fn far(counts: &[u32], block: usize, number: u32) -> usize {
    let (rest, mut reach) = (&counts[block + 1..], 2 * NEAR);
    while rest.get(reach).is_some_and(|&count| count <= number) {
        reach *= 4;
    }
    block + rest[..reach.min(rest.len())].partition_point(|&count| count <= number)
}
