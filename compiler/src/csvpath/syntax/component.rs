//! The grammar of a component.
//!
//! ```text
//! component  = assignment | test [ "->" ( call | assignment ) ]
//! test       = ( header | variable | call ) [ "==" operand ] | reference
//! assignment = variable "=" operand
//! call       = name "(" [ argument { "," argument } ] ")"
//! argument   = test | term
//! operand    = header | variable | call | term | reference
//! ```

use super::lexer::{Token, TokenKind};
use super::{Component, Expr, ExprKind, Name, Span, mistake};
use crate::cursor::SourceCursor;
use crate::diagnostic::{Diagnostic, MAX_MISTAKES, nested_too_deep};

/// As much of a component as the tokens give.
pub(super) struct Attempt {
    pub component: Component,
    /// How many tokens were read.
    pub len: usize,
    /// The mistakes before the failure that leave plain what was meant, such as a missing comma.
    pub slips: Vec<Diagnostic>,
    /// The first failure. Later ones may be its echoes.
    pub failure: Option<Failure>,
}

/// A mistake that leaves in doubt what was meant.
pub(super) struct Failure {
    pub mistake: Diagnostic,
    /// The index of the token at which it was noticed.
    pub token: usize,
}

/// Reads the component that the tokens start with.
pub(super) fn parse(tokens: &[Token], file: &SourceCursor, nesting_limit: usize) -> Attempt {
    let end = tokens[0].span.start;
    let mut parser = Parser { tokens, file, at: 0, end, depth: 0, nesting_limit, slips: Vec::new(), failure: None };
    let component = parser.component();
    Attempt { component, len: parser.at, slips: parser.slips, failure: parser.failure }
}

struct Parser<'a> {
    tokens: &'a [Token],
    file: &'a SourceCursor<'a>,
    at: usize,
    /// Where the last token that was read ends.
    end: usize,
    /// The number of calls that are open.
    depth: usize,
    nesting_limit: usize,
    slips: Vec<Diagnostic>,
    failure: Option<Failure>,
}

impl<'a> Parser<'a> {
    fn kind(&self) -> &'a TokenKind {
        self.tokens.get(self.at).map_or(&TokenKind::End, |token| &token.kind)
    }

    fn here(&self) -> Span {
        self.tokens.get(self.at).map_or(self.end..self.end, |token| token.span.clone())
    }

    fn bump(&mut self) {
        let token = &self.tokens[self.at];
        self.slips.extend(token.slips.iter().filter(|_| self.failure.is_none()).cloned());
        self.end = token.span.end;
        self.at += 1;
    }

    /// The expression from `start` through the last token that was read.
    fn finish(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { span: start.min(self.end)..self.end, kind }
    }

    /// The mistake is worded only if it is reported.
    fn fail_with(&mut self, mistake: impl FnOnce(&Self) -> Diagnostic) {
        if self.failure.is_none() {
            self.failure = Some(Failure { mistake: mistake(self), token: self.at });
        }
    }

    fn fail(&mut self, message: &str, span: Span, help: &str) {
        self.fail_with(|_| mistake(message, span).help(help));
    }

    fn component(&mut self) -> Component {
        let start = self.end;
        if matches!(self.kind(), TokenKind::Comma) {
            self.fail("rules are not separated by commas", self.here(), "remove it: a space or a new line is enough");
        }
        let mut action = self.statement("a rule");
        let mut condition = None;
        if matches!(self.kind(), TokenKind::Arrow) {
            self.check_condition(&action);
            self.bump();
            condition = Some(std::mem::replace(&mut action, self.statement("an action after `->`")));
            if !matches!(action.kind, ExprKind::Call(..) | ExprKind::Assignment(..)) {
                let help = "as in `-> fail()` or `-> @seen = yes()`";
                self.fail("what follows `->` must be a function or an assignment", action.span.clone(), help);
            }
            if matches!(self.kind(), TokenKind::Arrow) {
                self.fail("a rule can have only one `->`", self.here(), "join the conditions: `and(a, b) -> action`");
            }
        }
        let is_term = matches!(action.kind, ExprKind::Term(_));
        match self.kind() {
            TokenKind::Bad(bad) if is_term || self.tokens[self.at].indent.is_none() => self.fail_with(|_| *bad.clone()),
            _ if is_term => self.fail(
                "a value alone is not a rule",
                action.span.clone(),
                "compare it, as in `#name == \"text\"`; a header is written `#name` or `#\"a name\"`",
            ),
            _ => {}
        }
        Component { span: start..self.end, condition, action, damage: None }
    }

    fn check_condition(&mut self, condition: &Expr) {
        let span = condition.span.clone();
        match condition.kind {
            ExprKind::Assignment(..) => {
                self.fail("an assignment cannot be a condition", span, "to compare, write `==`")
            }
            ExprKind::Term(_) => self.fail(
                "a condition must be a header, a variable, a function or a comparison",
                span,
                "as in `#name == \"text\" -> fail()`",
            ),
            _ => {}
        }
    }

    /// An assignment, an equality or an operand.
    fn statement(&mut self, expected: &str) -> Expr {
        let left = self.comparison(expected);
        if !matches!(self.kind(), TokenKind::Assign) {
            return left;
        }
        let ExprKind::Variable(name) = left.kind else {
            let help = "to compare, write `==`; to change a cell, write `replace(#name, value)`";
            self.fail("only a variable can be assigned to", self.here(), help);
            return self.equality(left);
        };
        self.bump();
        let right = self.operand("a value after `=`");
        let here = self.here();
        match self.kind() {
            TokenKind::Equals => self.fail("a comparison cannot be assigned", here, "write `@name = equals(a, b)`"),
            TokenKind::Assign => {
                self.fail("assignments cannot be chained", here, "write each one as a rule of its own")
            }
            _ => {}
        }
        self.finish(left.span.start, ExprKind::Assignment(name, Box::new(right)))
    }

    /// An equality or an operand.
    fn comparison(&mut self, expected: &str) -> Expr {
        let left = self.operand(expected);
        if !matches!(self.kind(), TokenKind::Equals) {
            return left;
        }
        if matches!(left.kind, ExprKind::Term(_) | ExprKind::Reference(_)) && self.failure.is_none() {
            self.slips.push(misplaced_value(&left));
        }
        self.equality(left)
    }

    /// Reads on from the sign after its left side.
    fn equality(&mut self, left: Expr) -> Expr {
        self.bump();
        let right = self.operand("a value after `==`");
        if matches!(self.kind(), TokenKind::Equals) {
            self.fail("comparisons cannot be chained", self.here(), "write `and(a == b, b == c)`");
        }
        self.finish(left.span.start, ExprKind::Equality(Box::new(left), Box::new(right)))
    }

    fn operand(&mut self, expected: &str) -> Expr {
        while matches!(self.kind(), TokenKind::Comment) {
            self.fail_with(|parser| parser.unexpected(expected));
            self.bump();
        }
        let start = self.here().start;
        let opens = matches!(self.tokens.get(self.at + 1), Some(Token { kind: TokenKind::Open, .. }));
        let kind = match self.kind() {
            TokenKind::Term(term) => ExprKind::Term(term.clone()),
            TokenKind::Header(name) => ExprKind::Header(name.clone()),
            TokenKind::Variable(name) => ExprKind::Variable(name.clone()),
            TokenKind::Reference(words) => ExprKind::Reference(words.clone()),
            TokenKind::Word(name) if opens => {
                let arguments = self.arguments();
                return self.finish(start, ExprKind::Call(name.clone(), arguments));
            }
            other => {
                self.fail_with(|parser| parser.unexpected(expected));
                // Any other token belongs to what stands around the missing operand.
                if !matches!(other, TokenKind::Word(_) | TokenKind::Bad(_)) {
                    return self.finish(self.end, ExprKind::Invalid);
                }
                ExprKind::Invalid
            }
        };
        self.bump();
        self.finish(start, kind)
    }

    /// Reads on from the name of a function.
    fn arguments(&mut self) -> Vec<Expr> {
        let start = self.here().start;
        self.bump();
        self.bump();
        let call = start..self.end;
        self.depth += 1;
        let mut arguments = Vec::new();
        // A gap is a missing comma only if the call is closed after all. Otherwise the `)` is missing.
        let mut gaps = Vec::new();
        let mut is_first = true;
        loop {
            if self.depth > self.nesting_limit {
                self.fail_with(|parser| too_deep(parser.nesting_limit, call.clone()));
                self.skip_to(|_| false);
            }
            match self.kind() {
                TokenKind::Close => break self.bump(),
                TokenKind::Bracket | TokenKind::End | TokenKind::Arrow => break self.unclosed(&call),
                _ if is_first => arguments.extend(self.argument()),
                TokenKind::Comma => {
                    self.bump();
                    if self.at == self.tokens.len() {
                        break self.unclosed(&call);
                    }
                    arguments.extend(self.argument());
                }
                _ if self.failure.is_some() => self.skip_to(|kind| matches!(kind, TokenKind::Comma)),
                TokenKind::Assign => {
                    let help = "to compare, write `==`; to set a variable here, write `put(\"name\", value)`";
                    self.fail("an assignment cannot be an argument", self.here(), help);
                }
                _ => {
                    gaps.push(self.here());
                    arguments.extend(self.argument().filter(|argument| !matches!(argument.kind, ExprKind::Invalid)));
                }
            }
            is_first = false;
        }
        self.depth -= 1;
        if self.failure.is_none() {
            self.slips.extend(gaps.into_iter().take(MAX_MISTAKES).map(missing_comma));
        }
        arguments
    }

    /// None if it is missing, unless a later one needs it to keep its place.
    fn argument(&mut self) -> Option<Expr> {
        let argument = self.comparison("an argument");
        (!argument.span.is_empty() || matches!(self.kind(), TokenKind::Comma)).then_some(argument)
    }

    fn unclosed(&mut self, call: &Span) {
        self.fail("this call is never closed", call.clone(), "end its arguments with `)`");
    }

    /// Goes on to the end of the innermost call, or to a `wanted` token directly within it.
    fn skip_to(&mut self, wanted: fn(&TokenKind) -> bool) {
        let mut depth = 0;
        loop {
            match self.kind() {
                TokenKind::Bracket | TokenKind::End | TokenKind::Arrow => return,
                TokenKind::Open => depth += 1,
                TokenKind::Close if depth > 0 => depth -= 1,
                kind if depth == 0 && (matches!(kind, TokenKind::Close) || wanted(kind)) => return,
                _ => {}
            }
            self.bump();
        }
    }

    /// The mistake of finding the next token where an operand should be.
    fn unexpected(&self, expected: &str) -> Diagnostic {
        let span = self.here();
        let found = || mistake(format!("expected {expected}, found `{}`", self.file.text(self.here())), self.here());
        match self.kind() {
            TokenKind::Bad(bad) => *bad.clone(),
            TokenKind::Word(name) => bare_word(name),
            TokenKind::End => mistake(format!("expected {expected}, but the csvpath ends here"), span),
            TokenKind::Comment => {
                mistake("a comment cannot stand inside a rule", span).help("move it before or after the rule")
            }
            TokenKind::Open => {
                found().help("parentheses only hold a function's arguments; group with `and()` or `or()`")
            }
            TokenKind::Arrow => {
                found().help("`->` stands between a condition and an action, as in `empty(#id) -> fail()`")
            }
            _ => found(),
        }
    }
}

fn misplaced_value(left: &Expr) -> Diagnostic {
    mistake("the left side of `==` must be a header, a variable or a function", left.span.clone())
        .help("swap the sides, as in `#name == \"text\"`")
}

fn missing_comma(span: Span) -> Diagnostic {
    mistake("a comma is missing before this argument", span).help("arguments are separated by commas: `f(a, b)`")
}

fn too_deep(limit: usize, span: Span) -> Diagnostic {
    nested_too_deep("calls", limit, span).help("keep the inner part in a variable")
}

fn bare_word(name: &Name) -> Diagnostic {
    let word = &name.text;
    let help = match word.to_lowercase().as_str() {
        "true" => "write `yes()`".to_owned(),
        "false" => "write `no()`".to_owned(),
        "none" | "null" => "write `none()`".to_owned(),
        logic @ ("and" | "or") => format!("write `{logic}(a, b)`"),
        _ => format!("a function is `{word}()`, a header `#{word}`, a variable `@{word}`, and text `\"{word}\"`"),
    };
    mistake(format!("the word `{word}` means nothing by itself"), name.span.clone()).help(help)
}
