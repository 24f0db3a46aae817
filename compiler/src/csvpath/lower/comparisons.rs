//! When a comparison goes by text, and when it is no error to compare a number or a date with other text.

use shardpath_scalar::date;
use shardpath_scalar::notation::DecimalMark;
use shardpath_scalar::number::Amount;
use shardpath_vm::Bindings;
use shardpath_vm::Notation;
use shardpath_vm::kernels::comparison::lt;
use shardpath_vm::kernels::notation::ON_HEADER_ROW;

use super::{Call, Lowering};
use crate::csvpath::registry::ComparisonKind;
use crate::csvpath::syntax::{Component, Expr, ExprKind, Term};
use crate::ir::Id;

const RESET: &[&str] = &["reset_headers"];

impl<'s> Lowering<'s> {
    /// Does `compare`, which calls the kernel of a comparison.
    pub(super) fn comparing(&mut self, kind: ComparisonKind, call: Call, compare: impl FnOnce(&mut Self) -> Id) -> Id {
        let is_text = call.args.iter().any(|arg| self.is_only_text(kind, arg));
        let (vote, errors) = self.holding_errors(|this| this.with_notation(is_text.then_some(Notation::TEXT), compare));
        for mut error in errors {
            error.is_mismatch = kind == ComparisonKind::Order;
            self.signal(error);
        }
        vote
    }

    /// Does `work` with one notation for all arguments of its kernels, if one is given.
    pub(crate) fn with_notation<T>(&mut self, notation: Option<Notation>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.ir.fixed_notation, notation);
        let result = work(self);
        self.ir.fixed_notation = outer;
        result
    }

    fn is_only_text(&mut self, kind: ComparisonKind, arg: &Expr) -> bool {
        let mut is_date = |text| {
            let is_date_in = |run: &Bindings| date::guess(text, run.now().civil.date()).is_some();
            kind == ComparisonKind::Order && self.ir.bindings().is_none_or(is_date_in)
        };
        let is_neither = |text| Amount::read(text, DecimalMark::Point).is_none() && !is_date(text);
        arg.literal_text().is_some_and(is_neither) || arg.call_of(&["string"]).is_some()
    }

    /// The rows that are known by now to be a header row, or to stand above one.
    pub(super) fn header_rows(&mut self, rows: Id) -> Id {
        let first = self.ir.call(&ON_HEADER_ROW, Id::YES, &[]);
        let mut known = self.ir.or(first, self.line.flow.resets);
        if let Some((function, last)) = self.first_reset {
            let own = if function == "line_number" { self.line_number(rows) } else { self.line_count(rows) };
            let operands = [own, self.ir.constant(last.saturating_add(1)), Id::NO];
            let is_above = self.ir.call(&lt::KERNEL, rows, &operands);
            known = self.ir.or(known, is_above);
        }
        known
    }

    /// Whether what comes later on the line may excuse a mismatch.
    pub(super) fn may_be_excused(&self) -> bool {
        self.path.modes.or || self.last_reset.is_some_and(|last| last >= self.line.flow.component)
    }

    /// Signals the mismatches that nothing has excused.
    pub(super) fn signal_mismatches(&mut self) {
        let mut excused = self.line.flow.resets;
        if self.path.modes.or {
            let matched = self.ir.and_not(self.line.flow.so_far, self.line.flow.skipped);
            let matched = self.ir.or(matched, self.line.flow.taken);
            excused = self.ir.or(excused, matched);
        }
        for (component, mut error) in std::mem::take(&mut self.line.mismatches) {
            (self.line.flow.component, error.is_mismatch) = (component, false);
            error.rows = self.ir.and_not(error.rows, excused);
            self.signal(error);
        }
    }
}

/// The index of the last component that may reset the headers.
pub(super) fn last_reset(components: &[Component]) -> Option<usize> {
    components
        .iter()
        .rposition(|rule| rule.roots().flat_map(Expr::descendants).any(|expr| expr.call_of(RESET).is_some()))
}

/// The first line on which the headers are reset by its number, as in `line_number() == 3 -> reset_headers()`, and
/// the function that gives that number.
pub(super) fn first_reset(components: &[Component]) -> Option<(&str, i64)> {
    let numbered = components.iter().filter(|rule| rule.action.call_of(RESET).is_some()).filter_map(|rule| {
        let condition = rule.condition.as_ref()?;
        (matches!(condition.kind, ExprKind::Equality(..)) || condition.call_of(&["eq", "equal", "equals"]).is_some())
            .then_some(())?;
        let mut sides = condition.children();
        let (function, _) = sides.next()?.call_of(&["line_number", "count_lines"])?;
        let ExprKind::Term(Term::Int(number)) = &sides.next()?.kind else { return None };
        Some((function.text.as_str(), number.try_into().ok()?))
    });
    numbered.min_by_key(|&(_, number)| number)
}
