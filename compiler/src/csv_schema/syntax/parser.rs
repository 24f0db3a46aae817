//! The parser's state, and the smallest parts of the grammar.
//!
//! There is no lexer, because what a token is depends on where it stands: patterns and dates have rules of their own.

use indexmap::IndexMap;

use super::{ColumnRef, Literal, SchemaVersion, Span};
use crate::cursor::SourceCursor;
use crate::diagnostic::{Diagnostic, MAX_MISTAKES, mark_len, mistake, nested_too_deep};

pub(super) const VERSIONS: [(&str, SchemaVersion); 3] =
    [("1.0", SchemaVersion::V1_0), ("1.1", SchemaVersion::V1_1), ("1.2", SchemaVersion::V1_2)];

/// The error is a mistake that ends the reading of its check or its line. It is boxed to keep the frames of the recursion small.
pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(super) struct Parser<'s> {
    /// It rests at the end of the last token that was read, so that spans end there.
    pub cursor: SourceCursor<'s>,
    pub mistakes: Vec<Diagnostic>,
    pub version: SchemaVersion,
    /// The names of the columns so far, each with its index.
    pub defined: IndexMap<&'s str, usize>,
    /// The same for all columns, if an earlier pass has found them.
    known: Option<IndexMap<&'s str, usize>>,
    /// How many mistakes there were after the first one that left the rest of this line in doubt.
    pub lost_at: Option<usize>,
    /// How many lines were left in doubt.
    pub lost_lines: usize,
    /// How many mistakes there were when the rest of the text became a guess.
    pub guessing_from: Option<usize>,
    depth: usize,
    nesting_limit: usize,
}

pub(super) fn lookup<T: Copy>(table: &[(&str, T)], wanted: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == wanted).map(|&(_, meaning)| meaning)
}

pub(super) fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

pub(super) fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

impl<'s> Parser<'s> {
    pub fn new(source: &'s str, known: Option<IndexMap<&'s str, usize>>, nesting_limit: usize) -> Self {
        Self {
            cursor: SourceCursor::new(source, mark_len(source)..source.len()),
            mistakes: Vec::new(),
            version: SchemaVersion::default(),
            defined: IndexMap::new(),
            known,
            lost_at: None,
            lost_lines: 0,
            guessing_from: None,
            depth: 0,
            nesting_limit,
        }
    }

    /// A cursor at the next token of this line.
    pub fn ahead(&self) -> SourceCursor<'s> {
        let mut ahead = self.cursor.clone();
        ahead.take_while(|c| matches!(c, ' ' | '\t'));
        ahead
    }

    /// Moves to the next token of this line, and gives its offset.
    pub fn start(&mut self) -> usize {
        self.cursor = self.ahead();
        self.cursor.at()
    }

    pub fn span_from(&self, start: usize) -> Span {
        start..self.cursor.at()
    }

    /// Whether only a comment, or nothing, is left on this line.
    pub fn at_line_end(&self) -> bool {
        let rest = self.ahead().rest();
        rest.is_empty() || rest.starts_with(is_line_end) || rest.starts_with("//") || rest.starts_with("/*")
    }

    pub fn sees(&self, sign: &str) -> bool {
        self.ahead().eat(sign)
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let found = self.sees(sign);
        if found {
            self.start();
            self.cursor.eat(sign);
        }
        found
    }

    pub fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`")).into()) }
    }

    /// The letters and digits that come next, if any do.
    pub fn next_word(&self) -> &'s str {
        self.ahead().take_while(char::is_alphanumeric)
    }

    /// Reads a run of these characters, which may be empty.
    pub fn token(&mut self, wanted: impl Fn(char) -> bool) -> (&'s str, Span) {
        let start = self.start();
        (self.cursor.take_while(wanted), self.span_from(start))
    }

    /// The mistake of finding the next token where `what` should be.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let mut ahead = self.ahead();
        let start = ahead.at();
        if self.at_line_end() {
            return mistake(format!("expected {what} before the end of the line"), start..start);
        }
        if ahead.take_while(is_name).is_empty() {
            ahead.bump();
        }
        let found = ahead.since(start);
        let unexpected = mistake(format!("expected {what}, found `{found}`"), start..ahead.at());
        match found {
            "'" | "“" | "”" | "‘" | "’" => {
                unexpected.help("text stands in plain double quotes, `\"like this\"`")
            }
            _ => unexpected,
        }
    }

    /// Reads `"text"`, and gives the text with its place.
    pub fn string(&mut self) -> Parsed<(&'s str, Span)> {
        if !self.eat("\"") {
            return Err(self.expected("text in double quotes").into());
        }
        let start = self.cursor.at();
        let is_confined = self.lost_at.is_some() || self.guessing_from.is_some();
        let mut ahead = self.cursor.clone();
        let text = ahead.take_while(|c| c != '"' && !(is_confined && is_line_end(c)));
        if !ahead.eat("\"") {
            return Err(mistake("this string is never closed", start - 1..start).into());
        }
        self.cursor = ahead;
        Ok((text, start..start + text.len()))
    }

    pub fn name(&mut self) -> Parsed<(&'s str, Span)> {
        match self.ahead().peek() {
            Some('"') => self.string(),
            Some(c) if is_name(c) => Ok(self.token(is_name)),
            _ => Err(self.expected("the name of a column").help(QUOTE_NAMES).into()),
        }
    }

    pub fn column_ref(&mut self) -> Parsed<ColumnRef> {
        let start = self.start();
        if !self.eat("$") {
            return Err(self.expected("a column, as in `$name`").into());
        }
        let (name, _) = self.name()?;
        let span = self.span_from(start);
        let index = self.known.as_ref().and_then(|known| known.get(name).copied());
        if let (Some(known), None) = (&self.known, index)
            && self.mistakes.len() < MAX_MISTAKES
        {
            let unknown = Diagnostic::error("unknown-column", format!("no column is named `{name}`"), span.clone());
            self.mistakes.push(match name.parse::<usize>() {
                Ok(_) => unknown.help("a column is referred to by its name, never by its position"),
                Err(_) => unknown.suggest(name, known.keys().copied()),
            });
        }
        // Without an index, this is the first pass or a broken column.
        Ok(ColumnRef { index: index.unwrap_or_default(), span })
    }

    /// Reads one or more items with commas between them.
    pub fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads an item if a comma announces one.
    pub fn after_comma<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(",").then(|| item(self)).transpose()
    }

    pub fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let inside = inside(self)?;
        self.expect(")")?;
        Ok(inside)
    }

    /// As [`parenthesised`](Self::parenthesised), but what was read is kept if the `)` is missing.
    pub fn enclosed<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> Parsed<T> {
        self.expect("(")?;
        let inside = inside(self);
        self.close();
        Ok(inside)
    }

    /// Reads something one level further down in the tree.
    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == self.nesting_limit {
            return Err(nested_too_deep("expressions", self.nesting_limit, self.ahead().here()).into());
        }
        self.depth += 1;
        let inside = inside(self);
        self.depth -= 1;
        inside
    }

    /// Refuses a feature that is newer than the schema's version.
    pub fn needs(&mut self, version: SchemaVersion, feature: &str, span: Span) {
        if self.version < version {
            let [needed, declared] = [version, self.version].map(|version| VERSIONS[version as usize].0);
            let message = format!("{feature} is not in version {declared} of CSV Schema");
            let help = format!("start the schema with `version {needed}`");
            self.mistakes.push(Diagnostic::error("version", message, span).help(help));
        }
    }
}

pub(super) const QUOTE_NAMES: &str =
    "a name with anything but ASCII letters, digits, `_`, `.` and `-` stands in double quotes, as in `\"Unit price\"`";

impl From<(&str, Span)> for Literal {
    fn from((text, span): (&str, Span)) -> Self {
        Self { text: text.to_owned(), span }
    }
}
