//! One JSON value a line. Every line is checked, but a value is built only when a rule reads it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use shardpath_csv::index::Index;
use shardpath_scalar::json::{self, Json};
use shardpath_vm::{Column, Encoding, Headers, Lines, Rows, Scratch, Value};

use super::Flaw;
use super::shapes::{Shape, Shapes, ValueShape, ValueSpan};
use crate::Kind;

/// Where the cells of a shard's lines are. A line that is not JSON has none, and so counts as blank.
pub(super) struct JsonIndex {
    cells: Vec<ValueSpan>,
    /// 0, then the number of cells up to the end of each line.
    ends: Vec<u32>,
    /// For each line that is not blank, the number of its shape.
    line_shapes: Vec<u32>,
    blanks: Vec<u32>,
    flaws: Vec<Flaw>,
    has_escapes: bool,
    /// Whether `{}` and `[]` are lines that are not blank.
    keeps_empty_records: bool,
    shapes: Shapes,
}

impl JsonIndex {
    pub(super) fn new(nesting_limit: usize, keeps_empty_records: bool) -> Self {
        Self {
            cells: Vec::new(),
            ends: vec![0],
            line_shapes: Vec::new(),
            blanks: Vec::new(),
            flaws: Vec::new(),
            has_escapes: false,
            keeps_empty_records,
            shapes: Shapes::new(nesting_limit),
        }
    }

    /// Replaces the index with that of `text`, whose lines are the records of `lines`.
    pub(super) fn build(&mut self, text: &str, lines: &Index) {
        self.cells.clear();
        self.ends.truncate(1);
        self.line_shapes.clear();
        self.blanks.clear();
        self.flaws.clear();
        self.shapes.forget_if_many();
        self.has_escapes = memchr::memchr(b'\\', text.as_bytes()).is_some();
        for line in 0..lines.records() {
            let (span, before) = (lines.record_span(text.as_bytes(), line), self.cells.len());
            let is_space = text.as_bytes()[span.clone()].iter().all(|byte| matches!(byte, b' ' | b'\t'));
            let shape = if is_space { Ok(0) } else { self.shapes.read(text, span, &mut self.cells) };
            let is_kept = self.keeps_empty_records && !is_space && shape.is_ok();
            self.line_shapes.push(shape.unwrap_or_else(|error| {
                self.flaws.push(Flaw { line, kind: Kind::Error, code: error.code, text: error.message.into() });
                0
            }));
            self.ends.push(self.cells.len() as u32);
            if self.cells.len() == before && !is_kept {
                self.blanks.push(line as u32);
            }
        }
    }

    pub(super) fn flaws(&self) -> &[Flaw] {
        &self.flaws
    }

    pub(super) fn lines<'s>(
        &'s self,
        text: &'s str,
        records: &'s Index,
        encoding: Encoding,
        table: Option<&'s Headers>,
    ) -> JsonLines<'s> {
        JsonLines { text, records, index: self, encoding, table }
    }
}

/// The keys of these lines, in the order in which they first come, but no more than `most`.
pub(super) fn keys_of(lines: &dyn Lines, most: usize) -> Headers {
    let keys = (0..lines.count()).filter_map(|line| lines.keys(line)).flat_map(Headers::names);
    let mut seen = HashSet::new();
    Headers::new(keys.filter(|&key| seen.insert(key)).take(most).cloned().collect())
}

/// Indexed text.
pub(super) struct JsonLines<'s> {
    text: &'s str,
    records: &'s Index,
    index: &'s JsonIndex,
    encoding: Encoding,
    table: Option<&'s Headers>,
}

impl<'s> JsonLines<'s> {
    /// A cell as it is written.
    #[inline(always)]
    fn token(&self, line: usize, index: usize) -> &'s str {
        let span = &self.index.cells[self.index.ends[line] as usize + index];
        &self.text[span.start as usize..span.end as usize]
    }

    #[inline(always)]
    fn shape(&self, line: usize) -> &'s Shape {
        self.index.shapes.get(self.index.line_shapes[line])
    }

    /// The value of a token. Only an object's values keep their types: an array's items are text.
    #[inline(always)]
    fn value(&self, token: &'s str, is_typed: impl FnOnce() -> bool, scratch: &'s Scratch) -> Value<'s> {
        match token.as_bytes()[0] {
            b'"' if !self.index.has_escapes => token[1..token.len() - 1].into(),
            b'"' => match json::string(token) {
                Cow::Borrowed(text) => text.into(),
                Cow::Owned(text) => scratch.keep(&text).into(),
            },
            b'n' => "".into(),
            b'[' | b'{' => match is_typed().then(|| json::parse(token, usize::MAX)) {
                Some(Ok(nested)) => Value::from_json(&nested),
                _ => token.into(),
            },
            _ => match (Value::from_json(&Json::scalar(token)), is_typed()) {
                (value, true) => value,
                (value, false) => scratch.write(|text| value.write(text)).into(),
            },
        }
    }
}

impl Lines for JsonLines<'_> {
    fn count(&self) -> usize {
        self.index.line_shapes.len()
    }

    fn blanks(&self) -> &[u32] {
        &self.index.blanks
    }

    #[inline]
    fn width(&self, line: usize) -> usize {
        (self.index.ends[line + 1] - self.index.ends[line]) as usize
    }

    #[inline]
    fn cell<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Value<'a> {
        self.value(self.token(line, index), || self.shape(line).form != ValueShape::Array, scratch)
    }

    fn may_hold_numbers(&self) -> bool {
        true
    }

    fn holds_number(&self, line: usize, index: usize) -> bool {
        matches!(self.token(line, index).as_bytes()[0], b'-' | b'0'..=b'9')
    }

    fn json(&self, line: usize, index: usize) -> Option<&str> {
        Some(self.token(line, index))
    }

    fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Nested values are written as the JSON that they are.
    fn write_cells(&self, line: usize, cells: Range<usize>, scratch: &Scratch, out: &mut Vec<u8>) {
        for index in cells.clone() {
            if index > cells.start {
                out.push(self.encoding.delimiter);
            }
            self.encoding.write_cell(&self.value(self.token(line, index), || false, scratch), scratch, out);
        }
    }

    fn has_json_records(&self) -> bool {
        true
    }

    fn json_record(&self, line: usize) -> Option<&str> {
        let is_sound = self.width(line) > 0 || self.blanks().binary_search(&(line as u32)).is_err();
        is_sound.then(|| &self.text[self.records.record_span(self.text.as_bytes(), line)])
    }

    fn has_own_headers(&self) -> bool {
        true
    }

    fn keys(&self, line: usize) -> Option<&Headers> {
        let shape = (self.width(line) > 0).then(|| self.shape(line))?;
        shape.headers.as_object().filter(|_| shape.form == ValueShape::Object)
    }

    fn table(&self) -> Option<&Headers> {
        self.table
    }

    fn read_headers<'a>(&'a self, first: usize, rows: Rows, out: &mut Column<'a>) {
        let headers_of = |row: usize| (self.width(first + row) > 0).then(|| &self.shape(first + row).headers);
        let (mut common, mut differ) = (None::<&Value>, false);
        rows.each(|row| {
            let Some(own) = headers_of(row) else { return };
            let common = *common.get_or_insert(own);
            differ |= !std::ptr::eq(common, own) && common != own;
        });
        // Blank lines are evaluated only by the closing pass, which has a batch of its own.
        let common = common.cloned().unwrap_or_else(|| Value::object(Headers::default()));
        if differ {
            rows.each(|row| out.set(row, headers_of(row).unwrap_or(&common).clone()));
        } else {
            out.fill(rows, common);
        }
    }
}
