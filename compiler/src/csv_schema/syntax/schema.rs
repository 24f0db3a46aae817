//! The lines of a schema: its version, its global directives and its columns.

use super::parser::{Parsed, Parser, QUOTE_NAMES, VERSIONS, is_line_end, is_name, lookup};
use super::{Column, Schema, Span};
use crate::diagnostic::{Diagnostic, MAX_MISTAKES, mistake, unless_mistaken};

const GLOBAL_DIRECTIVES: [&str; 6] =
    ["@separator", "@totalColumns", "@quoted", "@permitEmpty", "@noHeader", "@ignoreColumnNameCase"];
const COLUMN_DIRECTIVES: [&str; 4] = ["@optional", "@matchIsFalse", "@ignoreCase", "@warning"];

/// Parses a schema, or gives its mistakes in the order of the text.
///
/// Expressions may nest `nesting_limit` deep. The stack that this and every later pass needs grows with that depth.
pub fn parse(source: &str, nesting_limit: usize) -> Result<Schema, Vec<Diagnostic>> {
    // A rule may refer to a later column, so the first pass is only for the names.
    let mut parser = Parser::new(source, None, nesting_limit);
    let mut schema = parser.schema();
    if parser.mistakes.len() < MAX_MISTAKES {
        parser = Parser::new(source, Some(parser.defined), nesting_limit);
        schema = parser.schema();
    }
    unless_mistaken(schema, parser.mistakes)
}

fn bad_directive(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error("bad-directive", message, span)
}

impl<'s> Parser<'s> {
    fn schema(&mut self) -> Schema {
        self.skip_gap();
        if self.next_word() == "version" {
            self.recovering(Self::version_line);
        } else {
            let missing = Diagnostic::error("version", "a schema must start with its version", self.cursor.here());
            self.mistakes.push(missing.help("put `version 1.2` on the first line"));
        }
        let mut schema = Schema { version: self.version, ..Schema::default() };

        let mut seen = Vec::new();
        let mut total = None;
        while self.skip_gap() && self.sees("@") {
            self.recovering(|parser| parser.global_directive(&mut schema, &mut seen, &mut total));
        }
        let mut all_read = true;
        while self.skip_gap() {
            let column = self.recovering(Self::column);
            all_read &= column.is_some();
            schema.columns.extend(column);
        }

        if !all_read || self.mistakes.len() >= MAX_MISTAKES {
            return schema;
        }
        let count = schema.columns.len();
        if count == 0 {
            let none = mistake("the schema defines no column", self.cursor.here());
            self.mistakes.push(none.help("give each column a line, as in `name: notEmpty`"));
        } else if let Some((total, span)) = total.zip(schema.total_columns.clone())
            && total != count
        {
            self.mistakes
                .push(bad_directive(format!("`@totalColumns` is {total}, but the schema defines {count}"), span));
        }
        schema
    }

    /// Passes white space and comments. Tells whether there is more to read.
    fn skip_gap(&mut self) -> bool {
        loop {
            self.cursor.skip_space();
            let start = self.cursor.at();
            if self.cursor.eat("//") {
                self.skip_line();
            } else if !self.cursor.eat("/*") {
                return self.cursor.peek().is_some() && self.mistakes.len() < MAX_MISTAKES;
            } else if self.cursor.take_through("*/").is_none() {
                self.mistakes
                    .push(mistake("this comment is never closed", self.span_from(start)).help("end it with `*/`"));
                self.cursor.advance(self.cursor.rest().len());
            }
        }
    }

    fn skip_line(&mut self) {
        self.cursor.take_while(|c| !is_line_end(c));
    }

    /// After a mistake, goes on at the next line.
    fn recovering<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.cursor.at();
        let mut mistake = match read(self) {
            Ok(read) => return Some(read),
            Err(mistake) => *mistake,
        };
        if self.cursor.since(start).contains(is_line_end) {
            mistake = mistake.help("a string on an earlier line runs on into this one: is its closing `\"` missing?");
        }
        self.mistakes.push(mistake);
        self.skip_line();
        None
    }

    fn end_of_line(&self) -> Parsed<()> {
        if self.at_line_end() { Ok(()) } else { Err(self.expected("the end of the line").into()) }
    }

    fn version_line(&mut self) -> Parsed<()> {
        self.eat("version");
        let (number, span) = self.token(is_name);
        self.version = lookup(&VERSIONS, number).ok_or_else(|| {
            Diagnostic::error("version", format!("`version {number}` is unknown"), span).help("write 1.0, 1.1 or 1.2")
        })?;
        self.end_of_line()
    }

    /// Reads one of the `allowed` directives that is not among those `seen`.
    fn directive(&mut self, allowed: &[&'static str], seen: &mut Vec<&'s str>) -> Parsed<(&'s str, Span)> {
        let start = self.start();
        self.cursor.bump();
        self.cursor.take_while(char::is_alphanumeric);
        let (name, span) = (self.cursor.since(start), self.span_from(start));
        if seen.contains(&name) {
            return Err(bad_directive(format!("`{name}` is given twice"), span).into());
        }
        if allowed.contains(&name) {
            seen.push(name);
            return Ok((name, span));
        }
        let misplaced = bad_directive(format!("`{name}` cannot stand here"), span.clone());
        Err(Box::new(if GLOBAL_DIRECTIVES.contains(&name) {
            misplaced.help("it is about the whole file, and goes before the first column")
        } else if COLUMN_DIRECTIVES.contains(&name) {
            misplaced.help("it goes at the end of a column's line, before any comment")
        } else {
            let all = GLOBAL_DIRECTIVES.into_iter().chain(COLUMN_DIRECTIVES);
            let help = format!("the directives are {}", all.clone().collect::<Vec<_>>().join(", "));
            bad_directive(format!("there is no directive `{name}`"), span).help(help).suggest(name, all)
        }))
    }

    fn global_directive(
        &mut self,
        schema: &mut Schema,
        seen: &mut Vec<&'s str>,
        total: &mut Option<usize>,
    ) -> Parsed<()> {
        let (name, span) = self.directive(&GLOBAL_DIRECTIVES, seen)?;
        match name {
            "@separator" => schema.separator = Some(self.separator()?),
            "@totalColumns" => {
                let (digits, place) = self.token(is_name);
                let number = digits.parse().ok().filter(|_| !digits.starts_with(['0', '-']));
                *total = Some(number.ok_or_else(|| bad_directive("`@totalColumns` needs a number from 1 up", place))?);
                schema.total_columns = Some(self.span_from(span.start));
            }
            "@permitEmpty" => schema.permit_empty = true,
            "@noHeader" => schema.no_header = true,
            "@ignoreColumnNameCase" => schema.ignore_column_name_case = true,
            _ => {}
        }
        if schema.no_header && schema.ignore_column_name_case && matches!(name, "@noHeader" | "@ignoreColumnNameCase") {
            let both = bad_directive("`@noHeader` and `@ignoreColumnNameCase` exclude each other", span);
            self.mistakes.push(both.help("a file without a header has no names to compare"));
        }
        Ok(())
    }

    fn separator(&mut self) -> Parsed<(char, Span)> {
        let start = self.start();
        if self.eat("TAB") || self.eat(r"'\t'") {
            return Ok(('\t', self.span_from(start)));
        }
        let mut ahead = self.cursor.clone();
        match [ahead.bump(), ahead.bump(), ahead.bump()] {
            [Some('\''), Some(c), Some('\'')] if c != '"' && !is_line_end(c) => {
                self.cursor = ahead;
                Ok((c, self.span_from(start)))
            }
            _ => {
                let (_, span) = self.token(|c| !c.is_whitespace());
                let bad = bad_directive("`@separator` needs one character in single quotes, or `TAB`", span);
                Err(bad.help("as in `@separator ';'`; it cannot be `\"`").into())
            }
        }
    }

    fn column(&mut self) -> Parsed<Column> {
        if self.sees("@") {
            self.directive(&[], &mut Vec::new())?;
        }
        let start = self.start();
        let (name, name_span) = self.name()?;
        if !self.eat(":") {
            let has_colon = self.cursor.clone().take_while(|c| !is_line_end(c)).contains(':');
            let help = if has_colon { QUOTE_NAMES } else { "a column is `name: rule`, all on one line" };
            return Err(self.expected("`:` after the column's name").help(help).into());
        }
        if !self.defined.insert(name) {
            let message = format!("the column `{name}` is defined twice");
            self.mistakes.push(Diagnostic::error("duplicate-column", message, name_span.clone()));
        }
        let rule = self.more_expressions(Vec::new())?;
        let mut seen = Vec::new();
        while self.sees("@") {
            self.directive(&COLUMN_DIRECTIVES, &mut seen)?;
        }
        self.end_of_line()
            .map_err(|bad| if seen.is_empty() { *bad } else { bad.help("directives go after the rule") })?;
        let [optional, match_is_false, ignore_case, warning] = COLUMN_DIRECTIVES.map(|name| seen.contains(&name));
        let (span, name) = (self.span_from(start), (name, name_span).into());
        Ok(Column { span, name, rule, optional, match_is_false, ignore_case, warning })
    }
}
