//! The schemas that rules hold, and the files beside the rules that are a part of them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shardpath_vm::host::{JsonSchema, SchemaSource, Violation};
use shardpath_vm::{Host, ProgramSettings};

use crate::confinement;

/// As for the rules file itself.
const MAX_BYTES: u64 = 8 << 20;

pub(crate) fn locate(host: &dyn Host, folder: &Path, path: &Path) -> io::Result<PathBuf> {
    let located = host.locate(&folder.join(path))?;
    confinement::check(&located, &host.folder().join(folder)).map(|()| located)
}

pub(crate) fn read(host: &dyn Host, folder: &Path, path: &Path) -> io::Result<String> {
    let mut text = String::new();
    match File::open(locate(host, folder, path)?)?.take(MAX_BYTES + 1).read_to_string(&mut text)? as u64 {
        ..=MAX_BYTES => Ok(text),
        _ => Err(io::Error::other(format!("it has more than {} MiB", MAX_BYTES >> 20))),
    }
}

#[cfg(feature = "schemas")]
pub(crate) fn json_schema(
    host: &dyn Host,
    source: SchemaSource,
    settings: &ProgramSettings,
) -> Result<Arc<dyn JsonSchema>, Violation> {
    use shardpath_documents::{JsonValidator, SchemaFile};

    struct Compiled(JsonValidator);

    impl JsonSchema for Compiled {
        fn violations(&self, instance: &str) -> Vec<Violation> {
            self.0.violations(instance)
        }
    }

    let limits = crate::documents::limits(settings);
    let validator = match source {
        SchemaSource::File(path) => {
            let named = SchemaFile { name: &path.to_string_lossy(), path };
            let path = &host.locate(path).map_err(|cause| unusable(named.unusable(cause)))?;
            JsonValidator::of_file(SchemaFile { path, ..named }, limits).map_err(unusable)?
        }
        SchemaSource::Text(text, folder) => {
            let true_path = |folder: &Path| host.locate(&folder.join("."))?.canonicalize();
            JsonValidator::of_text(text, folder.map(true_path).transpose().map_err(unusable)?.as_deref(), limits)?
        }
    };
    Ok(Arc::new(Compiled(validator)))
}

#[cfg(not(feature = "schemas"))]
pub(crate) fn json_schema(
    _: &dyn Host,
    _: SchemaSource,
    _: &ProgramSettings,
) -> Result<Arc<dyn JsonSchema>, Violation> {
    Err(unusable("a JSON Schema needs the feature `schemas`, which this build lacks"))
}

fn unusable(cause: impl ToString) -> Violation {
    Violation { code: "schema", gist: "", pointer: String::new(), property: None, message: cause.to_string() }
}
