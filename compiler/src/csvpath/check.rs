//! Finds the calls that fit no function: unknown names, and wrong numbers or kinds of arguments.

use std::collections::HashSet;

use super::registry::{self, Arity, Function, Kinds};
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

/// Of a call that a mistake of syntax touches, only the name is checked: its arguments are in doubt.
pub(crate) fn check(path: &CsvPath) -> Vec<Diagnostic> {
    let mistakes = path.components.iter().flat_map(|component| {
        component.roots().flat_map(Expr::descendants).filter_map(|expr| {
            let ExprKind::Call(name, args) = &expr.kind else { return None };
            match registry::find(&name.text) {
                None => Some(unknown_function(name)),
                Some(_) if component.doubts(&expr.span) => None,
                Some(entry) => check_arguments(entry, expr, &name.text, args),
            }
        })
    });
    mistakes.collect()
}

/// Results and output files are named by identity, so two csvpaths cannot share one. The parser tells those of
/// a file apart, but one without an identity is named by its position among those that are chosen.
pub(crate) fn repeated_identities<'p>(ids: impl Iterator<Item = (String, &'p CsvPath)>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let repeats = ids.filter(|(id, _)| !seen.insert(id.clone())).map(|(id, path)| {
        Diagnostic::error("identity", format!("an earlier csvpath has the identity `{id}` too"), path.scan_span.clone())
            .help("give each csvpath an `id:` of its own")
    });
    repeats.collect()
}

pub(super) fn kind_of(expr: &Expr) -> Kinds {
    match expr.kind {
        ExprKind::Term(_) | ExprKind::Invalid => Kinds::LITERAL,
        ExprKind::Header(_) => Kinds::HEADER,
        ExprKind::Variable(_) => Kinds::VARIABLE,
        ExprKind::Call(..) => Kinds::FUNCTION,
        ExprKind::Reference(_) => Kinds::REFERENCE,
        ExprKind::Equality(..) | ExprKind::Assignment(..) => Kinds::EQUALITY,
    }
}

fn unknown_function(Name { text, span, .. }: &Name) -> Diagnostic {
    let names = registry::entries().flat_map(|entry| entry.names.iter().copied());
    let unknown = Diagnostic::error("unknown-function", format!("there is no function `{text}`"), span.clone());
    unknown.help("`shardpath functions` lists them all").suggest(text, names)
}

fn check_arguments(entry: &Function, call: &Expr, function: &str, args: &[Expr]) -> Option<Diagnostic> {
    let takes = entry.takes();
    let usage = format!("it is called as {}", entry.signature(function));
    let least = takes.iter().filter(|takes| takes.count == Arity::One).count();
    let most = takes.iter().all(|takes| takes.count != Arity::Any).then_some(takes.len());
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
