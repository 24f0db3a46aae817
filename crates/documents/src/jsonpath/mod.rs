//! JSONPath, in the dialect of Python's `jsonpath_ng.ext`.

mod filter;
mod parser;
mod skim;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use shardpath_scalar::number::Integer;

use self::filter::Condition;
use crate::{DocumentLimits, Error};
use shardpath_scalar::json::Json;

/// A compiled path.
#[derive(Debug)]
pub struct JsonPath(Segments);

/// Each step starts from all that the one before it selects.
type Segments = Vec<Segment>;

#[derive(Debug)]
enum Segment {
    Root,
    Field(String),
    AllFields,
    Index(i64),
    Slice(Slice),
    /// The value itself, and all that is within it.
    Descend,
    Union(Vec<Segments>),
    /// The value itself, if the path does or does not select anything from it.
    Where(Segments, bool),
    Filter(Vec<Condition>),
    Length,
    Keys,
}

#[derive(Debug, Clone, Copy)]
struct Slice {
    start: Option<i64>,
    end: Option<i64>,
    stride: i64,
}

impl Slice {
    /// The indexes that Python's slice takes of so many items.
    fn indexes(self, count: usize) -> impl Iterator<Item = usize> {
        let count = count as i64;
        let (first, last) = if self.stride > 0 { (0, count) } else { (count - 1, -1) };
        let resolve =
            |bound: i64| if bound < 0 { bound + count } else { bound }.clamp(first.min(last), first.max(last));
        let (start, end) = (self.start.map_or(first, resolve), self.end.map_or(last, resolve));
        let indexes = std::iter::successors(Some(start), move |index| index.checked_add(self.stride));
        indexes.take_while(move |index| index.cmp(&end) == 0.cmp(&self.stride)).map(|index| index as usize)
    }
}

impl JsonPath {
    /// Compiles a path. What the dialect has beyond selecting, such as arithmetic and sorting, is refused by name.
    pub fn new(source: &str, limits: DocumentLimits) -> Result<Self, Error> {
        parser::parse(source, limits).map(Self)
    }

    /// Shows each value that the path selects to `visit`, in order.
    pub fn select(&self, document: &Json, visit: &mut dyn FnMut(&Json)) -> Result<(), Error> {
        let budget = StepBudget { document, left: Cell::new(FIRST_BUDGET), is_raised: Cell::new(false) };
        Traversal { root: document, budget: &budget }.follow(&self.0, document, &mut |hit| {
            visit(hit);
            Ok(())
        })
    }
}

const FIRST_BUDGET: usize = 1_000_000;
const BUDGET_PER_VALUE: usize = 200;

/// How many more steps may be taken. Without a bound, a short path of unions could take exponentially many.
struct StepBudget<'w> {
    document: &'w Json<'w>,
    left: Cell<usize>,
    /// Whether the document's size has been allowed for. Only the rare path that needs it pays for the count.
    is_raised: Cell<bool>,
}

impl StepBudget<'_> {
    fn spend(&self) -> Result<(), Error> {
        fn size(value: &Json) -> usize {
            1 + value.children().map(size).sum::<usize>()
        }
        self.left.set(match self.left.get() {
            0 if self.is_raised.replace(true) => {
                return Err(Error::new("limit", "the path visits the same values too many times"));
            }
            0 => size(self.document) * BUDGET_PER_VALUE,
            left => left - 1,
        });
        Ok(())
    }
}

type Visit<'v> = &'v mut dyn FnMut(&Json) -> Result<(), Error>;

#[derive(Clone, Copy)]
struct Traversal<'w> {
    root: &'w Json<'w>,
    budget: &'w StepBudget<'w>,
}

impl Traversal<'_> {
    fn follow(self, steps: &[Segment], value: &Json, visit: Visit) -> Result<(), Error> {
        self.budget.spend()?;
        match steps {
            [] => visit(value),
            [step, rest @ ..] => self.take(step, value, &mut |next| self.follow(rest, next, visit)),
        }
    }

    fn take(self, step: &Segment, value: &Json, visit: Visit) -> Result<(), Error> {
        let whole = |count: usize| Json::Int(Integer::Small(count as i64));
        match (step, value) {
            (Segment::Root, _) => visit(self.root),
            (Segment::Field(name), Json::Map(members)) => {
                members.iter().find(|(key, _)| key == name).map_or(Ok(()), |(_, value)| visit(value))
            }
            (Segment::AllFields, Json::Map(_)) => value.children().try_for_each(visit),
            (Segment::Index(index), Json::List(items)) => nth(items.iter(), *index).map_or(Ok(()), visit),
            (Segment::Index(index), Json::Text(text)) => {
                nth(text.chars(), *index).map_or(Ok(()), |character| visit(&Json::Text(character.to_string().into())))
            }
            (Segment::Slice(slice), Json::List(items)) => {
                slice.indexes(items.len()).try_for_each(|at| visit(&items[at]))
            }
            (Segment::Slice(_), Json::Null) => Ok(()),
            // Any other value stands for a list of one.
            (Segment::Slice(slice), _) => slice.indexes(1).try_for_each(|_| visit(value)),
            (Segment::Descend, _) => descend(value, visit),
            (Segment::Union(paths), _) => paths.iter().try_for_each(|path| self.follow(path, value, visit)),
            (Segment::Where(path, wanted), _) if self.any(path, value, &|_| Ok(true))? == *wanted => visit(value),
            (Segment::Filter(conditions), _) => value.children().try_for_each(|item| {
                let within = Traversal { root: item, ..self };
                if within.satisfies(conditions)? { visit(item) } else { Ok(()) }
            }),
            (Segment::Length, Json::Text(text)) => visit(&whole(text.chars().count())),
            (Segment::Length, Json::List(items)) => visit(&whole(items.len())),
            (Segment::Length, Json::Map(members)) => visit(&whole(members.len())),
            (Segment::Keys, Json::Map(members)) => {
                members.iter().try_for_each(|(key, _)| visit(&Json::Text(key.clone())))
            }
            _ => Ok(()),
        }
    }

    fn satisfies(self, conditions: &[Condition]) -> Result<bool, Error> {
        conditions.iter().try_fold(true, |so_far, Condition { path, test }| {
            Ok(so_far && self.any(path, self.root, &|hit| test.holds(hit))?)
        })
    }

    /// Whether the path selects a value that passes the test.
    fn any(self, path: &[Segment], value: &Json, test: &dyn Fn(&Json) -> Result<bool, Error>) -> Result<bool, Error> {
        let mut found = false;
        self.follow(path, value, &mut |hit| test(hit).map(|passes| found |= passes))?;
        Ok(found)
    }
}

fn descend(value: &Json, visit: Visit) -> Result<(), Error> {
    visit(value)?;
    value.children().try_for_each(|child| descend(child, visit))
}

/// An index below zero counts from the end.
fn nth<T>(mut items: impl DoubleEndedIterator<Item = T>, index: i64) -> Option<T> {
    if index < 0 { items.nth_back(!index as usize) } else { items.nth(index as usize) }
}
