//! The allocator that counts.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::OnceLock;

use crate::{STEP, THREAD, Thread};

static LAST_RESORT: OnceLock<fn(&str) -> !> = OnceLock::new();

/// Has `end` end the process, with a message, before an allocation goes far past a limit and where the system refuses
/// one. This is for a program's `main`.
pub fn last_resort(end: fn(&str) -> !) {
    _ = LAST_RESORT.set(end);
}

pub(crate) fn has_last_resort() -> bool {
    LAST_RESORT.get().is_some()
}

/// Whether the program's allocator is [`Metered`]. With any other, a limit only stops single large requests.
pub fn is_metered() -> bool {
    let count = || THREAD.with(|thread| thread.uncharged.get());
    let before = count();
    let _probe = std::hint::black_box(Box::new(0u8));
    count() != before
}

/// An allocator that counts what another hands out, so that limits can be kept.
#[derive(Debug)]
pub struct Metered<A>(pub A);

/// Counts so many more bytes, which `allocate` makes room for.
#[inline(always)]
fn counted(bytes: isize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    THREAD.with(|thread| {
        let uncharged = thread.uncharged.get().saturating_add(bytes);
        let is_due = uncharged.unsigned_abs() >= STEP;
        if is_due
            && uncharged > 0
            && thread.with_account(|account| account.is_far_past(uncharged as usize)) == Some(true)
        {
            give_up(thread, true, bytes);
        }
        let block = allocate();
        if block.is_null() {
            give_up(thread, false, bytes);
            return block;
        }
        thread.uncharged.set(uncharged);
        if is_due {
            thread.charge();
        }
        block
    })
}

/// Returns only if there is no last resort.
#[cold]
fn give_up(thread: &Thread, is_past_limit: bool, bytes: isize) {
    let Some(end) = LAST_RESORT.get() else { return };
    let failure = thread.with_account(|account| {
        // Wording the message allocates, which must not come back here for the same account.
        thread.account.set(std::ptr::null());
        account.fail(is_past_limit, bytes.unsigned_abs(), thread.rule.get());
        account.failure()
    });
    end(failure.flatten().as_deref().unwrap_or("the system has no more memory to give"))
}

// SAFETY: every call goes to the inner allocator as it is, unless the process ends. Counting never unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Metered<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises hold for this call too.
        counted(layout.size().cast_signed(), || unsafe { self.0.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        counted(layout.size().cast_signed(), || unsafe { self.0.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        counted(size.cast_signed() - layout.size().cast_signed(), || unsafe { self.0.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        counted(-layout.size().cast_signed(), || {
            // SAFETY: as above.
            unsafe { self.0.dealloc(block, layout) };
            block
        });
    }
}
