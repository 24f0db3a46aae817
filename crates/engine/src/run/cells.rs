//! The records behind findings. Nothing here is read unless it is asked for.

use std::borrow::Cow;
use std::fmt;

use shardpath_compiler::Unit;
use shardpath_vm::{Column, Headers, Lines, Rows, Scratch, Value};

use super::Finding;

/// The lines of a shard, with the headers that one program had for them.
#[derive(Clone, Copy)]
pub(crate) struct ShardCells<'a> {
    pub(super) lines: &'a dyn Lines,
    pub(super) scratch: &'a Scratch,
    pub(super) rules: &'a Unit,
    /// The number of the pass, which no other in this process has.
    pub(super) pass: u64,
    /// The number in the file of the shard's first line.
    pub(super) first_line: u64,
    /// As [`Outcome::headers`](shardpath_vm::Outcome::headers).
    pub(super) headers: &'a [(usize, Value<'static>)],
}

impl fmt::Debug for ShardCells<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Cells").field("first_line", &self.first_line).finish_non_exhaustive()
    }
}

impl<'a> ShardCells<'a> {
    /// The text without the secrets that the rules can read.
    pub(super) fn masked(&self, text: &'a str) -> &'a str {
        match self.rules.secrets.mask(text) {
            Cow::Borrowed(text) => text,
            Cow::Owned(masked) => self.scratch.keep(&masked),
        }
    }

    /// A cell as the input has it but for secrets, if the line has that many.
    pub(super) fn get(&self, line: usize, index: usize) -> Option<&'a str> {
        let printed = || match self.lines.cell(line, index, self.scratch) {
            Value::Text(Cow::Borrowed(text)) => text,
            Value::None => "",
            other => self.scratch.write(|out| other.write(out)),
        };
        (index < self.lines.width(line))
            .then(|| self.masked(self.lines.text(line, index, self.scratch).unwrap_or_else(printed)))
    }

    /// The empty rows that the rules take for blank lines.
    pub(super) fn passed_over(&self) -> &'a [u32] {
        if self.rules.reading.scans_empty_rows { &[] } else { self.lines.empty_rows() }
    }

    /// The value that a finding on one of these lines is about.
    pub(super) fn value_of(&self, finding: &Finding<'a>) -> Option<&'a str> {
        finding.value.or_else(|| self.get((finding.line - self.first_line) as usize, finding.column?))
    }

    pub(super) fn of_line(&self, line: usize) -> Vec<&'a str> {
        (0..).map_while(|index| self.get(line, index)).collect()
    }

    pub(super) fn names(&self, line: usize) -> Vec<String> {
        if !has_header_row(self.rules) && self.lines.table().is_none() {
            return self.rules.reading.required_headers.clone();
        }
        self.with_headers(line, |headers| Some(headers.of_input().map(str::to_owned).collect())).unwrap_or_default()
    }

    /// The index of the cell that a column's name stands for. A name of digits may be that index itself.
    pub(super) fn find(&self, line: usize, name: &str) -> Option<usize> {
        let reading = &self.rules.reading;
        let named = |name: &str| self.with_headers(line, |headers| headers.find_in_input(name));
        match reading.specializer {
            None => name.parse().ok().or_else(|| named(name)),
            Some(_) if has_header_row(self.rules) => named(&Headers::clean(name)).or_else(|| name.parse().ok()),
            Some(_) if let Some(keyed) = self.lines.table().and_then(|keys| keys.find(name)) => Some(keyed),
            Some(_) => reading.required_headers.iter().position(|other| other == name),
        }
    }

    /// Whether [`find`](Self::find) gives the same for every line.
    pub(super) fn has_fixed_headers(&self) -> bool {
        self.headers.len() == 1 && !self.lines.has_own_headers()
    }

    pub(super) fn with_headers<T>(&self, line: usize, read: impl FnOnce(&Headers) -> Option<T>) -> Option<T> {
        if self.lines.has_own_headers() {
            let mut own = Column::default();
            self.lines.read_headers(line, Rows::One(0), &mut own);
            return read(own.get(0).as_object()?);
        }
        read(self.headers[..self.headers.partition_point(|&(first, _)| first <= line)].last()?.1.as_object()?)
    }
}

/// Whether the first line that is not blank names the columns. Only a schema can say that it does not.
pub(super) fn has_header_row(rules: &Unit) -> bool {
    rules.reading.specializer.is_none() || rules.program.scan.highest(Some(0)).is_none()
}
