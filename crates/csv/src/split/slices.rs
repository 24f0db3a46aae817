//! Shards of a text that is in a file or in memory. Shard `n` has the records that start in the `n`th range of
//! `shard_size` bytes. Of a file, a worker copies them into a buffer that it reuses, and so keeps in its cache.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::SplitSettings;
use super::boundary::{ScanOrigin, record_starts, whole_records};
use super::error::RecordFault;
use super::long_record::{RecordEnd, RecordExtent};
use super::shard::{Ending, Shard};
use crate::Stored;
use crate::index::Probe;

/// How far back a guess looks for a quote. Only a quoted cell with line breaks further from any quote misleads it.
pub const LOOK_BACK: usize = 16 << 10;
/// How far past its range a shard is read at first, for the rest of its last record.
const FIRST_REACH: usize = 4 << 10;
/// What a shard keeps for each line, such as a finding, then stays small enough for the allocator to reuse.
const USUAL_MOST_LINES: usize = 24 << 10;

pub(super) struct Slices<'s> {
    pub text: Stored<'s>,
    next: AtomicUsize,
    pub settings: SplitSettings,
}

/// Some bytes of the text, and where they start.
struct SliceWindow<'s> {
    bytes: Cow<'s, [u8]>,
    start: usize,
}

impl<'s> Slices<'s> {
    pub fn new(text: Stored<'s>, settings: SplitSettings) -> io::Result<Self> {
        Ok(Self { text, next: AtomicUsize::new(0), settings: suited_to(text, settings)? })
    }

    pub fn shard_count(&self) -> usize {
        self.text.len().div_ceil(self.settings.shard_size)
    }

    pub fn close(&self) {
        self.next.fetch_max(self.shard_count(), Relaxed);
    }

    pub fn claim(&self, shard: &mut Shard<'s>) -> bool {
        let buffer = shard.empty();
        let number = self.next.fetch_add(1, Relaxed);
        let Some(range) = self.range_of(number) else { return false };
        shard.number = number as u64;
        // What fails here is tried again, and told, when the shard is confirmed.
        if let Some((window, guess)) = self.guess(range, buffer) {
            shard.guess = self.load(shard, window, guess.clone(), 0).unwrap_or(false).then_some(guess);
        }
        true
    }

    /// Makes `shard` begin at `start`, where the shard before it ended.
    pub fn confirm(&self, shard: &mut Shard<'s>, start: usize) {
        if shard.guess.as_ref().is_none_or(|guess| guess.start != start)
            && let Err(error) = self.redo(shard, start)
        {
            shard.empty();
            shard.ending = RecordFault::Io(error).into();
        }
    }

    fn redo(&self, shard: &mut Shard<'s>, start: usize) -> io::Result<()> {
        let (buffer, SplitSettings { dialect, record_limit, cuts_unclosed, .. }) = (shard.empty(), self.settings);
        let Some(range) = self.range_of(shard.number as usize).filter(|range| start < range.end) else { return Ok(()) };
        let window = self.window(start..range.end + FIRST_REACH, buffer)?;
        let length = record_starts(&window.bytes, ScanOrigin::RecordStart, range.end - start, dialect).next();
        if let Some(length) = length {
            return self.load(shard, window, start..start + length, 0).map(drop);
        }
        let (whole, mut last) = (whole_records(&window.bytes, dialect), RecordEnd::new(dialect, record_limit));
        self.text.show(start + whole, |piece| last.read(piece))?;
        let (kept, unread) = match last.finish(cuts_unclosed) {
            RecordExtent::Whole(length) => (length, 0),
            RecordExtent::Unclosed { kept, length } => (kept, length - kept),
            RecordExtent::TooLong => {
                shard.load(window.bytes, 0..whole, RecordFault::RecordTooLong.into(), &self.settings);
                return Ok(());
            }
        };
        let records = start..start + whole + kept;
        self.load(shard, self.window(records.clone(), window.bytes)?, records, unread).map(drop)
    }

    fn window(&self, part: Range<usize>, buffer: Cow<[u8]>) -> io::Result<SliceWindow<'s>> {
        Ok(SliceWindow { start: part.start, bytes: self.text.reread(part, buffer)? })
    }

    fn range_of(&self, number: usize) -> Option<Range<usize>> {
        let start = number.checked_mul(self.settings.shard_size).filter(|&start| start < self.text.len())?;
        Some(start..self.text.len().min(start + self.settings.shard_size))
    }

    /// The records that seem to start in `range`. Neighbours make the same guess at the boundary between them.
    fn guess(&self, range: Range<usize>, mut buffer: Cow<'s, [u8]>) -> Option<(SliceWindow<'s>, Range<usize>)> {
        for reach in [FIRST_REACH, self.settings.shard_size.max(LOOK_BACK)] {
            let window = self.window(range.start.saturating_sub(LOOK_BACK)..range.end + reach, buffer).ok()?;
            let start = self.first_start(&window, range.start).filter(|&start| start < range.end)?;
            match self.first_start(&window, range.end) {
                Some(end) => return Some((window, start..end)),
                None => buffer = window.bytes,
            }
        }
        None
    }

    /// What seems to be the first record boundary at or after `from`, if the window shows one.
    fn first_start(&self, window: &SliceWindow, from: usize) -> Option<usize> {
        if from == 0 || from == self.text.len() {
            return Some(from);
        }
        let (back, origin) =
            from.checked_sub(LOOK_BACK).map_or((0, ScanOrigin::RecordStart), |at| (at, ScanOrigin::Unknown));
        let text = &window.bytes[back - window.start..];
        let found = record_starts(text, origin, from - back, self.settings.dialect).next();
        found.map(|at| back + at).or(Some(back + text.len()).filter(|&end| end == self.text.len()))
    }

    /// Fills the shard with `records`, of which the last goes on for so many `unread` bytes. Gives whether they end
    /// outside quotes.
    fn load(
        &self,
        shard: &mut Shard<'s>,
        window: SliceWindow<'s>,
        records: Range<usize>,
        unread: usize,
    ) -> io::Result<bool> {
        let (part, end) = (records.start - window.start..records.end - window.start, records.end + unread);
        let (is_last, own) = (end == self.text.len(), self.settings.dialect.content(&window.bytes[part.clone()]));
        let mut later = Probe::new(self.settings.dialect, own);
        // Most often the next byte tells what the rest of the text holds.
        let (next, unseen) = (&window.bytes[part.end..], end.max(window.start + window.bytes.len()));
        let is_told = later.read(next);
        let ending = Ending { is_final: is_last && self.settings.follows.is_none(), ..Ending::default() };
        let ends_outside_quotes = shard.load(window.bytes, part, ending, &self.settings);
        if (ends_outside_quotes || is_last) && shard.ending.fault.is_none() {
            if !is_told {
                self.text.show(unseen, |piece| later.read(piece))?;
            }
            shard.ending.contents = (own, later.finish(&[]).max(self.settings.follows.unwrap_or_default()));
            shard.covered += unread;
        }
        Ok(ends_outside_quotes)
    }
}

/// Gives a text that starts with very short lines smaller shards.
fn suited_to(text: Stored, settings: SplitSettings) -> io::Result<SplitSettings> {
    const SAMPLE: usize = 16 << 10;
    if text.len() < SAMPLE {
        return Ok(settings);
    }
    let line_length = SAMPLE / memchr::memchr_iter(b'\n', &text.read(0..SAMPLE)?).count().max(1);
    Ok(SplitSettings { shard_size: settings.shard_size.min(line_length.max(8) * USUAL_MOST_LINES), ..settings })
}
