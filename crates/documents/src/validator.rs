//! A JSON Schema that is compiled once, and checks any number of instances.

use std::path::Path;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::paths::LocationSegment;
use jsonschema::{ValidationError, Validator};
use shardpath_scalar::json::Violation;

use crate::instance::{InPlace, Instance};
use crate::json_schema::{FolderRetriever, build, root_of};
use crate::schema::{on_large_stack, shortened};
use crate::{DocumentLimits, Error, SchemaFile};

/// The validator's stack grows with the depth of an instance, times the references that each level may go through. Up
/// to this product, the stack of any thread is enough.
const SHALLOW: usize = 2000;

/// A compiled JSON Schema.
pub struct JsonValidator {
    validator: Validator<InPlace>,
    nesting_limit: usize,
    /// How deep an instance may be that is checked on the caller's stack.
    shallow_depth: usize,
}

impl JsonValidator {
    /// The schema in a file. `format` is not checked.
    pub fn of_file(schema: SchemaFile, limits: DocumentLimits) -> Result<Self, Error> {
        on_large_stack(|| {
            let (root, folder) = root_of(schema, limits)?;
            let references = folder.references();
            let validator = build(&root, folder, false, limits).map_err(|error| schema.unusable(error))?;
            Ok(Self::new(validator, references(), limits))
        })
    }

    /// The schema in a text, which may refer to the files in `folder`. `format` is checked.
    ///
    /// # Errors
    /// What is wrong with it, and where.
    pub fn of_text(schema: &str, folder: Option<&Path>, limits: DocumentLimits) -> Result<Self, Violation> {
        let compile = || {
            let folder = FolderRetriever::of(folder, limits.nesting);
            let root = folder.parse(schema, Path::new("")).map_err(|error| Error::new(Error::SCHEMA, error))?;
            let references = folder.references();
            let validator = build(&root, folder, true, limits).map_err(|error| violations(&error).remove(0));
            Ok(validator.map(|validator| Self::new(validator, references(), limits)))
        };
        on_large_stack(compile).map_err(unplaced)?
    }

    fn new(validator: Validator<InPlace>, references: usize, limits: DocumentLimits) -> Self {
        let shallow_depth = (SHALLOW / (references + 20)).min(limits.nesting);
        Self { validator, nesting_limit: limits.nesting, shallow_depth }
    }

    /// All that is wrong with an instance.
    pub fn violations(&self, instance: &str) -> Vec<Violation> {
        let check = |depth| {
            let instance = Instance::of_document(instance, depth)?;
            Ok(match self.validator.is_valid(instance.clone()) {
                true => Vec::new(),
                false => self.validator.iter_errors(instance).flat_map(|error| violations(&error)).collect(),
            })
        };
        let checked = check(self.shallow_depth).or_else(|_| on_large_stack(|| check(self.nesting_limit)));
        checked.unwrap_or_else(|error| vec![unplaced(error)])
    }
}

fn unplaced(Error { code, message }: Error) -> Violation {
    Violation { code, gist: "cannot be checked", pointer: String::new(), property: None, message }
}

/// One for each property that the error is about.
fn violations(error: &ValidationError) -> Vec<Violation> {
    let (code, gist) = classify(error.kind());
    let pointer = error.instance_path();
    let of = |property, message| Violation { code, gist, pointer: pointer.as_str().into(), property, message };
    let named = |name: &str| Some(name.to_owned());
    match (pointer.segments().next(), error.kind()) {
        (None, Kind::Required { property }) => vec![of(property.as_str().and_then(named), shortened(error))],
        (None, Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected })
            if !unexpected.is_empty() =>
        {
            let unknown =
                |name: &String| of(named(name), shortened(format_args!("the schema allows no property {name:?}")));
            unexpected.iter().map(unknown).collect()
        }
        (first, Kind::Format { format }) => {
            let message = shortened(format_args!("{} is not in the format {format:?}", error.instance()));
            vec![of(first.as_ref().map(LocationSegment::to_string), message)]
        }
        (first, _) => vec![of(first.as_ref().map(LocationSegment::to_string), shortened(error))],
    }
}

/// The code of an error, and what it means in short.
fn classify(kind: &Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Required { .. } => ("required", "a value is required"),
        Kind::Type { .. } => ("type", "of the wrong type"),
        Kind::Format { .. } => ("type", "not in its format"),
        Kind::Minimum { .. } | Kind::ExclusiveMinimum { .. } => ("range", "below the minimum"),
        Kind::Maximum { .. } | Kind::ExclusiveMaximum { .. } => ("range", "above the maximum"),
        Kind::MinLength { .. } | Kind::MinItems { .. } | Kind::MinProperties { .. } => ("length", "too short"),
        Kind::MaxLength { .. } | Kind::MaxItems { .. } | Kind::MaxProperties { .. } => ("length", "too long"),
        Kind::Pattern { .. } => ("pattern", "does not match the pattern"),
        Kind::Enum { .. } | Kind::Constant { .. } => ("enum", "not among the allowed values"),
        Kind::AdditionalProperties { .. } | Kind::UnevaluatedProperties { .. } => ("extra-field", "not allowed"),
        Kind::BacktrackLimitExceeded { .. } => ("limit", "beyond a limit"),
        _ => ("violation", "does not fit the schema"),
    }
}
