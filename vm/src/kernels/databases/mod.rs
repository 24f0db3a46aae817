//! Look-ups in SQL databases. They only read, so they run in parallel like any pure kernel.

mod session;

use shardpath_scalar::clause::Clause;

pub use self::session::Databases;
use self::session::{DatabaseSession, blame};
use crate::host::TableColumn;
use crate::lift::{Arg, Binding, CallStorage, KernelCall, Object, Ret};
use crate::state::Variable;
use crate::{Column, Context, Effect, Fault, Kernel, List, Rows, State, Value};

impl Object for Clause {}

/// The run's [`Databases`]. What depends on it is not folded, so compiling reaches no database.
pub static DATABASES: Kernel = Kernel::by_hand("databases", Effect::Line, |KernelCall { rows, context, .. }, out| {
    out.fill(rows, Value::object(context.scratch.databases.clone()));
});

/// `value session table column cache is_literal`: whether the column holds the value. A batch's values go in one query.
pub static SQL_IN: Kernel = Kernel { fallible: true, ..Kernel::by_hand("sql_in", Effect::Pure, sql_in) };

/// `session column table clause values is_literal statement`: a stack of the column's values in the rows that the clause selects.
/// `values` are those of its variables. `is_literal` says that the rules spell out the names and the clause.
pub static SELECT_ROWS: Kernel = Kernel { run: select_batch, ..select_rows::declare() };

fn select_batch<'a>(call: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let (rows, sessions) = (call.rows, call.operands.get(0));
    (select_rows::KERNEL.run)(call, out);
    let rows = if sessions.is_uniform() { Rows::One(rows.first()) } else { rows };
    rows.each(|row| sessions.object(row).into_iter().for_each(DatabaseSession::release));
}

kernel! {
    /// The database's file, or None if it has a server. Fails on a URL that is of no use.
    pub fn database_file(url: &'a str, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        Ok(context.checker().database(url)?.file().map(|path| path.display().to_string()).into())
    }

    /// The run's one session with a database.
    pub fn open_database(databases: &Databases, url: Option<&'a str>, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        databases.open(url.ok_or_else(|| Fault::outage("the URL of the database has no value"))?, context.host())
    }

    /// Prepares a `where` clause. None selects all rows.
    pub fn read_clause(text: Option<&'a str>) -> Value<'a> {
        Value::object(Clause::new(text.unwrap_or_default()))
    }

    /// The names of a clause's variables.
    pub fn clause_variables(clause: &Clause) -> List {
        clause.variables().map(str::to_owned).collect()
    }

    /// The values of a clause's variables.
    pub fn clause_values(clause: &Clause, state: &State) -> List {
        let value_of = |wanted| state.variables().find(|&(name, _)| name == wanted).map(|(_, value)| value.clone());
        clause.variables().map(value_of).collect()
    }

    /// The number by which a session knows a selection, whatever its values. A selection fails on its names before this.
    pub fn statement_number(session: &DatabaseSession, name: &'a str, table: &'a str, clause: &Clause) -> Result<Value<'a>, Fault> {
        session.statement(TableColumn { table, name }, clause)
    }

    fn select_rows(
        session: &DatabaseSession,
        name: &'a str,
        table: &'a str,
        clause: &Clause,
        values: &Value<'a>,
        is_literal: bool,
        statement: i64,
    ) -> Result<Value<'a>, Fault> {
        let values = if let Value::List(values) = values { values.items() } else { &[] };
        session.select(statement, TableColumn { table, name }, clause, values).map_err(|fault| blame(fault, is_literal))
    }

    /// As [`SELECT_ROWS`], but it keeps to its first result.
    pub fn select_once(
        session: &DatabaseSession,
        name: &'a str,
        table: &'a str,
        clause: &Clause,
        values: &Value<'a>,
        is_literal: bool,
        statement: i64,
        result: &mut Variable,
    ) -> Result<Value<'a>, Fault> {
        if result.0.is_none() {
            let found = select_rows(session, name, table, clause, values, is_literal, statement);
            session.release();
            result.set(&found?);
        }
        Ok(result.value().clone())
    }
}

/// Where a row's value is looked for.
#[derive(Clone, Copy)]
struct Lookup<'q> {
    session: &'q DatabaseSession,
    column: TableColumn<'q>,
    cached: bool,
}

impl PartialEq for Lookup<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.session, other.session) && self.column == other.column && self.cached == other.cached
    }
}

fn sql_in<'a>(mut call: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let (rows, mut room) = (call.rows, CallStorage::default());
    let (values, sessions) = (call.operands.next(), call.operands.next());
    let mut binding = Binding::new(call, &mut room);
    let (mut tables, mut names) = (<&str>::bind(&mut binding), <&str>::bind(&mut binding));
    let (cached, is_literal) = (bool::bind(&mut binding), bool::bind(&mut binding));

    let (mut groups, mut answers) = (Vec::<(Lookup, Vec<usize>)>::new(), Vec::new());
    rows.each(|row| {
        let Some(session) = sessions.object(row) else { return answers.push((row, Ok(false))) };
        let question = match (<&str>::read(&mut tables, row, false), <&str>::read(&mut names, row, false)) {
            (Ok(table), Ok(name)) => Lookup { session, column: TableColumn { table, name }, cached: cached.has(row) },
            (Err(fault), _) | (_, Err(fault)) => return answers.push((row, Err(fault))),
        };
        match groups.iter_mut().find(|(asked, _)| *asked == question) {
            Some((_, rows)) => rows.push(row),
            None => groups.push((question, vec![row])),
        }
    });
    for (Lookup { session, column, cached }, rows) in groups {
        let keys = rows.iter().map(|&row| values.get(row));
        match if cached { session.contains_cached(column, keys) } else { session.contains(column, keys) } {
            Ok(found) => answers.extend(rows.into_iter().zip(found.into_iter().map(Ok))),
            Err(fault) => {
                answers.extend(rows.into_iter().map(|row| (row, Err(blame(fault.clone(), is_literal.has(row))))))
            }
        }
    }
    // Faults are recorded in the order of their rows.
    answers.sort_by_key(|&(row, _)| row);
    answers.into_iter().for_each(|(row, answer)| answer.store(out, row));
}
