//! A run as its caller asks for it, from its inputs to the files that it leaves.

mod job;
mod line_files;
mod walk;

pub use job::Job;
pub use line_files::LinePaths;
pub use walk::Walk;
