//! Adding to [aggregates](crate::Aggregates). The planner puts each kernel in the place of one that takes its turn.

use shardpath_scalar::number::{Decimal, Scaled};

use super::decimals::Units;
use crate::aggregates::SharedTable;
use crate::column::Spot;
use crate::keys::Key;
use crate::lift::{Exact, KernelCall, Scalar};
use crate::{BATCH_ROWS, Column, Effect, Kernel, Mask, Target, Value};

/// `key handle counted prints`: adds one under the key, or under its printed form, if it is counted.
pub static ADD_COUNTS: Kernel = Kernel::by_hand("add_counts", Effect::Aggregates, |call, _| {
    let (counted, prints) = (call.operands.get(2).truths, call.operands.get(3).truths.has(0));
    let left = match (call.rows.to_mask() & !counted).is_empty() {
        true => add_lanes(&call, &Mask::ALL, |_| Scaled { units: 1, places: 0 }),
        false => add_lanes(&call, &Mask::ALL, |row| Scaled { units: counted.has(row).into(), places: 0 }),
    };
    left.each(|row| {
        let key = call.operands.get(0).get(row);
        let key = if prints { call.context.text_of(&key).into() } else { key };
        table(&call).add(call.context.line_number(row), Key::new(&key), &Decimal::new(counted.has(row).into(), 0));
    });
});

/// `key handle amount`: adds the amount under the key, unless [`check_amount`] fails on it.
pub static ADD_AMOUNTS: Kernel = Kernel::by_hand("add_amounts", Effect::Aggregates, |call, _| {
    let [keys, amounts] = [0, 2].map(|place| call.operands.get(place));
    let left = match Units::of(amounts) {
        Some(lane) => add_lanes(&call, &lane.rows, |row| Scaled { units: lane.get(row), places: lane.places }),
        None => call.rows.to_mask(),
    };
    left.each(|row| {
        if let Ok(Exact::<true>(amount)) = Exact::of(amounts.lend(row, &mut Spot::default()), call.context) {
            table(&call).add(call.context.line_number(row), Key::new(&keys.get(row)), &amount);
        }
    });
});

kernel! {
    /// Fails where [`subtotal`](super::totals::subtotal) does. A fault names its operand, so the amount has the same place.
    #[fast_path(amounts_off_lane)]
    pub fn check_amount(_key: &Value<'a>, _handle: &Value<'a>, _amount: Exact<true>) -> bool {
        true
    }
}

fn amounts_off_lane<'a>(rows: &Mask, call: &mut KernelCall<'_, 'a>, _: &mut Column<'a>) -> Mask {
    Units::of(call.operands.get(2)).map_or(*rows, |amounts| *rows & !amounts.rows)
}

fn table<'a>(call: &KernelCall<'_, 'a>) -> &'a SharedTable {
    let (Target::Fixed(variable), Some(aggregates)) = (call.target, call.context.aggregates) else {
        unreachable!("a run without aggregates takes the plan that keeps its tables in order")
    };
    aggregates.table(variable)
}

/// Adds the rows that are `in_lane` and whose keys are text, and gives the others.
#[inline(always)]
fn add_lanes(call: &KernelCall, in_lane: &Mask, amount: impl Fn(usize) -> Scaled) -> Mask {
    fn whole<'c, 'a, T: Scalar<'a>>(column: &'c Column<'a>) -> Option<&'c [T; BATCH_ROWS]> {
        column.blocks(T::lane(column)?)?.whole()
    }
    let (rows, keys, handles) = (call.rows.to_mask(), call.operands.get(0), call.operands.get(1));
    let Some(lanes) = whole(keys).zip(whole(handles)) else { return rows };
    let done = rows & *in_lane & !keys.odd & !handles.odd;
    table(call).add_rows(&done, call.context.line_number(0), lanes, amount);
    rows & !done
}
