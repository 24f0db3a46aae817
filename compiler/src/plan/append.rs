//! Lets a text grow in place. As it is written, `@all = concat(@all, #x)` copies all of the text on every line.

use std::collections::HashMap;

use shardpath_vm::kernels::text::concat;
use shardpath_vm::kernels::variables::{LOAD, STORE, load_ending, store_ending};
use shardpath_vm::{Effect, Target};

use crate::ir::{Graph, Id, Op, Tables};

/// Where a variable is read only to be joined with more and stored again, its ending stands in for the whole.
pub(super) fn append_in_place(graph: &mut Graph, tables: &Tables) {
    let mut readers = vec![0; graph.len()];
    graph.iter().flat_map(|(_, node)| node.values_read(&tables.sites)).for_each(|input| readers[input.index()] += 1);
    let (mut appends, mut latest_write, mut latest_of_any) = (Vec::new(), HashMap::new(), Id::YES);
    for (store, node) in graph.iter().filter(|(_, node)| node.effect() == Effect::Writes) {
        let Target::Fixed(variable) = node.target() else {
            latest_of_any = store;
            continue;
        };
        let written = latest_write.insert(variable, store).unwrap_or(Id::YES).max(latest_of_any);
        let only_source = |id: Id, kernel| {
            graph[id]
                .args
                .first()
                .copied()
                .filter(|&source| readers[source.index()] == 1 && graph[source].calls(kernel))
        };
        let load = only_source(store, &concat::KERNEL).and_then(|joined| only_source(joined, &LOAD));
        let load = load.filter(|&load| node.calls(&STORE) && graph[load].target() == node.target() && load > written);
        appends.extend(load.map(|load| (load, store, node.target())));
    }
    for (load, store, variable) in appends {
        graph[load].op = Op::Call(&load_ending::KERNEL, variable);
        graph[store].op = Op::Call(&store_ending::KERNEL, variable);
    }
}
