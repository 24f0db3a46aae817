//! Binding a schema's columns to those of a file.

use std::collections::{HashMap, HashSet};

use shardpath_scalar::text::nearest;

use super::syntax::Schema;
use crate::{HeaderRow, Remark};

/// How many columns of one kind a message names.
const MAX_NAMED: usize = 50;

/// Where a file keeps its data.
pub(super) struct ColumnBinding {
    pub(super) first_line: u64,
    /// For each column of the schema, the index of its cell.
    pub(super) places: Vec<usize>,
}

/// The layout, or why no row can be checked.
pub(super) fn bind(schema: &Schema, header: Option<&HeaderRow>, any_order: bool) -> Result<ColumnBinding, Remark> {
    let in_order = || (0..schema.columns.len()).collect::<Vec<_>>();
    // Keys have no order, and without records there are none.
    let are_keys = header.is_some_and(|header| header.line.is_none());
    let (header, any_order) = (header.filter(|header| !are_keys || !header.cells.is_empty()), any_order || are_keys);
    let header = match (header, schema.no_header) {
        (Some(header), false) => header,
        (None, false) if !are_keys => {
            return Err(Remark::error("no-data", "the file is empty, but should have a header"));
        }
        (None, _) if !schema.permit_empty => return Err(Remark::error("no-data", NO_ROWS)),
        _ => return Ok(ColumnBinding { first_line: 0, places: in_order() }),
    };
    let key = |name: &str| if schema.ignore_column_name_case { name.to_lowercase() } else { name.to_owned() };
    let mut unclaimed: HashMap<String, Vec<usize>> = HashMap::new();
    for (place, name) in header.cells.iter().enumerate().rev() {
        unclaimed.entry(key(name)).or_default().push(place);
    }
    let places: Vec<Option<usize>> =
        schema.columns.iter().map(|column| unclaimed.get_mut(&key(&column.name.text))?.pop()).collect();
    match mismatch(schema, &header.cells, &places, any_order) {
        Some(mismatch) if are_keys => {
            Err(Remark::error("header", format!("the keys do not match the schema; {mismatch}")))
        }
        Some(mismatch) => Err(Remark::error("header", format!("the header does not match the schema; {mismatch}"))),
        None => {
            Ok(ColumnBinding { first_line: header.first_data_line(), places: places.into_iter().flatten().collect() })
        }
    }
}

pub(super) const NO_ROWS: &str = "the file has no data rows, and the schema has no @permitEmpty";

fn mismatch(schema: &Schema, cells: &[String], places: &[Option<usize>], any_order: bool) -> Option<String> {
    let claimed: HashSet<usize> = places.iter().flatten().copied().collect();
    let extra: Vec<&str> =
        (0..cells.len()).filter(|place| !claimed.contains(place)).map(|place| &*cells[place]).collect();
    let columns = || schema.columns.iter().map(|column| column.name.text.as_str()).zip(places);
    let missing =
        columns().filter(|(_, place)| place.is_none()).map(|(name, _)| match nearest(name, extra.iter().copied()) {
            Some(near) => format!("{name:?} (is it {near:?}?)"),
            None => format!("{name:?}"),
        });
    // Columns that are missing or extra shift the others, which is no fault of those.
    let mut rising = Vec::from_iter(claimed);
    rising.sort_unstable();
    let found = columns().enumerate().filter_map(|(wanted, (name, place))| Some((name, wanted, (*place)?)));
    let moved = found.zip(rising).filter(|&((.., place), due)| !any_order && place != due);
    let moved = moved.map(|((name, wanted, place), _)| format!("{name:?} is column {}, not {}", place + 1, wanted + 1));
    let lists = [
        list("missing", missing),
        list("extra", extra.iter().map(|name| format!("{name:?}"))),
        list("out of order", moved),
    ];
    let advice = if matches!(lists, [None, None, Some(_)]) { "; --any-order binds columns by name" } else { "" };
    let lists: Vec<String> = lists.into_iter().flatten().collect();
    (!lists.is_empty()).then(|| format!("{}{advice}", lists.join("; ")))
}

fn list(title: &str, mut items: impl Iterator<Item = String>) -> Option<String> {
    let named: Vec<String> = items.by_ref().take(MAX_NAMED).collect();
    let more = if items.next().is_some() { " and more" } else { "" };
    (!named.is_empty()).then(|| format!("{title}: {}{more}", named.join(", ")))
}
