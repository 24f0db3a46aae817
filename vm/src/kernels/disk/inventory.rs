//! Finding what is on the disk and not in a listing.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Disk, in_parallel};
use crate::lift::{Call, Verbatim};
use crate::state::Private;
use crate::{Column, Context, Effect, Kernel};

const RECYCLE_BINS: [&str; 2] = ["RECYCLER", "$RECYCLE.BIN"];

/// `disk base name`: the path that the name stands for.
pub static LISTED_PATH: Kernel = Kernel::by_hand("listed_path", Effect::Line, |call, out| {
    give_paths(call, out, |disk, [base, name]| Some(disk.locate(base, name)));
});

/// `disk base name top`: the path up to its last segment named `top`, or None if there is no such folder. With an
/// empty `top` it is the base or, without one, the path's own folder.
pub static LISTED_ROOT: Kernel = Kernel::by_hand("listed_root", Effect::Line, |call, out| {
    give_paths(call, out, |disk, [base, name, top]| {
        let path = (!name.is_empty()).then(|| disk.locate(base, name))?;
        let root = match (base, top) {
            ("", "") if path.is_dir() => path,
            ("", "") => path.parent()?.to_owned(),
            (_, "") => disk.locate(base, ""),
            _ => path.ancestors().find(|folder| folder.ends_with(top))?.to_owned(),
        };
        disk.confirm(Path::new(".").join(&root)).is_ok().then_some(root)
    });
});

fn give_paths<'a, const N: usize>(
    call: Call<'_, 'a>,
    out: &mut Column<'a>,
    find: impl Fn(&Disk, [&str; N]) -> Option<PathBuf> + Sync,
) {
    let scratch = call.context.scratch;
    for (row, path) in in_parallel(call, |disk, texts| Ok(find(disk, texts))) {
        out.set(row, path.ok().flatten().map(|path| scratch.keep(&path.to_string_lossy())).into());
    }
}

/// What the rows so far have listed. Relative paths start with `.`, so that there is one way to write each.
#[derive(Debug, Default)]
pub(crate) struct Inventory {
    listed: HashSet<PathBuf>,
    roots: BTreeSet<PathBuf>,
    /// The deepest folder of all rows that name no root.
    shared_root: Option<PathBuf>,
}

impl Private for Inventory {}

impl Inventory {
    fn add(&mut self, path: &str, root: &str, shares_root: bool) {
        let [path, root] = [path, root].map(|path| Path::new(".").join(path));
        self.listed.insert(path);
        if !shares_root {
            self.roots.insert(root);
            return;
        }
        let shared = self.shared_root.get_or_insert_with(|| root.clone());
        match shared.ancestors().find(|folder| root.starts_with(folder)).filter(|folder| *folder != Path::new("")) {
            Some(folder) => *shared = folder.to_owned(),
            // An absolute and a relative path share nothing.
            None => _ = self.roots.insert(root),
        }
    }

    fn strays(&self, with_folders: bool) -> BTreeSet<String> {
        let is_bin =
            |entry: &DirEntry| entry.file_type().is_dir() && RECYCLE_BINS.iter().any(|bin| entry.file_name() == *bin);
        let roots = self.roots.iter().chain(&self.shared_root);
        let entries = roots.flat_map(|root| WalkDir::new(root).into_iter().filter_entry(|entry| !is_bin(entry)));
        let stray = |entry: walkdir::Result<DirEntry>| match entry {
            Ok(entry) if self.listed.contains(entry.path()) || !with_folders && entry.path().is_dir() => None,
            Ok(entry) => Some(format!("{:?}", entry.path().strip_prefix(".").unwrap_or(entry.path()))),
            Err(cause) => Some(cause.to_string()),
        };
        entries.filter_map(stray).collect()
    }
}

kernel! {
    /// Notes the path of a row that `lists` one. On the last row, names what lies under any root and was not listed.
    pub fn unlisted(
        lists: bool,
        path: Option<&'a str>,
        root: Option<&'a str>,
        shares_root: bool,
        is_last: bool,
        with_folders: bool,
        context: &Context<'a>,
        inventory: &mut Inventory,
    ) -> Option<Verbatim<&'a str>> {
        if let (true, Some(path), Some(root)) = (lists, path, root) {
            inventory.add(path, root, shares_root);
        }
        let strays = Vec::from_iter(is_last.then(|| inventory.strays(with_folders))?);
        (!strays.is_empty()).then(|| Verbatim(context.scratch.keep(&strays.join(", "))))
    }
}
