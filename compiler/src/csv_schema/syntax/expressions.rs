//! What combines checks: `and`, `or`, parentheses, `if` and `switch`.

use super::parser::{Parsed, Parser};
use super::{Arm, Expr, ExprKind, SchemaVersion};
use crate::diagnostic::mistake;

impl Parser<'_> {
    /// Adds the expressions that stand side by side from here on, if any do.
    pub(super) fn more_expressions(&mut self, mut expressions: Vec<Expr>) -> Vec<Expr> {
        while !self.at_line_end() && !matches!(self.ahead().peek(), Some(')' | ',' | '@')) {
            expressions.push(self.expression());
        }
        expressions
    }

    fn expressions(&mut self) -> Vec<Expr> {
        let first = self.expression();
        self.more_expressions(vec![first])
    }

    fn expression(&mut self) -> Expr {
        let first = self.term();
        self.chain(first)
    }

    /// Reads the `and` and `or` that follow a term. Only a change from one to the other nests.
    fn chain(&mut self, first: Expr) -> Expr {
        let (operator, other, node): (_, _, fn(_) -> _) = match self.next_word() {
            "and" => ("and", "or", ExprKind::And),
            "or" => ("or", "and", ExprKind::Or),
            _ => return first,
        };
        let start = first.span.start;
        let mut operands = vec![first];
        while self.next_word() == operator {
            self.eat(operator);
            let term = self.term();
            if self.next_word() != other {
                operands.push(term);
                continue;
            }
            match self.nested(|parser| Ok(parser.chain(term))) {
                Ok(chain) => operands.push(chain),
                Err(too_deep) => self.abandon_line(*too_deep),
            }
        }
        Expr { span: self.span_from(start), kind: node(operands) }
    }

    fn term(&mut self) -> Expr {
        let start = self.start();
        let kind = match self.next_word() {
            "if" => {
                self.eat("if");
                self.nested(|parser| parser.enclosed(Self::if_arguments))
            }
            "switch" => {
                self.eat("switch");
                self.needs(SchemaVersion::V1_1, "`switch`", self.span_from(start));
                self.nested(|parser| parser.enclosed(Self::switch_arguments))
            }
            _ if self.sees("(") => self.nested(|parser| parser.enclosed(Self::expressions)).map(ExprKind::Group),
            _ => self.check_in_context(),
        };
        let kind = kind.unwrap_or_else(|mistake| self.skip_term(start, *mistake));
        Expr { span: self.span_from(start), kind }
    }

    fn check_in_context(&mut self) -> Parsed<ExprKind> {
        let context = self.sees("$").then(|| self.column_ref()).transpose()?;
        if let Some(column) = &context {
            if self.at_line_end() || !self.eat("/") {
                return Err(self
                    .expected("`/` and a check")
                    .help("another column is tested as `$name/notEmpty`")
                    .into());
            }
            if self.sees("(") || matches!(self.next_word(), "if" | "switch") {
                let bad = mistake("a column before `/` covers one check only", self.span_from(column.span.start));
                return Err(bad.help("repeat it before each check, as in `$a/is(\"x\") or $a/empty`").into());
            }
        }
        Ok(ExprKind::Check(context, Box::new(self.check()?)))
    }

    fn if_arguments(&mut self) -> ExprKind {
        let test = self.expression();
        let arms = vec![self.arm(test)];
        ExprKind::Switch { arms, otherwise: if self.eat(",") { self.expressions() } else { Vec::new() } }
    }

    fn arm(&mut self, test: Expr) -> Arm {
        if !self.eat(",") {
            let help = "a test is one expression, and what must then hold follows it; join tests with `and`";
            self.fail(self.expected("`,` after the test").help(help));
        }
        Arm { test, then: self.expressions() }
    }

    fn switch_arguments(&mut self) -> ExprKind {
        let first = self.enclosed(|parser| {
            let test = parser.expression();
            parser.arm(test)
        });
        let mut arms = Vec::from_iter(first.map_err(|mistake| self.fail(*mistake)));
        while self.eat(",") {
            let start = self.start();
            if !self.eat("(") {
                return ExprKind::Switch { arms, otherwise: self.expressions() };
            }
            let first = self.expression();
            if !self.sees(",") {
                return ExprKind::Switch { arms, otherwise: self.default_from_group(start, first) };
            }
            arms.push(self.arm(first));
            self.close();
        }
        ExprKind::Switch { arms, otherwise: Vec::new() }
    }

    /// Reads on in a switch's default, whose `(` and `first` expression had looked like the start of an arm.
    fn default_from_group(&mut self, start: usize, first: Expr) -> Vec<Expr> {
        let kind = ExprKind::Group(self.more_expressions(vec![first]));
        self.close();
        let first = self.chain(Expr { span: self.span_from(start), kind });
        self.more_expressions(vec![first])
    }
}
