//! Projects: named files, named groups of csvpaths, and an archive of runs, in the folders of the Python library.
//!
//! Any number of processes may work in one project at once, and any may be killed: what a manifest names is stored
//! before the manifest is, and a manifest is replaced in one step. Reading takes no lock, and writes nothing
//! but the digest of a run that lacks one.

mod archive;
mod config;
mod definition;
mod files;
mod fingerprint;
mod foreign;
mod group;
mod job;
pub mod manifest;
mod names;
mod other_files;
mod paths;
mod reference;
mod selector;
mod standalone;
mod stored;
mod summary;
mod template;
mod time;

use std::sync::Arc;

pub use shardpath_storage::Location;

pub use self::archive::{Archive, ResultLines, Retention, Run, RunResult, Unfinished};
pub use self::config::Config;
pub use self::files::{FolderOptions, NamedFiles};
pub use self::foreign::ForeignRules;
pub use self::group::{Group, GroupMember};
pub use self::job::{GroupJob, RunInput, RunOutcome, RunRequest};
pub use self::manifest::Version;
pub use self::paths::{LoadOptions, NamedPaths};
pub use self::reference::Resolved;
use self::stored::StoredFolder;
pub use self::summary::{RuleCount, RuleName, RuleTrend, RunDigest, RunSummary, Summary, Trend};
pub use self::time::parse_age;
use shardpath_engine::Error;
use shardpath_host::LocalHost;
use shardpath_vm::Host;

/// A project's folder, host and configuration. It holds nothing else, so it never goes stale.
#[derive(Debug, Clone)]
pub struct Project {
    root: Location,
    config: Config,
}

impl Project {
    /// The project in this folder, which is a path or any other location. An empty path is the working folder. Without
    /// a config.ini it has the defaults.
    ///
    /// Its settings and its rules see the variables that the process has now.
    pub fn open(root: impl Into<Location>) -> Result<Self, Error> {
        let root = root.into();
        Self::open_at(root.clone(), process_host(&root))
    }

    /// The project in the host's folder. Its settings and its rules see the host's variables.
    pub fn open_on(host: Arc<dyn Host>) -> Result<Self, Error> {
        Self::open_at(host.folder().into(), host)
    }

    /// As [`open_on`](Self::open_on), with the stores and the archive in any storage.
    pub fn open_at(root: Location, host: Arc<dyn Host>) -> Result<Self, Error> {
        Ok(Self { config: Config::read(&root, host)?, root })
    }

    /// The same project, with the variables that the process has now in place of its host.
    #[must_use]
    pub fn with_process_variables(mut self) -> Self {
        self.config.host = process_host(&self.root);
        self
    }

    /// What its rules reach outside their data.
    pub fn host(&self) -> &Arc<dyn Host> {
        &self.config.host
    }

    /// As [`open`](Self::open), but first makes whatever is missing of config.ini, the stores and the archive.
    pub fn init(root: impl Into<Location>) -> Result<Self, Error> {
        let root = root.into();
        config::write_default(&root, &*process_host(&root))?;
        let project = Self::open(root)?;
        let Config { files, csvpaths, archive, .. } = &project.config;
        [files, csvpaths, archive].into_iter().try_for_each(|folder| project.locate(folder).make_folder())?;
        Ok(project)
    }

    /// The folder where relative paths start.
    pub fn root(&self) -> &Location {
        &self.root
    }

    /// What config.ini says.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The store of data files.
    pub fn files(&self) -> NamedFiles<'_> {
        NamedFiles::new(self)
    }

    /// The store of csvpaths.
    pub fn paths(&self) -> NamedPaths<'_> {
        NamedPaths::new(self)
    }

    /// The runs that have been made.
    pub fn archive(&self) -> Archive {
        Archive::new(self)
    }

    /// Where a path from the configuration, a manifest or the user leads.
    pub fn locate(&self, path: &str) -> Location {
        self.root.locate(path)
    }

    /// Makes a store, and with the first of them config.ini, so that the library finds the same settings.
    fn establish(&self, store: &Location) -> Result<(), Error> {
        config::write_default(&self.root, &**self.host()).and_then(|()| store.make_folder())
    }
}

/// The variables of the process and, if the project is on the local disk, its folder.
fn process_host(root: &Location) -> Arc<dyn Host> {
    let host = LocalHost::of_process();
    Arc::new(match root.local_path() {
        Some(folder) => host.in_folder(folder),
        None => host,
    })
}

/// The user and the machine, as manifests record them.
fn author() -> [Option<String>; 2] {
    [whoami::username().ok(), whoami::hostname().ok()]
}

fn new_uuid() -> String {
    uuid::Uuid::new_v4().to_string()
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Error> {
    Err(Error::Usage(reason.into()))
}
