//! Renders Jinja templates. A template reaches no file, and its steps and its output are limited.
//!
//! The engine is heavy, and a crate of its own keeps it out of the VM's rebuilds.

mod depth;
mod english;
#[cfg(test)]
mod tests;

use std::fmt::Debug;
use std::io::{self, Write};
use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{AutoEscape, Environment, ErrorKind, Value};
use shardpath_scalar::number;

/// The most instructions that one rendering may run.
const MAX_STEPS: u64 = 50_000_000;
/// The most bytes of a template.
pub const MAX_SOURCE: usize = 1 << 20;
/// The most bytes that it may give.
const MAX_SIZE: usize = 64 << 20;
/// How deep macros may call each other, in the engine's own units. A worker's stack has room for this.
const MAX_RECURSION: usize = 150;

/// The template is compiled under both names, because its name decides whether values are escaped.
const PLAIN: &str = "plain";
const MARKUP: &str = "markup";

/// A value that a template sees.
#[derive(Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum TemplateValue {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Collection(Box<dyn Collection>),
    /// What fails the rendering, for this reason, if the template reads it.
    Withheld(String),
}

/// A list or a map, whose items are only converted when a template asks for them.
pub trait Collection: Debug + Send + Sync {
    /// Whether it is a list, whose keys count from 0.
    fn is_list(&self) -> bool;
    /// How many items it has.
    fn count(&self) -> usize;
    /// The keys of a map, in order.
    fn keys(&self) -> Vec<TemplateValue>;
    /// The item with this key.
    fn item(&self, key: TemplateValue) -> Option<TemplateValue>;
}

/// A compiled template.
#[derive(Debug)]
pub struct Jinja {
    engine: Environment<'static>,
    name: String,
}

impl Jinja {
    /// Compiles a template. `name` serves in messages.
    pub fn new(name: &str, source: &str) -> Result<Self, String> {
        let mut engine = Environment::new();
        engine.set_fuel(Some(MAX_STEPS));
        engine.set_recursion_limit(MAX_RECURSION);
        engine.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        engine.set_auto_escape_callback(|name| if name == MARKUP { AutoEscape::Html } else { AutoEscape::None });
        engine.set_formatter(|out, state, value| match float_in(value) {
            Some(float) => {
                let mut text = String::new();
                number::write_float(float, &mut text);
                Ok(out.write_str(&text)?)
            }
            None => minijinja::escape_formatter(out, state, value),
        });
        engine.add_function("plural", english::plural);
        engine.add_function("article", english::article);
        engine.add_function("cap", english::capitalised);
        engine.add_filter(depth::FILTER, depth::shallow);
        let source =
            depth::guarded(source).map_err(|(line, reason)| format!("the template {name}, line {line}: {reason}"))?;
        for variant in [PLAIN, MARKUP] {
            engine.add_template_owned(variant, source.clone()).map_err(|error| describe(name, &error))?;
        }
        Ok(Self { engine, name: name.to_owned() })
    }

    /// The text that it gives with the names in the map `context`. For `markup`, values are escaped as HTML.
    pub fn render(&self, context: TemplateValue, markup: bool) -> Result<String, String> {
        let template = self.engine.get_template(if markup { MARKUP } else { PLAIN }).expect("both were added");
        let mut out = LimitedOutput(Vec::new());
        template.render_captured_to(context, &mut out).map_err(|error| describe(&self.name, &error))?;
        Ok(String::from_utf8(out.0).expect("templates give text"))
    }
}

fn describe(name: &str, error: &minijinja::Error) -> String {
    let line = error.line().map(|line| format!(", line {line}")).unwrap_or_default();
    let problem = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => format!("it takes more than {MAX_STEPS} steps"),
        (ErrorKind::WriteFailure, _) => format!("it gives more than {MAX_SIZE} bytes"),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    };
    format!("the template {name}{line}: {problem}")
}

struct LimitedOutput(Vec<u8>);

impl Write for LimitedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_SIZE {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            shardpath_memory::ask_to_grow(&self.0, bytes.len());
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn float_in(value: &Value) -> Option<f64> {
    (value.is_number() && !value.is_integer()).then(|| value.clone().try_into().ok())?
}

impl From<TemplateValue> for Value {
    fn from(value: TemplateValue) -> Self {
        match value {
            TemplateValue::None => ().into(),
            TemplateValue::Bool(truth) => truth.into(),
            TemplateValue::Int(number) => number.into(),
            TemplateValue::Float(number) => number.into(),
            TemplateValue::Text(text) => text.into(),
            TemplateValue::Collection(items) => Self::from_object(Lazy(items)),
            TemplateValue::Withheld(reason) => minijinja::Error::new(ErrorKind::InvalidOperation, reason).into(),
        }
    }
}

#[derive(Debug)]
struct Lazy(Box<dyn Collection>);

impl Object for Lazy {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if self.0.is_list() { ObjectRepr::Seq } else { ObjectRepr::Map }
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let key = match key.kind() {
            ValueKind::None => TemplateValue::None,
            ValueKind::Bool => TemplateValue::Bool(key.is_true()),
            ValueKind::Number => {
                float_in(key).map(TemplateValue::Float).or_else(|| key.as_i64().map(TemplateValue::Int))?
            }
            _ => TemplateValue::Text(key.as_str()?.to_owned()),
        };
        self.0.item(key).map(Value::from)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        match self.0.is_list() {
            true => Enumerator::Seq(self.0.count()),
            false => Enumerator::Values(self.0.keys().into_iter().map(Value::from).collect()),
        }
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.0.count())
    }
}
