//! All that rules reach outside their data. A run is handed a [`Host`], and kernels reach nothing but through it.

use std::collections::HashSet;
use std::fmt::Debug;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shardpath_scalar::clause::Clause;
pub use shardpath_scalar::json::Violation;

use crate::{Fault, ProgramSettings, Value};

/// A base folder, an environment, files, databases, templates and documents.
///
/// What stands in the way of all lines alike is an [outage](Fault::outage).
pub trait Host: Debug + Send + Sync {
    /// The folder that relative paths start from. An empty one is the working folder.
    fn folder(&self) -> &Path;

    /// Where the file of this name is, or would be made.
    ///
    /// # Errors
    /// A path that may not be used.
    fn locate(&self, path: &Path) -> io::Result<PathBuf>;

    /// The value of an environment variable.
    fn variable(&self, name: &str) -> Option<String>;

    /// The names and values of all environment variables.
    fn variables(&self) -> Vec<(String, String)>;

    /// The files that cells name.
    fn disk<'h>(&'h self, options: &'h DiskOptions) -> Box<dyn Disk + 'h>;

    /// The database at a URL. This judges only the spelling: nothing is reached before the first query.
    fn database(&self, url: &str) -> Result<Box<dyn Database>, Fault>;

    /// Reads and compiles the template in a file.
    fn template(&self, path: &str) -> Result<Box<dyn CompiledTemplate>, Fault>;

    /// Compiles a JSONPath or an XPath expression. It reaches nothing.
    fn selector(
        &self,
        kind: DocumentKind,
        path: &str,
        settings: &ProgramSettings,
    ) -> Result<Box<dyn DocumentPath>, Fault>;

    /// Checks a document against the JSON Schema or the XSD in the file `schema`.
    fn validate(
        &self,
        kind: DocumentKind,
        document: &str,
        schema: &str,
        settings: &ProgramSettings,
    ) -> Result<(), Fault>;

    /// Compiles a JSON Schema. The error says where in it the mistake is.
    fn json_schema(&self, source: SchemaSource, settings: &ProgramSettings) -> Result<Arc<dyn JsonSchema>, Violation>;

    /// Refuses a `path` from `folder` that leads out of it, be it absolute, through `..` or by a link.
    fn confine(&self, folder: &Path, path: &Path) -> io::Result<()>;

    /// The text of a part of some rules, at a `path` that is [confined](Self::confine) to their `folder`.
    fn read_part(&self, folder: &Path, path: &Path) -> io::Result<String>;
}

/// Where a JSON Schema is.
#[derive(Debug, Clone, Copy)]
pub enum SchemaSource<'s> {
    /// In a file. Its `format` is not checked.
    File(&'s Path),
    /// In this text, which may refer to the files in a folder. Without a folder, nothing is reached.
    Text(&'s str, Option<&'s Path>),
}

/// A compiled JSON Schema.
pub trait JsonSchema: Send + Sync {
    /// All that is wrong with a JSON text.
    fn violations(&self, instance: &str) -> Vec<Violation>;
}

/// The syntax of a document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DocumentKind {
    /// JSON, with JSONPath and JSON Schema.
    Json,
    /// XML, with XPath and XSD.
    Xml,
}

/// A compiled path into documents.
pub trait DocumentPath: Send + Sync {
    /// A stack of the hits in a source that is not blank, or else the path's own result. A fault of the source is
    /// one of operand 0.
    fn select(&self, source: &Value) -> Result<Value<'static>, Fault>;
}

/// A compiled template.
pub trait CompiledTemplate: Send + Sync {
    /// Whether the word occurs in its source.
    fn mentions(&self, word: &str) -> bool;

    /// Its text, with the entries of the table `names`. For `markup`, values are escaped as HTML.
    fn render(&self, names: &Value, markup: bool) -> Result<String, Fault>;
}

/// Stands for a value that a template may not read, for this reason.
#[derive(Debug)]
pub struct Withheld(pub String);

/// A column of a database's table or view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TableColumn<'n> {
    /// The table's name, exactly.
    pub table: &'n str,
    /// The column's name, exactly.
    pub name: &'n str,
}

/// The code of a fault that a database gives for a query whatever the values are, as for a table that it lacks.
pub const REFUSED_QUERY: &str = "refused";

/// A database, which any number of threads may ask at once.
pub trait Database: Send + Sync {
    /// The file that holds it as its URL names that, if one does.
    fn file(&self) -> Option<&Path>;

    /// For each key, whether the column holds it, as the database compares.
    fn contains(&self, column: TableColumn, keys: &[Value]) -> Result<Vec<bool>, Fault>;

    /// The column's values in the rows that the clause selects. `values` are those of its variables.
    fn select(&self, column: TableColumn, clause: &Clause, values: &[Value]) -> Result<Vec<Value<'static>>, Fault>;

    /// Ends a series of selections, which may share a lock on the database until then.
    fn release(&self) {}
}

/// How the files that cells name are reached.
#[derive(Debug, Clone, Default)]
pub struct DiskOptions {
    /// Pairs of `FROM` and `TO`. The first `FROM` that occurs in a path is replaced, once.
    pub substitutions: Vec<(String, String)>,
    /// Whether a name must have the exact letter case, even on a file system that ignores it.
    pub exact_case: bool,
    /// The most files that are looked at or read at once, or None for one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// A kind of digest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

/// The files that cells name. Each is a `name` under a `base`, and an empty base is none.
///
/// Paths are given as the cells have them, and not under the host's folder. An `Err` is the reason for the user.
pub trait Disk: Sync {
    /// The path that a name stands for.
    fn path(&self, base: &str, name: &str) -> PathBuf;

    /// That path up to its last segment named `top`, if there is such a folder. With an empty `top` it is the base or,
    /// without one, the path's own folder.
    fn root(&self, base: &str, name: &str, top: &str) -> Option<PathBuf>;

    /// The file or the folder of this name, if there is one.
    fn existing(&self, base: &str, name: &str) -> Result<PathBuf, String>;

    /// The one file that a name matches, and its digest in lower-case hex.
    fn digest(&self, base: &str, name: &str, algorithm: Algorithm) -> Result<(PathBuf, String), String>;

    /// How many files a folder has, or how many things a name with wildcards matches.
    fn count(&self, base: &str, name: &str) -> Result<usize, String>;

    /// For messages: what lies under `root` and is not `listed`, and what cannot be read there.
    fn unlisted(&self, root: &Path, listed: &HashSet<PathBuf>, with_folders: bool) -> Vec<String>;

    /// Does `work` for each number below `count`, on as many threads as the options allow.
    fn in_parallel(&self, count: usize, work: &(dyn Fn(usize) + Sync)) -> Result<(), String>;
}
