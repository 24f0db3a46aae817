//! The tokens of the match part.
//!
//! A token that is nearly right, such as a string in single quotes, is reported and then taken for what was meant.

use super::{Name, Qualifier, Span, Term, is_word, mistake};
use crate::cursor::SourceCursor;
use crate::diagnostic::Diagnostic;

/// Python's limit too. Reading an integer takes time that grows with the square of its length.
const MAX_DIGITS: usize = 4300;

/// Operators of other languages, the longer before their prefixes, and what to write instead.
const FOREIGN_OPERATORS: [(&str, &str); 16] = [
    ("===", "write `==`"),
    ("!==", "write `not(a == b)`"),
    ("!=", "write `not(a == b)`"),
    ("<>", "write `not(a == b)`"),
    (">=", "write `gte(a, b)`"),
    ("<=", "write `lte(a, b)`"),
    ("=>", "write `condition -> action`"),
    ("&&", "write `and(a, b)`, or put the rules one after the other"),
    ("||", "write `or(a, b)`"),
    (">", "write `gt(a, b)`"),
    ("<", "write `lt(a, b)`"),
    ("!", "write `not(a)`"),
    ("+", "write `add(a, b)`, or `concat(a, b)` for text"),
    ("-", "write `subtract(a, b)`"),
    ("*", "write `multiply(a, b)`"),
    ("%", "write `mod(a, b)`"),
];

#[derive(Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// How far it is indented, if it is the first token on its line.
    pub indent: Option<usize>,
    /// Whether it is a string, a pattern or a comment that takes the rest of the text, for want of an end.
    pub is_unclosed: bool,
    /// What is wrong with it, though its meaning is plain.
    pub slips: Vec<Diagnostic>,
}

#[derive(Debug)]
pub(super) enum TokenKind {
    Term(Term),
    Header(Name),
    Variable(Name),
    /// A bare name, which must be that of a function.
    Word(Name),
    Reference(Vec<String>),
    Comment,
    Open,
    Close,
    Comma,
    Equals,
    Assign,
    Arrow,
    /// The `]` of the match part.
    Bracket,
    /// The end of the csvpath's text.
    End,
    /// Text that is no token.
    Bad(Box<Diagnostic>),
}

/// Passes the comment at the cursor, and gives the span of its text.
pub(super) fn comment(cursor: &mut SourceCursor) -> Result<Span, Diagnostic> {
    let tilde = cursor.here();
    cursor.bump();
    match cursor.take_through("~") {
        Some(text) => Ok(tilde.end..tilde.end + text.len()),
        None => Err(mistake("this comment is never closed", tilde).help("a comment ends with a second `~`")),
    }
}

/// Reads through the `]` of the match part, or through the end of the text.
pub(super) fn tokens(cursor: &mut SourceCursor) -> Vec<Token> {
    let mut tokens = vec![next(cursor)];
    while !matches!(tokens[tokens.len() - 1].kind, TokenKind::Bracket | TokenKind::End) {
        tokens.push(next(cursor));
    }
    tokens
}

fn next(cursor: &mut SourceCursor) -> Token {
    let indent = cursor.skip_space().rsplit_once(['\n', '\r']).map(|(_, indent)| indent.len());
    let mut lexer = Lexer { start: cursor.at(), cursor, slips: Vec::new(), is_unclosed: false };
    let kind = lexer.kind().unwrap_or_else(|bad| TokenKind::Bad(Box::new(bad)));
    Token { kind, span: lexer.span(), indent, is_unclosed: lexer.is_unclosed, slips: lexer.slips }
}

struct Lexer<'a, 's> {
    cursor: &'a mut SourceCursor<'s>,
    start: usize,
    slips: Vec<Diagnostic>,
    is_unclosed: bool,
}

impl<'s> Lexer<'_, 's> {
    fn span(&self) -> Span {
        self.start..self.cursor.at()
    }

    fn kind(&mut self) -> Result<TokenKind, Diagnostic> {
        let rest = self.cursor.rest();
        let Some(first) = self.cursor.peek() else { return Ok(TokenKind::End) };
        let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        if unsigned.strip_prefix('.').unwrap_or(unsigned).starts_with(|c: char| c.is_ascii_digit()) {
            return self.number().map(TokenKind::Term);
        }
        if self.cursor.eat("->") {
            return Ok(TokenKind::Arrow);
        }
        if let Some((sign, help)) = FOREIGN_OPERATORS.iter().find(|(sign, _)| self.cursor.eat(sign)) {
            return Err(mistake(format!("CsvPath has no `{sign}` operator"), self.span()).help(*help));
        }
        if first == '~' {
            return comment(self.cursor).map(|_| TokenKind::Comment).map_err(|mistake| self.unclosed(mistake));
        }
        if first.is_alphabetic() {
            return Ok(TokenKind::Word(self.name()));
        }
        self.cursor.bump();
        Ok(match first {
            '(' => TokenKind::Open,
            ')' => TokenKind::Close,
            ',' => TokenKind::Comma,
            ']' => TokenKind::Bracket,
            '=' if self.cursor.eat("=") => TokenKind::Equals,
            '=' => TokenKind::Assign,
            '"' => TokenKind::Term(Term::Text(self.string()?.to_owned())),
            '/' => TokenKind::Term(self.regex()?),
            '#' => TokenKind::Header(self.header()?),
            '@' => {
                TokenKind::Variable(self.name_after_sign("a variable's name must follow `@`", "write it as `@total`")?)
            }
            '$' => self.reference()?,
            _ => match self.misquoted(first) {
                Some(text) => TokenKind::Term(Term::Text(text.to_owned())),
                None => return Err(self.stray(first)),
            },
        })
    }

    fn unclosed(&mut self, mistake: Diagnostic) -> Diagnostic {
        (*self.cursor, self.is_unclosed) = (self.cursor.to_end(), true);
        mistake
    }

    fn stray(&self, found: char) -> Diagnostic {
        let stray = mistake(format!("{found:?} has no meaning here"), self.span());
        match found {
            ';' => stray.help("only white space stands between rules"),
            '.' => stray.help("a qualifier follows its name without a space, as in `print.once(\"text\")`"),
            '[' => stray.help("the rules stand in one pair of brackets, and arguments in parentheses"),
            _ => stray,
        }
    }

    /// Reads on from the opening quote.
    fn string(&mut self) -> Result<&'s str, Diagnostic> {
        let quote = self.cursor.at() - 1..self.cursor.at();
        let help = "a string ends with a second `\"`; the missing one may be that of an earlier string";
        self.cursor
            .take_through("\"")
            .ok_or_else(|| self.unclosed(mistake("this string is never closed", quote).help(help)))
    }

    /// Reads on from `opening`, if that starts a string in the wrong kind of quotes.
    fn misquoted(&mut self, opening: char) -> Option<&'s str> {
        let (closing, kind): (&[char], _) = match opening {
            '\'' => (&['\''], "single quotes"),
            '`' => (&['`'], "backticks"),
            '“' | '”' | '„' => (&['”', '“', '„', '"'], "curly quotes"),
            '‘' | '’' => (&['’', '‘', '\''], "curly quotes"),
            _ => return None,
        };
        let mut ahead = self.cursor.clone();
        let text = ahead.take_while(|c| !closing.contains(&c) && c != '\n');
        if ahead.bump().is_none_or(|c| c == '\n') {
            return None;
        }
        *self.cursor = ahead;
        let misquoted = mistake(format!("text cannot stand in {kind}"), self.span());
        self.slips.push(misquoted.help("use plain double quotes, `\"like this\"`"));
        Some(text)
    }

    fn regex(&mut self) -> Result<Term, Diagnostic> {
        let slash = self.span();
        while let Some(c) = self.cursor.bump() {
            match c {
                '/' => return Ok(Term::Regex(self.cursor.since(self.start).to_owned())),
                '\\' => drop(self.cursor.bump()),
                _ => {}
            }
        }
        let help = "it ends with a second `/`, and a slash inside it is `\\/`; to divide, write `divide(a, b)`";
        Err(self.unclosed(mistake("this regular expression is never closed", slash).help(help)))
    }

    fn number(&mut self) -> Result<Term, Diagnostic> {
        self.cursor.bump();
        self.cursor.take_while(|c| c.is_ascii_digit());
        let has_point = self.cursor.since(self.start).contains('.') || self.cursor.eat(".");
        self.cursor.take_while(|c| c.is_ascii_digit());
        let mut ahead = self.cursor.clone();
        let has_e = ["e+", "e-", "e", "E+", "E-", "E"].iter().any(|e| ahead.eat(e));
        if has_e && !ahead.take_while(|c| c.is_ascii_digit()).is_empty() {
            *self.cursor = ahead;
        }
        let text = self.cursor.since(self.start);
        if !has_point && text.trim_start_matches(['+', '-']).len() > MAX_DIGITS {
            return Err(mistake(format!("an integer can have at most {MAX_DIGITS} digits"), self.span()));
        }
        let term = if has_point { text.parse().ok().map(Term::Float) } else { text.parse().ok().map(Term::Int) };
        term.ok_or_else(|| mistake("a number with an exponent needs a point", self.span()).help("write it as `1.0e3`"))
    }

    fn header(&mut self) -> Result<Name, Diagnostic> {
        let after_sign = self.cursor.clone();
        let quoted = match self.cursor.bump() {
            Some('"') => Some(self.string()?),
            other => other.and_then(|opening| self.misquoted(opening)),
        };
        if let Some(text) = quoted {
            return self.quoted_header(text, after_sign.here().end);
        }
        *self.cursor = after_sign;
        let help = "write `#name`, `#\"a name\"` or `#0`; a comment stands between tildes, `~ like this ~`";
        self.name_after_sign("a header's name or index must follow `#`", help)
    }

    fn quoted_header(&mut self, text: &str, start: usize) -> Result<Name, Diagnostic> {
        const BY_INDEX: &str = "name the column by its index instead: the first is `#0`";
        if text.trim().is_empty() {
            return Err(mistake("this header has no name", self.span()).help(BY_INDEX));
        }
        if self.cursor.peek() == Some('.') {
            let qualifiers = self.cursor.at();
            self.dotted(is_word);
            let place = qualifiers..self.cursor.at();
            self.slips.push(mistake("a header in quotes takes no qualifiers", place).help(BY_INDEX));
        }
        Ok(Name { text: text.to_owned(), span: start..start + text.len(), qualifiers: Vec::new(), words: Vec::new() })
    }

    fn name_after_sign(&mut self, missing: &str, help: &str) -> Result<Name, Diagnostic> {
        let sign = self.span();
        Some(self.name()).filter(|name| !name.text.is_empty()).ok_or_else(|| mistake(missing, sign).help(help))
    }

    fn name(&mut self) -> Name {
        let (text, span) = self.word(is_word);
        let mut name = Name { text, span, qualifiers: Vec::new(), words: Vec::new() };
        for (word, span) in self.dotted(is_word) {
            match Qualifier::ALL.iter().find(|(spelling, _)| *spelling == word) {
                Some(&(_, qualifier)) => name.qualifiers.push(qualifier),
                None => name.words.push((word, span)),
            }
        }
        name
    }

    fn reference(&mut self) -> Result<TokenKind, Diagnostic> {
        let allowed = |c| is_word(c) || matches!(c, ':' | '/');
        let (root, _) = self.word(allowed);
        let words = self.dotted(allowed).into_iter().map(|(word, _)| word);
        if root.is_empty() {
            return Err(mistake("the name of a group of csvpaths must follow `$`", self.span()).help(
                "`$.variables.x` works only in the text of `print()`; elsewhere write `@x`, or `#x` for a header",
            ));
        }
        Ok(TokenKind::Reference(std::iter::once(root).chain(words).collect()))
    }

    /// Reads `.word` for as long as there is one. A word may be empty.
    fn dotted(&mut self, allowed: fn(char) -> bool) -> Vec<(String, Span)> {
        std::iter::from_fn(|| self.cursor.eat(".").then(|| self.word(allowed))).collect()
    }

    /// A word may hold `-`, but not the one of `->`.
    fn word(&mut self, allowed: fn(char) -> bool) -> (String, Span) {
        let start = self.cursor.at();
        while self.cursor.peek().is_some_and(allowed) && !self.cursor.rest().starts_with("->") {
            self.cursor.bump();
        }
        (self.cursor.since(start).to_owned(), start..self.cursor.at())
    }
}
