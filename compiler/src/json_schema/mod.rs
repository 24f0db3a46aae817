//! The front end for JSON Schema, of which each row is an instance.
//!
//! Column kernels pass the cells that plainly fit. Whatever they do not pass goes to the host's validator, which alone
//! finds fault with a value. So a keyword means the same with a kernel or without one, and in a table as in JSONL.

mod cell_types;
mod lower;
mod screen;

use std::sync::Arc;

use shardpath_vm::kernels::instances::Validator;

use self::cell_types::CellTypes;
use crate::descriptor::{self, Content, Node};
use crate::diagnostic::Diagnostic;
use crate::{HeaderRow, Options, Reading, Remark, Specialize, Unit};

/// The keywords that kernels know.
const PLAIN: &[&str] = &[
    "type",
    "enum",
    "const",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "properties",
    "required",
    "additionalProperties",
];

/// All others that can make an instance invalid, in any draft.
const OTHERS: &[&str] = &[
    "$ref",
    "$dynamicRef",
    "$recursiveRef",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "multipleOf",
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "minContains",
    "maxContains",
    "minItems",
    "maxItems",
    "uniqueItems",
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
    "minProperties",
    "maxProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "contentEncoding",
    "contentMediaType",
];

/// A schema that has been parsed.
#[derive(Debug)]
struct RowSchema {
    root: Node,
    /// None while it refers to files that cannot be read yet.
    validators: Option<Validators>,
    types: CellTypes,
    options: Options,
}

#[derive(Debug)]
struct Validators {
    of_rows: Validator,
    /// For an object with any few cells of a row. None unless each cell can be judged by itself.
    of_cells: Option<Validator>,
}

/// The mistakes and the doubts that the text alone shows.
pub(crate) fn analyze(source: &str, nesting_limit: usize) -> Vec<Diagnostic> {
    let root = match descriptor::parse(source, nesting_limit) {
        Ok(root) => root,
        Err(mistake) => return vec![mistake],
    };
    let known = [PLAIN, OTHERS, &["example", "examples", "ref"]].concat();
    let properties = root.get("properties").into_iter().flat_map(Node::members).map(|property| &property.value);
    [&root].into_iter().chain(properties).flat_map(|schema| schema.near_misses(&known)).collect()
}

/// Compiles a schema, for a file that has a column for each of its properties.
pub(crate) fn compile(source: &str, options: &Options) -> Result<Unit, Vec<Diagnostic>> {
    let schema = RowSchema::parse(source, options).map_err(|mistake| vec![mistake])?;
    let header = HeaderRow::assumed(schema.types.names());
    Ok(Arc::new(schema).specialize(Some(&header))?.0)
}

impl RowSchema {
    fn parse(source: &str, options: &Options) -> Result<Self, Diagnostic> {
        let root = descriptor::parse(source, options.nesting_limit)?;
        let Some(of_rows) = options.validator(root.object()?)? else {
            return Ok(Self { root, validators: None, types: CellTypes::default(), options: options.clone() });
        };
        let of_cells = has_independent_cells(&root).then(|| {
            let members = root.members().iter().filter(|member| member.key != "required").cloned().collect();
            options.validator(&Node { content: Content::Map(members), span: root.span.clone() })
        });
        let validators = Some(Validators { of_rows, of_cells: of_cells.transpose()?.flatten() });
        Ok(Self { types: CellTypes::of(&root, options)?, root, validators, options: options.clone() })
    }

    /// The names that each row must have.
    fn required(&self) -> impl Iterator<Item = &str> {
        self.root.get("required").into_iter().flat_map(Node::one_or_more).filter_map(Node::as_text)
    }
}

/// Whether a row is valid just if it has the required cells, and each of its cells is valid by itself.
fn has_independent_cells(root: &Node) -> bool {
    let ties_cells = |key: &str, value: &Node| match key {
        "type" => !value.one_or_more().iter().any(|name| name.as_text() == Some("object")),
        "enum" | "const" => true,
        "patternProperties" | "propertyNames" => false,
        key => OTHERS.contains(&key),
    };
    let may_lead_to_root = root.has_member(&|member| match (&*member.key, member.value.as_text()) {
        ("$ref", Some(target)) => !target.starts_with("#/"),
        (key, _) => key == "$dynamicRef" || key == "$recursiveRef",
    });
    !may_lead_to_root && !root.members().iter().any(|member| ties_cells(&member.key, &member.value))
}

impl Specialize for RowSchema {
    fn specialize(self: Arc<Self>, header: Option<&HeaderRow>) -> Result<(Unit, Vec<Remark>), Vec<Diagnostic>> {
        let required_headers = self.required().map(str::to_owned).collect();
        let reading = Reading { lossy: false, required_headers, ..Reading::specialized(self.clone(), None, &[]) };
        lower::lower(&self, header, Reading { checks_records: true, ..reading })
    }
}
