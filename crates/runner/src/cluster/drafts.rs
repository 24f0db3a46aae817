//! What tasks write, until it is known which of their attempts count.

use std::io::{self, Write};

use shardpath_storage::{Location, OutputError, StagedFile, WriteMode, unless_missing};
use uuid::Uuid;

/// Makes a hidden folder for drafts in the folder of their output, from where they can be moved to it.
pub fn create_draft_folder(folder: &Location) -> Result<Location, OutputError> {
    let drafts = folder.join(format!(".shardpath-{}", Uuid::new_v4().simple()));
    drafts.create_folders().map(|()| drafts).map_err(|cause| OutputError::in_folder(folder, cause))
}

/// Moves a draft to its name, unless an earlier attempt has.
pub fn publish_draft(draft: &Location, target: &Location) -> Result<(), OutputError> {
    let moved = unless_missing(draft.info()).and_then(|waiting| match waiting {
        None if target.exists() => Ok(()),
        _ => target.parent().create_folders().and_then(|()| draft.move_file(target)),
    });
    moved.map_err(|cause| OutputError::of(target, cause))
}

/// What one attempt at a task writes. It has a name of its own, so no other attempt can spoil it.
pub struct TaskDraft {
    location: Option<Location>,
    max_held: usize,
    held: Vec<u8>,
    file: Option<Box<dyn StagedFile>>,
}

/// A draft that is complete.
#[derive(Debug, PartialEq, Eq)]
pub enum KeptDraft {
    /// All its bytes, which travel with the task's result.
    Held(Vec<u8>),
    /// The name of its file, in the folder of drafts.
    Stored(String),
}

impl TaskDraft {
    /// It is held in memory up to `max_held` bytes, and always if there is no `folder` for it.
    pub fn new(folder: Option<&Location>, max_held: usize) -> Self {
        let location = folder.map(|folder| folder.join(Uuid::new_v4().simple().to_string()));
        Self { location, max_held, held: Vec::new(), file: None }
    }

    /// Ends the writing.
    pub fn close(self) -> Result<KeptDraft, OutputError> {
        let Some((file, location)) = self.file.zip(self.location) else { return Ok(KeptDraft::Held(self.held)) };
        file.commit().map_err(|cause| OutputError::of(&location, cause))?;
        Ok(KeptDraft::Stored(location.name().to_owned()))
    }
}

impl Write for TaskDraft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_due = self.file.is_some() || self.held.len() + bytes.len() > self.max_held;
        let Some(location) = self.location.as_ref().filter(|_| is_due) else { return self.held.write(bytes) };
        let file = self.file.take().map_or_else(|| location.stage(WriteMode::Unseen), Ok);
        let written = file.and_then(|file| {
            let file = self.file.insert(file);
            file.write_all(&std::mem::take(&mut self.held)).and_then(|()| file.write(bytes))
        });
        Ok(written.map_err(|cause| OutputError::of(location, cause))?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_draft_is_held_while_it_is_small_and_published_once() {
        let folder = tempfile::tempdir().unwrap();
        let drafts = create_draft_folder(&folder.path().into()).unwrap();
        let written = |pieces: &[&str]| {
            let mut draft = TaskDraft::new(Some(&drafts), 4);
            pieces.iter().for_each(|piece| draft.write_all(piece.as_bytes()).unwrap());
            draft.close().unwrap()
        };
        assert_eq!(written(&["ab", "cd"]), KeptDraft::Held(b"abcd".to_vec()));
        let KeptDraft::Stored(name) = written(&["ab", "cde", "f"]) else { panic!("it is held") };

        let target = folder.path().join("new/part.csv");
        for _ in 0..2 {
            publish_draft(&drafts.join(&name), &Location::from(&target)).unwrap();
            assert_eq!(fs::read_to_string(&target).unwrap(), "abcdef");
        }
        assert!(drafts.list().unwrap().is_empty());
        assert!(publish_draft(&drafts.join(&name), &folder.path().join("other.csv").into()).is_err());
    }
}
