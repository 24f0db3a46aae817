//! Counting lines and values.

use num_bigint::BigInt;
use shardpath_scalar::number::Integer;

use crate::kernels::convert::{Mostly, MostlyInt};
use crate::keys::Key;
use crate::lift::{KernelCall, Supplied, by_ids};
use crate::state::Variable;
use crate::{Column, Fault, Mask, Merge, Table, Value};

kernel! {
    /// The number of this line, from 0.
    pub fn line_number(line_number: Supplied<i64>) -> i64 {
        line_number.0
    }

    /// How many lines so far are not blank, this one and unscanned ones included.
    pub fn count_lines(line_count: Supplied<i64>) -> i64 {
        line_count.0
    }

    /// How many lines have been scanned, this one included.
    pub fn count_scans(count_scans: Supplied<i64>) -> i64 {
        count_scans.0
    }

    /// How many lines of the file are not blank.
    pub fn total_lines(total_lines: Supplied<i64>) -> i64 {
        total_lines.0
    }

    /// Whether a line before this one has matched.
    pub fn has_matches(matches_before: Supplied<i64>) -> bool {
        matches_before.0 > 0
    }

    /// The matches before this line, as a percentage of the lines so far.
    pub fn percent_matching(matches_before: Supplied<i64>, line_count: Supplied<i64>) -> f64 {
        percentage(matches_before.0, line_count.0)
    }

    /// Adds a step to the variable, and gives the count.
    #[merge(Merge::Sum)]
    pub fn count_up(step: i64, count: &mut Variable) -> Result<MostlyInt<'a>, Fault> {
        step_up(count.0.get_or_insert_default(), step)
    }

    /// Adds one to the count of a key, and gives that count.
    #[merge(Merge::ByKey(&Merge::Sum))]
    #[fast_path(count_by_ids)]
    pub fn count_key(key: Key<'_>, counts: &mut Table) -> Result<MostlyInt<'a>, Fault> {
        step_up(counts.entry(key), 1)
    }

    /// Adds one to the count of a key if `counted`, and gives that count.
    #[merge(Merge::ByKey(&Merge::Sum))]
    pub fn count_key_if(key: Key<'_>, counted: bool, counts: &mut Table) -> Result<MostlyInt<'a>, Fault> {
        step_up(counts.entry(key), counted.into())
    }

    /// Fails for a stack or a table, which cannot be a key.
    pub fn plain_key(key: &Value<'a>) -> Result<bool, Fault> {
        if key.is_collection() { Err(Fault::new("type", "a stack or a table cannot be counted")) } else { Ok(true) }
    }

    /// The length of a cycle of counts. It may run `backwards`, but cannot be 0.
    pub fn period(length: i64, backwards: bool) -> Result<i64, Fault> {
        match length > 0 || backwards && length < 0 {
            true => Ok(length),
            false => Err(Fault::new("range", format_args!("cannot count in rounds of {length}"))),
        }
    }

    /// Where a count stands in its cycle. It has the sign of the period.
    pub fn phase(count: i64, period: i64) -> Option<i64> {
        let rest = count.checked_rem(period)?;
        Some(if rest != 0 && (rest < 0) != (period < 0) { rest + period } else { rest })
    }

    /// How many cycles a count makes.
    pub fn cycles(count: f64, period: f64) -> f64 {
        count / period
    }

    /// A part as a percentage of a whole.
    pub fn percentage(part: i64, whole: i64) -> f64 {
        part as f64 / whole as f64 * 100.0
    }

    /// Adds one to the count of a key's printed form.
    #[merge(Merge::ByKey(&Merge::Sum))]
    #[fast_path(count_by_ids)]
    pub fn count_printed(key: Key<'_>, counts: &mut Table) -> Result<MostlyInt<'a>, Fault> {
        #[inline(never)]
        fn count_other<'a>(key: &Value, counts: &mut Table) -> Result<MostlyInt<'a>, Fault> {
            count_key(Key::new(&key.to_string().into()), counts)
        }
        if key.handle.is_some() { count_key(key, counts) } else { count_other(key.value, counts) }
    }

    /// Whether the value is anything but empty text.
    pub fn is_not_empty_text(value: &Value<'a>) -> bool {
        !value.as_text().is_some_and(str::is_empty)
    }
}

fn count_by_ids<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    by_ids(rows, &Mask::NONE, call, out, |_, count| step_up_quickly(count, 1))
}

#[inline(always)]
pub(crate) fn step_up<'a>(count: &mut Value<'static>, step: i64) -> Result<MostlyInt<'a>, Fault> {
    step_up_quickly(count, step).map_or_else(|| step_up_slowly(count, step), |next| Ok(Mostly::Usual(next)))
}

#[inline(always)]
fn step_up_quickly(count: &mut Value<'static>, step: i64) -> Option<i64> {
    let Value::Int(count) = count else { return None };
    *count = count.checked_add(step)?;
    Some(*count)
}

#[cold]
#[inline(never)]
fn step_up_slowly<'a>(count: &mut Value<'static>, step: i64) -> Result<MostlyInt<'a>, Fault> {
    *count = match &*count {
        Value::None => step.into(),
        Value::Float(count) => (count + step as f64).into(),
        Value::Bool(count) => i64::from(*count).saturating_add(step).into(),
        Value::Int(count) => Integer::from(BigInt::from(*count) + step).into(),
        Value::Big(count) => Integer::from(count.as_ref() + step).into(),
        other => return Err(Fault::misfit(other, "a number to count on from")),
    };
    Ok(count.clone().into())
}
