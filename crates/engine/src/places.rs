//! Names places in a rules file for people.

use std::borrow::Cow;

use shardpath_compiler::Unit;
use shardpath_compiler::diagnostic::Span;
use shardpath_scalar::text::redact;

/// The most characters of a rule that stand for it in a table.
const EXCERPT_LENGTH: usize = 60;

/// A rules file, with where its lines start.
pub struct Places<'s> {
    source: Cow<'s, str>,
    line_starts: Vec<usize>,
}

impl<'s> Places<'s> {
    /// Finds the lines of the text.
    pub fn new(source: &'s str) -> Self {
        let starts = memchr::memchr_iter(b'\n', source.as_bytes()).map(|end| end + 1);
        Self { source: redact(source), line_starts: std::iter::once(0).chain(starts).collect() }
    }

    /// The line on which the span starts, from 1.
    pub fn line(&self, span: &Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    /// The start of the span's text, on one line.
    pub fn excerpt(&self, span: &Span) -> String {
        let words = self.source.get(span.clone()).unwrap_or_default().split_whitespace();
        let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
        let start: String = characters.by_ref().take(EXCERPT_LENGTH).collect();
        if characters.next().is_some() { start + "…" } else { start }
    }
}

/// Which of the program's top-level rules holds this byte.
pub fn rule_at(unit: &Unit, byte: usize) -> Option<usize> {
    let place = unit.rules.partition_point(|rule| rule.end <= byte);
    unit.rules.get(place).is_some_and(|rule| rule.contains(&byte)).then_some(place)
}
