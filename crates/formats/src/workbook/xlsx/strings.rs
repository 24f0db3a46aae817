//! The text of cells, and the table in which a workbook keeps most of it.

use std::borrow::Cow;
use std::io;

use shardpath_scalar::text::strip;

use super::FORMAT;
use crate::csv;
use crate::workbook::xml::{Element, Xml};

/// The length of `_x000D_`.
const ESCAPE_LENGTH: usize = 7;

/// Strings as the cells of CSV that they become.
#[derive(Default)]
pub struct SharedStrings {
    text: Vec<u8>,
    /// For each, twice the offset of its end, plus one if it is blank.
    ends: Vec<u64>,
}

impl SharedStrings {
    pub fn parse(piece: &[u8]) -> io::Result<Self> {
        let (mut xml, mut strings) = (Xml::new(piece, FORMAT), Self::default());
        while let Some(element) = xml.element()? {
            if element.name() == "si" {
                let string = rich_text(&mut xml, &element, "si")?;
                csv::push_text_cell(&mut strings.text, string.as_bytes());
                strings.ends.push((strings.text.len() as u64) << 1 | u64::from(strip(&string).is_empty()));
            }
        }
        Ok(strings)
    }

    pub fn append(&mut self, more: &Self) {
        shardpath_memory::ask_to_grow(&self.text, more.text.len());
        shardpath_memory::ask_to_grow(&self.ends, more.ends.len());
        let before = (self.text.len() as u64) << 1;
        self.text.extend_from_slice(&more.text);
        self.ends.extend(more.ends.iter().map(|end| before + end));
    }

    /// A string, and whether it is blank.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<(&[u8], bool)> {
        let (end, start) = (*self.ends.get(index)?, index.checked_sub(1).map_or(0, |before| self.ends[before]));
        Some((&self.text[(start >> 1) as usize..(end >> 1) as usize], end & 1 == 1))
    }
}

/// The runs of text in the element of this `name` that has just started, without their phonetic guides.
pub fn rich_text<'x>(xml: &mut Xml<'x>, string: &Element, name: &str) -> io::Result<Cow<'x, str>> {
    let mut text = Cow::Borrowed("");
    while let Some(element) = xml.within(string, name)? {
        match element.name() {
            "rPh" => while xml.within(&element, "rPh")?.is_some() {},
            "t" => {
                let run = xml.text(&element)?;
                let trimmed = run.trim_matches([' ', '\t', '\r', '\n']);
                let is_whole = trimmed.len() == run.len() || element.attribute("space").as_deref() == Some("preserve");
                text += unescaped(if is_whole { run } else { trimmed.to_owned().into() });
            }
            _ => {}
        }
    }
    Ok(text)
}

/// Replaces each `_x000D_`, by which Excel writes a unit of UTF-16 that XML cannot hold.
pub fn unescaped(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.as_bytes().windows(2).any(|pair| pair == b"_x") {
        return text;
    }
    let (mut rest, mut units) = (&*text, Vec::new());
    while let Some(next) = rest.chars().next() {
        let digits = rest.get(..ESCAPE_LENGTH).and_then(|escape| escape.strip_prefix("_x")?.strip_suffix('_'));
        let unit = digits.filter(|digits| !digits.starts_with('+')).and_then(|it| u16::from_str_radix(it, 16).ok());
        match unit {
            Some(unit) => units.push(unit),
            None => units.extend_from_slice(next.encode_utf16(&mut [0; 2])),
        }
        rest = &rest[unit.map_or(next.len_utf8(), |_| ESCAPE_LENGTH)..];
    }
    String::from_utf16_lossy(&units).into()
}
