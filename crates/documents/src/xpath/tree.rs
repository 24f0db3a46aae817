//! A document as XPath sees it. Nodes are numbered in document order, so a subtree is a range.

use std::borrow::Cow;
use std::iter::successors;

use uppsala::{Document, NodeId, NodeKindTag};

/// The node above the root element.
pub(super) const ROOT: usize = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeKind {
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
pub(super) struct QName<'d> {
    pub namespace: &'d str,
    pub prefix: &'d str,
    pub local: &'d str,
}

impl<'d> QName<'d> {
    fn new((namespace, prefix, local): (Option<&'d str>, Option<&'d str>, &'d str)) -> Self {
        Self { namespace: namespace.unwrap_or_default(), prefix: prefix.unwrap_or_default(), local }
    }
}

/// Sixteen bytes, as there may be many millions. The parser counts its own nodes in 32 bits too.
pub(super) struct XmlNode {
    pub kind: NodeKind,
    /// Whether `source` is a place in the tree's own contents, and not a node of the document.
    is_own: bool,
    source: u32,
    parent: u32,
    end: u32,
}

impl XmlNode {
    fn parent(&self) -> usize {
        self.parent as usize
    }

    /// The number after those of its attributes and descendants.
    pub fn end(&self) -> usize {
        self.end as usize
    }
}

pub(super) struct XmlTree<'d> {
    document: &'d Document<'d>,
    pub nodes: Vec<XmlNode>,
    /// The name and the text of each node that is neither an element nor one piece of text.
    own: Vec<(QName<'d>, Cow<'d, str>)>,
}

impl<'d> XmlTree<'d> {
    pub fn of(document: &'d Document<'d>) -> Self {
        let mut tree = Self { document, nodes: Vec::new(), own: Vec::new() };
        tree.push(ROOT, NodeKind::Root, document.root());
        tree.add_children(document.root(), ROOT);
        tree
    }

    fn push(&mut self, parent: usize, kind: NodeKind, source: NodeId) -> usize {
        let (number, source) = (self.nodes.len(), source.index() as u32);
        self.nodes.push(XmlNode { kind, is_own: false, source, parent: parent as u32, end: number as u32 + 1 });
        number
    }

    fn push_own(&mut self, parent: usize, kind: NodeKind, name: QName<'d>, text: Cow<'d, str>) {
        let number = self.push(parent, kind, NodeId::new(self.own.len()));
        self.nodes[number].is_own = true;
        self.own.push((name, text));
    }

    fn add_children(&mut self, of: NodeId, parent: usize) {
        let document = self.document;
        for child in document.children_iter(of) {
            if document.node_kind_tag_of(child) == Some(NodeKindTag::Element) {
                let element = self.push(parent, NodeKind::Element, child);
                document.for_each_attribute_full(child, |namespace, prefix, local, value| {
                    self.push_own(element, NodeKind::Attribute, QName::new((namespace, prefix, local)), value.into());
                });
                self.add_children(child, element);
            } else if let Some((local, data)) = document.pi_parts(child) {
                let name = QName { local, ..QName::default() };
                self.push_own(parent, NodeKind::Instruction, name, data.unwrap_or_default().into());
            } else if let Some(text) = document.comment_text(child) {
                self.push_own(parent, NodeKind::Comment, QName::default(), text.into());
            } else if let Some(text) = document.text_content(child).filter(|text| !text.is_empty()) {
                match self.nodes.pop_if(|last| last.kind == NodeKind::Text && last.parent() == parent) {
                    Some(before) => {
                        let own = self.own.pop_if(|_| before.is_own).map(|(_, text)| text);
                        let before = own.unwrap_or_else(|| self.piece(&before).to_owned().into());
                        self.push_own(parent, NodeKind::Text, QName::default(), before + text);
                    }
                    None => _ = self.push(parent, NodeKind::Text, child),
                }
            }
        }
        self.nodes[parent].end = self.nodes.len() as u32;
    }

    pub fn name(&self, number: usize) -> QName<'d> {
        let XmlNode { is_own, source, .. } = self.nodes[number];
        match is_own {
            true => self.own[source as usize].0,
            false => {
                self.document.element_qname_parts(NodeId::new(source as usize)).map(QName::new).unwrap_or_default()
            }
        }
    }

    fn piece(&self, node: &XmlNode) -> &str {
        match node.is_own {
            true => &self.own[node.source as usize].1,
            false => self.document.text_content(NodeId::new(node.source as usize)).unwrap_or_default(),
        }
    }

    /// A node's own text, or that of all the text nodes in an element.
    pub fn text(&self, number: usize) -> Cow<'_, str> {
        let node = &self.nodes[number];
        let texts = self.nodes[number + 1..node.end()].iter().filter(|inner| inner.kind == NodeKind::Text);
        texts.fold(Cow::Borrowed(self.piece(node)), |all, inner| all + self.piece(inner))
    }

    /// The nodes along an axis, from the nearest.
    pub fn along(&self, axis: Axis, from: usize) -> Box<dyn Iterator<Item = usize> + '_> {
        let (nodes, node) = (&self.nodes, &self.nodes[from]);
        let up = |&number: &usize| (number != ROOT).then(|| nodes[number].parent());
        let is_content = |&number: &usize| nodes[number].kind != NodeKind::Attribute;
        let siblings = |first: usize, end: usize| {
            successors(Some(first), |&number| Some(nodes.get(number)?.end())).take_while(move |&number| number < end)
        };
        match axis {
            Axis::Itself => Box::new(std::iter::once(from)),
            Axis::Parent => Box::new(up(&from).into_iter()),
            Axis::Ancestor => Box::new(successors(up(&from), up)),
            Axis::AncestorOrSelf => Box::new(successors(Some(from), up)),
            Axis::Attribute => Box::new((from + 1..node.end()).take_while(move |number| !is_content(number))),
            Axis::Child => Box::new(siblings(from + 1, node.end()).filter(is_content)),
            Axis::Descendant => Box::new((from + 1..node.end()).filter(is_content)),
            Axis::DescendantOrSelf => Box::new((from..node.end()).filter(move |at| *at == from || is_content(at))),
            Axis::Following => Box::new((node.end()..nodes.len()).filter(is_content)),
            Axis::Preceding => Box::new((0..from).rev().filter(move |at| nodes[*at].end() <= from && is_content(at))),
            Axis::FollowingSibling | Axis::PrecedingSibling if !is_content(&from) => Box::new(std::iter::empty()),
            Axis::FollowingSibling => Box::new(siblings(node.end(), nodes[node.parent()].end())),
            Axis::PrecedingSibling => {
                // The node just before one is its parent, or else within the sibling before it.
                let before = move |&number: &usize| {
                    let previous = number.checked_sub(1).filter(|&previous| previous > node.parent());
                    successors(previous, up).find(|&outer| nodes[outer].parent() == node.parent()).filter(is_content)
                };
                Box::new(successors(before(&from), before))
            }
        }
    }
}
