//! The engine for look-around, back-references and the other features that are not regular.

use std::fmt::{self, Write};

use fancy_regex::{Regex, RegexBuilder};
use thread_local::ThreadLocal;

use super::tree::PatternNode;
use super::{BacktrackLimit, PatternError, PatternLimits};

#[derive(Debug)]
pub(super) struct Backtracker {
    tree: PatternNode,
    limits: PatternLimits,
    /// Each thread compiles its own, since even clones of a regex share pools of scratch space.
    regex: ThreadLocal<Result<Regex, fancy_regex::Error>>,
}

impl Backtracker {
    /// For a tree that is regular but for its edges, and so is known to compile.
    pub fn lazy(tree: PatternNode, limits: PatternLimits) -> Backtracker {
        Backtracker { tree, limits, regex: ThreadLocal::new() }
    }

    pub fn checked(tree: PatternNode, limits: PatternLimits) -> Result<Backtracker, PatternError> {
        let backtracker = Backtracker::lazy(tree, limits);
        match backtracker.compiled() {
            Ok(_) => Ok(backtracker),
            Err(error) => Err(PatternError { message: format!("the pattern is not supported: {error}"), offset: None }),
        }
    }

    fn compiled(&self) -> &Result<Regex, fancy_regex::Error> {
        self.regex.get_or(|| {
            RegexBuilder::new(&FancySyntax(&self.tree).to_string())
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
struct FancySyntax<'n>(&'n PatternNode);

impl fmt::Display for FancySyntax<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            PatternNode::Class(class) => match class.ranges() {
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
            PatternNode::Edge(edge) => f.write_str(&edge.exact),
            PatternNode::Concat(nodes) => nodes.iter().try_for_each(|node| match node {
                PatternNode::Alternation(_) => write!(f, "(?:{})", FancySyntax(node)),
                _ => FancySyntax(node).fmt(f),
            }),
            PatternNode::Alternation(nodes) => nodes
                .iter()
                .enumerate()
                .try_for_each(|(index, node)| write!(f, "{}{}", if index == 0 { "" } else { "|" }, FancySyntax(node))),
            // `fancy-regex` refuses to repeat what is always empty; once is as good as many times.
            PatternNode::Repeat { body, min, max, greedy } if body.width(&|_| None) == Some(0) && *max != Some(0) => {
                match (min, greedy) {
                    (0, true) => write!(f, "(?:{}|)", FancySyntax(body)),
                    (0, false) => write!(f, "(?:|{})", FancySyntax(body)),
                    _ => write!(f, "(?:{})", FancySyntax(body)),
                }
            }
            // The groups of a body that never runs still take their numbers.
            PatternNode::Repeat { body, max: Some(0), .. } => write!(f, r"(?:|[^\s\S]{})", Grouped(body)),
            PatternNode::Repeat { body, min, max, greedy } => {
                let max = max.map(|max| max.to_string()).unwrap_or_default();
                write!(f, "{}{{{min},{max}}}{}", Grouped(body), if *greedy { "" } else { "?" })
            }
            PatternNode::Capture(_, body) => write!(f, "({})", FancySyntax(body)),
            PatternNode::Atomic(body) => write!(f, "(?>{})", FancySyntax(body)),
            PatternNode::LookAround { body, behind, negated } => {
                write!(
                    f,
                    "(?{}{}{})",
                    if *behind { "<" } else { "" },
                    if *negated { '!' } else { '=' },
                    FancySyntax(body)
                )
            }
            PatternNode::BackReference { group, ignore_case } => {
                write!(f, r"(?{}:\k<{group}>)", if *ignore_case { "i" } else { "" })
            }
            // Without the `(?=)`, two empty branches would demand that the group took part.
            PatternNode::Conditional { group, yes, no } => {
                write!(f, "(?({group}){}|{}(?=))", FancySyntax(yes), FancySyntax(no))
            }
        }
    }
}

/// A node as something that a quantifier can follow.
struct Grouped<'n>(&'n PatternNode);

impl fmt::Display for Grouped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            PatternNode::Class(_) | PatternNode::Capture(..) | PatternNode::Atomic(_) => FancySyntax(self.0).fmt(f),
            node => write!(f, "(?:{})", FancySyntax(node)),
        }
    }
}
