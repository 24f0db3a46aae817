//! Tables of counts and totals that no line reads while they grow. Adding needs no order, so all workers add at once.
//!
//! A table is brought into its variable before anything can look at it, with its keys in the order of their first lines.

mod partial;
mod settle;
mod table;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use shardpath_memory::Rule;

pub(crate) use self::table::SharedTable;
use crate::{Program, State, Value, VariableId};

/// A variable whose table the steady plan adds to in parallel.
#[derive(Debug, Clone)]
pub struct Aggregate {
    /// The variable.
    pub variable: VariableId,
    /// What its table holds.
    pub kind: AggregateKind,
    /// The byte of the rules at which the call that adds to it starts.
    pub origin: usize,
}

/// What the table of an [`Aggregate`] holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AggregateKind {
    /// Whole numbers.
    Counts,
    /// Exact totals, shown as floats.
    Totals,
}

/// What the workers of one pass have added to the aggregates of one program, and its state has yet to get.
#[derive(Debug)]
pub struct Aggregates {
    /// In the order of their variables.
    tables: Vec<(Aggregate, SharedTable)>,
    /// Each shard that may add holds it for reading, from its turn until it is done.
    gate: RwLock<()>,
    has_additions: AtomicBool,
}

impl Aggregates {
    /// None if the program has none, or if a caller has put something into a variable that adding could fail on.
    pub fn new(program: &Program, state: &State) -> Option<Self> {
        let takes_additions = |Aggregate { variable, kind, .. }: &Aggregate| {
            let fits = |value: &Value| {
                matches!(
                    (kind, value),
                    (AggregateKind::Counts, Value::Int(_)) | (AggregateKind::Totals, Value::Float(_))
                )
            };
            match state.variables[usize::from(variable.0)].value() {
                Value::Table(table) => table.entries.values().iter().all(fits),
                other => other.is_none(),
            }
        };
        (!program.aggregates.is_empty() && program.aggregates.iter().all(takes_additions)).then(|| Self {
            tables: program.aggregates.iter().map(|aggregate| (aggregate.clone(), SharedTable::default())).collect(),
            gate: RwLock::default(),
            has_additions: false.into(),
        })
    }

    pub(crate) fn table(&self, variable: VariableId) -> &SharedTable {
        &self.tables[self.tables.partition_point(|(aggregate, _)| aggregate.variable < variable)].1
    }

    /// Lets a shard add for as long as it holds the result. It must ask in its turn.
    pub(crate) fn admit(&self) -> RwLockReadGuard<'_, ()> {
        self.has_additions.store(true, Relaxed);
        self.gate.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Hands on what this thread has kept for itself, which leaves less to [`settle`](Self::settle).
    pub fn flush(&self) {
        self.each(|_, table| table.flush_own());
    }

    /// Waits for the shards that have had their turn, and brings all that they have added into the state.
    pub fn settle(&self, state: &mut State) {
        if self.has_additions.swap(false, Relaxed) {
            let _alone = self.gate.write().unwrap_or_else(PoisonError::into_inner);
            self.each(|Aggregate { variable, kind, .. }, table| {
                settle::settle(table.take(), *kind, &mut state.variables[usize::from(variable.0)]);
            });
        }
    }

    fn each(&self, mut work: impl FnMut(&Aggregate, &SharedTable)) {
        for (aggregate, table) in &self.tables {
            shardpath_memory::at(Rule::new(aggregate.origin, true));
            work(aggregate, table);
        }
        shardpath_memory::at(Rule::NONE);
    }
}
