//! The outputs that a run can stream to: collected lines, the files that rules make, the reports and the terminal.

mod aliases;
mod bar;
mod bundle;
mod collected;
mod digest;
mod error_list;
mod excerpt;
mod files;
mod html;
mod json;
mod json_value;
mod junit;
mod line_files;
mod line_histogram;
mod origin;
mod spool;
mod status;
mod summary;
mod terminal;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use aliases::Aliases;
pub use bundle::{ReportPaths, Reports};
pub use collected::Collected;
pub use error_list::{ErrorList, ListFormat};
pub use files::Files;
pub use html::HtmlReport;
pub use json::JsonReport;
pub(crate) use json_value::write_member;
pub use junit::JunitReport;
pub(crate) use line_files::LineFiles;
pub use line_files::LinePaths;
pub use terminal::{Terminal, TerminalOptions};

/// Such as `1 error` and `2 errors`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Steps run one at a time, so an output's lock is never waited for. A panic ends the run anyway.
pub(crate) fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn unlock<T>(state: Mutex<T>) -> T {
    state.into_inner().unwrap_or_else(PoisonError::into_inner)
}
