//! What the files of one run share: its threads, and the work on headers that they have in common.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::header::Header;
use crate::Error;
use crate::input::Input;

/// That of a main thread on Linux, which is a worker too. Documents and values are walked by recursion.
pub(super) const STACK_SIZE: usize = 8 << 20;
/// How many different headers are kept.
const MAX_HEADERS: usize = 64;

/// It serves one [`Rules`](crate::Rules).
#[derive(Debug)]
pub struct Shared {
    threads: usize,
    pool: OnceLock<Result<ThreadPool, ThreadPoolBuildError>>,
    /// The latest first.
    headers: Mutex<VecDeque<Arc<Header>>>,
}

impl Shared {
    /// For at most so many workers. No thread starts until a second one is wanted.
    pub(super) fn new(threads: usize) -> Self {
        Self { threads, pool: OnceLock::new(), headers: Mutex::default() }
    }

    /// Runs `work` on so many threads at once, of which this is one. Workers wait for one another, so each needs a
    /// thread of its own: the global pool would not do.
    pub(super) fn on_threads(&self, workers: usize, work: impl Fn() + Sync) -> Result<(), Error> {
        if workers <= 1 {
            work();
            return Ok(());
        }
        let start = || ThreadPoolBuilder::new().num_threads(self.threads - 1).stack_size(STACK_SIZE).build();
        let pool = self.pool.get_or_init(start).as_ref().map_err(|error| {
            Error::Usage(format!("cannot start {} threads: {error}; --threads sets fewer", self.threads))
        })?;
        let account = shardpath_memory::account();
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, thread| {
                if thread.index() + 1 < workers {
                    shardpath_memory::within(account.as_ref(), &work);
                }
            });
            work();
        });
        Ok(())
    }

    /// The input's header, which is only read if no recent file had the same.
    pub(super) fn header(&self, input: &Input) -> Arc<Header> {
        let mut known = self.headers.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().find(|header| header.is_that_of(input)).cloned().unwrap_or_else(|| {
            known.truncate(MAX_HEADERS - 1);
            known.push_front(Arc::new(Header::of(input)));
            known[0].clone()
        })
    }
}
