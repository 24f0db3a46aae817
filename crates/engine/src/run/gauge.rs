//! Counting how much of an input has been run.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use shardpath_storage::FileWatch;

use crate::Progress;
use crate::input::Input;

/// Adds one input to a [`Progress`]. A file that was not read to its end is done when this is dropped.
pub(super) struct Gauge<'p> {
    progress: &'p Progress,
    size: Option<u64>,
    /// The file, if the text is decoded from it. The decoder then tells how far the run is.
    decoded: Option<FileWatch>,
    text: AtomicU64,
    counted: AtomicU64,
}

impl<'p> Gauge<'p> {
    pub(super) fn new(progress: &'p Progress, input: &Input) -> Self {
        let decoded = input.size.is_none().then(|| input.watch.clone());
        Self { progress, size: input.watch.size(), decoded, text: 0.into(), counted: 0.into() }
    }

    pub(super) fn add_text(&self, bytes: usize) {
        let text = self.text.fetch_add(bytes as u64, Relaxed) + bytes as u64;
        let offset = self.decoded.as_ref().and_then(FileWatch::progress);
        self.reach(offset.unwrap_or(text).min(self.size.unwrap_or(u64::MAX)));
    }

    fn reach(&self, offset: u64) {
        self.progress.add(offset.saturating_sub(self.counted.fetch_max(offset, Relaxed)));
    }
}

impl Drop for Gauge<'_> {
    fn drop(&mut self) {
        self.reach(self.size.unwrap_or(0));
    }
}
