//! What kernels can know beyond their operands.

use std::cell::{Cell, RefCell, RefMut};

use shardpath_scalar::date::{Date, DateTime};
use shardpath_scalar::pattern;

use crate::arena::Arena;
use crate::keys::LocalInterner;
use crate::prepared::Prepared;
use crate::spares::Spares;
use crate::{Aggregates, Bindings, Databases, Host, Interner, LaterRecords, Lines, Notations, Sightings, Value};

/// What is fixed when rules are compiled.
#[derive(Debug, Clone, Copy)]
pub struct ProgramSettings {
    /// What a regular expression may cost.
    pub pattern_limits: pattern::PatternLimits,
    /// How deep JSON and XML may nest.
    pub nesting_limit: usize,
    /// Whether blank lines are scanned, but for a final one.
    pub scans_blank_lines: bool,
    /// Whether `none` and `nan` count as missing, as they do unless other words are stated.
    pub has_none_words: bool,
}

/// Where a shard stands in its file.
#[derive(Debug, Clone, Copy, Default)]
pub struct FilePosition {
    /// The number of the shard's first line.
    pub line: u64,
    /// How many lines before it are not blank.
    pub non_blank: u64,
    /// The number of the file's last line that is not blank, if it is in this shard or has been counted.
    pub last_data_line: Option<u64>,
    /// How many lines of the file are not blank, if the program asked for a counting pass.
    pub total_lines: Option<u64>,
    /// How many lines before it are [empty rows](Lines::empty_rows).
    pub empty_rows: u64,
    /// As `last_data_line` and `total_lines`, where empty rows count as blank.
    pub last_filled_line: Option<u64>,
    /// See `last_filled_line`.
    pub total_filled_lines: Option<u64>,
    /// The SHA-256 of the file, if the program asked for it.
    pub file_digest: Option<[u8; 32]>,
    /// Whether the shard holds the file's final line.
    pub is_final: bool,
}

/// One worker's memory, which it reuses from shard to shard.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) arena: Arena,
    text: RefCell<String>,
    pub(crate) handles: RefCell<LocalInterner>,
    pub(crate) prepared: Prepared,
    /// Those of constants have short lanes, so they are kept apart.
    pub(crate) constants: Spares,
    pub(crate) columns: Spares,
    pub(crate) databases: Databases,
    /// Whether a kernel has asked for anything that differs from run to run.
    pub(crate) has_read_bindings: Cell<bool>,
    /// By program.
    sightings: RefCell<Vec<Sightings>>,
}

impl Scratch {
    /// Scratch memory for a worker of the run that `interner` and `databases` belong to.
    pub fn new(interner: Interner, databases: Databases) -> Self {
        Self { handles: RefCell::new(LocalInterner::new(interner)), databases, ..Self::default() }
    }

    /// What this worker has seen of notations, for the program at a place among those of its pass.
    pub fn sightings(&self, program: usize) -> RefMut<'_, Sightings> {
        RefMut::map(self.sightings.borrow_mut(), |all| {
            all.resize_with(all.len().max(program + 1), Sightings::default);
            &mut all[program]
        })
    }

    /// Frees the text of the last shard.
    pub fn reset(&mut self) {
        self.arena.reset();
    }

    /// About how many bytes of text it keeps.
    pub fn held(&self) -> usize {
        self.arena.held()
    }

    /// Keeps a copy of the text until the shard is done.
    #[inline]
    pub fn keep(&self, text: &str) -> &str {
        self.arena.keep(text)
    }

    /// Keeps what `write` writes until the shard is done.
    #[inline(always)]
    pub fn write(&self, write: impl FnOnce(&mut String)) -> &str {
        let Ok(text) = self.try_write(|out| {
            write(out);
            Ok::<_, std::convert::Infallible>(())
        });
        text
    }

    /// As [`write`](Self::write), for a writer that can fail.
    #[inline(always)]
    pub fn try_write<E>(&self, write: impl FnOnce(&mut String) -> Result<(), E>) -> Result<&str, E> {
        // It is in use if a writer reads a cell that needs unquoting.
        let (mut reused, mut fresh) = (self.text.try_borrow_mut(), String::new());
        let text = reused.as_deref_mut().unwrap_or(&mut fresh);
        text.clear();
        write(text).map(|()| self.keep(text))
    }
}

/// The batch that a kernel runs on.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The shard's lines.
    pub lines: &'a dyn Lines,
    /// The data's name.
    pub file: &'a str,
    /// Where the shard stands.
    pub position: &'a FilePosition,
    /// The worker's memory.
    pub scratch: &'a Scratch,
    /// What the program was compiled for.
    pub settings: &'a ProgramSettings,
    /// What the run started with. Kernels read it through the methods, which tell [`fold`](crate::fold) that they did.
    pub bindings: &'a Bindings,
    /// How the file's columns write numbers and dates.
    pub notations: &'a Notations,
    /// The rest of the file, if the program asked for it.
    pub later_records: Option<&'a dyn LaterRecords>,
    /// The whole text of the input, if the program asked for it.
    pub document: Option<&'a str>,
    /// Where the program's aggregates are added to. Without, they are kept in its state.
    pub aggregates: Option<&'a Aggregates>,
    /// The program's place among those of its pass.
    pub program: usize,
    /// The index in `lines` of row 0.
    pub first: usize,
}

impl<'a> Context<'a> {
    /// The number in the file of a row's line.
    #[inline]
    pub(crate) fn line_number(&self, row: usize) -> u64 {
        self.position.line + (self.first + row) as u64
    }

    #[inline]
    fn bound(&self) -> &'a Bindings {
        self.scratch.has_read_bindings.set(true);
        self.bindings
    }

    #[inline]
    pub(crate) fn now(&self) -> DateTime {
        self.bound().now
    }

    #[inline]
    pub(crate) fn today(&self) -> Date {
        self.now().civil.date()
    }

    pub(crate) fn seed(&self) -> u64 {
        self.bound().seed
    }

    /// The host, for reaching outside.
    pub(crate) fn host(&self) -> &'a dyn Host {
        &*self.bound().host
    }

    /// The host, for what reaches nothing and so is the same for any run.
    pub(crate) fn checker(&self) -> &'a dyn Host {
        &*self.bindings.host
    }

    /// Whether a value is none-like. Where words for missing are stated, a cell that is one has been read as empty.
    #[inline(always)]
    pub(crate) fn is_missing(&self, value: &Value) -> bool {
        value.is_none_like() && (self.settings.has_none_words || value.as_text().is_none() || value.is_blank())
    }

    /// The words for missing, if any are stated.
    #[inline]
    pub(crate) fn missing_words(&self) -> Option<&'a [String]> {
        self.notations.statements.conventions.missing.as_deref()
    }

    /// Text that `write` writes, kept until the shard is done.
    #[inline]
    pub(crate) fn write(&self, write: impl FnOnce(&mut String)) -> &'a str {
        self.scratch.write(write)
    }

    /// The printed form of a value, kept until the shard is done.
    #[inline]
    pub(crate) fn text_of(&self, value: &Value<'a>) -> &'a str {
        match value {
            Value::Text(std::borrow::Cow::Borrowed(text)) => text,
            other => self.write(|out| other.write(out)),
        }
    }

    /// A value from a variable, with its text in the arena so that it can join a lane.
    #[inline]
    pub(crate) fn borrow(&self, value: &Value<'static>) -> Value<'a> {
        match value {
            Value::Text(text) => self.scratch.keep(text).into(),
            other => other.clone(),
        }
    }
}
