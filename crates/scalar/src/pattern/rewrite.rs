//! Operations on the regular form of a pattern.

use regex_syntax::hir::{self, Hir, HirKind, Look};

use super::class;

/// A pattern that does the same as `hir` on ASCII texts, and is far quicker to compile.
pub(super) fn for_ascii(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Class(hir::Class::Unicode(all)) => {
            let mut ascii = class::range(0, 0x7f);
            ascii.intersect(all);
            Hir::class(hir::Class::Unicode(ascii))
        }
        HirKind::Look(look) => Hir::look(match look {
            Look::WordUnicode => Look::WordAscii,
            Look::WordUnicodeNegate => Look::WordAsciiNegate,
            Look::WordStartUnicode => Look::WordStartAscii,
            Look::WordEndUnicode => Look::WordEndAscii,
            Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
            Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
            other => *other,
        }),
        HirKind::Repetition(repeat) => Hir::repetition(repeat.with(for_ascii(&repeat.sub))),
        HirKind::Capture(hir::Capture { index, name, sub }) => {
            Hir::capture(hir::Capture { index: *index, name: name.clone(), sub: Box::new(for_ascii(sub)) })
        }
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(for_ascii).collect()),
        HirKind::Alternation(branches) => alternation(branches.iter().map(for_ascii).collect()),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) => hir.clone(),
    }
}

/// How many ranges of its classes reach beyond ASCII.
pub(super) fn ranges_beyond_ascii(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Class(hir::Class::Unicode(class)) => class.iter().filter(|range| !range.end().is_ascii()).count(),
        other => other.subs().iter().map(ranges_beyond_ascii).sum(),
    }
}

/// An alternation that prefers its branches strictly in order.
///
/// `Hir::alternation` alone turns `a?a|a?b` into `a?(?:a|b)`, which finds `ab` before `a`. A last branch that never
/// matches has no prefix in common with the others, and so prevents that.
pub(super) fn alternation(mut branches: Vec<Hir>) -> Hir {
    if let [first, second, ..] = branches.as_slice()
        && let (HirKind::Concat(first), HirKind::Concat(second)) = (first.kind(), second.kind())
        && first.iter().zip(second).take_while(|(a, b)| a == b).any(|(shared, _)| varies_in_length(shared))
    {
        branches.push(Hir::fail());
    }
    Hir::alternation(branches)
}

fn varies_in_length(hir: &Hir) -> bool {
    hir.properties().minimum_len() != hir.properties().maximum_len()
}
