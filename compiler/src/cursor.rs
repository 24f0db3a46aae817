//! A place in a rules file, for the lexers.

use crate::diagnostic::Span;

/// Walks over a part of a file, and counts its offsets from the start of the whole.
#[derive(Debug, Clone)]
pub(crate) struct SourceCursor<'s> {
    source: &'s str,
    at: usize,
}

impl<'s> SourceCursor<'s> {
    pub fn new(source: &'s str, part: Span) -> Self {
        Self { source: &source[..part.end], at: part.start }
    }

    pub fn at(&self) -> usize {
        self.at
    }

    /// A cursor at another offset of the same part, or before it.
    pub fn to(&self, at: usize) -> Self {
        Self { at, ..*self }
    }

    pub fn to_end(&self) -> Self {
        self.to(self.source.len())
    }

    pub fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    pub fn text(&self, span: Span) -> &'s str {
        &self.source[span]
    }

    pub fn since(&self, start: usize) -> &'s str {
        &self.source[start..self.at]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// The span of the next character, which is empty at the end.
    pub fn here(&self) -> Span {
        self.at..self.at + self.peek().map_or(0, char::len_utf8)
    }

    pub fn advance(&mut self, bytes: usize) -> &'s str {
        self.at += bytes;
        self.since(self.at - bytes)
    }

    pub fn bump(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.at += next.len_utf8();
        Some(next)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.at += text.len();
        }
        found
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'s str {
        let rest = self.rest();
        self.advance(rest.find(|c| !wanted(c)).unwrap_or(rest.len()))
    }

    /// Passes `end` and gives what stood before it. Without an `end` it stays where it is.
    pub fn take_through(&mut self, end: &str) -> Option<&'s str> {
        let (inside, _) = self.rest().split_once(end)?;
        self.at += inside.len() + end.len();
        Some(inside)
    }

    pub fn skip_space(&mut self) -> &'s str {
        self.take_while(char::is_whitespace)
    }
}
