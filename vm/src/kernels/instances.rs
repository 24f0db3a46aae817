//! Rows, cells and records as instances of a JSON Schema.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use shardpath_scalar::field::{FieldType, JsonKind, NumberSpelling, write_json_string};
use shardpath_scalar::json;

use crate::host::{JsonSchema, SchemaSource, Violation};
use crate::lift::{KernelCall, Object, Rest, Verbatim};
use crate::{Column, Context, Effect, Fault, Kernel, Value};

/// What the cells of one column are read as. A cell that is nothing else is a string.
#[derive(Debug, Clone, Default)]
pub struct Property {
    /// The column's name.
    pub name: String,
    /// The types that are tried, in order.
    pub types: Vec<FieldType>,
    /// The cells that are strings whatever they look like.
    pub strings: Vec<String>,
}

impl Property {
    /// The type of a JSON number.
    pub fn number() -> FieldType {
        FieldType::Number(NumberSpelling::default())
    }

    fn write_value(&self, cell: &str, out: &mut String) {
        let start = out.len();
        for kind in self.types.iter().filter(|_| !self.strings.iter().any(|string| string == cell)) {
            let written = match kind {
                FieldType::Json(JsonKind::Object | JsonKind::Array, _) => kind.fits(cell).then(|| out.push_str(cell)),
                FieldType::Number(_) => {
                    kind.write_value(cell, out).filter(|()| out[start..].parse().is_ok_and(f64::is_finite))
                }
                _ => kind.write_value(cell, out),
            };
            if written.is_some() {
                return;
            }
            out.truncate(start);
        }
        write_json_string(cell, out);
    }
}

/// The columns that make up an instance.
#[derive(Debug, Clone)]
pub struct Properties(pub Vec<Property>);

/// A compiled schema.
#[derive(Clone)]
pub struct Validator(pub Arc<dyn JsonSchema>);

impl fmt::Debug for Validator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Validator").finish_non_exhaustive()
    }
}

impl Object for Properties {}
impl Object for Validator {}

kernel! {
    /// The JSON object that has each of these cells but the empty ones.
    pub fn object_of_cells(properties: &Properties, context: &Context<'a>, cells: Rest<'_, 'a>) -> Verbatim<&'a str> {
        Verbatim(context.write(|object| {
            let mut properties = properties.0.iter();
            object.push('{');
            cells.each(|cell| {
                let Some((property, cell)) = properties.next().zip(cell.as_text().filter(|cell| !cell.is_empty())) else { return };
                object.extend((!object.ends_with('{')).then_some(','));
                write_json_string(&property.name, object);
                object.push(':');
                property.write_value(cell, object);
            });
            object.push('}');
        }))
    }

    /// Checks a cell of JSON. The fault tells its first violation.
    pub fn check_cell(cell: &'a str, validator: &Validator, column: &'a str) -> Result<bool, Fault> {
        match validator.0.violations(cell).into_iter().next() {
            Some(violation) => Err(Fault::worded("schema", violation.located()).in_short("does not fit its JSON Schema").about(column.into(), cell)),
            None => Ok(true),
        }
    }

    /// Checks a record against the JSON Schema in a file. The fault tells its first violation.
    pub fn check_record(record: Option<&'a str>, schema: Option<&'a str>, context: &Context<'a>) -> Result<bool, Fault> {
        let name = schema.ok_or_else(|| Fault::outage("the name of the schema's file has no value"))?;
        let validator = context.scratch.prepared.get("jsonschema", name, || {
            let compiled = context.host().json_schema(SchemaSource::File(Path::new(name)), context.settings);
            compiled.map(|schema| Value::object(Validator(schema))).map_err(|mistake| Fault::outage(mistake.message))
        })?;
        let validator: &Validator = validator.as_object().expect("it was just prepared");
        match record.and_then(|record| validator.0.violations(record).into_iter().next()) {
            Some(violation) => Err(Fault::new("violation", format_args!("the record does not fit {name}: {}", violation.located()))),
            None => Ok(true),
        }
    }
}

/// Whether the input has a JSON value on each line.
pub static HAS_RECORDS: Kernel = Kernel::by_hand("has_records", Effect::Line, |call, out| {
    out.fill(call.rows, call.context.lines.has_json_records().into());
})
.giving_truths();

/// The line's own text, if the input has a JSON value on each line, and else None.
pub static RECORD: Kernel = Kernel::by_hand("record", Effect::Line, |KernelCall { rows, context, .. }, out| {
    rows.each(|row| out.set(row, context.lines.json_record(context.first + row).into()));
});

/// `instance validator`: a fault for each violation, which is about the column of its property. It is `True` if there
/// is none.
pub static CHECK_INSTANCE: Kernel =
    Kernel { fallible: true, ..Kernel::by_hand("check_instance", Effect::Line, check_instance).giving_truths() };

fn check_instance<'a>(KernelCall { rows, operands, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let Validator(schema) = operands.get(1).object(0).expect("it is a constant");
    rows.each(|row| {
        let instance = operands.get(0).get(row);
        let instance = instance.as_text();
        let violations = instance.map(|instance| schema.violations(instance)).unwrap_or_default();
        out.set(row, violations.is_empty().into());
        violations.into_iter().for_each(|violation| out.add_fault(row, fault(violation, instance.unwrap_or_default())));
    });
}

fn fault(violation: Violation, instance: &str) -> Fault {
    let is_nested = violation.pointer.matches('/').count() > 1 || violation.property.is_none();
    let message = if is_nested { violation.located() } else { violation.message };
    let fault = Fault::worded(violation.code, message).in_short(violation.gist);
    let Some(property) = violation.property else { return fault };
    let mut value = "";
    _ = json::outline(instance, usize::MAX, |key, span| {
        if key.is_some_and(|key| json::string(key) == property) {
            value = &instance[span];
        }
    });
    fault.about(property, &if value.starts_with('"') { json::string(value) } else { value.into() })
}
