//! From files, folders and glob patterns to a list of inputs.

use std::io;
use std::path::{Path, PathBuf};

use shardpath_storage::{FileKind, InputError, Location};

use super::search::search;
use super::{Data, archives};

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

    /// Where it lies, unless it lies nowhere or is standard input.
    pub fn location(&self) -> Option<Location> {
        self.data.as_ref().ok()?.location().filter(|file| !file.is_standard())
    }

    pub(super) fn refused(place: &Location, cause: io::Error) -> Self {
        Self { data: Err(InputError { name: place.full_name(), cause }), relative: PathBuf::new() }
    }
}

impl From<Data> for DataFile {
    fn from(data: Data) -> Self {
        let relative = match data.location() {
            Some(file) => file.path().file_name().map(PathBuf::from),
            None => Path::new(&data.name()).file_name().map(PathBuf::from),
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
    /// listed, is refused in its place when the set is run. A `.zip` archive of several files gives each of them.
    pub fn find(paths: &[PathBuf], rules: Option<&Path>) -> Self {
        Self::find_at(paths.iter().map(Location::from), rules.map(Location::from).as_ref())
    }

    /// As [`find`](Self::find), in any storage.
    pub fn find_at(places: impl IntoIterator<Item = Location>, rules: Option<&Location>) -> Self {
        let mut set = Self::default();
        for place in places {
            let Some(found) = search(&place, rules) else {
                set.files.extend(archives::spread(Data::from(place).into()));
                continue;
            };
            let found = found.unwrap_or_else(|cause| vec![DataFile::refused(&place, cause)]);
            set.files.extend(found.into_iter().flat_map(archives::spread));
            set.was_searched = true;
        }
        set
    }

    /// Some files of a set that [is many](Self::is_many), or the only one of a set that is not.
    pub fn of(files: Vec<DataFile>, is_many: bool) -> Self {
        Self { files, was_searched: is_many }
    }

    /// Whether it has several files, or could have had. Its lines then go to folders.
    pub fn is_many(&self) -> bool {
        self.was_searched || self.files.len() > 1
    }

    /// The name of each of its files, with what is wrong if it could not be looked for.
    pub fn names(&self) -> impl Iterator<Item = (String, Option<String>)> {
        self.files.iter().map(|file| (file.name(), file.data.as_ref().err().map(|refusal| refusal.cause.to_string())))
    }

    /// Where its files lie.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        self.files.iter().filter_map(|file| file.data.as_ref().ok()?.location())
    }

    /// The bytes of all its files as they are stored, unless it has no file or has a stream.
    pub fn size(&self) -> Option<u64> {
        let size_of = |file: &DataFile| match (&file.data, file.location().map(|file| file.split_sheet().0.info())) {
            (_, Some(Ok(there))) => (there.kind == FileKind::File).then_some(there.size),
            (Ok(_), None) => None,
            _ => Some(0),
        };
        let stored = |file: &DataFile| file.location().map(|file| file.split_sheet().0.full_name());
        // The files of an archive stand together.
        let together = self.files.chunk_by(|one, next| stored(one).is_some_and(|one| Some(one) == stored(next)));
        together.map(|files| size_of(&files[0])).sum::<Option<u64>>().filter(|&size| size > 0)
    }
}
