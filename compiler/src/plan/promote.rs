//! Turns variables that are only set and read, or only counted and read, into columns.
//!
//! Within a line, a read becomes the value last written. What comes from the line before becomes a shift of the
//! written column, and the variable itself is touched once a batch.

use std::collections::BTreeMap;

use shardpath_vm::kernels::variables::{COUNT, COUNT_BEFORE, LOAD, SHIFT, STORE, add_truths};
use shardpath_vm::{Target, VariableId};

use super::{live_nodes, rewrite};
use crate::Options;
use crate::diagnostic::Span;
use crate::ir::{Builder, Graph, Id, Node, Op, Tables};

/// How a promoted variable's value gets from one line to the next.
#[derive(Debug, Clone, Copy)]
pub(super) struct Carry {
    /// Reads the variable ahead of `store`.
    pub(super) entry: Id,
    /// The value with which each line starts. In a cycle, that is `entry` itself.
    pub(super) shift: Id,
    pub(super) store: Id,
    /// The node that follows the variable through a batch from `entry` on, if it has one.
    pub(super) scan: Option<Id>,
}

/// What has been done to a variable so far on the line.
struct Promoted {
    writes: Writes,
    /// For each default, the entry and the shift.
    carried: BTreeMap<Id, (Id, Id)>,
    span: Span,
}

enum Writes {
    Values { rows: Id, value: Id },
    Ticks(Vec<Id>),
}

pub(super) fn promote(graph: &Graph, tables: &Tables, options: &Options) -> (Graph, Vec<Carry>) {
    let mut promoted = candidates(graph, tables);
    let mut builder = rewrite(graph, options, |builder, _, node| {
        builder.widens = true;
        let Target::Fixed(variable) = node.target() else { return None };
        let promoted = promoted.get_mut(&variable)?;
        Some(if node.calls(&LOAD) { promoted.read(builder, variable, node) } else { promoted.write(builder, node) })
    });
    let mut patches = Vec::new();
    for (variable, Promoted { writes, carried, span }) in promoted {
        builder.span = span;
        let (kernel, rows, operands, shifted) = match writes {
            Writes::Values { rows, value } => (&STORE, rows, vec![value], vec![rows, value]),
            Writes::Ticks(masks) => (&COUNT, Id::YES, masks.clone(), masks),
        };
        let store = builder.push(Op::Call(kernel, Target::Fixed(variable)), rows, &operands);
        patches.extend(
            carried.into_values().map(|(entry, shift)| (Carry { entry, shift, store, scan: None }, shifted.clone())),
        );
    }
    let mut graph = builder.finish();
    for (carry, shifted) in &patches {
        graph[carry.shift].args.extend(shifted.iter().copied());
    }
    (graph, patches.into_iter().map(|(carry, _)| carry).collect())
}

/// The variables that are written in one way alone, and that no other kernel can reach.
fn candidates(graph: &Graph, tables: &Tables) -> BTreeMap<VariableId, Promoted> {
    let mut touches: BTreeMap<VariableId, Vec<&Node>> = BTreeMap::new();
    let mut any_name = false;
    for node in live_nodes(graph).filter(|node| node.has_state()) {
        match node.target() {
            Target::Fixed(variable) if !node.calls(&LOAD) => touches.entry(variable).or_default().push(node),
            Target::Fixed(_) => {}
            Target::Computed | Target::None => any_name = true,
        }
    }
    let is_safe = |variable: &VariableId| !any_name || tables.variables[usize::from(variable.0)].is_none();
    let promote = |(variable, nodes): (VariableId, Vec<&Node>)| {
        let all_call = |kernel| nodes.iter().all(|node| node.calls(kernel));
        let values = all_call(&STORE).then_some(Writes::Values { rows: Id::NO, value: Id::NONE });
        let writes = values.or_else(|| all_call(&COUNT).then(|| Writes::Ticks(Vec::new())))?;
        Some((variable, Promoted { writes, carried: BTreeMap::new(), span: nodes[0].span.clone() }))
    };
    touches.into_iter().filter(|(variable, _)| is_safe(variable)).filter_map(promote).collect()
}

impl Promoted {
    fn write(&mut self, builder: &mut Builder, node: &Node) -> Id {
        match &mut self.writes {
            Writes::Ticks(masks) => masks.push(node.mask),
            Writes::Values { rows, value } => {
                *rows = builder.or(*rows, node.mask);
                *value = builder.select(*rows, node.mask, node.args[0], *value);
            }
        }
        Id::NONE
    }

    fn read(&mut self, builder: &mut Builder, variable: VariableId, node: &Node) -> Id {
        let shift = match self.writes {
            Writes::Values { rows, value } if builder.implies(node.mask, rows) => return value,
            Writes::Values { .. } => &SHIFT,
            Writes::Ticks(_) => &COUNT_BEFORE,
        };
        let default = node.args[0];
        let (_, before) = *self.carried.entry(default).or_insert_with(|| {
            let entry = builder.load(variable, Id::YES, default);
            // Its other operands are not known until the line's end.
            (entry, builder.push(Op::Call(shift, Target::None), Id::YES, &[entry]))
        });
        match &self.writes {
            Writes::Values { rows, value } => builder.select(node.mask, *rows, *value, before),
            Writes::Ticks(masks) if masks.is_empty() => before,
            Writes::Ticks(masks) => builder.call(&add_truths::KERNEL, node.mask, &[&[before], &masks[..]].concat()),
        }
    }
}
