//! Every error and warning, one a line, for a spreadsheet or a program.

use std::io::{self, Write};
use std::sync::Mutex;

use shardpath_engine::{Compiled, Finding, Kind, Output, OutputEvent, Piece, Rules, Step, lock, unlock};
use shardpath_scalar::number::quick_float;
use shardpath_scalar::text::redact;
use shardpath_vm::Encoding;

use super::json_value::write_text;
use super::spool::Spool;
use super::status::Status;

/// They have the names and the meanings that they have in the JSON report.
const FIELDS: [&str; 11] =
    ["file", "id", "line", "text_line", "scope", "severity", "code", "source", "header", "value", "message"];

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
/// A file that cannot be read has a line too, and so has one that a limit kept from being checked to its end.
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
        let mut line = Vec::new();
        let (severity, code, whole) = (Word(severity), Word(code), Word("file"));
        self.format.write(
            [file, id, Number(0), Number(1), whole, severity, code, whole, Absent, Absent, Text(message)],
            &mut line,
        );
        lock(&self.list).out.write_all(&line)
    }
}

impl<W: Write + Send> Output for ErrorList<'_, W> {
    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let (unit, mut lines) = (piece.unit, Vec::new());
        for finding in piece.findings.iter().filter(|finding| finding.reported && finding.kind != Kind::Printout) {
            self.format.write(fields(piece.file, &self.rules.units()[unit].id, finding), &mut lines);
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
                let Some((limit, caveat)) = verdict.ended_early.zip(Status::of(verdict).caveat()) else {
                    return Ok(());
                };
                self.remark(
                    [ListField::Text(&verdict.file), ListField::Text(&verdict.id)],
                    ["note", limit.name()],
                    &caveat,
                )
            }
            OutputEvent::Refusal { file, reason } => {
                lock(&self.list).waiting.fill_with(Spool::default);
                self.remark([ListField::Text(file), ListField::Absent], ["error", "refused"], reason)
            }
            _ => Ok(()),
        }
    }
}

#[inline]
fn fields<'a>(file: &'a str, id: &'a str, finding: &Finding<'a>) -> [ListField<'a>; FIELDS.len()] {
    use ListField::{Absent, Number, Text, Word};
    [
        Text(file),
        Text(id),
        Number(finding.line),
        Number(finding.text_line),
        Word(if finding.whole_file { "file" } else { "line" }),
        Word(if finding.kind == Kind::Error { "error" } else { "warning" }),
        Word(finding.code),
        Text(finding.source),
        finding.header.map_or(Absent, Text),
        finding.value.map_or(Absent, Text),
        Text(finding.text),
    ]
}

impl ListFormat {
    #[inline]
    fn write(self, fields: [ListField; FIELDS.len()], out: &mut Vec<u8>) {
        match self {
            Self::Csv => write_row(fields, out),
            Self::Jsonl => write_object(fields, out),
        }
    }
}

fn write_row(fields: [ListField; FIELDS.len()], out: &mut Vec<u8>) {
    for field in fields {
        match field {
            ListField::Absent => {}
            ListField::Number(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
            ListField::Word(word) => out.extend_from_slice(word.as_bytes()),
            ListField::Text(text) if is_formula(text) => {
                Encoding::default().write_text(&format!("'{}", redact(text)), out)
            }
            ListField::Text(text) => Encoding::default().write_text(&redact(text), out),
        }
        out.push(b',');
    }
    out.pop();
    out.push(b'\n');
}

/// Some spreadsheets trim a cell, or take the wide signs of East Asian text, before they look for a formula.
#[inline]
fn is_formula(text: &str) -> bool {
    let is_signed = || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    text.starts_with(['\t', '\r', '\n']) || is_signed() && quick_float(text).is_none()
}

fn write_object(fields: [ListField; FIELDS.len()], out: &mut Vec<u8>) {
    let mut lead: &[u8] = b"{\"";
    for (name, field) in FIELDS.into_iter().zip(fields) {
        [std::mem::replace(&mut lead, b", \""), name.as_bytes(), b"\": "]
            .iter()
            .for_each(|part| out.extend_from_slice(part));
        match field {
            ListField::Absent => out.extend_from_slice(b"null"),
            ListField::Number(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
            ListField::Word(word) => ["\"", word, "\""].iter().for_each(|part| out.extend_from_slice(part.as_bytes())),
            ListField::Text(text) => write_text(text, out).expect("writing to memory succeeds"),
        }
    }
    out.extend_from_slice(b"}\n");
}
