//! The types of numbers. A number is checked as the text that it prints as.

use std::cmp::Ordering;

use shardpath_scalar::number::{self, Amount, BlockRead, Scaled};
use shardpath_scalar::window::{self, BLOCK};

use super::{FITS, TypeCheck, crossed_bounds, filled, misfit};
use crate::column::Lane;
use crate::kernels::convert::{by_blocks, floats_of, sample, stored_numbers};
use crate::lift::{AsNumber, AsPrinted, Flagged, HasQualifier, KernelCall, Noted, Rest};
use crate::{BATCH_ROWS, Column, Context, Mask, Notation, Rows, Value};

/// Below this size a whole number compares with a rounded bound as it does with the exact one.
const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// What is wrong with a number, and any detail.
type NumberProblem = (&'static str, &'static str);

const NOT_WHOLE: &str = "is not a whole number";

kernel! {
    /// Whether the value is a whole number within the bounds, which come first as floats and then as they are.
    #[fast_path(short_numbers::<true>)]
    pub fn is_integer(
        cell: AsNumber<AsPrinted<'a>>,
        notnone: HasQualifier,
        strict: HasQualifier,
        most: Option<f64>,
        least: Option<f64>,
        bounds: Rest<'_, 'a>,
        context: &Context<'a>,
    ) -> TypeCheck {
        let Noted(AsPrinted(value), notation) = cell;
        match value.and_then(number::quick_int) {
            Some(whole) if whole.unsigned_abs() < EXACT && is_within(whole as f64, most, least) => FITS,
            _ => judge(filled(value, notnone.0, context)?, notation, ([most, least], bounds), |amount| read_integer(amount, strict.0)),
        }
    }

    /// Whether the value is a finite number within the bounds, which are given as for [`is_integer`](self).
    #[fast_path(short_numbers::<false>)]
    pub fn is_decimal(
        cell: AsNumber<AsPrinted<'a>>,
        notnone: HasQualifier,
        strict: HasQualifier,
        most: Option<f64>,
        least: Option<f64>,
        bounds: Rest<'_, 'a>,
        context: &Context<'a>,
    ) -> TypeCheck {
        let Noted(AsPrinted(value), notation) = cell;
        let well_formed = value.zip(notation.quick_mark()).filter(|(value, mark)| !strict.0 || value.bytes().any(|byte| byte == mark.byte()));
        match well_formed.and_then(|(value, mark)| number::quick_float_with(value, mark)) {
            Some(number) if is_within(number, most, least) => FITS,
            _ => judge(filled(value, notnone.0, context)?, notation, ([most, least], bounds), |amount| read_decimal(amount, strict.0)),
        }
    }
}

/// Passes the short numbers that are within constant bounds, a block at a time, and gives the other rows.
fn short_numbers<'a, const WHOLE: bool>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let bound = |place| match call.operands.get(place).uniform_value()? {
        Value::Float(bound) => Some(Some(bound)),
        other => other.is_none().then_some(None),
    };
    let mark = Notation::of_all(call.operands.get(1)).and_then(Notation::quick_mark);
    let needs_mark = !WHOLE && !call.operands.get(3).truths.is_empty();
    let (Some(mark), Some(most), Some(least), false) = (mark, bound(4), bound(5), needs_mark) else { return *rows };
    if let Some(numbers) = stored_numbers(call).filter(|numbers| !WHOLE || numbers.lane == Lane::Int) {
        let fits = |number: f64| number.abs() < EXACT as f64 && is_within(number, most, least);
        let done = match (*rows & !numbers.odd, numbers.lane) {
            (rows, Lane::Int) => rows.filter(|row| fits(numbers.ints[row] as f64)),
            (rows, Lane::Float) => rows.filter(|row| fits(numbers.floats[row])),
            (rows, _) => {
                rows.filter(|row| fits(Scaled { units: numbers.ints[row], places: numbers.places }.to_float()))
            }
        };
        out.set_truths(Rows::Many(rows), &done);
        return *rows & !done;
    }
    let (mut ints, mut floats) = ([0; BLOCK], [0.0; BLOCK]);
    let read = by_blocks(call.operands.get(0), rows, &mut [(); BATCH_ROWS], |wanted, cells, _| {
        let read = match WHOLE {
            true => sample(wanted, cells).map_or_else(BlockRead::default, |_| number::short_ints(cells, &mut ints)),
            false => floats_of(wanted, cells, mark, &mut floats),
        };
        let number = |at: usize| if WHOLE { ints[at] as f64 } else { floats[at] };
        BlockRead {
            done: read.done & window::bits(&std::array::from_fn(|at| is_within(number(at), most, least))),
            ..read
        }
    });
    out.set_truths(Rows::Many(rows), &read.done);
    out.read = Some(read);
    *rows & !read.done
}

/// Which type of number the text evidently is, if any.
pub(super) fn type_name(value: &str, notation: Notation) -> Option<&'static str> {
    if let Some(plain) = notation.quick_mark().and_then(|mark| number::quick_scaled(value, mark)) {
        return Some(if plain.places > 0 { "decimal" } else { "integer" });
    }
    let amount = notation.number(value)?.ok()?;
    let decimal = read_decimal(Some(&amount), true).map(|_| "decimal");
    decimal.or_else(|_| read_integer(Some(&amount), true).map(|_| "integer")).ok()
}

#[inline(always)]
fn is_within(number: f64, most: Option<f64>, least: Option<f64>) -> bool {
    most.is_none_or(|most| number <= most) && least.is_none_or(|least| number >= least)
}

/// The verdict on any text. `read` gives its number, or says what is wrong with it.
#[cold]
#[inline(never)]
fn judge(
    value: Option<&str>,
    notation: Notation,
    (rounded, bounds): ([Option<f64>; 2], Rest),
    read: impl Fn(Option<&Amount>) -> Result<Value<'static>, NumberProblem>,
) -> TypeCheck {
    let Some(value) = value else { return FITS };
    let amount = match notation.number(value).transpose() {
        Ok(amount) => amount,
        Err(fault) => return Ok(Flagged(false, Some(fault.of_operand(0)))),
    };
    let number = match read(amount.as_ref()) {
        Ok(number) => number,
        Err((problem, detail)) => return misfit("type", value, problem, detail),
    };
    let mut bounds = bounds.iter().zip(rounded).map(|(bound, rounded)| match bound.as_text() {
        Some(text) => number::plain_int(text).map_or_else(|| rounded.into(), Value::from),
        None => bound,
    });
    let [most, least] = [(); 2].map(|()| bounds.next().unwrap_or_default());
    let exceeds = |a: &Value, b: &Value| a.compare_numbers(b) == Some(Ordering::Greater);
    let out_of_range =
        |problem, bound: &Value| match amount.as_ref().map(Amount::to_string).filter(|read| read != value) {
            Some(read) => misfit("range", value, problem, format_args!(" of {bound}: it reads as {read}")),
            None => misfit("range", value, problem, format_args!(" of {bound}")),
        };
    if exceeds(&least, &most) {
        Err(crossed_bounds(most, least))
    } else if exceeds(&number, &most) {
        out_of_range("is above the maximum", &most)
    } else if exceeds(&least, &number) {
        out_of_range("is below the minimum", &least)
    } else {
        FITS
    }
}

fn read_integer(amount: Option<&Amount>, strict: bool) -> Result<Value<'static>, NumberProblem> {
    let amount = amount.filter(|amount| !strict || amount.is_evident()).ok_or((NOT_WHOLE, ""))?;
    // A float would lose the fraction of a long number, so the two parts are read apart.
    let (whole, fraction) = amount.plain().split_once('.').unwrap_or((amount.plain(), ""));
    if amount.has_exponent() {
        let is_long = amount.to_float().abs() >= 1e6;
        Err((
            NOT_WHOLE,
            if is_long {
                ": it has an exponent, so a spreadsheet may have shortened an ID"
            } else {
                ": it has an exponent"
            },
        ))
    } else if fraction.bytes().any(|digit| digit != b'0') {
        Err((NOT_WHOLE, ""))
    } else if strict && amount.has_mark() {
        Err(("has a decimal separator, which `strict` forbids", ""))
    } else {
        number::plain_int(whole).or_else(|| amount.to_integer()).map(Value::from).ok_or((NOT_WHOLE, ""))
    }
}

fn read_decimal(amount: Option<&Amount>, strict: bool) -> Result<Value<'static>, NumberProblem> {
    let amount = amount.ok_or(("is not a number", ""))?;
    match amount.to_float() {
        number if !number.is_finite() => Err(("is not a finite number", "")),
        _ if strict && !amount.has_mark() => Err(("has no decimal separator, which `strict` requires", "")),
        number => Ok(number.into()),
    }
}
