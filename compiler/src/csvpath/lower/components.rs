//! The course of one line: which components run for which rows, and what becomes of the line.
//!
//! A look-ahead suspends its rows: the rest of its component is left out for them. Once the later components have
//! run, the component is lowered again for those rows, and what it had already computed comes from the memo.

use shardpath_vm::kernels::position::{ENDS_SCAN, IN_SCAN, NOT_BLANK};
use shardpath_vm::kernels::variables::{count_down, start};
use shardpath_vm::{End, Mark, Target};

use super::Lowering;
use crate::csvpath::syntax::{Component, Expr, ExprKind, Qualifier};
use crate::ir::{Id, Op};

/// The rows to which something has happened on this line.
pub(crate) struct Flow {
    /// The rows that are evaluated at all.
    pub(crate) evaluated: Id,
    /// Whether this is the closing pass, where only `last()` and its actions run.
    pub(crate) closing: bool,
    /// The index of the current component.
    pub(crate) component: usize,
    /// For each component, the rows that have its vote, and that vote.
    pub(crate) votes: Vec<(Id, Id)>,
    /// For each component, the rows on which its `->` fired.
    pub(crate) fired: Vec<Id>,
    /// For each component, the rows on which it had an error.
    pub(super) errors: Vec<Id>,
    /// The rows on which a look-ahead has succeeded.
    pub(super) hits: Id,
    pub(super) raised: Id,
    pub(super) skipped: Id,
    pub(super) taken: Id,
    /// The rows on which the headers have been reset.
    pub(crate) resets: Id,
    /// Under AND, the rows on which a component without `->` has voted no.
    pub(super) filtered: Id,
    pub(super) stopped: Id,
    /// Stopped before the line's end, and so unmatched.
    pub(super) cut: Id,
    /// The rows that the current component has suspended.
    suspended: Id,
    /// The rows on which an error has ended the current component.
    pub(super) broken: Id,
    /// While a component is resumed, the rows on which its look-ahead succeeded.
    verdict: Option<Id>,
    /// The suspended components, and their rows.
    waiting: Vec<(usize, Id)>,
    /// The places among those of the ones that go on after a miss, each with the votes that it last saw.
    eager: Vec<(usize, Option<(Id, Id)>)>,
    /// Whether the votes so far make a match.
    pub(super) so_far: Id,
}

impl Default for Flow {
    fn default() -> Self {
        Self {
            evaluated: Id::NO,
            closing: false,
            component: 0,
            votes: Vec::new(),
            fired: Vec::new(),
            errors: Vec::new(),
            hits: Id::NO,
            raised: Id::NO,
            skipped: Id::NO,
            taken: Id::NO,
            resets: Id::NO,
            filtered: Id::NO,
            stopped: Id::NO,
            cut: Id::NO,
            suspended: Id::NO,
            broken: Id::NO,
            verdict: None,
            waiting: Vec::new(),
            eager: Vec::new(),
            so_far: Id::NO,
        }
    }
}

impl<'s> Lowering<'s> {
    pub(super) fn scanned_line(&mut self) {
        let scan = self.scan();
        let in_scan = self.ir.call(&IN_SCAN, Id::YES, &[scan]);
        let scanned = self.ir.and(in_scan, self.line.handed.present);
        self.ir.add(Op::Mark(Mark::Scanned), scanned, &[]);
        let scans = self.hidden("scans");
        self.ir.tick(scans, scanned);
        if self.path.scan.last().is_some_and(|range| *range.end() < u64::MAX) {
            let ends = self.ir.call(&ENDS_SCAN, Id::YES, &[scan]);
            let ends = self.ir.and(in_scan, ends);
            self.end(End::Stop, ends);
        }
        self.watch_blanks();
        let passed = self.passed_over(scanned);
        let evaluated = self.ir.and_not(scanned, passed);
        self.begin(evaluated);
        self.prepare_variables();
        for index in 0..self.path.components.len() {
            self.resume_misses();
            let rows = self.reaching_rows();
            self.run_component(index, rows, None);
        }
        while let Some((index, rows)) = self.line.flow.waiting.pop() {
            let matches = self.matches_for(index);
            self.run_component(index, rows, Some(matches));
        }
        self.signal_mismatches();
        if self.path.modes.require_match {
            self.require_match();
        }
        self.conclude(passed);
    }

    pub(super) fn closing_line(&mut self) {
        let fired = self.hidden("last fired");
        let fired = self.ir.load(fired, Id::YES, Id::NO);
        let mut rows = self.ir.and_not(self.line.handed.present, fired);
        if self.is_joint() {
            // The line may be here for the sake of another member.
            let scan = self.scan();
            let in_scan = self.ir.call(&IN_SCAN, Id::YES, &[scan]);
            rows = self.ir.and_not(rows, in_scan);
        }
        self.begin(rows);
        self.line.flow.closing = true;
        let scans = self.count("scans", rows);
        let none_scanned = self.equals(scans, 0, rows);
        let none_scanned = self.ir.and(rows, none_scanned);
        self.path.expressions().for_each(|expr| self.start_counter(expr, |_| none_scanned));
        for (index, component) in self.path.components.iter().enumerate() {
            let condition = component.condition.as_ref().unwrap_or(&component.action);
            if let Some(depth) = condition.descendants().position(|expr| expr.call_of(&["last"]).is_some()) {
                let rows = self.reaching_rows();
                let rows = if depth == 0 { rows } else { self.ir.and(rows, none_scanned) };
                self.run_component(index, rows, Some(Id::YES));
            }
        }
        self.signal_mismatches();
    }

    fn begin(&mut self, evaluated: Id) {
        let count = self.path.components.len();
        let (votes, fired, errors) = (vec![(Id::NO, Id::NO); count], vec![Id::NO; count], vec![Id::NO; count]);
        self.line.flow = Flow { evaluated, votes, fired, errors, so_far: self.neutral(), ..Flow::default() };
    }

    fn passed_over(&mut self, scanned: Id) -> Id {
        if !self.line.handed.advances && !self.path.calls(&["advance", "advance_all"]) {
            return Id::NO;
        }
        let pending = Target::Fixed(self.hidden("advance"));
        let passed = self.ir.apply(&count_down::KERNEL, pending, scanned, &[], &[]);
        self.ir.and(scanned, passed)
    }

    /// Starts named counters at 0, and clears the variables that are marked `renew`.
    fn prepare_variables(&mut self) {
        let evaluated = self.line.flow.evaluated;
        for expr in self.path.expressions() {
            self.start_counter(expr, Self::first_scanned);
            if let ExprKind::Variable(name) | ExprKind::Assignment(name, _) = &expr.kind
                && name.has(Qualifier::Renew)
            {
                let first = self.first_scanned();
                let later = self.ir.and_not(evaluated, first);
                self.ir.store(self.tables.named(&name.text), later, Id::NONE);
            }
        }
    }

    fn start_counter(&mut self, expr: &Expr, rows: impl FnOnce(&mut Self) -> Id) {
        if let Some(label) = expr.call_of(&["counter"]).and_then(|(name, _)| name.label()) {
            let (rows, zero) = (rows(self), self.ir.constant(0i64));
            self.ir.apply(&start::KERNEL, Target::Fixed(self.tables.named(label)), rows, &[zero], &[]);
        }
    }

    /// The rows on which the next component runs. A look-ahead that still may succeed goes on past a stop.
    fn reaching_rows(&mut self) -> Id {
        let Flow { evaluated, skipped, stopped, so_far, .. } = self.line.flow;
        let mut halted = skipped;
        if stopped != Id::NO {
            let waiting = self.waiting_rows();
            let looking = if self.path.modes.or { waiting } else { self.ir.and(waiting, so_far) };
            let stopped = self.ir.and_not(stopped, looking);
            halted = self.ir.or(halted, stopped);
        }
        self.ir.and_not(evaluated, halted)
    }

    fn waiting_rows(&mut self) -> Id {
        self.line.flow.waiting.iter().fold(Id::NO, |all, &(_, rows)| self.ir.or(all, rows))
    }

    /// Whether the line matches, as far as a suspended component can know.
    fn matches_for(&mut self, index: usize) -> Id {
        let matches = self.ir.and_not(self.line.flow.so_far, self.line.flow.skipped);
        if self.path.modes.or { matches } else { self.unless_errors(matches, index) }
    }

    /// Under AND a look-ahead ends at the first no, and its component goes on before the later ones run.
    /// That order only shows where the component does something after a miss, or in `vote_stack()`.
    fn resume_misses(&mut self) {
        for turn in (0..self.line.flow.eager.len()).rev() {
            let Flow { so_far, skipped, ref mut eager, .. } = self.line.flow;
            if eager[turn].1.replace((so_far, skipped)) != Some((so_far, skipped)) {
                let place = eager[turn].0;
                let (index, rows) = self.line.flow.waiting[place];
                let matches = self.matches_for(index);
                self.line.flow.waiting[place].1 = self.ir.and(rows, matches);
                let missed = self.ir.and_not(rows, matches);
                self.run_component(index, missed, Some(Id::NO));
            }
        }
    }

    /// Runs a component, or resumes it if its look-ahead has a verdict, and counts its vote.
    fn run_component(&mut self, index: usize, rows: Id, verdict: Option<Id>) {
        let component = &self.path.components[index];
        (self.line.flow.component, self.line.flow.verdict) = (index, verdict);
        self.ir.span = component.span.clone();
        let vote = self.component_vote(component, rows);
        let vote = self.unless_errors(vote, index);
        let broken = std::mem::replace(&mut self.line.flow.broken, Id::NO);
        let vote = if broken == Id::NO { vote } else { self.ir.and_not(vote, broken) };
        let suspended = std::mem::replace(&mut self.line.flow.suspended, Id::NO);
        if suspended != Id::NO {
            let (is_eager, flow) = (self.shows_votes || acts_after_a_miss(component), &mut self.line.flow);
            flow.eager.extend((is_eager && !self.path.modes.or).then_some((flow.waiting.len(), None)));
            flow.waiting.push((index, suspended));
        }
        // On a first run, rows that did not get here are settled otherwise, so their vote does not matter.
        let abstaining = if verdict.is_some() { self.ir.not(rows) } else { suspended };
        let counted = self.ir.choose(abstaining, self.neutral(), vote);
        let so_far = self.line.flow.so_far;
        self.line.flow.so_far =
            if self.path.modes.or { self.ir.or(so_far, counted) } else { self.ir.and(so_far, counted) };
        let (voted, earlier) = self.line.flow.votes[index];
        let voting = self.ir.and_not(rows, suspended);
        if component.condition.is_none() && !self.path.modes.or {
            let refused = self.ir.and_not(voting, vote);
            self.line.flow.filtered = self.ir.or(self.line.flow.filtered, refused);
        }
        let vote = if voted == Id::NO { vote } else { self.ir.choose(voted, earlier, vote) };
        self.line.flow.votes[index] = (self.ir.or(voted, voting), vote);
    }

    fn unless_errors(&mut self, vote: Id, index: usize) -> Id {
        if self.path.modes.on_error.keep_vote { vote } else { self.ir.and_not(vote, self.line.flow.errors[index]) }
    }

    fn component_vote(&mut self, component: &'s Component, rows: Id) -> Id {
        let Some(condition) = &component.condition else { return self.vote(&component.action, rows) };
        let holds = self.vote(condition, rows);
        let rows = self.running(rows);
        let fired = self.ir.and(rows, holds);
        let index = self.line.flow.component;
        self.line.flow.fired[index] = self.ir.or(self.line.flow.fired[index], fired);
        let vote = self.vote(&component.action, fired);
        let is_call = matches!(component.action.kind, ExprKind::Call(..));
        let vote = if is_call && contributes_nothing(&component.action) { Id::YES } else { vote };
        let otherwise = if contributes_nothing(condition) { self.neutral() } else { Id::NO };
        self.ir.choose(holds, vote, otherwise)
    }

    fn conclude(&mut self, passed: Id) {
        self.ir.span = self.path.scan_span.clone();
        let Flow { evaluated, raised, skipped, taken, stopped, cut, hits, so_far, .. } = self.line.flow;
        self.settle_headers();
        let ir = &mut self.ir;
        let finished = ir.and_not(evaluated, raised);
        let by_votes = ir.and_not(so_far, skipped);
        let matched = ir.or(by_votes, taken);
        let matched = ir.and_not(matched, cut);
        let matched = ir.and(finished, matched);
        // A stop during a look-ahead keeps the line from being returned, but not from being counted.
        let counted = ir.and(stopped, hits);
        let counted = ir.or(matched, counted);
        ir.add(Op::Mark(Mark::Matched), counted, &[]);
        let returned = if self.path.modes.no_matches { ir.and_not(finished, matched) } else { matched };
        let matches = self.hidden("matches");
        self.ir.tick(matches, counted);
        self.check_columns(returned);
        let returned = self.running(returned);
        self.settle_tables(matched);
        let collected = self.hidden("collected");
        self.ir.tick(collected, returned);
        self.count_bytes(returned);
        if self.options.quarantine {
            self.ir.add(Op::Mark(Mark::Checked), evaluated, &[]);
            let skipped = self.ir.and_not(skipped, taken);
            self.ir.add(Op::Mark(Mark::Skipped), skipped, &[]);
        }
        if self.options.collect {
            self.write_lines(0, returned);
        }
        let archived = self.options.group.archived;
        if self.options.unmatched || archived && self.options.collect && self.path.modes.keep_unmatched {
            let read = if archived { Id::YES } else { self.by_scan(&NOT_BLANK, Id::YES) };
            let read = self.ir.and(read, self.line.handed.present);
            let unmatched = [returned, passed, raised].into_iter().fold(read, |rows, not| self.ir.and_not(rows, not));
            self.write_lines(1, unmatched);
        }
        self.hand_on(returned);
    }

    /// Those of the rows on which evaluation goes on from here.
    pub(crate) fn running(&mut self, rows: Id) -> Id {
        let rows = self.ir.and_not(rows, self.line.flow.raised);
        let rows = self.ir.and_not(rows, self.line.flow.broken);
        self.ir.and_not(rows, self.line.flow.suspended)
    }

    /// Those of the rows on which the line matches by its other components.
    pub(crate) fn look_ahead(&mut self, rows: Id) -> Id {
        let Some(verdict) = self.line.flow.verdict else {
            self.line.flow.suspended = self.ir.or(self.line.flow.suspended, rows);
            return Id::NO;
        };
        let hits = self.ir.and(rows, verdict);
        if !self.line.flow.closing {
            self.line.flow.hits = self.ir.or(self.line.flow.hits, hits);
        }
        hits
    }

    /// Ends the run once the component is done.
    pub(crate) fn stop(&mut self, rows: Id) {
        self.end(End::Stop, rows);
        let is_last = self.line.flow.component + 1 == self.path.components.len();
        let before_the_end = if is_last { self.waiting_rows() } else { Id::YES };
        let cut = self.ir.and(rows, before_the_end);
        let flow = &mut self.line.flow;
        (flow.stopped, flow.cut) = (self.ir.or(flow.stopped, rows), self.ir.or(flow.cut, cut));
    }

    /// Ends the line once the component is done, as a match if it is `taken`.
    pub(crate) fn skip(&mut self, rows: Id, taken: bool) {
        let flow = &mut self.line.flow;
        flow.skipped = self.ir.or(flow.skipped, rows);
        if taken {
            flow.taken = self.ir.or(flow.taken, rows);
        }
    }
}

/// Whether the leftmost operand has `nocontrib`.
pub(crate) fn contributes_nothing(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Equality(left, _) => contributes_nothing(left),
        _ => expr.name().is_some_and(|name| name.has(Qualifier::NoContrib)),
    }
}

/// Whether a look-ahead's result is used by something else than the component's own vote.
fn acts_after_a_miss(component: &Component) -> bool {
    let mut inner = component.roots().flat_map(|root| root.descendants().skip(1));
    inner.any(|expr| {
        expr.call_of(&["matches", "firstmatch", "first_match"]).is_some()
            || matches!(&expr.kind, ExprKind::Call(name, _) if name.has(Qualifier::OnMatch))
    })
}
