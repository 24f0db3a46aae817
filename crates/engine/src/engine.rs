//! What outlives a run, and what runs at the same time share: threads, memory, and the right to start.

use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};
use shardpath_platform as platform;

use crate::Error;

/// That of a main thread on Linux, which is a worker too. Documents and values are walked by recursion.
pub const STACK_SIZE: usize = 8 << 20;

/// How soon a run that waits to start notices that it is cancelled.
const PATIENCE: Duration = Duration::from_millis(50);

/// What all runs of an [`Engine`] may use together.
#[derive(Debug, Clone, Copy, Default)]
pub struct EngineOptions {
    /// The number of cores, or None for all. A run that states no number of threads takes its share when it starts.
    pub threads: Option<NonZeroUsize>,
    /// The most bytes that the process may have allocated, for runs without a limit of their own. None is four fifths
    /// of what the system allows.
    pub memory_limit: Option<usize>,
    /// The most runs at once. Further ones wait.
    pub max_runs: Option<NonZeroUsize>,
}

/// Lends threads and memory to runs. A program that makes many runs keeps one; clones are the same engine.
#[derive(Debug, Clone, Default)]
pub struct Engine(Arc<Resources>);

#[derive(Debug, Default)]
struct Resources {
    options: EngineOptions,
    /// Workers wait for one another, so each needs a thread of its own, and a pool serves one run at a time.
    idle_pools: Mutex<Vec<ThreadPool>>,
    running: Mutex<usize>,
    has_room: Condvar,
}

/// Counts as a run of its engine until it is dropped.
#[derive(Debug)]
pub(crate) struct Admission {
    engine: Engine,
    /// Its share of the cores.
    pub(crate) threads: usize,
}

impl Engine {
    /// No thread starts until a run wants a second one.
    pub fn new(options: EngineOptions) -> Self {
        Self(Arc::new(Resources { options, ..Resources::default() }))
    }

    pub(crate) fn threads(&self) -> usize {
        self.0.options.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    pub(crate) fn memory_limit(&self) -> usize {
        let usual = || usize::try_from(platform::available_memory()? / 5 * 4).ok();
        self.0.options.memory_limit.or_else(usual).unwrap_or(usize::MAX)
    }

    /// Waits until another run may start, or `is_wanted` fails.
    pub(crate) fn admit(&self, is_wanted: impl Fn() -> Result<(), Error>) -> Result<Admission, Error> {
        let mut running = lock(&self.0.running);
        while self.0.options.max_runs.is_some_and(|most| *running >= most.get()) {
            is_wanted()?;
            running = self.0.has_room.wait_timeout(running, PATIENCE).unwrap_or_else(PoisonError::into_inner).0;
        }
        *running += 1;
        Ok(Admission { engine: self.clone(), threads: self.threads().div_ceil(*running) })
    }

    /// Runs `work` on so many threads at once, of which this is one.
    pub(crate) fn on_threads(&self, workers: usize, work: impl Fn() + Sync) -> Result<(), Error> {
        if workers <= 1 {
            work();
            return Ok(());
        }
        let idle = lock(&self.0.idle_pools).pop().filter(|pool| pool.current_num_threads() >= workers - 1);
        let start = || ThreadPoolBuilder::new().num_threads(workers - 1).stack_size(STACK_SIZE).build();
        let pool = (idle.map_or_else(start, Ok))
            .map_err(|error| Error::Usage(format!("cannot start {workers} threads: {error}; --threads sets fewer")))?;
        let account = shardpath_memory::account();
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, thread| {
                if thread.index() + 1 < workers {
                    shardpath_memory::within(account.as_ref(), &work);
                }
            });
            work();
        });
        lock(&self.0.idle_pools).push(pool);
        Ok(())
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        *lock(&self.engine.0.running) -= 1;
        self.engine.0.has_room.notify_one();
    }
}

/// A panic ends its run, so what it leaves behind a lock does no harm.
pub fn lock<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The value behind a lock that is no longer shared.
pub fn unlock<T>(value: Mutex<T>) -> T {
    value.into_inner().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::thread;

    use super::*;

    fn engine(threads: usize, max_runs: usize) -> Engine {
        Engine::new(EngineOptions {
            threads: NonZeroUsize::new(threads),
            max_runs: NonZeroUsize::new(max_runs),
            memory_limit: None,
        })
    }

    #[test]
    fn runs_at_once_share_the_cores() {
        let engine = engine(8, 0);
        let runs = [(); 3].map(|()| engine.admit(|| Ok(())).unwrap());
        assert_eq!(runs.each_ref().map(|run| run.threads), [8, 4, 3]);
        drop(runs);
        assert_eq!(engine.admit(|| Ok(())).unwrap().threads, 8);
    }

    #[test]
    fn a_run_past_the_limit_waits_and_can_be_cancelled() {
        let engine = engine(2, 1);
        let first = Mutex::new(engine.admit(|| Ok(())).ok());
        assert!(matches!(engine.admit(|| Err(Error::Cancelled)), Err(Error::Cancelled)));
        thread::scope(|scope| {
            let second = engine.admit(|| {
                scope.spawn(|| drop(lock(&first).take()));
                Ok(())
            });
            assert!(second.is_ok() && lock(&first).is_none());
        });
    }

    #[test]
    fn later_runs_get_the_same_threads() {
        let (engine, seen) = (engine(3, 0), Mutex::new(HashSet::new()));
        for workers in [3, 2, 3] {
            engine.on_threads(workers, || _ = lock(&seen).insert(thread::current().id())).unwrap();
        }
        assert_eq!(unlock(seen).len(), 3);
    }
}
