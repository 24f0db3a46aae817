//! The csvpaths of a breadth-first run, as one program. Each line passes through them in order.
//!
//! They share the line with its edits, and the `_all` signals. Each keeps its variables, its headers and its end, which
//! is a variable here: only `stop_all()`, or the end of the last of them, is an exit.

use std::collections::HashMap;
use std::mem;

use shardpath_vm::kernels::values::is_some;
use shardpath_vm::kernels::variables::LOAD;
use shardpath_vm::members::{ENTER, all_headers, columns_left, columns_with, headers_of};
use shardpath_vm::{Effect, End, Kernel, PASSED_ON, ProgramMember, Target, VariableId};

use super::comparisons::{first_reset, last_reset};
use super::{LineState, Lowering, line, scan_of};
use crate::csvpath::group::Agreement;
use crate::ir::{Graph, Id, Op};

/// The variables that one member can name.
#[derive(Default)]
pub(super) struct Names {
    variables: HashMap<String, VariableId>,
    metadata: Option<VariableId>,
}

/// What the earlier members have made of the line, besides its edits.
pub(super) struct Handed {
    /// The rows that reach the current member.
    pub(super) present: Id,
    /// The rows that later members do not get.
    missed: Id,
    /// Whether a member has called `skip_all()`, so that any line may be the first that a later one scans.
    pub(super) skips: bool,
    /// Whether a member has called `advance_all()`.
    pub(super) advances: bool,
    /// The indexes of the cells that `collect()` and `remove()` have left, or None for all.
    columns: Id,
    /// The rows that some member has returned, and those that one has reached and not returned.
    returned: Id,
    withheld: Id,
    /// By member, its headers if they may have changed on this line.
    headers: HashMap<usize, Id>,
}

impl Default for Handed {
    fn default() -> Self {
        let headers = HashMap::new();
        Self {
            present: Id::YES,
            missed: Id::NO,
            skips: false,
            advances: false,
            columns: Id::NONE,
            returned: Id::NO,
            withheld: Id::NO,
            headers,
        }
    }
}

impl Lowering<'_> {
    pub(super) fn is_joint(&self) -> bool {
        self.paths.len() > 1
    }

    /// Lowers one kind of line for each member in turn.
    pub(super) fn pass_through(&mut self, build: fn(&mut Self)) {
        let mut all_ended = Id::YES;
        self.insert_sites.clear();
        for member in 0..self.paths.len() {
            self.enter(member);
            if !self.is_joint() {
                return build(self);
            }
            let ended = self.has_ended();
            let alive = self.ir.not(ended);
            self.ir.add(Op::Member(member as u16), alive, &[]);
            self.line.handed.present = self.ir.and_not(alive, self.line.handed.missed);
            build(self);
            let ended = self.has_ended();
            all_ended = self.ir.and(all_ended, ended);
        }
        self.ir.add(Op::Exit(End::Stop), all_ended, &[]);
        if !self.line.handed.headers.is_empty() {
            let mut operands = vec![self.ir.add(Op::Headers, Id::YES, &[])];
            operands.extend((0..self.paths.len()).map(|member| self.starting_headers(member)));
            let headers = self.ir.call(&all_headers::KERNEL, Id::YES, &operands);
            self.ir.add(Op::Settle, Id::YES, &[headers]);
        }
    }

    fn enter(&mut self, member: usize) {
        self.swap_names();
        (self.member, self.path) = (member, self.paths[member]);
        self.swap_names();
        self.ir.span = self.path.scan_span.clone();
        self.insert_sites.extend(line::insert_sites(self.path, self.source));
        self.shows_votes = self.path.calls(&["vote_stack"]);
        (self.first_reset, self.last_reset) = (first_reset(&self.path.components), last_reset(&self.path.components));
        let LineState { edits, insertions, handed, .. } = mem::take(&mut self.line);
        self.line = LineState { edits, insertions, handed, ..LineState::default() };
    }

    /// Lends the current member's names to the tables, or takes them back.
    fn swap_names(&mut self) {
        let Names { variables, metadata } = &mut self.names[self.member];
        mem::swap(variables, &mut self.tables.names);
        mem::swap(metadata, &mut self.tables.metadata);
    }

    /// Tells the tables of the members, and folds the ends that never come: they would make every mask wait for state.
    pub(super) fn list_members<'g>(&mut self, graphs: impl Iterator<Item = &'g mut Graph>) {
        if !self.is_joint() {
            return;
        }
        self.swap_names();
        for (member, Names { variables, metadata }) in mem::take(&mut self.names).into_iter().enumerate() {
            let mut variables: Vec<VariableId> = variables.into_values().collect();
            variables.sort();
            let ends = [End::Stop, End::Raise].map(|end| (end, self.end_variable(member, end)));
            let scan = scan_of(self.paths[member], self.options);
            self.tables.members.push(ProgramMember { scan, variables, metadata, ends });
        }
        for node in graphs.flat_map(Graph::nodes_mut).filter(|node| node.calls(&LOAD)) {
            if matches!(node.target(), Target::Fixed(variable) if self.may_end.get(&variable) == Some(&false)) {
                node.op = Op::Const(false.into());
            }
        }
    }

    fn end_variable(&mut self, member: usize, end: End) -> VariableId {
        let variable = self.hidden_of(member, if end == End::Raise { "raised" } else { "stopped" });
        self.may_end.entry(variable).or_insert(false);
        variable
    }

    fn has_ended(&mut self) -> Id {
        [End::Stop, End::Raise].into_iter().fold(Id::NO, |any, end| {
            let variable = self.end_variable(self.member, end);
            let ended = self.ir.load(variable, Id::YES, Id::NO);
            self.ir.or(any, ended)
        })
    }

    /// Makes the first of the rows this csvpath's last.
    pub(super) fn end(&mut self, end: End, rows: Id) {
        if !self.is_joint() {
            self.ir.add(Op::Exit(end), rows, &[]);
        } else if rows != Id::NO {
            let variable = self.end_variable(self.member, end);
            self.may_end.insert(variable, true);
            self.ir.store(variable, rows, Id::YES);
        }
    }

    /// Keeps the later members from these rows on.
    pub(crate) fn stop_later(&mut self, rows: Id) {
        self.ir.add(Op::Exit(if self.is_joint() { End::Stop } else { End::StopAll }), rows, &[]);
        self.line.handed.missed = self.ir.or(self.line.handed.missed, rows);
    }

    /// Keeps these rows from the later members.
    pub(crate) fn skip_later(&mut self, rows: Id) {
        if self.member + 1 < self.paths.len() {
            self.line.handed.missed = self.ir.or(self.line.handed.missed, rows);
            self.line.handed.skips = true;
        }
    }

    /// Has each later member pass over so many lines, starting with this one.
    pub(crate) fn advance_later(&mut self, rows: Id, count: Id) {
        for later in self.member + 1..self.paths.len() {
            let pending = self.hidden_of(later, "advance");
            self.ir.store(pending, rows, count);
            self.line.handed.advances = true;
        }
    }

    /// Lets every member know that the file is invalid.
    pub(crate) fn fail_others(&mut self, rows: Id) {
        let own = self.member;
        for other in (0..self.paths.len()).filter(|&other| other != own) {
            let failed = self.hidden_of(other, "failed");
            self.ir.store(failed, rows, Id::YES);
        }
    }

    /// Readies the state for a call that finds variables by name.
    pub(super) fn own_names(&mut self, kernel: &Kernel, target: Target, rows: Id) {
        if self.is_joint() && kernel.effect >= Effect::Reads && !matches!(target, Target::Fixed(_)) {
            let member = self.ir.constant(self.member);
            self.ir.call(&ENTER, rows, &[member]);
        }
    }

    /// The first of the earlier members that has a variable of this name, and that variable.
    pub(super) fn earlier_variable(&self, name: &str) -> Option<(usize, VariableId)> {
        self.names[..self.member]
            .iter()
            .zip(0..)
            .find_map(|(names, member)| Some((member, *names.variables.get(name)?)))
    }

    /// The headers with which a member gets the line.
    pub(super) fn starting_headers(&mut self, member: usize) -> Id {
        let all = self.ir.add(Op::Headers, Id::YES, &[]);
        if !self.is_joint() {
            return all;
        }
        self.line.handed.headers.get(&member).copied().unwrap_or_else(|| {
            let member = self.ir.constant(member);
            self.ir.call(&headers_of::KERNEL, Id::YES, &[all, member])
        })
    }

    /// Gives a member other headers from these rows on.
    pub(super) fn leave_headers(&mut self, member: usize, rows: Id, headers: Id) {
        let old = self.starting_headers(member);
        let headers = self.ir.select(Id::YES, rows, headers, old);
        self.line.handed.headers.insert(member, headers);
    }

    /// Names a new cell for the later members too. `kernel` takes their headers, and then `args`.
    pub(crate) fn add_later_header(&mut self, kernel: &'static Kernel, rows: Id, args: &[Id]) {
        for later in self.member + 1..self.paths.len() {
            let old = self.starting_headers(later);
            let new = self.ir.call(kernel, rows, &[&[old], args].concat());
            let rows = self.sound(rows, new);
            self.leave_headers(later, rows, new);
        }
    }

    /// The columns that are written, given the member's own choice. `remove()` only takes from what is left.
    pub(super) fn among_columns_left(&mut self, own: Id, rows: Id) -> Id {
        match (own, self.line.handed.columns) {
            (columns, Id::NONE) | (Id::NONE, columns) => columns,
            (_, left) if self.path.calls(&["collect"]) => {
                let has_chosen = self.ir.call(&is_some::KERNEL, rows, &[own]);
                self.ir.select(rows, has_chosen, own, left)
            }
            (_, left) => self.ir.call(&columns_left::KERNEL, rows, &[own, left]),
        }
    }

    /// Ends a member's work on the line. The later ones write no more of its returned lines than it does.
    pub(super) fn hand_on(&mut self, returned: Id) {
        let Handed { present, columns, returned: earlier, withheld, .. } = self.line.handed;
        let (kept, own) = (self.kept_columns(returned), self.ir.and_not(present, returned));
        let columns = self.ir.select(Id::YES, returned, kept, columns);
        let (returned, withheld) = (self.ir.or(earlier, returned), self.ir.or(withheld, own));
        let handed = &mut self.line.handed;
        (handed.columns, handed.returned, handed.withheld) = (columns, returned, withheld);

        let is_last = self.options.group.breadth_first && self.member + 1 == self.paths.len();
        if let Some(agreement) = self.options.group.passes_on.filter(|_| is_last) {
            let rows = if agreement == Agreement::All { self.ir.and_not(returned, withheld) } else { returned };
            self.write_columns(PASSED_ON, rows, if self.options.collect { columns } else { Id::NONE });
        }
    }

    /// A new cell is written, whatever earlier members have left out.
    pub(super) fn leave_new_column(&mut self, rows: Id, index: Id) {
        let left = self.line.handed.columns;
        if left != Id::NONE {
            let more = self.ir.call(&columns_with::KERNEL, rows, &[left, index]);
            self.line.handed.columns = self.ir.select(Id::YES, rows, more, left);
        }
    }
}
