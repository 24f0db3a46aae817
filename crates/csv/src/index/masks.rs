//! Python's quoting rules as arithmetic on bit masks, one `u64` for each block of 64 bytes. Bit 0 is the first byte.
//!
//! Each step is a short loop over a stretch of blocks whose rounds do not depend on each other, so the compiler
//! vectorises it: the masks of up to eight blocks take one instruction.

use std::num::NonZero;

use fearless_simd::prelude::*;
use shardpath_scalar::window::prefetch;

use super::TextFeatures;
use crate::Dialect;

pub(super) const BLOCK: usize = 64;
/// The blocks of a stretch. Its text and its masks stay in the first-level cache.
pub(super) const STRETCH: usize = 64;

/// Where a mask's first block is, so that its vectors do not straddle cache lines.
const FIRST: usize = 8;

/// A mask for each block of a stretch, and for the blocks on either side of it.
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct BlockMasks([u64; FIRST + STRETCH + 1]);

impl Default for BlockMasks {
    fn default() -> Self {
        Self([0; FIRST + STRETCH + 1])
    }
}

impl std::ops::Index<usize> for BlockMasks {
    type Output = u64;

    #[inline(always)]
    fn index(&self, block: usize) -> &u64 {
        &self.0[FIRST + block]
    }
}

impl std::ops::IndexMut<usize> for BlockMasks {
    #[inline(always)]
    fn index_mut(&mut self, block: usize) -> &mut u64 {
        &mut self.0[FIRST + block]
    }
}

impl BlockMasks {
    /// Marks the bytes of a block that pass the test. Each vector's bits are stored as they come, which spares joining them.
    #[inline(always)]
    fn mark<S: Simd>(&mut self, simd: S, block: usize, bytes: &[u8; BLOCK], test: impl Fn(S::u8s) -> S::mask8s) {
        let parts = bytemuck::bytes_of_mut(&mut self[block]).chunks_exact_mut(S::u8s::LEN / 8);
        for (part, bytes) in parts.zip(bytes.chunks_exact(S::u8s::LEN)) {
            part.copy_from_slice(&test(S::u8s::from_slice(simd, bytes)).to_bitmask().to_le_bytes()[..S::u8s::LEN / 8]);
        }
    }

    #[inline(always)]
    pub fn of_blocks(&self, blocks: usize) -> &[u64] {
        &self.0[FIRST..][..blocks]
    }

    /// The bytes of a block that directly follow a marked one.
    #[inline(always)]
    fn after(&self, block: usize) -> u64 {
        self[block] << 1 | self.0[FIRST + block - 1] >> 63
    }

    /// The bytes of a block that directly precede a marked one.
    #[inline(always)]
    fn before(&self, block: usize) -> u64 {
        self[block] >> 1 | self[block + 1] << 63
    }

    /// The last of so many blocks. Of none, it is the block before the stretch.
    #[inline(always)]
    fn last(&mut self, blocks: usize) -> &mut u64 {
        &mut self.0[FIRST + blocks - 1]
    }

    /// Whether the last byte before the stretch is marked, as all ones or zero.
    #[inline(always)]
    fn carried(&self) -> u64 {
        top_bit(self.0[FIRST - 1])
    }
}

/// The masks of one stretch after another.
#[derive(Debug, Default)]
pub(super) struct Masks {
    blocks: usize,
    line_feeds: BlockMasks,
    returns: BlockMasks,
    /// Delimiters, CRs and LFs, whether quoted or not.
    cell_ends: BlockMasks,
    quotes: BlockMasks,
    /// From each opening quote up to, but without, its closing quote.
    inside: BlockMasks,
    /// The first half of a doubled quote counts as closing.
    closing: BlockMasks,
    /// What may be white space, and ends no cell.
    spaces: BlockMasks,
    /// A byte of each cell that starts with a quote, or starts or ends with what may be white space; or its separator.
    pub padded_edges: BlockMasks,
    /// What an empty row may have before its end: delimiters, quotes and what may be white space.
    filler: BlockMasks,
    /// The filler that a record starts with, as far as the block goes. A block of filler alone counts too.
    margins: BlockMasks,
    /// The end of each record that may be an empty row.
    pub empty_ends: BlockMasks,
    pub non_ascii: BlockMasks,
    pub separators: BlockMasks,
    pub record_ends: BlockMasks,
}

/// What a stretch has that most do not.
#[derive(Default)]
pub(super) struct Oddities {
    pub non_ascii: bool,
    pub blank_records: bool,
    pub text_after_closing: bool,
}

impl Masks {
    /// Prepares for a new text, as if a record had just ended.
    pub fn restart(&mut self) {
        self.blocks = 0;
        (self.returns, self.non_ascii) = Default::default();
        (*self.cell_ends.last(0), *self.record_ends.last(0)) = (u64::MAX, u64::MAX);
        (*self.quotes.last(0), *self.inside.last(0), *self.closing.last(0), *self.spaces.last(0)) = (0, 0, 0, 0);
        *self.margins.last(0) = 0;
    }

    #[inline(always)]
    pub fn blocks(&self) -> std::ops::Range<usize> {
        // The minimum changes nothing but spares the bounds checks, which would keep the loops scalar.
        0..self.blocks.min(STRETCH)
    }

    /// A bit for each block in which `mask` marks any of `bytes`.
    #[inline(always)]
    pub fn blocks_with(&self, mask: &BlockMasks, bytes: u64) -> u64 {
        self.blocks().fold(0, |blocks, block| blocks | u64::from(mask[block] & bytes != 0) << block)
    }

    /// How many records end in the stretch.
    #[inline(always)]
    pub fn record_count(&self) -> usize {
        self.blocks().map(|block| self.record_ends[block].count_ones() as usize).sum()
    }

    /// For each block and for the end of the stretch, the number of its separators before that, plus `first`.
    #[inline(always)]
    pub fn separators_before(&self, first: u32) -> [u32; STRETCH + 1] {
        let (mut before, mut count) = ([first; STRETCH + 1], first);
        for block in self.blocks() {
            count += self.separators[block].count_ones();
            before[block + 1] = count;
        }
        before
    }

    /// Whether the last stretch ends inside quotes.
    pub fn is_inside_quotes(&mut self) -> bool {
        top_bit(*self.inside.last(self.blocks)) != 0
    }

    /// The first byte of each blank record.
    #[inline(always)]
    pub fn blank_starts(&self, block: usize) -> u64 {
        self.record_ends.after(block) & (self.line_feeds[block] | self.returns[block])
    }

    /// The first byte of each text that follows the quoted part of a cell.
    #[inline(always)]
    pub fn text_after_closing(&self, block: usize) -> u64 {
        self.closing.after(block) & !self.cell_ends[block] & !self.quotes[block]
    }

    /// Moves on to the stretch that `rest` starts with.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, rest: &[u8], dialect: Dialect, summary: &mut TextFeatures) -> Oddities {
        for mask in [&mut self.cell_ends, &mut self.quotes, &mut self.inside, &mut self.closing, &mut self.record_ends]
        {
            *mask.last(0) = *mask.last(self.blocks);
        }
        if summary.returns || summary.non_ascii || self.classify::<S, false>(simd, rest, dialect) {
            self.classify::<S, true>(simd, rest, dialect);
        }
        let (mut quotes, mut non_ascii, mut any_return) = (0, 0, 0);
        for block in self.blocks() {
            let (line_feeds, returns) = (self.line_feeds[block], self.returns[block]);
            self.record_ends[block] = line_feeds | returns & !self.line_feeds.before(block);
            self.cell_ends[block] = self.separators[block] | line_feeds | returns;
            self.separators[block] |= self.record_ends[block];
            quotes |= self.quotes[block];
            any_return |= returns;
            non_ascii |= self.non_ascii[block];
        }
        if rest.len() < STRETCH * BLOCK {
            let padding = self.blocks * BLOCK - rest.len();
            *self.separators.last(self.blocks) &= u64::MAX >> padding;
        }
        let mut oddities = Oddities { non_ascii: non_ascii != 0, ..Oddities::default() };
        summary.quotes |= quotes != 0;
        if quotes | self.inside.carried() | self.closing.carried() != 0 {
            oddities.text_after_closing = self.hide_quoted(summary);
        } else {
            // What the next stretch carries over.
            (*self.inside.last(self.blocks), *self.closing.last(self.blocks)) = (0, 0);
        }
        summary.returns |= any_return != 0;
        let mut blank_starts = 0;
        for block in self.blocks() {
            blank_starts |= self.blank_starts(block);
        }
        oddities.blank_records = blank_starts != 0;
        oddities
    }

    /// Marks the characters that matter. `separators` start as the delimiters.
    ///
    /// Many texts have no CR and nothing beyond ASCII. Unless `ALL`, those are not marked, and it gives whether there are any.
    #[inline(always)]
    fn classify<S: Simd, const ALL: bool>(&mut self, simd: S, rest: &[u8], dialect: Dialect) -> bool {
        self.blocks = rest.len().div_ceil(BLOCK).min(STRETCH);
        let mut rare = S::u8s::splat(simd, 0);
        each_block(
            rest,
            dialect,
            #[inline(always)]
            |block, &bytes| {
                // The CPU's own prefetcher stops at every page boundary.
                prefetch(rest.as_ptr().wrapping_add((STRETCH + block) * BLOCK));
                self.separators.mark(simd, block, &bytes, |bytes| bytes.simd_eq(dialect.delimiter));
                self.quotes.mark(simd, block, &bytes, |bytes| bytes.simd_eq(dialect.quote));
                self.line_feeds.mark(simd, block, &bytes, |bytes| bytes.simd_eq(b'\n'));
                if ALL {
                    self.returns.mark(simd, block, &bytes, |bytes| bytes.simd_eq(b'\r'));
                    self.non_ascii.mark(simd, block, &bytes, |bytes| bytes.simd_ge(0x80));
                } else {
                    for bytes in bytes.chunks_exact(S::u8s::LEN).map(|bytes| S::u8s::from_slice(simd, bytes)) {
                        rare |= bytes.simd_eq(b'\r').select(S::u8s::splat(simd, 0xFF), bytes);
                    }
                }
            },
        );
        self.line_feeds[self.blocks] = u64::from(rest.get(STRETCH * BLOCK) == Some(&b'\n'));
        rare.simd_ge(0x80).any_true()
    }

    /// Prepares for [`mark_padded_edges`](Self::mark_padded_edges) and [`mark_empty_ends`](Self::mark_empty_ends).
    #[inline(always)]
    pub fn mark_spaces<S: Simd>(&mut self, simd: S, rest: &[u8], dialect: Dialect) {
        each_block(
            rest,
            dialect,
            #[inline(always)]
            |block, bytes| {
                self.spaces.mark(simd, block, bytes, |bytes| bytes.bitcast::<S::i8s>().simd_le(b' '.cast_signed()));
            },
        );
    }

    /// Gives whether there are any. If it is called for a stretch, it must have been for the one before.
    ///
    /// Adding a record's first bit to the filler carries through all that the record starts with. So this costs the
    /// same for any number of records, and only one with no ASCII letter, digit or sign is looked at again.
    #[inline(always)]
    pub fn mark_empty_ends(&mut self) -> bool {
        let mut found = 0;
        for block in self.blocks() {
            let filler = (self.cell_ends[block] | self.quotes[block] | self.spaces[block]) & !self.record_ends[block];
            let carried = filler.wrapping_add(self.record_ends.after(block) & filler);
            self.filler[block] = filler;
            self.margins[block] = if filler == u64::MAX { filler } else { filler & !carried };
        }
        for block in self.blocks() {
            let after_margins = self.margins.after(block);
            let carried = self.filler[block].wrapping_add(after_margins & self.filler[block] & 1);
            self.empty_ends[block] = (after_margins | carried) & self.record_ends[block];
            found |= self.empty_ends[block];
        }
        *self.margins.last(0) = *self.margins.last(self.blocks);
        found != 0
    }

    /// Gives whether there are any. If it is called for a stretch, it must have been for the one before.
    #[inline(always)]
    pub fn mark_padded_edges(&mut self) -> bool {
        let mut found = 0;
        for block in self.blocks() {
            self.spaces[block] &= !self.cell_ends[block];
        }
        for block in self.blocks() {
            let starts = self.cell_ends.after(block) & (self.spaces[block] | self.quotes[block]);
            self.padded_edges[block] = starts | self.spaces.after(block) & self.cell_ends[block];
            found |= self.padded_edges[block];
        }
        *self.spaces.last(0) = *self.spaces.last(self.blocks);
        found != 0
    }

    /// Unmarks the separators that are inside quotes. Returns whether text follows a closing quote.
    #[inline(always)]
    fn hide_quoted(&mut self, summary: &mut TextFeatures) -> bool {
        if !self.pair_quotes() {
            self.pair_quotes_among_plain_ones();
        }
        let (mut irregular, mut text_after_closing, mut line_breaks) = (0, 0, 0);
        for block in self.blocks() {
            irregular |= self.closing.after(block) & !self.cell_ends[block];
            text_after_closing |= self.text_after_closing(block);
            line_breaks += u64::from((self.record_ends[block] & self.inside[block]).count_ones());
            self.record_ends[block] &= !self.inside[block];
            self.separators[block] &= !self.inside[block];
        }
        summary.irregular_quoting |= irregular != 0;
        summary.quoted_line_breaks += line_breaks as u32;
        text_after_closing != 0
    }

    /// Takes the quotes to open and close in turn. That is right unless one opens where none may, and then this returns
    /// false.
    #[inline(always)]
    fn pair_quotes(&mut self) -> bool {
        let mut starts_inside = self.inside.carried();
        for block in self.blocks() {
            self.inside[block] = starts_inside;
            starts_inside ^= u64::from(self.quotes[block].count_ones());
        }
        let mut misplaced = 0;
        for block in self.blocks() {
            let quotes = self.quotes[block];
            let inside = prefix_xor(quotes ^ self.inside[block] & 1);
            misplaced |= quotes & inside & !(self.cell_ends.after(block) | self.quotes.after(block));
            self.inside[block] = inside;
            self.closing[block] = quotes & !inside;
        }
        misplaced == 0
    }

    /// The first quote that opens where none may is plain text, which flips all that follows it. Each round unmarks
    /// one, so a block takes at most 64.
    #[inline(always)]
    fn pair_quotes_among_plain_ones(&mut self) {
        let mut starts_inside = self.inside.carried();
        for block in self.blocks() {
            let mut inside = prefix_xor(self.quotes[block]) ^ starts_inside;
            loop {
                let misplaced = self.quotes[block] & inside & !(self.cell_ends.after(block) | self.quotes.after(block));
                if misplaced == 0 {
                    break;
                }
                let first = misplaced & misplaced.wrapping_neg();
                self.quotes[block] ^= first;
                inside ^= first.wrapping_neg();
            }
            self.inside[block] = inside;
            self.closing[block] = self.quotes[block] & !inside;
            starts_inside = top_bit(inside);
        }
    }
}

/// Calls `visit` with each block of the stretch that `rest` starts with.
#[inline(always)]
fn each_block(rest: &[u8], dialect: Dialect, mut visit: impl FnMut(usize, &[u8; BLOCK])) {
    if let Some(stretch) = rest.first_chunk::<{ STRETCH * BLOCK }>() {
        for (block, bytes) in stretch.as_chunks().0.iter().enumerate() {
            visit(block, bytes);
        }
    } else {
        for (block, bytes) in rest.chunks(BLOCK).enumerate() {
            // A delimiter is harmless even after a closing quote. These are unmarked as separators later.
            let mut padded = [dialect.delimiter; BLOCK];
            padded[..bytes.len()].copy_from_slice(bytes);
            visit(block, &padded);
        }
    }
}

/// The positions of the set bits, ascending.
#[inline(always)]
pub(super) fn positions(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// How many bits of `mask` are below the lowest of `bits`.
#[inline(always)]
pub(super) fn rank(mask: u64, bits: u64) -> u32 {
    (mask & bits.wrapping_sub(1) & !bits).count_ones()
}

/// Each bit becomes the parity of the bits up to and including it.
#[inline(always)]
fn prefix_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}

/// The last bit, in every place.
#[inline(always)]
fn top_bit(bits: u64) -> u64 {
    (bits.cast_signed() >> 63).cast_unsigned()
}
