//! The report: one JSON document with every result of a run.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Mutex;

use shardpath_engine::{Compiled, Finding, Kind, Output, OutputEvent, Piece, Rules, Step, Verdict, lock, unlock};
use shardpath_scalar::window;

use super::json_value::{push_text, write_each, write_member, write_text};
use super::last_origin::LastOrigin;
use super::spool::Spool;

/// The version of the report's layout.
const FORMAT: u32 = 1;
/// Each item of a list is prepared with this before it, and the first loses the comma.
const ITEM: &[u8] = b",\n      ";

/// Writes the report as results come, in bounded memory.
///
/// The first program's errors go straight to the writer. All else waits in spools until its program concludes.
#[derive(Debug)]
pub struct JsonReport<'r, W> {
    rules: &'r Rules,
    document: Mutex<Document<W>>,
}

#[derive(Debug)]
struct Document<W> {
    out: W,
    results: usize,
    valid: bool,
    /// Whether the current result has been begun, and has errors.
    has_errors: bool,
    waiting: Vec<Waiting>,
}

#[derive(Debug, Default)]
struct Waiting {
    errors: Spool,
    printouts: BTreeMap<String, Spool>,
}

impl<'r, W: Write + Send> JsonReport<'r, W> {
    /// Begins a report on runs of these rules.
    pub fn new(rules: &'r Rules, mut out: W) -> io::Result<Self> {
        write!(out, "{{\n  \"format\": {FORMAT},\n  \"results\": [")?;
        let waiting = rules.units().iter().map(|_| Waiting::default()).collect();
        Ok(Self { rules, document: Mutex::new(Document { out, results: 0, valid: true, has_errors: false, waiting }) })
    }

    /// Adds the results for data that could not be read.
    pub fn refuse(&self, file: &str, reason: &str) -> io::Result<()> {
        let mut document = lock(&self.document);
        self.rules.units().iter().enumerate().try_for_each(|(place, unit)| {
            let mut verdict = Verdict::new(unit, Some(file.to_owned()));
            verdict.valid = false;
            document.conclude(place, &verdict, Some(reason))
        })
    }

    /// Ends the report.
    pub fn finish(self) -> io::Result<W> {
        let Document { mut out, valid, .. } = unlock(self.document);
        writeln!(out, "\n  ],\n  \"valid\": {valid}\n}}")?;
        Ok(out)
    }
}

impl<W: Write + Send> Output for JsonReport<'_, W> {
    fn reads_values(&self) -> bool {
        false
    }

    fn prepare(&self, piece: &Piece) -> Option<Step<'_>> {
        let (mut errors, mut printouts) = (ErrorItems::default(), BTreeMap::<&str, Vec<u8>>::new());
        for finding in piece.findings.iter().filter(|finding| finding.reported) {
            if finding.kind == Kind::Printout {
                let out = printouts.entry(finding.source).or_default();
                out.extend_from_slice(ITEM);
                push_text(&piece.secrets().unwrap_or(self.rules.secrets()).mask(finding.text), out);
            } else {
                errors.push(finding, piece.findings.len());
            }
        }
        let errors = errors.items;
        let printouts: Vec<(String, Vec<u8>)> =
            printouts.into_iter().map(|(name, items)| (name.to_owned(), items)).collect();
        let (unit, file) = (piece.unit, piece.file.to_owned());
        Some(Box::new(move || {
            let mut document = lock(&self.document);
            for (stream, items) in printouts {
                append(document.waiting[unit].printouts.entry(stream).or_default(), &items)?;
            }
            match unit {
                _ if errors.is_empty() => Ok(()),
                0 if document.has_errors => document.out.write_all(&errors),
                0 => {
                    document.begin(&self.rules.units()[0].id, &file)?;
                    document.has_errors = true;
                    document.out.write_all(&errors[1..])
                }
                _ => append(&mut document.waiting[unit].errors, &errors),
            }
        }))
    }

    fn write(&self, event: OutputEvent) -> io::Result<()> {
        match event {
            OutputEvent::Verdict { unit, verdict } => {
                lock(&self.document).conclude(unit, &verdict.masked(self.rules.secrets()), None)
            }
            OutputEvent::Refusal { file, reason } => JsonReport::refuse(self, file, reason),
            _ => Ok(()),
        }
    }
}

fn append(list: &mut Spool, items: &[u8]) -> io::Result<()> {
    list.write_all(&items[usize::from(list.is_empty())..])
}

/// The errors and warnings of a piece, as items of a list.
#[derive(Default)]
struct ErrorItems<'f> {
    items: Vec<u8>,
    origin: LastOrigin<'f>,
}

impl<'f> ErrorItems<'f> {
    fn push(&mut self, finding: &'f Finding, expected: usize) {
        const USUAL_SIZE: usize = 192;
        let out = &mut self.items;
        if out.is_empty() {
            out.reserve(expected * USUAL_SIZE);
        }
        out.extend_from_slice(ITEM);
        out.extend_from_slice(b"{\"line\": ");
        window::push(itoa::Buffer::new().format(finding.line).as_bytes(), out);
        out.extend_from_slice(b", \"text_line\": ");
        window::push(itoa::Buffer::new().format(finding.text_line).as_bytes(), out);
        self.origin.write(finding, out, |out| write_origin(finding, out).expect("writing to memory succeeds"));
        push_text(finding.text, out);
        out.push(b'}');
    }
}

fn write_origin(finding: &Finding, out: &mut Vec<u8>) -> io::Result<()> {
    out.extend_from_slice(if finding.whole_file { b", \"scope\": \"file\"" } else { b", \"scope\": \"line\"" });
    out.extend_from_slice(if finding.kind == Kind::Error {
        b", \"severity\": \"error\""
    } else {
        b", \"severity\": \"warning\""
    });
    out.extend_from_slice(if finding.builtin {
        b", \"builtin\": true, \"code\": "
    } else {
        b", \"builtin\": false, \"code\": "
    });
    write_text(finding.code, out)?;
    out.extend_from_slice(b", \"source\": ");
    write_text(finding.source, out)?;
    out.extend_from_slice(b", \"header\": ");
    serde_json::to_writer(&mut *out, &finding.header)?;
    out.write_all(b", \"message\": ")
}

impl<W: Write> Document<W> {
    /// Writes a result up to its first error.
    fn begin(&mut self, id: &str, file: &str) -> io::Result<()> {
        let out = &mut self.out;
        out.write_all(if self.results > 0 { b", {\n    " } else { b"{\n    " })?;
        write_member("id", &id.into(), out)?;
        field("file", out)?;
        write_text(file, out)?;
        field("errors", out)?;
        self.results += 1;
        out.write_all(b"[")
    }

    fn conclude(&mut self, unit: usize, verdict: &Verdict, refusal: Option<&str>) -> io::Result<()> {
        let waiting = std::mem::take(&mut self.waiting[unit]);
        let Waiting { mut errors, printouts } = if verdict.ran { waiting } else { Waiting::default() };
        if !std::mem::take(&mut self.has_errors) {
            self.begin(&verdict.id, &verdict.file)?;
        }
        self.valid &= verdict.passed();
        let out = &mut self.out;
        errors.drain_into(out)?;
        out.write_all(b"]")?;
        let delimiter = verdict.detected_delimiter.map(String::from);
        let tolerated = verdict.tolerated().map_or(0, |tolerated| tolerated.errors);
        let facts = [
            ("valid", Some(verdict.valid.into())),
            ("raised", Some(verdict.raised.into())),
            ("ended_early", verdict.ended_early.map(|limit| limit.name().into())),
            ("refused", refusal.map(Into::into)),
            ("ran", Some(verdict.ran.into())),
            ("scan_count", Some((verdict.scan_count as i64).into())),
            ("match_count", Some((verdict.match_count as i64).into())),
            ("tolerance", verdict.tolerance.clone().map(Into::into)),
            ("error_line_count", verdict.tolerance.as_ref().map(|_| (verdict.error_line_count as i64).into())),
            ("tolerated", verdict.tolerance.as_ref().map(|_| (tolerated as i64).into())),
            ("empty_row_count", (verdict.empty_row_count > 0).then(|| (verdict.empty_row_count as i64).into())),
            ("sheet", verdict.chosen_sheet.clone().map(Into::into)),
            ("detected_delimiter", delimiter.map(Into::into)),
        ];
        for (name, value) in facts.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            out.write_all(b",\n    ")?;
            write_member(name, &value, out)?;
        }
        field("headers", out)?;
        write_each(b"[]", &verdict.headers, out, |name, out| write_text(name, out))?;
        field("metadata", out)?;
        write_each(b"{}", &verdict.metadata, out, |(key, value), out| write_member(key, &value.as_str().into(), out))?;
        field("variables", out)?;
        write_each(b"{}", &verdict.variables, out, |(name, value), out| write_member(name, value, out))?;
        field("printouts", out)?;
        write_each(b"{}", printouts, out, |(stream, mut items), out| {
            write_text(&stream, out)?;
            out.write_all(b": [")?;
            items.drain_into(out)?;
            out.write_all(b"]")
        })?;
        out.write_all(b"\n  }")
    }
}

fn field(name: &str, out: &mut impl Write) -> io::Result<()> {
    write!(out, ",\n    \"{name}\": ")
}
