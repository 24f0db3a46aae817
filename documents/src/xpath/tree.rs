//! A document as XPath sees it. Nodes are numbered in document order, so a subtree is a range.

use std::borrow::Cow;
use std::iter::successors;

use uppsala::{Document, NodeId, NodeKindTag};

/// The node above the root element.
pub(super) const ROOT: usize = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Root,
    Element,
    Attribute,
    Text,
    Comment,
    Instruction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Parent,
    Preceding,
    PrecedingSibling,
    Itself,
}

/// The parts that a name lacks are empty.
#[derive(Default, Clone, Copy)]
pub(super) struct Name<'d> {
    pub namespace: &'d str,
    pub prefix: &'d str,
    pub local: &'d str,
}

impl<'d> Name<'d> {
    fn new((namespace, prefix, local): (Option<&'d str>, Option<&'d str>, &'d str)) -> Self {
        Self { namespace: namespace.unwrap_or_default(), prefix: prefix.unwrap_or_default(), local }
    }
}

pub(super) struct Node<'d> {
    pub kind: Kind,
    pub name: Name<'d>,
    text: Cow<'d, str>,
    parent: usize,
    /// The number after those of its attributes and descendants.
    pub end: usize,
}

pub(super) struct Tree<'d> {
    pub nodes: Vec<Node<'d>>,
}

impl<'d> Tree<'d> {
    pub fn of(document: &'d Document) -> Self {
        let mut tree = Self { nodes: Vec::new() };
        tree.push(ROOT, Kind::Root, Name::default(), "");
        tree.add_children(document, document.root(), ROOT);
        tree
    }

    fn push(&mut self, parent: usize, kind: Kind, name: Name<'d>, text: &'d str) -> usize {
        let number = self.nodes.len();
        self.nodes.push(Node { kind, name, text: text.into(), parent, end: number + 1 });
        number
    }

    fn add_children(&mut self, document: &'d Document, of: NodeId, parent: usize) {
        for child in document.children_iter(of) {
            if let Some(name) = document.element_qname_parts(child) {
                let element = self.push(parent, Kind::Element, Name::new(name), "");
                document.for_each_attribute_full(child, |namespace, prefix, local, value| {
                    self.push(element, Kind::Attribute, Name::new((namespace, prefix, local)), value);
                });
                self.add_children(document, child, element);
            } else if let Some((local, data)) = document.pi_parts(child) {
                self.push(parent, Kind::Instruction, Name { local, ..Name::default() }, data.unwrap_or_default());
            } else if document.node_kind_tag_of(child) == Some(NodeKindTag::Comment) {
                self.push(parent, Kind::Comment, Name::default(), document.comment_text(child).unwrap_or_default());
            } else if let Some(text) = document.text_content(child).filter(|text| !text.is_empty()) {
                match self.nodes.last_mut().filter(|last| last.kind == Kind::Text && last.parent == parent) {
                    Some(before) => before.text += text,
                    None => _ = self.push(parent, Kind::Text, Name::default(), text),
                }
            }
        }
        self.nodes[parent].end = self.nodes.len();
    }

    /// A node's own text, or that of all the text nodes in an element.
    pub fn text(&self, number: usize) -> Cow<'_, str> {
        let node = &self.nodes[number];
        let texts = self.nodes[number + 1..node.end].iter().filter(|inner| inner.kind == Kind::Text);
        texts.fold(Cow::Borrowed(&node.text), |all, inner| all + &*inner.text)
    }

    /// The nodes along an axis, from the nearest.
    pub fn along(&self, axis: Axis, from: usize) -> Box<dyn Iterator<Item = usize> + '_> {
        let (nodes, node) = (&self.nodes, &self.nodes[from]);
        let up = |&number: &usize| (number != ROOT).then(|| nodes[number].parent);
        let is_content = |&number: &usize| nodes[number].kind != Kind::Attribute;
        let siblings = |first: usize, end: usize| {
            successors(Some(first), |&number| Some(nodes.get(number)?.end)).take_while(move |&number| number < end)
        };
        match axis {
            Axis::Itself => Box::new(std::iter::once(from)),
            Axis::Parent => Box::new(up(&from).into_iter()),
            Axis::Ancestor => Box::new(successors(up(&from), up)),
            Axis::AncestorOrSelf => Box::new(successors(Some(from), up)),
            Axis::Attribute => Box::new((from + 1..node.end).take_while(move |number| !is_content(number))),
            Axis::Child => Box::new(siblings(from + 1, node.end).filter(is_content)),
            Axis::Descendant => Box::new((from + 1..node.end).filter(is_content)),
            Axis::DescendantOrSelf => Box::new((from..node.end).filter(move |at| *at == from || is_content(at))),
            Axis::Following => Box::new((node.end..nodes.len()).filter(is_content)),
            Axis::Preceding => Box::new((0..from).rev().filter(move |at| nodes[*at].end <= from && is_content(at))),
            Axis::FollowingSibling | Axis::PrecedingSibling if !is_content(&from) => Box::new(std::iter::empty()),
            Axis::FollowingSibling => Box::new(siblings(node.end, nodes[node.parent].end)),
            Axis::PrecedingSibling => {
                // The node just before one is its parent, or else within the sibling before it.
                let before = move |&number: &usize| {
                    let previous = number.checked_sub(1).filter(|&previous| previous > node.parent);
                    successors(previous, up).find(|&outer| nodes[outer].parent == node.parent).filter(is_content)
                };
                Box::new(successors(before(&from), before))
            }
        }
    }
}
