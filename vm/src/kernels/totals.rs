//! Running totals and extremes. Totals are exact, so they never depend on shards, threads or machines.

use std::cmp::Ordering;

use shardpath_scalar::number::{Decimal, Scaled};
use shardpath_scalar::window::BLOCK;

use crate::column::{Lane, Spot};
use crate::kernels::convert::{as_floats, quick_float};
use crate::kernels::decimals::Units;
use crate::keys::Key;
use crate::lift::{Arg, AsNumber, Binding, Exact, KeptNotation, KernelCall, NoText, Noted, Supplied};
use crate::mask::each_bit;
use crate::state::Variable;
use crate::{BATCH_ROWS, Column, Effect, Fault, Kernel, Mask, Merge, Notation, Prepare, Table, Target, Value};

kernel! {
    /// Adds `amount` to the total, and gives that.
    #[merge(Merge::Total)]
    #[fast_path(sum_lane)]
    pub fn sum(amount: Exact<true>, _is_read: Supplied<bool>, kept: KeptNotation, total: &mut Variable) -> Result<NoText<f64>, Fault> {
        total.add(kept.0, &amount.0).map(NoText)
    }

    /// Adds `amount` to the total for `key`, and gives that.
    #[merge(Merge::ByKey(&Merge::Total))]
    pub fn subtotal(key: Key<'_>, amount: Exact<true>, kept: KeptNotation, totals: &mut Table) -> Result<f64, Fault> {
        totals.add(key, kept.0, &amount.0)
    }

    /// Keeps and gives the least number so far.
    #[merge(Merge::Least)]
    #[fast_path(running_extremes::<false>)]
    pub fn min(amount: Summand<'_, 'a>, kept: KeptNotation, least: &mut Variable) -> Result<NoText<Value<'a>>, Fault> {
        keep_extreme(amount, Ordering::Less, kept.0, least).map(NoText)
    }

    /// Keeps and gives the greatest number so far.
    #[merge(Merge::Greatest)]
    #[fast_path(running_extremes::<true>)]
    pub fn max(amount: Summand<'_, 'a>, kept: KeptNotation, greatest: &mut Variable) -> Result<NoText<Value<'a>>, Fault> {
        keep_extreme(amount, Ordering::Greater, kept.0, greatest).map(NoText)
    }

    fn parse_amounts(cell: AsNumber<&Value<'a>>) -> NoText<Value<'a>> {
        let Noted(value, notation) = cell;
        let read = |_| quick_float(value, notation).map(Ok).or_else(|| value.read_float(notation).filter(|_| !value.is_blank()));
        NoText(value.as_text().and_then(read).map_or_else(|| value.clone(), |read| read.map_or_else(Value::object, Value::Float)))
    }
}

/// Prepares an [`Summand`].
static READ_AMOUNTS: Kernel =
    Kernel::by_hand("read_amounts", Effect::Pure, |call, out| match call.operands.get(0).lane {
        Lane::Text | Lane::Stored => as_floats(&parse_amounts::KERNEL, call, out),
        _ => (parse_amounts::KERNEL.run)(call, out),
    })
    .converting_like(&parse_amounts::KERNEL);

/// A number of its own kind, or a float if it was text. Empty text is none.
#[derive(Clone, Copy)]
pub(crate) struct Summand<'r, 'a>(Option<&'r Value<'a>>);

impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for Summand<'r, 'a> {
    type View = <&'r Value<'a> as Arg<'r, 'c, 'a>>::View;

    fn prepare() -> Prepare {
        Prepare::Replace(&READ_AMOUNTS)
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        <&Value>::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        match view.value(row, quick) {
            number @ (Value::Float(_) | Value::Int(_) | Value::Big(_) | Value::Bool(_)) => Ok(Self(Some(number))),
            text @ Value::Text(_) if text.is_blank() => Ok(Self(None)),
            other => Err(Fault::misfit(other, "a number").of_operand(0)),
        }
    }
}

#[inline(always)]
fn keep_extreme<'a>(
    amount: Summand<'_, 'a>,
    beyond: Ordering,
    notation: Notation,
    extreme: &mut Variable,
) -> Result<Value<'a>, Fault> {
    if let Some(amount) = amount.0.filter(|amount| !amount.is_none_like()) {
        let order = match amount.compare_numbers(extreme.value()) {
            None => order_slowly(amount, extreme.value(), notation)?,
            order => order,
        };
        if order.is_none_or(|order| order == beyond) {
            extreme.set(amount);
        }
    }
    Ok(extreme.value().clone())
}

/// Follows a float through a lane of floats and blanks, and gives the rows from the first that is neither.
fn running_extremes<'a, const GREATEST: bool>(
    rows: &Mask,
    call: &mut KernelCall<'_, 'a>,
    out: &mut Column<'a>,
) -> Mask {
    let mut first_left = || {
        let (column, Target::Fixed(id)) = (call.operands.get(0), call.target) else { return None };
        let (amounts, variable) = (column.float_blocks()?, &mut call.state.as_mut()?.variables[usize::from(id.0)]);
        let Some(Value::Float(kept)) = &mut variable.0 else { return None };
        let mut extreme = Some(*kept).filter(|kept| !kept.is_nan())?;
        let is_blank = |row: usize| column.get(row).as_text().is_some_and(str::is_empty);
        let end = (*rows & column.odd).iter().find(|&row| !is_blank(row)).unwrap_or(BATCH_ROWS);
        out.open(Lane::Float, BATCH_ROWS);
        (*rows & Mask::below(end)).each(|row| {
            let amount = *amounts.get(row);
            if (if GREATEST { amount > extreme } else { amount < extreme }) && !column.odd.has(row) {
                std::hint::cold_path();
                extreme = amount;
            }
            out.floats[row] = extreme;
        });
        *kept = extreme;
        Some(end)
    };
    *rows & !Mask::below(first_left().unwrap_or(0))
}

/// Compares with what rules have put into the variable. There is no order if that is none-like.
#[cold]
fn order_slowly(amount: &Value, extreme: &Value, notation: Notation) -> Result<Option<Ordering>, Fault> {
    match extreme.read_float(notation) {
        _ if extreme.is_none_like() => Ok(None),
        Some(extreme) => Ok(amount.compare_numbers(&extreme?.into())),
        None => Err(Fault::misfit(extreme, "a number to compare with")),
    }
}

/// Adds the amounts that lie in a lane, and gives the other rows. Only a total that is read needs their order.
fn sum_lane<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let mut done = || {
        let (amounts, is_read) = (Units::of(call.operands.get(0))?, call.operands.get(1).truths.has(0));
        let Target::Fixed(id) = call.target else { return None };
        let variable = &mut call.state.as_mut()?.variables[usize::from(id.0)];
        matches!(variable.value(), Value::None | Value::Float(_)).then_some(())?;
        let (mut done, units) = match is_read {
            true => running_sums(rows, &amounts, variable, out)?,
            false => (*rows & amounts.rows, lane_sum(&(*rows & amounts.rows), &amounts)),
        };
        let mut sum = Decimal::new(units.into(), amounts.places.into());
        if !is_read {
            add_long_amounts(&(*rows & !done), call.operands.get(0), &mut sum, &mut done);
        }
        (!done.is_empty()).then(|| variable.add(Notation::LITERAL, &sum))?.ok()?;
        Some(done)
    };
    *rows & !done().unwrap_or(Mask::NONE)
}

/// Adds the numbers that fit no lane, so that the total is rounded once for all of them. Their rows are then `done`.
fn add_long_amounts(rows: &Mask, amounts: &Column, sum: &mut Decimal, done: &mut Mask) {
    rows.each(|row| {
        *sum = match amounts.lend(row, &mut Spot::default()) {
            Value::Float(float) if float.is_finite() => sum.plus(&(*float).into()),
            other if let Some(exact) = other.as_object() => sum.plus(exact),
            _ => return,
        };
        done.set(row, true);
    });
}

/// A batch has too few amounts to overflow it.
fn lane_sum(rows: &Mask, amounts: &Units) -> i64 {
    let of_block = |(word, &bits): (usize, &u64)| {
        let (units, mut sum) = (amounts.block(word).units, 0);
        match bits {
            u64::MAX => sum = units.iter().sum(),
            _ => each_bit(0, bits, |at| sum += units[at % BLOCK]),
        }
        sum
    };
    rows.0.iter().enumerate().map(of_block).sum()
}

/// Writes the total after each of the first rows, for as long as it is short. Gives those rows, and what they add.
fn running_sums(rows: &Mask, amounts: &Units, total: &Variable, out: &mut Column) -> Option<(Mask, i64)> {
    let start = total.1.total(total.value(), Notation::LITERAL).ok()?.to_scaled()?;
    let start = Scaled::shortest(start.to_float())?;
    let places = start.places.max(amounts.places);
    let factor = Scaled { units: 1, places: amounts.places }.units_at(places)?;
    let (mut done, start, mut added) = (*rows, start.units_at(places)?, 0i64);
    if let Some(odd) = (*rows & !amounts.rows).first() {
        done = done & Mask::below(odd);
    }
    out.open_decimal(places);
    let mut end = None;
    done.each(|row| {
        let sum = added + amounts.get(row);
        match Scaled::new(sum.saturating_mul(factor).saturating_add(start), places).filter(|_| end.is_none()) {
            Some(total) => (out.ints[row], added) = (total.units, sum),
            None => end = end.or(Some(row)),
        }
    });
    Some((end.map_or(done, |end| done & Mask::below(end)), added))
}
