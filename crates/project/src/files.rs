//! Named files: every version of a feed, stored under its SHA-256.

use std::collections::HashMap;

use shardpath_engine::Error;
use shardpath_scalar::pattern::{self, Pattern};
use shardpath_storage::{FileKind, FileWatch, Precondition};

use super::definition::DEFINITION;
use super::manifest::{FileDefinition, FileStoreEntry, Version, VersionDetails};
use super::names::{check_name, stem};
use super::reference::{FILES, Reference};
use super::selector::ReferenceSelector;
use super::stored::{MANIFEST, StoredFile, StoredFolder, list};
use super::time::UtcTime;
use super::{Location, Project, author, fingerprint, new_uuid, refuse, template};

const README: &str = "README.md";

/// A project's store of data files.
pub struct NamedFiles<'p> {
    project: &'p Project,
    store: Location,
}

/// How a folder of files is registered.
#[derive(Debug, Clone, Default)]
pub struct FolderOptions<'o> {
    /// The name of which each file is a version. Without it each has its own, less the extension.
    pub name: Option<&'o str>,
    /// The template, in place of that in a name's definition.
    pub template: Option<&'o str>,
    /// Whether the folders within it are left out.
    pub shallow: bool,
    /// A Python regular expression that a file's path must hold.
    pub pattern: Option<&'o str>,
}

impl<'p> NamedFiles<'p> {
    pub(super) fn new(project: &'p Project) -> Self {
        Self { project, store: project.locate(&project.config.files) }
    }

    /// Stores a copy of a file as the name's current version. `book.xlsx#sheet` names a sheet.
    ///
    /// If the current version has these bytes in the same place, nothing is added and that is the answer. A file that
    /// changes while it is copied is refused.
    pub fn add(&self, name: &str, path: &str, template: Option<&str>) -> Result<Version, Error> {
        let home = self.home(name)?;
        let version = self.copy_in(&home, &self.project.locate(path), template)?;
        let _lock = self.store.lock_store()?;
        match self.versions(name)?.pop() {
            Some(current) if (&current.file, &current.mark) == (&version.file, &version.mark) => Ok(current),
            _ => self.record(&home, &[&version]).map(|()| version),
        }
    }

    /// Stores the data files of a folder, in the order of their paths. One that is unchanged since it was last
    /// registered adds nothing.
    pub fn add_folder(&self, folder: &str, options: &FolderOptions) -> Result<Vec<Version>, Error> {
        let extensions = self.project.config.list("extensions", "csv_files");
        let mut sources = self.locate_source(folder)?.files(&extensions, !options.shallow)?;
        if let Some(source) = options.pattern {
            let pattern = Pattern::new(source, pattern::PatternOptions::default())
                .map_err(|error| Error::Usage(format!("the pattern {source:?} is refused: {error}")))?;
            sources.retain(|file| pattern.is_match(file.as_str()) == Ok(true));
        }
        let Some(name) = options.name else {
            sources.iter().try_for_each(|source| check_name("file", stem(source.name())))?;
            return sources
                .iter()
                .map(|source| self.add(stem(source.name()), source.as_str(), options.template))
                .collect();
        };
        let home = self.home(name)?;
        let copies = sources.iter().map(|source| self.copy_in(&home, source, options.template));
        let copies: Vec<Version> = copies.collect::<Result<_, _>>()?;
        let _lock = self.store.lock_store()?;
        let known = self.versions(name)?;
        let latest: HashMap<_, _> = known.iter().map(|version| ((version.folder(), &version.from), version)).collect();
        let same =
            |copy: &Version| latest.get(&(copy.folder(), &copy.from)).copied().filter(|old| old.file == copy.file);
        self.record(&home, &copies.iter().filter(|copy| same(copy).is_none()).collect::<Vec<_>>())?;
        Ok(copies.iter().map(|copy| same(copy).unwrap_or(copy).clone()).collect())
    }

    /// Stores whichever a path is: a folder, or one file.
    pub fn add_any(&self, path: &str, options: &FolderOptions) -> Result<Vec<Version>, Error> {
        let source = self.project.locate(path);
        if source.is_folder() {
            return self.add_folder(path, options);
        }
        Ok(vec![self.add(options.name.unwrap_or(stem(source.name())), path, options.template)?])
    }

    /// The names, sorted.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let homes = self.store.entries()?.into_iter().filter(|home| home.join(MANIFEST).exists());
        Ok(homes.map(|home| home.name().to_owned()).collect())
    }

    /// Every version of a name, oldest first. An unknown name has none.
    pub fn versions(&self, name: &str) -> Result<Vec<Version>, Error> {
        check_name("file", name)?;
        let mut versions: Vec<Version> = self.store.join(name).join(MANIFEST).read_json()?.unwrap_or_default();
        versions.iter_mut().for_each(|version| version.reference = format!("${name}.files.{}", version.fingerprint));
        Ok(versions)
    }

    /// The current version of a name, or the versions that a reference picks, oldest first.
    pub fn find(&self, name_or_reference: &str) -> Result<Vec<Version>, Error> {
        let reference = Reference::parse(name_or_reference, FILES)?;
        let versions = self.versions(reference.name)?;
        if let Some(version) = versions.iter().rfind(|version| Some(&*version.fingerprint) == reference.selector) {
            return Ok(vec![version.clone()]);
        }
        let selector = reference.selector.map_or(Ok(ReferenceSelector::last()), ReferenceSelector::parse);
        let selector = selector.map_err(|reason| reference.mistake(reason))?;
        let home = format!("{}/", self.store.join(reference.name));
        Ok(selector.pick(versions.into_iter().filter(|version| {
            let stamp = UtcTime::parse(&version.time).map(UtcTime::stamp).unwrap_or_default();
            selector.admits(version.file.strip_prefix(&home).unwrap_or(&version.file), &stamp)
        })))
    }

    /// As [`find`](Self::find), but it is an error if there are none.
    pub fn get(&self, name_or_reference: &str) -> Result<Vec<Version>, Error> {
        match (self.find(name_or_reference)?, Reference::parse(name_or_reference, FILES)?.name) {
            (versions, _) if !versions.is_empty() => Ok(versions),
            (_, name) if self.versions(name)?.is_empty() => {
                Err(Error::NotFound(format!("there is no file named {name:?} in {}", self.store)))
            }
            (_, name) => Err(Error::NotFound(format!("no version of {name} fits {name_or_reference}"))),
        }
    }

    /// Deletes a name with all its versions, and tells whether there was one.
    pub fn remove(&self, name: &str) -> Result<bool, Error> {
        self.store.discard(&self.home(name)?, MANIFEST)
    }

    /// What the arrival of these versions should set off, and does not.
    pub fn notices(&self, versions: &[Version]) -> Result<Vec<String>, Error> {
        let mut notices = Vec::new();
        for versions in
            versions.chunk_by(|a, b| a.name() == b.name()).filter(|_| self.project.config.listens("activation"))
        {
            let name = versions[0].name();
            let file = self.home(name)?.join(DEFINITION);
            let definition: FileDefinition = file.read_manifest()?.unwrap_or_default();
            if let Some(group) = definition.on_arrival.named_paths_group {
                notices
                    .push(format!("{file}: on_arrival is not acted on; `shardpath run {group} {name}` makes that run"));
            }
        }
        Ok(notices)
    }

    fn home(&self, name: &str) -> Result<Location, Error> {
        check_name("file", name)?;
        self.store.within(name)
    }

    fn locate_source(&self, path: &str) -> Result<Location, Error> {
        if let Some((scheme, _)) = path.split_once("://") {
            return refuse(format!(
                "shardpath cannot fetch from {scheme}://; download the file, and register the copy"
            ));
        }
        if !self.project.config.allows_local_files() {
            return refuse(format!("{}: [inputs] allow_local_files forbids it", self.project.config.file));
        }
        Ok(self.project.locate(path))
    }

    /// Puts a copy in its place, which needs no lock: whoever else writes there writes the same bytes.
    fn copy_in(&self, home: &Location, source: &Location, template: Option<&str>) -> Result<Version, Error> {
        let (book, mark) = source.split_sheet();
        let source = self.locate_source(book.as_str())?;
        if source.info().map_err(|cause| source.unreadable(cause))?.kind == FileKind::Folder {
            return Err(source.fault("this is a folder, not a data file"));
        }
        let definition: FileDefinition = home.join(DEFINITION).read_manifest()?.unwrap_or_default();
        let template = template.or(definition.template.as_deref()).unwrap_or_default();
        let (now, file_name) = (UtcTime::now(), source.name());
        let place = template::expand(template, template::FILE, source.as_str(), now)? + file_name;
        if let Some(own @ (MANIFEST | DEFINITION | README)) = place.split('/').next() {
            return refuse(format!("{home} has a {own} of its own; give a template such as data/:filename"));
        }
        let folder = home.within(&place)?;

        self.project.establish(&self.store)?;
        let mut draft = self.store.join(".arriving").draft()?;
        let opened = source.open().map_err(|cause| source.unreadable(cause))?;
        let watch = FileWatch::new(source.as_str(), &opened);
        let fingerprint = fingerprint::copy(opened.stream, &mut draft).map_err(|cause| folder.unwritable(cause))?;
        watch.check_unchanged()?;
        let extension = file_name.split_once('.').map_or(file_name, |(_, extension)| extension);
        let copy = folder.join(format!("{fingerprint}.{extension}"));
        folder.make_folder()?;
        copy.commit(draft, &Precondition::None)?;

        let [username, hostname] = author();
        let details = VersionDetails {
            extension: file_name.rsplit_once('.').map_or("Unknown type", |(_, last)| last).to_owned(),
            file_home: folder.to_string(),
            file_name: file_name.to_owned(),
            template: template.to_owned(),
            manifest_path: home.join(MANIFEST).to_string(),
            username,
            hostname,
        };
        Ok(Version {
            file: copy.to_string(),
            reference: format!("${}.files.{fingerprint}", home.name()),
            fingerprint,
            uuid: new_uuid(),
            time: now.iso(),
            from: source.to_string(),
            mark: mark.map(str::to_owned),
            details: details.into(),
        })
    }

    /// Adds to the manifests, under the store's lock. The name's own comes last, because it is what counts.
    fn record(&self, home: &Location, versions: &[&Version]) -> Result<(), Error> {
        if versions.is_empty() {
            return Ok(());
        }
        if versions.iter().any(|version| !self.project.locate(&version.file).exists()) {
            return Err(Error::Conflict(format!("{home} was removed while a file was being added to it")));
        }
        home.join(DEFINITION).write_once(b"{}")?;
        home.join(README).write_once(format!("# {}\n", home.name()).as_bytes())?;
        if self.project.config.listens("default") {
            let of_store = self.store.join(MANIFEST);
            let entries = versions.iter().map(|version| FileStoreEntry::new(version, home, &of_store));
            list::append(&of_store, &Vec::from_iter(entries))?;
        }
        list::append(&home.join(MANIFEST), versions)
    }
}
