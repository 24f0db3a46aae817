//! Finds the calls that fit no function: unknown names, and wrong numbers or kinds of arguments.

use std::collections::HashSet;

use super::registry::{self, Count, Kinds};
use super::syntax::{CsvPath, Expr, ExprKind, Name};
use crate::diagnostic::Diagnostic;

const KIND_NAMES: [(Kinds, &str); 6] = [
    (Kinds::LITERAL, "a literal"),
    (Kinds::HEADER, "a header"),
    (Kinds::VARIABLE, "a variable"),
    (Kinds::FUNCTION, "a function call"),
    (Kinds::EQUALITY, "an equality"),
    (Kinds::REFERENCE, "a reference"),
];

pub(super) fn check(path: &CsvPath) -> Vec<Diagnostic> {
    let mistakes = path.expressions().filter_map(|expr| match &expr.kind {
        ExprKind::Call(name, args) => check_call(expr, name, args),
        _ => None,
    });
    mistakes.collect()
}

/// Results and output files are named by identity, so two csvpaths cannot share one.
pub(super) fn repeated_identities<'p>(ids: impl Iterator<Item = (String, &'p CsvPath)>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let repeats = ids.filter(|(id, _)| !seen.insert(id.clone())).map(|(id, path)| {
        Diagnostic::error("identity", format!("an earlier csvpath has the identity `{id}` too"), path.scan_span.clone())
            .help("give each csvpath an `id:` of its own")
    });
    repeats.collect()
}

pub(super) fn kind_of(expr: &Expr) -> Kinds {
    match expr.kind {
        ExprKind::Term(_) => Kinds::LITERAL,
        ExprKind::Header(_) => Kinds::HEADER,
        ExprKind::Variable(_) => Kinds::VARIABLE,
        ExprKind::Call(..) => Kinds::FUNCTION,
        ExprKind::Reference(_) => Kinds::REFERENCE,
        ExprKind::Equality(..) | ExprKind::Assignment(..) => Kinds::EQUALITY,
    }
}

fn check_call(call: &Expr, name: &Name, args: &[Expr]) -> Option<Diagnostic> {
    let function = &name.text;
    let Some(entry) = registry::find(function) else {
        let names = registry::entries().flat_map(|entry| entry.names.iter().copied());
        let unknown =
            Diagnostic::error("unknown-function", format!("there is no function `{function}`"), name.span.clone());
        return Some(unknown.help("`shardpath functions` lists them all").suggest(function, names));
    };
    let takes = entry.takes();
    let usage = format!("it is called as {}", entry.signature(function));
    let least = takes.iter().filter(|takes| takes.count == Count::One).count();
    let most = takes.iter().all(|takes| takes.count != Count::Any).then_some(takes.len());
    if args.len() < least || most.is_some_and(|most| args.len() > most) {
        let wanted = match most {
            Some(0) => "no arguments".to_owned(),
            Some(most) if most == least => arguments(most),
            Some(most) if args.len() > most => format!("at most {}", arguments(most)),
            _ => format!("at least {}", arguments(least)),
        };
        let message = format!("`{function}` takes {wanted}, not {}", args.len());
        return Some(Diagnostic::error("arguments", message, call.span.clone()).help(usage));
    }
    let places = takes.iter().chain(takes.last().into_iter().cycle());
    let (arg, takes) = args.iter().zip(places).find(|(arg, takes)| !takes.kinds.has(kind_of(arg)))?;
    let message =
        format!("`{}` of `{function}` must be {}, not {}", takes.name, describe(takes.kinds), describe(kind_of(arg)));
    Some(Diagnostic::error("arguments", message, arg.span.clone()).help(usage))
}

fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}

/// The kinds in words, such as "a header or a variable".
pub(super) fn describe(kinds: Kinds) -> String {
    let names: Vec<&str> = KIND_NAMES.iter().filter(|(kind, _)| kinds.has(*kind)).map(|&(_, name)| name).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}
