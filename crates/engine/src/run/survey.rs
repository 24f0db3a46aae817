//! A pass over an input's records without any rules, on the same shards and workers as a run.

use shardpath_csv::index::records;
use shardpath_csv::{Dialect, Source};
use shardpath_vm::{Lines, Scratch};

use super::findings::TextLines;
use super::meter::Stopwatch;
use super::shards::Shards;
use super::{RunContext, keys};
use crate::input::title::title_warning;
use crate::input::{self, Data, Format, Input, ReadNeeds};
use crate::lines::{Layout, Records, ShownNumbers, Spelling, first_lines, first_records};
use crate::{CompileOptions, Error};

/// How much of a frame stands for its [head](Input::head).
const HEAD_LINES: usize = 101;
const HEAD_BYTES: usize = 1 << 20;

/// An input whose records are to be looked at.
pub struct RecordScan {
    /// What its start tells.
    pub input: Input,
    /// Whether it has fixed columns under a header row. If not, it is JSONL whose lines are only copied.
    pub is_table: bool,
    /// Whether a row of blank cells is a record, and may be the header.
    keeps_empty_rows: bool,
    /// The keys and the first rows of JSONL that is taken as a table.
    keyed_rows: Vec<Vec<String>>,
    layout: Layout,
    context: RunContext,
}

/// The records of one shard.
pub struct ShardRecords<'r> {
    records: &'r Records<'r>,
    /// How many of its lines, blank ones included, are whole.
    whole: usize,
    /// How many records of the input come before its header row.
    above_header: u64,
    /// Whether they are JSONL, whose keys stand in for that row.
    pub is_keyed: bool,
    first_text_line: u64,
}

impl RecordScan {
    /// Refuses what has no records of text: a JSON or XML document, and a data frame.
    pub fn open(data: Data, context: RunContext) -> Result<Self, Error> {
        Self::new(data, None, context)
    }

    /// As [`open`](Self::open), but JSONL is a table too, with a column for each key of any of its records.
    pub fn open_table(data: Data, spelling: Spelling, context: RunContext) -> Result<Self, Error> {
        Self::new(data, Some(spelling), context)
    }

    fn new(data: Data, by_key: Option<Spelling>, context: RunContext) -> Result<Self, Error> {
        let context = context.start()?;
        let read = &context.options.read;
        let mut input =
            input::open(data, &*context.host, read, ReadNeeds { threads: context.threads(), ..ReadNeeds::default() })?;
        let by_key = by_key.filter(|_| input.format == Format::Jsonl);
        let is_table = input.format.is_table() || by_key.is_some();
        match input.format {
            Format::Json | Format::Xml => {
                let reason = "it is one document, not rows; if each line is a record, give --input-format jsonl";
                return Err(Error::refusal(&input.name, reason));
            }
            Format::Frame => return Err(Error::refusal(&input.name, "a data frame has no text; give a file")),
            Format::Jsonl if is_table => {}
            // Lines of JSON are only copied, so they are not parsed, and the broken ones count too.
            Format::Jsonl => (input.format, input.dialect) = (Format::Csv, Dialect::JSON_LINES),
            Format::Csv | Format::Xlsx | Format::Parquet => {}
        }
        if let Source::Batches(batches) = &mut input.source {
            let head = first_lines(batches, input.frame_width, HEAD_LINES, HEAD_BYTES, ShownNumbers::Printed);
            input.head = String::from_utf8_lossy(&head).into_owned();
        }
        let mut layout = Layout::of(&mut input, false, CompileOptions::default().nesting_limit, read.max_record_size)?;
        layout.seeks_empty_rows &= is_table;
        let mut keyed_rows = Vec::new();
        if let Some(spelling) = by_key {
            let keys = keys::all(&mut input, &layout, &context)?;
            keys::check_objects(&keys, &input)?;
            keyed_rows.push(keys.clone());
            layout.read_by_key(&mut input, keys, spelling);
            first_records(&mut input, &layout, read, |lines| keyed_rows.extend(first_rows_of(lines)));
        }
        Ok(Self { input, is_table, keeps_empty_rows: false, keyed_rows, layout, context })
    }

    /// Has rows of blank cells count as they do for CSV Schema: as records, of which one may be the header.
    pub fn keep_empty_rows(&mut self) {
        (self.keeps_empty_rows, self.layout.seeks_empty_rows) = (true, false);
    }

    /// The first records of a table that are not blank, from its header row on.
    pub fn first_rows(&self) -> impl Iterator<Item = Vec<String>> {
        records(self.head(), self.input.dialect)
            .chain(self.keyed_rows.iter().cloned())
            .filter(|cells| !cells.is_empty())
    }

    /// What to tell the user if the first line of a table looks like a title.
    pub fn title_warning(&self) -> Option<String> {
        self.is_table.then(|| title_warning(&self.input))?
    }

    /// The start of the text, from the header row on.
    fn head(&self) -> &str {
        self.input.header(!self.keeps_empty_rows).filter(|_| self.input.keys.is_none()).map_or("", |(_, head)| head)
    }

    /// In a file of one column, rows of blank cells are records, but for those above the header row.
    fn records_above_header(&self) -> u64 {
        let above = &self.input.head[..self.input.head.len() - self.head().len()];
        let is_counted = self.is_table && self.input.keys.is_none() && !self.layout.seeks_empty_rows;
        records(above, self.input.dialect).filter(|cells| is_counted && !cells.is_empty()).count() as u64
    }

    /// Shows every shard to one worker, until `wanted` records that are not blank have been shown. What is wrong with
    /// the text after those does not matter. Each worker keeps what `start` gives it, and meets its shards in order.
    pub fn visit<T: Send>(
        &mut self,
        wanted: u64,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, &ShardRecords) + Sync,
    ) -> Result<Vec<T>, Error> {
        let (name, first_text_line, layout) = (self.input.name.clone(), self.input.skipped_lines + 1, &self.layout);
        let (above_header, is_keyed) = (self.records_above_header(), self.input.keys.is_some());
        let shards = Shards::new(&mut self.input, layout, &self.context)?;
        let work = || {
            let (mut records, mut kept, mut watch) = (Records::new(layout), start(), Stopwatch::start(None));
            while let Some(read) = shards.next(&mut records, &mut watch) {
                let (index, after) = (records.shard.index(), records.shard.position_after());
                let whole = records.shard.records() - usize::from(index.has_unclosed_quote());
                let stretch = ShardRecords { records: &records, whole, above_header, is_keyed, first_text_line };
                if let Some(flaw) = is_keyed.then(|| records.flaws().first().cloned()).flatten() {
                    shards.close();
                    return Ok(Err((stretch.text_line(flaw.line), flaw.text)));
                }
                visit(&mut kept, &stretch);
                let shown = after.non_blank - after.empty_rows - u64::from(index.has_unclosed_quote());
                if shown.saturating_sub(above_header) >= wanted {
                    shards.close();
                    continue;
                }
                read.map_err(|error| error.of_input(&name))?;
                if index.has_unclosed_quote() {
                    let reason = format!("a quote opens on line {} and is never closed", stretch.text_line(whole));
                    return Err(Error::refusal(&name, reason));
                }
            }
            Ok(Ok(kept))
        };
        let kept = self.context.within_memory(None, name.clone(), || shards.share(work, || ()));
        drop(shards);
        // A file that shrank explains any other fault.
        self.input.check_unchanged()?;
        let kept = kept?;
        match kept.iter().filter_map(|kept| kept.as_ref().err()).min() {
            Some((line, flaw)) => Err(Error::refusal(&name, format!("line {line}: {flaw}"))),
            None => Ok(kept.into_iter().flatten().collect()),
        }
    }
}

/// The cells of as many lines as the head of a text has.
fn first_rows_of(lines: &dyn Lines) -> Vec<Vec<String>> {
    const ROWS: usize = 100;
    let scratch = Scratch::default();
    let row = |line| (0..lines.width(line)).map(|index| lines.cell(line, index, &scratch).to_string()).collect();
    (0..lines.count().min(ROWS)).map(row).collect()
}

impl ShardRecords<'_> {
    /// The records that are not blank: the place of each among all such in the input, from 0, and its line here.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = (u64, usize)> {
        let shard = &self.records.shard;
        let (mut blanks, mut empty_rows) = (self.records.blanks(), shard.index().empty_rows());
        let filled = (0..self.whole).filter(move |&line| {
            let passes =
                |lines: &mut &[u32]| lines.first() == Some(&(line as u32)) && lines.split_off_first().is_some();
            !passes(&mut blanks) && !passes(&mut empty_rows)
        });
        let (before, above) = (shard.position().non_blank - shard.position().empty_rows, self.above_header);
        (before + u64::from(self.is_keyed)..)
            .zip(filled)
            .filter_map(move |(place, line)| Some((place.checked_sub(above)?, line)))
    }

    /// A record as it stands, without its line end.
    pub fn record(&self, line: usize) -> String {
        if self.records.are_converted() {
            let (lines, mut record) = (self.lines(), Vec::new());
            lines.write_lines(line..line + 1, &Scratch::default(), &mut record);
            return String::from_utf8_lossy(&record[..record.len() - lines.encoding().line_end.len()]).into_owned();
        }
        let (text, index) = (self.records.shard.text(), self.records.shard.index());
        text[index.record_span(text.as_bytes(), line)].to_owned()
    }

    /// Its lines, as rules would read them.
    pub fn lines(&self) -> Box<dyn Lines + '_> {
        self.records.lines()
    }

    /// The line on which an editor shows a record, from 1. This reads the shard up to there.
    pub fn text_line(&self, line: usize) -> u64 {
        self.first_text_line + TextLines::new(self.records).before(line)
    }
}
