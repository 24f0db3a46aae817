//! What an input says of its columns, for the tables that its lines are written to.

use std::sync::Arc;

use shardpath_compiler::Unit;
use shardpath_csv::index::records;
use shardpath_formats::OutputFormat;
use shardpath_scalar::text;
use shardpath_scalar::typed::{ColumnType, Field};
use shardpath_vm::table::{InputColumns, LineKind, Samples, unique_names};

use super::cells::has_header_row;
use super::quarantine::{ADDED_COLUMNS, JSON_RECORD};
use crate::input::{Format, Input, ReadOptions};
use crate::lines::{Layout, first_values};

/// The number of the header row as these `rules` take it, and the names of the columns.
fn header(rules: &Unit, input: &Input) -> (Option<u64>, Vec<String>) {
    if let Some(keys) = &input.keys {
        return (None, keys.headers.names().to_vec());
    } else if !has_header_row(rules) {
        return (None, rules.reading.required_headers.clone());
    }
    let Some((line, row)) = input.header(rules.reading.specializer.is_none()) else { return (None, Vec::new()) };
    let cells = records(row, input.dialect).next().unwrap_or_default();
    (Some(line), cells.iter().map(|cell| text::strip(cell).to_owned()).collect())
}

/// For one `kind` of lines in a `format`.
pub(super) fn input_columns(
    rules: &Unit,
    input: &mut Input,
    layout: &mut Layout,
    options: &ReadOptions,
    format: OutputFormat,
    kind: LineKind,
) -> InputColumns {
    if input.format != Format::Jsonl || input.keys.is_some() {
        let (header_line, names) = header(rules, input);
        let first = header_line.map_or(0, |line| line as usize + 1);
        let samples = first_values(input, layout, options, |lines| Samples::of(lines, first, None));
        return InputColumns { names, types: input.column_types.clone(), header_line, has_keys: false, samples };
    }
    if layout.table.is_none() {
        layout.settle_table(input, options);
    }
    let samples = first_values(input, layout, options, |lines| Samples::of(lines, 0, layout.table.as_ref()));
    let mut names = layout.table.as_ref().map_or_else(Vec::new, |table| table.names().to_vec());
    // Arrays have no keys.
    names.resize(names.len().max(samples.width()), String::new());
    let types = match format {
        OutputFormat::Jsonl => vec![ColumnType::Json; names.len()],
        OutputFormat::Parquet | OutputFormat::Xlsx if kind != LineKind::Unmatched => samples.json_types(),
        _ => Vec::new(),
    };
    InputColumns { names, types, header_line: None, has_keys: true, samples }
}

/// The columns of rejected lines: their cells as text or, of JSONL, their record, and then their line and their reasons.
pub(super) fn rejected_fields(rules: &Unit, input: &Input) -> Arc<[Field]> {
    let own = if input.format == Format::Jsonl { vec![JSON_RECORD.to_owned()] } else { header(rules, input).1 };
    let names = unique_names(own.iter().map(String::as_str).chain(ADDED_COLUMNS));
    let kind = |place| if place == own.len() { ColumnType::INTEGER } else { ColumnType::Text };
    names.into_iter().enumerate().map(|(place, name)| Field { name, kind: kind(place) }).collect()
}
