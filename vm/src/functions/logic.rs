//! Constants, and tests for a value's presence.

use super::{Example, Vote};

functions! {
    /// Always true.
    #[function(names = &["yes", "true"], vote = Vote::Value, example = Example("$[1*][ yes() ]", "a\n1\n2", "1\n2"))]
    fn yes() -> bool {
        true
    }

    /// Always false.
    #[function(
        names = &["no", "false"],
        vote = Vote::Value,
        example = Example("$[1*][ @done = no() ]", "a\n1", "1\n@done = False"),
    )]
    fn no() -> bool {
        false
    }
}
