//! Sets of rows within a batch.

use std::ops::{BitAnd, BitOr, Not, Range};

/// The most rows in a batch. A column of text is then 16 KiB, so a few stay in the first-level cache.
pub const BATCH_ROWS: usize = 1024;
pub(crate) const WORDS: usize = BATCH_ROWS / 64;

/// One bit for each row of a batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Mask(pub(crate) [u64; WORDS]);

impl Mask {
    /// No row.
    pub const NONE: Self = Self([0; WORDS]);
    /// Every row.
    pub const ALL: Self = Self([!0; WORDS]);

    /// The rows before `end`.
    #[inline]
    pub fn below(end: usize) -> Self {
        Self(std::array::from_fn(|word| match end.saturating_sub(word * 64) {
            bits @ ..64 => (1 << bits) - 1,
            _ => !0,
        }))
    }

    /// The rows of a range.
    pub fn of(rows: Range<usize>) -> Self {
        Self::below(rows.end) & !Self::below(rows.start)
    }

    /// Whether the row is in the set.
    #[inline(always)]
    pub fn has(&self, row: usize) -> bool {
        self.0[row / 64 % WORDS] >> (row % 64) & 1 != 0
    }

    /// Puts the row into the set, or takes it out.
    #[inline(always)]
    pub fn set(&mut self, row: usize, member: bool) {
        let word = &mut self.0[row / 64 % WORDS];
        *word = *word & !(1 << (row % 64)) | u64::from(member) << (row % 64);
    }

    /// Whether there is no row.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// About how many stretches of neighbouring rows there are: one that crosses words counts in each.
    pub(crate) fn runs(&self) -> usize {
        Self(self.0.map(|word| word & !(word << 1))).count()
    }

    /// The lowest row.
    #[inline]
    pub fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(word * 64 + self.0[word].trailing_zeros() as usize)
    }

    /// The highest row.
    pub fn last(&self) -> Option<usize> {
        let word = self.0.iter().rposition(|&word| word != 0)?;
        Some(word * 64 + self.0[word].ilog2() as usize)
    }

    /// The rows, in order. [`each`](Self::each) is faster.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(word, &bits)| {
            let rest = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
            rest.take_while(|&bits| bits != 0).map(move |bits| word * 64 + bits.trailing_zeros() as usize)
        })
    }

    /// Calls `visit` with each row, in order.
    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "a call through a reference is not always inlined")]
    pub fn each(&self, mut visit: impl FnMut(usize)) {
        for (word, &bits) in self.0.iter().enumerate() {
            each_bit(
                word,
                bits,
                #[inline(always)]
                |row| visit(row),
            );
        }
    }

    /// Those of its rows that pass a test, which is made in their order.
    #[inline(always)]
    pub fn filter(&self, mut passes: impl FnMut(usize) -> bool) -> Self {
        let mut passed = Self::NONE;
        for (word, (&bits, passed)) in self.0.iter().zip(&mut passed.0).enumerate() {
            if bits == u64::MAX {
                let mut truths = [false; 64];
                #[expect(clippy::needless_range_loop, reason = "one counter then serves all lanes")]
                for at in 0..64 {
                    truths[at] = passes(word * 64 + at);
                }
                *passed = shardpath_scalar::window::bits(&truths);
                continue;
            }
            let mut found = 0;
            each_bit(
                word,
                bits,
                #[inline(always)]
                |row| found |= u64::from(passes(row)) << (row % 64),
            );
            *passed = found;
        }
        passed
    }

    /// Calls `visit` with each stretch of neighbouring rows, in order.
    #[inline]
    pub fn each_run(&self, mut visit: impl FnMut(Range<usize>)) {
        let (mut start, mut carry) = (None, 0);
        for (word, &bits) in self.0.iter().enumerate() {
            each_bit(word, bits ^ (bits << 1 | carry), |edge| match start.take() {
                Some(start) => visit(start..edge),
                None => start = Some(edge),
            });
            carry = bits >> 63;
        }
        if let Some(start) = start {
            visit(start..BATCH_ROWS);
        }
    }
}

#[inline(always)]
pub(crate) fn each_bit(word: usize, mut bits: u64, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(word * 64 + bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// The rows that an instruction runs over. There is at least one.
#[derive(Debug, Clone, Copy)]
pub enum Rows<'m> {
    /// One row, inside a cycle. The output keeps its other rows, and no whole mask is scanned.
    One(usize),
    /// The live rows of a batch. The output starts empty.
    Many(&'m Mask),
}

impl Rows<'_> {
    pub(crate) fn to_mask(self) -> Mask {
        match self {
            Self::One(row) => Mask::of(row..row + 1),
            Self::Many(mask) => *mask,
        }
    }

    /// The lowest row.
    #[inline]
    pub fn first(self) -> usize {
        match self {
            Self::One(row) => row,
            Self::Many(mask) => mask.first().unwrap_or(0),
        }
    }

    /// The last row, or 0 if there is none.
    #[inline]
    pub fn last(self) -> usize {
        match self {
            Self::One(row) => row,
            Self::Many(mask) => mask.last().unwrap_or(0),
        }
    }

    /// Calls `visit` with each row, in order.
    #[inline(always)]
    #[expect(clippy::redundant_closure, reason = "a call through a reference is not always inlined")]
    pub fn each(self, mut visit: impl FnMut(usize)) {
        // One loop serves both kinds, so that `visit` is inlined once.
        let single;
        let (start, words) = match self {
            Self::One(row) => {
                single = [1 << (row % 64)];
                (row / 64, &single[..])
            }
            Self::Many(mask) => (0, &mask.0[..]),
        };
        for (word, &bits) in words.iter().enumerate() {
            each_bit(
                start + word,
                bits,
                #[inline(always)]
                |row| visit(row),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cross_words_and_reach_the_end() {
        let runs = [0..1, 3..64, 65..200, 1000..BATCH_ROWS];
        let mask = runs.iter().cloned().map(Mask::of).fold(Mask::NONE, BitOr::bitor);
        let mut found = Vec::new();
        mask.each_run(|run| found.push(run));
        assert_eq!(found, runs);
        assert_eq!((mask.first(), mask.last(), mask.count()), (Some(0), Some(1023), 221));
    }
}
