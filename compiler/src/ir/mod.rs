//! The language-neutral form of rules: single-assignment columns under masks, with no control flow.
//!
//! Nodes stand in the order in which a line-by-line run would evaluate them. A node has a value on the rows of its
//! mask. For a pure node the mask is only a hint, and the planner may widen it.

mod builder;
mod masks;

use shardpath_vm::{Effect, End, Kernel, Mark, Site, SiteKind, Target, Value};
use smallvec::SmallVec;

pub(crate) use builder::{Builder, Tables};

use crate::diagnostic::Span;

/// A node, and the column that it gives. As a mask, a column is its true rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(u32);

impl Id {
    /// The constant `True`, and the mask of all rows.
    pub(crate) const YES: Self = Self(0);
    /// The constant `False`, and the mask of no row.
    pub(crate) const NO: Self = Self(1);
    pub(crate) const NONE: Self = Self(2);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<bool> for Id {
    fn from(truth: bool) -> Self {
        if truth { Self::YES } else { Self::NO }
    }
}

/// What a node does. Most are an [`Instruction`](shardpath_vm::Instruction) of the same name.
#[derive(Debug, Clone)]
pub(crate) enum Op {
    Const(Value<'static>),
    Call(&'static Kernel, Target),
    And,
    Not,
    Faults,
    /// Its argument, a mask that can only be true on the first or the last scanned line.
    Edge,
    Headers,
    Settle,
    Exit(End),
    Log(u16),
    Mark(Mark),
    Watch,
    Write(u8),
    Compose,
    Member(u16),
}

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) op: Op,
    pub(crate) mask: Id,
    pub(crate) args: SmallVec<[Id; 4]>,
    /// The place in the rules that it comes from.
    pub(crate) span: Span,
}

impl Node {
    pub(crate) fn effect(&self) -> Effect {
        if let Op::Call(kernel, _) = self.op { kernel.effect } else { Effect::Pure }
    }

    pub(crate) fn has_state(&self) -> bool {
        self.effect() >= Effect::Reads
    }

    /// Whether it can make its row the batch's last.
    pub(crate) fn is_exit(&self) -> bool {
        matches!(self.op, Op::Exit(_) | Op::Settle)
    }

    pub(crate) fn is_output(&self) -> bool {
        matches!(self.op, Op::Log(_) | Op::Mark(_) | Op::Watch | Op::Write(_) | Op::Compose | Op::Member(_))
    }

    /// Whether its mask is only a hint.
    pub(crate) fn is_pure_call(&self) -> bool {
        matches!(self.op, Op::Call(..)) && self.effect() <= Effect::Line
    }

    /// The inputs whose values it reads. That leaves out a call of which it takes only the faults.
    pub(crate) fn values_read(&self, sites: &[Site]) -> impl Iterator<Item = Id> {
        let takes_faults = match self.op {
            Op::Log(site) => matches!(sites[usize::from(site)].kind, SiteKind::Fault | SiteKind::Warning),
            _ => matches!(self.op, Op::Faults),
        };
        self.inputs().take(if takes_faults { 1 } else { usize::MAX })
    }

    pub(crate) fn calls(&self, kernel: &'static Kernel) -> bool {
        matches!(self.op, Op::Call(called, _) if std::ptr::eq(called, kernel))
    }

    pub(crate) fn target(&self) -> Target {
        if let Op::Call(_, target) = self.op { target } else { Target::None }
    }

    /// The mask and the arguments.
    pub(crate) fn inputs(&self) -> impl DoubleEndedIterator<Item = Id> {
        std::iter::once(self.mask).chain(self.args.iter().copied())
    }
}

/// The nodes for one kind of line.
#[derive(Debug, Clone)]
pub(crate) struct Graph(Vec<Node>);

impl Graph {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (Id, &Node)> + Clone {
        self.0.iter().enumerate().map(|(index, node)| (Id(index as u32), node))
    }

    pub(crate) fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.0.iter_mut()
    }

    /// For each node, whether anything that lasts depends on it.
    pub(crate) fn live(&self) -> Vec<bool> {
        let lasts = |node: &Node| {
            matches!(node.effect(), Effect::Aggregates | Effect::Writes) || node.is_exit() || node.is_output()
        };
        let mut live: Vec<bool> = self.0.iter().map(lasts).collect();
        for (id, node) in self.iter().rev() {
            if live[id.index()] {
                node.inputs().for_each(|input| live[input.index()] = true);
            }
        }
        live
    }
}

impl std::ops::Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.0[id.index()]
    }
}

impl std::ops::IndexMut<Id> for Graph {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.0[id.index()]
    }
}
