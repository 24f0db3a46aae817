//! Hands an input's shards to a pool of workers.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use shardpath_csv::Stored;

use super::RunContext;
use super::meter::{Stage, Stopwatch};
use super::sequencer::Sequencer;
use crate::input::Input;
use crate::lines::{Layout, Records};
use crate::{Engine, Error};
pub(super) use shardpath_csv::split::LineTotals;
use shardpath_csv::split::{ReadError, SplitCursor, Splitter};

/// The shards of one input, as workers claim them.
pub(super) struct Shards<'s> {
    splitter: Splitter<'s>,
    cursor: Sequencer<SplitCursor>,
    pub(super) workers: usize,
    engine: Engine,
}

impl<'s> Shards<'s> {
    pub(super) fn new(input: &'s mut Input, layout: &Layout, context: &RunContext) -> Result<Self, Error> {
        let (threads, limit) = (context.threads(), context.options.read.max_record_size);
        let mut splitter = Splitter::cutting(
            &mut input.source,
            layout.dialect,
            context.options.shard_size,
            limit,
            threads,
            !layout.keeps_lines,
        )
        .map_err(|error| error.of_input(&input.name))?;
        splitter.seek_empty_rows(layout.seeks_empty_rows);
        splitter.set_lossy(input.lossy);
        let cursor = input.stretch.map_or_else(SplitCursor::default, |stretch| splitter.place(&stretch));
        if input.format.is_table() {
            splitter.set_column_limit(context.options.read.max_columns);
        }
        let workers = splitter.shard_count().map_or(threads, |shards| shards.clamp(1, threads));
        Ok(Self { splitter, cursor: Sequencer::new(cursor), workers, engine: context.engine.clone() })
    }

    /// Refills `records` with the next shard, indexed and confirmed. With an error it holds the lines before the fault.
    pub(super) fn next(&self, records: &mut Records<'s>, watch: &mut Stopwatch) -> Option<Result<(), ReadError>> {
        records.shard.adapt_index();
        self.splitter.claim(&mut records.shard).then(|| records.decode())?;
        watch.lap(Stage::Index);
        let guessed = records.shard.version();
        let read = self.cursor.take(records.shard.number(), |cursor| {
            watch.lap(Stage::Wait);
            let read = self.splitter.confirm(&mut records.shard, cursor);
            if records.shard.version() != guessed {
                records.decode();
            }
            cursor.add_blanks(records.further_blanks());
            watch.lap(Stage::Place);
            read
        });
        watch.lap(Stage::Wait);
        read
    }

    /// All of the input's text, unless that is a stream or a frame.
    pub(super) fn whole_text(&self) -> Option<Stored<'s>> {
        self.splitter.whole_text()
    }

    /// Hands out no more shards.
    pub(super) fn close(&self) {
        self.splitter.close();
    }

    /// Runs `work` once for each worker. If one fails or panics, `abandon` must release the others.
    pub(super) fn share<T: Send>(
        &self,
        work: impl Fn() -> Result<T, Error> + Sync,
        abandon: impl Fn() + Sync,
    ) -> Result<Vec<T>, Error> {
        let results = Mutex::new(Vec::new());
        let worker = || {
            let result =
                panic::catch_unwind(AssertUnwindSafe(&work)).unwrap_or_else(|cause| Err(Error::from_panic(&*cause)));
            let failed = result.is_err();
            results.lock().unwrap_or_else(PoisonError::into_inner).push(result);
            if failed {
                self.close();
                self.cursor.abandon();
                abandon();
            }
        };
        self.engine.on_threads(self.workers, worker)?;
        results.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }
}

/// Counts the lines ahead of a run. A stream is spooled for it.
pub(super) fn count(input: &mut Input, layout: &Layout, context: &RunContext) -> Result<LineTotals, Error> {
    if let Some(stretch) = input.stretch {
        return Ok(stretch.totals);
    }
    input.spool()?;
    let name = input.name.clone();
    let shards = Shards::new(input, layout, context)?;
    let count = || {
        let (mut records, mut totals) = (Records::new(layout), LineTotals::default());
        let mut watch = Stopwatch::start(context.meter.as_deref());
        while let Some(read) = shards.next(&mut records, &mut watch) {
            context.check_cancelled()?;
            read.map_err(|error| error.of_input(&name))?;
            totals = totals.and(records.totals());
        }
        Ok(totals)
    };
    Ok(shards.share(count, || ())?.into_iter().fold(LineTotals::default(), LineTotals::and))
}
