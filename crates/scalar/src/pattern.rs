//! Regular expressions in the dialects of Python 3.11, Java and Rust.
//!
//! A match goes to the first of three engines that can decide it: a small table, a linear-time
//! engine for any text, and a backtracker for what is not regular. The last two are built when first needed.

mod backtracker;
mod class;
mod dfa;
mod java;
mod java_class;
mod linear;
mod pairs;
mod parser;
mod python;
mod rewrite;
mod rust;
#[cfg(test)]
mod tests;
mod tree;

use std::fmt;

use backtracker::Backtracker;
use dfa::Dfa;
use linear::Linear;
use parser::Parser;
use tree::Quirks;

/// The dialect that a pattern is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// Python 3.11's `re`.
    #[default]
    Python,
    /// Java 17's `java.util.regex`.
    Java,
    /// Rust's `regex`, where a bare `[:alpha:]` also means `[[:alpha:]]`.
    Rust,
}

/// Bounds on the memory and time that a pattern may take.
#[derive(Clone, Copy, Debug)]
pub struct PatternLimits {
    /// The estimated size in bytes of the compiled pattern.
    pub size: usize,
    /// The backtracking steps of one search.
    pub backtrack_steps: usize,
}

impl Default for PatternLimits {
    fn default() -> Self {
        PatternLimits { size: 32 << 20, backtrack_steps: 1_000_000 }
    }
}

impl PatternLimits {
    /// Refuses an automaton of `size` bytes, allowing for the record of every group that each state needs.
    fn admit(self, size: usize, groups: usize) -> Result<(), PatternError> {
        if size.saturating_mul(1 + groups / 8) <= self.size {
            return Ok(());
        }
        Err(PatternError {
            message: format!(
                "the pattern would compile to more than {} bytes; --max-regex-size raises this limit",
                self.size
            ),
            offset: None,
        })
    }
}

/// How to read and match a pattern.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatternOptions {
    /// The dialect.
    pub syntax: Syntax,
    /// Match the whole text instead of searching it.
    pub whole: bool,
    /// As if the pattern began with `(?i)`.
    pub ignore_case: bool,
    /// Bounds on memory and time.
    pub limits: PatternLimits,
}

/// Why a pattern was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError {
    /// What is wrong.
    pub message: String,
    /// The byte of the source where it is wrong, if one place is to blame.
    pub offset: Option<usize>,
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.offset.map_or(Ok(()), |offset| write!(f, " at byte {offset}"))
    }
}

impl std::error::Error for PatternError {}

/// A search gave up undecided, because it passed [`PatternLimits::backtrack_steps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the pattern needs too much backtracking on this text; --max-backtracking raises this limit")]
pub struct BacktrackLimit;

/// A compiled pattern. Threads share it without contention: each gets its own scratch space.
#[derive(Debug)]
pub struct Pattern {
    table: Option<Dfa>,
    engines: Engines,
    group_count: usize,
}

#[derive(Debug)]
enum Engines {
    Linear(Box<Linear>),
    /// The linear engine is exact except on the texts that `Quirks` picks out.
    Both(Box<Linear>, Quirks, Box<Backtracker>),
    Backtracker(Box<Backtracker>),
}

enum Searcher<'p> {
    Linear(&'p Linear),
    Backtracker(&'p Backtracker),
}

impl Pattern {
    /// Compiles `source`. All syntax and size errors are found here.
    pub fn new(source: &str, options: PatternOptions) -> Result<Pattern, PatternError> {
        let (tree, group_count) = match options.syntax {
            Syntax::Python => Parser::<python::Python>::parse(source, options)?,
            Syntax::Java => Parser::<java::Java>::parse(source, options)?,
            Syntax::Rust => {
                let hir = rust::parse(source, options)?;
                let (table, group_count) = (Dfa::new(&hir, Quirks::NONE), hir.properties().explicit_captures_len());
                return Ok(Pattern { table, engines: Engines::Linear(Linear::new(hir).into()), group_count });
            }
        };
        let mut quirks = Quirks::NONE;
        let Some(hir) = tree.to_hir(&mut quirks) else {
            let backtracker = Backtracker::checked(tree, options.limits)?;
            return Ok(Pattern { table: None, engines: Engines::Backtracker(backtracker.into()), group_count });
        };
        let table = Dfa::new(&hir, quirks);
        let engines = match quirks {
            Quirks::NONE => Engines::Linear(Linear::new(hir).into()),
            _ => Engines::Both(Linear::new(hir).into(), quirks, Backtracker::lazy(tree, options.limits).into()),
        };
        Ok(Pattern { table, engines, group_count })
    }

    /// Whether the pattern matches `text`.
    #[inline(always)]
    pub fn is_match(&self, text: &str) -> Result<bool, BacktrackLimit> {
        match self.table.as_ref().and_then(|table| table.decide(text.as_bytes())) {
            Some(verdict) => Ok(verdict),
            None => self.is_match_in_general(text),
        }
    }

    fn is_match_in_general(&self, text: &str) -> Result<bool, BacktrackLimit> {
        match self.engine_for(text) {
            Searcher::Linear(linear) => Ok(linear.is_match(text)),
            Searcher::Backtracker(backtracker) => backtracker.is_match(text),
        }
    }

    /// Group `n` of the first match, 0 being the match itself. `None` if there is no match, no such group, or the
    /// group took no part in the match.
    pub fn group<'t>(&self, text: &'t str, n: usize) -> Result<Option<&'t str>, BacktrackLimit> {
        if self.table.as_ref().and_then(|table| table.decide(text.as_bytes())) == Some(false) {
            return Ok(None);
        }
        match self.engine_for(text) {
            Searcher::Linear(linear) => Ok(linear.group(text, n)),
            Searcher::Backtracker(backtracker) => backtracker.group(text, n),
        }
    }

    /// The number of capturing groups, not counting group 0.
    pub fn group_count(&self) -> usize {
        self.group_count
    }

    /// Appends `template` to `out`, with `$1`, `$name` and `${name}` filled from the first match and `$$` as `$`.
    /// False, with nothing appended, if there is no match. Templates belong to [`Syntax::Rust`]; in the other
    /// dialects this is always false for a pattern that needs backtracking.
    pub fn expand(&self, text: &str, template: &str, out: &mut String) -> bool {
        matches!(self.engine_for(text), Searcher::Linear(linear) if linear.expand(text, template, out))
    }

    fn engine_for(&self, text: &str) -> Searcher<'_> {
        match &self.engines {
            Engines::Both(_, quirks, backtracker) if quirks.affect(text) => Searcher::Backtracker(backtracker),
            Engines::Linear(linear) | Engines::Both(linear, ..) => Searcher::Linear(linear),
            Engines::Backtracker(backtracker) => Searcher::Backtracker(backtracker),
        }
    }
}
