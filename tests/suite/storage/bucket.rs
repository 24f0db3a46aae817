//! A back end in memory that can do as little as an object store: it has no folders, renames, links or locks.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use shardpath_storage::{FileInfo, FileKind, FolderEntry, Location, OpenFile, Precondition, Revision, Snapshot};
use shardpath_storage::{StagedFile, Storage, WriteMode};

#[derive(Debug, Clone, Default)]
pub struct Bucket(Arc<Mutex<Objects>>);

#[derive(Debug, Default)]
struct Objects {
    by_key: BTreeMap<PathBuf, (FileInfo, Arc<Vec<u8>>)>,
    /// The key of each commit so far.
    commits: Vec<PathBuf>,
}

impl Bucket {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let bucket = Self::default();
        files.iter().for_each(|(key, text)| bucket.put(key, text));
        bucket
    }

    pub fn at(&self, key: &str) -> Location {
        Location::new(Arc::new(self.clone()), key)
    }

    pub fn put(&self, key: &str, text: &str) {
        let mut file = self.at(key).stage(WriteMode::Replace).unwrap();
        file.write_all(text.as_bytes()).and_then(|()| file.commit()).unwrap();
    }

    pub fn text(&self, key: &str) -> String {
        io::read_to_string(self.at(key).read(0).unwrap()).unwrap()
    }

    /// The keys in and below a folder.
    pub fn keys(&self, folder: impl AsRef<Path>) -> Vec<PathBuf> {
        self.0.lock().unwrap().by_key.keys().filter(|key| key.starts_with(&folder)).cloned().collect()
    }

    pub fn commits(&self) -> Vec<PathBuf> {
        self.0.lock().unwrap().commits.clone()
    }

    fn object(&self, key: &Path) -> io::Result<(FileInfo, Arc<Vec<u8>>)> {
        self.0.lock().unwrap().by_key.get(key).cloned().ok_or_else(|| ErrorKind::NotFound.into())
    }
}

impl Storage for Bucket {
    fn full_name(&self, path: &Path) -> String {
        format!("bucket://{}", path.display())
    }

    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        let folder = FileInfo { kind: FileKind::Folder, size: 0, revision: Revision::Tag(String::new()) };
        let has_files = || self.keys(path).iter().any(|key| key != path);
        self.object(path).map(|(info, _)| info).or_else(|missing| if has_files() { Ok(folder) } else { Err(missing) })
    }

    fn open(&self, path: &Path) -> io::Result<OpenFile> {
        self.object(path).map(|(_, bytes)| OpenFile::from(bytes as Arc<dyn Snapshot>))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let entry = |key: &PathBuf| {
            let mut parts = key.strip_prefix(folder).ok()?.iter();
            Some((parts.next()?.to_owned(), parts.next().map_or(FileKind::File, |_| FileKind::Folder)))
        };
        let entries: BTreeMap<_, _> = self.keys(folder).iter().filter_map(entry).collect();
        Ok(entries.into_iter().map(|(name, kind)| FolderEntry { name, kind }).collect())
    }

    fn stage(&self, path: &Path, _: WriteMode) -> io::Result<Box<dyn StagedFile>> {
        Ok(Box::new(Upload { bucket: self.clone(), key: path.to_owned(), bytes: Vec::new() }))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.0.lock().unwrap().by_key.retain(|key, _| !key.starts_with(path));
        Ok(())
    }
}

struct Upload {
    bucket: Bucket,
    key: PathBuf,
    bytes: Vec<u8>,
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl StagedFile for Upload {
    fn target(&self) -> Option<&Path> {
        Some(&self.key)
    }

    fn set_target(&mut self, path: &Path) -> io::Result<()> {
        self.key = path.to_owned();
        Ok(())
    }

    fn commit_if(self: Box<Self>, precondition: &Precondition) -> io::Result<bool> {
        let Self { bucket, key, bytes } = *self;
        let mut objects = bucket.0.lock().unwrap();
        if !precondition.holds(objects.by_key.get(&key).map(|(info, _)| info)) {
            return Ok(false);
        }
        objects.commits.push(key.clone());
        let revision = Revision::Tag(objects.commits.len().to_string());
        let info = FileInfo { kind: FileKind::File, size: bytes.len() as u64, revision };
        objects.by_key.insert(key, (info, bytes.into()));
        Ok(true)
    }
}
