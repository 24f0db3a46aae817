//! Cutting XML into pieces that can be parsed apart.

use std::io::{self, Read};
use std::mem;
use std::ops::Range;

use memchr::memmem;

use crate::compression::BoxedReader;
use crate::lanes::Piece;

/// About the size of a piece.
pub const SIZE: usize = 256 << 10;

/// What opens and closes text in which a `<` starts no tag.
const OPAQUE: [(&[u8], &[u8]); 3] = [(b"<!--", b"-->"), (b"<![CDATA[", b"]]>"), (b"<?", b"?>")];

/// XML that is cut before the start tags of one element.
pub struct Pieces {
    /// None once it has ended.
    xml: Option<BoxedReader>,
    /// The start of the next piece.
    carried: Vec<u8>,
    element: &'static str,
    /// Whether an element with this start tag means the same without those before it.
    stands_alone: fn(&[u8]) -> bool,
}

impl Pieces {
    pub fn new(xml: BoxedReader, element: &'static str, stands_alone: fn(&[u8]) -> bool) -> Self {
        Self { xml: Some(xml), carried: Vec::new(), element, stands_alone }
    }

    fn cut(&mut self, mut xml: BoxedReader) -> io::Result<Piece<Vec<u8>>> {
        let mut content = mem::take(&mut self.carried);
        loop {
            // Doubling keeps the searches of a long element linear.
            let wanted = SIZE.max(content.len());
            shardpath_memory::ask_to_grow(&content, wanted);
            content.reserve(wanted);
            if xml.by_ref().take(wanted as u64).read_to_end(&mut content)? < wanted {
                return Ok(Piece { content, ends_part: false });
            }
            if let Some(tag) = last_start_tag(&content, self.element).filter(|tag| tag.start > 0) {
                let ends_part = (self.stands_alone)(&content[tag.clone()]);
                (self.carried, self.xml) = (content.split_off(tag.start), Some(xml));
                return Ok(Piece { content, ends_part });
            }
        }
    }
}

impl Iterator for Pieces {
    type Item = io::Result<Piece<Vec<u8>>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.xml.take().map(|xml| self.cut(xml))
    }
}

/// The text starts outside markup.
fn last_start_tag(text: &[u8], element: &str) -> Option<Range<usize>> {
    let opaque = opaque_stretches(text);
    memchr::memrchr_iter(b'<', text).find_map(|start| {
        let inside = &text[start + 1..];
        let name = &inside[..inside.iter().position(|byte| b"/<>".contains(byte) || byte.is_ascii_whitespace())?];
        let is_markup = || opaque.get(opaque.partition_point(|it| it.end <= start)).is_none_or(|it| it.start > start);
        let is_it = name.rsplit(|&byte| byte == b':').next() == Some(element.as_bytes()) && is_markup();
        Some(start..start + 1 + is_it.then(|| memchr::memchr(b'>', inside))??)
    })
}

/// Its comments, CDATA sections and processing instructions.
fn opaque_stretches(text: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for start in memchr::memchr2_iter(b'!', b'?', text).filter_map(|mark| mark.checked_sub(1)) {
        if found.last().is_none_or(|last| last.end <= start)
            && let Some((opening, closing)) = OPAQUE.iter().find(|(opening, _)| text[start..].starts_with(opening))
        {
            let inside = start + opening.len();
            found.push(start..memmem::find(&text[inside..], closing).map_or(text.len(), |at| inside + at));
        }
    }
    found
}
