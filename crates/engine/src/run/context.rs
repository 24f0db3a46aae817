//! All that a run is handed besides its rules, data and outputs.

use std::num::NonZeroUsize;
use std::sync::Arc;

use shardpath_host::LocalHost;
use shardpath_vm::{Bindings, Heritage, Host, MAX_THREADS};

use super::header::HeaderCache;
use super::walk::Pacer;
use super::{LookupTables, Meter, RunOptions};
use crate::engine::Admission;
use crate::input::{ReadNeeds, ReadOptions};
use crate::{Compiled, Engine, Error, Progress, Rules, rules};

/// The options of a run, with what it runs on and who watches it.
///
/// Whatever takes one also takes plain [`RunOptions`], and then runs on an engine of its own.
#[derive(Clone)]
pub struct RunContext {
    /// How the data is read, and when the run ends.
    pub options: RunOptions,
    /// What lends it threads and memory.
    pub engine: Engine,
    /// All that the rules reach outside their data, and the folder that relative paths start from. By default, the
    /// process's working folder and variables.
    pub host: Arc<dyn Host>,
    /// What counts the bytes that are done, and can cancel the run.
    pub progress: Option<Arc<Progress>>,
    /// What takes the workers' times.
    pub meter: Option<Arc<Meter>>,
    /// Work that cannot be sharded, such as hashing the data. In each pass one worker calls it before its first shard,
    /// while the others go ahead.
    pub side_task: Option<Arc<dyn Fn() + Send + Sync>>,
    /// Where collected lines are read again, or will be: what the file that they are from suggests of its notation.
    pub heritage: Option<Heritage>,
    /// What the lookups of the rules have read, where several runs are to share that. Otherwise each run reads anew.
    pub lookups: Option<Arc<LookupTables>>,
    /// Those of the rules, within a pass.
    pub(super) bindings: Bindings,
    pub(super) needs: ReadNeeds,
    pub(super) headers: Arc<HeaderCache>,
    pub(super) pacer: Option<Arc<Pacer>>,
    pub(super) admission: Option<Arc<Admission>>,
}

impl Default for RunContext {
    fn default() -> Self {
        Self {
            options: RunOptions::default(),
            engine: Engine::default(),
            host: Arc::new(LocalHost::of_process()),
            progress: None,
            meter: None,
            side_task: None,
            heritage: None,
            lookups: None,
            bindings: rules::pending(),
            needs: ReadNeeds::default(),
            headers: Arc::default(),
            pacer: None,
            admission: None,
        }
    }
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

    /// The same, with another host.
    #[must_use]
    pub fn on(self, host: impl Host + 'static) -> Self {
        Self { host: Arc::new(host), ..self }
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
            self.lookups.get_or_insert_default();
        }
        Ok(self)
    }

    /// Fails if the run has been cancelled.
    pub fn check_cancelled(&self) -> Result<(), Error> {
        if self.progress.as_deref().is_some_and(Progress::is_cancelled) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The same with the bindings of the rules, and what their `members`, which share a pass, ask of the way their data is read.
    pub(super) fn for_pass(&self, rules: &Rules, members: &[usize]) -> Self {
        let (units, bindings) = (rules.units(), rules.bindings().clone());
        let reading = &units[members[0]].reading;
        let needs = ReadNeeds {
            usual_delimiters: reading.usual_delimiters,
            lossy: reading.lossy,
            digest: members.iter().any(|&unit| units[unit].program.needs_digest),
            threads: self.threads(),
            shard_size: Some(self.options.shard_size),
        };
        Self { needs, bindings, ..self.with(|options| options.read = ReadOptions::under(&options.read, reading)) }
    }
}
