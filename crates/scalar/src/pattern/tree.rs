//! The syntax tree that Python's and Java's patterns are read into.

use std::sync::LazyLock;

use regex_syntax::hir::{self, Hir, Look};

use super::class::{self, Class, STATE_SIZE};
use super::rewrite::alternation;

const ENGINE_SIZE: usize = 4 << 10;

/// A pattern with its flags already applied.
#[derive(Debug)]
pub(super) enum PatternNode {
    Class(Class),
    Edge(Edge),
    Concat(Vec<PatternNode>),
    Alternation(Vec<PatternNode>),
    Repeat { body: Box<PatternNode>, min: u32, max: Option<u32>, greedy: bool },
    Capture(usize, Box<PatternNode>),
    Atomic(Box<PatternNode>),
    LookAround { body: Box<PatternNode>, behind: bool, negated: bool },
    BackReference { group: usize, ignore_case: bool },
    Conditional { group: usize, yes: Box<PatternNode>, no: Box<PatternNode> },
}

/// An assertion about a position, such as `$` or `\b`.
#[derive(Debug)]
pub(super) struct Edge {
    /// What it means in any text that `quirks` does not affect.
    usual: Look,
    quirks: Quirks,
    /// What it means in every text, in the backtracker's syntax.
    pub exact: String,
}

/// The kinds of text in which some edge of a pattern departs from its usual meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Quirks(u8);

impl Quirks {
    pub const NONE: Quirks = Quirks(0);
    pub const EMPTY: Quirks = Quirks(1);
    pub const FINAL_NEWLINE: Quirks = Quirks(2);
    /// Any of Java's line terminators, anywhere.
    pub const LINE_BREAK: Quirks = Quirks(4);
    /// A character that is part of a word in only some dialects, such as `²` or a combining mark.
    pub const DISPUTED_WORD: Quirks = Quirks(8);

    pub const fn and(self, other: Quirks) -> Quirks {
        Quirks(self.0 | other.0)
    }

    pub fn has(self, quirk: Quirks) -> bool {
        self.0 & quirk.0 != 0
    }

    pub fn affect(self, text: &str) -> bool {
        static DISPUTED: LazyLock<Class> = LazyLock::new(|| class::known(r"[[\w\pN]--[\pL\p{Nd}_]]"));
        let is_disputed = |c: char| !c.is_ascii() && class::contains(&DISPUTED, c);
        (self.has(Quirks::EMPTY) && text.is_empty())
            || (self.has(Quirks::FINAL_NEWLINE) && text.ends_with('\n'))
            || (self.has(Quirks::LINE_BREAK) && text.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']))
            || (self.has(Quirks::DISPUTED_WORD) && !text.is_ascii() && text.chars().any(is_disputed))
    }

    /// Whether an ASCII text that holds `byte` may be affected for that reason.
    pub fn suspect(self, byte: u8) -> bool {
        (self.has(Quirks::FINAL_NEWLINE) && byte == b'\n')
            || (self.has(Quirks::LINE_BREAK) && matches!(byte, b'\n' | b'\r'))
    }
}

impl PatternNode {
    pub const EMPTY: PatternNode = PatternNode::Concat(Vec::new());

    pub fn edge(usual: Look, quirks: Quirks, exact: impl Into<String>) -> PatternNode {
        PatternNode::Edge(Edge { usual, quirks, exact: exact.into() })
    }

    pub fn start() -> PatternNode {
        PatternNode::edge(Look::Start, Quirks::NONE, r"\A")
    }

    pub fn end() -> PatternNode {
        PatternNode::edge(Look::End, Quirks::NONE, r"\z")
    }

    /// The pattern as a regular expression, if it is one on all but the texts that it adds to `quirks`.
    pub fn to_hir(&self, quirks: &mut Quirks) -> Option<Hir> {
        let mut all = |nodes: &[PatternNode]| nodes.iter().map(|node| node.to_hir(quirks)).collect::<Option<Vec<_>>>();
        Some(match self {
            PatternNode::Class(class) => Hir::class(hir::Class::Unicode(class.clone())),
            PatternNode::Concat(nodes) => Hir::concat(all(nodes)?),
            PatternNode::Alternation(nodes) => alternation(all(nodes)?),
            PatternNode::Edge(edge) => {
                *quirks = quirks.and(edge.quirks);
                Hir::look(edge.usual)
            }
            &PatternNode::Repeat { ref body, min, max, greedy } => {
                Hir::repetition(hir::Repetition { min, max, greedy, sub: Box::new(body.to_hir(quirks)?) })
            }
            PatternNode::Capture(index, body) => {
                Hir::capture(hir::Capture { index: *index as u32, name: None, sub: Box::new(body.to_hir(quirks)?) })
            }
            PatternNode::Atomic(_)
            | PatternNode::LookAround { .. }
            | PatternNode::BackReference { .. }
            | PatternNode::Conditional { .. } => {
                return None;
            }
        })
    }

    /// An estimate of the bytes that the pattern compiles to.
    pub fn size(&self) -> usize {
        let inner = match self {
            PatternNode::Class(class) => return class::size(class),
            // The backtracker compiles an engine for each look-around, and long edges are made of several.
            PatternNode::Edge(edge) => edge.exact.matches("(?").count() * ENGINE_SIZE,
            PatternNode::LookAround { body, .. } => body.size().saturating_add(ENGINE_SIZE),
            PatternNode::BackReference { .. } => 0,
            PatternNode::Concat(nodes) | PatternNode::Alternation(nodes) => {
                nodes.iter().map(PatternNode::size).fold(0, usize::saturating_add)
            }
            PatternNode::Repeat { body, min, max, .. } => repeated_size(body.size(), *min, *max),
            PatternNode::Capture(_, body) | PatternNode::Atomic(body) => body.size(),
            PatternNode::Conditional { yes, no, .. } => yes.size().saturating_add(no.size()),
        };
        inner.saturating_add(STATE_SIZE)
    }

    /// The number of characters in every match, if that is fixed. `group_width` answers for a back-reference.
    pub fn width(&self, group_width: &impl Fn(usize) -> Option<u64>) -> Option<u64> {
        match self {
            PatternNode::Class(_) => Some(1),
            PatternNode::Edge(_) | PatternNode::LookAround { .. } => Some(0),
            PatternNode::Concat(nodes) => {
                nodes.iter().try_fold(0u64, |sum, node| sum.checked_add(node.width(group_width)?))
            }
            PatternNode::Alternation(nodes) => {
                nodes.iter().map(|node| node.width(group_width)).reduce(|a, b| a.filter(|_| a == b))?
            }
            PatternNode::Repeat { max: Some(0), .. } => Some(0),
            PatternNode::Repeat { body, min, max, .. } => {
                body.width(group_width).filter(|&width| width == 0 || *max == Some(*min))?.checked_mul((*min).into())
            }
            PatternNode::Capture(_, body) | PatternNode::Atomic(body) => body.width(group_width),
            PatternNode::BackReference { group, .. } => group_width(*group),
            PatternNode::Conditional { yes, no, .. } => {
                yes.width(group_width).filter(|&width| no.width(group_width) == Some(width))
            }
        }
    }
}

/// A counted repeat compiles to that many copies of its body.
pub(super) fn repeated_size(body: usize, min: u32, max: Option<u32>) -> usize {
    body.saturating_add(STATE_SIZE).saturating_mul(max.unwrap_or(min).max(1) as usize)
}
