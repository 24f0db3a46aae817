//! Releases the pages of a mapped file behind the workers, so that resident memory does not grow with the file.
//!
//! Nothing is populated ahead. The kernel maps many pages on each fault, and `MADV_POPULATE_READ` takes the same faults
//! and then visits every page as well, which measures slower.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::Mmap;

use crate::platform;

/// What one page table maps, and so the most that one fault brings in.
const PAGE_TABLE: usize = 2 << 20;
/// Every release interrupts the other cores, so it covers many shards.
const RELEASE_STEP: usize = 4 * PAGE_TABLE;

pub(super) struct Pages<'s> {
    map: &'s Mmap,
    /// Where the text starts in the map. The methods take offsets into the text.
    origin: usize,
    /// How far behind the newest shard others are likely to be at work.
    in_use: usize,
    /// How much of the map has been passed.
    released: AtomicUsize,
}

impl<'s> Pages<'s> {
    pub fn new(map: &'s Mmap, origin: usize, in_use: usize) -> Self {
        Self { map, origin, in_use, released: AtomicUsize::new(0) }
    }

    /// Called when a worker is done with the part that it `touched`, and is about to claim a shard at `next`.
    pub fn move_on(&self, touched: Range<usize>, next: usize) {
        let released = self.released.load(Relaxed);
        // A slow worker, or one with a long record, brings back pages that the others have passed.
        if !touched.is_empty() && self.origin + touched.start < released {
            self.discard(touched.start..touched.end.min(released - self.origin));
        }
        let passed = (self.origin + next).saturating_sub(self.in_use) / RELEASE_STEP * RELEASE_STEP;
        if passed > released {
            self.release(self.released.fetch_max(passed, Relaxed)..passed);
        }
    }

    /// Releases all that reading a part of the text may have brought in.
    pub fn discard(&self, part: Range<usize>) {
        let (start, end) = (self.origin + part.start, self.origin + part.end);
        self.release(start - start % PAGE_TABLE..end.next_multiple_of(PAGE_TABLE).min(self.map.len()));
    }

    fn release(&self, range: Range<usize>) {
        if !range.is_empty() {
            platform::release_pages(self.map, range);
        }
    }
}
