//! Lines that name their own cells, as JSON objects do, in the columns of one table.

use std::ptr;

use smallvec::SmallVec;

use super::edits::EditedLines;
use crate::column::Spot;
use crate::kernels::headers::HeaderArg;
use crate::lift::{KernelCall, Object};
use crate::{Column, Effect, Fault, Headers, Kernel, List, Value};

/// Most batches have few kinds of line. A line is compared with so many of those before it.
const MAX_MODELS: usize = 16;

/// The columns that `remove()` has dropped from such lines, by name or index.
#[derive(Debug)]
pub(crate) struct Dropped(pub Vec<Value<'static>>);

impl Object for Dropped {}

/// How a line is written.
#[derive(Debug)]
pub struct Aligned {
    columns: Vec<AlignedColumn>,
    /// The line's keys for which the table has no column.
    unknown: Vec<String>,
    /// An array's cells have no names.
    is_named: bool,
}

impl Object for Aligned {}

#[derive(Debug, Clone)]
struct AlignedColumn {
    /// Its name in the input, unless the rules have added it.
    key: Option<String>,
    /// Its name after the edits.
    name: String,
    /// The index of its cell in the edited line, if that has one.
    cell: Option<usize>,
}

impl Aligned {
    /// For a line that has every key of the `table`, and no edits. `kept` is what the rules have chosen to write.
    pub fn of_table(table: &Headers, kept: &Value) -> Self {
        let sources = Vec::from_iter((0..table.names().len()).map(Some));
        Self::new(Some((table, table)), table, &sources, kept)
    }

    /// `keys` are the table's and the line's own, unless it is an array. `headers` name the cells of the edited line,
    /// and `sources` gives for each of those its index in the input, unless the rules have added it.
    fn new(keys: Option<(&Headers, &Headers)>, headers: &Headers, sources: &[Option<usize>], kept: &Value) -> Self {
        let of_cell = |(cell, source): (usize, &Option<usize>)| AlignedColumn {
            key: keys.zip(*source).map(|((_, own), source)| own.names()[source].clone()),
            name: headers.names().get(cell).cloned().unwrap_or_default(),
            cell: Some(cell),
        };
        let own: Vec<AlignedColumn> = sources.iter().enumerate().map(of_cell).collect();
        let is_named = keys.is_some_and(|(table, _)| !table.names().is_empty());
        if let Value::List(chosen) = kept {
            let column = |header| find(header, &own).map_or_else(|| vacant(&header.to_string()), |at| own[at].clone());
            return Self { columns: chosen.items().iter().map(column).collect(), unknown: Vec::new(), is_named };
        }
        let (mut columns, mut unknown) = match keys {
            Some((table, _)) => in_table(table, headers, own),
            None => (own, Vec::new()),
        };
        if let Some(Dropped(dropped)) = kept.as_object() {
            let width = columns.len();
            columns.append(&mut unknown);
            let dropped: Vec<usize> = dropped.iter().filter_map(|header| find(header, &columns)).collect();
            let left = columns.into_iter().enumerate().filter(|(index, _)| !dropped.contains(index));
            let (known, others): (Vec<_>, Vec<_>) = left.partition(|&(index, _)| index < width);
            [columns, unknown] = [known, others].map(|part| part.into_iter().map(|(_, column)| column).collect());
        }
        Self { columns, unknown: unknown.into_iter().filter_map(|column| column.key).collect(), is_named }
    }

    /// The names of the columns, unless the line is an array.
    pub fn names(&self) -> Option<Vec<String>> {
        self.is_named.then(|| self.columns.iter().map(|column| column.name.clone()).collect())
    }

    /// For each column, the index of its cell in the edited line.
    pub(crate) fn cells(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.columns.iter().map(|column| column.cell)
    }
}

fn vacant(key: &str) -> AlignedColumn {
    AlignedColumn { key: Some(key.to_owned()), name: key.to_owned(), cell: None }
}

/// Puts a line's cells into the table's columns, and gives those for which there is none too.
fn in_table(table: &Headers, headers: &Headers, own: Vec<AlignedColumn>) -> (Vec<AlignedColumn>, Vec<AlignedColumn>) {
    let mut columns: Vec<AlignedColumn> = table.names().iter().map(|key| vacant(key)).collect();
    let (mut unknown, mut added) = (Vec::new(), Vec::new());
    // A key has the first claim to its column. A cell that is appended fills in for an absent key of its name.
    let (read, new): (Vec<_>, Vec<_>) = own.into_iter().partition(|column| column.key.is_some());
    for column in read.into_iter().chain(new) {
        let inserted_at = column.cell.filter(|&cell| headers.is_inserted(cell));
        let place = table.find_exactly(column.key.as_ref().unwrap_or(&column.name));
        match place.filter(|&place| columns[place].cell.is_none() && inserted_at.is_none()) {
            Some(place) => columns[place] = column,
            None if column.key.is_some() => unknown.push(column),
            None => added.push((inserted_at.unwrap_or(usize::MAX), column)),
        }
    }
    added.into_iter().for_each(|(index, column)| columns.insert(index.min(columns.len()), column));
    (columns, unknown)
}

/// The place of the column that has this index, or this name before or after the edits.
fn find(header: &Value, columns: &[AlignedColumn]) -> Option<usize> {
    let named = |is_it: &dyn Fn(&str) -> bool| {
        let by_key = || columns.iter().position(|column| column.key.as_deref().is_some_and(is_it));
        columns.iter().position(|column| is_it(&column.name)).or_else(by_key)
    };
    match HeaderArg::read(header).ok()? {
        HeaderArg::Index(index) => {
            let index = if index < 0 { index + columns.len() as i64 } else { index };
            usize::try_from(index).ok().filter(|&index| index < columns.len())
        }
        HeaderArg::Name(name) => {
            named(&|other| other == name).or_else(|| named(&|other| other.to_lowercase() == name.to_lowercase()))
        }
    }
}

/// Those of the `columns` that an earlier member has `left`, if either are [`Dropped`] ones.
pub(crate) fn both_left<'a>(columns: &Value<'a>, left: &Value<'a>) -> Option<Value<'a>> {
    let Dropped(dropped) = columns.as_object()?;
    match left {
        Value::List(left) => {
            let names: Vec<AlignedColumn> = left.items().iter().map(|header| vacant(&header.to_string())).collect();
            let dropped: Vec<usize> = dropped.iter().filter_map(|header| find(header, &names)).collect();
            let kept = left.items().iter().enumerate().filter(|(place, _)| !dropped.contains(place));
            Some(kept.map(|(_, header)| header.clone()).collect::<List>().into())
        }
        _ => left.as_object().map(|Dropped(earlier)| Value::object(Dropped([&earlier[..], dropped].concat()))),
    }
}

/// `line… headers kept`: the columns to write. They are the `kept` ones, unless lines name their own cells.
pub static WRITTEN_COLUMNS: Kernel = Kernel::by_hand("written_columns", Effect::Line, written_columns);

fn written_columns<'a>(KernelCall { rows, mut operands, context, .. }: KernelCall<'_, 'a>, out: &mut Column<'a>) {
    let (edits, headers, kept) = (EditedLines::take(&mut operands, context), operands.next(), operands.next());
    let Some(table) = context.lines.table() else {
        return match kept.uniform_value() {
            Some(kept) => out.fill(rows, kept),
            None => out.copy_rows(kept, rows),
        };
    };
    let keys = |row: usize| context.lines.keys(context.first + row);
    let are_alike = |a: usize, b: usize| {
        keys(a).map(ptr::from_ref) == keys(b).map(ptr::from_ref)
            && headers.lend(a, &mut Spot::default()).is_identical(headers.lend(b, &mut Spot::default()))
            && edits.are_alike(a, b, kept)
    };
    let (mut models, no_headers) = (SmallVec::<[(usize, Value); MAX_MODELS]>::new(), Headers::default());
    rows.each(|row| {
        let place = models.iter().rposition(|&(model, _)| are_alike(row, model)).unwrap_or_else(|| {
            let (keys, headers) = (keys(row).map(|own| (table, own)), headers.object(row).unwrap_or(&no_headers));
            let aligned = Aligned::new(keys, headers, &edits.line(row).sources(), &kept.get(row));
            models.truncate(MAX_MODELS - 1);
            models.push((row, Value::object(aligned)));
            models.len() - 1
        });
        out.set(row, models[place].1.clone());
    });
}

kernel! {
    /// Fails if a line has a key for which these written columns have no place.
    pub fn check_keys(columns: &Value<'a>) -> Result<bool, Fault> {
        let unknown = columns.as_object::<Aligned>().map_or(&[][..], |aligned| &aligned.unknown);
        let keys: Vec<String> = unknown.iter().map(|key| Value::from(key.as_str()).brief().to_string()).collect();
        let advice = "the first 1,000 records give the columns, unless collect() names them";
        match &keys[..] {
            [] => Ok(true),
            [key] => Err(Fault::new("unknown-key", format_args!("there is no column for the key {key}; {advice}"))),
            _ => Err(Fault::new("unknown-key", format_args!("there are no columns for the keys {}; {advice}", keys.join(", ")))),
        }
    }
}
