//! The system's allocator, with large blocks on huge pages.

use std::alloc::{GlobalAlloc, Layout, System};

use shardpath_memory::Metered;

use super::advise_huge_pages;

/// Smaller blocks would gain little, and might share their pages with others.
const LARGE: usize = 2 << 20;
const CACHE_LINE: usize = 64;

/// The type of [`ALLOCATOR`].
pub type Allocator = Metered<HugePageAllocator>;

/// For a program's `#[global_allocator]`. It counts what runs allocate, which their
/// [limit](shardpath_engine::RunOptions::memory_limit) needs.
pub const ALLOCATOR: Allocator = Metered(HugePageAllocator);

/// An allocator for programs that keep large tables, such as those of duplicate checks. On small pages, each lookup
/// in such a table misses the TLB, and each 4 KiB of its growth is a page fault.
#[derive(Debug)]
pub struct HugePageAllocator;

fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() {
        advise_huge_pages(block, size);
    }
    block
}

/// Whether a block is to start on a huge page, and so be copied when it grows. A table of cache lines is copied in any
/// case, and a block of a few huge pages would otherwise lie mostly beside them.
fn starts_huge_page(size: usize, align: usize) -> bool {
    size >= LARGE && (align >= CACHE_LINE || size <= 4 * LARGE)
}

fn aligned(layout: Layout) -> Layout {
    layout.align_to(LARGE).ok().filter(|_| starts_huge_page(layout.size(), layout.align())).unwrap_or(layout)
}

// SAFETY: every call goes to the system's allocator, with the same layout for the same block. Advice changes no byte.
unsafe impl GlobalAlloc for HugePageAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises hold for this call too.
        advised(unsafe { System.alloc(aligned(layout)) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(aligned(layout)) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if [layout.size(), size].iter().all(|&size| !starts_huge_page(size, layout.align())) {
            // SAFETY: as above.
            return advised(unsafe { System.realloc(block, layout, size) }, size);
        }
        // SAFETY: the caller promises that this is a layout, and the copy stays within both blocks.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, aligned(layout)) }
    }
}
