//! From the `type` and the `format` of a field to the way that its cells are read.

use shardpath_scalar::field::{FieldType, JsonKind, MomentFormat, MomentKind, NumberSpelling, TextFormat};

use super::Parser;
use crate::descriptor::{Content, Node};
use crate::diagnostic::{Diagnostic, mistake};

const TYPES: [&str; 16] = [
    "string",
    "integer",
    "number",
    "boolean",
    "date",
    "time",
    "datetime",
    "year",
    "yearmonth",
    "duration",
    "object",
    "array",
    "list",
    "geopoint",
    "geojson",
    "any",
];
/// How many of those an item of a list may have.
const ITEM_TYPES: usize = 7;

impl Parser<'_> {
    pub(super) fn field_type(&self, field: &Node) -> Result<FieldType, Diagnostic> {
        let name = field.optional("type", |name| name.choice("type", &TYPES.map(|name| (name, name))))?;
        self.type_named(name.unwrap_or("any"), field)
    }

    fn type_named(&self, name: &str, field: &Node) -> Result<FieldType, Diagnostic> {
        let json = |kind| FieldType::Json(kind, self.nesting_limit);
        Ok(match name {
            "string" => {
                use TextFormat::{Base64, Email, Uri, Uuid};
                let formats = [("email", Email), ("uri", Uri), ("binary", Base64), ("uuid", Uuid)];
                FieldType::Text(format(field, &formats)?.unwrap_or(TextFormat::Any))
            }
            "integer" => FieldType::Integer(spelling(field, true)?),
            "number" => FieldType::Number(spelling(field, false)?),
            "boolean" => {
                let mut kind = FieldType::boolean();
                if let FieldType::Boolean { truths, falsehoods } = &mut kind {
                    for (key, words) in [("trueValues", truths), ("falseValues", falsehoods)] {
                        let Some(listed) = field.optional(key, Node::items)? else { continue };
                        *words = listed.iter().map(|word| word.word().map(str::to_owned)).collect::<Result<_, _>>()?;
                    }
                }
                kind
            }
            "date" => FieldType::Moment(MomentKind::Date, self.moment_format(field)?),
            "time" => FieldType::Moment(MomentKind::Time, self.moment_format(field)?),
            "datetime" => FieldType::Moment(MomentKind::DateTime, self.moment_format(field)?),
            "year" => FieldType::Year,
            "yearmonth" => FieldType::YearMonth,
            "duration" => FieldType::Duration,
            "object" => json(JsonKind::Object),
            "array" => json(JsonKind::Array),
            "list" => {
                let names = TYPES.map(|name| (name, name));
                let item =
                    field.optional("itemType", |name| name.choice("type of items called", &names[..ITEM_TYPES]))?;
                let plain = Node { content: Content::Null, span: field.span.clone() };
                let delimiter = field.optional("delimiter", filled_text)?.unwrap_or(",");
                FieldType::List(self.type_named(item.unwrap_or("string"), &plain)?.into(), delimiter.into())
            }
            "geopoint" => {
                let formats = [("array", JsonKind::PointArray), ("object", JsonKind::PointObject)];
                format(field, &formats)?.map_or(FieldType::Point, json)
            }
            "geojson" => json(format(field, &[("topojson", JsonKind::TopoJson)])?.unwrap_or(JsonKind::GeoJson)),
            _ => FieldType::TEXT,
        })
    }

    fn moment_format(&self, field: &Node) -> Result<MomentFormat, Diagnostic> {
        let Some(node) = field.stated("format") else { return Ok(MomentFormat::iso()) };
        let refused = |message: String| Diagnostic::error("bad-argument", message, node.span.clone());
        match node.text()?.trim_start_matches("fmt:") {
            "default" => Ok(MomentFormat::iso()),
            "any" => Ok(MomentFormat::any(self.options.and_then(|options| options.conventions.date_order))),
            source if source.contains('%') => MomentFormat::pattern(source).map_err(|error| refused(error.to_string())),
            source => Err(refused(format!("no date or time has the format `{source}`"))
                .help("write `default`, `any`, or a format of strptime such as `%d/%m/%Y`")),
        }
    }
}

/// The field's format among these, unless it is the default.
fn format<T: Copy>(field: &Node, formats: &[(&str, T)]) -> Result<Option<T>, Diagnostic> {
    let all = Vec::from_iter([("default", None)].into_iter().chain(formats.iter().map(|&(name, it)| (name, Some(it)))));
    Ok(field.optional("format", |name| name.choice("format", &all))?.flatten())
}

fn spelling(field: &Node, is_whole: bool) -> Result<NumberSpelling, Diagnostic> {
    let group = field.optional("groupChar", Node::text)?.unwrap_or_default();
    let usual = if is_whole && group == "." { "," } else { "." };
    let decimal = field.optional("decimalChar", filled_text)?.unwrap_or(usual);
    if let Some(node) = field.stated("groupChar").filter(|_| group == decimal) {
        let help = "give the field a `decimalChar` that differs from it";
        return Err(
            mistake(format!("`{group}` cannot mark both groups and the fraction"), node.span.clone()).help(help)
        );
    }
    let is_bare = field.optional("bareNumber", Node::truth)?.unwrap_or(true);
    Ok(NumberSpelling { decimal: decimal.into(), group: group.into(), is_bare })
}

fn filled_text(node: &Node) -> Result<&str, Diagnostic> {
    node.as_text().filter(|text| !text.is_empty()).ok_or_else(|| node.expected("a string that is not empty"))
}

/// What a cell of the type is, for a message.
pub(super) fn noun(kind: &FieldType) -> String {
    let noun = match kind {
        FieldType::Text(TextFormat::Any) => "a string",
        FieldType::Text(TextFormat::Email) => "an email address",
        FieldType::Text(TextFormat::Uri) => "a URI",
        FieldType::Text(TextFormat::Uuid) => "a UUID",
        FieldType::Text(TextFormat::Base64) => "base64",
        FieldType::Integer(_) => "an integer",
        FieldType::Number(spelling) if spelling.decimal == "." => "a number",
        FieldType::Number(spelling) => return format!("a number with the decimal mark {:?}", spelling.decimal),
        FieldType::Boolean { .. } => "a boolean",
        FieldType::Moment(kind, format) => {
            let (noun, iso) = match kind {
                MomentKind::Date => ("a date", "YYYY-MM-DD"),
                MomentKind::Time => ("a time", "hh:mm:ss"),
                MomentKind::DateTime => ("a date and time", "YYYY-MM-DDThh:mm:ss"),
            };
            let form = format.source().or(format.is_iso().then_some(iso));
            return form.map_or_else(|| noun.into(), |form| format!("{noun} in the format {form}"));
        }
        FieldType::Year => "a year",
        FieldType::YearMonth => "a month in the format YYYY-MM",
        FieldType::Duration => "a duration",
        FieldType::Point | FieldType::Json(JsonKind::PointArray | JsonKind::PointObject, _) => {
            "a longitude with a latitude"
        }
        FieldType::Json(JsonKind::Object, _) => "a JSON object",
        FieldType::Json(JsonKind::Array, _) => "a JSON array",
        FieldType::Json(JsonKind::GeoJson, _) => "GeoJSON",
        FieldType::Json(JsonKind::TopoJson, _) => "TopoJSON",
        FieldType::List(item, _) => return format!("a list of which each item is {}", noun(item)),
    };
    noun.into()
}
