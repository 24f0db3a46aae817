//! What Python's and Java's grammars share: a cursor, alternation, groups and repeats.

use std::collections::HashMap;

use super::class::{self, Class};
use super::tree::PatternNode;
use super::{PatternError, PatternLimits, PatternOptions};

pub(super) type Parsed<T> = Result<T, PatternError>;

/// Leaves room for the groups that translation adds within the backtracker's own limit of 64.
const MAX_NESTING: usize = 50;

/// The parts of a grammar that differ. The implementing type is the dialect's own state.
pub(super) trait Flavor: Default {
    /// The characters to parse, each with its byte offset in `source`.
    fn characters(source: &str) -> Vec<(usize, char)> {
        source.char_indices().collect()
    }

    /// Reads up to the next `|` or `)`, or to the end.
    fn sequence(parser: &mut Parser<Self>) -> Parsed<Vec<PatternNode>>;

    /// Checks what can only be checked once all groups are known.
    fn finish(parser: &Parser<Self>, tree: &mut PatternNode) -> Parsed<()>;
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub ignore_case: bool,
    pub multi_line: bool,
    pub dot_all: bool,
    pub verbose: bool,
    /// Python's `(?a)`.
    pub ascii: bool,
    /// Java's `(?d)`.
    pub unix_lines: bool,
    /// Java's `(?u)`.
    pub unicode_case: bool,
    /// Java's `(?U)`.
    pub unicode_classes: bool,
}

pub(super) struct Parser<D> {
    pub dialect: D,
    pub flags: Flags,
    /// The index of the next character.
    pub at: usize,
    /// The number of capturing groups opened so far.
    pub groups: usize,
    pub names: HashMap<String, usize>,
    characters: Vec<(usize, char)>,
    source_len: usize,
    depth: usize,
    class_ranges: usize,
    limits: PatternLimits,
}

impl<D: Flavor> Parser<D> {
    /// The tree of `source`, and its number of groups.
    pub fn parse(source: &str, options: PatternOptions) -> Parsed<(PatternNode, usize)> {
        let mut parser = Parser {
            dialect: D::default(),
            flags: Flags { ignore_case: options.ignore_case, ..Flags::default() },
            at: 0,
            groups: 0,
            names: HashMap::new(),
            characters: D::characters(source),
            source_len: source.len(),
            depth: 0,
            class_ranges: 0,
            limits: options.limits,
        };
        let mut tree = parser.alternation()?;
        if parser.peek().is_some() {
            return parser.fail(parser.at, "`)` closes no group");
        }
        D::finish(&parser, &mut tree)?;
        options.limits.admit(tree.size(), parser.groups)?;
        if options.whole {
            tree = PatternNode::Concat(vec![PatternNode::start(), tree, PatternNode::end()]);
        }
        Ok((tree, parser.groups))
    }

    /// An error at the character with index `at`.
    pub fn fail<T>(&self, at: usize, message: impl Into<String>) -> Parsed<T> {
        let offset = self.characters.get(at).map_or(self.source_len, |&(offset, _)| offset);
        Err(PatternError { message: message.into(), offset: Some(offset) })
    }

    pub fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Option<char> {
        self.characters.get(self.at + ahead).map(|&(_, c)| c)
    }

    pub fn next_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.peek().filter(|&c| wanted(c)).inspect(|_| self.at += 1)
    }

    pub fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = text.chars().enumerate().all(|(ahead, c)| self.peek_at(ahead) == Some(c));
        self.at += if found { text.chars().count() } else { 0 };
        found
    }

    /// The text before the next `end`, which is consumed too.
    pub fn until(&mut self, end: char) -> Parsed<String> {
        let start = self.at;
        let text = std::iter::from_fn(|| self.next_if(|c| c != end)).collect();
        self.next().map_or_else(|| self.fail(start, format!("missing `{end}`")), |_| Ok(text))
    }

    /// A number of one to `max_digits` digits. It saturates, which any range check then catches.
    pub fn number(&mut self, radix: u32, max_digits: usize) -> Option<u32> {
        let digits = std::iter::from_fn(|| self.next_if(|c| c.is_digit(radix))?.to_digit(radix));
        digits.take(max_digits).reduce(|number, digit| number.saturating_mul(radix).saturating_add(digit))
    }

    /// A code point of exactly `digits` hexadecimal digits, in the escape that began at `start`.
    pub fn hex_escape(&mut self, digits: usize, start: usize) -> Parsed<u32> {
        let end = self.at + digits;
        match self.number(16, digits) {
            Some(code) if self.at == end && code <= char::MAX.into() => Ok(code),
            _ => self.fail(start, format!("the escape needs a code point of {digits} hexadecimal digits")),
        }
    }

    /// The character after the backslash at `start`.
    pub fn escaped(&mut self, start: usize) -> Parsed<char> {
        self.next().map_or_else(|| self.fail(start, "the pattern ends in a backslash"), Ok)
    }

    /// The code of `\c` where the dialect gives it no meaning of its own.
    pub fn plain_escape(&self, c: char, start: usize) -> Parsed<u32> {
        Ok(match c {
            'a' => 0x07,
            't' => 0x09,
            'n' => 0x0a,
            'v' => 0x0b,
            'f' => 0x0c,
            'r' => 0x0d,
            'N' => return self.fail(start, r"characters cannot be named with `\N`; use `\u`"),
            _ if c.is_ascii_alphanumeric() => return self.fail(start, format!(r"unknown escape `\{c}`")),
            _ => c.into(),
        })
    }

    /// Under `(?x)`, skips white space and comments.
    pub fn skip_layout(&mut self) {
        while self.flags.verbose {
            match self.next_if(|c| matches!(c, ' ' | '\t'..='\r' | '#')) {
                Some('#') => while self.next_if(|c| c != '\n').is_some() {},
                Some(_) => {}
                None => break,
            }
        }
    }

    /// Counts a class against the size limit as soon as it is made, since two bytes of source can ask for kilobytes.
    pub fn counted(&mut self, class: Class) -> Parsed<Class> {
        self.class_ranges += class.ranges().len() + 1;
        self.limits.admit(self.class_ranges * 16, 0).map(|()| class)
    }

    /// The members of a range in a class, which began at `start`.
    pub fn class_range(&self, first: u32, last: Option<u32>, start: usize) -> Parsed<Class> {
        match last {
            Some(last) if first <= last => Ok(class::range(first, last)),
            _ => self.fail(start, "bad character range"),
        }
    }

    pub fn alternation(&mut self) -> Parsed<PatternNode> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.eat("|") {
            let items = D::sequence(self)?;
            branches.push(<[PatternNode; 1]>::try_from(items).map_or_else(PatternNode::Concat, |[only]| only));
        }
        Ok(<[PatternNode; 1]>::try_from(branches).map_or_else(PatternNode::Alternation, |[only]| only))
    }

    /// Runs `inner` one level deeper, with flags of its own.
    pub fn nested<T>(&mut self, start: usize, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return self.fail(start, format!("brackets nest more than {MAX_NESTING} deep"));
        }
        let flags = self.flags;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        self.flags = flags;
        result
    }

    /// Reads the `)` of the group that opened at `start`.
    pub fn close(&mut self, start: usize) -> Parsed<()> {
        if self.eat(")") { Ok(()) } else { self.fail(start, "`(` is never closed") }
    }

    /// The contents of the group that opened at `start`, under `flags`, and its `)`.
    pub fn group_body(&mut self, start: usize, flags: Flags) -> Parsed<PatternNode> {
        let body = self.nested(start, |parser| {
            parser.flags = flags;
            parser.alternation()
        })?;
        self.close(start).map(|()| body)
    }

    pub fn capture(&mut self, start: usize, name: Option<String>) -> Parsed<PatternNode> {
        self.groups += 1;
        let index = self.groups;
        if name.is_some_and(|name| self.names.insert(name, index).is_some()) {
            return self.fail(start, "two groups have the same name");
        }
        Ok(PatternNode::Capture(index, Box::new(self.group_body(start, self.flags)?)))
    }

    pub fn group_named(&self, name: &str, start: usize) -> Parsed<usize> {
        self.names.get(name).map_or_else(|| self.fail(start, format!("no group is named `{name}`")), |&group| Ok(group))
    }

    /// After `(?`: a look-around or an atomic group, if one follows.
    pub fn special_group(&mut self, start: usize) -> Parsed<Option<PatternNode>> {
        let Some(kind) = [">", "=", "!", "<=", "<!"].into_iter().find(|kind| self.eat(kind)) else { return Ok(None) };
        let body = Box::new(self.group_body(start, self.flags)?);
        Ok(Some(match kind {
            ">" => PatternNode::Atomic(body),
            _ => PatternNode::LookAround { body, behind: kind.starts_with('<'), negated: kind.ends_with('!') },
        }))
    }

    /// The bounds of `*`, `+` or `?`, if one is next.
    pub fn short_quantifier(&mut self) -> Option<(u32, Option<u32>)> {
        self.next_if(|c| matches!(c, '*' | '+' | '?')).map(|c| (u32::from(c == '+'), (c == '?').then_some(1)))
    }

    /// Repeats `body` by the quantifier just read from `start`, lazily or possessively if `?` or `+` follows.
    pub fn repeat(&mut self, body: PatternNode, (min, max): (u32, Option<u32>), start: usize) -> Parsed<PatternNode> {
        if max.is_some_and(|max| max < min) {
            return self.fail(start, "the repeat's minimum is above its maximum");
        }
        let greedy = !self.eat("?");
        let repeat = PatternNode::Repeat { body: Box::new(body), min, max, greedy };
        Ok(if greedy && self.eat("+") { PatternNode::Atomic(Box::new(repeat)) } else { repeat })
    }
}
