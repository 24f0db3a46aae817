//! The grammar of Java 17's `java.util.regex`, apart from its classes.

use regex_syntax::hir::Look;

use super::class;
use super::parser::{Flavor, Parsed, Parser};
use super::tree::{PatternNode, Quirks};

const TERMINATOR: &str = r"[\n\r\x{85}\x{2028}\x{2029}]";
/// No line starts or ends between the two halves of `\r\n`.
const NOT_INSIDE_CRLF: &str = r"(?!(?<=\r)\n)";

#[derive(Default)]
pub(super) struct Java;

impl Flavor for Java {
    /// Spells each character between `\Q` and `\E` as an escape of its own.
    fn characters(source: &str) -> Vec<(usize, char)> {
        let mut out = Vec::new();
        let mut rest = source.char_indices().peekable();
        let mut quoted = false;
        while let Some((offset, c)) = rest.next() {
            if c == '\\' && rest.next_if(|&(_, next)| next == if quoted { 'E' } else { 'Q' }).is_some() {
                quoted = !quoted;
            } else if quoted {
                out.extend(format!(r"\x{{{:x}}}", u32::from(c)).chars().map(|c| (offset, c)));
            } else {
                out.push((offset, c));
                out.extend(rest.next_if(|_| c == '\\'));
            }
        }
        out
    }

    fn sequence(parser: &mut Parser<Self>) -> Parsed<Vec<PatternNode>> {
        let mut items = Vec::new();
        loop {
            parser.skip_layout();
            let start = parser.at;
            let item = match parser.next_if(|c| !matches!(c, '|' | ')' | '{')) {
                // Java lets a counted repeat apply to nothing.
                None if parser.peek() == Some('{') => PatternNode::EMPTY,
                None => return Ok(items),
                Some('*' | '+' | '?') => return parser.fail(start, "nothing to repeat"),
                Some('(') => match parser.group(start)? {
                    Some(group) => group,
                    None => continue,
                },
                Some(c) => parser.atom(c, start)?,
            };
            items.push(parser.quantified(item)?);
        }
    }

    fn finish(parser: &Parser<Self>, tree: &mut PatternNode) -> Parsed<()> {
        fail_dangling_references(tree, parser.groups);
        Ok(())
    }
}

/// A reference to a group that does not exist is legal, and never matches.
fn fail_dangling_references(node: &mut PatternNode, groups: usize) {
    match node {
        PatternNode::BackReference { group, .. } if *group > groups => {
            *node = PatternNode::Class(class::Class::empty())
        }
        PatternNode::Concat(nodes) | PatternNode::Alternation(nodes) => {
            nodes.iter_mut().for_each(|node| fail_dangling_references(node, groups));
        }
        PatternNode::Repeat { body, .. }
        | PatternNode::Capture(_, body)
        | PatternNode::Atomic(body)
        | PatternNode::LookAround { body, .. } => {
            fail_dangling_references(body, groups);
        }
        _ => {}
    }
}

impl Parser<Java> {
    fn quantified(&mut self, item: PatternNode) -> Parsed<PatternNode> {
        self.skip_layout();
        let start = self.at;
        let bounds = if self.eat("{") {
            let min = self.number(10, usize::MAX);
            self.skip_layout();
            let open = self.eat(",");
            self.skip_layout();
            let max = if open { self.number(10, usize::MAX) } else { min };
            self.skip_layout();
            match min.filter(|_| self.eat("}")) {
                Some(min) => (min, max),
                None => return self.fail(start, r"`{` must begin a repeat such as `{2,5}`; a plain brace is `\{`"),
            }
        } else {
            let Some(bounds) = self.short_quantifier() else { return Ok(item) };
            bounds
        };
        self.skip_layout();
        self.repeat(item, bounds, start)
    }

    fn atom(&mut self, c: char, start: usize) -> Parsed<PatternNode> {
        let class = match c {
            '^' if self.flags.multi_line => return Ok(self.line_start()),
            '^' => return Ok(PatternNode::start()),
            '$' => return Ok(self.line_end(self.flags.multi_line)),
            '.' if self.flags.dot_all => class::any(),
            '.' => class::negated_if(true, class::known(self.terminator())),
            '[' => self.class(start)?,
            '\\' => match self.escaped(start)? {
                'A' | 'G' => return Ok(PatternNode::start()),
                'z' => return Ok(PatternNode::end()),
                'Z' => return Ok(self.line_end(false)),
                c @ ('b' | 'B') => return Ok(self.word_edge(c == 'B')),
                'R' => {
                    let crlf = PatternNode::Concat([0x0d, 0x0a].map(class::single).map(PatternNode::Class).into());
                    let other = PatternNode::Class(class::known(super::java_class::VERTICAL_SPACE));
                    return Ok(PatternNode::Alternation(vec![crlf, other]));
                }
                'X' => return self.fail(start, r"grapheme clusters (`\X`) are not supported"),
                'k' if self.eat("<") => {
                    let name = self.until('>')?;
                    return self.group_named(&name, start).map(|group| self.back_reference(group));
                }
                c @ '1'..='9' => return Ok(self.numbered_reference(c as usize - '0' as usize)),
                c => match self.class_escape(c, start)? {
                    Some(class) => class,
                    None => self.character_escape(c, start).map(|code| self.folded(class::single(code)))?,
                },
            },
            _ => self.folded(class::single(c.into())),
        };
        self.counted(class).map(PatternNode::Class)
    }

    fn terminator(&self) -> &'static str {
        if self.flags.unix_lines { r"\n" } else { TERMINATOR }
    }

    /// `^` under `(?m)`, which never matches at the end of the text.
    fn line_start(&self) -> PatternNode {
        let (terminator, guard) = (self.terminator(), if self.flags.unix_lines { "" } else { NOT_INSIDE_CRLF });
        let exact = format!(r"(?:\A|(?<={terminator}){guard})(?!\z)");
        PatternNode::edge(Look::Start, Quirks::LINE_BREAK.and(Quirks::EMPTY), exact)
    }

    fn line_end(&self, any_line: bool) -> PatternNode {
        let exact = match (self.flags.unix_lines, any_line) {
            (true, true) => r"(?=\n|\z)".to_owned(),
            (true, false) => r"(?=\n?\z)".to_owned(),
            (false, true) => format!(r"{NOT_INSIDE_CRLF}(?={TERMINATOR}|\z)"),
            (false, false) => format!(r"{NOT_INSIDE_CRLF}(?=(?:\r\n|{TERMINATOR})?\z)"),
        };
        PatternNode::edge(Look::End, Quirks::LINE_BREAK, exact)
    }

    /// Unlike `\w`, `\b` knows all letters and digits, and the marks that they carry.
    fn word_edge(&self, negated: bool) -> PatternNode {
        let usual = if negated { Look::WordUnicodeNegate } else { Look::WordUnicode };
        if self.flags.unicode_classes {
            return PatternNode::edge(usual, Quirks::NONE, if negated { r"\B" } else { r"\b" });
        }
        let (word, base) = (r"[\pL\p{Nd}_]", r"[\pL\p{Nd}]\p{Mn}*");
        let edge = format!(r"(?<={base})(?!{word}|\p{{Mn}})|(?<=_)(?!{word})|(?<!{base})(?<!_)(?={word})");
        PatternNode::edge(usual, Quirks::DISPUTED_WORD, format!("(?{}{edge})", if negated { '!' } else { ':' }))
    }

    /// Takes further digits for as long as they name a group that has been opened.
    fn numbered_reference(&mut self, mut group: usize) -> PatternNode {
        while let Some(longer) = self.peek().and_then(|c| c.to_digit(10)).map(|digit| group * 10 + digit as usize)
            && longer <= self.groups
        {
            group = longer;
            self.at += 1;
        }
        self.back_reference(group)
    }

    fn back_reference(&self, group: usize) -> PatternNode {
        PatternNode::BackReference { group, ignore_case: self.flags.ignore_case }
    }

    /// What follows a `(`. Flags that hold for the rest of the enclosing group give no node.
    fn group(&mut self, start: usize) -> Parsed<Option<PatternNode>> {
        self.skip_layout();
        if !self.eat("?") {
            return self.capture(start, None).map(Some);
        }
        if let Some(group) = self.special_group(start)? {
            return Ok(Some(group));
        }
        if self.eat("<") {
            let name = self.until('>')?;
            if !name.starts_with(char::is_alphabetic) || !name.chars().all(|c| c.is_ascii_alphanumeric()) {
                return self.fail(start, format!("`{name}` cannot name a group"));
            }
            return self.capture(start, Some(name)).map(Some);
        }
        let (mut flags, mut value) = (self.flags, true);
        loop {
            match self.next() {
                Some('i') => flags.ignore_case = value,
                Some('m') => flags.multi_line = value,
                Some('s') => flags.dot_all = value,
                Some('x') => flags.verbose = value,
                Some('d') => flags.unix_lines = value,
                Some('u') => flags.unicode_case = value,
                Some('U') => (flags.unicode_classes, flags.unicode_case) = (value, value),
                Some('-') if value => value = false,
                Some(':') => return self.group_body(start, flags).map(Some),
                Some(')') => break,
                _ => return self.fail(start, "unknown flag or kind of group"),
            }
        }
        self.flags = flags;
        Ok(None)
    }
}
