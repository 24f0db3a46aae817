//! Starter rules for a table, from what all its cells have in common.

mod csv_schema;
mod csvpath;
mod profile;
mod types;

use std::path::Path;

use shardpath_vm::Headers;

use self::profile::{Column, Table};
use self::types::Type;
use crate::input::{Data, Input, is_standard};
use crate::output::printable;
use crate::report::counted;
use crate::run::Survey;
use crate::{CompileOptions, Error, Language, Rules, RunOptions};

/// Rules that a table passes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inferred {
    /// The text of a rules file.
    pub rules: String,
    /// What the data leaves in doubt, or what looks wrong with it. The rules have these as comments too.
    pub warnings: Vec<String>,
}

/// What a language makes of cells, and how it writes rules.
trait Target: Sync {
    /// Its types, the most telling first.
    fn types(&self) -> &[Type];

    /// The text that its types see in a cell, unless the cell counts as blank.
    fn content<'c>(&self, cell: &'c str) -> Option<&'c str>;

    /// The text of the rules. The error says why the language has none that the table passes.
    fn write(&self, table: &Table, input: &Input, comments: &[String]) -> Result<String, String>;
}

/// Writes rules with each column's type, whether it is required, and its values if they are few.
///
/// Every cell is read, by the parsers that the rules will use. So the data passes the rules, if it is read with the
/// same options, and the rules are the same for any number of threads.
///
/// ```
/// use shardpath::{Language, RunOptions, input::Data};
///
/// let data = Data::Bytes { name: "stock.csv".into(), bytes: b"item,qty\nnut,4\ncam,\n".to_vec() };
/// let inferred = shardpath::infer(data, Language::CsvPath, &RunOptions::default())?;
/// assert!(inferred.rules.contains("string.notnone(#item)") && inferred.rules.contains("integer(#qty)"));
/// # Ok::<(), shardpath::Error>(())
/// ```
///
/// # Errors
/// Data that cannot be read, that is no table, or that no rules of the language would pass. A csv-sanity ruleset
/// cannot be asked for.
pub fn infer(data: Data, language: Language, options: &RunOptions) -> Result<Inferred, Error> {
    match language {
        Language::CsvPath => infer_in(&csvpath::CsvPath::new(), data, language, options),
        Language::CsvSchema => infer_in(&csv_schema::CsvSchema::new(), data, language, options),
        Language::CsvSanity => Err(Error::Usage("rules can be inferred in CsvPath and CSV Schema only".into())),
    }
}

fn infer_in(target: &impl Target, data: Data, language: Language, options: &RunOptions) -> Result<Inferred, Error> {
    let mut survey = Survey::open(data, options)?;
    let name = survey.input.name.clone();
    if !survey.is_table {
        return Err(Error::refusal(&name, "inferring rules needs a table with fixed columns: CSV, xlsx or Parquet"));
    }
    if language == Language::CsvSchema {
        survey.keep_empty_rows();
    }
    let mut head = survey.first_rows();
    let header = head.next().ok_or_else(|| Error::refusal(&name, "the file has no data"))?;
    let unread = Table::new(header, &head.collect::<Vec<_>>(), target);
    let parts = survey.visit(u64::MAX, || unread.clone(), |table, stretch| table.read(stretch, target))?;
    let table = parts.into_iter().fold(unread, Table::merge);

    let warnings: Vec<String> = survey.title_warning().into_iter().chain(doubts(&table, target)).collect();
    let source = if is_standard(Path::new(&name)) { "standard input" } else { &name };
    let origin = format!("Inferred from {} of {source}, which passes these rules.", counted(table.rows, "row"));
    let comments = [origin].into_iter().chain(reading(options)).chain(warnings.iter().map(|doubt| sentence(doubt)));
    let comments: Vec<String> = comments.map(|comment| printable(&comment).replace('\n', " ")).collect();
    let rules = target.write(&table, &survey.input, &comments).map_err(|reason| Error::refusal(&name, reason))?;
    match Rules::compile(&name, &rules, language, &CompileOptions::default()) {
        Ok(_) => Ok(Inferred { rules, warnings }),
        Err(refused) => {
            Err(Error::refusal(&name, format!("its rules do not compile: {}", refused.mistakes[0].message)))
        }
    }
}

/// The options without which the rules would see other cells.
fn reading(RunOptions { read, .. }: &RunOptions) -> Option<String> {
    let given = [
        ("--delimiter", read.delimiter.is_some()),
        ("--quotechar", read.quote.is_some()),
        ("--encoding", read.encoding.is_some()),
        ("--skip-lines", read.skip_lines > 0),
        ("--sheet", read.sheet.is_some()),
    ];
    let given: Vec<&str> = given.into_iter().filter_map(|(option, is_given)| is_given.then_some(option)).collect();
    (!given.is_empty()).then(|| format!("Run them with the same {}.", given.join(" and ")))
}

fn doubts(table: &Table, target: &impl Target) -> Vec<String> {
    let types = target.types();
    let mut typed = table.columns.iter().filter_map(|column| Some((column, column.kind(types)?))).peekable();
    let is_headless = typed.peek().is_some()
        && typed.all(|(column, kind)| target.content(&column.name).is_some_and(|name| kind.fits(name)));
    let of_table = [
        is_headless.then(|| "the first line is taken for the header row, but it looks like data".to_owned()),
        table
            .cut_short
            .map(|line| format!("line {line} has fewer cells than the header, so the last columns are optional")),
        table.long.map(|line| format!("line {line} has more cells than the header, so further cells are let pass")),
        (table.empty_rows > 0)
            .then(|| format!("the rules let {} of empty cells pass", counted(table.empty_rows, "row"))),
    ];
    of_table.into_iter().flatten().chain(table.columns.iter().filter_map(|column| doubt(column, types))).collect()
}

fn doubt(column: &Column, types: &[Type]) -> Option<String> {
    let name = Headers::clean(&column.name);
    if let Some([taken, other]) = column.rival_formats(types) {
        return Some(format!("the dates in {name:?} are taken as {taken}, but all fit {other} too"));
    }
    let (likely, count, (line, value)) = column.near_miss(types)?;
    let cells = counted(count, "cell");
    Some(format!("the column {name:?} would be {} but for {cells}, such as {value:?} on line {line}", likely.label))
}

fn sentence(text: &str) -> String {
    format!("{}{}.", text[..1].to_uppercase(), &text[1..])
}

/// A regular expression, in Python's and Java's dialect, that matches just this text and holds no quote or slash.
fn pattern_of(text: &str) -> String {
    let spelt = |character: char| match character {
        '"' | '/' => format!("\\x{:02x}", u32::from(character)),
        _ if character.is_control() => format!("\\x{:02x}", u32::from(character)),
        _ if r"\.^$*+?()[]{}|".contains(character) => format!("\\{character}"),
        _ => character.into(),
    };
    text.chars().map(spelt).collect()
}
