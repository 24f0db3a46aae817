//! Replaces a cycle through one variable by a scan, where the algebra of the cycle is known.
//!
//! A variable that takes a value only if that is new, the first or a new extreme has its gate scanned. One that is added
//! to has its value from the line before scanned. Either way, what is left of the cycle runs by column.

use std::collections::HashMap;

use shardpath_vm::kernels::arithmetic::{add, subtract};
use shardpath_vm::kernels::convert::READ_DECIMALS;
use shardpath_vm::kernels::scans::{IS_LATCHED, IS_NEW_EXTREME, IS_UNCHANGED, REMAINDER_BEFORE, TOTAL_BEFORE};
use shardpath_vm::kernels::select::SELECT;
use shardpath_vm::kernels::values::{is_some, is_step, same_value};
use shardpath_vm::kernels::variables::STORE;
use shardpath_vm::{Kernel, Target};

use super::promote::Carry;
use crate::ir::{Graph, Id, Op};

pub(super) fn replace_cycles(graph: &mut Graph, carries: &mut [Carry]) {
    let by_shift: HashMap<Id, usize> = carries.iter().enumerate().map(|(place, carry)| (carry.shift, place)).collect();
    for place in 0..carries.len() {
        let finder = Finder { graph, carries, by_shift: &by_shift, own: carries[place] };
        let is_stored = graph[finder.own.store].calls(&STORE);
        let Some(Scan { node, kernel, operands, companion }) =
            is_stored.then(|| finder.gate().or_else(|| finder.total())).flatten()
        else {
            continue;
        };
        (graph[node].op, graph[node].args) = (Op::Call(kernel, Target::None), operands.into());
        [place].into_iter().chain(companion).for_each(|place| carries[place].scan = Some(node));
    }
}

/// What a node is to become.
struct Scan {
    node: Id,
    kernel: &'static Kernel,
    operands: Vec<Id>,
    /// The place of the carry of the variable's notation, if it has one.
    companion: Option<usize>,
}

struct Finder<'f> {
    graph: &'f Graph,
    carries: &'f [Carry],
    by_shift: &'f HashMap<Id, usize>,
    own: Carry,
}

impl Finder<'_> {
    /// The rows on which a variable is written, and with what.
    fn write_of(&self, carry: Carry) -> (Id, Id) {
        (self.graph[carry.store].mask, self.graph[carry.store].args[0])
    }

    /// The variable is written on just those rows of a comparison with it where that holds, or where it fails.
    fn gate(&self) -> Option<Scan> {
        let (&Self { graph, own, .. }, (written, new)) = (self, self.write_of(self.own));
        let (rows, literal) = if let Op::And = graph[written].op {
            (graph[written].args[0], graph[written].args[1])
        } else {
            (Id::YES, written)
        };
        let (node, holds) =
            if let Op::Not = graph[literal].op { (graph[literal].args[0], false) } else { (literal, true) };
        let gate = Some(&graph[node]).filter(|gate| gate.mask == rows)?;
        let scan = |kernel| Some(Scan { node, kernel, operands: vec![own.entry, new], companion: None });
        match (&gate.args[..], holds) {
            (&[old], false) if old == own.shift && gate.calls(&is_some::KERNEL) => scan(&IS_LATCHED),
            (&[old, compared], false) if [old, compared] == [own.shift, new] && gate.calls(&same_value::KERNEL) => {
                scan(&IS_UNCHANGED)
            }
            (&[old, old_notation, compared, ranks, notation, up], true)
                if [old, compared] == [own.shift, new] && gate.calls(&is_step::KERNEL) =>
            {
                let (at_start, companion) = self.notation_at_start(old_notation)?;
                let follows = companion.map_or(old_notation == notation, |place| {
                    self.write_of(self.carries[place]) == (written, notation)
                });
                follows.then(|| Scan {
                    node,
                    kernel: &IS_NEW_EXTREME,
                    operands: vec![own.entry, at_start, new, ranks, notation, up],
                    companion,
                })
            }
            _ => None,
        }
    }

    /// The variable is written with itself plus or less a term, or with None where an argument has failed.
    fn total(&self) -> Option<Scan> {
        let (graph, (written, value)) = (self.graph, self.write_of(self.own));
        let (resets, sum) = match graph[value].args[..] {
            [resets, Id::NONE, sum] if graph[value].calls(&SELECT) => (resets, &graph[sum]),
            _ => (Id::NO, &graph[value]),
        };
        let is_own = |id: Id| graph[id].calls(&READ_DECIMALS) && graph[id].args[0] == self.own.shift;
        let (kernel, total, term) = match sum.args[..] {
            [total, term] | [term, total] if sum.calls(&add::KERNEL) && is_own(total) => (&TOTAL_BEFORE, total, term),
            [total, term] if sum.calls(&subtract::KERNEL) && is_own(total) => (&REMAINDER_BEFORE, total, term),
            _ => return None,
        };
        let (notation, companion) = self.notation_at_start(graph[total].args[1])?;
        Some(Scan {
            node: self.own.shift,
            kernel,
            operands: vec![self.own.entry, notation, written, resets, term],
            companion,
        })
    }

    /// The notation of the variable when a batch starts, and the carry that it comes from.
    fn notation_at_start(&self, notation: Id) -> Option<(Id, Option<usize>)> {
        match self.by_shift.get(&notation) {
            Some(&place) => Some((self.carries[place].entry, Some(place))),
            None => matches!(self.graph[notation].op, Op::Const(_)).then_some((notation, None)),
        }
    }
}
