//! What may name a file, a group or a result.

use shardpath_engine::Error;

use super::refuse;

/// Checks the name of a named file or a group, which is a folder and a part of references.
pub(super) fn check_name(kind: &str, name: &str) -> Result<(), Error> {
    if name.trim().is_empty() || name.contains(['/', '\\', '.', '$', '#']) || name.contains(char::is_control) {
        return refuse(format!("{name:?} cannot name a {kind}: a name is not empty, and has none of / \\ . $ #"));
    }
    Ok(())
}

/// Whether this can be the name of one file or folder, which is not hidden.
pub(super) fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\']) && !name.contains(char::is_control)
}

/// Checks the identities of a group's csvpaths, each of which names a folder in every run.
pub(super) fn check_identities<'i>(group: &str, identities: impl Iterator<Item = &'i str>) -> Result<(), Error> {
    let mut seen = std::collections::HashSet::new();
    for identity in identities {
        if !is_plain(identity) || matches!(identity, "manifest.json" | "_extra_data") {
            return refuse(format!("in the group {group}, the identity {identity:?} cannot name a result's folder"));
        }
        if !seen.insert(identity) {
            return refuse(format!("in the group {group}, two csvpaths have the identity {identity:?}"));
        }
    }
    Ok(())
}

/// A file's name without its last extension.
pub(super) fn stem(file_name: &str) -> &str {
    file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem)
}
