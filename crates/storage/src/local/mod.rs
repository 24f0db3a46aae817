//! The file systems of this machine, with its pipes, devices and standard streams.

mod draft;
mod in_place;
mod pages;
mod reading;
mod stamp;
pub(crate) mod temporary;

use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::ThreadPoolBuilder;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use shardpath_platform::{self as platform, FileId};

use self::draft::LocalDraft;
use self::in_place::InPlaceFile;
pub(crate) use self::reading::PrivateFile;
pub use self::stamp::FileStamp;
use crate::{ByteStream, FileIdentity, FileInfo, FileKind, FileLock, FolderEntry, Links, Location, OpenFile};
use crate::{Revision, StagedFile, Storage, WriteMode};

const SYNCS_AT_ONCE: usize = 8;

/// The back end for paths. Relative ones start from the working folder.
#[derive(Debug, Clone, Copy)]
pub struct LocalDisk;

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Storage for LocalDisk {
    fn full_name(&self, path: &Path) -> String {
        path.to_string_lossy().into_owned()
    }

    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        let file = fs::metadata(path)?;
        let revision = Revision::Stamp(FileStamp::of(&file));
        Ok(FileInfo { kind: kind_of(file.file_type()), size: file.len(), revision })
    }

    fn open(&self, path: &Path) -> io::Result<OpenFile> {
        reading::open(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let entries = fs::read_dir(or_working_folder(folder))?;
        // What is removed meanwhile may have no type.
        let kind = |entry: &fs::DirEntry| entry.file_type().map_or(FileKind::Special, kind_of);
        entries.map(|entry| entry.map(|entry| FolderEntry { name: entry.file_name(), kind: kind(&entry) })).collect()
    }

    fn stage(&self, path: &Path, mode: WriteMode) -> io::Result<Box<dyn StagedFile>> {
        match mode {
            WriteMode::Output => stage_output(path),
            WriteMode::Replace => match fs::metadata(path).ok() {
                Some(there) if !there.is_file() => Err(io::Error::other("something other than a file is there")),
                existing => Ok(Box::new(LocalDraft::create(path, existing.as_ref())?)),
            },
            WriteMode::Unseen => Ok(Box::new(InPlaceFile::create(path)?)),
        }
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        if fs::symlink_metadata(path)?.is_file() { fs::remove_file(path) } else { fs::remove_dir_all(path) }
    }

    fn read(&self, path: &Path, start: u64) -> io::Result<ByteStream> {
        let mut file = File::open(path)?;
        if start > 0 {
            file.seek(SeekFrom::Start(start))?;
        }
        Ok(Box::new(file))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn remove_empty_folder(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path)
    }

    /// A file takes the access of the one that it replaces, as a staged one would.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        if let Some(existing) = fs::metadata(to).ok().filter(fs::Metadata::is_file) {
            platform::check_writable(to)?;
            platform::copy_access(&File::options().write(true).open(from)?, to, &existing);
        }
        fs::rename(from, to)
    }

    fn sync_folder(&self, path: &Path) -> io::Result<()> {
        platform::sync_folder(path)
    }

    /// Syncs side by side, so that the file system can commit many files at once. The threads are this call's own,
    /// because a global pool would not survive the `fork` of a program that embeds this.
    fn sync_tree(&self, path: &Path) -> io::Result<()> {
        let mut entries = vec![Ok((path.to_owned(), FileKind::Folder))];
        Location::from(path).walk(Links::Keep, &mut |relative, kind| {
            entries.push(kind.map(|kind| (path.join(relative), kind)));
            true
        });
        let entries: Vec<_> = entries.into_iter().collect::<Result<_, _>>()?;
        let sync = |(path, kind): &(PathBuf, FileKind)| match kind {
            FileKind::Folder => platform::sync_folder(path),
            _ => File::options().write(true).open(path)?.sync_all(),
        };
        let pool = ThreadPoolBuilder::new().num_threads(SYNCS_AT_ONCE).build().map_err(io::Error::other)?;
        pool.install(|| entries.par_iter().try_for_each(sync))
    }

    fn lock(&self, path: &Path) -> io::Result<Option<FileLock>> {
        let file = File::options().create(true).append(true).open(path)?;
        file.lock().map(|()| Some(Box::new(file) as FileLock))
    }

    fn is_locked(&self, path: &Path) -> Option<bool> {
        Some(File::open(path).is_ok_and(|file| file.try_lock_shared().is_err()))
    }

    fn real_path(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let path = or_working_folder(path);
        path.symlink_metadata().ok().map(|_| path.canonicalize()).transpose()
    }

    fn input_identity(&self, path: &Path) -> Option<FileIdentity> {
        identity(path, || platform::standard_file(io::stdin()))
    }

    fn output_identity(&self, path: &Path) -> Option<FileIdentity> {
        identity(path, || platform::standard_file(io::stdout()))
    }

    fn output_place(&self, path: &Path) -> Option<PathBuf> {
        if is_standard(path) {
            return Some(path.to_owned());
        }
        let target = platform::follow_links(path);
        if is_written_in_place(&target, target.metadata().ok().as_ref()) {
            return None;
        }
        let place = or_working_folder(target.parent()?).canonicalize().ok()?.join(target.file_name()?);
        Some(if platform::NAMES_IGNORE_CASE { place.to_string_lossy().to_lowercase().into() } else { place })
    }
}

fn stage_output(path: &Path) -> io::Result<Box<dyn StagedFile>> {
    if is_standard(path) {
        return Ok(Box::new(InPlaceFile::from(platform::standard_file(io::stdout())?)));
    }
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        existing => Some(existing?),
    };
    let target = platform::follow_links(path);
    if is_written_in_place(&target, existing.as_ref()) {
        return Ok(Box::new(InPlaceFile::from(platform::open(path, File::options().append(true))?)));
    }
    Ok(Box::new(LocalDraft::create(&target, existing.as_ref())?.in_pages()))
}

/// Whether an output is an open descriptor, a pipe or a device, which no draft can replace.
fn is_written_in_place(target: &Path, existing: Option<&fs::Metadata>) -> bool {
    platform::names_descriptor(target) || existing.is_some_and(|there| !there.is_file())
}

fn identity(path: &Path, standard: impl FnOnce() -> io::Result<File>) -> Option<FileIdentity> {
    if is_standard(path) { FileId::of_file(&standard().ok()?) } else { FileId::of_path(path) }.map(FileIdentity::Local)
}

fn or_working_folder(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn kind_of(file: FileType) -> FileKind {
    match file {
        _ if file.is_file() => FileKind::File,
        _ if file.is_dir() => FileKind::Folder,
        _ if file.is_symlink() => FileKind::Link,
        _ => FileKind::Special,
    }
}
