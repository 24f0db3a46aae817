//! JSON and XML, in cells and as whole files.

use shardpath_scalar::text::strip;

use crate::host::{DocumentKind, DocumentPath};
use crate::lift::{Object, Verbatim};
use crate::state::Variable;
use crate::{Context, Fault, Value};

pub(crate) struct CompiledPath(Box<dyn DocumentPath>);

impl Object for CompiledPath {}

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
        context.scratch.prepared.get("jsonpath", source, || compile(DocumentKind::Json, source, context))
    }

    /// Compiles an XPath expression.
    pub fn compile_xpath(source: &'a str, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        context.scratch.prepared.get("xpath", source, || compile(DocumentKind::Xml, source, context))
    }

    /// A stack of all that the path selects from JSON5 text or from any other value. A blank gives None.
    pub fn select_json(source: &Value<'a>, path: &CompiledPath) -> Result<Value<'a>, Fault> {
        if source.is_blank() { Ok(Value::None) } else { path.0.select(source) }
    }

    /// A stack of the texts of the nodes that the path selects, or else its own result. A blank gives None.
    pub fn select_xml(source: Option<&'a str>, path: &CompiledPath) -> Result<Value<'a>, Fault> {
        source.map(strip).filter(|source| !source.is_empty()).map_or(Ok(Value::None), |source| path.0.select(&source.into()))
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
        check(DocumentKind::Json, document, schema, context)
    }

    /// As `check_json`, for XSD.
    pub fn check_xml(document: Option<&'a str>, schema: Option<&'a str>, context: &Context<'a>) -> Result<bool, Fault> {
        check(DocumentKind::Xml, document, schema, context)
    }
}

fn compile(kind: DocumentKind, source: &str, context: &Context) -> Result<Value<'static>, Fault> {
    Ok(Value::object(CompiledPath(context.checker().selector(kind, source, context.settings)?)))
}

fn check(kind: DocumentKind, document: Option<&str>, schema: Option<&str>, context: &Context) -> Result<bool, Fault> {
    let schema = schema.ok_or_else(|| Fault::outage("the name of the schema's file has no value"))?;
    let validate = |document| context.host().validate(kind, document, schema, context.settings);
    Ok(document.map(validate).transpose()?.is_some())
}
