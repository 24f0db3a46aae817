//! The files that cells name.

mod digest;
mod paths;
mod pools;

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use shardpath_vm::Host;
use shardpath_vm::host::{Algorithm, Disk, DiskOptions};
use walkdir::{DirEntry, WalkDir};

pub(crate) use self::pools::ThreadPools;
use crate::LocalHost;

const RECYCLE_BINS: [&str; 2] = ["RECYCLER", "$RECYCLE.BIN"];

/// Paths stay as the cells have them, for messages. The host locates each just before it is used.
pub(crate) struct HostDisk<'h> {
    pub(crate) host: &'h LocalHost,
    pub(crate) options: &'h DiskOptions,
}

impl HostDisk<'_> {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.host.locate(path)?.metadata()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|found| found.is_file())
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|found| found.is_dir())
    }

    fn count_files(&self, folder: &Path) -> io::Result<usize> {
        let mut entries = fs::read_dir(self.host.locate(folder)?)?;
        entries.try_fold(0, |count, entry| Ok(count + usize::from(self.is_file(&folder.join(entry?.file_name())))))
    }
}

impl Disk for HostDisk<'_> {
    fn path(&self, base: &str, name: &str) -> PathBuf {
        self.spelt(base, name)
    }

    fn root(&self, base: &str, name: &str, top: &str) -> Option<PathBuf> {
        let path = (!name.is_empty()).then(|| self.path(base, name))?;
        let root = match (base, top) {
            ("", "") if self.is_folder(&path) => path,
            ("", "") => path.parent()?.to_owned(),
            (_, "") => self.path(base, ""),
            _ => path.ancestors().find(|folder| folder.ends_with(top))?.to_owned(),
        };
        self.confirm(Path::new(".").join(&root)).is_ok().then_some(root)
    }

    fn existing(&self, base: &str, name: &str) -> Result<PathBuf, String> {
        if name.is_empty() {
            return Err("the name is empty".to_owned());
        }
        self.confirm(self.path(base, name))
    }

    fn digest(&self, base: &str, name: &str, algorithm: Algorithm) -> Result<(PathBuf, String), String> {
        let mut files = self.matches(base, name)?;
        files.retain(|path| self.is_file(path));
        let [file] = &files[..] else { return Err(format!("{name:?} must name one file, and names {}", files.len())) };
        let digest = self.host.locate(file).and_then(|located| digest::of_file(&located, algorithm));
        Ok((file.clone(), digest.map_err(|cause| unreadable(file, &cause))?))
    }

    fn count(&self, base: &str, name: &str) -> Result<usize, String> {
        match &self.matches(base, name)?[..] {
            [folder] if !name.contains('*') && self.is_folder(folder) => {
                self.count_files(folder).map_err(|cause| unreadable(folder, &cause))
            }
            matches => Ok(matches.len()),
        }
    }

    fn unlisted(&self, root: &Path, listed: &HashSet<PathBuf>, with_folders: bool) -> Vec<String> {
        let located = match self.host.locate(root) {
            Ok(located) => located,
            Err(cause) => return vec![unreadable(root, &cause)],
        };
        let is_bin =
            |entry: &DirEntry| entry.file_type().is_dir() && RECYCLE_BINS.iter().any(|bin| entry.file_name() == *bin);
        let stray = |entry: DirEntry| {
            let path: PathBuf = root.iter().chain(entry.path().strip_prefix(&located).ok()?).collect();
            let is_excused = listed.contains(&path) || !with_folders && self.is_folder(&path);
            (!is_excused).then(|| format!("{:?}", path.strip_prefix(".").unwrap_or(&path)))
        };
        let entries = WalkDir::new(&located).into_iter().filter_entry(|entry| !is_bin(entry));
        entries.filter_map(|entry| entry.map_or_else(|cause| Some(cause.to_string()), stray)).collect()
    }

    fn in_parallel(&self, count: usize, work: &(dyn Fn(usize) + Sync)) -> Result<(), String> {
        let pool = self.host.pools.of_size(self.options.threads);
        let pool = pool.map_err(|cause| format!("no thread could be started: {cause}"))?;
        pool.install(|| (0..count).into_par_iter().with_max_len(1).for_each(work));
        Ok(())
    }
}

fn unreadable(path: &Path, cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => format!("{path:?} is not found"),
        _ => format!("{path:?} cannot be read: {cause}"),
    }
}
