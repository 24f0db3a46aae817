//! Changing the headers. Each kernel gives back the very same headers if nothing changes, which keeps a batch whole.

use crate::align::{Aligned, Dropped};
use crate::kernels::cells::need_header;
use crate::lift::{Object, Rest};
use crate::line::EditedLine;
use crate::{Context, Fault, Headers, List, Value};

/// The places in the rules of some calls.
#[derive(Debug)]
pub struct Sites(pub Vec<i64>);

impl Object for Sites {}

kernel! {
    /// The headers, with `name` at their end unless they have it. `site` stands for the call.
    pub fn with_header(headers: &Value<'a>, site: i64, name: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        let name = context.text_of(name);
        let Value::Object(old) = headers else { return headers.clone() };
        match old.clone().downcast::<Headers>() {
            Ok(old) if old.find_exactly(name).is_none() => Value::object(old.appending(name, site)),
            _ => headers.clone(),
        }
    }

    /// The headers, with `name` at an index unless the call at `site` has put it there before.
    pub fn with_inserted(headers: &Value<'a>, site: i64, index: i64, name: &'a str) -> Result<Value<'a>, Fault> {
        let Some(old) = headers.as_object::<Headers>().filter(|old| old.inserted_by(site).is_none()) else {
            return Ok(headers.clone());
        };
        let count = old.names().len();
        let place = usize::try_from(index).ok().filter(|&index| index <= count).ok_or_else(|| {
            Fault::new("header", format_args!("a column can be inserted at 0 to {count}, but not at {index}"))
        })?;
        Ok(Value::object(old.inserting(place, name, Some(site))))
    }

    /// The headers without the one that the call at `site` has inserted.
    pub fn without_inserted(headers: &Value<'a>, site: i64) -> Value<'a> {
        let fewer = headers.as_object::<Headers>().and_then(|old| Some(old.removing(old.inserted_by(site)?)));
        fewer.map_or_else(|| headers.clone(), Value::object)
    }

    /// The headers without what the calls of `append` and `rename` at these sites have done to them.
    pub fn before_edits(headers: &Value<'a>, sites: &Sites) -> Value<'a> {
        let earlier = headers.as_object::<Headers>().and_then(|edited| edited.before(&sites.0));
        earlier.map_or_else(|| headers.clone(), Value::object)
    }

    /// Where a cell goes in a line that may be too short for its index.
    pub fn place_in_line(index: i64, width: i64) -> i64 {
        index.min(width)
    }

    /// Whether the line's cells are the names of the headers.
    pub fn is_header_line(line: EditedLine<'_, 'a>, headers: &Headers) -> bool {
        line.cells().eq(headers.names().iter().map(|name| Value::from(name.as_str())))
    }

    /// The headers that the line's cells name.
    pub fn headers_from_line(line: EditedLine<'_, 'a>, headers: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        let names: Vec<String> = line.cells().map(|cell| Headers::clean(context.text_of(&cell))).collect();
        match headers.as_object::<Headers>() {
            Some(old) if old.names() == names => headers.clone(),
            _ => Value::object(Headers::new(names)),
        }
    }

    /// The headers, with a new name for one. It is no error if the old name has already given way to the new one.
    pub fn with_renamed(headers: &Value<'a>, site: i64, header: &Value<'a>, name: &'a str) -> Result<Value<'a>, Fault> {
        let Some(old) = headers.as_object::<Headers>() else { return Ok(Value::None) };
        match need_header(old, header) {
            Ok(index) => renamed(headers, site, index, &[name]),
            Err(_) if header.as_text().is_some() && old.find_exactly(name).is_some() => Ok(headers.clone()),
            Err(fault) => Err(fault),
        }
    }

    /// The headers, with the names in a stack for the first ones.
    pub fn with_first_renamed(
        headers: &Value<'a>,
        site: i64,
        names: &Value<'a>,
        context: &Context<'a>,
    ) -> Result<Value<'a>, Fault> {
        let Value::List(names) = names else { return Err(Fault::misfit(names, "a stack of names")) };
        let names: smallvec::SmallVec<[&str; 32]> =
            names.items().iter().map(|name| name.as_text().unwrap_or_else(|| context.text_of(name))).collect();
        renamed(headers, site, 0, &names)
    }

    /// The indexes of these headers. An unknown one stays as text, and is written as an empty cell.
    /// Where each line has headers of its own, all stay as they are given.
    pub fn chosen_columns(headers: &Headers, chosen: Rest<'_, 'a>, context: &Context<'a>) -> List {
        if context.lines.has_own_headers() {
            return chosen.iter().map(|header| header.to_static()).collect();
        }
        // A `rename` after the call has changed the headers for all lines but the first.
        let renamed = |header: &Value| headers.find_renamed(header.as_text()?);
        let unknown = |header: &Value| renamed(header).map_or_else(|| header.to_string().into(), Value::from);
        chosen.iter().map(|header| need_header(headers, &header).map_or_else(|_| unknown(&header), Value::from)).collect()
    }

    /// The bytes of these columns of the line, or of all, with commas, CRLF and no needless quotes.
    pub fn archived_size(line: EditedLine<'_, 'a>, columns: &Value<'a>, context: &Context<'a>) -> usize {
        let size = |index: usize| match if index < line.width() { line.cell(index) } else { Value::None } {
            Value::None => 0,
            cell => match context.text_of(&cell) {
                text if text.contains([',', '"', '\r', '\n']) => text.len() + text.matches('"').count() + 2,
                text => text.len(),
            },
        };
        let of_column = |column: &Value| if let Value::Int(index @ 0..) = *column { size(index as usize) } else { 0 };
        let (count, cells): (usize, usize) = match (columns, columns.as_object::<Aligned>()) {
            (_, Some(aligned)) => (aligned.cells().len(), aligned.cells().flatten().map(size).sum()),
            (Value::List(columns), _) => (columns.items().len(), columns.items().iter().map(of_column).sum()),
            _ => (line.width(), (0..line.width()).map(size).sum()),
        };
        let quotes_of_one_empty_cell = if (count, cells) == (1, 0) { 2 } else { 0 };
        cells + count.saturating_sub(1) + quotes_of_one_empty_cell + 2
    }

    /// Fails if one of the chosen columns is unknown. A line that has headers of its own may lack any.
    pub fn check_columns(columns: &Value<'a>, context: &Context<'a>) -> Result<bool, Fault> {
        let (Value::List(columns), false) = (columns, context.lines.has_own_headers()) else { return Ok(true) };
        match columns.items().iter().find(|column| column.as_text().is_some()) {
            Some(name) => Err(Fault::new("header", format_args!("there is no header {} to collect", name.brief()))),
            None => Ok(true),
        }
    }

    /// The indexes of the headers, but for these. Where each line has headers of its own, it notes just these.
    pub fn other_columns(headers: &Headers, dropped: Rest<'_, 'a>, context: &Context<'a>) -> Result<Value<'a>, Fault> {
        if context.lines.has_own_headers() {
            return Ok(Value::object(Dropped(dropped.iter().map(|header| header.to_static()).collect())));
        }
        let mut removed = List::default();
        for header in dropped.iter() {
            let index = Value::from(need_header(headers, &header)?);
            if removed.position(&index).is_some() {
                return Err(Fault::new("header", format_args!("column {index} is named twice")));
            }
            removed.push(index);
        }
        Ok((0..headers.names().len()).filter(|&index| removed.position(&index.into()).is_none()).collect::<List>().into())
    }
}

fn renamed<'a>(headers: &Value<'a>, site: i64, start: usize, names: &[&str]) -> Result<Value<'a>, Fault> {
    let Some(old) = headers.as_object::<Headers>() else { return Ok(Value::None) };
    let (count, end) = (old.names().len(), start.saturating_add(names.len()));
    match old.names().get(start..end) {
        Some(same) if same == names => Ok(headers.clone()),
        Some(_) => Ok(Value::object(old.renaming(start, names, site))),
        None => Err(Fault::new("header", format_args!("there are {count} headers, so none has the index {}", end - 1))),
    }
}
