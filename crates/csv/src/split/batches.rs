//! Shards of a table in batches. Each is a part of one batch, and nothing needs guessing.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::SplitSettings;
use super::error::RecordFault;
use super::shard::{Ending, Shard};
use crate::index::RecordContent;
use crate::{BatchRows, Batches};

pub(super) struct BatchShards {
    /// The rows that are left, and the number of the next shard.
    left: Mutex<(Batches, u64)>,
    is_closed: AtomicBool,
    /// None if batches are still to come.
    pub shard_count: Option<usize>,
    pub settings: SplitSettings,
}

/// How many shards the rows make.
fn shards_of(batch: &BatchRows, shard_size: usize) -> usize {
    batch.rows.len().div_ceil(shard_size.div_ceil(batch.weight.max(1)))
}

impl BatchShards {
    pub fn new(batches: Batches, settings: SplitSettings) -> Self {
        let shard_count =
            batches.whole().map(|all| all.iter().map(|batch| shards_of(batch, settings.shard_size)).sum());
        Self { left: Mutex::new((batches, 0)), is_closed: false.into(), shard_count, settings }
    }

    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    pub fn claim(&self, shard: &mut Shard) -> bool {
        shard.empty();
        let (batches, next) = &mut *self.left.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_closed.load(Relaxed) {
            return false;
        }
        // The shards of a batch are all about one size.
        let rows = batches.first().map(|batch| batch.rows.len().div_ceil(shards_of(batch, self.settings.shard_size)));
        shard.rows = rows.and_then(|rows| batches.take_first(rows));
        let is_last = batches.first().is_none();
        let fault = is_last.then(|| batches.take_error()).flatten().map(RecordFault::Io);
        if shard.rows.is_none() && fault.is_none() {
            return false;
        }
        let is_final = is_last && fault.is_none();
        let contents = (RecordContent::Data, if is_final { RecordContent::Blank } else { RecordContent::Data });
        shard.ending = Ending { contents, is_final, fault };
        shard.number = std::mem::replace(next, *next + 1);
        true
    }
}
