//! Finds the tables of counts and totals that no line reads while they grow, and has all workers add to them at once.

use std::collections::BTreeMap;

use shardpath_vm::kernels::aggregates::{ADD_AMOUNTS, ADD_COUNTS, check_amount};
use shardpath_vm::kernels::counting::{count_key, count_key_if, count_printed};
use shardpath_vm::kernels::keys::CACHED_HANDLES;
use shardpath_vm::kernels::totals::subtotal;
use shardpath_vm::{Aggregate, AggregateKind, Effect, Site, Target, VariableId};

use super::{live_nodes, rewrite};
use crate::Options;
use crate::ir::{Graph, Id, Node, Op};

/// The aggregates of `steady`, which is what `line` does on all but the first and the last line.
pub(super) fn find(steady: &Graph, line: &Graph, sites: &[Site]) -> Vec<Aggregate> {
    let mut is_read = vec![false; steady.len()];
    live_nodes(steady).flat_map(|node| node.values_read(sites)).for_each(|input| is_read[input.index()] = true);
    // A second writer, even on the first line alone, could leave something that cannot be added to.
    let writers = count_by_variable(live_nodes(line).filter(|node| node.effect() == Effect::Writes));
    let touchers = count_by_variable(live_nodes(steady).filter(|node| node.has_state()));
    let Some((writers, touchers)) = writers.zip(touchers) else { return Vec::new() };
    let aggregate = |(id, node): (Id, &Node)| {
        let (kind, Target::Fixed(variable)) = (kind_of(node)?, node.target()) else { return None };
        let is_alone = writers[&variable] == 1 && touchers[&variable] == 1 && !is_read[id.index()];
        is_alone.then_some(Aggregate { variable, kind, origin: node.span.start })
    };
    let mut aggregates: Vec<Aggregate> = steady.iter().filter_map(aggregate).collect();
    aggregates.sort_by_key(|aggregate| aggregate.variable);
    aggregates
}

/// None if one of the nodes may touch any variable.
fn count_by_variable<'g>(nodes: impl Iterator<Item = &'g Node>) -> Option<BTreeMap<VariableId, usize>> {
    let mut counts = BTreeMap::new();
    for node in nodes {
        let Target::Fixed(variable) = node.target() else { return None };
        *counts.entry(variable).or_default() += 1;
    }
    Some(counts)
}

fn kind_of(node: &Node) -> Option<AggregateKind> {
    let counts =
        [&count_key::KERNEL, &count_key_if::KERNEL, &count_printed::KERNEL].iter().any(|kernel| node.calls(kernel));
    counts.then_some(AggregateKind::Counts).or(node.calls(&subtotal::KERNEL).then_some(AggregateKind::Totals))
}

/// The same graph, which adds to the aggregates without a turn.
pub(super) fn add_in_parallel(steady: &Graph, aggregates: &[Aggregate], options: &Options) -> Graph {
    let mut builder = rewrite(steady, options, |builder, _, node| {
        let Target::Fixed(variable) = node.target() else { return None };
        let aggregate = &aggregates[aggregates.binary_search_by_key(&variable, |aggregate| aggregate.variable).ok()?];
        let (rows, key) = (node.mask, node.args[0]);
        let handles = builder.call(&CACHED_HANDLES, rows, &[key]);
        Some(match aggregate.kind {
            AggregateKind::Counts => {
                let counted = if node.calls(&count_key_if::KERNEL) { node.args[2] } else { Id::YES };
                let prints = node.calls(&count_printed::KERNEL).into();
                builder.add(Op::Call(&ADD_COUNTS, node.target()), rows, &[key, handles, counted, prints]);
                Id::NONE
            }
            AggregateKind::Totals => {
                let amount = node.args[2];
                builder.add(Op::Call(&ADD_AMOUNTS, node.target()), rows, &[key, handles, amount]);
                builder.add(Op::Call(&check_amount::KERNEL, Target::None), rows, &[Id::NONE, Id::NONE, amount])
            }
        })
    });
    builder.finish()
}
