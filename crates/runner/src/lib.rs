//! A run as its caller asks for it, from its inputs to the files that it leaves.
//!
//! Every interface translates its arguments into a [`RunSpec`], and what it shows from a [`RunReport`].

pub mod cluster;
mod execute;
mod job;
mod line_files;
mod prepare;
mod rule_tests;
pub mod settings;
mod spec;
mod walk;

pub use job::Job;
pub use line_files::LinePaths;
pub use prepare::PreparedRun;
pub use rule_tests::run_tests;
pub use settings::Settings;
pub use spec::{
    ArchivedRun, FileRun, LineTarget, LineTargets, ProjectRun, Refusal, ReportFiles, RunReport, RunSpec, RunTarget,
};
pub use walk::Walk;
