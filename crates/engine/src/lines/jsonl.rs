//! One JSON value a line. Every line is checked, but a value is built only when a rule reads it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use shardpath_csv::index::Index;
use shardpath_scalar::json::{self, Json};
use shardpath_scalar::{number, text, window};
use shardpath_vm::{BATCH_ROWS, CellIndex, Column, Encoding, Headers, Lines, Mask, Rows, Scratch, Value};

use super::Flaw;
use super::by_key::{KeyTable, Spelling};
use super::shapes::{Shape, Shapes, ValueShape, ValueSpan};
use crate::Kind;

/// So many rows of a batch show whether its column is one of text.
const SAMPLE_ROWS: usize = 8;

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
    pub(super) fn new(nesting_limit: usize, table: Option<Arc<KeyTable>>, keeps_empty_records: bool) -> Self {
        Self {
            cells: Vec::new(),
            ends: vec![0],
            line_shapes: Vec::new(),
            blanks: Vec::new(),
            flaws: Vec::new(),
            has_escapes: false,
            keeps_empty_records,
            shapes: Shapes::new(nesting_limit, table),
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
            let shape = (!is_space).then(|| self.shapes.read(text, span, &mut self.cells)).transpose();
            let shape = shape.unwrap_or_else(|error| {
                self.flaws.push(Flaw { line, kind: Kind::Error, code: error.code, text: error.message.into() });
                None
            });
            let is_filled = match shape {
                Some(shape) if self.shapes.table.is_some() => self.is_row(line, shape),
                _ => self.cells.len() > before || self.keeps_empty_records && shape.is_some(),
            };
            if !is_filled {
                self.cells.truncate(before);
                self.blanks.push(line as u32);
            }
            self.line_shapes.push(shape.unwrap_or(0));
            self.ends.push(self.cells.len() as u32);
        }
    }

    /// Whether a line of this shape is a row of the table, as any object is. Notes what does not fit.
    fn is_row(&mut self, line: usize, shape: u32) -> bool {
        let shape = self.shapes.get(shape);
        let mut note = |code, text: String| self.flaws.push(Flaw { line, kind: Kind::Error, code, text: text.into() });
        if shape.form != ValueShape::Object {
            note("json", "this line is no JSON object, so its values have no columns".into());
            return false;
        }
        for key in &shape.placement.unknown {
            let key = Value::from(key.as_str()).brief().to_string();
            let advice = "the first 1,000 records and the rules give the columns";
            note("unknown-key", format!("there is no column for the key {key}; {advice}"));
        }
        true
    }

    pub(super) fn blanks(&self) -> &[u32] {
        &self.blanks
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
        // SAFETY: the index is that of this text, in which a value starts and ends with an ASCII character.
        unsafe { self.text.get_unchecked(span.start as usize..span.end as usize) }
    }

    #[inline(always)]
    pub(super) fn shape(&self, line: usize) -> &'s Shape {
        self.index.shapes.get(self.index.line_shapes[line])
    }

    /// The text of a token, if it is `null` or a string that stands for itself.
    #[inline(always)]
    fn plain_text(&self, token: &'s str) -> Option<&'s str> {
        let first = token.as_bytes()[0];
        let is_escaped = self.index.has_escapes && window::has_any(token.as_bytes(), [b'\\']);
        // Nulls come at random, so there is no branch on them.
        let end = select_unpredictable(first == b'n', 1, token.len() - 1);
        ((first == b'"') & !is_escaped | (first == b'n')).then(|| &token[1..end])
    }

    /// Reads the cells that are plain text, and gives the other rows.
    fn read_texts(
        &self,
        first: usize,
        rows: &Mask,
        place: CellIndex,
        trim: bool,
        lane: &mut [&'s str; BATCH_ROWS],
    ) -> Mask {
        rows.filter(
            #[inline(always)]
            |row| {
                let token = place.index(self.width(first + row)).map(|index| self.token(first + row, index));
                let plain = token.and_then(|token| self.plain_text(token));
                lane[row % BATCH_ROWS] = plain.unwrap_or_default();
                plain.is_none_or(|plain| trim && !text::is_surely_stripped(plain.as_bytes()))
            },
        )
    }

    #[inline(never)]
    fn any_cell<'a>(&'a self, line: usize, index: usize, trim: bool, scratch: &'a Scratch) -> Value<'a> {
        match self.cell(line, index, scratch) {
            Value::Text(Cow::Borrowed(cell)) if trim => text::strip(cell).into(),
            cell => cell,
        }
    }

    /// A cell as text. A nested value is the JSON that it is.
    #[inline]
    pub(super) fn spelt(&self, line: usize, index: usize, spelling: Spelling, scratch: &'s Scratch) -> &'s str {
        let token = self.token(line, index);
        if spelling == Spelling::Written && !token.starts_with(['"', 'n']) {
            return token;
        }
        match self.value(token, || false, scratch) {
            Value::Text(Cow::Borrowed(text)) => text,
            other => scratch.write(|text| other.write(text)),
        }
    }

    /// The value of a token. Only an object's values keep their types: an array's items are text.
    #[inline(always)]
    fn value(&self, token: &'s str, is_typed: impl FnOnce() -> bool, scratch: &'s Scratch) -> Value<'s> {
        match token.as_bytes()[0] {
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

    fn read<'a>(
        &'a self,
        first: usize,
        rows: Rows,
        place: CellIndex,
        trim: bool,
        scratch: &'a Scratch,
        out: &mut Column<'a>,
    ) {
        let index_of = |row: usize| place.index(self.width(first + row));
        let is_text = |row| index_of(row).is_some_and(|index| self.token(first + row, index).starts_with('"'));
        let mut left = None;
        if let Rows::Many(all) = rows
            && all.iter().take(SAMPLE_ROWS).any(is_text)
            && let Some(lane) = out.text_lane()
        {
            left = Some(self.read_texts(first, all, place, trim, lane));
        }
        left.as_ref().map_or(rows, Rows::Many).each(
            #[inline(always)]
            |row| {
                let Some(index) = index_of(row) else { return out.set(row, Value::None) };
                let (token, is_typed) =
                    (self.token(first + row, index), self.shape(first + row).form != ValueShape::Array);
                if is_typed && let Some(whole) = number::quick_int(token) {
                    out.set(row, Value::Int(whole));
                } else if is_typed && let Some(float) = number::quick_float(token) {
                    out.set(row, Value::Float(float));
                } else {
                    out.set(row, self.any_cell(first + row, index, trim, scratch));
                }
            },
        );
    }

    /// Nested values are written as the JSON that they are.
    fn write_cells(&self, line: usize, cells: Range<usize>, scratch: &Scratch, out: &mut Vec<u8>) {
        for index in cells.clone() {
            if index > cells.start {
                out.push(self.encoding.delimiter);
            }
            let token = self.token(line, index);
            // Only `-0` is an integer that prints as another text.
            match self.plain_text(token).or_else(|| number::quick_int(token).filter(|_| token != "-0").map(|_| token)) {
                Some(text) => self.encoding.write_text(text, out),
                None => self.encoding.write_cell(&self.value(token, || false, scratch), scratch, out),
            }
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
