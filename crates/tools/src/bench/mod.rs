//! Measures what rules cost on a file.
//!
//! Timed runs are ordinary runs under a [`Meter`], whose outputs are worded and dropped. One more run times every
//! instruction, and charges it to the top-level rule that it comes from.

mod json;
mod text;

use std::io;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use shardpath_engine::{Compiled, RunContext};

pub use self::json::{Baseline, Comparison, to_json};
pub use self::text::to_text;
use shardpath_engine::input::{self, Data};
use shardpath_engine::places::{Places, rule_at};
use shardpath_engine::{Error, Meter, Output, Rules, RunOptions, Stage};
use shardpath_platform as platform;
use shardpath_report::{JsonReport, Terminal};

/// The percentiles of shard latency that are given.
pub const PERCENTILES: [f64; 4] = [50.0, 90.0, 99.0, 100.0];
/// The numbers of cores for which the speed-up is given.
const CORES: [u32; 2] = [16, 64];
const SHOWN_ERRORS: u64 = 10;

/// How rules are measured.
#[derive(Debug, Clone)]
pub struct BenchOptions {
    /// How many runs are timed.
    pub runs: NonZeroU32,
    /// How many runs come before them, to fill the caches.
    pub warm_ups: u32,
    /// Whether the runs word a JSON report.
    pub report: bool,
    /// How each run reads the data and shares out the work.
    pub run: RunOptions,
}

/// What one rules file costs on one data file.
#[derive(Debug, Clone)]
pub struct Measurement {
    /// The name of the rules file.
    pub rules: String,
    /// The most workers in a run.
    pub threads: usize,
    /// The bytes of text that a run reads, after any decompression.
    pub bytes: u64,
    /// The lines that a run reads.
    pub lines: u64,
    /// The seconds of each timed run, from the shortest.
    pub seconds: Vec<f64>,
    /// The time that a shard takes, at each of [`PERCENTILES`].
    pub latencies: [Duration; PERCENTILES.len()],
    /// The most resident bytes of the whole process during the runs, where the system tells.
    pub peak_memory: Option<u64>,
    /// The shares of the work that only one worker at a time can do.
    pub serial: Serial,
    /// The workers' time for reading and indexing.
    pub reading: Duration,
    /// The workers' time for each top-level rule, dearest first.
    pub costs: Vec<RuleCost>,
    /// The rest of the workers' time, such as for counting votes and wording results.
    pub other: Duration,
}

/// Shares, from 0 to 1, of the time for which workers do not wait.
#[derive(Debug, Clone, Copy)]
pub struct Serial {
    /// Confirming where shards start.
    pub place: f64,
    /// Reading and writing variables.
    pub state: f64,
    /// Passing results on in order, without writing them.
    pub merge: f64,
}

/// What one top-level rule costs. Work that rules share is charged to the first of them.
#[derive(Debug, Clone)]
pub struct RuleCost {
    /// The identity of its program.
    pub program: String,
    /// Its line in the rules file, from 1.
    pub line: usize,
    /// The start of its text.
    pub rule: String,
    /// The time of its instructions in one run, on all workers together.
    pub time: Duration,
}

/// Runs the rules on a file several times. Nothing else in the process should be at work meanwhile.
///
/// # Errors
/// Data that cannot be read, or only once.
pub fn measure(rules: &Rules, data: &Path, options: &BenchOptions) -> Result<Measurement, Error> {
    if !input::can_reread(&data.into()) {
        return Err(Error::refusal(&data.display().to_string(), "a benchmark needs a file, not a stream"));
    }
    let rules = &rules.clone().bind(&options.run)?;
    let run = |meter: Option<&Arc<Meter>>| {
        let mut context = RunContext::from(&options.run);
        context.meter = meter.cloned();
        timed_run(rules, data, context, options.report)
    };
    platform::reset_peak_memory();
    (0..options.warm_ups).try_for_each(|_| run(None).map(drop))?;
    let (meter, profiler) = (Arc::new(Meter::new(false)), Arc::new(Meter::new(true)));
    let mut seconds = (0..options.runs.get()).map(|_| run(Some(&meter))).collect::<Result<Vec<_>, _>>()?;
    seconds.sort_by(f64::total_cmp);
    let peak_memory = platform::peak_memory();
    run(Some(&profiler))?;

    let costs = rule_costs(rules, &profiler);
    let (timed, profiled) = (meter.readings(), profiler.readings());
    let share = |stage| ratio(timed.time(stage), timed.busy());
    let reading = profiled.time(Stage::Index) + profiled.time(Stage::Place);
    Ok(Measurement {
        rules: rules.name().to_owned(),
        threads: RunContext::from(&options.run).threads(),
        bytes: profiled.bytes,
        lines: profiled.lines,
        seconds,
        latencies: PERCENTILES.map(|percentile| Duration::from_nanos(timed.latencies.value_at_percentile(percentile))),
        peak_memory,
        serial: Serial { place: share(Stage::Place), state: share(Stage::Sequential), merge: share(Stage::Merge) },
        reading,
        other: profiled.busy().saturating_sub(reading + costs.iter().map(|cost| cost.time).sum()),
        costs,
    })
}

fn timed_run(rules: &Rules, data: &Path, context: RunContext, reports: bool) -> Result<f64, Error> {
    let terminal = Terminal::new(rules.units().len(), Box::new(io::sink()), false, Box::new(io::sink()), SHOWN_ERRORS);
    let report = reports.then(|| JsonReport::new(rules, io::sink())).transpose()?;
    let outputs: Vec<&dyn Output> = report.iter().map(|report| report as _).chain([&terminal as _]).collect();
    let started = Instant::now();
    shardpath_engine::run(rules, Some(Data::Path(data.to_owned())), context, &outputs)?;
    Ok(started.elapsed().as_secs_f64())
}

fn rule_costs(rules: &Rules, profiler: &Meter) -> Vec<RuleCost> {
    let (places, mut costs) = (Places::new(rules.source()), Vec::new());
    let times = profiler.profile().expect("the meter profiles").times();
    for unit in rules.units().iter().filter(|unit| unit.runs) {
        let first = costs.len();
        costs.extend(unit.rules.iter().map(|rule| RuleCost {
            program: unit.id.clone(),
            line: places.line(rule),
            rule: places.excerpt(rule),
            time: Duration::ZERO,
        }));
        for (rule, time) in times.iter().filter_map(|(&origin, &time)| Some((rule_at(unit, origin)?, time))) {
            costs[first + rule].time += time;
        }
    }
    costs.sort_by_key(|cost| std::cmp::Reverse(cost.time));
    costs
}

fn ratio(part: Duration, whole: Duration) -> f64 {
    if whole.is_zero() { 0.0 } else { part.div_duration_f64(whole) }
}

impl Measurement {
    /// The seconds of the median run.
    pub fn median(&self) -> f64 {
        let count = self.seconds.len();
        self.seconds[(count - 1) / 2].midpoint(self.seconds[count / 2])
    }

    /// Millions of bytes a second in the median, the slowest and the fastest run.
    pub fn megabytes_per_second(&self) -> [f64; 3] {
        self.rates(self.bytes as f64 / 1e6)
    }

    /// Lines a second in the median, the slowest and the fastest run.
    pub fn lines_per_second(&self) -> [f64; 3] {
        self.rates(self.lines as f64)
    }

    /// How far the longest run is from the shortest, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.seconds[self.seconds.len() - 1] - self.seconds[0]) / self.median()
    }

    /// The share that a time has of the workers' time in one run.
    pub fn share(&self, time: Duration) -> f64 {
        ratio(time, self.reading + self.other + self.costs.iter().map(|cost| cost.time).sum())
    }

    fn rates(&self, amount: f64) -> [f64; 3] {
        [self.median(), self.seconds[self.seconds.len() - 1], self.seconds[0]].map(|seconds| amount / seconds)
    }
}

impl Serial {
    /// All three shares together.
    pub fn total(self) -> f64 {
        self.place + self.state + self.merge
    }

    /// The speed-up over one core that Amdahl's law allows.
    pub fn speed_up(self, cores: u32) -> f64 {
        1.0 / (self.total() + (1.0 - self.total()) / f64::from(cores))
    }
}
