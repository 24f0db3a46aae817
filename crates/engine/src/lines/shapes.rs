//! What the lines of a JSONL file have in common: all of a line but its values.
//!
//! Most files have one shape, so a line is first tried against that of the line before. Its keys are then compared as
//! bytes, and neither parsed nor hashed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use shardpath_scalar::json::{self, Error};
use shardpath_scalar::text;
use shardpath_vm::{Headers, Value};

/// More shapes than this are forgotten between shards.
const MAX_KEPT: usize = 1024;

/// Stands for a value in a shape's text. Sound JSON has no control character but white space.
const HOLE: u8 = 0;

/// A place in a shard's text.
pub(super) type ValueSpan = Range<u32>;

pub(super) struct Shape {
    /// The text before each value.
    leads: Vec<Box<[u8]>>,
    /// The text after the last.
    end: Box<[u8]>,
    /// If a key is repeated, the value that each cell takes.
    picks: Option<Vec<usize>>,
    pub(super) form: ValueShape,
    pub(super) headers: Value<'static>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueShape {
    Object,
    Array,
    Scalar,
}

impl Shape {
    /// Adds the values of the `line` of `text`, if it is sound and has this shape.
    #[inline(always)]
    fn fits(&self, text: &str, line: Range<usize>, room: usize, values: &mut Vec<ValueSpan>) -> bool {
        let (text, mut at) = (&text[..line.end], line.start);
        for lead in &self.leads {
            let start = at + lead.len();
            let has_lead = text.as_bytes().get(at..start).is_some_and(|found| same(found, lead));
            let Some(end) = has_lead.then(|| json::value_end(text, start, room)).flatten() else { return false };
            values.push(start as u32..end as u32);
            at = end;
        }
        same(&text.as_bytes()[at..], &self.end)
    }
}

/// Equality without a call, for the lengths that most keys have.
#[inline(always)]
fn same(a: &[u8], b: &[u8]) -> bool {
    fn by_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            1 => a[0] == b[0],
            4..8 => by_ends::<4>(a, b),
            8..16 => by_ends::<8>(a, b),
            16..32 => by_ends::<16>(a, b),
            _ => a == b,
        }
}

/// The shapes that one worker has met.
pub(super) struct Shapes {
    all: Vec<Shape>,
    by_text: HashMap<Vec<u8>, u32>,
    latest: u32,
    text: Vec<u8>,
    nesting_limit: usize,
}

impl Shapes {
    pub(super) fn new(nesting_limit: usize) -> Self {
        Self { all: Vec::new(), by_text: HashMap::new(), latest: 0, text: Vec::new(), nesting_limit }
    }

    #[inline]
    pub(super) fn get(&self, number: u32) -> &Shape {
        &self.all[number as usize]
    }

    pub(super) fn forget_if_many(&mut self) {
        if self.all.len() > MAX_KEPT {
            *self = Self::new(self.nesting_limit);
        }
    }

    /// Adds the cells of the `line` of `text`, and gives the number of its shape.
    #[inline]
    pub(super) fn read(&mut self, text: &str, line: Range<usize>, cells: &mut Vec<ValueSpan>) -> Result<u32, Error> {
        let (first, room) = (cells.len(), self.nesting_limit.saturating_sub(1));
        // A lone value has no text around it, so any line would fit its shape.
        let likely = self.all.get(self.latest as usize).filter(|shape| shape.form != ValueShape::Scalar);
        if !likely.is_some_and(|shape| shape.fits(text, line.clone(), room, cells)) {
            cells.truncate(first);
            self.latest = self.find(&text[line.clone()], line.start, cells).inspect_err(|_| cells.truncate(first))?;
        }
        if let Some(picks) = &self.get(self.latest).picks {
            let values = cells.split_off(first);
            cells.extend(picks.iter().map(|&pick| values[pick].clone()));
        }
        Ok(self.latest)
    }

    fn find(&mut self, line: &str, offset: usize, values: &mut Vec<ValueSpan>) -> Result<u32, Error> {
        let mut at = 0;
        self.text.clear();
        json::outline(line, self.nesting_limit, |_, value| {
            self.text.extend_from_slice(&line.as_bytes()[at..value.start]);
            self.text.push(HOLE);
            values.push((offset + value.start) as u32..(offset + value.end) as u32);
            at = value.end;
        })?;
        self.text.extend_from_slice(&line.as_bytes()[at..]);
        if let Some(&known) = self.by_text.get(&self.text) {
            return Ok(known);
        }
        let number = self.all.len() as u32;
        self.all.push(self.new_shape(line)?);
        self.by_text.insert(self.text.clone(), number);
        Ok(number)
    }

    fn new_shape(&self, line: &str) -> Result<Shape, Error> {
        let mut members = Vec::new();
        json::outline(line, self.nesting_limit, |key, _| {
            let place = members.len();
            members.push((key.map_or_else(|| Cow::from(place.to_string()), json::string), place));
        })?;
        let mut leads: Vec<Box<[u8]>> = self.text.split(|&byte| byte == HOLE).map(Box::from).collect();
        let end = leads.pop().unwrap_or_default();
        let (names, picks): (Vec<String>, Vec<usize>) =
            json::merge_repeats(members).into_iter().map(|(key, place)| (text::strip(&key).to_owned(), place)).unzip();
        let has_these = |headers: &&Value| headers.as_object::<Headers>().is_some_and(|known| known.names() == names);
        let same_headers = self.all.get(self.latest as usize).map(|latest| &latest.headers).filter(has_these).cloned();
        Ok(Shape {
            picks: (picks.len() < leads.len()).then_some(picks),
            leads,
            end,
            form: match line.trim_ascii_start().as_bytes().first() {
                Some(b'{') => ValueShape::Object,
                Some(b'[') => ValueShape::Array,
                _ => ValueShape::Scalar,
            },
            headers: same_headers.unwrap_or_else(|| Value::object(Headers::new(names))),
        })
    }
}
