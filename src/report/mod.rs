//! The outputs that a run can stream to: collected lines, the files that rules make, the JSON report and the terminal.

mod collected;
mod files;
mod json;
mod json_value;
mod spool;
mod terminal;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use collected::Collected;
pub use files::Files;
pub use json::JsonReport;
pub use terminal::Terminal;

/// Such as `1 error` and `2 errors`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Steps run one at a time, so an output's lock is never waited for. A panic ends the run anyway.
fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unlock<T>(state: Mutex<T>) -> T {
    state.into_inner().unwrap_or_else(PoisonError::into_inner)
}
