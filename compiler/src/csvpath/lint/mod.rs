//! Warns of csvpaths that compile, but probably do not mean what they say.
//!
//! Every run shows these warnings, so a lint stays silent wherever the rules may be meant as they are.

mod fields;
mod numbers;
mod variables;
mod votes;

use super::registry;
use super::syntax::{self, CsvPath, Expr, ExprKind, Qualifier};
use crate::Unit;
use crate::diagnostic::Diagnostic;

/// Shorter labels are too often a letter away from a qualifier, as `week` and `temp` are.
const SHORTEST_MISSPELLING: usize = 5;

/// The warnings about a rules file that compiled to `units`.
pub(crate) fn lint(source: &str, nesting_limit: usize, units: &[Unit]) -> Vec<Diagnostic> {
    let paths = syntax::parse(source, nesting_limit).tree;
    let paths: Vec<CsvPath> = units.iter().filter_map(|unit| paths.get(unit.place).cloned()).collect();
    let mut warnings = Vec::from_iter(first_record(&paths));
    for (path, unit) in paths.iter().zip(units) {
        // Of two warnings at one place, an unset variable is the cause, so it comes first.
        warnings.extend(unit.runs.then(|| variables::never_set(path, &unit.program)).into_iter().flatten());
        warnings.extend(of_text(path, source));
        warnings.extend(unit.runs.then(|| votes::idle_tests(path, &unit.program)).into_iter().flatten());
    }
    warnings.sort_by_key(|warning| warning.span.start);
    warnings
}

/// The warnings that need no plan. None is about a broken component.
pub(crate) fn of_text(path: &CsvPath, source: &str) -> Vec<Diagnostic> {
    let mut warnings = Vec::from_iter(path.expressions().flat_map(unknown_qualifiers));
    warnings.extend(fields::near_misses(path, source));
    warnings.extend(repeated_identity(path));
    warnings.extend(variables::bare_bools(path));
    // If it does not run, others may import it, and give it their variables, their scan and their purpose.
    if !path.modes.no_run {
        warnings.extend(numbers::header_row(path));
        warnings.extend(votes::dropping_edits(path));
    }
    warnings.retain(|warning| {
        let holder = path.components.partition_point(|component| component.span.end <= warning.span.start);
        path.components
            .get(holder)
            .is_none_or(|holder| holder.damage.is_none() || warning.span.start < holder.span.start)
    });
    warnings
}

fn repeated_identity(path: &CsvPath) -> Option<Diagnostic> {
    let (written, own) = path.repeated_identity.as_ref().zip(path.identity.as_ref())?;
    let message = format!("another csvpath has the identity `{written}` too, so this one goes by `{own}`");
    Some(Diagnostic::warning("identity", message, path.scan_span.clone()).help("give each csvpath an `id:` of its own"))
}

/// A scan from line 1 is meant to pass over a header row. The caller drops this warning for data that has one.
fn first_record(paths: &[CsvPath]) -> Option<Diagnostic> {
    let running = || paths.iter().filter(|path| !path.modes.no_run);
    if running().any(|path| path.scan == [0..=0]) {
        return None;
    }
    let span = running().find(|path| path.scan == [1..=u64::MAX])?.scan_span.clone();
    let message = "JSONL has no header row, so this scan passes over the first record";
    Some(Diagnostic::warning("first-record", message, span).help("scan `[*]`"))
}

/// The arguments, if it calls one of these functions by any of its names.
fn arguments<'e>(expr: &'e Expr, functions: &[&str]) -> Option<&'e [Expr]> {
    let ExprKind::Call(name, args) = &expr.kind else { return None };
    registry::find(&name.text)?.names.iter().any(|name| functions.contains(name)).then_some(args)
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
