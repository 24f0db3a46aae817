//! Several sets of rules in one program, which pass each line from one to the next.
//!
//! Each member has its own variables, headers, end and [`Outcome`]. The compiler keeps them apart with the kernels
//! here, so that planning and running need not know of them.

use crate::lift::{Object, Rest};
use crate::{Effect, End, Headers, Kernel, List, Outcome, Program, Scan, Value, VariableId, align};

/// One set of rules within a [`Program`].
#[derive(Debug)]
pub struct ProgramMember {
    /// The lines that it looks at.
    pub scan: Scan,
    /// The variables that it names.
    pub variables: Vec<VariableId>,
    /// The table of the fields that it adds to its metadata, if it can add any.
    pub metadata: Option<VariableId>,
    /// The variables that are set once it has stopped, and once an error has ended it.
    pub ends: [(End, VariableId); 2],
}

/// The headers of each member. Until one changes its own, the file's stand for all.
#[derive(Debug)]
struct EachOwn(Vec<Value<'static>>);

impl Object for EachOwn {}

pub(crate) fn own_headers<'v, 'a>(all: &'v Value<'a>, member: usize) -> &'v Value<'a> {
    all.as_object().and_then(|EachOwn(each)| each.get(member)).unwrap_or(all)
}

/// The headers of every member, or the only ones.
pub(crate) fn each_headers<'v>(all: &'v Value) -> impl Iterator<Item = &'v Headers> {
    let each = all.as_object().into_iter().flat_map(|EachOwn(each)| each).filter_map(Value::as_object);
    each.chain(all.as_object())
}

/// `member`: makes it the one whose variables are found by name.
pub static ENTER: Kernel = Kernel::by_hand("enter", Effect::Writes, |call, _| {
    let (Some(state), Some(member)) = (call.state, call.operands.get(0).index(0)) else {
        unreachable!("it runs in the turn, on a constant")
    };
    state.enter(member);
});

kernel! {
    /// One member's headers, among those that a line starts with.
    pub fn headers_of(all: &Value<'a>, member: i64) -> Value<'a> {
        own_headers(all, member as usize).clone()
    }

    /// The headers that the next line starts with. They are `old` itself if no member has changed its own.
    pub fn all_headers(old: &Value<'a>, each: Rest<'_, 'a>) -> Value<'a> {
        match each.iter().enumerate().all(|(member, headers)| headers == *own_headers(old, member)) {
            true => old.clone(),
            false => Value::object(EachOwn(each.iter().map(|headers| headers.to_static()).collect())),
        }
    }

    /// Those of the columns that an earlier member has `left`. None stands for all columns.
    pub fn columns_left(columns: &Value<'a>, left: &Value<'a>) -> Value<'a> {
        match (columns, left) {
            (Value::List(columns), Value::List(left)) => {
                left.items().iter().filter(|column| columns.position(column).is_some()).cloned().collect::<List>().into()
            }
            (Value::None, _) => left.clone(),
            _ => align::both_left(columns, left).unwrap_or_else(|| columns.clone()),
        }
    }

    /// The columns that are left, with a cell that has been inserted into the line at an index.
    pub fn columns_with(left: &Value<'a>, index: i64) -> Value<'a> {
        let Value::List(left) = left else { return left.clone() };
        let moved = |column: &Value<'static>| match *column {
            Value::Int(column) if column >= index => Value::Int(column + 1),
            _ => column.clone(),
        };
        let (before, after) = left.items().split_at(left.items().len().min(index as usize));
        before.iter().map(moved).chain([index.into()]).chain(after.iter().map(moved)).collect::<List>().into()
    }
}

impl Program {
    /// The scan of each member, or its own if it has none.
    pub fn scans(&self) -> impl Iterator<Item = &Scan> {
        self.members.iter().map(|member| &member.scan).chain(self.members.is_empty().then_some(&self.scan))
    }
}

impl<'a> Outcome<'a> {
    /// The outcome of each member, or this one if the program has none.
    pub(crate) fn parts(&mut self) -> &mut [Self] {
        if self.members.is_empty() { std::slice::from_mut(self) } else { &mut self.members }
    }

    /// The outcome of each member, or this one if the program has none.
    pub fn into_members(mut self) -> Vec<Self> {
        let mut members = std::mem::take(&mut self.members);
        for (member, own) in members.iter_mut().enumerate() {
            own.headers = self.headers.iter().map(|(line, all)| (*line, own_headers(all, member).clone())).collect();
            own.end = if own.lines_read < self.lines_read { Some(End::Stop) } else { self.end };
        }
        if members.is_empty() { vec![self] } else { members }
    }
}
