//! The checks of a cell, and their arguments.

use std::cmp::Ordering;

use shardpath_scalar::number::{compare_decimals, is_digits};

use super::parser::{Parsed, Parser, is_name, lookup};
use super::{Algorithm, ColumnCheck, DateBounds, DateForm, Literal, SchemaVersion, Span, TextArgument, TextKind};
use crate::diagnostic::{Diagnostic, mistake};

/// Reads what follows the name of a check.
type ReadArguments = fn(&mut Parser) -> Parsed<ColumnCheck>;

const CHECKS: [(&str, ReadArguments); 30] = [
    ("is", |parser| parser.parenthesised(Parser::text).map(ColumnCheck::Is)),
    ("not", |parser| parser.parenthesised(Parser::text).map(ColumnCheck::Not)),
    ("any", |parser| parser.parenthesised(|parser| parser.list(Parser::text)).map(ColumnCheck::Any)),
    ("in", |parser| parser.parenthesised(Parser::text).map(ColumnCheck::In)),
    ("starts", |parser| parser.parenthesised(Parser::text).map(ColumnCheck::Starts)),
    ("ends", |parser| parser.parenthesised(Parser::text).map(ColumnCheck::Ends)),
    ("empty", |_| Ok(ColumnCheck::Empty)),
    ("notEmpty", |_| Ok(ColumnCheck::NotEmpty)),
    ("regex", |parser| parser.regex()),
    ("length", |parser| parser.parenthesised(Parser::length)),
    ("range", |parser| parser.parenthesised(Parser::range)),
    ("positiveInteger", |_| Ok(ColumnCheck::PositiveInteger)),
    ("upperCase", |_| Ok(ColumnCheck::UpperCase)),
    ("lowerCase", |_| Ok(ColumnCheck::LowerCase)),
    ("uuid4", |_| Ok(ColumnCheck::Uuid4)),
    ("uri", |_| Ok(ColumnCheck::Uri)),
    ("unique", |parser| {
        Ok(ColumnCheck::Unique(parser.optional(|parser| parser.list(Parser::column_ref))?.unwrap_or_default()))
    }),
    ("identical", |_| Ok(ColumnCheck::Identical)),
    ("xDate", |parser| parser.moment(DateForm::XDate)),
    ("xTime", |parser| parser.moment(DateForm::XTime)),
    ("xDateTime", |parser| parser.moment(DateForm::XDateTime)),
    ("xDateTimeTz", |parser| parser.moment(DateForm::XDateTimeTz)),
    ("ukDate", |parser| parser.moment(DateForm::UkDate)),
    ("partUkDate", |_| Ok(ColumnCheck::PartUkDate)),
    ("date", |parser| parser.parenthesised(Parser::date)),
    ("partDate", |parser| parser.parenthesised(Parser::date_parts).map(ColumnCheck::PartDate)),
    ("fileExists", |parser| parser.optional(Parser::text).map(ColumnCheck::FileExists)),
    ("checksum", |parser| parser.parenthesised(Parser::checksum)),
    ("fileCount", |parser| parser.parenthesised(Parser::file).map(ColumnCheck::FileCount)),
    ("integrityCheck", |parser| parser.parenthesised(Parser::integrity)),
];
const NEW_IN_1_1: [&str; 6] = ["any", "upperCase", "lowerCase", "identical", "xDateTimeTz", "integrityCheck"];

const ALGORITHMS: [(&str, Algorithm); 5] = [
    ("MD5", Algorithm::Md5),
    ("SHA1", Algorithm::Sha1),
    ("SHA256", Algorithm::Sha256),
    ("SHA384", Algorithm::Sha384),
    ("SHA512", Algorithm::Sha512),
];
const FOLDER_MODES: [(&str, bool); 2] = [("includeFolder", true), ("excludeFolder", false)];

fn bad_argument(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error("bad-argument", message, span)
}

pub(crate) fn reversed_bounds(span: Span) -> Diagnostic {
    bad_argument("the lower bound is above the upper", span).help("the lower one comes first")
}

impl Parser<'_> {
    pub(super) fn check(&mut self) -> Parsed<ColumnCheck> {
        if self.at_line_end() {
            return Err(self.expected("a check").help("a column's rule stands on one line").into());
        }
        if matches!(self.next_word(), "" | "and" | "or") {
            return Err(self.expected("a check, such as `notEmpty` or `is(\"text\")`").into());
        }
        let (name, span) = self.token(char::is_alphanumeric);
        let Some(arguments) = lookup(&CHECKS, name) else {
            let names = CHECKS.iter().map(|&(name, _)| name).chain(["if", "switch", "and", "or"]);
            let unknown = Diagnostic::error("unknown-check", format!("there is no check `{name}`"), span);
            return Err(unknown.suggest(name, names).into());
        };
        if NEW_IN_1_1.contains(&name) {
            self.needs(SchemaVersion::V1_1, &format!("`{name}`"), span);
        }
        let check = arguments(self)?;
        let end = self.cursor.at();
        if self.cursor.eat("()") {
            return Err(mistake(format!("`{name}` takes no `()`"), self.span_from(end)).help("remove them").into());
        }
        Ok(check)
    }

    /// Reads arguments that may be left out. After a space, a `(` may instead open a group, as in `unique (empty)`.
    fn optional<T>(&mut self, inside: fn(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if !self.sees("(") || self.sees("()") {
            return Ok(None);
        }
        let (before, mistakes) = (self.cursor.clone(), self.mistakes.len());
        match self.parenthesised(inside) {
            Err(_) if before.peek() != Some('(') => {
                self.cursor = before;
                self.mistakes.truncate(mistakes);
                Ok(None)
            }
            arguments => arguments.map(Some),
        }
    }

    /// A pattern may hold `"`, because it ends at the first `")`.
    fn regex(&mut self) -> Parsed<ColumnCheck> {
        self.expect("(")?;
        self.expect("\"")?;
        let start = self.cursor.at();
        let rest = self.cursor.rest();
        let mut stops = rest.match_indices(['"', '\n', '\r']);
        let Some((length, "\"")) = stops.find(|&(at, stop)| stop != "\"" || rest[at + 1..].starts_with(')')) else {
            let unclosed = mistake("this pattern is never closed", start - 1..start);
            return Err(unclosed.help("it ends with `\")` on the same line, with no space between the two").into());
        };
        self.cursor.advance(length + "\")".len());
        Ok(ColumnCheck::Regex((&rest[..length], start..start + length).into()))
    }

    fn length(&mut self) -> Parsed<ColumnCheck> {
        let start = self.start();
        let min = self.length_bound()?;
        let max = self.after_comma(Self::length_bound)?.unwrap_or(min);
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            self.reversed_bounds(start);
        }
        Ok(ColumnCheck::Length(min, max))
    }

    fn length_bound(&mut self) -> Parsed<Option<u64>> {
        if self.eat("*") {
            return Ok(None);
        }
        if !is_digits(self.ahead().take_while(is_name)) {
            return Err(self.expected("a whole number or `*`").into());
        }
        let (digits, span) = self.token(is_name);
        Ok(Some(digits.parse().map_err(|_| bad_argument("this length is too large", span).help("`*` sets no limit"))?))
    }

    fn range(&mut self) -> Parsed<ColumnCheck> {
        let start = self.start();
        let min = self.range_bound()?;
        self.expect(",")?;
        let max = self.range_bound()?;
        let span = self.span_from(start);
        match (&min, &max) {
            (Some(min), Some(max)) if compare_decimals(&min.text, &max.text).is_some_and(Ordering::is_gt) => {
                self.reversed_bounds(start)
            }
            (Some(_), Some(_)) => {}
            (None, None) => self.mistakes.push(bad_argument("`range(*,*)` has no bound: one must be a number", span)),
            _ => self.needs(SchemaVersion::V1_1, "`*` as a bound of `range`", span),
        }
        Ok(ColumnCheck::Range(min, max))
    }

    fn range_bound(&mut self) -> Parsed<Option<Literal>> {
        if self.eat("*") {
            return Ok(None);
        }
        let number = self.ahead().take_while(is_name);
        if !number.strip_prefix('-').unwrap_or(number).splitn(2, '.').all(is_digits) {
            return Err(self.expected("a number, such as `5` or `-0.25`, or `*`").into());
        }
        Ok(Some(self.token(is_name).into()))
    }

    fn reversed_bounds(&mut self, start: usize) {
        self.mistakes.push(reversed_bounds(self.span_from(start)));
    }

    fn moment(&mut self, form: DateForm) -> Parsed<ColumnCheck> {
        Ok(ColumnCheck::Moment(form, self.optional(Self::date_bounds)?))
    }

    fn date(&mut self) -> Parsed<ColumnCheck> {
        Ok(ColumnCheck::Date(self.date_parts()?, self.after_comma(Self::date_bounds)?))
    }

    fn date_parts(&mut self) -> Parsed<[TextArgument; 3]> {
        let year = self.text()?;
        self.expect(",")?;
        let month = self.text()?;
        self.expect(",")?;
        Ok([year, month, self.text()?])
    }

    fn date_bounds(&mut self) -> Parsed<DateBounds> {
        let from = self.date_bound()?;
        self.expect(",")?;
        Ok(DateBounds { from, to: self.date_bound()? })
    }

    fn date_bound(&mut self) -> Parsed<Literal> {
        if !self.ahead().peek().is_some_and(|c| c.is_ascii_digit() || c == '-') {
            return Err(self.expected("a date or a time").help("write it as the cells are, without quotes").into());
        }
        Ok(self.token(|c| is_name(c) || matches!(c, ':' | '+' | '/')).into())
    }

    fn checksum(&mut self) -> Parsed<ColumnCheck> {
        let file = self.file()?;
        self.expect(",")?;
        let (name, span) = self.string()?;
        let algorithm =
            lookup(&ALGORITHMS, &name.to_ascii_uppercase().replacen("SHA-", "SHA", 1)).ok_or_else(|| {
                bad_argument(format!("there is no checksum algorithm `{name}`"), span)
                    .help("write one of: MD5, SHA-1, SHA-256, SHA-384, SHA-512")
            })?;
        Ok(ColumnCheck::Checksum(file, algorithm))
    }

    fn integrity(&mut self) -> Parsed<ColumnCheck> {
        let mut paths = Vec::new();
        let mut last = self.text()?;
        while paths.len() < 2 && self.eat(",") {
            paths.push(std::mem::replace(&mut last, self.text()?));
        }
        let mode = if let TextKind::Literal(mode) = &last.kind { lookup(&FOLDER_MODES, mode) } else { None };
        let include_folders = mode.ok_or_else(|| {
            let found = self.cursor.text(last.span.clone());
            bad_argument(format!("{found} is not a mode of `integrityCheck`"), last.span)
                .help("its last argument is \"includeFolder\" or \"excludeFolder\"")
        })?;
        let mut paths = paths.into_iter();
        Ok(ColumnCheck::Integrity { base: paths.next(), top: paths.next(), include_folders })
    }
}
