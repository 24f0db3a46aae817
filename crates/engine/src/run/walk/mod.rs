//! A run that the caller takes through the data line by line, and may look into in between.

mod batch;
mod pacer;

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use shardpath_scalar::text::redact;
use shardpath_vm::State;

use self::batch::{WalkBatch, WalkItem};
pub(super) use self::pacer::{Paced, Pacer};
use self::pacer::{PacerMessage, Reply};
use super::{Finding, Kind, RunOptions, Verdict};
use super::{Output, RunContext};
use crate::{Compiled, Error, Progress, Rules, STACK_SIZE};
use shardpath_csv::index::Index;

/// A run on a thread of its own, which waits for the caller to take its [`Event`]s.
pub struct PacedRun {
    pacer: Arc<Pacer>,
    progress: Arc<Progress>,
    messages: Receiver<PacerMessage>,
    replies: Sender<Reply>,
    /// The batch that the run waits at.
    batch: Option<Box<WalkBatch>>,
    /// How many of its items have been given, and the place after the last of them.
    given: usize,
    place: usize,
    /// What there is to tell once the run is over: the findings that no batch has taken, and the result.
    last_notices: Vec<Notice>,
    end: Option<Result<Verdict, Error>>,
}

/// What a [`PacedRun`] comes to next. The findings of a line come before the line.
#[derive(Debug)]
pub enum Event<'w> {
    /// A line that the rules return, if they were compiled to [`collect`](shardpath_engine::CompileOptions::collect).
    Line(Line<'w>),
    /// Another line, if they were compiled for [`unmatched`](shardpath_engine::CompileOptions::unmatched) ones.
    Unmatched(Line<'w>),
    /// An error, a warning or a printout.
    Notice(&'w Notice),
    /// The end.
    End(&'w Verdict),
}

/// A line, with the edits of the rules.
#[derive(Debug, Clone, Copy)]
pub struct Line<'w> {
    text: &'w str,
    index: &'w Index,
    record: usize,
    quote: u8,
}

impl<'w> Line<'w> {
    /// Its cells.
    pub fn cells(self) -> impl ExactSizeIterator<Item = Cow<'w, str>> {
        self.index.cells(self.text, self.record, self.quote)
    }
}

/// What is kept of a [`Finding`], whose fields of the same names these are.
#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Notice {
    pub kind: Kind,
    pub line: u64,
    pub text_line: u64,
    pub code: &'static str,
    pub source: String,
    pub header: Option<String>,
    pub text: String,
    pub reported: bool,
    pub shown: bool,
}

impl From<&Finding<'_>> for Notice {
    fn from(finding: &Finding) -> Self {
        let Finding { kind, line, text_line, code, reported, shown, .. } = *finding;
        let text = if kind == Kind::Printout { finding.text.into() } else { redact(finding.text).into_owned() };
        let (source, header) = (finding.source.to_owned(), finding.header.map(str::to_owned));
        Self { kind, line, text_line, code, source, header, text, reported, shown }
    }
}

/// How a [`PacedRun`] stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct WalkStatus {
    /// Whether the data is valid so far.
    pub valid: bool,
    /// How many lines were scanned.
    pub scan_count: u64,
    /// How many lines matched.
    pub match_count: u64,
    /// Whether the rules have stopped the run, or their scan is over.
    pub stopped: bool,
}

impl PacedRun {
    /// Has `run` run the one csvpath of the rules, with the context and the output that it is given.
    pub fn start(
        rules: Arc<Rules>,
        context: RunContext,
        run: impl FnOnce(Arc<Rules>, RunContext, &dyn Output) -> Result<(), Error> + Send + 'static,
    ) -> Result<Self, Error> {
        let rules = Arc::unwrap_or_clone(rules).bind(&context)?;
        let unit = match rules.units() {
            [unit] if unit.reading.specializer.is_none() => unit,
            _ => return Err(Error::Usage(format!("{} must hold one csvpath to run line by line", rules.name()))),
        };
        let ((to_caller, messages), (replies, from_caller)) = (unbounded(), unbounded());
        let (pacer, progress) = (Arc::new(Pacer::new(unit, to_caller, from_caller)), Arc::<Progress>::default());
        let mut context = RunContext { pacer: Some(pacer.clone()), progress: Some(progress.clone()), ..context };
        let threads = Some(NonZeroUsize::MIN);
        context.options = RunOptions { threads, header: false, fail_fast: false, max_errors: None, ..context.options };
        let own = pacer.clone();
        let work = move || {
            let result = panic::catch_unwind(AssertUnwindSafe(|| run(rules.into(), context, &*own)));
            own.end(result.unwrap_or_else(|cause| Err(Error::from_panic(&*cause))));
        };
        (thread::Builder::new().stack_size(STACK_SIZE).spawn(work))
            .map_err(|error| Error::Usage(format!("cannot start a thread: {error}")))?;
        let (batch, given, place, last_notices, end) = (None, 0, 0, Vec::new(), None);
        Ok(Self { pacer, progress, messages, replies, batch, given, place, last_notices, end })
    }

    /// Whether [`advance`](Self::advance) would return at once.
    pub fn is_ready(&self) -> bool {
        self.end.is_some() || self.batch.as_ref().is_some_and(|batch| self.given < batch.items.len())
    }

    /// Lets the run go on towards the next event, and waits for that no longer than `patience`.
    pub fn wait(&mut self, patience: Duration) {
        if self.is_ready() {
            return;
        }
        if self.batch.take().is_some() {
            _ = self.replies.send(Reply::GoOn);
        }
        match self.messages.recv_timeout(patience) {
            Ok(PacerMessage::Batch(mut batch)) => {
                let notices = self.pacer.take_file_notices().into_iter();
                batch.items.splice(..0, notices.map(|notice| (batch.first, WalkItem::Notice(notice.into()))));
                (self.given, self.place, self.batch) = (0, batch.first, Some(batch));
            }
            Ok(PacerMessage::End(end)) => {
                (self.given, self.last_notices, self.end) = (0, self.pacer.take_file_notices(), Some(*end));
            }
            Ok(PacerMessage::CaughtUp) | Err(_) => {}
        }
    }

    /// The next event.
    ///
    /// # Errors
    /// Those of a run, after the events before the fault. Later calls give [`Error::Cancelled`].
    pub fn advance(&mut self) -> Result<Event<'_>, Error> {
        while !self.is_ready() {
            self.wait(Duration::MAX);
        }
        let next = self.given;
        self.given += 1;
        if let Some(batch) = &self.batch {
            self.place = batch.items[next].0;
            return Ok(batch.event(next));
        }
        match (self.last_notices.get(next), self.end.as_mut().expect("it is ready")) {
            (Some(notice), _) => Ok(Event::Notice(notice)),
            (None, Ok(verdict)) => Ok(Event::End(verdict)),
            (None, Err(error)) => Err(std::mem::replace(error, Error::Cancelled)),
        }
    }

    /// The verdict and the counts so far. Like the headers and the state, they are there only between two events.
    pub fn status(&self) -> Option<WalkStatus> {
        self.batch.as_ref().map(|batch| batch.status(self.place))
    }

    /// The current headers.
    pub fn headers(&self) -> Option<&[String]> {
        self.batch.as_ref().map(|batch| batch.headers(self.place))
    }

    /// Whether [`state`](Self::state) would have to wait for the run to catch up, which takes at most a batch.
    pub fn is_ahead(&self) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.is_scouted)
    }

    /// Lends the variables to `work`, which may change them.
    pub fn state<T>(&mut self, work: impl FnOnce(&mut State) -> T) -> Option<T> {
        let batch = self.batch.as_mut()?;
        if std::mem::take(&mut batch.is_scouted) {
            batch.items.retain(|&(place, _)| place <= self.place);
            _ = self.replies.send(Reply::Look(self.place, batch.status(self.place)));
            if let Ok(PacerMessage::End(end)) = self.messages.recv() {
                (self.batch, self.end) = (None, Some(*end));
                return None;
            }
        }
        Some(work(&mut self.pacer.lent()))
    }
}

impl Drop for PacedRun {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
