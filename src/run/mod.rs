//! Runs rules on one input: in shards, on all cores, with the results of a line-by-line run.

mod budget;
mod cells;
mod file_checks;
mod file_parts;
mod findings;
mod header;
mod header_row;
mod many;
mod memory_limit;
mod meter;
mod notations;
mod part;
mod pass;
mod progress;
mod quarantine;
pub mod ranges;
mod recorder;
mod reorder;
mod results;
mod sequencer;
mod shards;
mod shared;
mod survey;
mod walk;
mod ways;
mod workers;

use std::io;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;

use shardpath_compiler::Unit;
use shardpath_vm::{BATCH_ROWS, MAX_THREADS, Value};

pub use self::file_parts::{Content, FilePart};
pub use self::many::{Totals, run_all};
pub use self::meter::{Meter, Readings, Stage};
pub use self::progress::Progress;
pub use self::results::{Finding, Kind, Limit, Output, Piece, Step, Verdict};
use self::shared::Shared;
pub(crate) use self::survey::{Stretch, Survey};
use self::walk::Pacer;
pub use self::walk::{Event, Line, Notice, Walk, WalkStatus};
use crate::input::{self, Data, PathStamp, ReadOptions};
use crate::split::DEFAULT_SHARD_SIZE;
use crate::{Error, Rules};

/// How a run reads its data and shares out the work. How it is shared out never changes a result.
#[derive(Debug, Clone)]
pub struct RunOptions {
    /// How the data is read. What the rules say of that comes first.
    pub read: ReadOptions,
    /// Whether the data may lack headers that the rules read.
    pub allow_missing_headers: bool,
    /// The number of workers, or None for one for each core. No more than 1,024 are started.
    pub threads: Option<NonZeroUsize>,
    /// The bytes that a worker takes at a time, or fewer where lines are very short. Shards hold whole records.
    pub shard_size: usize,
    /// The most bytes that the run may allocate, which takes [our allocator](crate::platform::ALLOCATOR). Without one,
    /// all runs of the process together may have four fifths of what the system allows it.
    pub memory_limit: Option<usize>,
    /// The most lines that one instruction runs over.
    pub batch_rows: usize,
    /// Whether the run ends before the first line, with the headers and the errors about the whole file.
    pub headers_only: bool,
    /// Whether collected lines start with the header row, also where the rules do not collect it.
    pub header: bool,
    /// Whether the run [ends](Verdict::ended_early) with the first line that makes the data invalid.
    pub fail_fast: bool,
    /// The number of errors with which the run [ends](Verdict::ended_early).
    pub max_errors: Option<NonZeroU64>,
    /// The variables that each program starts with.
    pub variables: Vec<(String, Value<'static>)>,
    /// What takes the workers' times.
    pub meter: Option<Arc<Meter>>,
    /// What counts the bytes that are done, and can cancel the run.
    pub progress: Option<Arc<Progress>>,
    /// Only [`run_all`] sets this, for the files that it runs.
    #[doc(hidden)]
    pub shared: Option<Arc<Shared>>,
    /// Only a [`Walk`] sets this, for its own run.
    #[doc(hidden)]
    pub pacer: Option<Arc<Pacer>>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            read: ReadOptions::default(),
            allow_missing_headers: false,
            threads: None,
            shard_size: DEFAULT_SHARD_SIZE,
            memory_limit: None,
            batch_rows: BATCH_ROWS,
            headers_only: false,
            header: false,
            fail_fast: false,
            max_errors: None,
            variables: Vec::new(),
            meter: None,
            progress: None,
            shared: None,
            pacer: None,
        }
    }
}

impl RunOptions {
    pub(crate) fn threads(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(MAX_THREADS)
    }

    /// What the files of the run share or, for a single file, the same for so many workers.
    fn shared(&self, workers: usize) -> Arc<Shared> {
        self.shared.clone().unwrap_or_else(|| Arc::new(Shared::new(workers)))
    }

    fn check_cancelled(&self) -> Result<(), Error> {
        if self.progress.as_deref().is_some_and(Progress::is_cancelled) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// These options with what the `members`, which share a pass, ask of the way their data is read.
    fn for_pass(&self, units: &[Unit], members: &[usize]) -> Self {
        let read = ReadOptions {
            threads: self.threads(),
            digest: members.iter().any(|&unit| units[unit].program.needs_digest),
            ..self.read.under(&units[members[0]].reading)
        };
        Self { read, ..self.clone() }
    }
}

/// Runs all programs of the rules on the data or, without any, on the files that they name.
///
/// Programs that read the same data in the same way share one pass over it. There is one verdict for each program.
///
/// # Errors
/// Data that cannot be read, outputs that cannot be written, an [outage](Error::Outage), and rules of which none is to
/// run. The outputs may have had some pieces by then.
pub fn run(
    rules: &Rules,
    data: Option<Data>,
    options: &RunOptions,
    outputs: &[&dyn Output],
) -> Result<Vec<Verdict>, Error> {
    let units = rules.units();
    let named = data.as_ref().map(Data::name);
    let file_of = |unit: &Unit| named.clone().or_else(|| unit.root.clone());
    let mut verdicts: Vec<Verdict> = units.iter().map(|unit| Verdict::new(unit, file_of(unit))).collect();
    let mut pending: Vec<usize> = (0..units.len()).filter(|&unit| units[unit].runs).collect();
    if pending.is_empty() && !options.headers_only {
        return Err(Error::Usage(format!("no csvpath of {} would run: each has run-mode: no-run", rules.name())));
    }
    let mut data = data;
    options.read.check_same_lines(units)?;
    let share_pass = |one: usize, other: usize| {
        file_of(&units[one]) == file_of(&units[other]) && options.read.difference(&units[one], &units[other]).is_none()
    };
    let is_one_pass = || pending.iter().all(|&unit| share_pass(pending[0], unit));
    if units.iter().any(|unit| unit.quarantines) && !is_one_pass() {
        let need = "to accept and reject lines, all csvpaths must read one file in the same way";
        return Err(Error::Usage(need.into()));
    }
    // Each pass opens the path anew, and all must find the same content there.
    let reopened = match &data {
        Some(Data::Path(path)) if !is_one_pass() => PathStamp::of(&options.read.folder.join(path)),
        _ => None,
    };
    while let Some(&first) = pending.first() {
        let members: Vec<usize> = pending.extract_if(.., |&mut unit| share_pass(first, unit)).collect();
        let file = file_of(&units[first])
            .ok_or_else(|| Error::Usage(format!("no data is given, and {} names no file", rules.name())))?;
        let this_data = match (pending.is_empty(), &data) {
            (_, None) => Data::Path(PathBuf::from(file)),
            (true, _) => data.take().expect("there is data"),
            (false, Some(data)) => {
                let difference = options.read.difference(&units[first], &units[pending[0]]);
                read_again(data, difference.unwrap_or_default())?
            }
        };
        let options = &options.for_pass(units, &members);
        options.within_memory(Some(rules), this_data.name(), || {
            pass::run(units, &members, input::open(this_data, &options.read)?, options, outputs, &mut verdicts)
        })?;
    }
    reopened.map_or(Ok(()), PathStamp::check).map_err(|cause| Error::refusal(&named.unwrap_or_default(), cause))?;
    if !options.headers_only {
        file_parts::end_tables(units, outputs)?;
    }
    results::settle_group(units, &mut verdicts)?;
    conclude(&verdicts, outputs)?;
    Ok(verdicts)
}

fn conclude(verdicts: &[Verdict], outputs: &[&dyn Output]) -> io::Result<()> {
    let mut verdicts = verdicts.iter().enumerate();
    verdicts.try_for_each(|(unit, verdict)| outputs.iter().try_for_each(|output| output.conclude(unit, verdict)))
}

/// The same data, for one of several passes that have a `difference`.
fn read_again(data: &Data, difference: &str) -> Result<Data, Error> {
    match data {
        Data::Path(path) if input::can_reread(path) => Ok(Data::Path(path.clone())),
        Data::Bytes { name, bytes } => Ok(Data::Bytes { name: name.clone(), bytes: bytes.clone() }),
        Data::Frame { name, frame } => Ok(Data::Frame { name: name.clone(), frame: frame.clone() }),
        _ => {
            Err(Error::refusal(&data.name(), format!("csvpaths with different {difference} need a file, not a stream")))
        }
    }
}
