//! What the rules hand to the run for it to write. The VM itself writes no file.

use std::path::{Component, Path};

use shardpath_scalar::text;
use shardpath_scalar::typed::{ColumnType, TypedCell, row};

use crate::host::CompiledTemplate;
use crate::lift::{Object, Rest, Scalar, Verbatim};
use crate::line::EditedLine;
use crate::{Context, Fault, Headers, State, Table, Value};

const MICROSECONDS_A_DAY: i64 = 86_400_000_000;
const MARKUP_EXTENSIONS: [&str; 5] = ["html", "htm", "xhtml", "xml", "svg"];

/// The facts that a template finds directly in `csvpath`. The others stand under the csvpath's identity.
const FACTS_OF_THE_FILE: [&str; 5] = ["delimiter", "quotechar", "file_name", "total_lines", "lines_time"];

/// The types of a table's columns.
#[derive(Debug)]
pub struct ColumnKinds(pub Vec<ColumnType>);

impl Object for ColumnKinds {}

pub(crate) struct LoadedTemplate {
    template: Box<dyn CompiledTemplate>,
    path: String,
}

impl Object for LoadedTemplate {}

kernel! {
    /// The text of an event of a [`SiteKind::Table`](crate::SiteKind::Table). The first operand is the
    /// [`ColumnKinds`], and the others have passed their types.
    pub fn table_row(cells: Rest<'_, 'a>, context: &Context<'a>) -> Result<Verbatim<&'a str>, Fault> {
        let first = cells.iter().next().unwrap_or_default();
        let kinds = first.as_object().map_or(&[][..], |ColumnKinds(kinds)| kinds);
        let row = context.scratch.try_write(|out| {
            cells.try_each(|value, place| {
                let Some(&kind) = place.checked_sub(1).and_then(|column| kinds.get(column)) else { return Ok(()) };
                cell(kind, value, context).map(|cell| row::write(cell, out)).map_err(|fault| fault.of_operand(place))
            })
        });
        row.map(Verbatim)
    }

    /// Fails on a path that could lead out of the working folder. Paths that the data can shape must pass it.
    pub fn confined_path(path: &'a str) -> Result<&'a str, Fault> {
        let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let path = text::strip(path);
        match Path::new(path).components().all(stays) {
            true => Ok(path),
            false => Err(Fault::misfit(&path.into(), "within the working folder, as a computed path must be").of_operand(0)),
        }
    }

    /// Reads and compiles a template.
    pub fn load_template(path: &'a str, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        context.scratch.prepared.get("template", path, || {
            Ok(Value::object(LoadedTemplate { template: context.host().template(path)?, path: path.to_owned() }))
        })
    }

    /// Whether the word occurs in the template.
    pub fn template_mentions(loaded: &LoadedTemplate, word: &'a str) -> bool {
        loaded.template.mentions(word)
    }

    /// The text of an event of a [`SiteKind::File`](crate::SiteKind::File). `facts` are names and values in turn.
    /// `runs` is a table of what else the template sees.
    pub fn render_template(
        loaded: &LoadedTemplate,
        target: &'a str,
        runs: &Value<'a>,
        identity: &Value<'a>,
        metadata: &Value<'a>,
        headers: &Headers,
        line: EditedLine<'_, 'a>,
        facts: Rest<'_, 'a>,
        context: &Context<'a>,
        state: &State,
    ) -> Result<Verbatim<&'a str>, Fault> {
        if target.contains('\0') || Path::new(target).file_name().is_none() {
            return Err(Fault::misfit(&target.into(), "the name of a file").of_operand(1));
        }
        let refused = |cause| Fault::new("template", format_args!("cannot write {target}: {cause}")).of_operand(1);
        context.host().locate(target.as_ref()).map_err(refused)?;
        let (names, values) = (facts.iter().step_by(2), facts.iter().skip(1).step_by(2));
        let facts = names.zip(values).map(|(name, fact)| match name.as_text() {
            Some(key) if FACTS_OF_THE_FILE.contains(&key) => (name, fact),
            _ => (name, table([(identity.clone(), fact)])),
        });
        let local = table([
            ("metadata".into(), metadata.clone()),
            ("variables".into(), table(state.variables().map(|(name, value)| (name.into(), value.clone())))),
            ("headers".into(), table(headers.names().iter().map(|name| name.as_str().into()).zip(line.cells()))),
            ("csvpath".into(), table(facts)),
        ]);
        let mut names = if let Value::Table(runs) = runs { Table::clone(runs) } else { Table::default() };
        names.insert(&"local".into(), local);
        let text = loaded.template.render(&names.into(), is_markup(target))?;
        Ok(Verbatim(context.write(|event| event.extend([target, "\0", &loaded.path, "\0", &text]))))
    }
}

#[inline(always)]
fn cell<'a>(kind: ColumnType, value: &Value<'a>, context: &Context<'a>) -> Result<TypedCell<'a>, Fault> {
    let instant = || value.to_datetime(context.today()).map(|moment| moment.instant());
    let number = match kind {
        ColumnType::Text if !value.is_none() => return Ok(TypedCell::Text(context.text_of(value))),
        _ if value.is_blank() => None,
        ColumnType::Integer { .. } => {
            Some(i64::convert(value, context).ok_or_else(|| Fault::misfit(value, "within the 64 bits of a column"))?)
        }
        ColumnType::Float { .. } => value.to_float().map(|number| number.to_bits().cast_signed()),
        ColumnType::Boolean => Some((value.as_bool() && value.as_text() != Some("0")).into()),
        ColumnType::Date => instant().map(|instant| instant.div_euclid(MICROSECONDS_A_DAY)),
        ColumnType::Timestamp { .. } => instant(),
        _ => None,
    };
    Ok(number.map_or(TypedCell::Null, |number| TypedCell::Number(number, 0)))
}

fn is_markup(path: &str) -> bool {
    Path::new(path)
        .extension()
        .is_some_and(|found| MARKUP_EXTENSIONS.iter().any(|markup| found.eq_ignore_ascii_case(markup)))
}

fn table<'v>(entries: impl IntoIterator<Item = (Value<'v>, Value<'v>)>) -> Value<'static> {
    let mut table = Table::default();
    entries.into_iter().for_each(|(key, value)| table.insert(&key, value.to_static()));
    table.into()
}
