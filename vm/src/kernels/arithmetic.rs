//! Arithmetic, and conversion to numbers. Results are the floats nearest to those of exact decimal arithmetic.

use shardpath_scalar::number::{self, Integer, Scaled};

use crate::column::Lane;
use crate::kernels::convert::{Mostly, MostlyInt, decimal_value};
use crate::kernels::decimals::{add_lanes, divide_lanes, multiply_lanes};
use crate::lift::{Addend, Arg, Binding, ConvertedArg, Exact, KernelCall, NoText, Noted, Optional, Unwatched};
use crate::{BATCH_ROWS, Column, Fault, Mask, Notation, Prepare, Value};

kernel! {
    /// The sum of the arguments, as a float.
    #[fast_path(add_lanes::<1>)]
    pub fn add(a: Addend, b: Addend) -> NoText<f64> {
        NoText(a.0.plus(&b.0).to_float())
    }

    /// The first argument less the others, as a float.
    #[fast_path(add_lanes::<-1>)]
    pub fn subtract(a: Exact, b: Optional<Exact>) -> NoText<f64> {
        NoText(b.0.map_or_else(|| -a.0.to_float(), |b| a.0.plus(&b.0.negated()).to_float()))
    }

    /// The product of the arguments, as a float.
    #[fast_path(multiply_lanes)]
    pub fn multiply(a: Exact, b: Exact) -> NoText<f64> {
        NoText(a.0.times(&b.0).to_float().copysign(a.0.sign() * b.0.sign()))
    }

    /// The first argument divided by the others.
    #[fast_path(divide_lanes)]
    pub fn divide(a: Exact, b: Exact) -> f64 {
        if b.0.is_zero() { f64::NAN } else { a.0.over(&b.0) }
    }

    /// The remainder of `a` divided by `b`, with the sign of `b`.
    #[fast_path(whole_remainders)]
    pub fn modulo(a: f64, b: f64) -> Result<f64, Fault> {
        number::modulo(a, b).ok_or_else(|| Fault::new("range", "a division by zero has no remainder").of_operand(1))
    }

    /// The value rounded to so many decimal places, or to 2.
    #[fast_path(round_lane)]
    pub fn round(value: Unwatched<ConvertedArg<'_, 'a, Option<f64>>>, places: Optional<i64>) -> Mostly<Option<f64>, &'a str> {
        let (Noted(value, notation), places) = (value, places.0.unwrap_or(2));
        match (value.number, value.given()) {
            (Some(0.0), _) if value.was_empty() => Mostly::Other(""),
            (Some(float), Value::Text(text)) if text.len() > f64::DIGITS as usize => {
                Mostly::Usual(Some(round_long(float, &text, notation, places)))
            }
            (float, _) => Mostly::Usual(float.map(|float| number::round(float, places))),
        }
    }

    /// Whether the value's whole part is odd.
    pub fn odd(value: Whole<'_, 'a>) -> Result<bool, Fault> {
        if let Value::Int(whole) = value.0 { Ok(whole & 1 == 1) } else { odd_slowly(value.0) }
    }

    /// Whether the value's whole part is even.
    pub fn even(value: Whole<'_, 'a>) -> Result<bool, Fault> {
        odd(value).map(|odd| !odd)
    }

    /// The value as a whole number, cut towards zero.
    #[fast_path(keep_converted)]
    pub fn int(value: ConvertedArg<'_, 'a, Whole<'_, 'a>>) -> Result<MostlyInt<'a>, Fault> {
        match *value.number.0 {
            Value::Int(0) if value.was_empty() => Ok(Value::from("").into()),
            Value::Int(whole) => Ok(Mostly::Usual(whole)),
            _ => int_slowly(value.number.0.clone()),
        }
    }

    /// The value as a float.
    #[fast_path(keep_converted)]
    pub fn float(value: ConvertedArg<'_, 'a, Option<f64>>) -> Mostly<Option<f64>, &'a str> {
        if value.number == Some(0.0) && value.was_empty() { Mostly::Other("") } else { Mostly::Usual(value.number) }
    }

    /// A sum that is not rounded, for a further operation.
    #[fast_path(add_lanes::<1>)]
    pub fn add_exactly(a: Addend, b: Addend) -> NoText<Value<'a>> {
        NoText(decimal_value(a.0.plus(&b.0)))
    }

    /// The same, of values that must be there.
    #[fast_path(add_lanes::<1>)]
    pub fn add_required(a: Exact, b: Exact) -> NoText<Value<'a>> {
        NoText(decimal_value(a.0.plus(&b.0)))
    }

    /// A product that is not rounded, for a further operation.
    #[fast_path(multiply_lanes)]
    pub fn multiply_exactly(a: Exact, b: Exact) -> NoText<Value<'a>> {
        NoText(decimal_value(a.0.times(&b.0)))
    }
}

/// Divides lanes of whole numbers, and gives the other rows.
fn whole_remainders<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let [a, b] = [0, 1].map(|place| call.operands.get(place));
    let Some((dividends, divisors)) = a.float_blocks().zip(b.float_blocks()) else { return *rows };
    let mut done = *rows & !a.odd & !b.odd;
    out.open(Lane::Float, BATCH_ROWS);
    for (word, (done, results)) in done.0.iter_mut().zip(out.floats.as_chunks_mut().0).enumerate() {
        if *done != 0 {
            *done &= number::whole_remainders(dividends.block(word), divisors.block(word), results);
        }
    }
    *rows & !done
}

/// Copies the numbers that were not blank texts, and gives the other rows.
fn keep_converted<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let (given, converted) = (call.operands.get(0), call.operands.get(1));
    let done = if given.has_texts() { converted.read.map_or(Mask::NONE, |read| read.done) } else { !given.odd };
    let done = *rows & done & !converted.odd;
    if done.is_empty() || !matches!(converted.lane, Lane::Int | Lane::Float) || converted.is_uniform() {
        return *rows;
    }
    out.open(converted.lane, BATCH_ROWS);
    if converted.lane == Lane::Int {
        out.ints.clone_from(&converted.ints)
    } else {
        out.floats.clone_from(&converted.floats)
    }
    *rows & !done
}

/// Rounds the floats that have all the digits of their values, and gives the other rows.
fn round_lane<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let (given, converted) = (call.operands.get(0), call.operands.get(1));
    let places = match (call.operands.len() > 3).then(|| call.operands.get(3).uniform_value()) {
        None => 2,
        Some(Some(Value::Int(places))) => places,
        Some(_) => return *rows,
    };
    if converted.lane != Lane::Float || converted.is_uniform() || given.is_uniform() {
        return *rows;
    }
    let mut done = *rows & !given.odd & !converted.odd;
    out.open(Lane::Float, BATCH_ROWS);
    let (wanted, exact) = (done, given.numbers().map_or(Mask::NONE, |numbers| !numbers.odd));
    let is_short = |row: usize| match given.lane {
        Lane::Text => converted.floats[row] != 0.0 && given.texts[row].len() <= f64::DIGITS as usize,
        Lane::Stored => exact.has(row) && converted.floats[row].abs() < Scaled::LIMIT as f64,
        _ => true,
    };
    wanted.each(|row| match is_short(row) {
        true => out.floats[row] = number::round(converted.floats[row], places),
        false => done.set(row, false),
    });
    *rows & !done
}

/// Rounds a text that may have more digits than its float, which only matter next to a tie.
#[inline(never)]
fn round_long(float: f64, text: &str, notation: Notation, places: i64) -> f64 {
    let [low, high] = [float.next_down(), float.next_up()].map(|near| number::round(near, places));
    let exactly = || Some(notation.number(text)?.ok()?.to_decimal().rounded(places).to_float().copysign(float));
    if low == high { high } else { exactly().unwrap_or(float) }
}

#[cold]
#[inline(never)]
fn int_slowly(value: Value<'_>) -> Result<MostlyInt<'_>, Fault> {
    Ok(Value::from(whole_part(&value)?).into())
}

#[cold]
#[inline(never)]
fn odd_slowly(value: &Value) -> Result<bool, Fault> {
    Ok(whole_part(value)?.is_some_and(|whole| match whole {
        Integer::Small(whole) => whole & 1 == 1,
        Integer::Big(whole) => whole.bit(0),
    }))
}

fn whole_part(value: &Value) -> Result<Option<Integer>, Fault> {
    match value.to_integer() {
        None if !value.is_none() => Err(Fault::misfit(value, "a whole number").of_operand(0)),
        whole => Ok(whole),
    }
}

/// A value that has been made a whole number, if it fits one of 64 bits.
pub(crate) struct Whole<'r, 'a>(&'r Value<'a>);

impl<'r, 'c, 'a: 'c> Arg<'r, 'c, 'a> for Whole<'r, 'a> {
    type View = <i64 as Arg<'r, 'c, 'a>>::View;
    const FALLIBLE: bool = false;

    fn prepare() -> Prepare {
        <i64 as Arg>::prepare()
    }

    #[inline(always)]
    fn bind(binding: &mut Binding<'c, 'a>) -> Self::View {
        i64::bind(binding)
    }

    #[inline(always)]
    fn read(view: &'r mut Self::View, row: usize, quick: bool) -> Result<Self, Fault> {
        Ok(Self(view.value(row, quick)))
    }
}
