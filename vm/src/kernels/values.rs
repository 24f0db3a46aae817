//! Tests on values of any kind, and their text.

use std::cmp::Ordering;

use shardpath_scalar::{date, number, text};
use smallvec::SmallVec;

use super::plain::{same_as_short, where_present};
use crate::keys::same;
use crate::lift::{Call, Object, Rest, Scalar, Verbatim};
use crate::{BATCH_ROWS, Column, Context, Effect, Fault, Kernel, List, Mask, Value};

/// The kind of a fault, as a constant for [`fail_with`](fail_with::KERNEL).
#[derive(Debug)]
pub struct Code(pub &'static str);

impl Object for Code {}

/// `value`: whether it is `True` itself.
pub static IS_TRUE: Kernel =
    Kernel::by_hand("is_true", Effect::Pure, |call, out| out.set_truths(call.rows, &call.operands.get(0).truths));

/// `result`: whether the call that gave it had a fault of the kind `range`.
pub static OUT_OF_RANGE: Kernel = Kernel::by_hand("out_of_range", Effect::Pure, |call, out| {
    let (result, mut rows) = (call.operands.get(0), Mask::NONE);
    if !result.faulted.is_empty() {
        call.rows.each(|row| rows.set(row, result.fault(row).is_some_and(|fault| fault.code() == "range")));
    }
    out.set_truths(call.rows, &rows);
});

kernel! {
    /// Whether the value is anything but None.
    pub fn is_some(value: &Value<'a>) -> bool {
        !value.is_none()
    }

    /// Whether the value is not none-like.
    #[quickly(where_present::<true>)]
    pub fn is_present(value: &Value<'a>) -> bool {
        !value.is_none_like()
    }

    /// The value's truth.
    pub fn as_bool(value: &Value<'a>) -> bool {
        value.as_bool()
    }

    /// Fails where the value is none-like.
    #[quickly(where_present::<true>)]
    pub fn require(value: &Value<'a>) -> Result<bool, Fault> {
        match value.is_none_like() {
            true => Err(Fault::required().of_operand(0)),
            false => Ok(true),
        }
    }

    /// Fails with a message.
    pub fn fail_with(message: &Value<'a>, code: &Code) -> Result<bool, Fault> {
        Err(Fault::new(code.0, message))
    }

    /// Whether the values are equal, as keys and the items of stacks are compared.
    pub fn same_value(a: &Value<'a>, b: &Value<'a>) -> bool {
        a == b
    }

    /// Whether the values are equal, or their printed forms are once trimmed.
    #[quickly(same_as_short::<true>)]
    pub fn same_form(a: &Value<'a>, b: &Value<'a>, context: &Context<'a>) -> bool {
        match (a, b) {
            (Value::Text(a), Value::Text(b)) => same(text::strip(a).as_bytes(), text::strip(b).as_bytes()),
            (Value::Int(a), Value::Int(b)) => a == b,
            _ => same_in_print(a, b, context),
        }
    }

    /// Whether `new` is a strict step from `old`: upwards if `up`, and else downwards. Anything is one from None.
    pub fn is_step(old: &Value<'a>, new: &Value<'a>, up: bool) -> bool {
        let as_number = |value: &Value<'a>| match value {
            Value::Text(text) => number::plain_int(text).map(Value::from).or_else(|| {
                let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-. ".contains(&byte));
                number::plain_float(text).filter(|_| is_decimal).map(Value::from)
            }),
            other => Some(other.clone()),
        };
        let by_number = || as_number(new)?.compare_numbers(&as_number(old)?);
        let order = match (old, new) {
            (Value::None, _) => return true,
            (_, Value::None) => None,
            (_, Value::Text(new)) if new.is_empty() => None,
            (Value::Text(old), Value::Text(new)) => by_number().or_else(|| Some(new.cmp(old))),
            (Value::Date(old), Value::Date(new)) => Some(new.cmp(old)),
            (Value::DateTime(old), Value::DateTime(new)) => Some(new.instant().cmp(&old.instant())),
            _ => by_number(),
        };
        order == Some(if up { Ordering::Greater } else { Ordering::Less })
    }

    /// The printed form of a value.
    pub fn text_of(value: &Value<'a>, context: &Context<'a>) -> Verbatim<&'a str> {
        Verbatim(context.text_of(value))
    }

    /// The printed forms of the values, one after the other.
    #[quickly(join_lanes::<false>)]
    pub fn join(context: &Context<'a>, parts: Rest<'_, 'a>) -> Verbatim<&'a str> {
        Verbatim(context.write(|out| parts.each(|part| part.write(out))))
    }

    /// A stack of the values.
    pub fn list_of(items: Rest<'_, 'a>) -> List {
        items.iter().map(|item| item.to_static()).collect()
    }

    /// What a second name means in a print reference: a key, an index or `length`. Anything else is empty.
    pub fn part_of(whole: &Value<'a>, part: &Value<'a>, context: &Context<'a>) -> Verbatim<Value<'a>> {
        let name = context.text_of(part);
        let found = match whole {
            Value::List(list) if name == "length" => return Verbatim(list.items().len().into()),
            Value::List(list) => name.parse().ok().and_then(|index: usize| list.items().get(index)),
            Value::Table(table) => table.get(part).or_else(|| table.get(&key_spelt(name, context.today())?)),
            _ => None,
        };
        Verbatim(found.map_or("".into(), |value| context.borrow(value)))
    }
}

/// Joins the operands on the rows where they are all text and make a short one, and gives the other rows.
pub(crate) fn join_lanes<'a, const TRIM: bool>(
    rows: &Mask,
    &mut Call { operands: parts, context, .. }: &mut Call<'_, 'a>,
    out: &mut Column<'a>,
) -> Mask {
    let lanes = parts.iter().map(|part| part.blocks(<&str>::lane(part)?));
    let Some((lanes, joined)) = lanes.collect::<Option<SmallVec<[_; 8]>>>().zip(out.text_lane()) else { return *rows };
    let (lanes, mut left) = (lanes.as_slice(), parts.iter().fold(Mask::NONE, |odd, part| odd | part.odd) & *rows);
    (*rows & !left).each(|row| match context.scratch.arena.join(lanes.iter().map(|lane| *lane.get(row))) {
        Some(text) => joined[row % BATCH_ROWS] = if TRIM { text::strip(text) } else { text },
        None => left.set(row, true),
    });
    left
}

fn same_in_print<'a>(a: &Value<'a>, b: &Value<'a>, context: &Context<'a>) -> bool {
    let may_print_alike = a.as_text().is_some() || b.as_text().is_some();
    let both_nan = matches!((a, b), (Value::Float(a), Value::Float(b)) if a.is_nan() && b.is_nan());
    a == b || both_nan || may_print_alike && text::strip(context.text_of(a)) == text::strip(context.text_of(b))
}

/// The key that is not text and prints as `name`.
pub(crate) fn key_spelt(name: &str, today: date::Date) -> Option<Value<'static>> {
    let moment = date::guess(name, today);
    let candidates = [
        Value::None,
        (name == "True").into(),
        number::plain_int(name).into(),
        number::plain_float(name).into(),
        moment.map(|moment| moment.civil.date()).into(),
        moment.into(),
    ];
    candidates.into_iter().find(|key| key.to_string() == name)
}
