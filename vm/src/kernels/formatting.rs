//! Writing values by Python's format specs and templates.

use shardpath_scalar::date::{DateTime, Strftime};
use shardpath_scalar::format::{Conversion, FormatPiece, FormatString, Spec};
use shardpath_scalar::text;

use crate::lift::Object;
use crate::{Context, Fault, Prepare, Value};

kernel! {
    /// The value written by a Python format spec such as `,.2f`, or a date by `strftime` codes.
    pub fn format(value: &Value<'a>, spec: &FormatLayout<false>, context: &Context<'a>) -> Result<Option<&'a str>, Fault> {
        if value.as_text() == Some("") { Ok(Some("")) } else { spec.fill(value, context) }
    }

    /// The template with the value in place of `{}`, or of each `{0}`.
    pub fn interpolate(
        value: &Value<'a>,
        template: &FormatLayout<true>,
        context: &Context<'a>,
    ) -> Result<Option<&'a str>, Fault> {
        // Empty text is what `int` and `float` make of a blank, and suits no spec for numbers.
        template.fill(value, context).or_else(|fault| if value.as_text() == Some("") && template.0.is_ok() { Ok(Some("")) } else { Err(fault) })
    }

    fn read_spec(source: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        prepare_text("format spec", source, context, |spec| {
            let bare = |spec: &str| spec.strip_prefix(':').and_then(|bare| Spec::parse(bare).ok());
            FormatLayout::<false>(spec.map(|spec| {
                let field = FieldSpec::new(None, spec);
                vec![FormatPart::Field(FieldSpec { spec: field.spec.or_else(|fault| bare(spec).ok_or(fault)), ..field })]
            }))
        })
    }

    fn read_template(source: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        let part = |piece: &FormatPiece| match piece {
            FormatPiece::Literal(text) => FormatPart::Literal(text.clone()),
            FormatPiece::Field { conversion, spec } => FormatPart::Field(FieldSpec::new(*conversion, spec)),
        };
        prepare_text("template", source, context, |source| {
            let template = source.and_then(|source| FormatString::parse(source).map_err(bad_format));
            FormatLayout::<true>(template.map(|template| template.pieces().iter().map(part).collect()))
        })
    }
}

/// The object that `read` makes of a second argument that must be text. The object keeps any fault for the call.
pub(super) fn prepare_text<T: Object>(
    kind: &'static str,
    source: &Value,
    context: &Context,
    read: impl FnOnce(Result<&str, Fault>) -> T,
) -> Value<'static> {
    match source.as_text() {
        Some(text) => context.scratch.prepared.get(kind, text, || Ok(Value::object(read(Ok(text))))).ok().into(),
        None => Value::object(read(Err(Fault::misfit(source, "text").of_operand(1)))),
    }
}

pub(super) fn bad_format(reason: impl std::fmt::Display) -> Fault {
    Fault::new("format", reason)
}

/// A template, or else a spec as a template of one field.
pub(crate) struct FormatLayout<const TEMPLATE: bool>(Result<Vec<FormatPart>, Fault>);

impl<const TEMPLATE: bool> Object for FormatLayout<TEMPLATE> {
    const PREPARE: Prepare = Prepare::Replace(if TEMPLATE { &read_template::KERNEL } else { &read_spec::KERNEL });
}

impl<const TEMPLATE: bool> FormatLayout<TEMPLATE> {
    fn fill<'a>(&self, value: &Value<'a>, context: &Context<'a>) -> Result<Option<&'a str>, Fault> {
        let parts = self.0.as_ref().map_err(Fault::clone)?;
        let write = |out: &mut String| {
            for part in parts {
                match part {
                    FormatPart::Literal(text) => out.push_str(text),
                    FormatPart::Field(field) => field.write(value, context, out)?,
                }
            }
            Ok(())
        };
        (!value.is_none()).then(|| context.scratch.try_write(write)).transpose()
    }
}

enum FormatPart {
    Literal(String),
    Field(FieldSpec),
}

/// A spec in each of its readings, since it is the value that decides among them.
struct FieldSpec {
    conversion: Option<Conversion>,
    is_plain: bool,
    spec: Result<Spec, Fault>,
    codes: Result<Strftime, Fault>,
}

impl FieldSpec {
    fn new(conversion: Option<Conversion>, spec: &str) -> Self {
        let codes = Strftime::new(spec).map_err(bad_format);
        Self { conversion, is_plain: spec.is_empty(), spec: Spec::parse(spec).map_err(bad_format), codes }
    }

    fn write<'a>(&self, value: &Value<'a>, context: &Context<'a>, out: &mut String) -> Result<(), Fault> {
        let repr = || context.write(|out| value.write_repr(out));
        let converted = self.conversion.map(|conversion| match conversion {
            Conversion::Str => context.text_of(value).into(),
            Conversion::Repr => repr().into(),
            Conversion::Ascii => context.write(|out| text::write_ascii(repr(), out)).into(),
        });
        let value = converted.as_ref().unwrap_or(value);
        if self.is_plain {
            value.write(out);
            return Ok(());
        }
        let spec = || self.spec.as_ref().map_err(Fault::clone);
        let written = match *value {
            Value::Date(day) => return self.write_moment(day.into(), out),
            Value::DateTime(moment) => return self.write_moment(moment, out),
            Value::Text(ref text) => spec()?.write_text(text, out),
            Value::Float(float) => spec()?.write_float(float, out),
            _ => match value.to_integer() {
                Some(whole) => spec()?.write_int(&whole, out),
                None => return Err(Fault::misfit(value, "text, a number or a date").of_operand(0)),
            },
        };
        written.map_err(|error| bad_format(error).of_operand(0))
    }

    fn write_moment(&self, moment: DateTime, out: &mut String) -> Result<(), Fault> {
        self.codes.as_ref().map(|codes| codes.write(moment, out)).map_err(Fault::clone)
    }
}
