//! What the lines of a JSONL file have in common: all of a line but its values.
//!
//! Most files have one shape, so a line is first tried against that of the line before. Its keys are then compared as
//! bytes, and neither parsed nor hashed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use shardpath_scalar::json::{self, Error, Template};
use shardpath_scalar::text;
use shardpath_vm::{Headers, Value};

use super::by_key::{KeyTable, Placement};

/// More shapes than this are forgotten between shards.
const MAX_KEPT: usize = 1024;

/// Stands for a value in a shape's text. Sound JSON has no control character but white space.
const HOLE: u8 = 0;

/// A place in a shard's text.
pub(super) type ValueSpan = Range<u32>;

pub(super) struct Shape {
    template: Template,
    /// If a key is repeated, the value that each cell takes.
    picks: Option<Vec<usize>>,
    pub(super) form: ValueShape,
    pub(super) headers: Value<'static>,
    /// Where its values go, if lines are taken as a table.
    pub(super) placement: Placement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueShape {
    Object,
    Array,
    Scalar,
}

/// The shapes that one worker has met.
pub(super) struct Shapes {
    all: Vec<Shape>,
    by_text: HashMap<Vec<u8>, u32>,
    latest: u32,
    text: Vec<u8>,
    colons: Vec<u32>,
    nesting_limit: usize,
    pub(super) table: Option<Arc<KeyTable>>,
}

impl Shapes {
    pub(super) fn new(nesting_limit: usize, table: Option<Arc<KeyTable>>) -> Self {
        Self {
            all: Vec::new(),
            by_text: HashMap::new(),
            latest: 0,
            text: Vec::new(),
            colons: Vec::new(),
            nesting_limit,
            table,
        }
    }

    #[inline]
    pub(super) fn get(&self, number: u32) -> &Shape {
        &self.all[number as usize]
    }

    pub(super) fn forget_if_many(&mut self) {
        if self.all.len() > MAX_KEPT {
            *self = Self::new(self.nesting_limit, self.table.take());
        }
    }

    /// Adds the cells of the `line` of `text`, and gives the number of its shape.
    #[inline]
    pub(super) fn read(&mut self, text: &str, line: Range<usize>, cells: &mut Vec<ValueSpan>) -> Result<u32, Error> {
        let (first, room) = (cells.len(), self.nesting_limit.saturating_sub(1));
        // A lone value has no text around it, so any line would fit its shape.
        let likely = self.all.get(self.latest as usize).filter(|shape| shape.form != ValueShape::Scalar);
        if !likely.is_some_and(|shape| shape.template.fits(text, line.clone(), room, &mut self.colons, cells)) {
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
        let (mut members, mut values) = (Vec::new(), Vec::new());
        json::outline(line, self.nesting_limit, |key, value| {
            let place = members.len();
            members.push((key.map_or_else(|| Cow::from(place.to_string()), json::string), place));
            values.push(value);
        })?;
        let template = Template::new(line, values.into_iter());
        let (names, picks): (Vec<String>, Vec<usize>) =
            json::merge_repeats(members).into_iter().map(|(key, place)| (text::strip(&key).to_owned(), place)).unzip();
        let has_these = |headers: &&Value| headers.as_object::<Headers>().is_some_and(|known| known.names() == names);
        let same_headers = self.all.get(self.latest as usize).map(|latest| &latest.headers).filter(has_these).cloned();
        Ok(Shape {
            picks: (picks.len() < template.width()).then_some(picks),
            template,
            form: match line.trim_ascii_start().as_bytes().first() {
                Some(b'{') => ValueShape::Object,
                Some(b'[') => ValueShape::Array,
                _ => ValueShape::Scalar,
            },
            placement: self.table.as_ref().map(|table| table.place(&names)).unwrap_or_default(),
            headers: same_headers.unwrap_or_else(|| Value::object(Headers::new(names))),
        })
    }
}
