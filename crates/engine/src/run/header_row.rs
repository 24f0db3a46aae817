//! The header row above collected lines, where the rules do not collect it themselves.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use shardpath_csv::index::{Index, records};
use shardpath_vm::align::Aligned;
use shardpath_vm::{Encoding, Headers, Program, Value};

use super::encoders::LineEncoder;
use super::part::ShardResults;
use super::{Output, Step};
use crate::OutputEvent;
use crate::input::{Format, Input};

/// One program's header row. It waits for the first collected line, whose columns the rules may have changed.
pub(super) struct CollectedHeader<'p> {
    /// The number of the input's header line. JSONL has none.
    line: Option<u64>,
    /// The name of each of its cells, and the cell as it is written there.
    cells: Vec<(String, String)>,
    encoding: Encoding,
    encoder: &'p LineEncoder,
    is_due: AtomicBool,
}

impl<'p> CollectedHeader<'p> {
    /// None if the input has neither such a row nor keys, or if the lines make a table, which has names of its own.
    pub(super) fn of(input: &Input, encoder: &'p LineEncoder) -> Option<Self> {
        if encoder.writer().is_some() {
            return None;
        }
        let Input { dialect, line_end, format, .. } = *input;
        let encoding = Encoding { delimiter: dialect.delimiter, quote: dialect.quote, line_end };
        if format == Format::Jsonl {
            return Some(Self { line: None, cells: Vec::new(), encoding, encoder, is_due: true.into() });
        }
        let (line, head) = input.header(true)?;
        let cells = records(head, dialect).next()?;
        let mut index = Index::default();
        index.build(head.as_bytes(), dialect);
        let (separators, end) = (index.separators(), index.record_span(head.as_bytes(), 0).end);
        let written =
            separators.windows(2).map(|pair| &head[pair[0].wrapping_add(1) as usize..end.min(pair[1] as usize)]);
        // The quotes in the text of a workbook or Parquet are not the file's.
        let written = cells.iter().zip(written).map(|(cell, as_written)| {
            let mut plain = Vec::new();
            encoding.write_text(cell, &mut plain);
            if format == Format::Csv { as_written.to_owned() } else { String::from_utf8_lossy(&plain).into_owned() }
        });
        format.is_table().then(|| Self {
            line: Some(line),
            cells: cells.iter().map(|cell| Headers::clean(cell)).zip(written).collect(),
            encoding,
            encoder,
            is_due: true.into(),
        })
    }

    /// The step to run before a part's lines are written, if they may be the first.
    pub(super) fn before<'o>(
        &'o self,
        part: &ShardResults,
        unit: usize,
        outputs: &'o [&dyn Output],
    ) -> Option<Step<'o>> {
        let (line, columns) = part.outcome.first_collected.as_ref().filter(|_| self.is_due.load(Relaxed))?;
        let row = match Some(part.cells.first_line + *line as u64) == self.line {
            true => Vec::new(),
            false if self.line.is_none() => self.encode(&[], columns),
            false => part.cells.with_headers(line + 1, |headers| Some(self.encode(headers.names(), columns)))?,
        };
        Some(Box::new(move || self.write(&row, unit, outputs)))
    }

    /// Writes the row, unless that has been done.
    pub(super) fn write(&self, row: &[u8], unit: usize, outputs: &[&dyn Output]) -> io::Result<()> {
        let outputs = if self.is_due.swap(false, Relaxed) { outputs } else { &[] };
        OutputEvent::Lines { unit, collected: row, unmatched: &[] }.send(outputs)
    }

    /// The row for these headers. `columns` lists the indexes of those to keep, or is None for all.
    /// If they are [`Aligned`], they have names of their own, or else there is no row.
    pub(super) fn encode(&self, names: &[String], columns: &Value) -> Vec<u8> {
        if let Some(aligned) = columns.as_object::<Aligned>() {
            return aligned.names().map_or_else(Vec::new, |names| self.encode(&names, &Value::None));
        }
        let (kept, mut row) = (kept_indexes(names, columns), Vec::new());
        for (place, &index) in kept.iter().enumerate() {
            row.extend((place > 0).then_some(self.encoding.delimiter));
            let Some((index, name)) = index.and_then(|index| Some((index, names.get(index)?))) else { continue };
            match self.cells.get(index).into_iter().chain(&self.cells).find(|(own, _)| own == name) {
                Some((_, written)) => row.extend_from_slice(written.as_bytes()),
                None => self.encoding.write_text(name, &mut row),
            }
        }
        self.encoding.end_line(0, kept.len(), &mut row);
        self.encoder.prepare(&mut row, &mut Vec::new());
        row
    }
}

/// The names of the kept columns, or None for a program that composes its lines, with a header row above them.
pub(super) fn line_headers(program: &Program, names: &[String], columns: &Value) -> Option<Vec<String>> {
    if let Some(aligned) = columns.as_object::<Aligned>() {
        return Some(aligned.names().unwrap_or_default());
    }
    let name = |index: Option<usize>| index.and_then(|index| names.get(index).cloned()).unwrap_or_default();
    (!program.composes_lines()).then(|| kept_indexes(names, columns).into_iter().map(name).collect())
}

fn kept_indexes(names: &[String], columns: &Value) -> Vec<Option<usize>> {
    let index_of = |column: &Value| if let Value::Int(index) = *column { index.try_into().ok() } else { None };
    match columns {
        Value::List(columns) => columns.items().iter().map(index_of).collect(),
        _ => (0..names.len()).map(Some).collect(),
    }
}
