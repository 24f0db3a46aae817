//! The errors of a JSON report as a table.

use std::fmt::{self, Formatter};
use std::io::BufRead;
use std::sync::Arc;

use arrow_array::builder::{BooleanBuilder, Int64Builder, LargeStringBuilder};
use arrow_array::{ArrayRef, LargeStringArray, RecordBatch};
use arrow_schema::ArrowError;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Table;

#[derive(Deserialize)]
struct Report {
    results: Vec<ReportResult>,
}

#[derive(Default, Deserialize)]
struct ReportResult {
    id: String,
    file: String,
    errors: ErrorColumns,
}

#[derive(Deserialize)]
struct ErrorRow {
    line: i64,
    text_line: i64,
    scope: String,
    severity: String,
    builtin: bool,
    code: String,
    source: String,
    header: Option<String>,
    message: String,
}

/// A list of errors, which is read straight into columns.
#[derive(Default)]
struct ErrorColumns {
    line: Int64Builder,
    text_line: Int64Builder,
    scope: LargeStringBuilder,
    severity: LargeStringBuilder,
    builtin: BooleanBuilder,
    code: LargeStringBuilder,
    source: LargeStringBuilder,
    header: LargeStringBuilder,
    message: LargeStringBuilder,
}

/// A row for each error and warning, with the `id` and the `file` of its result.
pub fn errors(report: impl BufRead) -> Result<Table, ArrowError> {
    let Report { results } =
        serde_json::from_reader(report).map_err(|error| ArrowError::JsonError(error.to_string()))?;
    let batches = results.into_iter().map(ReportResult::into_batch).collect::<Result<_, _>>()?;
    Ok(Table { schema: ReportResult::default().into_batch()?.schema(), batches })
}

impl ReportResult {
    fn into_batch(self) -> Result<RecordBatch, ArrowError> {
        let Self { id, file, mut errors } = self;
        let line = errors.line.finish();
        let same = |text: &str| LargeStringArray::from_iter_values(std::iter::repeat_n(text, line.len()));
        let columns: [(_, ArrayRef); _] = [
            ("id", Arc::new(same(&id))),
            ("file", Arc::new(same(&file))),
            ("line", Arc::new(line)),
            ("text_line", Arc::new(errors.text_line.finish())),
            ("scope", Arc::new(errors.scope.finish())),
            ("severity", Arc::new(errors.severity.finish())),
            ("builtin", Arc::new(errors.builtin.finish())),
            ("code", Arc::new(errors.code.finish())),
            ("source", Arc::new(errors.source.finish())),
            ("header", Arc::new(errors.header.finish())),
            ("message", Arc::new(errors.message.finish())),
        ];
        RecordBatch::try_from_iter_with_nullable(columns.map(|(name, column)| (name, column, name == "header")))
    }
}

impl<'de> Deserialize<'de> for ErrorColumns {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for ErrorColumns {
    type Value = Self;

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("a list of errors")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<Self, A::Error> {
        while let Some(row) = rows.next_element::<ErrorRow>()? {
            self.line.append_value(row.line);
            self.text_line.append_value(row.text_line);
            self.scope.append_value(row.scope);
            self.severity.append_value(row.severity);
            self.builtin.append_value(row.builtin);
            self.code.append_value(row.code);
            self.source.append_value(row.source);
            self.header.append_option(row.header);
            self.message.append_value(row.message);
        }
        Ok(self)
    }
}
