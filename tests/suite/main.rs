//! End-to-end tests, in one binary so that the engine is linked once.

mod cases;
mod examples;
mod harness;
mod types;
mod values;
