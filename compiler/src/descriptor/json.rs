//! From JSON to the tree.

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::{Content, Member, Node};
use crate::diagnostic::{Diagnostic, Span, mistake, nested_too_deep};

/// JSON, with trailing commas.
const DIALECT: ParseOptions = ParseOptions {
    allow_trailing_commas: true,
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(source: &str, nesting_limit: usize) -> Result<Node, Diagnostic> {
    let parsed = parse_to_ast(source, &CollectOptions::default(), &DIALECT).map_err(|error| {
        mistake(format!("this is not JSON: {}", error.kind()), error.range().start..error.range().end)
    })?;
    node(parsed.value.ok_or_else(|| mistake("the rules are empty", 0..0))?, 0, nesting_limit)
}

fn node(json: Json, depth: usize, limit: usize) -> Result<Node, Diagnostic> {
    let (place, inner) = (span(&json), |json| node(json, depth + 1, limit));
    let content = match json {
        Json::NullKeyword(_) => Content::Null,
        Json::BooleanLit(truth) => Content::Bool(truth.value),
        Json::NumberLit(number) => Content::Number(number.value.into()),
        Json::StringLit(text) => Content::Text(text.value.into()),
        _ if depth == limit => return Err(nested_too_deep("lists and objects", limit, place.start..place.start + 1)),
        Json::Array(array) => Content::List(array.elements.into_iter().map(inner).collect::<Result<_, _>>()?),
        Json::Object(object) => {
            let members = object.properties.into_iter().map(|property| {
                let (key, key_span) = (property.name.as_str().to_owned(), span(&property.name));
                Ok(Member { key, key_span, value: inner(property.value)? })
            });
            Content::Map(members.collect::<Result<_, Diagnostic>>()?)
        }
    };
    Ok(Node { content, span: place })
}

fn span(node: &impl Ranged) -> Span {
    node.start()..node.end()
}
