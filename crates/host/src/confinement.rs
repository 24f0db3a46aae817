//! Whether a path stays in a folder.

use std::io::{self, ErrorKind};
use std::path::{Component, Path};

/// Fails unless `path` leads into `folder` once links and `..` are followed. The path need not exist yet.
pub(crate) fn check(path: &Path, folder: &Path) -> io::Result<()> {
    let here = Path::new(".");
    let (path, folder) = (here.join(path), here.join(folder).canonicalize()?);
    // A link counts as there even if its target is not, since writing to it would make that target.
    let present = path.ancestors().find(|start| start.symlink_metadata().is_ok());
    let stays = present.is_some_and(|present| {
        let mut absent = path.components().skip(present.components().count());
        present.canonicalize().is_ok_and(|real| real.starts_with(&folder))
            && absent.all(|part| matches!(part, Component::Normal(_)))
    });
    match stays {
        true => Ok(()),
        false => Err(io::Error::new(ErrorKind::PermissionDenied, "it is outside the folder that the rules may use")),
    }
}
