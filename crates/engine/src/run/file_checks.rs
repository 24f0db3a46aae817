//! What is checked before the first line: that there is data, and that it has the headers which the rules read.

use std::collections::HashSet;
use std::sync::Arc;

use shardpath_compiler::{HeaderRow, Reading, Remark, Unit};
use shardpath_csv::Dialect;
use shardpath_csv::index::{RecordContent, records};
use shardpath_scalar::text::nearest;
use shardpath_vm::kernels::types::layout::repeated_name;
use shardpath_vm::{Headers, Scan};

use super::findings::gist_of;
use super::header::names_of;
use super::{Finding, Kind, RunContext, keys, shards};
use crate::Error;
use crate::input::{Format, Input};
use crate::lines::Layout;

/// How many lines below the first may turn out to be the header.
const TITLE_LINES: usize = 20;

/// An error about the whole file.
pub(super) struct FileFault {
    kind: Kind,
    code: &'static str,
    header: Option<String>,
    pub(super) message: String,
    pub(super) fails: bool,
}

impl FileFault {
    pub(super) fn finding(&self, reading: &Reading, input: &Input) -> Finding<'_> {
        let finding = Finding::of_file(reading, self.code, &self.message);
        Finding { kind: self.kind, header: self.header.as_deref(), text_line: input.skipped_lines + 1, ..finding }
    }
}

impl<'a> Finding<'a> {
    /// An error that reading the file gives, and no rule.
    pub fn of_file(reading: &Reading, code: &'static str, text: &'a str) -> Self {
        Self {
            kind: Kind::Error,
            line: 0,
            text_line: 1,
            whole_file: true,
            builtin: true,
            code,
            source: "file",
            gist: gist_of(code),
            header: None,
            column: None,
            site: None,
            value: None,
            record: 0,
            text,
            reported: reading.file_errors.reported,
            shown: reading.file_errors.shown,
        }
    }
}

/// The headers that the run starts with, or None if there is no data.
pub(super) fn headers(input: &mut Input, layout: &Layout, context: &RunContext) -> Result<Option<Arc<Headers>>, Error> {
    if layout.has_header_line() {
        return Ok(context.headers.of(input).names.clone());
    }
    let has_data = layout.dialect.content(input.head.as_bytes()) > RecordContent::Blank
        || shards::count(input, layout, context)?.last_data_line.is_some();
    Ok(has_data.then(Arc::default))
}

/// A program for one header, and what is amiss with that header.
type Specialized = (Arc<Unit>, Vec<FileFault>);

/// The program for this file, if the rules fit themselves to its header. Such rules judge the header too.
pub(super) fn specialize(
    reading: &Reading,
    input: &Input,
    has_data: bool,
    context: &RunContext,
) -> Result<Option<Specialized>, Error> {
    let Some(rules) = reading.specializer.clone() else { return Ok(None) };
    let specialized = if input.format == Format::Jsonl && reading.checks_records {
        let no_line = HeaderRow::default();
        rules.specialize(has_data.then_some(&no_line)).ok().map(|(unit, remarks)| (unit.into(), remarks))
    } else if input.format.is_table() || input.keys.is_some() {
        context.headers.of(input).specialize(rules)
    } else {
        let reason =
            "it is one document, and these rules need rows; if each line is a record, give --input-format jsonl";
        return Err(Error::refusal(&input.name, reason));
    };
    let (unit, mut remarks) = specialized
        .ok_or_else(|| Error::refusal(&input.name, "it has too many columns: a program has at most 65,535 parts"))?;
    if let Some(first) = remarks.first_mut().filter(|_| input.format.is_table()) {
        first.message.extend(advice(&unit.reading, input));
    }
    let fault = |Remark { code, header, message, fails }| FileFault {
        kind: if fails { Kind::Error } else { Kind::Warning },
        code,
        header,
        message,
        fails,
    };
    Ok(Some((unit, remarks.into_iter().map(fault).collect())))
}

pub(super) fn check(
    Unit { reading, program, .. }: &Unit,
    input: &Input,
    headers: Option<&Headers>,
    context: &RunContext,
) -> Result<Vec<FileFault>, Error> {
    let Some(headers) = headers else {
        return Ok(vec![FileFault {
            kind: Kind::Error,
            code: "no-data",
            header: None,
            message: "the file has no data".into(),
            fails: true,
        }]);
    };
    let required =
        reading.required_headers.iter().filter(|_| input.format.is_table() && !context.options.allow_missing_headers);
    let missing: Vec<&String> = required.filter(|name| headers.find(name).is_none()).collect();
    if let Some(title) = missing.first().and_then(|_| header_rows(reading, input).find_map(|row| row.title_lines)) {
        let reason = format!("the first line has no header {:?}, but {}", missing[0], title_advice(title));
        return Err(Error::refusal(&input.name, reason));
    }
    let fault = |name: &String| {
        let message = format!("the file has no header {name:?}; {}", hint(name, headers, "its headers"));
        missing_header(name, message, reading)
    };
    let unique = reading.unique_headers.iter().filter(|_| input.format.is_table());
    let mut told = HashSet::new();
    let repeated = unique.filter(|(name, _)| headers.find(name).is_some_and(|first| told.insert(first)));
    let repeated = repeated.filter_map(|(name, is_read)| repetition(name, *is_read, headers, reading));
    Ok(missing.into_iter().map(fault).chain(repeated).chain(scanned_header(&program.scan, input)).collect())
}

/// A warning if a scan starts at line 1 to pass over the header row, which blank lines have pushed into it.
fn scanned_header(scan: &Scan, input: &Input) -> Option<FileFault> {
    let (line, _) = input.header(true).filter(|_| input.has_written_rows())?;
    let starts_at_one = scan.0.first().is_some_and(|first| *first.start() == 1 && first.contains(&line));
    starts_at_one.then(|| FileFault {
        kind: Kind::Warning,
        code: "header-scanned",
        header: None,
        message: format!(
            "blank lines stand above the header row, so the rules scan it as data; to drop them, give --skip-lines {}",
            input.skipped_lines + line
        ),
        fails: false,
    })
}

/// The faults of the names in `collect()` that no record of JSONL has for a key.
pub(super) fn check_collected_keys(
    reading: &Reading,
    input: &mut Input,
    layout: &Layout,
    context: &RunContext,
) -> Result<Vec<FileFault>, Error> {
    let named = collected_keys(reading, input, context);
    // A file is split into stretches only if its first records have them all.
    if named.is_empty() || input.stretch.is_some() {
        return Ok(Vec::new());
    }
    let keys = Headers::new(keys::with_named(named, input, layout, context)?);
    let fault = |name: &String| {
        let (hint, advice) = (hint(name, &keys, "the keys"), "--allow-missing-headers collects it as empty cells");
        missing_header(name, format!("no record has the key {name:?} that collect() names; {hint}; {advice}"), reading)
    };
    Ok(keys::lacking(named, &keys).into_iter().map(fault).collect())
}

/// The keys that some record of the input must have.
pub(super) fn collected_keys<'r>(reading: &'r Reading, input: &Input, context: &RunContext) -> &'r [String] {
    let are_needed = input.format == Format::Jsonl && !context.options.allow_missing_headers;
    if are_needed { &reading.collected_headers } else { &[] }
}

fn hint(missing: &str, headers: &Headers, called: &str) -> String {
    let names = || headers.names().iter().map(String::as_str);
    match nearest(missing, names()) {
        Some(other) => format!("the nearest is {other:?}"),
        None => format!("{called} start with {:?}", names().take(8).collect::<Vec<_>>()),
    }
}

fn missing_header(name: &str, message: String, reading: &Reading) -> FileFault {
    let fails = reading.file_errors.missing_header_fails;
    FileFault { kind: Kind::Error, code: "missing-header", header: Some(name.to_owned()), message, fails }
}

/// The fault of a name that stands for several columns, if it does. It is an error if its cell `is_read`.
fn repetition(name: &str, is_read: bool, headers: &Headers, reading: &Reading) -> Option<FileFault> {
    Some(FileFault {
        kind: if is_read { Kind::Error } else { Kind::Warning },
        code: "repeated-header",
        header: Some(name.to_owned()),
        message: repeated_name(headers, name)?,
        fails: is_read && reading.file_errors.missing_header_fails,
    })
}

/// A way of reading the file that gives every header which the rules need.
struct LikelyHeader {
    /// How many lines of text stand above it, unless it is the first that is not blank.
    title_lines: Option<u64>,
    delimiter: u8,
}

fn header_rows(reading: &Reading, input: &Input) -> impl Iterator<Item = LikelyHeader> {
    let holds_all = |line: &str, delimiter| {
        let mut cells = records(line, Dialect { delimiter, ..input.dialect });
        let headers = names_of(&cells.next().unwrap_or_default());
        reading.required_headers.iter().all(|name| headers.find(name).is_some())
    };
    let lines = input.head.split_terminator('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    let lines = lines.zip(input.skipped_lines + input.lines_above_head..).skip_while(|(line, _)| line.is_empty());
    lines.take(1 + TITLE_LINES).enumerate().filter_map(move |(place, (line, above))| {
        let delimiter =
            [input.dialect.delimiter, b',', b';', b'\t', b'|'].into_iter().find(|&at| holds_all(line, at))?;
        Some(LikelyHeader { title_lines: (place > 0).then_some(above), delimiter })
    })
}

/// What would make the file's header the one that the rules expect.
fn advice(reading: &Reading, input: &Input) -> impl Iterator<Item = String> {
    header_rows(reading, input).take(1).flat_map(|LikelyHeader { title_lines, delimiter }| {
        let title = title_lines.map(|title| format!("; {}", title_advice(title)));
        let split = (delimiter != input.dialect.delimiter).then(|| {
            let delimiter = char::from(delimiter);
            format!(
                "; the cells seem to be separated by {delimiter:?}, which --delimiter or a schema's @separator sets"
            )
        });
        title.into_iter().chain(split)
    })
}

fn title_advice(title: u64) -> String {
    format!("line {} looks like the header row; to drop the title above it, give --skip-lines {title}", title + 1)
}
