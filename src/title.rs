//! Tells a title from a header row, where there are no rules to say which headers are expected.

use shardpath_scalar::text::strip;

use crate::index::records;
use crate::input::{Format, Input};
use crate::source::Dialect;

/// How many lines below the first may turn out to be the header.
const TITLE_LINES: usize = 20;

/// What to tell the user if the header row, which starts this part of the `head`, looks like a title.
pub(crate) fn title_warning(input: &Input, head: &str) -> Option<String> {
    // A title has no delimiter to be detected by.
    let is_unsplit = records(head, input.dialect).next()?.len() == 1;
    let others = b";\t|".iter().filter(|_| is_unsplit && input.delimiter_detected && input.format == Format::Csv);
    let mut dialects = others.map(|&delimiter| Dialect { delimiter, ..input.dialect }).chain([input.dialect]);
    // Where nothing quotes, every line break ends a record.
    let blank_lines = records(&input.head[..input.head.len() - head.len()], Dialect::JSON_LINES).count() as u64;
    let above = input.skipped_lines + blank_lines + dialects.find_map(|dialect| lines_above_header(head, dialect))?;
    Some(format!(
        "the first line is taken for the header row, but line {} looks more like it; \
         to drop the title above it, give --skip-lines {above}",
        above + 1
    ))
}

/// A header is the first row that is more than half filled, and most rows below it are as wide.
fn lines_above_header(head: &str, dialect: Dialect) -> Option<u64> {
    let rows: Vec<Vec<String>> = records(head, dialect).collect();
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !strip(cell).is_empty()).count();
    let (first, fullest) = (rows.iter().position(|row| !row.is_empty())?, rows.iter().map(filled).max()?);
    let header = rows.iter().take(first + 1 + TITLE_LINES).position(|row| filled(row) * 2 > fullest)?;
    let below = || rows[header + 1..].iter().filter(|row| !row.is_empty());
    let is_table = below().filter(|row| row.len() == rows[header].len()).count() * 2 > below().count();
    // A frame that is saved with its index has no name for the first column.
    let is_index = filled(&rows[first]) > 0 && rows[first][0].is_empty() && rows[first].len() == 2;
    let quoted_breaks = rows[..header].iter().flatten().map(|cell| cell.matches('\n').count()).sum::<usize>();
    (header > first && is_table && !is_index).then_some((header + quoted_breaks) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_header_below_a_title() {
        let above = |head| lines_above_header(head, Dialect::default());
        assert_eq!(above("Stock\n\nitem,qty\nnut,4\n"), Some(2));
        assert_eq!(above("\"Stock\nlist\",,\n,,\nitem,qty,bin\nnut,4,\n"), Some(3));
        for plain in ["item,qty\nnut,4\n", "\nitem,qty,bin\nnut,,\n", ",qty\n0,4\n1,5\n", "name\nLi, Wei\nKim\nNg\n"] {
            assert_eq!(above(plain), None, "{plain}");
        }
    }
}
