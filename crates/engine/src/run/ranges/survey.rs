//! Finds the records of each range, and the position in the file at which they stand.

use std::num::NonZeroU64;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use shardpath_csv::split::{LOOK_BACK, LineTotals, Position, ScanOrigin, Stretch, record_starts, whole_records};
use shardpath_csv::{Dialect, Source};
use shardpath_storage::FileWatch;
use shardpath_vm::{EmptyRows, Instruction, Program, Scan};

use super::{RangedFile, Unsplit};
use crate::lines::{Layout, Records};
use crate::run::meter::Stopwatch;
use crate::run::shards::Shards;
use crate::{Compiled, Error};

/// The most bytes in the first block, which every other block runs again for the state that it leaves.
const LONGEST_HEAD: u64 = 1 << 20;
/// How far past its end a cut is read at first, for the rest of its last record.
const FIRST_REACH: u64 = 64 << 10;

/// The records that seem to start in one cut.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Survey {
    cut: Range<u64>,
    /// Their bytes.
    records: Range<u64>,
    /// None if one of them cannot be read.
    count: Option<LineCount>,
}

/// The lines of some records, as if they were a file.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct LineCount {
    end: Position,
    totals: LineTotals,
}

/// Whole records, with their place in the file.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Block {
    pub(super) own: Stretch,
    /// The first block, unless it is this one.
    pub(super) head: Option<Stretch>,
}

impl RangedFile<'_> {
    /// Divides the text. The first cut holds just the lines that all others need, and the rest have `size` bytes.
    pub fn cuts(&self, size: NonZeroU64) -> Result<Vec<Range<u64>>, Unsplit> {
        // A file that is refused for its header is so before any range runs.
        let start = Position { byte: self.text.start, ..Position::default() };
        self.run_stretch(Stretch { start, end: start, is_final: false, totals: LineTotals::default() }, None, &[])?;
        let (head, end) = (self.text.start..self.head_end()?, self.text.end);
        let starts = (head.end..end).step_by(usize::try_from(size.get()).unwrap_or(usize::MAX));
        Ok(std::iter::once(head).chain(starts.map(|start| start..end.min(start.saturating_add(size.get())))).collect())
    }

    /// Counts the records that start in one of the cuts. Where the first of them starts is a guess.
    pub fn survey(&self, cut: Range<u64>) -> Result<Survey, Error> {
        self.survey_from(None, cut)
    }

    /// Confirms each survey against the one before it, and redoes any that guessed wrong. Gives the blocks in order.
    pub fn place(&self, surveys: impl IntoIterator<Item = Survey>) -> Result<Vec<Block>, Unsplit> {
        let (mut spans, mut totals) = (Vec::new(), LineTotals::default());
        let mut at = Position { byte: self.text.start, ..Position::default() };
        for mut survey in surveys {
            if at.byte >= survey.cut.end && !spans.is_empty() {
                continue;
            } else if survey.records.start != at.byte {
                survey = self.survey_from(Some(at.byte), survey.cut)?;
            }
            let count = survey.count.ok_or(Unsplit::FaultyRecord)?;
            totals = totals.and(count.totals.after(at.line));
            spans.push((at, at + count.end));
            at = at + count.end;
        }
        if at.byte != self.text.end {
            return Err(Error::refusal(self.reader.name(), "the surveys do not reach the end of the file").into());
        }
        let stretch = |&(start, end): &(Position, Position)| Stretch { start, end, is_final: end == at, totals };
        let block = |(place, span)| Block { own: stretch(span), head: (place > 0).then(|| stretch(&spans[0])) };
        Ok(spans.iter().enumerate().map(block).collect())
    }

    fn survey_from(&self, known_start: Option<u64>, cut: Range<u64>) -> Result<Survey, Error> {
        let (records, text) = self.records_of(known_start, &cut)?;
        let mut count = LineCount::default();
        let is_sound = self.read(text, |records| {
            count.end = records.shard.position_after();
            count.end.non_blank -= records.further_blanks() as u64;
            count.totals = count.totals.and(records.totals());
        })?;
        self.reader.check_unchanged()?;
        Ok(Survey { cut, records, count: is_sound.then_some(count) })
    }

    /// The records that start in `cut`. One that is too long is cut off past the limit.
    fn records_of(&self, known_start: Option<u64>, cut: &Range<u64>) -> Result<(Range<u64>, Vec<u8>), Error> {
        let known_start = known_start.or((cut.start == self.text.start).then_some(cut.start));
        let from = known_start.unwrap_or(cut.start.saturating_sub(LOOK_BACK as u64).max(self.text.start));
        let origin = if from == self.text.start { ScanOrigin::RecordStart } else { ScanOrigin::Unknown };
        // Enough to see the line end of the longest record allowed, and the byte after a CR.
        let (mut reach, furthest) = (FIRST_REACH, self.context.options.read.max_record_size as u64 + 2);
        loop {
            let to = self.text.end.min(cut.end + reach.min(furthest));
            let mut window = self.reader.read(from..to)?;
            let (text, cut_end) = (&window[..], (cut.end - from) as usize);
            let first_start = |text, origin, at| record_starts(text, origin, at, self.dialect()).next();
            let start = match known_start {
                Some(_) => 0,
                None => first_start(text, origin, (cut.start - from) as usize).unwrap_or(text.len()),
            };
            let end = match start < cut_end {
                true => {
                    first_start(&text[start..], ScanOrigin::RecordStart, cut_end - start).map(|length| start + length)
                }
                false => Some(start),
            };
            if let Some(end) = end.or((to == self.text.end || reach >= furthest).then_some(text.len())) {
                window.truncate(end);
                window.drain(..start);
                return Ok((from + start as u64..from + end as u64, window));
            }
            reach *= 16;
        }
    }

    /// Where the first scanned line ends, for every program that does more on it than on the others.
    fn head_end(&self) -> Result<u64, Unsplit> {
        let programs = self.members().map(|(_, unit)| &*unit.program);
        let mut waiting: Vec<&Program> = programs.filter(|program| starts_specially(program)).collect();
        if waiting.is_empty() {
            return Ok(self.text.start);
        }
        let sample = self.text.start..self.text.end.min(self.text.start + LONGEST_HEAD);
        let text = self.reader.read(sample.clone())?;
        let whole = if sample.end == self.text.end { text.len() } else { whole_records(&text, self.dialect()) };
        let mut last = 0;
        self.read(text[..whole].to_vec(), |records| {
            let (first, lines) = (records.shard.position().line, records.lines());
            let filled = (0..lines.count() as u32).filter(|line| lines.blanks().binary_search(line).is_err());
            for (line, is_empty) in
                filled.map(|line| (first + u64::from(line), lines.empty_rows().binary_search(&line).is_ok()))
            {
                if !waiting.is_empty() {
                    last = line;
                    let passes_over = |scan: &Scan| is_empty && scan.1 == EmptyRows::Blank;
                    waiting.retain(|Program { scan, .. }| passes_over(scan) || scan.highest(Some(line)) != Some(line));
                }
            }
        })?;
        if !waiting.is_empty() {
            return Err(Unsplit::LateStart);
        }
        let end = record_starts(&text, ScanOrigin::RecordStart, 0, self.dialect()).nth(last as usize);
        Ok(self.text.start + end.unwrap_or(whole) as u64)
    }

    fn dialect(&self) -> Dialect {
        Layout::dialect_of(&self.opened)
    }

    /// Shows each shard of some whole records to `visit`, in order. Gives whether all could be read.
    fn read(&self, text: Vec<u8>, mut visit: impl FnMut(&Records)) -> Result<bool, Error> {
        let mut input = self.opened.with_source(Source::Memory(text), FileWatch::default(), None);
        let nesting_limit = self.rules.units()[self.members[0].0].program.settings.nesting_limit;
        let layout = Layout::of(&mut input, false, nesting_limit, self.context.options.read.max_record_size)?;
        let shards = Shards::new(&mut input, &layout, &self.context)?;
        let mut records = Records::new(&layout);
        while let Some(read) = shards.next(&mut records, &mut Stopwatch::start(None)) {
            if read.is_err() {
                return Ok(false);
            }
            visit(&records);
        }
        Ok(true)
    }
}

/// Whether the first scanned line has a plan of its own, or may change the headers.
fn starts_specially(program: &Program) -> bool {
    program.edge.is_some()
        || [&program.steady.prepare, &program.steady.sequential].iter().any(|code| code.contains(&Instruction::Settle))
}
