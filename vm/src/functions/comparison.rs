//! Comparing values of any kind: as numbers, else as dates, else as text.

use std::cmp::Ordering;

use bytemuck::{cast_slice, cast_slice_mut};
use shardpath_scalar::date::{DateTime, common_form, common_instants};
use shardpath_scalar::number;

use super::{Example, Vote};
use crate::column::{Blocks, Lane};
use crate::kernels::convert::{as_floats, by_blocks, quick_float};
use crate::lift::{Arg, Binding, Call};
use crate::{BATCH_ROWS, Column, Context, Effect, Fault, Kernel, Mask, Prepare, Rows, Value};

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

    /// Whether the values are equal: as numbers if both are plain ones, without commas or currency signs, and else
    /// as text. So the cell `7.0` equals 7, which under `==` it does not.
    #[function(
        names = &["eq", "equal", "equals"],
        vote = Vote::Value,
        example = Example("$[1*][ eq(#qty, 7) ]", "qty\n7.0\n70", "7.0"),
    )]
    fn eq(a: Equatable<'_, 'a>, b: Equatable<'_, 'a>) -> bool {
        match a.ranks(b) {
            Some((a, b)) => a == b,
            None => are_equal(&a.value(), &b.value(), a.context),
        }
    }

    /// The opposite of `eq`.
    #[function(
        names = &["neq", "not_equal_to"],
        vote = Vote::Value,
        example = Example("$[1*][ neq(#qty, 7) ]", "qty\n7.0\n70", "70"),
    )]
    fn neq(a: Equatable<'_, 'a>, b: Equatable<'_, 'a>) -> bool {
        !eq(a, b)
    }

    /// Whether the value lies strictly between the bounds, which may come in either order. The three compare as
    /// numbers, else as dates, else as text, and it is an error if they are not all of one of these kinds.
    /// It is false if any is missing.
    #[function(
        names = &["between", "inside"],
        vote = Vote::Value,
        example = Example("$[1*][ between(#n, 5, 10) ]", "n\n5\n7\n10", "7"),
    )]
    fn between(value: Comparand<'_, 'a>, a: Comparand<'_, 'a>, b: Comparand<'_, 'a>) -> Result<bool, Fault> {
        Ok(value.against(a, b)?.is_some_and(|(a, b)| a.is_ne() && a == b.reverse()))
    }

    /// As `between`, but the bounds are included.
    #[function(
        names = &["from_to", "range"],
        vote = Vote::Value,
        example = Example("$[1*][ from_to(#n, 5, 10) ]", "n\n5\n10\n11", "5\n10"),
    )]
    fn from_to(value: Comparand<'_, 'a>, a: Comparand<'_, 'a>, b: Comparand<'_, 'a>) -> Result<bool, Fault> {
        Ok(value.against(a, b)?.is_some_and(|(a, b)| a.is_eq() || a != b))
    }

    /// Whether the value lies strictly outside the bounds. Values compare as for `between`.
    #[function(
        names = &["beyond", "outside", "before_after"],
        vote = Vote::Value,
        example = Example("$[1*][ beyond(#n, 5, 10) ]", "n\n4\n5\n11", "4\n11"),
    )]
    fn beyond(value: Comparand<'_, 'a>, a: Comparand<'_, 'a>, b: Comparand<'_, 'a>) -> Result<bool, Fault> {
        Ok(value.against(a, b)?.is_some_and(|(a, b)| a.is_ne() && a == b))
    }
}

/// What is known ahead about where a value stands among others: a float that it is exactly, and the lane of that.
///
/// Numbers are ranked in the lane of floats. Dates are ranked by their instants, whose bits fill that of integers.
type Rank = Option<(Lane, f64)>;

/// The rank of an instant, unless it is far off and within a second.
#[inline(always)]
fn rank_of(instant: i64) -> Option<i64> {
    (instant as f64 as i64 == instant).then_some((instant as f64).to_bits().cast_signed())
}

kernel! {
    fn rank_numbers(value: &Value<'a>) -> Option<f64> {
        quick_float(value)
    }

    fn rank_moments(value: &Value<'a>, context: &Context<'a>) -> Option<i64> {
        #[inline(never)]
        fn in_any_form(value: Value, context: &Context) -> Option<i64> {
            let moment = value.to_datetime(context.today())?;
            as_number(&value).is_none().then(|| moment.instant())
        }
        let common = value.as_text().and_then(|text| common_form(text.as_bytes(), DateTime::instant));
        rank_of(common.or_else(|| in_any_form(value.clone(), context))?)
    }
}

/// Ranks a column as numbers or as dates, whichever its first row is. The other rows are compared the long way.
static RANK: Kernel = Kernel::by_hand("rank", Effect::Pure, |call, out| {
    let from = call.operands.get(0);
    let starts_with_date = || {
        let sample = from.get(call.rows.first());
        quick_float(&sample).is_none() && rank_moments(&sample, call.context).is_some()
    };
    // In a cycle, an earlier row may have chosen.
    match (if out.lane == Lane::Open { starts_with_date() } else { out.lane == Lane::Int }, call.rows) {
        (false, _) => (RANK_AS_NUMBERS.run)(call, out),
        (true, Rows::One(_)) => (rank_moments::KERNEL.run)(call, out),
        (true, Rows::Many(rows)) => {
            out.open(Lane::Int, BATCH_ROWS);
            let left = by_blocks(from, rows, cast_slice_mut(&mut out.ints), common_instants);
            (rank_moments::KERNEL.run)(Call { rows: Rows::Many(&left), ..call }, out);
        }
    }
});

static RANK_AS_NUMBERS: Kernel =
    Kernel::by_hand("rank_as_numbers", Effect::Pure, |call, out| as_floats(&rank_numbers::KERNEL, call, out));

/// An argument that is to be compared with another. Only if it is `DATED` can its text stand for a date.
#[derive(Clone, Copy)]
pub(crate) struct Comparand<'r, 'a, const DATED: bool = true> {
    rank: Rank,
    column: &'r Column<'a>,
    row: usize,
    context: &'r Context<'a>,
}

type Equatable<'r, 'a> = Comparand<'r, 'a, false>;

impl<'a, const DATED: bool> Comparand<'_, 'a, DATED> {
    #[inline(always)]
    fn value(self) -> Value<'a> {
        self.column.get(self.row)
    }

    /// Its rank and the other's, if they are of one kind.
    #[inline(always)]
    fn ranks(self, other: Self) -> Option<(f64, f64)> {
        let ((own_lane, own), (other_lane, other)) = (self.rank?, other.rank?);
        (own_lane == other_lane).then_some((own, other))
    }

    /// How it compares with each of two bounds, if the three have an order.
    #[inline(always)]
    fn against(self, a: Self, b: Self) -> Result<Option<(Ordering, Ordering)>, Fault> {
        match (self.ranks(a), self.ranks(b)) {
            (Some((own, a)), Some((_, b))) => Ok(own.partial_cmp(&a).zip(own.partial_cmp(&b))),
            _ => order_three(&[self.value(), a.value(), b.value()], self.context),
        }
    }

    /// Whether a relation holds, which is given both on floats and on an order.
    #[inline(always)]
    fn holds(self, other: Self, on_floats: impl Fn(f64, f64) -> bool, on_order: impl Fn(Ordering) -> bool) -> bool {
        match self.ranks(other) {
            Some((a, b)) => on_floats(a, b),
            None => order(self.column, other.column, self.row, self.context).is_some_and(on_order),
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
    Some(match instant(&a, context).and_then(|a| Some((a, instant(&b, context)?))) {
        Some((a, b)) => a.cmp(&b),
        None => context.text_of(&a).cmp(context.text_of(&b)),
    })
}

#[inline(never)]
fn order_three<'a>(values: &[Value<'a>; 3], context: &Context<'a>) -> Result<Option<(Ordering, Ordering)>, Fault> {
    fn all<'a, T>([own, a, b]: &[Value<'a>; 3], read: impl Fn(&Value<'a>) -> Option<T>) -> Option<[T; 3]> {
        Some([read(own)?, read(a)?, read(b)?])
    }
    if let Some([own, a, b]) = all(values, as_number) {
        return Ok(own.compare_numbers(&a).zip(own.compare_numbers(&b)));
    }
    if let Some([own, a, b]) = all(values, |value| instant(value, context)) {
        return Ok(Some((own.cmp(&a), own.cmp(&b))));
    }
    let misfit = |fits: &dyn Fn(&Value) -> bool| values.iter().position(|value| !value.is_none_like() && !fits(value));
    if misfit(&|value| value.as_text().is_some()).is_some()
        && let Some(no_number) = misfit(&|value| as_number(value).is_some())
        && let Some(no_date) = misfit(&|value| instant(value, context).is_some())
    {
        let has_date = values.iter().any(|value| matches!(value, Value::Date(_) | Value::DateTime(_)));
        let (place, wanted) = if has_date { (no_date, "a date") } else { (no_number, "a number") };
        // Each argument has its ranks beside it.
        return Err(Fault::misfit(&values[place], wanted).of_operand(2 * place));
    }
    let texts = all(values, |value| (!value.is_none()).then(|| context.text_of(value)));
    Ok(texts.map(|[own, a, b]| (own.cmp(a), own.cmp(b))))
}

#[inline(never)]
fn are_equal<'a>(a: &Value<'a>, b: &Value<'a>, context: &Context<'a>) -> bool {
    let plain = |value: &Value<'a>| match value {
        Value::Text(text) if number::plain_float(text).is_none() => None,
        other => as_number(other),
    };
    match plain(b).and_then(|b| Some((plain(a)?, b))) {
        Some((a, b)) => a == b,
        None => a.is_none() == b.is_none() && context.text_of(a) == context.text_of(b),
    }
}

fn instant(value: &Value, context: &Context) -> Option<i64> {
    value.to_datetime(context.today()).map(|moment| moment.instant())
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

/// The values and their ranks.
pub(crate) struct Ranked<'c, 'a> {
    column: &'c Column<'a>,
    ranks: &'c Column<'a>,
    lane: Option<Blocks<'c, f64>>,
    context: &'c Context<'a>,
}

impl<'r, 'c: 'r, 'a: 'c, const DATED: bool> Arg<'r, 'c, 'a> for Comparand<'r, 'a, DATED> {
    type View = Ranked<'c, 'a>;
    const FALLIBLE: bool = false;

    fn prepare() -> Prepare {
        Prepare::Beside(if DATED { &RANK } else { &RANK_AS_NUMBERS })
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        let (column, ranks) = (binding.call.operands.next(), binding.call.operands.next());
        let lane = match ranks.lane {
            Lane::Float => ranks.blocks(&ranks.floats),
            Lane::Int => ranks.blocks(cast_slice(&ranks.ints)),
            _ => None,
        };
        let is_like_the_first = *binding.ranks.get_or_insert(ranks.lane) == ranks.lane;
        binding.add_odd(if lane.is_some() && is_like_the_first { &ranks.odd } else { &Mask::ALL });
        Ranked { column, ranks, lane, context: binding.call.context }
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        let rank = match quick {
            // All are then of one kind, whichever that is.
            true => Some((Lane::Float, *view.lane.expect("no row is quick without a lane").get(row))),
            false => view.lane.filter(|_| !view.ranks.odd.has(row)).map(|lane| (view.ranks.lane, *lane.get(row))),
        };
        Ok(Self { rank, column: view.column, row, context: view.context })
    }
}
