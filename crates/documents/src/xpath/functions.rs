//! The core function library.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::evaluate::{Evaluator, Focus, XPathValue};
use super::tree::{Axis, QName};

#[derive(Debug)]
pub(super) struct CoreFunction {
    pub name: &'static str,
    /// If it is `0..=1`, the argument defaults to the context node.
    pub arity: RangeInclusive<usize>,
    pub takes_nodes: bool,
    pub body: FunctionBody,
}

type FunctionBody = for<'e> fn(&Invocation<'_, 'e>) -> XPathValue<'e>;

pub(super) struct Invocation<'c, 'e> {
    pub evaluator: &'c Evaluator<'e>,
    pub focus: Focus,
    pub args: Vec<XPathValue<'e>>,
}

impl<'e> Invocation<'_, 'e> {
    fn text(&self, place: usize) -> Cow<'e, str> {
        self.evaluator.text(&self.args[place])
    }

    fn number(&self, place: usize) -> f64 {
        self.evaluator.number(&self.args[place])
    }

    fn nodes(&self) -> &[usize] {
        if let XPathValue::Nodes(nodes) = &self.args[0] { nodes } else { &[] }
    }

    fn name(&self) -> QName<'e> {
        self.nodes().first().map(|&node| self.evaluator.tree.name(node)).unwrap_or_default()
    }

    /// What stands before and after the second argument in the first. Both are empty if it is not there.
    fn split(&self) -> [String; 2] {
        <[&str; 2]>::from(self.text(0).split_once(&*self.text(1)).unwrap_or_default()).map(str::to_owned)
    }
}

const fn of_values(name: &'static str, arity: RangeInclusive<usize>, body: FunctionBody) -> CoreFunction {
    CoreFunction { name, arity, takes_nodes: false, body }
}

const fn of_nodes(name: &'static str, arity: RangeInclusive<usize>, body: FunctionBody) -> CoreFunction {
    CoreFunction { name, arity, takes_nodes: true, body }
}

pub(super) static ALL: &[CoreFunction] = &[
    of_nodes("count", 1..=1, |call| XPathValue::Number(call.nodes().len() as f64)),
    of_nodes("sum", 1..=1, |call| XPathValue::Number(call.evaluator.numbers(&call.args[0]).iter().sum::<f64>() + 0.0)),
    of_nodes("local-name", 0..=1, |call| text(call.name().local)),
    of_nodes("namespace-uri", 0..=1, |call| text(call.name().namespace)),
    of_nodes("name", 0..=1, |call| match call.name() {
        QName { prefix: "", local, .. } => text(local),
        QName { prefix, local, .. } => text(format!("{prefix}:{local}")),
    }),
    of_values("last", 0..=0, |call| XPathValue::Number(call.focus.size as f64)),
    of_values("position", 0..=0, |call| XPathValue::Number(call.focus.position as f64)),
    of_values("string", 0..=1, |call| text(call.text(0))),
    of_values("concat", 2..=usize::MAX, |call| text((0..call.args.len()).map(|at| call.text(at)).collect::<String>())),
    of_values("starts-with", 2..=2, |call| XPathValue::Bool(call.text(0).starts_with(&*call.text(1)))),
    of_values("contains", 2..=2, |call| XPathValue::Bool(call.text(0).contains(&*call.text(1)))),
    of_values("substring-before", 2..=2, |call| text(call.split()[0].clone())),
    of_values("substring-after", 2..=2, |call| text(call.split()[1].clone())),
    of_values("substring", 2..=3, substring),
    of_values("string-length", 0..=1, |call| XPathValue::Number(call.text(0).chars().count() as f64)),
    of_values("normalize-space", 0..=1, |call| {
        text(call.text(0).split_ascii_whitespace().collect::<Vec<_>>().join(" "))
    }),
    of_values("translate", 3..=3, translate),
    of_values("boolean", 1..=1, |call| XPathValue::Bool(call.args[0].truth())),
    of_values("not", 1..=1, |call| XPathValue::Bool(!call.args[0].truth())),
    of_values("true", 0..=0, |_| XPathValue::Bool(true)),
    of_values("false", 0..=0, |_| XPathValue::Bool(false)),
    of_values("lang", 1..=1, lang),
    of_values("number", 0..=1, |call| XPathValue::Number(call.number(0))),
    of_values("floor", 1..=1, |call| XPathValue::Number(call.number(0).floor())),
    of_values("ceiling", 1..=1, |call| XPathValue::Number(call.number(0).ceil())),
    of_values("round", 1..=1, |call| XPathValue::Number(round(call.number(0)))),
];

fn text<'e>(text: impl Into<Cow<'e, str>>) -> XPathValue<'e> {
    XPathValue::Text(text.into())
}

/// A half goes up.
fn round(number: f64) -> f64 {
    if number - number.floor() >= 0.5 { number.ceil() } else { number.floor() }
}

fn substring<'e>(call: &Invocation<'_, 'e>) -> XPathValue<'e> {
    let (whole, start) = (call.text(0), round(call.number(1)));
    let places = start..if call.args.len() > 2 { start + round(call.number(2)) } else { f64::INFINITY };
    let kept = whole.chars().zip(1usize..).filter(|&(_, place)| places.contains(&(place as f64)));
    text(kept.map(|(character, _)| character).collect::<String>())
}

fn translate<'e>(call: &Invocation<'_, 'e>) -> XPathValue<'e> {
    let [whole, from, to] = [0, 1, 2].map(|place| call.text(place));
    let replace = |old| from.chars().position(|listed| listed == old).map_or(Some(old), |place| to.chars().nth(place));
    text(whole.chars().filter_map(replace).collect::<String>())
}

fn lang<'e>(call: &Invocation<'_, 'e>) -> XPathValue<'e> {
    let tree = call.evaluator.tree;
    let nearest = (tree.along(Axis::AncestorOrSelf, call.focus.node))
        .flat_map(|node| tree.along(Axis::Attribute, node))
        .find(|&node| matches!(tree.name(node), QName { prefix: "xml", local: "lang", .. }));
    let as_prefix = |language: Cow<str>| language.to_lowercase() + "-";
    XPathValue::Bool(nearest.is_some_and(|node| as_prefix(tree.text(node)).starts_with(&as_prefix(call.text(0)))))
}

/// The start of the text that may be a number without a sign. As in libxml2, it may have an exponent.
pub(super) fn number_at(text: &str) -> &str {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let exponent = rest.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    let rest = exponent.map_or(rest, |digits| digits.trim_start_matches(|character: char| character.is_ascii_digit()));
    &text[..text.len() - rest.len()]
}

/// NaN unless the text is a number.
pub(super) fn to_number(text: &str) -> f64 {
    let text = text.trim_ascii();
    let digits = text.strip_prefix('-').unwrap_or(text);
    text.parse().ok().filter(|_| number_at(digits) == digits).unwrap_or(f64::NAN)
}
