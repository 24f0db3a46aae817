//! The lines of a schema: its version, its global directives and its columns.

use super::parser::{Parsed, Parser, QUOTE_NAMES, VERSIONS, is_line_end, is_name, lookup};
use super::recovery::starts_column;
use super::{ColumnDefinition, Schema, Span};
use crate::diagnostic::{Diagnostic, MAX_MISTAKES, Parse, mistake};

const GLOBAL_DIRECTIVES: [&str; 6] =
    ["@separator", "@totalColumns", "@quoted", "@permitEmpty", "@noHeader", "@ignoreColumnNameCase"];
const COLUMN_DIRECTIVES: [&str; 4] = ["@optional", "@matchIsFalse", "@ignoreCase", "@warning"];

/// Parses a schema. Each line that starts with a name and a colon gives a column, broken or not.
///
/// Expressions may nest `nesting_limit` deep. The stack that this and every later pass needs grows with that depth.
pub fn parse(source: &str, nesting_limit: usize) -> Parse<Schema> {
    // A rule may refer to a later column, so the first pass is for the names. A line without one may be any column.
    let mut parser = Parser::new(source, None, nesting_limit);
    let (mut schema, has_all_names) = parser.schema();
    if has_all_names {
        parser = Parser::new(source, Some(parser.defined), nesting_limit);
        schema = parser.schema().0;
    }
    parser.mistakes.truncate(parser.guessing_from.unwrap_or(usize::MAX));
    Parse::new(schema, parser.mistakes)
}

fn bad_directive(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error("bad-directive", message, span)
}

impl<'s> Parser<'s> {
    /// The schema, and whether the name of each column could be read.
    fn schema(&mut self) -> (Schema, bool) {
        self.skip_gap();
        let mut follows_failure = false;
        if self.next_word() == "version" {
            self.line(Self::version_line);
        } else {
            let missing = Diagnostic::error("version", "a schema must start with its version", self.cursor.here());
            self.mistakes.push(missing.help("put `version 1.2` on the first line"));
            follows_failure = !self.sees("@") && !starts_column(self.cursor.clone());
            if follows_failure {
                self.skip_line();
            }
        }
        let mut schema = Schema { version: self.version, ..Schema::default() };

        let mut seen = Vec::new();
        let mut total = None;
        let (mut has_all_names, mut has_whole_lines) = (!follows_failure, true);
        while self.skip_gap() {
            if self.sees("@") && schema.columns.is_empty() {
                self.line(|parser| parser.global_directive(&mut schema, &mut seen, &mut total));
                continue;
            }
            let (before, lost_lines, index) = (self.mistakes.len(), self.lost_lines, schema.columns.len());
            let column = self.line(|parser| parser.column(index));
            if column.is_none() && follows_failure {
                // It is the rest of a rule or of a comment.
                self.mistakes.truncate(before);
            }
            let is_broken = self.mistakes.len() > before;
            has_all_names &= column.is_some();
            follows_failure = self.lost_lines > lost_lines;
            has_whole_lines &= !follows_failure;
            schema.columns.extend(column.map(|column| ColumnDefinition { is_broken, ..column }));
        }

        if !has_all_names || self.guessing_from.is_some() || self.mistakes.len() >= MAX_MISTAKES {
            return (schema, false);
        }
        let count = schema.columns.len();
        if count == 0 {
            let none = mistake("the schema defines no column", self.cursor.here());
            self.mistakes.push(none.help("give each column a line, as in `name: notEmpty`"));
        } else if let Some((total, span)) = total.zip(schema.total_columns.clone())
            && total != count
            && has_whole_lines
        {
            self.mistakes
                .push(bad_directive(format!("`@totalColumns` is {total}, but the schema defines {count}"), span));
        }
        (schema, true)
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
                self.skip_unclosed_comment();
            }
        }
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

    fn column(&mut self, index: usize) -> Parsed<ColumnDefinition> {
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
        if *self.defined.entry(name).or_insert(index) != index {
            let message = format!("the column `{name}` is defined twice");
            self.mistakes.push(Diagnostic::error("duplicate-column", message, name_span.clone()));
        }
        let rule = self.more_expressions(Vec::new());
        let mut seen = Vec::new();
        if let Err(mistake) = self.column_directives(&mut seen) {
            self.abandon_line(*mistake);
        }
        let [optional, match_is_false, ignore_case, warning] = COLUMN_DIRECTIVES.map(|name| seen.contains(&name));
        let (span, name) = (self.span_from(start), (name, name_span).into());
        Ok(ColumnDefinition { span, name, rule, optional, match_is_false, ignore_case, warning, is_broken: false })
    }

    fn column_directives(&mut self, seen: &mut Vec<&'s str>) -> Parsed<()> {
        while self.sees("@") {
            self.directive(&COLUMN_DIRECTIVES, seen)?;
        }
        self.end_of_line()
            .map_err(|bad| if seen.is_empty() { bad } else { bad.help("directives go after the rule").into() })
    }
}
