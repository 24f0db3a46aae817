//! What the first records say about types: the places of decimals, the zones of times, and what JSON holds.

use shardpath_scalar::date::{Date, DateTime};
use shardpath_scalar::json::Json;
use shardpath_scalar::number::Integer;
use shardpath_scalar::text;
use shardpath_scalar::typed::{ColumnType, Tick};

use super::read::CellReader;
use crate::{Headers, Lines, Notation, Scratch};

/// No longer cell is a number that a table can hold, or a time.
const LONGEST: usize = 80;

/// The cells of an input's first records, by column.
#[derive(Debug, Default)]
pub struct Samples(Vec<ColumnSample>);

#[derive(Debug, Default, Clone)]
struct ColumnSample {
    /// The short cells, each on a line.
    cells: String,
    /// The type that holds all its values of JSON.
    json_type: Option<ColumnType>,
}

impl Samples {
    /// Takes the lines from `first` on. Where lines have keys, the columns are those of the `table`.
    pub fn of(lines: &dyn Lines, first: usize, table: Option<&Headers>) -> Self {
        let (mut columns, scratch) = (Vec::<ColumnSample>::new(), Scratch::default());
        for (line, index) in (first..lines.count()).flat_map(|line| (0..lines.width(line)).map(move |at| (line, at))) {
            let place = match table.filter(|table| !table.names().is_empty()) {
                Some(table) => lines.keys(line).and_then(|keys| table.find_exactly(&keys.names()[index])),
                None => Some(index),
            };
            let Some(place) = place else { continue };
            columns.resize(columns.len().max(place + 1), ColumnSample::default());
            let ColumnSample { cells, json_type } = &mut columns[place];
            let token = lines.json(line, index);
            let cell = token.map(|token| token.trim_matches('"')).or_else(|| lines.text(line, index, &scratch));
            cells.extend(cell.filter(|cell| cell.len() <= LONGEST).into_iter().flat_map(|cell| [cell, "\n"]));
            if let Some(kind) = token.and_then(type_of_json) {
                *json_type = Some(json_type.map_or(kind, |earlier| common_json_type(earlier, kind)));
            }
        }
        Self(columns)
    }

    /// How many columns the records have.
    pub fn width(&self) -> usize {
        self.0.len()
    }

    /// For each column of JSON, the type that holds its values.
    pub fn json_types(&self) -> Vec<ColumnType> {
        self.0.iter().map(|column| column.json_type.unwrap_or(ColumnType::Text)).collect()
    }

    /// The type that the rules give a column, with what they leave to its first cells.
    pub(super) fn settle(&self, reader: &CellReader, column: Option<usize>, today: Date) -> ColumnType {
        let sample = column.and_then(|column| self.0.get(column));
        let cells = sample.into_iter().flat_map(|sample| sample.cells.lines().map(text::strip));
        match reader.kind {
            ColumnType::Decimal { precision, scale } => {
                let numbers = cells.filter_map(|cell| reader.digits(cell, Notation::LITERAL).ok());
                let fitting = numbers.filter(|number| number.whole_digits() + number.places() <= precision.into());
                let scale = fitting.map(|number| number.places() as u8).fold(scale, u8::max);
                ColumnType::Decimal { precision, scale }
            }
            ColumnType::Timestamp { tick, utc } => {
                let moments =
                    Vec::from_iter(cells.filter_map(|cell| reader.moment(cell, Notation::LITERAL, today).ok()));
                let is_fine = |moment: &DateTime| moment.civil.subsec_nanosecond() % 1000 != 0;
                ColumnType::Timestamp {
                    tick: if moments.iter().any(is_fine) { Tick::Nanosecond } else { tick },
                    utc: moments.first().map_or(utc, |moment| moment.offset.is_some()),
                }
            }
            other => other,
        }
    }
}

/// None for a blank.
fn type_of_json(token: &str) -> Option<ColumnType> {
    match token.as_bytes() {
        b"null" | b"\"\"" => None,
        [b'"', ..] => Some(ColumnType::Text),
        [b'[' | b'{', ..] => Some(ColumnType::Json),
        _ => Some(match Json::scalar(token) {
            Json::Bool(_) => ColumnType::Boolean,
            Json::Int(Integer::Small(_)) => ColumnType::INTEGER,
            Json::Float(_) => ColumnType::FLOAT,
            _ => ColumnType::Text,
        }),
    }
}

fn common_json_type(a: ColumnType, b: ColumnType) -> ColumnType {
    match a == b {
        true => a,
        false if a.is_numeric() && b.is_numeric() => ColumnType::FLOAT,
        false => ColumnType::Text,
    }
}
