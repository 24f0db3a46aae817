//! Random numbers.

use shardpath_vm::kernels::randomness;

use crate::csvpath::registry::{Example, Gives};

functions! {
    #![family = "Numbers"]

    /// A random whole number from `low` to `high`, both included. `low` must be below `high`.
    #[function(
        gives = Gives::Integer,
        breaks_off = true, example = Example("$[1*][ from_to(random(1, 6), 1, 6) ]", "a\nx\ny", "x\ny"),
    )]
    fn random = randomness::random;
}
