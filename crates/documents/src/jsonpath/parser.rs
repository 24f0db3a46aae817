//! The text of a path. From the loosest to the tightest, the operators are brackets, `.` and `..`, `|`, and `where`.

use std::cmp::Ordering;

use shardpath_scalar::number;
use shardpath_scalar::pattern::{Pattern, PatternOptions};

use super::filter::{Condition, Test};
use super::{Segment, Segments, Slice};
use crate::path_reader::PathReader;
use crate::{DocumentLimits, Error};
use shardpath_scalar::json::Json;

/// Parsing and selecting recurse once for each part of a path.
const MAX_PARTS: usize = 200;

const COMPARISONS: [(&str, OrderTest); 6] = [
    ("==", Ordering::is_eq),
    ("=", Ordering::is_eq),
    ("<=", Ordering::is_le),
    ("<", Ordering::is_lt),
    (">=", Ordering::is_ge),
    (">", Ordering::is_gt),
];

type OrderTest = fn(Ordering) -> bool;
type Production<'s> = fn(&mut Parser<'s>) -> Parsed<Segments>;
type Parsed<T> = Result<T, Error>;

pub(super) fn parse(source: &str, limits: DocumentLimits) -> Parsed<Segments> {
    let mut parser = Parser { text: PathReader::new("JSONPath", source), parts: 0, limits };
    let steps = parser.path()?;
    if parser.text.rest.starts_with(['+', '-', '*']) {
        return Err(parser.text.error("arithmetic is not supported; use functions such as add() on the result"));
    }
    parser.text.finish().map(|()| steps)
}

struct Parser<'s> {
    text: PathReader<'s>,
    parts: usize,
    limits: DocumentLimits,
}

impl<'s> Parser<'s> {
    fn path(&mut self) -> Parsed<Segments> {
        let first = self.operand()?;
        let mut steps = self.union(first)?;
        loop {
            let next = if self.text.rest.starts_with('[') {
                // Brackets apply to all that stands before them, which then is one operand.
                steps.extend(self.operand()?);
                std::mem::take(&mut steps)
            } else if self.text.eat("..") {
                steps.push(Segment::Descend);
                self.operand()?
            } else if self.text.eat(".") {
                self.operand()?
            } else {
                return Ok(steps);
            };
            steps.extend(self.union(next)?);
        }
    }

    fn union(&mut self, first: Segments) -> Parsed<Segments> {
        let first = self.restricted(first)?;
        self.alternatives(first, "|", |parser| parser.operand().and_then(|next| parser.restricted(next)))
    }

    fn alternatives(&mut self, first: Segments, separator: &str, one: Production<'s>) -> Parsed<Segments> {
        let mut paths = vec![first];
        while self.text.eat(separator) {
            paths.push(one(self)?);
        }
        Ok(if paths.len() == 1 { paths.remove(0) } else { vec![Segment::Union(paths)] })
    }

    fn list(&mut self, one: Production<'s>) -> Parsed<Segments> {
        let first = one(self)?;
        self.alternatives(first, ",", one)
    }

    fn restricted(&mut self, mut steps: Segments) -> Parsed<Segments> {
        while let word @ ("where" | "wherenot") = self.next_word() {
            self.text.advance(word.len());
            steps.push(Segment::Where(self.operand()?, word == "where"));
        }
        Ok(steps)
    }

    fn operand(&mut self) -> Parsed<Segments> {
        self.count_part()?;
        if self.text.eat("[") {
            let steps = self.subscript()?;
            self.text.expect("]").map(|()| steps)
        } else if self.text.eat("$") {
            Ok(vec![Segment::Root])
        } else if self.next_word() == "@" {
            self.text.advance(1);
            Ok(Vec::new())
        } else if self.text.eat("(") {
            let steps = self.path()?;
            self.text.expect(")").map(|()| steps)
        } else if self.text.rest.starts_with('`') {
            self.operator()
        } else {
            self.list(Self::field)
        }
    }

    fn operator(&mut self) -> Parsed<Segments> {
        let name = self.text.rest[1..].split('`').next().unwrap_or_default();
        let steps = match name {
            "this" => Vec::new(),
            "len" => vec![Segment::Length],
            "keys" => vec![Segment::Keys],
            _ => return Err(self.text.error(format_args!("`{name}` is not supported, only `len`, `keys` and `this`"))),
        };
        self.text.advance(1 + name.len());
        self.text.expect("`").map(|()| steps)
    }

    fn field(&mut self) -> Parsed<Segments> {
        let name = if self.text.eat("*") { "*".to_owned() } else { self.name("a name")? };
        Ok(vec![if name == "*" { Segment::AllFields } else { Segment::Field(name) }])
    }

    fn subscript(&mut self) -> Parsed<Segments> {
        if self.text.eat("?") {
            return Ok(vec![Segment::Filter(self.conditions()?)]);
        } else if self.text.rest.starts_with(['/', '\\']) {
            return Err(self.text.error("sorting is not supported"));
        } else if self.text.eat("*") {
            return Ok(vec![Segment::Slice(Slice { start: None, end: None, stride: 1 })]);
        }
        let before = self.text.rest;
        let start = self.index()?;
        if self.text.eat(":") {
            let end = self.index()?;
            return match if self.text.eat(":") { self.index()? } else { None } {
                Some(0) => Err(self.text.error("a slice's step must not be 0")),
                stride => Ok(vec![Segment::Slice(Slice { start, end, stride: stride.unwrap_or(1) })]),
            };
        }
        self.text.rest = before;
        self.list(|parser| match parser.index()? {
            Some(index) => Ok(vec![Segment::Index(index)]),
            None => parser.field(),
        })
    }

    fn conditions(&mut self) -> Parsed<Vec<Condition>> {
        let mut conditions = Vec::new();
        loop {
            self.count_part()?;
            if self.text.eat("(") {
                conditions.extend(self.conditions()?);
                self.text.expect(")")?;
            } else {
                conditions.push(Condition { path: self.path()?, test: self.test()? });
            }
            if !self.text.eat("&") {
                return Ok(conditions);
            }
        }
    }

    fn test(&mut self) -> Parsed<Test> {
        if self.text.eat("=~") {
            let options = PatternOptions { limits: self.limits.patterns, ..PatternOptions::default() };
            let pattern = Pattern::new(&self.name("a pattern in quotes")?, options);
            return pattern.map(|pattern| Test::Matches(pattern.into())).map_err(|error| self.text.error(error));
        } else if self.text.eat("!=") {
            return self.literal().map(Test::Differs);
        }
        match COMPARISONS.into_iter().find(|(sign, _)| self.text.eat(sign)) {
            Some((_, wanted)) => self.literal().map(|literal| Test::Compares(wanted, literal)),
            None => Ok(Test::Exists),
        }
    }

    fn literal(&mut self) -> Parsed<Json<'static>> {
        let digits = self.text.run_of(|character| character.is_ascii_digit() || "-.".contains(character));
        let (length, value) = match (number::plain_int(digits), number::plain_float(digits), self.next_word()) {
            (Some(whole), ..) => (digits.len(), Json::Int(whole)),
            (_, Some(float), _) => (digits.len(), Json::Float(float)),
            (.., word @ ("true" | "false")) => (word.len(), Json::Bool(word == "true")),
            (.., word @ "null") => (word.len(), Json::Null),
            _ => return self.name("a number or a string").map(|text| Json::Text(text.into())),
        };
        self.text.advance(length);
        Ok(value)
    }

    fn index(&mut self) -> Parsed<Option<i64>> {
        let digits = self.text.run_of(|character| character.is_ascii_digit() || character == '-');
        if digits.is_empty() {
            return Ok(None);
        }
        let index = digits.parse().map_err(|_| self.text.error("expected an index"))?;
        self.text.advance(digits.len());
        Ok(Some(index))
    }

    /// A word, or text in quotes, where a backslash stands for the character after it.
    fn name(&mut self, wanted: &str) -> Parsed<String> {
        let mut characters = self.text.rest.chars();
        let Some(quote) = characters.next().filter(|first| matches!(first, '\'' | '"')) else {
            let word = self.next_word();
            self.text.advance(word.len());
            return if word.is_empty() {
                Err(self.text.error(format_args!("expected {wanted}")))
            } else {
                Ok(word.to_owned())
            };
        };
        let mut name = String::new();
        while let Some(character) = characters.next() {
            if character == quote {
                self.text.rest = characters.as_str().trim_start();
                return Ok(name);
            }
            name.extend(if character == '\\' { characters.next() } else { Some(character) });
        }
        Err(self.text.error("the quote is never closed"))
    }

    fn next_word(&self) -> &'s str {
        self.text.run_of(|character| character.is_alphanumeric() || "_@-".contains(character))
    }

    fn count_part(&mut self) -> Parsed<()> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            Err(self.text.error(format_args!("it has more than {MAX_PARTS} parts")))
        } else {
            Ok(())
        }
    }
}
