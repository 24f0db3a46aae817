//! Prepares keys, so that the ordered turn need not hash or compare them.

use crate::column::Lane;
use crate::keys::{IdSupply, Key, KeyHandle};
use crate::lift::KernelCall;
use crate::{BATCH_ROWS, Column, Effect, Kernel, Rows, Value};

/// Prepares an argument that is used as a key of a table.
pub static KEY_HANDLES: Kernel =
    Kernel::by_hand("handles", Effect::Pure, |call, out| handles(call, IdSupply::Ample, out));

/// As [`KEY_HANDLES`], for a table that is [aggregated](crate::Aggregates).
pub static CACHED_HANDLES: Kernel =
    Kernel::by_hand("cached_handles", Effect::Pure, |call, out| handles(call, IdSupply::Cached, out));

fn handles<'a>(call: KernelCall<'_, 'a>, supply: IdSupply, out: &mut Column<'a>) {
    let keys = call.operands.get(0);
    match call.rows {
        Rows::Many(rows) if let Some(texts) = keys.text_of_each_row().filter(|_| out.open(Lane::Int, BATCH_ROWS)) => {
            let handles = out.ints.first_chunk_mut().expect("the lane is open");
            call.context.scratch.handles.borrow_mut().issue(texts, &(*rows & !keys.odd), supply, handles);
            (hash_keys::KERNEL.run)(KernelCall { rows: Rows::Many(&(*rows & keys.odd)), ..call }, out);
        }
        _ => (hash_keys::KERNEL.run)(call, out),
    }
}

kernel! {
    fn hash_keys(key: &Value<'a>) -> Option<i64> {
        Some(KeyHandle::without_id(key.as_text()?.as_bytes()).0)
    }
}

/// `key variable`: prepares the key of a check for duplicates. Numbers belong to the run, so it is never folded.
pub static NUMBER_KEYS: Kernel = Kernel::by_hand("number_keys", Effect::Line, number_keys);

fn number_keys<'a>(KernelCall { rows, operands, context, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let (keys, variable) = (operands.get(0), operands.get(1).index(0).expect("it is a constant"));
    let numbering = context.scratch.handles.borrow_mut().numbering([context.program, variable]);
    let left;
    let rows = match rows {
        Rows::Many(rows) if let Some(texts) = keys.text_of_each_row().filter(|_| out.open(Lane::Int, BATCH_ROWS)) => {
            numbering.number_all(texts, &(*rows & !keys.odd), out.ints.first_chunk_mut().expect("the lane is open"));
            left = *rows & keys.odd;
            Rows::Many(&left)
        }
        _ => rows,
    };
    rows.each(|row| out.set(row, Key::new(&keys.get(row)).with_bytes(|hash, key| numbering.number(hash, key)).into()));
}
