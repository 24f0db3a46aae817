//! The formats in which a pass gives its lines. Outputs get the bytes of a file, whichever it is.

use std::io;
use std::sync::Arc;

use shardpath_compiler::Unit;
use shardpath_csv::Dialect;
use shardpath_csv::index::Index;
use shardpath_formats::{OutputFormat, TableWriter};
use shardpath_scalar::typed::{Field, RowBatch};
use shardpath_vm::table::{LineKind, TablePlan, TableRows};
use shardpath_vm::{Encoding, Headers, Notations};

use super::table_columns::{input_columns, rejected_fields};
use super::{Output, OutputEvent, RunContext};
use crate::Error;
use crate::input::{Format, Input};
use crate::lines::Layout;

/// The format of each kind of lines. Without one they are CSV in the dialect of the input, but for the quarantine of
/// JSONL, which stays JSONL.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LineFormats {
    /// That of the lines that the rules return.
    pub collected: Option<OutputFormat>,
    /// That of the lines that they do not return.
    pub unmatched: Option<OutputFormat>,
    /// That of the lines that a quarantine accepts.
    pub accepted: Option<OutputFormat>,
    /// That of the lines that it rejects.
    pub rejects: Option<OutputFormat>,
}

impl LineFormats {
    /// Those that any of these outputs asks for. All of them get the same bytes.
    pub fn of(outputs: &[&dyn Output]) -> Self {
        outputs.iter().map(|output| output.line_formats()).fold(Self::default(), |first, later| Self {
            collected: first.collected.or(later.collected),
            unmatched: first.unmatched.or(later.unmatched),
            accepted: first.accepted.or(later.accepted),
            rejects: first.rejects.or(later.rejects),
        })
    }
}

/// From those of the collected, the unmatched, the accepted and the rejected lines.
impl From<[Option<OutputFormat>; 4]> for LineFormats {
    fn from([collected, unmatched, accepted, rejects]: [Option<OutputFormat>; 4]) -> Self {
        Self { collected, unmatched, accepted, rejects }
    }
}

/// Makes the bytes of one kind of lines.
pub(super) enum LineEncoder {
    /// Their text is in the format already.
    Text,
    Redelimited(Redelimiter),
    Table(TableWriter, TableColumns),
}

pub(super) enum TableColumns {
    Planned(Arc<TablePlan>),
    Rejected(Arc<[Field]>),
}

/// The encoders of two kinds of lines that one event carries.
pub(super) type EncoderPair = [LineEncoder; 2];

/// The encoders of one pass.
pub(super) struct Encoders {
    /// By member: those of the collected and of the unmatched lines.
    pub(super) members: Vec<EncoderPair>,
    /// Those of the accepted and of the rejected lines.
    pub(super) quarantine: EncoderPair,
}

/// A member of a pass, with its notations.
pub(super) type NotedUnit<'u> = (&'u Unit, Arc<Notations>);

/// Makes the encoders for one input.
struct EncoderMaker<'m> {
    input: &'m mut Input,
    layout: &'m mut Layout,
    context: &'m RunContext,
}

impl EncoderMaker<'_> {
    /// For the collected or the unmatched lines of a member.
    fn of_member(
        &mut self,
        format: Option<OutputFormat>,
        kind: LineKind,
        member: &NotedUnit,
    ) -> Result<LineEncoder, Error> {
        let (unit, subject) = (member.0, if kind == LineKind::Matched { "collected" } else { "unmatched" });
        Ok(match format.unwrap_or(OutputFormat::Delimited(None)) {
            OutputFormat::Delimited(wanted) if unit.program.composes_lines() => {
                LineEncoder::delimited(Encoding::default(), wanted)
            }
            OutputFormat::Delimited(wanted) => LineEncoder::delimited(self.layout.written(), wanted),
            format => {
                let kind = if unit.columns.returns_failures { LineKind::Unmatched } else { kind };
                LineEncoder::Table(self.writer(format, subject)?, self.plan(format, kind, unit, [member]))
            }
        })
    }

    /// For the lines that a quarantine `accepts`, or for the others.
    fn of_quarantine(
        &mut self,
        format: Option<OutputFormat>,
        accepts: bool,
        members: &[NotedUnit],
    ) -> Result<LineEncoder, Error> {
        let (first, Input { dialect: Dialect { delimiter, quote }, line_end, .. }) = (members[0].0, &*self.input);
        let format = match (format.filter(|_| first.quarantines), self.input.format == Format::Jsonl) {
            (None, _) | (Some(OutputFormat::Jsonl), true) => return Ok(LineEncoder::Text),
            (Some(OutputFormat::Delimited(wanted)), false) => {
                return Ok(LineEncoder::delimited(Encoding { delimiter: *delimiter, quote: *quote, line_end }, wanted));
            }
            (Some(format), _) => format,
        };
        if !accepts {
            return Ok(LineEncoder::Table(
                self.writer(format, "rejected")?,
                TableColumns::Rejected(rejected_fields(first, self.input)),
            ));
        }
        // The types of a csvpath for a few lines, such as a trailer, are not those of the lines that others scan.
        let types_all = |unit: &Unit| {
            !unit.columns.resets_headers && (members.len() == 1 || unit.program.scan.highest(None) == Some(u64::MAX))
        };
        let typing =
            members.iter().filter(|(unit, _)| types_all(unit) && !matches!(format, OutputFormat::Delimited(_)));
        Ok(LineEncoder::Table(self.writer(format, "accepted")?, self.plan(format, LineKind::Accepted, first, typing)))
    }

    fn writer(&self, format: OutputFormat, subject: &str) -> Result<TableWriter, Error> {
        if matches!(self.input.format, Format::Json | Format::Xml) {
            return Err(Error::refusal(&self.input.name, "it is one document, and has no lines to write as a table"));
        }
        Ok(TableWriter::new(format, format!("the {subject} lines of {}", self.input.name), self.context.threads())?)
    }

    /// The table of lines that a `unit` reads, and that have the types of the `typing` members.
    fn plan<'u>(
        &mut self,
        format: OutputFormat,
        kind: LineKind,
        unit: &Unit,
        typing: impl IntoIterator<Item = &'u NotedUnit<'u>>,
    ) -> TableColumns {
        let rules = typing.into_iter().map(|(unit, notations)| (unit.columns.clone(), notations.clone())).collect();
        let columns = input_columns(unit, self.input, self.layout, &self.context.options.read, format, kind);
        TableColumns::Planned(
            TablePlan::new(kind, columns, rules, unit.program.edit_sites.clone(), format.has_fixed_types()).into(),
        )
    }
}

impl Encoders {
    pub(super) fn new(
        formats: LineFormats,
        members: &[NotedUnit],
        input: &mut Input,
        layout: &mut Layout,
        context: &RunContext,
    ) -> Result<Self, Error> {
        let (LineFormats { collected, unmatched, accepted, rejects }, mut maker) =
            (formats, EncoderMaker { input, layout, context });
        let quarantine = [maker.of_quarantine(accepted, true, members)?, maker.of_quarantine(rejects, false, members)?];
        let pair = |member| {
            Ok([
                maker.of_member(collected, LineKind::Matched, member)?,
                maker.of_member(unmatched, LineKind::Unmatched, member)?,
            ])
        };
        Ok(Self { members: members.iter().map(pair).collect::<Result<_, Error>>()?, quarantine })
    }

    /// Does the encoding that waits for a worker.
    pub(super) fn encode_waiting(&self) {
        for encoder in self.members.iter().chain([&self.quarantine]).flatten() {
            encoder.writer().into_iter().for_each(TableWriter::encode_waiting);
        }
    }

    /// Ends the tables of a member, which has ended with these `headers`.
    pub(super) fn finish_member(
        &self,
        member: usize,
        unit: usize,
        headers: Option<&Headers>,
        outputs: &[&dyn Output],
    ) -> io::Result<()> {
        let Some([collected, unmatched]) = &finish(&self.members[member], headers)? else { return Ok(()) };
        OutputEvent::Lines { unit, collected, unmatched }.send(outputs)
    }

    pub(super) fn finish_quarantine(&self, outputs: &[&dyn Output]) -> io::Result<()> {
        let Some([accepted, rejected]) = &finish(&self.quarantine, None)? else { return Ok(()) };
        OutputEvent::Quarantine { accepted, rejected }.send(outputs)
    }
}

/// The last bytes of each, unless neither is a table.
fn finish(pair: &EncoderPair, headers: Option<&Headers>) -> io::Result<Option<[Vec<u8>; 2]>> {
    let mut bytes = [Vec::new(), Vec::new()];
    for (encoder, out) in pair.iter().zip(&mut bytes) {
        match encoder {
            LineEncoder::Table(writer, TableColumns::Planned(plan)) => writer.finish(plan.fields(headers), out)?,
            LineEncoder::Table(writer, TableColumns::Rejected(fields)) => writer.finish(fields.clone(), out)?,
            LineEncoder::Text | LineEncoder::Redelimited(_) => {}
        }
    }
    Ok(pair.iter().any(|encoder| encoder.writer().is_some()).then_some(bytes))
}

impl LineEncoder {
    /// For text that is `written` in one way, and is wanted with a `delimiter`.
    fn delimited(written: Encoding, delimiter: Option<u8>) -> Self {
        let Some(delimiter) = delimiter.filter(|&delimiter| delimiter != written.delimiter) else { return Self::Text };
        let from = Dialect { delimiter: written.delimiter, quote: written.quote };
        Self::Redelimited(Redelimiter { from, to: Encoding { delimiter, quote: Encoding::default().quote, ..written } })
    }

    pub(super) fn writer(&self) -> Option<&TableWriter> {
        if let Self::Table(writer, _) = self { Some(writer) } else { None }
    }

    /// What takes a shard's lines in place of their text.
    pub(super) fn rows(&self) -> Option<TableRows> {
        if let Self::Table(_, TableColumns::Planned(plan)) = self { Some(TableRows::new(plan.clone())) } else { None }
    }

    /// Does what needs no other lines, to their `text` or to their `rows`.
    pub(super) fn prepare(&self, text: &mut Vec<u8>, rows: &mut Vec<RowBatch>) {
        match self {
            Self::Text => {}
            Self::Redelimited(redelimiter) => redelimiter.apply(text),
            Self::Table(writer, _) => writer.prepare(rows, text),
        }
    }
}

/// Turns CSV of one dialect into another.
#[derive(Clone, Copy)]
pub(super) struct Redelimiter {
    from: Dialect,
    to: Encoding,
}

impl Redelimiter {
    fn apply(self, lines: &mut Vec<u8>) {
        let (Self { from, to }, mut index) = (self, Index::default());
        if memchr::memchr3(from.quote, to.quote, to.delimiter, lines).is_none() {
            return lines
                .iter_mut()
                .for_each(|byte| *byte = if *byte == from.delimiter { to.delimiter } else { *byte });
        }
        let (text, mut out) = (String::from_utf8_lossy(lines), Vec::with_capacity(lines.len()));
        index.build(text.as_bytes(), from);
        for cells in (0..index.records()).map(|record| index.cells(&text, record, from.quote)) {
            let (start, width) = (out.len(), cells.len());
            for (place, cell) in cells.enumerate() {
                out.extend((place > 0).then_some(to.delimiter));
                to.write_text(&cell, &mut out);
            }
            to.end_line(start, width, &mut out);
        }
        *lines = out;
    }
}
