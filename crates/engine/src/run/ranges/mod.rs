//! Runs rules on byte ranges of one file apart, as on several machines, with the results of a single run.
//!
//! Each step opens the [`RangedFile`] anew, and what passes between steps can be [`encode`]d. The steps may be
//! repeated, and must all have the same rules, seed, clock and options. A step refuses a local file that changes
//! while it is open; between steps, a [`FileStamp`](shardpath_storage::FileStamp) tells.
//!
//! | step | runs | does |
//! | --- | --- | --- |
//! | [`cuts`](RangedFile::cuts) | once | divides the bytes |
//! | [`survey`](RangedFile::survey) | for each cut | guesses where its first record starts, and counts its lines |
//! | [`place`](RangedFile::place) | once | confirms the guesses, and gives each [`Block`] its position |
//! | [`run_ahead`](RangedFile::run_ahead) | for each block | runs the rules, on a guess of the state |
//! | [`Merging`] | once | confirms that guess and merges each [`Part`], or else runs its block in order |
//!
//! A block's errors and printouts go to outputs of its own. A [`Journal`] keeps them to be replayed in order.

mod journal;
mod obstacle;
mod parts;
mod reader;
mod survey;
pub(super) mod wire;

use std::borrow::Cow;
use std::sync::Arc;

use shardpath_compiler::Unit;

use crate::Compiled;

pub use self::journal::{Journal, replay};
pub use self::obstacle::describe_obstacle;
pub use self::parts::{Merging, Part};
pub use self::reader::RangeReader;
pub use self::survey::{Block, Survey};
pub use self::wire::{decode, encode};
use super::keys;
use super::{RunContext, file_checks};
use crate::input::{self, Footer, Format, Input};
use crate::lines::{Layout, first_keys};
use crate::places::Places;
use crate::{Error, Rules};
use shardpath_csv::Source;
use shardpath_csv::split::Stretch;
use shardpath_storage::FileWatch;
pub use shardpath_storage::Snapshot;

/// Why a file must be run in one piece.
#[derive(Debug, thiserror::Error)]
pub enum Unsplit {
    /// The rules need that, for this reason.
    #[error("{0}")]
    Rules(String),
    /// Its lines cannot be found without reading it from the start.
    #[error("only CSV and JSON Lines in UTF-8, without compression, can be split")]
    Format,
    /// All ranges need what the first scanned line does, and that is far into the file.
    #[error("the rules treat their first line specially, and it is not near the start of the file")]
    LateStart,
    /// A record cannot be read. What comes of that depends on whether the rules get so far.
    #[error("it has a record that cannot be read")]
    FaultyRecord,
    /// The file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] Error),
}

/// A file whose ranges can run apart, with the rules to run.
pub struct RangedFile<'r> {
    rules: Cow<'r, Rules>,
    /// The units that run, each with the program that is fitted to the header, if it has one.
    members: Vec<(usize, Option<Arc<Unit>>)>,
    context: RunContext,
    reader: RangeReader,
    /// What the start of the file tells. It has no source.
    opened: Input,
    /// The bytes from line 0 to the end of the text, without its footer.
    text: std::ops::Range<u64>,
}

impl<'r> RangedFile<'r> {
    /// Reads the start of the file.
    pub fn open(rules: &'r Rules, reader: RangeReader, context: impl Into<RunContext>) -> Result<Self, Unsplit> {
        let context = context.into().start()?;
        let rules = rules.bound(&context).map_err(Error::from)?;
        let units = rules.units();
        let running: Vec<usize> = (0..units.len()).filter(|&unit| units[unit].runs).collect();
        let differs = |&unit: &usize| context.options.read.difference(&units[running[0]], &units[unit]).is_some();
        if running.is_empty() || running.iter().any(differs) {
            return Err(Unsplit::Rules("the csvpaths do not make one pass over the file".into()));
        }
        if context.options.fail_fast
            || context.options.max_errors.is_some()
            || context.options.header
            || units[0].quarantines
        {
            return Err(Unsplit::Rules("a limit, a quarantine or a header row needs the lines in order".into()));
        }
        if units.iter().any(|unit| !unit.program.members.is_empty()) {
            return Err(Unsplit::Rules("the csvpaths run breadth-first".into()));
        }
        let check = |unit: &Unit| match &unit.program.merges {
            Ok(_) => Ok(()),
            Err(obstacle) => Err(Unsplit::Rules(describe_obstacle(obstacle, unit, &Places::new(rules.source())))),
        };
        running
            .iter()
            .filter(|&&unit| units[unit].reading.specializer.is_none())
            .try_for_each(|&unit| check(&units[unit]))?;
        if running.iter().any(|&unit| !units[unit].tables.is_empty()) {
            return Err(Unsplit::Rules("the rules write a table".into()));
        }

        let context = context.for_pass(&rules, &running);
        let opened = input::open_plain(reader.name(), reader.stream(), &context.options.read, context.needs)
            .map_err(Error::from)?;
        let opened = opened.filter(|input| matches!(input.format, Format::Csv | Format::Jsonl));
        let (start, mut opened) = opened.and_then(|input| Some((input.offset?, input))).ok_or(Unsplit::Format)?;
        for &unit in &running {
            check_keys(&units[unit], &mut opened, &context)?;
        }
        let mut members = Vec::new();
        for unit in running {
            let specialized = file_checks::specialize(&units[unit].reading, &opened, true, &context)?
                .map(|(specialized, _)| specialized);
            specialized.as_deref().map(check).transpose()?;
            members.push((unit, specialized));
        }
        let (size, last) = (reader.size(), reader.size().saturating_sub(1).max(start));
        let ends_in_ctrl_z = reader.read(last..size)? == [input::CTRL_Z];
        let footer = Footer::new(context.options.read.skip_footer, opened.format, opened.dialect);
        let text = start..footer.start_of(start..size - u64::from(ends_in_ctrl_z), |part| reader.read(part))?;
        reader.check_unchanged().map_err(Error::from)?;
        let no_lines = opened.with_source(Source::Memory(Vec::new()), FileWatch::default(), None);
        let opened = Input { start: Some(Arc::new(opened.source.into())), ..no_lines };
        Ok(Self { rules, members, context, reader, opened, text })
    }

    /// The units that run, as they run on this file, with their places in the rules.
    fn members(&self) -> impl Iterator<Item = (usize, &Unit)> {
        self.members
            .iter()
            .map(|(unit, specialized)| (*unit, specialized.as_deref().unwrap_or(&self.rules.units()[*unit])))
    }

    fn input(&self, stretch: Stretch) -> Result<Input, Error> {
        self.reader.input(&self.opened, stretch)
    }
}

/// Fails if the rules need to know of keys that only a look at the whole of a JSONL file shows.
fn check_keys(unit: &Unit, input: &mut Input, context: &RunContext) -> Result<(), Unsplit> {
    if input.format == Format::Jsonl && unit.reading.specializer.is_some() {
        return Err(Unsplit::Rules("the rules take JSONL as a table, whose keys any line may add to".into()));
    }
    let named = file_checks::collected_keys(&unit.reading, input, context);
    if named.is_empty() {
        return Ok(());
    }
    let layout = Layout::of(input, false, unit.program.settings.nesting_limit, context.options.read.max_record_size)?;
    match keys::lacking(named, &first_keys(input, &layout, &context.options.read)).first() {
        Some(name) => Err(Unsplit::Rules(format!("collect() names the key {name:?}, which the first records lack"))),
        None => Ok(()),
    }
}
