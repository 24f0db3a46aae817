//! Takes a shard through its phases. Errors and printouts may take a thousand times the room of their lines, so each
//! phase stops once it holds too much. What is done by then is written, and the rest follows a batch at a time.

use std::ops::Range;

use shardpath_vm::{BATCH_ROWS, Context, EVENT_SIZE, End, Outcome, Program, Scratch, ShardRun, State, Trace};

use super::{Pass, programs};
use crate::Error;
use crate::lines::{Flaw, Layout, Records};
use crate::run::cells::ShardCells;
use crate::run::encoders::LineEncoder;
use crate::run::meter::{Meter, Stage, Stopwatch};
use crate::run::part::{ShardResults, WorkerCounts};
use crate::run::{RunContext, Step};

/// About the most bytes of results that one of so many workers is to hold.
pub(super) fn room(context: &RunContext, layout: &Layout, workers: usize) -> usize {
    // The shard of a frame may be a whole row group.
    context
        .options
        .shard_size
        .saturating_mul(if layout.is_frame() { 128 } else { 32 })
        .min(context.memory_limit() / 32 / workers)
}

/// The lines of a batch. They are fewer if the programs have so many sites that a batch could far outgrow the `room`.
pub(super) fn batch_rows<'p>(programs: impl Iterator<Item = &'p Program>, context: &RunContext, room: usize) -> usize {
    const FEWEST: usize = 64;
    let sites: usize = programs.map(|program| program.sites.len()).sum();
    let fitting = room / (EVENT_SIZE / 2) / sites.max(1);
    context.options.batch_rows.clamp(1, (fitting / FEWEST * FEWEST).clamp(FEWEST, BATCH_ROWS))
}

/// How the run stands after some lines.
#[derive(Clone, Copy)]
struct Continuation {
    /// Whether any program wants more lines.
    goes_on: bool,
    /// Whether the first has had an outage, which no later program can make up for.
    is_lost: bool,
}

/// A shard whose pieces are being run.
struct ShardWork<'w, 'p> {
    pass: &'w Pass<'p>,
    records: &'w Records<'w>,
    context: Context<'w>,
    flaws: &'w [Flaw],
    tallies: &'w mut [WorkerCounts],
    watch: &'w mut Stopwatch<'p>,
}

impl<'p> Pass<'p> {
    /// Gives whether any member wants more lines.
    pub(super) fn run_lines(
        &self,
        records: &Records,
        context: Context,
        spare: &mut Scratch,
        tallies: &mut [WorkerCounts],
        watch: &mut Stopwatch<'p>,
    ) -> Result<bool, Error> {
        let flaws = &self.flaws(records, &context);
        ShardWork { pass: self, records, context, flaws, tallies, watch }.run(spare).map(Option::unwrap_or_default)
    }
}

impl<'w, 'p> ShardWork<'w, 'p> {
    /// Gives None if the run is abandoned.
    fn run(&mut self, spare: &mut Scratch) -> Result<Option<bool>, Error> {
        let (pass, context, number) = (self.pass, self.context, self.records.shard.number());
        let count = context.lines.count();
        let batch_after = |line: usize| line..count.min(line + pass.batch_rows);
        let is_full =
            |runs: &[ShardRun]| runs.iter().map(ShardRun::held).sum::<usize>() + context.scratch.held() > pass.room;
        // Does batches up to `end`, but only one unless there is room.
        let advance =
            |runs: &mut [ShardRun<'w>], end: usize, phase: &mut dyn FnMut(usize, &mut ShardRun<'w>, usize)| {
                let mut until = 0;
                loop {
                    until = batch_after(until).end;
                    runs.iter_mut().enumerate().for_each(|(place, run)| phase(place, run, until));
                    if until == end || is_full(runs) && runs.iter().all(|run| run.lines_done() <= until) {
                        return until;
                    }
                }
            };

        let (mut runs, guesses) = (self.start(), pass.guesses().clone());
        advance(&mut runs, count, &mut |place, run, until| run.prepare(&guesses[place], until));
        self.watch.lap(Stage::Prepare);
        let turn = self.take_turn(
            &mut runs,
            |runs, states| advance(runs, count, &mut |place, run, until| run.sequential(&mut states[place], until)),
            || pass.reorder.reserve(),
        );
        let Some((settled, mut continuation, Some(place))) = turn else { return Ok(None) };
        let mut lines = 0..advance(&mut runs, settled, &mut |_, run, until| run.finish(until));
        let mut piece = self.conclude(&mut runs, context.scratch, lines.clone(), continuation);
        loop {
            let Some((steps, is_over)) = piece else { return Ok(None) };
            let is_sorted = pass.quarantine.is_some() && !continuation.is_lost;
            if lines.end == count || is_over && pass.quarantine.is_none() {
                pass.states.pass_on(number);
                pass.budget.iter().for_each(|budget| budget.pass_on(number));
                pass.reorder.deliver(place, steps)?;
                self.watch.lap(Stage::Merge);
                return Ok(Some(continuation.goes_on && !is_over || is_sorted));
            }
            pass.reorder.deliver_piece(&place, steps)?;
            self.watch.lap(Stage::Merge);
            spare.reset();
            lines = batch_after(lines.end);
            let pieces = runs.iter_mut().zip(self.outcomes());
            let mut pieces = Vec::from_iter(pieces.map(|(run, outcome)| run.piece(lines.clone(), spare, outcome)));
            if lines.end > settled {
                let state = |runs: &mut [ShardRun], states: &mut [State]| {
                    runs.iter_mut().zip(states).for_each(|(run, state)| run.sequential(state, lines.end));
                    lines.end
                };
                let Some(turn) = self.take_turn(&mut pieces, state, || ()) else { return Ok(None) };
                continuation = turn.1;
            }
            pieces.iter_mut().for_each(|run| run.finish(lines.end));
            piece = self.conclude(&mut pieces, spare, lines.clone(), continuation);
        }
    }

    fn start(&self) -> Vec<ShardRun<'w>> {
        let pass = self.pass;
        let runs = programs(pass.members).zip(self.outcomes()).enumerate().map(|(place, (program, outcome))| {
            let context = Context {
                settings: &program.settings,
                notations: &pass.notations[place],
                aggregates: pass.aggregates[place].as_ref(),
                program: place,
                ..self.context
            };
            let mut run = ShardRun::new(program, context, pass.batch_rows, outcome);
            run.profile(pass.meter.and_then(Meter::profile));
            run
        });
        runs.collect()
    }

    /// The buffers for each program's results.
    fn outcomes<'o>(&self) -> Vec<Outcome<'o>> {
        let Pass { budget, quarantine, buffers, members, encoders, .. } = self.pass;
        let mut of_members = encoders.members.iter().map(|encoders| {
            let trace = (budget.is_some() || quarantine.is_some()).then(|| Trace::new(self.context.lines.count()));
            let tables = encoders.each_ref().map(LineEncoder::rows);
            Outcome { outputs: buffers.1.try_recv().unwrap_or_default(), tables, trace, ..Outcome::default() }
        });
        let of_program = |program: &Program| match program.members.len() {
            0 => of_members.next().expect("it has a member"),
            count => Outcome { members: of_members.by_ref().take(count).collect(), ..Outcome::default() },
        };
        programs(members).map(of_program).collect()
    }

    /// Lends the states to `state`, which gives the line that it has come to, and does what else must be done `in_order`.
    /// The turn passes on once the shard's last line has had it.
    fn take_turn<'r, T>(
        &mut self,
        runs: &mut [ShardRun<'r>],
        state: impl FnOnce(&mut [ShardRun<'r>], &mut [State]) -> usize,
        in_order: impl FnOnce() -> T,
    ) -> Option<(usize, Continuation, T)> {
        let (pass, number) = (self.pass, self.records.shard.number());
        let turn = pass.states.hold(number, |states| {
            self.watch.lap(Stage::Wait);
            let settled = state(runs, states);
            runs.iter().zip(&mut *states).for_each(|(run, state)| run.end_turn(state));
            pass.guesses().iter_mut().zip(&*states).for_each(|(guess, state)| guess.clone_from(state.guess()));
            self.watch.lap(Stage::Sequential);
            let is_lost = states[0].guess().end() == Some(End::Outage);
            let goes_on = !is_lost && states.iter().any(|state| state.guess().end().is_none());
            (settled, Continuation { goes_on, is_lost }, in_order())
        });
        if turn.as_ref().is_some_and(|turn| turn.0 == self.context.lines.count()) {
            pass.states.pass_on(number);
        }
        self.watch.lap(Stage::Wait);
        turn
    }

    /// The steps that write the results of some `lines`, and whether a limit on errors has been reached.
    fn conclude<'r>(
        &mut self,
        runs: &mut [ShardRun<'r>],
        scratch: &'r Scratch,
        lines: Range<usize>,
        continuation: Continuation,
    ) -> Option<(Vec<Step<'p>>, bool)> {
        let Self { pass, records, context, flaws, .. } = *self;
        let mut outcomes: Vec<Outcome> = runs.iter_mut().flat_map(|run| run.take_outcome().into_members()).collect();
        let headers: Vec<_> = outcomes.iter_mut().map(|outcome| std::mem::take(&mut outcome.headers)).collect();
        let parts = outcomes.into_iter().zip(pass.members).zip(&headers).map(|((outcome, &(_, rules)), headers)| {
            let first_line = context.position.line;
            let cells = ShardCells { lines: context.lines, scratch, rules, pass: pass.number, first_line, headers };
            ShardResults::new(outcome, cells, records, flaws, lines.start, pass.first_text_line)
        });
        let mut parts: Vec<ShardResults> = parts.collect();
        let accepted = pass.quarantine.as_ref().zip(pass.encoders.quarantine[0].rows()).map(|(quarantine, rows)| {
            quarantine.read_accepted(&mut parts, records, lines.clone(), rows, Context { scratch, ..context })
        });
        let (kept_errors, is_over) = pass.budget.as_ref().map_or(Some((None, false)), |budget| {
            self.watch.lap(Stage::Finish);
            let spent =
                budget.hold(records.shard.number(), |budget| (budget.spend(&mut parts), budget.reached.is_some()));
            if lines.end == context.lines.count() {
                budget.pass_on(records.shard.number());
            }
            self.watch.lap(Stage::Wait);
            spent
        })?;
        let mut steps = Vec::from_iter(
            pass.quarantine(&mut parts, records, lines, accepted.unwrap_or_default()).filter(|_| !continuation.is_lost),
        );
        parts.iter_mut().zip(kept_errors.into_iter().flatten()).for_each(|(part, errors)| part.keep_errors(errors));
        for (member, (part, tally)) in parts.into_iter().zip(&mut *self.tallies).enumerate() {
            tally.add(&part);
            pass.finish(part, member, &mut steps);
        }
        self.watch.lap(Stage::Finish);
        Some((steps, is_over))
    }
}
