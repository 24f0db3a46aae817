//! Stacks and tables in variables. What only looks into one is pure, and takes the variable's value.

use std::cmp::Ordering;

use shardpath_scalar::window;

use crate::keys::Key;
use crate::lift::{Optional, Rest, VariableView, Verbatim};
use crate::state::Variable;
use crate::{Context, Fault, List, Table, Value};

kernel! {
    /// Fails unless the value can name a variable.
    pub fn variable_name(name: &Value<'a>) -> Result<bool, Fault> {
        match name.as_text() {
            Some(text) if !text.is_empty() => Ok(true),
            _ => Err(Fault::misfit(name, "the name of a variable").of_operand(0)),
        }
    }

    /// The text, which it must be.
    pub fn text_key(key: &'a str) -> Verbatim<&'a str> {
        Verbatim(key)
    }

    /// Whether the value is a stack.
    pub fn is_stack(value: &Value<'a>) -> bool {
        matches!(value, Value::List(_))
    }

    /// Whether the value is a table.
    pub fn is_table(value: &Value<'a>) -> bool {
        matches!(value, Value::Table(_))
    }

    /// Whether the value is anything but text.
    pub fn is_not_text(value: &Value<'a>) -> bool {
        value.as_text().is_none()
    }

    /// Pushes values. `distinct` leaves out those that the stack has, and `skip_none` the none-like and empty stacks.
    pub fn push(distinct: bool, skip_none: bool, values: Rest<'_, 'a>, context: &Context<'a>, stack: &mut List) -> Result<(), Fault> {
        values.try_each(|value, _| {
            let is_nothing = || context.is_missing(value) || matches!(value, Value::List(list) if list.items().is_empty());
            if !(skip_none && is_nothing() || distinct && stack.position(value).is_some()) {
                stack.push(value.to_item()?);
            }
            Ok(())
        })
    }

    /// As [`push`](push::KERNEL), for the stack under a key.
    pub fn push_under(
        key: Key<'_>,
        distinct: bool,
        skip_none: bool,
        values: Rest<'_, 'a>,
        context: &Context<'a>,
        table: &mut Table,
    ) -> Result<(), Fault> {
        push(distinct, skip_none, values, context, table.entry(key).open_stack()?)
    }

    /// Takes the last value off.
    pub fn pop(context: &Context<'a>, stack: &mut List) -> Value<'a> {
        stack.pop().map_or(Value::None, |value| context.borrow(&value))
    }

    /// Makes the variable a stack, of the value that it has if it has one.
    pub fn make_stack(variable: &mut Variable) -> Result<(), Fault> {
        match variable.or_start(|| List::default().into()) {
            Value::List(_) => {}
            other => *other = List::from_iter([other.to_item()?]).into(),
        }
        Ok(())
    }

    /// Unsets the variable.
    pub fn unset(variable: &mut Variable) -> () {
        variable.0 = None;
    }

    /// Sorts the stack, if the variable has a value.
    pub fn sort(order: Optional<&Value<'a>>, variable: &mut Variable) -> Result<(), Fault> {
        if variable.value().is_none() {
            return Ok(());
        }
        let stack = List::open(variable)?;
        let filled = || stack.items().iter().filter(|item| item.as_text() != Some(""));
        if let Some((a, b)) = filled().zip(filled().skip(1)).find(|(a, b)| compare(a, b).is_none()) {
            return Err(Fault::new("type", format_args!("{} and {} have no order", a.brief(), b.brief())));
        }
        let descends = order.0.is_some_and(|order| match order.as_text() {
            Some(word) => word == "desc" || word.eq_ignore_ascii_case("true"),
            None => order.as_bool(),
        });
        stack.rearrange(sorted_places(stack.items(), descends));
        Ok(())
    }

    /// The item at an index, or None. An index below zero counts from the end.
    pub fn item_at(stack: &Value<'a>, index: i64, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        let items = as_stack(stack)?.items();
        let index = usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok();
        Ok(index.and_then(|index| items.get(index)).map_or(Value::None, |item| context.borrow(item)))
    }

    /// How many items or keys there are.
    pub fn size_of(collection: &Value<'a>) -> Result<usize, Fault> {
        Ok(match collection {
            Value::None => 0,
            Value::Table(table) => table.len(),
            other => as_stack(other)?.items().len(),
        })
    }

    /// The index of the first equal item, or -1.
    pub fn index_in(stack: &Value<'a>, wanted: &Value<'a>) -> Result<i64, Fault> {
        Ok(as_stack(stack)?.position(wanted).map_or(-1, |index| index as i64))
    }

    /// The items from one index to another, which is included, or else to the end.
    pub fn slice_of(stack: &Value<'a>, from: i64, to: Optional<i64>) -> Result<List, Fault> {
        let items = as_stack(stack)?.items();
        let to = to.0.unwrap_or(items.len() as i64 - 1);
        if !(0 <= from && from <= to && to < items.len() as i64) {
            return Err(Fault::new("range", format_args!("a stack of {} has no items {from} to {to}", items.len())));
        }
        Ok(items[from as usize..=to as usize].iter().cloned().collect())
    }

    /// The value of a table's key or else the default, or a stack's item. Anything else has None.
    pub fn look_up(
        collection: &Value<'a>,
        key: &Value<'a>,
        context: &Context<'a>,
        default: Optional<&Value<'a>>,
    ) -> Value<'a> {
        let found = match (collection, key) {
            (Value::Table(table), _) => match table.get(key) {
                None | Some(Value::None) => return default.0.cloned().unwrap_or_default(),
                found => found,
            },
            (Value::List(list), Value::Int(index @ 0..)) => list.items().get(*index as usize),
            _ => None,
        };
        found.map_or(Value::None, |value| context.borrow(value))
    }
}

fn as_stack<'v>(value: &'v Value) -> Result<&'v List, Fault> {
    if let Value::List(list) = value { Ok(list) } else { Err(Fault::misfit(value, "a stack")) }
}

/// The places of the items in their order. Equal ones keep theirs.
///
/// Texts lie all over memory, so they are sorted by a number made of their start, and only compared where that ties.
fn sorted_places(items: &[Value], descends: bool) -> impl Iterator<Item = usize> + use<> {
    const START: usize = 7;
    let are_texts = items.iter().all(|item| item.as_text().is_some());
    let start_of = |item: &Value| match item.as_text().filter(|_| are_texts) {
        Some(text) => window::words(text.as_bytes())[0].swap_bytes() & !0xFF | text.len().min(START + 1) as u64,
        None => u64::MAX,
    };
    let flip = if descends { u64::MAX } else { 0 };
    let mut keys: Vec<(u64, usize)> = items.iter().map(|item| start_of(item) ^ flip).zip(0..).collect();
    keys.sort_by_key(|&(start, _)| start);
    for ties in keys.chunk_by_mut(|a, b| a.0 == b.0).filter(|ties| (ties[0].0 ^ flip) & 0xFF > START as u64) {
        ties.sort_by(|&(_, a), &(_, b)| {
            let order = compare(&items[a], &items[b]).unwrap_or(Ordering::Equal);
            if descends { order.reverse() } else { order }
        });
    }
    keys.into_iter().map(|(_, place)| place)
}

/// A total order among the values of each kind that has one. Empty text is the lowest of any, and NaN the highest number.
fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    let is_nan = |value: &Value| match value {
        Value::Float(number) => Some(number.is_nan()),
        Value::Bool(_) | Value::Int(_) | Value::Big(_) => Some(false),
        _ => None,
    };
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        (Value::Text(empty), _) if empty.is_empty() => Some(Ordering::Less),
        (_, Value::Text(empty)) if empty.is_empty() => Some(Ordering::Greater),
        (Value::Date(a), Value::Date(b)) => Some(a.cmp(b)),
        (Value::DateTime(a), Value::DateTime(b)) => Some(a.instant().cmp(&b.instant())),
        _ => Some(is_nan(a)?.cmp(&is_nan(b)?).then(a.compare_numbers(b).unwrap_or(Ordering::Equal))),
    }
}
