//! The general engine for regular patterns, whose time is linear in the text.

use std::cell::RefCell;
use std::sync::OnceLock;

use regex_automata::util::captures::Captures;
use regex_automata::{Input, meta};
use regex_syntax::hir::Hir;
use thread_local::ThreadLocal;

use super::rewrite::for_ascii;

#[derive(Debug)]
pub(super) struct Linear {
    hir: Hir,
    ascii: LazyRegex,
    /// Unicode classes take milliseconds to compile, and most files never need them.
    unicode: LazyRegex,
}

#[derive(Debug, Default)]
struct LazyRegex {
    regex: OnceLock<meta::Regex>,
    /// The regex's own pool makes all threads but one take a lock for each search.
    scratch: ThreadLocal<RefCell<SearchCache>>,
}

/// Aligned so that two threads' scratch never shares a cache line.
#[derive(Debug)]
#[repr(align(128))]
struct SearchCache {
    cache: meta::Cache,
    captures: Captures,
}

impl Linear {
    pub fn new(hir: Hir) -> Linear {
        Linear { hir, ascii: LazyRegex::default(), unicode: LazyRegex::default() }
    }

    fn search<T>(&self, text: &str, search: impl FnOnce(&meta::Regex, &mut SearchCache) -> T) -> T {
        let is_ascii = text.is_ascii();
        let engine = if is_ascii { &self.ascii } else { &self.unicode };
        let regex = engine.regex.get_or_init(|| if is_ascii { build(&for_ascii(&self.hir)) } else { build(&self.hir) });
        let fresh = || RefCell::new(SearchCache { cache: regex.create_cache(), captures: regex.create_captures() });
        search(regex, &mut engine.scratch.get_or(fresh).borrow_mut())
    }

    fn with_captures<T>(&self, text: &str, read: impl FnOnce(&Captures) -> T) -> T {
        self.search(text, |regex, scratch| {
            regex.search_captures_with(&mut scratch.cache, &Input::new(text), &mut scratch.captures);
            read(&scratch.captures)
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        let input = Input::new(text).earliest(true);
        self.search(text, |regex, scratch| regex.search_half_with(&mut scratch.cache, &input).is_some())
    }

    pub fn group<'t>(&self, text: &'t str, n: usize) -> Option<&'t str> {
        let span = match n {
            0 => self.search(text, |regex, scratch| regex.search_with(&mut scratch.cache, &Input::new(text)))?.span(),
            _ => self.with_captures(text, |captures| captures.get_group(n))?,
        };
        text.get(span.range())
    }

    pub fn expand(&self, text: &str, template: &str, out: &mut String) -> bool {
        self.with_captures(text, |captures| {
            if captures.is_match() {
                captures.interpolate_string_into(text, template, out);
            }
            captures.is_match()
        })
    }
}

fn build(hir: &Hir) -> meta::Regex {
    let built = meta::Builder::new().configure(meta::Config::new().nfa_size_limit(None)).build_from_hir(hir);
    built.expect("only its size can fail a pattern, and that was checked")
}
