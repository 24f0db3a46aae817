//! Shows a finding at the rule that it comes from.

use shardpath_compiler::diagnostic::Diagnostic;
use shardpath_vm::{Instruction, Phase};

use crate::rules::render;
use crate::{Compiled, Rules};

impl Rules {
    /// The message, with a snippet of the first place in a program whose findings have this
    /// [`source`](crate::Finding::source).
    pub fn snippet(&self, unit: usize, source: &str, message: &str) -> Option<String> {
        let program = &self.units().get(unit)?.program;
        let mut code = program.plans().flat_map(|plan| plan.finish.iter().zip(&plan.origins[Phase::Finish as usize]));
        let (_, span) = code.find(|(instruction, _)| {
            matches!(instruction, Instruction::Log(site) if program.sites[usize::from(*site)].source == source)
        })?;
        Some(render(&Diagnostic::error("raised", message, span.clone()), self.source(), self.name(), false))
    }
}
