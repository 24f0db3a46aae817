//! The content of cells.

use shardpath_scalar::window;

use super::Index;
use crate::source::Dialect;

/// Appends the content of a cell that starts with `quote`: doubled quotes become one, and text after the closing
/// quote joins the cell as it is.
pub fn unquote(raw_cell: &str, quote: u8, out: &mut String) {
    let mut rest = raw_cell.get(1..).unwrap_or_default();
    loop {
        rest = window::push_until(rest, quote, out).get(1..).unwrap_or_default();
        if rest.as_bytes().first() != Some(&quote) {
            return window::push_str(rest, out);
        }
        out.push(char::from(quote));
        rest = &rest[1..];
    }
}

/// The cells of each record of a short text. A blank record has none.
pub fn records(text: &str, dialect: Dialect) -> impl Iterator<Item = Vec<String>> {
    let mut index = Index::default();
    index.build(text.as_bytes(), dialect);
    (0..index.records()).map(move |record| {
        let span = index.record_span(text.as_bytes(), record);
        if span.is_empty() {
            return Vec::new();
        }
        let ends = index.record_ends();
        let separators = &index.separators()[ends[record] as usize..=ends[record + 1] as usize];
        let raw_cell = |pair: &[u32]| &text[pair[0].wrapping_add(1) as usize..span.end.min(pair[1] as usize)];
        separators.windows(2).map(|pair| content(raw_cell(pair), dialect.quote)).collect()
    })
}

fn content(raw_cell: &str, quote: u8) -> String {
    if !raw_cell.starts_with(char::from(quote)) {
        return raw_cell.to_owned();
    }
    let mut content = String::new();
    unquote(raw_cell, quote, &mut content);
    content
}
