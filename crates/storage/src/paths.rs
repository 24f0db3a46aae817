//! What a path may say besides naming a file.

use std::io;
use std::path::Path;

use shardpath_platform::{self as platform, FileId};

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The identity of the file that would be read for `path`.
pub fn file_id(path: &Path) -> Option<FileId> {
    match split_sheet(path) {
        (path, _) if is_standard(path) => FileId::of_file(&platform::standard_file(io::stdin()).ok()?),
        (path, _) => FileId::of_path(path),
    }
}

/// Splits `book.xlsx#sheet`. Both parts may hold a `#` of their own, so it is the longest name of a file that counts.
pub fn split_sheet(path: &Path) -> (&Path, Option<&str>) {
    let Some(text) = path.to_str().filter(|text| text.contains('#') && !path.exists()) else { return (path, None) };
    text.rmatch_indices('#')
        .map(|(at, _)| (Path::new(&text[..at]), Some(&text[at + 1..])))
        .find(|(book, _)| is_standard(book) || book.exists() && !book.is_dir())
        .unwrap_or((path, None))
}
