//! Running totals and extremes. Floats are added in line order, so the result never depends on shards or threads.

use std::cmp::Ordering;

use shardpath_scalar::number;

use super::arithmetic::Addend;
use super::{Example, Kinds, Naming};
use crate::keys::Key;
use crate::lift::{Arg, Binding, Call, Scalar, Total, Verbatim, by_ids, total_in};
use crate::state::Variable;
use crate::{BATCH_ROWS, Column, Fault, Mask, Merge, Prepare, Table, Value};

functions! {
    /// Adds `amount` to the variable `sum`, or to the one that the name qualifier names, and gives the total so far.
    /// Empty text and `nan` add nothing.
    #[function(
        variable = Naming::LabelOr("sum"),
        example = Example("$[1*][ sum.total(#qty) ]", "qty\n2\n3", "2\n3\n@total = 5.0"),
    )]
    fn sum(amount: Addend<false>, total: Total<'_>) -> f64 {
        *total.0 += amount.0;
        *total.0
    }

    /// Adds `amount` to the total for `key` in the table `subtotal`, or in the one that the name qualifier names,
    /// and gives that total so far.
    #[function(
        accepts = &[Kinds::COMPUTED],
        variable = Naming::LabelOr("subtotal"),
        example = Example(
            "$[1*][ subtotal.sold(#item, #qty) no() ]",
            "item,qty\nnut,2\ncam,1\nnut,3",
            "@sold = {'nut': 5.0, 'cam': 1.0}",
        ),
    )]
    #[quickly(add_by_ids)]
    fn subtotal(key: Key<'_>, amount: f64, totals: &mut Table) -> Result<f64, Fault> {
        add_to(totals.entry(key), amount)
    }

    /// The least number so far, which is kept in the variable `min` or in the one that the name qualifier names.
    /// Empty text and `nan` are passed over.
    #[function(
        variable = Naming::LabelOr("min"),
        example = Example("$[1*][ min.cheapest(#price) no() ]", "price\n10\n9\n11", "@cheapest = 9.0"),
    )]
    #[merge(Merge::Least)]
    fn min(amount: Amount<'_, 'a>, least: &mut Variable) -> Result<Value<'a>, Fault> {
        keep_extreme(amount, Ordering::Less, least)
    }

    /// The greatest number so far, which is kept in the variable `max` or in the one that the name qualifier names.
    /// Empty text and `nan` are passed over.
    #[function(
        variable = Naming::LabelOr("max"),
        example = Example("$[1*][ max(length(#name)) no() ]", "name\nbolt\nnut", "@max = 4"),
    )]
    #[merge(Merge::Greatest)]
    fn max(amount: Amount<'_, 'a>, greatest: &mut Variable) -> Result<Value<'a>, Fault> {
        keep_extreme(amount, Ordering::Greater, greatest)
    }
}

kernel! {
    /// Prepares an [`Amount`].
    fn read_amounts(value: &Value<'a>) -> Verbatim<Value<'a>> {
        let spelt = value.as_text().and_then(number::loose_float);
        Verbatim(spelt.map_or_else(|| value.clone(), Value::Float))
    }
}

/// A number of its own kind, or a float if it was text. Empty text is none.
#[derive(Clone, Copy)]
pub(crate) struct Amount<'r, 'a>(Option<&'r Value<'a>>);

impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for Amount<'r, 'a> {
    type View = <&'r Value<'a> as Arg<'r, 'c, 'a>>::View;

    fn prepare() -> Prepare {
        Prepare::Replace(&read_amounts::KERNEL)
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
fn keep_extreme<'a>(amount: Amount<'_, 'a>, beyond: Ordering, extreme: &mut Variable) -> Result<Value<'a>, Fault> {
    if let Some(amount) = amount.0.filter(|amount| !amount.is_none_like()) {
        let order = match amount.compare_numbers(extreme.value()) {
            None => order_slowly(amount, extreme.value())?,
            order => order,
        };
        if order.is_none_or(|order| order == beyond) {
            extreme.set(amount);
        }
    }
    Ok(extreme.value().clone())
}

/// Compares with what rules have put into the variable. There is no order if that is none-like.
#[cold]
fn order_slowly(amount: &Value, extreme: &Value) -> Result<Option<Ordering>, Fault> {
    match extreme.to_float() {
        _ if extreme.is_none_like() => Ok(None),
        Some(extreme) => Ok(amount.compare_numbers(&extreme.into())),
        None => Err(Fault::misfit(extreme, "a number to compare with")),
    }
}

fn add_by_ids<'a>(rows: &Mask, call: &mut Call<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let column = call.operands.get(call.operands.len() - 1);
    let Some(amounts) = f64::lane(column).and_then(|lane| column.blocks(lane)?.whole()) else { return *rows };
    by_ids(rows, &column.odd, call, out, move |row, total| add_quickly(total, amounts[row % BATCH_ROWS]))
}

#[inline(always)]
fn add_quickly(total: &mut Value<'static>, amount: f64) -> Option<f64> {
    let Value::Float(total) = total else { return None };
    *total += amount;
    Some(*total)
}

#[inline(always)]
fn add_to(total: &mut Value<'static>, amount: f64) -> Result<f64, Fault> {
    #[cold]
    #[inline(never)]
    fn start(total: &mut Value<'static>, amount: f64) -> Result<f64, Fault> {
        let sum = total_in(total)? + amount;
        *total = sum.into();
        Ok(sum)
    }
    add_quickly(total, amount).map_or_else(|| start(total, amount), Ok)
}
