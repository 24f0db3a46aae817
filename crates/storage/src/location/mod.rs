//! A file or a folder in some storage.

mod access;
mod moving;
mod walk;

use std::any::Any;
use std::fmt;
use std::path::{self, Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use serde::{Serialize, Serializer};

pub use self::walk::Links;
use crate::{LocalDisk, Storage, is_standard};

/// A path in a storage, with the spelling that manifests record for it.
///
/// Any path converts to a location on the local disk.
#[derive(Debug, Clone)]
pub struct Location {
    storage: Arc<dyn Storage>,
    path: PathBuf,
    recorded: String,
}

/// The parts of a recorded path.
pub fn segments(recorded: &str) -> impl DoubleEndedIterator<Item = &str> {
    recorded.split(path::is_separator)
}

impl Location {
    /// It is recorded by its full name.
    pub fn new(storage: Arc<dyn Storage>, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { recorded: storage.full_name(&path), storage, path }
    }

    /// Another path of the same storage.
    pub fn at(&self, path: impl Into<PathBuf>) -> Self {
        Self::new(self.storage.clone(), path)
    }

    /// Where a path leads that starts from this folder, unless it is absolute. It is recorded as it is given, and `-`
    /// is a name like any other.
    pub fn locate(&self, recorded: &str) -> Self {
        let path = self.path.join(recorded);
        let path = if is_standard(&path) { Path::new(".").join(path) } else { path };
        Self { storage: self.storage.clone(), path, recorded: recorded.to_owned() }
    }

    /// For a name that is known to be harmless. Any other goes through [`descend`](Self::descend).
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        let recorded = format!("{}/{}", self.recorded.trim_end_matches('/'), name.as_ref().display());
        Self { storage: self.storage.clone(), path: self.path.join(name), recorded }
    }

    /// A place below this folder. None if `..`, an absolute path or a link leads out of it.
    pub fn descend(&self, relative: &str) -> Option<Self> {
        let inner = self.join(relative);
        let descends = Path::new(relative).components().all(|part| matches!(part, Component::Normal(_)));
        if relative.is_empty() || !descends {
            return None;
        }
        let mut below = inner.path.ancestors().take_while(|path| *path != self.path);
        let stays = match below.find_map(|path| self.storage.real_path(path).transpose()) {
            None => true,
            Some(existing) => matches!(
                (existing, self.storage.real_path(&self.path)),
                (Ok(existing), Ok(Some(root))) if existing.starts_with(&root)
            ),
        };
        stays.then_some(inner)
    }

    /// The folder that it lies in.
    pub fn parent(&self) -> Self {
        let parent = |path: &Path| path.parent().filter(|up| *up != Path::new("")).unwrap_or(Path::new(".")).to_owned();
        let recorded = parent(Path::new(&self.recorded)).display().to_string();
        Self { storage: self.storage.clone(), path: parent(&self.path), recorded }
    }

    /// Itself, and each folder that its path names, from the innermost.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        self.path.ancestors().filter(|path| !path.as_os_str().is_empty()).map(|path| self.at(path))
    }

    /// Splits `book.xlsx#sheet`. Both parts may hold a `#` of their own, so it is the longest name of a file that counts.
    pub fn split_sheet(&self) -> (Self, Option<&str>) {
        let text = self.path.to_str().filter(|text| text.contains('#') && !self.exists()).unwrap_or_default();
        let mut splits = text.rmatch_indices('#').map(|(at, _)| {
            let recorded = self.recorded.strip_suffix(&text[at..]).unwrap_or(&self.recorded).to_owned();
            (Self { storage: self.storage.clone(), path: text[..at].into(), recorded }, Some(&text[at + 1..]))
        });
        let book = splits.find(|(book, _)| book.is_standard() || book.exists() && !book.is_folder());
        book.unwrap_or_else(|| (self.clone(), None))
    }

    /// What [`split_sheet`](Self::split_sheet) splits into this and the `mark`.
    #[must_use]
    pub fn with_mark(&self, mark: &str) -> Self {
        let mut path = self.path.as_os_str().to_owned();
        path.push(format!("#{mark}"));
        Self { storage: self.storage.clone(), path: path.into(), recorded: format!("{}#{mark}", self.recorded) }
    }

    /// The path as it is recorded.
    pub fn as_str(&self) -> &str {
        &self.recorded
    }

    /// The last segment of that.
    pub fn name(&self) -> &str {
        segments(&self.recorded).next_back().unwrap_or_default()
    }

    /// What follows the last dot of its name, in lower case.
    pub fn extension(&self) -> String {
        self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Whether its path ends in these whole segments.
    pub fn ends_with(&self, segments: &str) -> bool {
        self.path.ends_with(segments)
    }

    /// Its path or URL, whatever it is recorded as.
    pub fn full_name(&self) -> String {
        self.storage.full_name(&self.path)
    }

    /// The path that its storage takes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where it lies.
    pub fn storage(&self) -> &dyn Storage {
        &*self.storage
    }

    /// Its path, if it is on the local disk.
    pub fn local_path(&self) -> Option<&Path> {
        (self.storage() as &dyn Any).is::<LocalDisk>().then_some(&self.path)
    }

    /// Whether it stands for standard input or output.
    pub fn is_standard(&self) -> bool {
        self.local_path().is_some_and(is_standard)
    }
}

impl From<PathBuf> for Location {
    fn from(path: PathBuf) -> Self {
        static DISK: LazyLock<Arc<dyn Storage>> = LazyLock::new(|| Arc::new(LocalDisk));
        Self::new(DISK.clone(), path)
    }
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Location {
    fn from(path: &P) -> Self {
        path.as_ref().to_owned().into()
    }
}

impl From<&Self> for Location {
    fn from(location: &Self) -> Self {
        location.clone()
    }
}

/// However they are recorded.
impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.storage.full_name(&self.path) == other.storage.full_name(&self.path)
    }
}

impl Eq for Location {}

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
