//! From a csvpath's syntax tree to the IR.
//!
//! Control flow becomes masks: every method takes the rows that reach it. [`components`] walks the top-level rules,
//! [`expression`] one value or vote, and the forms of the functions build on [`calls`], [`errors`] and [`line`].

mod assignment;
mod calls;
mod comparisons;
mod components;
mod edits;
mod errors;
mod expression;
mod facts;
mod files;
mod line;
mod matching;
mod members;
mod outages;
mod places;
mod references;
mod subjects;
mod template;

use std::collections::{BTreeMap, HashMap};

use shardpath_scalar::notation::DateOrder;
use shardpath_vm::{EmptyRows, Scan, Statements, Value, VariableId};

pub(crate) use self::calls::{Call, Evaluation};
use self::components::Flow;
pub(super) use self::components::contributes_nothing;
use self::edits::Edits;
use self::errors::PendingError;
use self::expression::Memo;
pub(crate) use self::facts::RUNTIME_KEYS;
pub(super) use self::matching::looks_ahead;
use self::members::{Handed, Names};
use self::places::SchemaColumn;
use super::reading::scans_empty_rows;
use super::runs::ResultCache;
use super::syntax::{CsvPath, Expr, ExprKind};
use crate::Options;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Builder, Id, Op, Tables};
use crate::plan::Lowered;

/// Several `paths` pass each line from one to the next.
pub(super) fn lower(
    paths: &[&CsvPath],
    source: &str,
    runs: Option<&mut ResultCache>,
    options: &Options,
) -> Result<Lowered, Vec<Diagnostic>> {
    let mut lowering = Lowering {
        ir: Builder::new(options),
        tables: Tables::default(),
        paths,
        member: 0,
        path: paths[0],
        source,
        options,
        runs,
        names: paths.iter().map(|_| Names::default()).collect(),
        hidden: HashMap::new(),
        may_end: HashMap::new(),
        insert_sites: HashMap::new(),
        shows_votes: false,
        first_reset: None,
        last_reset: None,
        mistakes: Vec::new(),
        line: LineState::default(),
    };
    let mut line = lowering.graph(Lowering::scanned_line);
    lowering.tables.edit_sites = std::mem::take(&mut lowering.line.edits.sites);
    let mut closing = paths.iter().any(|path| path.calls(&["last"])).then(|| lowering.graph(Lowering::closing_line));
    lowering.list_members(std::iter::once(&mut line).chain(&mut closing));
    let Lowering { ir, tables, mut mistakes, .. } = lowering;
    mistakes.sort_by_key(|mistake| mistake.span.start);
    mistakes.dedup();
    let scan = if let [only] = paths { scan_of(only, options) } else { Scan::from_line(0) };
    let needs_bindings = ir.needs_bindings;
    let lowered = Lowered {
        line,
        closing,
        tables,
        scan,
        statements: statements(paths),
        span: paths[0].scan_span.clone(),
        needs_bindings,
    };
    if mistakes.is_empty() { Ok(lowered) } else { Err(mistakes) }
}

fn scan_of(path: &CsvPath, options: &Options) -> Scan {
    Scan(path.scan.clone(), if scans_empty_rows(path, options) { EmptyRows::Scanned } else { EmptyRows::Blank })
}

/// What the csvpaths say about how cells are written. A column with formats of several orders has none stated.
fn statements(paths: &[&CsvPath]) -> Statements {
    let calls = paths.iter().flat_map(|path| path.expressions()).filter_map(|expr| expr.call_of(&["date", "datetime"]));
    let mut orders: BTreeMap<&str, Option<DateOrder>> = BTreeMap::new();
    for (_, args) in calls {
        if let [Expr { kind: ExprKind::Header(header), .. }, format] = args
            && let Some(order) = format.literal_text().and_then(DateOrder::of_format)
        {
            orders.entry(&header.text).or_insert(Some(order)).take_if(|first| *first != order);
        }
    }
    let formats = orders.into_iter().filter_map(|(header, order)| Some((header.to_owned(), order?))).collect();
    Statements { conventions: paths[0].modes.conventions.clone(), formats }
}

/// One csvpath, or the [`members`] of a breadth-first run, on the way to the IR.
pub(crate) struct Lowering<'s> {
    pub(crate) ir: Builder,
    pub(crate) tables: Tables,
    paths: &'s [&'s CsvPath],
    /// The place among them of the one that is being lowered.
    member: usize,
    pub(crate) path: &'s CsvPath,
    /// The text of the rules file, and of all that it imports.
    pub(crate) source: &'s str,
    pub(crate) options: &'s Options,
    /// The results of other runs, if there is a project.
    runs: Option<&'s mut ResultCache>,
    /// By member. The current one has lent its own to the tables.
    names: Vec<Names>,
    /// Variables that rules cannot name, by their member, their owner if they have one, and their purpose.
    hidden: HashMap<(usize, Option<*const Expr>, String), VariableId>,
    /// For each variable that holds the end of a member, whether anything sets it.
    may_end: HashMap<VariableId, bool>,
    insert_sites: HashMap<usize, usize>,
    shows_votes: bool,
    /// See [`comparisons::first_reset`] and [`comparisons::last_reset`].
    first_reset: Option<(&'s str, i64)>,
    last_reset: Option<usize>,
    mistakes: Vec<Diagnostic>,
    pub(crate) line: LineState<'s>,
}

/// What is known at one point of a line's evaluation.
#[derive(Default)]
pub(crate) struct LineState<'s> {
    pub(crate) flow: Flow,
    /// The current headers, once a function has changed them.
    headers: Option<Id>,
    edits: Edits,
    /// The rows on which each column of `insert` has been filled, by its site.
    insertions: HashMap<usize, Id>,
    /// The places of a schema's types and of the names in them.
    places: HashMap<*const Expr, SchemaColumn>,
    memo: Memo,
    table_rows: Vec<files::PendingRow>,
    /// The expressions being evaluated, from the outermost.
    within: Vec<&'s Expr>,
    /// The errors that an enclosing call holds back.
    held: Option<Vec<PendingError>>,
    /// The errors of comparisons that the rest of the line may excuse, each with its component.
    mismatches: Vec<(usize, PendingError)>,
    /// For each call, the rows on which it or one of its arguments has failed.
    failures: HashMap<*const Expr, Id>,
    scan: Option<Id>,
    handed: Handed,
}

impl Lowering<'_> {
    fn graph(&mut self, build: fn(&mut Self)) -> crate::ir::Graph {
        self.line = LineState::default();
        self.pass_through(build);
        self.ir.finish()
    }

    /// Refuses the csvpath. Lowering goes on, to find its other mistakes.
    pub(crate) fn refuse(&mut self, code: &'static str, message: impl Into<String>, span: &Span) {
        self.mistakes.push(Diagnostic::error(code, message, span.clone()));
    }

    /// A variable that rules cannot name, shared by all who ask with this purpose.
    pub(crate) fn hidden(&mut self, purpose: &str) -> VariableId {
        self.hidden_of(self.member, purpose)
    }

    fn hidden_of(&mut self, member: usize, purpose: &str) -> VariableId {
        *self.hidden.entry((member, None, purpose.to_owned())).or_insert_with(|| self.tables.private())
    }

    /// A variable that belongs to one expression alone.
    pub(crate) fn private(&mut self, owner: &Expr, purpose: &str) -> VariableId {
        *self.hidden.entry((self.member, Some(owner), purpose.to_owned())).or_insert_with(|| self.tables.private())
    }

    /// The vote that decides nothing.
    pub(crate) fn neutral(&self) -> Id {
        Id::from(!self.path.modes.or)
    }

    /// The scan, as an operand.
    pub(crate) fn scan(&mut self) -> Id {
        *self.line.scan.get_or_insert_with(|| self.ir.constant(Value::object(scan_of(self.path, self.options))))
    }

    /// Marks a mask that can only be true on the first or the last scanned line, so that other lines need not pay.
    pub(crate) fn on_edge(&mut self, mask: Id) -> Id {
        self.ir.add(Op::Edge, Id::YES, &[mask])
    }
}
