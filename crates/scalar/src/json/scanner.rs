//! The grammar of JSON. It checks text and finds where values end, and it builds nothing.

use super::Error;

/// Why the scanner stopped where it stands.
#[derive(Debug, Clone, Copy)]
pub enum ScanError {
    /// The grammar wants this there.
    Expected(&'static str),
    /// The text nests too deep.
    TooDeep,
}

/// What a step of the scanner gives.
pub type Scanned<T = ()> = Result<T, ScanError>;

/// A place in JSON text.
pub struct Scanner<'t> {
    /// The whole text.
    pub text: &'t str,
    /// The next byte.
    pub at: usize,
}

impl<'t> Scanner<'t> {
    /// Has `read` take the one value of a text.
    pub fn whole<T>(text: &'t str, limit: usize, read: impl FnOnce(&mut Self) -> Scanned<T>) -> Result<T, Error> {
        let mut scanner = Self { text, at: 0 };
        scanner.skip_space();
        let value = read(&mut scanner).and_then(|value| {
            scanner.skip_space();
            if scanner.at == text.len() { Ok(value) } else { Err(ScanError::Expected("the end")) }
        });
        value.map_err(|problem| match problem {
            ScanError::Expected(wanted) => scanner.explain(wanted),
            ScanError::TooDeep => Error::too_deep("JSON", limit),
        })
    }

    fn explain(&self, wanted: &str) -> Error {
        let (before, after) = self.text.split_at(self.at);
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        let place = match before.matches('\n').count() {
            0 => format!("column {column}"),
            breaks => format!("line {}, column {column}", breaks + 1),
        };
        let found = after.chars().next().map_or_else(|| "the end".to_owned(), |next| format!("{next:?}"));
        Error { code: "json", message: format!("not JSON: expected {wanted} at {place}, but found {found}") }
    }

    /// The next byte.
    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == Some(byte);
        self.at += usize::from(is_there);
        is_there
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'\r')) {
            self.at += 1;
        }
    }

    /// Whether an array or an object starts here.
    #[inline]
    pub fn is_at_container(&self) -> bool {
        matches!(self.peek(), Some(b'[' | b'{'))
    }

    /// Passes a value that nests at most `room` deep.
    #[inline(always)]
    pub fn skip_value(&mut self, room: usize) -> Scanned {
        match self.peek() {
            Some(b'"') => self.skip_string(),
            Some(b'0'..=b'9' | b'-') => self.skip_number(),
            Some(b'[' | b'{') => self.skip_container(room),
            Some(b't') => self.skip_word("true"),
            Some(b'f') => self.skip_word("false"),
            Some(b'N') => self.skip_word("NaN"),
            Some(b'I') => self.skip_word("Infinity"),
            _ => self.skip_word("null"),
        }
    }

    #[inline]
    fn skip_container(&mut self, room: usize) -> Scanned {
        self.container(room, |scanner, _, room| scanner.skip_value(room))
    }

    /// Passes an array or an object. `part` must pass each value, and is given its quoted key and the room left.
    #[inline(always)]
    pub fn container(
        &mut self,
        room: usize,
        mut part: impl FnMut(&mut Self, Option<&'t str>, usize) -> Scanned,
    ) -> Scanned {
        let room = room.checked_sub(1).ok_or(ScanError::TooDeep)?;
        let is_object = self.peek() == Some(b'{');
        let (close, next) = if is_object { (b'}', "',' or '}'") } else { (b']', "',' or ']'") };
        self.at += 1;
        self.skip_space();
        if self.eat(close) {
            return Ok(());
        }
        loop {
            let key = if is_object { Some(self.key()?) } else { None };
            part(self, key, room)?;
            self.skip_space();
            if !self.eat(b',') {
                return if self.eat(close) { Ok(()) } else { Err(ScanError::Expected(next)) };
            }
            self.skip_space();
        }
    }

    #[inline(always)]
    fn key(&mut self) -> Scanned<&'t str> {
        let start = self.at;
        if self.peek() != Some(b'"') {
            return Err(ScanError::Expected("a key in double quotes"));
        }
        self.skip_string()?;
        let key = &self.text[start..self.at];
        self.skip_space();
        if !self.eat(b':') {
            return Err(ScanError::Expected("':'"));
        }
        self.skip_space();
        Ok(key)
    }

    #[inline(always)]
    fn skip_word(&mut self, word: &str) -> Scanned {
        if !self.text.as_bytes()[self.at..].starts_with(word.as_bytes()) {
            return Err(ScanError::Expected("a value"));
        }
        self.at += word.len();
        Ok(())
    }

    #[inline(always)]
    fn skip_number(&mut self) -> Scanned {
        if self.eat(b'-') && self.peek() == Some(b'I') {
            return self.skip_word("Infinity");
        }
        if !self.eat(b'0') {
            self.skip_digits()?;
        }
        if self.eat(b'.') {
            self.skip_digits()?;
        }
        if matches!(self.peek(), Some(b'e' | b'E')) {
            self.at += 1;
            _ = self.eat(b'+') || self.eat(b'-');
            self.skip_digits()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn skip_digits(&mut self) -> Scanned {
        let start = self.at;
        while matches!(self.peek(), Some(b'0'..=b'9')) {
            self.at += 1;
        }
        if self.at > start { Ok(()) } else { Err(ScanError::Expected("a digit")) }
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Scanned {
        self.at += 1;
        loop {
            self.at = plain_end(self.text.as_bytes(), self.at);
            match self.peek() {
                Some(b'"') => {
                    self.at += 1;
                    return Ok(());
                }
                Some(b'\\') => self.at += escape_length(&self.text.as_bytes()[self.at..])?,
                _ => return Err(ScanError::Expected("a closing quote")),
            }
        }
    }
}

pub(super) fn escape_length(escape: &[u8]) -> Scanned<usize> {
    match escape {
        [_, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Ok(2),
        [_, b'u', rest @ ..] if rest.get(..4).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)) => Ok(6),
        _ => Err(ScanError::Expected("a valid escape")),
    }
}

/// The first quote, backslash or control character from `at` on, or else the end. It looks at eight bytes at a time.
#[inline(always)]
fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // A borrow can mark a byte wrongly, but only after one that is marked rightly.
    let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7);
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let marks = below(word, 0x20) | equal(b'"') | equal(b'\\');
        if marks != 0 {
            return at + marks.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}
