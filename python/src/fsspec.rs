//! A file system of fsspec as a [`Storage`].

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::exceptions::{PyNotImplementedError, PyOSError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::IntoPyDict;
use shardpath_storage::{FileIdentity, FileInfo, FileKind, FolderEntry, Location, OpenFile, Precondition, Revision};
use shardpath_storage::{Snapshot, StagedFile, Storage, WriteMode, changed};

use crate::caller::Caller;
use crate::streams::FileObject;

/// A `Location` of `shardpath.dask`.
#[derive(FromPyObject)]
pub(crate) struct DaskLocation<'py> {
    system: Bound<'py, PyAny>,
    is_local: bool,
    path: PathBuf,
}

impl DaskLocation<'_> {
    /// It serves only within the task of `caller`.
    pub(crate) fn reached_by(&self, caller: &Caller) -> PyResult<Location> {
        if self.is_local {
            return Ok(Location::from(&self.path));
        }
        let storage = FsspecStorage {
            scheme: self.system.call_method1("unstrip_protocol", ("",))?.extract()?,
            instance: self.system.hash()?,
            system: Arc::new(self.system.clone().unbind()),
            caller: caller.clone(),
        };
        Ok(Location::new(Arc::new(storage), &self.path))
    }
}

/// [`DaskLocation::reached_by`], for one that may be None.
pub(crate) fn reached_if_given(place: &Option<DaskLocation>, caller: &Caller) -> PyResult<Option<Location>> {
    place.as_ref().map(|place| place.reached_by(caller)).transpose()
}

#[derive(Clone)]
struct FsspecStorage {
    system: Arc<Py<PyAny>>,
    caller: Caller,
    /// Such as `s3://`.
    scheme: String,
    /// Tells it from another server of that scheme, whose paths may be the same.
    instance: isize,
}

impl FsspecStorage {
    /// Has the caller do `work` with the file system and a path. An `OSError` is a failure of the storage, and any other
    /// exception ends the task.
    fn call<T: Send + 'static>(
        &self,
        path: &Path,
        work: impl FnOnce(&Bound<PyAny>, &str) -> PyResult<T> + Send + 'static,
    ) -> io::Result<T> {
        let (system, path) = (self.system.clone(), key(path));
        self.caller.ask(move |py| match work(system.bind(py), &path) {
            Err(error) if error.is_instance_of::<PyOSError>(py) => {
                let message = error.value(py).to_string();
                Ok(Err(io::Error::new(io::Error::from(error).kind(), message)))
            }
            other => other.map(Ok),
        })?
    }
}

impl fmt::Debug for FsspecStorage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.scheme)
    }
}

/// A path as fsspec takes it.
fn key(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Links are not told from devices, because nothing says where they lead.
fn kind_of(details: &Bound<PyAny>) -> PyResult<FileKind> {
    Ok(match &*details.get_item("type")?.extract::<String>()? {
        "file" => FileKind::File,
        "directory" => FileKind::Folder,
        _ => FileKind::Special,
    })
}

impl Storage for FsspecStorage {
    fn full_name(&self, path: &Path) -> String {
        // The paths of HTTP keep their scheme.
        Some(key(path)).filter(|key| key.contains("://")).unwrap_or_else(|| self.scheme.clone() + &key(path))
    }

    /// The revision is the time of the last change, if the file system keeps it. A size that is not known is 0.
    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        self.call(path, |system, path| {
            system.call_method1("invalidate_cache", (path,))?;
            let details = system.call_method1("info", (path,))?;
            let (kind, size) = (kind_of(&details)?, details.call_method1("get", ("size",))?.extract::<Option<u64>>()?);
            let modified = match (kind == FileKind::File).then(|| system.call_method1("modified", (path,))) {
                Some(Err(error)) if error.is_instance_of::<PyNotImplementedError>(system.py()) => None,
                modified => modified.transpose()?,
            };
            let revision = Revision::Tag(modified.map(|time| time.to_string()).unwrap_or_default());
            Ok(FileInfo { kind, size: size.unwrap_or_default(), revision })
        })
    }

    fn open(&self, path: &Path) -> io::Result<OpenFile> {
        let file = RemoteFile { opened: self.info(path)?, storage: self.clone(), path: path.to_owned() };
        Ok(OpenFile::from(Arc::new(file) as Arc<dyn Snapshot>))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        self.call(folder, |system, folder| {
            let mut entries = Vec::new();
            let detail = [("detail", true)].into_py_dict(system.py())?;
            for details in system.call_method("ls", (folder,), Some(&detail))?.try_iter()? {
                let details = details?;
                let path: String = details.get_item("name")?.extract()?;
                // A store may list the marker of the folder itself.
                let path = Some(path.trim_end_matches('/')).filter(|path| *path != folder.trim_end_matches('/'));
                if let Some(name) = path.and_then(|path| path.rsplit('/').next()) {
                    entries.push(FolderEntry { name: name.into(), kind: kind_of(&details)? });
                }
            }
            Ok(entries)
        })
    }

    /// fsspec does not promise that a file appears whole, so only one that no reader sees can be written.
    fn stage(&self, path: &Path, mode: WriteMode) -> io::Result<Box<dyn StagedFile>> {
        if mode != WriteMode::Unseen {
            return Err(ErrorKind::Unsupported.into());
        }
        let caller = self.caller.clone();
        let open = move |system: &Bound<PyAny>, path: &str| {
            Ok(FileObject::new(&system.call_method1("open", (path, "wb"))?, &caller))
        };
        Ok(Box::new(Upload(self.call(path, open)?)))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.call(path, |system, path| {
            system.call_method0("invalidate_cache")?;
            system.call_method("rm", (path,), Some(&[("recursive", true)].into_py_dict(system.py())?)).map(drop)
        })
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.call(path, |system, path| {
            system.call_method("makedirs", (path,), Some(&[("exist_ok", true)].into_py_dict(system.py())?)).map(drop)
        })
    }

    /// An object store copies the file, which then appears in one step too.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let to = key(to);
        self.call(from, move |system, from| system.call_method1("mv", (from, to)).map(drop))
    }

    /// The name is enough, and spares a request for each input.
    fn input_identity(&self, path: &Path) -> Option<FileIdentity> {
        self.output_place(path).map(|place| FileIdentity::Name(place.into()))
    }

    fn output_place(&self, path: &Path) -> Option<PathBuf> {
        Some(format!("{}:{}", self.instance, key(path)).into())
    }
}

/// fsspec cannot pin a read to a revision, so a change is looked for afterwards.
struct RemoteFile {
    storage: FsspecStorage,
    path: PathBuf,
    opened: FileInfo,
}

impl Snapshot for RemoteFile {
    fn size(&self) -> u64 {
        self.opened.size
    }

    fn read_at(&self, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        let range = [("start", start), ("end", start + buffer.len() as u64)];
        let bytes: PyBackedBytes = self.storage.call(&self.path, move |system, path| {
            Ok(system.call_method("cat_file", (path,), Some(&range.into_py_dict(system.py())?))?.extract()?)
        })?;
        (bytes.len() == buffer.len()).then(|| buffer.copy_from_slice(&bytes)).ok_or_else(|| changed("changed"))
    }

    fn check_unchanged(&self) -> io::Result<()> {
        self.opened.check(&self.storage.info(&self.path)?)
    }
}

struct Upload(FileObject);

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl StagedFile for Upload {
    fn commit_if(self: Box<Self>, _: &Precondition) -> io::Result<bool> {
        self.0.close().map(|()| true)
    }
}
