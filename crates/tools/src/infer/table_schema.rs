//! Starter rules as a Table Schema.

use serde_json::{Value, json};
use shardpath_compiler::Language;
use shardpath_engine::input::Input;
use shardpath_scalar::field::{FieldType, JsonKind, MomentFormat, MomentKind, NumberSpelling, TextFormat};
use shardpath_scalar::{number, text};

use super::RuleWriter;
use super::missing::Words;
use super::profile::{ColumnProfile, TableProfile};
use super::settings::InferredSetting;
use super::types::{Family, Type, formats};

const PROFILE: &str = "https://datapackage.org/profiles/2.0/tableschema.json";
/// JSON that nests deeper than this is text, whatever limit a run has.
const NESTING: usize = 20;

pub(super) struct TableSchemaWriter {
    /// The rule of each is the JSON of a field's descriptor.
    types: Vec<Type>,
    /// The stated words for missing.
    missing: Vec<String>,
}

impl TableSchemaWriter {
    pub(super) fn new(missing: Vec<String>) -> Self {
        let of = |label, descriptor: Value, kind: FieldType| {
            Type::new(label, &descriptor.to_string(), move |cell| kind.fits(cell))
        };
        let iso = |label, name, kind| {
            of(label, json!({"type": name}), FieldType::Moment(kind, MomentFormat::iso())).of(Family::Moments)
        };
        let standard = [
            iso("ISO dates", "date", MomentKind::Date),
            iso("ISO dates with times", "datetime", MomentKind::DateTime),
            iso("times", "time", MomentKind::Time),
        ];
        let moments = formats().map(|format| {
            let name = match (format.contains("%d"), format.contains("%M")) {
                (true, false) => "date",
                (true, true) => "datetime",
                (false, _) => "time",
            };
            Type::moment(&format, &json!({"type": name, "format": format}).to_string(), |_| true)
        });
        let spelt = |decimal: &str| NumberSpelling { decimal: decimal.into(), ..NumberSpelling::default() };
        let numeric = |label, descriptor: Value, kind: FieldType| {
            Type::new(label, &descriptor.to_string(), move |cell| !is_code(cell) && kind.fits(cell)).of(Family::Figures)
        };
        let string =
            |label, format: &str, kind| of(label, json!({"type": "string", "format": format}), FieldType::Text(kind));
        let others = [
            numeric("whole numbers", json!({"type": "integer"}), FieldType::Integer(spelt("."))),
            numeric("numbers", json!({"type": "number"}), FieldType::Number(spelt("."))).widening(),
            // With three digits after it, a comma may as well set off thousands.
            Type::new("numbers", &json!({"type": "number", "decimalChar": ","}).to_string(), {
                let kind = FieldType::Number(spelt(","));
                move |cell| {
                    !is_code(cell)
                        && cell.rsplit_once(',').is_none_or(|(_, places)| places.len() != 3)
                        && kind.fits(cell)
                }
            })
            .of(Family::Figures),
            Type::new(
                "codes",
                &json!({"type": "string", "constraints": {"pattern": "[0-9]+"}}).to_string(),
                number::is_digits,
            ),
            of("true or false", json!({"type": "boolean"}), FieldType::boolean()),
            string("UUIDs", "uuid", TextFormat::Uuid),
            string("email addresses", "email", TextFormat::Email),
            Type::new("URLs", &json!({"type": "string", "format": "uri"}).to_string(), |cell| {
                cell.starts_with("http") && FieldType::Text(TextFormat::Uri).fits(cell)
            }),
            of("JSON objects", json!({"type": "object"}), FieldType::Json(JsonKind::Object, NESTING)),
            of("JSON arrays", json!({"type": "array"}), FieldType::Json(JsonKind::Array, NESTING)),
        ];
        Self { types: standard.into_iter().chain(moments).chain(others).collect(), missing }
    }

    fn field(&self, column: &ColumnProfile) -> Value {
        let (kind, mut field) =
            (column.kind(&self.types), json!({"name": text::strip(&column.name), "type": "string"}));
        if let Some(Value::Object(described)) = kind.and_then(|kind| serde_json::from_str(&kind.rule).ok()) {
            described.into_iter().for_each(|(key, value)| field[key] = value);
        }
        let words = if kind.is_some_and(Type::is_quantity) { column.words.spelt() } else { Vec::new() };
        if column.is_required() && words.is_empty() {
            field["constraints"]["required"] = true.into();
        }
        if let Some(values) = column.choices(&self.types) {
            field["constraints"]["enum"] = values.into();
        }
        if !words.is_empty() {
            field["missingValues"] = [vec![String::new()], words].concat().into();
        }
        field
    }
}

/// Whether it starts with a zero that a number would lose, or is a word.
fn is_code(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]) || !cell.ends_with(|last: char| last.is_ascii_digit())
}

impl RuleWriter for TableSchemaWriter {
    const LANGUAGE: Language = Language::TableSchema;

    fn types(&self) -> &[Type] {
        &self.types
    }

    #[inline]
    fn content<'c>(&self, cell: &'c str) -> Option<&'c str> {
        (!cell.is_empty() && !text::is_among(cell, &self.missing)).then_some(cell)
    }

    #[inline]
    fn word(&self, cell: &str) -> Option<Words> {
        Words::as_spelt(cell)
    }

    fn write(
        &self,
        table: &TableProfile,
        _: &Input,
        _: &[InferredSetting],
        comments: &[String],
    ) -> Result<String, String> {
        if let Some((line, count)) = table.short.map(|line| (line, "fewer")).or(table.long.map(|line| (line, "more"))) {
            return Err(format!("line {line} has {count} cells than the header, which no Table Schema allows"));
        }
        let fields = Vec::from_iter(table.columns.iter().map(|column| self.field(column)));
        Ok(format!("{:#}\n", json!({"$schema": PROFILE, "description": comments.join(" "), "fields": fields})))
    }
}
