//! Traps with cells that are taken for numbers.

use super::arguments;
use crate::csvpath::syntax::{CsvPath, Expr, ExprKind, Name, Qualifier};
use crate::diagnostic::Diagnostic;

/// Text that is no number is an error to them.
const NUMERIC: &[&str] = &[
    "int", "float", "integer", "decimal", "add", "subtract", "multiply", "divide", "mod", "round", "odd", "even",
    "sum", "min", "max", "average", "median",
];
/// Rules that call one of these may see to the header row themselves.
const POSITIONAL: &[&str] = &[
    "firstline",
    "firstscan",
    "line_number",
    "count_lines",
    "count_scans",
    "skip",
    "take",
    "advance",
    "reset_headers",
];

/// The first numeric test that is made of the header row, whatever else the rules find on it.
pub(super) fn header_row(path: &CsvPath) -> Option<Diagnostic> {
    let scans_it = path.scan.first().is_some_and(|lines| lines.contains(&0));
    if !scans_it
        || !path.modes.on_error.fail && !path.modes.on_error.raise
        || path.expressions().any(|expr| arguments(expr, POSITIONAL).is_some())
    {
        return None;
    }
    let mut pending: Vec<&Expr> =
        path.components.iter().rev().filter_map(|component| component.roots().next()).collect();
    while let Some(expr) = pending.pop() {
        if expr.call_of(&["or"]).is_some() || expr.name().is_some_and(|name| name.has(Qualifier::OnMatch)) {
            continue;
        }
        // A header that is given by its index may be one of a file without a header row.
        if let Some(header) = numeric_headers(expr).find(|header| header.index().is_none()) {
            let message =
                format!("the scan includes the header row, so the text `{}` is taken for a number", header.text);
            let help = "start the scan below the header row, as `[1*]` does";
            return Some(Diagnostic::warning("header-row", message, expr.span.clone()).help(help));
        }
        // The first argument of `and` guards the others.
        let unguarded = if expr.call_of(&["and"]).is_some() { 1 } else { usize::MAX };
        pending.extend(Vec::from_iter(expr.children().take(unguarded)).into_iter().rev());
    }
    None
}

fn header(expr: &Expr) -> Option<&Name> {
    if let ExprKind::Header(name) = &expr.kind { Some(name) } else { None }
}

/// The headers that the call converts to numbers.
fn numeric_headers(expr: &Expr) -> impl Iterator<Item = &Name> {
    let amount = arguments(expr, &["subtotal"]).and_then(<[Expr]>::last);
    arguments(expr, NUMERIC).into_iter().flatten().chain(amount).filter_map(header)
}
