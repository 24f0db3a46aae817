//! Reading the XML of a workbook's parts. Names count without their prefixes.

use std::borrow::Cow;
use std::io;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::corrupt;

/// XML, or a stretch of it between two tags.
pub struct Xml<'x> {
    reader: Reader<&'x [u8]>,
    /// That of the workbook, for messages.
    format: &'static str,
}

/// A start tag.
pub struct Element<'x> {
    pub tag: BytesStart<'x>,
    /// Whether it has no end tag.
    pub is_empty: bool,
}

pub enum Node<'x> {
    Start(Element<'x>),
    /// An end tag, and whether it has the name that was asked about.
    End(bool),
    Done,
}

impl<'x> Xml<'x> {
    pub fn new(text: &'x [u8], format: &'static str) -> Self {
        let mut reader = Reader::from_reader(text);
        (reader.config_mut().check_end_names, reader.config_mut().allow_unmatched_ends) = (false, true);
        Self { reader, format }
    }

    /// What follows the last tag that was read.
    #[inline(always)]
    pub fn rest(&self) -> &'x [u8] {
        self.reader.get_ref()
    }

    /// Passes over whole elements at the start of the [rest](Self::rest).
    #[inline(always)]
    pub fn skip_to(&mut self, rest: &'x [u8]) {
        *self.reader.get_mut() = rest;
    }

    #[inline(always)]
    fn event(&mut self) -> io::Result<Event<'x>> {
        self.reader.read_event().map_err(|error| corrupt(self.format, error))
    }

    /// The next tag, which may be the end of an element of this name.
    #[inline(always)]
    pub fn node(&mut self, name: &str) -> io::Result<Node<'x>> {
        loop {
            return Ok(match self.event()? {
                Event::Start(tag) => Node::Start(Element { tag, is_empty: false }),
                Event::Empty(tag) => Node::Start(Element { tag, is_empty: true }),
                Event::End(tag) => Node::End(is_named(&tag, name)),
                Event::Eof => Node::Done,
                _ => continue,
            });
        }
    }

    /// The next element at any depth.
    pub fn element(&mut self) -> io::Result<Option<Element<'x>>> {
        loop {
            match self.node("")? {
                Node::Start(element) => return Ok(Some(element)),
                Node::End(_) => {}
                Node::Done => return Ok(None),
            }
        }
    }

    /// The next element at any depth before the end of the `parent`, which has this `name`.
    #[inline(always)]
    pub fn within(&mut self, parent: &Element, name: &str) -> io::Result<Option<Element<'x>>> {
        if parent.is_empty {
            return Ok(None);
        }
        loop {
            match self.node(name)? {
                Node::Start(element) => return Ok(Some(element)),
                Node::End(true) => return Ok(None),
                Node::End(false) => {}
                Node::Done => return Err(self.unclosed(parent)),
            }
        }
    }

    /// The text of the element that has just started.
    #[inline(always)]
    pub fn text(&mut self, element: &Element) -> io::Result<Cow<'x, str>> {
        let mut text = Cow::Borrowed("");
        if element.is_empty {
            return Ok(text);
        }
        loop {
            match self.event()? {
                Event::Text(more) if text.is_empty() => text = more.xml10_content(),
                Event::Text(more) => text += more.xml10_content(),
                Event::CData(more) => text += more.xml10_content(),
                Event::GeneralRef(name) => match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(character)), _) => text.to_mut().push(character),
                    (_, Some(entity)) => text += entity,
                    _ => return Err(corrupt(self.format, format_args!("&{}; stands for nothing", &*name))),
                },
                Event::End(end) if end.name() == element.tag.name() => break,
                Event::Start(_) | Event::End(_) | Event::Eof => return Err(self.unclosed(element)),
                _ => {}
            }
        }
        Ok(text)
    }

    #[cold]
    fn unclosed(&self, element: &Element) -> io::Error {
        corrupt(self.format, format_args!("an element <{}> is never closed", element.name()))
    }
}

impl Element<'_> {
    #[inline(always)]
    pub fn name(&self) -> &str {
        without_prefix(self.tag.name().0)
    }

    pub fn attribute(&self, name: &str) -> Option<String> {
        attribute(&self.tag, name)
    }
}

/// The value of an attribute, unless it is absent or malformed.
pub fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let found = attributes.with_checks(false).map_while(Result::ok).find(|found| is_named(found.key.0, name))?;
    found.normalized_value(XmlVersion::Implicit1_0).ok().map(Cow::into_owned)
}

#[inline(always)]
fn is_named(qualified: &str, name: &str) -> bool {
    without_prefix(qualified) == name
}

/// Names are too short for a call of `memchr`.
#[inline(always)]
pub fn without_prefix(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}
