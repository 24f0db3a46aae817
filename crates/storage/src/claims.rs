//! Keeps the outputs of a run off its inputs, and off one another.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use shardpath_platform as platform;
use shardpath_platform::{FileId, follow_links};

use super::OutputError;
use crate::{file_id, is_standard};

/// The files that a run reads, and those that it is to write.
#[derive(Debug, Default)]
pub struct Claims {
    /// Inputs are only looked up once an output turns out to exist.
    unseen: Vec<PathBuf>,
    inputs: HashMap<FileId, PathBuf>,
    /// By place: the name that it was claimed by.
    outputs: HashMap<PathBuf, PathBuf>,
}

impl Claims {
    /// Keeps outputs off these files.
    pub fn add_inputs<'p>(&mut self, inputs: impl IntoIterator<Item = &'p Path>) {
        self.unseen.extend(inputs.into_iter().map(Path::to_owned));
    }

    /// Fails if writing `path` would write over an input, or over an output that is claimed.
    pub fn check(&mut self, path: &Path) -> Result<(), OutputError> {
        self.free_place(path).map(drop)
    }

    /// As [`check`](Self::check), and keeps other outputs off `path`. Its folder must exist.
    pub fn claim(&mut self, path: &Path) -> Result<(), OutputError> {
        let place = self.free_place(path)?;
        self.outputs.extend(place.map(|place| (place, path.to_owned())));
        Ok(())
    }

    fn free_place(&mut self, path: &Path) -> Result<Option<PathBuf>, OutputError> {
        let refusal = |reason| OutputError::of(path, io::Error::other(reason));
        if let Some(input) = id_of(path).and_then(|id| self.input(&id)) {
            return Err(refusal(format!("it is the same file as the input {}", input.display())));
        }
        let place = place_of(path);
        match place.as_ref().and_then(|place| self.outputs.get(place)) {
            Some(_) if is_standard(path) => Err(refusal("only one output can go to standard output".into())),
            Some(other) => Err(refusal(format!("it is the same file as the output {}", other.display()))),
            None => Ok(place),
        }
    }

    fn input(&mut self, id: &FileId) -> Option<&Path> {
        self.inputs.extend(self.unseen.drain(..).rev().filter_map(|path| Some((file_id(&path)?, path))));
        self.inputs.get(id).map(PathBuf::as_path)
    }
}

fn id_of(path: &Path) -> Option<FileId> {
    match is_standard(path) {
        true => FileId::of_file(&platform::standard_file(io::stdout()).ok()?),
        false => FileId::of_path(path),
    }
}

/// What is equal for all names of one output. A device, which several outputs may share, has none.
fn place_of(path: &Path) -> Option<PathBuf> {
    if is_standard(path) {
        return Some(path.to_owned());
    }
    let target = follow_links(path);
    if platform::names_descriptor(&target) || target.metadata().is_ok_and(|there| !there.is_file()) {
        return None;
    }
    let place = Path::new(".").join(target.parent()?).canonicalize().ok()?.join(target.file_name()?);
    Some(if platform::NAMES_IGNORE_CASE { place.to_string_lossy().to_lowercase().into() } else { place })
}
