//! Tests on values of any kind, and their text.

use std::cmp::Ordering;

use shardpath_scalar::{date, number, text};
use smallvec::SmallVec;

use super::convert::quick_float;
use super::plain::{same_as_short, where_present};
use super::ranks::Comparand;
use crate::column::Blocks;
use crate::keys::same;
use crate::lift::{KernelCall, Object, Rest, Scalar, Unwatched, Verbatim};
use crate::{BATCH_ROWS, Column, Context, Effect, Fault, Kernel, List, Mask, Notation, Value};

/// The kind of a fault, as a constant for [`fail_with`](fail_with::KERNEL).
#[derive(Debug)]
pub struct FaultCode(pub &'static str);

impl Object for FaultCode {}

/// `value`: whether it is `True` itself.
pub static IS_TRUE: Kernel =
    Kernel::by_hand("is_true", Effect::Pure, |call, out| out.set_truths(call.rows, &call.operands.get(0).truths));

/// `result`: whether the call that gave it had a fault of the kind `range`.
pub static OUT_OF_RANGE: Kernel =
    Kernel::by_hand("out_of_range", Effect::Pure, |call, out| failed_with("range", &call, out));

/// `result`: the rows on which the call that gave it met an [outage](Fault::outage).
pub static IS_OUTAGE: Kernel =
    Kernel::by_hand("is_outage", Effect::Pure, |call, out| failed_with(Fault::OUTAGE, &call, out));

fn failed_with<'a>(code: &str, call: &crate::lift::KernelCall<'_, 'a>, out: &mut crate::Column<'a>) {
    let (result, mut rows) = (call.operands.get(0), Mask::NONE);
    if !result.faulted.is_empty() {
        call.rows.each(|row| rows.set(row, result.fault(row).is_some_and(|fault| fault.code() == code)));
    }
    out.set_truths(call.rows, &rows);
}

kernel! {
    /// Whether the value is anything but None.
    pub fn is_some(value: &Value<'a>) -> bool {
        !value.is_none()
    }

    /// Whether the value is not none-like.
    #[fast_path(where_present::<true>)]
    pub fn is_present(value: &Value<'a>, context: &Context<'a>) -> bool {
        !context.is_missing(value)
    }

    /// The value's truth.
    pub fn as_bool(value: &Value<'a>) -> bool {
        value.as_bool()
    }

    /// Fails where the value is none-like.
    #[fast_path(where_present::<true>)]
    pub fn require(value: &Value<'a>, context: &Context<'a>) -> Result<bool, Fault> {
        match context.is_missing(value) {
            true => Err(Fault::required(value).of_operand(0)),
            false => Ok(true),
        }
    }

    /// Fails with a message.
    pub fn fail_with(message: &Value<'a>, code: &FaultCode) -> Result<bool, Fault> {
        Err(Fault::new(code.0, message))
    }

    /// Whether the values are equal, as keys and the items of stacks are compared.
    pub fn same_value(a: &Value<'a>, b: &Value<'a>) -> bool {
        a == b
    }

    /// Whether the values are equal, or their printed forms are once trimmed.
    #[fast_path(same_as_short::<true>)]
    pub fn same_form(a: &Value<'a>, b: &Value<'a>, context: &Context<'a>) -> bool {
        match (a, b) {
            (Value::Text(a), Value::Text(b)) => same(text::strip(a).as_bytes(), text::strip(b).as_bytes()),
            (Value::Int(a), Value::Int(b)) => a == b,
            _ => same_in_print(a, b, context),
        }
    }

    /// Whether `new` is a strict step from `old`: upwards if `up`, and else downwards. Anything is one from None.
    ///
    /// A number is no step from other text, nor that from a number.
    pub fn is_step(old: Unwatched<&Value<'a>>, new: Comparand<'_, 'a>, up: bool, context: &Context<'a>) -> Result<bool, Fault> {
        let (new, notation) = new.noted();
        steps((old.0, old.1), (&new, notation), if up { Ordering::Greater } else { Ordering::Less }, context)
    }

    /// The printed form of a value.
    pub fn text_of(value: &Value<'a>, context: &Context<'a>) -> Verbatim<&'a str> {
        Verbatim(context.text_of(value))
    }

    /// The printed forms of the values, one after the other.
    #[fast_path(join_lanes::<false>)]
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

/// Whether `new` stands in this order to `old`, or that is None.
pub(super) fn steps(
    old: (&Value, Notation),
    new: (&Value, Notation),
    order: Ordering,
    context: &Context,
) -> Result<bool, Fault> {
    Ok(match quick_float(new.0, new.1).and_then(|new| Some((new, quick_float(old.0, old.1)?))) {
        Some((new, old)) => new.partial_cmp(&old) == Some(order),
        None if old.0.is_none() => new.0.read_number(new.1).transpose().map(|_| true)?,
        None => step_slowly(old, new, context)? == Some(order),
    })
}

#[inline(never)]
fn step_slowly(old: (&Value, Notation), new: (&Value, Notation), context: &Context) -> Result<Option<Ordering>, Fault> {
    let date = |(value, notation): (&Value, Notation)| value.read_datetime(notation, context.today()).ok();
    Ok(match (new.0.read_number(new.1).transpose()?, old.0.read_number(old.1).transpose()?) {
        (Some(new), Some(old)) => new.compare_numbers(&old),
        (Some(_), None) if old.0.is_blank() => Some(Ordering::Greater),
        (Some(_), None) | (None, Some(_)) => None,
        _ if let Some((new, old)) = date(new).and_then(|new| Some((new, date(old)?))) => {
            Some(new?.instant().cmp(&old?.instant()))
        }
        _ => new.0.as_text().filter(|new| !new.is_empty()).zip(old.0.as_text()).map(|(new, old)| new.cmp(old)),
    })
}

/// Joins the operands on the rows where they are all text and make a short one, and gives the other rows.
pub(crate) fn join_lanes<'a, const TRIM: bool>(
    rows: &Mask,
    call: &mut KernelCall<'_, 'a>,
    out: &mut Column<'a>,
) -> Mask {
    let arena = &call.context.scratch.arena;
    combine_texts(rows, call, out, |lanes, row| {
        arena.join(lanes.iter().map(|lane| *lane.get(row))).map(|text| if TRIM { text::strip(text) } else { text })
    })
}

/// Writes what `combine` makes of the operands on the rows where they are all text, and gives the other rows.
#[inline(always)]
pub(crate) fn combine_texts<'a>(
    rows: &Mask,
    &mut KernelCall { operands: parts, .. }: &mut KernelCall<'_, 'a>,
    out: &mut Column<'a>,
    combine: impl Fn(&[Blocks<&'a str>], usize) -> Option<&'a str>,
) -> Mask {
    let lanes = parts.iter().map(|part| part.blocks(<&str>::lane(part)?));
    let Some((lanes, joined)) = lanes.collect::<Option<SmallVec<[_; 8]>>>().zip(out.text_lane()) else { return *rows };
    let (lanes, mut left) = (lanes.as_slice(), parts.iter().fold(Mask::NONE, |odd, part| odd | part.odd) & *rows);
    (*rows & !left).each(|row| match combine(lanes, row) {
        Some(text) => joined[row % BATCH_ROWS] = text,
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
pub fn key_spelt(name: &str, today: date::Date) -> Option<Value<'static>> {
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
