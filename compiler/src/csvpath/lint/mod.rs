//! Warns of csvpaths that compile, but probably do not mean what they say.

mod numbers;
mod variables;

use shardpath_vm::{End, Instruction, Mark, Phase, Program};

use super::syntax::{self, CsvPath, Expr, ExprKind, Qualifier};
use crate::Unit;
use crate::diagnostic::Diagnostic;

/// Rules that call one of these are there to shape lines, not to judge the file.
const EDITS: &[&str] = &["replace", "append", "insert", "collect", "remove", "rename", "parquet"];
/// Shorter labels are too often a letter away from a qualifier, as `week` and `temp` are.
const SHORTEST_MISSPELLING: usize = 5;

/// The warnings about a rules file that compiled to `units`.
pub(crate) fn lint(source: &str, nesting_limit: usize, units: &[Unit]) -> Vec<Diagnostic> {
    let paths = syntax::parse(source, nesting_limit).unwrap_or_default();
    let paths: Vec<CsvPath> = units.iter().filter_map(|unit| paths.get(unit.place).cloned()).collect();
    let mut warnings = Vec::from_iter(never_fails(&paths, units));
    for (path, unit) in paths.iter().zip(units) {
        warnings.extend(path.expressions().flat_map(unknown_qualifiers));
        warnings.extend(variables::bare_bools(path));
        warnings.extend(variables::never_set(path, &unit.program));
        warnings.extend(numbers::header_row(path));
        warnings.extend(numbers::unchecked_comparisons(path));
    }
    warnings.sort_by_key(|warning| warning.span.start);
    warnings
}

fn never_fails(paths: &[CsvPath], units: &[Unit]) -> Option<Diagnostic> {
    let fails = |instruction: &Instruction| {
        matches!(instruction, Instruction::Mark(Mark::Failed | Mark::FailedAll) | Instruction::Exit(End::Raise))
    };
    let can_fail = |program: &Program| {
        program.plans().any(|plan| Phase::ALL.iter().any(|&phase| plan.code(phase).iter().any(fails)))
    };
    let shapes_lines = |path: &CsvPath| path.calls(EDITS) || path.modes.keep_unmatched || path.modes.no_matches;
    if units.iter().any(|unit| unit.runs && can_fail(&unit.program)) || paths.iter().any(shapes_lines) {
        return None;
    }
    let path = paths.iter().find(|path| !path.modes.no_run)?;
    let help = match path.modes.on_error.fail {
        true => {
            "a line that does not match is not an error, which suits `collect`; to validate, write `not(test) -> fail()`"
        }
        false => "the validation mode says `no-fail`, so errors leave the file valid; drop that word, or call `fail()`",
    };
    Some(Diagnostic::warning("never-fails", "no line can make the file invalid", path.scan_span.clone()).help(help))
}

/// The first unknown word after a function or a variable is its label, and any other is ignored.
fn unknown_qualifiers(expr: &Expr) -> impl Iterator<Item = Diagnostic> {
    let words = expr.name().map_or(&[][..], |name| &name.words).iter().enumerate();
    words.filter(|(_, (word, _))| !word.is_empty()).filter_map(|(place, (word, span))| {
        let spellings = || Qualifier::ALL.iter().map(|&(spelling, _)| spelling);
        let is_header = matches!(expr.kind, ExprKind::Header(_));
        let is_label = place == 0 && !is_header;
        if is_label && !spellings().any(|spelling| misspells(word, spelling)) {
            return None;
        }
        let outcome = if is_label { "is taken as a name" } else { "is ignored" };
        let help = match is_header {
            true => "a header whose name has a dot goes in quotes, as in `#\"unit.price\"`".to_owned(),
            false => format!("the qualifiers are {}", spellings().collect::<Vec<_>>().join(", ")),
        };
        let message = format!("`{word}` is not a qualifier, so it {outcome}");
        Some(Diagnostic::warning("unknown-qualifier", message, span.clone()).help(help).suggest(word, spellings()))
    })
}

fn misspells(label: &str, qualifier: &str) -> bool {
    let label = label.to_lowercase();
    let is_another_word =
        label.len() < SHORTEST_MISSPELLING || label.starts_with(qualifier) || !label.starts_with(&qualifier[..1]);
    label == qualifier || !is_another_word && strsim::osa_distance(&label, qualifier) == 1
}
