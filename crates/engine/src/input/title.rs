//! Tells a title from a header row, where there are no rules to say which headers are expected.

use std::collections::HashSet;

use shardpath_csv::Dialect;
use shardpath_csv::index::records;
use shardpath_scalar::text::strip;

use crate::input::{Format, Input};

/// How many lines below the first may turn out to be the header.
const TITLE_LINES: usize = 20;

/// What seems to stand above the header row.
pub(crate) struct Title {
    /// The lines above that row, as `--skip-lines` counts them, and as they stand in the text.
    pub(crate) lines: u64,
    pub(crate) text_lines: u64,
    /// Whether that row cannot be a row of data, below a header with gaps.
    pub(crate) is_plain: bool,
}

impl Title {
    /// That of a text which starts with this `head`.
    pub(crate) fn of(head: &str, format: Format, dialect: Dialect, is_detected: bool) -> Option<Self> {
        if !matches!(format, Format::Csv | Format::Xlsx) {
            return None;
        }
        // A title shows no delimiter, or the wrong one.
        let is_unsplit = records(head, dialect).find(|row| filled(row) > 0)?.len() == 1;
        let others = b";\t|".iter().filter(|&&delimiter| is_detected && delimiter != dialect.delimiter);
        others.map(|&delimiter| Dialect { delimiter, ..dialect }).chain([dialect]).find_map(|tried| {
            let rows: Vec<Vec<String>> = records(head, tried).collect();
            let is_set_off = |header: usize| rows[header - 1].is_empty() && !rows[header - 2].is_empty();
            let header = header_row(&rows).filter(|&header| tried == dialect || is_unsplit || is_set_off(header))?;
            let breaks = |cell: &String| cell.replace("\r\n", "\n").matches(['\n', '\r']).count();
            let text_lines = (header + rows[..header].iter().flatten().map(breaks).sum::<usize>()) as u64;
            let lines = if format == Format::Xlsx { header as u64 } else { text_lines };
            Some(Self { lines, text_lines, is_plain: are_names(&rows[header]) })
        })
    }
}

/// What to tell the user if the first line of a table looks like a title.
pub(crate) fn title_warning(input: &Input) -> Option<String> {
    let above = input.skipped_lines
        + input.lines_above_head
        + Title::of(&input.head, input.format, input.dialect, input.delimiter_detected)?.lines;
    Some(format!(
        "the first line is taken for the header row, but line {} looks more like it; \
         to drop the title above it, give --skip-lines {above}",
        above + 1
    ))
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !strip(cell).is_empty()).count()
}

/// A header is the first row that is more than half filled, and most rows below it are as wide. None if it is the
/// first that is filled at all.
fn header_row(rows: &[Vec<String>]) -> Option<usize> {
    let (first, fullest) = (rows.iter().position(|row| filled(row) > 0)?, rows.iter().map(|row| filled(row)).max()?);
    let header = rows.iter().take(first + 1 + TITLE_LINES).position(|row| filled(row) * 2 > fullest)?;
    let below = || rows[header + 1..].iter().filter(|row| filled(row) > 0);
    let is_table = below().filter(|row| row.len() == rows[header].len()).count() * 2 > below().count();
    // A frame that is saved with its index has no name for the first column.
    let is_index = rows[first][0].is_empty() && rows[first].len() == 2;
    (header > first && is_table && !is_index).then_some(header)
}

/// Whether the cells differ, and are words or years.
fn are_names(row: &[String]) -> bool {
    let is_year = |name: &str| name.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
    let is_name = |name: &str| name.contains(char::is_alphabetic) && !name.contains('@') || is_year(name);
    let names: HashSet<&str> = row.iter().map(|cell| strip(cell)).filter(|name| is_name(name)).collect();
    names.len() == filled(row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_header_below_a_title() {
        let above = |head| Some(Title::of(head, Format::Csv, Dialect::default(), false)?.lines);
        assert_eq!(above("Stock\n\nitem,qty\nnut,4\n"), Some(2));
        assert_eq!(above("\"Stock\nlist\",,\n,,\nitem,qty,bin\nnut,4,\n"), Some(3));
        for plain in ["item,qty\nnut,4\n", "\nitem,qty,bin\nnut,,\n", ",qty\n0,4\n1,5\n", "name\nLi, Wei\nKim\nNg\n"] {
            assert_eq!(above(plain), None, "{plain}");
        }
    }

    #[test]
    fn a_sheet_counts_rows_and_data_is_no_plain_header() {
        let title =
            Title::of("\"Stock\nlist\",,\nitem,2024,2025\nnut,4,5\n", Format::Xlsx, Dialect::default(), false).unwrap();
        assert_eq!((title.lines, title.text_lines, title.is_plain), (1, 2, true));
        assert!(!Title::of("item,,\nnut,4,5\ncam,6,7\n", Format::Csv, Dialect::default(), false).unwrap().is_plain);
    }
}
