//! Fitting rules to the header of one file.
//!
//! Some rules bind to columns by position, or cover every column. Their [`Unit`] is compiled for a header that is
//! assumed, so that it can be checked and explained without data, and is compiled anew for each real one.

use std::fmt::Debug;
use std::sync::Arc;

use shardpath_scalar::notation::Conventions;
use shardpath_vm::kernels::cells::{PADDED_CELL, RAW_CELL, WIDTH, has_cell};
use shardpath_vm::kernels::complaints::{Complaint, complain};
use shardpath_vm::kernels::position::IN_SCAN;
use shardpath_vm::table::{ColumnRules, ColumnStep};
use shardpath_vm::{Lookup, LookupBuilder, Mark, Scan, Site, SiteKind, Statements, Value};

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Builder, Id, Op, Tables};
use crate::plan::{self, Lowered};
use crate::{FileErrors, FileSettings, Options, Reading, Unit};

/// The first line of a file that is not blank, or the keys of JSONL.
#[derive(Debug, Clone, Default)]
pub struct HeaderRow {
    /// Its number, from 0. Keys stand on no line of their own.
    pub line: Option<u64>,
    /// Its cells, untrimmed.
    pub cells: Vec<String>,
    /// Whether the file stores numbers, dates and nulls as such.
    pub is_typed: bool,
}

impl HeaderRow {
    /// The one that rules are compiled for before they meet a file.
    pub(crate) fn assumed(cells: Vec<String>) -> Self {
        Self { line: Some(0), cells, is_typed: false }
    }

    /// The first line that may be data.
    pub(crate) fn first_data_line(&self) -> u64 {
        self.line.map_or(0, |line| line + 1)
    }
}

/// Something to say about a file as a whole.
#[derive(Debug, Clone)]
pub struct Remark {
    /// A stable name for its kind.
    pub code: &'static str,
    /// The column that it is about, if it is about one.
    pub header: Option<String>,
    /// What it says.
    pub message: String,
    /// Whether it makes the file invalid. If not, it is a warning.
    pub fails: bool,
}

impl Remark {
    pub(crate) fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, header: None, message: message.into(), fails: true }
    }
}

/// Rules whose program depends on the header.
pub trait Specialize: Debug + Send + Sync {
    /// The unit for a file with this header, or for an empty file, and what is amiss with that file.
    ///
    /// # Errors
    /// A header so wide that the program would be too large.
    fn specialize(self: Arc<Self>, header: Option<&HeaderRow>) -> Result<(Unit, Vec<Remark>), Vec<Diagnostic>>;

    /// The rules that fill the tables of lookups [into the data](shardpath_vm::LookupFile::DataOf) of these rules.
    /// None in a language without such lookups.
    fn key_reader(self: Arc<Self>, _lookups: Vec<(Lookup, Arc<LookupBuilder>)>) -> Option<Arc<dyn Specialize>> {
        None
    }
}

/// A program in the making, for the front ends that go column by column.
pub(crate) struct ProgramDraft {
    pub(crate) ir: Builder,
    pub(crate) tables: Tables,
    /// The types of the columns, for a table that is written.
    pub(crate) columns: Vec<ColumnStep>,
    scan: Scan,
    statements: Statements,
    /// The lines below the header that are not blank.
    pub(crate) data: Id,
    /// The lines that have had an error so far.
    pub(crate) failed: Id,
    /// Those of them whose error is about the whole file, and so is never tolerated.
    pub(crate) fatal: Id,
    /// The columns that the current rule reads besides its own.
    pub(crate) columns_read: Vec<String>,
}

/// A part of a message.
#[derive(Clone, Copy)]
pub(crate) enum MessagePart<'t> {
    Text(&'t str),
    /// Text that also tells in short what is wrong.
    Gist(&'t str),
    Value(Id),
}

impl ProgramDraft {
    pub(crate) fn from_line(first: u64, options: &Options) -> Self {
        // These languages have their own rules for numbers and dates.
        let conventions = Conventions { missing: options.conventions.missing.clone(), ..Conventions::default() };
        Self::new(Scan::from_line(first), Statements { conventions, formats: Vec::new() }, options)
    }

    pub(crate) fn new(scan: Scan, statements: Statements, options: &Options) -> Self {
        let mut ir = Builder::new(options);
        let lines = ir.constant(Value::object(scan.clone()));
        let data = ir.call(&IN_SCAN, Id::YES, &[lines]);
        let (tables, columns, columns_read) = Default::default();
        Self { ir, tables, columns, scan, statements, data, failed: Id::NO, fatal: Id::NO, columns_read }
    }

    pub(crate) fn object(&mut self, object: impl std::any::Any + Send + Sync) -> Id {
        self.ir.constant(Value::object(object))
    }

    /// The untrimmed cell at an index, or None. A stated word for missing is read as empty.
    pub(crate) fn cell(&mut self, index: usize) -> Id {
        let operands = [0, index].map(|number| self.ir.constant(number));
        self.ir.call(
            if self.statements.conventions.missing.is_some() { &PADDED_CELL } else { &RAW_CELL },
            self.data,
            &operands,
        )
    }

    pub(crate) fn width(&mut self) -> Id {
        let no_edits = self.ir.constant(0usize);
        self.ir.call(&WIDTH, self.data, &[no_edits])
    }

    /// The rows of data that have a cell at an index.
    pub(crate) fn having(&mut self, index: usize) -> Id {
        let operands = [self.ir.constant(index), self.width()];
        self.holding(&has_cell::KERNEL, self.data, &operands)
    }

    /// Those of the rows for which a kernel gives `True`.
    pub(crate) fn holding(&mut self, kernel: &'static shardpath_vm::Kernel, rows: Id, operands: &[Id]) -> Id {
        let holds = self.ir.call(kernel, rows, operands);
        self.ir.and(rows, holds)
    }

    /// Words a message on these rows alone. `cell` is the name and the value of the column that it is about.
    pub(crate) fn complain(
        &mut self,
        kind: SiteKind,
        code: &'static str,
        rows: Id,
        cell: Option<(&str, Id)>,
        parts: &[MessagePart],
    ) {
        let (mut pieces, mut fillings) = (vec![String::new()], Vec::new());
        for part in parts {
            match *part {
                MessagePart::Text(text) | MessagePart::Gist(text) => pieces[fillings.len()].push_str(text),
                MessagePart::Value(value) => {
                    fillings.push(value);
                    pieces.push(String::new());
                }
            }
        }
        let complaint = self.object(Complaint { code, column: cell.map(|(name, _)| name.to_owned()), pieces });
        let operands = [vec![complaint, cell.map_or(Id::NONE, |(_, value)| value)], fillings].concat();
        let faults = self.ir.call(&complain::KERNEL, rows, &operands);
        let gist = parts
            .iter()
            .find_map(|part| if let MessagePart::Gist(gist) = *part { Some(gist.to_owned()) } else { None });
        let site = Site::new(kind, cell.map_or(code, |(name, _)| name).to_owned());
        self.log(Site { gist, columns_read: self.columns_read.clone(), ..site }, rows, faults);
    }

    /// Reports the faults that a call has on all these rows.
    pub(crate) fn log(&mut self, site: Site, rows: Id, call: Id) {
        let (kind, site) = (site.kind, self.tables.site(site));
        self.ir.add(Op::Log(site), rows, &[call]);
        if kind == SiteKind::Fault {
            self.failed = self.ir.or(self.failed, rows);
        }
    }

    /// Counts the rows, and plans the program. `rules` are the places of the top-level rules.
    pub(crate) fn finish(
        mut self,
        matched: Id,
        rules: Vec<Span>,
        reading: Reading,
        options: &Options,
    ) -> Result<Unit, Vec<Diagnostic>> {
        self.ir.span = 0..0;
        let failed = if options.tolerance.is_some() { self.fatal } else { self.failed };
        for (mark, rows) in [(Mark::Scanned, self.data), (Mark::Matched, matched), (Mark::Failed, failed)] {
            self.ir.add(Op::Mark(mark), rows, &[]);
        }
        self.ir.add(Op::Mark(Mark::Checked), if options.quarantine { self.data } else { Id::NO }, &[]);
        let lowered = Lowered {
            needs_bindings: self.ir.needs_bindings,
            line: self.ir.finish(),
            closing: None,
            tables: self.tables,
            scan: self.scan,
            statements: self.statements,
            span: 0..0,
        };
        let (program, ordered) = plan::plan(lowered, options).map_err(|error| vec![error])?;
        let id = "0".to_owned();
        Ok(Unit {
            id,
            place: 0,
            metadata: Vec::new(),
            root: None,
            runs: true,
            keeps_unmatched: false,
            quarantines: options.quarantine,
            breadth_first: false,
            tolerance: options.tolerance,
            tables: Vec::new(),
            columns: ColumnRules { steps: self.columns, ..ColumnRules::default() }.into(),
            rules,
            reading,
            secrets: Arc::default(),
            program: program.into(),
            ordered,
        })
    }
}

impl Reading {
    /// The reading of rules that judge the header, and bytes that are not UTF-8, by themselves.
    pub(crate) fn specialized(
        specializer: Arc<dyn Specialize>,
        delimiter: Option<u8>,
        usual_delimiters: &'static [u8],
    ) -> Self {
        Self {
            delimiter,
            quote: None,
            file: FileSettings::default(),
            usual_delimiters,
            lossy: true,
            checks_records: false,
            specializer: Some(specializer),
            named_headers: Vec::new(),
            required_headers: Vec::new(),
            collected_headers: Vec::new(),
            unique_headers: Vec::new(),
            scans_empty_rows: true,
            file_errors: FileErrors { missing_header_fails: true, reported: true, shown: true },
            archived: false,
        }
    }
}
