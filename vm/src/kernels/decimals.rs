//! Decimal arithmetic on lanes of scaled integers, for `#[fast_path]`. Each function gives the rows that it leaves.

use shardpath_scalar::number::{Scaled, ScaledBlock};
use shardpath_scalar::window::BLOCK;

use crate::column::Lane;
use crate::lift::KernelCall;
use crate::{BATCH_ROWS, Column, Mask, Value};

/// An operand that [`READ_DECIMALS`](super::convert::READ_DECIMALS) has prepared.
pub(crate) struct Units<'c> {
    pub(crate) places: u8,
    /// The rows that have their units here.
    pub(crate) rows: Mask,
    lane: Option<&'c [[i64; BLOCK]]>,
    /// Stands in for the lane of a uniform column.
    same: [i64; BLOCK],
}

impl<'c> Units<'c> {
    pub(crate) fn of(column: &'c Column) -> Option<Self> {
        if column.lane == Lane::Decimal {
            return Some(Self {
                places: column.places,
                rows: !column.odd,
                lane: Some(column.ints.as_chunks().0),
                same: [0; BLOCK],
            });
        }
        let Value::Float(only) = column.uniform_value()? else { return None };
        let Scaled { units, places } = Scaled::shortest(only)?;
        Some(Self { places, rows: Mask::ALL, lane: None, same: [units; BLOCK] })
    }

    #[inline(always)]
    pub(crate) fn block(&self, word: usize) -> ScaledBlock<'_> {
        ScaledBlock { units: self.lane.map_or(&self.same, |lane| &lane[word]), places: self.places }
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize) -> i64 {
        self.block(row / BLOCK).units[row % BLOCK]
    }
}

pub(crate) fn add_lanes<'a, const SIGN: i8>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let Some([a, b]) = both(call) else { return *rows };
    out.open_decimal(a.places.max(b.places));
    by_blocks(rows, [a, b], &mut out.ints, |a, b, sums| a.add(b, SIGN.into(), sums))
}

pub(crate) fn multiply_lanes<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let Some([a, b]) = both(call).filter(|[a, b]| a.places + b.places <= Scaled::MAX_PLACES) else { return *rows };
    out.open_decimal(a.places + b.places);
    by_blocks(rows, [a, b], &mut out.ints, |a, b, products| a.multiply(b, products))
}

pub(crate) fn divide_lanes<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, out: &mut Column<'a>) -> Mask {
    let Some(both) = both(call) else { return *rows };
    out.open(Lane::Float, BATCH_ROWS);
    by_blocks(rows, both, &mut out.floats, |a, b, quotients| a.divide(b, quotients))
}

fn both<'c>(call: &KernelCall<'c, '_>) -> Option<[Units<'c>; 2]> {
    (call.operands.len() == 2).then(|| Some([Units::of(call.operands.get(0))?, Units::of(call.operands.get(1))?]))?
}

#[inline(always)]
fn by_blocks<T>(
    rows: &Mask,
    [a, b]: [Units; 2],
    lane: &mut [T],
    work: impl Fn(ScaledBlock, ScaledBlock, &mut [T; BLOCK]) -> u64,
) -> Mask {
    let mut done = *rows & a.rows & b.rows;
    for (word, (done, results)) in done.0.iter_mut().zip(lane.as_chunks_mut().0).enumerate() {
        *done &= if *done == 0 { 0 } else { work(a.block(word), b.block(word), results) };
    }
    *rows & !done
}
