//! Ending a run that needs more memory than it may have.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use shardpath_memory::{Account, Excess};
use shardpath_scalar::text::printable;

use super::RunContext;
use crate::places::Places;
use crate::{Compiled, Error, Rules};

impl RunContext {
    pub(super) fn memory_limit(&self) -> usize {
        self.options.memory_limit.unwrap_or_else(|| self.engine.memory_limit())
    }

    /// Holds `work` on the data of this name to the limit.
    pub(crate) fn within_memory<T>(
        &self,
        rules: Option<&Rules>,
        data: String,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.options.memory_limit.is_some() && !shardpath_memory::is_metered() {
            return Err(Error::Usage("a memory limit needs shardpath::ALLOCATOR as the global allocator".into()));
        }
        let name_rule = rules.map(namer);
        let describe = move |Excess { limit, rule }| {
            let cause = rule.zip(name_rule.as_ref()).map_or("reading the data".into(), |(byte, name)| name(byte));
            let message = match limit {
                Some(limit) => format!(
                    "{data}: {cause} needs more than the memory limit of {}; --memory-limit raises it",
                    indicatif::HumanBytes(limit as u64)
                ),
                None => format!("{data}: {cause} needs more memory than the system gives"),
            };
            printable(&message).into_owned()
        };
        let account = Arc::new(Account::new(self.memory_limit(), self.options.memory_limit.is_some(), describe));
        let result = panic::catch_unwind(AssertUnwindSafe(|| shardpath_memory::within(Some(&account), work)));
        // A thread that the limit has unwound looks like any other failure to those that wait for it.
        match account.failure() {
            Some(message) => Err(Error::Memory(message)),
            None => result.unwrap_or_else(|cause| panic::resume_unwind(cause)),
        }
    }
}

/// What names the top-level rule that holds a byte of the rules.
fn namer(rules: &Rules) -> impl Fn(usize) -> String + use<> {
    let (name, source) = (rules.name().to_owned(), rules.source().to_owned());
    let spans: Vec<_> = rules.units().iter().flat_map(|unit| unit.rules.iter().cloned()).collect();
    move |byte| {
        let places = Places::new(&source);
        match spans.iter().find(|span| span.contains(&byte)) {
            Some(span) => format!("the rule `{}` on line {} of {name}", places.excerpt(span), places.line(span)),
            None => format!("a rule of {name}"),
        }
    }
}
