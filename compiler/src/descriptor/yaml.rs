//! From the first document of a YAML text to the tree. Plain scalars are read as in JSON, and are otherwise strings.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput};
use shardpath_scalar::json::{self, Json};

use super::{Content, Member, Node};
use crate::diagnostic::{Diagnostic, Span, mistake, nested_too_deep};

/// How much anchors and aliases may copy, in bytes. A few lines of them could otherwise fill the memory.
const MAX_COPIED: usize = 64 << 20;

struct Reader<'s> {
    events: Parser<'s, StrInput<'s>>,
    /// The byte of each character, and then the end.
    bytes: Vec<u32>,
    anchors: HashMap<usize, Node>,
    copied: usize,
    nesting_limit: usize,
}

/// The text starts at the byte `start`.
pub(super) fn parse(source: &str, start: usize, nesting_limit: usize) -> Result<Node, Diagnostic> {
    let bytes = source[start..].char_indices().map(|(at, _)| start + at).chain([source.len()]);
    let (events, bytes) = (Parser::new_from_str(&source[start..]), bytes.map(|at| at as u32).collect());
    let mut reader = Reader { events, bytes, anchors: HashMap::new(), copied: 0, nesting_limit };
    let root = reader.node(0)?.ok_or_else(|| mistake("the rules are empty", 0..0))?;
    match reader.node(0)? {
        Some(second) => Err(mistake("the rules must be one YAML document", second.span)),
        None => Ok(root),
    }
}

impl Reader<'_> {
    fn byte(&self, marker: &Marker) -> usize {
        self.bytes[marker.index().min(self.bytes.len() - 1)] as usize
    }

    /// The next value, or None at the end of a list, of a mapping or of the text.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Diagnostic> {
        let Some(event) = self.events.next() else { return Ok(None) };
        let (event, place) = event.map_err(|error| {
            mistake(format!("this is not YAML: {}", error.info()), self.byte(error.marker())..self.byte(error.marker()))
        })?;
        let mut span = self.byte(&place.start)..self.byte(&place.end).max(self.byte(&place.start));
        let (content, anchor) = match event {
            Event::Nothing | Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {
                return self.node(depth);
            }
            Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd => return Ok(None),
            Event::Alias(anchor) => {
                let named = self.anchors.get(&anchor).cloned();
                let named =
                    named.ok_or_else(|| mistake("an alias cannot stand within its own anchor", span.clone()))?;
                self.admit(&named, depth, &span)?;
                return Ok(Some(named));
            }
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain(&text), anchor),
            Event::Scalar(text, _, anchor, _) => (Content::Text(text.into()), anchor),
            _ if depth == self.nesting_limit => return Err(self.too_deep(span)),
            Event::SequenceStart(anchor, _) => (Content::List(self.items(depth, &mut span)?), anchor),
            Event::MappingStart(anchor, _) => (Content::Map(members(self.items(depth, &mut span)?)?), anchor),
        };
        let node = Node { content, span };
        if anchor != 0 {
            self.admit(&node, depth, &node.span)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    /// All values up to an end, which the span is stretched to cover.
    fn items(&mut self, depth: usize, span: &mut Span) -> Result<Vec<Node>, Diagnostic> {
        let items: Vec<Node> = std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Result<_, _>>()?;
        span.end = items.iter().map(|item| item.span.end).fold(span.end, usize::max);
        Ok(items)
    }

    /// Counts a copy of a node against the limits.
    fn admit(&mut self, node: &Node, depth: usize, place: &Span) -> Result<(), Diagnostic> {
        self.copied += size_of::<Member>();
        match &node.content {
            _ if self.copied > MAX_COPIED => {
                let message = format!("the aliases stand for more than {} MiB of rules", MAX_COPIED >> 20);
                return Err(Diagnostic::error("limit", message, place.clone()));
            }
            Content::List(_) | Content::Map(_) if depth == self.nesting_limit => {
                return Err(self.too_deep(place.clone()));
            }
            Content::List(items) => items.iter().try_for_each(|item| self.admit(item, depth + 1, place))?,
            Content::Map(members) => members.iter().try_for_each(|member| {
                self.copied += member.key.len();
                self.admit(&member.value, depth + 1, place)
            })?,
            Content::Text(text) | Content::Number(text) => self.copied += text.len(),
            Content::Null | Content::Bool(_) => {}
        }
        Ok(())
    }

    fn too_deep(&self, span: Span) -> Diagnostic {
        nested_too_deep("lists and objects", self.nesting_limit, span)
    }
}

fn plain(text: &str) -> Content {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Content::Null,
        "true" | "True" | "TRUE" => Content::Bool(true),
        "false" | "False" | "FALSE" => Content::Bool(false),
        _ => match json::parse(text, 0) {
            Ok(Json::Int(_) | Json::Float(_)) if text.ends_with(|last: char| last.is_ascii_digit()) => {
                Content::Number(text.into())
            }
            _ => Content::Text(text.into()),
        },
    }
}

/// Pairs keys with their values. The key `<<` brings in those members of other mappings that are not there yet.
fn members(items: Vec<Node>) -> Result<Vec<Member>, Diagnostic> {
    let (mut members, mut merged, mut items) = (Vec::new(), Vec::new(), items.into_iter());
    while let Some((key, value)) = items.next().zip(items.next()) {
        match key.word()? {
            "<<" => merged.extend(value.one_or_more().iter().flat_map(Node::members).cloned()),
            name => members.push(Member { key: name.to_owned(), key_span: key.span.clone(), value }),
        }
    }
    let mut taken: HashSet<String> = members.iter().map(|member| member.key.clone()).collect();
    members.extend(merged.into_iter().filter(|member| taken.insert(member.key.clone())));
    Ok(members)
}
