//! Keeps a sliding window of a mapped file resident.
//!
//! One call that maps megabytes is much cheaper than their page faults, and every release interrupts the other cores,
//! so both work in steps of many shards. They are advice: a page that is missing when it is read is faulted in.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::Mmap;

/// What one page table maps, and so the most that one fault brings in.
const PAGE_TABLE: usize = 2 << 20;
const POPULATE_STEP: usize = PAGE_TABLE;
const RELEASE_STEP: usize = 4 * PAGE_TABLE;

pub(super) struct Pages<'s> {
    map: &'s Mmap,
    /// Where the text starts in the map. The methods take offsets into the text.
    origin: usize,
    /// How far behind the newest shard others may still be at work.
    in_use: usize,
    populated: AtomicUsize,
    released: AtomicUsize,
}

impl<'s> Pages<'s> {
    pub fn new(map: &'s Mmap, origin: usize, in_use: usize) -> Self {
        Self { map, origin, in_use, populated: AtomicUsize::new(0), released: AtomicUsize::new(0) }
    }

    /// Moves the window on for a shard that is about to be claimed.
    pub fn approach(&self, shard: Range<usize>) {
        let behind = (self.origin + shard.start).saturating_sub(self.in_use) / RELEASE_STEP * RELEASE_STEP;
        if let Some(range) = advance(&self.released, behind.min(self.map.len())) {
            self.release(range);
        }
        let ahead = (self.origin + shard.end + POPULATE_STEP).next_multiple_of(POPULATE_STEP);
        if let Some(range) = advance(&self.populated, ahead.min(self.map.len())) {
            self.populate(range.clone());
            self.release_if_passed(range);
        }
    }

    /// Called when a shard is done with. A slow worker brings back pages that the window has left.
    pub fn leave(&self, touched: Range<usize>) {
        if !touched.is_empty() {
            self.release_if_passed(self.origin + touched.start..self.origin + touched.end);
        }
    }

    /// Releases a part of the text that was read out of turn.
    pub fn discard(&self, part: Range<usize>) {
        self.release(self.origin + part.start..self.origin + part.end);
    }

    fn release_if_passed(&self, range: Range<usize>) {
        let released = self.released.load(Relaxed);
        if range.start < released {
            self.release(range.start / PAGE_TABLE * PAGE_TABLE..range.end.next_multiple_of(PAGE_TABLE).min(released));
        }
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn populate(&self, range: Range<usize>) {
        #[cfg(target_os = "linux")]
        let _ = self.map.advise_range(memmap2::Advice::PopulateRead, range.start, range.len());
    }

    #[cfg_attr(not(unix), expect(unused_variables))]
    fn release(&self, range: Range<usize>) {
        // SAFETY: the map is a read-only view of a file, so a released page comes back with the same bytes.
        #[cfg(unix)]
        let _ =
            unsafe { self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
    }
}

/// Raises `mark` to `to`, and returns the range between, which no other thread gets.
fn advance(mark: &AtomicUsize, to: usize) -> Option<Range<usize>> {
    mark.fetch_update(Relaxed, Relaxed, |from| (from < to).then_some(to)).ok().map(|from| from..to)
}
