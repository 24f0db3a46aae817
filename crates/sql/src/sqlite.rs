//! SQLite, which is built in.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::OnceLock;

use rusqlite::types::{Assign, ToSql, Value, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, params_from_iter};
use shardpath_scalar::number::Integer;

use crate::dialect::{Bound, SqlDialect};
use crate::{Access, Cause, Clause, ColumnName, Connection, Datum, Error, Parameter};

/// The plus takes the affinity from the values, so that they compare as those of a list in parentheses do.
const DIALECT: SqlDialect = SqlDialect {
    marker: '?',
    among: [" IN (SELECT +value FROM rarray(", "))"],
    not_among: [" NOT IN (SELECT +value FROM rarray(", "))"],
};

/// The file that a URL names after its `://`.
pub(crate) fn path(rest: &str) -> Result<PathBuf, Error> {
    match rest.split('?').next().and_then(|rest| rest.strip_prefix('/')) {
        None | Some("" | ":memory:") => {
            Err(Error::unavailable("the URL names no file: write sqlite:///relative/path or sqlite:////absolute/path"))
        }
        Some(path) => Ok(path.into()),
    }
}

pub(crate) fn connect(path: &Path, access: &dyn Access) -> Result<Box<dyn Connection>, Error> {
    let refusal = |cause: &dyn std::fmt::Display| {
        Error::unavailable(format!("cannot open the database {}: {cause}", path.display()))
    };
    // An absolute path cannot be taken for one of SQLite's own URIs.
    let file = access.locate(path).and_then(|file| file.canonicalize()).map_err(|cause| refusal(&cause))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(file, flags).map_err(|cause| refusal(&cause))?;
    rusqlite::vtab::array::load_module(&connection)?;
    Ok(Box::new(connection))
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let cause = match error.sqlite_error_code() {
            Some(ErrorCode::Unknown | ErrorCode::TooBig | ErrorCode::TypeMismatch) | None => Cause::Value,
            _ => Cause::Unavailable,
        };
        // The query's text depends on the size of the batch, which no message may.
        let message = if let rusqlite::Error::SqlInputError { msg, .. } = error { msg } else { error.to_string() };
        Self { cause, message: format!("SQLite: {message}") }
    }
}

/// SQLite has one code for a query that it cannot compile and for a function that fails on a value.
fn of_query(error: rusqlite::Error) -> Error {
    let error = Error::from(error);
    Error { cause: if error.cause == Cause::Value { Cause::Query } else { error.cause }, ..error }
}

impl Connection for rusqlite::Connection {
    fn find(&mut self, column: ColumnName, keys: &[&Datum]) -> Result<Vec<usize>, Error> {
        // Padding with nulls lets a few statements serve all batches. A call has no collation or affinity of its
        // own, so those of the column apply. Without an index, `IN` reads the table once and not once a key.
        let size = keys.len().next_power_of_two();
        let (rows, values) = (numbered_rows(size), column.select(str::to_owned));
        let sql = format!("SELECT column1 FROM (VALUES {rows}) WHERE ifnull(column2, NULL) IN ({values})");
        let padded = keys.iter().copied().chain(std::iter::repeat(&Datum::Null)).take(size);
        let mut statement = self.prepare_cached(&sql).map_err(of_query)?;
        let hits = statement.query_map(params_from_iter(padded), |row| row.get(0).map(|place: u32| place as usize))?;
        Ok(hits.collect::<Result<_, _>>()?)
    }

    fn select(&mut self, column: ColumnName, clause: &Clause, parameters: &[Parameter]) -> Result<Vec<Datum>, Error> {
        // On its own, each query would lock and unlock the file, which is most of the work.
        if self.is_autocommit() {
            self.prepare_cached("BEGIN")?.raw_execute()?;
        }
        let (sql, values) = DIALECT.narrow(column.select(str::to_owned), clause, parameters);
        let mut statement = self.prepare_cached(&sql).map_err(of_query)?;
        if statement.parameter_count() != values.len() {
            return Err(of_query(rusqlite::Error::InvalidParameterCount(values.len(), statement.parameter_count())));
        }
        for (number, value) in (1..).zip(values) {
            match value {
                Bound::One(value) => statement.raw_bind_parameter::<usize, _>(number, value)?,
                Bound::Among(values) => {
                    statement.raw_bind_parameter(number, Rc::new(Vec::from_iter(values.iter().map(stored))))?
                }
            }
        }
        let rows = statement.raw_query().mapped(|row| {
            Ok(match row.get_ref(0)? {
                ValueRef::Null => Datum::Null,
                ValueRef::Integer(number) => Datum::Int(Integer::Small(number)),
                ValueRef::Real(number) => Datum::Float(number),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Datum::Text(str::from_utf8(bytes)?.to_owned()),
            })
        });
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn release(&mut self) {
        if !self.is_autocommit() {
            // Nothing has been written. If this fails, the lock goes with the connection.
            _ = self.prepare_cached("ROLLBACK").and_then(|mut statement| statement.raw_execute());
        }
    }
}

/// `(0, ?), (1, ?)` and so on, for a `size` that is a power of two.
fn numbered_rows(size: usize) -> &'static str {
    static BY_POWER: [OnceLock<String>; usize::BITS as usize] = [const { OnceLock::new() }; _];
    BY_POWER[size.ilog2() as usize]
        .get_or_init(|| (0..size).map(|place| format!("({place}, ?)")).collect::<Vec<_>>().join(", "))
}

fn stored(datum: &Datum) -> Value {
    match datum {
        Datum::Bool(truth) => Value::Integer((*truth).into()),
        Datum::Int(Integer::Small(number)) => Value::Integer(*number),
        Datum::Float(number) => Value::Real(*number),
        other => other.text().map_or(Value::Null, Value::Text),
    }
}

impl ToSql for Datum {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Text(text) => text.to_sql(place),
            other => stored(other).to_sql(place),
        }
    }
}
