//! Parts the lines that passed every rule from the others.

use std::fmt::Write;
use std::ops::Range;

use shardpath_compiler::Unit;
use shardpath_scalar::text::redact;
use shardpath_vm::{Lines, Mark, Scratch};

use super::cells::has_header_row;
use super::findings::TextLines;
use super::part::ShardResults;
use super::{Finding, Kind};
use crate::Error;
use crate::input::{Format, Input};
use crate::lines::Records;

/// What a rejected line gains: where an editor shows it in the input, and what is wrong with it.
const ADDED_COLUMNS: [&str; 2] = ["reject_line", "reject_reasons"];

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

    /// Adds a `piece` of a shard's lines to the accepted and the rejected ones. The outcomes must have traces.
    pub(super) fn sort(
        &self,
        parts: &[ShardResults],
        records: &Records,
        piece: Range<usize>,
        [accepted, rejected]: &mut [Vec<u8>; 2],
    ) {
        let (shard, lines, scratch) = (&records.shard, parts[0].cells.lines, parts[0].cells.scratch);
        let unarchived = parts[0].cells.rules.reading.archived.then(|| records.unarchived_lines());
        let lines = unarchived.as_deref().unwrap_or(lines);
        let mut standings = vec![Disposition::Unscanned; piece.end];
        parts.iter().for_each(|part| judge(part, piece.start, &mut standings));
        let (mut text_lines, mut reasons) = (TextLines::new(records), String::new());
        let is_earlier = |&&line: &&u32| (line as usize) < piece.start;
        let mut blanks = lines.blanks().iter().skip_while(is_earlier).peekable();
        // An empty row is a blank line unless some rules look at it.
        let is_scanned = parts.iter().any(|part| part.cells.rules.reading.scans_empty_rows);
        let mut empty_rows = lines.empty_rows().iter().skip_while(is_earlier).filter(|_| !is_scanned).peekable();
        for (line, disposition) in standings.into_iter().enumerate().skip(piece.start) {
            let (number, is_here) =
                (Some(shard.position().line + line as u64), |&&blank: &&u32| blank as usize == line);
            if blanks.next_if(is_here).or(empty_rows.next_if(is_here)).is_some() || number < self.header_line {
                continue;
            }
            let is_header = number == self.header_line;
            let text = || &shard.text()[shard.index().record_span(shard.text().as_bytes(), line)];
            let is_sound = disposition == Disposition::Sound && self.file_fault.is_none();
            if is_header || is_sound {
                match self.is_jsonl {
                    true => accepted.extend(text().as_bytes().iter().chain(b"\n")),
                    false => lines.write_lines(line..line + 1, scratch, accepted),
                }
            }
            let is_unclosed = line + 1 == lines.count() && shard.index().has_unclosed_quote();
            if is_header {
                self.reject(lines, line, is_unclosed, ADDED_COLUMNS, scratch, rejected);
            } else if !is_sound {
                reasons.clear();
                match &self.file_fault {
                    Some(fault) if disposition != Disposition::Faulty => {
                        _ = write!(reasons, "not checked: {}", redact(fault))
                    }
                    _ => explain(parts, line, disposition, &mut reasons),
                }
                let text_line = self.first_text_line + text_lines.before(line);
                if self.is_jsonl {
                    let [place, why] = ADDED_COLUMNS;
                    let object = serde_json::json!({ "record": text(), place: text_line, why: reasons });
                    rejected.extend_from_slice(format!("{object}\n").as_bytes());
                } else {
                    let mut digits = itoa::Buffer::new();
                    self.reject(lines, line, is_unclosed, [digits.format(text_line), &reasons], scratch, rejected);
                }
            }
        }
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
