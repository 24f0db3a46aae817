//! `average` and `median` record each value in a table. Where the rules never read that, it is not kept.

use std::collections::BTreeMap;

use shardpath_vm::kernels::select::SELECT;
use shardpath_vm::kernels::statistics::{mean_so_far, median_so_far, running_mean, running_median};
use shardpath_vm::kernels::values::join;
use shardpath_vm::{Kernel, Target, VariableId};

use crate::Options;
use crate::ir::{Graph, Id, Op, Tables};

/// Each kernel that records in a table, and the one that gives the same without.
static WITHOUT_TABLE: [[&Kernel; 2]; 2] =
    [[&running_mean::KERNEL, &mean_so_far::KERNEL], [&running_median::KERNEL, &median_so_far::KERNEL]];

/// The place among a call's operands of the text that it records under. Its handle follows.
const KEY: usize = 3;

pub(super) fn drop_unread_tables(graphs: &mut [&mut Graph], tables: &mut Tables, options: &Options) {
    let mut touchers: BTreeMap<VariableId, Vec<(usize, Id)>> = BTreeMap::new();
    let mut reaches_any_name = false;
    for (place, graph) in graphs.iter().enumerate() {
        for ((id, node), _) in graph.iter().zip(graph.live()).filter(|((_, node), live)| *live && node.has_state()) {
            match node.target() {
                Target::Fixed(variable) => touchers.entry(variable).or_default().push((place, id)),
                _ => reaches_any_name = true,
            }
        }
    }
    for (variable, calls) in touchers.into_iter().filter(|_| !reaches_any_name) {
        let nodes = || calls.iter().map(|&(place, id)| &graphs[place][id]);
        if !nodes().all(|node| WITHOUT_TABLE.iter().any(|[recording, _]| node.calls(recording))) {
            continue;
        }
        tables.variables[usize::from(variable.0)] = None;
        // Only a count that never falls replaces no record but the latest.
        let count_of = |&(place, id): &(usize, Id)| {
            let graph = &graphs[place];
            let count = Some(&graph[graph[id].args[KEY]]).filter(|key| key.calls(&join::KERNEL))?.args[0];
            (!graph[count].calls(&SELECT)).then_some((place, count))
        };
        let count = count_of(&calls[0]).filter(|&first| calls.iter().all(|call| count_of(call) == Some(first)));
        let kernels = WITHOUT_TABLE.iter().find(|[recording, _]| nodes().all(|node| node.calls(recording)));
        let Some(((place, count), [_, kernel])) = count.zip(kernels).filter(|_| options.planned) else { continue };
        for (_, id) in calls {
            let node = &mut graphs[place][id];
            node.op = Op::Call(kernel, node.target());
            node.args = [node.args[0], node.args[1], count].as_slice().into();
        }
    }
}
