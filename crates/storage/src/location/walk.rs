//! Visiting all that lies in and below a folder.

use std::io;
use std::path::{Path, PathBuf};

use super::Location;
use crate::{FileKind, FolderEntry};

/// What a walk does at a symbolic link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Links {
    /// It visits what the link leads to, unless that is a folder which the walk is in.
    Follow,
    /// It visits the link.
    Keep,
}

type WalkVisitor<'v> = dyn FnMut(&Path, io::Result<FileKind>) -> bool + 'v;

impl Location {
    /// Shows `visit` each path below this folder, relative to it, depth first and by name. It answers whether a folder
    /// is to be entered.
    ///
    /// It gets an error for a link that leads nowhere, and after a folder that cannot be listed. This folder's path is
    /// the empty one.
    pub fn walk(&self, links: Links, visit: &mut WalkVisitor) {
        self.walk_below(&mut PathBuf::new(), links, visit);
    }

    fn walk_below(&self, relative: &mut PathBuf, links: Links, visit: &mut WalkVisitor) {
        let entries = match self.below(relative).list() {
            Ok(entries) => entries,
            Err(error) => {
                visit(relative, Err(error));
                return;
            }
        };
        for FolderEntry { name, kind } in entries {
            relative.push(name);
            let is_followed = kind == FileKind::Link && links == Links::Follow;
            let kind = if is_followed { self.below(relative).info().map(|info| info.kind) } else { Ok(kind) };
            let is_folder = matches!(kind, Ok(FileKind::Folder));
            let is_loop = is_followed && is_folder && self.leads_back(relative);
            if !is_loop && visit(relative, kind) && is_folder {
                self.walk_below(relative, links, visit);
            }
            relative.pop();
        }
    }

    fn leads_back(&self, link: &Path) -> bool {
        let real_path = |relative| self.storage.real_path(&self.below(relative).path).ok().flatten();
        let target = real_path(link);
        target.is_some() && link.ancestors().skip(1).any(|folder| real_path(folder) == target)
    }

    fn below(&self, relative: &Path) -> Self {
        if relative.as_os_str().is_empty() { self.clone() } else { self.join(relative) }
    }
}
