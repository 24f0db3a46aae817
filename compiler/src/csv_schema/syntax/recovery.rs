//! How reading goes on after a mistake: at the next check of its line, and at the next column.
//!
//! A line reports nothing after the first mistake that leaves its meaning in doubt.

use super::ExprKind;
use super::parser::{Parsed, Parser, is_line_end, is_name};
use crate::cursor::SourceCursor;
use crate::diagnostic::Diagnostic;

impl Parser<'_> {
    /// Reports a mistake that leaves the rest of its line in doubt.
    pub(super) fn fail(&mut self, mistake: Diagnostic) {
        if self.lost_at.is_none() {
            self.mistakes.push(mistake);
            self.lost_at = Some(self.mistakes.len());
        }
    }

    pub(super) fn abandon_line(&mut self, mistake: Diagnostic) {
        self.fail(mistake);
        self.skip_line();
    }

    pub(super) fn skip_line(&mut self) {
        self.cursor.take_while(|c| !is_line_end(c));
    }

    /// Reads a `)`, or does without it.
    pub(super) fn close(&mut self) {
        if let Err(missing) = self.expect(")") {
            self.fail(*missing);
        }
    }

    /// Passes the term at `start`, going by its parentheses and quotes. A second broken one takes the whole line.
    pub(super) fn skip_term(&mut self, start: usize, mistake: Diagnostic) -> ExprKind {
        if self.lost_at.is_some() || self.cursor.since(start).contains(is_line_end) {
            self.abandon_line(mistake);
            return ExprKind::Invalid;
        }
        self.fail(mistake);
        self.cursor = self.cursor.to(start);
        if self.at_line_end() {
            return ExprKind::Invalid;
        }
        let (mut depth, mut is_quoted) = (0, false);
        while let Some(next) = self.cursor.peek().filter(|&next| !is_line_end(next)) {
            match next {
                '"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                ')' | ',' | ' ' | '\t' if depth == 0 => break,
                '(' => depth += 1,
                ')' => depth -= 1,
                _ => {}
            }
            self.cursor.bump();
        }
        ExprKind::Invalid
    }

    /// Reads something that lies on one line, unless a string in it does not. After a failure, it passes the line.
    pub(super) fn line<T>(&mut self, mut read: impl FnMut(&mut Self) -> Parsed<T>) -> Option<T> {
        let (start, columns) = (self.cursor.clone(), self.defined.len());
        let mut result = read(self).map_err(|mistake| self.fail(*mistake)).ok();
        let Some(reported) = self.lost_at else { return result };
        if self.cursor.since(start.at()).contains(is_line_end) {
            let help = "a string on an earlier line runs on into this one: is its closing `\"` missing?";
            self.mistakes[reported - 1].help = Some(help.to_owned());
            if resumes(next_line(start.clone())) {
                self.cursor = start;
                self.defined.truncate(columns);
                result = read(self).ok();
            }
        }
        self.skip_line();
        self.mistakes.truncate(reported);
        self.lost_at = None;
        self.lost_lines += 1;
        result
    }

    /// Takes a comment that is never closed to end at the next line that looks like a column.
    pub(super) fn skip_unclosed_comment(&mut self) {
        self.guessing_from.get_or_insert(self.mistakes.len());
        self.cursor = next_line(self.cursor.clone());
        while self.cursor.peek().is_some() && !starts_column(self.cursor.clone()) {
            self.cursor = next_line(self.cursor.clone());
        }
    }
}

/// The start of the next line that is not blank.
fn next_line(mut cursor: SourceCursor) -> SourceCursor {
    cursor.take_while(|c| !is_line_end(c));
    cursor.skip_space();
    cursor
}

/// Whether a line looks like a part of a schema, and not like the rest of a string.
fn resumes(line: SourceCursor) -> bool {
    ["//", "/*", "@"].iter().any(|sign| line.rest().starts_with(sign)) || starts_column(line)
}

/// Whether a name and a colon come next.
pub(super) fn starts_column(mut cursor: SourceCursor) -> bool {
    let has_name = match cursor.eat("\"") {
        true => !cursor.take_while(|c| c != '"' && !is_line_end(c)).is_empty() && cursor.eat("\""),
        false => !cursor.take_while(is_name).is_empty(),
    };
    cursor.take_while(|c| matches!(c, ' ' | '\t'));
    has_name && cursor.eat(":")
}
