//! From scheduled nodes to stack code.

use std::collections::HashMap;
use std::sync::Arc;

use shardpath_vm::kernels::cells::EDITS;
use shardpath_vm::{EditList, Instruction, Kernel, Plan, Slot, Value};

use super::schedule::{Schedule, ScheduledBlock};
use super::shares_variable;
use crate::diagnostic::Span;
use crate::ir::{Graph, Id, Op};

/// How deep results may nest on the stack. Deeper ones are pushed anew, which bounds the recursion here.
const DEEPEST: usize = 32;

/// Gives None if the plan outgrows the operands of its instructions.
pub(super) fn generate(graph: &Graph, schedule: &Schedule) -> Option<Plan> {
    let phases = [&schedule.prepare[..], &schedule.sequential, &schedule.finish];
    let mut plan = Plan::default();
    let slots = allocate(graph, phases, &mut plan)?;
    list_edits(graph, &slots, &mut plan);
    let mut uses = vec![0; graph.len()];
    let scheduled = phases.iter().flat_map(|blocks| blocks.iter()).flat_map(|block| &block.nodes);
    scheduled.flat_map(|&id| operands(graph, id)).for_each(|input| uses[input.index()] += 1);
    let mut generator = Generator { graph, slots, uses, kernels: Vec::new(), code: Vec::new(), origins: Vec::new() };
    for ((code, origins), blocks) in
        [&mut plan.prepare, &mut plan.sequential, &mut plan.finish].into_iter().zip(&mut plan.origins).zip(phases)
    {
        *code = generator.phase(blocks)?;
        *origins = std::mem::take(&mut generator.origins);
    }
    Some(Plan { kernels: generator.kernels, ..plan })
}

/// What a node's instruction takes from the stack.
fn operands(graph: &Graph, id: Id) -> impl DoubleEndedIterator<Item = Id> {
    let has_mask = !matches!(graph[id].op, Op::And | Op::Not | Op::Faults | Op::Headers);
    has_mask.then_some(graph[id].mask).into_iter().chain(graph[id].args.iter().copied())
}

/// Gives each node a slot: constants, then what a later phase reads, then temporaries, which are reused.
fn allocate(graph: &Graph, phases: [&[ScheduledBlock]; 3], plan: &mut Plan) -> Option<Vec<Slot>> {
    let blocks = || (0..).zip(phases).flat_map(|(phase, blocks)| blocks.iter().map(move |block| (phase, block)));
    // The phase and the number of the last block that reads each node.
    let mut last_use: Vec<Option<(u8, usize)>> = vec![None; graph.len()];
    for (number, (phase, block)) in blocks().enumerate() {
        for &id in &block.nodes {
            std::iter::once(id).chain(operands(graph, id)).for_each(|id| last_use[id.index()] = Some((phase, number)));
        }
    }
    // What reads a list of edits reads all that is on it.
    for (id, node) in graph.iter().rev().filter(|(_, node)| node.calls(&EDITS)) {
        node.args.iter().for_each(|arg| last_use[arg.index()] = last_use[arg.index()].max(last_use[id.index()]));
    }
    let mut slots = vec![usize::MAX; graph.len()];
    for (id, node) in graph.iter().filter(|(id, _)| last_use[id.index()].is_some()) {
        let constant = if let Op::Const(value) = &node.op { Some(value) } else { None };
        if let Some(value) = constant.or(node.calls(&EDITS).then_some(&Value::None)) {
            slots[id.index()] = plan.constants.len();
            plan.constants.push(value.clone());
        }
    }
    for (phase, block) in blocks() {
        let is_kept = |id: Id| !graph[id].calls(&EDITS) && last_use[id.index()].is_some_and(|(last, _)| last > phase);
        for id in block.nodes.iter().filter(|&&id| is_kept(id)) {
            slots[id.index()] = plan.constants.len() + plan.kept;
            plan.kept += 1;
        }
    }
    let first_temporary = plan.constants.len() + plan.kept;
    plan.slots = first_temporary;
    let mut free = Vec::new();
    for (number, (_, block)) in blocks().enumerate() {
        for id in &block.nodes {
            if slots[id.index()] == usize::MAX {
                slots[id.index()] = free.pop().unwrap_or(plan.slots);
                plan.slots = plan.slots.max(slots[id.index()] + 1);
            }
        }
        for id in block.nodes.iter().flat_map(|&id| operands(graph, id).chain([id])) {
            let is_done = last_use[id.index()].take_if(|&mut (_, last)| last == number).is_some();
            free.extend(Some(slots[id.index()]).filter(|&slot| is_done && slot >= first_temporary));
        }
    }
    u16::try_from(plan.slots).ok()?;
    Some(slots.into_iter().map(|slot| Slot(slot as u16)).collect())
}

/// Fills in the constants of the lists of edits. Each goes on from the slots of the one before it.
fn list_edits(graph: &Graph, slots: &[Slot], plan: &mut Plan) {
    let mut longest: Vec<Vec<Slot>> = Vec::new();
    // For each list, the place of the longest that it begins, and its own length.
    let mut lists: HashMap<Id, (usize, usize)> = HashMap::new();
    for ((id, node), _) in graph.iter().zip(graph.live()).filter(|((_, node), live)| *live && node.calls(&EDITS)) {
        let place = match lists.get(&node.args[0]) {
            Some(&(place, length)) if longest[place].len() == length => place,
            earlier => {
                longest.push(earlier.map_or_else(Vec::new, |&(place, length)| longest[place][..length].to_vec()));
                longest.len() - 1
            }
        };
        longest[place].extend(node.args[1..].iter().map(|field| slots[field.index()]));
        lists.insert(id, (place, longest[place].len()));
    }
    let longest: Vec<Arc<[Slot]>> = longest.into_iter().map(Arc::from).collect();
    for (id, (place, length)) in lists {
        plan.constants[usize::from(slots[id.index()].0)] =
            Value::object(EditList { slots: longest[place].clone(), length });
    }
}

/// A node, with those of its operands that are computed just before it and stay on the stack for it.
struct OperandTree {
    id: Id,
    /// From the last operand to the first.
    children: Vec<OperandTree>,
    depth: usize,
}

/// By node, those whose rows are released after it.
type Released = HashMap<Id, Vec<Id>>;

struct Generator<'g> {
    graph: &'g Graph,
    slots: Vec<Slot>,
    uses: Vec<usize>,
    kernels: Vec<&'static Kernel>,
    code: Vec<Instruction>,
    origins: Vec<Span>,
}

impl Generator<'_> {
    fn phase(&mut self, blocks: &[ScheduledBlock]) -> Option<Vec<Instruction>> {
        for stretch in blocks.chunk_by(|a, b| !a.is_cycle && !b.is_cycle) {
            let nodes = stretch.iter().flat_map(|block| block.nodes.iter().copied());
            let nodes: Vec<Id> = nodes.filter(|&id| !self.graph[id].calls(&EDITS)).collect();
            let start = self.code.len();
            let mut shared = if stretch[0].is_cycle { self.shared_within(&nodes) } else { Released::new() };
            for tree in self.trees(&nodes) {
                self.emit(&tree, &mut shared)?;
                let node = &self.graph[tree.id];
                self.code.extend((!node.is_exit() && !node.is_output()).then_some(Instruction::Pop));
                self.origins.resize(self.code.len(), node.span.clone());
            }
            if stretch[0].is_cycle {
                self.code.insert(start, Instruction::Cycle((self.code.len() - start).try_into().ok()?));
                self.origins.insert(start, self.origins[start].clone());
            }
        }
        Some(std::mem::take(&mut self.code))
    }

    /// The nodes of a cycle that share a variable's value and are only read within it, by their last readers.
    fn shared_within(&self, cycle: &[Id]) -> Released {
        let mut readers: HashMap<Id, (usize, Id)> = HashMap::new();
        for &reader in cycle {
            for input in operands(self.graph, reader).filter(|&input| shares_variable(&self.graph[input])) {
                readers.insert(input, (readers.get(&input).map_or(0, |&(count, _)| count) + 1, reader));
            }
        }
        let mut released: Released = HashMap::new();
        for id in cycle {
            if let Some(&(_, last)) = readers.get(id).filter(|(count, _)| *count == self.uses[id.index()]) {
                released.entry(last).or_default().push(*id);
            }
        }
        released
    }

    /// Nests the nodes without changing their order.
    fn trees(&self, nodes: &[Id]) -> Vec<OperandTree> {
        let mut trees: Vec<OperandTree> = Vec::new();
        for &id in nodes {
            let nests = |tree: &mut OperandTree, operand| tree.id == operand && tree.depth < DEEPEST;
            let once = operands(self.graph, id).rev().filter(|operand| self.uses[operand.index()] == 1);
            let children: Vec<OperandTree> =
                once.filter_map(|operand| trees.pop_if(|tree| nests(tree, operand))).collect();
            let depth = children.iter().map(|child| child.depth + 1).max().unwrap_or(0);
            trees.push(OperandTree { id, children, depth });
        }
        trees
    }

    fn emit(&mut self, tree: &OperandTree, shared: &mut Released) -> Option<()> {
        let mut children = tree.children.iter().rev().peekable();
        for operand in operands(self.graph, tree.id) {
            match children.next_if(|child| child.id == operand) {
                Some(child) => self.emit(child, shared)?,
                None => self.code.push(Instruction::Push(self.slots[operand.index()])),
            }
        }
        let node = &self.graph[tree.id];
        let (into, operands) = (self.slots[tree.id.index()], node.args.len().try_into().ok()?);
        let instruction = match node.op {
            Op::Call(kernel, target) => Instruction::Call { kernel: self.kernel(kernel), operands, target, into },
            Op::And => Instruction::And(into),
            Op::Not => Instruction::Not(into),
            Op::Faults => Instruction::Faults(into),
            Op::Headers => Instruction::Headers(into),
            Op::Settle => Instruction::Settle,
            Op::Exit(end) => Instruction::Exit(end),
            Op::Log(site) => Instruction::Log(site),
            Op::Watch => Instruction::Watch,
            Op::Compose => Instruction::Compose(operands),
            Op::Member(member) => Instruction::Member(member),
            Op::Mark(mark) => Instruction::Mark(mark),
            Op::Write(output) => Instruction::Write { output, operands },
            Op::Const(_) | Op::Edge => unreachable!("constants have slots, and edges are resolved before scheduling"),
        };
        self.code.push(instruction);
        let released = shared.remove(&tree.id).into_iter().flatten();
        self.code.extend(released.map(|id| Instruction::Release(self.slots[id.index()])));
        self.origins.resize(self.code.len(), node.span.clone());
        Some(())
    }

    fn kernel(&mut self, kernel: &'static Kernel) -> u16 {
        let known = self.kernels.iter().position(|known| std::ptr::eq(*known, kernel));
        known.unwrap_or_else(|| {
            self.kernels.push(kernel);
            self.kernels.len() - 1
        }) as u16
    }
}
