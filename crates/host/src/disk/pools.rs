//! The threads that look at files and read them.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use shardpath_vm::MAX_THREADS;

/// A pool for each size that has been asked for. All workers share it, so its size limits them together.
#[derive(Clone, Default)]
pub(crate) struct ThreadPools(Arc<Mutex<HashMap<usize, Arc<ThreadPool>>>>);

impl ThreadPools {
    /// None asks for a thread for each core.
    pub(super) fn of_size(&self, threads: Option<NonZeroUsize>) -> Result<Arc<ThreadPool>, ThreadPoolBuildError> {
        let threads = threads.map_or(0, NonZeroUsize::get).min(MAX_THREADS);
        let mut pools = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pool) = pools.get(&threads) {
            return Ok(pool.clone());
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        Ok(pools.entry(threads).or_insert(pool.into()).clone())
    }
}
