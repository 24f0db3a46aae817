//! What a program makes of one shard.

use crate::Value;

/// How a run ended before its file did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum End {
    /// The rules stopped it, or the scan was over.
    Stop,
    /// The rules stopped it, and with it the programs that follow in its group.
    StopAll,
    /// An error ended it.
    Raise,
}

/// An error, a warning, a printout or a part of a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event<'a> {
    /// The index of the line in the shard.
    pub line: usize,
    /// The index in [`Program::sites`](crate::Program::sites).
    pub site: usize,
    /// The kind of error.
    pub code: &'static str,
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
    pub events: Vec<Event<'a>>,
    /// The collected lines and the unmatched lines, encoded.
    pub outputs: [Vec<u8>; 2],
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
}
