//! The files of a run whose tasks are spread over several machines.
//!
//! A task may run any number of times, so it writes only [drafts](TaskDraft) with names of their own. Those of the
//! attempts that count are [published](publish_draft) once all tasks are done.

mod checks;
mod drafts;

pub use self::checks::{ClusterOutputs, SharedOutputs};
pub use self::drafts::{KeptDraft, TaskDraft, create_draft_folder, publish_draft};
