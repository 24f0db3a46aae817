//! Finding what is on the disk and not in a listing.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::in_parallel;
use crate::host::{Disk, DiskOptions};
use crate::lift::{KernelCall, Verbatim};
use crate::state::Private;
use crate::{Column, Context, Effect, Kernel};

/// `disk base name`: the path that the name stands for.
pub static LISTED_PATH: Kernel = Kernel::by_hand("listed_path", Effect::Line, |call, out| {
    give_paths(call, out, |disk, [base, name]| Some(disk.path(base, name)));
});

/// `disk base name top`: see [`Disk::root`].
pub static LISTED_ROOT: Kernel = Kernel::by_hand("listed_root", Effect::Line, |call, out| {
    give_paths(call, out, |disk, [base, name, top]| disk.root(base, name, top));
});

fn give_paths<'a, const N: usize>(
    call: KernelCall<'_, 'a>,
    out: &mut Column<'a>,
    find: impl Fn(&dyn Disk, [&str; N]) -> Option<PathBuf> + Sync,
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

    fn strays(&self, disk: &dyn Disk, with_folders: bool) -> BTreeSet<String> {
        let roots = self.roots.iter().chain(&self.shared_root);
        roots.flat_map(|root| disk.unlisted(root, &self.listed, with_folders)).collect()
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
        let strays = Vec::from_iter(is_last.then(|| inventory.strays(&*context.host().disk(&DiskOptions::default()), with_folders))?);
        (!strays.is_empty()).then(|| Verbatim(context.scratch.keep(&strays.join(", "))))
    }
}
