//! Files and folders of a project, and the ways of changing them that survive a crash.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use shardpath_engine::{Error, decode};
use shardpath_platform::{FileId, sync_folder};
use shardpath_storage::{Draft, InputError, OutputError};
use walkdir::WalkDir;

use super::refuse;

pub(super) const MANIFEST: &str = "manifest.json";
/// What a folder is renamed to before it is deleted.
const BIN: &str = ".removed";

/// A path as manifests record it, which is mostly relative to the project, and where that leads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    recorded: String,
    path: PathBuf,
}

/// Keeps other threads and processes out until it is dropped, or its process ends.
pub(super) struct Lock(#[expect(dead_code, reason = "closing it unlocks")] File);

impl Location {
    pub(super) fn new(root: &Path, recorded: &str) -> Self {
        Self { recorded: recorded.to_owned(), path: root.join(recorded) }
    }

    /// The path as it is recorded.
    pub fn as_str(&self) -> &str {
        &self.recorded
    }

    /// The path to open.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether anything is there.
    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// The last segment.
    pub fn name(&self) -> &str {
        self.recorded.rsplit(std::path::is_separator).next().unwrap_or_default()
    }

    /// For a name that is known to be harmless. Any other goes through [`within`](Self::within).
    pub(super) fn join(&self, name: &str) -> Self {
        Self { recorded: format!("{}/{name}", self.recorded.trim_end_matches('/')), path: self.path.join(name) }
    }

    pub(super) fn parent(&self) -> Self {
        let parent = |path: &Path| path.parent().filter(|up| *up != Path::new("")).unwrap_or(Path::new(".")).to_owned();
        Self { recorded: parent(Path::new(&self.recorded)).display().to_string(), path: parent(&self.path) }
    }

    /// A place below this folder. Neither `..`, nor an absolute path, nor a symbolic link may lead out of it.
    pub(super) fn within(&self, relative: &str) -> Result<Self, Error> {
        let inner = self.join(relative);
        let descends = Path::new(relative).components().all(|part| matches!(part, Component::Normal(_)));
        let mut below = inner.path.ancestors().take_while(|path| *path != self.path);
        let stays = |existing: &Path| match (existing.canonicalize(), self.path.canonicalize()) {
            (Ok(existing), Ok(root)) => existing.starts_with(root),
            _ => false,
        };
        if relative.is_empty() || !descends || !below.find(|path| path.symlink_metadata().is_ok()).is_none_or(stays) {
            return refuse(format!("{relative:?} does not lead to a place within {self}"));
        }
        Ok(inner)
    }

    pub(super) fn is_same_file(&self, other: &Path) -> bool {
        FileId::of_path(&self.path).is_some_and(|own| Some(own) == FileId::of_path(other))
    }

    /// The error for what is wrong with its content.
    pub(super) fn fault(&self, reason: impl fmt::Display) -> Error {
        Error::refusal(&self.recorded, reason.to_string())
    }

    pub(super) fn unreadable(&self, cause: io::Error) -> Error {
        let is_missing = cause.kind() == ErrorKind::NotFound;
        let cause = if is_missing { io::Error::new(cause.kind(), "there is no such file") } else { cause };
        InputError { name: self.recorded.clone(), cause }.into()
    }

    pub(super) fn unwritable(&self, cause: io::Error) -> io::Error {
        OutputError { name: self.recorded.clone(), cause }.into()
    }

    pub(super) fn open(&self) -> Result<File, Error> {
        File::open(&self.path).map_err(|cause| self.unreadable(cause))
    }

    /// None if there is no such file.
    pub(super) fn read(&self) -> Result<Option<Vec<u8>>, Error> {
        unless_missing(fs::read(&self.path)).map_err(|cause| self.unreadable(cause))
    }

    pub(super) fn read_text(&self) -> Result<String, Error> {
        decode(&fs::read(&self.path).map_err(|cause| self.unreadable(cause))?, &self.recorded)
    }

    /// None if there is no such file.
    pub(super) fn read_json<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let Some(bytes) = self.read()? else { return Ok(None) };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        serde_json::from_str(&text)
            .map_err(|error| self.fault(format!("it is not the JSON that belongs here: {error}")))
    }

    pub(super) fn expect_json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.read_json()?.ok_or_else(|| self.unreadable(ErrorKind::NotFound.into()))
    }

    /// What is in this folder, sorted, but for names that start with a dot.
    pub(super) fn entries(&self) -> Result<Vec<Self>, Error> {
        let names = fs::read_dir(&self.path).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<_> = unless_missing(names).map_err(|cause| self.unreadable(cause))?.unwrap_or_default();
        names.sort();
        let names = names.iter().map(|name| name.to_string_lossy());
        Ok(names.filter(|name| !name.starts_with('.')).map(|name| self.join(&name)).collect())
    }

    /// The files in this folder that have one of these lower-case extensions, sorted by path. Hidden ones are left.
    pub(super) fn files(&self, extensions: &[String], recurse: bool) -> Result<Vec<Self>, Error> {
        let walk = WalkDir::new(&self.path).min_depth(1).max_depth(if recurse { usize::MAX } else { 1 });
        let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut files = Vec::new();
        for entry in walk.sort_by_file_name().into_iter().filter_entry(is_shown) {
            let path = entry.map_err(|error| self.unreadable(error.into()))?.into_path();
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if extensions.contains(&extension) && !path.is_dir() {
                let recorded = self.join(&path.strip_prefix(&self.path).unwrap_or(&path).to_string_lossy()).recorded;
                files.push(Self { recorded, path });
            }
        }
        if files.is_empty() {
            return Err(self.fault(format!("no file in it ends in any of: {}", extensions.join(", "))));
        }
        Ok(files)
    }

    /// Makes this folder and any above it.
    pub(super) fn make_folder(&self) -> Result<(), Error> {
        if self.path.is_dir() {
            return Ok(());
        }
        let parent = self.parent();
        if !parent.exists() && parent != *self {
            parent.make_folder()?;
        }
        fs::create_dir_all(&self.path).map_err(|cause| self.unwritable(cause))?;
        parent.sync_folder()
    }

    /// Makes the names in this folder last.
    pub(super) fn sync_folder(&self) -> Result<(), Error> {
        Ok(sync_folder(&self.path).map_err(|cause| self.unwritable(cause))?)
    }

    /// Removes this folder with all that is in it.
    pub(super) fn remove(&self) -> Result<(), Error> {
        Ok(unless_missing(fs::remove_dir_all(&self.path)).map(drop).map_err(|cause| self.unwritable(cause))?)
    }

    /// Deletes a folder of this store, and tells whether it was there. No reader sees a part of it.
    pub(super) fn discard(&self, folder: &Self) -> Result<bool, Error> {
        if !folder.exists() {
            return Ok(false);
        }
        let _lock = self.lock()?;
        self.bin(folder)
    }

    /// As [`discard`](Self::discard), for a caller who holds the lock.
    pub(super) fn bin(&self, folder: &Self) -> Result<bool, Error> {
        let bin = self.join(BIN);
        self.empty_bin()?;
        let moved = unless_missing(fs::rename(&folder.path, &bin.path)).map_err(|cause| folder.unwritable(cause))?;
        folder.parent().sync_folder()?;
        self.empty_bin().map(|()| moved.is_some())
    }

    /// Finishes a deletion in this store that was interrupted. The caller holds the lock.
    pub(super) fn empty_bin(&self) -> Result<(), Error> {
        self.join(BIN).remove()
    }

    /// Replaces this file in one step, with what `fill` writes.
    pub(super) fn replace(&self, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
        let (mut file, draft) = self.draft()?;
        fill(&mut file).map_err(|cause| self.unwritable(cause))?;
        self.commit(&file, draft)
    }

    /// A file that is to take this one's place.
    pub(super) fn draft(&self) -> Result<(File, Draft), Error> {
        let existing = fs::metadata(&self.path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(self.unwritable(io::Error::other("something other than a file is there")).into());
        }
        Ok(Draft::create(&self.path, existing.as_ref()).map_err(|cause| self.unwritable(cause))?)
    }

    /// Syncs a draft and puts it here.
    pub(super) fn commit(&self, file: &File, draft: Draft) -> Result<(), Error> {
        file.sync_all().and_then(|()| draft.commit_as(file, &self.path)).map_err(|cause| self.unwritable(cause))?;
        self.parent().sync_folder()
    }

    pub(super) fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        self.replace(|file| file.write_all(bytes))
    }

    pub(super) fn write_json(&self, value: &impl Serialize) -> Result<(), Error> {
        self.write(&pretty(value))
    }

    /// Writes in one step but without a sync, for a file that nothing relies on yet.
    pub(super) fn put_json(&self, value: &impl Serialize) -> Result<(), Error> {
        let (mut file, draft) = self.draft()?;
        Ok(file.write_all(&pretty(value)).and_then(|()| draft.commit(&file)).map_err(|cause| self.unwritable(cause))?)
    }

    /// Waits for the lock of this folder, which it makes if need be.
    pub(super) fn lock(&self) -> Result<Lock, Error> {
        self.make_folder()?;
        self.join(".lock").lock_file()
    }

    /// Waits for the lock that this file stands for.
    pub(super) fn lock_file(&self) -> Result<Lock, Error> {
        let file = File::options().create(true).append(true).open(&self.path);
        Ok(file.and_then(|file| file.lock().map(|()| Lock(file))).map_err(|cause| self.unwritable(cause))?)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.recorded)
    }
}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.recorded)
    }
}

pub(super) fn pretty(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(value).expect("keys are text")
}

pub(super) fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}
