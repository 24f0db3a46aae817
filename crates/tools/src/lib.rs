//! What helps to write rules: checking, testing and explaining them, sampling data, drafting rules, and measuring them.

pub mod bench;
mod check;
mod explain;
mod infer;
mod rule_tests;
mod sample;

pub use check::{Review, check};
pub use explain::explain;
pub use infer::{Inferred, infer, infer_with};
pub use rule_tests::{TestOutcome, test_rules};
pub use sample::{Choice, Sample, sample};
