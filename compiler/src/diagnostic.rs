//! What the compiler has to say about a place in a rules file.

use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use shardpath_scalar::text::{nearest, redact};

/// A range of bytes in a rules file.
pub type Span = Range<usize>;

/// A rules file, or a group of csvpaths.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceFile {
    /// Its name, for messages.
    pub name: String,
    /// Its rules.
    pub text: String,
}

/// A syntax tree, with the mistakes in its text.
#[derive(Debug, Clone)]
pub struct Parse<T> {
    /// All that could be told. It is whole if there are no errors.
    pub tree: T,
    /// The first mistakes in the order of the text, one to a place.
    pub errors: Vec<Diagnostic>,
}

impl<T> Parse<T> {
    pub(crate) fn new(tree: T, mut errors: Vec<Diagnostic>) -> Self {
        errors.sort_by_key(|error| error.span.start);
        errors.dedup_by_key(|error| error.span.start);
        errors.truncate(MAX_MISTAKES);
        Self { tree, errors }
    }

    /// The tree, if it is whole.
    ///
    /// # Errors
    /// The mistakes, if there are any.
    pub fn into_result(self) -> Result<T, Vec<Diagnostic>> {
        if self.errors.is_empty() { Ok(self.tree) } else { Err(self.errors) }
    }
}

/// A parser gives up after this many mistakes: the later ones are mostly echoes.
pub(crate) const MAX_MISTAKES: usize = 20;

/// Whether a diagnostic keeps the rules from running.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// The rules do not compile.
    Error,
    /// The rules compile, but probably do not mean what they say.
    Warning,
}

/// A mistake in a rules file, or a doubt about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether the rules can still run.
    pub severity: Severity,
    /// A stable name for the kind of mistake.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The file that it is in. None stands for rules that were handed over as text alone.
    pub file: Option<Arc<SourceFile>>,
    /// Where it is in that file.
    pub span: Span,
    /// How to fix it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A mistake that keeps the rules from running.
    pub fn error(code: &'static str, message: impl Into<String>, span: Span) -> Self {
        let message = redact(&message.into()).into_owned();
        Self { severity: Severity::Error, code, message, file: None, span, help: None }
    }

    /// A doubt that lets the rules run.
    pub fn warning(code: &'static str, message: impl Into<String>, span: Span) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message, span) }
    }

    /// Sets the advice.
    #[must_use]
    pub fn help(self, text: impl Into<String>) -> Self {
        Self { help: Some(text.into()), ..self }
    }

    /// Replaces the advice with "did you mean", if one of the candidates is close to `wanted`.
    #[must_use]
    pub fn suggest<'a>(self, wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(wanted, candidates) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// The line and the column, in characters, where the span starts. Both count from 1.
    ///
    /// `source` serves if it has no [file](Self::file).
    pub fn position(&self, source: &str) -> (usize, usize) {
        position(self.file.as_ref().map_or(source, |file| &file.text), self.span.start)
    }

    /// The message, the lines with the span underlined, and the advice. No line end follows.
    ///
    /// `source` and `file_name` serve if it has no [file](Self::file).
    pub fn render(&self, source: &str, file_name: &str, colour: bool) -> String {
        let (source, file_name) = self.file.as_ref().map_or((source, file_name), |file| (&file.text, &file.name));
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let (source, mark) = (&*redact(source), mark_len(source));
        let [start, end] = [self.span.start, self.span.end].map(|at| source.floor_char_boundary(at).max(mark) - mark);
        let snippet = Snippet::source(&source[mark..]).path(file_name);
        let group = level
            .primary_title(&self.message)
            .id(self.code)
            .element(snippet.annotation(AnnotationKind::Primary.span(start..end)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// The line and the column, in characters, of a byte. Both count from 1.
pub fn position(source: &str, byte: usize) -> (usize, usize) {
    let before = &source[..source.floor_char_boundary(byte)];
    let before = &before[mark_len(before)..];
    let line = before.rsplit_once('\n').map_or(before, |(_, line)| line);
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}

/// Text that breaks a grammar.
pub(crate) fn mistake(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error("syntax", message, span)
}

pub(crate) fn nested_too_deep(what: &str, limit: usize, span: Span) -> Diagnostic {
    let message = format!("{what} are nested more than {limit} deep, the limit that `--max-nesting` sets");
    Diagnostic::error("nesting-limit", message, span)
}

/// The tree, or else the first mistakes in the order of the text, one to a place.
pub(crate) fn unless_mistaken<T>(tree: T, mistakes: Vec<Diagnostic>) -> Result<T, Vec<Diagnostic>> {
    Parse::new(tree, mistakes).into_result()
}

/// The length of the byte order mark that starts `source`, if one does.
pub(crate) fn mark_len(source: &str) -> usize {
    if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renders_a_snippet_with_a_suggestion() {
        let source = "$[*][\r\n  lenght(#a)\r\n]";
        let unknown = Diagnostic::error("unknown-function", "no such function", 9..15).suggest("lenght", ["length"]);
        let expected = "\
error[unknown-function]: no such function
 --> rules.csvpath:2:3
  |
2 |   lenght(#a)
  |   ^^^^^^
  |
  = help: did you mean `length`?";
        assert_eq!(unknown.render(source, "rules.csvpath", false), expected);
        assert!(unknown.render(source, "rules.csvpath", true).contains('\u{1b}'));
        assert_eq!(unknown.position(source), (2, 3));
    }

    #[test]
    fn keeps_its_advice_when_no_candidate_is_close() {
        let doubt = Diagnostic::warning("doubt", "hm", 0..0).help("advice").suggest("frobnicate", ["yes"]);
        assert_eq!(doubt.help.as_deref(), Some("advice"));
        assert!(doubt.render("", "f", false).starts_with("warning[doubt]: hm"));
    }

    #[test]
    fn columns_count_characters_and_not_the_byte_order_mark() {
        let source = "\u{feff}é x";
        let mistake = Diagnostic::error("syntax", "here", 6..7);
        assert_eq!(mistake.position(source), (1, 3));
        assert!(mistake.render(source, "f", false).contains("f:1:3"));
    }
}
