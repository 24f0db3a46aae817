//! The engine for look-around, back-references and the other features that are not regular.

use std::fmt::{self, Write};

use fancy_regex::{Regex, RegexBuilder};
use thread_local::ThreadLocal;

use super::tree::Node;
use super::{BacktrackLimit, Limits, PatternError};

#[derive(Debug)]
pub(super) struct Backtracker {
    tree: Node,
    limits: Limits,
    /// Each thread compiles its own, since even clones of a regex share pools of scratch space.
    regex: ThreadLocal<Result<Regex, fancy_regex::Error>>,
}

impl Backtracker {
    /// For a tree that is regular but for its edges, and so is known to compile.
    pub fn lazy(tree: Node, limits: Limits) -> Backtracker {
        Backtracker { tree, limits, regex: ThreadLocal::new() }
    }

    pub fn checked(tree: Node, limits: Limits) -> Result<Backtracker, PatternError> {
        let backtracker = Backtracker::lazy(tree, limits);
        match backtracker.compiled() {
            Ok(_) => Ok(backtracker),
            Err(error) => Err(PatternError { message: format!("the pattern is not supported: {error}"), offset: None }),
        }
    }

    fn compiled(&self) -> &Result<Regex, fancy_regex::Error> {
        self.regex.get_or(|| {
            RegexBuilder::new(&Source(&self.tree).to_string())
                .backtrack_limit(self.limits.backtrack_steps)
                .delegate_size_limit(usize::MAX)
                .build()
        })
    }

    fn search<T>(&self, search: impl FnOnce(&Regex) -> fancy_regex::Result<T>) -> Result<T, BacktrackLimit> {
        self.compiled().as_ref().ok().and_then(|regex| search(regex).ok()).ok_or(BacktrackLimit)
    }

    pub fn is_match(&self, text: &str) -> Result<bool, BacktrackLimit> {
        self.search(|regex| regex.is_match(text))
    }

    pub fn group<'t>(&self, text: &'t str, n: usize) -> Result<Option<&'t str>, BacktrackLimit> {
        let found = match n {
            0 => self.search(|regex| regex.find(text))?,
            _ => self.search(|regex| regex.captures(text))?.and_then(|captures| captures.get(n)),
        };
        Ok(found.map(|found| found.as_str()))
    }
}

/// A node in the syntax of `fancy-regex`, with no more brackets than it needs.
struct Source<'n>(&'n Node);

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Node::Class(class) => match class.ranges() {
                [] => f.write_str(r"[^\s\S]"),
                [only] if only.start() == only.end() => write!(f, r"\x{{{:x}}}", u32::from(only.start())),
                ranges => {
                    f.write_char('[')?;
                    for range in ranges {
                        write!(f, r"\x{{{:x}}}-\x{{{:x}}}", u32::from(range.start()), u32::from(range.end()))?;
                    }
                    f.write_char(']')
                }
            },
            Node::Edge(edge) => f.write_str(&edge.exact),
            Node::Concat(nodes) => nodes.iter().try_for_each(|node| match node {
                Node::Alternation(_) => write!(f, "(?:{})", Source(node)),
                _ => Source(node).fmt(f),
            }),
            Node::Alternation(nodes) => nodes
                .iter()
                .enumerate()
                .try_for_each(|(index, node)| write!(f, "{}{}", if index == 0 { "" } else { "|" }, Source(node))),
            // `fancy-regex` refuses to repeat what is always empty; once is as good as many times.
            Node::Repeat { body, min, max, greedy } if body.width(&|_| None) == Some(0) && *max != Some(0) => {
                match (min, greedy) {
                    (0, true) => write!(f, "(?:{}|)", Source(body)),
                    (0, false) => write!(f, "(?:|{})", Source(body)),
                    _ => write!(f, "(?:{})", Source(body)),
                }
            }
            // The groups of a body that never runs still take their numbers.
            Node::Repeat { body, max: Some(0), .. } => write!(f, r"(?:|[^\s\S]{})", Grouped(body)),
            Node::Repeat { body, min, max, greedy } => {
                let max = max.map(|max| max.to_string()).unwrap_or_default();
                write!(f, "{}{{{min},{max}}}{}", Grouped(body), if *greedy { "" } else { "?" })
            }
            Node::Capture(_, body) => write!(f, "({})", Source(body)),
            Node::Atomic(body) => write!(f, "(?>{})", Source(body)),
            Node::LookAround { body, behind, negated } => {
                write!(f, "(?{}{}{})", if *behind { "<" } else { "" }, if *negated { '!' } else { '=' }, Source(body))
            }
            Node::BackReference { group, ignore_case } => {
                write!(f, r"(?{}:\k<{group}>)", if *ignore_case { "i" } else { "" })
            }
            // Without the `(?=)`, two empty branches would demand that the group took part.
            Node::Conditional { group, yes, no } => write!(f, "(?({group}){}|{}(?=))", Source(yes), Source(no)),
        }
    }
}

/// A node as something that a quantifier can follow.
struct Grouped<'n>(&'n Node);

impl fmt::Display for Grouped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Node::Class(_) | Node::Capture(..) | Node::Atomic(_) => Source(self.0).fmt(f),
            node => write!(f, "(?:{})", Source(node)),
        }
    }
}
