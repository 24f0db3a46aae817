//! Traps with votes, which choose lines and do not judge them.

use std::ptr;

use shardpath_vm::kernels::complaints::refuse_mismatch;
use shardpath_vm::{Instruction, Program};

use super::arguments;
use crate::csvpath::lower::{contributes_nothing, looks_ahead};
use crate::csvpath::syntax::{Component, CsvPath, Expr, ExprKind, Qualifier};
use crate::diagnostic::Diagnostic;

const EDITS: &[&str] = &["replace", "append", "insert", "rename", "collect", "remove"];
/// A condition with one of these is meant to choose the line, or leaves out none that would match.
const HARMLESS_CONDITIONS: &[&str] = &["last", "matches"];
/// Rules that call one of these are there to validate.
const VERDICTS: &[&str] = &["line", "error", "fail", "fail_and_stop", "jsonschema", "xsd"];
/// Standing alone, these make a misfit an error.
const CHECKS: &[&str] = &["integer", "decimal", "boolean", "date", "datetime"];
/// Outside a schema, these only vote on the form of a cell.
const FORM_TESTS: &[&str] = &["email", "url", "uuid", "exact", "regex", "string", "min_length", "max_length"];
/// These are as good for a filter as for a check.
const VALUE_TESTS: &[&str] = &["in", "between", "from_to", "gt", "gte", "lt", "lte"];
/// What these give or write depends on which lines match.
const USE_MATCHES: &[&str] = &["count", "has_matches", "percent", "percent_matching", "parquet"];

/// Each edit whose condition votes no on the lines that need no edit.
pub(super) fn dropping_edits(path: &CsvPath) -> Vec<Diagnostic> {
    let takes_all = |component: &Component| {
        component.condition.is_none() && arguments(&component.action, &["take"]).is_some_and(<[Expr]>::is_empty)
    };
    if path.modes.or || path.modes.no_matches || path.components.iter().any(takes_all) {
        return Vec::new();
    }
    let warnings = path.components.iter().filter_map(|Component { condition, action, .. }| {
        let (edit, _) = action.descendants().find_map(|expr| expr.call_of(EDITS))?;
        let condition = condition.as_ref().filter(|condition| {
            !contributes_nothing(condition)
                && arguments(condition, &["yes"]).is_none()
                && !calls(condition, HARMLESS_CONDITIONS)
        })?;
        let message = format!("every line that `{}` leaves alone is dropped, as this condition votes no", edit.text);
        let help =
            "to keep those lines, give the condition's first name `nocontrib`, as in `#x.nocontrib == \"NA\" -> ...`";
        Some(Diagnostic::warning("dropping-edit", message, condition.span.clone()).help(help))
    });
    warnings.collect()
}

/// Each test among rules that validate whose no changes nothing but the match.
pub(super) fn idle_tests(path: &CsvPath, program: &Program) -> Vec<Diagnostic> {
    let has_verdicts = path.expressions().any(|expr| arguments(expr, VERDICTS).is_some());
    let has_checks = path.components.iter().any(|component| is_check(&component.action));
    if !(has_verdicts || has_checks) || uses_matches(path, program) {
        return Vec::new();
    }
    // A test of a value may be a filter if lines are written, and it guards the comparisons of later rules.
    let writes = |instruction: &Instruction| matches!(instruction, Instruction::Write { .. });
    let may_filter = !has_verdicts || program.steady.finish.iter().any(writes);
    let last_guarded = path
        .components
        .iter()
        .rposition(|component| component.condition.as_ref().is_some_and(|condition| calls(condition, VALUE_TESTS)));
    let warnings = path.components.iter().enumerate().filter_map(|(index, Component { action, .. })| {
        let may_choose = may_filter || last_guarded.is_some_and(|guarded| index < guarded);
        let test = bare_test(action, FORM_TESTS).or_else(|| bare_test(action, VALUE_TESTS).filter(|_| !may_choose))?;
        let message =
            format!("a line that fails `{}` only does not match, and the file stays valid", test.name()?.text);
        let help = "to make it an error, write `not.nocontrib(test) -> error(\"...\")`, or give --require-match";
        Some(Diagnostic::warning("idle-test", message, test.span.clone()).help(help))
    });
    warnings.collect()
}

fn is_check(action: &Expr) -> bool {
    let ExprKind::Call(name, _) = &action.kind else { return false };
    arguments(action, CHECKS).is_some() || name.has(Qualifier::NotNone) && arguments(action, FORM_TESTS).is_some()
}

fn uses_matches(path: &CsvPath, program: &Program) -> bool {
    // An option can require matches too, and only the program knows of it.
    let requires_them = program.steady.kernels.iter().any(|&kernel| ptr::eq(kernel, &refuse_mismatch::KERNEL));
    let shapes_lines = path.modes.or || path.modes.no_matches || path.modes.keep_unmatched;
    requires_them
        || shapes_lines
        || path.expressions().any(|expr| looks_ahead(expr) || expr.call_of(USE_MATCHES).is_some())
}

/// The first call of one of the `tests` that the expression does no more than vote on.
fn bare_test<'e>(expr: &'e Expr, tests: &[&str]) -> Option<&'e Expr> {
    if let Some((_, args)) = expr.call_of(&["and", "or"]) {
        return args.iter().find_map(|arg| bare_test(arg, tests)).filter(|_| !calls(expr, VERDICTS));
    }
    // Without bounds `string` refuses nothing, and without a value `uuid` makes one.
    let least_arguments = if expr.call_of(&["string"]).is_some() { 2 } else { 1 };
    (arguments(expr, tests)?.len() >= least_arguments).then_some(expr)
}

fn calls(expr: &Expr, functions: &[&str]) -> bool {
    expr.descendants().any(|expr| arguments(expr, functions).is_some())
}
