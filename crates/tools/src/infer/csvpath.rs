//! Starter rules as a csvpath: one `line()` schema, and a rule for each set of values.

use shardpath_compiler::Language;
use shardpath_engine::input::{Format, Input};
use shardpath_scalar::date::{self, Date, fixed};
use shardpath_scalar::text::{self, printable};
use shardpath_scalar::{address, number};
use shardpath_vm::Headers;

use super::missing::Words;
use super::numbers::is_number;
use super::profile::{ColumnProfile, TableProfile};
use super::settings::InferredSetting;
use super::types::{Family, Type, formats, is_truth};
use super::{RuleWriter, pattern_of};

/// Its fields would set modes, so it holds no colon and no text of the user's.
const PREFACE: &str = "\
~ Starter rules, to be edited. A type lets an empty cell pass unless it has \"notnone\", and takes
  bounds with the maximum first, as in integer(#qty, 100, 1). \"distinct\" refuses repeats. ~";
const MEMBER_SEPARATOR: &str = "---- CSVPATH ----";
const UUID_LENGTH: usize = 36;

pub(super) struct CsvPathWriter {
    types: Vec<Type>,
    /// The words for missing, if they are stated.
    missing: Option<Vec<String>>,
}

impl CsvPathWriter {
    pub(super) fn new(missing: Option<Vec<String>>) -> Self {
        let function = |format: &str| if format.contains("%M") { "datetime" } else { "date" };
        let moments = formats().map(|format| Type::moment(&format, function(&format), |_| true));
        let others = [
            Type::new("ISO dates", "datetime", is_iso_moment).of(Family::Moments),
            Type::new("numbers", "decimal", is_number).of(Family::Numbers),
            Type::new("true or false", "boolean", is_truth),
            Type::new("UUIDs", "uuid", |text| text.len() == UUID_LENGTH && address::is_uuid(text)),
            Type::new("email addresses", "email", address::is_email),
            Type::new("URLs", "url", address::is_url),
        ];
        Self { types: moments.chain(others).collect(), missing }
    }

    fn function_of(&self, column: &ColumnProfile) -> &str {
        match (column.kind(&self.types), column.numbers()) {
            (Some(kind), _) if kind.family != Family::Numbers => &kind.rule,
            (_, Some(numbers)) if numbers.code_pattern().is_none() => {
                if numbers.are_whole(column.mark) {
                    "integer"
                } else {
                    "decimal"
                }
            }
            _ => "string",
        }
    }

    fn type_of(&self, column: &ColumnProfile, reference: &str) -> String {
        let format = column.kind(&self.types).and_then(|kind| kind.format.as_ref());
        let format = format.map(|format| format!(", \"{format}\""));
        let (qualifier, arguments) = match (column.is_required(), column.has_none_words) {
            (false, _) => ("", format.unwrap_or_default()),
            (true, false) => (".notnone", format.unwrap_or_default()),
            // `notnone` would refuse the word `None`.
            (true, true) => ("", ", none(), 1".into()),
        };
        format!("{}{qualifier}({reference}{arguments})", self.function_of(column))
    }

    /// The rule for a column that some lines end before, and so no schema for all lines can have.
    fn optional_rule(&self, column: &ColumnProfile, HeaderName { reference, .. }: &HeaderName) -> String {
        let check = self.type_of(column, reference);
        match self.function_of(column) {
            // Outside a schema, these have no error for a misfit.
            "email" | "url" | "uuid" => {
                format!("    exists.nocontrib({reference}) -> line(wildcard(), {check}, wildcard())\n")
            }
            _ => format!("    {check}\n"),
        }
    }

    /// The keys of JSONL have no order, so each has a rule of its own.
    fn rules_by_key(
        &self,
        columns: &[(&ColumnProfile, HeaderName)],
        fields: &[InferredSetting],
        comments: &[String],
    ) -> String {
        let (mut types, mut others, mut comments) = (String::new(), String::new(), comments.to_vec());
        for (column, header) in columns {
            let (function, key) = (self.function_of(column), column.title());
            if header.reference == format!("#{}", header.index) {
                comments.push(format!("No rule can name the key {}.", printable(&key)));
            } else if column.has_other_values && !matches!(function, "integer" | "decimal" | "boolean") {
                comments.push(format!("No type suits the values of {}.", printable(&key)));
            } else {
                types += &match function {
                    "email" | "url" | "uuid" if column.is_required() => {
                        format!("    line(wildcard(), {}, wildcard())\n", self.type_of(column, &header.reference))
                    }
                    _ => self.optional_rule(column, header),
                };
                others.extend(self.text_rule(column, header).filter(|_| !column.has_other_values));
            }
        }
        csvpath(
            fields,
            "*",
            comments.into_iter(),
            &if types.is_empty() { "    yes()\n".into() } else { types + &others },
        )
    }

    /// The rule for text that has a set of values, or that is a code.
    fn text_rule(
        &self,
        column: &ColumnProfile,
        HeaderName { reference, field, word, .. }: &HeaderName,
    ) -> Option<String> {
        let is_plain = |value: &&str| !value.contains(|c: char| matches!(c, '"' | '|') || c.is_control());
        let (test, name, problem) = match column.choices(&self.types) {
            Some(values) if values.iter().all(is_plain) => {
                (format!("in({reference}, \"{}\")", values.join("|")), "unknown", "a known value")
            }
            Some(values) => {
                let pattern = values.into_iter().map(pattern_of).collect::<Vec<_>>().join("|");
                (format!("exact({reference}, /{pattern}/)"), "unknown", "a known value")
            }
            None => (format!("exact({reference}, /{}/)", column.numbers()?.code_pattern()?), "bad", "a valid code"),
        };
        let condition = match column.is_required() {
            true => format!("not.nocontrib({test})"),
            false => format!("and.nocontrib({reference}, not({test}))"),
        };
        Some(format!("\n    {condition} ->\n        error.{name}_{word}(\"$.headers.{field} is not {problem}\")\n"))
    }
}

impl RuleWriter for CsvPathWriter {
    const LANGUAGE: Language = Language::CsvPath;

    fn types(&self) -> &[Type] {
        &self.types
    }

    #[inline]
    fn content<'c>(&self, cell: &'c str) -> Option<&'c str> {
        let is_missing = |cell| self.missing.as_ref().is_some_and(|words| text::is_among(cell, words));
        Some(text::strip(cell)).filter(|cell| !cell.is_empty() && !is_missing(cell))
    }

    #[inline]
    fn word(&self, cell: &str) -> Option<Words> {
        Words::of(cell).filter(|_| self.missing.is_none())
    }

    fn write(
        &self,
        table: &TableProfile,
        input: &Input,
        fields: &[InferredSetting],
        comments: &[String],
    ) -> Result<String, String> {
        let names = Headers::new(table.columns.iter().map(|column| Headers::clean(&column.name)).collect());
        // A separator at the end of each line makes no column.
        let used = table.columns.iter().rposition(|column| !column.is_unused()).map_or(1, |last| last + 1);
        let columns = table.columns[..used].iter().enumerate();
        let columns: Vec<_> = columns.map(|(index, column)| (column, HeaderName::new(column, &names, index))).collect();
        if input.format == Format::Jsonl {
            return Ok(self.rules_by_key(&columns, fields, comments));
        }
        let (common, optional) = columns.split_at(used.min(table.least_width));

        let is_open = table.long.is_some() || !optional.is_empty();
        let types = common.iter().map(|(column, header)| self.type_of(column, &header.in_schema));
        let types = types.chain(is_open.then(|| "wildcard()".into())).collect::<Vec<_>>().join(",\n        ");
        let others = optional.iter().map(|(column, header)| self.optional_rule(column, header));
        let others: String =
            others.chain(columns.iter().filter_map(|(column, header)| self.text_rule(column, header))).collect();

        let by_index = columns.iter().enumerate().filter(|(index, (column, header))| {
            let is_used = *index >= common.len() || self.text_rule(column, header).is_some();
            *if is_used { &header.reference } else { &header.in_schema } == format!("#{index}")
        });
        let legend = by_index.map(|(index, (column, _))| format!("#{index} is {}.", printable(&column.title())));
        // Blank lines above the header row have numbers too.
        let first = 1 + input.header(true).map_or(0, |(line, _)| line);
        let components = format!("    line(\n        {types}\n    )\n{others}");
        Ok(csvpath(fields, &format!("{first}*"), comments.iter().cloned().chain(legend), &components))
    }
}

fn csvpath(fields: &[InferredSetting], scan: &str, comments: impl Iterator<Item = String>, components: &str) -> String {
    // A tilde would end the comment.
    let comments = comments.map(|line| line.replace('~', "∼")).collect::<Vec<_>>().join("\n      ");
    let fields = fields.iter().filter_map(|field| Some(format!("use-{}: {}", field.name, field.value.as_ref()?)));
    let fields = fields.collect::<Vec<_>>().join("\n  ");
    let fields = if fields.is_empty() { fields } else { format!("~ {fields} ~\n") };
    format!("{PREFACE}\n{fields}$[{scan}][\n    ~ {comments} ~\n\n{components}]\n")
}

/// How rules refer to a column: by its name if CsvPath can spell that, and else by its index.
struct HeaderName {
    index: usize,
    reference: String,
    /// A name of digits is an index, but in a schema.
    in_schema: String,
    /// What stands for it in a message.
    field: String,
    /// What stands for it in the name of a rule.
    word: String,
}

impl HeaderName {
    fn new(column: &ColumnProfile, headers: &Headers, index: usize) -> Self {
        let (name, cleaned) = (text::strip(&column.name), &headers.names()[index]);
        let is_usable = !cleaned.trim().is_empty()
            && !name.contains('"')
            && printable(name) == name
            && !name.contains(MEMBER_SEPARATOR)
            && headers.find(name) == Some(index)
            && headers.names().iter().filter(|&other| other == cleaned).count() == 1;
        let word: String = name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let is_bare = word == name && name.is_ascii() && !name.starts_with(|first: char| first.is_ascii_digit());
        let by_name = if is_bare { format!("#{name}") } else { format!("#\"{name}\"") };
        if !is_usable || number::is_digits(name) {
            let in_schema = if is_usable { by_name } else { format!("#{index}") };
            return Self {
                index,
                reference: format!("#{index}"),
                in_schema,
                field: index.to_string(),
                word: index.to_string(),
            };
        }
        let field = match is_bare {
            true => name.to_owned(),
            false if name.contains(['\'', '$', '\n']) => index.to_string(),
            false => format!("'{name}'"),
        };
        let word = word.split('_').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
        let word = if word.is_empty() { index.to_string() } else { word };
        Self { index, reference: by_name.clone(), in_schema: by_name, field, word }
    }
}

/// With any time and zone, or none, as when only some of a column's times have a fraction.
fn is_iso_moment(text: &str) -> bool {
    let is_timed = matches!(text.as_bytes().get(10..14), None | Some([b'T' | b' ', _, _, b':']));
    is_timed && text.get(..10).and_then(fixed::xsd_date).is_some() && date::guess(text, Date::ZERO).is_some()
}
