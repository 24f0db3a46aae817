//! Tables drawn as Python's `tabulate` draws its `simple_grid`.

mod column;
mod width;

use column::GridColumn;

use crate::number::Integer;

/// A value in a table.
#[derive(Clone, Debug, PartialEq)]
pub enum GridCell {
    /// Nothing; it is left blank, and suits a column of any type.
    None,
    /// `True` or `False`.
    Bool(bool),
    /// A whole number.
    Int(Integer),
    /// A float.
    Float(f64),
    /// Text, which counts as a number if it reads as one.
    Text(String),
}

/// Draws the table, without a final line break.
///
/// A column of numbers is aligned at the point, and if it holds a float, all of it is rounded to six significant
/// digits. Short rows are filled with blanks. If the first row is longer than the headers, they name its last cells.
pub fn simple_grid(headers: &[String], rows: &[Vec<GridCell>]) -> String {
    let longest_row = rows.iter().map(Vec::len).max().filter(|&length| length > 0);
    let rows = if longest_row.is_some() { rows } else { &[] };
    let unnamed = rows.first().map_or(0, |row| row.len().saturating_sub(headers.len()));
    let columns: Vec<_> = (0..longest_row.unwrap_or(headers.len()))
        .map(|index| {
            let header = index.checked_sub(unnamed).and_then(|index| headers.get(index)).map_or("", String::as_str);
            let cells = rows.iter().map(|row| row.get(index).unwrap_or(&GridCell::None));
            GridColumn::new((!headers.is_empty()).then_some(header), cells)
        })
        .collect();
    if columns.is_empty() {
        return String::new();
    }

    // Once any cell spans lines, a row of blanks takes none.
    let texts =
        rows.iter().flatten().filter_map(|cell| if let GridCell::Text(text) = cell { Some(text) } else { None });
    let least_height = usize::from(!headers.iter().chain(texts).any(|text| text.contains(['\n', '\r'])));

    let mut out = String::new();
    let row_count = columns[0].cells.len();
    write_rule(&columns, ['┌', '┬', '┐'], &mut out);
    for row in 0..row_count {
        write_row(&columns, row, least_height, &mut out);
        if row + 1 < row_count || rows.is_empty() {
            write_rule(&columns, ['├', '┼', '┤'], &mut out);
        }
    }
    write_rule(&columns, ['└', '┴', '┘'], &mut out);
    out.pop();
    out
}

fn write_rule(columns: &[GridColumn], [left, between, right]: [char; 3], out: &mut String) {
    for (index, column) in columns.iter().enumerate() {
        out.push(if index == 0 { left } else { between });
        out.push_str(&"─".repeat(column.width + 2));
    }
    out.extend([right, '\n']);
}

fn write_row(columns: &[GridColumn], row: usize, least_height: usize, out: &mut String) {
    let height = columns.iter().map(|column| column.cells[row].len()).fold(least_height, usize::max);
    for line in 0..height {
        for column in columns {
            out.push_str("│ ");
            column.write_line(row, line, out);
            out.push(' ');
        }
        out.push_str("│\n");
    }
}

#[cfg(test)]
mod tests;
