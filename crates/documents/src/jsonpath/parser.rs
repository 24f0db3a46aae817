//! The text of a path. From the loosest to the tightest, the operators are brackets, `.` and `..`, `|`, and `where`.

use std::cmp::Ordering;

use shardpath_scalar::number;
use shardpath_scalar::pattern::{Options, Pattern};

use super::filter::{Condition, Test};
use super::{Slice, Step, Steps};
use crate::reader::Reader;
use crate::{Error, Limits};
use shardpath_scalar::json::Json;

/// Parsing and selecting recurse once for each part of a path.
const MAX_PARTS: usize = 200;

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Ordering::is_eq),
    ("=", Ordering::is_eq),
    ("<=", Ordering::is_le),
    ("<", Ordering::is_lt),
    (">=", Ordering::is_ge),
    (">", Ordering::is_gt),
];

type Comparison = fn(Ordering) -> bool;
type Part<'s> = fn(&mut Parser<'s>) -> Parsed<Steps>;
type Parsed<T> = Result<T, Error>;

pub(super) fn parse(source: &str, limits: Limits) -> Parsed<Steps> {
    let mut parser = Parser { text: Reader::new("JSONPath", source), parts: 0, limits };
    let steps = parser.path()?;
    if parser.text.rest.starts_with(['+', '-', '*']) {
        return Err(parser.text.error("arithmetic is not supported; use functions such as add() on the result"));
    }
    parser.text.finish().map(|()| steps)
}

struct Parser<'s> {
    text: Reader<'s>,
    parts: usize,
    limits: Limits,
}

impl<'s> Parser<'s> {
    fn path(&mut self) -> Parsed<Steps> {
        let first = self.operand()?;
        let mut steps = self.union(first)?;
        loop {
            let next = if self.text.rest.starts_with('[') {
                // Brackets apply to all that stands before them, which then is one operand.
                steps.extend(self.operand()?);
                std::mem::take(&mut steps)
            } else if self.text.eat("..") {
                steps.push(Step::Descend);
                self.operand()?
            } else if self.text.eat(".") {
                self.operand()?
            } else {
                return Ok(steps);
            };
            steps.extend(self.union(next)?);
        }
    }

    fn union(&mut self, first: Steps) -> Parsed<Steps> {
        let first = self.restricted(first)?;
        self.alternatives(first, "|", |parser| parser.operand().and_then(|next| parser.restricted(next)))
    }

    fn alternatives(&mut self, first: Steps, separator: &str, one: Part<'s>) -> Parsed<Steps> {
        let mut paths = vec![first];
        while self.text.eat(separator) {
            paths.push(one(self)?);
        }
        Ok(if paths.len() == 1 { paths.remove(0) } else { vec![Step::Union(paths)] })
    }

    fn list(&mut self, one: Part<'s>) -> Parsed<Steps> {
        let first = one(self)?;
        self.alternatives(first, ",", one)
    }

    fn restricted(&mut self, mut steps: Steps) -> Parsed<Steps> {
        while let word @ ("where" | "wherenot") = self.next_word() {
            self.text.advance(word.len());
            steps.push(Step::Where(self.operand()?, word == "where"));
        }
        Ok(steps)
    }

    fn operand(&mut self) -> Parsed<Steps> {
        self.count_part()?;
        if self.text.eat("[") {
            let steps = self.subscript()?;
            self.text.expect("]").map(|()| steps)
        } else if self.text.eat("$") {
            Ok(vec![Step::Root])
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

    fn operator(&mut self) -> Parsed<Steps> {
        let name = self.text.rest[1..].split('`').next().unwrap_or_default();
        let steps = match name {
            "this" => Vec::new(),
            "len" => vec![Step::Length],
            "keys" => vec![Step::Keys],
            _ => return Err(self.text.error(format_args!("`{name}` is not supported, only `len`, `keys` and `this`"))),
        };
        self.text.advance(1 + name.len());
        self.text.expect("`").map(|()| steps)
    }

    fn field(&mut self) -> Parsed<Steps> {
        let name = if self.text.eat("*") { "*".to_owned() } else { self.name("a name")? };
        Ok(vec![if name == "*" { Step::AllFields } else { Step::Field(name) }])
    }

    fn subscript(&mut self) -> Parsed<Steps> {
        if self.text.eat("?") {
            return Ok(vec![Step::Filter(self.conditions()?)]);
        } else if self.text.rest.starts_with(['/', '\\']) {
            return Err(self.text.error("sorting is not supported"));
        } else if self.text.eat("*") {
            return Ok(vec![Step::Slice(Slice { start: None, end: None, stride: 1 })]);
        }
        let before = self.text.rest;
        let start = self.index()?;
        if self.text.eat(":") {
            let end = self.index()?;
            return match if self.text.eat(":") { self.index()? } else { None } {
                Some(0) => Err(self.text.error("a slice's step must not be 0")),
                stride => Ok(vec![Step::Slice(Slice { start, end, stride: stride.unwrap_or(1) })]),
            };
        }
        self.text.rest = before;
        self.list(|parser| match parser.index()? {
            Some(index) => Ok(vec![Step::Index(index)]),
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
            let options = Options { limits: self.limits.patterns, ..Options::default() };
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
