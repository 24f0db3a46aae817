//! From files, folders and glob patterns to a list of inputs.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use shardpath_storage::{InputError, file_id, is_standard, refusal, split_sheet};
use walkdir::{DirEntry, WalkDir};

use super::Data;

/// As in a shell: a wildcard matches neither a separator nor the dot that hides a name.
const AS_A_SHELL: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

/// The inputs of a run, in order.
#[derive(Default)]
pub struct DataSet {
    /// In the order in which they run.
    pub files: Vec<DataFile>,
    /// Whether a folder or a pattern was named, however few files it gave.
    was_searched: bool,
}

/// One input, or a place where looking for inputs failed.
pub struct DataFile {
    /// What to read, or why that could not be found.
    pub data: Result<Data, InputError>,
    /// Its path below the folder that was searched, or else its file name.
    pub relative: PathBuf,
}

impl DataFile {
    /// What messages and reports call it.
    pub fn name(&self) -> String {
        self.data.as_ref().map_or_else(|refusal| refusal.name.clone(), Data::name)
    }

    /// Its path, unless it has none or is standard input.
    pub fn path(&self) -> Option<&Path> {
        match &self.data {
            Ok(Data::Path(path)) if !is_standard(path) => Some(path),
            _ => None,
        }
    }

    fn refused(place: &Path, cause: io::Error) -> Self {
        Self { data: Err(InputError { name: place.display().to_string(), cause }), relative: PathBuf::new() }
    }
}

impl From<Data> for DataFile {
    fn from(data: Data) -> Self {
        let relative = match &data {
            Data::Path(path) => path.file_name().map(PathBuf::from),
            other => Path::new(&other.name()).file_name().map(PathBuf::from),
        };
        Self { data: Ok(data), relative: relative.unwrap_or_default() }
    }
}

impl From<Vec<Data>> for DataSet {
    fn from(data: Vec<Data>) -> Self {
        Self { files: data.into_iter().map(DataFile::from).collect(), was_searched: false }
    }
}

impl DataSet {
    /// The files that these paths stand for.
    ///
    /// A folder gives all files in and below it, sorted by name, but for the `rules` file and names that start with
    /// `.` or `_`. A path with `*`, `?` or `[` that names nothing is a pattern. One that gives no file, or cannot be
    /// listed, is refused in its place when the set is run.
    pub fn find(paths: &[PathBuf], rules: Option<&Path>) -> Self {
        let mut set = Self::default();
        for path in paths {
            let found = match path.metadata() {
                Ok(there) if there.is_dir() && !is_standard(path) => Search::of_folder(path).run(rules),
                Err(_) if has_wildcard(path.as_os_str()) && split_sheet(path).1.is_none() => {
                    Search::of_pattern(path).and_then(|search| search.run(rules))
                }
                _ => {
                    set.files.push(Data::Path(path.clone()).into());
                    continue;
                }
            };
            set.files.extend(found.unwrap_or_else(|cause| vec![DataFile::refused(path, cause)]));
            set.was_searched = true;
        }
        set
    }

    /// Whether it has several files, or could have had. Its lines then go to folders.
    pub fn is_many(&self) -> bool {
        self.was_searched || self.files.len() > 1
    }

    /// The name of each of its files, with what is wrong if it could not be looked for.
    pub fn names(&self) -> impl Iterator<Item = (String, Option<String>)> {
        self.files.iter().map(|file| (file.name(), file.data.as_ref().err().map(|refusal| refusal.cause.to_string())))
    }

    /// The paths of its files.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(|file| if let Ok(Data::Path(path)) = &file.data { Some(&**path) } else { None })
    }

    /// The bytes of all its files as they are stored, unless it has no file or has a stream.
    pub fn size(&self) -> Option<u64> {
        let size_of = |file: &DataFile| match (&file.data, file.path().map(|path| split_sheet(path).0.metadata())) {
            (_, Some(Ok(there))) => there.is_file().then_some(there.len()),
            (Ok(_), None) => None,
            _ => Some(0),
        };
        self.files.iter().map(size_of).sum::<Option<u64>>().filter(|&size| size > 0)
    }
}

fn has_wildcard(text: &OsStr) -> bool {
    text.as_encoded_bytes().iter().any(|byte| b"*?[".contains(byte))
}

/// A walk from a folder, to the files that a pattern matches or that lie in a folder which it matches.
struct Search {
    folder: PathBuf,
    pattern: Option<Pattern>,
    /// The parts of the pattern, by depth, up to a `**`. They keep the walk from straying.
    levels: Vec<Pattern>,
}

impl Search {
    fn of_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), pattern: None, levels: Vec::new() }
    }

    fn of_pattern(path: &Path) -> io::Result<Self> {
        let is_plain = |folder: &&Path| !has_wildcard(folder.as_os_str()) || folder.is_dir();
        let folder = path.ancestors().find(is_plain).unwrap_or(Path::new(""));
        let rest: PathBuf = path.components().skip(folder.components().count()).collect();
        let compile = |text: &OsStr| {
            Pattern::new(&text.to_string_lossy())
                .map_err(|error| refusal(format!("there is no such file, and as a pattern it is wrong: {}", error.msg)))
        };
        let levels = rest.iter().take_while(|&part| part != "**").map(compile).collect::<Result<_, _>>()?;
        Ok(Self { folder: folder.to_owned(), pattern: Some(compile(rest.as_os_str())?), levels })
    }

    fn run(&self, rules: Option<&Path>) -> io::Result<Vec<DataFile>> {
        let start = if self.folder.as_os_str().is_empty() { Path::new(".") } else { &self.folder };
        let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
        let walk = WalkDir::new(start).min_depth(1).follow_links(true).sort_by(by_name).into_iter();
        let is_rules = |path: &Path| {
            rules.is_some_and(|rules| rules.file_name() == path.file_name() && file_id(rules) == file_id(path))
        };
        let mut files = Vec::new();
        for entry in walk.filter_entry(|entry| self.admits(entry.depth(), entry.file_name())) {
            let place = entry.as_ref().map_or_else(|error| error.path().unwrap_or(start), DirEntry::path);
            let relative = place.strip_prefix(start).unwrap_or(place).to_owned();
            let path = self.folder.join(&relative);
            match entry {
                Ok(entry) if entry.file_type().is_file() && self.matches(&relative) && !is_rules(&path) => {
                    files.push(DataFile { data: Ok(Data::Path(path)), relative });
                }
                Err(error) if self.may_hide_data(&error, &path, &relative) => {
                    let cause = error.io_error().map_or_else(String::new, io::Error::to_string);
                    files.push(DataFile::refused(&path, refusal(format!("cannot open it: {cause}"))));
                }
                _ => {}
            }
        }
        let none = if self.pattern.is_some() { "no file matches this pattern" } else { "this folder has no files" };
        if files.is_empty() { Err(refusal(none)) } else { Ok(files) }
    }

    fn admits(&self, depth: usize, name: &OsStr) -> bool {
        match self.levels.get(depth - 1) {
            Some(level) => level.matches_with(&name.to_string_lossy(), AS_A_SHELL),
            // As Spark does, which leaves `_SUCCESS` and `_temporary` there, and may name a partition `_key=1`.
            None => match name.as_encoded_bytes() {
                [b'_', rest @ ..] => rest.contains(&b'='),
                name => !name.starts_with(b"."),
            },
        }
    }

    fn matches(&self, relative: &Path) -> bool {
        let matches = |pattern: &Pattern, path: &Path| pattern.matches_with(&path.to_string_lossy(), AS_A_SHELL);
        self.pattern.as_ref().is_none_or(|pattern| relative.ancestors().any(|path| matches(pattern, path)))
    }

    /// Whether a folder that cannot be listed, or a link that leads nowhere, is among what is looked for. A link back
    /// to a folder above it has nothing new.
    fn may_hide_data(&self, error: &walkdir::Error, path: &Path, relative: &Path) -> bool {
        let is_admitted = relative.iter().zip(1..).all(|(name, depth)| self.admits(depth, name));
        is_admitted && error.loop_ancestor().is_none() && (path.is_dir() || self.matches(relative))
    }
}
