//! `match-mode: require`, which makes it an error for a line not to match.

use std::collections::HashSet;

use shardpath_scalar::text::prefix;
use shardpath_vm::SiteKind;
use shardpath_vm::kernels::complaints::refuse_mismatch;

use super::Lowering;
use super::expression::MemoStep;
use crate::csvpath::syntax::{Component, Expr, ExprKind, Qualifier};
use crate::ir::Id;

/// The most characters of a component that a message quotes, and the most cells.
const LONGEST_QUOTE: usize = 80;
const MAX_CELLS: usize = 4;

impl<'s> Lowering<'s> {
    /// Blames each line that does not match on the first component that voted no, unless that has an error already.
    /// A line that the rules skip was not checked, and one that they stop at has only the votes so far.
    pub(super) fn require_match(&mut self) {
        let flow = &self.line.flow;
        let excused = [flow.so_far, flow.skipped, flow.raised, if self.path.modes.or { flow.cut } else { Id::NO }];
        let mut unexplained = excused.into_iter().fold(flow.evaluated, |rows, not| self.ir.and_not(rows, not));
        // A look-ahead only passes on the no of another component, and under OR an action votes no on every line.
        let mut order: Vec<(usize, &Component)> = self.path.components.iter().enumerate().collect();
        order.sort_by_cached_key(|&(index, component)| {
            let is_idle = self.path.modes.or && self.line.flow.votes[index].1 == Id::NO;
            is_idle || component.roots().flat_map(Expr::descendants).any(looks_ahead)
        });
        for (index, component) in order {
            let (voted, vote) = self.line.flow.votes[index];
            let against = self.ir.and_not(voted, vote);
            let blamed = self.ir.and(unexplained, against);
            unexplained = self.ir.and_not(unexplained, against);
            let rows = self.ir.and_not(blamed, self.line.flow.errors[index]);
            if rows != Id::NO {
                self.line.flow.component = index;
                self.inside(component.condition.as_ref().unwrap_or(&component.action), |this| {
                    this.blame(component, rows)
                });
            }
        }
    }

    fn blame(&mut self, component: &'s Component, rows: Id) {
        let text = self.source[component.span.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
        let start = prefix(&text, LONGEST_QUOTE);
        let quote = if start.len() < text.len() { format!("{start}…") } else { text };
        let (mut operands, mut headers) = (vec![self.ir.text(&quote)], HashSet::new());
        for expr in component.roots().flat_map(Expr::descendants) {
            // The cell as the component saw it, whatever later ones made of it.
            if let ExprKind::Header(name) = &expr.kind
                && let Some(&(read, answer)) = self.line.memo.get(&(std::ptr::from_ref(expr), MemoStep::Work))
                && headers.len() < MAX_CELLS
                && headers.insert(&name.text)
            {
                let unread = self.ir.and_not(rows, read);
                let cell = self.cell_named_by(expr, &name.text, unread);
                operands.extend([self.ir.text(&name.text), self.ir.select(rows, read, answer.value, cell)]);
            }
        }
        let header = headers.iter().next().filter(|_| headers.len() == 1).map(|&header| header.clone());
        let faults = self.ir.call(&refuse_mismatch::KERNEL, rows, &operands);
        self.rule_error(SiteKind::Fault, rows, faults, format!("does not match {quote}"), header);
    }
}

/// Whether it asks if the line matches by the other components.
pub(crate) fn looks_ahead(expr: &Expr) -> bool {
    let counts_matches =
        |value: &Expr| value.call_of(&["count", "has_matches"]).is_some_and(|(_, args)| args.is_empty());
    expr.call_of(&["matches", "firstmatch", "first_match"]).is_some()
        || expr.name().is_some_and(|name| name.has(Qualifier::OnMatch))
        || matches!(&expr.kind, ExprKind::Assignment(_, value) if counts_matches(value))
}
