//! Variables whose next value depends on their last in a known way, followed through a whole batch in one loop.
//!
//! The first operand of each kernel is the value with which the batch starts. None of them touches the variable: the
//! planner puts one in the place of a cycle, and the variable is still stored as the rules say.

use std::cmp::Ordering;
use std::ops::Range;

use shardpath_scalar::number::Scaled;
use shardpath_scalar::window::{BLOCK, same};

use super::arithmetic::{add, subtract};
use super::convert::parse_decimals;
use super::decimals::Units;
use super::ranks::{Ranks, rank_alone};
use super::values::steps;
use crate::column::{Lane, Spot};
use crate::lift::{Exact, KernelCall, Noted, Optional, Ret};
use crate::{BATCH_ROWS, Column, Context, Effect, Kernel, Mask, Notation, Rows, Value};

/// `entry new`: whether a variable holds anything, which takes the first `new` other than None.
pub static IS_LATCHED: Kernel =
    Kernel::by_hand("scan_is_latched", Effect::Line, |KernelCall { rows, operands, .. }, out| {
        let (mut is_latched, values) = (!operands.get(0).get(rows.first()).is_none(), operands.get(1));
        let mut latched = Mask::NONE;
        for row in rows.to_mask().iter() {
            if is_latched {
                latched = !Mask::below(row);
                break;
            }
            is_latched = !values.lend(row, &mut Spot::default()).is_none();
        }
        out.set_truths(rows, &latched);
    })
    .giving_truths();

/// `entry new`: whether `new` equals a variable that takes it wherever it does not.
pub static IS_UNCHANGED: Kernel = Kernel::by_hand("scan_is_unchanged", Effect::Line, is_unchanged).giving_truths();

fn is_unchanged<'a>(KernelCall { rows, operands, context, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let (first, values, mut unchanged) = (rows.first(), operands.get(1), Mask::NONE);
    let mut kept = operands.get(0).get(first);
    match rows {
        // Equal texts are the very same, so each row can be compared with the one before.
        Rows::Many(mask)
            if let Some(keys) = values.encoded.as_ref().and_then(|it| it.distinct_keys(context.scratch)) =>
        {
            let mut last = keys[first];
            unchanged = mask.filter(|row| std::mem::replace(&mut last, keys[row % BATCH_ROWS]) == last);
            unchanged.set(first, kept == values.get(first));
        }
        Rows::Many(mask)
            if let Some(texts) =
                values.texts().and_then(|lane| values.blocks(lane)).filter(|_| (*mask & values.odd).is_empty()) =>
        {
            let mut last = *texts.get(first);
            unchanged =
                mask.filter(|row| same(std::mem::replace(&mut last, texts.get(row)).as_bytes(), last.as_bytes()));
            unchanged.set(first, kept == values.get(first));
        }
        _ => rows.each(|row| match values.get(row) {
            new if new == kept => unchanged.set(row, true),
            new => kept = new,
        }),
    }
    out.set_truths(rows, &unchanged);
}

/// As [`is_step`](super::values::is_step), of a variable that takes each value which is a step.
pub static IS_NEW_EXTREME: Kernel =
    Kernel { fallible: true, ..Kernel::by_hand("scan_is_step", Effect::Line, is_new_extreme).giving_truths() };

fn is_new_extreme<'a>(KernelCall { rows, operands, context, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let [entry, entry_notation, values, ranks, notations, up] = std::array::from_fn(|place| operands.get(place));
    let (first, ranks, up) = (rows.first(), Ranks::of(ranks), up.truths.has(rows.first()));
    let at_start = (entry.get(first), Notation::at(entry_notation, first));
    let noted = |row| (values.get(row), Notation::at(notations, row));
    // Negated, a fall is a rise. Nothing is a step from NaN, which stands for a value that has no rank here.
    let sign = if up { 1.0 } else { -1.0 };
    let mut highest = rank_alone(&at_start.0, at_start.1, ranks.lane, context).map_or(f64::NAN, |rank| rank * sign);
    let (mut kept, mut stepped) = (None, Mask::NONE);
    out.open(Lane::Bool, 0);
    let mut left = rows.to_mask();
    while let Some(row) = left.first() {
        let quick = if highest.is_nan() {
            Mask::NONE
        } else {
            left & Mask::below((left & ranks.odd).first().unwrap_or(BATCH_ROWS))
        };
        let rises = quick.filter(|row| {
            let rank = ranks.get(row) * sign;
            let rises = rank > highest;
            highest = if rises { rank } else { highest };
            rises
        });
        (stepped, kept, left) = (stepped | rises, rises.last().or(kept), left & !quick);
        if quick.is_empty() {
            let (old, new) = (kept.map_or_else(|| at_start.clone(), noted), noted(row));
            match steps((&old.0, old.1), (&new.0, new.1), if up { Ordering::Greater } else { Ordering::Less }, context)
            {
                Ok(true) => {
                    (kept, highest) = (Some(row), if ranks.odd.has(row) { f64::NAN } else { ranks.get(row) * sign });
                    stepped.set(row, true);
                }
                Ok(false) => {}
                fault => fault.store(out, row),
            }
            left.set(row, false);
        }
    }
    out.set_truths(rows, &stepped);
}

/// `entry notation written resets term`: for each row of a whole batch, the total with which it starts. A row that is
/// `written` adds its `term` as `add` does, or sets None if it `resets`.
pub static TOTAL_BEFORE: Kernel = Kernel::by_hand("scan_total", Effect::Line, total_before::<1>);

/// As [`TOTAL_BEFORE`], for `subtract`.
pub static REMAINDER_BEFORE: Kernel = Kernel::by_hand("scan_remainder", Effect::Line, total_before::<-1>);

fn total_before<'a, const SIGN: i64>(
    KernelCall { rows, operands, context, .. }: KernelCall<'_, 'a>,
    out: &mut Column<'a>,
) {
    let Rows::Many(all) = rows else { unreachable!("in a cycle, the variable itself carries the value") };
    let [entry, notation, written, resets, terms] = std::array::from_fn(|place| operands.get(place));
    let (mut total, notation, written) = (entry.get(0), Notation::at(notation, 0), written.truths & *all);
    let (units, end) = (Units::of(terms), all.last().map_or(0, |last| last + 1));
    let scaled = |total: &Value| {
        if let Value::Float(float) = *total {
            Scaled::shortest(float).filter(|_| float.to_bits() != (-0f64).to_bits())
        } else {
            None
        }
    };
    let places = scaled(&total).map_or(0, |total| total.places).max(units.as_ref().map_or(0, |units| units.places));
    let odd = written & (resets.truths | units.as_ref().map_or(Mask::ALL, |units| !units.rows));
    out.open_decimal(places);
    let mut row = 0;
    while row < end {
        if let Some((units, start)) = units.as_ref().zip(scaled(&total).and_then(|total| total.units_at(places))) {
            let until = (odd & !Mask::below(row)).first().unwrap_or(end);
            let factor = Scaled { units: SIGN, places: units.places }.units_at(places).unwrap_or(i64::MAX);
            let (reached, sum) = prefix_sums(start, row..until, &written, units, factor, &mut out.ints);
            (row, total) = (reached, Scaled { units: sum, places }.to_float().into());
        }
        if row < end {
            let next = written.has(row).then(|| match resets.truths.has(row) {
                true => Value::None,
                false => step::<SIGN>(&total, notation, &terms.get(row), context).map_or(Value::None, Value::Float),
            });
            out.set(row, total.clone());
            (row, total) = (row + 1, next.unwrap_or(total));
        }
    }
}

/// Writes the sum before each of the rows, for as long as it stays short. Gives the first row that is left, and the sum
/// before that.
fn prefix_sums(
    mut sum: i64,
    rows: Range<usize>,
    written: &Mask,
    terms: &Units,
    factor: i64,
    sums: &mut [i64],
) -> (usize, i64) {
    for word in rows.start / BLOCK..rows.end.div_ceil(BLOCK) {
        let (units, bits) = (terms.block(word).units, written.0[word]);
        for row in rows.start.max(word * BLOCK)..rows.end.min((word + 1) * BLOCK) {
            let term = units[row % BLOCK] & -((bits >> (row % BLOCK) & 1) as i64);
            let next = term.checked_mul(factor).and_then(|term| Scaled::new(term.checked_add(sum)?, 0));
            let Some(next) = next else { return (row, sum) };
            sums[row] = std::mem::replace(&mut sum, next.units);
        }
    }
    (rows.end, sum)
}

/// What `add` or `subtract` gives on one row, unless it fails.
fn step<const SIGN: i64>(total: &Value, notation: Notation, term: &Value, context: &Context) -> Option<f64> {
    let total = &parse_decimals(Noted(total, notation)).0;
    Some(match SIGN {
        1 => add(Exact::of(total, context).ok()?, Exact::of(term, context).ok()?).0,
        _ => subtract(Exact::of(total, context).ok()?, Optional(Some(Exact::of(term, context).ok()?))).0,
    })
}
