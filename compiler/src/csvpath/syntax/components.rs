//! The grammar of the match part.
//!
//! ```text
//! match      = "[" { comment | component } "]"
//! component  = assignment | test [ "->" ( call | assignment ) ]
//! test       = ( header | variable | call ) [ "==" operand ] | reference
//! assignment = variable "=" operand
//! call       = name "(" [ argument { "," argument } ] ")"
//! argument   = test | term
//! operand    = header | variable | call | term | reference
//! ```

use super::lexer::{self, Kind, Token};
use super::{Component, Expr, ExprKind, Name, Span, mistake};
use crate::cursor::Cursor;
use crate::diagnostic::{Diagnostic, MAX_MISTAKES, nested_too_deep};

/// Boxed, to keep the frames of the recursion small.
type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Reads from the `[` at the cursor through its `]`, or through all the text if that is not found.
pub(super) fn parse(cursor: &mut Cursor, nesting_limit: usize, mistakes: &mut Vec<Diagnostic>) -> Vec<Component> {
    let bracket = cursor.here();
    cursor.bump();
    let token = lexer::next(cursor, mistakes);
    Parser { cursor, mistakes, token, end: bracket.end, depth: 0, nesting_limit }.components(bracket)
}

struct Parser<'a, 's> {
    cursor: &'a mut Cursor<'s>,
    mistakes: &'a mut Vec<Diagnostic>,
    token: Token,
    /// Where the token before `token` ends.
    end: usize,
    /// The number of parentheses that are open.
    depth: usize,
    nesting_limit: usize,
}

impl Parser<'_, '_> {
    fn bump(&mut self) -> Token {
        match self.token.kind {
            Kind::Open => self.depth += 1,
            Kind::Close => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.end = self.token.span.end;
        let next = lexer::next(self.cursor, self.mistakes);
        std::mem::replace(&mut self.token, next)
    }

    fn components(&mut self, bracket: Span) -> Vec<Component> {
        let mut components = Vec::new();
        let mut lost = false;
        while self.mistakes.len() < MAX_MISTAKES {
            match self.token.kind {
                Kind::Bracket => return components,
                // The `]` may be inside the string or comment that was just reported.
                Kind::End if lost => return components,
                Kind::End => {
                    let unclosed = mistake("the `[` of the match part is never closed", bracket);
                    self.mistakes.push(unclosed.help("end the rules with `]`"));
                    return components;
                }
                Kind::Comment => drop(self.bump()),
                Kind::Comma => {
                    let comma = mistake("rules are not separated by commas", self.bump().span);
                    self.mistakes.push(comma.help("remove it: a space or a new line is enough"));
                }
                _ => {
                    let start = self.token.span.start;
                    let component = self.component();
                    lost = component.is_err();
                    match component {
                        Ok(component) => components.push(component),
                        Err(mistake) => {
                            self.mistakes.push(*mistake);
                            self.skip_component(start);
                        }
                    }
                }
            }
        }
        self.cursor.advance(self.cursor.rest().len());
        components
    }

    /// Goes on to the next line that looks like the start of a component.
    fn skip_component(&mut self, start: usize) {
        let mut joined = false;
        while !matches!(self.token.kind, Kind::Bracket | Kind::End) {
            let begins = matches!(self.token.kind, Kind::Header(_) | Kind::Variable(_) | Kind::Word(_) | Kind::Comment);
            if begins && !joined && self.token.starts_line && self.depth == 0 && self.token.span.start > start {
                return;
            }
            joined = matches!(self.bump().kind, Kind::Arrow | Kind::Equals | Kind::Assign);
        }
    }

    fn component(&mut self) -> Parsed<Component> {
        let start = self.token.span.start;
        let mut action = self.statement("a rule")?;
        let mut condition = None;
        if matches!(self.token.kind, Kind::Arrow) {
            check_condition(&action)?;
            self.bump();
            condition = Some(std::mem::replace(&mut action, self.statement("an action after `->`")?));
            if !matches!(action.kind, ExprKind::Call(..) | ExprKind::Assignment(..)) {
                let help = "as in `-> fail()` or `-> @seen = yes()`";
                return fail("what follows `->` must be a function or an assignment", action.span, help);
            }
            if matches!(self.token.kind, Kind::Arrow) {
                let help = "join the conditions: `and(a, b) -> action`";
                return fail("a rule can have only one `->`", self.token.span.clone(), help);
            }
        }
        match (&action.kind, &self.token.kind) {
            (_, Kind::Bad(bad)) => Err(bad.clone()),
            (ExprKind::Term(_), _) => fail(
                "a value alone is not a rule",
                action.span,
                "compare it, as in `#name == \"text\"`; a header is written `#name` or `#\"a name\"`",
            ),
            _ => Ok(Component { span: start..self.end, condition, action }),
        }
    }

    /// An assignment, an equality or an operand.
    fn statement(&mut self, expected: &str) -> Parsed<Expr> {
        let left = self.comparison(expected)?;
        if !matches!(self.token.kind, Kind::Assign) {
            return Ok(left);
        }
        let ExprKind::Variable(name) = left.kind else {
            let help = "to compare, write `==`; to change a cell, write `replace(#name, value)`";
            return fail("only a variable can be assigned to", self.token.span.clone(), help);
        };
        self.bump();
        let right = self.operand("a value after `=`")?;
        let here = self.token.span.clone();
        match self.token.kind {
            Kind::Equals => fail("a comparison cannot be assigned", here, "write `@name = equals(a, b)`"),
            Kind::Assign => fail("assignments cannot be chained", here, "write each one as a rule of its own"),
            _ => Ok(Expr { span: left.span.start..self.end, kind: ExprKind::Assignment(name, Box::new(right)) }),
        }
    }

    /// An equality or an operand.
    fn comparison(&mut self, expected: &str) -> Parsed<Expr> {
        let left = self.operand(expected)?;
        if !matches!(self.token.kind, Kind::Equals) {
            return Ok(left);
        }
        if matches!(left.kind, ExprKind::Term(_) | ExprKind::Reference(_)) {
            let misplaced =
                mistake("the left side of `==` must be a header, a variable or a function", left.span.clone());
            self.mistakes.push(misplaced.help("swap the sides, as in `#name == \"text\"`"));
        }
        self.bump();
        let right = self.operand("a value after `==`")?;
        if matches!(self.token.kind, Kind::Equals) {
            return fail("comparisons cannot be chained", self.token.span.clone(), "write `and(a == b, b == c)`");
        }
        Ok(Expr { span: left.span.start..self.end, kind: ExprKind::Equality(Box::new(left), Box::new(right)) })
    }

    fn operand(&mut self, expected: &str) -> Parsed<Expr> {
        // The lexer must not look past the end of the match part.
        if matches!(self.token.kind, Kind::Bracket | Kind::End) {
            return Err(unexpected(&self.token, expected, self.cursor));
        }
        let token = self.bump();
        let kind = match token.kind {
            Kind::Term(term) => ExprKind::Term(term),
            Kind::Header(name) => ExprKind::Header(name),
            Kind::Variable(name) => ExprKind::Variable(name),
            Kind::Reference(words) => ExprKind::Reference(words),
            Kind::Word(name) => {
                let arguments = self.arguments(&name)?;
                ExprKind::Call(name, arguments)
            }
            _ => return Err(unexpected(&token, expected, self.cursor)),
        };
        Ok(Expr { span: token.span.start..self.end, kind })
    }

    fn arguments(&mut self, function: &Name) -> Parsed<Vec<Expr>> {
        if !matches!(self.token.kind, Kind::Open) {
            return Err(bare_word(function));
        }
        self.bump();
        let call = function.span.start..self.end;
        if self.depth > self.nesting_limit {
            return Err(too_deep(self.nesting_limit, call));
        }
        let mut arguments = Vec::new();
        // A gap is a missing comma only if the call is closed after all. Otherwise the `)` is missing.
        let mut gaps = Vec::new();
        while !matches!(self.token.kind, Kind::Close) {
            match self.token.kind {
                Kind::Bracket | Kind::End | Kind::Arrow => {
                    return fail("this call is never closed", call, "end its arguments with `)`");
                }
                _ if arguments.is_empty() => {}
                Kind::Comma => drop(self.bump()),
                Kind::Assign => {
                    let help = "to compare, write `==`; to set a variable here, write `put(\"name\", value)`";
                    return fail("an assignment cannot be an argument", self.token.span.clone(), help);
                }
                _ => gaps.push(self.token.span.clone()),
            }
            arguments.push(self.comparison("an argument")?);
        }
        self.bump();
        self.mistakes.extend(gaps.into_iter().take(MAX_MISTAKES).map(missing_comma));
        Ok(arguments)
    }
}

fn fail<T>(message: &str, span: Span, help: &str) -> Parsed<T> {
    Err(Box::new(mistake(message, span).help(help)))
}

fn check_condition(condition: &Expr) -> Parsed<()> {
    let span = condition.span.clone();
    match condition.kind {
        ExprKind::Assignment(..) => fail("an assignment cannot be a condition", span, "to compare, write `==`"),
        ExprKind::Term(_) => fail(
            "a condition must be a header, a variable, a function or a comparison",
            span,
            "as in `#name == \"text\" -> fail()`",
        ),
        _ => Ok(()),
    }
}

fn missing_comma(span: Span) -> Diagnostic {
    mistake("a comma is missing before this argument", span).help("arguments are separated by commas: `f(a, b)`")
}

fn too_deep(limit: usize, span: Span) -> Box<Diagnostic> {
    Box::new(nested_too_deep("calls", limit, span).help("keep the inner part in a variable"))
}

fn bare_word(name: &Name) -> Box<Diagnostic> {
    let word = &name.text;
    let help = match word.to_lowercase().as_str() {
        "true" => "write `yes()`".to_owned(),
        "false" => "write `no()`".to_owned(),
        "none" | "null" => "write `none()`".to_owned(),
        logic @ ("and" | "or") => format!("write `{logic}(a, b)`"),
        _ => format!("a function is `{word}()`, a header `#{word}`, a variable `@{word}`, and text `\"{word}\"`"),
    };
    Box::new(mistake(format!("the word `{word}` means nothing by itself"), name.span.clone()).help(help))
}

fn unexpected(token: &Token, expected: &str, file: &Cursor) -> Box<Diagnostic> {
    let span = token.span.clone();
    let found = || mistake(format!("expected {expected}, found `{}`", file.text(span.clone())), span.clone());
    Box::new(match &token.kind {
        Kind::Bad(bad) => return bad.clone(),
        Kind::End => mistake(format!("expected {expected}, but the csvpath ends here"), span),
        Kind::Comment => mistake("a comment cannot stand inside a rule", span).help("move it before or after the rule"),
        Kind::Open => found().help("parentheses only hold a function's arguments; group with `and()` or `or()`"),
        Kind::Arrow => found().help("`->` stands between a condition and an action, as in `empty(#id) -> fail()`"),
        _ => found(),
    })
}
