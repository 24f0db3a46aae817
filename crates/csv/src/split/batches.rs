//! Shards of a data frame. Each is a part of one batch, and nothing needs guessing.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::SplitSettings;
use super::shard::{Ending, Shard};
use crate::index::RecordContent;

/// What a row counts as against the shard size. Rules mostly read few of its cells.
const BYTES_A_ROW: usize = 32;

/// Some neighbouring rows of a batch.
#[derive(Debug, Clone, Copy)]
pub struct BatchRows {
    /// The batch's place among those of the table.
    pub batch: usize,
    /// The first of the rows, in the batch.
    pub first: usize,
    /// How many rows there are.
    pub count: usize,
}

pub(super) struct Batches<'s> {
    /// The rows of each.
    batches: &'s [usize],
    shard_rows: usize,
    /// The number of each batch's first shard, and then the number of shards.
    first_shards: Vec<usize>,
    next: AtomicUsize,
    pub settings: SplitSettings,
}

impl<'s> Batches<'s> {
    pub fn new(batches: &'s [usize], settings: SplitSettings) -> Self {
        let shard_rows = settings.shard_size.div_ceil(BYTES_A_ROW);
        let ends = batches.iter().scan(0, |shards, rows| {
            *shards += rows.div_ceil(shard_rows);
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
        let Some(rows) = self.batches.get(place) else { return false };
        let first = (number - self.first_shards[place]) * self.shard_rows;
        let is_final = number + 1 == self.shard_count();
        shard.number = number as u64;
        let contents = (RecordContent::Data, if is_final { RecordContent::Blank } else { RecordContent::Data });
        shard.ending = Ending { contents, is_final, fault: None };
        shard.rows = Some(BatchRows { batch: place, first, count: self.shard_rows.min(rows - first) });
        true
    }
}
