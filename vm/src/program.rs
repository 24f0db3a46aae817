//! The instruction set, and a compiled program.

use std::ops::Range;

use crate::{
    Aggregate, End, Kernel, Lookup, Merge, Obstacle, ProgramMember, ProgramSettings, Scan, Statements, Value,
    VariableId,
};

/// A buffer for one column. The stack holds slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot(pub u16);

/// The variable that a call works on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// None in particular: the kernel has no state, or works on all of it.
    None,
    /// One that is known when compiling.
    Fixed(VariableId),
    /// The one that the first operand names.
    Computed,
}

/// What can be said of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    /// It counts as scanned.
    Scanned,
    /// It counts as a match.
    Matched,
    /// It makes the file invalid.
    Failed,
    /// It makes the file invalid for every program of the group.
    FailedAll,
    /// The rules were evaluated on it. Only programs for a quarantine say so.
    Checked,
    /// The rules chose to leave it unchecked. Only programs for a quarantine say so.
    Skipped,
}

/// One step over a whole batch. A mask is a column, read for its true rows.
///
/// Each comment gives the stack before and after, with the top on the right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Instruction {
    /// `→ column`: a constant, or a column computed earlier.
    Push(Slot),
    /// `column →`
    Pop,
    /// `mask operands… → result`: runs a kernel on the rows of the mask.
    Call {
        /// The index in [`Plan::kernels`].
        kernel: u16,
        /// How many operands lie above the mask.
        operands: u16,
        /// The kernel's variable.
        target: Target,
        /// Where the result goes.
        into: Slot,
    },
    /// `mask mask → mask`
    And(Slot),
    /// `mask → mask`
    Not(Slot),
    /// `column → mask`: the rows on which its kernel failed.
    Faults(Slot),
    /// `→ column`: the headers with which each line starts.
    Headers(Slot),
    /// `mask headers →`: the first row that ends with other headers ends the batch, and the rest is run anew.
    Settle,
    /// `mask →`: the first row of the mask is the last of the run.
    Exit(End),
    /// `mask column →`: logs the column's text, or its faults, as events of a [`Site`].
    Log(u16),
    /// `mask →`
    Mark(Mark),
    /// `mask suspects notations reads →`: keeps the first [`Sighting`](crate::Sighting) of each kind.
    Watch,
    /// `mask columns line… →`: writes lines to an output. `columns` lists the cells to keep, or is None.
    Write {
        /// The index in [`Outcome::outputs`](crate::Outcome::outputs), or [`PASSED_ON`](crate::PASSED_ON).
        output: u8,
        /// How many operands lie above the mask.
        operands: u16,
    },
    /// `mask cells… →`: collects lines made of so many columns, with commas and LF whatever the input has.
    Compose(u16),
    /// `mask →`: the output that follows is that of this one of [`Program::members`], whose run reaches these rows.
    Member(u16),
    /// Runs the next so many instructions for one row after another.
    Cycle(u32),
    /// In a cycle, drops this row of a column, so that a stack which it shares can change in place.
    Release(Slot),
}

impl Instruction {
    /// How many columns it takes off the stack, and the one that it leaves there.
    #[inline]
    pub(crate) fn stack_effect(self) -> (usize, Option<Slot>) {
        match self {
            Self::Push(slot) | Self::Headers(slot) => (0, Some(slot)),
            Self::Not(into) | Self::Faults(into) => (1, Some(into)),
            Self::And(into) => (2, Some(into)),
            Self::Call { operands, into, .. } => (1 + usize::from(operands), Some(into)),
            Self::Cycle(_) | Self::Release(_) => (0, None),
            Self::Pop | Self::Exit(_) | Self::Mark(_) | Self::Member(_) => (1, None),
            Self::Settle | Self::Log(_) => (2, None),
            Self::Watch => (4, None),
            Self::Write { operands, .. } | Self::Compose(operands) => (1 + usize::from(operands), None),
        }
    }
}

/// The code for one kind of line, in the three phases of a shard.
#[derive(Debug, Default)]
pub struct Plan {
    /// What the state needs and needs no state. It runs in parallel.
    pub prepare: Vec<Instruction>,
    /// What reads or writes variables. Shards take turns.
    pub sequential: Vec<Instruction>,
    /// The rest. It runs in parallel.
    pub finish: Vec<Instruction>,
    /// The kernels that the code calls.
    pub kernels: Vec<&'static Kernel>,
    /// The values of the first slots.
    pub constants: Vec<Value<'static>>,
    /// How many slots after the constants must be kept from one phase to the next.
    pub kept: usize,
    /// How many slots there are in all.
    pub slots: usize,
    /// By [`Phase`] and instruction: the bytes of the rules that it comes from. They name it in listings, profiles and errors.
    pub origins: [Vec<Range<usize>>; 3],
}

/// A place in the rules that logs events. Those of one line come in the order of their sites.
#[derive(Debug, Clone, PartialEq)]
pub struct Site {
    /// What is logged.
    pub kind: SiteKind,
    /// The rule's name in reports, or the stream of a printout.
    pub source: String,
    /// What its errors say in short, if the rules tell.
    pub gist: Option<String>,
    /// For each operand of the call, the column that it reads.
    pub headers: Vec<Option<String>>,
    /// All columns that its rule reads.
    pub columns_read: Vec<String>,
    /// Where the call stands, if one rule may find a cell bad several times.
    pub setting: Option<CallSite>,
    /// Whether events go into the report.
    pub reported: bool,
    /// Whether events go to the terminal.
    pub shown: bool,
}

impl Site {
    /// One whose events go to the report and to the terminal, and are about no column.
    pub fn new(kind: SiteKind, source: String) -> Self {
        let (headers, columns_read) = Default::default();
        Self { kind, source, gist: None, headers, columns_read, setting: None, reported: true, shown: true }
    }
}

/// Where the call of a [`Site`] stands in the rules.
#[derive(Debug, Clone, PartialEq)]
pub struct CallSite {
    /// The index of its top-level rule.
    pub rule: usize,
    /// Its bytes, with those of its arguments.
    pub span: Range<usize>,
    /// In a schema, how many columns at least stand before its own.
    pub columns_before: usize,
    /// How many of those the schema knows by the same name.
    pub namesakes_before: usize,
}

/// What a [`Site`] logs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SiteKind {
    /// A kernel's faults, as errors.
    Fault,
    /// A kernel's faults, as warnings.
    Warning,
    /// Errors that the rules word themselves.
    Error,
    /// Warnings that the rules word themselves.
    Caution,
    /// Printouts.
    Print,
    /// Whole files for the run to write: the path, a NUL, the file that it is made from, a NUL, and the text.
    File,
    /// Rows for the run to write, in the form of [`row`](shardpath_scalar::typed::row). The site's source is the table's
    /// path, and its headers name the columns.
    Table,
}

/// Compiled rules. It is immutable, and shared by all workers.
#[derive(Debug)]
pub struct Program {
    /// The code for nearly every line.
    pub steady: Plan,
    /// The tables that the steady plan adds to in parallel, in the order of their variables.
    pub aggregates: Vec<Aggregate>,
    /// If there are any: the steady plan as it is with those tables in the state, for where they may be looked at.
    pub in_order: Option<Plan>,
    /// The code for the first and the last scanned line, if the rules treat them specially.
    pub edge: Option<Plan>,
    /// The code for a final line that is blank or outside the scan.
    pub closing: Option<Plan>,
    /// The lines that the rules look at.
    pub scan: Scan,
    /// The sets of rules that pass each line on within it, if there are several.
    pub members: Vec<ProgramMember>,
    /// Whether [`FilePosition::total_lines`](crate::FilePosition) and `last_data_line` must be known from the start.
    pub needs_totals: bool,
    /// Whether [`FilePosition::file_digest`](crate::FilePosition) must be known.
    pub needs_digest: bool,
    /// Whether it stands in for one that must be compiled with the [`Bindings`](crate::Bindings) of its run.
    pub needs_bindings: bool,
    /// The table of the fields that a run adds to the metadata, if it can add any.
    pub metadata: Option<VariableId>,
    /// The indexes of the cells that are written, if the rules choose them.
    pub kept_columns: Option<VariableId>,
    /// For each edit of a line, in order, the [site](crate::table::ColumnStep) of its call.
    pub edit_sites: Vec<usize>,
    /// What it says about how cells are written.
    pub statements: Statements,
    /// Whether the [`Notations`](crate::Notations) must be settled from the first records.
    pub needs_notations: bool,
    /// The names or indexes of the columns whose notations it needs, if it is known to need no others.
    pub noted_columns: Option<Vec<Value<'static>>>,
    /// Whether they are settled afresh below later header rows, from [`LaterRecords`](crate::LaterRecords).
    pub needs_later_records: bool,
    /// Whether it reads the input's whole text at once.
    pub needs_document: bool,
    /// How each variable that the steady plan writes merges, if ranges of a file can run apart. Otherwise, why not.
    pub merges: Result<Vec<(VariableId, Merge)>, Obstacle>,
    /// By [`VariableId`]: the name, or None for a variable that the program keeps for itself.
    pub variables: Vec<Option<String>>,
    /// The places that log events.
    pub sites: Vec<Site>,
    /// The files that it is known to read, besides the data.
    pub files: Vec<String>,
    /// What it asks of other files.
    pub lookups: Vec<Lookup>,
    /// What it was compiled for.
    pub settings: ProgramSettings,
}

/// The three phases of a shard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// See [`Plan::prepare`].
    Prepare,
    /// See [`Plan::sequential`].
    Sequential,
    /// See [`Plan::finish`].
    Finish,
}

impl Phase {
    /// All of them, in the order in which they run.
    pub const ALL: [Self; 3] = [Self::Prepare, Self::Sequential, Self::Finish];
}

impl Plan {
    /// The code of one phase.
    pub fn code(&self, phase: Phase) -> &[Instruction] {
        [&self.prepare, &self.sequential, &self.finish][phase as usize]
    }

    /// The size of the code in bytes.
    pub fn size(&self) -> usize {
        Phase::ALL.iter().map(|&phase| size_of_val(self.code(phase))).sum()
    }
}

impl Program {
    /// Whether a lookup needs the whole of the data before the first line runs.
    pub fn looks_into_data(&self) -> bool {
        self.lookups.iter().any(|lookup| matches!(lookup.file, crate::LookupFile::DataOf(_)))
    }

    /// Whether it makes its lines of columns alone, in the default [`Encoding`](crate::Encoding) and under its own headers.
    pub fn composes_lines(&self) -> bool {
        self.steady.finish.iter().any(|instruction| matches!(instruction, Instruction::Compose(_)))
    }

    /// The steady plan, and any others.
    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        std::iter::once(&self.steady).chain(&self.in_order).chain(&self.edge).chain(&self.closing)
    }
}
