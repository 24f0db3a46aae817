//! Traps with variables.

use std::collections::{BTreeSet, HashSet};

use shardpath_vm::kernels::variables::load_key;
use shardpath_vm::{Effect, Instruction, Program, Target};

use crate::csvpath::registry::{self, Vote};
use crate::csvpath::syntax::{Component, CsvPath, Expr, ExprKind, Qualifier, Scope, TemplatePiece, parse_template};
use crate::diagnostic::Diagnostic;

const VOTE_TAKERS: &[&str] = &["not", "and", "or"];
/// The forms whose value is `True` or `False`. A function that is one kernel declares that itself.
const TESTS: &[&str] = &[
    "not",
    "and",
    "or",
    "in",
    "exact",
    "all",
    "any",
    "missing",
    "empty",
    "has_dups",
    "failed",
    "valid",
    "matches",
    "last",
    "firstline",
    "firstscan",
    "firstmatch",
    "after_blank",
];

/// A variable votes yes unless it is None, so one that holds `False` does too.
pub(super) fn bare_bools(path: &CsvPath) -> Vec<Diagnostic> {
    let bools = path.expressions().filter_map(|expr| match &expr.kind {
        ExprKind::Assignment(name, value) if may_be_false(value) => Some((&name.text, name.label())),
        _ => None,
    });
    let bools: HashSet<_> = bools.collect();
    let arguments = path.expressions().filter_map(|expr| expr.call_of(VOTE_TAKERS)).flat_map(|(_, args)| args);
    let warnings = path.components.iter().flat_map(Component::roots).chain(arguments).filter_map(|voter| {
        let ExprKind::Variable(name) = &voter.kind else { return None };
        (bools.contains(&(&name.text, name.label())) && !name.has(Qualifier::AsBool)).then(|| {
            let variable = name.label().map_or(format!("@{}", name.text), |key| format!("@{}.{key}", name.text));
            Diagnostic::warning(
                "bool-vote",
                format!("`{variable}` votes yes even when it is False"),
                voter.span.clone(),
            )
            .help(format!("a variable votes on whether it is set; to vote on its truth, write `{variable}.asbool`"))
        })
    });
    warnings.collect()
}

fn may_be_false(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Header(name) => name.has(Qualifier::AsBool),
        ExprKind::Call(..) if value.call_of(&["yes", "true"]).is_some() => false,
        ExprKind::Call(name, _) => registry::find(&name.text).is_some_and(|entry| {
            matches!(entry.vote, Vote::Value) || entry.names.iter().any(|name| TESTS.contains(name))
        }),
        _ => false,
    }
}

/// The first read of each variable that nothing sets, in an expression or in printed text.
pub(super) fn never_set(path: &CsvPath, program: &Program) -> Vec<Diagnostic> {
    let Some(mut set) = written(program) else { return Vec::new() };
    // The program has lost the code that can never run, but a variable that such code sets is no slip of the pen.
    set.extend(path.expressions().filter_map(|expr| match &expr.kind {
        ExprKind::Assignment(name, _) => Some(name.text.as_str()),
        _ => None,
    }));
    let mut warned = HashSet::new();
    let reads = path.expressions().flat_map(reads).filter(|(name, _)| !set.contains(name.as_str()));
    let warnings = reads.filter(|(name, _)| warned.insert(name.clone())).map(|(name, place)| {
        Diagnostic::warning(
            "unset-variable",
            format!("the variable `{name}` is read, but never set"),
            place.span.clone(),
        )
        .help(format!("set it with `@{name} = ...`, or write `#{name}` for a header"))
        .suggest(&name, set.iter().copied())
    });
    warnings.collect()
}

/// The variables that the program writes, unless it may write any.
fn written(program: &Program) -> Option<BTreeSet<&str>> {
    let mut names = BTreeSet::new();
    for plan in program.plans() {
        for &instruction in &plan.sequential {
            let Instruction::Call { kernel, target, .. } = instruction else { continue };
            let kernel = plan.kernels[usize::from(kernel)];
            // Reading a key makes its table, which is not setting it.
            if kernel.effect == Effect::Writes && !std::ptr::eq(kernel, &load_key::KERNEL) {
                let Target::Fixed(variable) = target else { return None };
                names.extend(program.variables[usize::from(variable.0)].as_deref());
            }
        }
    }
    Some(names)
}

/// The variables that the expression itself reads, and where.
fn reads(expr: &Expr) -> Vec<(String, &Expr)> {
    if let ExprKind::Variable(name) = &expr.kind {
        return vec![(name.text.clone(), expr)];
    }
    let Some((_, [text, ..])) = expr.call_of(&["print", "error", "warn"]) else { return Vec::new() };
    let references =
        parse_template(text.literal_text().unwrap_or_default()).into_iter().filter_map(|piece| match piece {
            TemplatePiece::Reference { root, scope: Scope::Variables, name, .. } if root.is_empty() => {
                Some((name, text))
            }
            _ => None,
        });
    references.collect()
}
