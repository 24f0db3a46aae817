//! Shards of a data frame. Each is a part of one batch, and nothing needs guessing.

use std::fmt::{self, Debug, Formatter};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Settings;
use super::shard::{Ending, Shard};
use crate::frame::{Batch, Frame};
use crate::index::Content;

/// What a row counts as against the shard size. Rules mostly read few of its cells.
const BYTES_A_ROW: usize = 32;

/// Some neighbouring rows of a batch.
#[derive(Clone, Copy)]
pub(crate) struct BatchPart<'s> {
    pub batch: &'s Batch,
    pub first: usize,
    pub count: usize,
}

impl Debug for BatchPart<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{} rows from row {}", self.count, self.first)
    }
}

pub(super) struct Batches<'s> {
    batches: &'s [Batch],
    shard_rows: usize,
    /// The number of each batch's first shard, and then the number of shards.
    first_shards: Vec<usize>,
    next: AtomicUsize,
    pub settings: Settings,
}

impl<'s> Batches<'s> {
    pub fn new(frame: &'s Frame, settings: Settings) -> Self {
        let (batches, shard_rows) = (frame.batches(), settings.shard_size.div_ceil(BYTES_A_ROW));
        let ends = batches.iter().scan(0, |shards, batch| {
            *shards += batch.rows.div_ceil(shard_rows);
            Some(*shards)
        });
        let first_shards = std::iter::once(0).chain(ends).collect();
        Self { batches, shard_rows, first_shards, next: AtomicUsize::new(0), settings }
    }

    pub fn shard_count(&self) -> usize {
        self.first_shards[self.batches.len()]
    }

    pub fn close(&self) {
        self.next.fetch_max(self.shard_count(), Relaxed);
    }

    pub fn claim(&self, shard: &mut Shard<'s>) -> bool {
        shard.empty();
        let number = self.next.fetch_add(1, Relaxed);
        let place = self.first_shards.partition_point(|&first| first <= number) - 1;
        let Some(batch) = self.batches.get(place) else { return false };
        let first = (number - self.first_shards[place]) * self.shard_rows;
        let is_final = number + 1 == self.shard_count();
        shard.number = number as u64;
        let contents = (Content::Data, if is_final { Content::Blank } else { Content::Data });
        shard.ending = Ending { contents, is_final, fault: None };
        shard.rows = Some(BatchPart { batch, first, count: self.shard_rows.min(batch.rows - first) });
        true
    }
}
