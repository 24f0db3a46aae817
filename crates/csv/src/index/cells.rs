//! The content of cells.

use std::borrow::Cow;

use shardpath_scalar::text;

use super::Index;
use crate::Dialect;

/// Appends the content of a cell that starts with `quote`: doubled quotes become one, and text after the closing
/// quote joins the cell as it is.
pub fn unquote(raw_cell: &str, quote: u8, out: &mut String) {
    let mut rest = raw_cell.get(1..).unwrap_or_default();
    let mark = char::from(quote);
    if rest.as_bytes().last() == Some(&quote) && text::write_undoubled(&rest[..rest.len() - 1], quote, out) {
        return;
    }
    while let Some((part, after)) = rest.split_once(mark) {
        out.push_str(part);
        let Some(after_pair) = after.strip_prefix(mark) else { return out.push_str(after) };
        out.push(mark);
        rest = after_pair;
    }
    out.push_str(rest);
}

/// The cells of each record of a short text. A blank record has none.
pub fn records(text: &str, dialect: Dialect) -> impl Iterator<Item = Vec<String>> {
    let mut index = Index::default();
    index.build(text.as_bytes(), dialect);
    (0..index.records()).map(move |record| index.cells(text, record, dialect.quote).map(Cow::into_owned).collect())
}

impl Index {
    /// The contents of the cells of a record of the indexed `text`. A blank record has none.
    pub fn cells<'t>(&self, text: &'t str, record: usize, quote: u8) -> impl ExactSizeIterator<Item = Cow<'t, str>> {
        let (span, ends) = (self.record_span(text.as_bytes(), record), self.record_ends());
        let width = if span.is_empty() { 0 } else { (ends[record + 1] - ends[record]) as usize };
        (0..width).map(move |cell| {
            let [after, before] = self.around(record, cell..cell + 1);
            content(&text[after.wrapping_add(1) as usize..span.end.min(before as usize)], quote)
        })
    }
}

#[inline]
fn content(raw_cell: &str, quote: u8) -> Cow<'_, str> {
    if raw_cell.as_bytes().first() != Some(&quote) {
        return raw_cell.into();
    }
    let mut content = String::new();
    unquote(raw_cell, quote, &mut content);
    content.into()
}
