//! Conversions that run ahead of the call that needs them. Each takes a value and its [`Notation`].

use shardpath_scalar::date::common_instants;
use shardpath_scalar::notation::{DateOrder, DecimalMark};
use shardpath_scalar::number::{self, BlockRead, Decimal, Integer, Scaled, ScaledBlock};
use shardpath_scalar::window::BLOCK;

use crate::column::{CellsRead, Lane};
use crate::lift::{AsNumber, KernelCall, NoText, Noted, Ret};
use crate::mask::each_bit;
use crate::{BATCH_ROWS, Column, Effect, Fault, Kernel, Mask, Notation, Rows, Value};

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

/// What is left for the call to report: a fault of notation, or else the value.
fn misfit<'a>(value: Value<'a>, fault: Option<Fault>) -> Value<'a> {
    fault.map_or(value, Value::object)
}

#[cold]
#[inline(never)]
fn float_slowly(value: Value<'_>, notation: Notation) -> Mostly<f64, Value<'_>> {
    match value.read_float(notation) {
        // In the lane, NaN is none-like, which the text `NaN` is not.
        Some(Ok(float)) if !float.is_nan() || value.as_text().is_none() => Mostly::Usual(float),
        other => Mostly::Other(misfit(value, other.and_then(Result::err))),
    }
}

#[cold]
#[inline(never)]
fn int_slowly(value: Value<'_>, notation: Notation) -> Mostly<i64, Value<'_>> {
    match value.read_integer(notation) {
        Some(Ok(Integer::Small(whole))) => Mostly::Usual(whole),
        other => Mostly::Other(misfit(value, other.and_then(Result::err))),
    }
}

/// A float if that has the same digits, and else an exact [`Decimal`].
#[inline]
pub(crate) fn decimal_value(decimal: Decimal) -> Value<'static> {
    decimal.to_scaled().map_or_else(|| Value::object(decimal), |scaled| scaled.to_float().into())
}

/// The float that a value compares as, if that is quick to tell.
#[inline(always)]
pub(crate) fn quick_float(value: &Value, notation: Notation) -> Option<f64> {
    match value {
        Value::Text(text) => number::usual_float(text, notation.quick_mark()?),
        Value::Float(float) => Some(*float),
        Value::Int(whole) if whole.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => Some(*whole as f64),
        _ => None,
    }
}

kernel! {
    fn parse_floats(cell: AsNumber<&Value<'a>>) -> Mostly<f64, Value<'a>> {
        let Noted(value, notation) = cell;
        quick_float(value, notation).map_or_else(|| float_slowly(value.clone(), notation), Mostly::Usual)
    }

    fn parse_ints(cell: AsNumber<&Value<'a>>) -> Mostly<i64, Value<'a>> {
        let Noted(value, notation) = cell;
        let quick = if let Value::Int(whole) = value { Some(*whole) } else { value.as_text().and_then(number::quick_int) };
        quick.map_or_else(|| int_slowly(value.clone(), notation), Mostly::Usual)
    }

    fn parse_decimals(cell: AsNumber<&Value<'a>>) -> NoText<Value<'a>> {
        #[inline(never)]
        fn slowly(value: Value<'_>, notation: Notation) -> Value<'_> {
            match value.read_decimal(notation) {
                Some(Ok(decimal)) if !decimal.is_nan() => decimal_value(decimal),
                other => misfit(value, other.and_then(Result::err)),
            }
        }
        let Noted(value, notation) = cell;
        let exact = match *value {
            Value::Text(ref text) => notation.quick_mark().and_then(|mark| number::quick_float_with(text, mark)),
            Value::Int(whole) => Scaled::new(whole, 0).map(Scaled::to_float),
            Value::Float(float) => Some(float),
            _ => None,
        };
        NoText(exact.map_or_else(|| slowly(value.clone(), notation), Value::Float))
    }

    /// The value as a whole number, which it must be.
    pub fn whole_number(value: i64) -> i64 {
        value
    }
}

/// Prepares an argument that must be a whole number.
pub static READ_INTS: Kernel = Kernel::by_hand("read_ints", Effect::Pure, |call, out| match call.rows {
    Rows::Many(rows) if let Some(numbers) = stored_numbers(&call).filter(|numbers| numbers.lane == Lane::Int) => {
        out.open_like(numbers);
        out.ints.copy_from_slice(&numbers.ints);
        finish(CellsRead { done: *rows & !numbers.odd, ..CellsRead::default() }, &parse_ints::KERNEL, call, out);
    }
    Rows::Many(rows) if out.open(Lane::Int, BATCH_ROWS) => {
        let read = by_blocks(call.operands.get(0), rows, &mut out.ints, |wanted, cells, ints| {
            let read = match sample(wanted, cells).map(str::len) {
                Some(..=8) => number::short_ints(cells, ints),
                Some(_) => number::long_ints(cells, ints),
                None => BlockRead::default(),
            };
            one_by_one(read, wanted, |at| {
                ints[at] = number::quick_int(cells[at])?;
                Some(false)
            })
        });
        finish(read, &parse_ints::KERNEL, call, out);
    }
    _ => (parse_ints::KERNEL.run)(call, out),
})
.converting_like(&parse_ints::KERNEL);

/// Prepares an argument that must be a number.
pub static READ_FLOATS: Kernel =
    Kernel::by_hand("read_floats", Effect::Pure, |call, out| as_floats(&parse_floats::KERNEL, call, out))
        .converting_like(&parse_floats::KERNEL);

/// Prepares an operand of decimal arithmetic. Most rows of a batch come to lie in one lane of scaled integers.
pub static READ_DECIMALS: Kernel =
    Kernel::by_hand("read_decimals", Effect::Pure, read_decimals).converting_like(&parse_decimals::KERNEL);

/// The numbers that a typed input has for the call's first operand, if its notation, the second, reads them as they are.
pub(crate) fn stored_numbers<'c, 'a>(call: &KernelCall<'c, 'a>) -> Option<&'c Column<'a>> {
    let numbers = call.operands.get(0).numbers()?;
    (Notation::of_all(call.operands.get(1))?.quick_mark()? == DecimalMark::Point).then_some(numbers)
}

/// Runs a kernel that gives a number as its float. A lane of numbers is converted whole, and only odd rows need it.
pub(crate) fn as_floats<'a>(kernel: &Kernel, call: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let from = call.operands.get(0);
    match (call.rows, Notation::of_all(call.operands.get(1)).and_then(Notation::quick_mark)) {
        (Rows::One(row), _) if from.lane == Lane::Float && !from.odd.has(row) => out.set(row, from.in_lane(row)),
        (Rows::Many(rows), _) if let Some(numbers) = stored_numbers(&call).filter(|it| out.copy_as_floats(it)) => {
            finish(CellsRead { done: *rows & !numbers.odd, ..CellsRead::default() }, kernel, call, out);
        }
        (Rows::Many(rows), _) if out.copy_as_floats(from) => {
            (kernel.run)(KernelCall { rows: Rows::Many(&(*rows & from.odd)), ..call }, out);
        }
        (Rows::Many(rows), Some(mark)) if out.open(Lane::Float, BATCH_ROWS) => {
            let read =
                by_blocks(from, rows, &mut out.floats, |wanted, cells, floats| floats_of(wanted, cells, mark, floats));
            finish(read, kernel, call, out);
        }
        _ => (kernel.run)(call, out),
    }
}

/// Reads those of the wanted cells that have a [usual form](number::usual_float) with this mark.
#[inline(always)]
pub(crate) fn floats_of(wanted: u64, cells: &[&str; BLOCK], mark: DecimalMark, floats: &mut [f64; BLOCK]) -> BlockRead {
    let is_short = sample(wanted, cells).is_some_and(|sample| sample.len() <= 8);
    let read = if is_short { number::short_floats(cells, mark, floats) } else { BlockRead::default() };
    one_by_one(
        read,
        wanted,
        #[inline(always)]
        |at| {
            floats[at] = number::usual_float(cells[at], mark)?;
            Some(may_be_two_way(cells[at]))
        },
    )
}

fn read_decimals<'a>(call: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    /// How many rows are asked for their number of places at a time.
    const SAMPLES: usize = 4;
    let (from, notations) = (stored_numbers(&call).unwrap_or(call.operands.get(0)), call.operands.get(1));
    let rows = match call.rows {
        Rows::One(row) if from.lane == Lane::Float && !from.odd.has(row) => return out.set(row, from.in_lane(row)),
        Rows::Many(rows) if !from.is_uniform() => rows,
        _ => return (parse_decimals::KERNEL.run)(call, out),
    };
    if from.lane == Lane::Decimal {
        out.open_like(from);
        out.ints.copy_from_slice(&from.ints);
        return (parse_decimals::KERNEL.run)(KernelCall { rows: Rows::Many(&(*rows & from.odd)), ..call }, out);
    }
    let places_of = |row| match parse_decimals(Noted(&from.get(row), Notation::at(notations, row))).0 {
        Value::Float(float) => Scaled::shortest(float).map(|scaled| scaled.places),
        _ => None,
    };
    // Trailing zeros count, so that a cell fits as it is written.
    let mark = Notation::of_all(notations).and_then(Notation::quick_mark);
    let written = |row| Some(money(from.get(row).as_text()?, mark?)?.places);
    let most_places =
        |rows: Mask| rows.iter().take(SAMPLES).filter_map(|row| written(row).or_else(|| places_of(row))).max();
    out.open_decimal(most_places(*rows).unwrap_or(0));
    loop {
        let read = units_of(from, rows, mark, out.places, &mut out.ints);
        match most_places(*rows & !read.done).filter(|&places| places > out.places) {
            Some(places) => out.places = places,
            None if from.lane == Lane::Float => {
                (*rows & !read.done & !from.odd).each(|row| out.set(row, from.in_lane(row)));
                return finish(CellsRead { done: *rows & !from.odd, ..read }, &parse_decimals::KERNEL, call, out);
            }
            None => return finish(read, &parse_decimals::KERNEL, call, out),
        }
    }
}

/// Converts the rows of a lane that fit into so many places.
fn units_of(from: &Column, rows: &Mask, mark: Option<DecimalMark>, places: u8, lane: &mut [i64]) -> CellsRead {
    let (mut done, blocks) = (*rows & !from.odd, lane.as_chunks_mut::<BLOCK>().0);
    match (from.lane, mark) {
        (Lane::Text | Lane::Stored, Some(mark)) => {
            return by_blocks(from, rows, lane, |wanted, cells, units| {
                let is_short = sample(wanted, cells).is_some_and(|sample| sample.len() <= 8);
                let read =
                    if is_short { number::short_units(cells, mark, places, units) } else { BlockRead::default() };
                one_by_one(
                    read,
                    wanted,
                    #[inline(always)]
                    |at| {
                        let scaled = number::quick_scaled(cells[at], mark).or_else(|| money(cells[at], mark))?;
                        units[at] = scaled.units_at(places)?;
                        Some(may_be_two_way(cells[at]))
                    },
                )
            });
        }
        (Lane::Float, _) if from.floats.len() == BATCH_ROWS => {
            for ((floats, units), done) in from.floats.as_chunks().0.iter().zip(blocks).zip(&mut done.0) {
                *done &= if *done == 0 { 0 } else { ScaledBlock::of_floats(floats, places, units) };
            }
        }
        (Lane::Int, _) if from.ints.len() == BATCH_ROWS && places == 0 => {
            for ((ints, units), done) in from.ints.as_chunks().0.iter().zip(blocks).zip(&mut done.0) {
                *done &= ScaledBlock::of_ints(ints, units);
            }
        }
        _ => done = Mask::NONE,
    }
    CellsRead { done, ..CellsRead::default() }
}

/// Reads the instants of those cells of a lane of text that are dates in a common form.
pub(crate) fn read_dates(from: &Column, rows: &Mask, order: Option<DateOrder>, instants: &mut [f64]) -> CellsRead {
    let read = by_blocks(from, rows, instants, |wanted, cells, instants| {
        sample(wanted, cells).map_or_else(BlockRead::default, |first| common_instants(first, order, cells, instants))
    });
    CellsRead { is_dates: true, ..read }
}

/// Has `kernel` convert the rows that have not been read by the block.
pub(crate) fn finish<'a>(read: CellsRead, kernel: &Kernel, call: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let Rows::Many(rows) = call.rows else { unreachable!("one row is not read by the block") };
    let left = *rows & !read.done;
    out.read = Some(read);
    if !left.is_empty() {
        (kernel.run)(KernelCall { rows: Rows::Many(&left), ..call }, out);
    }
}

/// Converts the blocks of a lane of text. `convert` is given a bit for each cell that is wanted.
#[inline(always)]
pub(crate) fn by_blocks<'a, T>(
    from: &Column<'a>,
    rows: &Mask,
    lane: &mut [T],
    mut convert: impl FnMut(u64, &[&'a str; BLOCK], &mut [T; BLOCK]) -> BlockRead,
) -> CellsRead {
    let mut read = CellsRead::default();
    if let Some(texts) = from.text_of_each_row() {
        for (word, (cells, results)) in texts.as_chunks().0.iter().zip(lane.as_chunks_mut().0).enumerate() {
            let wanted = rows.0[word] & !from.odd.0[word];
            if wanted != 0 {
                let block = convert(wanted, cells, results);
                (read.done.0[word], read.two_way.0[word]) = (wanted & block.done, block.two_way);
            }
        }
    }
    read
}

/// The first cell that is wanted, if so many are that the whole block is worth reading.
#[inline(always)]
pub(crate) fn sample<'a>(wanted: u64, cells: &[&'a str; BLOCK]) -> Option<&'a str> {
    (wanted.count_ones() as usize > BLOCK / 3).then(|| cells[wanted.trailing_zeros() as usize])
}

/// Has `convert` try each wanted cell that has not been read. It gives whether one that it has read may be two-way.
#[inline(always)]
fn one_by_one(mut read: BlockRead, wanted: u64, mut convert: impl FnMut(usize) -> Option<bool>) -> BlockRead {
    each_bit(
        0,
        wanted & !read.done,
        #[inline(always)]
        |at| {
            if let Some(is_two_way) = convert(at % BLOCK) {
                read.done |= 1 << at;
                read.two_way |= u64::from(is_two_way) << at;
            }
        },
    );
    read
}

#[inline(never)]
fn money(cell: &str, mark: DecimalMark) -> Option<Scaled> {
    let (size, negative) = number::quick_money(cell, mark)?;
    Some(Scaled { units: if negative { -size.units } else { size.units }, ..size })
}

/// For a number in a usual form: whether it ends in three digits after a point or a comma, or in a currency sign.
#[inline(always)]
fn may_be_two_way(cell: &str) -> bool {
    let from_end = |back: usize| cell.as_bytes()[cell.len().saturating_sub(back)];
    matches!(from_end(4), b'.' | b',') | !from_end(1).is_ascii_digit()
}
