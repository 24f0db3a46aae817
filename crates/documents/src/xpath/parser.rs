//! The text of an expression.

use super::functions::{self, CoreFunction};
use super::tree::{Axis, NodeKind};
use crate::Error;
use crate::path_reader::PathReader;

/// Parsing and evaluating recurse at most once for each operand.
const MAX_OPERANDS: usize = 200;

#[derive(Debug)]
pub(super) enum Expr {
    Number(f64),
    Text(String),
    Root,
    Here,
    Negative(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Call(&'static CoreFunction, Vec<Expr>),
    /// Nodes, the predicates that they must pass as a group, and the steps from those.
    Path(Box<Expr>, Vec<Expr>, Vec<LocationStep>),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Operator {
    Or,
    And,
    /// Whether the two are to be equal.
    Equality(bool),
    Order(fn(&f64, &f64) -> bool),
    Arithmetic(fn(f64, f64) -> f64),
    Union,
}

/// What a node test leaves out is open.
#[derive(Debug)]
pub(super) struct LocationStep {
    pub axis: Axis,
    pub kind: Option<NodeKind>,
    pub prefix: Option<&'static str>,
    pub local: Option<String>,
    pub predicates: Vec<Expr>,
}

impl LocationStep {
    fn any(axis: Axis) -> Self {
        Self { axis, kind: None, prefix: None, local: None, predicates: Vec::new() }
    }
}

/// Each with how tightly it binds.
const OPERATORS: [(&str, u8, Operator); 14] = [
    ("or", 1, Operator::Or),
    ("and", 2, Operator::And),
    ("=", 3, Operator::Equality(true)),
    ("!=", 3, Operator::Equality(false)),
    ("<=", 4, Operator::Order(f64::le)),
    ("<", 4, Operator::Order(f64::lt)),
    (">=", 4, Operator::Order(f64::ge)),
    (">", 4, Operator::Order(f64::gt)),
    ("+", 5, Operator::Arithmetic(|a, b| a + b)),
    ("-", 5, Operator::Arithmetic(|a, b| a - b)),
    ("*", 6, Operator::Arithmetic(|a, b| a * b)),
    ("div", 6, Operator::Arithmetic(|a, b| a / b)),
    ("mod", 6, Operator::Arithmetic(|a, b| a % b)),
    ("|", 7, Operator::Union),
];
const NEGATION: u8 = 6;

const AXES: [(&str, Axis); 12] = [
    ("ancestor", Axis::Ancestor),
    ("ancestor-or-self", Axis::AncestorOrSelf),
    ("attribute", Axis::Attribute),
    ("child", Axis::Child),
    ("descendant", Axis::Descendant),
    ("descendant-or-self", Axis::DescendantOrSelf),
    ("following", Axis::Following),
    ("following-sibling", Axis::FollowingSibling),
    ("parent", Axis::Parent),
    ("preceding", Axis::Preceding),
    ("preceding-sibling", Axis::PrecedingSibling),
    ("self", Axis::Itself),
];

const NODE_TYPES: [(&str, Option<NodeKind>); 4] = [
    ("node", None),
    ("text", Some(NodeKind::Text)),
    ("comment", Some(NodeKind::Comment)),
    ("processing-instruction", Some(NodeKind::Instruction)),
];

type Parsed<T> = Result<T, Error>;

pub(super) fn parse(source: &str) -> Parsed<Expr> {
    let mut parser = Parser { text: PathReader::new("XPath", source), operands: 0 };
    let expr = parser.expression(0)?;
    parser.text.finish().map(|()| expr)
}

struct Parser<'s> {
    text: PathReader<'s>,
    operands: usize,
}

impl<'s> Parser<'s> {
    /// An expression whose operators all bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Parsed<Expr> {
        self.operands += 1;
        if self.operands > MAX_OPERANDS {
            return Err(self.text.error(format_args!("it has more than {MAX_OPERANDS} parts")));
        }
        let mut left =
            if self.text.eat("-") { Expr::Negative(self.expression(NEGATION)?.into()) } else { self.path()? };
        while let Some((_, binding, operator)) =
            OPERATORS.into_iter().find(|&(sign, binding, _)| binding > floor && self.text.eat(sign))
        {
            left = Expr::Binary(operator, [left, self.expression(binding)?].into());
        }
        Ok(left)
    }

    fn path(&mut self) -> Parsed<Expr> {
        let (start, predicates, mut steps) = match self.primary()? {
            Some(primary) => (primary, self.predicates()?, Vec::new()),
            None if self.text.rest.starts_with('/') => (Expr::Root, Vec::new(), Vec::new()),
            None => (Expr::Here, Vec::new(), vec![self.step()?]),
        };
        loop {
            if self.text.eat("//") {
                steps.push(LocationStep::any(Axis::DescendantOrSelf));
            } else if !self.text.eat("/") {
                break;
            }
            let has_step = self.text.rest.starts_with(['.', '@', '*']) || !self.name().is_empty();
            if !has_step && steps.is_empty() && matches!(start, Expr::Root) {
                break;
            }
            steps.push(self.step()?);
        }
        Ok(if predicates.is_empty() && steps.is_empty() { start } else { Expr::Path(start.into(), predicates, steps) })
    }

    fn primary(&mut self) -> Parsed<Option<Expr>> {
        let (name, digits) = (self.name(), functions::number_at(self.text.rest));
        Ok(Some(if let Ok(number) = digits.parse() {
            self.text.advance(digits.len());
            Expr::Number(number)
        } else if let Some(text) = self.literal()? {
            Expr::Text(text)
        } else if self.text.eat("(") {
            let inner = self.expression(0)?;
            self.text.expect(")").map(|()| inner)?
        } else if self.is_before("(") && NODE_TYPES.iter().all(|(known, _)| *known != name) {
            self.call(name)?
        } else {
            return Ok(None);
        }))
    }

    fn call(&mut self, name: &str) -> Parsed<Expr> {
        let function = functions::ALL.iter().find(|function| function.name == name);
        let function = function.ok_or_else(|| self.text.error(format_args!("{name}() is not supported")))?;
        self.text.advance(name.len());
        self.text.expect("(")?;
        let mut args = Vec::new();
        while !self.text.eat(")") {
            if !args.is_empty() {
                self.text.expect(",")?;
            }
            args.push(self.expression(0)?);
        }
        if args.is_empty() && function.arity == (0..=1) {
            args.push(Expr::Here);
        }
        match function.arity.contains(&args.len()) {
            true => Ok(Expr::Call(function, args)),
            false => Err(self.text.error(format_args!("{name}() does not take {} arguments", args.len()))),
        }
    }

    fn step(&mut self) -> Parsed<LocationStep> {
        if self.text.eat("..") {
            return Ok(LocationStep::any(Axis::Parent));
        } else if self.text.eat(".") {
            return Ok(LocationStep::any(Axis::Itself));
        }
        let mut step = LocationStep::any(self.axis()?);
        let node_type = NODE_TYPES.into_iter().find(|(name, _)| *name == self.name() && self.is_before("("));
        if let Some((name, kind)) = node_type {
            self.text.advance(name.len());
            self.text.expect("(")?;
            (step.kind, step.local) = (kind, if kind == Some(NodeKind::Instruction) { self.literal()? } else { None });
            self.text.expect(")")?;
        } else {
            step.kind = Some(if step.axis == Axis::Attribute { NodeKind::Attribute } else { NodeKind::Element });
            step.prefix = self.text.eat("xml:").then_some("xml");
            match self.name() {
                _ if self.is_before(":") => {
                    return Err(self.text.error("a prefix is unknown; test local-name() instead"));
                }
                "" if self.text.eat("*") => {}
                "" => return Err(self.text.error("expected a step")),
                name => {
                    (step.prefix, step.local) = (step.prefix.or(Some("")), Some(name.to_owned()));
                    self.text.advance(name.len());
                }
            }
        }
        Ok(LocationStep { predicates: self.predicates()?, ..step })
    }

    fn axis(&mut self) -> Parsed<Axis> {
        if !self.is_before("::") {
            return Ok(if self.text.eat("@") { Axis::Attribute } else { Axis::Child });
        }
        let name = self.name();
        let known = AXES.into_iter().find(|(known, _)| *known == name);
        let (_, axis) = known.ok_or_else(|| self.text.error(format_args!("the axis {name} is not supported")))?;
        self.text.advance(name.len());
        self.text.expect("::").map(|()| axis)
    }

    fn predicates(&mut self) -> Parsed<Vec<Expr>> {
        let mut predicates = Vec::new();
        while self.text.eat("[") {
            predicates.push(self.expression(0)?);
            self.text.expect("]")?;
        }
        Ok(predicates)
    }

    fn literal(&mut self) -> Parsed<Option<String>> {
        let Some(quote) = self.text.rest.chars().next().filter(|first| matches!(first, '\'' | '"')) else {
            return Ok(None);
        };
        let (text, _) =
            self.text.rest[1..].split_once(quote).ok_or_else(|| self.text.error("the quote is never closed"))?;
        self.text.advance(text.len() + 2);
        Ok(Some(text.to_owned()))
    }

    /// The name that comes next, if any.
    fn name(&self) -> &'s str {
        let starts_name =
            |character: char| character.is_ascii_alphabetic() || character == '_' || !character.is_ascii();
        let name = self.text.run_of(|character| starts_name(character) || matches!(character, '0'..='9' | '-' | '.'));
        if name.starts_with(starts_name) { name } else { "" }
    }

    /// Whether a name comes next, and this token after it.
    fn is_before(&self, token: &str) -> bool {
        let name = self.name();
        !name.is_empty() && self.text.rest[name.len()..].trim_start().starts_with(token)
    }
}
