//! End-to-end tests, in one binary so that the engine is linked once.

mod binary;
mod cases;
mod documents;
mod empty_rows;
mod examples;
mod fields;
mod generated;
mod groups;
mod harness;
mod hooks;
mod inferred;
mod lanes;
mod lines_and_headers;
mod lints;
mod made;
mod outside;
mod ranges;
mod rulesets;
mod samples;
mod schemas;
mod stateful;
mod sweep;
mod types;
mod values;
mod walks;
mod workers;
