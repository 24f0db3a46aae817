//! Starter rules as a csvpath: one `line()` schema, and a rule for each set of values.

use shardpath_scalar::date::{self, Date, fixed};
use shardpath_scalar::notation::DecimalMark;
use shardpath_scalar::number::Amount;
use shardpath_scalar::{address, number, text};
use shardpath_vm::Headers;

use super::profile::{Column, Table};
use super::types::{Type, formats, is_truth};
use super::{Target, pattern_of};
use crate::input::Input;
use crate::output::printable;

/// Its fields would set modes, so it holds no colon and no text of the user's.
const PREFACE: &str = "\
~ Starter rules, to be edited. A type lets an empty cell pass unless it has \"notnone\", and takes
  bounds with the maximum first, as in integer(#qty, 100, 1). \"distinct\" refuses repeats. ~";
const UUID_LENGTH: usize = 36;

pub(super) struct CsvPath(Vec<Type>);

impl CsvPath {
    pub(super) fn new() -> Self {
        let function = |format: &str| if format.contains("%M") { "datetime" } else { "date" };
        let moments = formats().map(|format| Type::moment(&format, function(&format), |_| true));
        let others = [
            Type::new("ISO dates", "datetime", is_iso_moment),
            Type::new("whole numbers", "integer", is_integer),
            Type::new("numbers", "decimal", is_decimal).widening(),
            Type::new("true or false", "boolean", is_truth),
            Type::new("UUIDs", "uuid", |text| text.len() == UUID_LENGTH && address::is_uuid(text)),
            Type::new("email addresses", "email", address::is_email),
            Type::new("URLs", "url", address::is_url),
        ];
        Self(moments.chain(others).collect())
    }

    fn type_of(&self, column: &Column, header: &Header) -> String {
        // `url` refuses a cell that is missing, as opposed to empty.
        let kind = column.kind(&self.0).filter(|kind| kind.rule != "url" || !column.has_gaps);
        let function = kind.map_or("string", |kind| &kind.rule);
        let format = kind.and_then(|kind| kind.format.as_ref()).map(|format| format!(", \"{format}\""));
        let (qualifier, arguments) = match (column.is_required(), column.has_none_words) {
            (false, _) => ("", format.unwrap_or_default()),
            (true, false) => (".notnone", format.unwrap_or_default()),
            // `notnone` would refuse the word `None`.
            (true, true) => ("", ", none(), 1".into()),
        };
        format!("{function}{qualifier}({}{arguments})", header.reference)
    }

    fn choice_rule(&self, column: &Column, header: &Header) -> Option<String> {
        let (values, Header { reference, field, word }) = (column.choices(&self.0)?, header);
        let is_plain = |value: &&str| !value.contains(|c: char| matches!(c, '"' | '|') || c.is_control());
        let test = match values.iter().all(is_plain) {
            true => format!("in({reference}, \"{}\")", values.join("|")),
            false => {
                format!("exact({reference}, /{}/)", values.into_iter().map(pattern_of).collect::<Vec<_>>().join("|"))
            }
        };
        let condition = match column.is_required() {
            true => format!("not.nocontrib({test})"),
            false => format!("and.nocontrib({reference}, not({test}))"),
        };
        Some(format!(
            "\n    {condition} ->\n        error.unknown_{word}(\"$.headers.{field} is not a known value\")\n"
        ))
    }
}

impl Target for CsvPath {
    fn types(&self) -> &[Type] {
        &self.0
    }

    #[inline]
    fn content<'c>(&self, cell: &'c str) -> Option<&'c str> {
        Some(text::strip(cell)).filter(|cell| !cell.is_empty())
    }

    fn write(&self, table: &Table, input: &Input, comments: &[String]) -> Result<String, String> {
        let names = Headers::new(table.columns.iter().map(|column| Headers::clean(&column.name)).collect());
        let headers: Vec<Header> = (0..table.columns.len()).map(|index| Header::new(&names, index)).collect();
        let columns = || table.columns.iter().zip(&headers);

        let by_index =
            names.names().iter().enumerate().filter(|&(index, _)| headers[index].reference == format!("#{index}"));
        let legend = by_index.map(|(index, name)| format!("#{index} is {}.", printable(&format!("{name:?}"))));
        // A tilde would end the comment.
        let comments: Vec<String> = comments.iter().cloned().chain(legend).map(|line| line.replace('~', "∼")).collect();
        let skip = if table.empty_rows > 0 { "    skip(not(any(headers())))\n\n" } else { "" };
        let types = columns().map(|(column, header)| self.type_of(column, header));
        let types: Vec<String> = types.chain(table.long.map(|_| "wildcard()".into())).collect();
        let choices: String = columns().filter_map(|(column, header)| self.choice_rule(column, header)).collect();
        // Blank lines above the header row have numbers too.
        let first = 1 + input.header(true).map_or(0, |(line, _)| line);
        let (comments, types) = (comments.join("\n      "), types.join(",\n        "));
        Ok(format!(
            "{PREFACE}\n$[{first}*][\n    ~ {comments} ~\n\n{skip}    line(\n        {types}\n    )\n{choices}]\n"
        ))
    }
}

/// How rules refer to a column: by its name if CsvPath can spell that, and else by its index.
struct Header {
    reference: String,
    /// What stands for it in a message.
    field: String,
    /// What stands for it in the name of a rule.
    word: String,
}

impl Header {
    fn new(headers: &Headers, index: usize) -> Self {
        let name = &headers.names()[index];
        let is_usable = name.contains(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c))
            && name == name.trim()
            && headers.find_exactly(name) == Some(index);
        if !is_usable {
            return Self { reference: format!("#{index}"), field: index.to_string(), word: index.to_string() };
        }
        let word = name.replace(['-', '.', ' '], "_");
        match word == *name && name.is_ascii() {
            true => Self { reference: format!("#{name}"), field: name.clone(), word },
            false => Self { reference: format!("#\"{name}\""), field: index.to_string(), word },
        }
    }
}

/// With any time and zone, or none, as when only some of a column's times have a fraction.
fn is_iso_moment(text: &str) -> bool {
    let is_timed = matches!(text.as_bytes().get(10..14), None | Some([b'T' | b' ', _, _, b':']));
    is_timed && text.get(..10).and_then(fixed::xsd_date).is_some() && date::guess(text, Date::ZERO).is_some()
}

fn is_integer(text: &str) -> bool {
    let is_whole = |amount: Amount| amount.is_evident() && number::plain_int(amount.plain()).is_some();
    number::quick_int(text).is_some() || Amount::read(text, DecimalMark::Point).is_some_and(is_whole)
}

fn is_decimal(text: &str) -> bool {
    let is_finite = |amount: Amount| amount.is_evident() && amount.to_float().is_finite();
    number::quick_float(text).is_some() || Amount::read(text, DecimalMark::Point).is_some_and(is_finite)
}
