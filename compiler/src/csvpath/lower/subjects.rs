//! What an error is about: which columns, and whether one line or the whole file.

use indexmap::IndexSet;

use super::Lowering;
use super::errors::NEARBY;
use crate::csvpath::reading::headers_read;
use crate::csvpath::syntax::{Expr, ExprKind, Qualifier};

/// Each holds on one line of a file.
const ONCE_A_FILE: &[&str] = &["last", "firstline", "first_line", "firstscan", "first_scan"];
/// No report shows more of a row.
const MAX_COLUMNS: usize = 24;

impl Lowering<'_> {
    /// The columns that these expressions read: themselves, or through the variables that nearby earlier rules set.
    pub(super) fn columns_read<'e>(&'e self, roots: impl Iterator<Item = &'e Expr>) -> Vec<String> {
        let (mut columns, mut variables) = (IndexSet::new(), Vec::new());
        let mut note = |root: &'e Expr, variables: &mut Vec<&'e str>| {
            for expr in root.descendants() {
                match &expr.kind {
                    ExprKind::Header(name) => _ = columns.insert(name.text.clone()),
                    ExprKind::Variable(name) => variables.push(&name.text),
                    _ => columns.extend(headers_read(expr)),
                }
            }
        };
        roots.for_each(|root| note(root, &mut variables));
        for rule in self.path.components[..self.line.flow.component].iter().rev().take(NEARBY) {
            if let ExprKind::Assignment(name, value) = &rule.action.kind
                && variables.contains(&name.text.as_str())
            {
                note(value, &mut variables);
            }
        }
        columns.into_iter().take(MAX_COLUMNS).collect()
    }

    /// Whether an error of the current call counts against a tolerance. One that is told once stands for the whole file.
    pub(super) fn may_be_tolerated(&self) -> bool {
        let is_told_once = |call: &&Expr| {
            call.call_of(&["error"]).is_some_and(|(name, _)| name.has(Qualifier::Once) || name.has(Qualifier::OnChange))
        };
        let component = &self.path.components[self.line.flow.component];
        self.path.modes.tolerance.is_some()
            && !self.line.flow.closing
            && !self.line.within.iter().any(|call| is_told_once(call) || holds_once(call))
            && !component.condition.as_ref().is_some_and(holds_once)
    }
}

fn holds_once(condition: &Expr) -> bool {
    condition.call_of(ONCE_A_FILE).is_some()
        || condition.call_of(&["and"]).is_some_and(|(_, args)| args.iter().any(holds_once))
}
