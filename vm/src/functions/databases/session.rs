//! The connections of one run, and the results that it remembers.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use shardpath_sql::{Clause, Column, Database, Datum, Error, Parameter};

use crate::lift::Object;
use crate::{Fault, List, Table, Value};

/// The most databases that stay open. Only URLs that come from the data can reach it.
const MAX_SESSIONS: usize = 64;

/// A session forgets its selections once they hold more values than this, unless they are few.
const MAX_REMEMBERED: usize = 1 << 20;
const FEW_QUERIES: usize = 16;

/// The databases that a run has opened, by URL. Its workers share them.
#[derive(Debug, Clone, Default)]
pub struct Databases(Arc<Mutex<HashMap<String, Value<'static>>>>);

impl Object for Databases {}

impl Databases {
    pub(super) fn open(&self, url: &str) -> Result<Value<'static>, Fault> {
        let mut open = lock(&self.0);
        if let Some(session) = open.get(url) {
            return Ok(session.clone());
        }
        if open.len() == MAX_SESSIONS {
            open.clear();
        }
        let session = Session {
            database: Database::new(url)?,
            columns: Mutex::default(),
            selections: Mutex::default(),
            selected: 0.into(),
        };
        Ok(open.entry(url.to_owned()).or_insert(Value::object(session)).clone())
    }
}

pub(crate) struct Session {
    database: Database,
    /// The columns that have been read whole, as the keys of tables.
    columns: Results,
    selections: Results,
    /// About how many values the selections hold.
    selected: AtomicUsize,
}

impl Object for Session {}

/// By query. Whoever asks first runs it, and the others wait.
type Results = Mutex<HashMap<String, Arc<OnceLock<Result<Value<'static>, Fault>>>>>;

impl Session {
    pub(super) fn contains<'v>(
        &self,
        column: Column,
        keys: impl Iterator<Item = Value<'v>>,
    ) -> Result<Vec<bool>, Fault> {
        Ok(self.database.contains(column, &keys.map(|key| datum(&key)).collect::<Vec<_>>())?)
    }

    /// Reads the column once, and compares as the keys of a table are compared.
    pub(super) fn contains_cached<'v>(
        &self,
        column: Column,
        keys: impl Iterator<Item = Value<'v>>,
    ) -> Result<Vec<bool>, Fault> {
        let known = remember(&self.columns, format!("{column:?}"), || {
            let mut known = Table::default();
            for found in self.database.select(column, &Clause::default(), &[])? {
                known.insert(&value(found), Value::None);
            }
            Ok(known.into())
        })?;
        Ok(keys.map(|key| matches!(&known, Value::Table(known) if known.get(&key).is_some())).collect())
    }

    pub(super) fn select(&self, column: Column, clause: &Clause, values: &[Value]) -> Result<Value<'static>, Fault> {
        let parameters = clause.variables().zip(values).map(|(name, value)| match value {
            Value::None => Err(Fault::new("database", format_args!("@{name} has no value for the `where` clause"))),
            Value::List(list) => Ok(Parameter::List(list.items().iter().map(datum).collect())),
            other => Ok(Parameter::One(datum(other))),
        });
        let parameters: Vec<Parameter> = parameters.collect::<Result<_, _>>()?;
        let query = format!("{column:?} {clause:?} {parameters:?}");
        let weight = query.len() / size_of::<Value>();
        remember(&self.selections, query, || {
            let found = self.database.select(column, clause, &parameters);
            let size = weight + found.as_ref().map_or(0, Vec::len);
            if self.selected.fetch_add(size, Relaxed) > MAX_REMEMBERED && lock(&self.selections).len() > FEW_QUERIES {
                lock(&self.selections).clear();
                self.selected.store(0, Relaxed);
            }
            Ok(found?.into_iter().map(value).collect::<List>().into())
        })
    }
}

fn remember(
    results: &Results,
    query: String,
    ask: impl FnOnce() -> Result<Value<'static>, Fault>,
) -> Result<Value<'static>, Fault> {
    let result = lock(results).entry(query).or_default().clone();
    result.get_or_init(ask).clone()
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::new("database", error)
    }
}

fn datum(value: &Value) -> Datum {
    match value {
        Value::None => Datum::Null,
        Value::Bool(truth) => Datum::Bool(*truth),
        Value::Int(_) | Value::Big(_) => value.to_integer().map_or(Datum::Null, Datum::Int),
        Value::Float(number) => Datum::Float(*number),
        Value::Date(day) => Datum::Date(*day),
        Value::DateTime(moment) => Datum::DateTime(*moment),
        other => Datum::Text(other.to_string()),
    }
}

fn value(datum: Datum) -> Value<'static> {
    match datum {
        Datum::Null => Value::None,
        Datum::Bool(truth) => truth.into(),
        Datum::Int(number) => number.into(),
        Datum::Float(number) => number.into(),
        Datum::Text(text) => text.into(),
        Datum::Date(day) => day.into(),
        Datum::DateTime(moment) => moment.into(),
    }
}
