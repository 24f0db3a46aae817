//! Binding the variables of a `where` clause.

use std::fmt::Write;

use shardpath_scalar::clause::{Clause, is_name_part};

use crate::Datum;

/// What a variable of a clause is bound to.
#[derive(Debug, Clone, PartialEq)]
pub enum Parameter {
    /// One value.
    One(Datum),
    /// A list in parentheses, for `in`.
    List(Vec<Datum>),
}

/// How a kind of database spells what is bound.
pub(crate) struct SqlDialect {
    /// What stands before a parameter's number.
    pub(crate) marker: char,
    /// What stands around a whole list's parameter in place of `IN`, and of `NOT IN`.
    pub(crate) among: [&'static str; 2],
    pub(crate) not_among: [&'static str; 2],
}

/// What one of a query's parameters holds.
pub(crate) enum Bound<'p> {
    One(&'p Datum),
    Among(&'p [Datum]),
}

impl SqlDialect {
    /// The query `select` narrowed by a clause, and the values to bind to it.
    pub(crate) fn narrow<'p>(
        &self,
        select: String,
        clause: &Clause,
        parameters: &'p [Parameter],
    ) -> (String, Vec<Bound<'p>>) {
        let (mut sql, mut bound) = (select, Vec::new());
        if !clause.variables.is_empty() || !clause.end.is_empty() {
            sql.push_str(" WHERE ");
        }
        for ((before, _), parameter) in clause.variables.iter().zip(parameters) {
            sql.push_str(before);
            let (values, [open, close]) = match parameter {
                Parameter::One(value) => (vec![Bound::One(value)], [" ", " "]),
                // A database takes only so many parameters.
                Parameter::List(values) if drop_last_word(&mut sql, "in") => {
                    let test = if drop_last_word(&mut sql, "not") { self.not_among } else { self.among };
                    (vec![Bound::Among(values)], test)
                }
                Parameter::List(values) => (values.iter().map(Bound::One).collect(), ["(", ")"]),
            };
            sql.push_str(open);
            for (place, value) in values.into_iter().enumerate() {
                bound.push(value);
                _ = write!(sql, "{}{}{}", if place > 0 { ", " } else { "" }, self.marker, bound.len());
            }
            sql.push_str(close);
        }
        (sql + &clause.end, bound)
    }
}

/// Whether the SQL ended in this word, which it then has lost.
fn drop_last_word(sql: &mut String, word: &str) -> bool {
    let start = sql.trim_end().trim_end_matches(is_name_part).len();
    let is_last = sql[start..].trim_end().eq_ignore_ascii_case(word);
    if is_last {
        sql.truncate(start);
    }
    is_last
}
