//! Conversions that run ahead of the call that needs them.

use shardpath_scalar::number;
use shardpath_scalar::window::BLOCK;

use crate::column::Lane;
use crate::keys::{Key, Ticket};
use crate::lift::{Call, Ret, Scalar};
use crate::{BATCH_ROWS, Column, Context, Effect, Kernel, Mask, Rows, Value};

/// A result of the usual type, or another value. A conversion leaves a misfit as it is, for the call to report.
///
/// Where other values are rare they are boxed, so that the usual ones come back in registers.
pub(crate) enum Mostly<T, Other> {
    Usual(T),
    Other(Other),
}

/// A whole number, or rarely something else.
pub(crate) type MostlyInt<'a> = Mostly<i64, Box<Value<'a>>>;

impl<'a> From<Value<'a>> for MostlyInt<'a> {
    fn from(value: Value<'a>) -> Self {
        if let Value::Int(whole) = value { Self::Usual(whole) } else { Self::Other(value.into()) }
    }
}

impl<'a> From<Box<Self>> for Value<'a> {
    fn from(boxed: Box<Self>) -> Self {
        *boxed
    }
}

impl<'a, T: Ret<'a>, Other: Into<Value<'a>>> Ret<'a> for Mostly<T, Other> {
    type Item = T::Item;

    #[inline(always)]
    fn store(self, out: &mut Column<'a>, row: usize) {
        match self {
            Self::Usual(value) => value.store(out, row),
            Self::Other(value) => out.set(row, value.into()),
        }
    }

    #[inline(always)]
    fn store_in_lane(self, out: &mut Column<'a>, row: usize, item: &mut T::Item) {
        #[cold]
        #[inline(never)]
        fn store_other<'a>(value: impl Into<Value<'a>>, out: &mut Column<'a>, row: usize) {
            out.set_odd(row, value.into());
        }
        match self {
            Self::Usual(value) => value.store_in_lane(out, row, item),
            Self::Other(value) => store_other(value, out, row),
        }
    }
}

#[cold]
#[inline(never)]
fn convert_slowly<'a, T: Scalar<'a>>(value: Value<'a>, context: &Context<'a>) -> Mostly<T, Value<'a>> {
    // In the lane, NaN is none-like, which the text `NaN` is not.
    let spells_nan = value.as_text().and_then(number::plain_float).is_some_and(f64::is_nan);
    T::convert(&value, context).filter(|_| !spells_nan).map_or(Mostly::Other(value), Mostly::Usual)
}

/// The float that a value is exactly, if that is quick to tell.
#[inline(always)]
pub(crate) fn quick_float(value: &Value) -> Option<f64> {
    match value {
        Value::Text(text) => number::quick_float(text),
        Value::Float(float) => Some(*float),
        Value::Int(whole) if whole.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => Some(*whole as f64),
        _ => None,
    }
}

/// The whole number that a value is, if that is quick to tell.
#[inline(always)]
fn quick_int(value: &Value) -> Option<i64> {
    match value {
        Value::Text(text) => number::quick_int(text),
        Value::Int(whole) => Some(*whole),
        _ => None,
    }
}

kernel! {
    fn parse_floats(value: &Value<'a>, context: &Context<'a>) -> Mostly<f64, Value<'a>> {
        quick_float(value).map_or_else(|| convert_slowly(value.clone(), context), Mostly::Usual)
    }

    fn parse_ints(value: &Value<'a>, context: &Context<'a>) -> Mostly<i64, Value<'a>> {
        quick_int(value).map_or_else(|| convert_slowly(value.clone(), context), Mostly::Usual)
    }

    /// The value as a whole number, which it must be.
    pub fn whole_number(value: i64) -> i64 {
        value
    }
}

/// Prepares an argument that must be a whole number.
pub static READ_INTS: Kernel = Kernel::by_hand("read_ints", Effect::Pure, |call, out| match call.rows {
    Rows::Many(rows) if out.open(Lane::Int, BATCH_ROWS) => {
        let left = by_blocks(call.operands.get(0), rows, &mut out.ints, |sample, cells, ints| {
            if sample.len() <= 8 { number::short_ints(cells, ints) } else { number::long_ints(cells, ints) }
        });
        (parse_ints::KERNEL.run)(Call { rows: Rows::Many(&left), ..call }, out);
    }
    _ => (parse_ints::KERNEL.run)(call, out),
});

/// Prepares an argument that must be a number.
pub static READ_FLOATS: Kernel =
    Kernel::by_hand("read_floats", Effect::Pure, |call, out| as_floats(&parse_floats::KERNEL, call, out));

/// Runs a kernel that gives a number as its float. A lane of numbers is converted whole, and only odd rows need it.
pub(crate) fn as_floats<'a>(kernel: &Kernel, call: Call<'_, 'a>, out: &mut Column<'a>) {
    let from = call.operands.get(0);
    match call.rows {
        Rows::One(row) if from.lane == Lane::Float && !from.odd.has(row) => out.set(row, from.in_lane(row)),
        Rows::Many(rows) if out.copy_as_floats(from) => {
            (kernel.run)(Call { rows: Rows::Many(&(*rows & from.odd)), ..call }, out);
        }
        Rows::Many(rows) if out.open(Lane::Float, BATCH_ROWS) => {
            let left = by_blocks(from, rows, &mut out.floats, |sample, cells, floats| {
                if sample.len() <= 8 { number::short_floats(cells, floats) } else { 0 }
            });
            (kernel.run)(Call { rows: Rows::Many(&left), ..call }, out);
        }
        _ => (kernel.run)(call, out),
    }
}

/// Converts the blocks of a lane of text in which many rows are wanted. `convert` is also given the first of those.
/// It gives a bit for each cell that it has done, and this gives the rows that are left.
#[inline(always)]
pub(crate) fn by_blocks<'a, T>(
    from: &Column<'a>,
    rows: &Mask,
    lane: &mut [T],
    mut convert: impl FnMut(&'a str, &[&'a str; BLOCK], &mut [T; BLOCK]) -> u64,
) -> Mask {
    let mut left = *rows;
    if from.lane == Lane::Text && !from.is_uniform() {
        let blocks = from.texts.as_chunks().0.iter().zip(lane.as_chunks_mut().0);
        for (((cells, results), left), odd) in blocks.zip(&mut left.0).zip(from.odd.0) {
            let wanted = *left & !odd;
            if wanted.count_ones() as usize > BLOCK / 3 {
                *left &= !(wanted & convert(cells[wanted.trailing_zeros() as usize], cells, results));
            }
        }
    }
    left
}

/// Prepares an argument that is used as a key of a table.
pub static TICKETS: Kernel = Kernel::by_hand("tickets", Effect::Pure, tickets);

fn tickets<'a>(call: Call<'_, 'a>, out: &mut Column<'a>) {
    let keys = call.operands.get(0);
    match (call.rows, keys.texts.first_chunk()) {
        (Rows::Many(rows), Some(texts))
            if keys.lane == Lane::Text && !keys.is_uniform() && out.open(Lane::Int, BATCH_ROWS) =>
        {
            let tickets = out.ints.first_chunk_mut().expect("the lane is open");
            call.context.scratch.tickets.borrow_mut().issue(texts, &(*rows & !keys.odd), tickets);
            (hash_keys::KERNEL.run)(Call { rows: Rows::Many(&(*rows & keys.odd)), ..call }, out);
        }
        _ => (hash_keys::KERNEL.run)(call, out),
    }
}

kernel! {
    fn hash_keys(key: &Value<'a>) -> Option<i64> {
        Some(Ticket::without_id(key.as_text()?.as_bytes()).0)
    }
}

/// `key variable`: prepares the key of a check for duplicates. Numbers belong to the run, so it is never folded.
pub static NUMBER_KEYS: Kernel = Kernel::by_hand("number_keys", Effect::Line, number_keys);

fn number_keys<'a>(Call { rows, operands, context, .. }: Call<'_, 'a>, out: &mut Column<'a>) {
    let (keys, variable) = (operands.get(0), operands.get(1).index(0).expect("it is a constant"));
    let numbering = context.scratch.tickets.borrow_mut().numbering([context.program, variable]);
    let left;
    let rows = match (rows, <&str>::lane(keys).and_then(|lane| keys.blocks(lane)?.whole())) {
        (Rows::Many(rows), Some(texts)) if out.open(Lane::Int, BATCH_ROWS) => {
            numbering.number_all(texts, &(*rows & !keys.odd), out.ints.first_chunk_mut().expect("the lane is open"));
            left = *rows & keys.odd;
            Rows::Many(&left)
        }
        _ => rows,
    };
    rows.each(|row| out.set(row, Key::new(&keys.get(row)).with_bytes(|hash, key| numbering.number(hash, key)).into()));
}
