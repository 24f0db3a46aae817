//! A panic is told in the program's own words, and ends it with one of its own statuses.

use std::panic::{self, UnwindSafe};
use std::sync::OnceLock;

use shardpath::Error;

static FIRST_PLACE: OnceLock<String> = OnceLock::new();

/// Runs `work` without the standard panic message. A decoder may panic on corrupt data, which is then refused.
pub(super) fn quietly<T>(work: impl FnOnce() -> T + UnwindSafe) -> Result<T, Error> {
    panic::set_hook(Box::new(|panic| _ = panic.location().map(|place| FIRST_PLACE.set(place.to_string()))));
    panic::catch_unwind(work).map_err(|cause| Error::from_panic(&*cause))
}

/// Where in the source the first panic was.
pub(super) fn place() -> &'static str {
    FIRST_PLACE.get().map_or("an unknown place", String::as_str)
}
