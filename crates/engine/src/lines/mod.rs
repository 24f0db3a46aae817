//! A shard's records as the VM reads them. Only this module knows how the formats of text differ.

mod by_key;
mod csv;
mod document;
mod first_records;
mod frame;
mod jsonl;
mod shapes;

use std::borrow::Cow;
use std::sync::Arc;

use shardpath_scalar::json;
use shardpath_vm::{Encoding, Headers, Lines};

pub(crate) use self::by_key::KeyTable;
use self::by_key::KeyedLines;
pub use self::by_key::Spelling;
use self::csv::CsvLines;
use self::document::{DocumentLine, STAND_IN};
pub use self::first_records::FIRST_RECORDS;
pub(crate) use self::first_records::{first_records, first_values, header_record, records_from};
use self::frame::{FrameLines, LoadedColumns};
pub(crate) use self::frame::{ShownNumbers, first_lines};
use self::jsonl::JsonIndex;
use crate::frame::batch_of;
use crate::input::{Format, Input, ReadOptions};
use crate::{Error, Kind};
use shardpath_csv::Dialect;
use shardpath_csv::index::RecordContent;
use shardpath_csv::split::{LineTotals, Shard};

/// How an archive keeps lines.
pub(crate) const ARCHIVED: Encoding = Encoding { delimiter: b',', quote: b'"', line_end: "\r\n" };

/// How one input's text becomes lines.
pub(crate) struct Layout {
    format: Format,
    encoding: Encoding,
    nesting_limit: usize,
    name: String,
    frame_width: usize,
    lossy: bool,
    /// How the text is split into records.
    pub(crate) dialect: Dialect,
    /// Whether rows of blank cells are told from other records.
    pub(crate) seeks_empty_rows: bool,
    /// Whether `{}` and `[]` in JSONL are records to check, and not blank lines.
    pub(crate) keeps_empty_records: bool,
    /// Whether lines are written, and so all that follows a quote that is never closed must be held.
    pub(crate) keeps_lines: bool,
    /// The whole text, if the rules or the format need it.
    pub(crate) document: Option<String>,
    /// How lines are written, if not as the input has them.
    pub(crate) output: Option<Encoding>,
    /// The columns in which lines of JSON are written, once they are [settled](Self::settle_table).
    pub(crate) table: Option<Headers>,
    /// The columns in which they are also read, if they are [taken as a table](Self::read_by_key).
    keys: Option<Arc<KeyTable>>,
}

/// The code of the flaw of a line that takes in all later ones.
pub(crate) const UNCLOSED_QUOTE: &str = "unclosed-quote";

/// What is wrong with one of a shard's lines, whatever the rules say.
#[derive(Clone)]
pub(crate) struct Flaw {
    pub(crate) line: usize,
    pub(crate) kind: Kind,
    pub(crate) code: &'static str,
    pub(crate) text: Cow<'static, str>,
}

impl Layout {
    /// A JSON document is checked here, and the input's source becomes one line that stands in for it.
    pub(crate) fn of(
        input: &mut Input,
        needs_document: bool,
        nesting_limit: usize,
        size_limit: usize,
    ) -> Result<Self, Error> {
        let Input { format, dialect, line_end, .. } = *input;
        let encoding = Encoding { delimiter: dialect.delimiter, quote: dialect.quote, line_end };
        let stand_in = (format == Format::Json).then_some(STAND_IN);
        // Each record of JSONL is a document of its own.
        let needs_document = needs_document && format != Format::Jsonl;
        let document =
            (needs_document || stand_in.is_some()).then(|| input.read_whole(size_limit, stand_in)).transpose()?;
        if let (Format::Json, Some(text)) = (format, &document) {
            let outcome = json::outline(text, nesting_limit, |_, _| ());
            input.check_unchanged()?;
            outcome.map_err(|error| Error::refusal(&input.name, error))?;
        }
        // Its reader quotes text that could pass for a number, which is nothing to pass on.
        let output = (format == Format::Xlsx).then_some(encoding);
        let (dialect, seeks_empty_rows) = (Self::dialect_of(input), input.may_have_empty_rows());
        Ok(Self {
            format,
            encoding,
            nesting_limit,
            name: input.name.clone(),
            frame_width: input.frame_width,
            lossy: input.lossy,
            dialect,
            seeks_empty_rows,
            keeps_empty_records: false,
            keeps_lines: false,
            document,
            output,
            table: None,
            keys: None,
        })
    }

    /// Takes the keys of the first records of JSONL for the columns of all.
    pub(crate) fn settle_table(&mut self, input: &mut Input, options: &ReadOptions) {
        self.table = (self.format == Format::Jsonl).then(|| first_keys(input, self, options));
    }

    /// Takes JSONL as a table with these columns.
    pub(crate) fn read_by_key(&mut self, input: &mut Input, keys: Vec<String>, spelling: Spelling) {
        self.keys = Some(KeyTable::new(keys, spelling).into());
        input.keys.clone_from(&self.keys);
    }

    /// Whether a cell that could pass for a number is in quotes if it is text.
    fn quotes_text(&self) -> bool {
        self.format == Format::Xlsx
    }

    /// As [`Input::has_written_rows`].
    pub(crate) fn has_written_rows(&self) -> bool {
        matches!(self.format, Format::Csv | Format::Xlsx)
    }

    /// Whether its lines are the rows of a frame, and have no text.
    pub(crate) fn is_frame(&self) -> bool {
        matches!(self.format, Format::Parquet | Format::Frame)
    }

    /// How the input's text is split into records.
    pub(crate) fn dialect_of(input: &Input) -> Dialect {
        if input.format == Format::Jsonl { Dialect::JSON_LINES } else { input.dialect }
    }

    /// How lines are written.
    pub(crate) fn written(&self) -> Encoding {
        self.output.unwrap_or(self.encoding)
    }

    /// The least that a record holds if it is neither blank nor taken for an empty row.
    fn filled(&self) -> RecordContent {
        if self.seeks_empty_rows { RecordContent::Data } else { RecordContent::EmptyRow }
    }

    /// Whether the first line that is not blank gives the headers of all.
    pub(crate) fn has_header_line(&self) -> bool {
        !matches!(self.format, Format::Jsonl | Format::Json)
    }
}

/// The keys of the first records of JSONL, in the order in which they first come.
pub(crate) fn first_keys(input: &mut Input, layout: &Layout, options: &ReadOptions) -> Headers {
    first_records(input, layout, options, |lines| jsonl::keys_of(lines, options.max_columns))
}

/// A shard with its lines. A worker keeps one and has it refilled.
pub(crate) struct Records<'s> {
    pub(crate) shard: Shard<'s>,
    layout: &'s Layout,
    json: Option<JsonIndex>,
    columns: LoadedColumns,
}

impl<'s> Records<'s> {
    pub(crate) fn new(layout: &'s Layout) -> Self {
        let json = (layout.format == Format::Jsonl)
            .then(|| JsonIndex::new(layout.nesting_limit, layout.keys.clone(), layout.keeps_empty_records));
        Self { shard: Shard::default(), layout, json, columns: LoadedColumns::default() }
    }

    /// Reads the shard, whenever its text has changed.
    pub(crate) fn decode(&mut self) {
        self.columns.turn_over(self.layout.frame_width);
        if let Some(json) = &mut self.json {
            json.build(self.shard.text(), self.shard.index());
        }
    }

    pub(crate) fn lines(&self) -> Box<dyn Lines + '_> {
        self.lines_written_as(self.layout.output)
    }

    /// The same lines, which are written in the input's dialect even where an archive keeps them in its own.
    pub(crate) fn unarchived_lines(&self) -> Box<dyn Lines + '_> {
        self.lines_written_as(self.are_converted().then_some(self.layout.encoding))
    }

    fn lines_written_as(&self, output: Option<Encoding>) -> Box<dyn Lines + '_> {
        let encoding = self.layout.encoding;
        match (&self.json, self.shard.rows()) {
            (_, Some(rows)) => Box::new(FrameLines {
                name: &self.layout.name,
                batch: batch_of(rows),
                rows: rows.rows.clone(),
                columns: &self.columns,
                encoding: output.unwrap_or(encoding),
            }),
            (Some(json), _) if let Some(table) = &self.layout.keys => {
                let lines = json.lines(self.shard.text(), self.shard.index(), output.unwrap_or(encoding), None);
                Box::new(KeyedLines { lines, table, invalid_utf8: self.shard.index().invalid_utf8_records() })
            }
            (Some(json), _) => Box::new(json.lines(
                self.shard.text(),
                self.shard.index(),
                output.unwrap_or(encoding),
                self.layout.table.as_ref(),
            )),
            _ if let Some(text) = self.document() => {
                Box::new(DocumentLine { text: text.trim_ascii(), encoding: output.unwrap_or(encoding) })
            }
            _ => Box::new(CsvLines::new(
                self.shard.text(),
                self.shard.index(),
                encoding,
                output,
                self.layout.quotes_text(),
            )),
        }
    }

    /// The JSON document that the shard stands in for.
    fn document(&self) -> Option<&str> {
        self.layout.document.as_deref().filter(|_| self.layout.format == Format::Json && self.shard.records() > 0)
    }

    /// Whether the lines are the rows of a sheet, which a line break in a cell does not renumber.
    pub(crate) fn are_sheet_rows(&self) -> bool {
        self.layout.format == Format::Xlsx
    }

    /// Whether its records have no text of their own, or one that was made from cells.
    pub(crate) fn are_converted(&self) -> bool {
        self.layout.quotes_text() || self.layout.is_frame()
    }

    /// How many bytes of text the lines have or, in a frame, their share of its file.
    pub(crate) fn size(&self) -> usize {
        if let Some(lines) = self.shard.rows() {
            let batch = batch_of(lines);
            return (batch.stored_size() as u128 * lines.rows.len() as u128 / batch.rows() as u128) as usize;
        }
        self.document().unwrap_or(self.shard.text()).len()
    }

    /// The lines that count as blank, in order.
    pub(crate) fn blanks(&self) -> &[u32] {
        self.json.as_ref().map_or(self.shard.index().blank_records(), JsonIndex::blanks)
    }

    /// How many lines are blank although they have characters.
    pub(crate) fn further_blanks(&self) -> usize {
        self.lines().blanks().len() - self.shard.index().blank_records().len()
    }

    /// What the shard adds to the totals. Its last lines are given only if they are the file's.
    pub(crate) fn totals(&self) -> LineTotals {
        let (shard, lines) = (&self.shard, self.lines());
        let (text, index) = (shard.text().as_bytes(), shard.index());
        let last = |least: RecordContent| {
            let holds = |&line: &usize| self.layout.dialect.content(&text[index.record_span(text, line)]) >= least;
            let line = (0..shard.records()).rfind(|line| shard.rows().is_some() || holds(line))?;
            Some(shard.position().line + line as u64)
        };
        LineTotals {
            non_blank: (lines.count() - lines.blanks().len()) as u64,
            empty_rows: lines.empty_rows().len() as u64,
            last_data_line: shard.holds_last_data().then(|| last(RecordContent::EmptyRow)).flatten(),
            last_filled_line: shard.holds_last_filled().then(|| last(self.layout.filled())).flatten(),
        }
    }

    pub(crate) fn flaws(&self) -> Cow<'_, [Flaw]> {
        match (&self.json, self.layout.format) {
            (Some(json), _) => json.flaws().into(),
            // What looks like a quoted cell in XML is just text.
            (_, Format::Xml) => Cow::default(),
            _ => quote_flaws(&self.shard).into(),
        }
    }
}

fn quote_flaws(shard: &Shard) -> Vec<Flaw> {
    const UNCLOSED: &str = "a quote opens on this line and is never closed";
    const STRAY: &str =
        "a quoted cell spans lines and has text after its closing quote, so its opening quote may be a stray one";
    let index = shard.index();
    let strays = index.stray_quotes().iter().map(|&line| (line as usize, Kind::Warning, "stray-quote", STRAY));
    let unclosed = index.has_unclosed_quote().then(|| (index.records() - 1, Kind::Error, UNCLOSED_QUOTE, UNCLOSED));
    strays.chain(unclosed).map(|(line, kind, code, text)| Flaw { line, kind, code, text: text.into() }).collect()
}
