//! What a command prints: columns for people, or JSON for programs.

use std::io::{self, BufWriter, Write};

use clap::Args;
use serde::Serialize;
use serde_json::{Map, Value, json};
use shardpath::Error;
use shardpath_scalar::text::printable;

use crate::cli::inspect::AnswerFormat;

/// The version of the JSON's layout.
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Answer<T> {
    format: u32,
    #[serde(flatten)]
    members: T,
}

#[derive(Args)]
pub(in crate::cli) struct AnswerOptions {
    /// How the answer is printed
    #[arg(long, value_name = "NAME", default_value = "text")]
    format: AnswerFormat,
}

impl AnswerOptions {
    pub(in crate::cli) fn is_json(&self) -> bool {
        self.format == AnswerFormat::Json
    }

    /// Prints objects: as the list `kind`, or as a line each with these fields.
    pub(super) fn list(&self, kind: &str, items: &[Value], fields: &[&str]) -> Result<(), Error> {
        self.either(kind, json!(items), || columns(items, fields))
    }

    /// Prints a value as the member `kind`, or else the text.
    pub(super) fn either(&self, kind: &str, value: Value, text: impl FnOnce() -> String) -> Result<(), Error> {
        self.members(&Map::from_iter([(kind.to_owned(), value)]), text)
    }

    /// Prints the members of an object, or else the text.
    pub(in crate::cli) fn members(&self, members: &impl Serialize, text: impl FnOnce() -> String) -> Result<(), Error> {
        let mut out = BufWriter::new(io::stdout().lock());
        match self.format {
            AnswerFormat::Json => {
                serde_json::to_writer_pretty(&mut out, &Answer { format: FORMAT, members }).map_err(io::Error::from)?;
                writeln!(out)?;
            }
            AnswerFormat::Text => out.write_all(printable(&text()).as_bytes())?,
        }
        Ok(out.flush()?)
    }
}

/// A line for each object, with these fields. A single field is bare, for a shell to take; several have a heading.
pub(super) fn columns(items: &[Value], fields: &[&str]) -> String {
    let heading =
        (fields.len() > 1 && !items.is_empty()).then(|| fields.iter().map(|field| field.to_uppercase()).collect());
    let cells = items.iter().map(|item| fields.iter().map(|field| cell(field, &item[field])).collect());
    let rows: Vec<Vec<String>> = heading.into_iter().chain(cells).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let widths: Vec<usize> = (0..fields.len()).map(width).collect();
    let line =
        |row: &Vec<String>| row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>();
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

fn cell(field: &str, value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::Bool(truth) => if *truth { "yes" } else { "no" }.into(),
        Value::String(time) if field == "time" => time.split('.').next().unwrap_or_default().replace('T', " "),
        Value::String(text) => text.replace('\n', "\\n"),
        Value::Array(items) => items.iter().map(|item| cell(field, item)).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
