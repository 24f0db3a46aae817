//! The text of a path, token by token.

use std::fmt::Display;

use crate::Error;

pub(crate) struct PathReader<'s> {
    language: &'static str,
    source: &'s str,
    /// What is still to be read. It never starts with white space.
    pub rest: &'s str,
}

impl<'s> PathReader<'s> {
    pub fn new(language: &'static str, source: &'s str) -> Self {
        Self { language, source, rest: source.trim_start() }
    }

    /// The next characters, as far as they belong.
    pub fn run_of(&self, belongs: impl Fn(char) -> bool) -> &'s str {
        &self.rest[..self.rest.find(|character| !belongs(character)).unwrap_or(self.rest.len())]
    }

    pub fn advance(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_start();
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_there = self.rest.starts_with(token);
        self.advance(if is_there { token.len() } else { 0 });
        is_there
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token) { Ok(()) } else { Err(self.error(format_args!("expected '{token}'"))) }
    }

    pub fn finish(&self) -> Result<(), Error> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.error("expected the end")) }
    }

    pub fn error(&self, problem: impl Display) -> Error {
        let place = self.source[..self.source.len() - self.rest.len()].chars().count() + 1;
        Error::new("path", format_args!("bad {} at character {place}: {problem}", self.language))
    }
}
