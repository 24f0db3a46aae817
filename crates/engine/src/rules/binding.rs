//! Binding compiled rules to what differs from run to run.
//!
//! Most programs read the clock, the seed and the host only as they run. One with a constant that depends on them, or
//! on another group's results, is compiled again, so that it is folded, checked and planned like any other.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use shardpath_compiler::csvpath::group::Resolver;
use shardpath_compiler::diagnostic::SourceFile;
use shardpath_host::LocalHost;
use shardpath_scalar::date::DateTime;
use shardpath_vm::{Bindings, Value};

use super::{Rules, RulesError};
use crate::{RunContext, RunOptions, lock};

impl Rules {
    /// Settles the clock, the seed, the host with its environment, and the results of other groups, as a run that
    /// started now would. All runs of the rules that it gives keep to those, whatever their own context says.
    ///
    /// A run does this by itself. To do it ahead tells mistakes early, and gives several runs one clock.
    ///
    /// # Errors
    /// Mistakes that show only with those values, such as a pattern from `env()` that is not valid.
    pub fn bind(mut self, context: impl Into<RunContext>) -> Result<Self, RulesError> {
        if !self.options.bindings.is_pending() {
            return Ok(self);
        }
        let RunContext { host, options: RunOptions { now, seed, .. }, .. } = context.into();
        let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(0));
        self.options.bindings = Bindings::new(host, now.unwrap_or_else(clock), seed);
        self.files = self.files.map(|files| files.for_run().unwrap_or(files));
        if self.units.iter().any(|unit| unit.program.needs_bindings) {
            self.options.group.resolver = self.options.group.resolver.map(|resolver| for_run(&resolver));
            let mut units = shardpath_compiler::compile(&self.source, self.language, &self.options)
                .map_err(|mistakes| RulesError::new(&self.name, &self.source, mistakes))?;
            // The files that the rules name may have been redirected.
            units.iter_mut().zip(self.units).for_each(|(unit, unbound)| unit.root = unbound.root);
            self.units = units;
        }
        Ok(self)
    }

    /// As [`bind`](Self::bind), without a copy if they are bound already.
    pub(crate) fn bound(&self, context: &RunContext) -> Result<Cow<'_, Self>, RulesError> {
        if self.options.bindings.is_pending() {
            self.clone().bind(context).map(Cow::Owned)
        } else {
            Ok(Cow::Borrowed(self))
        }
    }
}

/// The bindings that rules are first compiled with. Their host reaches nothing.
pub(crate) fn pending() -> Bindings {
    static PENDING: LazyLock<Bindings> = LazyLock::new(|| Bindings::pending(Arc::new(LocalHost::denying())));
    PENDING.clone()
}

fn clock() -> DateTime {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    DateTime::from_instant(since_epoch.as_micros() as i64).expect("the clock shows a year before 10000")
}

fn for_run(resolver: &Arc<dyn Resolver>) -> Arc<dyn Resolver> {
    resolver.for_run().unwrap_or_else(|| resolver.clone())
}

/// Remembers the texts that rules import, so that compiling them again gives the same rules.
#[derive(Debug)]
pub(super) struct KeptImports {
    project: Arc<dyn Resolver>,
    texts: Arc<Mutex<HashMap<String, Result<SourceFile, String>>>>,
}

impl KeptImports {
    pub(super) fn around(project: Arc<dyn Resolver>) -> Arc<dyn Resolver> {
        Arc::new(Self { project, texts: Arc::default() })
    }
}

impl Resolver for KeptImports {
    fn csvpaths(&self, group: &str) -> Result<SourceFile, String> {
        lock(&self.texts).entry(group.to_owned()).or_insert_with(|| self.project.csvpaths(group)).clone()
    }

    fn variables(&self, group: &str) -> Result<Vec<(String, Value<'static>)>, String> {
        self.project.variables(group)
    }

    fn metadata(&self, group: &str) -> Result<Vec<(String, String)>, String> {
        self.project.metadata(group)
    }

    fn header_values(&self, group: &str, header: &str, id: Option<&str>) -> Result<Vec<String>, String> {
        self.project.header_values(group, header, id)
    }

    fn for_run(&self) -> Option<Arc<dyn Resolver>> {
        Some(Arc::new(Self { project: for_run(&self.project), texts: self.texts.clone() }))
    }
}
