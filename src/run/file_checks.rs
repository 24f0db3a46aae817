//! What is checked before the first line: that there is data, and that it has the headers which the rules read.

use shardpath_compiler::{HeaderRow, Reading, Remark, Unit};
use shardpath_scalar::text::nearest;
use shardpath_vm::Headers;

use super::{Finding, Kind, RunOptions, shards};
use crate::Error;
use crate::index::records;
use crate::input::Input;
use crate::lines::Layout;
use crate::source::Dialect;

/// How many lines below the first may turn out to be the header.
const TITLE_LINES: usize = 20;

/// An error about the whole file.
pub(super) struct FileFault {
    kind: Kind,
    code: &'static str,
    header: Option<String>,
    message: String,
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
    pub(super) fn of_file(reading: &Reading, code: &'static str, text: &'a str) -> Self {
        Self {
            kind: Kind::Error,
            line: 0,
            text_line: 1,
            whole_file: true,
            builtin: true,
            code,
            source: "file",
            header: None,
            value: None,
            record: 0,
            text,
            reported: reading.file_errors.reported,
            shown: reading.file_errors.shown,
        }
    }
}

/// The headers that the run starts with, or None if there is no data.
pub(super) fn headers(input: &mut Input, layout: &Layout, options: &RunOptions) -> Result<Option<Headers>, Error> {
    if layout.has_header_line() {
        return Ok(records(&input.head, input.dialect).find(|cells| !cells.is_empty()).as_deref().map(headers_of));
    }
    let has_data = layout.dialect.data_len(input.head.as_bytes()) > 0
        || shards::count(input, layout, options)?.last_data_line.is_some();
    Ok(has_data.then(Headers::default))
}

fn headers_of(cells: &[String]) -> Headers {
    Headers::new(cells.iter().map(|cell| Headers::clean(cell)).collect())
}

/// The program for this file, if the rules fit themselves to its header. Such rules judge the header too.
pub(super) fn fit(reading: &Reading, input: &Input) -> Result<Option<(Unit, Vec<FileFault>)>, Error> {
    let Some(rules) = reading.fit.clone() else { return Ok(None) };
    if !input.format.is_table() {
        return Err(Error::refusal(&input.name, "these rules need a table with fixed columns: CSV, xlsx or Parquet"));
    }
    let header = records(&input.head, input.dialect).zip(0..).find(|(cells, _)| !cells.is_empty());
    let fitted = rules.fit(header.map(|(cells, line)| HeaderRow { line, cells }).as_ref());
    let (unit, remarks) = fitted
        .map_err(|_| Error::refusal(&input.name, "it has too many columns: a program has at most 65,535 parts"))?;
    let fault = |Remark { code, message, fails }| FileFault {
        kind: if fails { Kind::Error } else { Kind::Warning },
        code,
        header: None,
        message,
        fails,
    };
    Ok(Some((unit, remarks.into_iter().map(fault).collect())))
}

pub(super) fn check(
    reading: &Reading,
    input: &Input,
    headers: Option<&Headers>,
    options: &RunOptions,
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
        reading.required_headers.iter().filter(|_| input.format.is_table() && !options.allow_missing_headers);
    let missing: Vec<&String> = required.filter(|name| headers.find(name).is_none()).collect();
    if let Some(title) = missing.first().and_then(|_| title_lines(reading, input)) {
        let reason = format!(
            "the first line has no header {:?}, but line {} looks like the header row; \
             to drop the title above it, give --skip-lines {title}",
            missing[0],
            title + 1,
        );
        return Err(Error::refusal(&input.name, reason));
    }
    let fault = |name: &String| {
        let names = || headers.names().iter().map(String::as_str);
        let hint = match nearest(name, names()) {
            Some(other) => format!("the nearest is {other:?}"),
            None => format!("its headers start with {:?}", names().take(8).collect::<Vec<_>>()),
        };
        let message = format!("the file has no header {name:?}; {hint}");
        FileFault {
            kind: Kind::Error,
            code: "missing-header",
            header: Some(name.clone()),
            message,
            fails: reading.file_errors.missing_header_fails,
        }
    };
    Ok(missing.into_iter().map(fault).collect())
}

/// How many lines of text stand above a line that holds every header which the rules read.
fn title_lines(reading: &Reading, input: &Input) -> Option<u64> {
    let holds_all = |line: &str| {
        [b',', b';', b'\t', b'|', input.dialect.delimiter].into_iter().any(|delimiter| {
            let headers = headers_of(&records(line, Dialect { delimiter, ..input.dialect }).next().unwrap_or_default());
            reading.required_headers.iter().all(|name| headers.find(name).is_some())
        })
    };
    let text = input.head.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).zip(input.skipped_lines..).skip_while(|(line, _)| line.is_empty());
    lines.skip(1).take(TITLE_LINES).find(|(line, _)| holds_all(line)).map(|(_, above)| above)
}
