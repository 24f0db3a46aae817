//! What the files of one run share: its threads, and the programs that were fitted to their headers.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use shardpath_compiler::diagnostic::Diagnostic;
use shardpath_compiler::{Fit, HeaderRow, Remark, Unit};

use crate::Error;

/// That of a main thread on Linux, which is a worker too. Documents and values are walked by recursion.
const STACK_SIZE: usize = 8 << 20;
/// How many headers have their program kept.
const MOST_FITTED: usize = 64;

/// A program for one header, and what is amiss with that header.
type Fitted = (Arc<Unit>, Vec<Remark>);

/// It serves one [`Rules`](crate::Rules), of which at most one program depends on the header.
#[derive(Debug)]
pub struct Shared {
    threads: usize,
    pool: OnceLock<Result<ThreadPool, ThreadPoolBuildError>>,
    /// The latest first.
    fitted: Mutex<VecDeque<(Option<HeaderRow>, Fitted)>>,
}

impl Shared {
    /// For at most so many workers. No thread starts until a second one is wanted.
    pub(super) fn new(threads: usize) -> Self {
        Self { threads, pool: OnceLock::new(), fitted: Mutex::default() }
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
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, thread| {
                if thread.index() + 1 < workers {
                    work();
                }
            });
            work();
        });
        Ok(())
    }

    /// Compiles the rules for a header, unless a recent file had the same.
    pub(super) fn fit(&self, rules: Arc<dyn Fit>, header: Option<HeaderRow>) -> Result<Fitted, Vec<Diagnostic>> {
        let mut known = self.fitted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, fitted)) = known.iter().find(|(other, _)| *other == header) {
            return Ok(fitted.clone());
        }
        let (unit, remarks) = rules.fit(header.as_ref())?;
        known.truncate(MOST_FITTED - 1);
        known.push_front((header, (Arc::new(unit), remarks)));
        Ok(known[0].1.clone())
    }
}
