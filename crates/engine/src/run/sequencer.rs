//! State that is handed from shard to shard.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, PoisonError};

/// A wait is mostly a few microseconds, which is less than it costs to sleep and be woken.
const SPINS: u32 = 4000;
const ABANDONED: u64 = u64::MAX;

/// A value that shards borrow one after the other, in the order of their numbers.
pub(super) struct Sequencer<T> {
    value: Mutex<T>,
    next: AtomicU64,
    sleepers: AtomicUsize,
    bed: Mutex<()>,
    alarm: Condvar,
}

impl<T> Sequencer<T> {
    pub(super) fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            next: 0.into(),
            sleepers: 0.into(),
            bed: Mutex::new(()),
            alarm: Condvar::new(),
        }
    }

    /// Waits until all earlier shards have had their turn. Gives None if the run is abandoned.
    pub(super) fn take<R>(&self, number: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.hold(number, work).inspect(|_| self.pass_on(number))
    }

    /// As [`take`](Self::take), but it stays this shard's turn until that is [passed on](Self::pass_on).
    pub(super) fn hold<R>(&self, number: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let is_due = || self.next.load(SeqCst) >= number;
        if !(0..SPINS).any(|_| {
            is_due() || {
                std::hint::spin_loop();
                false
            }
        }) {
            self.sleepers.fetch_add(1, SeqCst);
            drop(self.alarm.wait_while(self.bed.lock().unwrap_or_else(PoisonError::into_inner), |()| !is_due()));
            self.sleepers.fetch_sub(1, SeqCst);
        }
        if self.next.load(SeqCst) == ABANDONED {
            return None;
        }
        Some(work(&mut *self.value.lock().ok()?))
    }

    pub(super) fn pass_on(&self, number: u64) {
        self.pass_to(number + 1);
    }

    /// Releases all who wait, now or later.
    pub(super) fn abandon(&self) {
        self.pass_to(ABANDONED);
    }

    fn pass_to(&self, number: u64) {
        self.next.fetch_max(number, SeqCst);
        if self.sleepers.load(SeqCst) > 0 {
            drop(self.bed.lock());
            self.alarm.notify_all();
        }
    }

    pub(super) fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
