//! Runs rules on many files: small ones side by side and large ones in shards, on one pool.
//!
//! The files go in rounds. In a round each worker runs one small file after another and records its results, until
//! enough is held or a file turns out to be large. The results are then written in order, and large files run in place.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use super::budget::errors_left;
use super::recorder::{MAX_HELD, Recorder, Recording};
use super::shared::Shared;
use super::{Limit, Output, RunOptions, Verdict, run};
use crate::input::{Data, DataFile, DataSet, InputError};
use crate::{Error, Rules};

/// A file of at most so many shards is small.
const SMALL_SHARDS: u64 = 4;
/// The least that a file counts for in a round, so that results are written while they are still in the cache.
const LEAST_HELD: usize = 64 << 10;

/// How many files came to what.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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
    fn add(&mut self, verdicts: &[Verdict]) {
        *if verdicts.iter().all(Verdict::passed) { &mut self.valid } else { &mut self.invalid } += 1;
    }
}

/// Runs the rules on each file of a set or, if that is empty, on the files that they name.
///
/// The outputs get one file after another, as from [`run`]. Where the set [is many](DataSet::is_many), one that cannot
/// be read is [refused](Output::refuse) and the run goes on. The limits of the options hold for all files together.
///
/// ```
/// use shardpath::input::DataSet;
/// use shardpath::{CompileOptions, Language, Rules, RunOptions};
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("monday.csv"), "item,qty\nnut,4\n")?;
/// std::fs::write(folder.path().join("tuesday.csv"), "item,qty\ncam,many\n")?;
///
/// let rules = Rules::compile("stock.csvpath", "$[1*][ int(#qty) ]", Language::CsvPath, &CompileOptions::default())?;
/// let data = DataSet::find(&[folder.path().join("*.csv")], None);
/// let totals = shardpath::run_all(&rules, data, &RunOptions::default(), &[])?;
/// assert_eq!((totals.valid, totals.invalid), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Outputs that cannot be written, an [outage](Error::Outage), and a single input that cannot be read.
pub fn run_all(rules: &Rules, data: DataSet, options: &RunOptions, outputs: &[&dyn Output]) -> Result<Totals, Error> {
    let mut totals = Totals::default();
    if !data.is_many() {
        let data = data.files.into_iter().next().map(|file| file.data).transpose()?;
        totals.add(&run(rules, data, options, outputs)?);
        return Ok(totals);
    }
    let threads = options.threads();
    let shared = Arc::new(Shared::new(threads));
    let options = RunOptions { threads: NonZeroUsize::new(threads), shared: Some(shared.clone()), ..options.clone() };
    let mut files = Files { rules, options, outputs, totals, reached: None };
    let paths: Vec<Option<PathBuf>> = data.files.iter().map(|file| file.path().map(Path::to_owned)).collect();
    let mut waiting = data.files.into_iter();
    while waiting.len() > 0 && files.reached.is_none() {
        let round = files.run_ahead(&paths[paths.len() - waiting.len()..], &shared)?;
        round.into_iter().zip(&mut waiting).try_for_each(|(ahead, file)| files.settle(file, ahead))?;
    }
    waiting.try_for_each(|file| files.settle(file, None))?;
    Ok(files.totals)
}

struct Files<'r> {
    rules: &'r Rules,
    /// With as many errors as are left.
    options: RunOptions,
    outputs: &'r [&'r dyn Output],
    totals: Totals,
    reached: Option<Limit>,
}

/// A file that has run ahead of its turn.
struct Ahead<'r> {
    size: u64,
    recording: Recording<'r>,
    verdicts: Result<Vec<Verdict>, InputError>,
}

impl<'r> Files<'r> {
    /// Runs a round on the first few of these files. Those that must run in their turn give None.
    fn run_ahead(&self, paths: &[Option<PathBuf>], shared: &Shared) -> Result<Vec<Option<Ahead<'r>>>, Error> {
        let workers = self.options.threads().min(paths.len());
        let alone = RunOptions { threads: Some(NonZeroUsize::MIN), progress: None, ..self.options.clone() };
        let (next, held, round) = (AtomicUsize::new(0), AtomicUsize::new(0), Mutex::new(Vec::new()));
        let room = workers * MAX_HELD;
        shared.on_threads(workers, || {
            let mut done = Vec::new();
            while held.load(Relaxed) < room && self.options.check_cancelled().is_ok() {
                let place = next.fetch_add(1, Relaxed);
                let Some(path) = paths.get(place) else { break };
                let ahead = path.as_deref().and_then(|path| self.run_small(path, &alone));
                let size = |ahead: &Ahead| LEAST_HELD.max(ahead.size as usize + ahead.recording.size);
                held.fetch_add(ahead.as_ref().map_or(room, size), Relaxed);
                done.push((place, ahead));
            }
            round.lock().unwrap_or_else(PoisonError::into_inner).append(&mut done);
        })?;
        self.options.check_cancelled()?;
        let mut round = round.into_inner().unwrap_or_else(PoisonError::into_inner);
        round.sort_by_key(|&(place, _)| place);
        Ok(round.into_iter().map(|(_, ahead)| ahead).collect())
    }

    fn run_small(&self, path: &Path, options: &RunOptions) -> Option<Ahead<'r>> {
        let size = path.metadata().ok().filter(|file| file.is_file())?.len();
        if size > SMALL_SHARDS.saturating_mul(options.shard_size as u64) {
            return None;
        }
        let recorder = Recorder::new(self.outputs);
        let verdicts = match run(self.rules, Some(Data::Path(path.to_owned())), options, &[&recorder]) {
            Ok(verdicts) => Ok(verdicts),
            Err(Error::Input(refusal)) => Err(refusal),
            Err(_) => return None,
        };
        Some(Ahead { size, recording: recorder.finish(), verdicts })
    }

    /// Gives the outputs the results of the next file.
    fn settle(&mut self, file: DataFile, ahead: Option<Ahead>) -> Result<(), Error> {
        if self.reached.is_some() {
            let unread =
                |unit| Verdict { valid: false, ended_early: self.reached, ..Verdict::new(unit, Some(file.name())) };
            self.totals.unread += 1;
            return self.conclude(&self.rules.units().iter().map(unread).collect::<Vec<_>>());
        }
        // Earlier files of its round may have left it fewer errors than it ran with.
        let verdicts = match ahead.filter(|ahead| ahead.recording.errors < errors_left(&self.options, &[])) {
            Some(ahead) => self.replay(ahead),
            None => {
                file.data.map_err(Error::from).and_then(|data| run(self.rules, Some(data), &self.options, self.outputs))
            }
        };
        match verdicts {
            Ok(verdicts) => {
                self.totals.add(&verdicts);
                let left = errors_left(&self.options, &verdicts);
                self.options.max_errors = self.options.max_errors.and(NonZeroU64::new(left));
                self.reached = verdicts.iter().find_map(|verdict| verdict.ended_early);
                self.reached = self.reached.or((left == 0).then_some(Limit::MaxErrors));
            }
            Err(Error::Input(InputError { name, cause })) => {
                self.outputs.iter().try_for_each(|output| output.refuse(&name, &cause.to_string()))?;
                self.totals.refused += 1;
            }
            Err(error) => return Err(error),
        }
        let has_failed = self.options.fail_fast && self.totals.invalid + self.totals.refused > 0;
        self.reached = self.reached.or(has_failed.then_some(Limit::FailFast));
        Ok(())
    }

    fn replay(&self, Ahead { size, recording, verdicts }: Ahead) -> Result<Vec<Verdict>, Error> {
        self.options.progress.as_deref().inspect(|progress| progress.add(size));
        recording.steps.into_iter().try_for_each(|step| step())?;
        let verdicts = verdicts?;
        self.conclude(&verdicts).map(|()| verdicts)
    }

    fn conclude(&self, verdicts: &[Verdict]) -> Result<(), Error> {
        Ok(super::conclude(verdicts, self.outputs)?)
    }
}
