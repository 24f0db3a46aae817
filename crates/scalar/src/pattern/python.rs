//! The grammar of Python 3.11's `re`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_syntax::hir::Look;

use super::class::{self, Class};
use super::parser::{Flavor, Parsed, Parser};
use super::tree::{PatternNode, Quirks};

const WORD: &str = r"[\pL\pN_]";
const ASCII_WORD: &str = "[0-9A-Za-z_]";

#[derive(Default)]
pub(super) struct Python {
    /// The closed groups, each with its width if that is fixed.
    closed: HashMap<usize, Option<u64>>,
    /// The highest group that a conditional tests, and where.
    tested: (usize, usize),
    sequences_begun: usize,
}

impl Flavor for Python {
    fn sequence(parser: &mut Parser<Self>) -> Parsed<Vec<PatternNode>> {
        parser.dialect.sequences_begun += 1;
        let mut items = Vec::new();
        let mut can_repeat = false;
        loop {
            parser.skip_layout();
            let start = parser.at;
            if let Some(bounds) = parser.short_quantifier().or_else(|| parser.counted_quantifier()) {
                let Some(body) = items.pop().filter(|_| can_repeat) else {
                    return parser.fail(start, "nothing to repeat");
                };
                items.push(parser.repeat(body, bounds, start)?);
                can_repeat = false;
                continue;
            }
            let item = match parser.next_if(|c| !matches!(c, '|' | ')')) {
                None => return Ok(items),
                Some('(') => {
                    let group = parser.group(start, items.is_empty())?;
                    can_repeat |= group.is_some();
                    items.extend(group);
                    continue;
                }
                Some(c) => parser.atom(c, start)?,
            };
            can_repeat = !matches!(item, PatternNode::Edge(_));
            items.push(item);
        }
    }

    fn finish(parser: &Parser<Self>, _: &mut PatternNode) -> Parsed<()> {
        let (group, start) = parser.dialect.tested;
        if group > parser.groups { parser.fail(start, format!("there is no group {group}")) } else { Ok(()) }
    }
}

impl Parser<Python> {
    /// `{m,n}` with either number optional. Any other brace is an ordinary character.
    fn counted_quantifier(&mut self) -> Option<(u32, Option<u32>)> {
        let start = self.at;
        if self.eat("{") && self.peek() != Some('}') {
            let min = self.number(10, usize::MAX);
            let max = if self.eat(",") { self.number(10, usize::MAX) } else { min };
            if self.eat("}") {
                return Some((min.unwrap_or(0), max));
            }
        }
        self.at = start;
        None
    }

    fn atom(&mut self, c: char, start: usize) -> Parsed<PatternNode> {
        let class = match c {
            '^' if self.flags.multi_line => return Ok(PatternNode::edge(Look::StartLF, Quirks::NONE, "(?m:^)")),
            '$' if self.flags.multi_line => return Ok(PatternNode::edge(Look::EndLF, Quirks::NONE, "(?m:$)")),
            '^' => return Ok(PatternNode::start()),
            '$' => return Ok(PatternNode::edge(Look::End, Quirks::FINAL_NEWLINE, r"(?=\n?\z)")),
            '.' if self.flags.dot_all => class::any(),
            '.' => class::negated_if(true, class::single('\n'.into())),
            '[' => self.class(start)?,
            '\\' => match self.escaped(start)? {
                'A' => return Ok(PatternNode::start()),
                'Z' => return Ok(PatternNode::end()),
                c @ ('b' | 'B') => return Ok(self.word_edge(c == 'B')),
                '1'..='9' if !self.is_octal_escape(start) => {
                    self.at = start + 1;
                    let group = self.number(10, 2).unwrap_or_default();
                    return self.back_reference(group as usize, start);
                }
                c => match self.shorthand(c) {
                    Some(class) => class,
                    None => self.character_escape(c, start).map(|code| self.folded(class::single(code)))?,
                },
            },
            _ => self.folded(class::single(c.into())),
        };
        self.counted(class).map(PatternNode::Class)
    }

    fn folded(&self, class: Class) -> Class {
        match (self.flags.ignore_case, self.flags.ascii) {
            (false, _) => class,
            (true, true) => class::fold_ascii(class),
            (true, false) => class::fold_unicode(class),
        }
    }

    fn word_edge(&self, negated: bool) -> PatternNode {
        let (word, looks, quirks) = match self.flags.ascii {
            true => (ASCII_WORD, [Look::WordAscii, Look::WordAsciiNegate], Quirks::NONE),
            false => (WORD, [Look::WordUnicode, Look::WordUnicodeNegate], Quirks::DISPUTED_WORD),
        };
        let edge = format!("(?<={word})(?!{word})|(?<!{word})(?={word})");
        match negated {
            false => PatternNode::edge(looks[0], quirks, format!("(?:{edge})")),
            true => PatternNode::edge(looks[1], quirks.and(Quirks::EMPTY), format!(r"(?!{edge}|\A\z)")),
        }
    }

    /// The class of `\d`, `\s`, `\w` or their opposites.
    fn shorthand(&self, c: char) -> Option<Class> {
        static UNICODE_WORD: LazyLock<Class> = LazyLock::new(|| class::known(WORD));
        let class = match (c.to_ascii_lowercase(), self.flags.ascii) {
            ('d', true) => class::known("[0-9]"),
            ('d', false) => class::known(r"\d"),
            ('s', true) => class::known(r"[ \t-\r]"),
            ('s', false) => class::known(r"[\s\x1c-\x1f]"),
            ('w', true) => class::known(ASCII_WORD),
            ('w', false) => UNICODE_WORD.clone(),
            _ => return None,
        };
        Some(class::negated_if(c.is_ascii_uppercase(), class))
    }

    /// Three octal digits are a character; fewer are a group's number.
    fn is_octal_escape(&mut self, start: usize) -> bool {
        let after_first = std::mem::replace(&mut self.at, start + 1);
        self.number(8, 3);
        std::mem::replace(&mut self.at, after_first) == start + 4
    }

    fn character_escape(&mut self, c: char, start: usize) -> Parsed<u32> {
        match c {
            'b' => Ok(0x08),
            'x' => self.hex_escape(2, start),
            'u' => self.hex_escape(4, start),
            'U' => self.hex_escape(8, start),
            '0'..='7' => {
                self.at = start + 1;
                let code = self.number(8, 3).filter(|&code| code <= 0o377);
                code.map_or_else(|| self.fail(start, r"an octal escape goes up to `\377`"), Ok)
            }
            _ => self.plain_escape(c, start),
        }
    }

    fn back_reference(&self, group: usize, start: usize) -> Parsed<PatternNode> {
        if !self.dialect.closed.contains_key(&group) {
            return self.fail(start, format!("no group {group} is closed before this reference"));
        }
        Ok(PatternNode::BackReference { group, ignore_case: self.flags.ignore_case })
    }

    fn class(&mut self, start: usize) -> Parsed<Class> {
        let negated = self.eat("^");
        let (mut characters, mut shorthands) = (Vec::new(), Vec::new());
        while (characters.is_empty() && shorthands.is_empty()) || !self.eat("]") {
            let member_start = self.at;
            let first = self.class_member(start, &mut shorthands)?;
            if self.peek_at(1) != Some(']') && self.eat("-") {
                let last = self.class_member(start, &mut shorthands)?;
                characters.push(self.class_range(first.unwrap_or(u32::MAX), last, member_start)?);
            } else {
                characters.extend(first.map(class::single));
            }
        }
        shorthands.push(self.folded(class::union(&characters)));
        Ok(class::negated_if(negated, class::union(&shorthands)))
    }

    /// The next character of the class that opened at `open`; or none, after adding to `shorthands`.
    fn class_member(&mut self, open: usize, shorthands: &mut Vec<Class>) -> Parsed<Option<u32>> {
        let start = self.at;
        let c = match self.next() {
            None => return self.fail(open, "`[` is never closed"),
            Some('\\') => self.escaped(start)?,
            Some(c) => return Ok(Some(c.into())),
        };
        let Some(class) = self.shorthand(c) else { return self.character_escape(c, start).map(Some) };
        shorthands.push(self.counted(class)?);
        Ok(None)
    }

    /// What follows a `(`. A comment and global flags give no node.
    fn group(&mut self, start: usize, first_in_sequence: bool) -> Parsed<Option<PatternNode>> {
        let group = if !self.eat("?") {
            self.capture(start, None)?
        } else if self.eat("P<") {
            let name = self.until('>')?;
            if !name.starts_with(|c: char| !c.is_numeric()) || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                return self.fail(start, format!("`{name}` cannot name a group"));
            }
            self.capture(start, Some(name))?
        } else if self.eat("P=") {
            let name = self.until(')')?;
            self.back_reference(self.group_named(&name, start)?, start)?
        } else if self.eat("#") {
            while self.eat(r"\\") || self.eat(r"\)") || self.next_if(|c| c != ')').is_some() {}
            return self.close(start).map(|()| None);
        } else if self.eat("(") {
            self.conditional(start)?
        } else if let Some(group) = self.special_group(start)? {
            group
        } else {
            return self.flag_group(start, first_in_sequence && self.dialect.sequences_begun == 1);
        };
        let width = |body: &PatternNode| body.width(&|group| self.dialect.closed.get(&group).copied().flatten());
        match &group {
            PatternNode::LookAround { body, behind: true, .. } if width(body).is_none() => {
                return self.fail(start, "a look-behind needs a fixed width");
            }
            PatternNode::Capture(index, body) => _ = self.dialect.closed.insert(*index, width(body)),
            _ => {}
        }
        Ok(Some(group))
    }

    fn conditional(&mut self, start: usize) -> Parsed<PatternNode> {
        let name = self.until(')')?;
        let group = match name.parse() {
            Ok(group @ 1..) => group,
            _ => self.group_named(&name, start)?,
        };
        self.dialect.tested = self.dialect.tested.max((group, start));
        let (yes, no) = self.nested(start, |parser| {
            let yes = Python::sequence(parser)?;
            Ok((yes, if parser.eat("|") { Python::sequence(parser)? } else { Vec::new() }))
        })?;
        if self.peek() == Some('|') {
            return self.fail(self.at, "a conditional has at most two branches");
        }
        self.close(start)?;
        Ok(PatternNode::Conditional {
            group,
            yes: Box::new(PatternNode::Concat(yes)),
            no: Box::new(PatternNode::Concat(no)),
        })
    }

    /// `(?flags)` or `(?flags-flags:...)`, after the `?`.
    fn flag_group(&mut self, start: usize, at_pattern_start: bool) -> Parsed<Option<PatternNode>> {
        let on: String = std::iter::from_fn(|| self.next_if(|c| "imsxau".contains(c))).collect();
        let has_off = self.eat("-");
        let off: String = std::iter::from_fn(|| self.next_if(|c| "imsx".contains(c))).collect();
        if on.contains(|c| off.contains(c)) || (on.contains('a') && on.contains('u')) {
            return self.fail(start, "the flags contradict each other");
        }
        let mut flags = self.flags;
        for c in on.chars().chain(off.chars()) {
            let value = on.contains(c);
            match c {
                'i' => flags.ignore_case = value,
                'm' => flags.multi_line = value,
                's' => flags.dot_all = value,
                'x' => flags.verbose = value,
                _ => flags.ascii = c == 'a',
            }
        }
        if has_off != off.is_empty() && self.eat(":") {
            self.group_body(start, flags).map(Some)
        } else if has_off || on.is_empty() || !self.eat(")") {
            self.fail(start, "unknown flag or kind of group")
        } else if at_pattern_start {
            self.flags = flags;
            Ok(None)
        } else {
            self.fail(start, "flags for the whole pattern must come first")
        }
    }
}
