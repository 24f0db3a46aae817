//! The disassembler.

use std::fmt::{self, Formatter};
use std::ops::Range;

use crate::{Instruction, Phase, Plan, Program, Slot, Target, Value, VariableId};

/// An instruction in its place. It displays as a line of assembly, in which `%3` is a slot and `@(3)` a variable
/// without a name.
#[derive(Debug, Clone)]
pub struct Listed<'p> {
    /// What it does.
    pub instruction: Instruction,
    /// The bytes of the rules that it comes from.
    pub origin: Range<usize>,
    /// Whether it is in the body of a cycle.
    pub in_cycle: bool,
    plan: &'p Plan,
    program: &'p Program,
}

impl Plan {
    /// The instructions of one phase. The plan is one of `program`.
    pub fn disassemble<'p>(&'p self, program: &'p Program, phase: Phase) -> impl Iterator<Item = Listed<'p>> {
        let mut left_in_cycle = 0;
        self.code(phase).iter().zip(&self.origins[phase as usize]).map(move |(&instruction, origin)| {
            let in_cycle = left_in_cycle > 0;
            left_in_cycle =
                if let Instruction::Cycle(length) = instruction { length } else { left_in_cycle.max(1) - 1 };
            Listed { instruction, origin: origin.clone(), in_cycle, plan: self, program }
        })
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "%{}", self.0)
    }
}

impl fmt::Display for Listed<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.instruction {
            Instruction::Push(slot) => write!(out, "push    {}", self.operand(slot)),
            Instruction::Pop => write!(out, "pop"),
            Instruction::Call { kernel, operands, target, into } => {
                let name = self.plan.kernels[usize::from(kernel)].name;
                write!(out, "call    {name}/{operands}{} -> {into}", self.target(target))
            }
            Instruction::And(into) => write!(out, "and     -> {into}"),
            Instruction::Not(into) => write!(out, "not     -> {into}"),
            Instruction::Faults(into) => write!(out, "faults  -> {into}"),
            Instruction::Headers(into) => write!(out, "headers -> {into}"),
            Instruction::Settle => write!(out, "settle"),
            Instruction::Exit(end) => write!(out, "exit    {end:?}"),
            Instruction::Log(site) => {
                let site = &self.program.sites[usize::from(site)];
                write!(out, "log     {:?} {}", site.kind, site.source.escape_debug())
            }
            Instruction::Mark(mark) => write!(out, "mark    {mark:?}"),
            Instruction::Watch => write!(out, "watch"),
            Instruction::Write { output, operands } => {
                write!(out, "write   {}/{operands}", ["collected", "unmatched", "passed on"][usize::from(output)])
            }
            Instruction::Compose(cells) => write!(out, "compose collected/{cells}"),
            Instruction::Member(member) => write!(out, "member  {member}"),
            Instruction::Cycle(length) => write!(out, "cycle   {length}"),
            Instruction::Release(slot) => write!(out, "release {slot}"),
        }
    }
}

impl Listed<'_> {
    fn operand(&self, slot: Slot) -> String {
        match self.plan.constants.get(usize::from(slot.0)) {
            Some(Value::Object(_)) => "(prepared)".into(),
            Some(Value::None) => "None".into(),
            Some(constant) => constant.brief().replace('\n', "\\n"),
            None => slot.to_string(),
        }
    }

    fn target(&self, target: Target) -> String {
        match target {
            Target::None => String::new(),
            Target::Computed => " @(computed)".into(),
            Target::Fixed(VariableId(id)) => match &self.program.variables[usize::from(id)] {
                Some(name) => format!(" @{}", name.escape_debug()),
                None => format!(" @({id})"),
            },
        }
    }
}
