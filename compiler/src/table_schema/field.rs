//! From the descriptor of a field to its type and constraints.

use std::cmp::Ordering::{Greater, Less};

use shardpath_scalar::field::{Bound, FieldType, JsonKind, NumberSpelling};
use shardpath_scalar::pattern::{Pattern, PatternOptions, Syntax};
use shardpath_vm::Value;
use shardpath_vm::kernels::conditions::{Bounds, Choices};

use super::Parser;
use super::schema::{missing_values, unlabelled};
use super::types::noun;
use crate::descriptor::{Content, Member, Node, unknown_name};
use crate::diagnostic::{Diagnostic, Span};

const KEYS: &[&str] = &[
    "name",
    "type",
    "format",
    "constraints",
    "missingValues",
    "categories",
    "trueValues",
    "falseValues",
    "decimalChar",
    "groupChar",
    "bareNumber",
    "delimiter",
    "itemType",
];
const CONSTRAINTS: &[&str] = &[
    "required",
    "unique",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "pattern",
    "enum",
    "jsonSchema",
];
/// A message lists no more values than these.
const MAX_LISTED: usize = 10;

#[derive(Debug)]
pub(super) struct Field {
    pub(super) name: String,
    pub(super) kind: FieldType,
    /// The cells that are missing values.
    pub(super) missing: Vec<String>,
    pub(super) is_required: bool,
    /// Where it is said to be unique.
    pub(super) unique: Option<Span>,
    pub(super) constraints: Vec<Constraint>,
    pub(super) span: Span,
}

#[derive(Debug)]
pub(super) struct Constraint {
    pub(super) test: Test,
    /// What a value that fails it is, or does.
    pub(super) failure: String,
    pub(super) span: Span,
}

/// The values are constants for kernels, which all programs of the field share.
#[derive(Debug)]
pub(super) enum Test {
    Bound(Bound),
    Length(Bounds),
    Pattern(Value<'static>),
    /// The canonical texts of the values.
    Choices(Value<'static>),
    JsonSchema(Value<'static>),
}

impl Field {
    /// One that takes any text.
    pub(super) fn named(name: &str, missing: &[String], span: Span) -> Self {
        let (name, missing) = (name.to_owned(), missing.to_vec());
        Self { name, kind: FieldType::TEXT, missing, is_required: false, unique: None, constraints: Vec::new(), span }
    }

    /// The canonical text of a value in a constraint. It is written as a cell is, or else as JSON and ISO 8601 have it.
    fn value(&self, node: &Node) -> Result<String, Diagnostic> {
        let standard = self.kind.in_standard_spelling();
        let value = match (&node.content, &self.kind) {
            (Content::Number(digits), FieldType::Integer(_) | FieldType::Number(_) | FieldType::Year) => {
                FieldType::Number(NumberSpelling::default()).value(digits)
            }
            (Content::List(items), FieldType::List(_, delimiter)) => {
                self.kind.value(&items.iter().map(Node::word).collect::<Result<Vec<_>, _>>()?.join(delimiter))
            }
            (Content::List(_), FieldType::Point) => FieldType::Json(JsonKind::PointArray, 1).value(&node.to_json()),
            (Content::List(_) | Content::Map(_), _) => self.kind.value(&node.to_json()),
            (Content::Bool(_), _) => standard.value(node.word()?),
            _ => self.kind.value(node.word()?).or(standard.value(node.word()?)),
        };
        value.ok_or_else(|| {
            Diagnostic::error("bad-argument", format!("this is not {}", noun(&self.kind)), node.span.clone())
        })
    }

    fn choices<'n>(&self, values: impl Iterator<Item = &'n Node>) -> Result<(Test, String), Diagnostic> {
        // A missing value is never compared, but lists often have one.
        let is_missing = |node: &&Node| {
            matches!(node.content, Content::Null)
                || node.as_text().is_some_and(|text| self.missing.iter().any(|own| own == text))
        };
        let values = Vec::from_iter(values.filter(|node| !is_missing(node)));
        let canonical: Vec<String> = values.iter().map(|node| self.value(node)).collect::<Result<_, _>>()?;
        let failure = match values.len() {
            1..=MAX_LISTED => {
                format!("is not one of {}", Vec::from_iter(values.iter().map(|node| node.to_json())).join(", "))
            }
            count => format!("is not one of the {count} allowed values"),
        };
        Ok((Test::Choices(Value::object(canonical.iter().map(String::as_str).collect::<Choices>())), failure))
    }
}

impl Parser<'_> {
    /// Gives a field all that its descriptor says.
    pub(super) fn describe(&mut self, field: &mut Field, node: &Node) -> Result<(), Diagnostic> {
        self.diagnostics.extend(node.near_misses(KEYS).chain(node.members().iter().filter_map(ignored)));
        field.kind = self.field_type(node)?;
        if let Some(missing) = node.optional("missingValues", missing_values)? {
            field.missing = missing;
        }
        if let Some(categories) = node.stated("categories") {
            let (test, failure) = field.choices(categories.items()?.iter().map(unlabelled))?;
            field.constraints.push(Constraint { test, failure, span: categories.span.clone() });
        }
        let constraints = node.optional("constraints", Node::object)?.into_iter().flat_map(Node::members);
        for member in constraints.filter(|member| !matches!(member.value.content, Content::Null)) {
            let added = self.constrain(field, member);
            self.note(added);
        }
        Ok(())
    }

    fn constrain(&mut self, field: &mut Field, Member { key, key_span, value }: &Member) -> Result<(), Diagnostic> {
        use FieldType::{Json, List, Text};
        let (span, shown) = (key_span.start..value.span.end.max(key_span.end), value.word().unwrap_or_default());
        let bound = |side, is_exclusive, words: &str| {
            let bound = Bound { value: field.value(value)?, side, is_exclusive };
            Ok::<_, Diagnostic>((Test::Bound(bound), format!("is {words} of {shown}")))
        };
        let (test, failure) = match (key.as_str(), &field.kind) {
            ("required", _) => return value.truth().map(|is_required| field.is_required = is_required),
            ("unique", _) => return value.truth().map(|is_unique| field.unique = is_unique.then_some(span)),
            ("enum", _) => field.choices(value.items()?.iter())?,
            ("minimum", kind) if kind.is_ordered() => bound(Greater, false, "below the minimum")?,
            ("maximum", kind) if kind.is_ordered() => bound(Less, false, "above the maximum")?,
            ("exclusiveMinimum", kind) if kind.is_ordered() => bound(Greater, true, "not above the exclusive minimum")?,
            ("exclusiveMaximum", kind) if kind.is_ordered() => bound(Less, true, "not below the exclusive maximum")?,
            ("minLength", Text(_) | List(..) | Json(..)) => (
                Test::Length(Bounds(value.count()?, i64::MAX)),
                format!("is shorter than the minimum length of {shown}"),
            ),
            ("maxLength", Text(_) | List(..) | Json(..)) => {
                (Test::Length(Bounds(0, value.count()?)), format!("is longer than the maximum length of {shown}"))
            }
            ("pattern", Text(_)) => (self.pattern(value)?, format!("does not match the pattern {shown}")),
            ("jsonSchema", Json(..)) => {
                let validator = self.options.map(|options| options.validator(value)).transpose()?.flatten();
                self.needs_bindings |= validator.is_none();
                let Some(validator) = validator else { return Ok(()) };
                (Test::JsonSchema(Value::object(validator)), String::new())
            }
            (key, kind) if CONSTRAINTS.contains(&key) => {
                let message = format!("`{key}` does not apply to {}", noun(kind));
                return Err(
                    Diagnostic::error("bad-argument", message, key_span.clone()).help("check the field's `type`")
                );
            }
            (key, _) => return Err(unknown_name("constraint", key, CONSTRAINTS, key_span.clone())),
        };
        field.constraints.push(Constraint { test, failure, span });
        Ok(())
    }

    /// Schemas are mostly tried with Python's patterns. Java's have what XML Schema has besides.
    fn pattern(&self, node: &Node) -> Result<Test, Diagnostic> {
        let (source, limits) = (node.word()?, self.pattern_limits);
        let in_java = with_intersections(source);
        let syntax = if in_java != source || source.contains("\\p") || source.contains("\\P") {
            Syntax::Java
        } else {
            Syntax::Python
        };
        let pattern = Pattern::new(&in_java, PatternOptions { syntax, whole: true, ignore_case: false, limits });
        let pattern = pattern.map_err(|error| Diagnostic::error("pattern", error.to_string(), node.span.clone()))?;
        Ok(Test::Pattern(Value::object(pattern)))
    }
}

/// The pattern with each subtraction of XML Schema, such as `[a-z-[aeiou]]`, as Java writes it.
fn with_intersections(source: &str) -> String {
    let (mut written, mut rest, mut is_in_class) = (String::new(), source, false);
    while let Some(first) = rest.chars().next() {
        let subtracted = rest.strip_prefix("-[").filter(|after| {
            is_in_class && after.find(']').is_some_and(|end| end > 0 && after[end..].starts_with("]]"))
        });
        if let Some(after) = subtracted {
            written += if after.starts_with('^') { "&&[" } else { "&&[^" };
            rest = after.strip_prefix('^').unwrap_or(after);
            continue;
        }
        is_in_class = first == '[' || is_in_class && first != ']';
        let taken = rest.chars().take(if first == '\\' { 2 } else { 1 }).map(char::len_utf8).sum();
        written += &rest[..taken];
        rest = &rest[taken..];
    }
    written
}

/// A warning for a key of a field that looks as if it checked something.
fn ignored(Member { key, key_span, .. }: &Member) -> Option<Diagnostic> {
    let help = match key.as_str() {
        "arrayItem" => "the constraint `jsonSchema` checks the items of an array",
        key if CONSTRAINTS.contains(&key) => "put it under `constraints`",
        _ => return None,
    };
    Some(Diagnostic::warning("unknown-key", format!("the key `{key}` has no effect here"), key_span.clone()).help(help))
}
