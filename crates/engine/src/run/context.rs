//! All that a run is handed besides its rules, data and outputs.

use std::num::NonZeroUsize;
use std::sync::Arc;

use shardpath_compiler::Unit;
use shardpath_vm::{Heritage, MAX_THREADS};

use super::header::HeaderCache;
use super::walk::Pacer;
use super::{Meter, RunOptions};
use crate::engine::Admission;
use crate::input::{ReadNeeds, ReadOptions};
use crate::{Engine, Error, Progress};

/// The options of a run, with what it runs on and who watches it.
///
/// Whatever takes one also takes plain [`RunOptions`], and then runs on an engine of its own.
#[derive(Clone, Default)]
pub struct RunContext {
    /// How the data is read, and when the run ends.
    pub options: RunOptions,
    /// What lends it threads and memory.
    pub engine: Engine,
    /// What counts the bytes that are done, and can cancel the run.
    pub progress: Option<Arc<Progress>>,
    /// What takes the workers' times.
    pub meter: Option<Arc<Meter>>,
    /// Work that cannot be sharded, such as hashing the data. In each pass one worker calls it before its first shard,
    /// while the others go ahead.
    pub side_task: Option<Arc<dyn Fn() + Send + Sync>>,
    /// Where collected lines are read again, or will be: what the file that they are from suggests of its notation.
    pub heritage: Option<Heritage>,
    pub(super) needs: ReadNeeds,
    pub(super) headers: Arc<HeaderCache>,
    pub(super) pacer: Option<Arc<Pacer>>,
    pub(super) admission: Option<Arc<Admission>>,
}

impl From<RunOptions> for RunContext {
    fn from(options: RunOptions) -> Self {
        Self { options, ..Self::default() }
    }
}

impl From<&RunOptions> for RunContext {
    fn from(options: &RunOptions) -> Self {
        options.clone().into()
    }
}

impl From<&Self> for RunContext {
    fn from(context: &Self) -> Self {
        context.clone()
    }
}

impl RunContext {
    /// The same, with other options.
    #[must_use]
    pub fn with(&self, change: impl FnOnce(&mut RunOptions)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.options);
        changed
    }

    /// The most workers that the run has.
    pub fn threads(&self) -> usize {
        let share = || self.admission.as_ref().map_or_else(|| self.engine.threads(), |admission| admission.threads);
        self.options.threads.map_or_else(share, NonZeroUsize::get).min(MAX_THREADS)
    }

    /// Waits for the engine to admit the run, unless this is a part of one that it has admitted.
    pub(super) fn start(mut self) -> Result<Self, Error> {
        if self.admission.is_none() {
            self.admission = Some(Arc::new(self.engine.admit(|| self.check_cancelled())?));
            self.headers = Arc::default();
        }
        Ok(self)
    }

    /// Fails if the run has been cancelled.
    pub fn check_cancelled(&self) -> Result<(), Error> {
        if self.progress.as_deref().is_some_and(Progress::is_cancelled) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The same with what the `members`, which share a pass, ask of the way their data is read.
    pub(super) fn for_pass(&self, units: &[Unit], members: &[usize]) -> Self {
        let reading = &units[members[0]].reading;
        let needs = ReadNeeds {
            usual_delimiters: reading.usual_delimiters,
            lossy: reading.lossy,
            digest: members.iter().any(|&unit| units[unit].program.needs_digest),
            threads: self.threads(),
        };
        Self { needs, ..self.with(|options| options.read = ReadOptions::under(&options.read, reading)) }
    }
}
