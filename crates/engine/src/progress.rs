//! Watching a run from another thread, and cancelling it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// A handle on the runs that have it in their [`RunContext`](crate::RunContext).
#[derive(Debug, Default)]
pub struct Progress {
    bytes_done: AtomicU64,
    is_cancelled: Arc<AtomicBool>,
}

impl Progress {
    /// How much of the data has been run. A file counts as it is stored, compressed or not, so that it adds its size.
    pub fn bytes_done(&self) -> u64 {
        self.bytes_done.load(Relaxed)
    }

    /// Ends the runs with [`Error::Cancelled`](crate::Error::Cancelled), as soon as a worker gets its next shard.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    /// For reading a file that is not the data: it is cancelled with this one, and adds no bytes to it.
    pub(crate) fn uncounted(&self) -> Self {
        Self { bytes_done: AtomicU64::new(0), is_cancelled: self.is_cancelled.clone() }
    }

    pub(crate) fn add(&self, bytes: u64) {
        self.bytes_done.fetch_add(bytes, Relaxed);
    }
}
