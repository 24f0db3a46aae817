//! Ordering values of any kind: as numbers, else as dates, else as text.

use std::cmp::Ordering;

use shardpath_scalar::number;

use super::{Example, Vote};
use crate::column::Lane;
use crate::kernels::convert::quick_float;
use crate::lift::{Arg, Binding};
use crate::{Column, Context, Effect, Fault, Kernel, Mask, Prepare, Value};

functions! {
    /// Whether `a` is above `b`: as numbers if both are, else as dates if both are, else as text.
    /// It is false if either is missing.
    #[function(
        names = &["gt", "above", "after"],
        vote = Vote::Value,
        example = Example("$[1*][ gt(#qty, 9) ]", "qty\n9\n10", "10"),
    )]
    fn gt(a: Comparand<'_, 'a>, b: Comparand<'_, 'a>) -> bool {
        a.holds(b, |a, b| a > b, Ordering::is_gt)
    }

    /// Whether `a` is above `b` or level with it. Values compare as for `gt`.
    #[function(
        names = &["gte", "ge"],
        vote = Vote::Value,
        example = Example("$[1*][ gte(#qty, 9) ]", "qty\n8\n9", "9"),
    )]
    fn gte(a: Comparand<'_, 'a>, b: Comparand<'_, 'a>) -> bool {
        a.holds(b, |a, b| a >= b, Ordering::is_ge)
    }

    /// Whether `a` is below `b`. Values compare as for `gt`.
    #[function(
        names = &["lt", "below", "before"],
        vote = Vote::Value,
        example = Example(r#"$[1*][ lt(#due, "2024-03-01") ]"#, "due\n2/28/2024\n12/1/2024", "2/28/2024"),
    )]
    fn lt(a: Comparand<'_, 'a>, b: Comparand<'_, 'a>) -> bool {
        a.holds(b, |a, b| a < b, Ordering::is_lt)
    }

    /// Whether `a` is below `b` or level with it. Values compare as for `gt`.
    #[function(
        names = &["lte", "le"],
        vote = Vote::Value,
        example = Example("$[1*][ lte(#price, 5) ]", "price\n$5\n5.01", "$5"),
    )]
    fn lte(a: Comparand<'_, 'a>, b: Comparand<'_, 'a>) -> bool {
        a.holds(b, |a, b| a <= b, Ordering::is_le)
    }
}

/// What is known ahead about where a value stands among others.
#[derive(Clone, Copy)]
enum Rank {
    /// It is exactly this number.
    Number(f64),
    /// It is no number, and is this instant.
    Moment(i64),
    Unknown,
}

kernel! {
    fn rank_numbers(value: &Value<'a>) -> Option<f64> {
        quick_float(value)
    }

    fn rank_moments(value: &Value<'a>, context: &Context<'a>) -> Option<i64> {
        let moment = value.to_datetime(context.today())?;
        as_number(value).is_none().then(|| moment.instant())
    }
}

/// Ranks a column as numbers or as dates, whichever its first row is. The other rows are compared the long way.
static RANK: Kernel = Kernel::by_hand("rank", Effect::Pure, |call, out| {
    let sample = call.operands.get(0).get(call.rows.first());
    let is_date = quick_float(&sample).is_none() && rank_moments(&sample, call.context).is_some();
    ((if is_date { &rank_moments::KERNEL } else { &rank_numbers::KERNEL }).run)(call, out);
});

/// An argument that is to be compared with another.
#[derive(Clone, Copy)]
pub(crate) struct Comparand<'r, 'a> {
    rank: Rank,
    column: &'r Column<'a>,
    row: usize,
    context: &'r Context<'a>,
}

impl Comparand<'_, '_> {
    /// Whether a relation holds, which is given both on floats and on an order.
    #[inline(always)]
    fn holds(self, other: Self, on_floats: impl Fn(f64, f64) -> bool, on_order: impl Fn(Ordering) -> bool) -> bool {
        match (self.rank, other.rank) {
            (Rank::Number(a), Rank::Number(b)) => on_floats(a, b),
            (Rank::Moment(a), Rank::Moment(b)) => on_order(a.cmp(&b)),
            _ => order(self.column, other.column, self.row, self.context).is_some_and(on_order),
        }
    }
}

#[inline(never)]
fn order<'a>(a: &Column<'a>, b: &Column<'a>, row: usize, context: &Context<'a>) -> Option<Ordering> {
    let (a, b) = (a.get(row), b.get(row));
    if a.is_none() || b.is_none() {
        return None;
    }
    if let Some((a, b)) = as_number(&a).and_then(|a| Some((a, as_number(&b)?))) {
        return a.compare_numbers(&b);
    }
    let instant = |value: &Value| value.to_datetime(context.today()).map(|moment| moment.instant());
    Some(match instant(&a).and_then(|a| Some((a, instant(&b)?))) {
        Some((a, b)) => a.cmp(&b),
        None => context.text_of(&a).cmp(context.text_of(&b)),
    })
}

/// The number that a value is or spells. Whole numbers stay exact.
fn as_number<'a>(value: &Value<'a>) -> Option<Value<'a>> {
    match value {
        Value::Text(text) => {
            let float = number::loose_float(text)?;
            Some(number::plain_int(text).map_or(float.into(), Value::from))
        }
        Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Float(_) => Some(value.clone()),
        _ => None,
    }
}

/// The values, their ranks, and the ranks' lanes, of which at most one is not empty.
pub(crate) struct Ranked<'c, 'a> {
    column: &'c Column<'a>,
    ranks: &'c Column<'a>,
    numbers: &'c [f64],
    moments: &'c [i64],
    stride: usize,
    context: &'c Context<'a>,
}

impl<'r, 'c: 'r, 'a: 'c> Arg<'r, 'c, 'a> for Comparand<'r, 'a> {
    type View = Ranked<'c, 'a>;
    const FALLIBLE: bool = false;

    fn prepare() -> Prepare {
        Prepare::Beside(&RANK)
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        let (column, ranks) = (binding.call.operands.next(), binding.call.operands.next());
        binding.add_odd(if ranks.lane == Lane::Open { &Mask::ALL } else { &ranks.odd });
        let numbers = if ranks.lane == Lane::Float { &ranks.floats[..] } else { &[] };
        let moments = if ranks.lane == Lane::Int { &ranks.ints[..] } else { &[] };
        Ranked { column, ranks, numbers, moments, stride: ranks.stride(), context: binding.call.context }
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        let rank = match (view.numbers.get(row & view.stride), view.moments.get(row & view.stride)) {
            _ if !quick && view.ranks.odd.has(row) => Rank::Unknown,
            (Some(&number), _) => Rank::Number(number),
            (_, Some(&instant)) => Rank::Moment(instant),
            _ => Rank::Unknown,
        };
        Ok(Self { rank, column: view.column, row, context: view.context })
    }
}
