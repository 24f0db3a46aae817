//! Traps with cells that are taken for numbers.

use std::collections::HashSet;

use crate::csvpath::registry;
use crate::csvpath::syntax::{CsvPath, Expr, ExprKind, Name, Qualifier, Term};
use crate::diagnostic::Diagnostic;

/// They fall back on comparing text.
const COMPARISONS: &[&str] = &["gt", "gte", "lt", "lte"];
/// Text that is no number is an error to them.
const NUMERIC: &[&str] = &[
    "int", "float", "integer", "decimal", "add", "subtract", "multiply", "divide", "mod", "round", "odd", "even",
    "sum", "min", "max", "average", "median",
];
/// They can test that a cell is a number without converting it.
const FORMAT_TESTS: &[&str] = &["regex", "exact", "datatype"];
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
    if !scans_it || path.expressions().any(|expr| arguments(expr, POSITIONAL).is_some()) {
        return None;
    }
    let mut pending: Vec<&Expr> =
        path.components.iter().rev().filter_map(|component| component.roots().next()).collect();
    while let Some(expr) = pending.pop() {
        if expr.call_of(&["or"]).is_some() || expr.name().is_some_and(|name| name.has(Qualifier::OnMatch)) {
            continue;
        }
        // A header that is given by its index may be one of a file without a header row.
        if let Some(header) = numeric_headers(expr).chain(compared_header(expr)).find(|header| header.index().is_none())
        {
            let message =
                format!("the scan includes the header row, so the text `{}` is taken for a number", header.text);
            let help = "start the scan below the header row, as `[1*]` does";
            return Some(Diagnostic::warning("header-row", message, expr.span.clone()).help(help));
        }
        pending.extend(expr.children().rev());
    }
    None
}

/// The first comparison with a number of each column that nothing checks to hold numbers.
pub(super) fn unchecked_comparisons(path: &CsvPath) -> Vec<Diagnostic> {
    let tested = path.expressions().filter_map(|expr| arguments(expr, FORMAT_TESTS)).flatten().filter_map(header);
    let checked = path.expressions().flat_map(numeric_headers).chain(tested);
    let mut settled: HashSet<String> = checked.map(|header| header.text.to_lowercase()).collect();
    let warnings = path.expressions().filter_map(|expr| {
        let header = &compared_header(expr).filter(|header| settled.insert(header.text.to_lowercase()))?.text;
        let written = if header.chars().all(|c| c.is_alphanumeric() || c == '_') {
            header.clone()
        } else {
            format!("\"{header}\"")
        };
        let message =
            format!("nothing checks that `{header}` holds numbers, and a cell such as `abc` compares as text");
        let help = format!("compare `float(#{written})`, which makes such a cell an error");
        Some(Diagnostic::warning("text-comparison", message, expr.span.clone()).help(help))
    });
    warnings.collect()
}

/// The arguments, if it calls one of these functions by any of its names.
fn arguments<'e>(expr: &'e Expr, functions: &[&str]) -> Option<&'e [Expr]> {
    let ExprKind::Call(name, args) = &expr.kind else { return None };
    registry::find(&name.text)?.names.iter().any(|name| functions.contains(name)).then_some(args)
}

fn header(expr: &Expr) -> Option<&Name> {
    if let ExprKind::Header(name) = &expr.kind { Some(name) } else { None }
}

/// The headers that the call converts to numbers.
fn numeric_headers(expr: &Expr) -> impl Iterator<Item = &Name> {
    let amount = arguments(expr, &["subtotal"]).and_then(<[Expr]>::last);
    arguments(expr, NUMERIC).into_iter().flatten().chain(amount).filter_map(header)
}

/// The header that the call compares with a number.
fn compared_header(expr: &Expr) -> Option<&Name> {
    let args = arguments(expr, COMPARISONS)?;
    let is_number = |arg: &Expr| matches!(arg.kind, ExprKind::Term(Term::Int(_) | Term::Float(_)));
    args.iter().find_map(header).filter(|_| args.iter().any(is_number))
}
