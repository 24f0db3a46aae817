//! What surrounds a run.

use super::{Example, Kinds};
use crate::lift::Optional;
use crate::{Context, Fault};

functions! {
    /// The environment variable of this name, or None.
    #[function(
        accepts = &[Kinds::ANY],
        example = Example(r#"$[1*][ @limit = env("NO_SUCH_LIMIT") ]"#, "a\n1", "1\n@limit = None"),
    )]
    fn env(context: &Context<'a>, name: Optional<&'a str>) -> Option<&'a str> {
        Some(context.scratch.keep(&std::env::var(name.0?).ok()?))
    }
}

kernel! {
    /// Fails unless the text is empty or a level of logging.
    pub fn check_level(level: &'a str) -> Result<(), Fault> {
        match level {
            "" | "debug" | "info" | "warn" | "warning" | "error" => Ok(()),
            _ => Err(Fault::misfit(&level.into(), "debug, info, warn or error").of_operand(0)),
        }
    }
}
