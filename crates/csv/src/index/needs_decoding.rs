//! Which columns have a cell that needs unquoting or trimming. The others are read without a look at their text.

use super::masks::{Masks, positions, rank};

/// Beyond one padded edge in so many bytes, placing them all would cost more than it saves.
const BYTES_PER_EDGE: usize = 512;
const FEWEST_EDGES: usize = 64;

#[derive(Debug, Default)]
pub(super) struct NeedsDecoding {
    /// Columns that are 64 apart share a bit.
    bits: u64,
    edges_left: usize,
}

impl NeedsDecoding {
    pub const ALL: Self = Self { bits: u64::MAX, edges_left: 0 };

    /// For a text of so many bytes.
    pub fn new(length: usize) -> Self {
        Self { bits: 0, edges_left: FEWEST_EDGES + length / BYTES_PER_EDGE }
    }

    #[inline(always)]
    pub fn has(&self, column: usize) -> bool {
        self.bits >> (column % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn mark(&mut self, column: u32) {
        self.bits |= 1 << (column % 64);
    }

    #[inline(always)]
    pub fn wants_more(&self) -> bool {
        self.bits != u64::MAX
    }

    /// Marks the columns of a stretch that starts within `first_cell`. `ends` are the record ends from the last before it.
    #[inline(always)]
    pub fn add(&mut self, masks: &Masks, first_cell: u32, mut ends: &[u32]) {
        let before = masks.separators_before(first_cell);
        for block in positions(masks.blocks_with(&masks.padded_edges, u64::MAX)) {
            for at in positions(masks.padded_edges[block]) {
                let cell = before[block] + rank(masks.separators[block], 1 << at);
                ends = &ends[ends.partition_point(|&end| end <= cell) - 1..];
                self.mark(cell - ends[0]);
                if self.edges_left == 0 {
                    *self = Self::ALL;
                    return;
                }
                self.edges_left -= 1;
            }
        }
    }
}
