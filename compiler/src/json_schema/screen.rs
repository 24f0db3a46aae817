//! The kernels that pass the cells which plainly fit a property. They may leave any cell to the validator.

use std::cmp::Ordering::{Greater, Less};

use shardpath_scalar::field::{Bound, FieldType, NumberSpelling, ValueRange};
use shardpath_scalar::pattern::{Pattern, PatternOptions, Syntax};
use shardpath_vm::kernels::conditions::{Bounds, Choices, fits_pattern, has_length, is_one_of};
use shardpath_vm::kernels::fields::is_in_value_range;
use shardpath_vm::kernels::instances::Property;
use shardpath_vm::{Kernel, Value};

use super::OTHERS;
use crate::Options;
use crate::descriptor::{Content, Node};

/// A kernel that takes the cell, and its other operand.
pub(super) type Test = (&'static Kernel, Value<'static>);

const DATE: &str =
    "[1-9][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)";
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])";
const HOST: &str = r"([A-Za-z0-9]+(-[A-Za-z0-9]+)*\.)+[A-Za-z][A-Za-z]+";
const OCTET: &str = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
/// No part of an address or of a host's name is too long in a text of this length.
const SHORT_NAME: Bounds = Bounds(0, 63);
/// A number below this size is finite as a float.
const FINITE: &str = "1e300";

/// The tests of which a cell that passes all is valid. None if the schema has keywords that no kernel knows.
pub(super) fn tests(schema: &Node, property: &Property, options: &Options) -> Option<Vec<Test>> {
    if matches!(schema.content, Content::Bool(false)) || schema.members().iter().any(|it| OTHERS.contains(&&*it.key)) {
        return None;
    }
    let allows =
        |name| schema.get("type").is_none_or(|types| types.one_or_more().iter().any(|it| it.as_text() == Some(name)));
    let lists = [schema.get("enum").map(Node::one_or_more), schema.get("const").map(std::slice::from_ref)];
    let lists = lists.into_iter().flatten();
    let one_of = |cells: Vec<&str>| (&is_one_of::KERNEL, Value::object(Choices::from_iter(cells)));
    match &property.types[..] {
        [] if allows("string") => {
            let choices = lists.map(|values| one_of(values.iter().filter_map(Node::as_text).collect()));
            Some(of_strings(schema, options)?.into_iter().chain(choices).collect())
        }
        _ if !property.strings.is_empty() => None,
        [FieldType::Number(_), ..] if allows("number") || allows("integer") => {
            let choices = lists.map(|values| one_of(values.iter().filter_map(digits).collect()));
            Some([of_numbers(schema, !allows("number"))?].into_iter().chain(choices).collect())
        }
        [FieldType::Boolean { truths, falsehoods }, ..] if allows("boolean") && lists.count() == 0 => {
            Some(vec![one_of(truths.iter().chain(falsehoods).map(String::as_str).collect())])
        }
        _ => None,
    }
}

fn digits(node: &Node) -> Option<&str> {
    if let Content::Number(digits) = &node.content { Some(digits) } else { None }
}

fn of_numbers(schema: &Node, is_whole: bool) -> Option<Test> {
    let bound =
        |digits: &str, side, is_exclusive| Some(Bound { value: Property::number().value(digits)?, side, is_exclusive });
    let mut bounds = vec![bound(FINITE, Less, true)?, bound(&format!("-{FINITE}"), Greater, true)?];
    let keywords = [
        ("minimum", Greater, false),
        ("maximum", Less, false),
        ("exclusiveMinimum", Greater, true),
        ("exclusiveMaximum", Less, true),
    ];
    for (key, side, is_exclusive) in keywords {
        // In draft 4 the exclusive ones are truths, and are left to the validator.
        bounds.extend(
            schema
                .get(key)
                .map(|value| bound(digits(value)?, side, is_exclusive))
                .map_or(Some(None), |it| it.map(Some))?,
        );
    }
    let kind = if is_whole { FieldType::Integer(NumberSpelling::default()) } else { Property::number() };
    Some((&is_in_value_range::KERNEL, Value::object(ValueRange::new(kind, bounds))))
}

fn of_strings(schema: &Node, options: &Options) -> Option<Vec<Test>> {
    let count = |key, open| schema.get(key).map_or(Ok(open), Node::count).ok();
    let (mut lengths, mut patterns) = (Bounds(count("minLength", 0)?, count("maxLength", i64::MAX)?), Vec::new());
    if let Some(source) = schema.get("pattern") {
        patterns.push(ecma_pattern(source.as_text()?, options)?);
    }
    if let Some(name) = schema.get("format") {
        let (usual, is_name) = usual_form(name.as_text()?)?;
        patterns.push(ecma_pattern(&format!("^({usual})$"), options)?);
        lengths.1 = lengths.1.min(if is_name { SHORT_NAME.1 } else { i64::MAX });
    }
    let length = (lengths.0 > 1 || lengths.1 < i64::MAX).then(|| (&has_length::KERNEL, Value::object(lengths)));
    Some(length.into_iter().chain(patterns.into_iter().map(|it| (&fits_pattern::KERNEL, Value::object(it)))).collect())
}

/// A pattern that most values of a format match, and no other text that is [short](SHORT_NAME) if it has a name in it.
fn usual_form(format: &str) -> Option<(String, bool)> {
    let hex = |count| format!("[0-9a-fA-F]{{{count}}}");
    Some(match format {
        "date" => (DATE.into(), false),
        "time" => (TIME.into(), false),
        "date-time" => (format!("{DATE}T{TIME}"), false),
        "uuid" => ([8, 4, 4, 4, 12].map(hex).join("-"), false),
        "ipv4" => ([OCTET; 4].join(r"\."), false),
        "hostname" => (HOST.into(), true),
        "email" => (format!(r"[A-Za-z0-9_+-]+(\.[A-Za-z0-9_+-]+)*@{HOST}"), true),
        "uri" | "uri-reference" => (format!("https?://{HOST}([/?]([-A-Za-z0-9._~/?=&+,;:@]|%{})*)?", hex(2)), false),
        _ => return None,
    })
}

/// A pattern of ECMAScript as the validator reads it, unless it needs backtracking.
pub(super) fn ecma_pattern(source: &str, options: &Options) -> Option<Pattern> {
    let (source, limits) = (jsonschema_regex::to_rust_regex(source).ok()?, options.settings.pattern_limits);
    Pattern::new(&source, PatternOptions { syntax: Syntax::Rust, limits, ..PatternOptions::default() }).ok()
}
