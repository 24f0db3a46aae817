//! What is settled only when a run starts.

use std::sync::Arc;

use shardpath_scalar::date::{Date, DateTime};

use crate::{Host, LookupTable};

/// The clock, the seed and the surroundings of one run.
#[derive(Debug, Clone)]
pub struct Bindings {
    pub(crate) host: Arc<dyn Host>,
    pub(crate) now: DateTime,
    pub(crate) seed: u64,
    /// Within a pass: for each of its programs, the table of each of its lookups.
    pub(crate) lookups: Vec<Vec<Arc<LookupTable>>>,
    is_pending: bool,
}

impl Bindings {
    /// `now` is in UTC, and stands still so that every shard reads the same time. `seed` is the source of all randomness.
    pub fn new(host: Arc<dyn Host>, now: DateTime, seed: u64) -> Self {
        Self { host, now, seed, lookups: Vec::new(), is_pending: false }
    }

    /// Those of no run yet, for compiling. Nothing that [depends on them](crate::fold) is kept. `checker` judges the
    /// spelling of paths and URLs, and should deny all else.
    pub fn pending(checker: Arc<dyn Host>) -> Self {
        Self { host: checker, now: Date::constant(2000, 1, 1).into(), seed: 0, lookups: Vec::new(), is_pending: true }
    }

    /// Lends the tables of the [lookups](crate::Program::lookups) of each program of a pass.
    pub fn set_lookups(&mut self, tables: Vec<Vec<Arc<LookupTable>>>) {
        self.lookups = tables;
    }

    /// Whether no run has given them yet.
    pub fn is_pending(&self) -> bool {
        self.is_pending
    }

    /// What the run reaches outside its data.
    pub fn host(&self) -> &Arc<dyn Host> {
        &self.host
    }

    /// The run's clock.
    pub fn now(&self) -> DateTime {
        self.now
    }

    /// The run's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}
