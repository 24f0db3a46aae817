//! Jinja templates, and values as they see them.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use shardpath_scalar::date::Date;
use shardpath_template::{Collection, Jinja, MAX_SOURCE, TemplateValue};
use shardpath_vm::host::{CompiledTemplate, Withheld};
use shardpath_vm::kernels::values::key_spelt;
use shardpath_vm::{Fault, Host, Value};

struct TemplateFile {
    compiled: Jinja,
    source: String,
}

pub(crate) fn load(host: &dyn Host, path: &str) -> Result<Box<dyn CompiledTemplate>, Fault> {
    let source = host.locate(path.as_ref()).and_then(|file| read(&file));
    let source = source.map_err(|cause| Fault::outage(format_args!("cannot read the template {path}: {cause}")))?;
    Ok(Box::new(TemplateFile { compiled: Jinja::new(path, &source).map_err(Fault::outage)?, source }))
}

fn read(path: &Path) -> io::Result<String> {
    let file = fs::metadata(path)?;
    if !file.is_file() || file.len() > MAX_SOURCE as u64 {
        return Err(io::Error::other(format!("it is not a plain file of at most {MAX_SOURCE} bytes")));
    }
    io::read_to_string(fs::File::open(path)?.take(MAX_SOURCE as u64))
}

impl CompiledTemplate for TemplateFile {
    fn mentions(&self, word: &str) -> bool {
        self.source.contains(word)
    }

    fn render(&self, names: &Value, markup: bool) -> Result<String, Fault> {
        self.compiled.render(template_value(names), markup).map_err(|problem| Fault::new("template", problem))
    }
}

fn template_value(value: &Value) -> TemplateValue {
    match value {
        Value::None => TemplateValue::None,
        Value::Bool(truth) => TemplateValue::Bool(*truth),
        Value::Int(number) => TemplateValue::Int(*number),
        Value::Float(number) => TemplateValue::Float(*number),
        Value::List(_) | Value::Table(_) => TemplateValue::Collection(Box::new(CollectionView(value.to_static()))),
        other if let Some(Withheld(reason)) = other.as_object() => TemplateValue::Withheld(reason.clone()),
        other => TemplateValue::Text(other.to_string()),
    }
}

/// A stack or a table, which a template looks into without a copy.
#[derive(Debug)]
struct CollectionView(Value<'static>);

impl Collection for CollectionView {
    fn is_list(&self) -> bool {
        matches!(self.0, Value::List(_))
    }

    fn count(&self) -> usize {
        match &self.0 {
            Value::List(list) => list.items().len(),
            Value::Table(table) => table.len(),
            _ => 0,
        }
    }

    fn keys(&self) -> Vec<TemplateValue> {
        if let Value::Table(table) = &self.0 {
            table.iter().map(|(key, _)| template_value(&key)).collect()
        } else {
            Vec::new()
        }
    }

    fn item(&self, key: TemplateValue) -> Option<TemplateValue> {
        let found = match (&self.0, key) {
            (Value::List(list), TemplateValue::Int(index)) => list.items().get(usize::try_from(index).ok()?),
            (Value::Table(table), TemplateValue::None) => table.get(&Value::None),
            (Value::Table(table), TemplateValue::Bool(truth)) => table.get(&truth.into()),
            (Value::Table(table), TemplateValue::Int(number)) => table.get(&number.into()),
            (Value::Table(table), TemplateValue::Float(number)) => table.get(&number.into()),
            // A date is shown as its text, so that is how a template asks for it.
            (Value::Table(table), TemplateValue::Text(text)) => {
                table.get(&text.as_str().into()).or_else(|| table.get(&key_spelt(&text, Date::default())?))
            }
            _ => None,
        };
        found.map(template_value)
    }
}
