//! Settles what only all columns together tell: the words for missing, the decimal mark and the order of dates.

use shardpath_engine::FIRST_RECORDS;
use shardpath_scalar::notation::{Clue, Conventions, DateOrder, DecimalMark};
use shardpath_scalar::number::{self, Amount};

use super::missing::Words;
use super::profile::{ColumnProfile, ExampleCell, TableProfile};
use super::settings::name_of;
use super::types::Type;

/// Gives what the rules must state, and leaves each column with a type that it passes under that.
pub(super) fn settle(table: &mut TableProfile, types: &[Type], stated: &Conventions, delimiter: u8) -> Conventions {
    let columns = &mut table.columns;
    Conventions {
        missing: stated.missing.clone().or_else(|| missing_words(columns, types)),
        decimal_mark: decimal_mark(columns, stated.decimal_mark, delimiter == b';'),
        date_order: date_order(columns, types, stated.date_order),
    }
}

fn missing_words(columns: &mut [ColumnProfile], types: &[Type]) -> Option<Vec<String>> {
    let has_quantities = |column: &ColumnProfile| column.kind(types).is_some_and(Type::is_quantity);
    let words = columns.iter().filter(|column| has_quantities(column)).map(|column| column.words);
    let words = words.fold(Words::default(), Words::and);
    if words.is_empty() {
        return None;
    }
    for column in columns {
        let own = column.words.among(words);
        if !own.is_empty() && !has_quantities(column) {
            let own = own.spelt().join(" and ");
            column.doubt(|name| format!("the text in the column {name} has {own}, which counts as empty there too"));
        }
        column.count_as_blank(words);
    }
    Some(words.spelt())
}

fn decimal_mark(
    columns: &mut [ColumnProfile],
    stated: Option<DecimalMark>,
    has_semicolons: bool,
) -> Option<DecimalMark> {
    for column in columns.iter_mut() {
        let Some(numbers) = column.numbers() else { continue };
        let [point, comma] = [DecimalMark::Point, DecimalMark::Comma].map(|mark| numbers.first_with(mark).cloned());
        if let (Some(point), Some(comma)) = (&point, &comma) {
            column.make_text(|name| mixes(name, "decimal marks", [point, comma]));
        } else if let Some(cell) = stated.and_then(|mark| numbers.first_with(mark.other()).cloned()) {
            column.make_text(|name| {
                format!("the column {name} is text, as {cell} does not have the stated decimal mark")
            });
        }
    }
    let numbers = || columns.iter().filter_map(ColumnProfile::numbers);
    let shown = distinct(numbers().filter_map(|numbers| numbers.own_mark()));
    let has_two_way = numbers().any(|numbers| numbers.two_way.is_some());
    let for_all = stated.or(match shown[..] {
        [DecimalMark::Comma] => Some(DecimalMark::Comma),
        [] | [DecimalMark::Point] => has_two_way.then_some(DecimalMark::Point),
        _ => None,
    });
    for column in columns {
        let Some(numbers) = column.numbers() else { continue };
        let (own, two_way) = (numbers.own_mark(), numbers.two_way.clone());
        // Where no mark can be stated, a run goes by the column's first records, among which its header may count.
        let shows_in_time = own.is_some_and(|own| {
            numbers.first_with(own).is_some_and(|first| first.place <= FIRST_RECORDS as u64)
                && number::mark_clue(&column.name) != Clue::Unmistakable(own.other())
        });
        column.mark = for_all.or(own).unwrap_or_default();
        let Some(cell) = two_way.filter(|_| stated.is_none()) else { continue };
        if for_all.is_none() && !shows_in_time {
            column.make_text(|name| {
                format!("the column {name} is text, as other columns differ in their decimal marks and {cell} may have either")
            });
        } else if own.is_none() && (has_semicolons || column.mark == DecimalMark::Comma) {
            let value = Amount::read(&cell.text, column.mark).map(|amount| amount.to_string()).unwrap_or_default();
            column.doubt(|name| {
                format!("the column {name} does not show its decimal mark, and {cell} is taken as {value}; --decimal-mark states it")
            });
        }
    }
    for_all
}

fn date_order(columns: &mut [ColumnProfile], types: &[Type], stated: Option<DateOrder>) -> Option<DateOrder> {
    let own_order = |column: &ColumnProfile| {
        let order = DateOrder::of_format(column.kind(types)?.format.as_deref()?);
        order.filter(|_| column.rival_formats(types).is_none())
    };
    let shown = distinct(columns.iter().filter_map(own_order));
    let for_all = stated.or(shown.first().copied().filter(|_| shown.len() == 1));
    for column in columns {
        if let (None, Some(cells)) = (column.kind(types), column.clashing_dates()) {
            column.make_text(|name| mixes(name, "orders of dates", cells.each_ref()));
        } else if let (Some(own), Some(_)) = (own_order(column).filter(|&own| Some(own) != stated), stated) {
            let own = name_of(own, &DateOrder::NAMES).unwrap_or_default();
            column.doubt(|name| format!("the dates in {name} are taken as {own}, against the stated order"));
        } else if let Some(mut formats) = column.rival_formats(types) {
            formats.sort_by_key(|format| DateOrder::of_format(format) != for_all);
            column.keep_format(formats[0], types);
            if stated.is_none() {
                column.doubt(|name| taken_as(name, formats));
            }
        }
    }
    for_all
}

/// What to say of dates that fit two formats.
pub(super) fn taken_as(name: &str, [taken, other]: [&str; 2]) -> String {
    format!("the dates in {name} are taken as {taken}, but all fit {other} too")
}

fn mixes(name: &str, what: &str, mut cells: [&ExampleCell; 2]) -> String {
    cells.sort();
    format!("the column {name} is text, as it mixes {what}, with {} and {}", cells[0], cells[1])
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut seen, item| {
        seen.extend((!seen.contains(&item)).then_some(item));
        seen
    })
}
