//! JSON Schema.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use jsonschema::{PatternOptions, Retrieve, Uri, ValidationError, Validator};
use serde_json::{Number, Value};
use shardpath_scalar::number::Integer;

use crate::instance::{InPlace, Instance};
use crate::schema::{OUTSIDE, confined, on_large_stack, violation};
use crate::{DocumentLimits, Error, SchemaFile};
use shardpath_scalar::json::{self, Json};

/// What a schema's folder is called in the URIs of its references, unless it has an `$id`.
const FOLDER_URI: &str = "file:///schema-folder/";

/// Checks a JSON document against the JSON Schema in a file. The draft is that of `$schema`, or else 2020-12.
pub fn validate_json(document: &str, schema: SchemaFile, limits: DocumentLimits) -> Result<(), Error> {
    on_large_stack(|| {
        let (root, folder) = root_of(schema, limits)?;
        let validator = build(&root, folder, false, limits).map_err(|error| schema.unusable(error))?;
        let document = Instance::of_document(document, limits.nesting)?;
        validator.validate(document).map_err(|error| match error.instance_path().as_str() {
            "" => violation(schema, error),
            place => violation(schema, format_args!("at {place}, {error}")),
        })
    })
}

/// The schema in a file, and what gives it the files around it.
pub(crate) fn root_of(schema: SchemaFile, limits: DocumentLimits) -> Result<(Value, FolderRetriever), Error> {
    let path = schema.path.canonicalize().map_err(|error| schema.unusable(error))?;
    let folder = FolderRetriever::of(path.parent(), limits.nesting);
    Ok((folder.read(&path).map_err(|error| schema.unusable(error))?, folder))
}

pub(crate) fn build(
    root: &Value,
    folder: FolderRetriever,
    checks_formats: bool,
    limits: DocumentLimits,
) -> Result<Validator<InPlace>, ValidationError<'static>> {
    let patterns =
        PatternOptions::fancy_regex().size_limit(limits.patterns.size).backtrack_limit(limits.patterns.backtrack_steps);
    jsonschema::options_for::<InPlace>()
        .with_base_uri(FOLDER_URI)
        .with_retriever(folder)
        .with_pattern_options(patterns)
        .should_validate_formats(checks_formats)
        .build(root)
}

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Gives a schema the files in and below its own folder, and nothing else.
pub(crate) struct FolderRetriever {
    /// The folder's true path. Without one, no file is given.
    path: Option<PathBuf>,
    nesting_limit: usize,
    /// The URIs that stand for folders. An `$id` is the base of its file's references, so it adds one.
    bases: Mutex<Vec<(Uri<String>, PathBuf)>>,
    references: Arc<AtomicUsize>,
}

impl FolderRetriever {
    pub(crate) fn of(folder: Option<&Path>, nesting_limit: usize) -> Self {
        let uri = Uri::parse(FOLDER_URI.to_owned()).expect("it is a URI");
        let (path, bases) = (folder.map(Path::to_owned), vec![(uri, PathBuf::new())].into());
        Self { path, nesting_limit, bases, references: Arc::default() }
    }

    /// What tells, at most, how many references the schemas have that it has read by then.
    pub(crate) fn references(&self) -> impl Fn() -> usize + use<> {
        let count = self.references.clone();
        move || count.load(Relaxed)
    }

    fn read(&self, path: &Path) -> Result<Value, AnyError> {
        self.parse(&fs::read_to_string(path)?, &path.with_file_name(""))
    }

    /// A schema that lies in `folder`, which may be relative to its own.
    pub(crate) fn parse(&self, source: &str, folder: &Path) -> Result<Value, AnyError> {
        let schema = to_serde(&json::parse(source.trim_start_matches('\u{feff}'), self.nesting_limit)?)?;
        self.references.fetch_add(source.matches("ref\"").chain(source.matches("Ref\"")).count(), Relaxed);
        // Draft 4 has no dollar.
        let id = schema["$id"].as_str().or(schema["id"].as_str()).and_then(|id| Uri::parse(id.to_owned()).ok());
        let base = id.map(|id| (id.normalize(), folder.to_owned()));
        self.bases.lock().unwrap_or_else(PoisonError::into_inner).extend(base);
        Ok(schema)
    }

    /// The file that a URI stands for, by the nearest base.
    fn locate(&self, uri: &Uri<String>) -> Option<PathBuf> {
        let bases = self.bases.lock().unwrap_or_else(PoisonError::into_inner);
        let site = |uri: &Uri<String>| (uri.scheme().to_string(), uri.authority().map(|it| it.to_string()));
        let wanted = uri.path().decode().to_string_lossy();
        let below = bases.iter().filter(|(base, _)| site(base) == site(uri)).filter_map(|(base, folder)| {
            let base = base.path().decode().to_string_lossy();
            let name = wanted.strip_prefix(base.rsplit_once('/').unwrap_or_default().0)?.strip_prefix('/')?;
            Some((name, folder))
        });
        below.min_by_key(|(name, _)| name.len()).map(|(name, folder)| folder.join(name))
    }
}

impl Retrieve for FolderRetriever {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, AnyError> {
        let (folder, file) = self.path.as_ref().zip(self.locate(uri)).ok_or(OUTSIDE)?;
        self.read(&confined(&folder.join(file), folder)?)
    }
}

pub(crate) fn to_serde(value: &Json) -> Result<Value, Error> {
    Ok(match value {
        Json::Null => Value::Null,
        Json::Bool(truth) => (*truth).into(),
        Json::Int(Integer::Small(whole)) => (*whole).into(),
        Json::Int(Integer::Big(whole)) if let Ok(unsigned) = u64::try_from(whole) => unsigned.into(),
        Json::Int(_) | Json::Float(_) => {
            let number = value.to_float().and_then(Number::from_f64);
            number.ok_or_else(|| Error::new("json", "JSON Schema knows no NaN and no infinite number"))?.into()
        }
        Json::Text(text) => text.as_ref().into(),
        Json::List(items) => items.iter().map(to_serde).collect::<Result<_, _>>()?,
        Json::Map(members) => {
            members.iter().map(|(key, value)| Ok((key.as_ref(), to_serde(value)?))).collect::<Result<_, Error>>()?
        }
    })
}
