//! Making a folder appear or vanish whole.
//!
//! A rename does that where there are renames. Elsewhere readers go by one file in the folder, its *marker*, which is
//! written last and removed first.

use std::io::{self, ErrorKind};
use std::path::Path;

use super::{Links, Location};
use crate::{FileKind, Precondition, WriteMode};

impl Location {
    /// Moves this file over `target`, which is in the same storage.
    pub fn move_file(&self, target: &Self) -> io::Result<()> {
        self.rename_or(target, || self.copy_to(target, &Precondition::None).and_then(|()| self.remove()))
    }

    /// Moves this folder to `target`, which is in the same storage and is not there yet.
    pub fn move_folder(&self, target: &Self, marker: &str) -> io::Result<()> {
        self.rename_or(target, || {
            let mut found = Vec::new();
            self.walk(Links::Keep, &mut |relative, kind| {
                found.push(kind.map(|kind| (relative.to_owned(), kind)));
                true
            });
            target.create_folders()?;
            for entry in found {
                match entry? {
                    (folder, FileKind::Folder) => target.join(folder).create_folders()?,
                    (file, _) if file == Path::new(marker) => {}
                    (file, _) => self.join(&file).copy_to(&target.join(file), &Precondition::Absent)?,
                }
            }
            self.join(marker).copy_to(&target.join(marker), &Precondition::Absent)?;
            self.remove()
        })
    }

    /// Takes this folder from readers. If it has gone to `bin`, the caller removes that.
    pub fn withdraw_folder(&self, bin: &Self, marker: &str) -> io::Result<()> {
        self.rename_or(bin, || self.info().and_then(|_| self.join(marker).remove()).and_then(|()| self.remove()))
    }

    fn rename_or(&self, target: &Self, otherwise: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        match self.storage.rename(&self.path, &target.path) {
            Err(error) if error.kind() == ErrorKind::Unsupported => otherwise(),
            renamed => renamed,
        }
    }

    fn copy_to(&self, target: &Self, precondition: &Precondition) -> io::Result<()> {
        let mut copy = target.stage(WriteMode::Replace)?;
        copy.copy_from(self, u64::MAX)?;
        if copy.commit_if(precondition)? { Ok(()) } else { Err(ErrorKind::AlreadyExists.into()) }
    }
}
