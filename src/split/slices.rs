//! Shards of a text that is mapped or in memory. Shard `n` has the records that start in the `n`th range of
//! `shard_size` bytes.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::Mmap;

use super::Settings;
use super::boundary::{Origin, record_starts, whole_records};
use super::error::Fault;
use super::pages::Pages;
use super::shard::{Ending, Shard};
use crate::index::{Content, Probe};

/// How far back a guess looks for a quote. Only a quoted cell with line breaks further from any quote misleads it.
pub(crate) const LOOK_BACK: usize = 16 << 10;
/// What a shard keeps for each line, such as a finding, then stays small enough for the allocator to reuse.
const USUAL_MOST_LINES: usize = 24 << 10;

pub(super) struct Slices<'s> {
    pub text: &'s [u8],
    pages: Option<Pages<'s>>,
    next: AtomicUsize,
    pub settings: Settings,
}

impl<'s> Slices<'s> {
    pub fn in_memory(text: &'s [u8], settings: Settings) -> Self {
        let settings = suited_to(text, settings);
        Self { text, pages: None, next: AtomicUsize::new(0), settings }
    }

    pub fn mapped(map: &'s Mmap, range: Range<usize>, settings: Settings) -> Self {
        let text = &map[range.clone()];
        let settings = suited_to(text, settings);
        let in_use = settings.threads.saturating_mul(settings.shard_size).saturating_add(LOOK_BACK);
        let pages = Pages::new(map, range.start, in_use);
        Self { text, pages: Some(pages), next: AtomicUsize::new(0), settings }
    }

    pub fn shard_count(&self) -> usize {
        self.text.len().div_ceil(self.settings.shard_size)
    }

    pub fn close(&self) {
        self.next.fetch_max(self.shard_count(), Relaxed);
    }

    pub fn claim(&self, shard: &mut Shard<'s>) -> bool {
        shard.empty();
        // This comes before the claim, so that nobody waits for this worker's turn meanwhile.
        if let Some(pages) = &self.pages
            && let Some(next) = self.range_of(self.next.load(Relaxed))
        {
            pages.move_on(shard.touched.clone(), next.start);
        }
        let number = self.next.fetch_add(1, Relaxed);
        let Some(range) = self.range_of(number) else { return false };
        shard.number = number as u64;
        shard.touched = range.start.saturating_sub(LOOK_BACK)..range.end;
        if let Some(guess) = self.guess(range, &mut shard.touched) {
            let ends_outside_quotes = self.load(shard, guess.clone());
            shard.guess = (ends_outside_quotes || guess.end == self.text.len()).then_some(guess);
        }
        true
    }

    /// Makes `shard` begin at `start`, where the shard before it ended.
    pub fn confirm(&self, shard: &mut Shard<'s>, start: usize) {
        if shard.guess.as_ref().is_some_and(|guess| guess.start == start) {
            return;
        }
        shard.empty();
        let Some(range) = self.range_of(shard.number as usize).filter(|range| start < range.end) else { return };
        // Enough to see the line end of the longest record allowed, and the byte after a CR.
        let horizon = range.end.saturating_add(self.settings.record_limit + 2);
        if let Some(end) = self.first_start(start..horizon, Origin::RecordStart, range.end) {
            shard.touched.end = shard.touched.end.max(end);
            self.load(shard, start..end);
        } else {
            let text = &self.text[start..=range.end];
            let sound = &text[..whole_records(text, self.settings.dialect)];
            shard.load(Cow::Borrowed(sound), Fault::RecordTooLong.into(), &self.settings);
        }
    }

    fn range_of(&self, number: usize) -> Option<Range<usize>> {
        let start = number.checked_mul(self.settings.shard_size).filter(|&start| start < self.text.len())?;
        Some(start..self.text.len().min(start + self.settings.shard_size))
    }

    /// The records that seem to start in `range`. Neighbours make the same guess at the boundary between them.
    fn guess(&self, range: Range<usize>, touched: &mut Range<usize>) -> Option<Range<usize>> {
        let reach = self.settings.shard_size.max(LOOK_BACK);
        let near = |at: usize| match at.checked_sub(LOOK_BACK) {
            Some(back) => self.first_start(back..at + reach, Origin::Unknown, at),
            None => self.first_start(0..at + reach, Origin::RecordStart, at),
        };
        let start = near(range.start).filter(|&start| start < range.end)?;
        let end = near(range.end);
        touched.end = end.unwrap_or(range.end + reach);
        Some(start..end?)
    }

    /// The first record boundary at or after `from`, as far as it shows `within` a part of the text.
    fn first_start(&self, within: Range<usize>, origin: Origin, from: usize) -> Option<usize> {
        if from == 0 || from == self.text.len() {
            return Some(from);
        }
        let end = within.end.min(self.text.len());
        let found =
            record_starts(&self.text[within.start..end], origin, from - within.start, self.settings.dialect).next();
        found.map(|at| within.start + at).or((end == self.text.len()).then_some(end))
    }

    fn load(&self, shard: &mut Shard<'s>, range: Range<usize>) -> bool {
        let is_last = range.end == self.text.len();
        let ending = Ending { is_final: is_last && self.settings.follows.is_none(), ..Ending::default() };
        let ends_outside_quotes = shard.load(Cow::Borrowed(&self.text[range.clone()]), ending, &self.settings);
        if (ends_outside_quotes || is_last) && shard.ending.fault.is_none() {
            let own = self.settings.dialect.content(&self.text[range.clone()]);
            shard.ending.contents = (own, self.content_from(range.end, own));
        }
        ends_outside_quotes
    }

    /// What the text holds from the start of a record on. Most often its first byte is `enough`.
    fn content_from(&self, start: usize, enough: Content) -> Content {
        const STEP: usize = 4 << 20;
        let mut probe = Probe::new(self.settings.dialect, enough);
        for (piece, start) in self.text[start..].chunks(STEP).zip((start..).step_by(STEP)) {
            if probe.read(piece) {
                break;
            }
            // A file may end in any number of blank lines, and they must not all become resident.
            self.pages.iter().filter(|_| piece.len() == STEP).for_each(|pages| pages.discard(start..start + STEP));
        }
        probe.finish(&[]).max(self.settings.follows.unwrap_or_default())
    }
}

/// Gives a text that starts with very short lines smaller shards.
fn suited_to(text: &[u8], settings: Settings) -> Settings {
    const SAMPLE: usize = 16 << 10;
    let Some(sample) = text.get(..SAMPLE) else { return settings };
    let line_length = sample.len() / memchr::memchr_iter(b'\n', sample).count().max(1);
    Settings { shard_size: settings.shard_size.min(line_length.max(8) * USUAL_MOST_LINES), ..settings }
}
