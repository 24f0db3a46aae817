//! Folders that are made for outputs.

use std::io::{self, ErrorKind};

use crate::{Location, OutputError};

/// The folders that a run has made. When this is dropped, those that stayed empty are removed again.
#[derive(Debug, Default)]
pub struct NewFolders(Vec<Location>);

impl NewFolders {
    /// Makes a folder, and any above it, unless it is there.
    pub fn create(&mut self, folder: impl Into<Location>) -> Result<(), OutputError> {
        let folder = folder.into();
        self.0.splice(..0, folder.ancestors().take_while(|folder| !folder.exists()));
        let refusal = |cause| OutputError::in_folder(&folder, cause);
        folder.create_folders().map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => refusal(io::Error::other("it is a file, and a directory is needed")),
            _ => refusal(cause),
        })
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().for_each(Location::remove_if_empty);
    }
}
