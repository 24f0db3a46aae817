//! Runs rules on one input: in shards, on all cores, with the results of a line-by-line run.

mod budget;
mod cells;
mod context;
mod encoders;
mod file_checks;
mod findings;
mod foreign_keys;
mod gauge;
mod header;
mod header_row;
mod keys;
mod lookups;
mod made_files;
mod many;
mod memory_limit;
mod meter;
mod notations;
mod options;
mod output;
mod part;
mod pass;
mod quarantine;
pub mod ranges;
mod recorder;
mod reorder;
mod results;
mod sequencer;
mod shards;
mod survey;
mod table_columns;
mod tolerance;
mod total_row;
pub mod walk;
mod ways;
mod workers;

use std::path::PathBuf;

use shardpath_compiler::Unit;
use shardpath_vm::Host;

use crate::Compiled;

pub use self::context::RunContext;
pub use self::encoders::LineFormats;
pub use self::lookups::LookupTables;
pub use self::made_files::{Content, FilePart};
pub use self::many::{Totals, run_all};
pub use self::meter::{Meter, Readings, Stage};
pub use self::options::RunOptions;
pub use self::output::{Output, OutputEvent, Step, conclude};
pub use self::results::{Finding, Kind, Limit, Piece, Verdict};
pub use self::survey::{RecordScan, ShardRecords};
pub use self::tolerance::Tolerated;
pub use self::total_row::looks_like_totals;
use crate::input::{self, Data};
use crate::{Error, Rules};
use shardpath_storage::{FileKind, InputError};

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
    context: impl Into<RunContext>,
    outputs: &[&dyn Output],
) -> Result<Vec<Verdict>, Error> {
    let context = &context.into().start()?;
    run_programs(&*rules.bound(context)?, data, context, outputs)
}

/// The rules are bound.
fn run_programs(
    rules: &Rules,
    data: Option<Data>,
    context: &RunContext,
    outputs: &[&dyn Output],
) -> Result<Vec<Verdict>, Error> {
    let units = rules.units();
    let named = data.as_ref().map(Data::name);
    let file_of = |unit: &Unit| named.clone().or_else(|| unit.root.clone());
    let mut verdicts: Vec<Verdict> = units.iter().map(|unit| Verdict::new(unit, file_of(unit))).collect();
    let mut pending: Vec<usize> = (0..units.len()).filter(|&unit| units[unit].runs).collect();
    if pending.is_empty() && !context.options.headers_only {
        return Err(Error::Usage(format!("no csvpath of {} would run: each has run-mode: no-run", rules.name())));
    }
    if data.is_some() && units.len() > 1 && units[0].reading.specializer.is_some() {
        return Err(Error::Usage(format!("the data package {} names its own files, so give it no data", rules.name())));
    }
    let mut data = data;
    context.options.read.check_same_lines(units)?;
    let share_pass = |one: usize, other: usize| {
        file_of(&units[one]) == file_of(&units[other])
            && context.options.read.difference(&units[one], &units[other]).is_none()
    };
    let is_one_pass = || pending.iter().all(|&unit| share_pass(pending[0], unit));
    if units.iter().any(|unit| unit.quarantines) && !is_one_pass() {
        let need = "to accept and reject lines, all csvpaths must read one file in the same way";
        return Err(Error::Usage(need.into()));
    }
    for table in pending.iter().flat_map(|&unit| &units[unit].tables) {
        let refused = |cause| Error::Outage(format!("cannot write {}: {cause}", table.path));
        context.host.locate(table.path.as_ref()).map_err(refused)?;
    }
    context.load_lookups(rules)?;
    // Each pass opens the path anew, and all must find the same content there.
    let reopened = data.as_ref().filter(|_| !is_one_pass() || units[0].program.looks_into_data()).and_then(|data| {
        let file = data.location_on(&*context.host)?.split_sheet().0;
        Some((file.info_before_reading().ok().filter(|before| before.kind == FileKind::File)?, file))
    });
    let with_keys = foreign_keys::with_keys(rules, data.as_ref(), context)?;
    let context = with_keys.as_ref().unwrap_or(context);
    while let Some(&first) = pending.first() {
        let members: Vec<usize> = pending.extract_if(.., |&mut unit| share_pass(first, unit)).collect();
        let file = file_of(&units[first])
            .ok_or_else(|| Error::Usage(format!("no data is given, and {} names no file", rules.name())))?;
        let this_data = match (pending.is_empty(), &data) {
            (_, None) => Data::Path(PathBuf::from(file)),
            (true, _) => data.take().expect("there is data"),
            (false, Some(data)) => {
                let difference = context.options.read.difference(&units[first], &units[pending[0]]);
                read_again(data, &*context.host, difference.unwrap_or_default())?
            }
        };
        let context = &context.for_pass(rules, &members);
        context.within_memory(Some(rules), this_data.name(), || {
            pass::run(
                units,
                &members,
                input::open(this_data, &*context.host, &context.options.read, context.needs)?,
                context,
                outputs,
                &mut verdicts,
            )
        })?;
    }
    if let Some((before, file)) = reopened {
        file.check_unchanged(&before).map_err(|cause| InputError { name: named.unwrap_or_default(), cause })?;
    }
    results::settle_group(units, &mut verdicts)?;
    conclude(&verdicts, outputs)?;
    Ok(verdicts)
}

/// The same data, for one of several passes that have a `difference`.
fn read_again(data: &Data, host: &dyn Host, difference: &str) -> Result<Data, Error> {
    match data {
        Data::Path(path) if data.location_on(host).is_some_and(|file| input::can_reread(&file)) => {
            Ok(Data::Path(path.clone()))
        }
        Data::Stored(file) if input::can_reread(file) => Ok(Data::Stored(file.clone())),
        Data::Bytes { name, bytes } => Ok(Data::Bytes { name: name.clone(), bytes: bytes.clone() }),
        Data::Frame { name, frame } => match frame.share() {
            Ok(frame) => Ok(Data::Frame { name: name.clone(), frame }),
            Err(cause) => Err(InputError { name: name.clone(), cause }.into()),
        },
        _ => {
            Err(Error::refusal(&data.name(), format!("csvpaths with different {difference} need a file, not a stream")))
        }
    }
}
