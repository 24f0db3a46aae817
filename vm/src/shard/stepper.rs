//! Runs a program over one shard a batch at a time, for a caller who looks at the state in between.

use super::{PlanKind, ShardRun};
use crate::{Context, Mark, Mask, Outcome, Program, State, Trace};

/// One program on one shard. Each [`step`](Self::step) takes one batch through all three phases.
pub struct Stepper<'a> {
    run: ShardRun<'a>,
    done: usize,
}

/// What one batch gave. The closing plan is a batch too, of one row past the shard's last line.
#[derive(Debug)]
pub struct Stepped<'a> {
    /// The index in the shard of row 0.
    pub first: usize,
    /// The results of these lines alone.
    pub outcome: Outcome<'a>,
    /// The rows that were scanned.
    pub scanned: Mask,
    /// The rows that matched.
    pub matched: Mask,
    /// The rows that made the file invalid.
    pub failed: Mask,
    /// The rows that were written to each of the outcome's outputs.
    pub written: [Mask; 2],
}

impl<'a> Stepper<'a> {
    /// Starts on the shard whose turn it is to have `state`.
    pub fn new(program: &'a Program, context: Context<'a>, batch_rows: usize, state: &mut State) -> Self {
        let outcome = Outcome { trace: Some(Trace::new(context.lines.count())), ..Outcome::default() };
        let mut run = ShardRun::new(program, context, batch_rows, outcome);
        run.find_edges(&state.guess);
        state.guess.started = state.guess.started || run.starts_all_scans();
        Self { done: 0, run }
    }

    /// How many rows have been run.
    pub fn done(&self) -> usize {
        self.done
    }

    /// Runs the next batch, but no further than until `limit` rows are done. Gives None if there is no such batch.
    pub fn step(&mut self, state: &mut State, limit: usize) -> Option<Stepped<'a>> {
        let (run, first) = (&mut self.run, self.done);
        if state.guess.end.is_some() || first >= limit {
            return None;
        }
        let closing =
            || run.closing_line().filter(|line| line + 1 == first).map(|line| (PlanKind::Closing, line..first));
        let (entry, lines) = run.batch_from(first, run.rows, limit).or_else(closing)?;
        run.headers.push((0, state.guess.headers.clone()));
        let frame = run.start(entry, lines, &state.guess);
        run.settle(entry, frame, state);
        run.finish(usize::MAX);
        let (next, headers) = (run.next_settled, std::mem::take(&mut run.headers));
        self.done = next.max(first + 1);

        let trace = run.outcome.trace.take()?;
        let [scanned, matched, mut failed] =
            [Mark::Scanned, Mark::Matched, Mark::Failed].map(|mark| trace.rows_marked(mark, first..next));
        let written = [0, 1].map(|output| trace.rows_written(output, first..next));
        let outcome = std::mem::replace(&mut run.outcome, Outcome { trace: Some(trace), ..Outcome::default() });
        if entry == PlanKind::Closing {
            failed.set(0, outcome.failed);
        }
        Some(Stepped { first, outcome: Outcome { headers, ..outcome }, scanned, matched, failed, written })
    }
}
