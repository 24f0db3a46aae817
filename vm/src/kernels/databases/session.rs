//! The connections of one run, and the results that it remembers.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use shardpath_scalar::clause::Clause;
use smallvec::SmallVec;

use crate::host::{Database, REFUSED_QUERY, TableColumn};
use crate::keys::{Partitions, hash};
use crate::lift::Object;
use crate::{Fault, Host, List, Table, Value};

/// The most databases that stay open. Only URLs that come from the data can reach it.
const MAX_SESSIONS: usize = 64;

/// A session forgets its selections once they hold more values than this, unless they are few.
const MAX_REMEMBERED: usize = 1 << 20;
/// Only clauses that come from the data can reach it.
const MAX_STATEMENTS: usize = 1 << 16;
const FEW_QUERIES: usize = 16;
/// How many values an empty selection counts for.
const ENTRY_WEIGHT: usize = 4;

/// The databases that a run has opened, by URL. Its workers share them.
#[derive(Debug, Clone, Default)]
pub struct Databases(Arc<Mutex<HashMap<String, Value<'static>>>>);

impl Object for Databases {}

impl Databases {
    pub(super) fn open(&self, url: &str, host: &dyn Host) -> Result<Value<'static>, Fault> {
        let mut open = lock(&self.0);
        if let Some(session) = open.get(url) {
            return Ok(session.clone());
        }
        if open.len() == MAX_SESSIONS {
            open.clear();
        }
        let session = DatabaseSession {
            database: host.database(url)?,
            columns: Results::default(),
            statements: Results::default(),
            numbered: 0.into(),
            selections: Results::default(),
            selected: 0.into(),
        };
        Ok(open.entry(url.to_owned()).or_insert(Value::object(session)).clone())
    }
}

pub(crate) struct DatabaseSession {
    database: Box<dyn Database>,
    /// The columns that have been read whole, as the keys of tables.
    columns: Results,
    statements: Results,
    /// How many statements have been given a number. One that is forgotten gets another.
    numbered: AtomicUsize,
    selections: Results,
    /// About how many values the selections hold.
    selected: AtomicUsize,
}

impl Object for DatabaseSession {}

/// By query. Whoever asks first runs it, and the others wait.
#[derive(Default)]
struct Results {
    answers: Partitions<Answer>,
    count: AtomicUsize,
}

enum Answer {
    Promised(Arc<OnceLock<QueryResult>>),
    Known(Value<'static>),
}

impl Default for Answer {
    fn default() -> Self {
        Self::Promised(Arc::default())
    }
}

type QueryResult = Result<Value<'static>, Fault>;

impl Results {
    fn remember(&self, query: &Query, ask: impl FnOnce() -> QueryResult) -> QueryResult {
        let hash = hash(&query.0);
        let known = self.answers.update(hash, &query.0, |_, answer| match answer {
            Answer::Known(value) => Ok(value.clone()),
            Answer::Promised(promised) => Err(promised.clone()),
        });
        known.or_else(|promised| {
            let value = promised.get_or_init(ask).clone();
            self.count.fetch_add(1, Relaxed);
            value.inspect(|value| {
                self.answers.update(hash, &query.0, |_, answer| *answer = Answer::Known(value.clone()))
            })
        })
    }

    /// Says whether there were enough to forget.
    fn forget_unless_few(&self) -> bool {
        let are_many = self.count.load(Relaxed) > FEW_QUERIES;
        if are_many {
            self.count.store(0, Relaxed);
            self.answers.take();
        }
        are_many
    }
}

/// Bytes that tell a query from any other: all that `Hash` gives for its parts, which no other parts give.
struct Query(SmallVec<[u8; 128]>);

impl Query {
    fn of(parts: impl Hash) -> Self {
        let mut query = Self(SmallVec::new());
        parts.hash(&mut query);
        query
    }

    fn bind(&mut self, value: &Value) {
        match value {
            Value::Text(text) => (b't', text).hash(self),
            Value::Int(number) => (b'i', number).hash(self),
            Value::Float(number) => (b'f', number.to_bits()).hash(self),
            Value::List(list) => {
                (b'l', list.items().len()).hash(self);
                list.items().iter().for_each(|item| self.bind(item));
            }
            other => (b'?', std::mem::discriminant(other), other.to_string()).hash(self),
        }
    }
}

impl Hasher for Query {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes.iter().copied());
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl DatabaseSession {
    pub(super) fn contains<'v>(
        &self,
        column: TableColumn,
        keys: impl Iterator<Item = Value<'v>>,
    ) -> Result<Vec<bool>, Fault> {
        self.database.contains(column, &keys.collect::<Vec<_>>())
    }

    /// Reads the column once, and compares as the keys of a table are compared.
    pub(super) fn contains_cached<'v>(
        &self,
        column: TableColumn,
        keys: impl Iterator<Item = Value<'v>>,
    ) -> Result<Vec<bool>, Fault> {
        let known = self.columns.remember(&Query::of(column), || {
            let mut known = Table::default();
            let all = self.database.select(column, &Clause::default(), &[]);
            self.release();
            for found in all? {
                known.insert(&found, Value::None);
            }
            Ok(known.into())
        })?;
        Ok(keys.map(|key| matches!(&known, Value::Table(known) if known.get(&key).is_some())).collect())
    }

    /// Must follow a batch's selections.
    pub(super) fn release(&self) {
        self.database.release();
    }

    /// A number for all of a selection but its values, which keeps the keys of its results short.
    pub(super) fn statement(&self, column: TableColumn, clause: &Clause) -> QueryResult {
        self.statements.remember(&Query::of((column, clause)), || {
            if self.statements.count.load(Relaxed) > MAX_STATEMENTS {
                self.statements.forget_unless_few();
            }
            Ok(self.numbered.fetch_add(1, Relaxed).into())
        })
    }

    pub(super) fn select(&self, statement: i64, column: TableColumn, clause: &Clause, values: &[Value]) -> QueryResult {
        let mut query = Query::of(statement as u32);
        values.iter().for_each(|value| query.bind(value));
        self.selections.remember(&query, || {
            let found = self.database.select(column, clause, values);
            let size = ENTRY_WEIGHT + query.0.len() / size_of::<Value>() + found.as_ref().map_or(0, Vec::len);
            if self.selected.fetch_add(size, Relaxed) > MAX_REMEMBERED && self.selections.forget_unless_few() {
                self.selected.store(0, Relaxed);
            }
            Ok(found?.into_iter().collect::<List>().into())
        })
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A query that the database refuses is the data's fault only if the data may have had a say in its text.
pub(super) fn blame(fault: Fault, is_literal: bool) -> Fault {
    match (fault.code(), is_literal) {
        (REFUSED_QUERY, true) => Fault::outage(fault.message()),
        (REFUSED_QUERY, false) => Fault::new("database", fault.message()),
        _ => fault,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_bind_differently_make_different_queries() {
        let list = |items: &[&'static str]| Value::from(items.iter().copied().collect::<List>());
        let pairs: [[Value; 2]; _] = [
            ["1".into(), "".into()],
            ["".into(), "1".into()],
            [Value::Int(1), "".into()],
            [Value::Float(1.0), "".into()],
            [true.into(), "".into()],
            [Value::None, "".into()],
            [list(&["1"]), list(&[])],
            [list(&[]), list(&["1"])],
        ];
        let bytes = |pair: &[Value; 2]| {
            let mut query = Query::of(());
            pair.iter().for_each(|value| query.bind(value));
            query.0
        };
        assert_eq!(pairs.iter().map(bytes).collect::<foldhash::HashSet<_>>().len(), pairs.len());
    }
}
