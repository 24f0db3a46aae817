//! Every error and warning, one a line, for a spreadsheet or a program.

use std::io::{self, Write};
use std::sync::Mutex;

use shardpath_engine::{Compiled, Finding, Kind, Limit, Output, OutputEvent, Piece, Rules, Step, lock, unlock};
use shardpath_scalar::number::quick_float;
use shardpath_scalar::text::redact;
use shardpath_scalar::window;
use shardpath_vm::Encoding;

use super::json_value::push_text;
use super::last_origin::LastOrigin;
use super::spool::Spool;
use super::status::Status;

/// They have the names and the meanings that they have in the JSON report.
const FIELDS: [&str; 11] =
    ["file", "id", "line", "text_line", "scope", "severity", "code", "source", "header", "value", "message"];

/// About how many bytes a row takes after its file and id.
const USUAL_SIZE: usize = 96;

/// How a list of errors is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListFormat {
    /// A header row and a row for each error. Text that a spreadsheet would take for a formula gets a `'` before it.
    Csv,
    /// A JSON object for each error, with the exact texts.
    Jsonl,
}

/// Writes every error and warning as it comes. Those of programs after the first wait in spools until they conclude.
///
/// A file that cannot be read has a line too, and so has one that a limit kept from being checked to its end, or
/// whose errors were tolerated.
#[derive(Debug)]
pub struct ErrorList<'r, W> {
    rules: &'r Rules,
    format: ListFormat,
    list: Mutex<ListWriter<W>>,
}

#[derive(Debug)]
struct ListWriter<W> {
    out: W,
    waiting: Vec<Spool>,
}

#[derive(Clone, Copy)]
enum ListField<'a> {
    Absent,
    Number(u64),
    /// Ours, and in need of no escaping.
    Word(&'static str),
    Text(&'a str),
}

impl<'r, W: Write + Send> ErrorList<'r, W> {
    /// Begins a list of what runs of these rules find.
    pub fn new(rules: &'r Rules, format: ListFormat, mut out: W) -> io::Result<Self> {
        if format == ListFormat::Csv {
            writeln!(out, "{}", FIELDS.join(","))?;
        }
        let waiting = rules.units().iter().map(|_| Spool::default()).collect();
        Ok(Self { rules, format, list: Mutex::new(ListWriter { out, waiting }) })
    }

    /// Ends the list.
    pub fn finish(self) -> W {
        unlock(self.list).out
    }

    /// Writes a line about the reading of a file, and not about its data.
    fn remark(&self, [file, id]: [ListField; 2], [severity, code]: [&'static str; 2], message: &str) -> io::Result<()> {
        use ListField::{Absent, Number, Text, Word};
        let (mut line, severity, code, whole) = (Vec::new(), Word(severity), Word(code), Word("file"));
        let fields = [file, id, Number(0), Number(1), whole, severity, code, whole, Absent, Absent, Text(message)];
        self.format.write(0, fields, &mut line);
        lock(&self.list).out.write_all(&line)
    }
}

impl<W: Write + Send> Output for ErrorList<'_, W> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        use ListField::{Absent, Number, Text};
        let (unit, format, mut start, mut origin) = (piece.unit, self.format, Vec::new(), LastOrigin::default());
        format.write(0, [Text(piece.file), Text(&self.rules.units()[unit].id)], &mut start);
        let mut lines = Vec::with_capacity(piece.findings.len() * (start.len() + USUAL_SIZE));
        for finding in piece.findings.iter().filter(|finding| finding.reported && finding.kind != Kind::Printout) {
            window::push(&start, &mut lines);
            format.write(2, [Number(finding.line), Number(finding.text_line)], &mut lines);
            origin.write(finding, &mut lines, |out| format.write(4, origin_fields(finding), out));
            format.write(9, [finding.value.map_or(Absent, Text), Text(finding.text)], &mut lines);
        }
        (!lines.is_empty()).then(|| -> Step {
            Box::new(move || match (unit, &mut *lock(&self.list)) {
                (0, list) => list.out.write_all(&lines),
                (_, list) => list.waiting[unit].write_all(&lines),
            })
        })
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Verdict { unit, verdict } => {
                let mut waiting = std::mem::take(&mut lock(&self.list).waiting[unit]);
                if verdict.ran {
                    waiting.drain_into(&mut lock(&self.list).out)?;
                }
                let code = verdict.ended_early.map(Limit::name).or(verdict.tolerated().and(Some("tolerated")));
                let Some((code, caveat)) = code.zip(Status::of(verdict).caveat()) else { return Ok(()) };
                self.remark([ListField::Text(&verdict.file), ListField::Text(&verdict.id)], ["note", code], &caveat)
            }
            OutputEvent::Refusal { file, reason } => {
                lock(&self.list).waiting.fill_with(Spool::default);
                self.remark([ListField::Text(file), ListField::Absent], ["error", "refused"], reason)
            }
            _ => Ok(()),
        }
    }
}

fn origin_fields<'a>(finding: &Finding<'a>) -> [ListField<'a>; 5] {
    use ListField::{Absent, Text, Word};
    [
        Word(if finding.whole_file { "file" } else { "line" }),
        Word(if finding.kind == Kind::Error { "error" } else { "warning" }),
        Word(finding.code),
        Text(finding.source),
        finding.header.map_or(Absent, Text),
    ]
}

impl ListFormat {
    /// Writes some of the [`FIELDS`], from the place `first` on.
    #[inline(always)]
    fn write<const N: usize>(self, first: usize, fields: [ListField; N], out: &mut Vec<u8>) {
        for (place, field) in (first..).zip(fields) {
            match self {
                Self::Csv => write_cell(place, field, out),
                Self::Jsonl => write_member(place, field, out),
            }
        }
    }
}

#[inline(always)]
fn write_cell(place: usize, field: ListField, out: &mut Vec<u8>) {
    let is_plain =
        |text: &[u8]| text.first().is_none_or(u8::is_ascii_alphanumeric) && window::is_plain_ascii(text, *b",\"/");
    match field {
        ListField::Absent => {}
        ListField::Number(number) => window::push(itoa::Buffer::new().format(number).as_bytes(), out),
        ListField::Word(word) => out.extend_from_slice(word.as_bytes()),
        ListField::Text(text) if is_plain(text.as_bytes()) => window::push(text.as_bytes(), out),
        ListField::Text(text) => write_any_text(text, out),
    }
    out.push(if place + 1 < FIELDS.len() { b',' } else { b'\n' });
}

fn write_any_text(text: &str, out: &mut Vec<u8>) {
    let shown = redact(text);
    Encoding::default().write_text(&if is_formula(text) { format!("'{shown}").into() } else { shown }, out);
}

/// Some spreadsheets trim a cell, or take the wide signs of East Asian text, before they look for a formula.
#[inline]
fn is_formula(text: &str) -> bool {
    let is_signed = || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    text.starts_with(['\t', '\r', '\n']) || is_signed() && quick_float(text).is_none()
}

fn write_member(place: usize, field: ListField, out: &mut Vec<u8>) {
    for part in [if place == 0 { "{\"" } else { ", \"" }, FIELDS[place], "\": "] {
        window::push(part.as_bytes(), out);
    }
    match field {
        ListField::Absent => out.extend_from_slice(b"null"),
        ListField::Number(number) => window::push(itoa::Buffer::new().format(number).as_bytes(), out),
        ListField::Word(text) | ListField::Text(text) => push_text(text, out),
    }
    if place + 1 == FIELDS.len() {
        out.extend_from_slice(b"}\n");
    }
}
