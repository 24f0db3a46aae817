//! XSD 1.0.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use encoding_rs::UTF_8;
use xsd_schema::validation::{
    DriveError, SchemaValidator, ValidationError, ValidationFlags, ValidationSink, ValidationWarning, drive_quick_xml,
};
use xsd_schema::xml::ParseLimits;
use xsd_schema::{EmbeddedLoader, SchemaError, SchemaLoader, SchemaResult, SchemaSet, SchemaSetBuilder};

use crate::schema::{OUTSIDE, confined, on_large_stack, violation};
use crate::{DocumentLimits, Error, SchemaFile, declared_encoding, xml};

/// Checks an XML document against the XSD in a file.
pub fn validate_xml(document: &str, schema: SchemaFile, limits: DocumentLimits) -> Result<(), Error> {
    on_large_stack(|| {
        let schemas = load(schema.path, limits.nesting).map_err(|error| schema.unusable(error))?;
        let validator = SchemaValidator::new(&schemas, ValidationFlags::empty());
        let mut first = None;
        let mut run = validator.start_run(FirstViolation(&mut first));
        run.set_parse_limits(ParseLimits::default().with_max_depth(limits.nesting));
        let read = drive_quick_xml(without_doctype(document, limits.nesting)?.as_bytes(), &mut run, &schemas);
        drop(run);
        match read {
            Ok(_) => first.map_or(Ok(()), |first| Err(violation(schema, first))),
            Err(DriveError::Validation(last)) => Err(violation(schema, first.unwrap_or(last))),
            Err(DriveError::LimitExceeded(_)) => Err(Error::too_deep("XML", limits.nesting)),
            Err(other) => Err(xml::malformed(other)),
        }
    })
}

fn load(schema: &Path, nesting_limit: usize) -> Result<SchemaSet, Box<dyn std::error::Error>> {
    let path = schema.canonicalize()?;
    let folder = FolderLoader { path: path.with_file_name(""), nesting_limit };
    let compiled = SchemaSetBuilder::with_loader(Box::new(folder)).add("", &path.to_string_lossy())?.compile()?;
    // The standard lets a validator go on without a file or a type, and blame the document for what comes of that.
    let files = compiled.directive_failures().iter().filter(|failure| !failure.namespace_supplied());
    let parts = &compiled.schema_set().arenas;
    let types = parts.elements.values().flat_map(|element| &element.deferred_type_error);
    let types = types.chain(parts.simple_types.values().flat_map(|list| &list.deferred_item_type_error));
    let absent = files.map(ToString::to_string).chain(types.map(|absent| absent.message.clone())).next();
    absent.map_or_else(|| Ok(compiled.into_schema_set()), |absent| Err(absent.into()))
}

/// The text of a file, in the encoding that its byte order mark or its declaration names.
fn read_file(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    match declared_encoding(&bytes).map_err(io::Error::other)?.unwrap_or(UTF_8).decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => Err(io::Error::other(format!("it is not valid {}", encoding.name()))),
    }
}

/// The validator knows no entities but XML's own, so those that a document declares are expanded for it.
fn without_doctype(text: &str, nesting_limit: usize) -> Result<Cow<'_, str>, Error> {
    Ok(if text.contains("<!DOCTYPE") { xml::parse(text, nesting_limit)?.to_xml().into() } else { text.into() })
}

/// Gives a schema the files in and below its own folder, and the W3C's schemas for `xml:` and XLink.
#[derive(Debug)]
struct FolderLoader {
    path: PathBuf,
    nesting_limit: usize,
}

impl FolderLoader {
    fn read(&self, location: &str) -> Result<String, Box<dyn std::error::Error>> {
        let path = Some(Path::new(location)).filter(|path| path.is_absolute()).ok_or(OUTSIDE)?;
        Ok(without_doctype(&read_file(&confined(path, &self.path)?)?, self.nesting_limit)?.into_owned())
    }
}

impl SchemaLoader for FolderLoader {
    fn load(&self, location: &str) -> SchemaResult<String> {
        if EmbeddedLoader.can_load(location) {
            return EmbeddedLoader.load(location);
        }
        self.read(location).map_err(|cause| SchemaError::resolution(cause.to_string()))
    }

    fn can_load(&self, _: &str) -> bool {
        true
    }
}

struct FirstViolation<'v>(&'v mut Option<ValidationError>);

impl ValidationSink for FirstViolation<'_> {
    fn on_error(&mut self, error: ValidationError) {
        self.0.get_or_insert(error);
    }

    fn on_warning(&mut self, _: ValidationWarning) {}
}
