//! Takes the workers' times. Without a meter no clock is read.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use shardpath_vm::Profile;

use crate::lines::Records;

const SIGNIFICANT_DIGITS: u8 = 3;

/// What a worker is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Reading and indexing a shard.
    Index,
    /// Confirming the shard's start, in turn.
    Place,
    /// Running the code that comes before the state.
    Prepare,
    /// Running the code that has state, in turn.
    Sequential,
    /// Running the rest of the code, and wording its results.
    Finish,
    /// Handing results to the outputs, in order.
    Merge,
    /// Waiting for a turn, or for room in the merge.
    Wait,
}

/// The measurements of all runs that it was given to.
#[derive(Debug)]
pub struct Meter {
    readings: Mutex<Readings>,
    profile: Option<Profile>,
}

/// What a [`Meter`] has measured.
#[derive(Debug)]
pub struct Readings {
    stages: [Duration; Stage::Wait as usize + 1],
    /// For each shard, the nanoseconds from its claim until its results are handed in.
    pub latencies: Histogram<u64>,
    /// The bytes of text in the shards.
    pub bytes: u64,
    /// The records in the shards.
    pub lines: u64,
}

impl Readings {
    /// The time that all workers together have spent on a stage.
    pub fn time(&self, stage: Stage) -> Duration {
        self.stages[stage as usize]
    }

    /// The time that all workers together have not been waiting.
    pub fn busy(&self) -> Duration {
        self.stages.iter().sum::<Duration>() - self.time(Stage::Wait)
    }
}

impl Meter {
    /// A meter of stages and shards. If it `profiles` it also times each instruction, which slows a run a little.
    pub fn new(profiles: bool) -> Self {
        let latencies = Histogram::new(SIGNIFICANT_DIGITS).expect("a histogram takes up to five digits");
        let readings = Readings { stages: Default::default(), latencies, bytes: 0, lines: 0 };
        Self { readings: Mutex::new(readings), profile: profiles.then(Profile::default) }
    }

    /// What it has measured so far. Workers wait while this is held.
    pub fn readings(&self) -> MutexGuard<'_, Readings> {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The time of instructions, if it takes that.
    pub fn profile(&self) -> Option<&Profile> {
        self.profile.as_ref()
    }
}

/// One worker's clock. It adds its times to the meter when it is dropped.
pub(super) struct Stopwatch<'m>(Option<Running<'m>>);

struct Running<'m> {
    meter: &'m Meter,
    stages: [Duration; Stage::Wait as usize + 1],
    lap_started: Instant,
    shard_started: Instant,
}

impl<'m> Stopwatch<'m> {
    pub(super) fn start(meter: Option<&'m Meter>) -> Self {
        Self(meter.map(|meter| {
            let now = Instant::now();
            Running { meter, stages: Default::default(), lap_started: now, shard_started: now }
        }))
    }

    /// Charges the time since the last lap to `stage`.
    pub(super) fn lap(&mut self, stage: Stage) {
        if let Some(watch) = &mut self.0 {
            let now = Instant::now();
            watch.stages[stage as usize] += now - std::mem::replace(&mut watch.lap_started, now);
        }
    }

    /// Counts a shard that ended with the last lap.
    pub(super) fn end_shard(&mut self, records: &Records) {
        if let Some(watch) = &mut self.0 {
            let latency = watch.lap_started - std::mem::replace(&mut watch.shard_started, watch.lap_started);
            let mut readings = watch.meter.readings();
            readings.latencies.record(latency.as_nanos() as u64).expect("the histogram grows as it must");
            readings.bytes += records.size() as u64;
            readings.lines += records.shard.index().records() as u64;
        }
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        if let Some(watch) = &self.0 {
            watch.meter.readings().stages.iter_mut().zip(watch.stages).for_each(|(all, own)| *all += own);
        }
    }
}
