//! A few lines of a large input, to develop rules on.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use shardpath_engine::input::Data;
use shardpath_engine::{Error, RecordScan, RunContext};

/// Which lines a sample takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// The first ones. The rest of the data is not read.
    First,
    /// Any, all being equally likely.
    Random {
        /// What makes the choice repeatable.
        seed: Option<u64>,
    },
}

/// Some lines of an input under its header, in the order of the file and as they stand in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sample {
    /// The header row, unless the data has none, and the chosen records. They have no line ends.
    pub records: Vec<String>,
    /// What ends the input's lines.
    pub line_end: &'static str,
    /// Why the first record may not be the header row.
    pub warning: Option<String>,
}

impl Sample {
    /// Writes it as a file of the input's dialect, in UTF-8.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.records
            .iter()
            .flat_map(|record| [record, self.line_end])
            .try_for_each(|text| out.write_all(text.as_bytes()))
    }
}

/// A record that may be chosen. Those with the lowest lots are.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    lot: u64,
    place: u64,
    record: String,
}

/// The candidates that are still in the draw.
struct Reservoir {
    candidates: Vec<Candidate>,
    size: usize,
    /// No higher lot can win any more.
    highest: u64,
}

impl Reservoir {
    /// Thinning half at a time takes constant time for each candidate, where a heap of millions would miss the cache.
    fn add(&mut self, drawn: &mut Vec<Candidate>) {
        self.candidates.append(drawn);
        if self.candidates.len() / 2 > self.size {
            self.thin();
        }
    }

    fn thin(&mut self) {
        if self.candidates.len() > self.size {
            self.highest = self.candidates.select_nth_unstable(self.size).1.lot;
            self.candidates.truncate(self.size);
        }
    }
}

/// Takes `count` lines of the data, or all if it has fewer. Blank lines and empty rows are never taken.
///
/// A line's lot depends on the seed and on its place alone, so shards draw in parallel, and the sample is the same for
/// any number of threads. It is held in memory.
///
/// # Errors
/// Data that cannot be read, a quote that is never closed, a JSON or XML document, and a data frame.
pub fn sample(data: Data, count: u64, choice: Choice, context: impl Into<RunContext>) -> Result<Sample, Error> {
    let mut survey = RecordScan::open(data, context.into())?;
    let headers = u64::from(survey.is_table);
    let size = count.saturating_add(headers);
    let (wanted, seed) = match choice {
        Choice::Random { seed } if count > 0 => {
            (u64::MAX, Some(seed.unwrap_or_else(|| RandomState::new().hash_one(0))))
        }
        _ => (size, None),
    };
    let seed = seed.map(|seed| fastrand::Rng::with_seed(seed).u64(..));
    let lot_of = |place: u64| seed.filter(|_| place >= headers).map_or(place, |seed| draw(seed, place));

    let reservoir =
        Mutex::new(Reservoir { candidates: Vec::new(), size: size.try_into().unwrap_or(usize::MAX), highest: wanted });
    let lock = || reservoir.lock().unwrap_or_else(PoisonError::into_inner);
    survey.visit(wanted, Vec::new, |drawn, stretch| {
        let highest = lock().highest;
        for (place, line) in stretch.rows() {
            let lot = lot_of(place);
            if lot <= highest {
                drawn.push(Candidate { lot, place, record: stretch.record(line) });
            }
        }
        lock().add(drawn);
    })?;

    lock().thin();
    let mut chosen = std::mem::take(&mut lock().candidates);
    chosen.sort_unstable_by_key(|candidate| candidate.place);
    Ok(Sample {
        records: chosen.into_iter().map(|candidate| candidate.record).collect(),
        line_end: survey.input.line_end,
        warning: survey.title_warning(),
    })
}

#[inline]
fn draw(seed: u64, place: u64) -> u64 {
    // Neighbouring places are spread over all bits before the generator mixes them.
    const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
    fastrand::Rng::with_seed(seed ^ place.wrapping_mul(SPREAD)).u64(..)
}
