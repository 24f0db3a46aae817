//! The system's allocator, with large blocks on huge pages.

use std::alloc::{GlobalAlloc, Layout, System};

use super::advise_huge_pages;

/// Smaller blocks would gain little, and might share their pages with others.
const LARGE: usize = 2 << 20;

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

// SAFETY: every call goes to the system's allocator as it is, and advice changes no byte.
unsafe impl GlobalAlloc for HugePageAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises hold for this call too.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
