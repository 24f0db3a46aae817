//! What surrounds a run.

use crate::lift::Optional;
use crate::{Context, Effect, Fault, Kernel, Value};

/// Stands for a value that only the start of a run can tell, in a program that [needs it](crate::Program::needs_bindings).
pub static UNBOUND: Kernel = Kernel::by_hand("unbound", Effect::Line, |call, out| out.fill(call.rows, Value::None));

kernel! {
    /// The environment variable of this name, or None.
    pub fn env(context: &Context<'a>, name: Optional<&'a str>) -> Option<&'a str> {
        Some(context.scratch.keep(&context.host().variable(name.0?)?))
    }

    /// Fails unless the text is empty or a level of logging.
    pub fn check_level(level: &'a str) -> Result<(), Fault> {
        match level {
            "" | "debug" | "info" | "warn" | "warning" | "error" => Ok(()),
            _ => Err(Fault::misfit(&level.into(), "debug, info, warn or error").of_operand(0)),
        }
    }
}
