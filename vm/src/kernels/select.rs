//! Choosing between two columns.

use crate::lift::KernelCall;
use crate::{Column, Effect, Kernel, Rows};

/// `mask a b`: `a` on the rows of the mask, and `b` on the others.
pub static SELECT: Kernel = Kernel::by_hand("select", Effect::Pure, select);

fn select<'a>(KernelCall { rows, mut operands, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let (mask, a, b) = (&operands.next().truths, operands.next(), operands.next());
    let all = match rows {
        Rows::One(row) => return out.copy_rows(if mask.has(row) { a } else { b }, rows),
        Rows::Many(all) => *all,
    };
    let sides = [(a, all & *mask), (b, all & !*mask)];
    // Staying uniform matters to the headers, which are then looked into once a batch.
    for [(side, _), (other, other_rows)] in [sides, [sides[1], sides[0]]] {
        if let Some(value) = side.uniform_value()
            && other.is_always(&value, &other_rows)
        {
            return out.fill(rows, value);
        }
    }
    for (side, rows) in sides {
        out.copy_rows(side, Rows::Many(&rows));
    }
}
