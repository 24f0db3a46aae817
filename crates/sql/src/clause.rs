//! A `where` clause in which `@name` stands for a bound value.

use std::fmt::Write;

use crate::Datum;

/// What a variable of a clause is bound to.
#[derive(Debug, Clone, PartialEq)]
pub enum Parameter {
    /// One value.
    One(Datum),
    /// A list in parentheses, for `in`.
    List(Vec<Datum>),
}

/// SQL that selects rows.
#[derive(Debug, Clone, Default, Hash)]
pub struct Clause {
    /// Each variable, with the SQL before it.
    variables: Vec<(String, String)>,
    end: String,
}

/// How a kind of database spells what is bound.
pub(crate) struct Dialect {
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

impl Clause {
    /// Finds the variables outside quotes and comments. A leading `where` is dropped, and empty text selects all rows.
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        let first_word = text.find(|c| !is_name_part(c)).unwrap_or(text.len());
        let mut rest = if text[..first_word].eq_ignore_ascii_case("where") { &text[first_word..] } else { text };
        let mut clause = Self::default();
        while let Some(first) = rest.chars().next() {
            let through =
                |open: usize, close: &str| rest[open..].find(close).map_or(rest.len(), |at| open + at + close.len());
            let length = match rest.as_bytes() {
                [b'\'' | b'"', ..] => through(1, &rest[..1]),
                [b'-', b'-', ..] => through(2, "\n"),
                [b'/', b'*', ..] => through(2, "*/"),
                [b'@', b'@', ..] => 2,
                [b'@', ..] => rest[1..].find(|c| !is_name_part(c)).map_or(rest.len(), |at| at + 1),
                _ => first.len_utf8(),
            };
            let token;
            (token, rest) = rest.split_at(length);
            match token.strip_prefix('@').filter(|name| name.starts_with(is_name_part)) {
                Some(name) => clause.variables.push((std::mem::take(&mut clause.end), name.to_owned())),
                None => clause.end.push_str(token),
            }
        }
        clause
    }

    pub(crate) fn plain(sql: String) -> Self {
        Self { variables: Vec::new(), end: sql }
    }

    /// The names of its variables, in order, each as often as it occurs.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|(_, name)| name.as_str())
    }

    /// The query `select` narrowed by this clause, and the values to bind to it.
    pub(crate) fn apply<'p>(
        &self,
        select: String,
        parameters: &'p [Parameter],
        dialect: &Dialect,
    ) -> (String, Vec<Bound<'p>>) {
        let (mut sql, mut bound) = (select, Vec::new());
        if !self.variables.is_empty() || !self.end.is_empty() {
            sql.push_str(" WHERE ");
        }
        for ((before, _), parameter) in self.variables.iter().zip(parameters) {
            sql.push_str(before);
            let (values, [open, close]) = match parameter {
                Parameter::One(value) => (vec![Bound::One(value)], [" ", " "]),
                // A database takes only so many parameters.
                Parameter::List(values) if drop_last_word(&mut sql, "in") => {
                    let test = if drop_last_word(&mut sql, "not") { dialect.not_among } else { dialect.among };
                    (vec![Bound::Among(values)], test)
                }
                Parameter::List(values) => (values.iter().map(Bound::One).collect(), ["(", ")"]),
            };
            sql.push_str(open);
            for (place, value) in values.into_iter().enumerate() {
                bound.push(value);
                _ = write!(sql, "{}{}{}", if place > 0 { ", " } else { "" }, dialect.marker, bound.len());
            }
            sql.push_str(close);
        }
        (sql + &self.end, bound)
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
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
