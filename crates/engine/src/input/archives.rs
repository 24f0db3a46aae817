//! The data files in a zip archive. `all.zip#a.csv` names one of them.

use std::io;
use std::path::{Component, Path, PathBuf};

use shardpath_formats::Archive;
use shardpath_storage::{FileKind, Location, refusal};

use super::search::is_hidden;
use super::{DataFile, format_by_name};

/// How many files a message names.
const MAX_NAMED: usize = 10;

/// Its files as a folder would give them: sorted by name, and without hidden ones, such as those under `__MACOSX`.
fn data_files(archive: &Archive) -> Vec<&str> {
    let is_shown = |name: &&str| name.split('/').all(|part| matches!(part, "." | "..") || !is_hidden(part.as_bytes()));
    let mut names: Vec<&str> = archive.files().filter(is_shown).collect();
    names.sort_unstable_by_key(|&name| Path::new(name));
    names
}

/// The file to read, and what is left of the `mark` once it has named that.
pub fn choose<'m>(archive: &Archive, mark: Option<&'m str>) -> io::Result<(String, Option<&'m str>)> {
    let named = mark.and_then(|mark| {
        // A name may hold a `#` of its own, so the longest counts.
        let splits = mark.rmatch_indices('#').map(|(at, _)| (&mark[..at], Some(&mark[at + 1..])));
        [(mark, None)].into_iter().chain(splits).find(|(name, _)| archive.files().any(|own| own == *name))
    });
    let files = data_files(archive);
    let more = if files.len() > MAX_NAMED { " and more" } else { "" };
    let listed = &files[..files.len().min(MAX_NAMED)];
    match (named, &files[..], mark) {
        (Some((name, rest)), ..) => Ok((name.into(), rest)),
        (None, [], _) => Err(refusal("this zip archive holds no data file")),
        (None, &[only], _) => Ok((only.into(), mark)),
        (None, _, Some(mark)) => Err(refusal(format!("the zip archive has no file {mark:?}; it has {listed:?}{more}"))),
        (None, [first, ..], None) => Err(refusal(format!(
            "this zip archive holds several files, {listed:?}{more}, and only one can be read here; name it after the \
             archive, as in #{first}"
        ))),
    }
}

/// The files that a `.zip` archive stands for, or else the file itself. What cannot be listed is refused when it is read.
pub fn spread(file: DataFile) -> Vec<DataFile> {
    let Some((place, archive)) = file.location().and_then(|place| Some((place.clone(), open(&place)?))) else {
        return vec![file];
    };
    let names = data_files(&archive);
    // An archive of one file keeps its own name, unless that hides the format which outputs go by.
    if names.len() <= 1 && names.iter().all(|name| format_by_name(name) == format_by_name(place.name())) {
        return vec![file];
    }
    let member = |name: &str| {
        // Outputs are named after this, so it must not lead out of their folder.
        let inside: PathBuf =
            Path::new(name).components().filter(|part| matches!(part, Component::Normal(_))).collect();
        DataFile { data: Ok(place.with_mark(name).into()), relative: file.relative.with_extension("").join(inside) }
    };
    names.into_iter().map(member).collect()
}

fn open(place: &Location) -> Option<Archive> {
    let is_archive = place.extension() == "zip" && place.info().is_ok_and(|there| there.kind == FileKind::File);
    let text = is_archive.then(|| place.open().ok()?.text)??;
    Archive::open(Box::new(text.into_cursor())).ok().filter(|archive| !archive.is_package())
}
