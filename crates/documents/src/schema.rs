//! What JSON Schema and XSD have in common.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{io, panic, thread};

use shardpath_scalar::text;

use crate::Error;

/// The validators recurse through the document and the schema together, by large frames.
const STACK_SIZE: usize = 256 << 20;

/// How much of a violation's wording is shown. It may quote any part of the document.
const SHOWN_CHARS: usize = 300;

pub(crate) const OUTSIDE: &str = "a reference may lead only to a file in the schema's own folder";

/// The file of a schema.
#[derive(Debug, Clone, Copy)]
pub struct SchemaFile<'f> {
    /// What messages call it.
    pub name: &'f str,
    /// Where it is.
    pub path: &'f Path,
}

impl SchemaFile<'_> {
    /// The error for a schema that cannot be used, whatever the document.
    pub fn unusable(self, cause: impl Display) -> Error {
        Error::new(Error::SCHEMA, format_args!("cannot use the schema {}: {cause}", self.name))
    }
}

/// The true path of a file that a schema refers to, which must be in or below the schema's `folder`.
pub(crate) fn confined(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    Some(path.canonicalize()?).filter(|path| path.starts_with(folder)).ok_or_else(|| io::Error::other(OUTSIDE))
}

pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Error::new(Error::SCHEMA, format_args!("cannot start the validator: {error}")))?;
        thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

pub(crate) fn violation(schema: SchemaFile, cause: impl Display) -> Error {
    Error::new("violation", format_args!("the document does not fit {}: {}", schema.name, shortened(cause)))
}

pub(crate) fn shortened(cause: impl Display) -> String {
    let cause = text::redact(&cause.to_string()).into_owned();
    let shown = text::prefix(&cause, SHOWN_CHARS);
    [shown, if shown.len() < cause.len() { "…" } else { "" }].concat()
}
