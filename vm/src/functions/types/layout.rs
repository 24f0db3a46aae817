//! The columns that a schema expects. Headers are uniform, so they are checked once a batch.

use crate::lift::Object;
use crate::line::Line;
use crate::{Fault, Headers, Value};

/// The places of a schema, from the first column on.
#[derive(Debug)]
pub struct Layout(pub Vec<Part>);

impl Object for Layout {}

/// What a schema says about its next columns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// One column, with exactly this name, or with this number as its index.
    Named(String),
    /// So many columns of any name.
    Any(usize),
    /// All columns up to the one that the next part names, or to the end.
    Open,
}

impl Layout {
    fn check(&self, headers: &Headers) -> Result<(), String> {
        let names = headers.names();
        let quoted = |name: &str| Value::from(name).brief();
        let mut place = 0usize;
        for (index, part) in self.0.iter().enumerate() {
            place = match (part, self.0.get(index + 1)) {
                (Part::Any(count), _) => place.saturating_add(*count),
                (Part::Open, Some(Part::Named(next))) => {
                    next.parse().ok().or_else(|| headers.find(next)).unwrap_or(names.len()).max(place)
                }
                (Part::Open, _) => names.len().max(place),
                (Part::Named(name), _) => match names.get(place) {
                    Some(found) if found == name || name.parse() == Ok(place) => place + 1,
                    Some(found) => {
                        return Err(format!(
                            "header {place} is {}, but the schema has {}",
                            quoted(found),
                            quoted(name)
                        ));
                    }
                    None => return Err(format!("the headers end where the schema has {}", quoted(name))),
                },
            };
        }
        match names.get(place) {
            Some(extra) => Err(format!("header {place} is {}, but the schema ends before it", quoted(extra))),
            None if place > names.len() => Err(format!("the schema has {place} columns, not {}", names.len())),
            None => Ok(()),
        }
    }
}

kernel! {
    /// Fails unless the headers are those of the layout.
    pub fn has_layout(headers: &Headers, layout: &Layout) -> Result<bool, Fault> {
        layout.check(headers).map(|()| true).map_err(|problem| Fault::new("header", problem))
    }

    /// The index so many columns after another.
    pub fn column_after(index: Option<i64>, distance: i64) -> Option<i64> {
        index?.checked_add(distance)
    }

    /// Whether a line of `width` cells has more than there are headers.
    pub fn outruns_headers(width: i64, headers: &Headers) -> bool {
        width > headers.names().len() as i64
    }

    /// Fails if a cell beyond the last header is not blank.
    pub fn ends_with_headers(line: Line<'_, 'a>, headers: &Headers) -> Result<bool, Fault> {
        match (headers.names().len()..line.width()).map(|index| line.cell(index)).find(|cell| !cell.is_blank()) {
            Some(cell) => Err(Fault::new("width", format_args!("{} stands beyond the last header", cell.brief()))),
            None => Ok(true),
        }
    }
}
