//! Paths into JSON and XML, and their schemas.

use shardpath_documents::{DocumentLimits, Error, JsonPath, Selection, XPath, parse_lenient};
use shardpath_scalar::text::strip;
use shardpath_vm::host::{DocumentKind, DocumentPath};
use shardpath_vm::{Fault, List, ProgramSettings, Value};

struct JsonSelector {
    path: JsonPath,
    nesting_limit: usize,
}

struct XmlSelector(XPath);

pub(crate) fn selector(
    kind: DocumentKind,
    path: &str,
    settings: &ProgramSettings,
) -> Result<Box<dyn DocumentPath>, Fault> {
    let limits = limits(settings);
    Ok(match kind {
        DocumentKind::Json => {
            Box::new(JsonSelector { path: JsonPath::new(path, limits).map_err(fault)?, nesting_limit: limits.nesting })
        }
        DocumentKind::Xml => Box::new(XmlSelector(XPath::new(path, limits).map_err(fault)?)),
    })
}

#[cfg(feature = "schemas")]
pub(crate) fn validate(
    host: &dyn shardpath_vm::Host,
    kind: DocumentKind,
    document: &str,
    name: &str,
    settings: &ProgramSettings,
) -> Result<(), Fault> {
    use shardpath_documents::{SchemaFile, validate_json, validate_xml};

    let named = SchemaFile { name, path: name.as_ref() };
    let path = &host.locate(named.path).map_err(|cause| fault(named.unusable(cause)))?;
    let validate = if kind == DocumentKind::Json { validate_json } else { validate_xml };
    validate(document, SchemaFile { name, path }, limits(settings)).map_err(fault)
}

impl DocumentPath for JsonSelector {
    fn select(&self, source: &Value) -> Result<Value<'static>, Fault> {
        let (limit, mut hits) = (self.nesting_limit, List::default());
        let document = match source {
            Value::Text(text) if self.path.skim(text, limit, &mut |hit| hits.push(Value::from_json(hit))) => {
                return Ok(hits.into());
            }
            Value::Text(text) => parse_lenient(text, limit),
            other => other.to_json(limit).ok_or_else(|| Error::too_deep("value", limit)),
        };
        hits = List::default();
        self.path.select(&document.map_err(of_source)?, &mut |hit| hits.push(Value::from_json(hit))).map_err(fault)?;
        Ok(hits.into())
    }
}

impl DocumentPath for XmlSelector {
    fn select(&self, source: &Value) -> Result<Value<'static>, Fault> {
        Ok(match self.0.select(source.as_text().unwrap_or_default()).map_err(of_source)? {
            Selection::Nodes(texts) => {
                let stripped = |text: String| if strip(&text).len() < text.len() { strip(&text).into() } else { text };
                texts.into_iter().map(stripped).collect::<List>().into()
            }
            Selection::Bool(truth) => truth.into(),
            Selection::Number(number) => number.into(),
            Selection::Text(text) => text.into(),
        })
    }
}

fn fault(error: Error) -> Fault {
    if error.code == Error::SCHEMA { Fault::outage(error) } else { Fault::new(error.code, error.message) }
}

fn of_source(error: Error) -> Fault {
    fault(error).of_operand(0)
}

pub(crate) fn limits(settings: &ProgramSettings) -> DocumentLimits {
    DocumentLimits { nesting: settings.nesting_limit, patterns: settings.pattern_limits }
}
