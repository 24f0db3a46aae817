//! Traces each text that is read as a number or a date back to where it comes from, and has its notation follow it.
//!
//! A cell has the notation of its column. A variable that may hold one gets a companion, which holds that notation or,
//! for a collection, the one that its items share. Only what leads from a text to a reader costs anything.

use std::collections::{BTreeMap, HashMap};

use shardpath_vm::kernels::cells::{CELL, EDITS, RAW_CELL, find_header};
use shardpath_vm::kernels::lookups::{ADD_ROWS, FOUND_CELL, FOUND_NOTATION};
use shardpath_vm::kernels::notation::{
    BEGIN_SECTION, CELL_NOTATION, COMPUTED_NOTATION, NOTATION_OF, SUSPECTS, gain_notation,
};
use shardpath_vm::kernels::select::SELECT;
use shardpath_vm::kernels::stacks::{item_at, look_up, pop, push, push_under, slice_of, text_key, unset};
use shardpath_vm::kernels::text::strip;
use shardpath_vm::kernels::tracking::{cell_to_remember, trimmed, typed};
use shardpath_vm::kernels::values::text_of;
use shardpath_vm::kernels::variables::{LOAD, STORE, first_seen, load_key, store_key, value_under};
use shardpath_vm::{Kernel, Notation, Reads, Target, Value, VariableId};

use super::{live_nodes, rewrite};
use crate::Options;
use crate::ir::{Builder, Graph, Id, Node, Op, Tables};

/// Each gives its first operand, or items of it.
static PASSING_ON: [&Kernel; 10] = [
    &strip::KERNEL,
    &trimmed::KERNEL,
    &typed::KERNEL,
    &cell_to_remember::KERNEL,
    &text_of::KERNEL,
    &text_key::KERNEL,
    &item_at::KERNEL,
    &slice_of::KERNEL,
    &look_up::KERNEL,
    &value_under::KERNEL,
];
/// Each gives its variable, or items of it.
static LOADING: [&Kernel; 4] = [&LOAD, &load_key::KERNEL, &pop::KERNEL, &first_seen::KERNEL];
/// Each puts its operands from this one on into its variable.
static KEEPING: [(&Kernel, usize); 5] =
    [(&STORE, 0), (&first_seen::KERNEL, 0), (&store_key::KERNEL, 2), (&push::KERNEL, 2), (&push_under::KERNEL, 4)];

/// Where a node's text comes from.
enum TextSource {
    /// It has none whose notation matters.
    Nothing,
    Cell,
    /// It is a list of edits, and has a list of their notations.
    Edits,
    /// It is a cell of another file.
    Lookup,
    Computed,
    Operand(Id),
    /// The mask, and what is chosen where it holds and where not.
    Choice([Id; 3]),
    Variable,
}

/// Somewhere that a text may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Holder {
    /// The place of a graph, and a node of it.
    Node(usize, Id),
    Variable(VariableId),
    /// All variables with names, in a program that computes names.
    Named,
}

/// Replaces each [`NOTATION_OF`] in the graphs of one program, and watches the cells that they are about.
pub(super) fn trace(graphs: &mut [&mut Graph], tables: &mut Tables, options: &Options) {
    if !graphs
        .iter()
        .flat_map(|graph| graph.iter())
        .any(|(_, node)| node.calls(&NOTATION_OF) || node.calls(&BEGIN_SECTION))
    {
        return;
    }
    let flow = TextFlow::of(graphs, tables);
    let mut companions = BTreeMap::new();
    for holder in flow.traced.keys().filter(|holder| !matches!(holder, Holder::Node(..))) {
        companions.insert(*holder, tables.private());
    }
    for (holder, reads) in &flow.traced {
        if let Holder::Node(at, id) = *holder
            && graphs[at][id].calls(&FOUND_CELL)
            && let Op::Const(Value::Int(lookup)) = graphs[at][graphs[at][id].args[0]].op
        {
            tables.lookups[lookup as usize].reads.get_or_insert(Reads(0)).0 |= reads.0;
        }
    }
    let reads_cells =
        flow.traced.keys().any(|holder| matches!(*holder, Holder::Node(at, id) if is_cell(&graphs[at][id])));
    for (place, graph) in graphs.iter_mut().enumerate() {
        let mut tracer = Tracer {
            flow: &flow,
            place,
            graph,
            companions: &companions,
            notations: HashMap::new(),
            unwatched: HashMap::new(),
        };
        let mut traced = rewrite(graph, options, |builder, id, node| match node {
            _ if node.calls(&BEGIN_SECTION) && !reads_cells => Some(node.args[0]),
            _ => Some(tracer.visit(builder, id, node)),
        });
        **graph = traced.finish();
    }
}

/// As [`Program::noted_columns`](shardpath_vm::Program::noted_columns), of graphs that have been traced.
pub(super) fn noted_columns<'g>(graphs: impl Iterator<Item = &'g Graph>) -> Option<Vec<Value<'static>>> {
    let mut columns = Vec::new();
    for (graph, node) in graphs.flat_map(|graph| live_nodes(graph).map(move |node| (graph, node))) {
        if node.calls(&COMPUTED_NOTATION) || node.calls(&ADD_ROWS) || matches!(node.op, Op::Settle) {
            return None;
        } else if node.calls(&CELL_NOTATION) {
            // With edits it has more operands, or a list of them.
            let [edits, index, _, _] = node.args[..] else { return None };
            let index = &graph[index];
            let by_name = index.calls(&find_header::KERNEL) && matches!(graph[index.args[0]].op, Op::Headers);
            let column = if by_name { &graph[index.args[1]] } else { index };
            let (Op::Const(Value::Int(0)), Op::Const(column)) = (&graph[edits].op, &column.op) else { return None };
            columns.push(column.clone());
        }
    }
    Some(columns)
}

fn is_cell(node: &Node) -> bool {
    node.calls(&CELL) || node.calls(&RAW_CELL)
}

fn source(node: &Node) -> TextSource {
    match &node.op {
        Op::Const(Value::Text(text)) if Notation::is_needed_by(text) => TextSource::Computed,
        _ if is_cell(node) => TextSource::Cell,
        _ if node.calls(&FOUND_CELL) => TextSource::Lookup,
        _ if node.calls(&EDITS) => TextSource::Edits,
        _ if node.calls(&SELECT) => TextSource::Choice([0, 1, 2].map(|place| node.args[place])),
        _ if PASSING_ON.iter().any(|kernel| node.calls(kernel)) => TextSource::Operand(node.args[0]),
        _ if LOADING.iter().any(|kernel| node.calls(kernel)) => TextSource::Variable,
        Op::Call(kernel, _) if kernel.gives_text => TextSource::Computed,
        _ => TextSource::Nothing,
    }
}

/// The places among the operands of a cell, or of a list of edits, of the values of the edits and of such lists.
fn edit_values(node: &Node, graph: &Graph) -> impl Iterator<Item = usize> + use<> {
    (if graph[node.args[0]].calls(&EDITS) { 0 } else { 4 }..node.args.len()).step_by(4)
}

/// The places among a node's operands of the values that it puts into its variable.
fn kept_values(node: &Node) -> std::ops::Range<usize> {
    let first = KEEPING.iter().find(|(kernel, _)| node.calls(kernel)).map(|(_, first)| *first);
    first.map_or(0..0, |first| first + usize::from(node.target() == Target::Computed)..node.args.len())
}

/// Where texts go in a program.
struct TextFlow {
    /// For each variable, whether it is one of [`Holder::Named`].
    is_pooled: Vec<bool>,
    /// What lies on a way from a text to a reader, with all that the text may be read as.
    traced: BTreeMap<Holder, Reads>,
}

impl TextFlow {
    fn of(graphs: &[&mut Graph], tables: &Tables) -> Self {
        let nodes = || {
            graphs.iter().enumerate().flat_map(|(place, graph)| {
                graph.iter().zip(graph.live()).filter(|(_, live)| *live).map(move |((id, node), _)| (place, id, node))
            })
        };
        let computes_names = nodes().any(|(.., node)| node.target() == Target::Computed);
        let is_pooled = tables.variables.iter().map(|name| computes_names && name.is_some()).collect();
        let mut flow = Self { is_pooled, traced: BTreeMap::new() };
        let (mut steps, mut texts, mut readers) = (Vec::new(), Vec::new(), Vec::new());
        for (place, id, node) in nodes() {
            let (own, at) = (Holder::Node(place, id), |id| Holder::Node(place, id));
            if node.calls(&NOTATION_OF) {
                readers.push((at(node.args[0]), reads_of(graphs[place], node)));
                continue;
            }
            match source(node) {
                TextSource::Nothing => {}
                TextSource::Computed | TextSource::Lookup => texts.push((own, Reads(0))),
                TextSource::Cell | TextSource::Edits => {
                    texts.push((own, Reads(0)));
                    steps.extend(edit_values(node, graphs[place]).map(|value| [at(node.args[value]), own]));
                }
                TextSource::Operand(operand) => steps.push([at(operand), own]),
                TextSource::Choice([_, a, b]) => steps.extend([[at(a), own], [at(b), own]]),
                TextSource::Variable => steps.push([flow.variable(node), own]),
            }
            steps.extend(kept_values(node).map(|value| [at(node.args[value]), flow.variable(node)]));
        }
        let with_text = reach(texts, steps.iter().copied());
        flow.traced = reach(readers, steps.iter().map(|&[from, to]| [to, from]));
        flow.traced.retain(|holder, _| with_text.contains_key(holder));
        flow
    }

    fn variable(&self, node: &Node) -> Holder {
        match node.target() {
            Target::Fixed(variable) if !self.is_pooled[usize::from(variable.0)] => Holder::Variable(variable),
            _ => Holder::Named,
        }
    }
}

fn reads_of(graph: &Graph, marker: &Node) -> Reads {
    let Op::Const(Value::Int(reads)) = graph[marker.args[1]].op else { unreachable!("it is a constant") };
    Reads(reads as u8)
}

/// All that the steps lead to from the starts, each with what those that lead to it have between them.
fn reach(mut starts: Vec<(Holder, Reads)>, steps: impl Iterator<Item = [Holder; 2]>) -> BTreeMap<Holder, Reads> {
    let mut next: HashMap<Holder, Vec<Holder>> = HashMap::new();
    steps.for_each(|[from, to]| next.entry(from).or_default().push(to));
    let mut reached = BTreeMap::new();
    while let Some((holder, reads)) = starts.pop() {
        let all = Reads(reads.0 | reached.get(&holder).map_or(0, |before: &Reads| before.0));
        if reached.insert(holder, all) != Some(all) {
            starts.extend(next.get(&holder).into_iter().flatten().map(|&to| (to, all)));
        }
    }
    reached
}

/// Builds one graph anew. Its maps are by the nodes of the old graph, and give those of the new one.
struct Tracer<'t> {
    flow: &'t TextFlow,
    place: usize,
    graph: &'t Graph,
    companions: &'t BTreeMap<Holder, VariableId>,
    notations: HashMap<Id, Id>,
    /// The markers that no reader has taken yet, each with its mask, its value and its notation.
    unwatched: HashMap<Id, [Id; 3]>,
}

impl Tracer<'_> {
    /// `node` has its new inputs.
    fn visit(&mut self, builder: &mut Builder, id: Id, node: &Node) -> Id {
        let old = &self.graph[id];
        if node.calls(&NOTATION_OF) {
            let notation = self.notation(builder, old.args[0]);
            self.unwatched.insert(id, [node.mask, node.args[0], notation]);
            return notation;
        }
        let new = builder.add(node.op.clone(), node.mask, &node.args);
        for marker in &old.args {
            // A marker for what a variable holds has a value that the call does not take.
            if let Some(watched) = self.unwatched.remove(marker).filter(|[_, value, _]| node.args.contains(value)) {
                watch(
                    builder,
                    watched,
                    reads_of(self.graph, &self.graph[*marker]),
                    if node.has_state() { Id::NONE } else { new },
                );
            }
        }
        self.keep(builder, old, node);
        if self.flow.traced.contains_key(&Holder::Node(self.place, id)) {
            let notation = self.follow(builder, old, node, new);
            self.notations.insert(id, notation);
        }
        new
    }

    fn notation(&self, builder: &mut Builder, old: Id) -> Id {
        self.notations.get(&old).copied().unwrap_or_else(|| builder.notation(Notation::LITERAL))
    }

    /// The notation of what a node gives.
    fn follow(&self, builder: &mut Builder, old: &Node, node: &Node, new: Id) -> Id {
        match source(old) {
            TextSource::Nothing => unreachable!("it has text"),
            TextSource::Computed => builder.call(&COMPUTED_NOTATION, Id::YES, &[]),
            TextSource::Lookup => builder.call(&FOUND_NOTATION, node.mask, &node.args),
            TextSource::Operand(operand) => self.notation(builder, operand),
            // None has any notation, and a column of one notation is read faster.
            TextSource::Choice([_, Id::NONE, only] | [_, only, Id::NONE]) if self.holds_on_all(only, old) => {
                self.notation(builder, only)
            }
            TextSource::Choice([_, a, b]) => {
                let [a, b] = [a, b].map(|side| self.notation(builder, side));
                builder.select(node.mask, node.args[0], a, b)
            }
            TextSource::Variable => {
                let literal = builder.notation(Notation::LITERAL);
                builder.load(self.companions[&self.flow.variable(node)], node.mask, literal)
            }
            source @ (TextSource::Cell | TextSource::Edits) => {
                let mut operands = node.args.to_vec();
                edit_values(old, self.graph)
                    .for_each(|value| operands[value] = self.notation(builder, old.args[value]));
                if let TextSource::Edits = source {
                    return builder.add(node.op.clone(), node.mask, &operands);
                }
                operands.extend([builder.add(Op::Headers, Id::YES, &[]), new]);
                builder.add(Op::Call(&CELL_NOTATION, Target::None), node.mask, &operands)
            }
        }
    }

    /// Whether a side of a choice is computed for all rows of the choice.
    fn holds_on_all(&self, side: Id, choice: &Node) -> bool {
        self.graph[side].mask == choice.mask
    }

    /// Has a variable's companion follow what the node does to the variable.
    fn keep(&self, builder: &mut Builder, old: &Node, node: &Node) {
        let Some((variable, &companion)) =
            node.has_state().then(|| self.companions.get_key_value(&self.flow.variable(node))).flatten()
        else {
            return;
        };
        let (is_own, values) = (*variable != Holder::Named, kept_values(node));
        if is_own && (node.calls(&STORE) || node.calls(&unset::KERNEL)) {
            let notation = self.notation(builder, old.args.first().copied().unwrap_or(Id::NONE));
            return builder.store(companion, node.mask, notation);
        }
        let mut gained = Vec::new();
        for place in values.filter(|&place| self.flow.traced.contains_key(&Holder::Node(self.place, old.args[place]))) {
            let (value, notation) = (node.args[place], self.notation(builder, old.args[place]));
            watch(builder, [node.mask, value, notation], self.flow.traced[variable], Id::NONE);
            gained.extend([value, notation]);
        }
        if !gained.is_empty() {
            builder.apply(&gain_notation::KERNEL, Target::Fixed(companion), node.mask, &gained, &[]);
        }
    }
}

fn watch(builder: &mut Builder, [rows, value, notation]: [Id; 3], reads: Reads, reader: Id) {
    if reads.0 != Reads::UNWATCHED && builder.known(notation).is_none() {
        let reads = builder.constant(i64::from(reads.0));
        let suspects = builder.call(&SUSPECTS, rows, &[value, notation, reads, reader]);
        builder.add(Op::Watch, rows, &[suspects, notation, reads]);
    }
}
