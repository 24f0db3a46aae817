//! A pass over an input's records without any rules, on the same shards and workers as a run.

use shardpath_vm::{Lines, Scratch};

use super::RunOptions;
use super::findings::TextLines;
use super::meter::Stopwatch;
use super::shards::Shards;
use crate::Error;
use crate::input::{self, Data, Format, Input, ReadOptions};
use crate::lines::{Layout, Records};
use crate::source::Dialect;

/// An input whose records are to be looked at.
pub(crate) struct Survey {
    pub(crate) input: Input,
    /// Whether it has fixed columns under a header row. If not, it is JSONL.
    pub(crate) is_table: bool,
    layout: Layout,
    options: RunOptions,
}

/// The records of one shard.
pub(crate) struct Stretch<'r> {
    records: &'r Records<'r>,
    /// How many of its lines, blank ones included, are whole.
    whole: usize,
    first_text_line: u64,
}

impl Survey {
    /// Refuses what has no records of text: a JSON or XML document, and a data frame.
    pub(crate) fn open(data: Data, options: &RunOptions) -> Result<Self, Error> {
        let read = ReadOptions { threads: options.threads(), ..options.read.clone() };
        let mut input = input::open(data, &read)?;
        let is_table = input.format.is_table();
        match input.format {
            Format::Json | Format::Xml => {
                let reason = "it is one document, not rows; if each line is a record, give --input-format jsonl";
                return Err(Error::refusal(&input.name, reason));
            }
            Format::Frame => return Err(Error::refusal(&input.name, "a data frame has no text; give a file")),
            // Lines of JSON are only copied, so they are not parsed, and the broken ones count too.
            Format::Jsonl => (input.format, input.dialect) = (Format::Csv, Dialect::JSON_LINES),
            Format::Csv | Format::Xlsx | Format::Parquet => {}
        }
        let layout = Layout::of(&mut input, false, 0, read.max_record_size)?;
        Ok(Self { input, is_table, layout, options: options.clone() })
    }

    /// Shows every shard to one worker, until `wanted` records that are not blank have been shown. What is wrong with
    /// the text after those does not matter. Each worker keeps what `start` gives it, and meets its shards in order.
    pub(crate) fn visit<T: Send>(
        &mut self,
        wanted: u64,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, &Stretch) + Sync,
    ) -> Result<Vec<T>, Error> {
        let (name, first_text_line, layout) = (self.input.name.clone(), self.input.skipped_lines + 1, &self.layout);
        let shards = Shards::new(&mut self.input, layout, &self.options)?;
        let work = || {
            let (mut records, mut kept, mut watch) = (Records::new(layout), start(), Stopwatch::start(None));
            while let Some(read) = shards.next(&mut records, &mut watch) {
                let (index, before) = (records.shard.index(), records.shard.position().non_blank);
                let whole = index.records() - usize::from(index.has_unclosed_quote());
                let stretch = Stretch { records: &records, whole, first_text_line };
                visit(&mut kept, &stretch);
                if before + (whole - index.blank_records().len()) as u64 >= wanted {
                    shards.close();
                    continue;
                }
                read.map_err(|error| Error::refusal(&name, error))?;
                if index.has_unclosed_quote() {
                    let reason = format!("a quote opens on line {} and is never closed", stretch.text_line(whole));
                    return Err(Error::refusal(&name, reason));
                }
            }
            Ok(kept)
        };
        let kept = shards.share(work, || ());
        drop(shards);
        // A file that shrank explains any other fault.
        self.input.check_unchanged()?;
        kept
    }
}

impl Stretch<'_> {
    /// The records that are not blank: the place of each among all such in the input, from 0, and its line here.
    #[inline]
    pub(crate) fn rows(&self) -> impl Iterator<Item = (u64, usize)> {
        let shard = &self.records.shard;
        let mut blanks = shard.index().blank_records();
        let filled = (0..self.whole).filter(move |&line| {
            let is_blank = blanks.first() == Some(&(line as u32));
            blanks = &blanks[usize::from(is_blank)..];
            !is_blank
        });
        (shard.position().non_blank..).zip(filled)
    }

    /// A record as it stands, without its line end.
    pub(crate) fn record(&self, line: usize) -> String {
        if self.records.are_converted() {
            let (lines, mut record) = (self.lines(), Vec::new());
            lines.write_lines(line..line + 1, &Scratch::default(), &mut record);
            return String::from_utf8_lossy(&record[..record.len() - lines.encoding().line_end.len()]).into_owned();
        }
        let (text, index) = (self.records.shard.text(), self.records.shard.index());
        text[index.record_span(text.as_bytes(), line)].to_owned()
    }

    pub(crate) fn lines(&self) -> Box<dyn Lines + '_> {
        self.records.lines()
    }

    /// The line on which an editor shows a record, from 1. This reads the shard up to there.
    pub(crate) fn text_line(&self, line: usize) -> u64 {
        self.first_text_line + TextLines::new(self.records).before(line)
    }
}
