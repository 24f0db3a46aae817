//! Runs a program over one shard, in three phases: lead, state and tail.

mod stepper;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

pub use self::stepper::{Stepped, Stepper};
use crate::interpreter::{Access, Frame, Machine};
use crate::profile::run_phase;
use crate::{BATCH_ROWS, Context, End, Headers, Outcome, Phase, Profile, Program, Scan, SiteKind, State, Value};

/// What a shard assumes of the state before its turn comes. The turn confirms it.
#[derive(Debug, Clone)]
pub struct Guess {
    pub(crate) headers: Value<'static>,
    /// Whether each scan has had a line.
    started: bool,
    pub(crate) end: Option<End>,
}

impl Guess {
    pub(crate) fn new(headers: Arc<Headers>) -> Self {
        Self { headers: Value::Object(headers), started: false, end: None }
    }

    /// The current headers.
    pub fn headers(&self) -> &[String] {
        self.headers.as_object::<Headers>().map_or(&[], Headers::names)
    }

    /// How the run ended, if it has.
    pub fn end(&self) -> Option<End> {
        self.end
    }
}

/// Which of a program's plans runs a batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Entry {
    Steady,
    Edge,
    Closing,
}

/// One program on one shard. Call [`lead`](Self::lead), [`state`](Self::state) and [`tail`](Self::tail) in order.
pub struct ShardRun<'a> {
    program: &'a Program,
    context: Context<'a>,
    batch_rows: usize,
    machines: [Option<Machine<'a>>; 3],
    /// The plan that has last had the state.
    latest: Entry,
    /// The lines that need the edge plan.
    edges: Vec<usize>,
    /// Batches whose lead has run on the guess.
    led: VecDeque<Frame<'a>>,
    /// Batches that await their tail.
    settled: Vec<(Entry, Frame<'a>)>,
    outcome: Outcome<'a>,
    profile: Option<&'a Profile>,
}

impl<'a> ShardRun<'a> {
    /// Prepares a run in batches of at most `batch_rows` lines, which writes into the buffers of `outcome`.
    pub fn new(program: &'a Program, context: Context<'a>, batch_rows: usize, outcome: Outcome<'a>) -> Self {
        Self {
            program,
            context,
            batch_rows: batch_rows.clamp(1, BATCH_ROWS),
            machines: Default::default(),
            latest: Entry::Steady,
            edges: Vec::new(),
            led: VecDeque::new(),
            settled: Vec::new(),
            outcome,
            profile: None,
        }
    }

    /// Adds the time of each instruction to `profile`, if there is one.
    pub fn profile(&mut self, profile: Option<&'a Profile>) {
        self.profile = profile;
    }

    /// Does what the state will need. Shards may do so in parallel, each on the latest guess.
    pub fn lead(&mut self, guess: &Guess) {
        if guess.end.is_some() {
            return;
        }
        self.find_edges(guess);
        let mut next = 0;
        while let Some((entry, lines)) = self.batch_from(next, self.batch_rows) {
            next = lines.end;
            if entry == Entry::Steady {
                let frame = self.start(entry, lines, guess);
                let exits = frame.end.is_some() || frame.new_headers.is_some();
                self.led.push_back(frame);
                if exits {
                    break;
                }
            }
        }
    }

    /// Does what needs the state. Shards must take turns, in the order of the file.
    pub fn state(&mut self, state: &mut State) {
        self.outcome.headers.push((0, state.guess.headers.clone()));
        let most_waiting = self.led.len() + self.edges.len().max(2);
        let (mut next, mut rows) = (0, self.batch_rows);
        while let Some((entry, lines)) = self.batch_from(next, rows).filter(|_| state.guess.end.is_none()) {
            let holds = |frame: &mut Frame| frame.lines.start == next && frame.headers == state.guess.headers;
            let frame = match self.led.pop_front_if(holds) {
                Some(frame) => frame,
                None => self.start(entry, lines, &state.guess),
            };
            let headers_changed;
            (next, headers_changed) = self.settle(entry, frame, state);
            // Where headers changed they may soon change again, so little is risked on the new ones at first.
            rows = if headers_changed { 1 } else { (rows * 2).min(self.batch_rows) };
            if self.settled.len() > most_waiting {
                self.finish_settled();
            }
        }
        self.outcome.lines_read = next;
        state.guess.started = state.guess.started || self.starts_all_scans();
        if let Some(line) = self.closing_line().filter(|_| state.guess.end.is_none()) {
            let frame = self.start(Entry::Closing, line..line + 1, &state.guess);
            self.settle(Entry::Closing, frame, state);
        }
        state.settle_totals();
    }

    /// Does the rest. Shards may do so in parallel.
    pub fn tail(mut self) -> Outcome<'a> {
        self.finish_settled();
        self.machines.into_iter().flatten().for_each(Machine::retire);
        self.outcome
    }

    fn find_edges(&mut self, guess: &Guess) {
        for scan in self.program.scans().filter(|_| self.program.edge.is_some()) {
            let position = self.context.position;
            let last = scan.last(position);
            let last: Option<usize> = last.and_then(|line| line.checked_sub(position.line)?.try_into().ok());
            let first = (!guess.started).then(|| self.first_scanned_line(scan)).flatten();
            self.edges.extend(first.into_iter().chain(last));
        }
    }

    fn batch_from(&self, start: usize, rows: usize) -> Option<(Entry, Range<usize>)> {
        let next_edge = self.edges.iter().copied().filter(|&edge| edge >= start).min().unwrap_or(usize::MAX);
        let end = self.context.lines.count();
        (start < end).then(|| match next_edge == start {
            true => (Entry::Edge, start..start + 1),
            false => (Entry::Steady, start..end.min(next_edge).min(start + rows)),
        })
    }

    fn starts_all_scans(&self) -> bool {
        self.program.scans().all(|scan| self.first_scanned_line(scan).is_some())
    }

    fn first_scanned_line(&self, scan: &Scan) -> Option<usize> {
        let mut batches = (0..self.context.lines.count()).step_by(BATCH_ROWS);
        batches.find_map(|first| Some(first + scan.rows(&Context { first, ..self.context }).first()?))
    }

    fn closing_line(&self) -> Option<usize> {
        let first = self.context.lines.count().checked_sub(1)?;
        let is_scanned = || self.program.scans().all(|scan| scan.rows(&Context { first, ..self.context }).has(0));
        (self.context.position.is_final && self.program.closing.is_some() && !is_scanned()).then_some(first)
    }

    fn start(&mut self, entry: Entry, lines: Range<usize>, guess: &Guess) -> Frame<'a> {
        let mut frame = Frame::new(lines, guess.headers.clone());
        let machine = machine(&mut self.machines, entry, self.program, self.context);
        run_phase(machine, Phase::Lead, &mut frame, Access::Nothing, self.profile);
        frame
    }

    /// Gives the line after the batch, and whether the headers changed.
    fn settle(&mut self, entry: Entry, mut frame: Frame<'a>, state: &mut State) -> (usize, bool) {
        // Within one plan, a total that anything else touches is in a cycle, and so has nothing pending.
        if std::mem::replace(&mut self.latest, entry) != entry {
            state.settle_totals();
        }
        let machine = machine(&mut self.machines, entry, self.program, self.context);
        run_phase(machine, Phase::State, &mut frame, Access::State(state), self.profile);
        (state.guess.end, self.outcome.end) = (frame.end, frame.end);
        let result = (frame.lines.end, frame.new_headers.is_some());
        if let Some(headers) = frame.new_headers.take() {
            self.outcome.headers.push((frame.lines.end, headers.clone()));
            state.guess.headers = headers;
            self.led.clear();
        }
        self.settled.push((entry, frame));
        result
    }

    fn finish_settled(&mut self) {
        for (entry, mut frame) in self.settled.drain(..) {
            let machine = machine(&mut self.machines, entry, self.program, self.context);
            let outcomes = self.outcome.parts();
            let earlier: SmallVec<[usize; 8]> = outcomes.iter().map(|outcome| outcome.events.len()).collect();
            run_phase(machine, Phase::Tail, &mut frame, Access::Outcome(outcomes, &self.program.sites), self.profile);
            outcomes
                .iter_mut()
                .zip(earlier)
                .for_each(|(outcome, earlier)| order_events(outcome, earlier, self.program));
            frame.retire(self.context.scratch);
        }
    }
}

fn machine<'m, 'a>(
    machines: &'m mut [Option<Machine<'a>>; 3],
    entry: Entry,
    program: &'a Program,
    context: Context<'a>,
) -> &'m mut Machine<'a> {
    let plan = match entry {
        Entry::Steady => None,
        Entry::Edge => program.edge.as_ref(),
        Entry::Closing => program.closing.as_ref(),
    };
    machines[entry as usize].get_or_insert_with(|| Machine::new(plan.unwrap_or(&program.steady), context))
}

/// Puts a batch's events into the order of a line-by-line run. Errors that say the same on one line are one,
/// unless each names its cell.
fn order_events(outcome: &mut Outcome, start: usize, program: &Program) {
    let events = &mut outcome.events;
    if events[start..].is_sorted_by(|a, b| a.line < b.line) {
        return;
    }
    events[start..].sort_by_key(|event| (event.line, event.site));
    let mut kept = start;
    for index in start..events.len() {
        let event = events[index];
        let site = &program.sites[event.site];
        let mut same_line = events[start..kept].iter().rev().take_while(|earlier| earlier.line == event.line);
        let repeats = matches!(site.kind, SiteKind::Fault | SiteKind::Warning | SiteKind::Error)
            && event.cell.is_none()
            && same_line.any(|earlier| {
                let other = &program.sites[earlier.site];
                other.kind == site.kind && other.source == site.source && earlier.text == event.text
            });
        if !repeats {
            events[kept] = event;
            kept += 1;
        }
    }
    events.truncate(kept);
}
