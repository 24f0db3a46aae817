//! Folders that are made for outputs.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::OutputError;

/// The folders that a run has made. When this is dropped, those that stayed empty are removed again.
#[derive(Debug, Default)]
pub struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    /// Makes a folder, and any above it, unless it is there.
    pub fn create(&mut self, folder: &Path) -> Result<(), OutputError> {
        let missing = folder.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        self.0.splice(..0, missing.map(Path::to_owned));
        let refusal = |cause| OutputError { name: format!("in {}", folder.display()), cause };
        fs::create_dir_all(folder).map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => refusal(io::Error::other("it is a file, and a directory is needed")),
            _ => refusal(cause),
        })
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}
