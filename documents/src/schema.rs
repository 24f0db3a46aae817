//! JSON Schema and XSD 1.0.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, panic, thread};

use jsonschema::{PatternOptions, Retrieve, Uri};
use serde_json::{Number, Value};
use shardpath_scalar::number::Integer;
use shardpath_scalar::text;
use uppsala::{Document, XsdValidator};

use crate::instance::{InPlace, Instance};
use crate::json::{self, Json};
use crate::{Error, Limits, xml};

/// The validators recurse through the document and the schema together, by large frames.
const STACK_SIZE: usize = 256 << 20;

/// How much of a violation's wording is shown. It may quote any part of the document.
const SHOWN_CHARS: usize = 300;

/// What a schema's folder is called in the URIs of its references.
const FOLDER_URI: &str = "file:///schema-folder/";

/// Checks a JSON document against the JSON Schema in a file. The draft is that of `$schema`, or else 2020-12.
pub fn validate_json(document: &str, schema: &Path, limits: Limits) -> Result<(), Error> {
    on_large_stack(|| {
        let path = schema.canonicalize().map_err(|error| unusable(schema, error))?;
        let patterns = PatternOptions::fancy_regex()
            .size_limit(limits.patterns.size)
            .backtrack_limit(limits.patterns.backtrack_steps);
        let validator = jsonschema::options_for::<InPlace>()
            .with_base_uri(FOLDER_URI)
            .with_retriever(Folder { path: path.with_file_name(""), nesting_limit: limits.nesting })
            .with_pattern_options(patterns)
            .should_validate_formats(false)
            .build(&read_json(&path, limits.nesting).map_err(|error| unusable(schema, error))?)
            .map_err(|error| unusable(schema, error))?;
        let document = Instance::of_document(document, limits.nesting)?;
        validator.validate(document).map_err(|error| match error.instance_path().as_str() {
            "" => violation(schema, error),
            place => violation(schema, format_args!("at {place}, {error}")),
        })
    })
}

/// Checks an XML document against the XSD in a file.
pub fn validate_xml(document: &str, schema: &Path, limits: Limits) -> Result<(), Error> {
    on_large_stack(|| {
        let source = xml::read(schema).map_err(|error| unusable(schema, error))?;
        let tree = xml::parse(&source, limits.nesting).map_err(|error| unusable(schema, error))?;
        // The library itself keeps includes and imports within the folder of this path.
        let validator =
            XsdValidator::from_schema_with_base_path(&tree, Some(schema)).map_err(|error| unusable(schema, error))?;
        if let Some(absent) = absent_part(&tree, schema) {
            return Err(unusable(schema, format_args!("it includes {absent}, which is no file")));
        }
        let violations = validator.validate(&xml::parse(document, limits.nesting)?);
        violations.first().map_or(Ok(()), |first| Err(violation(schema, first)))
    })
}

/// A file that the schema includes and that is not there. The library would go on without it.
fn absent_part<'t>(tree: &'t Document, schema: &Path) -> Option<&'t str> {
    let is_include = |&child: &_| matches!(tree.element_qname_parts(child), Some((_, _, "include" | "redefine")));
    let includes = tree.children_iter(tree.document_element()?).filter(is_include);
    let mut locations = includes.filter_map(|include| tree.get_attribute(include, "schemaLocation"));
    locations.find(|location| !schema.with_file_name(location).is_file())
}

fn on_large_stack(work: impl FnOnce() -> Result<(), Error> + Send) -> Result<(), Error> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Error::new("limit", format_args!("cannot start the validator: {error}")))?;
        thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn unusable(schema: &Path, cause: impl Display) -> Error {
    Error::new("schema", format_args!("cannot use the schema {}: {cause}", schema.display()))
}

fn violation(schema: &Path, cause: impl Display) -> Error {
    let cause = cause.to_string();
    let shown = text::prefix(&cause, SHOWN_CHARS);
    let cut = if shown.len() < cause.len() { "…" } else { "" };
    Error::new("violation", format_args!("the document does not fit {}: {shown}{cut}", schema.display()))
}

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Gives a schema the files in and below its own folder, and nothing else.
struct Folder {
    path: PathBuf,
    nesting_limit: usize,
}

impl Retrieve for Folder {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, AnyError> {
        const OUTSIDE: &str = "a reference may lead only to a file in the schema's own folder";
        let within = uri.as_str().starts_with(FOLDER_URI).then(|| uri.path().decode().to_string_lossy());
        let name = within.as_ref().and_then(|path| path.splitn(3, '/').last()).ok_or(OUTSIDE)?;
        let path = self.path.join(name).canonicalize()?;
        if path.starts_with(&self.path) { read_json(&path, self.nesting_limit) } else { Err(OUTSIDE.into()) }
    }
}

fn read_json(path: &Path, nesting_limit: usize) -> Result<Value, AnyError> {
    let source = fs::read_to_string(path)?;
    Ok(to_serde(&json::parse(source.trim_start_matches('\u{feff}'), nesting_limit)?)?)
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
