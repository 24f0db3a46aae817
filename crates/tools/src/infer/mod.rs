//! Starter rules for a table, from what all its cells have in common.

mod csv_schema;
mod csvpath;
mod dates;
mod footer;
mod missing;
mod notation;
mod numbers;
mod profile;
mod settings;
mod table_schema;
mod types;

use std::path::Path;

use shardpath_compiler::Language;
use shardpath_engine::input::{Data, Input, ReadOptions};
use shardpath_engine::{CompileOptions, Error, RecordScan, Rules, RunContext, Spelling};
use shardpath_scalar::notation::Conventions;
use shardpath_scalar::text::{counted, printable};
use shardpath_storage::is_standard;

use self::footer::InferredFooter;
use self::missing::Words;
use self::profile::{ColumnProfile, PartialProfile, TableProfile};
use self::settings::InferredSetting;
use self::types::Type;

/// Rules that a table passes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inferred {
    /// The text of a rules file.
    pub rules: String,
    /// What the data leaves in doubt, or what looks wrong with it. The rules have these as comments too.
    pub warnings: Vec<String>,
}

/// What a language makes of cells, and how it writes rules.
trait RuleWriter: Sync {
    const LANGUAGE: Language;

    /// Its types, the most telling first.
    fn types(&self) -> &[Type];

    /// The text that its types see in a cell, unless the cell counts as blank.
    fn content<'c>(&self, cell: &'c str) -> Option<&'c str>;

    /// The word that a cell is, if the rules may have it stand for a missing value.
    fn word(&self, cell: &str) -> Option<Words>;

    /// The text of the rules. The error says why the language has none that the table passes.
    fn write(
        &self,
        table: &TableProfile,
        input: &Input,
        fields: &[InferredSetting],
        comments: &[String],
    ) -> Result<String, String>;
}

/// Writes rules with each column's type, whether it is required, and its values if they are few.
///
/// Every cell is read, by the parsers that the rules will use. So the data passes the rules, and they are the same
/// for any number of threads. A csvpath has fields for the options that were given, and for what the file plainly
/// shows: a title, a footer, a decimal mark, an order of dates and words for missing. A schema needs the same
/// options again. A Table Schema takes blank rows for errors, of which a warning tells.
///
/// # Errors
/// Data that cannot be read, that is no table, or that no rules of the language would pass. A csv-sanity ruleset
/// or a JSON Schema cannot be asked for.
pub fn infer(data: Data, language: Language, context: impl Into<RunContext>) -> Result<Inferred, Error> {
    infer_with(data, language, context, &Conventions::default())
}

/// As [`infer`], for data of which something is known. A schema has its own rules for numbers and dates.
///
/// # Errors
/// Those of [`infer`].
pub fn infer_with(
    data: Data,
    language: Language,
    context: impl Into<RunContext>,
    stated: &Conventions,
) -> Result<Inferred, Error> {
    match language {
        Language::CsvPath => {
            infer_in(&csvpath::CsvPathWriter::new(stated.missing.clone()), data, context.into(), stated)
        }
        Language::CsvSchema => infer_in(
            &csv_schema::CsvSchemaWriter::new(stated.missing.clone().unwrap_or_default()),
            data,
            context.into(),
            stated,
        ),
        Language::TableSchema => infer_in(
            &table_schema::TableSchemaWriter::new(stated.missing.clone().unwrap_or_default()),
            data,
            context.into(),
            stated,
        ),
        Language::CsvSanity | Language::JsonSchema => {
            Err(Error::Usage("rules can be inferred in CsvPath, CSV Schema and Table Schema only".into()))
        }
    }
}

fn infer_in<T: RuleWriter>(
    target: &T,
    data: Data,
    context: RunContext,
    stated: &Conventions,
) -> Result<Inferred, Error> {
    // Only a csvpath can say how its data is read, so only for one is that found out.
    let has_fields = T::LANGUAGE == Language::CsvPath;
    let mut read =
        ReadOptions { drops_title: has_fields && context.options.read.skip_lines == 0, ..context.options.read.clone() };
    let spelling = if has_fields { Spelling::Printed } else { Spelling::Written };
    let mut survey = RecordScan::open_table(data, spelling, context.with(|options| options.read = read.clone()))?;
    let name = survey.input.name.clone();
    if !has_fields {
        survey.keep_empty_rows();
    }
    let seeks_footer = has_fields && read.skip_footer == 0 && survey.input.has_written_rows();
    let (mut table, footer) = profile(&mut survey, seeks_footer, target)?;
    let input = &survey.input;
    read.skip_lines += input.title_lines;
    read.skip_footer += footer.lines.len() as u64;
    let conventions = match has_fields {
        true => notation::settle(&mut table, target.types(), stated, input.dialect.delimiter),
        false => Conventions { missing: stated.missing.clone(), ..Conventions::default() },
    };
    let (fields, to_repeat): (Vec<_>, Vec<_>) =
        settings::of(input, &read, &conventions).into_iter().partition(|setting| has_fields && setting.value.is_some());

    let warnings: Vec<String> = margins(&survey, &footer).chain(doubts(&table, target)).collect();
    let source = if is_standard(Path::new(&name)) { "standard input" } else { &name };
    let origin = format!("Inferred from {} of {source}, which passes these rules.", counted(table.rows, "row"));
    let to_repeat: Vec<String> = to_repeat.iter().map(|setting| format!("--{}", setting.name)).collect();
    let advice = (!to_repeat.is_empty()).then(|| format!("Run them with the same {}.", to_repeat.join(" and ")));
    let comments = [origin].into_iter().chain(advice).chain(warnings.iter().map(|doubt| sentence(doubt)));
    let comments: Vec<String> = comments.map(|comment| printable(&comment).replace('\n', " ")).collect();
    let rules = target.write(&table, input, &fields, &comments).map_err(|reason| Error::refusal(&name, reason))?;
    match Rules::compile(&name, &rules, T::LANGUAGE, &CompileOptions::default()) {
        Ok(_) => Ok(Inferred { rules, warnings }),
        Err(refused) => {
            Err(Error::refusal(&name, format!("its rules do not compile: {}", refused.mistakes[0].message)))
        }
    }
}

/// Reads every row.
fn profile(
    survey: &mut RecordScan,
    seeks_footer: bool,
    target: &impl RuleWriter,
) -> Result<(TableProfile, InferredFooter), Error> {
    let mut head = survey.first_rows();
    let header = head.next().ok_or_else(|| Error::refusal(&survey.input.name, "the file has no data"))?;
    let held = if seeks_footer && header.len() > 1 { footer::MAX_LINES } else { 0 };
    let unread = TableProfile::new(header, &head.collect::<Vec<_>>(), target);
    let start = || PartialProfile { table: unread.clone(), suspects: Vec::new() };
    let parts = survey.visit(u64::MAX, start, |part, stretch| part.read(stretch, &unread, held, target))?;
    let (tables, suspects): (Vec<_>, Vec<_>) = parts.into_iter().map(|part| (part.table, part.suspects)).unzip();
    let body = tables.into_iter().fold(unread, TableProfile::merge);
    Ok(footer::split(body, suspects.into_iter().flatten().collect(), target.types()))
}

/// What to say of the lines above and below the table.
fn margins(survey: &RecordScan, footer: &InferredFooter) -> impl Iterator<Item = String> {
    let (title_lines, footer_lines) = (survey.input.title_lines, footer.lines.len() as u64);
    [
        (title_lines > 0)
            .then(|| format!("the rules drop {} above the header as a title", counted(title_lines, "line"))),
        survey.title_warning(),
        footer.doubtful.as_ref().map(|row| {
            format!("{row} is taken for data, but may be a total; to drop it, give --skip-footer {}", footer_lines + 1)
        }),
        (footer.lines.first())
            .map(|row| format!("the rules drop {} at the end as a footer, from {row}", counted(footer_lines, "line"))),
    ]
    .into_iter()
    .flatten()
}

fn doubts<T: RuleWriter>(table: &TableProfile, target: &T) -> Vec<String> {
    let types = target.types();
    let mut typed = table.columns.iter().filter_map(|column| Some((column, column.kind(types)?))).peekable();
    let is_headless = typed.peek().is_some()
        && typed.all(|(column, kind)| target.content(&column.name).is_some_and(|name| kind.fits(name)));
    let of_table = [
        is_headless.then(|| "the first line is taken for the header row, but it looks like data".to_owned()),
        table
            .short
            .map(|line| format!("line {line} has fewer cells than the header, so the last columns are optional")),
        table.long.map(|line| format!("line {line} has more cells than the header, so further cells are let pass")),
        match T::LANGUAGE {
            Language::TableSchema => (table.empty_rows > 0 || table.has_blank_lines)
                .then(|| "the file has blank rows, which are errors below the header, but for a last line".to_owned()),
            _ => (table.empty_rows > 0)
                .then(|| format!("the rules let {} of empty cells pass", counted(table.empty_rows, "row"))),
        },
    ];
    let of_columns = table.columns.iter().flat_map(|column| column.doubts.iter().cloned().chain(doubt(column, types)));
    of_table.into_iter().flatten().chain(of_columns).collect()
}

fn doubt(column: &ColumnProfile, types: &[Type]) -> Option<String> {
    let name = column.title();
    if let Some(formats) = column.rival_formats(types) {
        return Some(notation::taken_as(&name, formats));
    }
    let (likely, count, first) = column.near_miss(types)?;
    Some(format!("the column {name} would be {} but for {}, such as {first}", likely.label, counted(count, "cell")))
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
