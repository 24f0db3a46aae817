//! State that can be gathered apart, over ranges of a file, and then combined exactly.

use std::cmp::Ordering;
use std::ops::Range;

use num_bigint::BigInt;
use shardpath_scalar::number::{Decimal, Integer};

use crate::keys::Key;
use crate::lift::VariableView;
use crate::state::Variable;
use crate::totals::Unrounded;
use crate::{End, Guess, Notation, State, Table, Value, VariableId};

/// How what a kernel left in an unset variable, over some lines, joins what the lines before them left.
///
/// A kernel declares it with `#[merge(..)]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// Whole numbers add up.
    Sum,
    /// Exact totals add up.
    Total,
    /// The lesser number stands, or the earlier of two equal ones.
    Least,
    /// The greater number stands, or the earlier of two equal ones.
    Greatest,
    /// The later value stands.
    Latest,
    /// In a table, each key's values merge in this way. New keys come last.
    ByKey(&'static Merge),
}

/// Why a program must see a file's lines in one run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Obstacle {
    /// What the program does.
    pub cause: ObstacleKind,
    /// The bytes of the rules that do it.
    pub origin: Range<usize>,
}

/// What an [`Obstacle`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObstacleKind {
    /// A line uses this variable as the lines before it left it.
    Reads(VariableId),
    /// The writes to this variable have no one [`Merge`].
    DoesNotMerge(VariableId),
    /// It may touch any variable.
    AnyVariable,
    /// It reads all of the file at once.
    WholeFile,
    /// It writes a file.
    WritesFile,
}

impl Merge {
    /// Whether the kernel would have gone on from `earlier` as it did from nothing. Rules can put anything there.
    fn applies(self, earlier: &Value, later: &Value) -> bool {
        match (self, earlier, later) {
            (Self::Latest, ..) | (_, Value::None, _) => true,
            (Self::Sum, ..) => whole(earlier).is_some() && whole(later).is_some(),
            (Self::Total, ..) => matches!(earlier, Value::Int(_) | Value::Float(_)),
            (Self::Least | Self::Greatest, ..) => earlier.compare_numbers(later).is_some(),
            (Self::ByKey(each), Value::Table(earlier), Value::Table(later)) => {
                later.iter().all(|(key, later)| earlier.get(&key).is_none_or(|earlier| each.applies(earlier, later)))
            }
            (Self::ByKey(_), ..) => false,
        }
    }

    fn apply(self, earlier: &mut Value<'static>, later: &Value<'static>) {
        *earlier = match (self, &*earlier, later) {
            (Self::Latest, ..) | (_, Value::None, _) => later.clone(),
            (Self::Sum, Value::Int(a), Value::Int(b)) if a.checked_add(*b).is_some() => Value::Int(a + b),
            (Self::Sum, a, b) => whole(a).zip(whole(b)).map(|(a, b)| Integer::from(a + b)).into(),
            (Self::Least, a, b) if b.compare_numbers(a) == Some(Ordering::Less) => later.clone(),
            (Self::Greatest, a, b) if b.compare_numbers(a) == Some(Ordering::Greater) => later.clone(),
            (Self::ByKey(each), _, Value::Table(later)) => {
                let mut variable = Variable(Some(std::mem::take(earlier)), Unrounded::default());
                if let Ok(table) = Table::open(&mut variable) {
                    later.iter().for_each(|(key, later)| each.apply(table.entry(Key::new(&key)), later));
                }
                variable.0.unwrap_or_default()
            }
            _ => return,
        };
    }
}

fn whole(value: &Value) -> Option<BigInt> {
    match value {
        Value::Int(number) => Some((*number).into()),
        Value::Big(number) => Some(BigInt::clone(number)),
        _ => None,
    }
}

impl State {
    /// Unsets a variable, and gives what is to be merged of it: its value, with all digits of each total as text.
    pub fn take(&mut self, variable: VariableId, merge: Merge) -> Option<Value<'static>> {
        let Variable(value, unrounded) = std::mem::take(&mut self.variables[usize::from(variable.0)]);
        let digits = |total: Result<Decimal, _>| Value::from(total.ok().map(|total| total.to_string()));
        Some(match (merge, value?) {
            (Merge::Total, value) => digits(unrounded.total(&value, Notation::LITERAL)),
            (Merge::ByKey(Merge::Total), Value::Table(totals)) => {
                let mut table = Table::default();
                totals
                    .iter()
                    .enumerate()
                    .for_each(|(place, (key, _))| table.insert(&key, digits(totals.total_at(place))));
                table.into()
            }
            (_, value) => value,
        })
    }

    /// Whether [`merge`](Self::merge) gives what running the later lines on this state would have.
    pub fn can_merge(&self, variable: VariableId, merge: Merge, later: &Value) -> bool {
        merge.applies(self.variables[usize::from(variable.0)].value(), later)
    }

    /// Joins to a variable what later lines made of it, from unset.
    pub fn merge(&mut self, variable: VariableId, merge: Merge, later: &Value<'static>) {
        let variable = &mut self.variables[usize::from(variable.0)];
        let total =
            |digits: &Value| digits.as_text().and_then(|digits| digits.parse::<Decimal>().ok()).unwrap_or_default();
        // What applies cannot fail.
        match (merge, later) {
            (Merge::Total, _) => _ = variable.add(Notation::LITERAL, &total(later)),
            (Merge::ByKey(Merge::Total), Value::Table(later)) if let Ok(table) = Table::open(variable) => {
                later.iter().for_each(|(key, later)| _ = table.add(Key::new(&key), Notation::LITERAL, &total(later)));
            }
            _ => merge.apply(variable.0.get_or_insert_default(), later),
        }
    }

    /// Notes that later lines ended the run, if they did.
    pub fn merge_end(&mut self, end: Option<End>) {
        self.guess.end = self.guess.end.or(end);
    }
}

impl Guess {
    /// Whether no rule has changed the headers between the two.
    pub fn has_headers_of(&self, other: &Self) -> bool {
        self.headers == other.headers
    }
}
