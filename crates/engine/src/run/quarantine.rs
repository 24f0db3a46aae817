//! Parts the lines that passed every rule from the others.

use std::fmt::Write;
use std::ops::Range;

use shardpath_compiler::Unit;
use shardpath_scalar::text::redact;
use shardpath_scalar::typed::{RowBatch, TypedCell};
use shardpath_vm::table::TableRows;
use shardpath_vm::{BATCH_ROWS, Context, Lines, Mark, Mask, Scratch};

use super::cells::has_header_row;
use super::encoders::{EncoderPair, LineEncoder, TableColumns};
use super::findings::TextLines;
use super::part::ShardResults;
use super::{Finding, Kind};
use crate::Error;
use crate::input::{Format, Input};
use crate::lines::Records;

/// What a rejected line gains: where an editor shows it in the input, and what is wrong with it.
pub(super) const ADDED_COLUMNS: [&str; 2] = ["reject_line", "reject_reasons"];
/// What holds the text of a rejected line of JSONL.
pub(super) const JSON_RECORD: &str = "record";

/// How one input's lines are written as accepted or rejected.
pub(super) struct Quarantine {
    is_jsonl: bool,
    /// The number of the header row. Only blank lines and empty rows stand above it.
    header_line: Option<u64>,
    /// How many cells a rejected line is padded to, so that the added ones stand under their headers.
    width: usize,
    first_text_line: u64,
    /// What is wrong with the whole file. Rules that lack their columns pass lines without checking them.
    file_fault: Option<String>,
}

/// What the programs have made of a line, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Disposition {
    Unscanned,
    Skipped,
    Sound,
    Unchecked,
    Faulty,
}

impl Quarantine {
    /// For the `rules` of one pass over an input, whose header has `width` cells.
    pub(super) fn new(rules: &Unit, input: &Input, width: usize, file_fault: Option<String>) -> Result<Self, Error> {
        if matches!(input.format, Format::Json | Format::Xml) {
            return Err(Error::refusal(&input.name, "it is one document, and has no lines to accept or reject"));
        }
        let is_jsonl = input.format == Format::Jsonl;
        let has_header_row = has_header_row(rules);
        let width = if has_header_row { width } else { rules.reading.required_headers.len() };
        let header = input.header(rules.reading.specializer.is_none());
        Ok(Self {
            is_jsonl,
            header_line: header.filter(|_| has_header_row && !is_jsonl).map(|(line, _)| line),
            width,
            first_text_line: input.skipped_lines + 1,
            file_fault,
        })
    }

    /// Shows each line of a `piece` of a shard that goes to either output, with whether it is accepted, and what the
    /// programs have made of it unless it is the header row. The outcomes must have traces.
    fn each_line(
        &self,
        parts: &[ShardResults],
        records: &Records,
        piece: Range<usize>,
        mut visit: impl FnMut(usize, bool, Option<Disposition>),
    ) {
        let (lines, first_line) = (parts[0].cells.lines, parts[0].cells.first_line);
        let mut standings = vec![Disposition::Unscanned; piece.end];
        parts.iter().for_each(|part| judge(part, piece.start, &mut standings));
        let is_earlier = |&&line: &&u32| (line as usize) < piece.start;
        let mut blanks = lines.blanks().iter().skip_while(is_earlier).peekable();
        // An empty row is a blank line unless some rules look at it.
        let is_scanned = parts.iter().any(|part| part.cells.rules.reading.scans_empty_rows);
        let mut empty_rows = lines.empty_rows().iter().skip_while(is_earlier).filter(|_| !is_scanned).peekable();
        for (line, disposition) in standings.into_iter().enumerate().skip(piece.start) {
            let (number, is_here) = (Some(first_line + line as u64), |&&blank: &&u32| blank as usize == line);
            let is_blank = blanks.next_if(is_here).or(empty_rows.next_if(is_here)).is_some();
            // A line that is not JSON counts as blank, and must not be lost.
            let is_broken = || self.is_jsonl && records.flaws().binary_search_by_key(&line, |flaw| flaw.line).is_ok();
            if (!is_blank || is_broken()) && number >= self.header_line {
                let disposition = Some(disposition).filter(|_| number != self.header_line);
                visit(line, disposition == Some(Disposition::Sound) && self.file_fault.is_none(), disposition);
            }
        }
    }

    /// Reads the sound lines of a `piece` of a shard into the rows of a table. One that does not fit gains an error.
    pub(super) fn read_accepted(
        &self,
        parts: &mut [ShardResults],
        records: &Records,
        piece: Range<usize>,
        mut rows: TableRows,
        context: Context,
    ) -> Vec<RowBatch> {
        let mut batches = vec![Mask::NONE; piece.len().div_ceil(BATCH_ROWS)];
        self.each_line(parts, records, piece.clone(), |line, is_sound, _| {
            batches[(line - piece.start) / BATCH_ROWS].set((line - piece.start) % BATCH_ROWS, is_sound);
        });
        piece
            .step_by(BATCH_ROWS)
            .zip(&batches)
            .for_each(|(first, sound)| rows.add_unedited(sound, &Context { first, ..context }));
        for part in parts {
            let reached = rows.misfits.extract_if(.., |misfit| misfit.line < part.outcome.lines_read).collect();
            part.add_misfits(reached, records, self.first_text_line);
        }
        rows.batches
    }

    /// Adds a `piece` of a shard's lines to the accepted and the rejected ones: to their text or, where their encoder
    /// is that of a table, to their rows. Those that are accepted have been [read](Self::read_accepted).
    pub(super) fn sort(
        &self,
        parts: &[ShardResults],
        records: &Records,
        piece: Range<usize>,
        encoders: &EncoderPair,
        [accepted, rejected]: &mut [Vec<u8>; 2],
        [accepted_rows, rejected_rows]: &mut [Vec<RowBatch>; 2],
    ) {
        let (shard, lines, scratch) = (&records.shard, parts[0].cells.lines, parts[0].cells.scratch);
        let unarchived = parts[0].cells.rules.reading.archived.then(|| records.unarchived_lines());
        let lines = unarchived.as_deref().unwrap_or(lines);
        let (mut text_lines, mut reasons, mut accepted_count) = (TextLines::new(records), String::new(), 0);
        if let LineEncoder::Table(_, TableColumns::Rejected(fields)) = &encoders[1] {
            rejected_rows.push(RowBatch::new(fields.clone()));
        }
        self.each_line(parts, records, piece, |line, is_sound, disposition| {
            let text = || &shard.text()[shard.index().record_span(shard.text().as_bytes(), line)];
            accepted_count += usize::from(is_sound);
            if (is_sound || disposition.is_none()) && encoders[0].writer().is_none() {
                match self.is_jsonl {
                    true => accepted.extend(text().as_bytes().iter().chain(b"\n")),
                    false => lines.write_lines(line..line + 1, scratch, accepted),
                }
            }
            let is_unclosed = line + 1 == lines.count() && shard.index().has_unclosed_quote();
            let Some(disposition) = disposition.filter(|_| !is_sound) else {
                if !is_sound && rejected_rows.is_empty() {
                    self.reject(lines, line, is_unclosed, ADDED_COLUMNS, scratch, rejected);
                }
                return;
            };
            reasons.clear();
            match &self.file_fault {
                Some(fault) if disposition != Disposition::Faulty => {
                    _ = write!(reasons, "not checked: {}", redact(fault))
                }
                _ => explain(parts, line, disposition, &mut reasons),
            }
            let text_line = self.first_text_line + text_lines.before(line);
            match rejected_rows.first_mut() {
                Some(rows) if self.is_jsonl => add_rejected_row([text()].into_iter(), text_line, &mut reasons, rows),
                Some(rows) => {
                    let cells = (0..lines.width(line)).filter_map(|index| lines.text(line, index, scratch));
                    add_rejected_row(cells, text_line, &mut reasons, rows)
                }
                None if self.is_jsonl => {
                    let [place, why] = ADDED_COLUMNS;
                    let object = serde_json::json!({ JSON_RECORD: text(), place: text_line, why: reasons });
                    rejected.extend_from_slice(format!("{object}\n").as_bytes());
                }
                None => {
                    let mut digits = itoa::Buffer::new();
                    self.reject(lines, line, is_unclosed, [digits.format(text_line), &reasons], scratch, rejected);
                }
            }
        });
        // A limit on errors may have ended the run since they were read.
        RowBatch::truncate(accepted_rows, accepted_count);
    }

    fn reject(
        &self,
        lines: &dyn Lines,
        line: usize,
        is_unclosed: bool,
        added: [&str; 2],
        scratch: &Scratch,
        out: &mut Vec<u8>,
    ) {
        let (encoding, width) = (lines.encoding(), lines.width(line));
        lines.write_cells(line, 0..width, scratch, out);
        // Left open, the quote would swallow the reasons.
        out.extend(is_unclosed.then_some(encoding.quote));
        out.extend(std::iter::repeat_n(encoding.delimiter, self.width.saturating_sub(width)));
        for cell in added {
            out.push(encoding.delimiter);
            encoding.write_text(cell, out);
        }
        out.extend_from_slice(encoding.line_end.as_bytes());
    }
}

/// Adds a rejected line to a table. The cells that have no column there follow its reasons.
fn add_rejected_row<'t>(
    mut cells: impl Iterator<Item = &'t str>,
    text_line: u64,
    reasons: &mut String,
    rows: &mut RowBatch,
) {
    let [own @ .., place, why] = &mut rows.columns[..] else { unreachable!("it has the added columns") };
    for column in own {
        column.push(cells.next().filter(|cell| !cell.is_empty()).map_or(TypedCell::Null, TypedCell::Text));
    }
    let further = Vec::from_iter(cells);
    if further.iter().any(|cell| !cell.is_empty()) {
        _ = write!(reasons, "; cells beyond the last header: {}", serde_json::json!(further));
    }
    place.push(TypedCell::Number(text_line as i64, 0));
    why.push(TypedCell::Text(reasons));
}

/// Lowers the standings from the `first` on by what one program has found, or has left undone.
fn judge(part: &ShardResults, first: usize, standings: &mut [Disposition]) {
    let trace = part.outcome.trace.as_ref().expect("a run with a quarantine is traced");
    let passed_over =
        part.cells.passed_over().iter().filter(|&&line| (first..standings.len()).contains(&(line as usize)));
    let passed_over: Vec<_> = passed_over.map(|&line| (line, standings[line as usize])).collect();
    for Range { start, end } in scanned(part, standings.len()) {
        let start = start.max(first).min(end);
        let marks = trace.marked(Mark::Checked).zip(trace.marked(Mark::Skipped)).skip(start);
        for (disposition, marks) in standings[start..end].iter_mut().zip(marks) {
            *disposition = (*disposition).max(match marks {
                (_, true) => Disposition::Skipped,
                (true, _) => Disposition::Sound,
                _ => Disposition::Unchecked,
            });
        }
    }
    passed_over.into_iter().for_each(|(line, disposition)| standings[line as usize] = disposition);
    for error in part.findings.iter().filter(|finding| finding.kind == Kind::Error) {
        standings[part.line_of(error)] = Disposition::Faulty;
    }
}

/// The stretches of a shard of `count` lines that a program's scan covers.
fn scanned(part: &ShardResults, count: usize) -> impl Iterator<Item = Range<usize>> {
    let first = part.cells.first_line;
    let in_shard = move |line: u64| line.saturating_sub(first).min(count as u64) as usize;
    let ranges = part.cells.rules.program.scan.0.iter();
    ranges.map(move |range| in_shard(*range.start())..in_shard(range.end().saturating_add(1)))
}

/// Words why a line is rejected. That never starts with a cell's text, so a spreadsheet finds no formula in it.
fn explain(parts: &[ShardResults], line: usize, disposition: Disposition, reasons: &mut String) {
    if disposition == Disposition::Skipped {
        return reasons.push_str("not checked: the rules end this line with skip()");
    } else if disposition != Disposition::Faulty {
        let is_past = |part: &ShardResults| part.outcome.lines_read <= line;
        let is_owed = |part: &ShardResults| scanned(part, line + 1).any(|lines| lines.contains(&line));
        let has_ended = parts.iter().all(is_past) || parts.iter().any(|part| is_past(part) && is_owed(part));
        let cause = if has_ended { "the run ended before this line" } else { "the rules pass over this line" };
        _ = write!(reasons, "not checked: {cause}");
        return;
    }
    for part in parts {
        let later = &part.findings[part.findings.partition_point(|finding| part.line_of(finding) < line)..];
        let own = later.iter().take_while(|finding| part.line_of(finding) == line);
        let errors = own.filter(|finding| finding.kind == Kind::Error);
        // A `fail()` is logged without words, and is only worth naming where no error says more.
        let has_words = errors.clone().any(|error| !error.text.is_empty());
        for &Finding { source, header, text, .. } in errors.filter(|error| !has_words || !error.text.is_empty()) {
            _ = write!(reasons, "{}[{source}] ", if reasons.is_empty() { "" } else { "; " });
            if let Some(header) = header.filter(|&header| header != source) {
                _ = write!(reasons, "{header}: ");
            }
            reasons.push_str(&redact(if has_words { text } else { "failed" }));
        }
    }
}
