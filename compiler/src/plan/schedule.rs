//! Sorts a graph's nodes into the three phases of a shard, and finds the cycles.

use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use shardpath_vm::kernels::notation::SUSPECTS;
use shardpath_vm::kernels::variables::STORE;
use shardpath_vm::{Effect, End, Target, VariableId};

use super::promote::Carry;
use super::shares_variable;
use crate::ir::{Graph, Id, Node, Op, Tables};

/// One node that runs by column, or a cycle of nodes that runs a row at a time.
#[derive(Debug)]
pub(super) struct ScheduledBlock {
    pub(super) nodes: Vec<Id>,
    pub(super) is_cycle: bool,
}

/// The live nodes, but for constants, in the order in which they run.
#[derive(Debug)]
pub(super) struct Schedule {
    pub(super) prepare: Vec<ScheduledBlock>,
    pub(super) sequential: Vec<ScheduledBlock>,
    pub(super) finish: Vec<ScheduledBlock>,
}

fn by_column(ids: impl Iterator<Item = Id>) -> Vec<ScheduledBlock> {
    ids.map(|id| ScheduledBlock { nodes: vec![id], is_cycle: false }).collect()
}

fn runnable(graph: &Graph) -> Vec<Id> {
    let nodes = graph.iter().zip(graph.live());
    nodes.filter(|((_, node), live)| *live && !matches!(node.op, Op::Const(_))).map(|((id, _), _)| id).collect()
}

impl Schedule {
    /// Everything in one cycle, as it was written. This defines what every plan must give.
    pub(super) fn row_by_row(graph: &Graph) -> Self {
        let (outputs, nodes): (Vec<Id>, _) = runnable(graph).into_iter().partition(|&id| graph[id].is_output());
        let sequential = Vec::from_iter((!nodes.is_empty()).then_some(ScheduledBlock { nodes, is_cycle: true }));
        Self { prepare: Vec::new(), sequential, finish: by_column(outputs.into_iter()) }
    }

    pub(super) fn plan(graph: &mut Graph, carries: &[Carry], tables: &Tables) -> Self {
        let ids = runnable(graph);
        let conflicts = conflicts(graph, &ids, carries, tables);
        let mut in_conflict = vec![false; graph.len()];
        conflicts.iter().flatten().for_each(|id| in_conflict[id.index()] = true);
        // Whatever looks into a changing stack, or stores it, does so in its cycle, or each row would need a copy of the stack.
        let is_shared = |id: Id| in_conflict[id.index()] && shares_variable(&graph[id]);
        let lookers: Vec<[Id; 2]> = (ids.iter().filter(|&&id| graph[id].is_pure_call() || graph[id].calls(&STORE)))
            .flat_map(|&id| graph[id].args.iter().filter(|&&arg| is_shared(arg)).map(move |&arg| [arg, id]))
            .collect();

        let is_stateful = stateful(graph);
        let roots = ids.iter().copied().filter(|&id| graph[id].has_state() || graph[id].is_exit());
        let roots: Vec<Id> = roots.chain(lookers.iter().map(|&[_, looker]| looker)).collect();
        let mut is_early = early(graph, &roots, &is_stateful);
        look_at_cells_early(graph, &ids, &mut is_early, &is_stateful);

        let in_turn = |id: &Id| is_early[id.index()] && is_stateful[id.index()];
        let mut order = Order::new(graph, ids.iter().copied().filter(in_turn));
        conflicts.iter().for_each(|nodes| order.tie(nodes));
        lookers.iter().for_each(|pair| order.tie(pair));
        let (mut sequential, looped) = order.blocks(graph, carries);
        for carry in looped {
            for input in graph.nodes_mut().flat_map(|node| std::iter::once(&mut node.mask).chain(&mut node.args)) {
                if *input == carry.shift {
                    *input = carry.entry;
                }
            }
            sequential.iter_mut().for_each(|block| block.nodes.retain(|&id| id != carry.shift));
            is_early[carry.shift.index()] = true;
        }
        let prepare = by_column(ids.iter().copied().filter(|id| is_early[id.index()] && !is_stateful[id.index()]));
        Self { prepare, sequential, finish: by_column(ids.iter().copied().filter(|id| !is_early[id.index()])) }
    }
}

/// The groups of nodes that must interleave by row, because they touch one variable and one of them writes it.
fn conflicts(graph: &Graph, ids: &[Id], carries: &[Carry], tables: &Tables) -> Vec<Vec<Id>> {
    let touchers = || ids.iter().copied().filter(|&id| graph[id].has_state());
    let reaches_any_name = touchers().any(|id| !matches!(graph[id].target(), Target::Fixed(_)));
    let mut groups: BTreeMap<Option<VariableId>, Vec<Id>> = BTreeMap::new();
    for id in touchers() {
        let group = match graph[id].target() {
            Target::Fixed(own) if !reaches_any_name || tables.variables[usize::from(own.0)].is_none() => Some(own),
            _ => None,
        };
        groups.entry(group).or_default().push(id);
    }
    for carry in carries {
        if let Target::Fixed(variable) = graph[carry.store].target() {
            groups.remove(&Some(variable));
        }
    }
    let writes = |id: &Id| graph[*id].effect() == Effect::Writes;
    groups.into_values().filter(|nodes| nodes.len() > 1 && nodes.iter().any(writes)).collect()
}

/// For each node, whether its value depends on state. A pure node's mask does not count, as it can be widened.
fn stateful(graph: &Graph) -> Vec<bool> {
    let mut is_stateful = vec![false; graph.len()];
    for (id, node) in graph.iter() {
        let mut inputs = node.inputs().skip(usize::from(node.is_pure_call()));
        is_stateful[id.index()] = node.has_state() || inputs.any(|input| is_stateful[input.index()]);
    }
    is_stateful
}

/// For each node, whether the roots need it. A stateless one that waits for nothing but its mask gets all rows.
fn early(graph: &mut Graph, roots: &[Id], is_stateful: &[bool]) -> Vec<bool> {
    let (mut is_early, mut is_widened) = (vec![false; graph.len()], vec![false; graph.len()]);
    roots.iter().for_each(|root| is_early[root.index()] = true);
    for id in graph.iter().map(|(id, _)| id).rev().collect::<Vec<_>>() {
        let node = &mut graph[id];
        if !is_early[id.index()] {
            continue;
        }
        let waits_for_mask = !is_stateful[id.index()] && is_stateful[node.mask.index()];
        if node.is_pure_call() && (waits_for_mask || is_widened[id.index()]) {
            node.mask = Id::YES;
            node.args.iter().for_each(|arg| is_widened[arg.index()] = true);
        }
        node.inputs().for_each(|input| is_early[input.index()] = true);
    }
    is_early
}

/// Cells that the prepare phase has read are looked at there for their notation too. Otherwise they would be kept for the finish phase.
fn look_at_cells_early(graph: &mut Graph, ids: &[Id], is_early: &mut [bool], is_stateful: &[bool]) {
    for &id in ids.iter().filter(|id| !is_stateful[id.index()]) {
        let is_prepared =
            |id: &Id| matches!(graph[*id].op, Op::Const(_)) || is_early[id.index()] && !is_stateful[id.index()];
        let node = &graph[id];
        if node.calls(&SUSPECTS) && node.args.iter().all(is_prepared) {
            let mask = if is_prepared(&node.mask) { node.mask } else { graph[node.args[0]].mask };
            (graph[id].mask, is_early[id.index()]) = (mask, true);
        }
    }
}

/// What must come before what, among the nodes of the ordered turn.
struct Order {
    edges: DiGraph<Option<Id>, ()>,
    places: BTreeMap<Id, NodeIndex>,
}

impl Order {
    fn new(graph: &Graph, ids: impl DoubleEndedIterator<Item = Id>) -> Self {
        let mut edges = DiGraph::new();
        let places: BTreeMap<Id, NodeIndex> = ids.map(|id| (id, edges.add_node(Some(id)))).collect();
        // Nothing is ever undone, so every exit comes before every write. After an outage no variable counts.
        let exits_done = edges.add_node(None);
        for (&id, &place) in &places {
            let node: &Node = &graph[id];
            for input in node.inputs().filter_map(|input| places.get(&input)) {
                edges.add_edge(*input, place, ());
            }
            if node.is_exit() && !matches!(node.op, Op::Exit(End::Outage)) {
                edges.add_edge(place, exits_done, ());
            } else if node.effect() == Effect::Writes {
                edges.add_edge(exits_done, place, ());
            }
        }
        Self { edges, places }
    }

    fn before(&mut self, first: Id, second: Id) {
        if let (Some(&first), Some(&second)) = (self.places.get(&first), self.places.get(&second)) {
            self.edges.add_edge(first, second, ());
        }
    }

    /// Puts those of the nodes that are in the turn into one cycle.
    fn tie(&mut self, nodes: &[Id]) {
        let nodes: Vec<Id> = nodes.iter().copied().filter(|id| self.places.contains_key(id)).collect();
        nodes.iter().zip(nodes.iter().cycle().skip(1)).for_each(|(&first, &second)| self.before(first, second));
    }

    /// The blocks in order, and the carries that ended up in a cycle.
    fn blocks(mut self, graph: &Graph, carries: &[Carry]) -> (Vec<ScheduledBlock>, Vec<Carry>) {
        let mut by_column: Vec<Carry> =
            carries.iter().copied().filter(|c| self.places.contains_key(&c.entry)).collect();
        by_column.iter().for_each(|carry| self.before(carry.entry, carry.store));
        let mut looped = Vec::new();
        loop {
            let mut in_cycle = vec![false; graph.len()];
            let mut blocks = Vec::new();
            for component in kosaraju_scc(&self.edges).into_iter().rev() {
                let mut nodes: Vec<Id> = component.into_iter().filter_map(|place| self.edges[place]).collect();
                nodes.sort();
                // A shift alone is a cycle if it is its own operand.
                let is_cycle = nodes.len() > 1 || nodes.iter().any(|id| graph[*id].args.contains(id));
                nodes.iter().for_each(|id| in_cycle[id.index()] = is_cycle);
                blocks.extend((!nodes.is_empty()).then_some(ScheduledBlock { nodes, is_cycle }));
            }
            let caught =
                |carry: &mut Carry| [carry.shift, carry.store].iter().chain(&carry.scan).any(|id| in_cycle[id.index()]);
            let caught: Vec<Carry> = by_column.extract_if(.., caught).collect();
            if caught.is_empty() {
                return (blocks, looped);
            }
            caught.iter().for_each(|carry| {
                self.tie(&Vec::from_iter([carry.entry, carry.shift, carry.store].into_iter().chain(carry.scan)))
            });
            looped.extend(caught);
        }
    }
}
