//! What a program makes of one shard.

use shardpath_scalar::typed::RowBatch;

use crate::table::TableRows;
use crate::{Mark, Mask, Trace, Value};

/// The output of a [`Write`](crate::Instruction::Write) that is [`Outcome::passed_on`].
pub const PASSED_ON: u8 = 2;

/// How a run ended before its file did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum End {
    /// The rules stopped it, or the scan was over.
    Stop,
    /// The rules stopped it, and with it the programs that follow in its group.
    StopAll,
    /// An error ended it.
    Raise,
    /// Something that the rules need besides the data has [failed](crate::Fault::outage), so there is no verdict.
    Outage,
}

/// An error, a warning, a printout or a part of a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LoggedEvent<'a> {
    /// The index of the line in the shard.
    pub line: usize,
    /// The index in [`Program::sites`](crate::Program::sites).
    pub site: usize,
    /// The kind of error.
    pub code: &'static str,
    /// A fault's [gist](crate::Fault::gist).
    pub gist: Option<&'static str>,
    /// The operand that a fault blames.
    pub operand: Option<usize>,
    /// The column and the value that a fault is about.
    pub cell: Option<[&'a str; 2]>,
    /// The message, or the printout.
    pub text: &'a str,
}

/// The results of one shard, in line order.
#[derive(Debug, Default)]
pub struct Outcome<'a> {
    /// Errors, warnings and printouts.
    pub events: Vec<LoggedEvent<'a>>,
    /// The collected lines and the unmatched lines, encoded.
    pub outputs: [Vec<u8>; 2],
    /// The same lines as typed rows, in place of their text, where the caller lends a table for them.
    pub tables: [Option<TableRows>; 2],
    /// The collected lines of the latest batch that their table has refused. They go with the unmatched ones.
    pub refused: Mask,
    /// The lines that a group passes on, encoded.
    pub passed_on: Vec<u8>,
    /// The [`Headers`](crate::Headers) that lines start with, each with the first such line.
    pub headers: Vec<(usize, Value<'static>)>,
    /// How many lines were scanned.
    pub scanned: u64,
    /// How many lines matched.
    pub matched: u64,
    /// Whether a line made the file invalid.
    pub failed: bool,
    /// Whether a line made the file invalid for the whole group.
    pub failed_all: bool,
    /// How many of the shard's lines the run reached.
    pub lines_read: usize,
    /// How the run ended, if it did so in this shard.
    pub end: Option<End>,
    /// The first collected line, and the indexes of the cells that it keeps, or None for all.
    pub first_collected: Option<(usize, Value<'static>)>,
    /// What became of each line, if the caller lends a trace for it.
    pub trace: Option<Trace>,
    /// If the program has [members](crate::Program::members), the caller lends an outcome for each.
    pub members: Vec<Self>,
}

impl Outcome<'_> {
    /// Drops the results of all but the first so many of the lines that were read. `length_of` gives the bytes of the
    /// first so many lines of an output.
    ///
    /// # Panics
    /// If it has no trace.
    pub fn cut(&mut self, lines: usize, mut length_of: impl FnMut(&[u8], usize) -> usize) {
        let trace = self.trace.as_mut().expect("only a traced outcome is cut");
        trace.clear_from(lines);
        let count = |mark| trace.marked(mark).filter(|&has| has).count() as u64;
        (self.scanned, self.matched) = (count(Mark::Scanned), count(Mark::Matched));
        (self.failed, self.failed_all) = (count(Mark::Failed) > 0, count(Mark::FailedAll) > 0);
        for (output, text) in self.outputs.iter_mut().enumerate() {
            match &mut self.tables[output] {
                Some(table) => RowBatch::truncate(&mut table.batches, trace.written(output)),
                None => text.truncate(length_of(text, trace.written(output))),
            }
        }
        self.events.retain(|event| event.line < lines);
        self.first_collected.take_if(|(line, _)| *line >= lines);
        (self.lines_read, self.end) = (lines, None);
    }
}
