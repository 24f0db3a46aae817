//! The value of an expression.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashSet;

use super::functions::{Invocation, to_number};
use super::parser::{Expr, LocationStep, Operator};
use super::tree::{QName, ROOT, XmlTree};
use crate::Error;

/// How many nodes an evaluation may visit, and how many more for each node of the document. This bounds predicates that
/// search the document within one another.
const VISITS: usize = 200_000_000;
const VISITS_PER_NODE: usize = 200;

pub(super) enum XPathValue<'e> {
    /// In document order, each once.
    Nodes(Vec<usize>),
    Bool(bool),
    Number(f64),
    Text(Cow<'e, str>),
}

impl XPathValue<'_> {
    pub fn truth(&self) -> bool {
        match self {
            Self::Nodes(nodes) => !nodes.is_empty(),
            Self::Bool(truth) => *truth,
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::Text(text) => !text.is_empty(),
        }
    }
}

/// The context node, and its place among those being tested, from 1.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub node: usize,
    pub position: usize,
    pub size: usize,
}

pub(super) struct Evaluator<'e> {
    pub tree: &'e XmlTree<'e>,
    visits: Cell<usize>,
}

impl<'e> Evaluator<'e> {
    pub fn new(tree: &'e XmlTree<'e>) -> Self {
        Self { tree, visits: Cell::new(0) }
    }

    pub fn evaluate(&self, expr: &'e Expr, focus: Focus) -> Result<XPathValue<'e>, Error> {
        Ok(match expr {
            Expr::Number(number) => XPathValue::Number(*number),
            Expr::Text(text) => XPathValue::Text(text.into()),
            Expr::Root => XPathValue::Nodes(vec![ROOT]),
            Expr::Here => XPathValue::Nodes(vec![focus.node]),
            Expr::Negative(inner) => XPathValue::Number(-self.number(&self.evaluate(inner, focus)?)),
            Expr::Binary(operator, operands) => self.binary(*operator, operands, focus)?,
            Expr::Call(function, args) => {
                let args: Vec<XPathValue> =
                    args.iter().map(|arg| self.evaluate(arg, focus)).collect::<Result<_, _>>()?;
                if function.takes_nodes && !matches!(args[0], XPathValue::Nodes(_)) {
                    return Err(Error::new("path", format_args!("XPath's {}() takes nodes", function.name)));
                }
                (function.body)(&Invocation { evaluator: self, focus, args })
            }
            Expr::Path(start, predicates, steps) => {
                let nodes = self.filter(self.nodes(start, focus)?, predicates)?;
                XPathValue::Nodes(steps.iter().try_fold(nodes, |nodes, step| self.step(&nodes, step))?)
            }
        })
    }

    fn nodes(&self, expr: &'e Expr, focus: Focus) -> Result<Vec<usize>, Error> {
        match self.evaluate(expr, focus)? {
            XPathValue::Nodes(nodes) => Ok(nodes),
            _ => Err(Error::new("path", "XPath's steps, predicates and `|` apply only to nodes")),
        }
    }

    fn step(&self, from: &[usize], step: &'e LocationStep) -> Result<Vec<usize>, Error> {
        let is_named = |name: QName| {
            // Most prefixes are empty, and `==` is slow on empty texts, whose addresses are not mapped.
            let has_prefix = |prefix: &str| match prefix.is_empty() {
                true => name.prefix.is_empty() && name.namespace.is_empty(),
                false => prefix == name.prefix && !name.namespace.is_empty(),
            };
            step.local.as_ref().is_none_or(|local| local == name.local) && step.prefix.is_none_or(has_prefix)
        };
        let fits = |&number: &usize| {
            self.visits.update(|visits| visits + 1);
            step.kind.is_none_or(|kind| kind == self.tree.nodes[number].kind) && is_named(self.tree.name(number))
        };
        // Nothing past the nth can pass `[n]`, which keeps `following-sibling::a[1]` linear.
        let wanted = if let Some(Expr::Number(nth)) = step.predicates.first() { *nth as usize } else { usize::MAX };
        let mut all = Vec::new();
        for &node in from {
            let first = all.len();
            all.extend(self.tree.along(step.axis, node).filter(fits).take(wanted));
            if self.visits.get() > VISITS + VISITS_PER_NODE * self.tree.nodes.len() {
                return Err(Error::new("limit", "the path visits the same nodes too many times"));
            }
            if !step.predicates.is_empty() {
                let kept = self.filter(all.split_off(first), &step.predicates)?;
                all.extend(kept);
            }
            if all.len() > 2 * self.tree.nodes.len() {
                all = in_order(all);
            }
        }
        Ok(in_order(all))
    }

    fn filter(&self, nodes: Vec<usize>, predicates: &'e [Expr]) -> Result<Vec<usize>, Error> {
        predicates.iter().try_fold(nodes, |nodes, predicate| {
            let mut kept = Vec::new();
            for (&node, position) in nodes.iter().zip(1..) {
                let passes = match self.evaluate(predicate, Focus { node, position, size: nodes.len() })? {
                    XPathValue::Number(number) => number == position as f64,
                    other => other.truth(),
                };
                kept.extend(passes.then_some(node));
            }
            Ok(kept)
        })
    }

    fn binary(&self, operator: Operator, [left, right]: &'e [Expr; 2], focus: Focus) -> Result<XPathValue<'e>, Error> {
        let value = |expr| self.evaluate(expr, focus);
        Ok(match operator {
            Operator::Or => XPathValue::Bool(value(left)?.truth() || value(right)?.truth()),
            Operator::And => XPathValue::Bool(value(left)?.truth() && value(right)?.truth()),
            Operator::Equality(equal) => XPathValue::Bool(self.any_pair_is(equal, &value(left)?, &value(right)?)),
            Operator::Order(holds) => XPathValue::Bool(self.any_pair_holds(holds, &value(left)?, &value(right)?)),
            Operator::Arithmetic(apply) => {
                XPathValue::Number(apply(self.number(&value(left)?), self.number(&value(right)?)))
            }
            Operator::Union => {
                XPathValue::Nodes(in_order([self.nodes(left, focus)?, self.nodes(right, focus)?].concat()))
            }
        })
    }

    /// Whether some value of the one is, or is not, `equal` to some value of the other.
    fn any_pair_is(&self, equal: bool, a: &XPathValue<'e>, b: &XPathValue<'e>) -> bool {
        match (a, b) {
            (XPathValue::Bool(_), _) | (_, XPathValue::Bool(_)) => (a.truth() == b.truth()) == equal,
            (XPathValue::Number(number), other) | (other, XPathValue::Number(number)) => {
                self.numbers(other).iter().any(|other| (other == number) == equal)
            }
            _ => {
                let firsts: HashSet<_> = self.texts(a).into_iter().collect();
                self.texts(b).iter().any(|text| match firsts.contains(text) {
                    found if equal => found,
                    found => firsts.len() > usize::from(found),
                })
            }
        }
    }

    fn any_pair_holds(&self, holds: fn(&f64, &f64) -> bool, a: &XPathValue<'e>, b: &XPathValue<'e>) -> bool {
        let extremes = |item: &XPathValue<'e>, other: &XPathValue| match (item, other) {
            (XPathValue::Nodes(_), XPathValue::Bool(_)) => [f64::from(item.truth()); 2],
            _ => {
                self.numbers(item).into_iter().fold([f64::NAN; 2], |[low, high], next| [low.min(next), high.max(next)])
            }
        };
        let seconds = extremes(b, a);
        extremes(a, b).iter().any(|first| seconds.iter().any(|second| holds(first, second)))
    }

    fn text_of(&self, node: usize) -> Cow<'e, str> {
        self.visits.update(|visits| visits + self.tree.nodes[node].end() - node);
        self.tree.text(node)
    }

    /// Of nodes, that of the first.
    pub fn text(&self, item: &XPathValue<'e>) -> Cow<'e, str> {
        match *item {
            XPathValue::Nodes(ref nodes) => nodes.first().map_or_else(Cow::default, |&node| self.text_of(node)),
            XPathValue::Text(ref text) => text.clone(),
            XPathValue::Bool(truth) => truth.to_string().into(),
            // Adding 0 drops the sign of -0.
            XPathValue::Number(number) => (number + 0.0).to_string().replace("inf", "Infinity").into(),
        }
    }

    pub fn number(&self, item: &XPathValue<'e>) -> f64 {
        match *item {
            XPathValue::Number(number) => number,
            XPathValue::Bool(truth) => truth.into(),
            _ => to_number(&self.text(item)),
        }
    }

    fn texts(&self, item: &XPathValue<'e>) -> Vec<Cow<'e, str>> {
        match item {
            XPathValue::Nodes(nodes) => nodes.iter().map(|&node| self.text_of(node)).collect(),
            other => vec![self.text(other)],
        }
    }

    pub fn numbers(&self, item: &XPathValue<'e>) -> Vec<f64> {
        match item {
            XPathValue::Nodes(_) => self.texts(item).iter().map(|text| to_number(text)).collect(),
            other => vec![self.number(other)],
        }
    }
}

fn in_order(mut nodes: Vec<usize>) -> Vec<usize> {
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
