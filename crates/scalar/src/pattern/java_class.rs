//! Java's character classes, escapes and properties.

use super::class::{self, Class};
use super::java::Java;
use super::parser::{Parsed, Parser};

pub(super) const VERTICAL_SPACE: &str = r"[\n-\r\x{85}\x{2028}\x{2029}]";
const HORIZONTAL_SPACE: &str = r"[\t\p{Zs}\x{180e}]";
const CASED: &str = r"[\p{Lowercase}\p{Uppercase}\p{Lt}]";

/// Each POSIX name, with its class by default and under `(?U)`.
const POSIX: [(&str, &str, &str); 13] = [
    ("ASCII", "[[:ascii:]]", "[[:ascii:]]"),
    ("Alnum", "[[:alnum:]]", r"[\p{Alphabetic}\d]"),
    ("Alpha", "[[:alpha:]]", r"\p{Alphabetic}"),
    ("Blank", "[[:blank:]]", r"[\t\p{Zs}]"),
    ("Cntrl", "[[:cntrl:]]", r"\p{Cc}"),
    ("Digit", "[[:digit:]]", r"\d"),
    ("Graph", "[[:graph:]]", r"[^\pZ\p{Cc}\p{Cn}]"),
    ("Lower", "[[:lower:]]", r"\p{Lowercase}"),
    ("Print", "[[:print:]]", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    ("Punct", "[[:punct:]]", r"\pP"),
    ("Space", "[[:space:]]", r"\s"),
    ("Upper", "[[:upper:]]", r"\p{Uppercase}"),
    ("XDigit", "[[:xdigit:]]", r"[\d\p{Hex_Digit}]"),
];

/// The names that Unicode does not define.
const JAVA_NAMES: [(&str, &str); 18] = [
    ("Cs", r"\P{Any}"),
    ("L1", r"[\x00-\xff]"),
    ("LC", r"\p{LC}"),
    ("LD", r"[\pL\d]"),
    ("all", r"\p{Any}"),
    ("IsWord", r"\w"),
    ("javaAlphabetic", r"\p{Alphabetic}"),
    ("javaDefined", r"\P{Cn}"),
    ("javaDigit", r"\d"),
    ("javaISOControl", r"\p{Cc}"),
    ("javaIdeographic", r"\p{Ideographic}"),
    ("javaLetter", r"\pL"),
    ("javaLetterOrDigit", r"[\pL\d]"),
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaSpaceChar", r"\pZ"),
    ("javaTitleCase", r"\p{Lt}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaWhitespace", r"[[\pZ\t-\r\x1c-\x1f]--[\xa0\x{2007}\x{202f}]]"),
];

impl Parser<Java> {
    pub fn folded(&self, class: Class) -> Class {
        match (self.flags.ignore_case, self.flags.unicode_case) {
            (false, _) => class,
            (true, false) => class::fold_ascii(class),
            (true, true) => class::fold_unicode(class),
        }
    }

    /// The class whose `[` is at `open`. Negation covers all of it, and `&&` binds less tightly than union.
    pub fn class(&mut self, open: usize) -> Parsed<Class> {
        let negated = self.eat("^");
        let mut intersection: Option<Class> = None;
        let mut members = Vec::new();
        loop {
            self.skip_layout();
            let closed = (intersection.is_some() || !members.is_empty()) && self.eat("]");
            if !closed && !self.eat("&&") {
                let member = self.class_member(open)?;
                members.push(self.counted(member)?);
                continue;
            }
            if !closed && self.peek() == Some('&') {
                return self.fail(self.at, r"`&&&` is ambiguous; a plain ampersand is `\&`");
            }
            let mut so_far = intersection.unwrap_or_else(class::any);
            if !members.is_empty() {
                so_far.intersect(&class::union(&std::mem::take(&mut members)));
            }
            if closed {
                return Ok(class::negated_if(negated, so_far));
            }
            intersection = Some(so_far);
        }
    }

    fn class_member(&mut self, open: usize) -> Parsed<Class> {
        let start = self.at;
        if self.eat("[") {
            return self.nested(start, |parser| parser.class(start));
        }
        if self.eat(r"\") {
            let c = self.escaped(start)?;
            // Before a hyphen, `\v` is the vertical tab alone.
            if (c, self.peek()) != ('v', Some('-'))
                && let Some(class) = self.class_escape(c, start)?
            {
                return Ok(class);
            }
            self.at = start;
        }
        let first = self.class_character(open)?;
        self.skip_layout();
        if matches!(self.peek_at(1), Some('[' | ']')) || !self.eat("-") {
            return Ok(self.folded(class::single(first)));
        }
        self.skip_layout();
        let last = self.class_character(open)?;
        self.class_range(first, Some(last), start).map(|range| self.folded(range))
    }

    fn class_character(&mut self, open: usize) -> Parsed<u32> {
        let start = self.at;
        match self.next() {
            None => self.fail(open, "`[` is never closed"),
            Some('\\') => self.escaped(start).and_then(|c| self.character_escape(c, start)),
            Some(c) => Ok(c.into()),
        }
    }

    pub fn character_escape(&mut self, c: char, start: usize) -> Parsed<u32> {
        let code = match c {
            'e' => Some(0x1b),
            'c' => self.next().map(|c| u32::from(c) ^ 0x40),
            '0' => self.number(8, if matches!(self.peek(), Some('0'..='3')) { 3 } else { 2 }),
            'x' if self.eat("{") => self.number(16, usize::MAX).filter(|&code| code <= 0x10ffff && self.eat("}")),
            'x' => return self.hex_escape(2, start),
            'u' => return self.utf16_escape(start),
            _ => return self.plain_escape(c, start),
        };
        code.map_or_else(|| self.fail(start, format!(r"malformed `\{c}` escape")), Ok)
    }

    /// `\uXXXX`, and a second one if the two are a surrogate pair.
    fn utf16_escape(&mut self, start: usize) -> Parsed<u32> {
        let first = self.hex_escape(4, start)?;
        let after_first = self.at;
        if (0xd800..0xdc00).contains(&first) && self.eat(r"\u") {
            let second = self.hex_escape(4, after_first)?;
            if let Some(Ok(c)) = char::decode_utf16([first as u16, second as u16]).next() {
                return Ok(c.into());
            }
        }
        self.at = after_first;
        Ok(first)
    }

    /// The class that `\c` stands for, if it stands for one.
    pub fn class_escape(&mut self, c: char, start: usize) -> Parsed<Option<Class>> {
        let class = match (c.to_ascii_lowercase(), self.flags.unicode_classes) {
            ('d', false) => class::known("[0-9]"),
            ('d', true) => class::known(r"\d"),
            ('s', false) => class::known("[[:space:]]"),
            ('s', true) => class::known(r"\s"),
            ('w', false) => class::known("[[:word:]]"),
            ('w', true) => class::known(r"\w"),
            ('h', _) => class::known(HORIZONTAL_SPACE),
            ('v', _) => class::known(VERTICAL_SPACE),
            ('p', _) => {
                let name = if self.eat("{") { self.until('}')? } else { self.next().into_iter().collect() };
                self.property(&name).map_or_else(|| self.fail(start, format!("unknown property `{name}`")), Ok)?
            }
            _ => return Ok(None),
        };
        Ok(Some(class::negated_if(c.is_ascii_uppercase(), class)))
    }

    fn property(&self, name: &str) -> Option<Class> {
        let class = match name.split_once('=') {
            Some((key, value)) => match key.to_ascii_lowercase().as_str() {
                "sc" | "script" => class::lookup(&format!(r"\p{{sc={value}}}")),
                "gc" | "general_category" => self.plain_property(value),
                "blk" | "block" => block(value),
                _ => None,
            },
            None => self.plain_property(name).or_else(|| block(name.strip_prefix("In")?)).or_else(|| {
                let name = name.strip_prefix("Is")?;
                let posix = POSIX.iter().find(|row| row.0.eq_ignore_ascii_case(name));
                let posix = posix.map(|row| class::known(row.2));
                posix.or_else(|| self.plain_property(name)).or_else(|| class::lookup(&format!(r"\p{{{name}}}")))
            }),
        }?;
        // Under `(?i)`, a property that names one letter case stands for them all.
        let widened = [
            (["[a-z]", "[A-Z]"].as_slice(), "[A-Za-z]"),
            (&[r"\p{Ll}", r"\p{Lu}", r"\p{Lt}"], r"\p{LC}"),
            (&[r"\p{Lowercase}", r"\p{Uppercase}"], CASED),
        ];
        let applies = |cases: &[&'static str]| cases.iter().any(|case| class::known(case) == class);
        let wider = widened.into_iter().find(|(cases, _)| self.flags.ignore_case && applies(cases));
        Some(wider.map_or(class, |(_, all)| class::known(all)))
    }

    /// A POSIX name, one of Java's own, or a general category such as `Lu`.
    fn plain_property(&self, name: &str) -> Option<Class> {
        if let Some(&(_, ascii, unicode)) = POSIX.iter().find(|row| row.0 == name) {
            return Some(class::known(if self.flags.unicode_classes { unicode } else { ascii }));
        }
        if let Some((_, source)) = JAVA_NAMES.iter().find(|row| row.0 == name) {
            return Some(class::known(source));
        }
        let is_category = matches!(name.as_bytes(), [b'A'..=b'Z'] | [b'A'..=b'Z', b'a'..=b'z']);
        is_category.then(|| class::lookup(&format!(r"\p{{gc={name}}}")))?
    }
}

fn block(name: &str) -> Option<Class> {
    let letters = |name: &str| name.replace([' ', '_', '-'], "").to_ascii_lowercase();
    let wanted = match letters(name).as_str() {
        "greek" => "greekandcoptic".to_owned(),
        other => other.to_owned(),
    };
    // Blocks begin at multiples of 16.
    let starts = (0..=char::MAX.into()).step_by(16).filter_map(char::from_u32);
    let mut blocks = starts.filter_map(|c| unicode_blocks::find_unicode_block(c).filter(|it| it.start() == c.into()));
    blocks.find(|block| letters(block.name()) == wanted).map(|block| class::range(block.start(), block.end()))
}
