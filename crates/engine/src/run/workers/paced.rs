//! A shard of a pass that keeps pace with a [`PacedRun`](shardpath_runner::PacedRun).

use shardpath_vm::{Context, Stepped};

use super::Pass;
use crate::Error;
use crate::lines::Records;
use crate::run::cells::ShardCells;
use crate::run::findings::findings;
use crate::run::part::{ShardResults, WorkerCounts};
use crate::run::walk::{Notice, Paced, Pacer};

impl Pass<'_> {
    /// Runs the pass's one member on one worker. Gives whether it wants more lines.
    pub(super) fn run_paced<'a>(
        &'a self,
        pacer: &Pacer,
        records: &Records,
        context: Context<'a>,
        tally: &mut WorkerCounts,
    ) -> Result<bool, Error> {
        let (unit, flaws) = (self.members[0].1, self.flaws(records, &context));
        let batch_rows = self.batch_rows;
        let flaws_from = |first| &flaws[flaws.partition_point(|flaw| flaw.line < first)..];
        let (lines, scratch, first_line) = (context.lines, context.scratch, context.position.line);
        let cells = ShardCells { lines, scratch, rules: unit, pass: self.number, first_line, headers: &[] };
        let notices = |Stepped { first, outcome, .. }: &Stepped| {
            let cells = ShardCells { headers: &outcome.headers, ..cells };
            findings(outcome, cells, records, flaws_from(*first), self.first_text_line)
                .iter()
                .map(Notice::from)
                .collect()
        };
        let mut finish = |Stepped { first, mut outcome, .. }: Stepped| {
            let (headers, mut steps) = (std::mem::take(&mut outcome.headers), Vec::new());
            // Lines reach the caller through the pacer alone.
            outcome.outputs = Default::default();
            let cells = ShardCells { headers: &headers, ..cells };
            let part = ShardResults::new(outcome, cells, records, &flaws, first, self.first_text_line);
            tally.add(&part);
            self.finish(part, 0, &mut steps);
            Ok(steps.into_iter().try_for_each(|step| step())?)
        };
        let shard = Paced { unit, context, batch_rows, flaws: &flaws, notices: &notices, finish: &mut finish };
        let turn = self.states.take(records.shard.number(), |states| {
            pacer.run_shard(shard, &mut states[0]).map(|()| states[0].guess().end().is_none())
        });
        turn.unwrap_or(Ok(false))
    }
}
