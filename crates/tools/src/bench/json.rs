//! Measurements as JSON, and earlier ones as a baseline.

use std::path::Path;
use std::time::Duration;
use std::{fmt, fs};

use serde_json::{Map, Value, json};
use shardpath_engine::Error;

use super::{CORES, Measurement, PERCENTILES};

/// The version of the document's layout.
const FORMAT: u32 = 1;

/// One document with the measurements on this data. A [`Baseline`] reads it back.
pub fn to_json(data: &Path, measurements: &[Measurement]) -> String {
    let results: Vec<Value> = measurements.iter().map(result).collect();
    format!("{:#}\n", json!({ "format": FORMAT, "data": data.display().to_string(), "results": results }))
}

fn result(measured: &Measurement) -> Value {
    let range = |[median, min, max]: [f64; 3]| json!({ "median": median, "min": min, "max": max });
    let cost = |time: Duration| json!({ "seconds": time.as_secs_f64(), "share": measured.share(time) });
    let latencies =
        PERCENTILES.iter().zip(measured.latencies).map(|(at, time)| (format!("p{at}"), json!(time.as_secs_f64())));
    let serial = measured.serial;
    let speed_ups = CORES.map(|cores| (cores.to_string(), json!(serial.speed_up(cores))));
    let rules = (measured.costs.iter())
        .map(|rule| json!({ "id": rule.program, "line": rule.line, "rule": rule.rule, "cost": cost(rule.time) }));
    json!({
        "rules": measured.rules,
        "threads": measured.threads,
        "bytes": measured.bytes,
        "lines": measured.lines,
        "seconds": measured.seconds,
        "spread": measured.spread(),
        "mb_per_second": range(measured.megabytes_per_second()),
        "lines_per_second": range(measured.lines_per_second()),
        "shard_seconds": latencies.collect::<Map<_, _>>(),
        "peak_memory_bytes": measured.peak_memory,
        "serial_share": { "place": serial.place, "state": serial.state, "merge": serial.merge },
        "speed_up": Map::from_iter(speed_ups),
        "costs": { "reading": cost(measured.reading), "rules": rules.collect::<Vec<_>>(), "other": cost(measured.other) },
    })
}

/// The speeds of an earlier benchmark.
#[derive(Debug)]
pub struct Baseline {
    name: String,
    /// The median MB/s, by the name of the rules file.
    speeds: Vec<(String, f64)>,
}

/// A speed beside its baseline.
#[derive(Debug)]
pub struct Comparison {
    /// The name of the rules file.
    pub rules: String,
    /// The baseline's MB/s.
    pub before: f64,
    /// The measurement's MB/s.
    pub now: f64,
    /// The loss of speed that is allowed, in percent.
    pub tolerance: f64,
}

impl Baseline {
    /// Reads a file that holds what [`to_json`] gave.
    pub fn from_file(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let text = fs::read(path).map_err(|cause| Error::refusal(&name, cause))?;
        let speed =
            |result: &Value| Some((result["rules"].as_str()?.to_owned(), result["mb_per_second"]["median"].as_f64()?));
        let document = serde_json::from_slice::<Value>(&text).ok().filter(|document| document["format"] == FORMAT);
        match document.and_then(|document| document["results"].as_array()?.iter().map(speed).collect()) {
            Some(speeds) => Ok(Self { name, speeds }),
            None => Err(Error::refusal(&name, "a baseline must be the output of `shardpath bench --format json`")),
        }
    }

    /// The median MB/s of the rules file of this name.
    pub fn speed_of(&self, rules: &str) -> Result<f64, Error> {
        self.speeds.iter().find(|(name, _)| name == rules).map(|&(_, speed)| speed).ok_or_else(|| {
            let names: Vec<&String> = self.speeds.iter().map(|(name, _)| name).collect();
            Error::refusal(&self.name, format!("the baseline has no result for {rules:?}, only for {names:?}"))
        })
    }
}

impl Comparison {
    /// Whether more speed is lost than is allowed.
    pub fn is_regression(&self) -> bool {
        self.now < self.before * (1.0 - self.tolerance / 100.0)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { rules, before, now, tolerance } = self;
        let word = if self.is_regression() { "REGRESSION" } else { "no regression" };
        let change = (now / before - 1.0) * 100.0;
        write!(out, "{rules}: {word} ({now:.1} MB/s against {before:.1} MB/s: {change:+.1}%, tolerance {tolerance}%)")
    }
}
