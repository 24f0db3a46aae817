//! Noticing that a file changes while it is read.

use std::sync::Arc;

use crate::{FileText, InputError, OpenFile};

/// Notices a file growing, shrinking or being overwritten while it is read.
#[derive(Clone, Default)]
pub struct FileWatch(Option<(Arc<str>, FileText)>);

impl FileWatch {
    /// Watches a file, if it is a regular one. `name` serves in messages.
    pub fn new(name: &str, file: &OpenFile) -> Self {
        Self(file.text.clone().map(|text| (name.into(), text)))
    }

    /// Fails if the file has been written since it was opened. Ask before trusting a result.
    pub fn check_unchanged(&self) -> Result<(), InputError> {
        let Some((name, text)) = &self.0 else { return Ok(()) };
        text.snapshot().check_unchanged().map_err(|cause| InputError { name: name.to_string(), cause })
    }

    /// The size that the file had when it was opened, unless the data is not a regular file.
    pub fn size(&self) -> Option<u64> {
        self.0.as_ref().map(|(_, text)| text.len() as u64)
    }

    /// How far into the file a decoder has read, if one has.
    pub fn progress(&self) -> Option<u64> {
        self.0.as_ref().map(|(_, text)| text.progress()).filter(|&bytes| bytes > 0)
    }
}
