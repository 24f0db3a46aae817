//! What rules reach outside their data on this machine: a folder, an environment, databases, templates and documents.
//!
//! The heavy back ends are features, all on by default: `sqlite`, `postgres`, `templates` and `schemas`. A rule that
//! needs one that is off gets an error that names it.

mod confinement;
mod database;
mod disk;
mod documents;
mod rule_parts;
#[cfg(feature = "templates")]
mod template;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, io};

use shardpath_vm::host::{CompiledTemplate, Database, Disk, DiskOptions, DocumentKind, DocumentPath};
use shardpath_vm::host::{JsonSchema, SchemaSource, Violation};
use shardpath_vm::{Fault, Host, ProgramSettings};

use self::disk::{HostDisk, ThreadPools};

/// A [`Host`] on the local disk, with a folder and an environment of its own.
#[derive(Clone)]
pub struct LocalHost {
    folder: PathBuf,
    environment: Arc<BTreeMap<String, String>>,
    reach: Reach,
    pools: ThreadPools,
}

/// Which paths a host lets rules use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reach {
    Everything,
    Folder,
    Nothing,
}

impl LocalHost {
    /// Relative paths start from `folder`, and `environment` has the names and values of all variables.
    pub fn new(folder: impl Into<PathBuf>, environment: impl IntoIterator<Item = (String, String)>) -> Self {
        let environment = Arc::new(environment.into_iter().collect());
        Self { folder: folder.into(), environment, reach: Reach::Everything, pools: ThreadPools::default() }
    }

    /// The working folder, and the variables that the process has now.
    pub fn of_process() -> Self {
        Self::new("", env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())))
    }

    /// One that has no variables, and reaches no file and no server. It still judges paths into documents, and URLs.
    pub fn denying() -> Self {
        Self { reach: Reach::Nothing, ..Self::new("", []) }
    }

    /// The same host in another folder.
    #[must_use]
    pub fn in_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// The same host, which refuses any path that leads out of its folder, be it absolute, through `..` or by a link.
    ///
    /// A path is judged just before it is used, so whoever else can change links in the folder must be trusted.
    /// Database servers on the network stay within reach.
    #[must_use]
    pub fn confined(self) -> Self {
        Self { reach: if self.reach == Reach::Nothing { Reach::Nothing } else { Reach::Folder }, ..self }
    }
}

/// The variables are left out, as they may be secrets.
impl fmt::Debug for LocalHost {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("LocalHost")
            .field("folder", &self.folder)
            .field("reach", &self.reach)
            .finish_non_exhaustive()
    }
}

impl Host for LocalHost {
    fn folder(&self) -> &Path {
        &self.folder
    }

    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        // An empty path names nothing, and so not the folder.
        let located = if path.as_os_str().is_empty() { PathBuf::new() } else { self.folder.join(path) };
        match self.reach {
            Reach::Everything => Ok(located),
            Reach::Folder => confinement::check(&located, &self.folder).map(|()| located),
            Reach::Nothing => Err(io::Error::new(io::ErrorKind::PermissionDenied, "these rules may use no file")),
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        // Windows ignores the case of names.
        let in_any_case = || self.environment.iter().find(|(own, _)| cfg!(windows) && own.eq_ignore_ascii_case(name));
        self.environment.get_key_value(name).or_else(in_any_case).map(|(_, value)| value.clone())
    }

    fn variables(&self) -> Vec<(String, String)> {
        BTreeMap::clone(&self.environment).into_iter().collect()
    }

    fn disk<'h>(&'h self, options: &'h DiskOptions) -> Box<dyn Disk + 'h> {
        Box::new(HostDisk { host: self, options })
    }

    fn database(&self, url: &str) -> Result<Box<dyn Database>, Fault> {
        database::open(self, url)
    }

    #[cfg(feature = "templates")]
    fn template(&self, path: &str) -> Result<Box<dyn CompiledTemplate>, Fault> {
        template::load(self, path)
    }

    #[cfg(not(feature = "templates"))]
    fn template(&self, path: &str) -> Result<Box<dyn CompiledTemplate>, Fault> {
        Err(Fault::outage(format_args!("the template {path} needs the feature `templates`, which this build lacks")))
    }

    fn selector(
        &self,
        kind: DocumentKind,
        path: &str,
        settings: &ProgramSettings,
    ) -> Result<Box<dyn DocumentPath>, Fault> {
        documents::selector(kind, path, settings)
    }

    fn json_schema(&self, source: SchemaSource, settings: &ProgramSettings) -> Result<Arc<dyn JsonSchema>, Violation> {
        rule_parts::json_schema(self, source, settings)
    }

    fn confine(&self, folder: &Path, path: &Path) -> io::Result<()> {
        rule_parts::locate(self, folder, path).map(drop)
    }

    fn read_part(&self, folder: &Path, path: &Path) -> io::Result<String> {
        rule_parts::read(self, folder, path)
    }

    #[cfg(feature = "schemas")]
    fn validate(
        &self,
        kind: DocumentKind,
        document: &str,
        schema: &str,
        settings: &ProgramSettings,
    ) -> Result<(), Fault> {
        documents::validate(self, kind, document, schema, settings)
    }

    #[cfg(not(feature = "schemas"))]
    fn validate(&self, _: DocumentKind, _: &str, schema: &str, _: &ProgramSettings) -> Result<(), Fault> {
        Err(Fault::outage(format_args!("the schema {schema} needs the feature `schemas`, which this build lacks")))
    }
}
