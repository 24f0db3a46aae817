//! Decides what runs in parallel, what in order and what a row at a time, and generates the bytecode.
//!
//! There is one rule: a cycle of dependencies runs a row at a time, and everything else runs by column.

mod aggregates;
mod append;
mod averages;
mod codegen;
mod merges;
mod notations;
mod promote;
mod scans;
mod schedule;

use shardpath_vm::kernels::documents::take_document;
use shardpath_vm::kernels::fingerprints::FILE_DIGEST;
use shardpath_vm::kernels::lookups::ADD_ROWS;
use shardpath_vm::kernels::notation::{BEGIN_SECTION, CELL_NOTATION, COMPUTED_NOTATION};
use shardpath_vm::kernels::position::{IS_LAST, LAST_LINE, TOTAL_LINES};
use shardpath_vm::kernels::variables::{COUNT, LOAD, STORE, load_key};
use shardpath_vm::{Plan, Program, Scan, Statements, Target, VariableId};

use self::schedule::{Schedule, ScheduledBlock};
use crate::Options;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Builder, Graph, Id, Node, Op, Tables};

/// What a front end makes of one set of rules.
pub(crate) struct Lowered {
    pub(crate) line: Graph,
    pub(crate) closing: Option<Graph>,
    pub(crate) tables: Tables,
    pub(crate) scan: Scan,
    pub(crate) statements: Statements,
    pub(crate) span: Span,
    pub(crate) needs_bindings: bool,
}

/// Work that shards must take turns to do.
#[derive(Debug, Clone)]
pub struct Ordered {
    /// The places in the rules that it comes from.
    pub spans: Vec<Span>,
    /// The variables that it touches.
    pub variables: Vec<VariableId>,
    /// Whether it is a cycle, which runs a row at a time.
    pub is_cycle: bool,
    /// Whether it decides where the run ends or the headers change.
    pub exits: bool,
    /// Whether it may touch any variable.
    pub touches_all: bool,
}

pub(crate) fn plan(lowered: Lowered, options: &Options) -> Result<(Program, Vec<Ordered>), Diagnostic> {
    let Lowered { mut line, mut closing, mut tables, scan, statements, span, needs_bindings } = lowered;
    let mut graphs = Vec::from_iter(std::iter::once(&mut line).chain(&mut closing));
    averages::drop_unread_tables(&mut graphs, &mut tables, options);
    notations::trace(&mut graphs, &mut tables, options);
    let too_large =
        || Diagnostic::error("limit", "these rules are too large: a program has at most 65,535 parts", span.clone());
    if tables.variables.len().max(tables.sites.len()) > usize::from(u16::MAX) {
        return Err(too_large());
    }
    let graphs = || [Some(&line), closing.as_ref()].into_iter().flatten();
    let planner = Planner { tables: &tables, is_read: read_variables(graphs(), &tables), options };
    let compile = |graph| planner.compile(graph).ok_or_else(too_large);
    let has_edges = options.planned && live_nodes(&line).any(|node| matches!(node.op, Op::Edge));
    let has_gaps = tables.members.iter().map(|member| &member.scan).chain([&scan]).any(|scan| scan.0.len() > 1);
    let needs_totals = graphs().flat_map(live_nodes).any(|node| {
        // In a scan with gaps, a line is the last if the file ends before the next stretch.
        node.calls(&TOTAL_LINES) || node.calls(&LAST_LINE) || node.calls(&IS_LAST) && has_gaps
    });
    let needs_digest = graphs().flat_map(live_nodes).any(|node| node.calls(&FILE_DIGEST));
    let needs_document = graphs().flat_map(live_nodes).any(|node| node.calls(&take_document::KERNEL));
    let settled = [&CELL_NOTATION, &COMPUTED_NOTATION, &ADD_ROWS];
    let needs_notations = graphs().flat_map(live_nodes).any(|node| settled.iter().any(|kernel| node.calls(kernel)));
    let noted_columns = notations::noted_columns(graphs());
    let needs_later_records = graphs().flat_map(live_nodes).any(|node| node.calls(&BEGIN_SECTION));
    let usual = planner.resolve(&line, has_edges);
    let aggregates = if options.planned { aggregates::find(&usual, &line, &tables.sites) } else { Vec::new() };
    let aggregating = (!aggregates.is_empty()).then(|| aggregates::add_in_parallel(&usual, &aggregates, options));
    let (plan, ordered, planned) = compile(usual)?;
    let merges = merges::merges(&planned, graphs(), &tables.sites);
    let (steady, ordered, in_order) = match aggregating.map(compile).transpose()? {
        Some((steady, ordered, _)) => (steady, ordered, Some(plan)),
        None => (plan, ordered, None),
    };
    let whole = |graph| compile(planner.resolve(graph, false)).map(|(plan, ..)| plan);
    let (edge, closing) = (has_edges.then(|| whole(&line)).transpose()?, closing.as_ref().map(whole).transpose()?);
    let Tables { variables, members, sites, files, lookups, metadata, kept_columns, edit_sites, .. } = tables;
    Ok((
        Program {
            steady,
            aggregates,
            in_order,
            edge,
            closing,
            scan,
            members,
            statements,
            needs_notations,
            noted_columns,
            needs_later_records,
            needs_totals,
            needs_document,
            needs_digest,
            needs_bindings,
            merges,
            metadata,
            kept_columns,
            edit_sites,
            variables,
            sites,
            files,
            lookups,
            settings: options.settings,
        },
        ordered,
    ))
}

fn live_nodes(graph: &Graph) -> impl Iterator<Item = &Node> {
    graph.iter().zip(graph.live()).filter_map(|((_, node), live)| live.then_some(node))
}

/// For each variable, whether anything can see it. Front ends keep counts and flags in case rules ask for them.
fn read_variables<'g>(graphs: impl Iterator<Item = &'g Graph>, tables: &Tables) -> Vec<bool> {
    let mut is_read: Vec<bool> = tables.variables.iter().map(Option::is_some).collect();
    for node in graphs.flat_map(live_nodes).filter(|node| !node.calls(&STORE) && !node.calls(&COUNT)) {
        if let Target::Fixed(variable) = node.target() {
            is_read[usize::from(variable.0)] = true;
        }
    }
    is_read
}

struct Planner<'p> {
    tables: &'p Tables,
    is_read: Vec<bool>,
    options: &'p Options,
}

impl Planner<'_> {
    /// `steady` leaves out what only the first and the last line do, which is often all that reads a total.
    fn resolve(&self, graph: &Graph, steady: bool) -> Graph {
        rewrite(graph, self.options, |_, _, node| match (&node.op, node.target()) {
            (Op::Edge, _) => Some(if steady { Id::NO } else { node.args[0] }),
            (_, Target::Fixed(variable)) if !self.is_read[usize::from(variable.0)] => Some(Id::NONE),
            _ => None,
        })
        .finish()
    }

    fn compile(&self, mut graph: Graph) -> Option<(Plan, Vec<Ordered>, Graph)> {
        let schedule = if self.options.planned {
            append::append_in_place(&mut graph, self.tables);
            let mut carries;
            (graph, carries) = promote::promote(&graph, self.tables, self.options);
            scans::replace_cycles(&mut graph, &mut carries);
            Schedule::plan(&mut graph, &carries, self.tables)
        } else {
            Schedule::row_by_row(&graph)
        };
        let ordered = schedule.sequential.iter().filter_map(|block| describe(block, &graph)).collect();
        Some((codegen::generate(&graph, &schedule)?, ordered, graph))
    }
}

/// Builds the live part of a graph anew. `replace` sees each node under its old id but with its new inputs, and may give its new id.
fn rewrite(
    graph: &Graph,
    options: &Options,
    mut replace: impl FnMut(&mut Builder, Id, &Node) -> Option<Id>,
) -> Builder {
    let mut builder = Builder::new(options);
    let mut new_ids: Vec<Id> = Vec::with_capacity(graph.len());
    for ((id, node), live) in graph.iter().zip(graph.live()) {
        new_ids.push(if live {
            let new = |id: Id| new_ids.get(id.index()).copied().unwrap_or(id);
            let node =
                Node { mask: new(node.mask), args: node.args.iter().copied().map(new).collect(), ..node.clone() };
            builder.span = node.span.clone();
            replace(&mut builder, id, &node).unwrap_or_else(|| builder.add(node.op, node.mask, &node.args))
        } else {
            Id::NONE
        });
    }
    builder
}

fn describe(block: &ScheduledBlock, graph: &Graph) -> Option<Ordered> {
    let nodes = || block.nodes.iter().map(|&id| &graph[id]).filter(|node| node.has_state() || node.is_exit());
    let mut spans: Vec<Span> = nodes().map(|node| node.span.clone()).collect();
    spans.sort_by_key(|span| (span.start, span.end));
    spans.dedup();
    let fixed = |node: &Node| if let Target::Fixed(variable) = node.target() { Some(variable) } else { None };
    let mut variables: Vec<VariableId> = nodes().filter_map(fixed).collect();
    variables.sort();
    variables.dedup();
    (!spans.is_empty()).then(|| Ordered {
        spans,
        variables,
        is_cycle: block.is_cycle,
        exits: nodes().any(Node::is_exit),
        touches_all: nodes().any(|node| node.has_state() && fixed(node).is_none()),
    })
}

/// Whether the node gives a variable's value or that of a key, which may be a stack or a table that it then shares.
fn shares_variable(node: &Node) -> bool {
    node.calls(&LOAD) || node.calls(&load_key::KERNEL)
}
