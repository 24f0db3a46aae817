//! The columns that a schema expects. Headers are uniform, so they are checked once a batch.

use crate::lift::Object;
use crate::line::EditedLine;
use crate::{Fault, Headers, Value};

/// The places of a schema, from the first column on.
#[derive(Debug)]
pub struct SchemaLayout(pub Vec<SchemaPart>);

impl Object for SchemaLayout {}

/// What a schema says about its next columns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SchemaPart {
    /// One column, with this name, or with this number as its index.
    Named(String),
    /// So many columns of any name.
    Any(usize),
    /// All columns up to the one that the next part names, or to the end.
    Open,
}

impl SchemaPart {
    /// How many columns it stands for at least.
    pub fn least_width(&self) -> usize {
        match *self {
            Self::Named(_) => 1,
            Self::Any(count) => count,
            Self::Open => 0,
        }
    }
}

impl SchemaLayout {
    /// How many cells a line needs under these headers, or why they do not fit.
    fn width(&self, headers: &Headers) -> Result<usize, String> {
        let names = headers.names();
        let mut place = 0usize;
        for (index, part) in self.0.iter().enumerate() {
            place = match (part, self.0.get(index + 1)) {
                (SchemaPart::Any(count), _) => place.saturating_add(*count),
                (SchemaPart::Open, Some(SchemaPart::Named(next))) => {
                    next.parse().ok().or_else(|| find_from(headers, next, place)).unwrap_or(names.len()).max(place)
                }
                (SchemaPart::Open, _) if place <= names.len() => return Ok(place),
                (SchemaPart::Open, _) => place,
                (SchemaPart::Named(name), _) => match names.get(place) {
                    Some(found) if found == name || name.parse() == Ok(place) => place + 1,
                    Some(_) if find_from(headers, name, place) == Some(place) => place + 1,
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
        // A separator at the end of each line gives a header without a name.
        match names.iter().enumerate().skip(place).find(|(_, name)| !name.is_empty()) {
            Some((at, extra)) => Err(format!("header {at} is {}, but the schema ends before it", quoted(extra))),
            None if place > names.len() => Err(format!("the schema has {place} columns, not {}", names.len())),
            None => Ok(place),
        }
    }
}

/// The first column of this name from an index on, or else the first of all.
fn find_from(headers: &Headers, name: &str, start: usize) -> Option<usize> {
    let (names, first) = (headers.names(), headers.find(name)?);
    Some((start.max(first)..names.len()).find(|&index| names[index] == names[first]).unwrap_or(first))
}

/// What to say of a name that stands for several columns, if it does.
pub fn repeated_name(headers: &Headers, name: &str) -> Option<String> {
    /// How many indexes are listed between the first and the last.
    const MAX_LISTED: usize = 10;
    let spelling = &headers.names()[headers.find(name)?];
    let indexes: Vec<usize> = (0..headers.names().len()).filter(|&index| headers.names()[index] == *spelling).collect();
    let [first, others @ .., last] = &indexes[..] else { return None };
    let others: String = others.iter().take(MAX_LISTED).map(|index| format!(", {index}")).collect();
    Some(format!(
        "the header {} stands at the indexes {first}{others} and {last}; \
         the name finds only the first, so give the index that is meant, as in #{last}",
        quoted(spelling)
    ))
}

fn quoted(name: &str) -> String {
    Value::from(name).brief()
}

kernel! {
    /// How many cells a line needs. It fails unless the headers are those of the layout.
    pub fn layout_width(headers: &Headers, layout: &SchemaLayout) -> Result<usize, Fault> {
        layout.width(headers).map_err(|problem| Fault::new("header", problem).in_short("headers do not fit the schema"))
    }

    /// Fails if the name stands for several columns.
    pub fn is_unique_name(headers: &Headers, name: &'a str) -> Result<bool, Fault> {
        repeated_name(headers, name).map_or(Ok(true), |message| Err(Fault::worded("repeated-header", message)))
    }

    /// The index so many columns after another.
    pub fn column_after(index: Option<i64>, distance: i64) -> Option<i64> {
        index?.checked_add(distance)
    }

    /// The index of a header that may repeat, which is looked for from `start` on.
    pub fn column_from(headers: &Headers, name: &'a str, start: Option<i64>) -> Option<usize> {
        find_from(headers, name, start.unwrap_or(0) as usize)
    }

    /// Whether a line of `width` cells has fewer than are `needed` or, unless the schema `is_open`, more.
    pub fn has_other_width(width: i64, needed: i64, is_open: bool) -> bool {
        width < needed || width > needed && !is_open
    }

    /// Fails if the line has fewer cells than are `needed`, or a further one that is not blank.
    pub fn fills_layout(line: EditedLine<'_, 'a>, headers: &Headers, needed: i64) -> Result<bool, Fault> {
        let (width, needed) = (line.width(), needed as usize);
        if let Some(lacking) = headers.names().get(width).filter(|_| width < needed) {
            let message = format_args!("the line ends before {}, with {width} of {needed} cells", quoted(lacking));
            return Err(Fault::new("width", message).in_short("too few cells"));
        }
        let Some(extra) = (needed..width).map(|index| line.cell(index)).find(|cell| !cell.is_blank()) else { return Ok(true) };
        Err(Fault::new("width", format_args!("{} stands beyond the last header", extra.brief())).in_short("too many cells"))
    }
}
