//! Runs a program over one shard, in three phases: prepare, sequential and finish.

mod stepper;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, RwLockReadGuard};

use smallvec::SmallVec;

pub use self::stepper::{Stepped, Stepper};
use crate::interpreter::{BatchFrame, Machine, PhaseAccess};
use crate::profile::run_phase;
use crate::{
    BATCH_ROWS, Context, End, Headers, Outcome, Phase, Plan, Profile, Program, Scan, Scratch, SiteKind, State, Value,
};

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

    /// The current headers, unless several members have their own.
    pub fn current(&self) -> Option<&Headers> {
        self.headers.as_object()
    }

    /// Their names.
    pub fn headers(&self) -> &[String] {
        self.current().map_or(&[], Headers::names)
    }

    /// How the run ended, if it has.
    pub fn end(&self) -> Option<End> {
        self.end
    }
}

/// Which of a program's plans runs a batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum PlanKind {
    Steady,
    Edge,
    Closing,
}

/// About what an event takes beyond its text, until it is written: as itself, as a finding and in a report.
pub const EVENT_SIZE: usize = 256;

/// One program on one shard. Lines pass through [`prepare`](Self::prepare), [`sequential`](Self::sequential) and
/// [`finish`](Self::finish).
///
/// Each phase goes on from where it was `until` a line, which it must have been prepared for in the same steps. So a caller
/// can stop once the run [holds](Self::held) too much, and do the rest in [pieces](Self::piece).
pub struct ShardRun<'a> {
    program: &'a Program,
    context: Context<'a>,
    batch_rows: usize,
    machines: [Option<Machine<'a>>; 3],
    /// What lets it add to the program's aggregates, from its turn on.
    admission: Option<RwLockReadGuard<'a, ()>>,
    /// The lines that need the edge plan.
    edges: Vec<usize>,
    /// The next line to prepare, the next for the sequential phase, and how many lines that takes next.
    next_prepared: usize,
    next_settled: usize,
    rows: usize,
    /// The line until which it has had the state.
    turn_end: usize,
    /// As [`Outcome::headers`].
    headers: Vec<(usize, Value<'static>)>,
    /// The bytes of the events, and of the faults in the batches that wait.
    held: usize,
    /// Batches that were prepared on the guess.
    prepared: VecDeque<BatchFrame<'a>>,
    /// Batches that are still to be finished.
    settled: VecDeque<(PlanKind, BatchFrame<'a>)>,
    outcome: Outcome<'a>,
    profile: Option<&'a Profile>,
}

impl<'a> ShardRun<'a> {
    /// Prepares a run in batches of at most `batch_rows` lines, which writes into the buffers of `outcome`.
    pub fn new(program: &'a Program, context: Context<'a>, batch_rows: usize, outcome: Outcome<'a>) -> Self {
        let batch_rows = batch_rows.clamp(1, BATCH_ROWS);
        Self {
            program,
            context,
            batch_rows,
            machines: Default::default(),
            admission: None,
            edges: Vec::new(),
            next_prepared: 0,
            next_settled: 0,
            rows: batch_rows,
            turn_end: 0,
            headers: Vec::new(),
            held: 0,
            prepared: VecDeque::new(),
            settled: VecDeque::new(),
            outcome,
            profile: None,
        }
    }

    /// Adds the time of each instruction to `profile`, if there is one.
    pub fn profile(&mut self, profile: Option<&'a Profile>) {
        self.profile = profile;
    }

    /// Does what the state will need. Shards may do so in parallel, each on the latest guess.
    pub fn prepare(&mut self, guess: &Guess, until: usize) {
        if guess.end.is_some() {
            return;
        } else if self.next_prepared == 0 {
            self.find_edges(guess);
        }
        while let Some((entry, lines)) = self.batch_from(self.next_prepared, self.batch_rows, until) {
            self.next_prepared = lines.end;
            if entry == PlanKind::Steady {
                let frame = self.start(entry, lines, guess);
                if frame.end.is_some() || frame.new_headers.is_some() {
                    self.next_prepared = usize::MAX;
                }
                self.held += frame.faults() * EVENT_SIZE;
                self.prepared.push_back(frame);
            }
        }
    }

    /// Does what needs the state. Shards must take turns, in the order of the file, and [end](Self::end_turn) them.
    pub fn sequential(&mut self, state: &mut State, until: usize) {
        if self.headers.is_empty() {
            self.headers.push((0, state.guess.headers.clone()));
        }
        match self.context.aggregates {
            Some(aggregates) if self.keeps_order() => aggregates.settle(state),
            Some(aggregates) => _ = self.admission.get_or_insert_with(|| aggregates.admit()),
            None => {}
        }
        self.turn_end = until;
        let most_waiting = self.context.lines.count().div_ceil(self.batch_rows) + self.edges.len().max(2);
        while let Some((entry, lines)) =
            self.batch_from(self.next_settled, self.rows, until).filter(|_| state.guess.end.is_none())
        {
            let holds =
                |frame: &mut BatchFrame| frame.lines.start == lines.start && frame.headers == state.guess.headers;
            let frame = match self.prepared.pop_front_if(holds) {
                Some(frame) => {
                    self.held = self.held.saturating_sub(frame.faults() * EVENT_SIZE);
                    frame
                }
                None => self.start(entry, lines, &state.guess),
            };
            self.settle(entry, frame, state);
            if self.settled.len() > most_waiting {
                self.finish(until);
            }
        }
        let is_done = until == self.context.lines.count() && state.guess.end.is_none();
        if let Some(line) = is_done.then(|| self.closing_line()).flatten() {
            let frame = self.start(PlanKind::Closing, line..line + 1, &state.guess);
            self.settle(PlanKind::Closing, frame, state);
        }
    }

    /// Leaves the state as anything else expects it.
    pub fn end_turn(&self, state: &mut State) {
        state.guess.started = state.guess.started || self.starts_all_scans();
    }

    /// Does the rest. Shards may do so in parallel.
    pub fn finish(&mut self, until: usize) {
        while let Some((entry, mut frame)) = self.settled.pop_front_if(|(_, frame)| frame.lines.start < until) {
            let plan = self.plan(entry);
            let machine = machine(&mut self.machines[entry as usize], plan, self.context);
            let outcomes = self.outcome.parts();
            let earlier: SmallVec<[usize; 8]> = outcomes.iter().map(|outcome| outcome.events.len()).collect();
            self.held = self.held.saturating_sub(frame.faults() * EVENT_SIZE);
            run_phase(
                machine,
                Phase::Finish,
                &mut frame,
                PhaseAccess::Outcome(outcomes, &self.program.sites),
                self.profile,
            );
            for (outcome, earlier) in outcomes.iter_mut().zip(earlier) {
                order_events(outcome, earlier, self.program);
                self.held += outcome.events[earlier..].iter().map(|event| EVENT_SIZE + event.text.len()).sum::<usize>();
            }
            (self.outcome.lines_read, self.outcome.end) = (frame.lines.end, frame.end);
            frame.retire(self.context.scratch);
        }
    }

    /// About how many bytes its faults, events and written lines take.
    pub fn held(&self) -> usize {
        let outcomes = self.outcome.members.iter().chain([&self.outcome]);
        let rows = outcomes.clone().flat_map(|outcome| outcome.tables.iter().flatten()).map(|table| table.held);
        self.held + outcomes.flat_map(|outcome| &outcome.outputs).map(Vec::len).chain(rows).sum::<usize>()
    }

    /// The line that the finish phase has come to. Where headers keep changing, the sequential one does some of it.
    pub fn lines_done(&self) -> usize {
        self.outcome.lines_read
    }

    /// The results of the lines that are finished. Any others are left for [`piece`](Self::piece).
    pub fn take_outcome(&mut self) -> Outcome<'a> {
        std::mem::take(&mut self.machines).into_iter().flatten().for_each(Machine::retire);
        Outcome { headers: self.headers.clone(), ..std::mem::take(&mut self.outcome) }
    }

    /// Hands the next `lines` to a run that keeps its text in another `scratch`, which can be freed sooner.
    pub fn piece<'p>(&mut self, lines: Range<usize>, scratch: &'p Scratch, mut outcome: Outcome<'p>) -> ShardRun<'p>
    where
        'a: 'p,
    {
        outcome.lines_read = lines.start;
        outcome.members.iter_mut().for_each(|member| member.lines_read = lines.start);
        let is_within = |frame: &BatchFrame| frame.lines.start < lines.end;
        ShardRun {
            edges: self.edges.clone(),
            next_settled: lines.start,
            // A piece that has yet to take its turn learns its headers there.
            headers: if lines.end <= self.turn_end { self.headers.clone() } else { Vec::new() },
            prepared: std::iter::from_fn(|| self.prepared.pop_front_if(|frame| is_within(frame))).collect(),
            settled: std::iter::from_fn(|| self.settled.pop_front_if(|(_, frame)| is_within(frame))).collect(),
            profile: self.profile,
            ..ShardRun::new(self.program, Context { scratch, ..self.context }, self.batch_rows, outcome)
        }
    }

    /// Whether it must keep all tables in the state, as some line of it may look at them.
    fn keeps_order(&self) -> bool {
        self.context.aggregates.is_none() || !self.edges.is_empty() || self.closing_line().is_some()
    }

    fn plan(&self, entry: PlanKind) -> &'a Plan {
        let plan = match entry {
            PlanKind::Steady => self.program.in_order.as_ref().filter(|_| self.keeps_order()),
            PlanKind::Edge => self.program.edge.as_ref(),
            PlanKind::Closing => self.program.closing.as_ref(),
        };
        plan.unwrap_or(&self.program.steady)
    }

    fn find_edges(&mut self, guess: &Guess) {
        for scan in self.program.scans().filter(|_| self.program.edge.is_some()) {
            let position = self.context.position;
            let last = scan.last(position);
            let last: Option<usize> = last.and_then(|line| line.checked_sub(position.line)?.try_into().ok());
            let first = (!guess.started).then(|| self.first_scanned_line(scan)).flatten();
            self.edges.extend(first.into_iter().chain(last).filter(|&line| line < self.context.lines.count()));
        }
    }

    fn batch_from(&self, start: usize, rows: usize, until: usize) -> Option<(PlanKind, Range<usize>)> {
        let next_edge = self.edges.iter().copied().filter(|&edge| edge >= start).min().unwrap_or(usize::MAX);
        let end = self.context.lines.count().min(until);
        (start < end).then(|| match next_edge == start {
            true => (PlanKind::Edge, start..start + 1),
            false => (PlanKind::Steady, start..end.min(next_edge).min(start + rows)),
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

    fn start(&mut self, entry: PlanKind, lines: Range<usize>, guess: &Guess) -> BatchFrame<'a> {
        let mut frame = BatchFrame::new(lines, guess.headers.clone());
        let plan = self.plan(entry);
        let machine = machine(&mut self.machines[entry as usize], plan, self.context);
        run_phase(machine, Phase::Prepare, &mut frame, PhaseAccess::Nothing, self.profile);
        frame
    }

    fn settle(&mut self, entry: PlanKind, mut frame: BatchFrame<'a>, state: &mut State) {
        let plan = self.plan(entry);
        let machine = machine(&mut self.machines[entry as usize], plan, self.context);
        run_phase(machine, Phase::Sequential, &mut frame, PhaseAccess::State(state), self.profile);
        (state.guess.end, self.next_settled) = (frame.end, frame.lines.end);
        self.rows = (self.rows * 2).min(self.batch_rows);
        if let Some(headers) = frame.new_headers.clone() {
            self.headers.push((frame.lines.end, headers.clone()));
            state.guess.headers = headers;
            self.prepared.clear();
            // Where headers changed they may soon change again, so little is risked on the new ones at first.
            self.rows = 1;
        }
        self.held += frame.faults() * EVENT_SIZE;
        self.settled.push_back((entry, frame));
    }
}

fn machine<'m, 'a>(slot: &'m mut Option<Machine<'a>>, plan: &'a Plan, context: Context<'a>) -> &'m mut Machine<'a> {
    slot.get_or_insert_with(|| Machine::new(plan, context))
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
