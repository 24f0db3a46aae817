//! What one batch gives the caller, and how things stand after each of its lines.
//!
//! A *place* counts the shard's lines that are done, as [`Stepper::done`](shardpath_vm::Stepper::done) does.

use std::mem;

use shardpath_csv::index::Index;
use shardpath_vm::{End, Headers, Mask, Stepped, Value};

use super::pacer::Paced;
use super::{Event, Line, Notice, WalkStatus};
use crate::Kind;
use crate::run::part::written_dialect;

pub(super) struct WalkBatch {
    /// Each with the place after its line, in order.
    pub(super) items: Vec<(usize, WalkItem)>,
    /// Whether a scout ran it, so that the real state is still the one from before.
    pub(super) is_scouted: bool,
    pub(super) first: usize,
    last: usize,
    /// The collected and the unmatched lines, where there are any.
    lines: [Option<(String, Index)>; 2],
    quote: u8,
    before: WalkStatus,
    scanned: Mask,
    matched: Mask,
    failed: Mask,
    stops: bool,
    headers: Vec<(usize, Value<'static>)>,
}

pub(super) enum WalkItem {
    Notice(Box<Notice>),
    Line { output: usize, record: usize },
}

impl WalkBatch {
    /// Takes the lines out of a step that ended at the place `last`.
    pub(super) fn new<'a>(
        shard: &Paced<'a, '_>,
        stepped: &mut Stepped<'a>,
        last: usize,
        before: WalkStatus,
        is_scouted: bool,
    ) -> Self {
        let Stepped { first, scanned, matched, mut failed, written, .. } = *stepped;
        let (notices, outcome) = ((shard.notices)(stepped).into_iter(), &mut stepped.outcome);
        let flaws = shard.flaws.iter().filter(|flaw| (first..outcome.lines_read).contains(&flaw.line));
        flaws.filter(|flaw| flaw.kind == Kind::Error).for_each(|flaw| failed.set(flaw.line - first, true));

        // The closing plan runs on a line that is done already.
        let place_of = |notice: &Notice| ((notice.line - shard.context.position.line) as usize).max(first) + 1;
        let mut items: Vec<_> = notices.map(|notice| (place_of(&notice), WalkItem::Notice(Box::new(notice)))).collect();
        for (output, rows) in written.iter().enumerate() {
            items.extend(
                rows.iter().enumerate().map(|(record, row)| (first + row + 1, WalkItem::Line { output, record })),
            );
        }
        items.sort_by_key(|&(place, _)| place);

        let dialect = written_dialect(&shard.unit.program, shard.context.lines.encoding());
        let lines = mem::take(&mut outcome.outputs).map(|text| {
            let text = String::from_utf8(text).expect("lines are written as UTF-8");
            let mut index = (!text.is_empty()).then(Index::default)?;
            index.build(text.as_bytes(), dialect);
            Some((text, index))
        });
        let (stops, headers) = (matches!(outcome.end, Some(End::Stop | End::StopAll)), outcome.headers.clone());
        Self {
            items,
            is_scouted,
            first,
            last,
            lines,
            quote: dialect.quote,
            before,
            scanned,
            matched,
            failed,
            stops,
            headers,
        }
    }

    pub(super) fn event(&self, item: usize) -> Event<'_> {
        match self.items[item].1 {
            WalkItem::Notice(ref notice) => Event::Notice(notice),
            WalkItem::Line { output, record } => {
                let (text, index) = self.lines[output].as_ref().expect("a line that is marked was written");
                [Event::Line, Event::Unmatched][output](Line { text, index, record, quote: self.quote })
            }
        }
    }

    pub(super) fn status(&self, place: usize) -> WalkStatus {
        let done = Mask::below(place - self.first);
        WalkStatus {
            valid: self.before.valid && (self.failed & done).is_empty(),
            scan_count: self.before.scan_count + (self.scanned & done).count() as u64,
            match_count: self.before.match_count + (self.matched & done).count() as u64,
            stopped: self.stops && place == self.last,
        }
    }

    pub(super) fn standing_at_end(&self) -> WalkStatus {
        self.status(self.last)
    }

    pub(super) fn headers(&self, place: usize) -> &[String] {
        let headers = self.headers.iter().rfind(|&&(from, _)| from <= place);
        headers.and_then(|(_, headers)| headers.as_object()).map_or(&[], Headers::names)
    }
}
