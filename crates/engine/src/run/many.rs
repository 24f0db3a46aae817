//! Runs rules on many files: small ones side by side and large ones in shards, on one pool.
//!
//! The files go in rounds. In a round each worker runs one small file after another and records its results, until
//! enough is held or a file turns out to be large. The results are then written in order, and large files run in place.

use std::io;
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use shardpath_storage::{FileKind, InputError, Location};

use super::budget::errors_left;
use super::recorder::{MAX_HELD, Recorder, Recording};
use super::{Limit, Output, OutputEvent, RunContext, Verdict, run_programs};
use crate::input::{Data, DataFile, DataSet};
use crate::{Compiled, Error, Rules};

/// A file of at most so many shards is small.
const SMALL_SHARDS: u64 = 4;
/// The least that a file counts for in a round, so that results are written while they are still in the cache.
const LEAST_HELD: usize = 64 << 10;

/// How many files came to what.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// Those that every program [passed](Verdict::passed).
    pub valid: u64,
    /// The others that were run.
    pub invalid: u64,
    /// Those that could not be read.
    pub refused: u64,
    /// Those that a [`Limit`] kept the run from reaching.
    pub unread: u64,
}

impl Totals {
    /// Counts a file with these verdicts.
    pub fn add(&mut self, verdicts: &[Verdict]) {
        *if verdicts.iter().all(Verdict::passed) { &mut self.valid } else { &mut self.invalid } += 1;
    }

    /// Counts one of several files that cannot be read, and tells the outputs.
    pub fn refuse(&mut self, InputError { name, cause }: &InputError, outputs: &[&dyn Output]) -> io::Result<()> {
        self.refused += 1;
        OutputEvent::Refusal { file: name, reason: &cause.to_string() }.send(outputs)
    }
}

/// Runs the rules on each file of a set or, if that is empty, on the files that they name.
///
/// The outputs get one file after another, as from [`run`](super::run). Where the set [is many](DataSet::is_many), one that cannot
/// be read is [refused](OutputEvent::Refusal) and the run goes on. The limits of the options hold for all files together.
///
/// # Errors
/// Outputs that cannot be written, an [outage](Error::Outage), and a single input that cannot be read.
pub fn run_all(
    rules: &Rules,
    data: DataSet,
    context: impl Into<RunContext>,
    outputs: &[&dyn Output],
) -> Result<Totals, Error> {
    let context = context.into().start()?;
    run_files(&*rules.bound(&context)?, data, context, outputs)
}

fn run_files(rules: &Rules, data: DataSet, context: RunContext, outputs: &[&dyn Output]) -> Result<Totals, Error> {
    let mut totals = Totals::default();
    if !data.is_many() {
        let data = data.files.into_iter().next().map(|file| file.data).transpose()?;
        totals.add(&run_programs(rules, data, &context, outputs)?);
        return Ok(totals);
    }
    context.load_lookups(rules)?;
    let mut files = FileQueue { rules, context, outputs, totals, reached: None };
    let locations: Vec<Option<Location>> = data.files.iter().map(DataFile::location).collect();
    let mut waiting = data.files.into_iter();
    while waiting.len() > 0 && files.reached.is_none() {
        let round = files.run_ahead(&locations[locations.len() - waiting.len()..])?;
        round.into_iter().zip(&mut waiting).try_for_each(|(ahead, file)| files.settle(file, ahead))?;
    }
    waiting.try_for_each(|file| files.settle(file, None))?;
    Ok(files.totals)
}

struct FileQueue<'r> {
    rules: &'r Rules,
    /// With as many errors as are left.
    context: RunContext,
    outputs: &'r [&'r dyn Output],
    totals: Totals,
    reached: Option<Limit>,
}

/// A file that has run ahead of its turn.
struct RanAhead<'r> {
    size: u64,
    recording: Recording<'r>,
    verdicts: Result<Vec<Verdict>, InputError>,
}

impl<'r> FileQueue<'r> {
    /// Runs a round on the first few of these files. Those that must run in their turn give None.
    fn run_ahead(&self, files: &[Option<Location>]) -> Result<Vec<Option<RanAhead<'r>>>, Error> {
        let workers = self.context.threads().min(files.len());
        let alone =
            RunContext { progress: None, ..self.context.with(|options| options.threads = Some(NonZeroUsize::MIN)) };
        let (next, held, round) = (AtomicUsize::new(0), AtomicUsize::new(0), Mutex::new(Vec::new()));
        let room = workers * MAX_HELD;
        self.context.engine.on_threads(workers, || {
            let mut done = Vec::new();
            while held.load(Relaxed) < room && self.context.check_cancelled().is_ok() {
                let place = next.fetch_add(1, Relaxed);
                let Some(file) = files.get(place) else { break };
                let ahead = file.as_ref().and_then(|file| self.run_small(file, &alone));
                let size = |ahead: &RanAhead| LEAST_HELD.max(ahead.size as usize + ahead.recording.size);
                held.fetch_add(ahead.as_ref().map_or(room, size), Relaxed);
                done.push((place, ahead));
            }
            round.lock().unwrap_or_else(PoisonError::into_inner).append(&mut done);
        })?;
        self.context.check_cancelled()?;
        let mut round = round.into_inner().unwrap_or_else(PoisonError::into_inner);
        round.sort_by_key(|&(place, _)| place);
        Ok(round.into_iter().map(|(_, ahead)| ahead).collect())
    }

    fn run_small(&self, file: &Location, context: &RunContext) -> Option<RanAhead<'r>> {
        let data = Data::from(file.clone());
        let size = data.location_on(&*context.host)?.info().ok().filter(|there| there.kind == FileKind::File)?.size;
        if size > SMALL_SHARDS.saturating_mul(context.options.shard_size as u64) {
            return None;
        }
        let recorder = Recorder::new(self.outputs);
        let verdicts = match run_programs(self.rules, Some(data), context, &[&recorder]) {
            Ok(verdicts) => Ok(verdicts),
            Err(Error::Input(refusal)) => Err(refusal),
            Err(_) => return None,
        };
        Some(RanAhead { size, recording: recorder.finish(), verdicts })
    }

    /// Gives the outputs the results of the next file.
    fn settle(&mut self, file: DataFile, ahead: Option<RanAhead>) -> Result<(), Error> {
        if self.reached.is_some() {
            let unread =
                |unit| Verdict { valid: false, ended_early: self.reached, ..Verdict::new(unit, Some(file.name())) };
            self.totals.unread += 1;
            return self.conclude(&self.rules.units().iter().map(unread).collect::<Vec<_>>());
        }
        // Earlier files of its round may have left it fewer errors than it ran with.
        let verdicts = match ahead.filter(|ahead| ahead.recording.errors < errors_left(&self.context.options, &[])) {
            Some(ahead) => self.replay(ahead),
            None => file
                .data
                .map_err(Error::from)
                .and_then(|data| run_programs(self.rules, Some(data), &self.context, self.outputs)),
        };
        match verdicts {
            Ok(verdicts) => {
                self.totals.add(&verdicts);
                let left = errors_left(&self.context.options, &verdicts);
                self.context.options.max_errors = self.context.options.max_errors.and(NonZeroU64::new(left));
                self.reached = verdicts.iter().find_map(|verdict| verdict.ended_early);
                self.reached = self.reached.or((left == 0).then_some(Limit::MaxErrors));
            }
            Err(Error::Input(refusal)) => self.totals.refuse(&refusal, self.outputs)?,
            Err(error) => return Err(error),
        }
        let has_failed = self.context.options.fail_fast && self.totals.invalid + self.totals.refused > 0;
        self.reached = self.reached.or(has_failed.then_some(Limit::FailFast));
        Ok(())
    }

    fn replay(&self, RanAhead { size, recording, verdicts }: RanAhead) -> Result<Vec<Verdict>, Error> {
        self.context.progress.as_deref().inspect(|progress| progress.add(size));
        recording.steps.into_iter().try_for_each(|step| step())?;
        let verdicts = verdicts?;
        self.conclude(&verdicts).map(|()| verdicts)
    }

    fn conclude(&self, verdicts: &[Verdict]) -> Result<(), Error> {
        Ok(super::conclude(verdicts, self.outputs)?)
    }
}
