//! Sets of characters.

use std::sync::LazyLock;

pub(super) use regex_syntax::hir::ClassUnicode as Class;
use regex_syntax::hir::{self, ClassUnicodeRange, HirKind};
use regex_syntax::utf8::Utf8Sequences;

/// The compiled size of one automaton state, for estimates.
pub(super) const STATE_SIZE: usize = 32;

/// The class that `source` denotes in Rust's syntax, if it denotes one.
pub(super) fn lookup(source: &str) -> Option<Class> {
    match regex_syntax::parse(source).ok()?.into_kind() {
        HirKind::Class(hir::Class::Unicode(class)) => Some(class),
        HirKind::Class(hir::Class::Bytes(class)) => class.to_unicode_class(),
        HirKind::Literal(literal) => {
            let only: char = str::from_utf8(&literal.0).ok()?.parse().ok()?;
            Some(single(only.into()))
        }
        _ => None,
    }
}

/// [`lookup`] for the classes that this crate spells out.
pub(super) fn known(source: &'static str) -> Class {
    lookup(source).expect("a built-in class is valid")
}

/// The code points from `first` to `last`, less the surrogates, which no text holds.
pub(super) fn range(first: u32, last: u32) -> Class {
    let first = char::from_u32(first).unwrap_or('\u{e000}');
    let last = char::from_u32(last).unwrap_or('\u{d7ff}');
    Class::new((first <= last).then(|| ClassUnicodeRange::new(first, last)))
}

pub(super) fn single(code: u32) -> Class {
    range(code, code)
}

pub(super) fn any() -> Class {
    range(0, char::MAX.into())
}

/// The union of many classes, sorted once.
pub(super) fn union(classes: &[Class]) -> Class {
    Class::new(classes.iter().flat_map(Class::ranges).copied())
}

pub(super) fn negated_if(negated: bool, mut class: Class) -> Class {
    if negated {
        class.negate();
    }
    class
}

pub(super) fn contains(class: &Class, c: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
}

/// Adds the other case of each ASCII letter.
pub(super) fn fold_ascii(mut class: Class) -> Class {
    let mut letters = range(0, 0x7f);
    letters.intersect(&class);
    if let Some(mut letters) = letters.to_byte_class() {
        letters.case_fold_simple();
        class.union(&letters.to_unicode_class().unwrap_or_else(Class::empty));
    }
    class
}

/// Adds the other cases of each letter. Python and Java both count the Turkish `İ` and `ı` as cases of `i`.
pub(super) fn fold_unicode(mut class: Class) -> Class {
    const FORMS_OF_I: [char; 4] = ['I', 'i', 'İ', 'ı'];
    static CASED: LazyLock<Class> = LazyLock::new(|| known(r"\p{Changes_When_Casemapped}"));
    // Folding visits every code point of a range, so a wide one is cut down to the letters first.
    let mut letters = class.clone();
    if !letters.is_ascii() {
        letters.intersect(&CASED);
    }
    letters.case_fold_simple();
    class.union(&letters);
    if FORMS_OF_I.iter().any(|&i| contains(&class, i)) {
        class.union(&Class::new(FORMS_OF_I.map(|i| ClassUnicodeRange::new(i, i))));
    }
    class
}

/// An estimate of the bytes that `class` compiles to.
pub(super) fn size(class: &Class) -> usize {
    let sequences: usize = class.iter().map(|range| Utf8Sequences::new(range.start(), range.end()).count()).sum();
    STATE_SIZE + sequences * 16
}
