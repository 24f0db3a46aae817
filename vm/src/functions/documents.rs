//! JSON and XML, in cells and as whole files.

use std::path::Path;

use shardpath_documents::{self as documents, Error, JsonPath, Limits, Selection, XPath, json};

use crate::lift::{Object, Verbatim};
use crate::state::Variable;
use crate::{Context, Fault, List, Value};

impl Object for JsonPath {}
impl Object for XPath {}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        if error.code == Error::SCHEMA { Self::outage(error) } else { Self::new(error.code, error.message) }
    }
}

kernel! {
    /// The whole text of the input, the first time that it is asked for.
    pub fn take_document(context: &Context<'a>, taken: &mut Variable) -> Result<Verbatim<&'a str>, Fault> {
        match (taken.0.replace(Value::None), context.document) {
            (None, Some(document)) => Ok(Verbatim(document)),
            _ => Err(Fault::new(
                "document",
                "this call reads the whole file, so it can run on one line only; scan one line, or add stop()",
            )),
        }
    }

    /// Compiles a JSONPath.
    pub fn compile_jsonpath(source: &'a str, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        context.scratch.prepared.get("jsonpath", source, || Ok(Value::object(JsonPath::new(source, limits(context))?)))
    }

    /// Compiles an XPath expression.
    pub fn compile_xpath(source: &'a str, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        context.scratch.prepared.get("xpath", source, || Ok(Value::object(XPath::new(source, limits(context))?)))
    }

    /// A stack of all that the path selects from JSON5 text or from any other value. A blank gives None.
    pub fn select_json(source: &Value<'a>, path: &JsonPath, context: &Context<'a>) -> Result<Option<List>, Fault> {
        let limit = context.settings.nesting_limit;
        let mut hits = List::default();
        let document = match source {
            blank if blank.is_blank() => return Ok(None),
            Value::Text(text) if path.skim(text, limit, &mut |hit| hits.push(Value::from_json(hit))) => {
                return Ok(Some(hits));
            }
            Value::Text(text) => json::parse_lenient(text, limit),
            other => other.to_json(limit).ok_or_else(|| Error::too_deep("value", limit)),
        };
        hits = List::default();
        path.select(&document.map_err(of_source)?, &mut |hit| hits.push(Value::from_json(hit)))?;
        Ok(Some(hits))
    }

    /// A stack of the texts of the nodes that the path selects, or else its own result. A blank gives None.
    pub fn select_xml(source: Option<&'a str>, path: &XPath) -> Result<Value<'a>, Fault> {
        let strip = shardpath_scalar::text::strip;
        let Some(source) = source.map(strip).filter(|source| !source.is_empty()) else { return Ok(Value::None) };
        Ok(match path.select(source).map_err(of_source)? {
            Selection::Nodes(texts) => {
                let stripped = |text: String| if strip(&text).len() < text.len() { strip(&text).into() } else { text };
                texts.into_iter().map(stripped).collect::<List>().into()
            }
            Selection::Bool(truth) => truth.into(),
            Selection::Number(number) => number.into(),
            Selection::Text(text) => text.into(),
        })
    }

    /// The item of a stack of one. Any other selection stays as it is.
    pub fn single_hit(selection: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        match selection {
            Value::List(hits) if let [hit] = hits.items() => context.borrow(hit),
            other => other.clone(),
        }
    }

    /// Whether a selection has hits, or is true, a number or some text.
    pub fn is_selected(selection: &Value<'a>) -> bool {
        match selection {
            Value::List(hits) => !hits.items().is_empty(),
            Value::Bool(truth) => *truth,
            Value::Float(number) => !number.is_nan(),
            other => !other.is_blank(),
        }
    }

    /// Checks a document against the JSON Schema in a file. Without a document it does nothing.
    pub fn check_json(document: Option<&'a str>, schema: Option<&'a str>, context: &Context<'a>) -> Result<bool, Fault> {
        check(documents::validate_json, document, schema, context)
    }

    /// As `check_json`, for XSD.
    pub fn check_xml(document: Option<&'a str>, schema: Option<&'a str>, context: &Context<'a>) -> Result<bool, Fault> {
        check(documents::validate_xml, document, schema, context)
    }
}

type Validate = fn(&str, &Path, Limits) -> Result<(), Error>;

fn check(validate: Validate, document: Option<&str>, schema: Option<&str>, context: &Context) -> Result<bool, Fault> {
    let schema = schema.ok_or_else(|| Fault::outage("the name of the schema's file has no value"))?;
    Ok(document.map(|document| validate(document, schema.as_ref(), limits(context))).transpose()?.is_some())
}

fn of_source(error: Error) -> Fault {
    Fault::from(error).of_operand(0)
}

fn limits(context: &Context) -> Limits {
    Limits { nesting: context.settings.nesting_limit, patterns: context.settings.pattern_limits }
}
