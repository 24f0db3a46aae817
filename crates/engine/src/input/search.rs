//! The files that a folder or a pattern stands for.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use shardpath_storage::{FileKind, Links, Location, refusal};

use super::DataFile;

/// As in a shell: a wildcard matches neither a separator nor the dot that hides a name.
const AS_A_SHELL: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

/// What is found at a folder or a pattern. None if `place` is neither, and so is to be read itself.
pub fn search(place: &Location, rules: Option<&Location>) -> Option<io::Result<Vec<DataFile>>> {
    let search = match place.info() {
        Ok(there) if there.kind == FileKind::Folder && !place.is_standard() => Ok(FileSearch::of_folder(place)),
        Err(_) if has_wildcard(place) && place.split_sheet().1.is_none() => FileSearch::of_pattern(place),
        _ => return None,
    };
    Some(search.and_then(|search| search.run(rules)))
}

/// Whether a file or a folder of this name is passed over in the folder that holds it.
pub fn is_hidden(name: &[u8]) -> bool {
    match name {
        // As Spark does, which leaves `_SUCCESS` and `_temporary` there, and may name a partition `_key=1`.
        [b'_', rest @ ..] => !rest.contains(&b'='),
        name => name.starts_with(b"."),
    }
}

fn has_wildcard(place: &Location) -> bool {
    place.path().as_os_str().as_encoded_bytes().iter().any(|byte| b"*?[".contains(byte))
}

/// A walk from a folder, to the files that a pattern matches or that lie in a folder which it matches.
struct FileSearch {
    folder: Location,
    pattern: Option<Pattern>,
    /// The parts of the pattern, by depth, up to a `**`. They keep the walk from straying.
    levels: Vec<Pattern>,
}

impl FileSearch {
    fn of_folder(folder: &Location) -> Self {
        Self { folder: folder.clone(), pattern: None, levels: Vec::new() }
    }

    fn of_pattern(place: &Location) -> io::Result<Self> {
        let is_plain = |folder: &Location| !has_wildcard(folder) || folder.is_folder();
        let folder = place.ancestors().find(is_plain).unwrap_or_else(|| place.at(""));
        let rest: PathBuf = place.path().components().skip(folder.path().components().count()).collect();
        let compile = |text: &OsStr| {
            Pattern::new(&text.to_string_lossy())
                .map_err(|error| refusal(format!("there is no such file, and as a pattern it is wrong: {}", error.msg)))
        };
        let levels = rest.iter().take_while(|&part| part != "**").map(compile).collect::<Result<_, _>>()?;
        Ok(Self { folder, pattern: Some(compile(rest.as_os_str())?), levels })
    }

    fn run(&self, rules: Option<&Location>) -> io::Result<Vec<DataFile>> {
        let is_rules = |file: &Location| {
            rules.is_some_and(|rules| rules.path().file_name() == file.path().file_name() && rules.is_same_file(file))
        };
        let mut files = Vec::new();
        self.folder.walk(Links::Follow, &mut |relative, kind| {
            if !self.admits(relative) {
                return false;
            }
            let place = self.folder.join(relative);
            match kind {
                Ok(FileKind::File) if self.matches(relative) && !is_rules(&place) => {
                    files.push(DataFile { data: Ok(place.into()), relative: relative.to_owned() });
                }
                // A folder that cannot be listed, or a link that leads nowhere, may hide what is looked for.
                Err(cause) if place.is_folder() || self.matches(relative) => {
                    files.push(DataFile::refused(&place, refusal(format!("cannot open it: {cause}"))));
                }
                _ => {}
            }
            true
        });
        let none = if self.pattern.is_some() { "no file matches this pattern" } else { "this folder has no files" };
        if files.is_empty() { Err(refusal(none)) } else { Ok(files) }
    }

    /// Whether the last part of a path may lead to data.
    fn admits(&self, relative: &Path) -> bool {
        let Some((depth, name)) = relative.iter().enumerate().last() else { return true };
        match self.levels.get(depth) {
            Some(level) => level.matches_with(&name.to_string_lossy(), AS_A_SHELL),
            None => !is_hidden(name.as_encoded_bytes()),
        }
    }

    fn matches(&self, relative: &Path) -> bool {
        let matches = |pattern: &Pattern, path: &Path| pattern.matches_with(&path.to_string_lossy(), AS_A_SHELL);
        self.pattern.as_ref().is_none_or(|pattern| relative.ancestors().any(|path| matches(pattern, path)))
    }
}
