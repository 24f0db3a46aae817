//! SQL databases, and values as they see them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shardpath_scalar::clause::Clause;
use shardpath_sql::{Access, Cause, ColumnName, ConnectionPool, Datum, Error, Parameter};
use shardpath_vm::host::{Database, REFUSED_QUERY, TableColumn};
use shardpath_vm::{Fault, Host, Value};

use crate::{LocalHost, Reach};

struct SqlDatabase(ConnectionPool);

pub(crate) fn open(host: &LocalHost, url: &str) -> Result<Box<dyn Database>, Fault> {
    Ok(Box::new(SqlDatabase(ConnectionPool::new(url, Arc::new(host.clone())).map_err(fault)?)))
}

impl Access for LocalHost {
    fn variable(&self, name: &str) -> Option<String> {
        Host::variable(self, name)
    }

    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        Host::locate(self, path)
    }

    fn reaches_servers(&self) -> bool {
        self.reach != Reach::Nothing
    }
}

impl Database for SqlDatabase {
    fn file(&self) -> Option<&Path> {
        self.0.file()
    }

    fn contains(&self, TableColumn { table, name }: TableColumn, keys: &[Value]) -> Result<Vec<bool>, Fault> {
        self.0.contains(ColumnName { table, name }, &Vec::from_iter(keys.iter().map(datum))).map_err(fault)
    }

    fn select(
        &self,
        TableColumn { table, name }: TableColumn,
        clause: &Clause,
        values: &[Value],
    ) -> Result<Vec<Value<'static>>, Fault> {
        let found = self.0.select(ColumnName { table, name }, clause, &parameters(clause, values)?).map_err(fault)?;
        Ok(found.into_iter().map(value).collect())
    }

    fn release(&self) {
        self.0.release();
    }
}

fn fault(error: Error) -> Fault {
    match error.cause {
        Cause::Unavailable => Fault::outage(error),
        Cause::Query => Fault::new(REFUSED_QUERY, error),
        Cause::Value => Fault::new("database", error),
    }
}

fn parameters(clause: &Clause, values: &[Value]) -> Result<Vec<Parameter>, Fault> {
    let parameters = clause.variables().zip(values).map(|(name, value)| match value {
        Value::None => Err(Fault::new("database", format_args!("@{name} has no value for the `where` clause"))),
        Value::List(list) => Ok(Parameter::List(list.items().iter().map(datum).collect())),
        other => Ok(Parameter::One(datum(other))),
    });
    parameters.collect()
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
