//! Read-only look-ups in SQLite and PostgreSQL.
//!
//! Values are always bound and names always quoted. No error holds a password. The drivers are heavy, and a crate of
//! their own keeps them out of the engine's rebuilds.

#![cfg_attr(not(all(feature = "sqlite", feature = "postgres")), allow(unused, reason = "drivers use the rest"))]

mod dialect;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use dialect::Parameter;
use shardpath_scalar::clause::Clause;
use shardpath_scalar::date::{self, Date, DateTime};
use shardpath_scalar::number::Integer;

/// The most connections to one server. A file has one for each thread that asks at once, up to the second limit.
const SERVER_CONNECTIONS: usize = 4;
const FILE_CONNECTIONS: usize = 64;

/// What a connection may know of its surroundings, and reach in them.
pub trait Access: Send + Sync {
    /// The value of an environment variable.
    fn variable(&self, name: &str) -> Option<String>;

    /// Where the file or the socket of this name is, or why it may not be used.
    fn locate(&self, path: &Path) -> io::Result<PathBuf>;

    /// Whether any server may be asked.
    fn reaches_servers(&self) -> bool;
}

/// A value that goes to a database or comes from one.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Datum {
    Null,
    Bool(bool),
    Int(Integer),
    Float(f64),
    Text(String),
    Date(Date),
    DateTime(DateTime),
}

impl Datum {
    /// The text that a database reads as this value, unless it is null.
    fn text(&self) -> Option<String> {
        let mut text = String::new();
        match self {
            Self::Null => return None,
            Self::Bool(truth) => text = truth.to_string(),
            Self::Int(Integer::Small(number)) => text = number.to_string(),
            Self::Int(Integer::Big(number)) => text = number.to_string(),
            Self::Float(number) => text = number.to_string(),
            Self::Text(own) => text.clone_from(own),
            Self::Date(day) => date::write_date(*day, &mut text),
            Self::DateTime(moment) => date::write_datetime(*moment, &mut text),
        }
        Some(text)
    }
}

/// Why a URL is refused, or a query failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What is to blame.
    pub cause: Cause,
    message: String,
}

impl Error {
    fn unavailable(message: impl ToString) -> Self {
        Self { cause: Cause::Unavailable, message: message.to_string() }
    }

    #[cfg(not(all(feature = "sqlite", feature = "postgres")))]
    fn not_built(feature: &str) -> Self {
        Self::unavailable(format!("this database needs the feature `{feature}`, which this build lacks"))
    }
}

/// What is to blame for an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The database is missing, locked, damaged or lost.
    Unavailable,
    /// It refuses the query whatever the values are, as for a table that it does not have.
    Query,
    /// A value, such as one that a column's type cannot take.
    Value,
}

/// A column of a table or a view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColumnName<'n> {
    /// The table's name, exactly.
    pub table: &'n str,
    /// The column's name, exactly.
    pub name: &'n str,
}

impl ColumnName<'_> {
    /// `SELECT what FROM table`, where `what` is made of the column's name. The name is qualified, because SQLite
    /// takes an unknown bare one for a string.
    fn select(self, what: impl FnOnce(&str) -> String) -> String {
        format!("SELECT {} FROM {}", what(&self.qualified()), quoted(self.table))
    }

    fn qualified(self) -> String {
        format!("{}.{}", quoted(self.table), quoted(self.name))
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// What differs from one kind of database to another.
trait Connection: Send {
    /// The places of those keys that the column holds. None of them is null.
    fn find(&mut self, column: ColumnName, keys: &[&Datum]) -> Result<Vec<usize>, Error>;

    fn select(&mut self, column: ColumnName, clause: &Clause, parameters: &[Parameter]) -> Result<Vec<Datum>, Error>;

    /// Gives up any lock that selections have kept.
    fn release(&mut self) {}
}

enum Address {
    #[cfg(feature = "sqlite")]
    File(PathBuf),
    #[cfg(feature = "postgres")]
    Server(postgres::PgSettings),
}

/// A connection, or why there is none. A failed one is not tried again.
type ConnectionSlot = Option<Result<Box<dyn Connection>, Error>>;

/// A database, which any number of threads may ask at once.
pub struct ConnectionPool {
    address: Address,
    access: Arc<dyn Access>,
    slots: Vec<Mutex<ConnectionSlot>>,
}

impl ConnectionPool {
    /// Reads a URL such as `sqlite:///parts.db` or `postgresql://kit@host/parts`. It connects when it is first asked.
    /// A driver's name after `+` in the scheme is ignored.
    pub fn new(url: &str, access: Arc<dyn Access>) -> Result<Self, Error> {
        let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+_".contains(c));
        let (scheme, rest) = url.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).ok_or_else(|| {
            Error::unavailable(
                "a database is named by a URL, such as sqlite:///parts.db or postgresql://user@host/name",
            )
        })?;
        let (address, connections) = match scheme.split('+').next().unwrap_or_default().to_lowercase().as_str() {
            #[cfg(feature = "sqlite")]
            "sqlite" => (Address::File(sqlite::path(rest)?), FILE_CONNECTIONS),
            #[cfg(feature = "postgres")]
            "postgresql" | "postgres" => (Address::Server(postgres::settings(rest)?), SERVER_CONNECTIONS),
            #[cfg(not(feature = "sqlite"))]
            "sqlite" => return Err(Error::not_built("sqlite")),
            #[cfg(not(feature = "postgres"))]
            "postgresql" | "postgres" => return Err(Error::not_built("postgres")),
            other => {
                return Err(Error::unavailable(format!(
                    "`{other}` databases are not supported, only SQLite and PostgreSQL"
                )));
            }
        };
        Ok(Self { address, access, slots: std::iter::repeat_with(Mutex::default).take(connections).collect() })
    }

    /// The file that holds it, if one does.
    pub fn file(&self) -> Option<&Path> {
        match self.address {
            #[cfg(feature = "sqlite")]
            Address::File(ref path) => Some(path),
            #[cfg(feature = "postgres")]
            Address::Server(_) => None,
        }
    }

    /// For each key, whether the column holds it, as the database compares. All keys go in one query.
    pub fn contains(&self, column: ColumnName, keys: &[Datum]) -> Result<Vec<bool>, Error> {
        let (places, values): (Vec<usize>, Vec<&Datum>) =
            keys.iter().enumerate().filter(|(_, key)| **key != Datum::Null).unzip();
        let has_null = values.len() < keys.len() && {
            let clause = Clause::plain(format!("{} IS NULL LIMIT 1", column.qualified()));
            let nulls = self.select(column, &clause, &[]);
            self.release();
            !nulls?.is_empty()
        };
        let mut found: Vec<bool> = keys.iter().map(|key| has_null && *key == Datum::Null).collect();
        for hit in self.ask(&mut |connection| connection.find(column, &values))? {
            found[places[hit]] = true;
        }
        Ok(found)
    }

    /// The column's values in the rows that the clause selects. It takes a parameter for each of its variables.
    pub fn select(&self, column: ColumnName, clause: &Clause, parameters: &[Parameter]) -> Result<Vec<Datum>, Error> {
        self.ask(&mut |connection| connection.select(column, clause, parameters))
    }

    /// Ends a series of selections, which share a lock on a file until then. Whoever is using a connection releases that.
    pub fn release(&self) {
        for mut idle in self.slots.iter().filter_map(|slot| slot.try_lock().ok()) {
            match &mut *idle {
                Some(connection) => connection.iter_mut().for_each(|connection| connection.release()),
                None => break,
            }
        }
    }

    /// Uses an idle connection or a new one, or else waits for the first. So only the first must succeed.
    fn ask<T>(&self, query: &mut dyn FnMut(&mut dyn Connection) -> Result<T, Error>) -> Result<T, Error> {
        if let Some(mut idle) = self.slots.iter().find_map(|slot| slot.try_lock().ok()) {
            match self.ask_in(&mut idle, query) {
                Err(Error { cause: Cause::Unavailable, .. }) => {}
                answer => return answer,
            }
        }
        self.ask_in(&mut self.slots[0].lock().unwrap_or_else(PoisonError::into_inner), query)
    }

    /// A connection that fails a query is replaced once. If the new one fails it too, the slot is lost for good.
    fn ask_in<T>(
        &self,
        slot: &mut ConnectionSlot,
        query: &mut dyn FnMut(&mut dyn Connection) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut is_replaced = false;
        loop {
            let connection = slot.get_or_insert_with(|| self.connect()).as_mut().map_err(|error| error.clone())?;
            match query(connection.as_mut()) {
                Err(error @ Error { cause: Cause::Unavailable, .. }) => {
                    *slot = std::mem::replace(&mut is_replaced, true).then_some(Err(error));
                }
                answer => return answer,
            }
        }
    }

    fn connect(&self) -> Result<Box<dyn Connection>, Error> {
        match self.address {
            #[cfg(feature = "sqlite")]
            Address::File(ref path) => sqlite::connect(path, &*self.access),
            #[cfg(feature = "postgres")]
            Address::Server(ref settings) => postgres::connect(settings, &*self.access),
        }
    }
}
