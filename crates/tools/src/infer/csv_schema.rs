//! Starter rules as a CSV Schema.

use std::collections::HashSet;
use std::sync::OnceLock;

use shardpath_compiler::Language;
use shardpath_engine::input::Input;
use shardpath_scalar::date::fixed;
use shardpath_scalar::pattern::{Pattern, PatternOptions, Syntax};
use shardpath_scalar::{address, number, text};

use super::missing::Words;
use super::profile::{ColumnProfile, TableProfile};
use super::settings::InferredSetting;
use super::types::{Type, formats, is_truth};
use super::{RuleWriter, pattern_of};

/// The language has checks for few formats of dates. The others are patterns, made of these.
const DIRECTIVES: [(&str, &str); 14] = [
    (".", r"\."),
    ("%Y", r"\d{4}"),
    ("%y", r"\d\d"),
    ("%m", "(0?[1-9]|1[0-2])"),
    ("%d", r"(0?[1-9]|[12]\d|3[01])"),
    ("%b", "[A-Za-z]{3}"),
    ("%B", "[A-Za-z]{3,9}"),
    ("%H", r"([01]?\d|2[0-3])"),
    ("%I", "(0?[1-9]|1[0-2])"),
    ("%M", r"[0-5]\d"),
    ("%S", r"[0-5]\d"),
    ("%f", r"\d{1,6}"),
    ("%p", "[AaPp][Mm]"),
    ("%z", r"(Z|[-+]\d\d:?\d\d)"),
];

pub(super) struct CsvSchemaWriter {
    types: Vec<Type>,
    /// The stated words for missing.
    missing: Vec<String>,
}

impl CsvSchemaWriter {
    pub(super) fn new(missing: Vec<String>) -> Self {
        let checks = [
            Type::new("ISO dates", "xDate", |text| fixed::xsd_date(text).is_some()),
            Type::new("ISO dates with times", "xDateTimeTz", |text| fixed::xsd_date_time(text, true).is_some()),
            Type::new("ISO dates with times", "xDateTime", |text| fixed::xsd_date_time(text, false).is_some())
                .widening(),
            Type::new("times", "xTime", |text| fixed::xsd_time(text).is_some()),
            Type::moment("%d/%m/%Y", "ukDate", |text| fixed::uk_date(text).is_some()),
        ];
        let moments = formats().map(|format| {
            let pattern = DIRECTIVES.iter().fold(format.clone(), |pattern, (from, to)| pattern.replace(from, to));
            Type::moment(&format, &regex(&pattern), matcher(pattern))
        });
        let by_pattern = |label, pattern: &str| Type::new(label, &regex(pattern), matcher(pattern.into()));
        let others = [
            Type::new("whole numbers", "positiveInteger", number::is_digits),
            by_pattern("whole numbers", r"[-+]?\d+").widening(),
            by_pattern("numbers", r"[-+]?\d+(\.\d+)?").widening(),
            by_pattern("numbers", r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?").widening(),
            by_pattern("numbers", r"-?[$€£]?-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?"),
            by_pattern("numbers", r"-?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?( ?€)?"),
            Type::new("true or false", r#"regex("(?i)true|false")"#, is_truth),
            Type::new("UUIDs", "uuid4", text::is_uuid4),
            by_pattern("email addresses", r"[^@\s:/]+@[^@\s:/]+\.[A-Za-z]+"),
            Type::new("URLs", r#"starts("http") and uri"#, |text| {
                text.starts_with("http") && address::is_url(text) && address::is_uri(text)
            }),
        ];
        Self { types: checks.into_iter().chain(moments).chain(others).collect(), missing }
    }

    /// `header` is a test that only the header row passes, if that is checked like any other.
    fn rule(&self, column: &ColumnProfile, header: Option<&str>) -> String {
        let (kind, is_required) = (column.kind(&self.types), column.is_required());
        let check = (kind.map(|kind| kind.rule.clone()))
            .or_else(|| column.choices(&self.types).map(|values| one_of(&values)))
            .or_else(|| is_required.then(|| "notEmpty".into()));
        let Some(check) = check else { return String::new() };
        let header = header.map(|test| format!("{test} or ")).unwrap_or_default();
        let meaning = kind.filter(|kind| kind.rule.starts_with("regex")).map(|kind| format!("  // {}", kind.label));
        format!(" {header}{check}{}{}", if is_required { "" } else { " @optional" }, meaning.unwrap_or_default())
    }
}

impl RuleWriter for CsvSchemaWriter {
    const LANGUAGE: Language = Language::CsvSchema;

    fn types(&self) -> &[Type] {
        &self.types
    }

    #[inline]
    fn content<'c>(&self, cell: &'c str) -> Option<&'c str> {
        (cell.bytes().any(|byte| byte > b' ') && !text::is_among(cell, &self.missing)).then_some(cell)
    }

    fn word(&self, _: &str) -> Option<Words> {
        None
    }

    fn write(
        &self,
        table: &TableProfile,
        input: &Input,
        _: &[InferredSetting],
        comments: &[String],
    ) -> Result<String, String> {
        if let Some(line) = table.short {
            return Err(format!("line {line} has fewer cells than the header, which no CSV Schema allows"));
        }
        let mut lines = vec!["version 1.2".to_owned()];
        lines.extend(comments.iter().map(|comment| format!("// {comment}")));
        lines.extend(match input.dialect.delimiter {
            b',' => None,
            b'\t' => Some("@separator TAB".into()),
            other => Some(format!("@separator '{}'", char::from(other))),
        });
        lines.extend(table.long.is_none().then(|| format!("@totalColumns {}", table.columns.len())));
        lines.extend((table.rows == 0).then(|| "@permitEmpty".into()));

        let mut seen = HashSet::new();
        let has_names = table.columns.iter().all(|column| !column.name.contains('"') && seen.insert(&column.name));
        let header = (!has_names).then(|| {
            let named = table.columns.iter().position(|column| !column.name.trim().is_empty()).unwrap_or_default();
            lines.push(
                "// A name with a quote, or a repeated one, cannot be written here, so the header is a row.".into(),
            );
            lines.push("@noHeader".into());
            format!("${}/{}", numbered(named), one_of(&[&table.columns[named].name]))
        });
        for (index, column) in table.columns.iter().enumerate() {
            let name = if has_names { name(&column.name) } else { numbered(index) };
            lines.extend((!has_names).then(|| format!("// {:?}", column.name)));
            lines.push(format!("{name}:{}", self.rule(column, header.as_deref())));
        }
        Ok(lines.join("\n") + "\n")
    }
}

fn numbered(index: usize) -> String {
    format!("column{}", index + 1)
}

fn name(header: &str) -> String {
    let is_bare = !header.is_empty() && header.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    if is_bare { header.to_owned() } else { format!("\"{header}\"") }
}

fn one_of(values: &[&str]) -> String {
    let joined =
        |spell: fn(&str) -> String, between| values.iter().map(|value| spell(value)).collect::<Vec<_>>().join(between);
    match values {
        _ if values.iter().any(|value| value.contains(|c: char| c == '"' || c.is_control())) => {
            regex(&joined(pattern_of, "|"))
        }
        [only] => format!("is(\"{only}\")"),
        _ => format!("any({})", joined(|value| format!("\"{value}\""), ", ")),
    }
}

fn regex(pattern: &str) -> String {
    format!("regex(\"{pattern}\")")
}

/// Tests as `regex` does. Few patterns are ever needed, so each is compiled when it first is.
fn matcher(source: String) -> impl Fn(&str) -> bool + Sync {
    let (pattern, options) =
        (OnceLock::new(), PatternOptions { syntax: Syntax::Java, whole: true, ..PatternOptions::default() });
    move |text| {
        pattern.get_or_init(|| Pattern::new(&source, options).expect("the patterns are sound")).is_match(text)
            == Ok(true)
    }
}
