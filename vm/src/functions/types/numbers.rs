//! The types of numbers. A number is checked as the text that it prints as.

use std::cmp::Ordering;

use shardpath_scalar::number::{self, Integer};
use shardpath_scalar::window::{self, BLOCK};

use super::{FITS, Fit, crossed_bounds, filled, misfit};
use crate::kernels::plain::vote_by_blocks;
use crate::lift::{Call, Printed, Qualifier, Rest};
use crate::{Column, Mask, Value};

/// Below this size a whole number compares with a rounded bound as it does with the exact one.
const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

kernel! {
    /// Whether the value is a whole number within the bounds, which come first as floats and then as they are.
    #[quickly(short_numbers::<true>)]
    pub fn is_integer(
        value: Printed<'a>,
        notnone: Qualifier,
        strict: Qualifier,
        most: Option<f64>,
        least: Option<f64>,
        bounds: Rest<'_, 'a>,
    ) -> Fit {
        match value.0.and_then(number::quick_int) {
            Some(whole) if whole.unsigned_abs() < EXACT && is_within(whole as f64, most, least) => FITS,
            _ => judge(value.0, notnone.0, bounds, |value| read_integer(value, strict.0).map(Value::from)),
        }
    }

    /// Whether the value is a finite number within the bounds, which are given as for [`is_integer`](self).
    #[quickly(short_numbers::<false>)]
    pub fn is_decimal(
        value: Printed<'a>,
        notnone: Qualifier,
        strict: Qualifier,
        most: Option<f64>,
        least: Option<f64>,
        bounds: Rest<'_, 'a>,
    ) -> Fit {
        let well_formed = value.0.filter(|value| !strict.0 || value.bytes().any(|byte| byte == b'.'));
        match well_formed.and_then(number::quick_float) {
            Some(number) if is_within(number, most, least) => FITS,
            _ => judge(value.0, notnone.0, bounds, |value| read_decimal(value, strict.0).map(Value::from)),
        }
    }
}

/// Passes the short numbers that are within constant bounds, a block at a time, and gives the other rows.
fn short_numbers<'a, const WHOLE: bool>(rows: &Mask, call: &mut Call<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let bound = |place| match call.operands.get(place).uniform_value()? {
        Value::Float(bound) => Some(Some(bound)),
        other => other.is_none().then_some(None),
    };
    let needs_point = !WHOLE && !call.operands.get(2).truths.is_empty();
    let (Some(most), Some(least), false) = (bound(3), bound(4), needs_point) else { return *rows };
    let (mut ints, mut floats) = ([0; BLOCK], [0.0; BLOCK]);
    vote_by_blocks(true, call.operands.get(0), rows, out, |cells| {
        let read = if WHOLE { number::short_ints(cells, &mut ints) } else { number::short_floats(cells, &mut floats) };
        let number = |at: usize| if WHOLE { ints[at] as f64 } else { floats[at] };
        read & window::bits(&std::array::from_fn(|at| is_within(number(at), most, least)))
    })
}

/// Which type of number the text is, if it is one.
pub(super) fn type_name(value: &str) -> Option<&'static str> {
    let decimal = read_decimal(value, true).map(|_| "decimal");
    decimal.or_else(|_| read_integer(value, true).map(|_| "integer")).ok()
}

#[inline(always)]
fn is_within(number: f64, most: Option<f64>, least: Option<f64>) -> bool {
    most.is_none_or(|most| number <= most) && least.is_none_or(|least| number >= least)
}

/// The verdict on any value. `read` gives its number, or says what is wrong with it.
#[cold]
#[inline(never)]
fn judge(
    value: Option<&str>,
    notnone: bool,
    bounds: Rest,
    read: impl Fn(&str) -> Result<Value<'static>, &'static str>,
) -> Fit {
    let Some(value) = filled(value, notnone)? else { return FITS };
    let number = match read(value) {
        Ok(number) => number,
        Err(problem) => return misfit("type", value, problem, ""),
    };
    let mut bounds = bounds.iter().map(|bound| match bound.as_text() {
        Some(text) => number::plain_int(text).map_or_else(|| bound.to_float().into(), Value::from),
        None => bound,
    });
    let [most, least] = [(); 2].map(|()| bounds.next().unwrap_or_default());
    let exceeds = |a: &Value, b: &Value| a.compare_numbers(b) == Some(Ordering::Greater);
    if exceeds(&least, &most) {
        Err(crossed_bounds(most, least))
    } else if exceeds(&number, &most) {
        misfit("range", value, "is above the maximum", format_args!(" of {most}"))
    } else if exceeds(&least, &number) {
        misfit("range", value, "is below the minimum", format_args!(" of {least}"))
    } else {
        FITS
    }
}

fn read_integer(value: &str, strict: bool) -> Result<Integer, &'static str> {
    const NOT_WHOLE: &str = "is not a whole number";
    let plain = number::without_separators(value).ok_or(NOT_WHOLE)?;
    let Some(point) = plain.find('.') else { return number::plain_int(&plain).ok_or(NOT_WHOLE) };
    // A float would lose the fraction of a long number, so the two parts are read apart unless an exponent joins them.
    let (whole, fraction) = plain.split_at(point);
    let scaled = fraction.contains(['e', 'E']);
    let rest = if scaled { number::plain_float(&plain).map(f64::fract) } else { number::plain_float(fraction) };
    if rest.is_some_and(|rest| rest != 0.0) {
        return Err(NOT_WHOLE);
    } else if strict {
        return Err("has a decimal separator, which `strict` forbids");
    }
    number::plain_int(whole).filter(|_| !scaled).or_else(|| number::loose_int(value)).ok_or(NOT_WHOLE)
}

fn read_decimal(value: &str, strict: bool) -> Result<f64, &'static str> {
    let number = number::loose_float(value).ok_or("is not a number")?;
    if !number.is_finite() {
        Err("is not a finite number")
    } else if strict && number::without_separators(value).is_none_or(|plain| !plain.contains('.')) {
        Err("has no decimal separator, which `strict` requires")
    } else {
        Ok(number)
    }
}
