//! The files that rules look into, by the names that a project gives them.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use shardpath_engine::input::Data;
use shardpath_engine::{Error, FileResolver, lock};

use super::job::{RunInput, find_inputs};
use super::names::check_name;
use super::reference::{self, RESULTS};
use super::{Group, Location, Project, Version, refuse};

/// Finds named files, references and paths.
#[derive(Debug)]
pub(super) struct ProjectFiles {
    project: Project,
    /// The group whose rules ask, unless they are those of a file.
    group: Option<Group>,
    /// A name keeps to the version that it first led to, whatever arrives meanwhile.
    found: Mutex<HashMap<String, Option<RunInput>>>,
}

impl ProjectFiles {
    pub(super) fn new(project: Project, group: Option<Group>) -> Self {
        Self { project, group, found: Mutex::default() }
    }

    /// What a name or a reference picks. None if it is a path.
    pub(super) fn input(&self, name: &str) -> Result<Option<RunInput>, Error> {
        let mut found = lock(&self.found);
        if !found.contains_key(name) {
            let is_named = check_name("file", name).is_ok() && !self.project.files().versions(name)?.is_empty();
            let is_stored = is_named || reference::kind(name).is_some();
            let mut inputs = if is_stored { find_inputs(&self.project, name, None)? } else { Vec::new() };
            if inputs.len() > 1 {
                return refuse(format!("{name} picks {} files, and must pick one; end it with :last", inputs.len()));
            }
            found.insert(name.to_owned(), inputs.pop());
        }
        Ok(found[name].clone())
    }

    /// Has a version's reference lead to it, and not to a later registration of the same bytes.
    pub(super) fn pin(&self, version: Version) -> String {
        let reference = version.reference.clone();
        lock(&self.found).insert(reference.clone(), Some(RunInput::of_version(&self.project, version)));
        reference
    }

    /// Where a path in a group's rules leads: beside the file that they were loaded from or, if nothing is there,
    /// from the project's folder.
    pub(super) fn locate(&self, path: &str) -> Option<Location> {
        let folder = self.project.paths().source_folder(self.group.as_ref()?);
        let beside = folder.map(|folder| folder.join(path)).filter(|file| file.split_sheet().0.exists());
        Some(beside.unwrap_or_else(|| self.project.locate(path)))
    }
}

impl FileResolver for ProjectFiles {
    fn stored(&self, name: &str) -> Result<Option<Data>, Error> {
        Ok(self.input(name)?.map(|input| data_at(input.with_sheet())))
    }

    fn at_path(&self, path: &str) -> Option<Data> {
        self.locate(path).map(data_at)
    }

    /// A job has one view for all its passes. Other rules see the current versions anew.
    fn for_run(&self) -> Option<Arc<dyn FileResolver>> {
        self.group.is_none().then(|| Arc::new(Self::new(self.project.clone(), None)) as _)
    }
}

/// On the local disk, the host must admit the file.
pub(super) fn data_at(file: Location) -> Data {
    if file.local_path().is_some() { Data::Path(file.as_str().into()) } else { Data::Stored(file) }
}

impl Project {
    /// The latest version before `current` that a run of the group, or of the part of it that is `asked` for, has found
    /// valid. The same bytes under the same name are no earlier delivery, but the same one again.
    pub(super) fn previous(&self, current: &Version, group: &Group, asked: &str) -> Result<Option<Version>, Error> {
        let whole = [group.name.clone(), self.paths().get(&group.name)?.reference(), asked.to_owned()];
        let mut valid = HashSet::new();
        for (_, manifest) in self.archive().manifests(&group.name, None)? {
            let is_whole = manifest.named_paths_name.is_some_and(|name| whole.contains(&name));
            let read_result = manifest.identity.named_file_name.as_deref().and_then(reference::kind) == Some(RESULTS);
            valid.extend(
                manifest.named_file_uuid.filter(|_| manifest.all_valid == Some(true) && is_whole && !read_result),
            );
        }
        let mut earlier = self.files().versions(current.name())?;
        earlier.truncate(earlier.iter().position(|version| version.uuid == current.uuid).unwrap_or_default());
        let is_other = |version: &Version| (&version.file, &version.mark) != (&current.file, &current.mark);
        Ok(earlier.into_iter().rfind(|version| valid.contains(&version.uuid) && is_other(version)))
    }
}
